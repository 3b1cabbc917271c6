"""Put the routes together behind the guard."""

import contextlib
from collections.abc import AsyncIterator

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from code_context.errors import CodeContextError, InvalidArgument, NotFound
from code_context.server.access import Access
from code_context.server.api import api_routes
from code_context.server.console import console_routes
from code_context.server.events import Events
from code_context.server.guard import Guard, error_response
from code_context.server.mcp_requests import McpRequests
from code_context.server.mcp_route import McpRoute
from code_context.server.passes import Passes
from code_context.server.runner import Runner
from code_context.tools.call import Services
from code_context.tools.catalogue import PROFILES


def build_app(services: Services, runner: Runner, events: Events) -> ASGIApp:
    access, passes = Access(services.settings), Passes()
    endpoints = {profile.route: McpRoute(profile, services, runner) for profile in PROFILES.values()}

    @contextlib.asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(runner.close)
            for endpoint in endpoints.values():
                await stack.enter_async_context(endpoint.running())
            yield

    routes = [
        *(Route(route, McpRequests(endpoint)) for route, endpoint in endpoints.items()),
        *api_routes(services, runner, events, passes),
        *console_routes(services, runner, access, passes),
    ]
    handlers = {CodeContextError: _answer_error, HTTPException: _answer_error}
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers=handlers)
    return Guard(app, services.settings, access, passes)


async def _answer_error(request: Request, error: Exception) -> Response:
    if isinstance(error, CodeContextError):
        return error_response(error)
    usage = "The console is at /, MCP is at /mcp, and the JSON API takes POST /api/v1/tools/<name>."
    if isinstance(error, HTTPException) and error.status_code == 405:
        return error_response(InvalidArgument(f"This route does not take {request.method}. {usage}"))
    return error_response(NotFound(f"No such route. {usage}"))
