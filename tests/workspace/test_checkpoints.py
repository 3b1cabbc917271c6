import errno
import os
import shutil
import stat
from types import SimpleNamespace

import pytest

from code_context import limits
from code_context.errors import Conflict, InvalidArgument, LimitExceeded, NotFound, Untrusted
from code_context.workspace import project_files
from tests.support import commit, write_files
from tests.systems import IS_WINDOWS, posix_only

FILES = {
    "run.sh": b"#!/bin/sh\necho hi",
    "src/crlf.py": b"\xef\xbb\xbfA = 1\r\n",
    "src/deep/latin.py": "# café\nB = 1\n".encode("latin-1"),
    "src/wide.py": "C = 1\n".encode("utf-16"),
    "src/empty.py": b"",
}


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return {str(path.relative_to(folder)): (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) for path in files}


@pytest.fixture
def shop(engine, root, trust):
    trust()
    shop = engine.add(root, FILES)
    (root / "run.sh").chmod(0o750)
    # Windows would keep the tests from deleting it.
    (root / "src/wide.py").chmod(0o644 if IS_WINDOWS else 0o444)
    engine.create_checkpoint(shop, "start")
    return shop


def test_a_checkpoint_touches_neither_files_nor_git_and_stores_content_once(new_engine, root):
    engine = new_engine()
    shop = engine.add(commit(write_files(root, {"a.py": "A = 1\n", "copy.py": "A = 1\n", "b.py": "B = 1\n"})))
    before = tree(root)
    assert [engine.create_checkpoint(shop, name).files for name in ("one", "zwei/ü")] == [3, 3]
    assert tree(root) == before
    assert [it.name for it in engine.list_checkpoints(shop).checkpoints] == ["zwei/ü", "one"]
    with engine.services.workspace.checkpoints.read() as connection:
        assert connection.execute("SELECT count(*) FROM contents").get == 2
    with pytest.raises(Untrusted):
        engine.restore_checkpoint(shop, "one")


@pytest.mark.parametrize(
    ("name", "error"),
    [("start", Conflict), ("undo-1", InvalidArgument), ("a\nb", InvalidArgument), ("x" * 101, LimitExceeded)],
)
def test_a_name_that_is_taken_or_unfit_is_refused(engine, shop, name, error):
    with pytest.raises(error):
        engine.create_checkpoint(shop, name)
    assert len(engine.list_checkpoints(shop).checkpoints) == 1


@pytest.mark.parametrize("delete_added", [False, True])
def test_a_restore_gives_exact_bytes_and_modes_and_can_be_undone(engine, root, shop, delete_added):
    saved = tree(root)
    shutil.rmtree(root / "src/deep")
    (root / "src/wide.py").unlink()
    (root / "run.sh").chmod(0o444 if IS_WINDOWS else 0o644)
    # What now stands at two of the paths is not indexed, and must be saved all the same.
    write_files(root, {"src/crlf.py": b"\0binary", "src/wide.py": b"x" * (limits.FILE_BYTES + 1)})
    write_files(root, {"new.py": "D = 1\n", ".env": "A=1\n"})
    edited = tree(root)

    done = engine.restore_checkpoint(shop, "start", delete_added=delete_added)
    assert tree(root) == saved | {path: edited[path] for path in ([".env"] if delete_added else [".env", "new.py"])}
    assert (done.overwritten, done.recreated) == (["run.sh", "src/crlf.py", "src/wide.py"], ["src/deep/latin.py"])
    assert (done.deleted, done.kept) == ((["new.py"], []) if delete_added else ([], ["new.py"]))
    assert engine.find_symbol(shop, "B").symbols
    assert engine.restore_checkpoint(shop, "start").undo is None

    assert f'restore_checkpoint(name="{done.undo}", delete_added=true)' in done.render()
    engine.restore_checkpoint(shop, done.undo, delete_added=True)
    assert tree(root) == edited


def test_paths_choose_files_and_folders(engine, root, shop):
    write_files(root, dict.fromkeys(("run.sh", "src/crlf.py", "src/deep/latin.py", "src/deeper.py"), "X = 1\n"))
    before = tree(root)
    for paths, error in {("run.sh", "typo.py"): NotFound, ("../x",): InvalidArgument, (): InvalidArgument}.items():
        with pytest.raises(error):
            engine.restore_checkpoint(shop, "start", paths)
    with pytest.raises(NotFound, match="list_checkpoints"):
        engine.restore_checkpoint(shop, "nowhere")
    assert tree(root) == before
    done = engine.restore_checkpoint(shop, "start", ["./src/deep/", str(root / "run.sh")], delete_added=True)
    assert (done.overwritten, done.deleted) == (["run.sh", "src/deep/latin.py"], [])


