"""What the workspace tools share for as long as the daemon lives. Wiring only."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from code_context.errors import Conflict
from code_context.indexing.parsers import Parsers
from code_context.workspace.stores.checkpoints import CheckpointStore
from code_context.workspace.stores.notes import NoteStore
from code_context.workspace.stores.trust import TrustStore


class Workspace:
    def __init__(self, home: Path, parsers: Parsers) -> None:
        self.parsers = parsers
        self.notes = NoteStore(home)
        self.checkpoints = CheckpointStore(home)
        self.trust = TrustStore(home)
        self._lock = threading.Lock()
        self._busy: dict[Path, str] = {}

    @contextlib.contextmanager
    def occupying(self, root: Path, activity: str) -> Iterator[None]:
        """One restore or command at a time in a folder: two would spoil each other's files."""
        with self._lock:
            if root in self._busy:
                raise Conflict(f"{self._busy[root]} is still running in {root}. Ask again when it has ended.")
            self._busy[root] = activity
        try:
            yield
        finally:
            del self._busy[root]

    def close(self) -> None:
        for store in (self.notes, self.checkpoints, self.trust):
            store.close()
