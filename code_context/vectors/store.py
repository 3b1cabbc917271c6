"""The vectors of all projects, each stored once under a hash of what was embedded and how.

So a second worktree, or a branch switched back to, finds its vectors already here.
"""

import contextlib
import hashlib
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias, TypeVar

import apsw
import numpy as np
import numpy.typing as npt

from code_context.errors import IndexFailed
from code_context.store.database import DamagedDatabase, Database, Schema

T = TypeVar("T")
Ids: TypeAlias = npt.NDArray[np.int64]
Rows: TypeAlias = npt.NDArray[np.float32]
log = logging.getLogger(__name__)

BATCH = 4096

FORMAT_1 = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY) STRICT, WITHOUT ROWID;
INSERT INTO meta VALUES ('epoch', lower(hex(randomblob(8))));

-- Little-endian float32, of unit length.
CREATE TABLE vectors (id INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE, vector BLOB NOT NULL);

-- When a vector was first found to serve no project, in seconds since 1970.
CREATE TABLE unused (key INTEGER PRIMARY KEY, since REAL NOT NULL);
"""

_LISTED = "SELECT value FROM json_each(?)"


def vector_key(*parts: str) -> int:
    """64 bits: among ten million vectors, the odds of one collision are three in a million."""
    return int.from_bytes(hashlib.blake2b("\0".join(parts).encode(), digest_size=8).digest(), signed=True)


def batches(count: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, count, BATCH))


class VectorStore:
    """A damaged file is replaced by an empty one, under a new epoch: all of it can be computed again."""

    def __init__(self, home: Path, dimensions: int) -> None:
        self.dimensions = dimensions
        self._database = Database(home / "vectors.sqlite3", Schema((FORMAT_1,)))
        self._replacing = threading.Lock()
        self._replacements = 0

    @property
    def epoch(self) -> str:
        if not self._database.path.exists():
            # Open connections would go on using a file that was deleted.
            self._replace(self._replacements, unless_present=True)
        return str(self._read(lambda sql: sql.execute("SELECT value FROM meta WHERE name = 'epoch'").get))

    def claim(self, keys: list[int]) -> set[int]:
        """Those of the keys that are stored. They count as in use from now on."""
        listed = (json.dumps(keys),)

        def claim(sql: apsw.Connection) -> set[int]:
            sql.execute(f"DELETE FROM unused WHERE key IN ({_LISTED})", listed)
            return {key for (key,) in sql.execute(f"SELECT key FROM vectors WHERE key IN ({_LISTED})", listed)}

        return self._write(claim)

    def add(self, keys: list[int], vectors: Rows) -> None:
        rows = [(key, vector.astype("<f4").tobytes()) for key, vector in zip(keys, vectors, strict=True)]
        self._write(lambda sql: sql.executemany("INSERT OR IGNORE INTO vectors (key, vector) VALUES (?, ?)", rows))

    def fetch(self, keys: Ids) -> Rows:
        """One row per key, of NaN where the vector is missing or spoilt."""
        rows = np.full((len(keys), self.dimensions), np.nan, np.float32)
        select = (
            "SELECT wanted.key, vector FROM json_each(?) AS wanted JOIN vectors ON vectors.key = wanted.value "
            "WHERE typeof(vector) = 'blob' AND length(vector) = ?"
        )

        def fill(sql: apsw.Connection) -> None:
            for batch in batches(len(keys)):
                if found := sql.execute(select, (json.dumps(keys[batch].tolist()), 4 * self.dimensions)).fetchall():
                    places, blobs = zip(*found, strict=True)
                    rows[batch][list(places)] = np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), -1)

        self._read(fill)
        with np.errstate(all="ignore"):
            rows[~(np.abs(np.einsum("ij,ij->i", rows, rows) - 1) < 1e-3)] = np.nan
        return rows

    def lacking(self, keys: Ids) -> Ids:
        found = [keys[batch][np.isnan(self.fetch(keys[batch])[:, 0])] for batch in batches(len(keys))]
        return np.concatenate([keys[:0], *found])

    def discard(self, keys: Ids) -> None:
        delete = f"DELETE FROM vectors WHERE key IN ({_LISTED})"
        self._write(lambda sql: sql.execute(delete, (json.dumps(keys.tolist()),)))

    def collect(self, in_use: Ids, grace_seconds: float) -> int:
        """Drop the vectors that have been out of use for longer than the grace period, and return how many."""

        def keys_of(sql: apsw.Connection, table: str) -> Ids:
            return np.fromiter((key for (key,) in sql.execute(f"SELECT key FROM {table}")), np.int64)

        def collect(sql: apsw.Connection) -> int:
            now = time.time()
            spare = np.setdiff1d(keys_of(sql, "vectors"), in_use)
            marked = keys_of(sql, "unused")
            sql.executemany("DELETE FROM unused WHERE key = ?", ((int(key),) for key in np.setdiff1d(marked, spare)))
            sql.executemany(
                "INSERT INTO unused VALUES (?, ?)", ((int(key), now) for key in np.setdiff1d(spare, marked))
            )
            expired = (now - grace_seconds,)
            sql.execute("DELETE FROM vectors WHERE key IN (SELECT key FROM unused WHERE since <= ?)", expired)
            sql.execute("DELETE FROM unused WHERE since <= ?", expired)
            return sql.changes()

        return self._write(collect)

    def keep_only(self, keys: Ids) -> None:
        """Drop all others at once, and leave no trace of them in the file."""
        if not self._database.path.exists():
            return
        delete = f"DELETE FROM vectors WHERE key NOT IN ({_LISTED}); DELETE FROM unused"
        try:
            with self._database.write() as connection:
                connection.execute(delete, (json.dumps(keys.tolist()),))
            self._database.wipe_deleted()
        except (IndexFailed, apsw.SQLError) as error:
            log.warning("Starting %s afresh: %s", self._database.path, error)
            self._replace(self._replacements)

    def problems(self, repair: bool) -> list[str]:
        replacements = self._replacements
        problems = self._database.problems()
        if problems and repair:
            self._replace(replacements)
        return problems

    def close(self) -> None:
        self._database.close()

    def _read(self, work: Callable[[apsw.Connection], T]) -> T:
        return self._run(self._database.read, work)

    def _write(self, work: Callable[[apsw.Connection], T]) -> T:
        return self._run(self._database.write, work)

    def _run(
        self,
        transaction: Callable[[], contextlib.AbstractContextManager[apsw.Connection]],
        work: Callable[[apsw.Connection], T],
    ) -> T:
        replacements = self._replacements
        try:
            with transaction() as connection:
                return work(connection)
        # A file cut to nothing is a valid database, without our tables.
        except (DamagedDatabase, apsw.SQLError) as error:
            log.warning("Starting %s afresh: %s", self._database.path, error.__cause__ or error)
        self._replace(replacements)
        with transaction() as connection:
            return work(connection)

    def _replace(self, replacements: int, *, unless_present: bool = False) -> None:
        """Of several threads that find the same damage, only the first acts."""
        with self._replacing:
            if replacements == self._replacements and not (unless_present and self._database.path.exists()):
                self._database.erase()
                self._replacements += 1
