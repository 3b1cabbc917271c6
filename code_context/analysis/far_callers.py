"""Who calls a project's routes and rpcs from other projects. No manifest ties those to it, so names must."""

from functools import cached_property

from code_context.analysis import remote_calls, routes
from code_context.analysis.links import Links, Reference, References
from code_context.analysis.requests import HttpCall, HttpRequest, Requests, calls_among
from code_context.analysis.routes import Route
from code_context.analysis.url_matches import ignores_case
from code_context.frameworks import grpc, urls
from code_context.indexing.project import Snapshot
from code_context.search.text import FileFilter, candidates
from code_context.store.index import FileRow, Index


def may_hold_url(index: Index, route: Route) -> bool:
    return bool(candidates(index, [[word] for word in urls.telling_words(route.path, ignores_case(route))], None))


class FarRequests(Requests):
    """One project's requests for another's routes. Any server may have the same path, so none is resolved."""

    def __init__(self, snapshot: Snapshot, links: Links, far_routes: list[Route]) -> None:
        super().__init__(snapshot, links)
        self.routes = self.known_as(far_routes)
        self._answered_at_home: set[tuple[int, int]] = set()

    def known_as(self, far_routes: list[Route]) -> list[Route]:
        """As this project knows them: in none of its files, and by no name."""
        return [it._replace(file_id=0, name="") for it in far_routes]

    def callers(self, route: Route, keeps: FileFilter = None) -> list[HttpCall]:
        return list(dict.fromkeys(self._by_url(route, keeps)))

    def settled_lines(self) -> set[tuple[int, int]]:
        return self._answered_at_home | self._declared

    @cached_property
    def _declared(self) -> set[tuple[int, int]]:
        return {(it.file_id, it.lines[0]) for it in routes.routes(self._snapshot)}

    def _matched(self, file: FileRow, request: HttpRequest) -> list[HttpCall]:
        found = calls_among(self.routes, file, request)
        if not found or (file.id, request.line) in self._declared:
            return []
        # A gateway has the routes of the servers that it passes requests on to.
        may_leave = request.has_origin and file.role != "test"
        if not may_leave and calls_among(routes.routes(self._snapshot), file, request):
            self._answered_at_home.add((file.id, request.line))
            return []
        return [it._replace(certainty="possible") for it in found]


def rpc_uses(links: Links, rpc: remote_calls.RpcName, keeps: FileFilter, *, is_consumer: bool) -> References:
    """A project's calls of another's rpc, and its own declarations of it.

    A call is resolved only if the project is shown to mean the same service, and does not serve it itself.
    """
    if not links.files_using(grpc.spellings(rpc.name)) and not links.index.symbols_named(rpc.name):
        return References.none()
    r, index = links.plain(), links.index
    namesakes = [it for it in grpc.rpcs_spelt(r, rpc.name) if r.parent(it).name == rpc.service]
    copies = [it for it in namesakes if r.parent(it).path == rpc.full_service]
    if namesakes and not copies:
        return References.none()
    servers = [it for each in copies[:1] for it in remote_calls.servers(r, each)]
    # Without a package, a service's name may be anybody's.
    is_same = is_consumer or (rpc.full_service != rpc.service and (bool(copies) or _spells_out(index, rpc)))
    is_sure = is_same and all(index.files[it.file_id].role == "test" for it in servers)
    declared = [remote_calls.declaring(r, it) for it in (*copies, *servers)]
    calls: list[Reference] = []
    for name in grpc.spellings(rpc.name):
        for file_id, packed in r.sources.listed_under(name).items():
            found = remote_calls.clients(r, rpc.service, file_id, packed)
            calls += (it for it in found if is_same or it.certainty == "resolved")
    rows = [
        *(it if is_same else it._replace(certainty="possible") for it in declared),
        *(it if is_sure else it._replace(certainty="possible") for it in calls),
    ]
    return References.none()._replace(found=[it for it in rows if not keeps or keeps(index.files[it.file_id])])


def _spells_out(index: Index, rpc: remote_calls.RpcName) -> bool:
    """Generated stubs hold the service's full name."""
    return any(rpc.full_service in index.text(it.id) for it in candidates(index, [[rpc.full_service]], None))
