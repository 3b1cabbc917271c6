"""The folders that the user trusts, with the commands pinned for each and how each last ended."""

import json
from pathlib import Path
from typing import NamedTuple

from code_context.workspace.stores.owned import LISTED, OWNERS, OwnedStore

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
FORMAT_2 = f"""{OWNERS}
ALTER TABLE pins RENAME COLUMN root TO owner;
ALTER TABLE runs RENAME COLUMN root TO owner;
INSERT INTO owners (key, path) SELECT owner, owner FROM pins UNION SELECT owner, owner FROM runs;
"""


class Pin(NamedTuple):
    commands: dict[str, list[str]]
    timeout: float


class LastRun(NamedTuple):
    ended_at: float
    passed: bool


class TrustStore(OwnedStore):
    holds = "trust"
    is_strict = True

    def __init__(self, home: Path) -> None:
        super().__init__(home / "trust.sqlite3", (FORMAT_1, FORMAT_2))

    def pinned(self, root: Path) -> Pin | None:
        keys = self.keys(root)
        with self.read() as connection:
            for key in keys:
                if row := connection.execute("SELECT commands, timeout FROM pins WHERE owner = ?", (key,)).get:
                    return Pin(json.loads(row[0]), row[1])
        return None

    def pin(self, root: Path, pin: Pin) -> None:
        """Only the `trust` command calls this: nothing that the daemon serves may."""
        with self.write_as(root) as (connection, (owner, *_)):
            connection.execute("UPDATE owners SET forebears = '[]' WHERE key = ?", (owner,))
            connection.execute("DELETE FROM runs WHERE owner = ?", (owner,))
            row = (owner, json.dumps(pin.commands), pin.timeout)
            connection.execute("INSERT OR REPLACE INTO pins VALUES (?, ?, ?)", row)

    def unpin(self, root: Path) -> None:
        keys = json.dumps(self.keys(root))
        with self.write() as connection:
            connection.execute(f"DELETE FROM pins WHERE owner IN {LISTED}", (keys,))
            # A forebear that is back keeps its own trust, which must not return here when it goes again.
            connection.execute(f"UPDATE owners SET forebears = '[]' WHERE key IN {LISTED}", (keys,))

    def last_run(self, root: Path, name: str) -> LastRun | None:
        select = f"SELECT ended_at, passed FROM runs WHERE owner IN {LISTED} AND name = ? ORDER BY 1 DESC LIMIT 1"
        keys = json.dumps(self.keys(root))
        with self.read() as connection:
            row = connection.execute(select, (keys, name)).get
        return LastRun(row[0], bool(row[1])) if row else None

    def record_run(self, root: Path, name: str, run: LastRun) -> None:
        with self.write_as(root) as (connection, (owner, *_)):
            connection.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", (owner, name, *run))

    def _check_rows(self) -> None:
        with self.read() as connection:
            connection.execute("SELECT json(commands) FROM pins; SELECT * FROM runs").fetchall()
