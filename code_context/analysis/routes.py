"""The HTTP routes that a project declares, with their full paths and their handlers."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from code_context.analysis import statements
from code_context.analysis.links import Links
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.frameworks import route_syntax as syntax
from code_context.frameworks.route_syntax import FRAMEWORKS, Framework, RouteForm
from code_context.search import lookup
from code_context.store.index import FileRow, Index, SymbolRow

ANY_METHOD = "ANY"
_LANGUAGES = frozenset(language for each in FRAMEWORKS.values() for language in each.languages)
_MOST_PER_FILE = 5000
_LONGEST_LINE = 1000
_MOUNT_DEPTH = 5
_PATHS_PER_ROUTE = 4
_HANDLER_CHARACTERS = 60


class Route(NamedTuple):
    method: str
    path: str
    framework: str
    file_id: int
    lines: range  # The declaration, with a handler that is written in place.
    handler: SymbolRow | None
    handler_text: str  # What stands there, for a handler that is no symbol of the project.


class _Declared(NamedTuple):
    """A route, or a mount of other routes, as far as its own file tells."""

    route: Route
    on: str
    is_mount: bool


def routes(index: Index) -> list[Route]:
    """Those of production code and examples, in order of file and line."""
    return index.cached(_routes)


def routes_in(index: Index, files: Iterable[FileRow]) -> list[Route]:
    """Those of any files, such as tests, taken by themselves."""
    return _Binder(index, {file.id: _declared_in(index, file) for file in files}).routes()


def _routes(index: Index, _other: object) -> list[Route]:
    return _Binder(index, index.cached(_declared)).routes()


_ByFile = dict[int, list[_Declared]]


def _declared(index: Index, other: _ByFile | None) -> _ByFile:
    known = other or {}
    files = (it for it in index.files.values() if it.role in ("source", "example") and it.language in _LANGUAGES)
    return {file.id: known[file.id] if file.id in known else _declared_in(index, file) for file in files}


def _declared_in(index: Index, file: FileRow) -> list[_Declared]:
    text = index.text(file.id)
    found = [
        declared
        for name, framework in FRAMEWORKS.items()
        if file.language in framework.languages and any(each in text for each in framework.evidence)
        for declared in _Reader(index, file, text, name, framework).read()
    ]
    return sorted(found, key=lambda it: it.route.lines.start)


class _Reader:
    def __init__(self, index: Index, file: FileRow, text: str, name: str, framework: Framework) -> None:
        self.index, self.file, self.name, self.framework = index, file, name, framework
        self.lines = [line if len(line) <= _LONGEST_LINE else "" for line in text.split("\n")]
        self.text = statements.without_block_text("\n".join(self.lines), file.language)
        self.starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        self.variables: dict[str, list[tuple[int, str]]] = {}  # Each with the lines where it is given a prefix.
        self.spans: list[tuple[range, str]] = []

    def read(self) -> Iterator[_Declared]:
        matches = [(form, *found) for form in self.framework.routes for found in self._matches(form.pattern)]
        if matches:
            self._read_prefixes()
        for form, match, line in matches:
            yield from self._declarations(form, match, line)

    def _matches(self, pattern: str) -> Iterator[tuple[re.Match[str], int]]:
        for _, match in zip(range(_MOST_PER_FILE), re.finditer(pattern, self.text, re.MULTILINE), strict=False):
            line = self._line_at(match.start())
            if not self.lines[line - 1].lstrip().startswith(statements.COMMENT_STARTS):
                yield match, line

    def _line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def _read_prefixes(self) -> None:
        for form in self.framework.prefixes:
            for match, line in self._matches(form.pattern):
                if form.covers == "variable":
                    prefix = joined(self._held_by(match.groupdict().get("on", ""), line), match["path"])
                    self.variables.setdefault(match["name"], []).append((line, prefix))
                elif form.covers == "block":
                    self.spans.append((statements.indented_under(self.lines, line), match["path"]))
                elif (holder := self._annotated(line)) and holder.kind in TYPE_KINDS:
                    path = match["path"].replace("[controller]", holder.name.removesuffix("Controller"))
                    self.spans.append((range(holder.line, holder.end_line + 1), path))
        self.spans.sort(key=lambda span: span[0].start)

    def _held_by(self, variable: str, line: int) -> str:
        given = self.variables.get(variable, [])
        position = bisect_right(given, line, key=lambda it: it[0])
        return given[position - 1][1] if position else ""

    def _annotated(self, line: int) -> SymbolRow | None:
        symbol = self.index.symbol_at(self.file.id, line)
        return symbol if symbol and line <= symbol.line else None

    def _declarations(self, form: RouteForm, match: re.Match[str], line: int) -> Iterator[_Declared]:
        groups = match.groupdict()
        parts, end = statements.arguments(self.text, match.start("open")) if groups.get("open") else ([], match.end())
        string = next(filter(None, (syntax.STRING.match(part) for part in parts[:1])), None)
        mount_prefix = syntax.MOUNT_PREFIX.search(" ".join(parts))
        path = groups.get("path") or (string or mount_prefix or {"path": ""})["path"]
        rest, on = parts[bool(string) :], groups.get("on") or ""
        method, _, path = path.rpartition(" ") if syntax.UPPER_VERB.match(path) else ("", "", path)
        prefixes = [prefix for lines, prefix in self.spans if line in lines]
        lines = range(line, self._line_at(max(match.start(), end - 1)) + 1)
        route = Route(
            method or _method(groups["verb"], self.text[match.end() : self.starts[lines[-1]]]),
            joined(*prefixes, self._held_by(on, line), path),
            self.name,
            self.file.id,
            lines,
            None,
            "",
        )
        if form.handler == "below":
            if (handler := self._annotated(line)) and handler.kind in CALLABLE_KINDS:
                yield _Declared(route._replace(handler=handler), on, False)
        elif form.handler == "block":
            lines = range(line, statements.indented_under(self.lines, line).stop)
            yield _Declared(route._replace(lines=lines, handler_text=_action(self.lines[line - 1])), on, False)
        elif rest:
            yield from self._with_arguments(route, on, form.handler == "mount", rest)

    def _with_arguments(self, route: Route, on: str, is_mount: bool, arguments: list[str]) -> Iterator[_Declared]:
        # Middleware comes before a handler, and options after it.
        plain = [it for it in arguments if not syntax.OPTION.match(it)] or [it for it in arguments if it[0] in "\"'"]
        if not plain or syntax.CLIENT.search(on):
            return
        written = plain[0] if self.file.language == "python" else plain[-1]
        if syntax.INCLUDE.match(written):
            is_mount, written = True, written.partition("(")[2]
        by_method = syntax.METHOD_ROUTER.findall(written) if self.file.language == "rust" else []
        for method, handler in by_method or [(route.method, _action(written) or written)]:
            is_inline = not is_mount and syntax.INLINE_HANDLER.match(handler)
            text = "" if is_inline else " ".join(handler[:_LONGEST_LINE].split())
            yield _Declared(route._replace(method=method.upper(), handler_text=text), on, is_mount)


def _method(verb: str, arguments: str) -> str:
    name = verb.lower().removeprefix("map").removeprefix("add_")
    if name in syntax.VERBS or name in syntax.FAMILIES:
        return syntax.FAMILIES.get(name, name.upper())
    listed = syntax.METHODS_ARGUMENT.search(arguments)
    methods = dict.fromkeys(syntax.UPPER_VERB.findall(listed[0].upper() if listed else ""))
    return "|".join(methods) or syntax.DEFAULT_METHODS.get(name, ANY_METHOD)


def _action(text: str) -> str:
    """`Controller.method`, where Rails or Laravel names it in a string."""
    if match := syntax.RAILS_ACTION.search(text):
        return f"{match[1].title().replace('_', '')}Controller.{match[2]}"
    return f"{match[1]}.{match[2]}" if (match := syntax.LARAVEL_ACTION.search(text)) else ""


def joined(*parts: str) -> str:
    path = ""
    for part in filter(None, (each.removeprefix("^").removesuffix("$") for each in parts)):
        path = f"{path.rstrip('/')}/{part.lstrip('/')}"
    return path or "/" * bool(parts)


class _Binder:
    """Joins what the files say: handlers that are defined elsewhere, and the prefixes that routers are mounted at."""

    def __init__(self, index: Index, declared: _ByFile) -> None:
        self.index, self.links, self.by_file = index, Links(index), declared
        self.declared = [each for found in declared.values() for each in found]
        self.named: dict[int, dict[int, list[tuple[str, int]]]] = {}
        self.mounts: dict[int, list[tuple[_Declared, SymbolRow | None]]] = {}  # By the file that is mounted.
        for mount in (it for it in self.declared if it.is_mount):
            target = self._symbol_named_by(mount.route)
            for file_id in [target.file_id] if target else self._files_named_by(mount.route):
                self.mounts.setdefault(file_id, []).append((mount, target))

    def routes(self) -> list[Route]:
        return [
            self._with_handler(each.route)._replace(path=path)
            for each in self.declared
            if not each.is_mount
            for path in self._full_paths(each, _MOUNT_DEPTH)
        ]

    def _with_handler(self, route: Route) -> Route:
        if route.handler or not route.handler_text:
            return route
        handler = self._symbol_named_by(route)
        if not handler and syntax.ACTION.fullmatch(route.handler_text):
            handler = next(iter(lookup.definitions(self.index, route.handler_text)), None)
        return route._replace(handler=handler, handler_text=route.handler_text[:_HANDLER_CHARACTERS])

    def _symbol_named_by(self, route: Route) -> SymbolRow | None:
        """The innermost name that the project defines: `view` in `wrap(views.view)`, `Page` in `Page.as_view()`."""
        if route.file_id not in self.named:
            by_line = self.named[route.file_id] = {}
            lines = {line for it in self.by_file[route.file_id] if it.route.handler_text for line in it.route.lines}
            for link in self.links.uses_in_file(route.file_id, lines):
                if link.certainty == "resolved" or link.candidates == 1:
                    by_line.setdefault(link.line, []).append((link.name, link.target_ids[0]))
        targets = {name: it for line in route.lines for name, it in self.named[route.file_id].get(line, ())}
        code = syntax.FACTORY_CALL.sub("", statements.code_of(route.handler_text))
        found = [self.index.symbol(targets[name]) for name in statements.NAME.findall(code) if name in targets]
        return found[-1] if found else None

    def _files_named_by(self, mount: Route) -> list[int]:
        """A whole file's routes are mounted by its dotted name in a string, or by the name that it is imported as."""
        if string := syntax.STRING.search(mount.handler_text):
            ending = f"/{string['path'].replace('.', '/')}.py"
            if found := [file.id for path, file in self.index.paths.items() if f"/{path}".endswith(ending)]:
                return found[:1]
        lines, names = self.index.lines(mount.file_id), set(statements.NAME.findall(mount.handler_text)[:1])
        imports = self.links.imports(mount.file_id)
        in_place = [it for it in imports if it.line in mount.lines]
        named = [it for it in imports if names & set(statements.NAME.findall(statements.code_of(lines[it.line - 1])))]
        return [file_id for each in in_place or named for file_id in each.file_ids]

    def _full_paths(self, declared: _Declared, depth: int) -> list[str]:
        route = declared.route
        mounts = [
            mount
            for mount, target in self.mounts.get(route.file_id, ())
            if mount is not declared
            and (not target or declared.on == target.name or target.start_line <= route.lines[0] <= target.end_line)
        ][: _PATHS_PER_ROUTE if depth else 0]
        # A router's own root is the path that it is mounted at.
        paths = [
            prefix if route.path == "/" else joined(prefix, route.path)
            for mount in mounts
            for prefix in self._full_paths(mount, depth - 1)
        ]
        return list(dict.fromkeys(paths))[:_PATHS_PER_ROUTE] or [route.path]
