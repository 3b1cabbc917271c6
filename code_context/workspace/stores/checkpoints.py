"""Checkpoints of every project, with each content stored once. One transaction writes a checkpoint, or none of it."""

import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import apsw

from code_context import limits
from code_context.errors import Conflict
from code_context.records import digest_of
from code_context.store.database import DamagedDatabase, Database, Schema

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


class Checkpoint(NamedTuple):
    id: int
    name: str
    automatic: bool  # Made by a restore, and holding only the paths that it touched.
    created_at: float
    file_count: int


class Entry(NamedTuple):
    digest: bytes | None
    mode: int


ABSENT = Entry(None, 0)


class SavedFile(NamedTuple):
    path: str
    data: bytes | None
    mode: int


class CheckpointStore(Database):
    def __init__(self, home: Path) -> None:
        super().__init__(home / "checkpoints.sqlite3", Schema((FORMAT_1,), durable=True))

    def all(self, root: Path) -> list[Checkpoint]:
        """The newest first."""
        with self.read() as connection:
            return _checkpoints(connection, root)

    def named(self, root: Path, name: str) -> Checkpoint | None:
        return next((each for each in self.all(root) if each.name == name), None)

    def entries(self, checkpoint: Checkpoint) -> dict[str, Entry]:
        with self.read() as connection:
            rows = connection.execute(
                "SELECT path, digest, mode FROM entries WHERE checkpoint_id = ?", (checkpoint.id,)
            )
            return {path: Entry(digest, mode) for path, digest, mode in rows}

    def content(self, digest: bytes) -> bytes:
        with self.read() as connection:
            stored = connection.execute("SELECT data FROM contents WHERE digest = ?", (digest,)).get
        if stored is None:
            raise Conflict("The checkpoint was deleted meanwhile. list_checkpoints names the others.")
        try:
            return zlib.decompress(stored)
        except zlib.error as error:
            raise DamagedDatabase(self.path, error) from error

    def save(self, root: Path, name: str | None, files: Iterable[SavedFile]) -> Checkpoint:
        """Without a name, the checkpoint is automatic. `files` is read one at a time; if it raises, nothing is kept."""
        with self.write() as connection:
            if any(each.name == name for each in _checkpoints(connection, root)):
                raise Conflict(f"A checkpoint is called {name} already, and is never overwritten. Choose another name.")
            number = 1 + (connection.execute("SELECT seq FROM sqlite_sequence").get or 0)
            count = 0
            for path, data, mode in files:
                digest = None if data is None else _store(connection, data)
                connection.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", (number, path, digest, mode))
                count += 1
            checkpoint = Checkpoint(number, name or f"{AUTOMATIC_PREFIX}{number}", not name, time.time(), count)
            connection.execute(
                "INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, ?)", (number, str(root), *checkpoint[1:])
            )
        return checkpoint

    def prune(self, root: Path) -> None:
        """Drop the oldest automatic checkpoints."""
        with self.write() as connection:
            automatic = [each for each in _checkpoints(connection, root) if each.automatic]
            for checkpoint in automatic[limits.AUTOMATIC_CHECKPOINTS :]:
                _delete(connection, checkpoint)

    def delete(self, checkpoint: Checkpoint) -> None:
        with self.write() as connection:
            _delete(connection, checkpoint)


def _delete(connection: apsw.Connection, checkpoint: Checkpoint) -> None:
    """With it go the contents that no other holds."""
    connection.execute(
        """DELETE FROM contents WHERE digest IN (SELECT digest FROM entries WHERE checkpoint_id = :id)
             AND NOT EXISTS (SELECT 1 FROM entries WHERE digest = contents.digest AND checkpoint_id != :id);
           DELETE FROM entries WHERE checkpoint_id = :id;
           DELETE FROM checkpoints WHERE id = :id""",
        {"id": checkpoint.id},
    )


def _checkpoints(connection: apsw.Connection, root: Path) -> list[Checkpoint]:
    select = "SELECT id, name, automatic, created_at, file_count FROM checkpoints WHERE root = ? ORDER BY id DESC"
    return list(map(Checkpoint._make, connection.execute(select, (str(root),))))


def _store(connection: apsw.Connection, data: bytes) -> bytes:
    digest = digest_of(data)
    if not connection.execute("SELECT 1 FROM contents WHERE digest = ?", (digest,)).get:
        connection.execute("INSERT INTO contents VALUES (?, ?)", (digest, zlib.compress(data, 1)))
    return digest
