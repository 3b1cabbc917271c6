"""The frames of a stack trace that lie in installed packages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from code_context.analysis.installed import Libraries
from code_context.analysis.library_symbols import LibrarySymbol
from code_context.indexing.project import Snapshot
from code_context.languages.conventions import StackFrame

# The innermost say what went wrong. The rest are mostly a framework's plumbing.
_SHOWN_FRAMES = 3


class LibraryFrame(NamedTuple):
    snapshot: Snapshot
    found: LibrarySymbol
    line: int


def library_frames(snapshots: Sequence[Snapshot], frames: Sequence[StackFrame]) -> list[LibraryFrame]:
    """The innermost first. Under `*`, the first project that holds any of them answers."""
    for snapshot in snapshots if frames else ():
        shown: dict[int, LibraryFrame] = {}
        for each in _located(snapshot, frames):
            shown.setdefault(each.found.symbol.id, each)
            if len(shown) == _SHOWN_FRAMES:
                break
        if shown:
            return list(shown.values())
    return []


def _located(snapshot: Snapshot, frames: Sequence[StackFrame]) -> Iterator[LibraryFrame]:
    libraries = Libraries(snapshot)
    for frame in frames:
        if frame.path in snapshot.index.paths or not (place := libraries.at_frame(frame.path)):
            continue
        sources, path = place
        for file in sources.load([path]):
            symbols, line = sources.symbols_in(file.id), frame.line or 0
            around = [it for it in symbols if it.start_line <= line <= it.end_line]
            named = [it for it in symbols if it.name == frame.function]
            # The trace may be from another version, so the function's name outweighs the line's number.
            if named and not set(named) & set(around):
                symbol = min(named, key=lambda it: abs(it.line - line))
                yield LibraryFrame(snapshot, LibrarySymbol(sources, file, symbol), symbol.line)
            elif around:
                symbol = [it for it in around if it in named or not named][-1]
                yield LibraryFrame(snapshot, LibrarySymbol(sources, file, symbol), line)
            elif 0 < line <= file.line_count:
                yield LibraryFrame(snapshot, LibrarySymbol.of_lines(sources, file, "", line, line), line)
