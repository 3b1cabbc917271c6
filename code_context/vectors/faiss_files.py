"""One level of one project's vectors as a FAISS file: a cache of SQLite, never changed once written.

Its name says what it holds and gives its checksum, so a stale, cut or spoilt file is never parsed.
Files are read, not mapped: a mapped file that something cuts short would kill the daemon.
"""

import contextlib
import functools
import hashlib
import logging
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from code_context.platform.files import Look, look_at
from code_context.records import VectorLevel
from code_context.store.index import Index
from code_context.vectors.store import Ids, Rows, VectorStore, batches
from code_context.vectors.vector_links import VectorLinks, basis_of

FORMAT = 1

# Past this, 2 bits a dimension pick candidates, and exact vectors from SQLite rank them. That searches about as fast
# by now, and is a fourteenth of the size to load whenever the project changes.
LARGEST_EXACT_INDEX = 20_000
TRAINING_VECTORS = 4096


class VectorsMissing(Exception):
    """A project links to vectors that the store has lost."""


class ProjectGone(Exception):
    """The project was removed or reset, or the daemon is stopping."""


@dataclass(frozen=True, slots=True)
class FaissFile:
    path: Path
    newest_link: int
    count: int
    checksum: str

    @property
    def sound(self) -> bool:
        try:
            return _checksum(self.path, look_at(self.path)) == self.checksum
        except OSError:
            return False


class FaissIndex:
    """Safe to search from several threads. Rows are in order of id."""

    def __init__(self, file: FaissFile) -> None:
        faiss = _faiss()
        self.file = file
        # On Windows, FAISS cannot open a path that has letters outside the legacy code page.
        with file.path.open("rb") as stream:
            self._owner = faiss.read_index(faiss.PyCallbackIOReader(stream.read))
        self._rows = faiss.downcast_index(self._owner.index)
        self.ids: Ids = faiss.vector_to_array(self._owner.id_map)
        self.exact = isinstance(self._rows, faiss.IndexFlat)

    def search(self, query: Rows, count: int, allowed: npt.NDArray[np.bool_]) -> Ids:
        """The ids of the best of the allowed rows."""
        faiss = _faiss()
        if not (self.exact or _compressed_takes_selector()):
            return self._search_and_sift(query, count, allowed)
        bits = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
        _, rows = self._rows.search(query[np.newaxis], count, params=faiss.SearchParameters(sel=selector))
        ids: Ids = self.ids[rows[rows >= 0]]
        return ids

    def _search_and_sift(self, query: Rows, count: int, allowed: npt.NDArray[np.bool_]) -> Ids:
        """Ask for more and more of the best of all rows, until enough of them are allowed."""
        rows = np.flatnonzero(allowed)
        if len(rows) > count:
            asked, rows = count * len(allowed) // len(rows), rows[:0]
            while len(rows) < count and asked < 2 * len(allowed):
                asked *= 2
                _, (best,) = self._rows.search(query[np.newaxis], min(asked, len(allowed)))
                rows = best[(best >= 0) & allowed[best]][:count]
        ids: Ids = self.ids[rows]
        return ids

    def vectors(self, rows: Ids) -> Rows:
        """For an exact index only."""
        vectors: Rows = self._rows.reconstruct_batch(rows)
        return vectors


def name_prefix(index: Index, level: VectorLevel) -> str:
    """Shared by the files that can stand for this level of this index."""
    return f"{level}.{hashlib.sha256(f'{FORMAT} {index.epoch} {basis_of(index)}'.encode()).hexdigest()[:12]}"


def find_file(folder: Path, prefix: str) -> FaissFile | None:
    """The newest file under that prefix, sound or not."""
    files = []
    for path in folder.glob(f"{prefix}.*.faiss"):
        with contextlib.suppress(ValueError):
            _, _, newest_link, count, checksum, _ = path.name.split(".")
            files.append(FaissFile(path, int(newest_link), int(count), checksum))
    return max(files, key=lambda file: file.newest_link, default=None)


def load(file: FaissFile) -> FaissIndex | None:
    try:
        return FaissIndex(file) if file.sound else None
    except (OSError, RuntimeError):
        return None


def write_file(
    folder: Path, prefix: str, links: VectorLinks, store: VectorStore, cancelled: Callable[[], bool]
) -> None:
    """Build the index in batches, and put it in place of that level's other files."""

    def fetch(keys: Ids) -> Rows:
        if cancelled():
            raise ProjectGone
        vectors = store.fetch(keys)
        if np.isnan(vectors[:, 0]).any():
            raise VectorsMissing
        return vectors

    faiss, count = _faiss(), len(links.ids)
    faiss.omp_set_num_threads(1)
    form = "Flat" if count <= LARGEST_EXACT_INDEX else f"PQ{store.dimensions // 2}x4fs"
    index = faiss.index_factory(store.dimensions, f"IDMap,{form}", faiss.METRIC_INNER_PRODUCT)
    if not index.is_trained:
        index.train(fetch(links.keys[np.linspace(0, count - 1, TRAINING_VECTORS, dtype=np.int64)]))
    for batch in batches(count):
        index.add_with_ids(fetch(links.keys[batch]), np.ascontiguousarray(links.ids[batch]))
    content = faiss.serialize_index(index)
    path = folder / f"{prefix}.{links.newest}.{count}.{zlib.crc32(content):08x}.faiss"
    level = prefix.partition(".")[0]
    draft = folder / f"{level}.draft.faiss"
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    remove_files(folder, level, keep=path)


def remove_files(folder: Path, level: str, keep: Path | None = None) -> None:
    for path in folder.glob(f"{level}.*.faiss"):
        if path != keep:
            # Windows keeps one that is being read. It goes the next time.
            with contextlib.suppress(FileNotFoundError, PermissionError):
                path.unlink()


@functools.lru_cache(maxsize=1024)
def _checksum(path: Path, _look: Look) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


def _compressed_takes_selector() -> bool:
    """From 1.16 on. macOS 14 has no wheel that new."""
    return tuple(map(int, _faiss().__version__.split(".")[:2])) >= (1, 16)


@functools.cache
def _faiss() -> Any:
    """Imported on first need, which keeps it out of the daemon's start."""
    # Its loader reports each build that it tries and does not find, which reads like an error.
    logging.getLogger("faiss.loader").setLevel(logging.WARNING)
    import faiss

    return faiss
