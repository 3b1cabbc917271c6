"""The paths that one project still has to read or forget, edits first.

Each path carries the ticket of the freshness check that found it. An answer waits only for tickets up to its own,
so other clients' later writes cannot hold it back.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

# More changes at once than this are a checkout or a first index, not an edit.
MOST_EDITS = 200
BATCH_FILES = 64
BATCH_BYTES = 512 * 1024


class Task(NamedTuple):
    path: str
    ticket: int | None  # None if it is only being redone: its rows are right as they stand.
    wanted: bool  # False if it no longer belongs to the project, though it may still be on disk.


class Backlog:
    """Not thread-safe."""

    def __init__(self) -> None:
        self.ticket = 0
        self._edits: OrderedDict[str, int | None] = OrderedDict()
        self._bulk: OrderedDict[str, int | None] = OrderedDict()
        self._redo: OrderedDict[str, int | None] = OrderedDict()
        self._unwanted: set[str] = set()
        self._taken: Counter[str] = Counter()
        self._unfinished: Counter[int | None] = Counter()

    def __len__(self) -> int:
        return self._unfinished.total()

    def owed(self, ticket: int) -> int:
        return sum(count for each, count in self._unfinished.items() if each is not None and each <= ticket)

    def is_unwanted(self, path: str) -> bool:
        return path in self._unwanted

    def unsettled(self) -> set[str]:
        """The paths whose rows are about to change, so that their stamps prove nothing."""
        return {*self._edits, *self._bulk, *self._taken}

    def add(self, paths: Collection[str], wanted: Collection[str]) -> None:
        self.ticket += 1
        queue = self._edits if len(paths) <= MOST_EDITS else self._bulk
        for path in paths:
            (self._unwanted.discard if path in wanted else self._unwanted.add)(path)
            if path in self._bulk:
                queue[path] = self._bulk.pop(path)
            elif path not in self._edits:
                queue[path] = self.ticket
                self._unfinished[self.ticket] += 1

    def redo(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path not in self._redo:
                self._redo[path] = None
                self._unfinished[None] += 1

    def take(self, size_of: Callable[[str], int]) -> list[Task]:
        queue = self._edits or self._bulk or self._redo
        tasks: list[Task] = []
        size = 0
        while queue and len(tasks) < BATCH_FILES and size < BATCH_BYTES:
            path, ticket = queue.popitem(last=False)
            tasks.append(Task(path, ticket, path not in self._unwanted))
            size += size_of(path)
        self._taken.update(task.path for task in tasks)
        return tasks

    def finish(self, tasks: list[Task]) -> None:
        self._taken -= Counter(task.path for task in tasks)
        self._unfinished -= Counter(task.ticket for task in tasks)

    def clear(self) -> None:
        for part in (self._edits, self._bulk, self._redo, self._unwanted, self._taken, self._unfinished):
            part.clear()
