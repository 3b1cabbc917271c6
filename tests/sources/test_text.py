"""A file gives the same names, text and line numbers however it was saved."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context.sources.text import decode

SOURCE = "# {comment}\nimport os\n\x0c\n\ndef approve(order):\n    return order\n"
ANY = "→ π 😀"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("utf-8", ANY),
        ("utf-8-sig", ANY),
        ("utf-16", ANY),
        ("latin-1", "Größe der Übersicht prüfen"),
        ("latin-1", "Vérifie que la commande a été approuvée"),
        ("cp1252", "don’t “quote” – it"),
        ("cp1251", "Проверка заказа"),
        ("cp949", "주문을 승인하는 함수입니다"),
        ("shift_jis", "注文を承認する関数です"),
        ("gbk", "采购订单自动审批流程"),
    ],
)
def test_field_case_23_encodings_and_line_ends(engine, root, encoding, comment, line_end):
    text = SOURCE.format(comment=comment)
    project = engine.add(root, {"orders.py": text.replace("\n", line_end).encode(encoding)})
    [symbol] = engine.find_symbol(project, "approve").symbols
    assert (symbol.name, symbol.line) == ("approve", 5)
    assert engine.get_chunk(f"{project}:orders.py:1-99").text == text.rstrip("\n")


@pytest.mark.parametrize(
    "text", ["", "é", '# coding: latin-1\nx = "é"', "a+b-c +AGE- x", "x\n" * 50_000 + "─┐", "a\rb\n"]
)
def test_valid_utf8_is_never_taken_for_something_else(text):
    assert decode(text.encode()) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_any_utf8_text_comes_back_as_it_was(text):
    assert decode(text.encode()) == text
