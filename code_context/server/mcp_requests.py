"""Tell a request in flight that its client has given up on it, by hanging up or by `notifications/cancelled`.

Without sessions, the SDK serves each POST apart, so a notification never meets the request that it names. Nor is a
request's id enough to find it: every client counts from 0. So `initialize` hands out a session id as a mere label.
Nothing is kept under it, and any is accepted, so a client still carries on after a restart.
"""

import asyncio
import contextlib
import json
import uuid
from collections.abc import Iterator

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from code_context.server.api import body_of
from code_context.server.runner import Asker

_SESSION = "mcp-session-id"
_ASKER = "code_context.asker"
_Key = tuple[str, str | int]  # A client, and one of its request ids.


class McpRequests:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._in_flight: dict[_Key, list[Asker]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body, session = await body_of(request), request.headers.get(_SESSION, "")
        client = session or request.headers.get("user-agent", "")
        asker = scope[_ASKER] = Asker("mcp", session)
        # After the body, all that is left to receive is that the client has hung up.
        hang_up = asyncio.ensure_future(receive())
        hang_up.add_done_callback(lambda _: _give_up(asker))
        with contextlib.ExitStack() as stack:
            stack.callback(hang_up.cancel)
            match _parsed(body):
                case {"method": "initialize"}:
                    send = _labelling(send)
                case {"method": "notifications/cancelled", "params": {"requestId": str() | int() as request_id}}:
                    self._cancel((client, request_id))
                case {"id": str() | int() as request_id}:
                    stack.enter_context(self._noting((client, request_id), asker))
            await self._app(scope, _replaying(body, hang_up), send)

    def _cancel(self, key: _Key) -> None:
        askers = self._in_flight.get(key, [])
        # Two clients that send no label can look alike, and neither may end the other's call.
        if len(askers) == 1:
            _give_up(askers[0])

    @contextlib.contextmanager
    def _noting(self, key: _Key, asker: Asker) -> Iterator[None]:
        askers = self._in_flight.setdefault(key, [])
        askers.append(asker)
        try:
            yield
        finally:
            askers.remove(asker)
            if not askers:
                del self._in_flight[key]


def asker_of(request: Request | None) -> Asker:
    assert request is not None
    asker: Asker = request.scope[_ASKER]
    return asker


def _give_up(asker: Asker) -> None:
    if not asker.gave_up.done():
        asker.gave_up.set_result(None)


def _parsed(body: bytes) -> object:
    # The SDK answers a body that is not JSON.
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(body)
    return None


def _labelling(send: Send) -> Send:
    async def send_labelled(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)[_SESSION] = uuid.uuid4().hex
        await send(message)

    return send_labelled


def _replaying(body: bytes, hang_up: asyncio.Future[Message]) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await asyncio.shield(hang_up)

    return receive
