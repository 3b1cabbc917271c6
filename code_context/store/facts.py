"""Read the packed facts and uses of an index. `facts` says what they hold."""

import json
from collections.abc import Iterable
from pathlib import Path

import apsw

from code_context.errors import NotReady
from code_context.facts.listings import KEY_MARK
from code_context.records import POSITION_BITS, id_range
from code_context.store.index import Index


class LacksUses(NotReady):
    """A call that began as a search has come to need uses, which a second pass is still recording."""

    def __init__(self, root: Path) -> None:
        super().__init__(
            f"The uses in {root} are still being recorded. Ask again; get_index_status shows the progress."
        )
        self.root = root


def _whole(index: Index) -> apsw.Connection:
    if index.lacks_uses:
        raise LacksUses(index.root)
    return index.connection


def facts_of(index: Index, file_id: int) -> bytes:
    data: bytes = _whole(index).execute("SELECT data FROM facts WHERE file_id = ?", (file_id,)).get
    return data


def listed_under(index: Index, key: str) -> dict[int, bytes]:
    """What each file lists under a name or another key."""
    return dict(_whole(index).execute("SELECT file_id, data FROM uses WHERE name = ?", (key,)))


def files_listing(index: Index, key: str) -> list[int]:
    select = f"SELECT id >> {POSITION_BITS} FROM uses WHERE name = ?"
    return [file_id for (file_id,) in _whole(index).execute(select, (key,))]


def first_listing(index: Index, key: str) -> int | None:
    file_id: int | None = (
        _whole(index).execute("SELECT min(id) >> ? FROM uses WHERE name = ?", (POSITION_BITS, key)).get
    )
    return file_id


def uses_in(index: Index, file_id: int) -> list[tuple[str, bytes]]:
    rows = _whole(index).execute("SELECT name, data FROM uses WHERE id BETWEEN ? AND ?", id_range(file_id))
    return [row for row in rows if not row[0].startswith(KEY_MARK)]


def keys_listed_after(index: Index, file_id: int) -> set[str]:
    """The keys of declarations in files that are newer than this one."""
    rows = _whole(index).execute("SELECT name FROM uses WHERE id > ?", (id_range(file_id)[1],))
    return {name for (name,) in rows if name.startswith(KEY_MARK)}


def file_counts(index: Index, names: Iterable[str]) -> dict[str, int]:
    select = "SELECT name, count(*) FROM uses WHERE name IN (SELECT value FROM json_each(?)) GROUP BY name"
    return dict(_whole(index).execute(select, (json.dumps(list(names)),)))
