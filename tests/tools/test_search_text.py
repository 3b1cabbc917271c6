import json
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from code_context import limits
from code_context.analysis.mentions import whole_words
from code_context.errors import InvalidArgument
from code_context.search import text_patterns, trigrams

SHOP = """
    #- a_view.py
    from orders import approve_order
    approve_order(1)  # TODO: fix; don't use os.path, NOT a::b or "
    #- orders.py
    def approve_order_later(order): ...

    def approve_order(order):
        # 采购订单自动审批流程
        ledger.post(order)
        return Größe
    #- tests/test_a.py
    approve_order(2)
"""


def places(answer):
    return [f"{hit.path}:{hit.start_line}" for hit in answer.hits]


def all_places(engine, project, query, **arguments):
    found, cursor = [], None
    while True:
        page = engine.search_text(project, query, limit=200, token_budget=100_000, cursor=cursor, **arguments)
        found += places(page)
        if not (cursor := page.next_cursor):
            assert len(found) == page.total
            return found


def test_definitions_come_first_and_tests_last(engine, root):
    answer = engine.search_text(engine.add(root, SHOP), "approve_order")
    assert places(answer) == ["orders.py:3", "orders.py:1", "a_view.py:1", "a_view.py:2", "tests/test_a.py:1"]
    assert (answer.total, answer.hits[0].symbol) == (5, "approve_order")
    assert "ledger.post" in engine.get_chunk(answer.hits[0].chunk_id).text


@pytest.mark.parametrize(
    "query", ["审批流程", "审批", "TODO: fix", "a::b", "os.path", "don't", '"', "NOT", "\ufeffNOT\r\n"]
)
def test_field_case_24_any_text_is_found_as_typed(engine, root, query):
    answer = engine.search_text(engine.add(root, SHOP), query)
    assert (places(answer), answer.matched_as) == (["orders.py:4" if "审" in query else "a_view.py:2"], "literal")


@pytest.mark.parametrize(
    ("query", "arguments", "expected", "matched_as"),
    [
        ("todo: FIX", {}, ["a_view.py:2"], "any_case"),
        ("todo: FIX", {"mode": "literal"}, [], "literal"),
        ("GRÖßE", {"mode": "literal", "ignore_case": True}, ["orders.py:6"], "literal"),
        ("post ledger", {}, ["orders.py:5"], "words"),
        ("return post ledger", {}, ["orders.py:5"], "words"),
        ("later ledger", {}, [], "words"),
        ("post(order)\r\n    return", {}, ["orders.py:5"], "literal"),
        (r"^def \w+_later|return \w+$", {"mode": "regex"}, ["orders.py:1", "orders.py:6"], "regex"),
        (r"^$", {"mode": "regex"}, ["orders.py:2"], "regex"),
        (r"\)\s+return", {"mode": "regex"}, [], "regex"),
        ("approve", {"path": "tests"}, ["tests/test_a.py:1"], "literal"),
        ("approve", {"path": ".\\tests\\"}, ["tests/test_a.py:1"], "literal"),
        ("approve", {"path": "test_*.py"}, ["tests/test_a.py:1"], "literal"),
        ("approve", {"language": "Go"}, [], "words"),
    ],
)
def test_modes_and_filters(engine, root, query, arguments, expected, matched_as):
    answer = engine.search_text(engine.add(root, SHOP), query, **arguments)
    assert (places(answer), answer.matched_as) == (expected, matched_as)


def test_field_case_27_floods_and_huge_lines_stay_within_budget(engine, root):
    files = {"many.txt": "needle\n" * 10_000, "line.js": "x" * 700_000 + "thimble" + "y" * 300_000}
    project = engine.add(root, files | {"huge.txt": "x" * (limits.FILE_BYTES + 1)})
    many = engine.search_text(project, "needle", limit=200, token_budget=500)
    assert (many.total, many.omitted) == (10_000, 10_000 - len(many.hits))
    assert len(many.render()) <= 2000
    [hit] = engine.search_text(project, "thimble").hits
    assert "thimble" in hit.preview
    assert len(hit.preview) < 300
    whole = engine.get_chunk(hit.chunk_id).render()
    assert len(whole) < 16_000
    assert "characters of very long lines" in whole
    assert "huge.txt: larger than 2 MB" in engine.get_index_status(project).render()


def test_an_expression_that_backtracking_would_never_finish(engine, root):
    assert engine.search_text(engine.add(root, {"a.txt": "a" * 100_000}), "(a+)+b", mode="regex").total == 0


