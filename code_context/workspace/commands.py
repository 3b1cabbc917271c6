"""Run one command, without a shell or the daemon's secrets, so that none of its processes outlives the run."""

import contextlib
import os
import re
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from code_context.errors import InvalidArgument
from code_context.indexing.project import Report
from code_context.languages.catalogue import ALL_CONVENTIONS
from code_context.workspace.transcript import Transcript

# Only what says where tools are and how text is written. No list of secrets' names would ever be complete.
_INHERITED = re.compile(
    r"""PATH | HOME | USER | LOGNAME | SHELL | LANG | LANGUAGE | LC_[A-Z]+ | TZ | TMPDIR | XDG_[A-Z]+_(HOME|DIRS?)
      | SSL_CERT_(FILE|DIR) | (DY)?LD_LIBRARY_PATH""",
    re.VERBOSE,
)
_TOOLCHAINS = {name for each in ALL_CONVENTIONS for name in each.builds.toolchain_variables}
_PLAIN_OUTPUT = {"NO_COLOR": "1", "TERM": "dumb"} | {
    name: value for each in ALL_CONVENTIONS for name, value in each.builds.prompt_output.items()
}
# Reads a process group's id, and ends the group when its input closes: that happens even if the daemon is killed.
_WATCHDOG = "import os, sys; os.killpg(int(sys.stdin.read()), 9)"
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
    with _started(arguments, root) as process:
        assert process.stdout
        while process.poll() is None and not stop.is_set() and (elapsed := time.monotonic() - started) < timeout:
            report(int(elapsed), timeout, transcript.last_line[:200] or f"Running {arguments[0]}")
            _listen(process, process.stdout, transcript, min(_REPORT_SECONDS, timeout - elapsed), stop)
        exit_code = process.poll()
        if exit_code is None:
            _signal_group(process, signal.SIGTERM)
            _listen(process, process.stdout, transcript, _SHORT_GRACE_SECONDS if stop.is_set() else _GRACE_SECONDS)
        _signal_group(process, signal.SIGKILL)
        process.wait()
        _listen(process, process.stdout, transcript, _GRACE_SECONDS)
    transcript.finish()
    return CommandRun(exit_code, time.monotonic() - started, transcript)


@contextlib.contextmanager
def _started(arguments: list[str], root: Path) -> Iterator[subprocess.Popen[bytes]]:
    inherited = {name: value for name, value in os.environ.items() if name in _TOOLCHAINS or _INHERITED.fullmatch(name)}
    environment = inherited | _PLAIN_OUTPUT
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _WATCHDOG],
        bufsize=0,
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    ) as watchdog:
        try:
            process = subprocess.Popen(
                arguments,
                bufsize=0,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=root,
                env=environment,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise InvalidArgument(
                f"{arguments[0]!r} cannot be started ({getattr(error, 'strerror', error)}). Give each argument "
                "separately, and a program that is on the daemon's PATH or a path such as ./scripts/test."
            ) from None
        with process:
            try:
                assert watchdog.stdin
                watchdog.stdin.write(b"%d" % process.pid)
                yield process
            finally:
                _signal_group(process, signal.SIGKILL)
                watchdog.kill()


def _listen(
    process: subprocess.Popen[bytes],
    output: IO[bytes],
    transcript: Transcript,
    seconds: float,
    stop: threading.Event | None = None,
) -> None:
    """Read until the time is up, or the command has ended and is silent: a stray child may keep the pipe open."""
    deadline = time.monotonic() + seconds
    with selectors.DefaultSelector() as selector:
        selector.register(output, selectors.EVENT_READ)
        while time.monotonic() < deadline and not (stop and stop.is_set()):
            has_ended = process.poll() is not None
            if selector.select(0 if has_ended else _POLL_SECONDS):
                if data := output.read(65536):
                    transcript.feed(data)
                else:
                    selector.unregister(output)
            elif has_ended:
                return


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    # macOS refuses to signal a group that holds only zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
