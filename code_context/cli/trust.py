"""`trust`: the user's consent to run a project's commands and restore its files.

It writes to the data folder itself. Whatever the daemon offered for this, an agent could call too.
"""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from code_context.cli import launch
from code_context.cli.options import AsJson, Project, chosen_project, in_no_project
from code_context.cli.output import ExitCode, Unreachable, show, show_json, tell
from code_context.errors import Forbidden, UnknownProject
from code_context.server.instance import running_instance
from code_context.settings import Settings, load_settings


def trust(
    project: Project = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw the trust.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let agents run this project's commands and restore its checkpoints."""
    # SQLite would slow the start of every other command.
    from code_context.workspace.stores.trust import TrustStore
    from code_context.workspace.trust import declared_in

    settings = load_settings()
    if not running_instance(settings.home) and (other := launch.find(settings)):
        raise Unreachable(f"The daemon at {other.url} has another data folder. Run `trust` where it runs.")
    root = _root_of(chosen_project(project), settings)
    with contextlib.closing(TrustStore(settings.home)) as store:
        if revoke:
            store.unpin(root)
        else:
            pin = declared_in(root)
            if not _consents(root, pin.commands, pin.timeout):
                tell("Nothing was changed.")
                raise typer.Exit(ExitCode.REFUSED)
            store.pin(root, pin)
    if as_json:
        show_json({"path": str(root), "trusted": not revoke})
    else:
        show(f"{root} is not trusted." if revoke else f"{root} is trusted until its commands are edited.")


def _root_of(project_id: str, settings: Settings) -> Path:
    from code_context.indexing import roots
    from code_context.store.registry import Registry

    with contextlib.closing(Registry(settings.home)) as registry:
        known = {each.id: each.root for each in registry.all()}
    is_path = roots.is_path(project_id)
    if is_path and not (path := roots.real_path(project_id)).exists():
        raise UnknownProject(f"{path} does not exist. Check the path.")
    root = roots.owning_root(path, set(known.values())) if is_path else known.get(project_id)
    if not root:
        raise in_no_project(project_id, UnknownProject(f"No project is called {project_id}. See `code-context list`."))
    roots.check_root(root, settings)
    return root


def _consents(root: Path, commands: dict[str, list[str]], timeout: float) -> bool:
    if not sys.stdin.isatty():
        raise Forbidden("Trust is given by a person at a terminal. Run `code-context trust` in one, without a pipe.")
    tell(f"Agents will be able to overwrite and delete files in {_literal(str(root))} by restoring checkpoints.")
    tell("They will be able to rename symbols there.")
    if commands:
        tell(f"They will also be able to run these there, as you, for up to {timeout:g} s each:\n")
        for name, arguments in commands.items():
            tell(f"  {_literal(name)} = [{', '.join(map(_literal, arguments))}]")
        tell("\nA command runs whatever code the project holds by then, an agent's edits included.")
    else:
        tell("It has no [commands] in .code-context.toml, so there is nothing to run.")
    print("Trust it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _literal(text: str) -> str:
    """Quoted, with all that cannot be seen spelt out, so that no argument can hide or fake another."""
    return json.dumps(text, ensure_ascii=not text.isprintable())
