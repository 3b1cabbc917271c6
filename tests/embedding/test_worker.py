"""The worker process and its supervisor, around a stand-in engine."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from code_context import limits
from code_context.embedding import local
from code_context.embedding.backend import EmbeddingFailed, Passage
from code_context.embedding.models import ModelShelf
from tests.support import eventually
from tests.vector_support import ask, finished, vector_status

PASSAGES = [Passage("a.py", "first"), Passage("b.py", "second")]
FILES = {"billing.py": "def charge_card(amount):\n    return amount\n", "mail.py": "def send_receipt():\n    pass\n"}


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def pids(home, event):
    lines = (home / "events").read_text().splitlines() if (home / "events").exists() else []
    return [int(line.split()[1]) for line in lines if line.startswith(event)]


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_worker_starts_on_need_and_exits_when_idle(new_embedder, stand_in_model, home):
    embedder = new_embedder(model=stand_in_model, model_idle_seconds=0.2)
    assert embedder.space.model == stand_in_model
    assert not pids(home, "load")
    first = embedder.embed_passages(PASSAGES, 56)
    eventually(lambda: gone(pids(home, "load")[-1]))
    assert (embedder.embed_passages(PASSAGES, 56) == first).all()
    embedder.close()
    assert all(map(gone, pids(home, "load")))


def test_a_query_overtakes_passages_and_a_killed_worker_loses_nothing(new_embedder, stand_in_model, home):
    embedder = new_embedder(model=stand_in_model)
    (home / "hold-batch").touch()
    with ThreadPoolExecutor() as pool:
        bulk = pool.submit(embedder.embed_passages, PASSAGES, 56)
        [worker] = eventually(lambda: pids(home, "batch"))
        query = embedder.embed_query("second").result(60)
        assert not bulk.done()
        os.kill(worker, signal.SIGKILL)
        (home / "hold-batch").unlink()
        assert (bulk.result(60) @ query).argmax() == 1
    assert len(pids(home, "load")) == 2


def test_an_evicted_worker_is_replaced(new_embedder, stand_in_model, home):
    (home / "evict-once").touch()
    embedder = new_embedder(model=stand_in_model)
    assert embedder.embed_passages(PASSAGES, 56).shape == (2, 256)
    evicted, _ = pids(home, "load")
    assert gone(evicted)


def test_a_model_that_does_not_load_is_not_tried_in_a_loop(new_embedder, stand_in_model, home):
    (home / "fail-load").touch()
    embedder = new_embedder(model=stand_in_model)
    for _ in range(3):
        with pytest.raises(EmbeddingFailed, match=r"the weights are cut short.*CODE_CONTEXT_MODEL"):
            embedder.embed_passages(PASSAGES, 56)
    assert len(pids(home, "load")) == 1


def test_field_case_13_a_slow_model_holds_up_nothing(new_engine, stand_in_model, home, root, monkeypatch):
    before = new_engine(embedder="local", model=stand_in_model)
    project = before.add(root, FILES)
    finished(before, project)
    before.close()

    (home / "hold-load").touch()
    monkeypatch.setattr(limits, "MODEL_LOAD_WAIT_SECONDS", 0.05)
    engine = new_engine(embedder="local", model=stand_in_model)
    waiting = ask(engine, project, "charge a card")
    assert (waiting.level, waiting.note) == ("none", "vectors: not used (the model is still loading)")
    assert engine.find_symbol(project, "charge_card").symbols
    (home / "hold-load").unlink()
    eventually(lambda: ask(engine, project, "charge a card").level == "bodies")


@pytest.mark.parametrize(
    ("fault", "cause", "level", "computed"),
    [("fail-later-batches", "no second batch", "files", 2), ("nan", "NaN", "none", 0)],
)
def test_field_case_13_a_failing_model_is_reported_and_stores_nothing_bad(
    new_engine, stand_in_model, home, root, fault, cause, level, computed
):
    (home / fault).touch()
    engine = new_engine(embedder="local", model=stand_in_model)
    project = engine.add(root, FILES)
    engine.index_project(project)
    eventually(lambda: vector_status(engine, project).state == "failed")
    status = vector_status(engine, project)
    assert (status.level, status.computed) == (level, computed)
    assert cause in status.detail
    assert cause in ask(engine, project, "charge a card").note
    assert engine.find_symbol(project, "charge_card").symbols

    (home / fault).unlink()
    assert finished(engine, project).computed == 6
    assert engine.check_index(project).ok


def test_removing_a_project_does_not_wait_for_the_model(new_engine, stand_in_model, home, root, tmp_path):
    (home / "hold-batch").touch()
    engine = new_engine(embedder="local", model=stand_in_model)
    project = engine.add(root, FILES)
    engine.index_project(project)
    folder = engine.services.projects.find(project).database.folder
    eventually(lambda: pids(home, "batch"))
    engine.remove_project(project)
    (home / "hold-batch").unlink()
    finished(engine, engine.add(tmp_path / "other", {"a.py": "def one(): ...\n"}))
    assert not folder.exists()


def test_status_says_how_to_add_the_extra(new_engine, root, monkeypatch):
    monkeypatch.setattr(local, "REQUIRED_PACKAGES", ("a_package_that_is_not_installed",))
    engine = new_engine(embedder="local")
    project = engine.add(root, FILES)
    engine.index_project(project)
    eventually(lambda: vector_status(engine, project).state == "failed")
    assert 'pip install "code-context-mcp[embedding]"' in vector_status(engine, project).detail


@pytest.mark.model
def test_a_folder_without_a_model_is_named(new_embedder, stand_in_model, tmp_path):
    with pytest.raises(EmbeddingFailed, match="nowhere holds no model"):
        new_embedder(model=str(tmp_path / "nowhere")).fetch()


def test_a_folder_whose_files_change_is_another_space(new_embedder, stand_in_model):
    before = new_embedder(model=stand_in_model)
    assert new_embedder(model=stand_in_model).space == before.space
    Path(stand_in_model, "config.json").write_text('{"tuned": true}')
    assert new_embedder(model=stand_in_model).space != before.space
    with pytest.raises(EmbeddingFailed, match="have changed"):
        before.embed_passages(PASSAGES, 56)


def test_a_hub_model_is_found_only_while_its_files_are_whole(tmp_path):
    snapshot = tmp_path / "0123abcd"
    snapshot.mkdir()
    (snapshot / "model.safetensors").write_bytes(b"weights")
    shelf = ModelShelf(tmp_path, "acme/encoder")
    shelf.folder.mkdir()
    assert shelf.find() is None
    shelf.remember(snapshot)
    assert shelf.find().revision == "0123abcd"
    (snapshot / "model.safetensors").write_bytes(b"wei")
    assert shelf.find() is None
