"""Turn a typed symbol or path into the one thing that it means, or into an error that offers the choices."""

import contextlib
import os
import posixpath
from collections.abc import Iterator, Sequence
from typing import Self

from rapidfuzz import fuzz, process

from code_context.analysis.links import Links
from code_context.analysis.routes import Route
from code_context.errors import Ambiguous, InvalidArgument, NotFound
from code_context.indexing.project import Snapshot
from code_context.search import lookup
from code_context.sources.globs import is_under
from code_context.store.index import FileRow, Index, SymbolRow
from code_context.tools.arguments import file_filter, relative_path
from code_context.tools.chunk_ids import chunk_id, parse_key, parse_lines
from code_context.tools.replies import Record, listing

_CHOICES = 12


class Place(Record):
    """A symbol, as a reply names it."""

    chunk_id: str
    qualified_name: str
    kind: str
    path: str
    line: int

    @classmethod
    def of(cls, snapshot: Snapshot, symbol: SymbolRow, **more: object) -> Self:
        return cls(
            chunk_id=chunk_id(snapshot.project.id, symbol.key),
            qualified_name=symbol.qualified_name,
            kind=symbol.kind,
            path=snapshot.index.files[symbol.file_id].path,
            line=symbol.line,
            **more,
        )

    def render(self) -> str:
        return f"{self.qualified_name} {self.path}:{self.line}"


class ShownRoute(Record):
    method: str
    route: str
    framework: str
    handler: str | None  # None if it is written in place.
    path: str  # Where the route is declared.
    line: int

    @classmethod
    def of(cls, snapshot: Snapshot, route: Route, **more: object) -> Self:
        return cls(
            method=route.method,
            route=route.path,
            framework=route.framework,
            handler=route.handler.qualified_name if route.handler else route.handler_text or None,
            path=snapshot.index.files[route.file_id].path,
            line=route.lines[0],
            **more,
        )

    def render(self) -> str:
        return f"{self.method} {self.route}{f' {self.handler}' if self.handler else ''} {self.path}:{self.line}"


def one_symbol(snapshot: Snapshot, text: str, under: str = "") -> SymbolRow:
    """`under` is a file or folder that holds it."""
    index = snapshot.index
    found = lookup.definitions(index, text) or pointed_at(snapshot, text)
    found = [it for it in found if is_under(index.files[it.file_id].path, under)]
    if not found:
        near = [lookup.address(index, it) for it in lookup.near_definitions(index, text, anywhere=True)[:5]]
        close = ", ".join(lookup.suggestions(index, text) or near)
        where, remedy = f" in {under[:200]}" * bool(under), f"Close: {close}." if close else "Try search_code."
        raise NotFound(f"No definition{where} is called {text[:200]!r}. {remedy}")
    if symbol := only_one(index, found):
        return symbol
    choices = listing([lookup.address(index, each) for each in found], _CHOICES)
    raise Ambiguous(f"{len(found)} definitions are called {text[:200]!r}. Ask for one of {choices}.")


def pointed_at(snapshot: Snapshot, text: str) -> list[SymbolRow]:
    """Replies name code by chunk id and by path:line, so agents pass those back as symbols."""
    text = text.strip()
    index, place = snapshot.index, text.removeprefix(f"{snapshot.project.id}:")
    if place != text and (key := parse_key(place)) is not None:
        of_chunks = (index.symbol(it.symbol_id) for it in index.chunks_with_key(key) if it.symbol_id)
        return index.symbols_with_key(key) or list(of_chunks)
    # Under `*`, an absolute path is outside all projects but one.
    with contextlib.suppress(InvalidArgument):
        if lines := parse_lines(place):
            file = index.paths.get(relative_path(snapshot.project.root, lines.path))
            return [symbol] if (symbol := file and index.symbol_at(file.id, lines.start)) else []
    return []


def only_one(index: Index, found: list[SymbolRow]) -> SymbolRow | None:
    """The definition, if the others merely declare it again, are its constructors, or hold its methods."""
    first, *others = found
    others = [it for it in others if it.kind != "impl" and (it.kind, it.parent_id) != ("constructor", first.id)]
    if others and (len(others) > _CHOICES or not set(others) <= set(Links(index).counterparts(first))):
        return None
    # Of a function's overloads, the longest is the one with the body.
    return max([first, *others], key=lambda it: it.end_line - it.line)


def path_in(snapshot: Snapshot, typed: str) -> str:
    """An indexed file, or a folder that holds one."""
    path = relative_path(snapshot.project.root, typed)
    if holds(snapshot.index, path):
        return path
    if (lines := parse_lines(path)) and lines.path in snapshot.index.paths:
        return lines.path
    raise NotFound(nothing_at([snapshot.index], path))


def refuse_unknown(snapshot: Snapshot, path: str) -> None:
    """For a question about the past that found nothing: a deleted path would have had an answer, a mistyped one not."""
    if not os.path.lexists(snapshot.project.root / path):
        hint = " Give a folder or a file, not a glob." * bool(set(path) & set("*?"))
        raise NotFound(nothing_at([snapshot.index], path) + hint)


def holds(index: Index, path: str) -> bool:
    return not path or path in index.paths or any(each.startswith(f"{path}/") for each in index.paths)


def nothing_at(indexes: Sequence[Index], path: str) -> str:
    paths = [each for index in indexes for each in index.paths]
    known = list(dict.fromkeys([*paths, *map(posixpath.dirname, paths)]))
    close = [each for each in known if each.endswith(f"/{path}")] or [
        each for each, _, _ in process.extract(path, known, scorer=fuzz.ratio, limit=3, score_cutoff=80)
    ]
    hint = f" Close: {listing(close, 5)}." if close else ""
    return f"Nothing is indexed at {path[:200]}.{hint} get_index_status with path says why."


def empty_filter(snapshots: Sequence[Snapshot], path: str | None, language: str | None = None) -> str | None:
    """Why `path` and `language` keep no file, if so: a bare "no match" would be taken as a fact about the code."""

    def files_under(snapshot: Snapshot, language: str | None) -> Iterator[FileRow]:
        return filter(file_filter(snapshot.project.root, path, language), snapshot.index.files.values())

    if not snapshots or not (path or language) or any(next(files_under(it, language), None) for it in snapshots):
        return None
    if languages := sorted({file.language for it in snapshots for file in files_under(it, None)}):
        return f"No file{' at that path' * bool(path)} is in that language. Choose from {listing(languages, 20)}."
    return nothing_at([it.index for it in snapshots], relative_path(snapshots[0].project.root, path or "") or ".")
