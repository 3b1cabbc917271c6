"""The `code-context-mcp` program: its commands, and how an error becomes one line and an exit code."""

import signal
import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from code_context import __version__
from code_context.cli import backup, daemon, doctor, projects, queries, rename, stdio, trust
from code_context.cli.launch import ERROR_PREFIX
from code_context.cli.output import exit_code, show_json, tell
from code_context.cli.setup.commands import install, uninstall
from code_context.cli.setup.whole import setup
from code_context.errors import CodeContextError, InvalidArgument
from code_context.platform.streams import prepare_streams

_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Ask": {
        "search": queries.search,
        "grep": queries.grep,
        "symbol": queries.symbol,
        "refs": queries.refs,
        "rename": rename.rename,
        "call": queries.call,
    },
    "Projects": {
        "index": projects.index,
        "list": projects.list_projects,
        "status": projects.status,
        "remove": projects.remove,
        "trust": trust.trust,
    },
    "Agents": {"setup": setup, "install": install, "uninstall": uninstall, "stdio": stdio.stdio},
    "Daemon": {
        "serve": daemon.serve,
        "stop": daemon.stop,
        "console": daemon.console,
        "token": daemon.token,
        "doctor": doctor.doctor,
        "backup": backup.backup,
    },
}

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for _group, _commands in _COMMANDS.items():
    for _name, _command in _commands.items():
        app.command(_name, rich_help_panel=_group)(_command)


@app.callback(invoke_without_command=True)
def _program(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Search, symbols and references for all of this machine's projects. With no command, run the daemon."""
    if version:
        print(f"code-context-mcp {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        daemon.serve()


def main() -> NoReturn:
    prepare_streams()
    try:
        # On Windows it would expand wildcards, `~` and `$NAME` in every argument, a search's pattern too.
        code = app(prog_name="code-context", standalone_mode=False, windows_expand_args=False)
    except CodeContextError as error:
        _fail(error)
    except typer.TyperException as error:
        _fail(InvalidArgument(f"{' '.join(error.format_message().split()).rstrip('.')}. See --help."))
    except (KeyboardInterrupt, typer.Abort):
        code = 128 + signal.SIGINT
    except OSError as error:
        _fail(CodeContextError(f"{error}."))
    sys.exit(code)


def _fail(error: CodeContextError) -> NoReturn:
    tell(f"{ERROR_PREFIX}{error}")
    if "--json" in sys.argv:
        show_json({"error": {"code": error.code, "message": str(error)}})
    sys.exit(exit_code(error))
