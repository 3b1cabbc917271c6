"""The options that several commands share, and which project they mean."""

import os
from pathlib import Path
from typing import Annotated

import typer

from code_context.cli.api import Profile
from code_context.errors import InvalidArgument, UnknownProject
from code_context.platform.places import native_path
from code_context.settings import PREFIX, saved_environment

ALL_PROJECTS = "*"

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Project = Annotated[
    str | None, typer.Option("--project", "-p", help="A project's id or path, instead of the current directory's.")
]
Everywhere = Annotated[bool, typer.Option("--all", "-a", help="Every registered project.")]
ProfileOption = Annotated[Profile, typer.Option("--profile", help="The set of tools to offer.")]
SavedHome = Annotated[
    Path | None, typer.Option("--home", help="Use this data folder, and the variables that `setup` saved in it.")
]


def restored(home: Path | None) -> Path | None:
    """A service manager or a desktop client gives the daemon none of the shell's variables, not even its PATH."""
    if home:
        os.environ.update({name: it for name, it in saved_environment(home).items() if not name.startswith(PREFIX)})
    return home


def chosen_project(project: str | None = None, everywhere: bool = False) -> str:
    """A tool's `project_id`. An id has no slash, so whatever has one is a path."""
    if everywhere and project is not None:
        raise InvalidArgument("--project and --all contradict each other. Give one of them.")
    if everywhere:
        return ALL_PROJECTS
    if project is None:
        return absolute(".")
    is_path = project in (".", "..") or project.startswith("~") or "/" in project or os.sep in project
    return absolute(project) if is_path else project


def absolute(path: str) -> str:
    try:
        return os.path.abspath(os.path.expanduser(native_path(path)))  # noqa: PTH100, PTH111 - pathlib keeps `..`, and raises on `~x`.
    except FileNotFoundError:
        raise InvalidArgument("The current directory has been deleted. Change to another one.") from None


def as_typed_here(path: str | None, project_id: str) -> str | None:
    """In the current directory's project, a path that exists from here means that; any other is from the root."""
    return absolute(path) if path and os.path.lexists(path) and project_id == absolute(".") else path


def in_no_project(project_id: str, error: UnknownProject) -> UnknownProject:
    """For a path the daemon's remedy is a tool, and here it is a command."""
    if not Path(project_id).is_absolute():
        return error
    return UnknownProject(
        f"{project_id} is in no git repository and no registered project. "
        "Run `code-context index` in the project's top folder, or give --project."
    )
