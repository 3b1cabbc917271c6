"""Start an MCP endpoint at its first request.

Importing the SDK takes two fifths of a launch and 35 MB, which the commands and the JSON API have no use for.
"""

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator

from starlette.types import ASGIApp, Receive, Scope, Send

from code_context.server.runner import Runner
from code_context.tools.call import Services
from code_context.tools.catalogue import Profile


class McpRoute:
    def __init__(self, profile: Profile, services: Services, runner: Runner) -> None:
        self._profile, self._services, self._runner = profile, services, runner
        self._wanted = asyncio.Event()
        self._app: asyncio.Future[ASGIApp]

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._app = asyncio.get_running_loop().create_future()
        serving = asyncio.create_task(self._serve())
        try:
            yield
        finally:
            serving.cancel()
            await asyncio.wait([serving])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._wanted.set()
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    async def _serve(self) -> None:
        """The SDK's endpoint must be started and stopped by one task."""
        await self._wanted.wait()
        try:
            # On a thread, so that other requests are answered meanwhile.
            mcp_server = await asyncio.to_thread(importlib.import_module, "code_context.server.mcp_server")
        except Exception as error:  # noqa: BLE001 - Each request raises it.
            self._app.set_exception(error)
            return
        endpoint = mcp_server.mcp_endpoint(self._profile, self._services, self._runner)
        async with endpoint.run():
            self._app.set_result(endpoint.handle_request)
            await asyncio.Future()
