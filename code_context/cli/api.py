"""Talk to a daemon whose address is known. `http.client` loads quickly, and never looks at proxy variables."""

import contextlib
import json
import socket
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any, Literal, NamedTuple
from urllib.parse import quote, urlsplit

from code_context import limits
from code_context.cli.output import Unreachable
from code_context.errors import CodeContextError, Forbidden, RequestTooLarge, Unauthorized
from code_context.platform.socket_owners import is_held_by_another_user
from code_context.server.instance import LOG_NAME
from code_context.settings import PREFIX

Json = dict[str, Any]
Profile = Literal["core", "full", "minimal"]
MCP_ROUTES: dict[Profile, str] = {"core": "/mcp", "full": "/mcp/full", "minimal": "/mcp/minimal"}


class ToolReply(NamedTuple):
    result: Json
    text: str  # What an agent would read.


@dataclass(frozen=True, slots=True)
class Api:
    url: str
    token: str | None = field(default=None, repr=False)
    trusts_anyone: bool = False  # Whether to talk to a port that another user holds.

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Json:
        """The tool's typed result."""
        return self.ask(tool, arguments).result

    def ask(self, tool: str, arguments: Mapping[str, Any]) -> ToolReply:
        route = f"/api/v1/tools/{quote(tool, safe='', errors='replace')}?with_text"
        # Bytes of a command line that are not UTF-8 arrive as lone surrogates, which JSON readers refuse.
        body = json.dumps(arguments, ensure_ascii=False).encode(errors="replace")
        with self.post(route, body, {}) as response:
            reply = response.read()
        if response.status != 200:
            raise refusal(response.status, reply)
        return ToolReply(**json.loads(reply))

    def projects(self) -> list[Json]:
        pages = [self.call("list_projects", {})]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(self.call("list_projects", {"cursor": cursor}))
        return [project for page in pages for project in page["projects"]]

    def version(self, timeout: float = 2) -> str | None:
        """None unless what answers at this address is a daemon of ours."""
        with contextlib.suppress(Unreachable, ValueError), self._connection(timeout) as connection:
            connection.request("GET", "/health")
            match json.loads(connection.getresponse().read(1000)):
                case {"name": "code-context-mcp", "version": str(version)}:
                    return version
        return None

    def wants_token(self) -> bool:
        """Whether the daemon refuses this user's requests that have none."""
        with self._connection(timeout=10) as connection:
            # The guard answers before any route is looked for.
            connection.request("GET", "/api")
            return connection.getresponse().status == Unauthorized.status

    @contextlib.contextmanager
    def post(
        self,
        route: str,
        body: bytes,
        headers: Mapping[str, str],
        on_sent: Callable[[socket.socket], None] | None = None,
    ) -> Iterator[HTTPResponse]:
        # The daemon would hang up before it had all been sent, and its reason would be lost.
        if len(body) > limits.REQUEST_BYTES:
            raise RequestTooLarge
        credentials = {"Authorization": f"Bearer {self.token}".encode()} if self.token else {}
        with self._connection(timeout=None) as connection:
            connection.request("POST", route, body, {"Content-Type": "application/json", **headers, **credentials})
            if on_sent:
                on_sent(connection.sock)
            yield connection.getresponse()

    @contextlib.contextmanager
    def _connection(self, timeout: float | None) -> Iterator[HTTPConnection]:
        try:
            with contextlib.closing(HTTPConnection(urlsplit(self.url).netloc, timeout=timeout)) as connection:
                connection.connect()
                self._check_holder(connection.sock)
                yield connection
        except (OSError, HTTPException) as error:
            raise self.lost() from error

    def _check_holder(self, connection: socket.socket) -> None:
        """Anyone can take a free port, and would then read the token and the questions, and make up the answers."""
        if not self.trusts_anyone and is_held_by_another_user(connection):
            raise Forbidden(
                f"Another user of this machine holds {self.url}, so nothing was sent there. "
                f"Set {PREFIX}PORT to a free port, or {PREFIX}ALLOW_REMOTE=1 if you share that user's daemon."
            )

    def lost(self) -> Unreachable:
        return Unreachable(
            f"The daemon at {self.url} stopped before it answered. Ask again; {LOG_NAME} in its data folder says why."
        )


def refusal(status: int, reply: bytes) -> CodeContextError:
    """The daemon's error, as the class that it raised."""
    try:
        error = json.loads(reply)["error"]
        code, message = error["code"], error["message"]
    except (ValueError, LookupError, TypeError):
        return CodeContextError(f"The daemon answered with HTTP {status}. {LOG_NAME} in its data folder says why.")
    if code == Unauthorized.code:
        return Unauthorized(
            f"The daemon wants its token. Set {PREFIX}TOKEN to the one that it was started with, "
            "or to what `code-context token` prints where it runs."
        )
    return next((kind for kind in CodeContextError.__subclasses__() if kind.code == code), CodeContextError)(message)
