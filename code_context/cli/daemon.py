"""The commands about the daemon itself: `serve`, `stop`, `token` and `console`."""

import contextlib
import gc
import json
import os
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from code_context.cli import launch
from code_context.cli.api import refusal
from code_context.cli.options import AsJson, SavedHome, restored
from code_context.cli.output import show, show_answer, tell
from code_context.server.passes import TICKET_ROUTE
from code_context.settings import load_settings


def serve(
    host: Annotated[str | None, typer.Option("--host", help="The address to listen on.")] = None,
    port: Annotated[int | None, typer.Option("--port", help="The port to listen on.")] = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Run in the background, unless it runs.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Log to daemon.log alone, not to standard error.")] = False,
    home: SavedHome = None,
    service: Annotated[bool, typer.Option("--service", help="Run as the login service that `setup` writes.")] = False,
) -> None:
    """Run the daemon. So does the program with no command."""
    settings = launch.anchored(load_settings(host=host, port=port, home=restored(home)))
    if detach:
        show(f"The daemon serves MCP at {launch.start(settings).url}/mcp. `code-context stop` ends it.")
        return
    # This is most of the program, and no other command needs it. It lives for ever, so collections need not walk it.
    gc.disable()
    from code_context.cli.service import as_service
    from code_context.server import daemon

    gc.freeze()
    gc.enable()

    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, contextlib.ExitStack() as stack:
        if quiet:
            stack.enter_context(contextlib.redirect_stderr(nowhere))
        if service:
            stack.enter_context(as_service(settings))
        daemon.serve(settings)


def stop(as_json: AsJson = False) -> None:
    """Stop the daemon, and wait until it has ended."""
    settings = load_settings()
    pid = launch.stop(settings)
    text = f"Stopped the daemon (process {pid})." if pid else f"No daemon is running on {settings.home}."
    show_answer({"stopped": pid is not None, "pid": pid}, text, as_json)


def token() -> None:
    """Print the token that lets a client in where the daemon cannot see that it is yours."""
    settings = load_settings()
    show(launch.any_token(settings, launch.find(settings)))


def console(only_print: Annotated[bool, typer.Option("--print", help="Open no browser.")] = False) -> None:
    """Open the daemon's console in a browser, and print its address. With a token, that link signs in once."""
    api = launch.connect()
    with api.post(TICKET_ROUTE, b"{}", {}) as response:
        reply = response.read()
    if response.status != 200:
        raise refusal(response.status, reply)
    # After `#`, so that it is sent to no server and appears in no Referer.
    ticket = json.loads(reply)["ticket"]
    url = f"{api.url}/#ticket={ticket}" if ticket else f"{api.url}/"
    show(url)
    if not (only_print or webbrowser.open(url)):
        tell("Found no browser to start. Open that address in one.")
