"""Read one project's index as it stood at one moment.

Ids differ between two indexes of the same files. Break ties by path and line, never by id.
"""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import apsw

from code_context import cancellation
from code_context.records import POSITION_BITS, Role, id_range

T = TypeVar("T")

_SELECT_FILES = "SELECT id, path, language, role, line_count, problem FROM files"


class FileRow(NamedTuple):
    id: int
    path: str
    language: str
    role: Role
    line_count: int
    problem: str | None


class SymbolRow(NamedTuple):
    id: int
    key: int  # Survives edits elsewhere; a chunk id is made of it.
    name: str
    qualified_name: str
    kind: str
    line: int
    start_line: int
    end_line: int
    signature: str
    doc: str
    parent_id: int | None

    @property
    def file_id(self) -> int:
        return self.id >> POSITION_BITS


class ChunkRow(NamedTuple):
    id: int
    key: int
    start_line: int
    end_line: int
    symbol_id: int | None
    title: str
    word_count: int

    @property
    def file_id(self) -> int:
        return self.id >> POSITION_BITS


class Derived:
    """One value computed from an index, with the state that it was computed from."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.epoch = ""
        self.generation = -1
        self.value: Any = None


class Index:
    """Valid inside `ProjectDatabase.snapshot` and on one thread. Only `store` and `vectors` run SQL."""

    def __init__(self, connection: apsw.Connection, folder: Path, root: Path, derived: dict[object, Derived]) -> None:
        self.connection = connection
        self.folder = folder  # Where this project's cache files go.
        self.root = root  # The project's own folder.
        self.meta: dict[str, Any] = dict(connection.execute("SELECT name, value FROM meta"))
        self.epoch: str = self.meta["epoch"]  # Changes when the index starts afresh, and ids with it.
        self.generation: int = self.meta["generation"]  # Rises whenever a file is added, changed or removed.
        self.is_searchable = "complete" in self.meta  # Every file has been read at least once.
        self.lacks_uses = "lacks_uses" in self.meta  # Some wait for a second pass, so `store.facts` reads none.
        self._derived = derived
        self._used: dict[object, Any] = {}

    def cached(self, build: "Callable[[Index, T | None], T]") -> T:
        """Return `build(index, other)`, computed once per generation and shared between threads.

        `other` is the value for another generation, if one is at hand: reuse its parts, but leave it unchanged.
        The value outlives this snapshot, so it must not keep the index.
        """
        if build not in self._used:
            slot = self._derived.setdefault(build, Derived())
            with cancellation.holding(slot.lock):
                if (slot.epoch, slot.generation) != (self.epoch, self.generation):
                    slot.value = build(self, slot.value if slot.epoch == self.epoch else None)
                    slot.epoch, slot.generation = self.epoch, self.generation
                self._used[build] = slot.value
        value: T = self._used[build]
        return value

    def let_go(self) -> None:
        """A question's objects refer to each other, and would keep old tables until the next full collection."""
        self._used.clear()

    @property
    def files(self) -> Mapping[int, FileRow]:
        return self.cached(_files_by_id)

    @property
    def paths(self) -> Mapping[str, FileRow]:
        """Every file, in order of path."""
        return self.cached(_files_by_path)

    def file_at(self, path: str) -> FileRow | None:
        """As `paths.get`, without reading every file's row."""
        row = self.connection.execute(f"{_SELECT_FILES} WHERE path = ?", (path,)).get
        return FileRow(*row) if row else None

    def file_doc(self, file_id: int) -> str:
        return str(self.connection.execute("SELECT doc FROM files WHERE id = ?", (file_id,)).get)

    def legacy_encoding(self, file_id: int) -> str | None:
        encoding: str | None = self.connection.execute("SELECT legacy_encoding FROM files WHERE id = ?", (file_id,)).get
        return encoding

    def legacy_encodings(self) -> dict[str, str]:
        """By path, for the files that are neither ASCII nor Unicode."""
        select = "SELECT path, legacy_encoding FROM files WHERE legacy_encoding IS NOT NULL ORDER BY path"
        return dict(self.connection.execute(select))

    @property
    def error_lines(self) -> Mapping[int, str]:
        """For each file whose grammar met syntax errors and went on, their lines."""
        return self.cached(_error_lines)

    def zones(self, file_id: int) -> bytes | None:
        """Packed by `parsing.zones`. None unless the file's syntax was read."""
        data: bytes | None = self.connection.execute("SELECT data FROM zones WHERE file_id = ?", (file_id,)).get
        return data

    def text(self, file_id: int) -> str:
        return str(self.connection.execute("SELECT text FROM contents WHERE file_id = ?", (file_id,)).get)

    def utf8(self, file_id: int) -> bytes:
        select = "SELECT CAST(text AS BLOB) FROM contents WHERE file_id = ?"
        return bytes(self.connection.execute(select, (file_id,)).get)

    def lines(self, file_id: int) -> list[str]:
        """Line N is at position N - 1."""
        return self.text(file_id).removesuffix("\n").split("\n")

    def symbol(self, symbol_id: int) -> SymbolRow:
        return self._symbols("id = ?", symbol_id)[0]

    def symbols_in(self, file_id: int) -> list[SymbolRow]:
        return self._symbols("id BETWEEN ? AND ?", *id_range(file_id))

    def symbols_named(self, name: str) -> list[SymbolRow]:
        return self._symbols("name = ?", name)

    def symbols_named_any(self, names: list[str]) -> list[SymbolRow]:
        return self._symbols("name IN (SELECT value FROM json_each(?))", json.dumps(names))

    def symbols_with_key(self, key: int) -> list[SymbolRow]:
        return self._symbols("key = ?", key)

    def symbol_at(self, file_id: int, line: int) -> SymbolRow | None:
        """The innermost symbol that holds a line."""
        holders = self._symbols("id BETWEEN ? AND ? AND ? BETWEEN start_line AND end_line", *id_range(file_id), line)
        return min(reversed(holders), key=lambda symbol: symbol.end_line - symbol.start_line, default=None)

    def symbol_names(self) -> list[str]:
        return [name for (name,) in self.connection.execute("SELECT DISTINCT name FROM symbols ORDER BY name")]

    def chunk(self, chunk_id: int) -> ChunkRow:
        return self._chunks("id = ?", chunk_id)[0]

    def chunks_in(self, file_id: int) -> list[ChunkRow]:
        return self._chunks("id BETWEEN ? AND ?", *id_range(file_id))

    def chunks_with_key(self, key: int) -> list[ChunkRow]:
        return self._chunks("key = ?", key)

    def chunk_at(self, file_id: int, line: int) -> ChunkRow | None:
        """None only for a blank line."""
        found = self._chunks("id BETWEEN ? AND ? AND ? BETWEEN start_line AND end_line", *id_range(file_id), line)
        return found[0] if found else None

    def trigrams(self, file_ids: Iterable[int]) -> Iterator[tuple[int, bytes]]:
        return self.connection.executemany(
            "SELECT file_id, bits FROM trigrams WHERE file_id = ?", ((file_id,) for file_id in file_ids)
        )

    def counts(self) -> tuple[int, int, int]:
        """Files, chunks and symbols."""
        files, chunks, symbols = self.connection.execute(
            "SELECT count(*) FROM files; SELECT count(*) FROM chunks; SELECT count(*) FROM symbols"
        ).get
        return files, chunks, symbols

    def digest(self, file_id: int) -> bytes:
        return bytes(self.connection.execute("SELECT digest FROM files WHERE id = ?", (file_id,)).get)

    def digests(self) -> dict[str, bytes]:
        """`records.digest_of` each file's bytes."""
        return dict(self.connection.execute("SELECT path, digest FROM files"))

    def rejected(self) -> dict[str, str]:
        """The reason for each file that was opened and then skipped."""
        return dict(self.connection.execute("SELECT path, reason FROM rejected"))

    @property
    def rejections(self) -> int:
        """Rises with each change to `rejected`, which the generation does not."""
        return int(self.meta.get("rejections", 0))

    def _symbols(self, condition: str, *values: int | str) -> list[SymbolRow]:
        rows = self.connection.execute(f"SELECT * FROM symbols WHERE {condition} ORDER BY id", values)
        return list(map(SymbolRow._make, rows))

    def _chunks(self, condition: str, *values: int) -> list[ChunkRow]:
        rows = self.connection.execute(f"SELECT * FROM chunks WHERE {condition} ORDER BY id", values)
        return list(map(ChunkRow._make, rows))


def _files_by_id(index: Index, other: dict[int, FileRow] | None) -> dict[int, FileRow]:
    newest = max(other or (), default=0)
    live = [file_id for (file_id,) in index.connection.execute("SELECT id FROM files ORDER BY path")]
    rows = {
        **(other or {}),
        **{row[0]: FileRow(*row) for row in index.connection.execute(f"{_SELECT_FILES} WHERE id > ?", (newest,))},
    }
    # An older snapshot can hold files that `other` has lost.
    if not rows.keys() >= set(live):
        return _files_by_id(index, None)
    return {file_id: rows[file_id] for file_id in live}


def _error_lines(index: Index, _other: object) -> dict[int, str]:
    return dict(index.connection.execute("SELECT id, error_lines FROM files WHERE error_lines IS NOT NULL"))


def _files_by_path(index: Index, _other: object) -> dict[str, FileRow]:
    return {file.path: file for file in index.files.values()}
