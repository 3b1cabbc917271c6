"""After any fault, the answers equal a fresh index's."""

import contextlib
import itertools
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import apsw
import psutil
import pytest

from code_context.errors import IndexFailed
from code_context.indexing import job, parsers
from code_context.indexing.backlog import BATCH_FILES
from code_context.indexing.parsers import Order, Parsers
from code_context.processes import Child
from code_context.store import database
from code_context.store.project_database import ProjectDatabase
from tests.support import Daemon, eventually, is_gone, write_files

FILES = {f"m{n}.py": f"from m{n - 1} import f{n - 1}\n\n\ndef f{n}():\n    return f{n - 1}()\n" for n in range(1, 301)}


def answers(call, project):
    return [
        call("search_text", project_id=project, query="return f", limit=200),
        call("find_symbol", project_id=project, symbol="f15"),
        call("find_references", project_id=project, symbol="f150"),
    ]


def answers_of(engine, project):
    return answers(lambda name, **arguments: getattr(engine, name)(**arguments).model_dump(), project)


def test_field_case_19_kill_9_while_indexing_and_embedding(new_engine, root, tmp_path):
    daemon, moments = Daemon(tmp_path / "killed"), random.Random(19)
    for round_number in range(3):
        project = daemon.start().add(root, FILES | {"round.py": f"x = {round_number}"})
        with ThreadPoolExecutor() as threads:
            threads.submit(daemon.post, "index_project", project_id=project, force=True)
            children = eventually(lambda: psutil.Process(daemon.process.pid).children())
            time.sleep(moments.uniform(0.2, 0.9))
            daemon.kill()
        eventually(lambda children=children: all(map(is_gone, children)))
    fresh = new_engine()
    with daemon:
        assert daemon.call("index_project", project_id=project)["files"] == 301
        assert answers(daemon.call, project) == answers_of(fresh, fresh.add(root))
        assert daemon.call("check_index", project_id=project)["problems"] == []


def test_a_first_index_that_was_cut_short_ends_with_the_whole_schema(new_engine, root):
    def schema_of(database):
        with database.read() as connection:
            return set(connection.execute("SELECT sql FROM sqlite_schema"))

    engine = new_engine()
    project = engine.add(root, {"a.py": "def f(): ..."})
    database = engine.services.projects.find(project).database
    whole = schema_of(database)
    database.begin_first_index()
    assert len(whole - schema_of(database)) == 4
    assert engine.find_symbol(project, "f").symbols
    assert schema_of(database) == whole


@pytest.mark.parametrize("damage", ["garbage", "cut short", "pages overwritten", "deleted"])
def test_a_damaged_index_is_rebuilt_without_embedding_again(new_engine, root, damage):
    engine = new_engine(embedder="hash")
    expected = answers_of(engine, project := engine.add(root, FILES))
    eventually(lambda: engine.get_index_status(project).vectors.state == "complete")
    path = engine.services.projects.find(project).database.path
    engine.close()
    data = path.read_bytes()
    if damage == "deleted":
        shutil.rmtree(path.parent)
    else:
        overwritten = data[:16384] + b"\xff" * (len(data) - 16384)
        path.write_bytes(
            {"garbage": b"junk" * 5000, "cut short": data[:20000], "pages overwritten": overwritten}[damage]
        )
    engine = new_engine(embedder="hash")
    assert answers_of(engine, project) == expected
    eventually(lambda: engine.get_index_status(project).vectors.state == "complete")
    assert engine.get_index_status(project).vectors.computed == 0


def test_an_index_deleted_under_a_running_daemon_is_rebuilt(new_engine, root):
    engine = new_engine()
    expected = answers_of(engine, project := engine.add(root, FILES))
    store = engine.services.projects.find(project).database
    store.release()
    shutil.rmtree(store.folder)
    assert answers_of(engine, project) == expected


def test_check_index_finds_and_mends_what_queries_would_not_notice(new_engine, root):
    engine = new_engine(embedder="hash")
    expected = answers_of(engine, project := engine.add(root, FILES))
    assert engine.check_index(project).ok
    with engine.services.projects.find(project).database.write() as connection:
        connection.execute("DELETE FROM chunk_words WHERE rowid = (SELECT min(id) FROM chunks)")
    found = engine.check_index(project)
    assert (found.ok, found.problems) == (False, ["a chunk is missing from the word index"])
    assert engine.check_index(project, repair=True).ok
    assert engine.check_index(project).problems == []
    assert answers_of(engine, project) == expected


