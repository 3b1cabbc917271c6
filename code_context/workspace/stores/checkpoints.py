"""Checkpoints of every project, with each content stored once. One transaction writes a checkpoint, or none of it."""

import contextlib
import json
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import apsw

from code_context import limits
from code_context.errors import Conflict
from code_context.records import digest_of
from code_context.store.database import DamagedDatabase
from code_context.workspace.stores.owned import LISTED, OWNERS, OwnedStore, Owner

AUTOMATIC_PREFIX = "undo-"

FORMAT_1 = """
CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    root TEXT NOT NULL,
    name TEXT NOT NULL,
    automatic INTEGER NOT NULL,
    created_at REAL NOT NULL,
    file_count INTEGER NOT NULL,
    UNIQUE (root, name)
);
-- A NULL digest records that there was no such file.
CREATE TABLE entries (
    checkpoint_id INTEGER NOT NULL,
    path TEXT NOT NULL,
    digest BLOB,
    mode INTEGER NOT NULL,
    PRIMARY KEY (checkpoint_id, path)
) WITHOUT ROWID;
CREATE INDEX entries_by_digest ON entries (digest);
-- `data` is compressed with zlib.
CREATE TABLE contents (digest BLOB PRIMARY KEY, data BLOB NOT NULL);
"""
FORMAT_2 = f"""{OWNERS}
ALTER TABLE checkpoints RENAME COLUMN root TO owner;
INSERT INTO owners (key, path) SELECT DISTINCT owner, owner FROM checkpoints;
-- Whether `left_out` is complete for it.
ALTER TABLE checkpoints ADD COLUMN is_surveyed INTEGER NOT NULL DEFAULT 0;
-- NULL without git. An empty branch is a detached HEAD.
ALTER TABLE checkpoints ADD COLUMN branch TEXT;
ALTER TABLE checkpoints ADD COLUMN head_commit TEXT;
-- Until when an automatic checkpoint is not pruned. Those of format 1 may hold files that were wrongly deleted.
ALTER TABLE checkpoints ADD COLUMN kept_until REAL NOT NULL DEFAULT 0;
UPDATE checkpoints SET kept_until = unixepoch('now', '+30 days') WHERE automatic;
ALTER TABLE entries ADD COLUMN inode INTEGER;
-- What existed and was not saved. `size` is NULL for a path whose changes are not followed, such as a folder.
CREATE TABLE left_out (
    checkpoint_id INTEGER NOT NULL,
    path TEXT NOT NULL,
    size INTEGER,
    written_at INTEGER,
    digest BLOB,
    PRIMARY KEY (checkpoint_id, path)
) WITHOUT ROWID;
"""


class Head(NamedTuple):
    branch: str
    commit: str


class Checkpoint(NamedTuple):
    id: int
    name: str
    automatic: bool  # Made by a restore or a rename, and holding only the paths that it touched.
    created_at: float  # Before its first file was read.
    file_count: int
    is_surveyed: bool
    head: Head | None


class Entry(NamedTuple):
    digest: bytes | None
    mode: int
    inode: int | None = None


ABSENT = Entry(None, 0)


class SavedFile(NamedTuple):
    path: str
    data: bytes | None
    mode: int
    inode: int | None = None


class Trace(NamedTuple):
    """Enough of a file that was not saved to see that it has changed."""

    size: int
    written_at: int  # In nanoseconds.
    digest: bytes | None


