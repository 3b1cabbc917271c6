"""Which of the shared vectors stand for a project's files and chunks.

A file is linked at a level once all of its vectors there are stored, or, where they are computed only on a wish, to
those that are. Links hold for one basis: the vector space, the store's epoch, the form of the passages, and which of
those two rules applies. Under any other they count for nothing.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import apsw
import numpy as np

from code_context.records import POSITION_BITS, Role, VectorLevel
from code_context.store.database import Database
from code_context.store.index import FileRow, Index
from code_context.vectors.store import Ids

_PAIR_BYTES = 16
_OWED = (
    "json_each(:roles) AS roles JOIN files ON files.role = roles.value "
    "WHERE NOT EXISTS (SELECT 1 FROM embedded WHERE file_id = files.id AND level = :level)"
)


@dataclass(frozen=True, slots=True)
class VectorLinks:
    """One level's links, in order of id. A file's own vector has the id of its first item."""

    ids: Ids
    keys: Ids
    newest: int = 0  # Of the rows that they were read from.
    generation: int = -1
    changes: int = -1
    basis: str = ""


NO_LINKS = VectorLinks(np.empty(0, np.int64), np.empty(0, np.int64))


def basis_of(index: Index) -> str:
    return str(index.meta.get("vector_basis", ""))


def changes_of(index: Index) -> int:
    """Rises whenever a link is made or dropped."""
    return int(index.meta.get("vector_changes", 0))


def computed_for(index: Index) -> int:
    return int(index.meta.get(_computed_name(index.epoch), 0))


def links_at(index: Index, level: VectorLevel) -> VectorLinks:
    """Reads only the rows that are new since the last call."""
    known = index.cached(_known_links)
    old = known.get(level, NO_LINKS)
    if (old.basis, old.generation, old.changes) == (basis_of(index), index.generation, changes_of(index)):
        return old
    if old.basis != basis_of(index) or old.generation > index.generation or old.changes > changes_of(index):
        old = NO_LINKS
    select = "SELECT file_id, pairs FROM embedded WHERE id > ? AND level = ?"
    rows = dict(index.connection.execute(select, (old.newest, level)))
    pairs = _pairs((blob,) for blob in rows.values())
    # A file's new row takes the place of its old one.
    kept = ~np.isin(old.ids >> POSITION_BITS, np.fromiter(rows, np.int64))
    ids, keys = np.concatenate([old.ids[kept], pairs[:, 0]]), np.concatenate([old.keys[kept], pairs[:, 1]])
    ids, places = np.unique(ids, return_index=True)
    keys = keys[places]
    if old is not NO_LINKS and old.generation != index.generation:
        live = np.isin(ids >> POSITION_BITS, np.fromiter(index.files, np.int64))
        ids, keys = ids[live], keys[live]
    newest = index.connection.execute("SELECT max(id) FROM embedded").get or 0
    known[level] = links = VectorLinks(
        ids, keys, max(newest, old.newest), index.generation, changes_of(index), basis_of(index)
    )
    return links


def linked_items(index: Index, level: VectorLevel, file_id: int) -> set[int] | None:
    """None while the file is owed."""
    select = "SELECT pairs FROM embedded WHERE file_id = ? AND level = ?"
    blob = index.connection.execute(select, (file_id, level)).get
    return None if blob is None else set(_pairs([(blob,)])[:, 0].tolist())


def count_links(index: Index, level: VectorLevel, after: int = 0) -> int:
    select = "SELECT total(length(pairs)) FROM embedded WHERE id > ? AND level = ?"
    return int(index.connection.execute(select, (after, level)).get) // _PAIR_BYTES


def all_keys(index: Index) -> Ids:
    return _pairs(index.connection.execute("SELECT pairs FROM embedded"))[:, 1].copy()


def files_using(index: Index, keys: Ids) -> Ids:
    pairs = _pairs(index.connection.execute("SELECT pairs FROM embedded"))
    return np.unique(pairs[np.isin(pairs[:, 1], keys), 0] >> POSITION_BITS)


def owed_files(index: Index, level: VectorLevel, roles: Sequence[Role], limit: int) -> list[FileRow]:
    """Files not yet linked, in the order of `roles`."""
    rows = index.connection.execute(
        f"SELECT files.id, files.path, language, role, line_count, problem FROM {_OWED} "
        "ORDER BY roles.key, files.path LIMIT :limit",
        {"roles": json.dumps(roles), "level": level, "limit": limit},
    )
    return list(map(FileRow._make, rows))


def count_lines(index: Index, level: VectorLevel, roles: Sequence[Role], most_per_file: int) -> tuple[int, int]:
    """The lines in files of these roles: those not yet linked, and all. Each file counts for one at least."""
    lines = "total(min(max(line_count, 1), :most))"
    owed, total = index.connection.execute(
        f"SELECT {lines} FROM {_OWED}; SELECT {lines} FROM files WHERE role IN (SELECT value FROM json_each(:roles))",
        {"roles": json.dumps(roles), "level": level, "most": most_per_file},
    ).get
    return int(owed), int(total)


def rebase(database: Database, basis: str) -> None:
    with database.write() as connection:
        connection.execute("DELETE FROM embedded; INSERT OR REPLACE INTO meta VALUES ('vector_basis', ?)", (basis,))
        _count(connection, "vector_changes", 1)


def link(
    database: Database,
    epoch: str,
    level: VectorLevel,
    keys_by_file: Mapping[int, Mapping[int, int]],
    computed: int,
) -> None:
    """Record each file's vector keys by item id. Files that have changed or gone meanwhile are left out."""
    with database.write() as connection:
        if connection.execute("SELECT value FROM meta WHERE name = 'epoch'").get != epoch:
            return
        connection.executemany(
            "INSERT OR REPLACE INTO embedded (file_id, level, pairs) SELECT id, ?, ? FROM files WHERE id = ?",
            [(level, np.array(list(keys.items()), "<i8").tobytes(), file) for file, keys in keys_by_file.items()],
        )
        _count(connection, "vector_changes", 1)
        _count(connection, _computed_name(epoch), computed)


def unlink(database: Database, file_ids: Ids) -> None:
    with database.write() as connection:
        connection.executemany("DELETE FROM embedded WHERE file_id = ?", [(int(file),) for file in file_ids])
        _count(connection, "vector_changes", 1)


def _pairs(rows: Iterable[tuple[bytes]]) -> Ids:
    return np.frombuffer(b"".join(blob for (blob,) in rows), "<i8").reshape(-1, 2)


def _known_links(_index: Index, other: dict[VectorLevel, VectorLinks] | None) -> dict[VectorLevel, VectorLinks]:
    # One table serves every generation, since each entry says which it is of.
    return {} if other is None else other


def _computed_name(epoch: str) -> str:
    # A worktree starts as a copy of its sibling's index, and must not inherit the count.
    return f"vectors_computed_{epoch}"


def _count(connection: apsw.Connection, name: str, more: int) -> None:
    connection.execute("INSERT INTO meta VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = value + ?2", (name, more))
