"""The notes of every repository. Paths here are relative to the repository's work tree, not to a project."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

from code_context.store.database import Database, Schema

NoteKind = Literal["note", "lesson", "feature"]

FORMAT_1 = """
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    repository TEXT NOT NULL,
    -- Where in the repository its project is: empty, or ending in "/".
    folder TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    created_at REAL NOT NULL,
    -- A JSON object with the fields of `Evidence`, or NULL.
    evidence TEXT
);
CREATE INDEX notes_by_repository ON notes (repository);
-- `digest` is of the code as it was when the note was written. `symbol` is NULL for a whole file, and for a
-- folder, whose path ends in "/".
CREATE TABLE anchors (note_id INTEGER NOT NULL, path TEXT NOT NULL, symbol TEXT, digest BLOB NOT NULL);
CREATE INDEX anchors_by_note ON anchors (note_id);
"""


class Anchor(NamedTuple):
    path: str
    symbol: str | None
    digest: bytes

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


class Evidence(NamedTuple):
    commit: str
    files: list[str]
    validation: str
    validated_at: float


class StoredNote(NamedTuple):
    id: int
    folder: str
    kind: NoteKind
    text: str
    created_at: float
    evidence: Evidence | None
    anchors: list[Anchor]


class NoteStore(Database):
    def __init__(self, home: Path) -> None:
        super().__init__(home / "notes.sqlite3", Schema((FORMAT_1,), durable=True))

    def save(self, repository: Path, note: StoredNote) -> int:
        """Replace the note of that id, or with an id of 0 add one. Return its id."""
        evidence = json.dumps(note.evidence._asdict()) if note.evidence else None
        row = (note.id or None, str(repository), note.folder, note.kind, note.text, note.created_at, evidence)
        with self.write() as connection:
            connection.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            number = connection.last_insert_rowid()
            connection.execute("DELETE FROM anchors WHERE note_id = ?", (number,))
            connection.executemany("INSERT INTO anchors VALUES (?, ?, ?, ?)", ((number, *it) for it in note.anchors))
        return number

    def all(self, repository: Path) -> list[StoredNote]:
        """The newest first."""
        anchors: dict[int, list[Anchor]] = defaultdict(list)
        with self.read() as connection:
            for number, *anchor in connection.execute(
                """SELECT id, path, symbol, digest FROM notes JOIN anchors ON note_id = id
                   WHERE repository = ? ORDER BY anchors.rowid""",
                (str(repository),),
            ):
                anchors[number].append(Anchor(*anchor))
            rows = connection.execute(
                "SELECT id, folder, kind, text, created_at, evidence FROM notes WHERE repository = ?"
                " ORDER BY created_at DESC, id DESC",
                (str(repository),),
            )
            return [
                StoredNote(number, folder, kind, text, time, proof and Evidence(**json.loads(proof)), anchors[number])
                for number, folder, kind, text, time, proof in rows
            ]

    def delete(self, note_id: int) -> None:
        with self.write() as connection:
            connection.execute(
                "DELETE FROM anchors WHERE note_id = :id; DELETE FROM notes WHERE id = :id", {"id": note_id}
            )
