"""One project's vectors: what is owed, the next piece of that, and the upkeep of its FAISS files."""

import contextlib
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from code_context.embedding.backend import Passage, VectorSpace
from code_context.platform.resources import release_freed_memory
from code_context.records import VectorLevel
from code_context.store.index import FileRow, Index
from code_context.store.project_database import ProjectDatabase
from code_context.vectors import faiss_files, vector_links
from code_context.vectors.faiss_files import FaissFile, ProjectGone, VectorsMissing
from code_context.vectors.passages import PASSAGE_FORMAT, Level
from code_context.vectors.stages import Stage, StageProgress, progress_of
from code_context.vectors.store import VectorStore, vector_key
from code_context.vectors.wishes import Wish, Wishes

# Bounds on one look through the owed files, which matter when their vectors are all stored already.
FILES_PER_STEP = 256
PASSAGES_PER_STEP = 4096
CHARACTERS_PER_TOKEN = 3.6

# A FAISS file is rewritten once it lacks, or holds in vain, this many vectors and this share of them.
DRIFT_VECTORS = 500
DRIFT_SHARE = 1 / 32
# While vectors keep coming, rewriting takes no more than this share of the time.
REWRITING_SHARE = 0.1


@dataclass(slots=True)
class EmbeddingStep:
    """Some owed files, and as many of their new passages as the model should take at once."""

    epoch: str
    level: Level
    space: VectorSpace
    token_budget: float
    granted: list[Wish] = field(default_factory=list)
    keys_by_file: dict[int, dict[int, int]] = field(default_factory=dict)
    passages: dict[int, Passage] = field(default_factory=dict)  # By key.
    tokens: float = 0


def basis_for(space: VectorSpace, store: VectorStore, stages: Sequence[Stage]) -> str:
    extent = "whole" if all(stage.computes for stage in stages) else "as wished"
    return f"{space.name} store {store.epoch} passages {PASSAGE_FORMAT} {extent}"


class ProjectVectors:
    """Every method raises `ProjectGone` once `abandon` has been called."""

    def __init__(self, database: ProjectDatabase, store: VectorStore, stages: Sequence[Stage]) -> None:
        self.database = database
        self._store = store
        self._stages = stages
        self._levels = list(dict.fromkeys(stage.level for stage in stages))
        self.wishes = Wishes(self._levels)
        self._touching = threading.RLock()
        self._abandoned = False
        self._rewrite_after = 0.0

    def abandon(self) -> None:
        """Return once nothing here uses the project's folder. The model is not waited for."""
        self._abandoned = True
        with self._touching:
            pass

    def progress(self, basis: str | None) -> list[StageProgress] | None:
        """None until the first index is complete: its parsers need the CPU more."""
        with self._snapshot() as index:
            if not index.is_searchable:
                return None
            self.wishes.note_edits(index)
            return progress_of(index, self._stages, basis)

    def plan(self, stage: Stage, space: VectorSpace, token_budget: float) -> EmbeddingStep:
        with self._planning(space) as index:
            step, seen = EmbeddingStep(index.epoch, stage.level, space, token_budget), 0
            for file in vector_links.owed_files(index, stage.level.name, stage.roles, FILES_PER_STEP):
                passages = stage.level.passages(index, file)
                if not self._take(step, file, passages, wanted=passages if stage.computes else ()):
                    break
                if (seen := seen + len(passages)) >= PASSAGES_PER_STEP:
                    break
            return step

    def plan_wishes(self, level: Level, wishes: list[Wish], space: VectorSpace, token_budget: float) -> EmbeddingStep:
        # Where bulk work is to compute all of a file, a link must mean that it has.
        in_bulk = {role for stage in self._stages if stage.level == level and stage.computes for role in stage.roles}
        with self._planning(space) as index:
            step = EmbeddingStep(index.epoch, level, space, token_budget)
            for file_id in dict.fromkeys(wish.file_id for wish in wishes):
                of_file = [wish for wish in wishes if wish.file_id == file_id]
                file, linked = index.files.get(file_id), vector_links.linked_items(index, level.name, file_id)
                chunk_ids = {wish.chunk_id for wish in of_file}
                is_met = linked and (not level.by_chunk or chunk_ids <= linked)
                if file and not is_met:
                    passages = level.passages(index, file)
                    is_whole = None in chunk_ids or file.role in in_bulk
                    wanted = passages.keys() if is_whole else passages.keys() & chunk_ids
                    if (linked is None or wanted - linked) and not self._take(step, file, passages, wanted):
                        break
                step.granted += of_file
            return step

    def record(self, step: EmbeddingStep) -> None:
        """Call it once the step's passages are in the store."""
        with self._touch():
            if step.keys_by_file or step.passages:
                vector_links.link(self.database, step.epoch, step.level.name, step.keys_by_file, len(step.passages))
            self.wishes.remove(step.level, step.granted)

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

    def _take(self, step: EmbeddingStep, file: FileRow, passages: dict[int, Passage], wanted: Collection[int]) -> bool:
        """Add the wanted passages that are new, while the budget lasts. If that is all of them, link the file."""
        level = step.level
        keys = {item: vector_key(step.space.name, str(level.max_tokens), *one) for item, one in passages.items()}
        stored = self._store.claim(list(keys.values())) if keys else set()
        for item in wanted:
            if keys[item] not in stored and keys[item] not in step.passages:
                if step.tokens >= step.token_budget:
                    return False
                step.passages[keys[item]] = passages[item]
                step.tokens += min(level.max_tokens, 8 + len("".join(passages[item])) / CHARACTERS_PER_TOKEN)
        at_hand = {item: key for item, key in keys.items() if key in stored or key in step.passages}
        step.keys_by_file[file.id] = at_hand if level.by_chunk or len(at_hand) == len(keys) else {}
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
    def _planning(self, space: VectorSpace) -> Iterator[Index]:
        basis = basis_for(space, self._store, self._stages)
        with self._snapshot() as index:
            if vector_links.basis_of(index) != basis:
                vector_links.rebase(self.database, basis)
        with self._snapshot() as index:
            yield index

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
