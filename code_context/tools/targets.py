"""Turn a typed symbol or path into the one thing that it means, or into an error that offers the choices."""

import contextlib
import os
import posixpath
from collections.abc import Iterator, Sequence
from typing import Any, Self

from rapidfuzz import fuzz, process

from code_context.analysis.inherited import inherited_definitions
from code_context.analysis.links import Links
from code_context.analysis.mentions import holders
from code_context.analysis.requests import routes_close_to, routes_named
from code_context.analysis.routes import Route
from code_context.errors import Ambiguous, InvalidArgument, NotFound
from code_context.facts.kinds import VARIABLE_KINDS
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import is_unbound
from code_context.records import ROLE_ORDER
from code_context.search import lookup
from code_context.sources.globs import is_under
from code_context.store.index import FileRow, Index, SymbolRow
from code_context.tools.arguments import file_filter, relative_path
from code_context.tools.chunk_ids import chunk_id, parse_key, parse_lines
from code_context.tools.replies import FromPackage, FromProject, counted, listing
from code_context.tools.unsearched import not_searched, unsearched

_CHOICES = 12
_ANSWERED_TOGETHER = 3
# Comparing definitions reads their files. A name with more than this many is ambiguous whatever they show.
_MOST_COMPARED = 24


class Place(FromPackage, FromProject):
    """A symbol, as a reply names it."""

    chunk_id: str
    qualified_name: str
    kind: str
    path: str
    line: int

    @classmethod
    def of(cls, snapshot: Snapshot, symbol: SymbolRow, **more: Any) -> Self:
        return cls(
            chunk_id=chunk_id(snapshot.scope, symbol.key),
            qualified_name=symbol.qualified_name,
            kind=symbol.kind,
            path=snapshot.index.files[symbol.file_id].path,
            line=symbol.line,
            **more,
        )

    def render(self) -> str:
        return f"{self.qualified_name} {self.qualified(self.path)}:{self.line}{self.where_from}"


class ShownRoute(FromProject):
    method: str
    route: str
    framework: str
    handler: str | None  # None if it is written in place.
    path: str  # Where the route is declared.
    line: int

    @classmethod
    def of(cls, snapshot: Snapshot, route: Route, **more: Any) -> Self:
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
        handler = f" {self.handler}" if self.handler else ""
        return f"{self.method} {self.route}{handler} {self.qualified(self.path)}:{self.line}"


def one_symbol(snapshot: Snapshot, text: str, under: str = "") -> SymbolRow:
    """`under` is a file or folder that holds it."""
    found = distinct(snapshot.index, _definitions(snapshot, text, under))
    if not found:
        raise _not_defined(snapshot, text, under)
    # A column or a schema's field mirrors the code's own definition, and is shown among its mentions.
    unbound = _unbound(snapshot.index, found)
    found = (
        [it for it in found if not (it in unbound and it.kind in VARIABLE_KINDS)]
        if len(unbound) < len(found)
        else found
    )
    if len(found) > 1:
        raise _ambiguous(snapshot.index, text, found)
    return found[0]


def few_symbols(snapshot: Snapshot, text: str, under: str = "") -> list[SymbolRow]:
    """The definitions to answer for in one reply. None, if the name is to be looked for in the text alone."""
    index = snapshot.index
    found = distinct(index, _definitions(snapshot, text, under))
    if not found:
        query = lookup.parse_symbol(text)
        # A wrong place for a known name is a slip, and its lines would answer another question.
        is_misplaced = (under or query.path) and index.symbols_named(query.name)
        if is_misplaced or query.name.isdigit():
            raise _not_defined(snapshot, text, under)
        if not next(holders(index, query.name), None):
            raise _not_defined(snapshot, text, under, ", and no line holds that name")
    if len(found) > _ANSWERED_TOGETHER:
        by_hand = distinct(index, [it for it in found if not is_derived(index.files[it.file_id])])
        if len(by_hand) > _ANSWERED_TOGETHER:
            by_hand = _representatives(index, by_hand)
        if not 0 < len(by_hand) <= _ANSWERED_TOGETHER:
            raise _ambiguous(index, text, found)
        found = by_hand
    return [it for it in found if it.name == found[0].name]


def _unbound(index: Index, found: list[SymbolRow]) -> set[SymbolRow]:
    return {it for it in found if is_unbound(index.files[it.file_id].language)}


def _representatives(index: Index, found: list[SymbolRow]) -> list[SymbolRow]:
    """Without binding, a language's namesakes have the same uses, so one answers for all. The rest become mentions."""
    unbound = _unbound(index, found)
    firsts: dict[str, SymbolRow] = {}
    for each in (it for it in found if it in unbound):
        firsts.setdefault(index.files[each.file_id].language, each)
    bound = [it for it in found if it not in unbound]
    return [*bound, *firsts.values()][: max(len(bound), _ANSWERED_TOGETHER)]


