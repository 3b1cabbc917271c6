"""An `exclude` means what it says, or is an error; and it holds at once and everywhere."""

import contextlib
import threading

import pytest

from code_context import limits
from code_context.errors import Forbidden, InvalidArgument, NotFound
from code_context.indexing.job import Job
from tests.support import commit, git, write_files

CONFIG = ".code-context.toml"
PLAN = "".join(f"def hunter{number}():\n    return 'the plan, part {number}'\n" for number in range(20))


def found_in(engine, project, text="hunter"):
    return {hit.path for hit in engine.search_text(project, text, limit=200).hits}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[commands]\ntest = ['true']\nexclude = ['private']", "move it to the top"),
        ("[commands]\nExcludes = 'private'", "move it to the top"),
        ("[commands]\ninclude = ['gen']", "move it to the top"),
        ("[index]\nexclude = ['private']", "index"),
        ("exclude = ['*.{key,crt}']", "braces"),
        ("exclude = ['ROOT/private']", "absolute"),
        ("exclude = ['/Users/me/shop/private']", "absolute"),
        ("exclude = ['~/shop/private']", "absolute"),
        ("exclude = ['C:\\shop\\private']", "absolute"),
        ("exclude = ['../shop/private']", "no path inside"),
        ("exclude = ['']", "no path inside"),
        ("exclude = 'private, plans'", "several globs"),
        ("exclude = ['^private/.*$']", "regular expression"),
        ("exclude = ['private/[a']", "bracket"),
        ("exclude = ['#private']", "comment"),
    ],
)
def test_an_exclude_that_cannot_mean_what_it_says_stops_answers(engine, root, config, cause):
    shop = engine.add(root, {"private/plan.py": PLAN, CONFIG: config.replace("ROOT", str(root))})
    with pytest.raises(InvalidArgument, match=cause):
        engine.search_text(shop, "hunter")


@pytest.mark.parametrize(
    ("glob", "path"),
    [
        ("app/\\[id\\]/", "app/[id]/a.py"),
        ("\\[draft\\].md", "[draft].md"),
        ("app/[id]", "app/[id]/a.py"),
        ("app\\[...slug]", "app/[...slug]/a.py"),
        ("app/(admin)/", "app/(admin)/a.py"),
        ("{{name}}", "{{name}}/a.py"),
        ("\\#plan", "#plan"),
        ("my\\ plan.md", "my plan.md"),
        ("/tmp/", "tmp/a.py"),
        ("/var/log", "var/log/a.py"),
        ("plan[0-9].md", "plan1.md"),
    ],
)
def test_an_exclude_is_written_as_in_gitignore_or_as_the_path_is(engine, root, glob, path):
    shop = engine.add(root, {path: "hunter", "kept.py": "hunter", CONFIG: f"exclude = ['{glob}']"})
    assert found_in(engine, shop) == {"kept.py"}


def test_an_uncommitted_configuration_holds_in_worktrees(engine, root):
    commit(write_files(root, {"private/plan.py": PLAN, "a.py": "hunter"}))
    worktree = root.parent / "feature"
    git(root, "worktree", "add", "-q", worktree)
    assert found_in(engine, str(worktree)) == {"a.py", "private/plan.py"}
    write_files(root, {CONFIG: "exclude = ['private']"})
    assert found_in(engine, str(worktree)) == {"a.py"}
    write_files(worktree, {CONFIG: "exclude = ['!private']"})
    assert found_in(engine, str(worktree)) == {"a.py"}
    assert not engine.search_history(str(worktree), "the plan").commits


def test_registering_a_subfolder_is_no_way_around(engine, root):
    files = {"api/private/plan.py": PLAN, "api/a.py": "hunter", CONFIG: "exclude = ['api/private/']"}
    commit(write_files(root, files))
    assert found_in(engine, engine.add(root / "api")) == {"a.py"}
    with pytest.raises(Forbidden, match="is excluded by"):
        engine.add(root / "api/private")


@pytest.mark.parametrize("watch", [True, False])
def test_a_subfolders_exclude_holds_too(new_engine, root, watch):
    engine = new_engine(watch=watch)
    shop = engine.add(commit(write_files(root, {"api/deep/plan.py": PLAN, "api/a.py": "hunter", f"api/{CONFIG}": ""})))
    assert found_in(engine, shop) == {"api/a.py", "api/deep/plan.py"}
    write_files(root, {f"api/{CONFIG}": "exclude = ['/deep/plan.py']"})
    assert found_in(engine, shop) == {"api/a.py"}
    assert not engine.search_history(shop, "the plan").commits
    write_files(root, {f"api/{CONFIG}": "exclud = ['/deep/plan.py']"})
    assert found_in(engine, shop) == set()
    assert not engine.search_history(shop, "the plan").commits
    assert "cannot be used" in engine.get_index_status(shop, "api/a.py").file.reason


