"""Child processes that can be killed, for work that may crash or hang: parsers and the model.

A child ends as soon as the daemon's end of its pipe closes, so `kill -9` leaves no orphan.
"""

import contextlib
import math
import os
import pickle
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

from code_context import SETTINGS_PREFIX, cancellation
from code_context.platform.families import Family
from code_context.platform.programs import own_python

T = TypeVar("T")
# For a child's environment. NumPy would start a thread for each CPU.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_CLOSED = object()
_LAST_OUTPUT_SECONDS = 1


class ChildFailed(Exception):
    """The child crashed or ran out of time, and is gone."""


class Child:
    """The daemon's handle on `python -m module`, a module that calls `serve_parent`. One thread uses it at a time."""

    def __init__(self, module: str, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        python, variables = own_python({**environment_without_settings(), **(environment or {})})
        # -P and a working folder of our own keep a repository's files off the import path.
        self._process = subprocess.Popen(
            [python, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=variables,
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=_read_all, args=(self._process.stdout, self._replies), daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: object) -> None:
        assert self._process.stdin
        # If the child is gone, `receive` says so.
        with contextlib.suppress(OSError, ValueError):
            _write(self._process.stdin, message)

    def receive(self, timeout: float | None = None) -> Any:
        """If the call is cancelled meanwhile, the child is killed: its answer would reach the next to ask."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        try:
            reply = _before(deadline, lambda seconds: self._replies.get(timeout=seconds), queue.Empty)
        except queue.Empty:
            self.kill()
            raise ChildFailed(f"gave no answer within {timeout:g} s") from None
        except cancellation.Cancelled:
            self.kill()
            raise
        if reply is _CLOSED:
            self._replies.put(_CLOSED)
            self.kill()
            raise ChildFailed(f"ended with status {self._process.returncode}")
        return reply

    def kill(self) -> None:
        """Safe to call from any thread, and more than once."""
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()


def run_program(
    arguments: Sequence[str], stdin: bytes, environment: Mapping[str, str], timeout: float
) -> subprocess.CompletedProcess[bytes]:
    """As `subprocess.run` with its output captured, but the program is also killed if the call is cancelled."""
    cancellation.check()
    deadline, pipe = time.monotonic() + timeout, subprocess.PIPE
    with Family.started(arguments, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as family:
        process = family.process
        # Once `communicate` has timed out, it sends no more of its input.
        feed, process.stdin = process.stdin, None
        threading.Thread(target=_feed, args=(feed, stdin), daemon=True).start()
        try:
            output = _before(deadline, lambda seconds: process.communicate(timeout=seconds), subprocess.TimeoutExpired)
        except subprocess.TimeoutExpired as error:
            # On Windows, what it has written so far can be had only once it has ended.
            family.kill()
            with contextlib.suppress(subprocess.TimeoutExpired):
                error.stdout, _ = process.communicate(timeout=_LAST_OUTPUT_SECONDS)
            raise
    return subprocess.CompletedProcess(arguments, process.returncode, *output)


def serve_parent(handle: Callable[[Any, Callable[[object], None]], None]) -> None:
    """In the child: call `handle(message, reply)` for each message. `reply` may be kept and used from any thread."""
    # Ctrl-C reaches the whole process group; the daemon decides when its children end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries print, so the pipe moves off standard output.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # On Windows, a library that looks at standard input as it loads would wait for the read that is under way there.
    incoming = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    writing = threading.Lock()
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def reply(message: object) -> None:
        with writing:
            _write(pipe, message)

    def listen() -> None:
        _read_all(incoming, messages)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while (message := messages.get()) is not _CLOSED:
        handle(message, reply)


def environment_without_settings() -> dict[str, str]:
    """The daemon's environment less its own settings, which hold its token and keys."""
    return {name: value for name, value in os.environ.items() if not name.upper().startswith(SETTINGS_PREFIX)}


def _before(deadline: float, attempt: Callable[[float], T], timed_out: type[Exception]) -> T:
    """Repeat a short wait until it gives something, the deadline passes, or the call is cancelled."""
    while True:
        left = deadline - time.monotonic()
        try:
            return attempt(min(max(left, 0), cancellation.POLL_SECONDS))
        except timed_out:
            if left <= cancellation.POLL_SECONDS:
                raise
        cancellation.check()


def _feed(pipe: IO[bytes], data: bytes) -> None:
    # A program may end without reading it all.
    with contextlib.suppress(OSError), pipe:
        pipe.write(data)


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _read_all(pipe: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    try:
        with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
    finally:
        messages.put(_CLOSED)
