"""One project's vectors: what is owed, the next piece of that, and the upkeep of its FAISS files."""

import contextlib
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from code_context.embedding.backend import Passage, VectorSpace
from code_context.platform.resources import release_freed_memory
from code_context.records import VectorLevel
from code_context.store.index import Index
from code_context.store.project_database import ProjectDatabase
from code_context.vectors import faiss_files, vector_links
from code_context.vectors.faiss_files import FaissFile, ProjectGone, VectorsMissing
from code_context.vectors.passages import PASSAGE_FORMAT, Level
from code_context.vectors.store import VectorStore, vector_key

# Bounds on one look through the owed files, which matter when their vectors are all stored already.
FILES_PER_STEP = 256
PASSAGES_PER_STEP = 4096
CHARACTERS_PER_TOKEN = 3.6

# A FAISS file is rewritten once it lacks, or holds in vain, this many vectors and this share of them.
DRIFT_VECTORS = 500
DRIFT_SHARE = 1 / 32
# While vectors keep coming, rewriting takes no more than this share of the time.
REWRITING_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class LevelProgress:
    """In lines, counted as `Level` says."""

    level: Level
    owed: int
    total: int

    @property
    def share(self) -> float:
        return (self.total - self.owed) / self.total if self.total else 1


@dataclass(slots=True)
class EmbeddingStep:
    """Some owed files, and as many of their new passages as the model should take at once."""

    epoch: str
    level: Level
    keys_by_file: dict[int, dict[int, int]] = field(default_factory=dict)
    passages: dict[int, Passage] = field(default_factory=dict)  # By key.
    tokens: float = 0


def basis_for(space: VectorSpace, store: VectorStore) -> str:
    return f"{space.name} store {store.epoch} passages {PASSAGE_FORMAT}"


def progress_of(index: Index, levels: Sequence[Level], basis: str | None) -> list[LevelProgress]:
    known, state = index.cached(_known_progress), (basis, vector_links.changes_of(index), len(levels))
    if (progress := known.get(state)) is None:
        linked = basis == vector_links.basis_of(index)
        counts = [vector_links.count_lines(index, level.name, level.roles, level.counted_lines) for level in levels]
        progress = [
            LevelProgress(level, owed if linked else total, total)
            for level, (owed, total) in zip(levels, counts, strict=True)
        ]
        known.clear()
        known[state] = progress
    return progress


def _known_progress(_index: Index, _other: object) -> dict[object, list[LevelProgress]]:
    return {}


class ProjectVectors:
    """Every method raises `ProjectGone` once `abandon` has been called."""

    def __init__(self, database: ProjectDatabase, store: VectorStore, levels: Sequence[Level]) -> None:
        self.database = database
        self._store = store
        self._levels = levels
        self._touching = threading.RLock()
        self._abandoned = False
        self._rewrite_after = 0.0

    def abandon(self) -> None:
        """Return once nothing here uses the project's folder. The model is not waited for."""
        self._abandoned = True
        with self._touching:
            pass

    def progress(self, basis: str | None) -> list[LevelProgress] | None:
        """None until the first index is complete: its parsers need the CPU more."""
        with self._snapshot() as index:
            return progress_of(index, self._levels, basis) if "complete" in index.meta else None

    def plan(self, level: Level, space: VectorSpace, basis: str, token_budget: float) -> EmbeddingStep:
        with self._snapshot() as index:
            if vector_links.basis_of(index) != basis:
                vector_links.rebase(self.database, basis)
        with self._snapshot() as index:
            step, seen = EmbeddingStep(index.epoch, level), 0
            for file in vector_links.owed_files(index, level.name, level.roles, FILES_PER_STEP):
                passages = level.passages(index, file)
                keys = {item: vector_key(space.name, str(level.max_tokens), *one) for item, one in passages.items()}
                if not self._take(step, {keys[item]: passages[item] for item in passages}, token_budget):
                    break
                step.keys_by_file[file.id] = keys
                if (seen := seen + len(keys)) >= PASSAGES_PER_STEP:
                    break
            return step

    def record(self, step: EmbeddingStep) -> None:
        """Call it once the step's passages are in the store."""
        with self._touch():
            vector_links.link(self.database, step.epoch, step.level.name, step.keys_by_file, len(step.passages))

    def tidy(self, *, finished: bool) -> None:
        """Rewrite the FAISS files that are missing, spoilt or too far behind."""
        if not finished and time.monotonic() < self._rewrite_after:
            return
        start = time.monotonic()
        for level in self._levels:
            try:
                self._tidy(level.name, finished)
            except VectorsMissing:
                self.audit(repair=True)
        self._rewrite_after = start + (time.monotonic() - start) / REWRITING_SHARE

    def audit(self, *, repair: bool) -> int:
        """Count the linked vectors that the store has lost. A repair makes their files owed again."""
        with self._touch():
            with self._snapshot() as index:
                lost = self._store.lacking(vector_links.all_keys(index))
                files = vector_links.files_using(index, lost)
            if repair and len(lost):
                self._store.discard(lost)
                vector_links.unlink(self.database, files)
            return len(lost)

    def spoilt_files(self) -> list[str]:
        with self._snapshot() as index:
            files = [self._file(index, level.name) for level in self._levels]
        return [file.path.name for file in files if file and not file.sound]

    def _take(self, step: EmbeddingStep, passages: dict[int, Passage], token_budget: float) -> bool:
        """Add those that are new, while the budget lasts. Return whether that was all of them."""
        stored = self._store.claim(list(passages)) if passages else set()
        for key, passage in passages.items():
            if key not in stored and key not in step.passages:
                if step.tokens >= token_budget:
                    return False
                step.passages[key] = passage
                step.tokens += min(step.level.max_tokens, 8 + len("".join(passage)) / CHARACTERS_PER_TOKEN)
        return True

    def _tidy(self, level: VectorLevel, finished: bool) -> None:
        with self._touch():
            with self._snapshot() as index:
                if not self._needs_rewriting(index, level, finished):
                    return
                links, prefix = vector_links.links_at(index, level), faiss_files.name_prefix(index, level)
            if len(links.ids):
                faiss_files.write_file(self.database.folder, prefix, links, self._store, lambda: self._abandoned)
                release_freed_memory()
            else:
                faiss_files.remove_files(self.database.folder, level)

    def _needs_rewriting(self, index: Index, level: VectorLevel, finished: bool) -> bool:
        file = self._file(index, level)
        if file and not file.sound:
            return True
        # Every query wakes the scheduler, so finding nothing to do must be cheap.
        settled, state = index.cached(_settled_levels), (vector_links.changes_of(index), file, finished)
        if settled.get(level) == state:
            return False
        count = vector_links.count_links(index, level)
        if file:
            added = vector_links.count_links(index, level, after=file.newest_link)
            gone = file.count + added - count
            needed = max(added, gone) > max(DRIFT_VECTORS, DRIFT_SHARE * count)
        else:
            needed = count > (0 if finished else DRIFT_VECTORS)
        if not needed:
            settled[level] = state
        return needed

    def _file(self, index: Index, level: VectorLevel) -> FaissFile | None:
        return faiss_files.find_file(index.folder, faiss_files.name_prefix(index, level))

    @contextlib.contextmanager
    def _touch(self) -> Iterator[None]:
        with self._touching:
            if self._abandoned:
                raise ProjectGone
            yield

    @contextlib.contextmanager
    def _snapshot(self) -> Iterator[Index]:
        with self._touch(), self.database.snapshot() as index:
            yield index


def _settled_levels(_index: Index, _other: object) -> dict[VectorLevel, object]:
    return {}
