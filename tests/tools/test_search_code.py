import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context import limits
from code_context.embedding.hashed import HashBackend
from code_context.errors import LimitExceeded
from code_context.search import nearness
from code_context.search.weights import WEIGHTS
from tests.search.shop import SHOP
from tests.support import commit, write_files
from tests.vector_support import finished


@pytest.fixture(scope="module")
def shop(engine, tmp_path_factory):
    return engine.add(tmp_path_factory.mktemp("shop"), SHOP)


@pytest.fixture(scope="module")
def best(engine, shop):
    return lambda query, **arguments: engine.search_code(shop, textwrap.dedent(query), **arguments).hits[0]


def test_a_hit_names_its_symbol_and_shows_the_lines_that_matched(engine, best):
    hit = best("amount over the card limit")

    assert (hit.path, hit.symbol) == ("shop/payments.py", "charge_card")
    assert "3 if amount > card.limit:" in hit.preview.split("\n")
    assert engine.get_chunk(hit.chunk_id).text.startswith("def charge_card")


@pytest.mark.parametrize(
    ("query", "symbol"),
    [
        ("charge_card", "charge_card"),
        ("chargeCard", "charge_card"),
        ("`Session.renew()`", "Session.renew"),
        ("FrozenClock", "FrozenClock"),
        ("eserve_sto", "reserve_stock"),
        ("context configuration", "Session.renew"),
    ],
)
def test_names_and_their_other_spellings(best, query, symbol):
    assert best(query).symbol == symbol


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("审批流程", "采购订单自动审批流程"),
        ("TODO: fix", "TODO: fix"),
        ("a::b", "a::b"),
        ("os.path", "os.path.join"),
        ("don't", "don't"),
        ('"', '"'),
        ("NOT", "NOT paid"),
        ("<=>", "<=>"),
    ],
)
def test_field_case_24_no_text_is_query_syntax(best, query, line):
    assert line in best(query).preview


@given(st.text(min_size=1).filter(lambda text: text.removeprefix("\ufeff").strip()))
def test_any_text_is_answered_in_order(shop, engine, query):
    scores = [hit.score for hit in engine.search_code(shop, query).hits]

    assert scores == sorted(scores, reverse=True)


def test_field_case_26_a_path_and_a_question_are_enough(engine, root):
    commit(write_files(root, SHOP))

    assert engine.search_code(str(root / "shop"), "where do we mail the receipt?").hits[0].symbol == "send_receipt"


def test_field_case_29_a_traceback_leads_to_its_innermost_project_frame(best):
    # Other folders, other line numbers, and a library's frame at the end.
    hit = best("""
        Traceback (most recent call last):
          File "/srv/app/shop/checkout.py", line 113, in checkout
            charge_card(card, cart.total)
          File "/srv/app/shop/payments.py", line 51, in charge_card
            return convert(amount, card.currency)
          File "/srv/app/shop/payments.py", line 10, in convert
            return amount / rate
          File "/usr/lib/python3.11/fractions.py", line 358, in forward
            return monomorphic_operator(a, b)
        ZeroDivisionError: cannot charge the card at checkout
    """)

    assert hit.symbol == "convert"
    assert "10 return amount / rate" in hit.preview


def test_field_case_29_a_message_leads_to_the_line_that_formats_it(best):
    # Its fixed words are all too common to search for, and its values point elsewhere.
    hit = best("ValueError: Session Receipt may not have more than 500 of it")

    assert hit.symbol == "charge_card"
    assert "4 raise ValueError" in hit.preview


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("expired sessions", "shop/sessions.py"),
        ("test for expired sessions", "tests/test_sessions.py"),
        ("docs for expired sessions", "docs/sessions.md"),
        ("example of an expired session", "examples/sessions.py"),
        ("translation of session expired", "locale/de/shop.po"),
        ("vendor/web/sessions.py", "vendor/web/sessions.py"),
    ],
)
def test_field_case_30_other_kinds_of_file_give_way_unless_asked_for(best, query, path):
    assert best(query).path == path


def test_filters(engine, shop):
    def paths(**arguments):
        return {hit.path for hit in engine.search_code(shop, "expired session", **arguments).hits}

    assert paths(path="tests") == {"tests/test_sessions.py"}
    assert paths(language="md") == {"docs/sessions.md"}
    assert paths(path="nowhere") == set()


def test_explain_itemises_the_score(engine, shop, best):
    hits = engine.search_code(shop, "expired sessions", explain=True).hits

    assert [sum(hit.signals.values()) for hit in hits] == pytest.approx([hit.score for hit in hits], abs=0.01)
    assert set().union(*(hit.signals for hit in hits)) - set(WEIGHTS) == {"kind of file", "same file"}
    assert best("expired sessions").signals is None


def test_verbose_shows_the_whole_source(best):
    assert best("convert", verbose=True).preview.split("\n")[1] == "9     rate = currency.rate"


