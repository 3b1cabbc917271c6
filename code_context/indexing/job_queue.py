"""Where all projects' jobs run. Each lane has threads of its own, so that no kind of job waits behind another."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

from code_context import limits
from code_context.errors import LimitExceeded
from code_context.indexing.parsers import Parsers

# Changes to a complete index; a first index that a client asked for by name; one that it did not.
Lane = Literal["update", "first", "background"]

# Each is a thread, and a container counts threads against its limit on processes.
JOBS_AT_ONCE = 24
# So that they end one after another, rather than all at the last, and leave the parsers to others meanwhile.
BACKGROUND_JOBS_AT_ONCE = 2
_BACKGROUND_SHARE = 3 / 4


class JobQueue:
    def __init__(self, parsers: Parsers) -> None:
        self.parsers = parsers
        self._lanes: dict[Lane, ThreadPoolExecutor] = {
            "update": ThreadPoolExecutor(JOBS_AT_ONCE, "update"),
            "first": ThreadPoolExecutor(JOBS_AT_ONCE, "index"),
            "background": ThreadPoolExecutor(BACKGROUND_JOBS_AT_ONCE, "background"),
        }
        self._lock = threading.Lock()
        self._first_indexes: set[Future[None]] = set()

    def submit(self, work: Callable[[], None], lane: Lane) -> Future[None]:
        if lane == "update":
            return self._lanes[lane].submit(work)
        room = limits.QUEUED_JOBS if lane == "first" else limits.QUEUED_JOBS * _BACKGROUND_SHARE
        with self._lock:
            self._first_indexes = {queued for queued in self._first_indexes if not queued.done()}
            if (count := len(self._first_indexes)) >= room:
                raise LimitExceeded(f"{count} projects are waiting to be indexed already. Ask again later.")
            self._first_indexes.add(queued := self._lanes[lane].submit(work))
            return queued

    def close(self) -> None:
        for threads in self._lanes.values():
            threads.shutdown()
