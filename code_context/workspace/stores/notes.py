"""The notes of every repository. Paths here are relative to the repository's work tree, not to a project."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

from code_context.workspace.stores.owned import LISTED, OWNERS, OwnedStore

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
FORMAT_2 = f"""{OWNERS}
ALTER TABLE notes RENAME COLUMN repository TO owner;
INSERT INTO owners (key, path) SELECT DISTINCT owner, owner FROM notes;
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


class NoteStore(OwnedStore):
    holds = "notes"

    def __init__(self, home: Path) -> None:
        super().__init__(home / "notes.sqlite3", (FORMAT_1, FORMAT_2))

    def save(self, repository: Path, note: StoredNote) -> int:
        """Replace the note of that id, or with an id of 0 add one. Return its id."""
        evidence = json.dumps(note.evidence._asdict()) if note.evidence else None
        with self.write_as(repository) as (connection, keys):
            # A forebear's note stays its own.
            select = f"SELECT owner FROM notes WHERE id = ? AND owner IN {LISTED}"
            owner = connection.execute(select, (note.id, json.dumps(keys))).get or keys[0]
            row = (note.id or None, owner, note.folder, note.kind, note.text, note.created_at, evidence)
            connection.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            number = connection.last_insert_rowid()
            connection.execute("DELETE FROM anchors WHERE note_id = ?", (number,))
            connection.executemany("INSERT INTO anchors VALUES (?, ?, ?, ?)", ((number, *it) for it in note.anchors))
        return number

    def all(self, repository: Path) -> list[StoredNote]:
        """The newest first."""
        anchors: dict[int, list[Anchor]] = defaultdict(list)
        if not (keys := self.keys(repository)):
            return []
        with self.read() as connection:
            for number, *anchor in connection.execute(
                f"""SELECT id, path, symbol, digest FROM notes JOIN anchors ON note_id = id
                    WHERE owner IN {LISTED} ORDER BY anchors.rowid""",
                (json.dumps(keys),),
            ):
                anchors[number].append(Anchor(*anchor))
            rows = connection.execute(
                f"SELECT id, folder, kind, text, created_at, evidence FROM notes WHERE owner IN {LISTED}"
                " ORDER BY created_at DESC, id DESC",
                (json.dumps(keys),),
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

    def _check_rows(self) -> None:
        with self.read() as connection:
            connection.execute("SELECT text, json(evidence) FROM notes; SELECT * FROM anchors").fetchall()
