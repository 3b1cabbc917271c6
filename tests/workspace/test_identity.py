"""Notes, checkpoints and trust belong to a repository, wherever it is, and never to a stranger at its path."""

import os
import shutil

import pytest

from code_context.errors import Untrusted
from code_context.platform import births
from code_context.workspace.identity import fingerprint
from code_context.workspace.trust import declared_in
from tests.support import commit, git, write_files

COMMANDS = {".code-context.toml": '[commands]\ntest = ["true"]\n'}
OURS = COMMANDS | {"README.md": "Shop\n", "tax.py": "RATE = 1\n", "src/cart.py": "TOTAL = 0\n"}
THEIRS = COMMANDS | {"README.md": "Blog\n", "posts.py": "POSTS = []\n"}
ALL, UNTRUSTED, NOTHING = {"notes", "checkpoints", "trust"}, {"notes", "checkpoints"}, set()


def plain(folder, files):
    return write_files(folder, files)


def without_commits(folder, files):
    git(write_files(folder, files), "init", "-q")
    return folder


def committed(folder, files):
    return commit(write_files(folder, files))


def subfolder(folder, files):
    commit(write_files(folder, files).parent)
    return folder


KINDS = pytest.mark.parametrize("make", [plain, without_commits, committed])


def clone(source, folder, *options):
    git(source, "clone", "-q", *options, source.as_uri(), folder)
    return folder


def move_to_another_disk(source, target):
    """As `mv` does it."""
    shutil.copytree(source, target, symlinks=True)
    shutil.rmtree(source)
    return target


def empty(folder):
    for entry in folder.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


@pytest.fixture
def furnish(engine):
    def record(folder):
        project = engine.add(folder)
        engine.record_note(project, "Rates are flat.")
        engine.create_checkpoint(project, "start")
        engine.services.workspace.trust.pin(folder, declared_in(folder))
        return folder

    return record


@pytest.fixture
def found_in(engine):
    def look(folder):
        project = engine.add(folder)
        found = {
            "notes": engine.recall_notes(project).notes,
            "checkpoints": engine.list_checkpoints(project).checkpoints,
        }
        try:
            found["trust"] = engine.run_validation(project, "test").passed
        except Untrusted:
            found["trust"] = False
        return {name for name, value in found.items() if value}

    return look


@pytest.fixture
def upstream(tmp_path):
    return commit(committed(tmp_path.resolve() / "upstream", OURS))


@KINDS
@pytest.mark.parametrize("move", [os.renames, move_to_another_disk])
def test_everything_follows_a_move_and_another(furnish, found_in, root, make, move):
    write_files(furnish(make(root, OURS)), {"tax.py": "RATE = 2\n"})
    move(root, second := root.with_name("second"))
    assert found_in(second) == ALL
    move(second, third := root.with_name("third"))
    assert found_in(third) == ALL
    assert found_in(make(root, THEIRS)) == NOTHING


@KINDS
@pytest.mark.parametrize("make_theirs", [plain, committed])
def test_a_stranger_gets_nothing_and_the_owner_finds_all_again(engine, furnish, found_in, root, make, make_theirs):
    furnish(make(root, OURS)).rename(away := root.with_name("away"))
    assert found_in(make_theirs(root, THEIRS)) == NOTHING
    engine.record_note(str(root), "Theirs")
    engine.create_checkpoint(str(root), "start")
    shutil.rmtree(root)
    assert found_in(away.rename(root)) == ALL
    assert [it.text for it in engine.recall_notes(str(root)).notes] == ["Rates are flat."]
    assert engine.restore_checkpoint(str(root), "start").undo is None


