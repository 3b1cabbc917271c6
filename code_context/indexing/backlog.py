"""The paths that one project still has to read or forget, edits first.

Each path carries the ticket of the freshness check that found it. An answer waits only for tickets up to its own,
so other clients' later writes cannot hold it back.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from typing import NamedTuple

# More changes at once than this are a checkout or a first index, not an edit.
MOST_EDITS = 200
BATCH_FILES = 64
BATCH_BYTES = 512 * 1024
# An answer waits for all of its edits, so they are dealt out more evenly.
EDIT_BATCH_BYTES = 128 * 1024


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
        self._taken: Counter[Task] = Counter()
        self._tickets: Counter[int | None] = Counter()
        # A path can be queued again while it is being read, and must count once.
        self._unfinished: Counter[str] = Counter()
        self._seen: set[str] = set()

    def __len__(self) -> int:
        return len(self._unfinished)

    @property
    def done(self) -> int:
        return len(self._seen) - len(self._unfinished)

    def owes(self, ticket: int) -> bool:
        return any(each is not None and each <= ticket for each in self._tickets)

    def owed(self, ticket: int) -> int:
        """How many paths an answer with this ticket lacks."""
        if not self.owes(ticket):
            return 0
        tasks = chain(self._edits.items(), self._bulk.items(), ((task.path, task.ticket) for task in self._taken))
        return len({path for path, each in tasks if each is not None and each <= ticket})

    def is_queued(self, path: str) -> bool:
        return path in self._edits or path in self._bulk

    def is_unwanted(self, path: str) -> bool:
        return path in self._unwanted

    def unsettled(self) -> set[str]:
        """The paths whose rows are about to change, so that their stamps prove nothing."""
        return {*self._edits, *self._bulk, *(task.path for task in self._taken)}

    def add(self, paths: Collection[str], wanted: Collection[str]) -> None:
        self.ticket += 1
        queue = self._edits if len(paths) <= MOST_EDITS else self._bulk
        for path in paths:
            (self._unwanted.discard if path in wanted else self._unwanted.add)(path)
            if path in self._bulk:
                queue[path] = self._bulk.pop(path)
            elif path not in self._edits:
                queue[path] = self.ticket
                self._count(path, self.ticket)

    def redo(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path not in self._redo:
                self._redo[path] = None
                self._count(path, None)

    def take(self, size_of: Callable[[str], int]) -> list[Task]:
        queue = self._edits or self._bulk or self._redo
        tasks: list[Task] = []
        size, most_bytes = 0, EDIT_BATCH_BYTES if self._edits else BATCH_BYTES
        while queue and len(tasks) < BATCH_FILES and size < most_bytes:
            path, ticket = queue.popitem(last=False)
            tasks.append(Task(path, ticket, path not in self._unwanted))
            size += size_of(path)
        self._taken.update(tasks)
        return tasks

    def finish(self, tasks: list[Task]) -> None:
        self._taken -= Counter(tasks)
        self._tickets -= Counter(task.ticket for task in tasks)
        for task in tasks:
            self._unfinished[task.path] -= 1
            if not self._unfinished[task.path]:
                del self._unfinished[task.path]

    def clear(self) -> None:
        for part in (self._edits, self._bulk, self._redo, self._unwanted, self._taken, self._tickets):
            part.clear()
        self._unfinished.clear()
        self._seen.clear()

    def _count(self, path: str, ticket: int | None) -> None:
        self._tickets[ticket] += 1
        self._unfinished[path] += 1
        self._seen.add(path)
