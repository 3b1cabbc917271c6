"""What a restore must not delete, expose or keep quiet about."""

import os
import threading
import time
from functools import partial

import pytest

from code_context import limits
from code_context.errors import InvalidArgument, NotFound, NotReady
from code_context.indexing.project import Project
from tests.support import commit, git, write_files
from tests.systems import needs_births

CONFIG = ".code-context.toml"
FILES = {"tax.py": "RATE = 1\n", ".gitignore": "local/\nmine.py\n"}


@pytest.fixture
def start(engine, root, trust):
    def checkpoint(files=()):
        trust()
        shop = engine.add(root, FILES | dict(files))
        engine.create_checkpoint(shop, "start")
        return shop

    return checkpoint


def statuses(changes):
    return {file.path: file.status for file in changes.files}


def replace(path, text):
    """As editors save: the file gets a new inode and a new birth."""
    write_files(path.parent, {"draft": text})
    (path.parent / "draft").replace(path)


def add_exclude(root, glob):
    (root / CONFIG).write_text(f'exclude = ["{glob}"]\n{(root / CONFIG).read_text()}')


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("mine.py", "IGNORED = 1\n"),
        ("local/deep/a.py", "IGNORED = 1\n"),
        ("large.py", "x" * (limits.FILE_BYTES + 1)),
        ("binary.py", b"\0"),
        ("env/a.py", "IN_AN_ENVIRONMENT = 1\n"),
    ],
    ids=lambda it: it[:20] if isinstance(it, str) else "",
)
def test_a_file_that_existed_unsaved_is_not_deleted(engine, root, start, path, content):
    shop = start({path: content, "env/pyvenv.cfg": ""})
    (root / "env/pyvenv.cfg").unlink()
    write_files(root, {".gitignore": "", "new.py": "NEW = 1\n"})
    replace(root / path, "EDITED = 1\n")
    assert statuses(engine.get_changes(shop, "start")) == {
        ".gitignore": "modified",
        "new.py": "added",
        path: "modified",
    }
    done = engine.restore_checkpoint(shop, "start", delete_added=True)
    assert (done.deleted, done.spared) == (["new.py"], [path])
    assert (root / path).read_text() == "EDITED = 1\n"
    assert f"may be older, so kept: {path}" in done.render()


@needs_births
def test_an_older_file_that_was_moved_in_is_not_deleted_but_a_renamed_saved_one_is(engine, root, start, tmp_path):
    write_files(tmp_path, {"outside.py": "OUTSIDE = 1\n"})
    shop = start({"local/a.py": "A = 1\n", "mine.py": "MINE = 1\n", "cart.py": "CART = 1\n"})
    moves = {
        "local/a.py": "a.py",
        "mine.py": "b.py",
        tmp_path / "outside.py": "c.py",
        "tax.py": "d.py",
        "cart.py": "e.py",
    }
    for old, new in moves.items():
        (root / old).rename(root / new)
    write_files(root, {"a.py": "A = 2\n", "e.py": "CART = 2\n"})
    done = engine.restore_checkpoint(shop, "start", delete_added=True)
    assert (done.spared, done.deleted) == (["a.py", "b.py", "c.py"], ["d.py", "e.py"])


def test_a_submodule_initialised_since_is_not_deleted(engine, root, start, tmp_path):
    library = commit(write_files(tmp_path / "library", {"lib.py": "LIB = 1\n"}))
    git(commit(root), "submodule", "add", "-q", library, "vendor/library")
    git(commit(root), "submodule", "deinit", "-q", "--all")
    shop = start()
    git(root, "submodule", "update", "-q", "--init")
    done = engine.restore_checkpoint(shop, "start", delete_added=True)
    assert (done.deleted, done.spared) == ([], ["vendor/library/lib.py"])


def test_files_that_a_sparse_checkout_gains_are_not_deleted_and_those_it_drops_are_no_change(engine, root, start):
    commit(write_files(root, {"web/a.py": "A = 1\n", "web/logo.png": b"\0", "api/b.py": "B = 1\n"}))
    git(root, "sparse-checkout", "set", "web")
    shop = start()
    git(root, "sparse-checkout", "set", "elsewhere")
    assert engine.get_changes(shop, "start").files == []
    git(root, "sparse-checkout", "disable")
    done = engine.restore_checkpoint(shop, "start", delete_added=True)
    assert (done.deleted, done.spared) == ([], ["api/b.py"])


def test_the_undo_that_holds_a_deleted_file_outlasts_the_pruning(engine, root, start, monkeypatch):
    monkeypatch.setattr(limits, "AUTOMATIC_CHECKPOINTS", 1)
    shop = start()
    write_files(root, {"new.py": "NEW = 1\n"})
    undo = engine.restore_checkpoint(shop, "start", delete_added=True).undo
    for days, names in ((0, 3), (0, 3), (limits.UNDO_DAYS + 1, 2)):
        write_files(root, {"tax.py": "RATE = 2\n"})
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", partial(float, time.time() + days * 24 * 3600))
            engine.restore_checkpoint(shop, "start")
        listed = [it.name for it in engine.list_checkpoints(shop).checkpoints]
        assert (len(listed), undo in listed) == (names, not days)


