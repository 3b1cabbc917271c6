"""Fill in every project's vectors behind its text index, on one thread, a few seconds' work at a time.

What is owed is always read from SQLite, so a restart resumes where the last step ended. What is wished for goes first.
"""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import numpy as np

from code_context.embedding.backend import EmbeddingFailed
from code_context.embedding.embedder import Embedder, create_embedder
from code_context.errors import CodeContextError
from code_context.installation import NO_FAISS, has_faiss
from code_context.platform.power import on_battery
from code_context.records import VectorLevel
from code_context.settings import PREFIX, Settings
from code_context.store.index import Index
from code_context.store.project_database import ProjectDatabase
from code_context.vectors import vector_links
from code_context.vectors.faiss_files import ProjectGone
from code_context.vectors.nearest import Residence
from code_context.vectors.project_vectors import EmbeddingStep, ProjectVectors, basis_for
from code_context.vectors.semantic import Coverage, Semantic, finished_level
from code_context.vectors.stages import StageProgress, progress_of, stages_for, under_way
from code_context.vectors.store import VectorStore

log = logging.getLogger(__name__)

# An edit waits for one step at most, and a crash loses no more.
STEP_SECONDS = 4
FIRST_STEP_TOKENS = 1000
MOST_STEP_TOKENS = 200_000
RETRY_SECONDS = 60
BATTERY_CHECK_SECONDS = 30
# After a longer pause the model may have to load again, which says nothing of its pace.
WARM_SECONDS = 30
# Long enough for a branch that is left on Friday, or over a holiday.
UNUSED_GRACE_SECONDS = 14 * 24 * 3600

WISHED = "embedding what was asked about or edited"
PAUSED = f"paused on battery; set {PREFIX}EMBED_ON_BATTERY=1 to go on"


@dataclass(frozen=True, slots=True)
class VectorStatus:
    state: Literal["off", "running", "complete", "failed"]
    level: VectorLevel = "none"  # The deepest that is finished.
    computed: int = 0  # Texts that this project sent to the model.
    percent: int | None = None  # Of the level under way; 100 when all are finished.
    seconds_left: int | None = None  # For all levels, once the model's pace is known.
    model: str | None = None
    detail: str | None = None  # What is under way, or what went wrong.


@dataclass(slots=True)
class _Entry:
    vectors: ProjectVectors
    woken_at: float = 0
    due_at: float | None = None  # When to look at it next; None if there is no reason to.
    past_files: bool = False  # Whether it was last seen to be working on a finer level.
    suspect: bool = False  # A search missed a vector that it links to.
    failure: str = ""


class _Pace:
    """Tokens a second, with recent steps counting most."""

    def __init__(self) -> None:
        self._tokens = self._seconds = 0.0
        self._last_end = -math.inf

    def add(self, tokens: float, start: float, end: float) -> None:
        if start - self._last_end < WARM_SECONDS:
            self._tokens, self._seconds = 0.8 * self._tokens + tokens, 0.8 * self._seconds + end - start
        self._last_end = end

    def seconds_for(self, tokens: float) -> int | None:
        return round(tokens * self._seconds / self._tokens) if self._tokens and self._seconds else None

    @property
    def step_tokens(self) -> float:
        fitting = STEP_SECONDS * self._tokens / self._seconds if self._seconds else 0
        return min(max(fitting, FIRST_STEP_TOKENS), MOST_STEP_TOKENS)