def test_cursors_lead_through_every_hit(engine, shop):
    pages = [engine.search_code(shop, "order", 2)]
    while cursor := pages[-1].next_cursor:
        pages.append(engine.search_code(shop, "order", 2, cursor=cursor))

    assert len(pages) > 2
    assert [hit for page in pages for hit in page.hits] == engine.search_code(shop, "order", 200).hits


def test_no_match_and_no_chunks(engine, shop, root):
    assert "Nothing matches" in engine.search_code(shop, "zebra quartz").render()
    assert engine.search_code(engine.add(root, {"blank.py": "\n"}), "a blank file").hits == []


@pytest.mark.parametrize("unit", ["a", "a.", "a/", "test ", '"a b c" ', "审", "at a (a.js:1)\n"])
def test_the_longest_query_is_answered_and_a_longer_one_refused(engine, shop, unit):
    query = f"reserve_stock\n{unit * limits.QUERY_CHARACTERS}"

    assert "reserve_stock" in {hit.symbol for hit in engine.search_code(shop, query[: limits.QUERY_CHARACTERS]).hits}
    with pytest.raises(LimitExceeded):
        engine.search_code(shop, query)


def test_an_edited_index_ranks_like_a_fresh_one(engine, tmp_path):
    def ranked(project):
        return [(it.path, it.start_line, it.score) for it in engine.search_code(project, "refund an order", 50).hits]

    edits = {"shop/payments.py": "def refund(order):\n    return -order.total\n", "a.py": "ORDER = 1\n"}
    edited = engine.add(tmp_path / "edited", SHOP)
    before = ranked(edited)
    write_files(tmp_path / "edited", edits)
    fresh = engine.add(write_files(tmp_path / "fresh", SHOP), edits)

    assert before != ranked(edited) == ranked(fresh)


def test_a_search_of_all_projects_prefers_the_one_that_has_the_answer(new_engine, tmp_path):
    engine = new_engine()
    engine.add(tmp_path / "shop", SHOP)
    engine.add(tmp_path / "poker", {"card.py": "class Card:\n    def card(self):\n        return self.card\n"})

    hits = engine.search_code("*", "card payment limit", limit_per_project=1).hits

    assert [(hit.project_id, hit.symbol) for hit in hits] == [("shop", "charge_card"), ("poker", "Card.card")]
    assert hits[0].score - hits[1].score > 5


def test_a_name_needs_no_model_and_a_question_says_which_vectors_it_used(new_engine, root):
    engine = new_engine(embedder="hash")
    project = engine.add(root, SHOP)
    finished(engine, project)

    question = engine.search_code(project, "mail the receipt", explain=True)

    assert engine.search_code(project, "send_receipt").vector_level == "none"
    assert question.vector_level == "bodies"
    assert {"files vector", "symbols vector", "bodies vector"} <= question.hits[0].signals.keys()


def test_code_without_vectors_yet_does_not_sink(new_engine, root, monkeypatch):
    engine = new_engine(embedder="hash")
    project = engine.add(root, SHOP)
    finished(engine, project)
    monkeypatch.setattr(engine.services.projects.vectors, "wake", lambda *_, **__: None)
    write_files(root, {"shop/mail.py": 'def mail_receipt(order):\n    """Mail the receipt for an order."""\n'})

    hit = engine.search_code(project, "mail the receipt for an order", explain=True).hits[0]

    assert hit.symbol == "mail_receipt"
    assert hit.signals["bodies vector"] > 1


def test_a_filter_that_keeps_no_file_is_named_as_the_cause(engine, root):
    project = engine.add(root, {"src/utils/tax.py": "def rate(): ..."})
    assert "Nothing is indexed at utils" in engine.search_code(project, "rate", path="utils").render()
    assert engine.search_code(project, "absent", path="src").empty_filter is None


def test_equally_near_vectors_rank_as_in_a_fresh_index(new_engine, root, tmp_path, monkeypatch):
    monkeypatch.setattr(nearness, "NEAREST", 12)
    monkeypatch.setattr(nearness, "NOMINATED", 4)
    # Nominees must be all the candidates, and every text of a kind must get one vector.
    axes = np.eye(256, dtype=np.float32)
    monkeypatch.setattr(HashBackend, "_vector", lambda _, text, __: axes[int("near" in text)])
    files = {f"m{n:02}.py": f"def {'near' if n < 8 else 'far'}(): ..." for n in range(20)}
    edited, fresh = new_engine(embedder="hash"), new_engine(tmp_path / "fresh", embedder="hash")
    project = edited.add(root)
    for path in reversed(files):
        edited.index_project(str(write_files(root, {path: files[path]})))
    answers = []
    for engine in (edited, fresh):
        finished(engine, engine.add(root))
        answers.append([hit.path for hit in engine.search_code(project, "what is nearby then").hits])
    assert answers[0] == answers[1] != []
