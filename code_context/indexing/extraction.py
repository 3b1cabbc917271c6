"""Read a file and build its rows. Run as a module, this is a parser process."""

import gc
import hashlib
import logging
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from code_context import limits
from code_context.facts.sketch import Sketch
from code_context.frameworks.namings import ADDITIONS
from code_context.indexing.parsers import (
    AnyOrder,
    ContentOrder,
    Order,
    PairsOrder,
    SketchOrder,
    TextOrder,
    UsesOrder,
    extractor_of,
)
from code_context.languages.reading import kept_of, most_bytes, pairs_in, parse_as_text, parse_file, sketch_file
from code_context.languages.roles import role_of
from code_context.processes import serve_parent
from code_context.records import KEY_SPACE, Depth, FileEntry, FileOutcome, FileUses, ParsedFile, digest_of, item_id
from code_context.search.trigrams import signature
from code_context.search.words import file_words
from code_context.sources import reasons
from code_context.sources.secrets.masking import masked
from code_context.sources.text import UNSETTLED, Decoded, Skipped, decode_named, is_binary, read_bytes, stamp_of

# Each reply wakes two of the daemon's threads, which for a small file takes longer than storing it.
_REPLY_SECONDS = 0.2


def extract(root: Path, order: Order) -> FileOutcome:
    path = order.path
    # The stamp is taken first, so that a write during the read makes the next comparison fail.
    if not order.wanted or (stamp := stamp_of(root / path)) is None:
        return FileOutcome(path, None)
    try:
        data = read_bytes(root / path, most_bytes(path))
    except Skipped as skip:
        # An error may pass without the file changing, so it is tried again.
        return FileOutcome(path, UNSETTLED if skip.__cause__ else stamp, skip_reason=str(skip))
    digest = digest_of(data)
    if digest == order.indexed_digest:
        return FileOutcome(path, stamp)
    if len(data := kept_of(path, data)) > limits.FILE_BYTES:
        return FileOutcome(path, stamp, skip_reason=reasons.TOO_LARGE)
    return _extracted(order, stamp, digest, data)


def _extracted(order: Order | ContentOrder, stamp: int, digest: bytes, data: bytes) -> FileOutcome:
    path = order.path
    if is_binary(data):
        return FileOutcome(path, stamp, skip_reason=reasons.BINARY)
    content = decode_named(data)
    if reason := reasons.for_text(content.text):
        return FileOutcome(path, stamp, skip_reason=reason)
    # Before anything is derived from it, so that no row, word or vector knows a secret.
    content = content._replace(text=masked(path, content.text))
    return FileOutcome(path, stamp, _entry(order, stamp, digest, content, _parse(order, content.text, order.depth)))


def _outline(order: TextOrder) -> ParsedFile:
    parsed = _parse(order, order.text, "symbols")
    return ParsedFile(parsed.language, [], parsed.symbols, problem=parsed.problem)


def _uses(order: UsesOrder) -> FileUses | None:
    parsed = _parse(order, order.text, "uses")
    return None if parsed.problem else FileUses(order.file_id, parsed.facts, _use_rows(order.file_id, parsed))


def _use_rows(file_id: int, parsed: ParsedFile) -> list[tuple[object, ...]]:
    return [(use_id, name, data) for use_id, (name, data) in enumerate(parsed.uses.items(), item_id(file_id, 0))]


def _sketch(order: SketchOrder) -> Sketch:
    return Sketch() if order.syntax_problem else sketch_file(order.language, order.text.replace("\0", " "))


def _parse(order: Order | ContentOrder | TextOrder | UsesOrder, text: str, depth: Depth) -> ParsedFile:
    if order.syntax_problem:
        return parse_as_text(order.path, text, order.syntax_problem)
    try:
        # A grammar takes NUL for the end of the text, even inside a string.
        return parse_file(
            order.path, text.replace("\0", " "), ADDITIONS, depth=depth, is_library=isinstance(order, ContentOrder)
        )
    except Exception as error:
        logging.getLogger(__name__).exception("Could not parse %s", order.path)
        return parse_as_text(order.path, text, f"the parser failed ({type(error).__name__})")


