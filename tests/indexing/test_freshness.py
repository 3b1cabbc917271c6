"""An answer reflects the disk at the moment of asking, or says what it lacks."""

import shutil
import sys
import threading
from pathlib import Path

import pytest

from code_context import limits
from code_context.errors import LimitExceeded, NotFound, NotReady
from code_context.indexing import job_queue, projects
from code_context.indexing.parsers import Parsers
from code_context.platform import watcher
from code_context.sources import text
from code_context.store.project_database import ProjectDatabase
from tests.churn import Churn
from tests.support import commit, git, write_files

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


def names(engine, project, name):
    return [it.path for it in engine.find_symbol(project, name).symbols if it.match == "exact"]


def watches():
    descriptors = list(Path("/proc/self/fdinfo").iterdir())
    return sum(path.read_text().count("inotify wd:") for path in descriptors if path.exists())


@pytest.fixture
def slow_store(monkeypatch):
    """Nothing is stored until the returned event is set."""
    gate, apply = threading.Event(), ProjectDatabase.apply
    monkeypatch.setattr(ProjectDatabase, "apply", lambda *arguments: gate.wait() and apply(*arguments))
    yield gate
    gate.set()


@pytest.mark.parametrize("mode", ["events", "no events", "out of watches"])
def test_a_query_straight_after_any_change_sees_it(new_engine, root, monkeypatch, mode):
    if mode == "out of watches":
        monkeypatch.setattr(watcher, "MOST_WATCHES", 5)
    engine, churn = new_engine(watch=mode != "no events"), Churn(root, seed=len(mode))
    for round_number in range(60):
        change = churn.step()
        answer = engine.search_text(str(root), "mark_", limit=200)
        assert churn.found(answer.model_dump()["hits"]) == churn.expected(), (round_number, change)
        assert answer.pending_files == 0


@pytest.mark.parametrize("watch", [True, False])
def test_an_edit_that_keeps_size_and_mtime_is_seen_once_stamps_have_settled(new_engine, root, monkeypatch, watch):
    engine, churn = new_engine(watch=watch), Churn(root, seed=1)
    threading.Event().wait(2.1)
    engine.index_project(str(root))
    assert all(text.stamp_of(file) for file in root.rglob("*.py"))
    churn.keep_size_and_mtime()
    monkeypatch.setattr(text, "_SETTLING_NANOSECONDS", 0)
    assert churn.found(engine.search_text(str(root), "mark_").model_dump()["hits"]) == churn.expected()


def test_a_sweep_sees_a_gitignore_written_in_place_once_stamps_have_settled(new_engine, root, monkeypatch):
    monkeypatch.setattr(text, "_SETTLING_NANOSECONDS", 0)
    engine = new_engine(watch=False)
    project = engine.add(root, {"src/.gitignore": "", "src/a.py": "mark = 1", "src/b.py": "mark = 2"})
    assert engine.search_text(project, "mark").total == 2
    (root / "src/.gitignore").write_text("b.py")
    assert [hit.path for hit in engine.search_text(project, "mark").hits] == ["src/a.py"]


def test_only_changed_files_are_parsed_and_force_redoes_all(engine, root):
    def file_ids():
        with engine.call.open(project) as snapshot:
            return {path: file.id for path, file in snapshot.index.paths.items()}

    project = engine.add(root, {"same.py": "a = 1", "edited.py": "b = 1", "deleted.py": "c = 1"})
    before = file_ids()
    write_files(root, {"same.py": "a = 1", "edited.py": "b = 2"})
    (root / "deleted.py").unlink()
    after = file_ids()
    assert {path: after[path] == before[path] for path in after} == {"same.py": True, "edited.py": False}
    assert engine.index_project(project, force=True).state == "ready"
    assert not set(file_ids().values()) & set(after.values())


def test_another_extractors_rows_are_parsed_again_and_never_answered_from(new_engine, root, slow_store, monkeypatch):
    engine = new_engine()
    slow_store.set()
    project = engine.add(root, {"a.py": "def real(): ..."})
    engine.index_project(project)
    with engine.services.projects.find(project).database.write() as connection:
        connection.execute("UPDATE symbols SET name = 'wrong'; UPDATE files SET extractor = ?", ("older",))
    engine.close()
    slow_store.clear()
    engine = new_engine()
    with monkeypatch.context() as patch, pytest.raises(NotReady):
        patch.setattr(limits, "FIRST_INDEX_WAIT_SECONDS", 0.01)
        engine.find_symbol(project, "wrong")
    slow_store.set()
    assert names(engine, project, "real") == ["a.py"]


def test_field_case_1_a_chunk_id_follows_its_definition(engine, root):
    source = "def a():\n    return 1\n\n\ndef b():\n    return 2\n"
    project = engine.add(root, {"m.py": source})
    chunk_id = engine.find_symbol(project, "b").symbols[0].chunk_id
    write_files(root, {"m.py": "import os\n" * 20 + source.replace("b()", "b(x)")})
    chunk = engine.get_chunk(chunk_id)
    assert (chunk.start_line, chunk.end_line, chunk.text) == (25, 26, "def b(x):\n    return 2")
    write_files(root, {"m.py": source.replace("b()", "c()")})
    with pytest.raises(NotFound, match="deleted"):
        engine.get_chunk(chunk_id)


def test_field_case_2_a_branch_switched_while_the_daemon_was_down(new_engine, root):
    commit(write_files(root, {"a.py": "def old(): ..."}))
    engine = new_engine()
    engine.index_project(str(root))
    engine.close()
    git(root, "checkout", "-qb", "next")
    commit(write_files(root, {"a.py": "def new(): ..."}))
    engine = new_engine()
    assert (names(engine, "shop", "new"), names(engine, "shop", "old")) == (["a.py"], [])


