"""The vectors that are wanted ahead of bulk work: those of recent hits, and of files that were just edited.

Wishes are held in memory only. One that a restart loses comes back when its code is asked about again.
"""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from code_context.records import POSITION_BITS, VectorLevel
from code_context.store.index import Index
from code_context.vectors.passages import Level

WISHED_HITS = 8
# Of each level. Older ones are forgotten, so a burst of questions leaves a minute or two of work and no more.
MOST_WISHES = 64
# More than this at once is a checkout or a formatter, and says nothing of what is being worked on.
MOST_EDITED_FILES = 20
# An edit to a longer file says too little of which of its bodies matter.
LONGEST_EDITED_FILE = 600


class Wish(NamedTuple):
    file_id: int
    chunk_id: int | None = None  # None for the whole file.


class Wishes:
    """One project's. Safe to use from several threads."""

    def __init__(self, levels: Sequence[Level]) -> None:
        self._levels = levels
        self._lock = threading.Lock()
        self._waiting: dict[VectorLevel, dict[Wish, None]] = {level.name: {} for level in levels}  # Newest last.
        self._epoch = ""
        self._generation = -1
        self._newest_file = 0

    def __bool__(self) -> bool:
        return any(self._waiting.values())

    def note_hits(self, index: Index, chunk_ids: Sequence[int]) -> None:
        """Best first."""
        with self._lock:
            self._follow(index)
            for chunk_id in reversed(chunk_ids[:WISHED_HITS]):
                file = index.files[chunk_id >> POSITION_BITS]
                for level in self._levels:
                    if file.role in level.roles:
                        self._add(level, Wish(file.id, chunk_id if level.by_chunk else None))

    def note_edits(self, index: Index) -> None:
        """A changed file gets a new id, so the edited ones are those past the highest seen before."""
        with self._lock:
            self._follow(index)
            if index.generation == self._generation:
                return
            self._generation = index.generation
            edited = [file for file in index.files.values() if file.id > self._newest_file]
            self._newest_file = max((file.id for file in edited), default=self._newest_file)
            for file in edited if len(edited) <= MOST_EDITED_FILES else ():
                for level in self._levels:
                    if file.role in level.roles and not (level.by_chunk and file.line_count > LONGEST_EDITED_FILE):
                        self._add(level, Wish(file.id))

    def first(self) -> tuple[Level, list[Wish]] | None:
        """The wishes at the coarsest level that has any, newest first."""
        with self._lock:
            for level in self._levels:
                if waiting := self._waiting[level.name]:
                    return level, list(reversed(waiting))
            return None

    def remove(self, level: Level, wishes: Sequence[Wish]) -> None:
        with self._lock:
            for wish in wishes:
                self._waiting[level.name].pop(wish, None)

    def _add(self, level: Level, wish: Wish) -> None:
        waiting = self._waiting[level.name]
        waiting.pop(wish, None)
        waiting[wish] = None
        if len(waiting) > MOST_WISHES:
            del waiting[next(iter(waiting))]

    def _follow(self, index: Index) -> None:
        """Ids mean nothing in an index that has started afresh, and none of its files counts as edited."""
        if index.epoch != self._epoch:
            self._epoch, self._generation, self._newest_file = (
                index.epoch,
                index.generation,
                max(index.files, default=0),
            )
            for waiting in self._waiting.values():
                waiting.clear()
