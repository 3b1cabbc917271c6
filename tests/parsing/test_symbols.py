import pytest

from code_context import limits
from code_context.languages.catalogue import LANGUAGES, language_of
from code_context.languages.reading import parse_file
from tests.parsing.samples import SAMPLES, expected_symbols


def test_there_is_a_sample_of_each_language():
    whole = {it.name for it in LANGUAGES.values() if it.rules.binds and not it.is_embedded}
    assert {language_of(path) for path in SAMPLES} == whole - {"tsx"}


@pytest.mark.parametrize("path", SAMPLES)
def test_each_definition_is_a_symbol_and_nothing_else_is(path):
    symbols = parse_file(path, SAMPLES[path]).symbols
    assert sorted((it.line, f"{it.kind} {it.qualified_name}") for it in symbols) == sorted(expected_symbols(path))


@pytest.mark.parametrize("path", SAMPLES)
def test_a_function_has_its_doc_and_signature_and_is_whole_in_one_chunk(path):
    parsed, lines = parse_file(path, SAMPLES[path]), SAMPLES[path].split("\n")
    total = next(each for each in parsed.symbols if each.name == "total")
    assert total.doc == "Adds them up."
    assert "total" in total.signature and "return" not in total.signature and "\n" not in total.signature
    assert "Adds them up." in "\n".join(lines[total.start_line - 1 : total.end_line])
    assert any(it.start_line <= total.start_line and total.end_line <= it.end_line for it in parsed.chunks)


@pytest.mark.parametrize("path", SAMPLES)
def test_field_case_23_wide_characters_above_a_definition_move_nothing(path):
    comment = "#" if path.endswith((".py", ".rb")) else "//"
    first, _, rest = SAMPLES[path].partition("\n")
    shifted = parse_file(path, f"{first}\n{comment} → π 😀\f\n\n{rest}").symbols
    plain = parse_file(path, SAMPLES[path]).symbols
    assert [(it.line - 2, it.name, it.signature) for it in shifted] == [
        (it.line, it.name, it.signature) for it in plain
    ]


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("MAIN.PY", "", "python"),
        ("bin/run", "#!/usr/bin/env python3\n", "python"),
        ("list.h", "struct list;\n", "c"),
        ("list.h", "namespace shop {\n}\n", "cpp"),
        ("notes", "plain words\n", "text"),
    ],
)
def test_the_language_comes_from_the_name_and_then_the_text(path, text, language):
    assert language_of(path, text) == language


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", "x = " + "{a:" * 16_384 + "1" + "}" * 16_384),
        ("a.py", "x = a" + ".b()" * 2000),
        ("a.c", "void f() " + "{" * 16_384 + "}" * 16_384),
        ("a.ts", "(<[{" * 500_000),
    ],
    ids=["objects", "calls", "blocks", "never closed"],
)
def test_field_case_14_syntax_past_the_nesting_limit_is_named_and_still_chunked(path, text):
    parsed = parse_file(path, text + "\n")
    assert f"nested more than {limits.SYNTAX_NESTING}" in parsed.problem
    assert [(it.start_line, it.end_line) for it in parsed.chunks] == [(1, 1)]


@pytest.mark.parametrize(
    ("path", "opening", "closing"),
    [("a.js", "f(() => {", "});"), ("a.py", "f(", ")"), ("a.ts", "x = {a: ", "}"), ("a.rs", "fn f() {", "}")],
)
def test_syntax_just_inside_the_nesting_limit_is_read(path, opening, closing):
    depths = range(limits.SYNTAX_NESTING, 0, -10)
    parsed = (parse_file(path, opening * depth + "x" + closing * depth + "\n") for depth in depths)
    assert "x" in next(each for each in parsed if not each.problem).uses
