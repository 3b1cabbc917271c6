"""Stored formats: versions, migrations and snapshots."""

import contextlib

import apsw
import pytest

from code_context.errors import Conflict
from code_context.store.database import Database, Schema

FIRST = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')"
SECOND = "ALTER TABLE notes ADD COLUMN kind DEFAULT 'note'"


def rows(path, *steps):
    with contextlib.closing(Database(path, Schema(steps))) as database, database.read() as connection:
        return connection.execute("SELECT * FROM notes").fetchall()


def test_an_older_format_is_migrated_with_its_rows(tmp_path):
    rows(tmp_path / "db", FIRST)
    assert rows(tmp_path / "db", FIRST, SECOND) == [("kept", "note")]


def test_a_migration_that_fails_leaves_the_older_format_whole(tmp_path):
    rows(tmp_path / "db", FIRST)
    with pytest.raises(apsw.SQLError):
        rows(tmp_path / "db", FIRST, "DELETE FROM notes; SELECT nonsense")
    assert rows(tmp_path / "db", FIRST) == [("kept",)]


def test_a_newer_format_is_refused_and_left_untouched(tmp_path):
    rows(tmp_path / "db", FIRST, SECOND)
    before = (tmp_path / "db").read_bytes()
    with pytest.raises(Conflict, match="format 2"):
        rows(tmp_path / "db", FIRST)
    assert (tmp_path / "db").read_bytes() == before


def test_a_newer_index_is_not_rebuilt_even_on_request(new_engine, root):
    engine = new_engine()
    engine.index_project(project := engine.add(root, {"a.py": "x"}))
    path = engine.services.projects.find(project).database.path
    engine.close()
    with contextlib.closing(apsw.Connection(str(path))) as connection:
        connection.pragma("user_version", 99)
    before, engine = path.read_bytes(), new_engine()
    for attempt in (
        lambda: engine.index_project(project, force=True),
        lambda: engine.check_index(project, repair=True),
    ):
        with pytest.raises(Conflict, match="Upgrade"):
            attempt()
    assert path.read_bytes() == before


def test_a_cursor_left_unfinished_does_not_show_the_next_reader_an_old_snapshot(tmp_path):
    with contextlib.closing(Database(tmp_path / "db", Schema((FIRST + ", ('too')",)))) as database:
        with database.read() as connection:
            unfinished = connection.execute("SELECT * FROM notes")
            next(unfinished)
            with database.write() as writer:
                writer.execute("DELETE FROM notes")
        with database.read() as connection:
            assert connection.execute("SELECT * FROM notes").fetchall() == []
