"""`backup`: a copy of the data folder that can take its place. It reads the folder itself, so it needs no daemon."""

from pathlib import Path
from typing import Annotated

import typer

from code_context.cli import launch
from code_context.cli.options import AsJson, absolute
from code_context.cli.output import ExitCode, Unreachable, show, show_json, tell
from code_context.server.instance import running_instance
from code_context.settings import load_settings


def backup(
    folder: Annotated[str, typer.Argument(help="A new or empty folder.", show_default=False)], as_json: AsJson = False
) -> None:
    """Copy the list of projects, notes, checkpoints, trust and vectors, even while the daemon runs."""
    # SQLite would slow the start of every other command.
    from code_context.workspace.backup import back_up

    settings, target = load_settings(), Path(absolute(folder))
    if not running_instance(settings.home) and (other := launch.find(settings)):
        raise Unreachable(f"The daemon at {other.url} has another data folder. Run `backup` where it runs.")
    done = back_up(settings.home, target)
    if as_json:
        show_json({"path": str(target), "copied": done.copied, "failed": done.failed})
    elif done.copied:
        stores = ", ".join(Path(name).stem for name in done.copied)
        show(f"Copied {stores} to {target} ({sum(done.copied.values()) / 2**20:.1f} MB).")
        show("To use it, set CODE_CONTEXT_HOME to it, or stop the daemon and copy its files into the data folder.")
    for name, cause in done.failed.items():
        tell(f"{name}: {cause}. Keep your earlier backup of it.")
    if done.failed:
        raise typer.Exit(ExitCode.FAILED)
