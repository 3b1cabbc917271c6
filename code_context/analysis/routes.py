"""The HTTP routes that a project declares, with their full paths and their handlers."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import NamedTuple

from code_context import cancellation
from code_context.analysis.constants import Constants
from code_context.analysis.links import Links
from code_context.analysis.sketches import sketches_of
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.frameworks.catalogue import FRAMEWORKS
from code_context.frameworks.declarations import RouteReader
from code_context.frameworks.declared import ROUTED_LANGUAGES, DeclaredRoute, frameworks_in
from code_context.frameworks.file_routes import file_routes
from code_context.frameworks.framework import RESOURCE
from code_context.frameworks.marks import MarkedCode
from code_context.frameworks.prefixes import joined
from code_context.indexing.project import Snapshot
from code_context.parsing.zones import Zones
from code_context.search import lookup
from code_context.store.index import FileRow, Index, SymbolRow

_MOUNT_DEPTH = 5
_PATHS_PER_ROUTE = 4
_MOUNTS_PER_FILE = 100
_LONGEST_IMPORT = 1000
_WORD = re.compile(r"[\w$]+")


class Route(NamedTuple):
    method: str
    path: str
    framework: str
    file_id: int
    lines: range  # The declaration, with a handler that is written in place.
    handler: SymbolRow | None
    handler_text: str  # What stands there, for a handler that is no symbol of the project.
    name: str = ""  # By which code asks for its URL.
    base: str = ""  # The start of the path that is the whole application's, which its test clients may leave out.


_ByFile = dict[int, list[DeclaredRoute]]


@dataclass(slots=True)
class _Known:
    """For one state of the index. What a file declares is filled in when it is first asked for, and outlasts edits."""

    declared: _ByFile
    borrowing: set[int] = field(
        default_factory=set
    )  # Those whose paths use constants, which an edit elsewhere may change.
    routes: list[Route] | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


def routes(snapshot: Snapshot) -> list[Route]:
    """Those of production code and examples, in order of file and line."""
    known = snapshot.index.cached(_known)
    with cancellation.holding(known.lock):
        if known.routes is None:
            files = [it for it in snapshot.index.files.values() if it.role in ("source", "example")]
            known.routes = [*routes_in(snapshot, files), *_by_place(snapshot.index, files)]
        return known.routes


def routes_in(snapshot: Snapshot, files: Sequence[FileRow]) -> list[Route]:
    """Those of any files, such as tests, taken by themselves."""
    index, known, links = snapshot.index, snapshot.index.cached(_known), Links(snapshot.index)
    declared, constants = known.declared, Constants(snapshot, links)
    wanted = [file for file in files if file.language in ROUTED_LANGUAGES]
    unread = {file: frameworks_in(file, index.text(file.id)) for file in wanted if file.id not in declared}
    declared.update({file.id: [] for file, frameworks in unread.items() if not frameworks})
    likely = [file for file, frameworks in unread.items() if frameworks]
    for file, sketch in zip(likely, sketches_of(snapshot, likely), strict=True):
        pieces, lookups = partial(constants.pieces, file, sketch), constants.lookups
        found = list(RouteReader(unread[file], sketch, index.utf8(file.id), index.symbols_in(file.id), pieces).read())
        if constants.lookups > lookups:
            known.borrowing.add(file.id)
        tests = {line for each in sketch.test_code for line in each.lines} if file.role != "test" else set()
        declared[file.id] = [each for each in found if each.lines.start not in tests]
    routed = [it.id for it in wanted if declared[it.id] and (it.role == "test" or not links.is_for_tests(it.id))]
    binder = _Binder(index, {file_id: declared[file_id] for file_id in routed})
    return [*binder.routes(), *binder.marked_routes(files)]


def _known(index: Index, other: _Known | None) -> _Known:
    earlier, stale = (other.declared.copy(), other.borrowing) if other else ({}, set())
    return _Known({it: found for it, found in earlier.items() if it in index.files and it not in stale})


def _by_place(index: Index, files: Iterable[FileRow]) -> Iterator[Route]:
    for file in files:
        for method, path, framework, handler, base in file_routes(index, file.path):
            lines = range(handler.line, handler.end_line + 1) if handler else range(1, file.line_count + 1)
            yield Route(method, path, framework, file.id, lines, handler, "", base=base)


class _Mounting(NamedTuple):
    file_id: int  # Where it is declared.
    mount: DeclaredRoute
    target: SymbolRow | None  # The router, or the function that makes it. None for a whole file.


class _Binder:
    """Joins what the files say: handlers that are defined elsewhere, and the prefixes that routers are mounted at."""

    def __init__(self, index: Index, declared: _ByFile) -> None:
        self.index, self.links, self.declared = index, Links(index), declared
        self._targets = lru_cache(1)(self._read_targets)
        self._imported = lru_cache(1)(self._read_imports)
        self._defined = cache(lambda action: next(iter(lookup.definitions(index, action)), None))
        self._base = cache(lambda framework, path: FRAMEWORKS[framework].base_path(index, path))
        self._marked = cache(self._read_marks)
        self._controller_in = cache(self._find_controller)
        self._routers = {(at, it.receiver): it for at, found in declared.items() for it in found if it.is_router}
        self._prefixes: dict[tuple[int, int], list[str]] = {}
        self._mounted: dict[int, list[_Mounting]] = {}  # By the file whose routes are mounted.
        for file_id, found in declared.items():
            for mount in (each for each in found if each.is_mount):
                cancellation.check()
                target = self._symbol_named_by(file_id, mount)
                if mount.mounts_a_function and not (target and target.kind in CALLABLE_KINDS):
                    continue
                for mounted in [target.file_id] if target else self._files_named_by(file_id, mount):
                    self._mounted.setdefault(mounted, []).append(_Mounting(file_id, mount, target))

    def routes(self) -> Iterator[Route]:
        for file_id, found in self.declared.items():
            for each in (it for it in found if not (it.is_mount or it.mark or it.is_router)):
                cancellation.check()
                yield from self._routes_of(file_id, each)

    def _routes_of(self, file_id: int, declared: DeclaredRoute) -> Iterator[Route]:
        framework = FRAMEWORKS[declared.framework]
        handler = self._action(file_id, declared) if declared.is_action else self._symbol_named_by(file_id, declared)
        home, placed = self._on_its_router(file_id, declared)
        if framework.is_named_after_handler and handler:
            placed = placed._replace(name=placed.router_name + (declared.name or handler.name))
        name = placed.name and self._full_name(home, placed, _MOUNT_DEPTH)
        has_base = not (framework.base_is_a_default and self._mountings(home, placed))
        for path in self._full_paths(home, placed, _MOUNT_DEPTH):
            path = (path.rstrip("/") or "/") if framework.drops_last_slash else path
            route = Route(
                declared.method, path, framework.name, file_id, declared.lines, handler, declared.written, name
            )
            yield from self._members(self._under_base(route) if has_base else route)

    def _on_its_router(self, file_id: int, route: DeclaredRoute) -> tuple[int, DeclaredRoute]:
        """A route on a router that another file makes, as if it were declared there."""
        target = self._targets(file_id).get(route.router) if route.router else None
        router = self.index.symbol(target) if target else None
        if not router or router.file_id == file_id or not (made := self._routers.get((router.file_id, router.name))):
            return file_id, route
        path = joined(made.path, route.path)
        moved = route._replace(path=path, receiver=router.name, lines=range(router.line, router.line + 1))
        return router.file_id, moved._replace(router_path=made.path, router_name=made.name)

    def _members(self, route: Route) -> list[Route]:
        members, holder = FRAMEWORKS[route.framework].members, route.handler
        if route.method != RESOURCE or not members or not holder:
            return [route]
        found = members(self._marked(route.framework, ()), holder, route.name, self.index.text(route.file_id))
        family = [
            route._replace(method=it.method, path=joined(route.path, it.suffix), name=it.name, handler=it.handler)
            for it in found
        ]
        return family or [route]

    def _read_marks(self, framework: str, files: tuple[FileRow, ...]) -> MarkedCode:
        own = ((file_id, it) for file_id, found in self.declared.items() for it in found if it.framework == framework)
        marks = [(self.index.files[file_id], it.mark) for file_id, it in own if it.mark]
        return MarkedCode(self.index, files, marks, self.links.bases)

    def marked_routes(self, files: Sequence[FileRow]) -> Iterator[Route]:
        for name, framework in FRAMEWORKS.items():
            if framework.marked_routes:
                for it in framework.marked_routes(self._read_marks(name, tuple(files))):
                    cancellation.check()
                    yield self._under_base(Route(it.method, it.path, name, it.file_id, it.lines, it.handler, ""))

    def _under_base(self, route: Route) -> Route:
        home = route.handler.file_id if route.handler and not route.handler_text else route.file_id
        base = self._base(route.framework, self.index.files[home].path)
        return route._replace(path=joined(base, "" if route.path == "/" else route.path), base=base) if base else route

    def _action(self, file_id: int, route: DeclaredRoute) -> SymbolRow | None:
        """Controllers in different folders often share a name, so the class that is written decides, if one is."""
        controller = (
            self._controller_in(route.file_ending) if route.file_ending else self._symbol_named_by(file_id, route)
        )
        if not controller:
            return self._defined(route.written)
        code = MarkedCode(self.index, (), (), self.links.bases)
        methods = (it for holder in code.lineage(controller) for it in code.methods_of(holder))
        return next((it for it in methods if it.name == route.written.rpartition(".")[2]), None)

    def _find_controller(self, file_ending: str) -> SymbolRow | None:
        files = (file for path, file in self.index.paths.items() if f"/{path}".endswith(file_ending))
        wanted = file_ending.rpartition("/")[2].partition(".")[0].replace("_", "")
        classes = (it for file in files for it in self.index.symbols_in(file.id) if it.kind in TYPE_KINDS)
        return next((it for it in classes if it.name.lower().endswith(wanted)), None)

    def _symbol_named_by(self, file_id: int, route: DeclaredRoute) -> SymbolRow | None:
        """The innermost name that the project defines: `view` in `wrap(views.view)`."""
        for name in reversed(route.names):
            if target := self._targets(file_id).get(name):
                return self.index.symbol(target)
        return route.handler

    def _read_targets(self, file_id: int) -> dict[tuple[int, str], int]:
        """By line and name."""
        names = (it for each in self.declared[file_id] for it in (*each.names, each.router) if it)
        links = self.links.uses_in_file(file_id, {line for line, _ in names})
        return {
            (it.line, it.name): it.target_ids[0] for it in links if it.certainty == "resolved" or it.candidates == 1
        }

    def _files_named_by(self, file_id: int, mount: DeclaredRoute) -> list[int]:
        """A whole file's routes are mounted by a string, by an import in place, or by an imported name."""
        if mount.file_ending:
            return [file.id for path, file in self.index.paths.items() if f"/{path}".endswith(mount.file_ending)][:1]
        by_line, by_name = self._imported(file_id)
        in_place = [imported for line in mount.lines for imported in by_line.get(line, ())]
        found = in_place or [imported for _, name in mount.names[:1] for imported in by_name.get(name, ())]
        return found[:_MOUNTS_PER_FILE]

    def _read_imports(self, file_id: int) -> tuple[dict[int, list[int]], dict[str, list[int]]]:
        """The files that are imported on each line, and under each name on those lines."""
        by_line: dict[int, list[int]] = {}
        for each in self.links.imports(file_id):
            by_line.setdefault(each.line, []).extend(each.file_ids)
        by_name: dict[str, list[int]] = {}
        if not (packed := self.index.zones(file_id)):
            return by_line, by_name
        source, zones, start = self.index.utf8(file_id), Zones(packed), 0
        for number, line in enumerate(source.split(b"\n"), 1):
            if number in by_line and len(line) <= _LONGEST_IMPORT:
                code = zones.code_in(source, start, start + len(line)).decode(errors="replace")
                for name in set(_WORD.findall(code)):
                    by_name.setdefault(name, []).extend(by_line[number])
            start += len(line) + 1
        return by_line, by_name

    def _full_paths(self, file_id: int, route: DeclaredRoute, depth: int) -> list[str]:
        if not depth:
            return [route.path]
        mountings = self._mountings(file_id, route)
        # A router's own root is the path that it is mounted at.
        paths = [
            prefix if own == "/" else joined(prefix, own)
            for mounting in mountings[:_PATHS_PER_ROUTE]
            for own in [_path_under(mounting.mount, route)]
            for prefix in self._mount_paths(mounting, depth - 1)
        ]
        return list(dict.fromkeys(paths))[:_PATHS_PER_ROUTE] or [route.path]

    def _mountings(self, file_id: int, route: DeclaredRoute) -> list[_Mounting]:
        found = [it for it in self._mounted.get(file_id, [])[:_MOUNTS_PER_FILE] if _carries(it, route)]
        # What mounts a whole file reaches an inner router only through the mount that names it.
        return [it for it in found if it.target] or found

    def _full_name(self, file_id: int, route: DeclaredRoute, depth: int) -> str:
        outer = self._mountings(file_id, route)[:1] if depth else []
        return "".join(self._full_name(it.file_id, it.mount, depth - 1) for it in outer) + route.name

    def _mount_paths(self, mounting: _Mounting, depth: int) -> list[str]:
        key = id(mounting.mount), depth
        if key not in self._prefixes:
            self._prefixes[key] = self._full_paths(mounting.file_id, mounting.mount, depth)
        return self._prefixes[key]


def _path_under(mount: DeclaredRoute, route: DeclaredRoute) -> str:
    is_replaced = FRAMEWORKS[mount.framework].mount_replaces_prefix and mount.path != (mount.router_path or "/")
    return route.path.removeprefix(route.router_path.rstrip("/")) if is_replaced else route.path


def _carries(mounting: _Mounting, route: DeclaredRoute) -> bool:
    target = mounting.target
    if mounting.mount is route:
        return False
    return not target or route.receiver == target.name or target.start_line <= route.lines[0] <= target.end_line
