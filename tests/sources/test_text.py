"""A file gives the same names, text and line numbers however it was saved."""

import gzip
import random
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context.sources.text import decode, is_binary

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


def test_status_and_get_chunk_name_a_legacy_encoding(engine, root):
    files = {"ru.py": "# Проверка заказа\n".encode("cp1251"), "new.py": "# Größe\n", "wide.py": "é\n".encode("utf-16")}
    project = engine.add(root, files | {"stray.py": "# Größe ".encode() + b"\xe9 der Liste\nx = 1\n"})
    assert "read as Windows-1251" in engine.get_chunk(f"{project}:ru.py").render()
    assert "not UTF-8" in engine.get_chunk(f"{project}:stray.py").render()
    assert "read as" not in engine.get_chunk(f"{project}:new.py").render()
    status = engine.get_index_status(project, "ru.py")
    assert [it.path for it in status.legacy_encoded] == ["ru.py", "stray.py"]
    assert status.file.reason == "indexed as python, read as Windows-1251"
    assert "  ru.py: read as Windows-1251" in status.render()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("key.ts", "export function before(a) {\n  return a + '\0' + a + '\0\x01'\n}\nfunction after() { before() }\n"),
        ("key.py", "def before():\n    return 'é\0\0'\n\ndef after(): before()\n"),
        ("key.go", "package a\n// \0\nfunc before() {}\nfunc after() { before() }\n"),
    ],
)
def test_source_with_a_few_nuls_is_text(engine, root, path, text):
    project = engine.add(root, {path: text})
    assert engine.get_chunk(f"{project}:{path}").text == text.rstrip("\n")
    assert [it.line for it in engine.find_symbol(project, "after").symbols] == [4]
    assert engine.search_text(project, "before()").hits[-1].start_line == 4


def test_binary_formats_are_not_text():
    noise = random.Random(0).randbytes(3000)
    catalogue = struct.pack("<7I", 0x950412DE, 0, 1, 28, 36, 0, 44) + b"Long message\0Lange Nachricht\0" * 99
    for data in (
        noise,
        gzip.compress(noise),
        catalogue,
        "x = 1\n".encode("utf-16-le"),
        b"name" + bytes(8) + b"x" * 999,
    ):
        assert is_binary(data)
