import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context.languages.conventions import StackFrame
from code_context.search import query as parser
from code_context.search.frames import read_trace
from code_context.search.intent import without_task_verb
from code_context.search.query import parse_query
from code_context.search.quotes import Quoter, message_keys
from code_context.search.spellings import spellings
from code_context.search.words import stem, terms

WORDS = st.sampled_from(["order", "ledger", "refund", "parcel", "coupon", "warehouse", "invoice", "stock"])
SCRAPS = st.sampled_from(['File "a.py", line 3, in f', "at a.B.c(B.java:1)", "a::b", "`x`", "审批", "\n", "    ", "%s"])
ANY_TEXT = st.lists(st.text(max_size=20) | SCRAPS | WORDS, max_size=30).map(" ".join)


@given(ANY_TEXT)
def test_any_text_is_a_bounded_query(text):
    query = parse_query(text)

    assert len(query.terms) <= parser.MOST_TERMS and len(query.names) <= parser.MOST_NAMES
    assert all(0 < weight < math.inf for weight in (*query.terms.values(), *query.names.values()))
    assert 0 < query.trace_weight <= 1
    assert parse_query(f" \n{text}\t\n") == query


@given(st.lists(WORDS, min_size=2, max_size=4, unique=True))
def test_every_spelling_of_an_identifier_gives_the_terms_that_the_index_holds(parts):
    snake, pascal = "_".join(parts), "".join(map(str.title, parts))
    styles = [snake, snake.upper(), f"__{snake}", pascal, parts[0] + pascal[len(parts[0]) :]]

    assert {frozenset(parse_query(style).terms) for style in styles} == {frozenset(terms(snake))}
    assert {parse_query(style).shape for style in styles} == {"name"}


@given(
    st.lists(st.lists(WORDS, min_size=2, max_size=3).map(" ".join), min_size=2, max_size=3),
    st.sampled_from(["%s", "%(name)r", "{0}", "{name!r}", "${a.b}", "#{x}", "%-5d"]),
    st.text(st.characters(categories=("L", "N", "P", "Zs")), max_size=15),
)
def test_a_message_is_found_whatever_its_values(fixed, placeholder, value):
    lines = ["def f():", f'    fail("{f" {placeholder} ".join(fixed)}")']
    quoter = Quoter(f" {value} ".join(fixed))

    assert message_keys(lines) & set(quoter.keys())
    assert quoter.message(lines).line == 1


def test_a_message_needs_all_of_its_words_in_order():
    lines = ['fail("no stock of %s in any warehouse")']

    assert Quoter("no stock of bolts in any warehouse").message(lines).strength == 1
    assert Quoter("no stock of bolts").message(lines) is None
    assert Quoter("in any warehouse, no stock of bolts").message(lines) is None
    assert Quoter("no stock of bolts in any warehouse").message([f"# {lines[0]}"]) is None


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("`Cart.total()`", "name"),
        ("shop::cart::total", "name"),
        ("empty?", "name"),
        ("session handling", "topic"),
        ("how does the cart work", "topic"),
        ("send the file to a client", "sentence"),
        ("Crash on save\n" + " ".join(f"word{number}" for number in range(30)), "report"),
    ],
)
def test_shapes(text, shape):
    assert parse_query(text).shape == shape


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("test for expired sessions", {"test"}),
        ("where is the cart tested?", {"test"}),
        ("test_expiry", {"test"}),
        ("CartTest", {"test"}),
        ("购物车的测试", {"test"}),
        ("docs for deployment", {"docs"}),
        ("example of a plugin", {"example"}),
        ("test runner options", set()),
        ("show the test client", set()),
        ("latest contest", set()),
        ("parse a YAML config file", set()),
        ("generate API docs", set()),
        ("Tests for the cart crash\n" + " ".join(f"word{number}" for number in range(30)), set()),
    ],
)
def test_only_a_request_asks_for_a_kind_of_file(text, roles):
    assert parse_query(text).roles == roles