class CheckpointStore(OwnedStore):
    holds = "checkpoints"

    def __init__(self, home: Path) -> None:
        super().__init__(home / "checkpoints.sqlite3", (FORMAT_1, FORMAT_2))

    def all(self, root: Path) -> list[Checkpoint]:
        """The newest first."""
        keys = self.keys(root)
        with self.read() as connection:
            return _checkpoints(connection, keys)

    def named(self, root: Path, name: str) -> Checkpoint | None:
        return next((each for each in self.all(root) if each.name == name), None)

    def entries(self, checkpoint: Checkpoint) -> dict[str, Entry]:
        select = "SELECT path, digest, mode, inode FROM entries WHERE checkpoint_id = ?"
        with self.read() as connection:
            return {path: Entry(*rest) for path, *rest in connection.execute(select, (checkpoint.id,))}

    def left_out(self, checkpoint: Checkpoint) -> dict[str, Trace | None]:
        select = "SELECT path, size, written_at, digest FROM left_out WHERE checkpoint_id = ?"
        with self.read() as connection:
            rows = connection.execute(select, (checkpoint.id,))
            return {path: None if size is None else Trace(size, *rest) for path, size, *rest in rows}

    @contextlib.contextmanager
    def contents(self) -> Iterator[Callable[[bytes], bytes]]:
        """Gives a function from a digest to the bytes that were saved."""

        def content_of(digest: bytes) -> bytes:
            stored = connection.execute("SELECT data FROM contents WHERE digest = ?", (digest,)).get
            if stored is None:
                raise Conflict("The checkpoint was deleted meanwhile. list_checkpoints names the others.")
            return self._unpacked(digest, stored)

        with self._connection() as connection:
            yield content_of

    def was_saved_before(self, digest: bytes, checkpoint: Checkpoint) -> bool:
        with self.read() as connection:
            select = "SELECT 1 FROM entries WHERE digest = ? AND checkpoint_id < ? LIMIT 1"
            return bool(connection.execute(select, (digest, checkpoint.id)).get)

    def save(
        self,
        root: Path,
        name: str | None,
        files: Iterable[SavedFile],
        *,
        head: Head | None = None,
        left_out: Mapping[str, Trace | None] | None = None,
        lasting: bool = False,
    ) -> Checkpoint:
        """Without a name, the checkpoint is automatic; `lasting` then spares it from pruning for a while.

        `files` is read one at a time; if it raises, nothing is kept.
        """
        with self.write_as(root) as (connection, keys):
            if any(each.name == name for each in _checkpoints(connection, keys)):
                raise Conflict(f"A checkpoint is called {name} already, and is never overwritten. Choose another name.")
            number = 1 + (connection.execute("SELECT seq FROM sqlite_sequence").get or 0)
            started, count = time.time(), 0
            for path, data, mode, inode in files:
                digest = None if data is None else _store(connection, data)
                entry = (number, path, digest, mode, inode and storable_inode(inode))
                connection.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", entry)
                count += 1
            for path, trace in (left_out or {}).items():
                unsaved = (number, path, *(trace or (None, None, None)))
                connection.execute("INSERT INTO left_out VALUES (?, ?, ?, ?, ?)", unsaved)
            title = name or f"{AUTOMATIC_PREFIX}{number}"
            checkpoint = Checkpoint(number, title, not name, started, count, left_out is not None, head)
            kept_until = started + limits.UNDO_DAYS * 24 * 3600 if lasting else 0
            row = (number, keys[0], *checkpoint[1:-1], *(head or (None, None)), kept_until)
            connection.execute("INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return checkpoint

    def prune(self, root: Path) -> None:
        """Drop the oldest of the folder's own automatic checkpoints."""
        select = "SELECT id, kept_until FROM checkpoints WHERE owner = ? AND automatic ORDER BY id DESC"
        owner = self.keys(root)[0]
        with self.write() as connection:
            automatic: list[tuple[int, float]] = list(connection.execute(select, (owner,)))
            for number, kept_until in automatic[limits.AUTOMATIC_CHECKPOINTS :]:
                if kept_until <= time.time():
                    _delete(connection, number)

    def delete(self, checkpoint: Checkpoint) -> None:
        with self.write() as connection:
            _delete(connection, checkpoint.id)

    def set_missing_since(self, owner: Owner, moment: float | None) -> None:
        with self.write() as connection:
            connection.execute("UPDATE owners SET missing_since = ? WHERE key = ?", (moment, owner.key))

    def forget(self, owner: Owner) -> int:
        """Delete an owner with its checkpoints, unless it was seen meanwhile. Return how many there were."""
        with self.write() as connection:
            connection.execute("DELETE FROM owners WHERE key = ? AND seen_at = ?", (owner.key, owner.seen_at))
            checkpoints = _checkpoints(connection, [owner.key]) if connection.changes() else []
            for checkpoint in checkpoints:
                _delete(connection, checkpoint.id)
        return len(checkpoints)

    def _check_rows(self) -> None:
        with self.read() as connection:
            lost = "SELECT digest FROM entries WHERE digest IS NOT NULL EXCEPT SELECT digest FROM contents"
            if connection.execute(lost).fetchall():
                raise DamagedDatabase(self.path, "a saved file is missing")
            for digest, stored in connection.execute("SELECT digest, data FROM contents"):
                self._unpacked(digest, stored)

    def _unpacked(self, digest: bytes, stored: bytes) -> bytes:
        with contextlib.suppress(zlib.error, TypeError):
            if digest_of(data := zlib.decompress(stored)) == digest:
                return data
        raise DamagedDatabase(self.path, "a saved file is spoilt")


def storable_inode(inode: int) -> int:
    """SQLite's integers have a sign, and some file systems use all 64 bits."""
    return inode % 2**63


def _delete(connection: apsw.Connection, checkpoint_id: int) -> None:
    """With it go the contents that no other holds."""
    connection.execute(
        """DELETE FROM contents WHERE digest IN (SELECT digest FROM entries WHERE checkpoint_id = :id)
             AND NOT EXISTS (SELECT 1 FROM entries WHERE digest = contents.digest AND checkpoint_id != :id);
           DELETE FROM entries WHERE checkpoint_id = :id;
           DELETE FROM left_out WHERE checkpoint_id = :id;
           DELETE FROM checkpoints WHERE id = :id""",
        {"id": checkpoint_id},
    )


def _checkpoints(connection: apsw.Connection, keys: list[str]) -> list[Checkpoint]:
    select = f"""SELECT id, name, automatic, created_at, file_count, is_surveyed, branch, head_commit
                 FROM checkpoints WHERE owner IN {LISTED} ORDER BY id DESC"""
    return [
        Checkpoint._make((*fields, None if branch is None else Head(branch, commit)))
        for *fields, branch, commit in connection.execute(select, (json.dumps(keys),))
    ]


def _store(connection: apsw.Connection, data: bytes) -> bytes:
    digest = digest_of(data)
    if not connection.execute("SELECT 1 FROM contents WHERE digest = ?", (digest,)).get:
        connection.execute("INSERT INTO contents VALUES (?, ?)", (digest, zlib.compress(data, 1)))
    return digest
