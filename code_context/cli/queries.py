"""The commands that ask about code: `search`, `grep`, `symbol`, `refs`, and `call` for any tool."""

import json
import sys
import time
from typing import Annotated, Literal

import typer

from code_context import limits
from code_context.cli.api import Api, Json, ToolReply
from code_context.cli.launch import connect
from code_context.cli.options import AsJson, Everywhere, Project, as_typed_here, chosen_project, in_no_project
from code_context.cli.output import ExitCode, show_answer
from code_context.cli.progress import showing_indexing
from code_context.errors import InvalidArgument, LimitExceeded, NotReady, UnknownProject

_RETRY_SECONDS = 0.5
_STANDARD_INPUT = "-"
_NOT_SEARCHED = ("pending_files", "unavailable", "unsearched_files", "unexamined_files", "unparsed_files")
WITHOUT_PROJECT = ("register_project", "list_projects", "discover_tools", "execute_tool")

Words = Annotated[list[str], typer.Argument(metavar="QUERY", help="`-` reads it from standard input.")]
Symbol = Annotated[str, typer.Argument(help="name, Class.method, path:name or path:line:name")]
Limit = Annotated[int | None, typer.Option("--limit", "-n", min=1, max=limits.PAGE_ITEMS, help="How many to show.")]
Cursor = Annotated[str | None, typer.Option("--cursor", help="Go on from where a reply ended.")]
Under = Annotated[str | None, typer.Option("--path", help="Only this folder, file or glob.")]
Language = Annotated[str | None, typer.Option("--language", "-l", help="Only this language.")]
Package = Annotated[str | None, typer.Option("--package", help="Look in this installed dependency.")]


def search(
    words: Words,
    project: Project = None,
    everywhere: Everywhere = False,
    path: Under = None,
    language: Language = None,
    package: Package = None,
    explain: Annotated[bool, typer.Option("--explain", help="Itemise each score.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show each hit's whole source.")] = False,
    limit: Limit = None,
    cursor: Cursor = None,
    as_json: AsJson = False,
) -> None:
    """Find code by what it does, by a name or by a traceback."""
    project_id = chosen_project(project, everywhere)
    question = {"query": _query(words), "language": language, **_where(project_id, path, package)}
    shown = {"explain": explain, "verbose": verbose, "limit": limit, "cursor": cursor}
    _ask("search_code", project_id, question | shown, "hits", as_json)


def grep(
    text: Annotated[str, typer.Argument(help="Put `--` before one that starts with a dash.")],
    project: Project = None,
    everywhere: Everywhere = False,
    mode: Annotated[
        Literal["auto", "literal", "words", "regex"],
        typer.Option("--mode", "-m", help="`auto` tries the literal text, a regex, then all of its words."),
    ] = "auto",
    ignore_case: Annotated[bool, typer.Option("--ignore-case", "-i", help="Match capitals and lower case.")] = False,
    context: Annotated[
        int, typer.Option("--context", "-C", min=0, max=limits.CONTEXT_LINES, help="Lines to show around each match.")
    ] = 0,
    path: Under = None,
    language: Language = None,
    package: Package = None,
    limit: Limit = None,
    cursor: Cursor = None,
    as_json: AsJson = False,
) -> None:
    """Find the lines that hold a text or match a regular expression."""
    project_id = chosen_project(project, everywhere)
    question = {"query": text, "mode": mode, "language": language, **_where(project_id, path, package)}
    shown = {"ignore_case": ignore_case, "context": context or None, "limit": limit, "cursor": cursor}
    _ask("search_text", project_id, question | shown, "hits", as_json)


def symbol(
    name: Symbol,
    project: Project = None,
    everywhere: Everywhere = False,
    package: Package = None,
    limit: Limit = None,
    cursor: Cursor = None,
    as_json: AsJson = False,
) -> None:
    """Find where a name is defined."""
    question = {"symbol": name, "package": package, "limit": limit, "cursor": cursor}
    _ask("find_symbol", chosen_project(project, everywhere), question, "symbols", as_json)


