"""What the workspace tools share for as long as the daemon lives. Wiring only."""

import contextlib
import logging
import threading
from collections.abc import Collection, Iterator
from pathlib import Path

from code_context.errors import CodeContextError, Conflict
from code_context.indexing.parsers import Parsers
from code_context.workspace import retention
from code_context.workspace.stores.checkpoints import CheckpointStore
from code_context.workspace.stores.notes import NoteStore
from code_context.workspace.stores.owned import OwnedStore
from code_context.workspace.stores.trust import TrustStore

log = logging.getLogger(__name__)


class Workspace:
    def __init__(self, home: Path, parsers: Parsers) -> None:
        self.home, self.parsers = home, parsers
        self.notes = NoteStore(home)
        self.checkpoints = CheckpointStore(home)
        self.trust = TrustStore(home)
        self.stores: tuple[OwnedStore, ...] = (self.notes, self.checkpoints, self.trust)
        self._lock = threading.Lock()
        self._busy: dict[Path, str] = {}

    @contextlib.contextmanager
    def occupying(self, root: Path, activity: str) -> Iterator[None]:
        """One restore, rename or command at a time in a folder: two would spoil each other's files."""
        with self._lock:
            if root in self._busy:
                raise Conflict(f"{self._busy[root]} is still running in {root}. Ask again when it has ended.")
            self._busy[root] = activity
        try:
            yield
        finally:
            del self._busy[root]

    def tidy(self, roots: Collection[Path]) -> None:
        """For now and then, with the folders of all projects. Trouble with one store does not hold up the others."""
        for store in self.stores:
            try:
                store.revisit(roots)
                if store is self.checkpoints:
                    retention.collect(self.checkpoints)
            except CodeContextError as error:
                log.warning("Cannot look after the %s: %s", store.holds, error)

    def close(self) -> None:
        for store in self.stores:
            store.close()
