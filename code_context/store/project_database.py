"""One project's index on disk: snapshots for readers, and each file replaced as a whole."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import apsw

from code_context.records import FileEntry, FileOutcome, FileUses, id_range
from code_context.store.database import Database
from code_context.store.index import Derived, Index
from code_context.store.schema import LATE_INDEXES, PROJECT_SCHEMA

_TABLES_BY_FILE = ("contents", "trigrams", "facts", "zones", "embedded")
_TABLES_BY_ITEM = ("symbols", "chunks", "uses")

_LACKS_USES = "NOT EXISTS (SELECT 1 FROM facts WHERE file_id = id)"
_SECOND_PASS_DUE = "SELECT 1 FROM meta WHERE name = 'lacks_uses'"
_IS_CURRENT = "extractor IN (SELECT value FROM json_each(?))"


class ProjectDatabase(Database):
    def __init__(self, folder: Path, root: Path) -> None:
        super().__init__(folder / "index.sqlite3", PROJECT_SCHEMA)
        self.folder, self._root = folder, root
        self._derived: dict[object, Derived] = {}

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[Index]:
        with self.read() as connection:
            index = Index(connection, self.folder, self._root, self._derived)
            try:
                yield index
            finally:
                index.let_go()

    def release(self) -> None:
        super().release()
        self._derived.clear()

    @property
    def complete(self) -> bool:
        """Whether every file has been indexed at least once, its uses included."""
        with self.snapshot() as index:
            return index.is_searchable and not index.lacks_uses

    @property
    def is_empty(self) -> bool:
        with self.read() as connection:
            return not connection.execute("SELECT EXISTS (SELECT 1 FROM files)").get

    def all_paths(self) -> list[str]:
        with self.read() as connection:
            return [path for (path,) in connection.execute("SELECT path FROM files")]

    def is_all_by(self, extractors: Sequence[str]) -> bool:
        with self.read() as connection:
            select = f"SELECT EXISTS (SELECT 1 FROM files WHERE NOT {_IS_CURRENT})"
            return not connection.execute(select, (json.dumps(extractors),)).get

    def begin_first_index(self) -> None:
        """Kept up row by row, a large project's indexes would have most of their pages rewritten by every batch."""
        with self.write() as connection:
            for name in LATE_INDEXES:
                connection.execute(f"DROP INDEX IF EXISTS {name}")

    def mark_searchable(self) -> None:
        with self.write(sorts_on_disk=True) as connection:
            lacks_uses = connection.execute(_SECOND_PASS_DUE).get
            _create_indexes(connection, LATE_INDEXES.keys() - ({"uses_by_name"} if lacks_uses else set()))
            connection.execute("INSERT OR IGNORE INTO meta VALUES ('complete', 1)")

    def count_without_uses(self) -> int:
        with self.read() as connection:
            return int(connection.execute(f"SELECT count(*) FROM files WHERE {_LACKS_USES}").get)

    def texts_without_uses(self, after_file_id: int, most_files: int, most_bytes: int) -> list[tuple[int, str, str]]:
        """The id, path and text of the next few files that a second pass has to read."""
        found, size = [], 0
        with self.snapshot() as index:
            select = f"SELECT id, path FROM files WHERE id > ? AND {_LACKS_USES} ORDER BY id LIMIT ?"
            for file_id, path in index.connection.execute(select, (after_file_id, most_files)):
                if size < most_bytes:
                    found.append((file_id, path, text := index.text(file_id)))
                    size += len(text)
        return found

    def add_uses(self, files: Iterable[FileUses]) -> None:
        """The generation stays as it is: nothing can have been derived from uses while any were lacking."""
        with self.write() as connection:
            for file in files:
                # It may have been changed or deleted meanwhile.
                if connection.execute(f"SELECT 1 FROM files WHERE id = ? AND {_LACKS_USES}", (file.file_id,)).get:
                    _insert_rows(connection, {"facts": [(file.file_id, file.facts)], "uses": file.uses})

    def mark_uses_recorded(self) -> None:
        with self.write(sorts_on_disk=True) as connection:
            _create_indexes(connection, LATE_INDEXES)
            connection.execute("DELETE FROM meta WHERE name = 'lacks_uses'")

    def start_from(self, sibling: "ProjectDatabase") -> None:
        """Become a copy of another checkout's index, still to be compared with this one's files."""
        self.copy_from(sibling)
        with self.write() as connection:
            connection.execute(
                "DELETE FROM meta WHERE name = 'complete';"
                "UPDATE meta SET value = lower(hex(randomblob(8))) WHERE name = 'epoch'"
            )

    def stamps(self, extractors: Sequence[str]) -> dict[str, int]:
        """How each known path looked on disk when it was read; 0, which matches nothing, if by another extractor."""
        with self.read() as connection:
            return dict(
                connection.execute(
                    f"SELECT path, iif({_IS_CURRENT}, stamp, 0) FROM files UNION ALL SELECT path, stamp FROM rejected",
                    (json.dumps(extractors),),
                )
            )

    def digests(self, paths: Iterable[str], extractors: Sequence[str]) -> dict[str, bytes]:
        with self.read() as connection:
            select = f"SELECT path, digest FROM files WHERE path = ? AND {_IS_CURRENT}"
            current = json.dumps(extractors)
            return dict(connection.executemany(select, ((path, current) for path in paths)))

    def paths_with_problems(self, beginnings: Sequence[str]) -> set[str]:
        with self.read() as connection:
            rows = connection.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL")
            return {path for path, problem in rows if problem.startswith(tuple(beginnings))}

    @property
    def device(self) -> int | None:
        """The one that the project's folder was last seen on."""
        with self.snapshot() as index:
            return index.meta.get("device")

    def note_device(self, device: int) -> None:
        if device != self.device:
            with self.write() as connection:
                connection.execute("INSERT OR REPLACE INTO meta VALUES ('device', ?)", (device,))

    def last_file_id(self) -> int:
        with self.read() as connection:
            return int(connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'files'").get or 0)

    def apply(self, outcomes: Iterable[FileOutcome]) -> bool:
        """Store the outcomes in one transaction. Return whether any answer can have changed."""
        return self._commit(outcomes)

    def drop(self, paths: Iterable[str]) -> None:
        self._commit(FileOutcome(path, None) for path in paths)

    def _commit(self, outcomes: Iterable[FileOutcome]) -> bool:
        changed = False
        with self.write() as connection:
            for outcome in outcomes:
                changed |= _apply(connection, outcome)
            if changed:
                connection.execute("UPDATE meta SET value = value + 1 WHERE name = 'generation'")
        return changed

    def wipe_deleted(self) -> None:
        with self.write() as connection:
            # The word index only marks a chunk as deleted, and keeps its words until it is merged.
            connection.execute("INSERT INTO chunk_words (chunk_words) VALUES ('optimize')")
        super().wipe_deleted()

    def problems(self) -> list[str]:
        if damage := super().problems():
            return damage
        with self.read() as connection:
            return [problem for problem, query in _INCONSISTENCIES.items() if connection.execute(query).fetchall()]


_INCONSISTENCIES = {
    "a file has lost its text": "SELECT id FROM files EXCEPT SELECT file_id FROM contents",
    "a file has lost its trigrams": "SELECT id FROM files EXCEPT SELECT file_id FROM trigrams",
    "a file has lost its facts": f"SELECT id FROM files WHERE {_LACKS_USES} AND NOT EXISTS ({_SECOND_PASS_DUE})",
    "a symbol belongs to no file": "SELECT id >> 20 FROM symbols EXCEPT SELECT id FROM files",
    "a chunk belongs to no file": "SELECT id >> 20 FROM chunks EXCEPT SELECT id FROM files",
    "a chunk has lost its symbol": "SELECT symbol_id FROM chunks WHERE symbol_id EXCEPT SELECT id FROM symbols",
    "a chunk is missing from the word index": "SELECT id FROM chunks EXCEPT SELECT rowid FROM chunk_words",
    "the word index holds a chunk that is gone": "SELECT rowid FROM chunk_words EXCEPT SELECT id FROM chunks",
}


def _create_indexes(connection: apsw.Connection, names: Iterable[str]) -> None:
    """These are the only sorts that could outgrow memory."""
    for name in sorted(names):
        connection.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {LATE_INDEXES[name]}")


def _apply(connection: apsw.Connection, outcome: FileOutcome) -> bool:
    path, stamp = outcome.path, outcome.stamp
    if stamp is not None and not outcome.entry and not outcome.skip_reason:
        connection.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, path))
        return False
    old_id = connection.execute("SELECT id FROM files WHERE path = ?", (path,)).get
    if old_id:
        _delete(connection, old_id)
    connection.execute("DELETE FROM rejected WHERE path = ?", (path,))
    if outcome.skip_reason or connection.changes():
        connection.execute("INSERT INTO meta VALUES ('rejections', 1) ON CONFLICT DO UPDATE SET value = value + 1")
    if outcome.entry:
        _insert(connection, outcome.entry)
    elif outcome.skip_reason:
        connection.execute("INSERT INTO rejected VALUES (?, ?, ?)", (path, stamp, outcome.skip_reason))
    return bool(old_id or outcome.entry)


