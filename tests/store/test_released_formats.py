"""Data folders as releases wrote them. The dumps in formats/ are never edited: users have such files."""

import contextlib
import shutil
from pathlib import Path

import apsw
import pytest

from code_context.errors import Untrusted
from code_context.store.registry import Registration
from tests.support import commit, write_files
from tests.vector_support import finished

FILES = {"tax.py": "def rate():\n    return 1\n", ".code-context.toml": '[commands]\ntest = ["true"]\n'}


def load_data_folder(dumps, home, root):
    project = home / "projects" / Registration("shop", root, False, None).folder_name
    project.mkdir(parents=True)
    for dump in dumps.glob("*.sql"):
        path = (project if dump.stem == "index" else home) / f"{dump.stem}.sqlite3"
        with contextlib.closing(apsw.Connection(str(path))) as connection:
            connection.execute(dump.read_text().replace("{root}", str(root))).fetchall()
    return home


@pytest.mark.parametrize("dumps", sorted(Path(__file__).with_name("formats").iterdir()), ids=lambda it: it.name)
def test_a_data_folder_keeps_its_projects_notes_checkpoints_and_trust(new_engine, root, tmp_path, dumps):
    home = load_data_folder(dumps, tmp_path / "home", write_files(root, FILES))
    engine = new_engine(home, embedder="hash", dimensions=128)
    assert [(it.project_id, it.state) for it in engine.list_projects().projects] == [("shop", "ready")]
    assert [it.path for it in engine.find_symbol("shop", "rate").symbols] == ["tax.py"]
    assert finished(engine, "shop").level == "bodies"
    assert engine.check_index("shop").problems == []

    [note] = engine.recall_notes("shop").notes
    assert (note.text, [it.state for it in note.anchors]) == ("Rates are flat.", ["current", "current"])
    assert engine.run_validation("shop", "test").passed

    assert engine.get_changes("shop", "start").files == []
    (root / "tax.py").unlink()
    assert engine.restore_checkpoint("shop", "start").recreated == ["tax.py"]
    assert (root / "tax.py").read_text() == FILES["tax.py"]


def stored_by_format_1(new_engine, root, tmp_path):
    engine = new_engine(load_data_folder(Path(__file__).with_name("formats") / "1", tmp_path / "home", root))
    engine.services.workspace.tidy([root])
    return engine


def kept_for(engine, folder):
    project = engine.add(folder)
    try:
        is_trusted = engine.run_validation(project, "test").passed
    except Untrusted:
        is_trusted = False
    return engine.recall_notes(project).total, len(engine.list_checkpoints(project).checkpoints), is_trusted


@pytest.mark.parametrize("has_git", [False, True])
def test_what_format_1_kept_by_path_follows_a_move_and_does_not_pass_to_a_stranger(new_engine, root, tmp_path, has_git):
    write_files(root, FILES)
    engine = stored_by_format_1(new_engine, commit(root) if has_git else root, tmp_path)
    moved = root.rename(root.with_name("moved"))
    write_files(root, {"posts.py": "POSTS = []\n", ".code-context.toml": FILES[".code-context.toml"]})
    assert engine.services.workspace.trust.last_run(moved, "test").passed
    assert (kept_for(engine, root), kept_for(engine, moved)) == ((0, 0, False), (1, 1, True))


@pytest.mark.parametrize("has_mount_point", [False, True])
def test_what_format_1_kept_waits_for_a_disk_that_is_away_at_the_upgrade(new_engine, root, tmp_path, has_mount_point):
    away = write_files(root, FILES).rename(root.with_name("away"))
    if has_mount_point:
        root.mkdir()
    engine = stored_by_format_1(new_engine, root, tmp_path)
    assert [it.name for it in engine.list_checkpoints("shop").checkpoints] == ["start"]
    shutil.rmtree(root, ignore_errors=True)
    assert kept_for(engine, commit(write_files(root, FILES | {"tax.py": "THEIRS = 1\n"}))) == (0, 0, False)
    shutil.rmtree(root)
    assert kept_for(engine, away.rename(root)) == (1, 1, True)


def test_a_checkpoint_of_format_1_deletes_nothing_since_it_cannot_know_what_existed(new_engine, root, tmp_path):
    engine = stored_by_format_1(new_engine, write_files(root, FILES | {"was_ignored.py": "A = 1\n"}), tmp_path)
    done = engine.restore_checkpoint("shop", "start", delete_added=True)
    assert (done.deleted, done.spared) == ([], ["was_ignored.py"])
    assert "earlier release" in done.render()
