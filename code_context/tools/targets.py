"""Turn a typed symbol or path into the one thing that it means, or into an error that offers the choices."""

import posixpath
from typing import Self

from rapidfuzz import fuzz, process

from code_context.errors import Ambiguous, NotFound
from code_context.graph import lookup
from code_context.graph.links import Links
from code_context.graph.routes import Route
from code_context.indexing.project import Snapshot
from code_context.store.index import Index, SymbolRow
from code_context.tools.arguments import relative_path
from code_context.tools.chunk_ids import chunk_id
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


def one_symbol(snapshot: Snapshot, text: str) -> SymbolRow:
    index = snapshot.index
    found = lookup.definitions(index, text)
    if not found:
        near = [lookup.address(index, it) for it in lookup.near_definitions(index, text, anywhere=True)[:5]]
        close = ", ".join(lookup.suggestions(index, text) or near)
        raise NotFound(f"No definition is called {text[:200]!r}. {f'Close: {close}.' if close else 'Try search_code.'}")
    if symbol := only_one(index, found):
        return symbol
    choices = listing([lookup.address(index, each) for each in found], _CHOICES)
    raise Ambiguous(f"{len(found)} definitions are called {text[:200]!r}. Ask for one of {choices}.")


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
    path, paths = relative_path(snapshot.project.root, typed), snapshot.index.paths
    if not path or path in paths or any(each.startswith(f"{path}/") for each in paths):
        return path
    known = [*paths, *dict.fromkeys(map(posixpath.dirname, paths))]
    close = [each for each in known if each.endswith(f"/{path}")] or [
        each for each, _, _ in process.extract(path, known, scorer=fuzz.ratio, limit=3, score_cutoff=80)
    ]
    hint = f" Close: {listing(close, 5)}." if close else ""
    raise NotFound(f"Nothing is indexed at {path[:200]}.{hint} get_index_status with path says why.")
