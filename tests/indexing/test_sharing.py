"""No project's indexing holds up another's answers."""

import threading

import pytest

from code_context import limits
from code_context.indexing import job_queue
from code_context.indexing.parsers import Parsers
from code_context.sources import text
from tests.support import eventually, write_files


@pytest.fixture
def stuck(monkeypatch):
    """The parsers do not get through a folder whose name begins with `stuck`, until this is set."""
    gate, run = threading.Event(), Parsers._run

    def held(self, root, orders):
        if root and root.name.startswith("stuck"):
            gate.wait(60)
        return run(self, root, orders)

    monkeypatch.setattr(Parsers, "_run", held)
    yield gate
    gate.set()


def modules(count):
    return {f"m{number}.py": f"def f{number}(): ..." for number in range(count)}


def test_first_indexes_that_fill_every_thread_and_the_queue_hold_up_no_edit(
    new_engine, tmp_path, root, stuck, monkeypatch
):
    monkeypatch.setattr(job_queue, "JOBS_AT_ONCE", 4)
    monkeypatch.setattr(limits, "QUEUED_JOBS", 6)
    engine = new_engine()
    engine.index_project(shop := engine.add(root, {"a.py": "x"}))
    for number in range(6):
        engine.services.projects.find(engine.add(tmp_path / f"stuck{number}", modules(1))).refresh()
    write_files(root, {"a.py": "def edited(): ..."})
    monkeypatch.setattr(limits, "EDIT_WAIT_SECONDS", 30)
    answer = engine.find_symbol(shop, "edited")
    assert (len(answer.symbols), answer.pending_files) == (1, 0)


def test_a_question_about_all_projects_names_those_it_cannot_wait_for(new_engine, tmp_path, root, stuck, monkeypatch):
    engine = new_engine()
    engine.index_project(shop := engine.add(root, modules(1)))
    waiting = [engine.add(tmp_path / f"stuck{number}", modules(1)) for number in range(30)]
    with monkeypatch.context() as patch:
        patch.setattr(limits, "ALL_PROJECTS_WAIT_SECONDS", 1)
        patch.setattr(limits, "FIRST_INDEX_WAIT_SECONDS", 600)
        answer = engine.find_symbol("*", "f0")
    assert ([symbol.project_id for symbol in answer.symbols], set(answer.unavailable)) == ([shop], set(waiting))
    assert "not searched: 25 more" in answer.render()
    stuck.set()
    eventually(lambda: len(engine.find_symbol("*", "f0", limit=200).symbols) == 31)


def test_a_project_asked_for_by_name_overtakes_those_that_wait_in_the_background(
    new_engine, tmp_path, root, stuck, monkeypatch
):
    monkeypatch.setattr(job_queue, "BACKGROUND_JOBS_AT_ONCE", 1)
    monkeypatch.setattr("code_context.indexing.parsers.usable_cpus", lambda: 2)
    engine = new_engine()
    for folder in (tmp_path / "stuck", root):
        engine.services.projects.find(engine.add(folder, modules(1))).refresh(background=True)
    assert engine.find_symbol("shop", "f0").symbols


@pytest.mark.parametrize("settled", [True, False])
def test_polling_an_unwatched_project_counts_each_changed_file_once(new_engine, tmp_path, stuck, monkeypatch, settled):
    monkeypatch.setattr(text, "_SETTLING_NANOSECONDS", 0 if settled else 10**15)
    engine, folder = new_engine(watch=False), tmp_path / "stuck"
    project = engine.services.projects.find(engine.add(folder))
    engine.index_project(project.id)
    write_files(folder, modules(300))
    for _ in range(3):
        assert engine.get_index_status(project.id).pending_files == project.progress.total == 300
    if settled:
        assert project._job.backlog._tickets.total() == 300
    stuck.set()
    eventually(lambda: not project.progress)
    assert project.last_run.files == 300