def test_what_the_time_limit_leaves_is_counted(engine, root, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_SEARCH_SECONDS", -1)
    assert "Not searched: 3 files (out of time" in engine.search_text(engine.add(root, SHOP), "approve").render()


def test_all_projects_take_turns(new_engine, tmp_path):
    engine = new_engine()
    engine.add(tmp_path / "big", {"a.txt": "needle\n" * 50})
    engine.add(tmp_path / "small", {"a.txt": "needle\n"})
    answer = engine.search_text("*", "needle", limit_per_project=2)
    assert ([hit.project_id for hit in answer.hits], answer.omitted) == (["big", "small", "big"], 48)


PIECES = [
    *"abAk.|?*+()^$",
    "abk",
    "bab",
    "K",
    "{0}",
    "{2}",
    "{0,1}",
    "[ab]",
    "[^|]",
    "(?i)",
    "(?:",
    r"\x61",
    r"\.",
    r"\b",
    r"\Qa\E",
]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.text("abAkK.", max_size=8), st.booleans())
def test_the_trigram_filter_never_hides_a_match(source, text, ignore_case):
    try:
        pattern = text_patterns.regex(source, ignore_case=ignore_case)
    except InvalidArgument:
        assume(False)
    for subject in (text, re.sub(r"\W", "", source), f"ab{text}", f"{text}bk"):
        bits = trigrams.signature(subject)
        passes = any(trigrams.Filters([bits]).may_hold(each) for each in pattern.required)
        assert passes or not pattern.find(subject.encode(), 0)


@given(*[st.text("aB_1$é.函 \n", max_size=6)] * 3)
def test_the_filter_never_hides_a_whole_word(before, name, after):
    text = before + name + after
    if name and whole_words(text.encode(), name.encode()):
        assert trigrams.Filters([trigrams.signature(text)]).may_hold([name], whole_words=True)


def test_the_filter_tells_a_word_from_a_part_of_one():
    filters = trigrams.Filters([trigrams.signature(text) for text in ("total_price = 1", "subtotal_prices = 1")])
    assert (filters.may_hold(["total_price"]), filters.may_hold(["total_price"], whole_words=True)) == ([0, 1], [0])


@pytest.mark.external
@pytest.mark.parametrize("tree", ["asyncio", "email"])
def test_it_finds_what_ripgrep_finds_in_real_trees(engine, tree):
    root = Path(sysconfig.get_path("stdlib"), tree).resolve()
    project = engine.register_project(str(root)).project_id
    literals = ["self._", "raise ValueError(", "ab", "%s", "()):", "\\n", "Error", "no such text", "== '"]
    expressions = [
        r"def \w+_(?:async|header)\w*\(",
        r"^\s*class .*:$",
        r"\bis not\b",
        r"[0-9]{3,}|TODO",
        r"(?i)copyright",
    ]
    for mode, query in [*(("literal", each) for each in literals), *(("regex", each) for each in expressions)]:
        for ignore_case in (False, True):
            flags = ["--json", "--no-config", "--no-ignore", "-i" if ignore_case else "-s"]
            if mode == "literal":
                flags.append("-F")
            output = subprocess.run(["rg", *flags, "-e", query, "."], cwd=root, capture_output=True, text=True).stdout
            rows = [row["data"] for row in map(json.loads, output.splitlines()) if row["type"] == "match"]
            expected = [f"{row['path']['text'][2:]}:{row['line_number']}" for row in rows]
            assert sorted(all_places(engine, project, query, mode=mode, ignore_case=ignore_case)) == sorted(expected)


def test_context_shows_each_line_once_as_grep_does(engine, root):
    project = engine.add(root, {"a.txt": "pin 1\n  two\n  pin 3\n\nfive\nsix\nseven\npin 8\n"})
    answer = engine.search_text(project, "pin", context=2)
    assert [(it.before, it.after) for it in answer.hits] == [
        *(([], ["  two", "  pin 3"]), (["pin 1", "  two"], ["", "five"]), (["six", "seven"], []))
    ]
    assert answer.render().split("\n")[2:] == [
        *("1: pin 1", "2-   two", "3:   pin 3", "5- five", "6- six", "7- seven", "8: pin 8")
    ]


def test_the_text_names_each_file_once_and_a_definition_when_it_changes(engine, root):
    till = "class Till:\n    def ring(self):\n        pin(1)\n        pin(2)\n\n    def pin(self): ...\n"
    project = engine.add(root, {"a.py": till, "app.js": "pin();" + "a();" * 600, "vendor/b.py": "pin(3)\n"})
    assert engine.search_text(project, "pin(").render().split("\n") == [
        f"5 matching lines (literal) in {project}",
        *("a.py", "3: pin(1)  (in Till.ring)", "4: pin(2)", "6: def pin(self): ...  (in Till)"),
        *("app.js (generated or vendored) 1", "vendor/b.py (generated or vendored) 1"),
    ]
    assert engine.search_text(project, "pin(", path="vendor").render().endswith("vendor/b.py\n1: pin(3)")
    assert f"\n{project}:a.py\n" in engine.search_text("*", "def ring").render()


def test_wide_context_stays_near_the_function(engine, root):
    text = "".join(f"def {name}():\n" + "    step()\n" * 9 for name in ("first", "second", "third"))
    answer = engine.search_text(engine.add(root, {"a.py": text}), "def second", context=20)
    assert re.findall(r"(?m)^(\d+)[:-]", answer.render()) == [str(it) for it in range(8, 21)]
    assert len(answer.hits[0].before) == 10


def test_a_reply_names_what_was_not_searched_under_its_path(engine, root):
    project = engine.add(root, {"a/x.txt": "pin\n", "b/x.txt": "pin\n", "b/.env": "A=1\n"})
    assert engine.search_text(project, "absent").render().endswith("Not searched: .env")
    assert [engine.search_text(project, "pin", path=it).unsearched for it in "ab"] == [[], [".env"]]