def test_a_new_exclude_holds_while_indexing_is_behind(new_engine, root, monkeypatch):
    engine = new_engine()
    shop = engine.add(root, {"private/plan.py": PLAN, "private/edited.py": PLAN, "a.py": "hunter"})
    engine.index_project(shop)
    turns, arrivals, store = threading.Semaphore(0), threading.Semaphore(0), Job._store

    def store_in_turn(*arguments):
        arrivals.release()
        turns.acquire()
        store(*arguments)

    monkeypatch.setattr(Job, "_store", store_in_turn)
    monkeypatch.setattr(limits, "EDIT_WAIT_SECONDS", 0)
    with contextlib.ExitStack() as stack:
        stack.callback(turns.release, 100)
        write_files(root, {"private/edited.py": PLAN + "A = 1\n"})
        assert engine.search_text(shop, "hunter").pending_files
        arrivals.acquire()
        write_files(root, {CONFIG: "exclude = ['private']"})
        assert found_in(engine, shop) == {"a.py"}
        # The edit that was read before the exclude was written is stored only now.
        turns.release()
        arrivals.acquire()
        with engine.services.projects.find(shop).database.snapshot() as index:
            assert list(index.paths) == ["a.py"]


def move(root, old, new, *, tracked=True):
    (root / new).parent.mkdir(exist_ok=True)
    (root / old).rename(root / new)
    if tracked:
        git(root, "add", "-A")


def renamed_twice(root):
    move(root, "plan.py", "draft.py")
    commit(root)
    move(root, "draft.py", "private/plan.py")
    commit(write_files(root, {"private/plan.py": PLAN + "A = 1\n"}))


def renamed_and_replaced(root):
    move(root, "plan.py", "private/plan.py")
    commit(write_files(root, {"plan.py": "def public(): ...\n"}))


def renamed_and_deleted(root):
    move(root, "plan.py", "private/plan.py")
    commit(root)
    git(root, "rm", "-rq", "private")
    commit(root)


def moved_out_of_git(root):
    move(root, "plan.py", "private/plan.py", tracked=False)
    commit(write_files(root, {".gitignore": "private"}))


MOVES = {
    "twice": renamed_twice,
    "replaced": renamed_and_replaced,
    "deleted": renamed_and_deleted,
    "staged": lambda root: move(root, "plan.py", "private/plan.py"),
    "unstaged": lambda root: move(root, "plan.py", "private/plan.py", tracked=False),
    "out of git": moved_out_of_git,
    "to a secret's name": lambda root: (move(root, "plan.py", "keys/plan.key"), commit(root)),
}


@pytest.mark.parametrize("rename", MOVES.values(), ids=MOVES)
def test_a_hidden_file_is_not_served_under_an_earlier_name(engine, root, rename):
    commit(write_files(root, {"plan.py": PLAN, "gone.py": "def visible(): ...\n"}), "Start")
    git(root, "tag", "first")
    shop = engine.add(root)
    engine.create_checkpoint(shop, "start")
    assert engine.search_history(shop, "hunter").commits
    (root / "gone.py").unlink()
    rename(root)
    write_files(root, {CONFIG: "exclude = ['private/']"})
    assert not engine.search_history(shop, "hunter").commits
    assert engine.search_history(shop, "visible").commits
    for since in ("first", "start"):
        changes = engine.get_changes(shop, since).model_dump_json()
        assert "hunter" not in changes
        assert "visible" in changes


@pytest.mark.parametrize("folder", [".venv/lib/six", "out/deep", "private", ".git/hooks", "env/lib"])
@pytest.mark.parametrize("is_registered", [True, False])
def test_a_path_that_its_project_leaves_out_is_not_answered_from_it(engine, root, folder, is_registered):
    files = {"src/a.py": "hunter", ".gitignore": "out/\nenv/lib/", CONFIG: "exclude = 'private'", "env/pyvenv.cfg": ""}
    write_files(commit(write_files(root, files)), {f"{folder}/b.py": "hunter"})
    if is_registered:
        engine.index_project(str(root))
    for path in (folder, f"{folder}/b.py"):
        with pytest.raises(NotFound, match="is no part of the project"):
            engine.search_text(str(root / path), "hunter")
    assert found_in(engine, str(root / "src")) == {"src/a.py"}


def test_an_ignored_folder_can_be_registered_as_the_error_says(engine, root):
    commit(write_files(root, {"a.py": "hunter", ".gitignore": ".venv", ".venv/lib/six/b.py": "hunter"}))
    with pytest.raises(NotFound, match="call register_project"):
        engine.search_text(str(root / ".venv/lib/six"), "hunter")
    engine.add(root / ".venv/lib/six")
    assert found_in(engine, str(root / ".venv/lib/six")) == {"b.py"}
