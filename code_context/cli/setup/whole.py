"""`setup`: connect every installed client, keep the daemon running, and prove that it works."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from code_context import __version__
from code_context.cli import launch
from code_context.cli.api import MCP_ROUTES, Api, Json, Profile
from code_context.cli.output import Unreachable, show
from code_context.cli.setup import login, undoing
from code_context.cli.setup.clients import CLIENTS, Client, first_existing
from code_context.cli.setup.entries import entry_in, profile_of
from code_context.cli.setup.files import ConfigFile
from code_context.cli.setup.journal import Journal
from code_context.cli.setup.parts import HOOK_MODULE, PYTHON, bridge_command
from code_context.cli.setup.steps import Steps, from_home
from code_context.cli.setup.user_files import edits_for
from code_context.cli.stdio import messages_in
from code_context.errors import CodeContextError, InvalidArgument
from code_context.platform.login_services import login_service
from code_context.platform.private_files import make_private_folder, write_private_file
from code_context.platform.programs import for_any_shell
from code_context.server.access import owner_needs_token
from code_context.server.instance import running_instance, unusable_home
from code_context.settings import PREFIX, SAVED_NAME, Settings, load_settings, saved_environment

_REMEDY = "Correct that, and run `code-context setup` again."
_PROOF = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_projects", "arguments": {}}}
_PROOF_SECONDS = 120


def setup(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    no_service: Annotated[bool, typer.Option("--no-service", help="Let the clients start the daemon.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take out all that it has put in.")] = False,
    profile: Annotated[Profile | None, typer.Option("--profile", help="The set of tools to offer.")] = None,
) -> None:
    """Connect every installed client, and start the daemon now and at each login."""
    settings = launch.anchored(load_settings())
    if undo:
        undoing.undo(settings, yes=yes)
    else:
        _SetUp(settings, profile, wants_service=not no_service).run(yes=yes)


class _SetUp:
    def __init__(self, settings: Settings, profile: Profile | None, *, wants_service: bool) -> None:
        self._settings, self._home, self._profile = settings, settings.home, profile
        self._journal, self._service = Journal.of(settings.home), login_service()
        self._clients = {name: client for name, client in CLIENTS.items() if client.is_installed()}
        self._api = launch.find(settings)
        # A container's, most likely. It is used as it is, and nothing of ours may take its port.
        self._is_foreign = bool(self._api) and not running_instance(self._home)
        self._variables = login.environment_to_save(settings)
        if self._is_foreign:
            self._variables[f"{PREFIX}AUTOSTART"] = "0"
        self._has_service = wants_service and not self._is_foreign and self._service.is_available()
        self._is_our_service = undoing.is_our_service(self._service, self._journal, settings)
        self._is_users_service = not self._is_our_service and self._service.installed() is not None
        is_left_running = self._is_foreign or (self._has_service and self._is_users_service)
        self._kept_api = self._api if is_left_running else None
        self._problems: list[str] = []

    def run(self, *, yes: bool) -> None:
        daemon, clients = self._daemon_steps(), self._client_steps()
        if plan := [*clients.each, *daemon.each]:
            Steps(_REMEDY, plan).confirm(yes=yes)
        try:
            make_private_folder(self._home)
        except OSError as error:
            raise unusable_home(self._home, error) from None
        # No client is pointed at a daemon that cannot start.
        daemon.run()
        api = self._api = self._started()
        # The service may have failed meanwhile, and a running client may have written to its files.
        clients = self._client_steps()
        clients.run()
        self._write(login.HOOK_LINK_NAME, login.hook_link(self._settings, api.url, api.token))
        self._prove(api)
        self._report(api, has_changed=bool(plan))
        clients.problems += [*daemon.problems, *self._problems]
        clients.finish()

    @property
    def _uses_bridge(self) -> bool:
        """The bridge starts the daemon, and it finds the token, so that no client's file has to hold one."""
        needs_token = self._kept_api.wants_token() if self._kept_api else owner_needs_token(self._settings)
        return needs_token or not (self._has_service or self._is_foreign)

    def _daemon_steps(self) -> Steps:
        steps, saved, service = Steps(_REMEDY), saved_environment(self._home), self._service
        changed = sorted(name for name in {*saved, *self._variables} if saved.get(name) != self._variables.get(name))
        if changed:
            save = partial(self._write, SAVED_NAME, json.dumps(self._variables, indent=2))
            steps.add("Daemon", f"{from_home(self._home / SAVED_NAME)}: {', '.join(changed)}, as in this shell", save)
        if self._is_our_service and not self._has_service and (service.is_available() or self._is_foreign):
            steps.add("Daemon", f"{from_home(service.place)}: remove the service", self._remove_service)
        if self._kept_api:
            return steps
        is_current = self._api and (self._api.version(), self._api.url) == (__version__, self._settings.url)
        start = f"{'restart' if self._api else 'start'} it at {self._settings.url}"
        if self._has_service and self._is_users_service:
            steps.add("Daemon", f"start your own service, {from_home(service.place)}", self._start_service)
        elif self._has_service:
            is_written = service.installed() == login.definition_of(service, self._settings) and service.is_enabled()
            if not is_written:
                text = f"{from_home(service.place)}: {service.manager} starts it at login"
                steps.add("Daemon", text, self._install_service)
            if changed or not (is_written and is_current and login.service_process(self._home)):
                steps.add("Daemon", start, self._start_service)
        elif not is_current or any(name.startswith(PREFIX) for name in changed):
            steps.add("Daemon", start, self._restart)
        return steps

    def _client_steps(self) -> Steps:
        steps, uses_bridge = Steps(_REMEDY), self._uses_bridge
        url = self._kept_api.url if self._kept_api else self._settings.url
        hook = for_any_shell([*PYTHON, HOOK_MODULE, str(self._home / login.HOOK_LINK_NAME)])
        for name, client in self._clients.items():
            profile = self._profile or _present_profile(client)
            connection = client.over_http(url + MCP_ROUTES[profile], {})
            if uses_bridge:
                connection = client.over_stdio(bridge_command(self._home, profile))
            for edit in edits_for(name, connection, hook):
                try:
                    if missing := edit.missing():
                        text = f"{from_home(edit.path)}: {', '.join(missing)}"
                        steps.add(client.title, text, partial(edit.make, self._journal, self._home))
                except InvalidArgument as error:
                    steps.left_alone(error)
        return steps

    def _install_service(self) -> None:
        self._journal.service = login.definition_of(self._service, self._settings)
        self._journal.note_folders_of(Path(self._service.place))
        self._journal.save(self._home)
        try:
            self._service.install(self._journal.service)
        except OSError as error:
            self._do_without_service(error)

    def _start_service(self) -> None:
        if not self._has_service:
            return
        try:
            api = login.start_service(self._service, self._settings)
            self._kept_api = api if self._is_users_service else None
        except (OSError, Unreachable) as error:
            self._do_without_service(error)

    def _do_without_service(self, error: Exception) -> None:
        self._has_service = False
        cause = str(error).rstrip(".")
        self._problems.append(f"The login service failed, so the clients start the daemon: {cause}. {_REMEDY}")
        if not self._is_users_service:
            self._remove_service()

    def _remove_service(self) -> None:
        undoing.remove_service(self._service, self._journal)
        self._journal.save(self._home)

    def _restart(self) -> None:
        if running_instance(self._home):
            launch.stop(self._settings)

    def _started(self) -> Api:
        return self._kept_api or launch.connect(self._settings.model_copy(update={"autostart": True}))

    def _write(self, name: str, text: str) -> None:
        path = self._home / name
        if not (os.path.isfile(path) and path.read_text(encoding="utf-8", errors="replace") == f"{text}\n"):
            write_private_file(path, f"{text}\n")

    def _prove(self, api: Api) -> None:
        """Call a tool in the way that the clients have been told to."""
        request = json.dumps(_PROOF).encode()
        if self._uses_bridge:
            command = bridge_command(self._home, "core")
            done = subprocess.run(command, input=request, capture_output=True, timeout=_PROOF_SECONDS)
            failure = {"error": {"message": done.stderr.decode(errors="replace").strip().rpartition("\n")[2]}}
            answer: Json = json.loads(done.stdout) if done.stdout.startswith(b"{") else failure
        else:
            as_client = Api(api.url, trusts_anyone=api.trusts_anyone)
            with as_client.post(MCP_ROUTES["core"], request, {"Accept": "application/json, text/event-stream"}) as sent:
                answer = list(messages_in(sent))[-1]
        if "error" in answer or answer["result"].get("isError"):
            reason = answer["error"]["message"] if "error" in answer else answer["result"]["content"][0]["text"]
            raise CodeContextError(f"A call of list_projects failed: {reason} Run `code-context doctor`.")

    def _report(self, api: Api, *, has_changed: bool) -> None:
        way = "through the stdio bridge" if self._uses_bridge else "over HTTP"
        show(f"{'Done' if has_changed else 'Nothing to change'}. The daemon at {api.url} answered list_projects {way}.")
        if self._has_service:
            show(f"{self._service.manager} starts it at each login.")
        elif self._is_foreign:
            show("It has another data folder, as in a container, so starting it is left to you.")
        elif self._settings.autostart:
            show("There is no login service: the first client to need the daemon starts it.")
        else:
            show(f"Nothing will start it at login, since {PREFIX}AUTOSTART is off and there is no service.")
        if not self._clients:
            show(f"Found no client. Install one, and run this again: {', '.join(it.title for it in CLIENTS.values())}.")
        for client in self._clients.values() if has_changed else ():
            by_hand = "" if client.instruction_files() else " Add a user rule: use code-context's tools before grep."
            show(f"{client.title}: {client.next_step}{by_hand}")


def _present_profile(client: Client) -> Profile:
    try:
        return profile_of(entry_in(ConfigFile(first_existing(client.user_files())), client) or {})
    except InvalidArgument:
        return "core"
