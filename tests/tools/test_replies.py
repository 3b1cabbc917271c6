"""Budgets, cursors and chunk ids."""

from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context.errors import Conflict, InvalidArgument, NotFound
from code_context.tools.replies import paginate


class Line(NamedTuple):
    text: str

    def render(self):
        return self.text


def page_of(items, cursor=None, limit=2, token_budget=4000):
    return paginate(items, Line, identity=str, limit=limit, token_budget=token_budget, cursor=cursor)


@given(st.lists(st.integers(0, 300).map("x".__mul__)), st.integers(1, 5), st.integers(100, 300))
def test_following_cursors_gives_each_item_once_and_counts_the_rest(items, limit, token_budget):
    seen, cursor = [], None
    while True:
        page = page_of(items, cursor, limit, token_budget)
        seen += [row.text for row in page.rows]
        assert len(page.rows) <= limit
        assert sum(len(row.text) for row in page.rows) <= token_budget * 4
        assert page.omitted == len(items) - len(seen)
        if not (cursor := page.next_cursor):
            break
    assert seen == items


@given(st.text(min_size=1, max_size=100) | st.from_regex(r"[0-9]{1,30}\.[0-9a-f]{6}", fullmatch=True))
def test_a_cursor_that_was_never_given_is_a_typed_error(cursor):
    with pytest.raises((InvalidArgument, Conflict)):
        page_of(list("abcde"), cursor)


def test_a_cursor_outlives_changes_after_it_but_not_before_it():
    cursor = page_of(list("abcd")).next_cursor
    assert page_of(list("abxy"), cursor).rows == [Line("x"), Line("y")]
    with pytest.raises(Conflict):
        page_of(list("bcd"), cursor)


def test_a_long_definition_is_read_in_pages(engine, root):
    source = "class Big:\n" + "".join(f"    def method_{number}(self): ...\n" for number in range(400))
    chunk_id = engine.find_symbol(engine.add(root, {"big.py": source}), "Big").symbols[0].chunk_id
    pages = [engine.get_chunk(chunk_id, token_budget=500)]
    while pages[-1].next_cursor:
        pages.append(engine.get_chunk(chunk_id, token_budget=500, cursor=pages[-1].next_cursor))
    assert "".join(f"{page.text}\n" for page in pages) == source
    assert all(len(page.render()) <= 2000 and "cut to fit" not in page.render() for page in pages)


def test_each_overload_keeps_its_own_id_when_another_is_put_before_it(engine, root):
    methods = ["void put(int a) {}", "void put(String a) {}"]
    project = engine.add(root, {"A.java": "class A {\n" + "\n".join(methods) + "\n}"})
    ids = [each.chunk_id for each in engine.find_symbol(project, "put").symbols]
    engine.add(root, {"A.java": "class A {\nvoid put() {}\n" + "\n".join(methods) + "\n}"})
    assert [engine.get_chunk(each).text for each in ids] == methods


def test_line_ranges(engine, root):
    project = engine.add(root, {"a:b.py": "one\ntwo\nthree\n"})
    assert engine.get_chunk(f"{project}:a:b.py:2-99").render() == "a:b.py:2-3\n2 two\n3 three"
    assert engine.get_chunk(f"{root}:a:b.py:2").text == "two"
    for address, error in {"a:b.py:4-5": InvalidArgument, "a:b.py:3-2": InvalidArgument, "c.py:1-2": NotFound}.items():
        with pytest.raises(error):
            engine.get_chunk(f"{project}:{address}")
