"""Find the project's code that a command's failure lines point to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import ALL_CONVENTIONS, any_of
from code_context.search import lookup
from code_context.search.frames import read_trace
from code_context.store.index import FileRow, SymbolRow

_FAILED_TEST = any_of(each.tests.failed for each in ALL_CONVENTIONS)


class FailurePlace(NamedTuple):
    path: str
    line: int
    symbol: SymbolRow | None


def places_in(snapshot: Snapshot, lines: list[str]) -> list[FailurePlace]:
    """In order of first mention, one for each symbol."""
    places: dict[object, FailurePlace] = {}
    for file, line in _named_lines(snapshot, lines):
        symbol = snapshot.index.symbol_at(file.id, line)
        places.setdefault(symbol or (file.path, line), FailurePlace(file.path, line, symbol))
    return list(places.values())


def _named_lines(snapshot: Snapshot, lines: list[str]) -> Iterator[tuple[FileRow, int]]:
    index, root = snapshot.index, f"{snapshot.project.root.as_posix()}/"
    # Windows's tools print either separator, and the drive in either case.
    in_any_spelling = re.compile(re.escape(root).replace("/", r"[/\\]"), re.IGNORECASE)
    by_name = defaultdict(list)
    for each in index.paths.values():
        by_name[posixpath.basename(each.path)].append(each)

    def file_at(printed: str) -> FileRow | None:
        path = posixpath.normpath(printed).removeprefix(root)
        # Some runtimes print only a path's end. A library's absolute path ends no path of ours.
        endings = [it for it in by_name[posixpath.basename(path)] if f"/{it.path}".endswith(f"/{path.lstrip('/')}")]
        return index.paths.get(path) or (endings[0] if len(endings) == 1 else None)

    for text in lines:
        if test := _FAILED_TEST.match(text):
            yield from (
                (index.files[it.file_id], it.line) for it in lookup.definitions(index, test[test.lastindex or 0])[:1]
            )
        for frame in read_trace(in_any_spelling.sub("", text)).frames:
            if frame.line and (file := file_at(frame.path)) and frame.line <= file.line_count:
                yield file, frame.line
