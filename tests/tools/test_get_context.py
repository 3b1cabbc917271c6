import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context.tools.replies import CHARACTERS_PER_TOKEN
from tests.search.shop import SHOP
from tests.support import split_files
from tests.vector_support import finished

STEPS = "".join(f"    total += row.column_{number}\n" for number in range(200))
MANUAL = "".join(f"    Paragraph {number} of a long manual.\n" for number in range(100))
LONG = {
    "shop/report.py": f"def yearly_report(row):\n    total = 0\n{STEPS}    total -= row.depreciation\n{STEPS}",
    "shop/export.py": f'def export_ledger(book):\n    """Write it out.\n\n{MANUAL}    """\n    return book.dump()\n',
    "shop/wide.py": f"def order_table():\n    return '{'order ' * 2000}'\n",
}
TASKS = ["order", "how does an order flow", "expired sessions", "Session", "yearly report", "test for the card limit"]


@pytest.fixture(scope="module")
def shop(engine, tmp_path_factory):
    return engine.add(tmp_path_factory.mktemp("shop"), split_files(SHOP) | LONG)


def test_the_best_definition_comes_whole_with_its_neighbours_and_tests(engine, shop):
    context = engine.get_context(shop, "Fix the limit on a payment")

    first = context.code[0]
    assert (first.symbol, first.is_whole) == ("charge_card", True)
    assert [line.partition(" ")[2] for line in first.text.split("\n")] == engine.get_chunk(first.chunk_id).text.split(
        "\n"
    )
    assert ("checkout(cart, card)", "calls", "charge_card") in [
        (it.signature, it.relation, it.to) for it in context.related
    ]
    assert [(it.qualified_name, it.relation, it.to) for it in context.tests] == [("test_limit", "tests", "charge_card")]


def test_a_flow_comes_in_call_order(engine, shop):
    context = engine.get_context(shop, "how does an order request flow to the receipt")

    assert [(it.symbol, it.called_from) for it in context.code if it.step] == [
        ("handle_order_request", None),
        ("checkout", "step 1, line 6"),
        ("reserve_stock", "step 2, line 12"),
        ("charge_card", "step 2, line 13"),
        ("send_receipt", "step 2, line 14"),
    ]
    assert context.render().startswith("1. shop/web.py:4-6 handle_order_request\n")


def test_a_flow_through_a_cycle_ends(engine, root):
    project = engine.add(root, {"a.py": "def ping_peer():\n    pong_peer()\n\ndef pong_peer():\n    ping_peer()\n"})

    assert [it.step for it in engine.get_context(project, "how does a peer flow").code] == [1, 2]


def test_a_long_function_is_cut_down_to_its_name_and_what_matched(engine, shop):
    code = engine.get_context(shop, "depreciation", 500).code[0]

    assert not code.is_whole
    assert re.search(r"^1 def yearly_report.*\n…\n.*\n203 +total -= row.depreciation\n.*…$", code.text, re.DOTALL)
    assert engine.get_chunk(code.chunk_id).start_line == 1


def test_a_long_docstring_goes_before_any_code_does(engine, shop):
    text = engine.get_context(shop, "export_ledger", 300).code[0].text

    assert "Write it out" in text and "book.dump()" in text and "Paragraph" not in text


@given(st.sampled_from(TASKS), st.integers(100, 2500))
def test_it_keeps_to_its_budget_and_says_nothing_twice(shop, engine, task, budget):
    context = engine.get_context(shop, task, budget)

    reply = context.render()
    lines = [(it.path, int(number)) for it in context.code for number in re.findall(r"(?m)^\d+", it.text)]
    named = [(it.path, it.line) for it in (*context.related, *context.tests)]
    assert context.code
    assert len(reply) <= budget * CHARACTERS_PER_TOKEN and "[cut" not in reply
    assert max(Counter(lines + named).values()) == 1


def test_what_does_not_fit_is_counted(engine, shop):
    tight = engine.get_context(shop, "checkout", 100)

    assert engine.get_context(shop, "checkout").omitted == 0 < tight.omitted
    assert f"not shown: {tight.omitted} related" in tight.render()


def test_notes_on_its_code_come_with_it(engine, root):
    project = engine.add(root, SHOP)
    engine.record_note(project, "The bank rounds down.", ["charge_card"])
    engine.record_note(project, "Kept for a week.", ["shop/sessions.py"])

    context = engine.get_context(project, "charge_card")

    assert [note.text for note in context.notes] == ["The bank rounds down."]
    assert "The bank rounds down." in context.render()


def test_no_match(engine, shop):
    assert engine.get_context(shop, "zebra quartz").render().startswith("Nothing matches")


def test_a_flow_starts_from_the_callers_of_what_matched(engine, shop):
    context = engine.get_context(shop, "what happens when a currency is converted")

    assert [it.symbol for it in context.code if it.step] == [
        "handle_order_request",
        "checkout",
        "charge_card",
        "convert",
    ]


