"""The daemon's side of `setup`: the variables that it is started with, its login service, and the hooks' way to it."""

import contextlib
import json
import os
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from code_context.cli import launch
from code_context.cli.api import Api
from code_context.cli.output import Unreachable
from code_context.cli.setup.parts import PYTHON
from code_context.platform.login_services import LoginService, login_service
from code_context.server.instance import LOG_NAME, running_instance
from code_context.settings import PREFIX, Settings, saved_environment

HOOK_LINK_NAME = "hook.json"
_START_SECONDS = 60
# Besides its own settings, these say where the daemon finds git, git's configuration, the model and the GPU.
_KEPT_VARIABLES = (
    *("PATH", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "GIT_CONFIG_GLOBAL", "CUDA_VISIBLE_DEVICES"),
    *("CUDA_MPS_PIPE_DIRECTORY", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_TOKEN"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"),
)


def environment_to_save(settings: Settings) -> dict[str, str]:
    """What was saved before stays unless this shell sets it, and an empty variable takes it out."""
    own = {PREFIX + name.upper() for name in Settings.model_fields if name != "home"}
    now = {name: value for name, value in os.environ.items() if name in own or name.upper() in _KEPT_VARIABLES}
    variables = saved_environment(settings.home) | now
    # The daemon runs in another folder.
    variables["PATH"] = os.pathsep.join(dict.fromkeys(it for it in os.get_exec_path() if Path(it).is_absolute()))
    for name in ("model", "projects_root"):
        if variables.get(PREFIX + name.upper()):
            variables[PREFIX + name.upper()] = str(getattr(settings, name))
    return {name: value for name, value in sorted(variables.items()) if value or name == "CUDA_VISIBLE_DEVICES"}


def hook_link(settings: Settings, url: str, token: str | None) -> str:
    """All that `cli/hook.py` needs, so that it loads no settings."""
    address = urlsplit(url)
    link = {"host": address.hostname, "port": address.port, "authority": address.netloc, "token": token or ""}
    return json.dumps(link | {"trusts_anyone": settings.allow_remote, "seconds": settings.hook_seconds}, indent=2)


def definition_of(service: LoginService, settings: Settings) -> str:
    return service.definition([*PYTHON, "code_context", "serve", "--service", "--home", str(settings.home)])


def starts_at_login() -> bool:
    with contextlib.suppress(OSError):
        service = login_service()
        return service.installed() is not None and service.is_enabled()
    return False


def service_process(home: Path) -> int | None:
    """The id of the data folder's daemon, if that was started as a service."""
    with contextlib.suppress(psutil.Error):
        if (instance := running_instance(home)) and "--service" in psutil.Process(instance.pid).cmdline():
            return instance.pid
    return None


def start_service(service: LoginService, settings: Settings) -> Api:
    """Return once the daemon that it started answers."""
    if running_instance(settings.home):
        launch.stop(settings)
    (settings.home / launch.STDERR_NAME).unlink(missing_ok=True)
    service.start()
    deadline = time.monotonic() + _START_SECONDS
    while not (running_instance(settings.home) and (api := launch.find(settings))):
        if reason := last_failure(settings.home):
            raise Unreachable(reason)
        if time.monotonic() > deadline:
            raise Unreachable(f"It did not answer in {_START_SECONDS} s. See {settings.home / LOG_NAME}.")
        time.sleep(0.05)
    return api


def last_failure(home: Path) -> str | None:
    with contextlib.suppress(OSError):
        text = (home / launch.STDERR_NAME).read_text(encoding="utf-8", errors="replace").strip()
        return text.removeprefix(launch.ERROR_PREFIX) if text.startswith(launch.ERROR_PREFIX) else None
    return None