@KINDS
@pytest.mark.parametrize("keeps_births", [True, False])
def test_a_reused_inode_number_is_no_identity(furnish, found_in, root, make, keeps_births, monkeypatch):
    def birth_of(path):
        return births.birth_of(path) if keeps_births else None

    monkeypatch.setattr(fingerprint, "birth_of", birth_of)
    monkeypatch.setattr(fingerprint, "mark_of", lambda path: f"7@{birth_of(path) or path}" if path.exists() else "")
    furnish(make(root, OURS)).rename(moved := root.with_name("moved"))
    assert found_in(moved) == ALL
    shutil.rmtree(moved)
    assert found_in(make(moved, COMMANDS | {"posts.py": "POSTS = []\n"})) == NOTHING


@pytest.mark.parametrize("make", [plain, committed])
def test_a_stranger_cloned_into_the_emptied_folder_gets_nothing(furnish, found_in, root, make):
    empty(furnish(make(root, OURS)))
    assert found_in(clone(committed(root.with_name("blog"), THEIRS), root)) == NOTHING


@pytest.mark.parametrize("first", [(), ("--depth=1",)])
@pytest.mark.parametrize("second", [(), ("--depth=1",)])
@pytest.mark.parametrize("rewritten", [False, True])
def test_a_new_clone_in_its_place_has_all_but_the_trust(furnish, found_in, root, upstream, first, second, rewritten):
    shutil.rmtree(furnish(clone(upstream, root, *first)))
    if rewritten:
        shutil.rmtree(upstream / ".git")
    commit(write_files(upstream, {"tax.py": "RATE = 3\n", "README.md": "A shop\n"}))
    assert found_in(clone(upstream, root, *second)) == UNTRUSTED


def test_two_clones_share_nothing_even_when_one_goes(furnish, found_in, root, upstream):
    furnish(clone(upstream, root))
    other = clone(upstream, root.with_name("other"))
    assert found_in(other) == NOTHING
    root.rename(moved := root.with_name("moved"))
    assert (found_in(other), found_in(moved)) == (NOTHING, ALL)


def test_a_clone_that_took_the_place_of_a_moved_one_gives_back_what_it_borrowed(
    engine, furnish, found_in, root, upstream
):
    furnish(clone(upstream, root)).rename(moved := root.with_name("moved"))
    assert found_in(clone(upstream, root)) == UNTRUSTED
    engine.record_note(str(root), "Rates are flat.")
    assert (found_in(moved), found_in(root)) == (ALL, NOTHING)
    engine.record_note(str(root), "Its own")
    assert engine.recall_notes(str(moved)).total == 1
    shutil.rmtree(moved)
    assert engine.recall_notes(str(root)).total == 2


@KINDS
def test_a_copy_beside_its_original_has_nothing_and_is_never_trusted(furnish, found_in, root, make):
    copy = shutil.copytree(furnish(make(root, OURS)), root.with_name("copy"))
    assert found_in(copy) == NOTHING
    shutil.rmtree(root)
    assert found_in(copy) == UNTRUSTED


def test_housekeeping_follows_a_move_that_no_tool_asked_about(engine, furnish, found_in, root):
    moved = furnish(plain(root, OURS)).rename(root.with_name("moved"))
    write_files(moved, dict.fromkeys(("README.md", "tax.py", "src/cart.py"), "edited\n"))
    engine.services.workspace.tidy([moved])
    assert found_in(move_to_another_disk(moved, root.with_name("far"))) == ALL


def test_two_repositories_from_one_template_are_strangers(furnish, found_in, root):
    template = plain(root.with_name("template"), OURS)
    shutil.rmtree(furnish(commit(shutil.copytree(template, root, dirs_exist_ok=True), "Start the shop")))
    assert found_in(commit(shutil.copytree(template, root), "Start the blog")) == NOTHING


def test_a_copy_with_whole_seconds_only_has_all_but_the_trust(furnish, found_in, root):
    moved = move_to_another_disk(furnish(committed(root, OURS)), root.with_name("moved"))
    for path in moved.rglob("*"):
        os.utime(path, (0, int(path.stat().st_mtime)))
    assert found_in(moved) == UNTRUSTED


