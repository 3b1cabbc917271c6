"""A first index that a search waits for records uses afterwards, and ends as one that did not."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from code_context import limits
from code_context.errors import NotReady
from code_context.indexing import job
from code_context.indexing.parsers import Parsers, UsesOrder
from code_context.store.facts import files_listing
from tests.parsing.samples import SAMPLES
from tests.support import eventually, write_files

FILES = {f"m{n}.py": f"from m{n - 1} import f{n - 1}\n\n\ndef f{n}():\n    return f{n - 1}()\n" for n in range(1, 151)}
TEMPLATES = {
    "Cart.vue": "<template><!-- a --><p>{{ total }}</p></template>\n<script setup>\nconst total = sum()\n</script>\n",
    "page.html.erb": "<%# a %><%= render 'row' %>\n",
    "page.html": "{% extends 'base.html' %}{{ cart.size }}\n",
}
_BY_FILE = ("facts", "zones", "contents")
_BY_ITEM = {"symbols": "key, signature, doc", "chunks": "key, start_line, end_line", "uses": "name, data"}


@pytest.fixture(autouse=True)
def two_passes(monkeypatch):
    monkeypatch.setattr(job, "FEWEST_FILES_FOR_TWO_PASSES", 1)


@pytest.fixture
def gate(monkeypatch):
    """The parsers get through no second pass until this is set."""
    opened, run = threading.Event(), Parsers._run

    def held(self, root, orders):
        while isinstance(orders[0], UsesOrder) and not (opened.wait(0.05) or self._closed):
            pass
        return run(self, root, orders)

    monkeypatch.setattr(Parsers, "_run", held)
    yield opened
    opened.set()


def stored(engine, project):
    """All that the index holds, without its ids."""
    assert engine.index_project(project).state == "ready"
    assert engine.check_index(project).ok
    selects = ["SELECT sql FROM sqlite_schema", "SELECT path, problem, error_lines FROM files"]
    selects += [f"SELECT path, t.* FROM {table} t JOIN files ON id = file_id" for table in _BY_FILE]
    selects += [
        f"SELECT path, {columns.replace('doc', 't.doc')} FROM {table} t JOIN files f ON f.id = t.id >> 20"
        for table, columns in _BY_ITEM.items()
    ]
    with engine.services.projects.find(project).database.read() as connection:
        tables = [connection.execute(select).fetchall() for select in selects]
    tables[2:5] = [[(path, data) for path, _file_id, data in rows] for rows in tables[2:5]]
    return [sorted(rows, key=repr) for rows in tables]


@pytest.fixture
def in_one_pass(new_engine, tmp_path, root):
    def fresh():
        engine = new_engine(tmp_path / "fresh")
        return stored(engine, engine.add(root))

    return fresh


def test_searches_are_answered_before_the_uses_and_references_wait(new_engine, root, gate, in_one_pass, monkeypatch):
    engine = new_engine()
    project = engine.add(root, FILES | SAMPLES | TEMPLATES)
    early = engine.search_code(project, "holds the items of a cart")
    assert early.hits and engine.search_text(project, "f7(").total == 2 and engine.get_chunk(f"{project}:m7.py:f7")
    status = eventually(lambda: (it := engine.get_index_status(project)).progress.is_second_pass and it)
    assert status.state == "indexing" and "searches work already" in status.render()
    assert engine.services.projects.find(project).database.problems() == []
    with monkeypatch.context() as patch, pytest.raises(NotReady, match="uses are recorded for 0 of"):
        patch.setattr(limits, "FIRST_INDEX_WAIT_SECONDS", 0.1)
        engine.find_references(project, "f7")
    gate.set()
    assert engine.find_references(project, "f7").resolved == 2
    assert engine.search_code(project, "holds the items of a cart") == early
    assert stored(engine, project) == in_one_pass()


def test_edits_overtake_the_second_pass(new_engine, root, gate, in_one_pass):
    engine = new_engine()
    engine.search_code(project := engine.add(root, FILES), "f1")
    write_files(root, {"m1.py": "def edited(): f9()", "new.py": "from m1 import edited"})
    (root / "m2.py").unlink()
    found = engine.search_text(project, "edited")
    assert (found.total, found.pending_files) == (2, 0)
    gate.set()
    assert stored(engine, project) == in_one_pass()


def test_a_second_pass_that_was_cut_short_goes_on_at_the_next_start(new_engine, root, gate, in_one_pass):
    engine = new_engine()
    engine.search_code(project := engine.add(root, FILES), "f1")
    engine.close()
    gate.set()
    engine = new_engine()
    database = engine.services.projects.find(project).database
    assert not database.complete
    engine.services.projects.resume()
    eventually(lambda: database.complete)
    assert stored(engine, project) == in_one_pass()


def test_a_file_that_the_second_pass_fails_on_is_read_anew(new_engine, root, in_one_pass, monkeypatch):
    record = Parsers.record_uses

    def failing(self, orders):
        return record(self, [it._replace(syntax_problem="the parser ended") for it in orders[:1]] + orders[1:])

    monkeypatch.setattr(Parsers, "record_uses", failing)
    engine = new_engine()
    engine.search_code(project := engine.add(root, FILES), "f1")
    assert stored(engine, project) == in_one_pass()


def test_a_search_that_reads_uses_after_all_waits_for_them(new_engine, root, gate):
    engine, tries = new_engine(), []
    project = engine.add(root, FILES)

    def search():
        with engine.call.open(project, needs_uses=False) as snapshot:
            tries.append(snapshot.index.lacks_uses)
            return files_listing(snapshot.index, "f7")

    with ThreadPoolExecutor() as threads:
        answer = threads.submit(engine.services.projects.healing, search)
        eventually(lambda: tries)
        gate.set()
    assert (tries, len(answer.result())) == ([True, False], 1)