@pytest.mark.parametrize(
    ("trace", "innermost"),
    [
        (
            'Traceback (most recent call last):\n  File "/a/main.py", line 9, in run\n    pay()\n'
            '  File "C:\\b\\pay.py", line 4, in pay\n    1 / 0\nZeroDivisionError: division by zero',
            StackFrame("C:/b/pay.py", 4, "pay"),
        ),
        ("Error: x\n    at Cart.pay (/a/pay.js:4:11)\n    at run (/a/main.js:9:3)", StackFrame("/a/pay.js", 4, "pay")),
        (
            "a.Failed: x\n\tat shop.Main.run(Main.java:9)\nCaused by: a.Worse\n\tat shop.Cart.pay(Cart.java:4)",
            StackFrame("shop/Cart.java", 4, "pay"),
        ),
        ("a.Failed: x\n\tat shop.Cart$.$anonfun$pay$1(Cart.scala:4)", StackFrame("shop/Cart.scala", 4, "pay")),
        ("a.Failed: x\n\tat shop.Cart.pay$$anonfun$1(Cart.scala:4)", StackFrame("shop/Cart.scala", 4, "pay")),
        ("a.Failed: x\n\tat shop.Cart.shop$Cart$$pay(Cart.scala:4)", StackFrame("shop/Cart.scala", 4, "pay")),
        (
            "panic: x\n\ngoroutine 1 [running]:\nshop.(*Cart).Pay(0x0)\n\t/a/pay.go:4 +0x1d\nmain.main()\n\t/a/m.go:9",
            StackFrame("/a/pay.go", 4, "Pay"),
        ),
        (
            "Bad state: x\n#0      Cart.pay.<anonymous closure> (package:shop/cart.dart:4:5)\n"
            "<asynchronous suspension>\n#1      main (file:///a/bin/main.dart:9:3)",
            StackFrame("shop/lib/cart.dart", 4, "pay"),
        ),
        ("  Bad state: x\n  test/cart_test.dart 4:5  main.<fn>", StackFrame("test/cart_test.dart", 4, "main")),
        ("   3: shop::cart::pay\n             at ./src/cart.rs:4:5", StackFrame("./src/cart.rs", 4, "pay")),
        ("/a/pay.rb:4:in `pay': x (RuntimeError)\n\tfrom /a/main.rb:9:in `run'", StackFrame("/a/pay.rb", 4, "pay")),
        (
            "Thread 0 crashed:\n0 0x00005581 closure #1 in Cart.pay(with:) + 12 in shop at /a/Cart.swift:4:9\n"
            "1 [ra] 0x00005590 main + 3 in shop at /a/main.swift:9:1",
            StackFrame("/a/Cart.swift", 4, "pay"),
        ),
        ("2   Shop   0x0000000104 Cart.total.getter + 120 (Cart.swift:4)", StackFrame("Cart.swift", 4, "total")),
        ("  * frame #0: 0x0104 Shop`Cart.pay(n=1) at Cart.swift:4:9", StackFrame("Cart.swift", 4, "pay")),
        ("System.Exception: x\n   at Shop.Cart.Pay() in C:\\a\\Cart.cs:line 4", StackFrame("C:/a/Cart.cs", 4, "Pay")),
    ],
)
def test_the_innermost_frame_comes_first_in_every_runtime(trace, innermost):
    assert read_trace(trace).frames[0] == innermost


@pytest.mark.parametrize(
    ("typed", "written"),
    [("context", "ctx"), ("configuration", "cfg"), ("parsing", "parser"), ("logger", "logging"), ("expiry", "expires")],
)
def test_other_spellings_go_both_ways(typed, written):
    assert stem(written) in spellings(stem(typed))
    assert stem(typed) in spellings(stem(written))


def test_a_task_loses_its_verb_but_never_everything():
    assert without_task_verb("Please make the cookie expire") == "the cookie expire"
    assert without_task_verb("update ") == "update "
