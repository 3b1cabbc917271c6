"""The background job that works off one project's backlog: parsers read, and this thread stores."""

import itertools
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from code_context import limits
from code_context.errors import CodeContextError, IndexFailed, LimitExceeded
from code_context.indexing.backlog import Backlog, Task
from code_context.indexing.parsers import EXTRACTORS, Order, Parsers
from code_context.processes import release_freed_memory
from code_context.records import FileOutcome
from code_context.sources.text import UNSETTLED
from code_context.store.project_database import ProjectDatabase

log = logging.getLogger(__name__)

# Each is a thread, and a container counts threads against its limit on processes.
JOBS_AT_ONCE = 32


@dataclass(frozen=True, slots=True)
class Progress:
    done: int
    total: int
    seconds_left: float | None


@dataclass(frozen=True, slots=True)
class Run:
    ended_at: float
    files: int
    seconds: float
    failure: str | None


class JobQueue:
    """Where all projects' jobs run, and the parsers that they share."""

    def __init__(self, parsers: Parsers) -> None:
        self.parsers = parsers
        self._threads = ThreadPoolExecutor(JOBS_AT_ONCE, thread_name_prefix="index")
        self._room = threading.Semaphore(limits.QUEUED_JOBS)

    def submit(self, work: Callable[[], None]) -> Future[None]:
        if not self._room.acquire(blocking=False):
            raise LimitExceeded(f"{limits.QUEUED_JOBS} projects are waiting to be indexed already. Ask again later.")
        queued = self._threads.submit(work)
        queued.add_done_callback(lambda _: self._room.release())
        return queued

    def close(self) -> None:
        self._threads.shutdown()


class Job:
    """`state` guards the backlog, the stamps and every public attribute, and is notified after each commit."""

    def __init__(self, root: Path, database: ProjectDatabase, queue: JobQueue, on_change: Callable[[], None]) -> None:
        self.state = threading.Condition()
        self.backlog = Backlog()
        self.stamps: dict[str, int] = {}  # Mirrors the database.
        self.complete = False
        self.failure: CodeContextError | None = None
        # Outlasts `failure`, until a retry stores something new or ends well. Reading stored files again is neither.
        self.standing_failure: str | None = None
        self.running = False
        self.last_run: Run | None = None
        self._root = root
        self._database = database
        self._queue = queue
        self._parsers = queue.parsers
        self._queued: Future[None] | None = None
        self._on_change = on_change
        self._last_file_id = 0
        self._done = 0
        self._started = 0.0
        self._stopping = False

    def load(self) -> None:
        self.failure = self.standing_failure = None
        self.stamps = self._database.stamps(EXTRACTORS)
        # What another release extracted cannot be answered from, so reading it again counts as a first index.
        self.complete = self._database.complete and self._database.is_all_by(EXTRACTORS)
        self._last_file_id = self._database.last_file_id()

    def progress(self) -> Progress:
        left, elapsed = len(self.backlog), time.monotonic() - self._started
        return Progress(self._done, self._done + left, left * elapsed / self._done if self._done else None)

    def start(self) -> None:
        """Call with `state` held, after adding to the backlog."""
        if not self.running and (self.backlog or not self.complete):
            self._queued = self._queue.submit(self._run)
            self.running, self._done, self._started = True, 0, time.monotonic()
        if not self.running:
            self.standing_failure = None

    def withdraw(self, paths: list[str]) -> None:
        """Drop at once, not in their turn, files that the backlog has as unwanted. Call without `state` held."""
        self._database.drop(paths)
        with self.state:
            self.stamps |= dict.fromkeys(self.stamps.keys() & paths, UNSETTLED)
        if self.complete:
            self._on_change()

    def stop(self) -> None:
        """Drop the backlog, and return once nothing more will be written."""
        with self.state:
            self._stopping = True
            if self.running and self._queued and self._queued.cancel():
                self._end()
            self.state.wait_for(lambda: not self.running)
            self.backlog.clear()
            self._stopping = False

    def _run(self) -> None:
        try:
            if not self.complete and not self.stamps:
                self._database.begin_first_index()
            while self._work_off():
                pass
        except Exception as error:
            known = isinstance(error, CodeContextError)
            log.error("Indexing %s failed: %s", self._root, error, exc_info=not known)
            with self.state:
                self.failure = (
                    error if isinstance(error, CodeContextError) else IndexFailed(f"Indexing failed: {error!r}.")
                )
                self._end()
        self._parsers.rest()

    def _work_off(self) -> bool:
        """Return whether more work arrived meanwhile."""
        # Batches are stored in the order in which they were sent, so a file's later reading always wins.
        sent: deque[tuple[list[Task], Future[list[FileOutcome]]]] = deque()
        while not self._stopping:
            while len(sent) <= self._parsers.size + 1 and (tasks := self._take()):
                sent.append((tasks, self._send(tasks)))
            if not sent:
                break
            tasks, reading = sent.popleft()
            self._store(tasks, reading.result())
        if not self._stopping and not self.complete:
            self._database.mark_complete()
            self._database.checkpoint()
            release_freed_memory()
            log.info("Indexed %s: %d files in %.1f s", self._root, self._done, time.monotonic() - self._started)
            self._on_change()
        with self.state:
            self.complete |= not self._stopping
            if self._stopping or not self.backlog:
                self._end()
            return self.running

    def _end(self) -> None:
        self.backlog.clear()
        self.running = False
        self.standing_failure = str(self.failure) if self.failure else None
        self.last_run = Run(time.time(), self._done, time.monotonic() - self._started, self.standing_failure)
        self.state.notify_all()

    def _take(self) -> list[Task]:
        with self.state:
            return self.backlog.take(self._size)

    def _size(self, path: str) -> int:
        try:
            return (self._root / path).lstat().st_size
        except OSError:
            return 0

    def _send(self, tasks: list[Task]) -> Future[list[FileOutcome]]:
        digests = self._database.digests((task.path for task in tasks if task.ticket is not None), EXTRACTORS)
        first, self._last_file_id = self._last_file_id + 1, self._last_file_id + len(tasks)
        orders = [
            Order(task.path, file_id, digests.get(task.path), task.wanted) for file_id, task in enumerate(tasks, first)
        ]
        return self._parsers.submit(self._root, orders)

    def _store(self, tasks: list[Task], outcomes: list[FileOutcome]) -> None:
        # A file may have been withdrawn while it was being read. This is asked lazily, inside the transaction.
        wanted = (FileOutcome(it.path, None) if self.backlog.is_unwanted(it.path) else it for it in outcomes)
        applied, recorded = itertools.tee(wanted)
        changed = self._database.apply(applied)
        if changed and self.complete:
            self._on_change()
        with self.state:
            if changed:
                self.standing_failure = None
            for outcome in recorded:
                if outcome.stamp is None:
                    self.stamps.pop(outcome.path, None)
                else:
                    self.stamps[outcome.path] = outcome.stamp
            self.backlog.finish(tasks)
            self._done += len(tasks)
            self.state.notify_all()