def test_a_full_disk_is_an_error_that_passes_once_there_is_room(new_engine, root, tmp_path, monkeypatch):
    engine = new_engine()
    engine.index_project(project := engine.add(root, {"a.py": "x"}))
    store = engine.services.projects.find(project).database
    with monkeypatch.context() as patch:
        # SQLite gives the same error at this limit as on a full disk.
        patch.setattr(apsw, "connection_hooks", [lambda connection: connection.pragma("max_page_count", 1)])
        store.release()
        write_files(root, FILES)
        with pytest.raises(IndexFailed, match="Free disk space"):
            engine.find_symbol(project, "f15")
        assert engine.get_index_status(project).state == "failed"
    store.release()
    fresh = new_engine(tmp_path / "fresh")
    assert answers_of(engine, project) == answers_of(fresh, fresh.add(root))


def test_a_first_index_that_fails_shows_as_failed_to_whoever_polls(new_engine, root, monkeypatch):
    def refuse(*_):
        raise IndexFailed("The disk is full.")

    engine = new_engine()
    project = engine.add(root, FILES)
    with monkeypatch.context() as patch:
        patch.setattr(ProjectDatabase, "apply", refuse)
        with pytest.raises(IndexFailed):
            engine.index_project(project)
        assert {engine.get_index_status(project).error for _ in range(5)} == {"The disk is full."}
    eventually(lambda: engine.get_index_status(project).state == "ready")


def test_a_failure_is_over_once_the_file_that_caused_it_is_gone(new_engine, root, monkeypatch):
    def refuse(*_):
        raise IndexFailed("The disk is full.")

    engine = new_engine()
    engine.index_project(project := engine.add(root, {"a.py": "x"}))
    monkeypatch.setattr("code_context.indexing.project.unchanged", lambda stamp, _: stamp is not None)
    monkeypatch.setattr(ProjectDatabase, "apply", refuse)
    write_files(root, {"b.py": "y"})
    with pytest.raises(IndexFailed):
        engine.find_symbol(project, "y")
    (root / "b.py").unlink()
    assert engine.get_index_status(project).state == "ready"


def test_a_failure_stands_until_a_retry_gets_further(new_engine, root, monkeypatch):
    store, batches, may_store = ProjectDatabase.apply, itertools.count(1), threading.Semaphore(0)

    def refuse_the_second_batch(*arguments):
        if (number := next(batches)) == 2:
            raise IndexFailed("The disk is full.")
        if number > 2:
            may_store.acquire(timeout=60)
        return store(*arguments)

    def status_once_stored(files):
        may_store.release()
        eventually(lambda: engine.services.projects.find(project).progress.done == files)
        return engine.get_index_status(project).state

    # Files just written are read again by the retry, so its first batch is one that is stored already.
    monkeypatch.setattr("code_context.indexing.project.unchanged", lambda *_: False)
    monkeypatch.setattr(ProjectDatabase, "apply", refuse_the_second_batch)
    engine = new_engine()
    project = engine.add(root, FILES)
    with pytest.raises(IndexFailed):
        engine.index_project(project)
    try:
        assert engine.get_index_status(project).state == "failed"
        assert status_once_stored(BATCH_FILES) == "failed"
        assert status_once_stored(2 * BATCH_FILES) == "indexing"
    finally:
        may_store.release(len(FILES))


@pytest.mark.parametrize(("fault", "problem"), [("os.abort()", "ended with status"), ("time.sleep(600)", "no answer")])
def test_a_parser_that_crashes_or_hangs_costs_one_file_its_syntax(root, tmp_path, monkeypatch, fault, problem):
    module = f"""
import os, resource, time
from code_context.indexing import extraction
from code_context.processes import serve_parent

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
parse_file = extraction.parse_file
extraction.parse_file = lambda path, *rest, **more: {fault} if path == "bad.py" else parse_file(path, *rest, **more)
serve_parent(extraction._serve)
"""
    write_files(tmp_path, {"faulty.py": module})
    monkeypatch.setattr(parsers, "Child", lambda _, folder, __: Child("faulty", folder, {"PYTHONPATH": str(tmp_path)}))
    names = ["before.py", "bad.py", "after.py"]
    write_files(root, dict.fromkeys(names, "def f(): ..."))
    with contextlib.closing(Parsers(tmp_path, patience=5 if "sleep" in fault else 60)) as pool:
        orders = [Order(name, number, None, True) for number, name in enumerate(names, 1)]
        before, bad, after = (outcome.entry for outcome in pool.submit(root, orders).result())
    assert [len(each.symbols) for each in (before, bad, after)] == [1, 0, 1]
    assert len(bad.chunks) == 1
    assert any(problem in str(column) for column in bad.file)


