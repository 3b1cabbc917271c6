"""How near a query lies to a project's files and chunks, by whatever vectors there are so far.

    question = semantic.ask(query)  # The model works while the lexical side does.
    similarity = question.over(index)
    for level in similarity.levels:
        cosines = similarity.cosines(level, [*lexical_ids, *similarity.nearest(level, 50)])

Ids are those of files at the level `files`, and those of chunks at `symbols` and `bodies`.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from code_context import cancellation, limits
from code_context.embedding.backend import EmbeddingFailed, Vectors
from code_context.embedding.embedder import Embedder
from code_context.errors import CodeContextError
from code_context.records import POSITION_BITS, VectorLevel
from code_context.store.index import Index
from code_context.vectors.estimates import EstimatedBodies
from code_context.vectors.nearest import Residence, StoredVectors
from code_context.vectors.store import Ids
from code_context.vectors.vector_links import VectorLinks, basis_of, links_at

log = logging.getLogger(__name__)

# For each level that is computed in bulk, coarsest first: the share of that work which is done, from 0 to 1.
Coverage = Mapping[VectorLevel, float]

# A few files just edited do not undo a level.
USABLY_FINISHED = 0.98
PAGED_QUERIES = 8

_paging = threading.Lock()


@dataclass(frozen=True, slots=True)
class Similarity:
    """Without arguments, it stands for a search that uses no vectors."""

    level: VectorLevel = "none"  # The deepest that is finished and in use.
    note: str = ""  # For the reply; empty when nothing is lacking.
    _query: Vectors = field(default_factory=lambda: np.empty(0, np.float32))
    _vectors: Mapping[VectorLevel, StoredVectors | EstimatedBodies] = field(default_factory=dict)
    _coverage: Coverage = field(default_factory=dict)

    @property
    def levels(self) -> tuple[VectorLevel, ...]:
        """Those that can be asked about, coarsest first. Any may be only partly filled."""
        return tuple(self._vectors)

    def nearest(self, level: VectorLevel, count: int, file_ids: Iterable[int] | None = None) -> list[int]:
        """Best first; only from these files, if any are given."""
        with _failing_softly():
            found = self._vectors[level].nearest(self._query, count, None if file_ids is None else _array(file_ids))
        ids: list[int] = (found >> _shift(level)).tolist()
        return ids

    def cosines(self, level: VectorLevel, ids: Iterable[int]) -> Vectors:
        """Exact, in order. NaN where there is no vector, which must count as neutral, or fresh code sinks."""
        with _failing_softly():
            return self._vectors[level].cosines(self._query, _array(ids) << _shift(level))

    def bulk_share(self, level: VectorLevel) -> float:
        """How much of the bulk work behind a level's cosines is done, from 0 to 1."""
        return self._coverage["symbols" if isinstance(self._vectors[level], EstimatedBodies) else level]

    def has_vectors(self, level: VectorLevel, file_ids: Ids) -> NDArray[np.bool_]:
        linked = self._vectors[level].links.ids
        return linked.searchsorted(file_ids << POSITION_BITS) < linked.searchsorted((file_ids + 1) << POSITION_BITS)


class VectorsFailed(Exception):
    """Whatever went wrong, a search can still answer by words."""

    @property
    def instead(self) -> Similarity:
        return Similarity(note=f"vectors: not used. {self}")


@dataclass(frozen=True, slots=True)
class Semantic:
    embedder: Embedder | None
    residence: Residence
    coverage: Callable[[Index], Coverage]
    is_paused: Callable[[], bool]
    has_wished_bodies: bool  # Whether there are body vectors, though none is computed in bulk.

    def ask(self, query: str, *, is_later_page: bool = False) -> "Question":
        """Start embedding the query, and return at once."""
        if not self.embedder or not self.embedder.space or self.embedder.activity:
            return Question(self, query, is_later_page, None, 0)
        # Counted from the oldest unanswered query, so a model that hangs delays only those that come first.
        deadline = self.embedder.busy_since + limits.MODEL_LOAD_WAIT_SECONDS
        return Question(self, query, is_later_page, self.embedder.embed_query(query), deadline)


