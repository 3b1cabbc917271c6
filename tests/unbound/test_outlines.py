import random

import pytest

from code_context.languages.catalogue import LANGUAGES, is_unbound, language_of
from code_context.languages.reading import parse_file
from code_context.parsing.trees import NEEDS_EXTRA, has_extra
from tests.parsing.samples import damaged, marks_in, unmarked
from tests.parsing.spans import spans_in
from tests.unbound.samples import MARKED


@pytest.fixture(params=MARKED)
def path(request):
    if not has_extra() and parse_file(request.param, "").problem == NEEDS_EXTRA:
        pytest.skip("its grammar is in the languages extra")
    return request.param


def test_there_is_a_sample_of_each_language():
    assert {language_of(path) for path in MARKED} == set(filter(is_unbound, LANGUAGES))


def test_each_definition_is_a_symbol_and_nothing_else_is(path):
    parsed = parse_file(path, unmarked(MARKED[path]))
    assert sorted((it.line, f"{it.kind} {it.qualified_name}") for it in parsed.symbols) == sorted(
        marks_in(MARKED[path])
    )
    assert (parsed.problem, parsed.error_lines) == (None, None)


def test_a_definition_has_its_doc_its_head_and_its_whole_body(path):
    text = unmarked(MARKED[path])
    total = next(it for it in parse_file(path, text).symbols if it.name == "total")
    whole = "\n".join(text.split("\n")[total.start_line - 1 : total.end_line])
    assert total.doc == "Adds them up." and total.doc in whole
    assert "total" in total.signature and "sum" not in total.signature
    assert "42" not in whole and ("sum" in whole or total.kind in ("field", "constant"))


def test_in_the_middle_of_an_edit_every_span_is_its_name(path):
    for seed in range(15):
        text = damaged(unmarked(MARKED[path]), random.Random(seed))
        assert [(line, spelt) for line, spelt, name in spans_in(path, text) if spelt != name] == []
        assert all(it.start_line <= it.line <= it.end_line for it in parse_file(path, text).symbols)


def test_routines_end_with_their_batch_and_a_package_holds_its_own():
    text = """CREATE PROC dbo.sums AS\nSELECT 1;\nSELECT 2;\nGO\nSELECT 3;
CREATE OR REPLACE PACKAGE BODY carts AS
  FUNCTION total RETURN NUMBER IS
  n NUMBER;
  BEGIN NULL; END;\nEND carts;\n/\n"""
    found = [(it.qualified_name, it.line, it.end_line) for it in parse_file("a.sql", text).symbols]
    assert found[:2] == [("dbo.sums", 1, 3), ("carts", 6, 10)] and found[2][:2] == ("carts.total", 7)


def test_an_open_bracket_is_reported():
    parsed = parse_file("a.groovy", "def one() { }\nclass Cart {\n  def two() { }\n")
    assert ([it.name for it in parsed.symbols], parsed.error_lines) == (["one", "Cart", "two"], "2")


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("sums.m", "function y = sums(x)\n% Adds.\ny = x;\nend\n", "matlab"),
        ("plot.m", "x = 1:10;\nplot(x)\n", "matlab"),
        ("main.m", "int main(void) {\n}\n", "objc"),
        ("Cart.h", "@interface Cart\n@end\nnamespace shop {\n}\n", "objc"),
        ("Shop.h", "#import <Shop/Cart.h>\n", "objc"),
        ("native.h", "#ifdef __OBJC__\n@class Window;\n#endif\n", "c"),
        ("cart.h", "/*!\n@class Cart\n*/\nclass Cart {\n};\n", "cpp"),
        ("bin/deploy", "#!/usr/bin/env bash\n", "bash"),
        ("Jenkinsfile", "", "groovy"),
    ],
)
def test_the_text_settles_a_shared_suffix(name, text, language):
    assert language_of(name, text) == language


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tf", 'variable "region" {\n  type = string\n  description = "Where it runs."\n}\n'),
        ("a.ex", 'defmodule Region do\n  @moduledoc """\n  Where it runs.\n  """\n  def one, do: 1\nend\n'),
    ],
)
def test_a_doc_may_stand_inside_its_definition(name, text):
    first, *others = parse_file(name, text).symbols
    assert first.doc == "Where it runs." and not any(it.doc for it in others)
