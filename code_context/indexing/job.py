"""The background job that works off one project's backlog: parsers read, and this thread stores."""

import itertools
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from code_context.errors import CodeContextError, IndexFailed
from code_context.indexing.backlog import MOST_EDITS, Backlog, Task
from code_context.indexing.job_queue import JobQueue, Lane
from code_context.indexing.parsers import EXTRACTORS, PARSER_FAULTS, Order
from code_context.indexing.second_pass import SecondPass
from code_context.platform.resources import release_freed_memory
from code_context.records import Depth, FileOutcome
from code_context.sources.text import UNSETTLED, stamp_of, unchanged
from code_context.store.project_database import ProjectDatabase

log = logging.getLogger(__name__)

# A parser may have failed through no fault of the file's, as during an upgrade. The pause doubles with each try.
RETRY_SECONDS = 5
# A second pass parses each file again. With fewer files left than this, a search gains too little by it.
FEWEST_FILES_FOR_TWO_PASSES = 500
# Reading this many files takes about as long as starting a parser.
_FILES_FOR_EACH_START = 64


@dataclass(frozen=True, slots=True)
class Progress:
    done: int
    total: int
    seconds_left: float | None
    is_second_pass: bool = False  # Searches are answered already, and this counts the files whose uses are recorded.


@dataclass(frozen=True, slots=True)
class JobRun:
    ended_at: float
    files: int
    seconds: float
    failure: str | None