def test_a_restore_waits_for_the_index_or_does_nothing(engine, root, start, monkeypatch):
    def behind(project, *arguments, **options):
        return catch_up(project, *arguments, **options) + (0 if caught_up.is_set() else 1)

    shop, catch_up, caught_up = start(), Project.catch_up, threading.Event()
    write_files(root, {"tax.py": "RATE = 2\n", "new.py": "NEW = 1\n"})
    monkeypatch.setattr(Project, "catch_up", behind)
    with monkeypatch.context() as patch, pytest.raises(NotReady, match="nothing was restored"):
        patch.setattr(limits, "FIRST_INDEX_WAIT_SECONDS", 0)
        engine.restore_checkpoint(shop, "start", delete_added=True)
    assert (root / "tax.py").read_text() == "RATE = 2\n"
    threading.Timer(0.1, caught_up.set).start()
    assert engine.restore_checkpoint(shop, "start", delete_added=True).deleted == ["new.py"]


def test_changes_to_files_that_a_checkpoint_does_not_hold_are_told(engine, root, start):
    write_files(root, {"touched.png": b"\0"})
    (root / "link").symlink_to("tax.py")
    shop = start({"uv.lock": "a = 1\n", "logo.png": b"\0", ".env": "A=1\n", "mine.py": "A = 1\n"})
    os.utime(root / "touched.png")
    assert engine.restore_checkpoint(shop, "start").render() == "Nothing needed restoring."
    write_files(root, {"uv.lock": "a = 2\n", "new.png": b"\0", ".env": "A=2\n", "mine.py": "A = 2\n"})
    (root / "logo.png").unlink()
    (root / "link").unlink()
    (root / "link").symlink_to("new.py")
    changes = engine.get_changes(shop, "start")
    assert statuses(changes) == {"uv.lock": "modified", "logo.png": "deleted", "new.png": "added", "link": "modified"}
    done = engine.restore_checkpoint(shop, "start", delete_added=True)
    assert (done.not_covered, done.withheld, changes.withheld) == (["link", "logo.png", "new.png", "uv.lock"], 1, 1)
    assert done.render().startswith("No file was restored.\nstill different")
    assert ".env" not in done.render()
    with pytest.raises(NotFound, match="indexed files only"):
        engine.restore_checkpoint(shop, "start", ["uv.lock"])


def test_a_restore_onto_another_branch_says_so(engine, root, start):
    commit(root)
    shop = start()
    git(root, "checkout", "-q", "-b", "topic")
    commit(write_files(root, {"tax.py": "RATE = 2\n"}))
    [warning] = engine.restore_checkpoint(shop, "start").warnings
    assert "made on branch main at" in warning
    assert "this is branch topic at" in warning


def test_what_was_excluded_since_is_neither_touched_nor_exposed(engine, root, start):
    shop = start({"clients/list.py": "CLIENTS = []\n"})
    write_files(root, {"clients/list.py": "CLIENTS = ['Acme']\n", "tax.py": "RATE = 2\n"})
    add_exclude(root, "clients")
    done = engine.restore_checkpoint(shop, "start")
    assert (done.overwritten, done.withheld) == (["tax.py"], 1)
    assert "was left as it is" in done.render()
    assert "Acme" in (root / "clients/list.py").read_text()
    assert not engine.find_symbol(shop, "CLIENTS").symbols
    assert "served again" in engine.restore_checkpoint(shop, "start", [CONFIG]).render()
    assert engine.find_symbol(shop, "CLIENTS").symbols


def test_an_undo_takes_back_the_exclude_that_its_restore_brought(engine, root, trust):
    trust()
    open_to_all = (root / CONFIG).read_text()
    add_exclude(root, "docs")
    engine.create_checkpoint(shop := engine.add(root, FILES), "start")
    write_files(root, {CONFIG: open_to_all})
    engine.restore_checkpoint(shop, engine.restore_checkpoint(shop, "start").undo)
    assert (root / CONFIG).read_text() == open_to_all


def test_a_broken_configuration_does_not_block_the_restore_that_mends_it(engine, root, start):
    shop = start()
    write_files(root, {CONFIG: "[commands", "tax.py": "RATE = 2\n", "new.py": "NEW = 1\n"})
    with pytest.raises(InvalidArgument):
        engine.run_validation(shop, "test")
    done = engine.restore_checkpoint(shop, "start", delete_added=True)
    assert (done.overwritten, done.deleted, done.trusted) == ([CONFIG, "tax.py"], [], True)
    assert "restore again" in done.render()
    assert engine.restore_checkpoint(shop, "start", delete_added=True).deleted == ["new.py"]


def test_a_subfolders_configuration_is_respected_and_mended_too(engine, root, start):
    inner = f"clients/{CONFIG}"
    shop = start({"clients/list.py": "CLIENTS = []\n", inner: "# Nothing yet\n"})
    write_files(root, {inner: 'exclude = ["list.py"]\n', "clients/list.py": "CLIENTS = ['Acme']\n"})
    assert f"{inner} was left as it is" in engine.restore_checkpoint(shop, "start").render()
    assert not engine.find_symbol(shop, "CLIENTS").symbols
    write_files(root, {inner: "exclude = ["})
    done = engine.restore_checkpoint(shop, "start")
    assert (done.overwritten, done.withheld, "Restore again" in done.render()) == ([inner], 1, True)
    assert engine.restore_checkpoint(shop, "start").overwritten == ["clients/list.py"]