@dataclass(frozen=True, slots=True)
class Question:
    _semantic: Semantic
    _text: str
    _is_later_page: bool
    _vector: Future[Vectors] | None
    _deadline: float

    def over(self, index: Index) -> Similarity:
        """Every level, through the resident FAISS index, which becomes this project's."""
        return self._over(index, files_only=False)

    def over_files(self, index: Index) -> Similarity:
        """The level `files` alone, straight from SQLite: a search of all projects must not swap the index."""
        return self._over(index, files_only=True)

    def _over(self, index: Index, files_only: bool) -> Similarity:
        embedder = self._semantic.embedder
        if not embedder:
            return Similarity()
        try:
            with _failing_softly():
                coverage, links = self._view(index, files_only)
                if not self._vector or not any(coverage.values()):
                    return Similarity(note=f"vectors: none yet{_hindrance(embedder) or self._pause}")
                residence = self._semantic.residence
                opened = {
                    level: residence.visiting(index, some) if files_only else residence.resident(index, level, some)
                    for level, some in links.items()
                }
                query = self._await(self._vector, embedder)
                usable = _usable(opened, coverage, query)
        except VectorsFailed as failure:
            return failure.instead
        except TimeoutError:
            return Similarity(note=f"vectors: not used{_hindrance(embedder) or ' (the model is still loading)'}")
        note = _progress_note(coverage)
        if note:
            note += _hindrance(embedder) or self._pause
        elif not all(vectors.searchable for vectors in opened.values()):
            note = "vectors: their index is being rebuilt"
        return Similarity(finished_level(coverage, USABLY_FINISHED), note, query, usable, coverage)

    @property
    def _pause(self) -> str:
        return " (paused on battery)" if self._semantic.is_paused() else ""

    def _view(self, index: Index, files_only: bool) -> "_View":
        """A later page sees the vectors that the first saw. Those that its hits have gained since would reorder it."""
        views, key = index.cached(_recent_views), (self._text, files_only, basis_of(index))
        if self._is_later_page and (view := views.get(key)):
            return view
        coverage = self._semantic.coverage(index)
        coverage = {"files": coverage["files"]} if files_only else coverage
        levels = [level for level, share in coverage.items() if share]
        if self._semantic.has_wished_bodies and "symbols" in levels:
            levels.append("bodies")
        view = coverage, {level: links_at(index, level) for level in levels}
        with _paging:
            views.pop(key, None)
            views[key] = view
            if len(views) > PAGED_QUERIES:
                del views[next(iter(views))]
        return view

    def _await(self, vector: Future[Vectors], embedder: Embedder) -> Vectors:
        # Asking may itself start a download, if the cache was emptied meanwhile.
        while not embedder.activity and (left := self._deadline - time.monotonic()) > 0:
            cancellation.check()
            try:
                return vector.result(min(left, 0.2))
            except TimeoutError:
                continue
        return vector.result(0)


_View = tuple[Coverage, Mapping[VectorLevel, VectorLinks]]


def _recent_views(_index: Index, _other: object) -> dict[object, _View]:
    return {}


def _usable(
    opened: Mapping[VectorLevel, StoredVectors], coverage: Coverage, query: Vectors
) -> dict[VectorLevel, StoredVectors | EstimatedBodies]:
    usable: dict[VectorLevel, StoredVectors | EstimatedBodies] = dict(opened)
    if {"symbols", "bodies"} <= opened.keys() and coverage.get("bodies", 0) < USABLY_FINISHED:
        usable["bodies"] = EstimatedBodies(opened["bodies"], opened["symbols"], query)
    return {level: vectors for level, vectors in usable.items() if len(vectors.links.ids)}


@contextlib.contextmanager
def _failing_softly() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise
    except (EmbeddingFailed, CodeContextError) as failure:
        raise VectorsFailed(str(failure)) from failure
    except Exception as error:
        log.exception("Searching vectors failed")
        raise VectorsFailed(f"They failed with {type(error).__name__}; the daemon's log has the details.") from error


def finished_level(coverage: Coverage, enough: float = 1) -> VectorLevel:
    finished: VectorLevel = "none"
    for level, share in coverage.items():
        if share < enough:
            break
        finished = level
    return finished


def _progress_note(coverage: Coverage) -> str:
    finished = finished_level(coverage)
    for level, share in coverage.items():
        if share < 1:
            return f"vectors: {'' if finished == 'none' else f'{finished} done, '}{level} {int(100 * share)}%"
    return ""


def _hindrance(embedder: Embedder) -> str:
    cause = embedder.activity or embedder.failure
    return cause and f" ({cause})"


def _shift(level: VectorLevel) -> int:
    return POSITION_BITS if level == "files" else 0


def _array(ids: Iterable[int]) -> Ids:
    return np.fromiter(ids, np.int64)