class Job:
    """`state` guards the backlog, the stamps and every public attribute, and is notified after each commit."""

    def __init__(
        self,
        root: Path,
        database: ProjectDatabase,
        queue: JobQueue,
        on_change: Callable[[], None],
        on_progress: Callable[[], None],
    ) -> None:
        self.state = threading.Condition()
        self.backlog = Backlog()
        self.stamps: dict[str, int] = {}  # Mirrors the database.
        self.complete = False  # Every file has been read, so searches can be answered.
        self.lacks_uses = False
        self._search_waits = False
        self._second_pass: SecondPass | None = None
        self.failure: CodeContextError | None = None
        # Outlasts `failure`, until a retry stores something new or ends well. Reading stored files again is neither.
        self.standing_failure: str | None = None
        self.running = False
        self.last_run: JobRun | None = None
        self._root = root
        self._database = database
        self._queue = queue
        self._parsers = queue.parsers
        self._queued: Future[None] | None = None
        self._on_change = on_change
        self._on_progress = on_progress
        self._last_file_id = 0
        self._lane: Lane = "first"
        self._in_flight: dict[str, tuple[Task, int | None]] = {}  # Each with its file's stamp as it was sent.
        # Those of the last batch whose stored digests prove nothing, as an earlier reading is still to be stored.
        self._overtaken: set[str] = set()
        self._misread: set[str] = set()
        self._may_have_misread = True
        self._retry_at = 0.0
        self._retries = 0
        self._started = 0.0
        self._stopping = False

    def load(self) -> None:
        self.failure = self.standing_failure = None
        self.stamps = self._database.stamps(EXTRACTORS)
        with self._database.snapshot() as index:
            is_searchable, self.lacks_uses = index.is_searchable, index.lacks_uses
        # What another release extracted cannot be answered from, so reading it again counts as a first index.
        self.complete = is_searchable and self._database.is_all_by(EXTRACTORS)
        self._last_file_id = self._database.last_file_id()
        self._may_have_misread, self._retry_at, self._retries = True, 0, 0

    def progress(self) -> Progress:
        if second := self._second_pass:
            done, elapsed = second.done, time.monotonic() - second.started
            return Progress(done, second.total, (second.total - done) * elapsed / done if done else None, True)
        done, left, elapsed = self.backlog.done, len(self.backlog), time.monotonic() - self._started
        return Progress(done, done + left, left * elapsed / done if done else None)

    def is_reading(self, path: str, wanted: bool) -> bool:
        """Whether a parser has been sent this file as it is now, and no later reading is queued."""
        task, stamp = self._in_flight.get(path, (None, None))
        if not task or task.ticket is None or task.wanted != wanted or self.backlog.is_queued(path):
            return False
        return not wanted or unchanged(stamp, self._root / path)

    def misread(self, *, now: bool) -> set[str]:
        """The files that a parser failed on, whenever it is time to try them again."""
        is_due = self._may_have_misread and time.monotonic() >= self._retry_at
        if not self.complete or not (now or is_due):
            return set()
        self._may_have_misread = False
        self._misread = self._database.paths_with_problems(PARSER_FAULTS)
        self._retry_at = time.monotonic() + RETRY_SECONDS * 2**self._retries
        self._retries = self._retries + 1 if self._misread else 0
        return self._misread

    def start(self, *, background: bool = False, needs_uses: bool = True) -> None:
        """Call with `state` held, after adding to the backlog."""
        self._search_waits |= not (needs_uses or self.complete) and len(self.backlog) >= FEWEST_FILES_FOR_TWO_PASSES
        is_promoted = self.running and self._lane == "background" and not background
        if is_promoted and self._queued and self._queued.cancel():
            self.running = False
        if not self.running and (self.backlog or not self.complete or self.lacks_uses):
            self._lane = "update" if self.complete else "background" if background else "first"
            self._queued = self._queue.submit(self._run, self._lane)
            self.running, self._started = True, time.monotonic()
            self._on_progress()
        if not self.running:
            self.standing_failure = None

    def withdraw(self, paths: list[str]) -> None:
        """Drop at once, not in their turn, files that the backlog has as unwanted. Call without `state` held."""
        self._database.drop(paths)
        with self.state:
            self.stamps |= dict.fromkeys(self.stamps.keys() & paths, UNSETTLED)
        if self.complete:
            self._on_change()

    def interrupt(self) -> None:
        """The first half of `stop`, which does not wait."""
        self._stopping = True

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
        except Exception as error:  # noqa: BLE001 - `_failure_of` logs it.
            with self.state:
                # Stopping takes the parsers away, which is no failure.
                self.failure = None if self._stopping else self._failure_of(error)
                self._end()
        self._parsers.rest()

    def _failure_of(self, error: Exception) -> CodeContextError:
        log.error("Indexing %s failed: %s", self._root, error, exc_info=not isinstance(error, CodeContextError))
        return error if isinstance(error, CodeContextError) else IndexFailed(f"Indexing failed: {error!r}.")

    def _work_off(self) -> bool:
        """Return whether more work arrived meanwhile."""
        # Batches are stored in the order in which they were sent, so a file's later reading always wins.
        sent: deque[tuple[list[Task], Future[list[FileOutcome]]]] = deque()

        def send_ahead() -> None:
            while len(sent) < self._batches_ahead() and (tasks := self._take()):
                sent.append((tasks, self._send(tasks)))

        while not self._stopping:
            send_ahead()
            if not sent:
                break
            tasks, reading = sent.popleft()
            outcomes = reading.result()
            send_ahead()
            self._store(tasks, outcomes)
            self._on_progress()
        if not self._stopping and not self.complete:
            self._database.mark_searchable()
            if not self.lacks_uses:
                self._finish_first_index()
            with self.state:
                self.complete, self._search_waits = True, False
                self.state.notify_all()
        while self.lacks_uses and not (self._stopping or self.backlog):
            self._record_uses()
            self._on_progress()
        with self.state:
            if self._stopping or not (self.backlog or self.lacks_uses):
                self._end()
            return self.running

    def _record_uses(self) -> None:
        """One step of the second pass. It ends only once the index itself shows that no file is left."""
        if not self._second_pass or self._second_pass.is_over:
            self._second_pass = SecondPass(self._database, self._parsers)
        if self._second_pass.total:
            if failed := self._second_pass.step():
                with self.state:
                    self.backlog.redo(failed)
            return
        self._database.mark_uses_recorded()
        self._finish_first_index()
        with self.state:
            self.lacks_uses, self._second_pass = False, None
            self.state.notify_all()

    def _finish_first_index(self) -> None:
        self._database.checkpoint()
        release_freed_memory()
        log.info("Indexed %s: %d files in %.1f s", self._root, len(self.stamps), time.monotonic() - self._started)
        self._on_change()

    def _end(self) -> None:
        self.running, self._search_waits, self._second_pass = False, False, None
        self.standing_failure = str(self.failure) if self.failure else None
        self.last_run = JobRun(time.time(), self.backlog.done, time.monotonic() - self._started, self.standing_failure)
        self.backlog.clear()
        self._in_flight.clear()
        self.state.notify_all()
        self._on_progress()

    def _batches_ahead(self) -> int:
        """A few edits are read sooner by the parsers that are running than by further ones."""
        most = self._parsers.batches_ahead(urgent=self.complete)
        return min(most, 2 + len(self.backlog) // _FILES_FOR_EACH_START) if self.complete else most

    def _take(self) -> list[Task]:
        with self.state:
            tasks = self.backlog.take(self._size)
            self._overtaken = {task.path for task in tasks} & self._in_flight.keys()
            self._in_flight |= {task.path: (task, stamp_of(f"{self._root}/{task.path}")) for task in tasks}
            return tasks

    def _size(self, path: str) -> int:
        try:
            return os.lstat(f"{self._root}/{path}").st_size
        except OSError:
            return 0

    def _send(self, tasks: list[Task]) -> Future[list[FileOutcome]]:
        changed = [task.path for task in tasks if task.ticket is not None]
        known = (path for path in changed if path in self.stamps and path not in self._misread)
        digests = self._database.digests((path for path in known if path not in self._overtaken), EXTRACTORS)
        first, self._last_file_id = self._last_file_id + 1, self._last_file_id + len(tasks)
        depth: Depth = "search" if self._search_waits else "uses"
        orders = [
            Order(task.path, file_id, digests.get(task.path), task.wanted, depth=depth)
            for file_id, task in enumerate(tasks, first)
        ]
        return self._parsers.submit(self._root, orders, self.complete and bool(changed))

    def _store(self, tasks: list[Task], outcomes: list[FileOutcome]) -> None:
        if self.complete and len(self.backlog) <= MOST_EDITS and any(task.ticket for task in tasks):
            with self._database.snapshot() as index:
                self._parsers.recent_outlines.keep(index, (it.path for it in outcomes if it.entry or it.stamp is None))
        # A file may have been withdrawn while it was being read. This is asked lazily, inside the transaction.
        wanted = (FileOutcome(it.path, None) if self.backlog.is_unwanted(it.path) else it for it in outcomes)
        applied, recorded = itertools.tee(wanted)
        changed = self._database.apply(applied)
        if changed and self.complete and not self.lacks_uses:
            self._on_change()
        with self.state:
            if changed:
                self.standing_failure, self._may_have_misread = None, True
            for outcome in recorded:
                self.lacks_uses |= outcome.entry is not None and outcome.entry.facts is None
                if outcome.stamp is None:
                    self.stamps.pop(outcome.path, None)
                else:
                    self.stamps[outcome.path] = outcome.stamp
            self.backlog.finish(tasks)
            for task in tasks:
                if self._in_flight.get(task.path, (None,))[0] is task:
                    del self._in_flight[task.path]
            self.state.notify_all()
