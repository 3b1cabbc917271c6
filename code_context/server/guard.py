"""The one check in front of every route: Host, Origin, who asks, and the type and size of a body."""

import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from code_context import limits
from code_context.errors import CodeContextError, Forbidden, InvalidArgument, RequestTooLarge, Unauthorized
from code_context.server.access import Access
from code_context.server.page import FILES_ROUTE, page
from code_context.server.passes import Passes
from code_context.settings import Settings, is_loopback

_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-fA-F:.]+)\]|(?P<name>[^:\[\]]+))(?::[0-9]+)?")
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, access: Access, passes: Passes) -> None:
        self._app = app
        self._access = access
        self._passes = passes
        # Without a token, only the Host shows that a request is not a web page's, sent through a rebound name.
        self._any_host = bool(settings.token) and not is_loopback(settings.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(scope, Headers(scope=scope))):
            await _refuse(refusal, scope)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _refusal(self, scope: Scope, headers: Headers) -> CodeContextError | None:
        host = headers.get("host", "").lower()
        parts = _HOST.fullmatch(host)
        if not self._any_host and not (parts and is_loopback(parts["ipv6"] or parts["name"])):
            return Forbidden("The Host header is not a loopback address. Connect to 127.0.0.1 or localhost.")
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            return Forbidden("Requests from other web origins are refused. Use the daemon's own console.")
        if not self._is_authorized(scope, offered_secret(headers)):
            return Unauthorized(
                "This request needs the daemon's token, which `code-context token` prints for the daemon's own user. "
                "Send `Authorization: Bearer <token>`, or run `code-context install` again."
            )
        if scope["method"] != "POST":
            return None
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return InvalidArgument("A POST must be JSON. Send `Content-Type: application/json`.")
        return RequestTooLarge() if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES else None

    def _is_authorized(self, scope: Scope, offered: bytes) -> bool:
        route = scope["path"]
        # A browser cannot add a header when it fetches a page's scripts and styles. They hold no data.
        if route == "/health" or (scope["method"] == "GET" and route.startswith(f"{FILES_ROUTE}/")):
            return True
        return self._passes.admit(offered, route) or self._access.admits(offered, scope["server"], scope["client"])


def error_response(error: CodeContextError) -> JSONResponse:
    challenge = _CHALLENGE if isinstance(error, Unauthorized) else None
    return JSONResponse({"error": {"code": error.code, "message": str(error)}}, error.status, challenge)


def _refuse(error: CodeContextError, scope: Scope) -> Response:
    """A browser that opens the console without the token is refused with the page, which lets it sign in."""
    is_browser = scope["method"] == "GET" and "text/html" in Headers(scope=scope).get("accept", "")
    if not (isinstance(error, Unauthorized) and is_browser and scope["path"] == "/"):
        return error_response(error)
    response = page()
    response.status_code = error.status
    response.headers.update(_CHALLENGE)
    return response


def offered_secret(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    return credentials.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
