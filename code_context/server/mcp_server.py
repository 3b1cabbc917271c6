"""One profile's tools, prompts and resources as a stateless MCP endpoint."""

import asyncio
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from code_context import __version__, limits
from code_context.errors import CodeContextError
from code_context.server.runner import Runner
from code_context.tools.call import Call, Services
from code_context.tools.catalogue import Profile
from code_context.tools.declare import Tool, named

Context = ServerRequestContext[Any]


def mcp_endpoint(profile: Profile, services: Services, runner: Runner) -> StreamableHTTPSessionManager:
    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in profile.tools])

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool = named(params.name, profile.tools)
            result = await runner.run(tool, Call(services, _Reporter(context)), params.arguments or {})
        except CodeContextError as error:
            return _text(f"{error.code}: {error}", is_error=True)
        return _text(result.render())

    server: Server[Any] = Server(
        "code-context",
        version=__version__,
        instructions=profile.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    return StreamableHTTPSessionManager(
        server,
        stateless=True,
        # The guard has checked Host and Origin already, more strictly.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=limits.REQUEST_BYTES,
    )


class _Reporter:
    """Sends progress from a tool's thread. MCP wants it to rise, so a repeat is nudged up: it still shows life."""

    def __init__(self, context: Context) -> None:
        self._session = context.session
        self._loop = asyncio.get_running_loop()
        self._last = -1.0

    def __call__(self, done: float, total: float | None, message: str) -> None:
        self._last = max(done, round(self._last + 0.001, 3))
        if not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(self._session.report_progress(self._last, total, message), self._loop)


def _described(tool: Tool) -> types.Tool:
    hints = (
        types.ToolAnnotations(read_only_hint=True)
        if tool.effect == "reads"
        else types.ToolAnnotations(read_only_hint=False, destructive_hint=tool.effect == "destroys")
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints)


def _text(text: str, *, is_error: bool = False) -> types.CallToolResult:
    # Text alone: given structured content too, some clients drop the text and others the structure.
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
