"""One profile's tools, prompts and resources as a stateless MCP endpoint."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from code_context import __version__, limits
from code_context.errors import CodeContextError
from code_context.server import resources
from code_context.server.mcp_requests import asker_of
from code_context.server.prompts import PROMPTS, Prompt, prompt_named
from code_context.server.runner import Runner
from code_context.tools.call import Call, Services
from code_context.tools.catalogue import ALL, Profile
from code_context.tools.declare import Tool, named

Context = ServerRequestContext[Any]


def mcp_endpoint(profile: Profile, services: Services, runner: Runner) -> StreamableHTTPSessionManager:
    handlers = _Handlers(profile, services, runner)
    server: Server[Any] = Server(
        "code-context",
        version=__version__,
        instructions=profile.instructions,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
        on_completion=handlers.complete,
    )
    return StreamableHTTPSessionManager(
        server,
        stateless=True,
        # The guard has checked Host and Origin already, more strictly.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=limits.REQUEST_BYTES,
    )


class _Handlers:
    def __init__(self, profile: Profile, services: Services, runner: Runner) -> None:
        self._profile = profile
        self._services = services
        self._runner = runner

    async def list_tools(self, _context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in self._profile.tools])

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool = named(params.name, self._profile.tools)
            call, asker = Call(self._services, _Reporter(context)), asker_of(context.request)
            return _text(await self._runner.reply(tool, call, params.arguments or {}, asker, lambda it: it.render()))
        except CodeContextError as error:
            return _text(f"{error.code}: {error}", is_error=True)

    async def list_prompts(self, _context: Context, _params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_advertised(prompt) for prompt in PROMPTS])

    async def get_prompt(self, _context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        with _as_protocol_error():
            prompt = prompt_named(params.name)
            text = prompt.render(params.arguments or {}, {tool.name for tool in self._profile.tools})
        message = types.PromptMessage(role="user", content=types.TextContent(text=text))
        return types.GetPromptResult(description=prompt.description, messages=[message])

    async def list_resources(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        with _as_protocol_error():
            return await resources.listed(self._asking(context), params.cursor if params else None)

    async def list_templates(self, _context: Context, _params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=resources.TEMPLATES)

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        with _as_protocol_error({"uri": params.uri}):
            content = await resources.read(self._asking(context), self._profile, params.uri)
        return types.ReadResourceResult(contents=[content])

    async def complete(self, context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        if params.argument.name != "project_id":
            return types.CompleteResult(completion=types.Completion(values=[]))
        with _as_protocol_error():
            completion = await resources.project_ids(self._asking(context), params.argument.value)
        return types.CompleteResult(completion=completion)

    def _asking(self, context: Context) -> resources.Ask:
        asker = asker_of(context.request)
        return lambda name, arguments: self._runner.run(named(name, ALL), Call(self._services), arguments, asker)


@contextlib.contextmanager
def _as_protocol_error(data: object = None) -> Iterator[None]:
    """Only a tool's result can carry a failure."""
    try:
        yield
    except CodeContextError as error:
        code = types.INVALID_PARAMS if error.status < 500 else types.INTERNAL_ERROR
        raise MCPError(code, f"{error.code}: {error}", data) from None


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
    hints = {
        "reads": types.ToolAnnotations(read_only_hint=True),
        # Unless it is said to stay on this machine, Codex wants approval for it, which `codex exec` cannot give.
        "adds": types.ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False),
        "destroys": types.ToolAnnotations(read_only_hint=False, destructive_hint=True),
    }[tool.effect]
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints)


def _advertised(prompt: Prompt) -> types.Prompt:
    argument = types.PromptArgument(
        name=prompt.argument, description=prompt.argument_help, required=prompt.default is None
    )
    return types.Prompt(name=prompt.name, title=prompt.title, description=prompt.description, arguments=[argument])


def _text(text: str, *, is_error: bool = False) -> types.CallToolResult:
    # Text alone: given structured content too, some clients drop the text and others the structure.
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
