"""Find what a query points to outright: the definitions that it names, its files, and its stack frames."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from code_context.facts.kinds import VARIABLE_KINDS
from code_context.languages.catalogue import FOLDER_STEMS
from code_context.languages.conventions import StackFrame
from code_context.search import lookup
from code_context.search.layout import Layout
from code_context.search.query import Query
from code_context.store.index import FileRow, Index, SymbolRow

MOST_NAMESAKES = 300
MOST_FILES_OF_A_PATH = 8
# A field, a variable or a declaration is less often what a name means than a class or function is.
BRIEF_DEFINITION = 0.5
OUTER_FRAME = 0.33
# A fault often lies beside a frame, in the same file.
FILE_OF_A_FRAME = 0.7
_BRIEF_KINDS = VARIABLE_KINDS | {"prototype", "impl", "namespace"}


@dataclass(slots=True)
class Pointers:
    """Strengths, by the place of a chunk or file."""

    definitions: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    frames: dict[int, float] = field(default_factory=dict)
    files: dict[int, float] = field(default_factory=dict)
    given_files: dict[int, float] = field(default_factory=dict)
    lines: dict[int, int] = field(default_factory=dict)  # In a chunk, the line that is pointed to.


def find_pointers(index: Index, layout: Layout, query: Query) -> Pointers:
    found = Pointers()
    for name, weight in query.names.items():
        _add_definitions(found, index, layout, name, weight, is_shared=query.shape != "name")
    modules = [name.replace("::", "/").replace(".", "/").replace("\\", "/") for name in query.names]
    for files in [*(_files_at(layout, path) for path in query.paths), *(_modules(layout, name) for name in modules)]:
        for file in files if len(files) <= MOST_FILES_OF_A_PATH else []:
            place = layout.file_place(file.id)
            found.files[place] = max(found.files.get(place, 0), 1 / len(files))
    given = {it.id for path in query.given_paths for it in _files_at(layout, path) if _is_given(it, path)}
    found.given_files = {layout.file_place(file_id): 1 / len(given) for file_id in given}
    for frame in query.frames:
        spot = _locate(index, layout, frame)
        if spot and (chunk := layout.chunk_at(*spot)) is not None and chunk not in found.frames:
            strength = OUTER_FRAME / math.sqrt(len(found.frames)) if found.frames else 1
            found.frames[chunk], found.lines[chunk] = strength, spot[1]
            place = int(layout.file_of[chunk])
            found.files[place] = max(found.files.get(place, 0), FILE_OF_A_FRAME * math.sqrt(strength))
    return found


def _add_definitions(
    found: Pointers, index: Index, layout: Layout, name: str, weight: float, *, is_shared: bool
) -> None:
    """With `is_shared`, namesakes share the weight: a common name says little about a longer query."""
    symbols = lookup.definitions(index, name)
    if not symbols and (last := lookup.parse_symbol(name).name) != name:
        # The qualifier may be a variable, as in `user.save`.
        symbols, weight = lookup.definitions(index, last), weight / 2
    files = {symbol.file_id for symbol in symbols if index.files[symbol.file_id].role == "source"}
    share = weight / math.sqrt(max(1, len(files))) if is_shared else weight
    strengths: dict[int, float] = {}
    for symbol in symbols[:MOST_NAMESAKES]:
        if (chunk := layout.chunk_at(symbol.file_id, symbol.line)) is not None:
            is_brief = symbol.kind in _BRIEF_KINDS
            strengths[chunk] = max(strengths.get(chunk, 0), share * (BRIEF_DEFINITION if is_brief else 1))
            found.lines.setdefault(chunk, symbol.line)
    for chunk, strength in strengths.items():
        found.definitions[chunk] += strength


def _files_at(layout: Layout, path: str) -> list[FileRow]:
    """The files whose paths end most like this one, which may be from another machine."""
    parts = path.split("/")
    shared = {
        file: _shared_end(file.path.split("/"), parts) for file in layout.by_stem.get(parts[-1].partition(".")[0], [])
    }
    most = max(shared.values(), default=0)
    return [file for file, count in shared.items() if count == most > 0]


def _is_given(file: FileRow, path: str) -> bool:
    return file.role == "source" and _shared_end(file.path.split("/"), path.split("/")) > 1


def _modules(layout: Layout, name: str) -> list[FileRow]:
    """The files of the longest module path that a qualified name starts with."""
    parts = name.split("/")
    for end in range(min(len(parts), 8), 1, -1):
        endings = [[*parts[:end]], *([*parts[:end], stem] for stem in FOLDER_STEMS)]
        if files := [
            file
            for ending in endings
            for file in layout.by_stem.get(ending[-1], [])
            if file.role == "source" and f"/{file.path.rpartition('.')[0]}".endswith("/" + "/".join(ending))
        ]:
            return files
    return []


def _shared_end(first: list[str], second: list[str]) -> int:
    pairs = list(zip(reversed(first), reversed(second), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _locate(index: Index, layout: Layout, frame: StackFrame) -> tuple[int, int] | None:
    """The file id and line that a frame means here, or None if it is a library's."""
    files = _files_at(layout, frame.path)
    ids = {file.id for file in files}
    named = [it for it in index.symbols_named(frame.function) if it.file_id in ids] if frame.function and files else []
    if named:
        # The trace may be from another version, so the function's name outweighs the line's number.
        symbol = min(lookup.ordered(index, named), key=lambda it: _distance(it, frame.line))
        return symbol.file_id, symbol.line if _distance(symbol, frame.line) or not frame.line else frame.line
    if len(files) != 1 or not frame.line or frame.line > files[0].line_count:
        return None
    ours, theirs = files[0].path.split("/"), frame.path.split("/")
    is_certain = _shared_end(ours, theirs) >= min(2, len(theirs)) or (len(ours) == 1 and not frame.function)
    return (files[0].id, frame.line) if is_certain else None


def _distance(symbol: SymbolRow, line: int | None) -> int:
    return max(0, symbol.start_line - line, line - symbol.end_line) if line else 0
