"""Checkpoints go when their folder is gone for good, and not when it is merely away."""

import shutil
import time
from types import SimpleNamespace

import pytest

from code_context import limits
from code_context.workspace import retention
from tests.support import commit, git, write_files

FILES = {"tax.py": "RATE = 1\n"}


@pytest.fixture
def engine(new_engine):
    return new_engine()


@pytest.fixture
def left_after(engine, monkeypatch):
    """The number of saved contents once the daemon has kept house now, and again that many days later."""

    def wait(days, roots=()):
        workspace = engine.services.workspace
        workspace.tidy(roots)
        with monkeypatch.context() as patch:
            patch.setattr(retention, "time", SimpleNamespace(time=lambda: time.time() + days * 24 * 3600))
            workspace.tidy(roots)
        with workspace.checkpoints.read() as connection:
            return connection.execute("SELECT count(*) FROM contents").get

    return wait


@pytest.fixture
def shop(engine, root):
    folder = commit(write_files(root / "disk/shop", FILES))
    engine.create_checkpoint(engine.add(folder), "start")
    return folder


def test_a_removed_worktree_loses_its_own_after_a_while(engine, shop, left_after):
    git(shop, "worktree", "add", "-q", work := shop.with_name("work"))
    engine.create_checkpoint(engine.add(work, {"new.py": "NEW = 1\n"}), "mine")
    git(shop, "worktree", "remove", "--force", work)
    assert [left_after(limits.REMOVED_WORKTREE_DAYS + more) for more in (-1, 1)] == [2, 1]
    assert [it.name for it in engine.list_checkpoints(str(shop)).checkpoints] == ["start"]


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_deleted_clone_loses_them_much_later_but_not_its_notes(engine, shop, left_after, is_replaced):
    engine.record_note(str(shop), "Rates are flat.")
    shutil.rmtree(shop)
    if is_replaced:
        commit(write_files(shop, {"posts.py": "POSTS = []\n"}))
    assert [left_after(limits.VANISHED_FOLDER_DAYS + more) for more in (-1, 1)] == [1, 0]
    with engine.services.workspace.notes.read() as connection:
        assert connection.execute("SELECT text FROM notes").get == "Rates are flat."


@pytest.mark.parametrize("is_the_mount_point", [False, True])
def test_an_unmounted_disk_is_no_deletion(engine, root, shop, left_after, is_the_mount_point):
    mount_point = shop if is_the_mount_point else shop.parent
    # Unmounting leaves another, empty folder at the path. The search for moved folders does not look into this one.
    away = mount_point.rename(root / "node_modules")
    mount_point.mkdir()
    assert left_after(10_000) == 1
    away.replace(mount_point)
    assert engine.get_changes(str(shop), "start").files == []


def test_a_move_that_nobody_asked_about_is_no_deletion(engine, shop, left_after):
    (shop.parent / "archive/2020").mkdir(parents=True)
    moved = shop.rename(shop.parent / "archive/2020/store")
    assert left_after(10_000) == 1
    assert engine.get_changes(str(moved), "start").files == []


def test_a_project_on_another_disk_keeps_what_it_inherited(engine, root, shop, left_after):
    moved = shutil.copytree(shop, root / "elsewhere")
    shutil.rmtree(shop)
    assert left_after(10_000, [moved]) == 1
    assert engine.get_changes(str(moved), "start").files == []
    shutil.rmtree(moved)
    assert left_after(10_000) == 0
