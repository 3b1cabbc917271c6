"""The one check in front of every route: Host, Origin, token, and the type and size of a body."""

import hmac
import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from code_context import limits
from code_context.errors import CodeContextError, Forbidden, InvalidArgument, LimitExceeded, Unauthorized
from code_context.settings import Settings, is_loopback

_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-fA-F:.]+)\]|(?P<name>[^:\[\]]+))(?::[0-9]+)?")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.token.get_secret_value().strip().encode() if settings.token else None
        # Without a token, only the Host shows that a request is not a web page's, sent through a rebound name.
        self._any_host = bool(self._token) and not is_loopback(settings.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(scope, Headers(scope=scope))):
            await error_response(refusal)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _refusal(self, scope: Scope, headers: Headers) -> CodeContextError | None:
        host = headers.get("host", "").lower()
        parts = _HOST.fullmatch(host)
        if not self._any_host and not (parts and is_loopback(parts["ipv6"] or parts["name"])):
            return Forbidden("The Host header is not a loopback address. Connect to 127.0.0.1 or localhost.")
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            return Forbidden("Requests from other web origins are refused. Use the daemon's own console.")
        if self._token and scope["path"] != "/health" and not hmac.compare_digest(_offered(headers), self._token):
            return Unauthorized("This daemon needs a token. Send `Authorization: Bearer <CODE_CONTEXT_TOKEN>`.")
        if scope["method"] != "POST":
            return None
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return InvalidArgument("A POST must be JSON. Send `Content-Type: application/json`.")
        return too_large() if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES else None


def too_large() -> LimitExceeded:
    return LimitExceeded(f"A request can have {limits.REQUEST_BYTES >> 20} MB at most. Send less.")


def error_response(error: CodeContextError) -> JSONResponse:
    challenge = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthorized) else None
    return JSONResponse({"error": {"code": error.code, "message": str(error)}}, error.status, challenge)


def _offered(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    return credentials.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
