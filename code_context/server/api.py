"""The JSON API: `POST /api/v1/tools/<name>`, `POST /api/v1/hook`, `GET /api/v1/events` and `GET /health`."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from code_context import __version__, limits
from code_context.errors import CallCancelled, InvalidArgument, RequestTooLarge
from code_context.server.calls import Caller
from code_context.server.events import Events
from code_context.server.guard import offered_secret
from code_context.server.passes import EVENTS_ROUTE, Passes
from code_context.server.runner import Asker, Runner
from code_context.tools.call import Call, Services
from code_context.tools.catalogue import ALL
from code_context.tools.declare import Tool, named
from code_context.tools.hook import hook
from code_context.tools.replies import Result

_JSON_OBJECT = TypeAdapter(dict[str, Any])


def tools_route(prefix: str, tools: Sequence[Tool], services: Services, runner: Runner) -> Route:
    async def call_tool(request: Request) -> Response:
        tool = named(request.path_params["name"], tools)
        caller: Caller = "console" if "x-console" in request.headers else "json"
        media_type, form = _form(request)
        arguments = _arguments(await body_of(request))
        # After the body, all that is left to receive is that the client has hung up.
        hang_up = asyncio.ensure_future(request.receive())
        try:
            reply = await runner.reply(tool, Call(services), arguments, Asker(caller, gave_up=hang_up), form)
            return Response(reply, media_type=media_type)
        finally:
            hang_up.cancel()

    return Route(prefix + "{name}", call_tool, methods=["POST"])


def api_routes(services: Services, runner: Runner, events: Events, passes: Passes) -> list[Route]:
    async def follow(request: Request) -> Response:
        secret = offered_secret(request.headers)
        is_key = passes.keys.holds(secret)
        # A stream must not outlast the sign-in that opened it.
        return events.response(lambda: not is_key or passes.keys.holds(secret))

    async def after_tool(request: Request) -> Response:
        event = _arguments(await body_of(request))
        hang_up = asyncio.ensure_future(request.receive())
        try:
            # It is kept off the console's list of calls, which one for every shell command would fill.
            asker = Asker("json", gave_up=hang_up)
            text = (await runner.run(hook, Call(services), {"event": event}, asker)).render()
        finally:
            hang_up.cancel()
        output = {"hookEventName": event.get("hook_event_name", "PostToolUse"), "additionalContext": text}
        return JSONResponse({"hookSpecificOutput": output}) if text else Response(status_code=204)

    async def health(_request: Request) -> Response:
        return JSONResponse({"status": "ok", "name": "code-context-mcp", "version": __version__})

    return [
        tools_route("/api/v1/tools/", ALL, services, runner),
        Route(EVENTS_ROUTE, follow),
        Route("/api/v1/hook", after_tool, methods=["POST"]),
        Route("/health", health),
    ]


def _form(request: Request) -> tuple[str, Callable[[Result], str]]:
    # The commands print what an agent would read, and take their exit code from the fields.
    if "with_text" in request.query_params:
        return "application/json", lambda it: _JSON_OBJECT.dump_json({"result": it, "text": it.render()}).decode()
    if request.headers.get("accept") == "text/plain":
        return "text/plain", lambda it: it.render()
    return "application/json", lambda it: it.model_dump_json()


async def body_of(request: Request) -> bytes:
    body = bytearray()
    try:
        async for part in request.stream():
            body += part
            if len(body) > limits.REQUEST_BYTES:
                raise RequestTooLarge
    except ClientDisconnect:
        raise CallCancelled from None
    return bytes(body)


def _arguments(body: bytes) -> dict[str, Any]:
    try:
        return _JSON_OBJECT.validate_json(body.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except ValidationError as error:
        raise InvalidArgument(f"{error.errors()[0]['msg']}. Send the tool's arguments as one JSON object.") from None
