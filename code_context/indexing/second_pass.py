"""Record the uses that a first index left for later, so that a search could be answered sooner.

It reads the stored text, not the disk, so the rows that it adds belong to the very file id that they are stored under.
"""

import time
from collections import deque
from concurrent import futures

from code_context.indexing.backlog import BATCH_BYTES, BATCH_FILES
from code_context.indexing.parsers import Parsers, UsesOrder
from code_context.records import FileUses
from code_context.store.project_database import ProjectDatabase

# An edit that arrives meanwhile waits this long for the job's attention.
_STEP_SECONDS = 0.02


class SecondPass:
    def __init__(self, database: ProjectDatabase, parsers: Parsers) -> None:
        self.started = time.monotonic()
        self.done, self.total = 0, database.count_without_uses()
        self.is_over = not self.total
        self._database, self._parsers = database, parsers
        self._sent: deque[tuple[list[str], futures.Future[list[FileUses | None]]]] = deque()
        self._last_file_id: int | None = 0  # None once all have been sent.

    def step(self) -> list[str]:
        """Store one batch, if it is ready. Return the paths that a parser failed on, which must be read anew."""
        while self._last_file_id is not None and len(self._sent) < self._parsers.batches_ahead(urgent=False):
            self._send(self._last_file_id)
        self.is_over = not self._sent
        if self.is_over or not futures.wait([self._sent[0][1]], _STEP_SECONDS).done:
            return []
        paths, reading = self._sent.popleft()
        self._database.add_uses(filter(None, reading.result()))
        self.done += len(paths)
        return [path for path, found in zip(paths, reading.result(), strict=True) if not found]

    def _send(self, after: int) -> None:
        orders = [UsesOrder(*row) for row in self._database.texts_without_uses(after, BATCH_FILES, BATCH_BYTES)]
        self._last_file_id = orders[-1].file_id if orders else None
        if orders:
            self._sent.append(([order.path for order in orders], self._parsers.record_uses(orders)))
