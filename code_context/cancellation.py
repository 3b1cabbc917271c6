"""End a tool's work once nobody waits for its answer.

A long loop calls `check()`. Reading SQLite, running git and waiting for a child process do so by themselves. Outside
a tool's call, as in an index job or a parser, nothing is ever cancelled.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.1
_NEVER = threading.Event()
_abandoned: ContextVar[threading.Event] = ContextVar("abandoned", default=_NEVER)


class Cancelled(BaseException):
    """Not an `Exception`, so that no handler of failures takes it for one and carries on."""


def check() -> None:
    """Cheap enough for an inner loop. What outlives the call, such as a cache, must be whole wherever this raises."""
    if _abandoned.get().is_set():
        raise Cancelled


@contextlib.contextmanager
def ended_by(abandoned: threading.Event) -> Iterator[None]:
    """Inside, and on this thread, `check` raises once the event is set."""
    outer = _abandoned.set(abandoned)
    try:
        yield
    finally:
        _abandoned.reset(outer)


def shielded() -> contextlib.AbstractContextManager[None]:
    """For work that must not stop half done, such as writing a user's files."""
    return ended_by(_NEVER)


def wait(attempt: Callable[[float], object]) -> None:
    """Call `attempt(seconds)`, a wait that says whether it succeeded, until it does."""
    while not attempt(POLL_SECONDS):
        check()


def result_of(future: futures.Future[T]) -> T:
    wait(lambda seconds: future.done() or futures.wait([future], seconds).done)
    return future.result()


@contextlib.contextmanager
def holding(lock: "threading.Lock | threading.RLock | threading.Semaphore") -> Iterator[None]:
    """As `with lock`, for a lock that another call may hold for long."""
    wait(lambda seconds: lock.acquire(timeout=seconds))
    try:
        yield
    finally:
        lock.release()
