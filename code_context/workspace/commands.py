"""Run one command, without a shell or the daemon's secrets, so that none of its processes outlives the run."""

import contextlib
import os
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from code_context.errors import InvalidArgument
from code_context.indexing.project import Report
from code_context.languages.catalogue import ALL_CONVENTIONS
from code_context.platform.families import Family
from code_context.platform.programs import SYSTEM_VARIABLES, command_line
from code_context.workspace.transcript import Transcript

# Only what says where tools are and how text is written. No list of secrets' names would ever be complete.
_INHERITED = re.compile(
    r"PATH | HOME | LANG | LANGUAGE | LC_[A-Z]+ | TZ | XDG_[A-Z]+_(HOME|DIRS?) | SSL_CERT_(FILE|DIR)", re.VERBOSE
)
_TOOLCHAINS = {name for each in ALL_CONVENTIONS for name in each.builds.toolchain_variables}
_PLAIN_OUTPUT = {"NO_COLOR": "1", "TERM": "dumb"} | {
    name: value for each in ALL_CONVENTIONS for name, value in each.builds.prompt_output.items()
}
_POLL_SECONDS = 0.05
_REPORT_SECONDS = 1
_GRACE_SECONDS = 2
_SHORT_GRACE_SECONDS = 0.5  # For a command that nobody waits for any more.


class CommandRun(NamedTuple):
    exit_code: int | None  # None if it had to be stopped; negative if a signal ended it.
    seconds: float
    transcript: Transcript


def run_command(arguments: list[str], root: Path, timeout: float, report: Report, stop: threading.Event) -> CommandRun:
    transcript, started = Transcript(), time.monotonic()
    with _started(arguments, root) as family:
        process = family.process
        while process.poll() is None and not stop.is_set() and (elapsed := time.monotonic() - started) < timeout:
            report(int(elapsed), timeout, transcript.last_line[:200] or f"Running {arguments[0]}")
            _listen(family, transcript, min(_REPORT_SECONDS, timeout - elapsed), stop)
        exit_code = process.poll()
        if exit_code is None:
            family.ask_to_end()
            _listen(family, transcript, _SHORT_GRACE_SECONDS if stop.is_set() else _GRACE_SECONDS)
        family.kill()
        process.wait()
        _listen(family, transcript, _GRACE_SECONDS)
    transcript.finish()
    return CommandRun(exit_code, time.monotonic() - started, transcript)


@contextlib.contextmanager
def _started(arguments: list[str], root: Path) -> Iterator[Family]:
    with contextlib.ExitStack() as stack:
        try:
            starting = Family.started(
                command_line(arguments, root),
                watched=True,
                bufsize=0,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=root,
                env={name: value for name, value in os.environ.items() if _is_inherited(name)} | _PLAIN_OUTPUT,
            )
            family = stack.enter_context(starting)
        except (OSError, ValueError) as error:
            raise InvalidArgument(
                f"{arguments[0]!r} cannot be started ({getattr(error, 'strerror', error)}). Give each argument "
                "separately, and a program that is on the daemon's PATH or a path such as ./scripts/test."
            ) from None
        yield family


def _is_inherited(name: str) -> bool:
    return name in _TOOLCHAINS or bool(_INHERITED.fullmatch(name) or SYSTEM_VARIABLES.fullmatch(name))


def _listen(family: Family, transcript: Transcript, seconds: float, stop: threading.Event | None = None) -> None:
    """Read until the time is up, or the command has ended and is silent: a stray child may keep the pipe open."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not (stop and stop.is_set()):
        has_ended = family.process.poll() is not None
        if data := family.read(0 if has_ended else _POLL_SECONDS):
            transcript.feed(data)
        elif has_ended:
            return
        elif data is not None:
            # It has closed its output, and is most often about to end.
            with contextlib.suppress(subprocess.TimeoutExpired):
                family.process.wait(_POLL_SECONDS)
