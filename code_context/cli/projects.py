"""The commands that manage projects: `index`, `list`, `remove` and `status`."""

from pathlib import Path
from typing import Annotated

import typer

from code_context import limits
from code_context.cli.api import Api, Json
from code_context.cli.launch import connect
from code_context.cli.options import (
    ALL_PROJECTS,
    AsJson,
    Everywhere,
    Project,
    absolute,
    as_typed_here,
    chosen_project,
    in_no_project,
)
from code_context.cli.output import ExitCode, show_answer, tell
from code_context.cli.progress import showing_indexing, wait_for_vectors
from code_context.errors import CodeContextError, InvalidArgument, UnknownProject

_NO_PROJECTS = "No projects yet. Run `code-context index` in one."


def index(
    path: Annotated[str | None, typer.Argument(help="Make exactly this folder a project.")] = None,
    project: Project = None,
    everywhere: Everywhere = False,
    new_id: Annotated[str | None, typer.Option("--id", help="The id to register the folder under.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Parse every file again.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the vectors too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Index a project, registering it if need be."""
    registers = path is not None or new_id is not None
    if registers and (everywhere or project is not None):
        raise InvalidArgument("PATH and --id register a folder, so they go with neither --project nor --all.")
    project_id = chosen_project(project, everywhere)
    api = connect()
    if registers:
        project_id = _register(api, absolute(path or "."), new_id)
    if project_id == ALL_PROJECTS:
        ids, succeeded = _index_all(api, force)
    else:
        ids, succeeded = [_index(api, project_id, force)], True
    for each in ids if wait else ():
        wait_for_vectors(api, each)
    statuses = _show_statuses(api, ids if project_id == ALL_PROJECTS else ids[0], None, as_json)
    if not succeeded or any(
        it["state"] == "failed" or (wait and it["vectors"]["state"] == "failed") for it in statuses
    ):
        raise typer.Exit(ExitCode.FAILED)


def list_projects(as_json: AsJson = False) -> None:
    """List the registered projects."""
    projects = connect().projects()
    rows = [(it["project_id"], it["state"] if it["available"] else "folder is gone", it["path"]) for it in projects]
    ids, states = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    table = "\n".join(f"{name:{ids}}  {state:{states}}  {path}" for name, state, path in rows)
    show_answer({"projects": projects}, table or _NO_PROJECTS, as_json)


def remove(
    name: Annotated[str | None, typer.Argument(metavar="[PROJECT]", help="The same as --project.")] = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Forget a project and delete its index. Its files are untouched."""
    if name is not None and project is not None:
        raise InvalidArgument("Two projects were named. Give PROJECT or --project.")
    arguments = {"project_id": chosen_project(project if name is None else name)}
    show_answer(*connect().ask("remove_project", arguments), as_json)


def status(
    path: Annotated[str | None, typer.Argument(help="Say why this file is or is not indexed.")] = None,
    project: Project = None,
    everywhere: Everywhere = False,
    as_json: AsJson = False,
) -> None:
    """Show a project's counts, vectors and skipped files."""
    if path and Path(path).is_absolute() and not everywhere:
        project = project or path
    project_id = chosen_project(project, everywhere)
    api = connect()
    ids = [it["project_id"] for it in api.projects()] if project_id == ALL_PROJECTS else project_id
    try:
        statuses = _show_statuses(api, ids, as_typed_here(path, project_id), as_json)
    except UnknownProject as error:
        raise in_no_project(project_id, error) from None
    if any(it["state"] == "failed" for it in statuses):
        raise typer.Exit(ExitCode.FAILED)


def _register(api: Api, folder: str, new_id: str | None = None) -> str:
    return str(api.call("register_project", {"path": folder, "project_id": new_id})["project_id"])


def _index(api: Api, project_id: str, force: bool) -> str:
    """Return the project's id once its text and symbols are ready."""
    try:
        with showing_indexing(api, project_id):
            result = api.call("index_project", {"project_id": project_id, "force": force})
            # One call waits only as long as an agent's client would.
            while result["state"] == "indexing" or result["pending_files"]:
                result = api.call("index_project", {"project_id": result["project_id"]})
    except UnknownProject:
        if not Path(project_id).is_absolute():
            raise
        return _index(api, _register(api, project_id), force)
    return str(result["project_id"])


def _index_all(api: Api, force: bool) -> tuple[list[str], bool]:
    """Return the ids of those indexed, and whether that is all of them."""
    projects, ids = api.projects(), []
    for project in projects:
        try:
            ids.append(_index(api, project["project_id"], force))
        except CodeContextError as error:
            tell(f"{project['project_id']}: {error}")
    return ids, len(ids) == len(projects)


def _show_statuses(api: Api, ids: str | list[str], path: str | None, as_json: bool) -> list[Json]:
    question = {"path": path} | ({"limit": limits.PAGE_ITEMS, "token_budget": limits.TOKEN_BUDGET} if as_json else {})
    answers = [
        api.ask("get_index_status", question | {"project_id": each})
        for each in ([ids] if isinstance(ids, str) else ids)
    ]
    statuses = [answer.result for answer in answers]
    text = "\n\n".join(answer.text for answer in answers) or _NO_PROJECTS
    show_answer(statuses[0] if isinstance(ids, str) else {"projects": statuses}, text, as_json)
    return statuses