def _delete(connection: apsw.Connection, file_id: int) -> None:
    items = id_range(file_id)
    connection.execute("DELETE FROM chunk_words WHERE rowid IN (SELECT id FROM chunks WHERE id BETWEEN ? AND ?)", items)
    for table in _TABLES_BY_ITEM:
        connection.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", items)
    for table in _TABLES_BY_FILE:
        connection.execute(f"DELETE FROM {table} WHERE file_id = ?", (file_id,))
    connection.execute("DELETE FROM files WHERE id = ?", (file_id,))


def _insert(connection: apsw.Connection, entry: FileEntry) -> None:
    file_id = entry.file[0]
    if entry.facts is None:
        connection.execute("INSERT OR IGNORE INTO meta VALUES ('lacks_uses', 1)")
    rows_by_target: dict[str, list[tuple[object, ...]]] = {
        "files": [entry.file],
        "contents": [(file_id, entry.text)],
        "trigrams": [(file_id, entry.trigrams)],
        "facts": [] if entry.facts is None else [(file_id, entry.facts)],
        "zones": [(file_id, entry.zones)] if entry.zones else [],
        "symbols": entry.symbols,
        "chunks": entry.chunks,
        "chunk_words (rowid, tokens)": entry.words,
        "uses": entry.uses,
    }
    _insert_rows(connection, rows_by_target)


def _insert_rows(connection: apsw.Connection, rows_by_target: dict[str, list[tuple[object, ...]]]) -> None:
    for target, rows in rows_by_target.items():
        if rows:
            connection.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * len(rows[0]))})", rows)