def test_a_parser_that_has_grown_is_replaced_when_work_ends(root, tmp_path):
    def parse_and_rest(name):
        [outcome] = pool.submit(root, [Order(name, 1, None, True)]).result()
        assert outcome.entry.symbols
        pool.rest()
        [kept] = {child.pid for child in psutil.Process().children()} - others
        return kept

    write_files(root, {"small.js": "function f() {}", "large.js": "function f(a) { g(a, [1, 2]) }\n" * 15_000})
    others = {child.pid for child in psutil.Process().children()}
    with contextlib.closing(Parsers(tmp_path)) as pool:
        first, second, third = map(parse_and_rest, ("small.js", "small.js", "large.js"))
        assert first == second != third == parse_and_rest("small.js")


def test_field_case_14_deep_nesting_beside_a_good_file(engine, root):
    files = {"deep.js": "{" * 16384 + "}" * 16384, "chain.py": "x" + ".f()" * 2000, "good.py": "def good(): ..."}
    status = engine.index_project(project := engine.add(root, files))
    assert (status.state, status.files) == ("ready", 3)
    assert "deep.js" in [note.path for note in status.unparsed]
    assert "deep.js" in status.render()
    assert engine.find_symbol(project, "good").symbols


def test_field_case_18_reindexing_under_overlapping_readers_stays_bounded(new_engine, root, monkeypatch):
    monkeypatch.setattr(database, "WAL_BYTES", 1 << 20)
    engine, stop = new_engine(), threading.Event()
    engine.index_project(project := engine.add(root, {f"t{n}.txt": f"line {n} of text\n" * 400 for n in range(20)}))
    folder = engine.services.projects.find(project).database.folder

    def read():
        while not stop.is_set():
            with engine.call.open(project):
                time.sleep(0.02)

    sizes = []
    with ThreadPoolExecutor() as threads:
        readers = [threads.submit(read) for _ in range(3)]
        for _ in range(50):
            engine.index_project(project, force=True)
            sizes.append(sum(file.stat().st_size for file in folder.iterdir()))
        stop.set()
    assert [reader.exception() for reader in readers] == [None] * 3
    assert max(sizes) < 3 << 20


def test_field_case_10_three_clients_and_two_projects_during_a_forced_index(daemon, tmp_path):
    projects = {
        name: daemon.add(tmp_path / name, FILES | {"own.py": f"OWNER = '{name}'"}) for name in ("left", "right")
    }

    def ask(client):
        for turn in range(25):
            name = ("left", "right")[(client + turn) % 2]
            answer = daemon.call("search_text", project_id=projects[name], query="OWNER")
            assert [(hit["project_id"], hit["preview"]) for hit in answer["hits"]] == [
                (projects[name], f"OWNER = '{name}'")
            ]

    with ThreadPoolExecutor() as threads:
        clients = [threads.submit(ask, client) for client in range(3)]
        while not all(client.done() for client in clients):
            for project in projects.values():
                daemon.call("index_project", project_id=project, force=True)
    for client in clients:
        client.result()


@pytest.mark.parametrize("then", ["a restart", "index_project", "a pause"])
def test_a_file_that_was_parsed_during_an_upgrade_gets_its_symbols_later(new_engine, root, tmp_path, monkeypatch, then):
    # While this is there, the grammar cannot be imported.
    broken = write_files(tmp_path / "upgrade", {"tree_sitter_go.py": "raise ImportError"})
    monkeypatch.setenv("PYTHONPATH", str(broken))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(job, "RETRY_SECONDS", 0 if then == "a pause" else 600)
    engine = new_engine()
    project = engine.add(root, {"a.go": "package a\n\nfunc Rate() {}\n"})
    assert engine.index_project(project).symbols == 0
    assert not engine.find_symbol(project, "Rate").symbols
    shutil.rmtree(broken)
    if then == "a restart":
        engine.close()
        engine = new_engine()
    elif then == "index_project":
        engine.index_project(project)
    assert engine.find_symbol(project, "Rate").symbols


def test_stopping_during_a_first_index_is_no_failure(new_engine, root, caplog):
    engine = new_engine()
    project = engine.services.projects.find(engine.add(root, FILES))
    project.refresh()
    eventually(lambda: engine.services.projects.parsers._busy)
    engine.close()
    assert "failed" not in caplog.text
    assert new_engine().index_project(project.id).files == len(FILES)
