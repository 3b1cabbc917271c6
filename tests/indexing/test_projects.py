"""Naming projects, and keeping them and their worktrees apart."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from code_context import limits
from code_context.errors import Conflict, Forbidden, InvalidArgument, LimitExceeded, NotFound, UnknownProject
from code_context.indexing import absence
from code_context.indexing.parsers import Parsers
from tests.support import commit, eventually, git, write_files


def places(engine, project, name):
    return [(it.project_id, it.path) for it in engine.find_symbol(project, name).symbols if it.match == "exact"]


def embedded(engine, project):
    engine.index_project(project)
    eventually(lambda: engine.get_index_status(project).vectors.state == "complete")
    return engine.get_index_status(project).vectors.computed


def test_field_case_11_projects_by_id_root_subfolder_and_link(new_engine, tmp_path):
    engine = new_engine()
    roots = [tmp_path / "中文仓库", tmp_path / "a/api", tmp_path / "b/api"]
    ids = [engine.add(each, {"src/m.py": "def here(): ..."}) for each in roots]
    assert ids == ["中文仓库", "api", "api-2"]
    for number, (project, each) in enumerate(zip(ids, roots, strict=True)):
        (link := tmp_path / f"link{number}").symlink_to(each)
        for name in (project, each, f"{each}/", each / "src", each / "src/m.py", link):
            assert places(engine, str(name), "here") == [(project, "src/m.py")]
        assert engine.get_chunk(engine.find_symbol(project, "here").symbols[0].chunk_id).project_id == project
    assert len(places(engine, "*", "here")) == 3
    with pytest.raises(UnknownProject, match="api, api-2, 中文仓库"):
        engine.find_symbol("apx", "here")


def test_registering_is_idempotent_and_survives_a_restart(new_engine, root, tmp_path):
    engine = new_engine()
    assert engine.register_project(str(root), "mine").project_id == engine.add(root) == "mine"
    inner = engine.add(root / "inner", {"a.py": "def a(): ..."})
    with pytest.raises(Conflict, match="taken"):
        engine.register_project(str(write_files(tmp_path / "other", {})), "mine")
    with pytest.raises(Conflict, match="already registered as mine"):
        engine.register_project(str(root), "other")
    engine.close()
    engine = new_engine()
    assert places(engine, str(root / "inner/a.py"), "a") == [(inner, "a.py")]
    engine.remove_project(inner)
    assert places(engine, str(root / "inner/a.py"), "a") == [("mine", "inner/a.py")]


@pytest.mark.parametrize("project_id", ["", "a:b", "a/b", "*", " a", "~a", "a\nb", "a" * 101])
def test_an_id_that_could_be_misread_is_refused(engine, root, project_id):
    with pytest.raises(InvalidArgument, match="project id"):
        engine.register_project(str(root), project_id)


def test_field_case_16_the_root_and_home_folders_are_refused(engine, root, monkeypatch):
    monkeypatch.setenv("HOME", str(commit(root)))
    for path, reason in {"/": "root of the file system", "~": "home folder", root.parent: "holds one"}.items():
        with pytest.raises(InvalidArgument, match=reason):
            engine.register_project(str(path))
    with pytest.raises(InvalidArgument, match="home folder"):
        engine.find_symbol(str(write_files(root / "loose", {})), "a")


def test_paths_that_cannot_be_projects(new_engine, root, tmp_path):
    engine = new_engine(projects_root=root)
    (root / "escape").symlink_to(write_files(tmp_path / "outside", {"a.py": "x"}))
    write_files(root, {"file.py": "x", ".ssh/config": "x"})
    cases = [
        ("relative/path", InvalidArgument),
        (root / "missing", NotFound),
        (root / "file.py", InvalidArgument),
        (root / ".ssh", InvalidArgument),
        (root / "escape", Forbidden),
        (root / "../outside", Forbidden),
        ("/" + "a" * limits.PATH_CHARACTERS, LimitExceeded),
    ]
    for path, error in cases:
        with pytest.raises(error):
            engine.register_project(str(path))
    with pytest.raises(UnknownProject, match="register_project"):
        engine.find_symbol(str(root), "a")
    assert engine.list_projects().projects == []


def test_field_case_8_a_nested_worktree_is_its_own_project(new_engine, root):
    engine = new_engine()
    commit(write_files(root, {"a.py": "def shared(): ..."}))
    engine.index_project(str(root))
    git(root, "worktree", "add", "-q", "trees/feature")
    tree = write_files(root / "trees/feature", {"b.py": "def only_here(): ..."})
    assert places(engine, str(tree), "only_here") == [("feature", "b.py")]
    assert places(engine, str(root), "only_here") == []
    assert places(engine, str(tree / "b.py"), "shared") == [("feature", "a.py")]
    assert places(engine, str(root), "shared") == [("shop", "a.py")]


def test_field_case_9_a_second_worktree_parses_and_embeds_only_what_differs(new_engine, root, monkeypatch):
    engine = new_engine(embedder="hash")
    commit(write_files(root, {f"m{number}.py": f"def f{number}():\n    return {number}\n" for number in range(200)}))
    assert embedded(engine, str(root)) >= 200
    git(root, "worktree", "add", "-q", "../second")
    second = write_files(root.parent / "second", {"m7.py": "def changed():\n    return 0\n"})
    (second / "m8.py").unlink()
    submitted, submit = [], Parsers.submit
    monkeypatch.setattr(Parsers, "submit", lambda *values: submitted.append(submit(*values)) or submitted[-1])
    assert 1 <= embedded(engine, str(second)) <= 3
    assert [each.path for batch in submitted for each in batch.result() if each.entry] == ["m7.py"]
    assert [places(engine, "second", name) for name in ("f7", "f8")] == [[], []]
    assert places(engine, "shop", "f7") == [("shop", "m7.py")]


def test_switching_branches_and_back_embeds_nothing_twice(new_engine, root):
    engine = new_engine(embedder="hash")
    commit(write_files(root, {"a.py": "def on_main():\n    return 1\n"}))
    embedded(engine, str(root))
    git(root, "checkout", "-qb", "next")
    commit(write_files(root, {"a.py": "def on_next():\n    return 2\n"}))
    both = embedded(engine, "shop")
    engine.services.projects.collect_garbage()
    git(root, "checkout", "-q", "main")
    assert embedded(engine, "shop") == both


def test_a_deleted_worktree_is_reported_then_collected_but_an_unplugged_disk_is_kept(new_engine, root, tmp_path):
    engine = new_engine()
    commit(write_files(root, {"a.py": "def a(): ..."}))
    git(root, "worktree", "add", "-q", "feature")
    disk = commit(write_files(tmp_path / "disk", {"a.py": "x"}))
    for each in (root, root / "feature", disk):
        engine.index_project(str(each))
    folder = engine.services.projects.find("feature").database.folder
    shutil.rmtree(root / "feature")
    shutil.rmtree(disk)
    answer = engine.find_symbol("*", "a")
    assert ([it.project_id for it in answer.symbols], set(answer.unavailable)) == (["shop"], {"disk", "feature"})
    engine.services.projects.collect_garbage()
    assert [(it.project_id, it.available) for it in engine.list_projects().projects] == [
        ("disk", False),
        ("shop", True),
    ]
    assert not folder.exists()
    with pytest.raises(NotFound):
        engine.find_symbol(str(root / "feature"), "a")


def test_removing_a_project_during_its_job_leaves_nothing(new_engine, root):
    engine = new_engine(embedder="hash")
    project = engine.add(root, {f"m{number}.py": f"def f{number}(): ..." for number in range(600)})
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(engine.index_project, project)
        eventually(lambda: engine.services.projects.find(project).progress or waiting.done())
        engine.remove_project(project)
        assert waiting.exception() is None or isinstance(waiting.exception(), (UnknownProject, Conflict))
    assert list(Path(engine.settings.home, "projects").iterdir()) == []
    assert engine.index_project(engine.add(root)).files == 600


def test_field_case_15_many_namesakes_and_an_exclude_rule_on_tracked_files(engine, root):
    commit(write_files(root, {f"scripts/s{number}.py": "def init(): ...\ninit()\n" for number in range(1500)}))
    answer = engine.find_symbol(str(root), "init")
    assert len(answer.symbols) + answer.omitted == 1500
    write_files(root, {".code-context.toml": 'exclude = ["scripts/s1*"]'})
    assert engine.index_project(str(root)).symbols == 1500 - 611


def test_a_deleted_clone_is_dropped_after_a_while_but_not_one_that_is_unplugged_or_registered_by_request(
    new_engine, tmp_path, monkeypatch
):
    engine, names = new_engine(), ("deleted", "requested", "unplugged")
    for name in names:
        commit(write_files(tmp_path / "all" / name, {"a.py": "x"}))
        engine.index_project(
            engine.add(tmp_path / "all" / name) if name == "requested" else str(tmp_path / "all" / name)
        )
    projects = engine.services.projects
    projects.find("unplugged").database.note_device(tmp_path.stat().st_dev + 1)
    folder = projects.find("deleted").database.folder
    shutil.rmtree(tmp_path / "all")
    projects.remove_deleted()
    assert folder.exists()
    monkeypatch.setattr(absence, "CLONE_GRACE_SECONDS", 0)
    projects.remove_deleted()
    assert ([project.id for project in projects.all()], folder.exists()) == (["requested", "unplugged"], False)


def test_a_damaged_list_of_projects_is_set_aside_and_the_indexes_are_found_again(new_engine, root):
    engine = new_engine()
    engine.index_project(engine.add(root, {"a.py": "def a(): ..."}))
    engine.close()
    (engine.settings.home / "registry.sqlite3").write_bytes(b"junk" * 5000)
    engine = new_engine()
    assert engine.list_projects().projects == []
    assert (engine.settings.home / "registry.damaged").read_bytes() == b"junk" * 5000
    assert engine.services.projects.find(engine.add(root)).state == "ready"
