"""The folders that the user trusts, with the commands pinned for each and how each last ended."""

import json
from pathlib import Path
from typing import NamedTuple

from code_context.store.database import Database, Schema

FORMAT_1 = """
-- `commands` is a JSON object from each name to its arguments.
CREATE TABLE pins (root TEXT PRIMARY KEY, commands TEXT NOT NULL, timeout REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE runs (
    root TEXT NOT NULL,
    name TEXT NOT NULL,
    ended_at REAL NOT NULL,
    passed INTEGER NOT NULL,
    PRIMARY KEY (root, name)
) WITHOUT ROWID;
"""


class Pin(NamedTuple):
    commands: dict[str, list[str]]
    timeout: float


class LastRun(NamedTuple):
    ended_at: float
    passed: bool


class TrustStore(Database):
    def __init__(self, home: Path) -> None:
        super().__init__(home / "trust.sqlite3", Schema((FORMAT_1,), durable=True))

    def pinned(self, root: Path) -> Pin | None:
        with self.read() as connection:
            row = connection.execute("SELECT commands, timeout FROM pins WHERE root = ?", (str(root),)).get
        return Pin(json.loads(row[0]), row[1]) if row else None

    def pin(self, root: Path, pin: Pin) -> None:
        """Only the `trust` command calls this: nothing that the daemon serves may."""
        with self.write() as connection:
            connection.execute("DELETE FROM runs WHERE root = ?", (str(root),))
            row = (str(root), json.dumps(pin.commands), pin.timeout)
            connection.execute("INSERT OR REPLACE INTO pins VALUES (?, ?, ?)", row)

    def unpin(self, root: Path) -> None:
        with self.write() as connection:
            connection.execute("DELETE FROM pins WHERE root = ?", (str(root),))

    def last_run(self, root: Path, name: str) -> LastRun | None:
        with self.read() as connection:
            select = "SELECT ended_at, passed FROM runs WHERE root = ? AND name = ?"
            row = connection.execute(select, (str(root), name)).get
        return LastRun(row[0], bool(row[1])) if row else None

    def record_run(self, root: Path, name: str, run: LastRun) -> None:
        with self.write() as connection:
            connection.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", (str(root), name, *run))
