"""The commands about the daemon itself: `serve`, `stop` and `console`."""

import contextlib
import os
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from code_context.cli import launch
from code_context.cli.options import AsJson
from code_context.cli.output import show, show_json
from code_context.settings import load_settings


def serve(
    host: Annotated[str | None, typer.Option("--host", help="The address to listen on.")] = None,
    port: Annotated[int | None, typer.Option("--port", help="The port to listen on.")] = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Run in the background, unless it runs.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Log to daemon.log alone, not to standard error.")] = False,
) -> None:
    """Run the daemon. So does the program with no command."""
    settings = launch.anchored(load_settings(host=host, port=port))
    if detach:
        show(f"The daemon serves MCP at {launch.start(settings).url}/mcp. `code-context stop` ends it.")
        return
    # This is most of the program, and no other command needs it.
    from code_context.server import daemon

    with Path(os.devnull).open("w") as nowhere, contextlib.ExitStack() as stack:
        if quiet:
            stack.enter_context(contextlib.redirect_stderr(nowhere))
        daemon.serve(settings)


def stop(as_json: AsJson = False) -> None:
    """Stop the daemon, and wait until it has ended."""
    settings = load_settings()
    pid = launch.stop(settings)
    if as_json:
        show_json({"stopped": pid is not None, "pid": pid})
    else:
        show(f"Stopped the daemon (process {pid})." if pid else f"No daemon is running on {settings.home}.")


def console() -> None:
    """Open the daemon's console in a browser, and print its address."""
    url = f"{launch.connect().url}/"
    show(url)
    webbrowser.open(url)
