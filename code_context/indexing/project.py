"""One registered folder, and the freshness barrier that every answer about it passes."""

import contextlib
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from code_context import cancellation, limits
from code_context.errors import CodeContextError, Conflict, IndexFailed, Interrupted, NotReady
from code_context.indexing.job import Job, JobRun, Progress
from code_context.indexing.job_queue import JobQueue
from code_context.indexing.manifest_watch import ManifestWatch
from code_context.indexing.packages import PackageStore
from code_context.languages.installs import InstalledPackage
from code_context.languages.roles import role_of
from code_context.platform.files import device_of
from code_context.platform.tripwires import Tripwires
from code_context.platform.watcher import WatchBudget
from code_context.records import ROLE_ORDER
from code_context.settings import Settings
from code_context.sources.text import unchanged
from code_context.sources.tree import SourceTree
from code_context.store.database import DamagedDatabase
from code_context.store.index import Index
from code_context.store.project_database import ProjectDatabase
from code_context.store.registry import Registration
from code_context.vectors.scheduler import VectorScheduler

State = Literal["not_started", "indexing", "ready", "empty", "failed"]
Report = Callable[[float, float | None, str], None]
_REPORT_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Snapshot:
    project: "Project"
    index: Index
    pending_files: int  # Changes on disk that `index` lacks.
    left_out: Mapping[str, str]  # As `SourceTree.left_out`.
    package: InstalledPackage | None = None  # If `index` is that of one of the project's dependencies.

    @property
    def scope(self) -> str:
        """What the chunk ids of its code start with."""
        return f"{self.project.id}:{self.package.label}" if self.package else self.project.id