class VectorScheduler:
    def __init__(self, settings: Settings, announce: Callable[[Path], None] = lambda _: None) -> None:
        """`announce` is told a project's data folder before and after each step of its work."""
        self._announce = announce
        self._model = settings.model if settings.embedder in ("local", "openai") else settings.embedder
        self._embedder = create_embedder(settings)
        self._store = VectorStore(settings.home, settings.dimensions)
        self._stages = stages_for(settings.embed_level)
        self._spares_battery = not settings.embed_on_battery and _computes_here(settings)
        self._residence = Residence(self._store, self._suspect)
        self._paused = False  # Bulk work was last seen to wait for mains power.
        self.semantic = Semantic(
            self._embedder, self._residence, self._coverage, lambda: self._paused, settings.embed_level == "auto"
        )
        self._changed = threading.Condition()
        self._entries: dict[Path, _Entry] = {}
        self._last_basis: str | None = None
        self._pace = _Pace()
        self._closed = False
        if self._embedder:
            threading.Thread(target=self._run, args=(self._embedder,), name="vectors", daemon=True).start()

    @property
    def model_state(self) -> tuple[str, str]:
        """What the model is busy with, and why it last failed. Every project's status rests on these."""
        return (self._embedder.activity, self._embedder.failure) if self._embedder else ("", "")

    def wake(self, database: ProjectDatabase, *, retry: bool = False) -> None:
        """Note that a project has changed or been asked about. `retry` also ends the rest after a failure."""
        if not self._embedder:
            return
        with self._changed:
            entry = self._entry(database)
            entry.woken_at = time.monotonic()
            if retry:
                self._embedder.retry()
                for other in self._entries.values():
                    other.failure, other.due_at = "", None if other.due_at is None else 0
            if not entry.failure:
                entry.due_at, entry.past_files = 0, entry.past_files and not retry
            self._changed.notify()

    def note_hits(self, database: ProjectDatabase, index: Index, chunk_ids: Sequence[int]) -> None:
        """Have the vectors that a question's best hits lack computed next. Nothing waits for them."""
        if not self._embedder:
            return
        with self._changed:
            entry = self._entries.get(database.folder)
        if entry:
            entry.vectors.wishes.note_hits(index, chunk_ids)
            self.wake(database)

    def forget(self, database: ProjectDatabase) -> None:
        """Return once the project's folder is no longer touched."""
        with self._changed:
            entry = self._entries.pop(database.folder, None)
        if entry:
            entry.vectors.abandon()
        self._residence.evict(database.folder)

    def status(self, database: ProjectDatabase) -> VectorStatus:
        if not self._embedder:
            return VectorStatus("off", detail=None if has_faiss() else NO_FAISS)
        try:
            basis = self._basis()
        except CodeContextError as error:
            return VectorStatus("failed", model=self._model, detail=str(error))
        with database.snapshot() as index:
            computed = vector_links.computed_for(index)
            if "complete" not in index.meta:
                return VectorStatus("running", "none", computed, 0, None, self._model, "waiting for the text index")
            progress = progress_of(index, self._stages, basis)
        entry = self._entries.get(database.folder)
        failure = self._embedder.failure or (entry.failure if entry else "")
        wished = WISHED if entry and entry.vectors.wishes else ""
        level = finished_level(_coverage_of(progress))
        if not (current := under_way(progress)):
            return VectorStatus("complete", level, computed, 100, 0, self._model, failure or wished or None)
        percent = int(100 * current.share)
        if failure and not self._embedder.activity:
            return VectorStatus("failed", level, computed, percent, None, self._model, failure)
        if self._paused and current.stage.computes:
            return VectorStatus(
                "running", level, computed, percent, None, self._model, self._embedder.activity or PAUSED
            )
        tokens = sum(one.owed * one.stage.level.tokens_per_line for one in progress if one.stage.computes)
        bulk = f"embedding {current.stage.level.name}" if current.stage.computes else "looking for stored vectors"
        detail = self._embedder.activity or wished or bulk
        return VectorStatus("running", level, computed, percent, self._pace.seconds_for(tokens), self._model, detail)

    def collect(self, databases: Iterable[ProjectDatabase]) -> None:
        """Given all projects, drop the vectors that none has used for the grace period."""
        if not self._embedder:
            return
        in_use = np.empty(0, np.int64)
        for database in databases:
            # The grace period covers a project that cannot be read just now.
            with contextlib.suppress(CodeContextError), database.snapshot() as index:
                in_use = np.union1d(in_use, vector_links.all_keys(index))
        if dropped := self._store.collect(in_use, UNUSED_GRACE_SECONDS):
            log.info("Dropped %d unused vectors", dropped)

    def check(self, database: ProjectDatabase, repair: bool) -> list[str]:
        """The problems found. A repair mends the files at once; lost vectors are then owed, and follow."""
        if not self._embedder:
            return []
        with self._changed:
            vectors = self._entry(database).vectors
        problems = [f"the vector store is damaged: {problem}" for problem in self._store.problems(repair)]
        with contextlib.suppress(ProjectGone):
            problems += [f"the FAISS file {name} is damaged" for name in vectors.spoilt_files()]
            basis = self._basis()
            with database.snapshot() as index:
                linked = basis == vector_links.basis_of(index)
            if linked and (lost := vectors.audit(repair=repair)):
                problems.append(f"{lost} vectors are missing from the store, or damaged")
            if linked and repair:
                vectors.tidy(finished=True)
            if repair:
                self.wake(database, retry=True)
        return problems

    def close(self) -> None:
        with self._changed:
            self._closed = True
            entries, self._entries = list(self._entries.values()), {}
            self._changed.notify()
        if self._embedder:
            self._embedder.close()
        for entry in entries:
            entry.vectors.abandon()
        self._store.close()

    def _entry(self, database: ProjectDatabase) -> _Entry:
        entry = self._entries.get(database.folder)
        if not entry or entry.vectors.database is not database:
            entry = self._entries[database.folder] = _Entry(ProjectVectors(database, self._store, self._stages))
        return entry

    def _basis(self) -> str | None:
        space = self._embedder.space if self._embedder else None
        basis = basis_for(space, self._store, self._stages) if space else None
        with self._changed:
            if self._last_basis not in (None, basis):
                # The store was replaced, so every project is owed its vectors again.
                for entry in self._entries.values():
                    entry.due_at, entry.past_files = entry.due_at or 0, False
                self._changed.notify()
            self._last_basis = basis
        return basis

    def _coverage(self, index: Index) -> Coverage:
        basis = self._basis()
        coverage = _coverage_of(progress_of(index, self._stages, basis))
        # A stage that has no files to do counts as finished, but links of another basis must not be searched.
        return coverage if vector_links.basis_of(index) in ("", basis) else dict.fromkeys(coverage, 0)

    def _suspect(self, folder: Path) -> None:
        with self._changed:
            if (entry := self._entries.get(folder)) and not entry.failure:
                entry.suspect, entry.due_at = True, 0
                self._changed.notify()

    def _run(self, embedder: Embedder) -> None:
        while entry := self._next():
            self._announce(entry.vectors.database.folder)
            try:
                delay = self._advance(entry, embedder)
                entry.failure = ""
                self._put_back(entry, delay)
            except ProjectGone:
                continue
            except EmbeddingFailed:
                self._put_back(entry, embedder.rest_seconds)
            except Exception as error:
                if not self._closed:
                    expected = isinstance(error, CodeContextError | OSError)
                    log.warning("No vectors for %s: %s", entry.vectors.database.folder, error, exc_info=not expected)
                entry.failure = str(error) or type(error).__name__
                self._put_back(entry, RETRY_SECONDS)
            self._announce(entry.vectors.database.folder)

    def _next(self) -> _Entry | None:
        """Wishes, then every project's file vectors, which are cheap, then the project that was last asked about."""
        with self._changed:
            while not self._closed:
                now = time.monotonic()
                waiting = [(entry.due_at, entry) for entry in self._entries.values() if entry.due_at is not None]
                if due := [entry for due_at, entry in waiting if due_at <= now]:
                    chosen = min(due, key=lambda entry: (not entry.vectors.wishes, entry.past_files, -entry.woken_at))
                    chosen.due_at = None
                    return chosen
                self._changed.wait(min(due_at for due_at, _ in waiting) - now if waiting else None)
            return None

    def _put_back(self, entry: _Entry, delay: float | None) -> None:
        with self._changed:
            # It may have been woken meanwhile.
            if delay is not None and (entry.due_at is None or entry.failure):
                entry.due_at = time.monotonic() + delay

    def _advance(self, entry: _Entry, embedder: Embedder) -> float | None:
        """Do one step of a project's work. Return how soon to look at it again, or None if nothing is left."""
        vectors = entry.vectors
        if entry.suspect:
            entry.suspect = False
            vectors.audit(repair=True)
        if (progress := vectors.progress(self._basis())) is None:
            return None
        current = under_way(progress)
        if wished := vectors.wishes.first():
            self._complete(vectors, vectors.plan_wishes(*wished, embedder.fetch(), self._pace.step_tokens), embedder)
            return 0
        if not current:
            entry.past_files = False
            vectors.tidy(finished=True)
            return 0 if under_way(vectors.progress(self._basis()) or []) or vectors.wishes else None
        if current.stage.computes:
            self._paused = self._spares_battery and on_battery()
            if self._paused:
                return BATTERY_CHECK_SECONDS
        past_files = current is not progress[0]
        if past_files != entry.past_files:
            # Its place in the queue has changed.
            entry.past_files = past_files
            return 0
        self._complete(vectors, vectors.plan(current.stage, embedder.fetch(), self._pace.step_tokens), embedder)
        return 0

    def _complete(self, vectors: ProjectVectors, step: EmbeddingStep, embedder: Embedder) -> None:
        try:
            if step.passages:
                start = time.monotonic()
                rows = embedder.embed_passages(list(step.passages.values()), step.level.max_tokens)
                self._pace.add(step.tokens, start, time.monotonic())
                self._store.add(list(step.passages), rows)
            vectors.record(step)
        finally:
            vectors.tidy(finished=False)


def _coverage_of(progress: list[StageProgress]) -> Coverage:
    return {one.stage.level.name: one.share for one in progress if one.stage.computes}


def _computes_here(settings: Settings) -> bool:
    if settings.embedder == "openai":
        return urlsplit(settings.embedding_url or "").hostname in ("localhost", "127.0.0.1", "::1")
    return settings.embedder == "local"
