"""Tell the files that came after a checkpoint from those that may have been there, unsaved, all along."""

import os
from collections.abc import Mapping
from pathlib import Path

from code_context.platform.births import birth_of
from code_context.records import digest_of
from code_context.workspace.coverage import is_at_or_under, way_to
from code_context.workspace.project_files import Found
from code_context.workspace.stores.checkpoints import Checkpoint, Entry, Trace, storable_inode


class Provenance:
    def __init__(
        self, root: Path, checkpoint: Checkpoint, entries: Mapping[str, Entry], left_out: Mapping[str, Trace | None]
    ) -> None:
        self._root, self._checkpoint, self._left_out = root, checkpoint, left_out
        self._digests = {entry.digest for entry in entries.values()}
        self._inodes = {entry.inode for entry in entries.values()}
        self._folders = {place for path in entries for place in way_to(path)}

    def is_certainly_added(self, path: str, found: Found) -> bool:
        """For a path that the checkpoint does not hold."""
        if not self._checkpoint.is_surveyed or is_at_or_under(path, self._left_out):
            return False
        # The files of a submodule that was initialised since are new on the disk alone.
        if any(place not in self._folders and os.path.lexists(self._root / place / ".git") for place in way_to(path)):
            return False
        return not self.is_older_and_unsaved(path, found)

    def is_older_and_unsaved(self, path: str, found: Found) -> bool:
        """Such a file was moved here, from an ignored path or from outside the project."""
        if digest_of(found.data) in self._digests:
            return False
        moment, born = self._checkpoint.created_at * 10**9, birth_of(self._root / path)
        if born is not None and born <= moment:
            return storable_inode(found.identity.inode) not in self._inodes
        return found.identity.written_at <= moment
