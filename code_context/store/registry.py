"""The list of projects. It is users' data: no rebuild or repair touches it."""

import hashlib
import logging
import shutil
from pathlib import Path
from typing import NamedTuple

import apsw

from code_context.store.database import DamagedDatabase, Database, Schema

log = logging.getLogger(__name__)

DAMAGED_NAME = "registry.damaged"

FORMAT_1 = """
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    -- Registered because an agent named a path in it, not by request.
    automatic INTEGER NOT NULL,
    -- The git folder that all worktrees of its repository share, or NULL.
    repository TEXT
) WITHOUT ROWID;
"""


class Registration(NamedTuple):
    id: str
    root: Path
    automatic: bool
    repository: Path | None

    @property
    def folder_name(self) -> str:
        """Its folder under `projects/`. Ids will not do: some file systems ignore case."""
        return hashlib.sha256(bytes(self.root)).hexdigest()[:16]


class Registry(Database):
    def __init__(self, home: Path) -> None:
        super().__init__(home / "registry.sqlite3", Schema((FORMAT_1,), durable=True))

    def all(self) -> list[Registration]:
        with self.read() as connection:
            rows = connection.execute("SELECT id, path, automatic, repository FROM projects ORDER BY id")
            return [
                Registration(name, Path(root), bool(automatic), Path(repository) if repository else None)
                for name, root, automatic, repository in rows
            ]

    def all_or_start_afresh(self) -> list[Registration]:
        """Damage here must not keep the daemon from starting. A project that is named again finds its index."""
        try:
            return self.all()
        except (DamagedDatabase, apsw.SQLError) as error:
            self.release()
            kept = self.path.with_name(DAMAGED_NAME)
            shutil.copyfile(self.path, kept)
            self.erase()
            log.error(
                "The list of projects is damaged (%s), and starts empty. It is kept as %s",
                error.__cause__ or error,
                kept,
            )
            return []

    def save(self, entry: Registration) -> None:
        with self.write() as connection:
            row = (entry.id, str(entry.root), entry.automatic, entry.repository and str(entry.repository))
            connection.execute("INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?)", row)

    def remove(self, project_id: str) -> None:
        with self.write() as connection:
            connection.execute("DELETE FROM projects WHERE id = ?", (project_id,))