def test_git_init_and_a_rewritten_history_change_nothing(furnish, found_in, root):
    furnish(plain(root, OURS))
    assert found_in(committed(root, dict.fromkeys(("README.md", "tax.py"), "edited\n"))) == ALL
    git(root, "checkout", "-q", "--orphan", "afresh")
    git(commit(root), "branch", "-D", "main")
    assert found_in(root) == ALL


def test_notes_stay_when_the_folder_around_becomes_a_repository(engine, root):
    project = engine.add(root / "tax", OURS)
    engine.record_note(project, "Before", ["tax.py"])
    commit(root)
    engine.record_note(project, "After", ["tax.py"])
    assert [(it.text, it.stale) for it in engine.recall_notes(project).notes] == [("After", False), ("Before", False)]


def test_a_subfolder_keeps_its_own_through_a_move_and_a_switch_of_branch(furnish, found_in, root):
    furnish(subfolder(root / "tax", OURS))
    assert found_in(subfolder(root / "cart", OURS)) == NOTHING
    move_to_another_disk(root, moved := root.with_name("moved"))
    assert found_in(moved / "tax") == ALL
    shutil.rmtree(moved / "tax")
    git(moved, "checkout", "tax")
    assert (found_in(moved / "tax"), found_in(moved / "cart")) == (ALL, NOTHING)


def test_worktrees_share_notes_alone_and_keep_their_own_when_moved(engine, furnish, found_in, root):
    git(committed(root, OURS), "worktree", "add", "-q", work := root.with_name("work"))
    furnish(work)
    assert found_in(root) == {"notes"}
    git(root, "worktree", "move", work, moved := root.with_name("moved"))
    assert found_in(moved) == ALL
    git(move_to_another_disk(root, main := root.with_name("main")), "worktree", "repair")
    assert found_in(moved) == ALL
    git(main, "worktree", "remove", moved)
    git(main, "worktree", "add", "-q", another := root.with_name("another"))
    assert found_in(another) == {"notes"}


def test_a_worktrees_path_that_another_repository_reuses_files_its_notes_there(engine, furnish, found_in, root):
    blog, work = committed(root.with_name("blog"), THEIRS), root.with_name("work")
    git(committed(root, OURS), "worktree", "add", "-q", work)
    git(root, "worktree", "remove", furnish(work))
    git(blog, "worktree", "add", "-q", work)
    assert found_in(work) == NOTHING
    engine.record_note(str(work), "Posts are cached.")
    texts = [[it.text for it in engine.recall_notes(str(each)).notes] for each in (root, blog)]
    assert texts == [["Rates are flat."], ["Posts are cached."]]


@KINDS
def test_a_deleted_folder_can_be_made_again_and_restored_into(engine, furnish, found_in, root, make):
    shutil.rmtree(furnish(make(root, OURS)))
    assert [it.name for it in engine.list_checkpoints(str(root)).checkpoints] == ["start"]
    root.mkdir()
    with pytest.raises(Untrusted):
        engine.restore_checkpoint(str(root), "start")
    engine.services.workspace.trust.pin(root, declared_in(root))
    assert engine.restore_checkpoint(str(root), "start").recreated == sorted(OURS)
    assert found_in(root) == UNTRUSTED


def test_trust_that_is_withdrawn_after_a_move_stays_withdrawn(engine, furnish, found_in, root):
    moved = move_to_another_disk(furnish(committed(root, OURS)), root.with_name("moved"))
    engine.services.workspace.trust.unpin(moved)
    assert found_in(moved) == found_in(move_to_another_disk(moved, root)) == UNTRUSTED


def test_nothing_is_written_into_the_repository(furnish, found_in, root):
    def state():
        return {path: path.stat().st_ctime_ns for path in committed_root.rglob("*")}

    committed_root = committed(root, OURS)
    before = state()
    assert found_in(furnish(root)) == ALL
    assert state() == before