def refs(
    name: Symbol,
    project: Project = None,
    path: Under = None,
    limit: Limit = None,
    cursor: Cursor = None,
    across_projects: Annotated[
        bool, typer.Option("--across-projects", help="List uses in other projects too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find where a definition is used, and what else holds its name."""
    project_id = chosen_project(project)
    question = {"symbol": name, "path": as_typed_here(path, project_id), "limit": limit, "cursor": cursor}
    _ask("find_references", project_id, question | {"across_projects": across_projects}, "references", as_json)


def call(
    tool: Annotated[str, typer.Argument(help="Any tool of the full profile.")],
    arguments: Annotated[str, typer.Argument(metavar="[JSON]", help="An object; `-` reads standard input.")] = "{}",
    project: Project = None,
    everywhere: Everywhere = False,
    as_json: AsJson = False,
) -> None:
    """Run any tool. A missing project_id is filled in."""
    given = _json_object(_standard_input() if arguments == _STANDARD_INPUT else arguments)
    if everywhere or project is not None:
        given["project_id"] = chosen_project(project, everywhere)
    elif tool not in WITHOUT_PROJECT and "project_id" not in given:
        given["project_id"] = chosen_project()
    show_answer(*answer_to(tool, given), as_json)


def _where(project_id: str, path: str | None, package: str | None) -> Json:
    """A path in a package has nothing to do with the working folder."""
    return {"package": package, "path": path if package else as_typed_here(path, project_id)}


def _ask(tool: str, project_id: str, question: Json, listed: str, as_json: bool) -> None:
    # A terminal has no context window to spare: only --limit bounds the reply.
    arguments = {"project_id": project_id, "token_budget": limits.TOKEN_BUDGET, **question}
    deadline = time.monotonic() + limits.FIRST_INDEX_WAIT_SECONDS
    result, text = answer_to(tool, arguments)
    # After a large change the daemon gives agents what it has. A person would rather wait, and watch the bar.
    while time.monotonic() < deadline and _is_behind(result):
        result, text = answer_to(tool, arguments)
    show_answer(result, text, as_json)
    if not result[listed]:
        # "No match" is a claim about all of the code.
        raise typer.Exit(ExitCode.FAILED if any(map(result.get, _NOT_SEARCHED)) else ExitCode.NO_MATCH)


def _is_behind(result: Json) -> bool:
    if result.get("pending_files"):
        return True
    missing = result.get("unavailable")
    return bool(
        missing and any(it["state"] == "indexing" and it["project_id"] in missing for it in connect().projects())
    )


def answer_to(tool: str, arguments: Json) -> ToolReply:
    api, project_id = connect(), str(arguments.get("project_id", ""))
    try:
        with showing_indexing(api, project_id):
            return _once_ready(api, tool, arguments)
    except UnknownProject as error:
        raise in_no_project(project_id, error) from None


def _once_ready(api: Api, tool: str, arguments: Json) -> ToolReply:
    while True:
        try:
            return api.ask(tool, arguments)
        except NotReady:
            # A first index ends by itself. A container's shut gate does not, and refuses this call too.
            api.call("list_projects", {"limit": 1})
            time.sleep(_RETRY_SECONDS)


def _query(words: list[str]) -> str:
    return _standard_input() if words == [_STANDARD_INPUT] else " ".join(words)


def _standard_input() -> str:
    data = sys.stdin.buffer.read(limits.REQUEST_BYTES + 1)
    if len(data) > limits.REQUEST_BYTES:
        raise LimitExceeded(f"Standard input can have {limits.REQUEST_BYTES >> 20} MB at most. Send less.")
    return data.decode("utf-8-sig", errors="replace")


def _json_object(text: str) -> Json:
    example = """Give one JSON object, such as '{"symbol": "main"}'."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"The arguments are not JSON: {error}. {example}") from None
    if not isinstance(value, dict):
        raise InvalidArgument(f"The arguments are not an object. {example}")
    return value