@linux_only
def test_field_case_17_ignored_folders_take_no_watches(new_engine, root):
    write_files(root, {".gitignore": "out/", "src/a.py": "x"})
    for number in range(5000):
        (root / ("out" if number % 2 else "node_modules") / str(number)).mkdir(parents=True)
    engine, before = new_engine(), watches()
    status = engine.index_project(engine.add(root))
    if status.freshness != "watched":
        pytest.skip(status.freshness)
    assert watches() - before == 2


@linux_only
def test_only_recent_projects_are_watched_and_the_rest_stay_fresh(new_engine, tmp_path, monkeypatch):
    monkeypatch.setattr(projects, "ACTIVE_PROJECTS", 2)
    engine, before = new_engine(), watches()
    for name in "abcd":
        engine.index_project(engine.add(tmp_path / name, {"a.py": "x"}))
    assert watches() - before <= 2
    write_files(tmp_path / "a", {"b.py": "def later(): ..."})
    assert names(engine, "*", "later") == ["b.py"]


@linux_only
def test_a_write_lost_to_an_overflow_is_still_seen(engine, root):
    project = engine.add(root, {"a.py": "x", "one": "", "two": ""})
    engine.index_project(project)
    queue_length = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for number in range(queue_length + 10):
        (root / ("one", "two")[number % 2]).touch()
    write_files(root, {"a.py": "def after_the_flood(): ..."})
    assert names(engine, project, "after_the_flood") == ["a.py"]


def test_a_folder_that_is_gone_is_reported_and_works_when_it_returns(engine, root):
    project = engine.add(root, {"a.py": "def first(): ..."})
    engine.index_project(project)
    shutil.rmtree(root)
    with pytest.raises(NotFound, match="gone"):
        engine.find_symbol(project, "first")
    assert "gone" in engine.get_index_status(project).error
    write_files(root, {"b.py": "def second(): ..."})
    assert (names(engine, project, "first"), names(engine, project, "second")) == ([], ["b.py"])


def test_a_root_replaced_between_two_queries_is_followed(engine, root):
    project = engine.add(root, {"a.py": "x"})
    for name in ("one", "two", "three"):
        engine.index_project(project)
        shutil.rmtree(root)
        write_files(root, {f"{name}.py": "def here(): ..."})
        assert names(engine, project, "here") == [f"{name}.py"]


def test_a_first_index_that_takes_too_long_is_an_error_not_an_empty_answer(new_engine, root, slow_store, monkeypatch):
    monkeypatch.setattr(limits, "FIRST_INDEX_WAIT_SECONDS", 0.1)
    engine = new_engine()
    project = engine.add(root, {"a.py": "def a(): ..."})
    assert engine.get_index_status(project).state == "not_started"
    with pytest.raises(NotReady, match="0 of 1 files"):
        engine.find_symbol(project, "a")
    assert engine.index_project(project).state == "indexing"
    assert "first time" in engine.find_symbol("*", "a").unavailable[project]


def test_a_change_too_large_to_absorb_is_counted(new_engine, root, slow_store, monkeypatch):
    monkeypatch.setattr(limits, "EDIT_WAIT_SECONDS", 0.1)
    engine = new_engine()
    slow_store.set()
    engine.index_project(project := engine.add(root, {"a.py": "x"}))
    slow_store.clear()
    write_files(root, {f"new{number}.py": "needle" for number in range(300)})
    answer = engine.search_text(project, "needle")
    assert (answer.total, answer.pending_files) == (0, 300)
    assert "300 changed files not indexed yet" in answer.render()
    write_files(root, {".gitignore": "new2*"})
    engine.search_text(project, "needle")
    slow_store.set()
    assert engine.index_project(project).pending_files == 0
    assert engine.search_text(project, "needle").total == 300 - 111


def test_jobs_queue_up_to_a_limit_and_a_waiting_one_can_be_removed(new_engine, tmp_path, slow_store, monkeypatch):
    monkeypatch.setattr(limits, "FIRST_INDEX_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(limits, "QUEUED_JOBS", 2)
    monkeypatch.setattr(job_queue, "JOBS_AT_ONCE", 1)
    engine = new_engine()
    running, waiting, refused = (engine.add(tmp_path / name, {"a.py": "def a(): ..."}) for name in "abc")
    assert [engine.index_project(project).state for project in (running, waiting)] == ["indexing"] * 2
    with pytest.raises(LimitExceeded, match="Ask again later"):
        engine.index_project(refused)
    assert "Ask again later" in engine.find_symbol("*", "a").unavailable[refused]
    engine.remove_project(waiting)
    assert engine.index_project(refused).state == "indexing"
    slow_store.set()
    monkeypatch.undo()
    assert [symbol.project_id for symbol in engine.find_symbol("*", "a").symbols] == [running, refused]


def test_an_edit_that_is_undone_while_it_is_being_read_leaves_no_trace(new_engine, root, monkeypatch):
    engine, run = new_engine(), Parsers._run
    engine.index_project(project := engine.add(root, {"a.py": "def kept(): ..."}))

    def read_then_undo(*arguments):
        outcomes = run(*arguments)
        monkeypatch.undo()
        write_files(root, {"a.py": "def kept(): ..."})
        engine.services.projects.find(project).refresh()
        return outcomes

    monkeypatch.setattr(Parsers, "_run", read_then_undo)
    write_files(root, {"a.py": "def undone(): ..."})
    engine.find_symbol(project, "undone")
    assert [it.preview for it in engine.search_text(project, "def ").hits] == ["def kept(): ..."]
