"""Read the packed facts and uses of an index. `facts` says what they hold."""

import json
from collections.abc import Iterable

from code_context.facts.listings import KEY_MARK
from code_context.records import POSITION_BITS, id_range
from code_context.store.index import Index


def facts_of(index: Index, file_id: int) -> bytes:
    data: bytes = index.connection.execute("SELECT data FROM facts WHERE file_id = ?", (file_id,)).get
    return data


def listed_under(index: Index, key: str) -> dict[int, bytes]:
    """What each file lists under a name or another key."""
    return dict(index.connection.execute("SELECT file_id, data FROM uses WHERE name = ?", (key,)))


def files_listing(index: Index, key: str) -> list[int]:
    select = f"SELECT id >> {POSITION_BITS} FROM uses WHERE name = ?"
    return [file_id for (file_id,) in index.connection.execute(select, (key,))]


def first_listing(index: Index, key: str) -> int | None:
    file_id: int | None = index.connection.execute(
        "SELECT min(id) >> ? FROM uses WHERE name = ?", (POSITION_BITS, key)
    ).get
    return file_id


def uses_in(index: Index, file_id: int) -> list[tuple[str, bytes]]:
    rows = index.connection.execute("SELECT name, data FROM uses WHERE id BETWEEN ? AND ?", id_range(file_id))
    return [row for row in rows if not row[0].startswith(KEY_MARK)]


def keys_listed_after(index: Index, file_id: int) -> set[str]:
    """The keys of declarations in files that are newer than this one."""
    rows = index.connection.execute("SELECT name FROM uses WHERE id > ?", (id_range(file_id)[1],))
    return {name for (name,) in rows if name.startswith(KEY_MARK)}


def file_counts(index: Index, names: Iterable[str]) -> dict[str, int]:
    select = "SELECT name, count(*) FROM uses WHERE name IN (SELECT value FROM json_each(?)) GROUP BY name"
    return dict(index.connection.execute(select, (json.dumps(list(names)),)))