def close_names(index: Index, text: str) -> list[str]:
    """What may have been meant by a name that has no definition."""
    return lookup.suggestions(index, text) or [
        lookup.address(index, it) for it in lookup.near_definitions(index, text, anywhere=True)[:5]
    ]


def no_definition(name: str, close: Sequence[str], lines: int) -> str:
    """The first line of a reply that has only the lines that hold a name."""
    hint = f" Close: {', '.join(close)}." if close else ""
    return f"No definition of {name[:200]} is known; its name is on {counted(lines, 'line')}.{hint}"


def is_derived(file: FileRow) -> bool:
    return file.role in ("generated", "vendored")


def _definitions(snapshot: Snapshot, text: str, under: str) -> list[SymbolRow]:
    return [it for it in named_by(snapshot, text) if is_under(snapshot.index.files[it.file_id].path, under)]


def _not_defined(snapshot: Snapshot, text: str, under: str, besides: str = "") -> NotFound:
    where = f" in {under[:200]}" if under else ""
    if (routes := routes_close_to(snapshot, text)) is not None:
        listed = ", ".join(f"{it.method} {it.path}" for it in routes)
        hint = f"Close: {listed}." if listed else "get_overview lists the routes."
        return NotFound(f"No route with a handler in this project fits {text[:200]!r}{besides}. {hint}")
    close = close_names(snapshot.index, text)
    sentences = [
        f"No definition{where} is called {text[:200]!r}{besides}.",
        f"Close: {', '.join(close)}." if close else "search_code finds code by what it does.",
        not_searched(unsearched(snapshot, under)),
    ]
    return NotFound(" ".join(filter(None, sentences)))


def _ambiguous(index: Index, text: str, found: list[SymbolRow]) -> Ambiguous:
    def nature(symbol: SymbolRow) -> str:
        role = index.files[symbol.file_id].role
        return f" ({symbol.kind}{'' if role == 'source' else f', {role}'})"

    do_differ = len(set(map(nature, found))) > 1
    ordered = sorted(found, key=lambda it: ROLE_ORDER[index.files[it.file_id].role])
    choices = listing([lookup.address(index, it) + (nature(it) if do_differ else "") for it in ordered], _CHOICES)
    return Ambiguous(f"{len(found)} definitions are called {text[:200]!r}. Ask for one of {choices}.")


def named_by(snapshot: Snapshot, text: str) -> list[SymbolRow]:
    """Every definition that a typed symbol names exactly."""
    index = snapshot.index
    if handlers := [route.handler for route in routes_named(snapshot, text) if route.handler]:
        # A page's data comes from its loader, if it has one.
        handlers = [it for it in handlers if it.kind != "component"] or handlers
        return list(dict.fromkeys(handlers))
    return lookup.definitions(index, text) or pointed_at(snapshot, text) or inherited_definitions(index, text)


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


def distinct(index: Index, found: list[SymbolRow]) -> list[SymbolRow]:
    """Leave out those that merely declare another again, are its constructors, or hold its methods."""
    ids = {it.id for it in found}
    found = [
        it for it in found if it.kind != "impl" and not (it.kind == "constructor" and it.parent_id in ids)
    ] or found
    if len(found) < 2:
        return found
    if len(found) > _MOST_COMPARED:
        defined = {it.qualified_name for it in found if it.kind != "prototype"}
        return [it for it in found if it.kind != "prototype" or it.qualified_name not in defined]
    links, waiting, kept = Links(index), found, []
    while waiting:
        alike = {waiting[0], *links.counterparts(waiting[0])}
        # Of a function's overloads, the longest is the one with the body.
        declared = [it for it in waiting if it in alike and not links.stands_apart(it)]
        kept.append(max(declared or waiting[:1], key=_substance))
        waiting = [it for it in waiting if it not in alike]
    return kept


def _substance(symbol: SymbolRow) -> tuple[bool, int]:
    return symbol.kind != "prototype", symbol.end_line - symbol.line


def path_in(snapshot: Snapshot, typed: str) -> str:
    """An indexed file, or a folder that holds one."""
    path = relative_path(snapshot.index.root, typed)
    if holds(snapshot.index, path):
        return path
    if (lines := parse_lines(path)) and lines.path in snapshot.index.paths:
        return lines.path
    raise NotFound(nothing_at([snapshot.index], path))


def refuse_unknown(snapshot: Snapshot, path: str) -> None:
    """For a question about the past that found nothing: a deleted path would have had an answer, a mistyped one not."""
    if not os.path.lexists(snapshot.project.root / path):
        hint = " Give a folder or a file, not a glob." if set(path) & set("*?") else ""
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
        return filter(file_filter(snapshot.index.root, path, language), snapshot.index.files.values())

    if not snapshots or not (path or language) or any(next(files_under(it, language), None) for it in snapshots):
        return None
    if languages := sorted({file.language for it in snapshots for file in files_under(it, None)}):
        where = " at that path" if path else ""
        return f"No file{where} is in that language. Choose from {listing(languages, 20)}."
    return nothing_at([it.index for it in snapshots], relative_path(snapshots[0].project.root, path or "") or ".")
