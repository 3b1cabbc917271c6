"""`list_routes`: a project's HTTP routes with their handlers and callers, for the console. It is no tool for agents."""

from code_context import limits
from code_context.analysis.folders import is_production
from code_context.analysis.links import Certainty, Links
from code_context.analysis.requests import Requests
from code_context.analysis.routes import Route
from code_context.tools.arguments import Cursor, ProjectId, ProjectPath
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import PagedAnswer, Record, paginate
from code_context.tools.targets import Place, ShownRoute

_ROUTES_ON_A_PAGE = 25
_SHOWN_CALLERS = 4


class RouteCaller(Record):
    path: str
    line: int
    certainty: Certainty


class ListedRoute(ShownRoute):
    definition: Place | None  # Of its handler.
    callers: list[RouteCaller]  # The first few, sure ones and production code first.
    total_callers: int


class RouteTable(PagedAnswer):
    routes: list[ListedRoute]
    unexamined_files: int  # They may hold further callers.


@tool()
def list_routes(call: Call, project_id: ProjectId, containing: ProjectPath = "", cursor: Cursor = None) -> RouteTable:
    with call.open(project_id) as snapshot:
        files = snapshot.index.files
        requests = Requests(snapshot, Links.of(snapshot, limits.ANALYSIS_SECONDS))

        def row(route: Route) -> ListedRoute:
            calls = sorted(
                requests.callers(route),
                key=lambda it: (it.certainty != "resolved", not is_production(files[it.file_id])),
            )
            callers = [RouteCaller(path=files[it.file_id].path, line=it.line, certainty=it.certainty) for it in calls]
            handler = Place.of(snapshot, route.handler) if route.handler else None
            return ListedRoute.of(
                snapshot, route, definition=handler, callers=callers[:_SHOWN_CALLERS], total_callers=len(callers)
            )

        wanted = [it for it in requests.routes if containing.strip().casefold() in f"{it.method} {it.path}".casefold()]
        page = paginate(
            sorted(wanted, key=lambda it: (not is_production(files[it.file_id]), it.path, it.method)),
            row,
            identity=lambda it: (it.method, it.path, files[it.file_id].path),
            limit=_ROUTES_ON_A_PAGE,
            token_budget=limits.TOKEN_BUDGET,
            cursor=cursor,
        )
        return RouteTable(
            routes=page.rows,
            unexamined_files=len(requests.unexamined),
            omitted=page.omitted,
            next_cursor=page.next_cursor,
            pending_files=snapshot.pending_files,
        )
