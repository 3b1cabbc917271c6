"""Give every file and chunk a place in flat arrays, so that a signal is one array and a score is their sum.

Places follow path and line. They are therefore the same in any two indexes of the same files, and they break ties.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from code_context.languages.catalogue import ALL_CONVENTIONS
from code_context.records import POSITION_BITS, ROLE_ORDER, item_id
from code_context.store import words
from code_context.store.index import FileRow, Index
from code_context.store.words import Integers

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

AMALGAM_LINES = 3000
AMALGAM_SHARE = 0.25
AMALGAM_PARTS = 4
_DECLARATION_SUFFIXES = tuple(suffix for each in ALL_CONVENTIONS for suffix in each.files.declaration_suffixes)


class Layout:
    def __init__(self, index: Index, other: "Layout | None") -> None:
        self.files: list[FileRow] = list(index.files.values())
        self.file_ids: Integers = np.fromiter(index.files, np.int64, len(self.files))
        self.roles = np.fromiter((ROLE_ORDER[file.role] for file in self.files), np.int8, len(self.files))
        self._by_id = np.argsort(self.file_ids)
        self._sorted_ids = self.file_ids[self._by_id]
        columns = self._read(index, other)
        owners = self.file_places(columns[0] >> POSITION_BITS)
        order = np.argsort(owners, kind="stable")
        self._columns: Integers = columns[:, order]
        self.chunk_ids, self.start_lines, self.lengths = self._columns
        self.file_of: Integers = owners[order]
        # A file's chunks have the places from its entry here up to the next.
        self.firsts: Integers = np.searchsorted(self.file_of, np.arange(len(self.files) + 1))
        self.chunk_counts: Integers = np.diff(self.firsts)
        self.is_source: Flags = self.roles == ROLE_ORDER["source"]
        self.share_of_source = self.chunk_counts[self.is_source].sum() / max(1, len(self.chunk_ids))
        self.file_lengths: Floats = self.sum_by_file(self.lengths)
        self.mean_length = max(1, self.lengths.sum() / max(1, len(self.lengths)))
        self.mean_file_length = max(1, self.lengths.sum() / max(1, len(self.files)))

    def file_places(self, file_ids: Integers) -> Integers:
        return self._by_id[np.searchsorted(self._sorted_ids, file_ids)]

    def file_place(self, file_id: int) -> int:
        return int(self._by_id[self._sorted_ids.searchsorted(file_id)])

    def chunk_places(self, chunk_ids: Integers) -> Integers:
        return self.firsts[self.file_places(chunk_ids >> POSITION_BITS)] + (chunk_ids & (item_id(1, 0) - 1))

    def chunks_of(self, file_place: int) -> slice:
        return slice(int(self.firsts[file_place]), int(self.firsts[file_place + 1]))

    def chunk_at(self, file_id: int, line: int) -> int | None:
        """The place of the chunk that holds a line, or is nearest above it; None in a file without chunks."""
        chunks = self.chunks_of(self.file_place(file_id))
        if chunks.start == chunks.stop:
            return None
        return int(chunks.start + max(0, self.start_lines[chunks].searchsorted(line, "right") - 1))

    def sum_by_file(self, values: Floats | Integers) -> Floats:
        return np.bincount(self.file_of, values, len(self.files)).astype(np.float64)

    def mean_of_best(self, places: Integers, values: Floats, count: int) -> Floats:
        """For each file, the mean of its `count` highest values. The places come best first."""
        owners = self.file_of[places]
        return np.bincount(owners, np.where(earlier_alike(owners) < count, values, 0), len(self.files)) / count

    @cached_property
    def depths(self) -> Integers:
        """How many folders deep each file lies, below most of the source."""
        depths = np.fromiter((file.path.count("/") for file in self.files), np.int64, len(self.files))
        of_source = depths[self.is_source]
        return np.maximum(0, depths - int(np.quantile(of_source, 0.05)) if len(of_source) else depths)

    @cached_property
    def folders(self) -> Integers:
        """For each file, a number that those in its folder share."""
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(it.path.rpartition("/")[0], len(numbers)) for it in self.files], np.int64)

    @cached_property
    def declarations(self) -> Flags:
        """The files that only describe code that stands elsewhere."""
        return np.array([file.path.endswith(_DECLARATION_SUFFIXES) for file in self.files], bool)

    @cached_property
    def amalgams(self) -> Flags:
        """The files that were made by joining others, as a library's single header is.

        Runs of their chunks have the same lengths as runs in several smaller files.
        """
        found, sizes = np.zeros(len(self.files), bool), self.chunk_counts
        is_source = self.is_source
        large = [it for it in np.flatnonzero(is_source & (sizes > 2)) if self.files[it].line_count >= AMALGAM_LINES]
        if large:
            run = [self.lengths[:-2], self.lengths[1:-1], self.lengths[2:], np.diff(self.start_lines)[:-1]]
            marks, owners = np.array([1, 1 << 12, 1 << 24, 1 << 36]) @ run, self.file_of[:-2]
            for place in large:
                own = np.unique(marks[owners == place])
                alike = np.isin(marks, own) & (is_source & (2 * sizes < sizes[place]))[owners]
                is_mostly_shared = len(np.unique(marks[alike])) >= AMALGAM_SHARE * sizes[place]
                found[place] = is_mostly_shared and len(np.unique(owners[alike])) >= AMALGAM_PARTS
        return found

    @cached_property
    def by_stem(self) -> dict[str, list[FileRow]]:
        """Files by their name up to its first dot."""
        found: dict[str, list[FileRow]] = {}
        for file in self.files:
            found.setdefault(file.path.rpartition("/")[2].partition(".")[0], []).append(file)
        return found

    def _read(self, index: Index, other: "Layout | None") -> Integers:
        newest = int(other.file_ids.max(initial=0)) if other else 0
        # An older snapshot can hold files that `other` has lost.
        if not other or not np.isin(self.file_ids[self.file_ids <= newest], other.file_ids).all():
            return words.chunk_columns(index, 0)
        kept = np.isin(other.file_ids, self.file_ids)[other.file_of]
        return np.hstack([other._columns[:, kept], words.chunk_columns(index, newest)])


def earlier_alike(values: Integers) -> Integers:
    """For each item, how many before it have the same value."""
    order = np.argsort(values, kind="stable")
    earlier = np.empty(len(values), np.int64)
    earlier[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return earlier


def highest(scores: Floats, count: int) -> Integers:
    """The places of the highest scores above 0, best first."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]