def test_with_vectors_and_no_tests(new_engine, root):
    engine = new_engine(embedder="hash")
    project = engine.add(root, {path: text for path, text in split_files(SHOP).items() if "test" not in path})
    finished(engine, project)

    context = engine.get_context(project, "mail the receipt")

    assert (context.code[0].symbol, context.tests, context.vector_level) == ("send_receipt", [], "bodies")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.py",
            "class Till:\n    def get_ticket(self):\n        return self.ticket\n\n"
            "    def punch_ticket(self):\n        self.log.add(1)\n\n"
            "    def sell_ticket(self):\n        self.get_ticket()\n        self.punch_ticket()\n",
        ),
        (
            "Till.java",
            "class Till {\n  int get_ticket() { return this.ticket; }\n"
            "  void set_ticket(int it) {\n    ticket = it;\n  }\n  void punch_ticket() { log.add(1); }\n"
            "  void sell_ticket() {\n    set_ticket(get_ticket());\n    punch_ticket();\n  }\n}\n",
        ),
    ],
)
def test_an_accessor_is_no_step_of_a_flow(engine, root, path, text):
    context = engine.get_context(engine.add(root, {path: text}), "how is a ticket sold, end to end: sell ticket")

    assert [it.symbol for it in context.code if it.step] == ["Till.sell_ticket", "Till.punch_ticket"]


def test_docs_come_only_when_asked_for(engine, shop):
    assert {it.path for it in engine.get_context(shop, "expired sessions").code} == {"shop/sessions.py"}
    assert engine.get_context(shop, "docs on expired sessions").code[0].path == "docs/sessions.md"


def test_two_distant_parts_of_one_function_are_both_shown(engine, root):
    text = f"def close_year(row):\n    row.depreciate_assets()\n{STEPS}    row.depreciate_assets(again)\n"

    code = engine.get_context(engine.add(root, {"a.py": text}), "depreciate assets", 1000).code

    assert "".join(it.text for it in code).count("depreciate_assets") == 2


def test_a_flow_does_not_start_from_a_guess_among_many_namesakes(engine, root):
    forms = "".join(f"class Other{number}Form:\n    def save(self):\n        print(1)\n" for number in range(9))
    files = {
        "others.py": forms,
        "forms.py": "class ResetForm:\n    def save(self):\n        self.mail_reset_token()\n\n"
        "    def mail_reset_token(self):\n        print(1)\n",
        "admin.py": "def reset_token_by_admin(form):\n    form.save()\n",
        "views.py": "from forms import ResetForm\n\nFORMS = [ResetForm]\n\ndef submit(form):\n    form.save()\n",
    }

    context = engine.get_context(engine.add(root, files), "how does mailing a reset token flow")

    assert [it.symbol for it in context.code if it.step] == ["submit", "ResetForm.save", "ResetForm.mail_reset_token"]


CARTS = {
    "api/app.py": "from fastapi import FastAPI\nfrom api.store import audit, may_edit, wipe_cart\napp = FastAPI()\n\n"
    '@app.post("/api/carts/{cart}/empty")\ndef answer(cart):\n'
    "    audit(cart)\n    may_edit(cart)\n    wipe_cart(cart)\n",
    "api/store.py": "".join(f"def {name}(it):\n    print(it)\n\n" for name in ("audit", "may_edit", "wipe_cart")),
    "web/form.ts": "function cartBanner() { alert(1) }\n"
    "export function EmptyCartForm(id: string) {\n  cartBanner()\n  useUpdateQuery(`/carts/${id}/empty`)\n}\n"
    "export function CartPage() { EmptyCartForm('7') }\n",
} | {f"api/job{it}.py": "from api.store import audit\naudit(1)\n" for it in range(12)}


@pytest.mark.parametrize(
    ("task", "first"),
    [("How does EmptyCartForm flow to wipe_cart", ["EmptyCartForm"]), ("Follow POST /api/carts/7/empty", [])],
)
def test_a_named_flow_crosses_http_and_is_the_whole_reply(engine, root, task, first):
    context = engine.get_context(engine.add(root, CARTS), task)

    assert [it.symbol for it in context.code] == [*first, "answer", "may_edit", "wipe_cart"]
    assert context.related == context.tests == []


def test_a_url_finds_a_handler_by_its_annotation_in_any_framework(engine, root):
    actions = "".join(
        f'  /** @Route("/{name}/label.{{_format}}", methods={{"{verb}"}}) */\n'
        f"  function {verb.lower()}_{name}() {{ $this->flush(); }}\n"
        for verb, name in [("DELETE", "tags"), ("GET", "tag"), ("DELETE", "tag")]
    )
    project = engine.add(root, {"a.php": f"<?php\nclass Api {{\n{actions}  function flush() {{ save(1); }}\n}}\n"})

    context = engine.get_context(project, "How does DELETE /tag/label.json?tag=news flow")

    assert [it.symbol for it in context.code] == ["Api.delete_tag", "Api.flush"]


def test_a_long_step_that_is_only_passed_through_shows_its_call(engine, root):
    ending = "def hop():\n    count_coins()\n\ndef count_coins():\n    print(1)\n"
    text = f"def open_till():\n    relay(1)\n\ndef relay(row):\n{STEPS}    hop()\n\n{ending}"
    project = engine.add(root, {"a.py": text})

    context = engine.get_context(project, "how does open_till flow to count_coins")

    assert [it.symbol for it in context.code] == ["open_till", "relay", "hop", "count_coins"]
    assert context.code[1].text == "4 def relay(row):\n…\n205     hop()"
