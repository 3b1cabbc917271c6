"""Arguments as agents really type them give the answer meant, or say what is wrong: never a false "no match"."""

import functools

import pytest

from code_context.errors import InvalidArgument, LimitExceeded, NotFound
from tests.support import commit, write_files

ORDERS = "def tax(n):\n    return n\n\n\nclass Order:\n    def total(self):\n        return tax(3)\n"
FILES = {
    "api/orders.py": ORDERS,
    "api/empty.py": "",
    "web/src/cart.ts": "export const total = a|b;\n",
    "web/src/App.tsx": "export const shown = total;\n",
    "svc/store.go": "package svc\n\ntype Store struct{}\n\nfunc (s *Store) Save(id int) {}\n",
    "Makefile": "all:\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("typed").resolve()


@pytest.fixture(scope="module")
def project(engine, folder):
    return engine.add(folder, FILES)


@pytest.mark.parametrize(
    ("place", "lines"),
    [
        ("api/orders.py", (1, 7)),
        ("api/orders.py:6-7", (6, 7)),
        ("api/orders.py:L6-L7", (6, 7)),
        ("api/orders.py#L6-L7", (6, 7)),
        ("api/orders.py:6:5", (6, 6)),
        ("api/orders.py:Order.total", (6, 7)),
        ("api/orders.py:6:Order.total", (6, 7)),
        ("Makefile", (1, 1)),
        ("api/empty.py", (1, 1)),
    ],
)
def test_a_place_is_read_however_its_project_is_named(engine, project, folder, place, lines):
    for source in (
        engine.get_chunk(f"{project}:{place}"),
        engine.get_chunk(f"{project.upper()}:{place}"),
        engine.get_chunk(f"{folder}:{place}"),
        engine.get_chunk(f"{folder}/{place}"),
        engine.get_chunk(place, project_id=project),
    ):
        assert (source.start_line, source.end_line) == lines


def test_an_id_keeps_its_own_project_and_may_change_case(engine, project, root):
    other, chunk_id = engine.add(root, {"a.py": "x = 1\n"}), engine.find_symbol(project, "tax").symbols[0].chunk_id
    assert engine.get_chunk(chunk_id.upper(), project_id=other).symbol == "tax"


@pytest.mark.parametrize(
    ("typed", "error", "message"),
    [
        ("api/orders.py:1-3", InvalidArgument, "names no project"),
        ("{}:api", InvalidArgument, "is a folder"),
        ("{}:orders.py:1-2", NotFound, "Close: api/orders.py"),
        ("{}:zzzzzzzz", NotFound, "no longer exists"),
    ],
)
def test_what_cannot_be_read_is_explained(engine, project, typed, error, message):
    with pytest.raises(error, match=message):
        engine.get_chunk(typed.format(project))


def test_what_a_reply_names_serves_as_a_symbol(engine, project, folder):
    by_id = engine.find_symbol(project, "tax").symbols[0].chunk_id
    of_hit = engine.search_text(project, "return n").hits[0].chunk_id
    for typed in (by_id, of_hit, "api/orders.py:2", f"{folder}/api/orders.py:1-2"):
        assert [use.line for use in engine.find_references(project, typed).references] == [7]
        assert [each.name for each in engine.find_symbol(project, typed).symbols] == ["tax"]
    with pytest.raises(NotFound):
        engine.find_references(project, "api/orders.py:3")


def test_a_path_may_carry_a_line(engine, project):
    assert engine.get_outline(project, "api/orders.py:7") == engine.get_outline(project, "api/orders.py")


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("*.{ts,tsx}", {"web/src/cart.ts", "web/src/App.tsx"}),
        ("{api,web}/**/*.{py,tsx}", {"api/orders.py", "web/src/App.tsx"}),
        ("!web", {"api/orders.py"}),
        ("!*.{py,ts}", {"web/src/App.tsx"}),
        ("api/orders.py:7", {"api/orders.py"}),
    ],
)
def test_path_filters(engine, project, path, found):
    assert {hit.path for hit in engine.search_text(project, "total", path=path).hits} == found


def test_braces_are_bounded(engine, project):
    with pytest.raises(LimitExceeded):
        engine.search_text(project, "total", path="{a,b}" * 100)


def test_a_filter_that_keeps_no_file_is_not_reported_as_no_match(engine, project):
    assert "Nothing is indexed at src. Close: web/src." in engine.search_text(project, "total", path="src").render()
    assert "Choose from python." in engine.search_text(project, "total", path="api", language="pyhton").render()
    assert "No line matches" in engine.search_text(project, "absent", path="api").render()


@pytest.mark.parametrize(
    ("query", "method", "total"),
    [
        ("tax|shown", "regex", 3),
        (r"def \w+\(self", "regex", 1),
        ("^class", "regex", 1),
        ("a|b", "literal", 1),
        ("total || absent", "words", 0),
        ("tax|(n", "words", 2),
        ("absent|z*", "words", 0),
    ],
)
def test_auto_takes_a_regex_for_one(engine, project, query, method, total):
    answer = engine.search_text(project, query)
    assert (answer.matched_as, answer.total) == (method, total)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("def tax(n)", "tax"),
        ("class Order", "Order"),
        ("svc.(*Store).Save", "Store.Save"),
        ("func (s *Store) Save(id int)", "Store.Save"),
    ],
)
def test_a_name_may_be_pasted_from_its_definition_or_a_stack(engine, project, typed, name):
    assert engine.find_references(project, typed).definition.qualified_name == name


def test_a_mistyped_path_is_not_reported_as_unchanged(engine, root):
    project = engine.add(commit(write_files(root, FILES)))
    (root / "Makefile").unlink()
    for ask in (engine.get_changes, engine.search_history, functools.partial(engine.analyze_impact, since="HEAD")):
        with pytest.raises(NotFound, match="Close: web/src"):
            ask(project, path="src")
    assert not engine.get_changes(project, path="web/src").files
    assert engine.get_changes(project, path="Makefile").files
    assert engine.search_history(project, path="Makefile").commits
