"""The daemon as a login service: it takes its data folder over, and makes way for new code after an upgrade."""

import contextlib
import os
import subprocess
import sys
import sysconfig
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import typer

import code_context
from code_context.cli import launch
from code_context.errors import CodeContextError
from code_context.platform.login_services import RESTART_STATUS
from code_context.platform.stopping import ask_to_stop
from code_context.server.instance import running_instance
from code_context.settings import Settings

_LOOK_SECONDS = 5


@contextlib.contextmanager
def as_service(settings: Settings) -> Iterator[None]:
    is_upgraded = threading.Event()
    threading.Thread(target=_stop_on_upgrade, args=(is_upgraded,), daemon=True).start()
    try:
        # A command or a bridge may have started one first, which nothing would restart.
        if running_instance(settings.home):
            launch.stop(settings)
        yield
    except CodeContextError as error:
        # Each manager keeps a program's output elsewhere, or nowhere. `setup` and `doctor` look here.
        with contextlib.suppress(OSError):
            (settings.home / launch.STDERR_NAME).write_text(f"{launch.ERROR_PREFIX}{error}\n", encoding="utf-8")
        raise
    if is_upgraded.is_set():
        raise typer.Exit(RESTART_STATUS)


def await_upgrade(package: Path, seconds: float = _LOOK_SECONDS) -> None:
    """Return once other code is installed, has stopped changing, and loads."""
    running = latest = _stamps(package)
    tried = None
    while True:
        time.sleep(seconds)
        previous, latest = latest, _stamps(package)
        # After `git pull` the libraries may still be missing, and the old daemon is better than none.
        attempt = latest, _stamps_of([sysconfig.get_path("purelib")])
        if latest == previous and latest != running and attempt != tried:
            tried = attempt
            if _loads(package):
                return


def _stop_on_upgrade(is_upgraded: threading.Event) -> None:
    await_upgrade(Path(code_context.__file__).parent)
    is_upgraded.set()
    ask_to_stop(psutil.Process())


def _stamps(package: Path) -> dict[str, int]:
    paths: list[str] = []
    for folder, folders, names in os.walk(package):
        folders[:] = [each for each in folders if each != "__pycache__"]
        paths += (f"{folder}/{name}" for name in names)
    return _stamps_of(paths)


def _stamps_of(paths: list[str]) -> dict[str, int]:
    with contextlib.suppress(OSError):
        return {path: os.stat(path).st_mtime_ns for path in paths}  # noqa: PTH116
    return {}


def _loads(package: Path) -> bool:
    imports = f"import {package.name}.cli.main, {package.name}.server.daemon"
    with contextlib.suppress(OSError):
        command = [sys.executable, "-P", "-c", imports]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    return False
