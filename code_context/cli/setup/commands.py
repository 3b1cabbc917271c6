"""`install` and `uninstall`."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from code_context.cli import launch
from code_context.cli.api import MCP_ROUTES, Json
from code_context.cli.options import AsJson, ProfileOption, absolute
from code_context.cli.output import show, show_json, tell
from code_context.cli.setup.clients import (
    CLIENTS,
    SERVER_NAME,
    TOKEN_VARIABLE,
    Client,
    ClientName,
    Scope,
    first_existing,
)
from code_context.cli.setup.entries import add_entry, command_of, credentials_in, entry_in, fresh_file, remove_entry
from code_context.cli.setup.files import ConfigFile
from code_context.cli.setup.login import starts_at_login
from code_context.errors import InvalidArgument
from code_context.server.instance import running_instance
from code_context.settings import Settings, load_settings
from code_context.sources.git import work_tree_of

Name = Annotated[ClientName, typer.Argument(metavar="CLIENT", help=", ".join(CLIENTS))]
ScopeOption = Annotated[Scope, typer.Option("--scope", help="`project` uses a file in the current repository.")]
NOT_AT_LOGIN = "Nothing will start the daemon at login, so the tools will be gone after one: run `code-context setup`."


def install(
    name: Name,
    scope: ScopeOption = "user",
    profile: ProfileOption = "core",
    print_only: Annotated[bool, typer.Option("--print", help="Show the entry, and change nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add the daemon to a client's MCP servers."""
    client, settings = CLIENTS[name], load_settings()
    candidates = _files(client, scope)
    path = first_existing(candidates)
    api = launch.find(settings)
    url, token = daemon_url(settings) + MCP_ROUTES[profile], launch.token_for_clients(settings, api)
    # No client has a generated token in its environment. But a project's file may be committed, so it never holds one.
    spelt_out = not settings.token and scope == "user"
    credentials = client.credentials(token, spelt_out=spelt_out)
    stand_in = token and "<what `code-context token` prints>"
    fresh = fresh_file(path, client, client.over_http(url, client.credentials(stand_in, spelt_out=spelt_out)))
    try:
        changed = not print_only and _add(path, client, url, credentials, scope)
    except InvalidArgument as error:
        if not as_json:
            show(fresh.text.rstrip())
        raise InvalidArgument(f"{error} Correct that and install again, or add the entry by hand.") from None
    if as_json:
        show_json({"client": name, "path": str(path), "changed": changed, "config": fresh.data})
    elif print_only:
        tell(f"For {path}:")
        show(fresh.text.rstrip())
    else:
        done = f"Added {SERVER_NAME} to {path}." if changed else f"{path} already has {SERVER_NAME}."
        steps = _next_steps(client, scope, credentials, is_running=bool(api))
        # A daemon with another data folder is a container's, which has its own policy for restarts.
        is_ours = not api or running_instance(settings.home)
        show("\n".join([done, *([NOT_AT_LOGIN] if is_ours and not starts_at_login() else []), *steps]))


def uninstall(name: Name, scope: ScopeOption = "user", as_json: AsJson = False) -> None:
    """Take the daemon out of a client's MCP servers."""
    client = CLIENTS[name]
    candidates = _files(client, scope)
    try:
        changed = [str(path) for path in candidates if _remove(path, client, scope)]
    except InvalidArgument as error:
        raise InvalidArgument(f"{error} Correct that and try again, or delete {SERVER_NAME} by hand.") from None
    if as_json:
        show_json({"client": name, "removed_from": changed})
    elif changed:
        show(f"Removed {SERVER_NAME} from {' and '.join(changed)}.")
    else:
        show(f"{SERVER_NAME} is not in {candidates[0]}.")


def daemon_url(settings: Settings) -> str:
    instance = running_instance(settings.home)
    return instance.url if instance and "port" not in settings.model_fields_set else settings.url


def project_root() -> Path:
    here = Path(absolute("."))
    work_tree = work_tree_of(here)
    # A home folder under git holds dotfiles, and is nobody's project.
    return work_tree if work_tree and work_tree != Path.home().resolve() else here


def _files(client: Client, scope: Scope) -> list[Path]:
    if files := client.files(scope, project_root()):
        return files
    raise InvalidArgument(f"{client.title} has no MCP file for a single project. Leave out --scope.")


def _add(path: Path, client: Client, url: str, credentials: Json, scope: Scope) -> bool:
    file = ConfigFile(path)
    add_entry(file, client, client.over_http(url, credentials))
    if file.changed:
        file.save(private=scope == "user", secret=bool(credentials) and credentials != client.token)
    return file.changed


def _remove(path: Path, client: Client, scope: Scope) -> bool:
    file = ConfigFile(path)
    entry = entry_in(file, client) or {}
    connection = client.over_http(str(entry.get(client.url_key)), credentials_in(entry))
    if command := command_of(entry):
        connection = client.over_stdio(command)
    is_all_ours = file.text == fresh_file(path, client, connection).text
    if is_all_ours and not path.is_symlink():
        path.unlink()
        if scope == "project" and path.parent != project_root():
            with contextlib.suppress(OSError):
                path.parent.rmdir()
        return True
    remove_entry(file, client)
    if file.changed:
        file.save(private=scope == "user")
    return file.changed


def _next_steps(client: Client, scope: Scope, credentials: Json, *, is_running: bool) -> list[str]:
    steps = [] if is_running else ["The daemon is not running: start it with `code-context serve --detach`."]
    if credentials and credentials != client.token:
        steps.append("The file holds the daemon's token, so only you can read the file.")
    elif credentials and client.prompts_for_token:
        steps.append(f"{client.title} will ask for the token once. `code-context token` prints it.")
    elif credentials:
        steps.append(
            f"The file names the token and does not hold it: start {client.title} with {TOKEN_VARIABLE} set "
            "to what `code-context token` prints."
        )
    last = f"{client.next_step} {client.project_step}" if scope == "project" else client.next_step
    return [*steps, f"{client.title}: {last}".rstrip()]
