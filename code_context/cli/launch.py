"""Find the daemon of a data folder, start one in the background, and stop it."""

import contextlib
import functools
import re
import time
from dataclasses import replace
from pathlib import Path

import psutil
from filelock import FileLock
from pydantic import SecretStr

from code_context import __version__
from code_context.cli.api import Api
from code_context.cli.container import container_token
from code_context.cli.output import Unreachable, tell
from code_context.platform.detaching import start_detached
from code_context.platform.private_files import make_private_folder
from code_context.platform.stopping import ask_to_stop, killing_command
from code_context.processes import environment_without_settings
from code_context.server.access import generated_token, owner_needs_token, stored_token
from code_context.server.instance import LOG_NAME, running_instance, unusable_home
from code_context.settings import PREFIX, Settings, load_settings

ERROR_PREFIX = "error: "
STDERR_NAME = "stderr.log"
_START_SECONDS = 60
_STOP_SECONDS = 30
_POLL_SECONDS = 0.05
# -P and the working folder keep a repository's files off the import path.
_SERVE = ["-P", "-m", "code_context", "serve", "--quiet"]


def connect(settings: Settings | None = None) -> Api:
    """The daemon that commands use, started if need be."""
    settings = settings or load_settings()
    if api := find(settings):
        return _up_to_date(api, settings)
    if not settings.autostart:
        raise Unreachable(
            f"No daemon answers at {settings.url}, and {PREFIX}AUTOSTART is off. Start one with `code-context serve`."
        )
    # Nobody chose to start this daemon, so it must not take a GPU that is meant to be used only under a cap.
    return start(settings.model_copy(update={"device": "cpu"}) if settings.device == "auto" else settings)


def find(settings: Settings) -> Api | None:
    if own := _own_daemon(settings):
        return own
    # A container's daemon has a data folder out of our sight. But whoever names a folder means that folder's daemon.
    if settings.autostart and "home" in settings.model_fields_set:
        return None
    other = Api(settings.url, token_of(settings), settings.allow_remote)
    if not other.version():
        return None
    return replace(other, token=container_token(other.url)) if not other.token and other.wants_token() else other


def start(settings: Settings) -> Api:
    """Return once a daemon answers, whoever started it."""
    try:
        make_private_folder(settings.home)
        with FileLock(settings.home / "start.lock"):
            return _own_daemon(settings) or _await_start(settings, _spawn(settings))
    except OSError as error:
        raise unusable_home(settings.home, error) from None


def stop(settings: Settings) -> int | None:
    """Return the id of the process that ended, or None if there was no daemon."""
    instance = running_instance(settings.home)
    process = instance and _holder(instance.pid, settings.home)
    if not process:
        if other := find(settings):
            raise Unreachable(
                f"The daemon at {other.url} runs in a container, or on another data folder. "
                "Stop it where it was started."
            )
        return None
    with contextlib.suppress(psutil.NoSuchProcess):
        ask_to_stop(process)
    deadline = time.monotonic() + _STOP_SECONDS
    while _is_alive(process):
        if time.monotonic() > deadline:
            remedy = f"`{killing_command(process.pid)}` loses no data."
            raise Unreachable(f"The daemon did not stop in {_STOP_SECONDS} s. {remedy}")
        time.sleep(_POLL_SECONDS)
    return int(process.pid)


def anchored(settings: Settings) -> Settings:
    """The daemon works from its data folder, so a model folder named from here is spelt in full."""
    # The default name is never a folder, or a repository could bring its own model.
    is_folder = settings.model != Settings.model_fields["model"].default and Path(settings.model).is_dir()
    if settings.embedder == "local" and (is_folder or settings.model.startswith(".")):
        return settings.model_copy(update={"model": str(Path(settings.model).resolve())})
    return settings


def token_of(settings: Settings) -> str | None:
    return settings.token.get_secret_value() if settings.token else None


def token_for_clients(settings: Settings, api: Api | None) -> str | None:
    """What this user's clients have to send to that daemon, or to the one that these settings would start."""
    if settings.token:
        return token_of(settings)
    if not (api.wants_token() if api else owner_needs_token(settings)):
        return None
    return any_token(settings, api)


