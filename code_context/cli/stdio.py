"""`stdio`: carry MCP between a client's pipes and the daemon's HTTP endpoint.

The daemon keeps no session, so each request is one POST, to whichever daemon runs at that moment. The bridge reads
messages only to route them, which keeps it quick to start and indifferent to the protocol's revision.
"""

import base64
import contextlib
import json
import socket
import sys
import threading
from collections.abc import Iterator
from http.client import HTTPResponse
from typing import Any

from code_context.cli.api import MCP_ROUTES, Json, refusal
from code_context.cli.launch import connect
from code_context.cli.options import ProfileOption, SavedHome, restored
from code_context.cli.output import emit, tell
from code_context.errors import CodeContextError
from code_context.settings import Settings, load_settings

_PARSE_ERROR, _INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_ENDLESS = "subscriptions/listen"


def stdio(profile: ProfileOption = "core", home: SavedHome = None) -> None:
    """Serve MCP on standard input and output, for clients without HTTP."""
    bridge = _Bridge(load_settings(home=restored(home)), MCP_ROUTES[profile])
    for line in sys.stdin.buffer:
        if line.strip():
            bridge.take(line)
    bridge.finish()


class _Bridge:
    def __init__(self, settings: Settings, route: str) -> None:
        self._settings = settings
        self._route = route
        self._agreed_version: str | None = None
        self._writing = threading.Lock()
        self._unanswered: dict[str | int, Json] = {}
        self._connections: dict[str | int, socket.socket] = {}
        self._answered = threading.Condition()

    def take(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._write(_error(None, _PARSE_ERROR, "That line is not JSON. Send one JSON-RPC message on each line."))
            return
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": str() | int() as request_id}}:
                self._settle(request_id)
            case {"method": str(), "id": str() | int() as request_id}:
                self._unanswered[request_id] = message
                threading.Thread(target=self._forward, args=(message,), daemon=True).start()
            case {"jsonrpc": "2.0"} if "id" not in message or "method" not in message:
                pass  # Without a session, the daemon has no use for a notification, and asks nothing of the client.
            case _:
                self._write(_error(None, _INVALID_REQUEST, "That is not a JSON-RPC request or notification."))

    def finish(self) -> None:
        """A script that pipes requests in closes its end at once, and still wants the answers."""
        with self._answered:
            self._answered.wait_for(lambda: all(each["method"] == _ENDLESS for each in self._unanswered.values()))
        # The interpreter must not shut down around a thread that is writing.
        self._writing.acquire()

    def _forward(self, request: Json) -> None:
        try:
            self._relay(request)
        except CodeContextError as error:
            if self._is_awaited(request):
                tell(str(error))
                self._write(_error(request["id"], _INTERNAL_ERROR, str(error)))
        finally:
            self._settle(request["id"], request)

    def _relay(self, request: Json) -> None:
        api = connect(self._settings)
        body, headers = json.dumps(request).encode(), self._headers(request)
        with api.post(self._route, body, headers, lambda connection: self._note_sent(request, connection)) as response:
            for message in messages_in(response):
                if not self._is_awaited(request):
                    return
                if "method" in message:
                    self._write(message)
                    continue
                if request["method"] == "initialize":
                    self._agreed_version = message.get("result", {}).get("protocolVersion")
                # An error about the message as a whole comes without its id.
                self._write({**message, "id": request["id"]})
                return
        raise api.lost()

    def _headers(self, request: Json) -> dict[str, str]:
        """From 2026-07-28 on, HTTP repeats a request's revision, method and subject in headers."""
        params = _object(request.get("params"))
        mirrored = {
            "MCP-Protocol-Version": _object(params.get("_meta")).get(_VERSION_KEY, self._agreed_version),
            "Mcp-Method": request["method"],
            "Mcp-Name": params.get(_NAMED_BY.get(request["method"], "")),
        }
        headers = {name: _header_value(value) for name, value in mirrored.items() if isinstance(value, str)}
        return {"Accept": "application/json, text/event-stream", **headers}

    def _is_awaited(self, request: Json) -> bool:
        # A client may use an id again as soon as it has the answer.
        return self._unanswered.get(request["id"]) is request

    def _note_sent(self, request: Json, connection: socket.socket) -> None:
        with self._answered:
            if self._is_awaited(request):
                self._connections[request["id"]] = connection
            else:
                _hang_up(connection)

    def _settle(self, request_id: str | int, request: Json | None = None) -> None:
        with self._answered:
            if request is None or self._is_awaited(request):
                self._unanswered.pop(request_id, None)
                if connection := self._connections.pop(request_id, None):
                    _hang_up(connection)
            self._answered.notify_all()

    def _write(self, message: Json) -> None:
        with self._writing:
            emit(json.dumps(message, separators=(",", ":")))


def _hang_up(connection: socket.socket) -> None:
    """This is how HTTP cancels. It also wakes the thread that waits for the answer."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def messages_in(response: HTTPResponse) -> Iterator[Json]:
    if response.headers.get_content_type() == "text/event-stream":
        # The daemon writes each event's data on one line. If it dies, the last line may be unfinished.
        lines = (line for line in response if line.startswith(b"data:") and line.endswith(b"\n"))
        yield from (json.loads(line[5:]) for line in lines if line[5:].strip())
        return
    body = response.read()
    if response.headers.get_content_type() != "application/json" or "jsonrpc" not in (message := json.loads(body)):
        raise refusal(response.status, body)
    yield message


def _header_value(text: str) -> str:
    if text.isascii() and text.isprintable() and text == text.strip() and not text.startswith("=?"):
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _error(request_id: str | int | None, code: int, message: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
