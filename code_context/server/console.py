"""The console's routes. Those under `/console/` serve this version's page alone, and are not public surface."""

import json
import time
from dataclasses import asdict

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route

from code_context import __version__
from code_context.server import activity, page
from code_context.server.access import Access
from code_context.server.api import tools_route
from code_context.server.passes import ACTIVITY_ROUTE, SIGN_IN_ROUTE, TICKET_ROUTE, TOOLS_ROUTE, Passes
from code_context.server.runner import Runner
from code_context.tools.call import Services
from code_context.tools.colours import colour_lines
from code_context.tools.route_table import list_routes


def console_routes(services: Services, runner: Runner, access: Access, passes: Passes) -> list[BaseRoute]:
    started_at = time.time()

    async def index(_request: Request) -> Response:
        return page.page()

    async def ticket(_request: Request) -> Response:
        return _json(ticket=passes.tickets.issue() if access.owner_needs_token else None)

    async def sign_in(_request: Request) -> Response:
        """The guard has let the client in, or spent a ticket."""
        return _json(key=passes.keys.issue())

    def look() -> dict[str, object]:
        return {
            "jobs": [asdict(job) for job in activity.jobs(services.projects)],
            "processes": [asdict(process) for process in activity.processes()],
            "log": activity.log_lines(services.settings),
        }

    async def report(_request: Request) -> Response:
        seen = await anyio.to_thread.run_sync(look)
        recent = [asdict(entry) for entry in runner.calls.newest_first()]
        return _json(version=__version__, started_at=started_at, now=time.time(), calls=recent, **seen)

    return [
        Route("/", index),
        Mount(page.FILES_ROUTE, page.Files()),
        Route(TICKET_ROUTE, ticket, methods=["POST"]),
        Route(SIGN_IN_ROUTE, sign_in, methods=["POST"]),
        # A POST, so that another site's image or link cannot make the daemon do this work.
        Route(ACTIVITY_ROUTE, report, methods=["POST"]),
        tools_route(TOOLS_ROUTE, [colour_lines, list_routes], services, runner),
    ]


def _json(**fields: object) -> Response:
    # Escaped to ASCII, since a caller's text may hold what UTF-8 cannot.
    return Response(json.dumps(fields), media_type="application/json", headers=page.HEADERS)