@pytest.mark.parametrize("obstacle", ["linked file", "dangling link", "linked folder", "folder", "pipe", "too large"])
def test_an_obstacle_refuses_the_whole_restore(engine, root, shop, tmp_path, monkeypatch, obstacle):
    outside = write_files(tmp_path / "outside", {"latin.py": "theirs"})
    target = write_files(root, {"run.sh": "edited"}) / "src/deep/latin.py"
    target.unlink()
    monkeypatch.setattr(limits, "UNDO_FILE_BYTES", 1000)
    {
        "linked file": lambda: target.symlink_to(outside / "latin.py"),
        "dangling link": lambda: target.symlink_to(outside / "new.py"),
        "linked folder": lambda: (target.parent.rmdir(), target.parent.symlink_to(outside)),
        "folder": target.mkdir,
        "pipe": lambda: os.mkfifo(target),
        "too large": lambda: target.write_text("x" * 1001),
    }[obstacle]()
    before = tree(tmp_path)
    with pytest.raises(Conflict, match=r"src/deep/latin\.py cannot be restored.*Nothing was changed"):
        engine.restore_checkpoint(shop, "start")
    assert tree(tmp_path) == before


def test_a_restore_that_changes_the_commands_says_that_it_ended_the_trust(engine, shop, trust):
    trust(test="print(1)")
    done = engine.restore_checkpoint(shop, "start")
    assert "must run `trust` again" in done.render()
    with pytest.raises(Untrusted):
        engine.restore_checkpoint(shop, done.undo)


def test_a_hard_link_is_not_written_through(engine, root, shop, tmp_path):
    (tmp_path / "theirs").write_text("theirs")
    (root / "run.sh").unlink()
    (root / "run.sh").hardlink_to(tmp_path / "theirs")
    engine.restore_checkpoint(shop, "start")
    assert ((root / "run.sh").read_bytes(), (tmp_path / "theirs").read_text()) == (FILES["run.sh"], "theirs")


@posix_only
def test_a_read_only_mount_is_named(engine, root, shop, monkeypatch):
    write_files(root, {"run.sh": "edited"})
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_flag=os.ST_RDONLY))
    with pytest.raises(Conflict, match=r"read-only mount\. Nothing was changed"):
        engine.restore_checkpoint(shop, "start")
    assert len(engine.list_checkpoints(shop).checkpoints) == 1


def test_a_full_disk_leaves_whole_files_and_names_the_undo(engine, root, shop, monkeypatch):
    def fail_the_second(_descriptor):
        if (root / "run.sh").read_text() != "edited":
            raise OSError(errno.ENOSPC, "No space left on device")

    before = tree(write_files(root, {"run.sh": "edited", "src/crlf.py": "edited"}))
    with monkeypatch.context() as patch, pytest.raises(Conflict, match=r"No space.*restoring undo-\d+ undoes that"):
        patch.setattr(os, "fsync", fail_the_second)
        engine.restore_checkpoint(shop, "start")
    engine.restore_checkpoint(shop, engine.list_checkpoints(shop).checkpoints[0].name)
    assert tree(root) == before


def test_an_edit_made_during_a_restore_is_not_lost(engine, root, shop, monkeypatch):
    def edit_first(*arguments):
        write_files(root, {"run.sh": "typed meanwhile"})
        write(*arguments)

    write = project_files.write
    write_files(root, {"run.sh": "edited"})
    monkeypatch.setattr(project_files, "write", edit_first)
    with pytest.raises(Conflict, match="wrote it meanwhile"):
        engine.restore_checkpoint(shop, "start")
    assert (root / "run.sh").read_text() == "typed meanwhile"


def test_only_automatic_checkpoints_are_pruned(engine, root, shop, monkeypatch):
    monkeypatch.setattr(limits, "AUTOMATIC_CHECKPOINTS", 2)
    saved, undos = tree(root), []
    # The first edit's content is one that the named checkpoint holds too.
    for content in (FILES["src/crlf.py"], b"2", b"3", b"4"):
        write_files(root, {"run.sh": content})
        undos.append(engine.restore_checkpoint(shop, "start").undo)
    assert [it.name for it in engine.list_checkpoints(shop).checkpoints] == [undos[3], undos[2], "start"]
    shutil.rmtree(root / "src")
    engine.restore_checkpoint(shop, "start")
    assert tree(root) == saved


def test_a_deleted_checkpoint_takes_only_its_own_contents_and_frees_its_name(engine, root, shop):
    saved, store = tree(root), engine.services.workspace.checkpoints
    write_files(root, {"run.sh": f"only in {root}"})
    engine.create_checkpoint(shop, "later")
    own = store.entries(store.named(root, "later"))["run.sh"].digest
    assert engine.delete_checkpoint(shop, "later").name == "later"
    assert [it.name for it in engine.list_checkpoints(shop).checkpoints] == ["start"]
    with pytest.raises(Conflict, match="deleted"), store.contents() as content_of:
        content_of(own)
    with pytest.raises(NotFound, match="list_checkpoints"):
        engine.delete_checkpoint(shop, "later")
    shutil.rmtree(root / "src")
    engine.restore_checkpoint(shop, "start")
    assert tree(root) == saved
    assert engine.create_checkpoint(shop, "later").files
