"""Resources: a usage guide, the projects, and four views of each. All but the guide are answers of declared tools."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from mcp import types
from mcp.shared.uri_template import UriTemplate

from code_context import limits
from code_context.errors import NotFound
from code_context.tools.catalogue import Profile
from code_context.tools.replies import Result

Ask = Callable[[str, Mapping[str, Any]], Awaitable[Any]]  # Runs the tool of that name.

_GUIDE = types.Resource(
    uri="code-context://guide",
    name="Usage guide",
    description="Which tool to use for what, and how to read the replies.",
    mime_type="text/markdown",
)
_PROJECTS = types.Resource(
    uri="code-context://projects",
    name="Projects",
    description="The registered projects, with their folders and states.",
    mime_type="text/plain",
)
_PROJECTS_PER_PAGE = 25
_COMPLETIONS = 100  # The most that MCP allows in one reply.
_READING_REPLIES = """\
- Paths are relative to the project's root. Lines count from 1, and a range includes its ends.
- A hit of `search_code` ends with a chunk id, such as `shop:k3f9a2xq`. It stays valid when other code is edited. \
`project_id:path:start-end` serves as one too.
- Every answer checks the disk first, so there is nothing to re-index after an edit. If one lacks a change, it says \
`may be stale`.
- `not shown: N more (cursor=...)` means that the same call with that cursor goes on. A larger `token_budget` gives \
more at once.
- A `resolved` use is bound by the language's rules. A `possible` one has the right name: read it before you count it. \
That no use was found does not prove that there is none.
- `not_ready` means that a first index is under way: ask again. Search by meaning improves as vectors fill in.
"""


def _statistics(status: Any) -> str:
    languages = ", ".join(f"{name} {count}" for name, count in status.languages.items())
    return f"{status.render()}\nfiles by language: {languages}" if languages else str(status.render())


def _key_symbols(overview: Any) -> str:
    lines = [symbol.render() for symbol in overview.key_symbols]
    heading = "key symbols (files that use each)" if lines else "No symbol is used from another file."
    return "\n".join([heading, *lines, *overview.closing()])


class _View(NamedTuple):
    name: str
    description: str
    tool: str
    render: Callable[[Any], str] = Result.render

    @property
    def template(self) -> UriTemplate:
        return UriTemplate.parse(f"{_PROJECTS.uri}/{{project_id}}/{self.name.replace(' ', '-')}")


_VIEWS = (
    _View("summary", "What it is built with, where it starts, and its modules.", "get_overview"),
    _View("statistics", "Counts, languages, vectors and skipped files.", "get_index_status", _statistics),
    _View("changed symbols", "What has been added, removed or changed since the last commit.", "get_changes"),
    _View("key symbols", "The definitions that the rest depends on most.", "get_overview", _key_symbols),
)

TEMPLATES = [
    types.ResourceTemplate(
        uri_template=str(view.template),
        name=f"A project's {view.name}",
        description=view.description,
        mime_type="text/plain",
    )
    for view in _VIEWS
]


async def listed(ask: Ask, cursor: str | None) -> types.ListResourcesResult:
    """Each project's views are listed, and not only their templates: some clients let people pick from this alone."""
    page = await ask("list_projects", {"limit": _PROJECTS_PER_PAGE, "cursor": cursor})
    views = [
        types.Resource(
            uri=view.template.expand({"project_id": project.project_id}),
            name=f"{project.project_id}: {view.name}",
            description=view.description,
            mime_type="text/plain",
        )
        for project in page.projects
        if project.available
        for view in _VIEWS
    ]
    listing = views if cursor else [_GUIDE, _PROJECTS, *views]
    return types.ListResourcesResult(resources=listing, next_cursor=page.next_cursor)


async def read(ask: Ask, profile: Profile, uri: str) -> types.TextResourceContents:
    if uri == _GUIDE.uri:
        return types.TextResourceContents(uri=uri, mime_type=_GUIDE.mime_type, text=_guide(profile))
    return types.TextResourceContents(uri=uri, mime_type="text/plain", text=await _answer(ask, uri))


async def project_ids(ask: Ask, prefix: str) -> types.Completion:
    page = await ask("list_projects", {"token_budget": limits.TOKEN_BUDGET})
    ids = [each.project_id for each in page.projects if each.project_id.casefold().startswith(prefix.casefold())]
    return types.Completion(values=ids[:_COMPLETIONS], has_more=len(ids) > _COMPLETIONS or bool(page.omitted))


async def _answer(ask: Ask, uri: str) -> str:
    if uri == _PROJECTS.uri:
        return Result.render(await ask("list_projects", {}))
    for view in _VIEWS:
        if arguments := view.template.match(uri):
            return view.render(await ask(view.tool, arguments))
    known = ", ".join([_GUIDE.uri, _PROJECTS.uri, *(each.uri_template for each in TEMPLATES)])
    raise NotFound(f"No resource has that address. Choose from {known}.")


def _guide(profile: Profile) -> str:
    tools = "\n".join(f"- `{tool.name}`: {tool.description}" for tool in profile.tools)
    return f"# Code Context\n\n{profile.instructions}\n\n## Tools\n\n{tools}\n\n## Replies\n\n{_READING_REPLIES}"
