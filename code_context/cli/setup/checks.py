"""`doctor`'s checks of what `setup` and `install` write."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

from code_context.cli.api import MCP_ROUTES, Api, Json
from code_context.cli.findings import Finding
from code_context.cli.launch import token_for_clients, token_of
from code_context.cli.setup import login
from code_context.cli.setup.clients import CLIENTS, SERVER_NAME, Client, Scope, first_existing
from code_context.cli.setup.commands import daemon_url, project_root
from code_context.cli.setup.entries import command_of, credentials_in, entry_in, is_switched_off
from code_context.cli.setup.files import ConfigFile, TextFile
from code_context.cli.setup.journal import Journal
from code_context.cli.setup.parts import TrustPart, has_instructions, our_hook
from code_context.errors import CodeContextError
from code_context.platform.login_services import login_service
from code_context.server.instance import running_instance
from code_context.settings import Settings

_SET_UP = "Run `code-context setup`."

Findings = Iterator[Finding]


def clients(settings: Settings, api: Api | None) -> Findings:
    url, findings = api.url if api else daemon_url(settings), []
    token = token_for_clients(settings, api) if api else token_of(settings)
    for (name, client), scope in product(CLIENTS.items(), get_args(Scope)):
        for path in client.files(scope, project_root()):
            command = f"`code-context install {name}{' --scope project' if scope == 'project' else ''}`"
            if finding := _client_file(path, client, url, token, command):
                findings.append(finding)
    nobody = Finding("warning", "none is set up", _SET_UP)
    yield from dict.fromkeys(findings) or [nobody]


def _client_file(path: Path, client: Client, url: str, token: str | None, command: str) -> Finding | None:
    try:
        entry = entry_in(ConfigFile(path), client)
    except CodeContextError as error:
        return Finding("warning", f"{client.title}: {error}", f"Correct it, then run {command}.")
    if entry is None:
        return None
    if problem := _entry_problem(entry, client, url, token):
        remedy = _SET_UP if "--home" in command_of(entry) else f"Run {command}."
        return Finding("failure", f"{client.title}: {SERVER_NAME} in {path} {problem}", remedy)
    return Finding("ok", f"{client.title}: {path}")


def _entry_problem(entry: Json, client: Client, url: str, token: str | None) -> str | None:
    if is_switched_off(entry):
        return "is switched off"
    if command := command_of(entry):
        return _program_problem(command[0])
    address = str(entry.get(client.url_key) or entry.get("url"))
    host = urlsplit(url).hostname or ""
    same = {url, url.replace(host, "localhost")} if host == "127.0.0.1" else {url}
    if address.rstrip("/") not in {base + route for base in same for route in MCP_ROUTES.values()}:
        return f"does not point at {url}"
    credentials = json.dumps(credentials_in(entry))
    if token and not credentials_in(entry):
        return "sends no token"
    is_spelt_out = client.token is None or re.search(r'"Bearer [^"${]+"', credentials)
    if token and is_spelt_out and json.dumps(token)[1:-1] not in credentials:
        return "holds another token"
    if client.required.get("type", entry.get("type")) != entry.get("type"):
        return f"is not of the type {client.required['type']}"
    return None


def _program_problem(program: str) -> str | None:
    """A bare name is looked up in the client's PATH, which may not be ours."""
    return f"runs {program}, which is gone" if Path(program).is_absolute() and not os.path.exists(program) else None


def hooks(settings: Settings, api: Api | None) -> Findings:
    """And the instructions, for each client that has an entry."""
    findings = []
    for client, _ in _user_entries():
        try:
            findings.append(_additions(client, settings, api))
        except CodeContextError as error:
            findings.append(Finding("warning", f"{client.title}: {error}", f"Correct that. {_SET_UP}"))
    yield from [each for each in findings if each] or [Finding("ok", "no client that takes them is set up")]


def _additions(client: Client, settings: Settings, api: Api | None) -> Finding | None:
    if not (files := client.instruction_files()):
        return None
    if not has_instructions(TextFile(first_existing(files))):
        return Finding("warning", f"{client.title} has no instructions to use the tools, so it seldom will", _SET_UP)
    if not client.hooks_file:
        return Finding("ok", f"{client.title}: instructions")
    file = ConfigFile(client.hooks_file())
    if not (found := our_hook(file, "PostToolUse")):
        return Finding("warning", f"{client.title} has no hook in {file.path}", _SET_UP)
    command = file.get("hooks", "PostToolUse", found[0], "hooks", found[1], "command")
    if problem := _hook_problem(command, settings, api):
        return Finding("failure", f"{client.title}: the hook {problem}", _SET_UP)
    if client.trusts_hooks_by_digest and not TrustPart(file).is_in(ConfigFile(first_existing(client.user_files()))):
        return Finding("warning", f"{client.title} does not trust the hook, and so does not run it", _SET_UP)
    if file.get("disableAllHooks"):
        return Finding("warning", f"{client.title} runs no hooks", f"Unset disableAllHooks in {file.path}.")
    return Finding("ok", f"{client.title}: instructions and hooks")


def _hook_problem(command: str, settings: Settings, api: Api | None) -> str | None:
    try:
        program, *_, link_file = shlex.split(command)
        link = json.loads(Path(link_file).read_bytes())
        authority, token = link["authority"], link["token"]
    except (OSError, ValueError, LookupError, TypeError):
        return "cannot read where the daemon is"
    if f"http://{authority}" != (url := api.url if api else settings.url):
        return f"does not point at {url}"
    if api and api.wants_token() and token != api.token:
        return "has another token"
    return _program_problem(program)


def at_login(settings: Settings, api: Api | None) -> Findings:
    service, has_service = login_service(), login.starts_at_login()
    if api and not running_instance(settings.home):
        yield Finding("ok", "the daemon has another data folder, and is started there")
    elif has_service and not api:
        reason = login.last_failure(settings.home) or "It was stopped, or it failed."
        yield Finding("failure", f"the service is not running. {reason}", _SET_UP)
    elif has_service:
        installed = service.installed()
        if installed == Journal.of(settings.home).service and installed != login.definition_of(service, settings):
            yield Finding("warning", f"{service.place} is from another installation of this program", _SET_UP)
        else:
            yield Finding("ok", f"{service.manager} starts the daemon: {service.place}")
    elif over_http := [client.title for client, entry in _user_entries() if not command_of(entry)]:
        yield Finding("warning", f"nothing starts the daemon, so {', '.join(over_http)} will lose the tools", _SET_UP)
    else:
        yield Finding("ok", "no service, and no client needs one")


def _user_entries() -> Iterator[tuple[Client, Json]]:
    """A file that cannot be read is reported under `clients`."""
    for client in CLIENTS.values():
        try:
            entry = entry_in(ConfigFile(first_existing(client.user_files())), client)
        except CodeContextError:
            continue
        if entry is not None:
            yield client, entry