def any_token(settings: Settings, api: Api | None) -> str:
    """One that the daemon accepts, whether or not this user's clients need it."""
    if api:
        token = api.token or container_token(api.url)
        # A daemon that was started with a token of the user's choosing accepts no other.
        replace(api, token=token).call("list_projects", {"limit": 1})
        if not token:
            raise Unreachable(f"The daemon at {api.url} has another data folder. Ask for its token where it runs.")
        return token
    try:
        make_private_folder(settings.home)
        return token_of(settings) or generated_token(settings.home)
    except OSError as error:
        raise unusable_home(settings.home, error) from None


def _up_to_date(api: Api, settings: Settings) -> Api:
    """After an upgrade, an older daemon gives the old answers, and starts parsers that no longer suit it."""
    if not _is_older(version := api.version()):
        return api
    if settings.autostart and running_instance(settings.home):
        with FileLock(settings.home / "start.lock"):
            # Another command may have restarted it meanwhile.
            if (own := _own_daemon(settings)) and not _is_older(own.version()):
                return own
            if environment := _environment_if_ours(settings.home):
                tell(f"Restarting the daemon, which is {version} and older than this program.")
                stop(settings)
                return _await_start(settings, _run_detached(settings.home, environment))
    _tell_once(f"The daemon at {api.url} is {version}, not {__version__}. Restart it where it was started.")
    return api


_tell_once = functools.cache(tell)


def _is_older(version: str | None) -> bool:
    return version is not None and _numbers(version) < _numbers(__version__)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", version)[:3]]


def _environment_if_ours(home: Path) -> dict[str, str] | None:
    """That of a daemon which a command started. One in a terminal or under a service manager is left to its owner."""
    instance = running_instance(home)
    with contextlib.suppress(psutil.Error):
        if instance and (process := _holder(instance.pid, home)) and process.cmdline()[1:] == _SERVE:
            return dict(process.environ())
    return None


def _own_daemon(settings: Settings) -> Api | None:
    """A daemon holds its folder a little before it listens and a little after, so this waits for either outcome."""
    deadline = time.monotonic() + _START_SECONDS
    while instance := running_instance(settings.home):
        api = Api(instance.url, token_of(settings), settings.allow_remote)
        if api.version():
            return replace(api, token=api.token or stored_token(settings.home))
        if time.monotonic() > deadline:
            raise Unreachable(
                f"The daemon at {api.url} (process {instance.pid}) does not answer. End it with `code-context stop`."
            )
        time.sleep(_POLL_SECONDS)
    return None


def _spawn(settings: Settings) -> psutil.Process | None:
    settings = anchored(settings)
    environment = environment_without_settings() | {
        PREFIX + name.upper(): value.get_secret_value() if isinstance(value, SecretStr) else str(value)
        for name, value in settings
        if name == "home" or (name in settings.model_fields_set and value is not None)
    }
    return _run_detached(settings.home, environment)


def _run_detached(home: Path, environment: dict[str, str]) -> psutil.Process | None:
    with (home / STDERR_NAME).open("wb") as stderr:
        pid = start_detached(_SERVE, home, environment, stderr)
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid)
    return None


def _await_start(settings: Settings, process: psutil.Process | None) -> Api:
    deadline = time.monotonic() + _START_SECONDS
    while process and _is_alive(process):
        if api := _own_daemon(settings):
            return api
        if time.monotonic() > deadline:
            raise Unreachable(f"The daemon has not started in {_START_SECONDS} s. See {settings.home / LOG_NAME}.")
        time.sleep(_POLL_SECONDS)
    # Ours may have lost to one that was started by hand.
    if api := _own_daemon(settings):
        return api
    last_line = (settings.home / STDERR_NAME).read_text("utf-8", errors="replace").strip().rpartition("\n")[2]
    raise Unreachable(f"The daemon could not start. {last_line.removeprefix(ERROR_PREFIX) or 'It gave no reason.'}")


def _holder(pid: int, home: Path) -> psutil.Process | None:
    """A container that shares the data folder records a process id that means another process here."""
    with contextlib.suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        if home.samefile(process.cwd()):
            return process
    return None


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False