def _entry(order: Order | ContentOrder, stamp: int, digest: bytes, content: Decoded, parsed: ParsedFile) -> FileEntry:
    path, file_id, text = order.path, order.file_id, content.text
    lines = text.removesuffix("\n").split("\n")
    first = item_id(file_id, 0)
    symbol_keys = _symbol_keys(path, parsed)
    symbols: list[tuple[object, ...]] = [
        (
            *(first + position, symbol_keys[position], it.name, it.qualified_name, it.kind),
            *(it.line, it.start_line, it.end_line, it.signature, it.doc),
            None if it.parent is None else first + it.parent,
        )
        for position, it in enumerate(parsed.symbols)
    ]
    chunks: list[tuple[object, ...]] = []
    words: list[tuple[object, ...]] = []
    keys = _chunk_keys(path, parsed, lines, symbol_keys)
    described = zip(parsed.chunks, keys, file_words(path, parsed, lines), strict=True)
    for chunk_id, (chunk, key, (tokens, word_count)) in enumerate(described, first):
        symbol_id = None if chunk.symbol is None else first + chunk.symbol
        chunks.append((chunk_id, key, chunk.start_line, chunk.end_line, symbol_id, chunk.title, word_count))
        words.append((chunk_id, tokens))
    role, extractor = role_of(path, text), extractor_of(parsed.language)
    if isinstance(order, ContentOrder) and role == "generated":
        role = "source"  # What was built is all that a package ships.
    return FileEntry(
        file=(
            *(file_id, path, parsed.language, role, len(lines), parsed.problem, parsed.doc),
            *(stamp, digest, extractor, content.legacy_encoding, parsed.error_lines),
        ),
        text=text,
        trigrams=signature(text),
        facts=None if parsed.lacks_uses else parsed.facts,
        zones=parsed.zones,
        symbols=symbols,
        chunks=chunks,
        words=words,
        uses=_use_rows(file_id, parsed),
    )


def _symbol_keys(path: str, parsed: ParsedFile) -> list[int]:
    """A key follows its definition through edits to the body and, unless it is overloaded, to the signature."""
    namesakes = Counter(symbol.qualified_name for symbol in parsed.symbols)
    return _keys(
        path, [it.qualified_name + (it.signature if namesakes[it.qualified_name] > 1 else "") for it in parsed.symbols]
    )


def _chunk_keys(path: str, parsed: ParsedFile, lines: list[str], symbol_keys: list[int]) -> list[int]:
    """A chunk that is a whole symbol shares its key. Any other is known by its holder and its first line."""
    identities = [
        f"{chunk.title if chunk.symbol is None else symbol_keys[chunk.symbol]}\n{lines[chunk.start_line - 1].strip()}"
        for chunk in parsed.chunks
    ]
    keys = _keys(path, identities)
    for position, chunk in enumerate(parsed.chunks):
        if chunk.symbol is not None:
            symbol = parsed.symbols[chunk.symbol]
            if (symbol.start_line, symbol.end_line) == (chunk.start_line, chunk.end_line):
                keys[position] = symbol_keys[chunk.symbol]
    return keys


def _keys(path: str, identities: list[str]) -> list[int]:
    seen: Counter[str] = Counter()
    keys = []
    for identity in identities:
        seen[identity] += 1
        digest = hashlib.blake2b(f"{path}\0{identity}\0{seen[identity]}".encode(), digest_size=8).digest()
        keys.append(int.from_bytes(digest) % KEY_SPACE)
    return keys


def _outcome(root: Path, order: AnyOrder) -> object:
    if isinstance(order, SketchOrder):
        return _sketch(order)
    if isinstance(order, PairsOrder):
        return [] if order.syntax_problem else pairs_in(order.language, order.text.replace("\0", " "))
    if isinstance(order, UsesOrder):
        return _uses(order)
    if isinstance(order, ContentOrder):
        return _extracted(order, UNSETTLED, digest_of(order.data), order.data)
    return extract(root, order) if isinstance(order, Order) else _outline(order)


def _serve(message: tuple[Path, list[AnyOrder], bool], reply: Callable[[object], None]) -> None:
    root, orders, singly = message
    outcomes, due = [], time.monotonic() + _REPLY_SECONDS
    for order in orders:
        outcomes.append(_outcome(root, order))
        if singly or order is orders[-1] or time.monotonic() > due:
            reply(outcomes)
            outcomes, due = [], time.monotonic() + _REPLY_SECONDS
        gc.collect(0)


if __name__ == "__main__":
    # A file's objects live until it is done, so one collection after each is all that helps.
    gc.disable()
    gc.freeze()
    serve_parent(_serve)