class Project:
    def __init__(
        self,
        registration: Registration,
        settings: Settings,
        jobs: JobQueue,
        vectors: VectorScheduler,
        twin: Callable[["Project"], ProjectDatabase | None],
        packages: PackageStore,
        tripwires: Tripwires,
        announce: Callable[[Path], None],
    ) -> None:
        self.registration = registration
        self.id, self.root = registration.id, registration.root
        self.database = ProjectDatabase(settings.home / "projects" / registration.folder_name, self.root)
        self.parsers, self.packages, self.settings = jobs.parsers, packages, settings
        self.manifests = ManifestWatch(self.root, self.database, tripwires)
        self._vectors = vectors
        self._twin = twin
        self._tree = SourceTree(self.root, settings.home)
        self._announce: Callable[[], None] = lambda: announce(self.database.folder)
        self._job = Job(self.root, self.database, jobs, lambda: vectors.wake(self.database), self._announce)
        self.failed_start: JobRun | None = None  # Why the last refresh could not get as far as a job.
        self._checking = threading.RLock()
        self._left_out: Mapping[str, str] = {}
        self._loaded = False
        self._trust_events = False
        self._closed = False

    @property
    def started(self) -> bool:
        return self.database.path.exists()

    @property
    def state(self) -> State:
        """As last seen: this does not look at the disk."""
        if self._job.running:
            return "indexing"
        if self._job.failure or self.failed_start:
            return "failed"
        if not self.started or not self.database.complete:
            return "not_started"
        return "empty" if self.database.is_empty else "ready"

    @property
    def progress(self) -> Progress | None:
        """None unless a job is running."""
        with self._job.state:
            return self._job.progress() if self._job.running else None

    @property
    def file_count(self) -> int:
        """As last seen, and 0 before the first question."""
        return len(self._tree.files)

    @property
    def last_run(self) -> JobRun | None:
        return self._job.last_run

    @property
    def standing_failure(self) -> str | None:
        return self._job.standing_failure

    @property
    def ready(self) -> bool:
        """Whether the first index has ended. Meaningful after `refresh`."""
        return self._can_answer(needs_uses=True)

    @property
    def freshness(self) -> str:
        why = self._tree.why_not_watched if self.settings.watch else "watching is off"
        return "watched" if self._tree.watched else f"swept before each answer ({why})"

    def refresh(
        self, *, sweep: bool = False, force: bool = False, background: bool = False, needs_uses: bool = True
    ) -> int:
        """Compare the index with the disk, start on the difference, and return a ticket to wait for.

        For a caller that can do without uses, a large first index leaves them for a second pass.
        """
        with cancellation.holding(self._checking):
            if self._closed:
                raise Conflict(f"Project {self.id} was removed, or the daemon is stopping. Call list_projects.")
            with self._noting_failure():
                if not self._loaded:
                    self._load()
                trusted, self._trust_events = self._trust_events, False
                suspects = self._tree.refresh(sweep=sweep or not trusted)
            job = self._job
            self._left_out = self._tree.left_out()
            doubted = self._tree.written | job.misread(now=sweep)
            with job.state:
                if isinstance(job.failure, DamagedDatabase):
                    raise job.failure
                # A failed job dropped its backlog, so the events that filled it no longer tell the whole story.
                if changes := self._changes(None if job.failure else suspects, doubted):
                    job.backlog.add(changes, self._tree.files)
                if force:
                    job.backlog.redo(sorted(self._tree.files & job.stamps.keys()))
                job.failure = None
                job.start(background=background, needs_uses=needs_uses)
                ticket = job.backlog.ticket
            # An answer may lack an edit while indexing is behind, but never show a file that has been shut out.
            if shut_out := [path for path in changes if self._is_shut_out(path)]:
                job.withdraw(shut_out)
            self._trust_events = True
            return ticket

    def wait(self, ticket: int | None, deadline: float, report: Report | None = None, needs_uses: bool = True) -> int:
        """Wait for a ticket, or with None for the whole job. Return how many changed files are still to be read."""
        job = self._job

        def settled() -> bool:
            is_answerable = ticket is not None and self._can_answer(needs_uses) and not job.backlog.owes(ticket)
            return is_answerable or not job.running

        with job.state:
            while not settled() and (left := deadline - time.monotonic()) > 0:
                cancellation.check()
                if report:
                    progress = job.progress()
                    report(progress.done, progress.total, f"Indexing {self.id}")
                job.state.wait_for(settled, min(_REPORT_SECONDS, left))
            if job.failure:
                raise job.failure
            if not self._loaded:
                raise Interrupted(f"The index of {self.id} was reset or removed meanwhile. Ask again.")
            return job.backlog.owed(job.backlog.ticket if ticket is None else ticket)

    def catch_up(
        self,
        ticket: int,
        asked_at: float,
        report: Report | None = None,
        at_most: float = math.inf,
        needs_uses: bool = True,
    ) -> int:
        """Wait as long as an answer may. Return how many changed files it will lack."""
        patience = limits.EDIT_WAIT_SECONDS if self._can_answer(needs_uses) else limits.FIRST_INDEX_WAIT_SECONDS
        pending = self.wait(ticket, asked_at + min(patience, at_most), report, needs_uses)
        if not self._can_answer(needs_uses):
            progress = self.progress or Progress(0, pending, None)
            left = f", about {progress.seconds_left:.0f} s left" if progress.seconds_left else ""
            stage = "searches work already, and uses are recorded for " if progress.is_second_pass else ""
            raise NotReady(
                f"{self.id} is being indexed for the first time: {stage}{progress.done} of {progress.total} files"
                f"{left}. Ask again; get_index_status shows the progress."
            )
        return pending

    @contextlib.contextmanager
    def snapshot(self, pending_files: int) -> Iterator[Snapshot]:
        with self.database.snapshot() as index:
            if self._job.complete and not index.is_searchable:
                if not self._loaded:
                    raise Interrupted(f"The index of {self.id} was reset meanwhile. Ask again.")
                raise DamagedDatabase(self.database.path, IndexFailed("it was deleted or replaced"))
            yield Snapshot(self, index, pending_files, self._left_out)

    def has_files_in(self, folder: Path) -> bool:
        """As last seen: this does not look at the disk."""
        prefix = "".join(f"{name}/" for name in folder.relative_to(self.root).parts)
        with cancellation.holding(self._checking):
            return any(path.startswith(prefix) for path in self._tree.files)

    def skipped(self) -> dict[str, str]:
        """The reason for each path that is left out; a folder stands for all in it. Call outside any snapshot."""
        with cancellation.holding(self._checking), self.database.snapshot() as index:
            return self._tree.skipped() | index.rejected()

    def watch(self, budget: WatchBudget) -> None:
        with self._checking:
            if not self._closed:
                self._tree.watch(budget)
        self._announce()

    def rest(self) -> None:
        """Give back watches, file handles and caches."""
        with self._checking:
            self._tree.unwatch()
        self.database.release()
        self._announce()

    def rebuild(self) -> None:
        """Throw the index away. Vectors are stored apart, so none is computed again. Call outside any snapshot."""
        with self._checking:
            self._stop()
            self.database.erase()

    def interrupt(self) -> None:
        """Say that `close` is coming, without waiting for anything."""
        self._closed = True
        self._job.interrupt()

    def close(self) -> None:
        with self._checking:
            self._closed = True
            self._stop()
            self._tree.unwatch()
            self.database.close()

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        before = self.failed_start
        try:
            yield
            self.failed_start = None
        except DamagedDatabase:
            raise  # It is mended, and the call is run again.
        except CodeContextError as error:
            if not before or before.failure != str(error):
                self.failed_start = JobRun(time.time(), 0, 0, str(error))
            raise
        finally:
            if self.failed_start is not before:
                self._announce()

    def _can_answer(self, needs_uses: bool) -> bool:
        return self._job.complete and not (needs_uses and self._job.lacks_uses)

    def _stop(self) -> None:
        self._loaded = self._trust_events = False
        self._job.stop()
        self._vectors.forget(self.database)

    def _load(self) -> None:
        if not self.started and (twin := self._twin(self)):
            self.database.start_from(twin)
        self._job.load()
        if not self._job.complete:
            self.parsers.prepare()
        with contextlib.suppress(OSError):
            self.database.note_device(device_of(self.root))
        self._loaded = True

    def _is_shut_out(self, path: str) -> bool:
        return path not in self._tree.files and os.path.lexists(f"{self.root}/{path}")

    def _changes(self, suspects: set[str] | None, doubted: set[str]) -> list[str]:
        """`doubted` files are read again whatever their stamps say."""
        stamps, files, root = self._job.stamps, self._tree.files, str(self.root)
        changes = doubted & files
        if suspects is None or suspects:
            unsettled = self._job.backlog.unsettled()
            for path in files | stamps.keys() | unsettled if suspects is None else suspects:
                cancellation.check()
                if path in unsettled:
                    is_current = self._job.is_reading(path, wanted=path in files)
                else:
                    is_current = unchanged(stamps.get(path), f"{root}/{path}") if path in files else path not in stamps
                if not is_current:
                    changes.add(path)
        return sorted(changes, key=lambda path: (ROLE_ORDER[role_of(path)], path))
