"""Search one level of a project's vectors: its FAISS file, less what has gone since, plus what has come."""

import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
import numpy.typing as npt

from code_context.records import POSITION_BITS, VectorLevel
from code_context.store.index import Index
from code_context.vectors import faiss_files
from code_context.vectors.faiss_files import FaissFile, FaissIndex
from code_context.vectors.store import Ids, Rows, VectorStore, batches
from code_context.vectors.vector_links import VectorLinks

# Vectors held in memory beside the file. Any more cannot be found until the file is rebuilt, though they can be scored.
MOST_RECENT_VECTORS = 30_000
# What a compressed index nominates for exact ranking.
CANDIDATES_PER_RESULT = 3
FEWEST_CANDIDATES = 200
# The more vectors there are, the more lie within the compression's error of the best.
VECTORS_PER_CANDIDATE = 1000
_ROUNDING = 1e-6


class StoredVectors:
    """Reads from SQLite, and holds nothing. Ids are item ids."""

    def __init__(self, links: VectorLinks, store: VectorStore, on_loss: Callable[[], None]) -> None:
        self.links = links
        self._store = store
        self._on_loss = on_loss

    @property
    def searchable(self) -> bool:
        """Whether `nearest` sees every vector."""
        return True

    def cosines(self, query: Rows, ids: Ids) -> Rows:
        """NaN where an id has no vector."""
        cosines = np.full(len(ids), np.nan, np.float32)
        linked = np.flatnonzero(places_of(self.links.ids, ids) >= 0)
        for batch in batches(len(linked)):
            # Unlike a matrix product, this gives a row the same result whichever rows stand beside it.
            cosines[linked[batch]] = (self._vectors(ids[linked[batch]]) * query).sum(axis=1)
        return cosines

    def nearest(self, query: Rows, count: int, file_ids: Ids | None = None) -> Ids:
        """Best first; only from these files, if any are given."""
        candidates = self._candidates(query, count + 1, file_ids)
        return best_of(candidates, self.cosines(query, candidates), count)

    def _candidates(self, query: Rows, count: int, file_ids: Ids | None) -> Ids:
        return self.links.ids[_within(self.links.ids, file_ids)]

    def _vectors(self, ids: Ids) -> Rows:
        vectors = self._store.fetch(self.links.keys[places_of(self.links.ids, ids)])
        if np.isnan(vectors[:, 0]).any():
            self._on_loss()
        return vectors


class ResidentVectors(StoredVectors):
    """Never changed once made, so a search needs no lock."""

    def __init__(
        self,
        links: VectorLinks,
        store: VectorStore,
        on_loss: Callable[[], None],
        base: FaissIndex | None,
        previous: "ResidentVectors | None",
    ) -> None:
        super().__init__(links, store, on_loss)
        self.base = base
        base_ids = base.ids if base else links.ids[:0]
        self._live = places_of(links.ids, base_ids) >= 0
        recent = links.ids[places_of(base_ids, links.ids) < 0]
        self._whole = len(recent) <= MOST_RECENT_VECTORS
        self._recent_ids: Ids = recent[:MOST_RECENT_VECTORS]
        self._recent: Rows = previous._held(self._recent_ids) if previous else self._blank(len(self._recent_ids))
        self._fill(self._recent, self._recent_ids)

    @property
    def searchable(self) -> bool:
        return self._whole

    def _candidates(self, query: Rows, count: int, file_ids: Ids | None) -> Ids:
        allowed = np.flatnonzero(_within(self._recent_ids, file_ids))
        recent = self._recent_ids[allowed[np.argsort(-(self._recent @ query)[allowed], kind="stable")[:count]]]
        if not self.base:
            return recent
        candidates = max(FEWEST_CANDIDATES, CANDIDATES_PER_RESULT * count, len(self.base.ids) // VECTORS_PER_CANDIDATE)
        wanted = count if self.base.exact else candidates
        return np.concatenate([self.base.search(query, wanted, self._live & _within(self.base.ids, file_ids)), recent])

    def _vectors(self, ids: Ids) -> Rows:
        vectors = self._held(ids)
        self._fill(vectors, ids)
        return vectors

    def _held(self, ids: Ids) -> Rows:
        """The exact vectors that are in memory; NaN for the others."""
        vectors = self._blank(len(ids))
        places = places_of(self._recent_ids, ids)
        vectors[places >= 0] = self._recent[places[places >= 0]]
        if self.base and self.base.exact:
            places = places_of(self.base.ids, ids)
            vectors[places >= 0] = self.base.vectors(places[places >= 0])
        return vectors

    def _fill(self, vectors: Rows, ids: Ids) -> None:
        absent = np.flatnonzero(np.isnan(vectors[:, 0]))
        for batch in batches(len(absent)):
            vectors[absent[batch]] = super()._vectors(ids[absent[batch]])

    def _blank(self, count: int) -> Rows:
        return np.full((count, self._store.dimensions), np.nan, np.float32)


class Residence:
    """Keeps the levels of the project searched last in memory, and no other's."""

    def __init__(self, store: VectorStore, on_loss: Callable[[Path], None]) -> None:
        """`on_loss` is given a project's folder when vectors that it links to are missing from the store."""
        self._store = store
        self._on_loss = on_loss
        self._lock = threading.Lock()
        self._folder: Path | None = None
        self._levels: dict[VectorLevel, tuple[str, ResidentVectors]] = {}

    def resident(self, index: Index, level: VectorLevel, links: VectorLinks) -> ResidentVectors:
        prefix, folder = faiss_files.name_prefix(index, level), index.folder
        with self._lock:
            if folder != self._folder:
                self._folder, self._levels = folder, {}
            held_prefix, held = self._levels.get(level, ("", None))
            previous = held if held_prefix == prefix else None
            base = _newest_base(faiss_files.find_file(folder, prefix), previous.base if previous else None)
            if not previous or previous.links is not links or previous.base is not base:
                previous = ResidentVectors(links, self._store, lambda: self._on_loss(folder), base, previous)
                self._levels[level] = prefix, previous
            return previous

    def visiting(self, index: Index, links: VectorLinks) -> StoredVectors:
        folder = index.folder
        return StoredVectors(links, self._store, lambda: self._on_loss(folder))

    def evict(self, folder: Path) -> None:
        with self._lock:
            if folder == self._folder:
                self._folder, self._levels = None, {}


def best_of(candidates: Ids, cosines: Rows, count: int) -> Ids:
    cosines = np.nan_to_num(cosines, nan=-np.inf)
    best = np.lexsort((candidates, -cosines))
    # Only ids could split a tie for the last place, and they differ between two indexes of the same files.
    floor = cosines[best[count]] + _ROUNDING if len(best) > count else -np.inf
    return candidates[best[cosines[best] > floor]]


def _newest_base(file: FaissFile | None, held: FaissIndex | None) -> FaissIndex | None:
    return held if not file or (held and held.file == file) else faiss_files.load(file) or held


def places_of(ordered: Ids, wanted: Ids) -> Ids:
    """Where each wanted id is in `ordered`, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1, np.int64)
    places = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def _within(ids: Ids, file_ids: Ids | None) -> npt.NDArray[np.bool_]:
    return np.ones(len(ids), np.bool_) if file_ids is None else np.isin(ids >> POSITION_BITS, file_ids)
