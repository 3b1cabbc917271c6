"""What the model reads at each level. Its time is the scarce thing, so every token here has to earn its place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from code_context.embedding.backend import Passage
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.parsing.docs import first_sentence
from code_context.records import Role, VectorLevel, item_id
from code_context.store.index import ChunkRow, FileRow, Index, SymbolRow

# Raise it with any change to the passages. Projects are then linked afresh, and only new texts are embedded.
PASSAGE_FORMAT = 1

NAMES_PER_FILE = 14
NAMES_PER_CHUNK = 8
FILE_DOC_CHARACTERS = 200
OPENING_CHARACTERS = 140
# Chunks are told apart by their own words, and a deep path would crowd those out.
PATH_PARTS_PER_CHUNK = 3
# A file this long without one symbol or heading is a table, a log or a fixture.
BULK_DATA_LINES = {"source": 3000, "docs": 1000, "example": 500, "test": 300, "config": 300}
LICENCE_LINES = 30

_LICENCE = re.compile(r"copyright|licen[cs]e|SPDX", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Level:
    name: VectorLevel
    max_tokens: int
    roles: tuple[Role, ...]  # The files that have this level, in the order that they get it.
    passages: Callable[[Index, FileRow], dict[int, Passage]]  # By item id.
    # Progress is counted in lines, up to so many a file; the second figure turns those into time.
    counted_lines: int
    tokens_per_line: float
    by_chunk: bool = False  # Whether some of a file's passages may have vectors while others have none.


def file_passages(index: Index, file: FileRow) -> dict[int, Passage]:
    symbols = index.symbols_in(file.id)
    local = {symbol.id for symbol in symbols if symbol.kind in CALLABLE_KINDS}
    members = [symbol for symbol in symbols if symbol.parent_id not in local and symbol.kind != "namespace"]
    largest = sorted(members, key=lambda symbol: symbol.start_line - symbol.end_line)
    names = [symbol.name for symbol in largest] or [chunk.title for chunk in index.chunks_in(file.id)]
    doc = _on_one_line(index.file_doc(file.id), FILE_DOC_CHARACTERS)
    text = _joined(doc, _listed(names, NAMES_PER_FILE)) or _opening(_without_licence(index.lines(file.id)))
    return {item_id(file.id, 0): Passage(file.path, text)} if text else {}


def symbol_passages(index: Index, file: FileRow) -> dict[int, Passage]:
    chunks, symbols = index.chunks_in(file.id), index.symbols_in(file.id)
    if _is_bulk_data(file, chunks, symbols):
        return {}
    if symbols:
        texts = _definitions(chunks, symbols)
    else:
        lines = _without_licence(index.lines(file.id))
        texts = [chunk.title or _opening(lines[chunk.start_line - 1 : chunk.end_line]) for chunk in chunks]
    title = _short_path(file)
    return {chunk.id: Passage(title, text) for chunk, text in zip(chunks, texts, strict=True) if text}


def body_passages(index: Index, file: FileRow) -> dict[int, Passage]:
    chunks, symbols = index.chunks_in(file.id), index.symbols_in(file.id)
    if _is_bulk_data(file, chunks, symbols):
        return {}
    lines, path = _without_licence(index.lines(file.id)), _short_path(file)
    names: dict[int | None, str] = {symbol.id: symbol.qualified_name for symbol in symbols}
    passages = {}
    for chunk in chunks:
        # Indentation would cost a token a line.
        text = "\n".join(filter(None, map(str.strip, lines[chunk.start_line - 1 : chunk.end_line])))
        if any(map(str.isalpha, text)):
            passages[chunk.id] = Passage(_joined(path, names.get(chunk.symbol_id, chunk.title)), text)
    return passages


# Translations differ from each other in little but their locale, and have no level at all.
FILES = Level(
    "files", 128, ("source", "example", "docs", "config", "test", "generated", "vendored"), file_passages, 1, 55
)
SYMBOLS = Level("symbols", 56, ("source", "example", "docs", "test"), symbol_passages, 5000, 1.5)
BODIES = Level("bodies", 384, ("source", "example", "config", "docs", "test"), body_passages, 5000, 8, by_chunk=True)
LEVELS = (FILES, SYMBOLS, BODIES)


def _definitions(chunks: list[ChunkRow], symbols: list[SymbolRow]) -> list[str]:
    """For each chunk: the name of its symbol, what that does, and what else is defined there."""
    by_id: dict[int | None, SymbolRow] = {symbol.id: symbol for symbol in symbols}
    by_line = sorted(symbols, key=lambda symbol: symbol.line)
    lines = [symbol.line for symbol in by_line]
    texts = []
    for chunk in chunks:
        within = by_line[bisect_left(lines, chunk.start_line) : bisect_right(lines, chunk.end_line)]
        members = [symbol for symbol in within if symbol.parent_id == chunk.symbol_id]
        names = _listed((symbol.name for symbol in members), NAMES_PER_CHUNK)
        if owner := by_id.get(chunk.symbol_id):
            # Go's doc comments begin with the name again.
            summary = _first_sentence(owner.doc).removeprefix(f"{owner.name} ")
            texts.append(_joined(owner.qualified_name, summary, names))
        else:
            texts.append(_joined(names, _first_sentence(members[0].doc) if members else ""))
    return texts


def _is_bulk_data(file: FileRow, chunks: list[ChunkRow], symbols: list[SymbolRow]) -> bool:
    structured = file.role != "config" and (symbols or any(chunk.title for chunk in chunks))
    return not structured and file.line_count > BULK_DATA_LINES[file.role]


def _without_licence(lines: list[str]) -> list[str]:
    """Blank a notice at the top, up to the last line that speaks of it. Every line keeps its place."""
    end = 0
    for number, line in enumerate(lines[:LICENCE_LINES], 1):
        if line.strip()[:1].isalpha():
            break
        if _LICENCE.search(line):
            end = number
    return [""] * end + lines[end:]


def _short_path(file: FileRow) -> str:
    return "/".join(file.path.split("/")[-PATH_PARTS_PER_CHUNK:])


def _opening(lines: list[str]) -> str:
    worded = [line[:OPENING_CHARACTERS] for line in lines[: 2 * LICENCE_LINES] if any(map(str.isalpha, line))]
    return _on_one_line(" ".join(worded), OPENING_CHARACTERS)


def _first_sentence(doc: str) -> str:
    return first_sentence(_on_one_line(doc, FILE_DOC_CHARACTERS))


def _on_one_line(text: str, most: int) -> str:
    return " ".join(text.split())[:most]


def _listed(names: Iterable[str], most: int) -> str:
    return ", ".join([name for name in dict.fromkeys(names) if name][:most])


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
