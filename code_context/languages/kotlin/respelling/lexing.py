"""Tell Kotlin's code from its strings and comments, which the grammar does not always do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from code_context.parsing.repairs import Span
from code_context.parsing.respelling import Respelling, filled, nested_comment_end

_IN_CODE = re.compile(rb"""//.*|/\*|`[^`\n]+`|'(?:\\.\w{0,4}|[^'\\\n]{1,4})'|\$+(?:"(?:"")?)?|"(?:"")?|[{}]""")
_TEMPLATE = rb"(?P<dollars>\$+)(?:\{|(?P<name>[A-Za-z_][\w\x80-\xff]*))?"
_IN_STRING = re.compile(rb'\\.|["\n]|' + _TEMPLATE)
_IN_RAW_STRING = re.compile(rb'"{3,}|' + _TEMPLATE)
_FILLERS = {b"/": b" ", b"`": b"_", b"'": b'"'}


class _Piece(NamedTuple):
    start: int
    end: int
    filler: bytes
    plain: bytes = b""  # For a string's text, a spelling that the grammar cannot misread,
    names: tuple[Span, ...] = ()  # and where it has a `$name`.


def lexed(source: bytes) -> Respelling:
    """In its `code`, comments are spaces, literals are quotes, `${}` is `()` and a name in backticks is `_`."""
    pieces = list(_pieces(source))
    code = bytearray(source)
    for start, end, filler, *_ in pieces:
        code[start:end] = filled(source[start:end], filler)
    respelling = Respelling(source, bytes(code))
    for piece in pieces:
        respelling.overwrite(piece.start, piece.plain)
        for start, end in piece.names:  # The grammar reads `${name}` more reliably.
            respelling.overwrite(start - 1, b"$this" if source[start:end] == b"this" else b"$")
            respelling.insert(start, b"{")
            respelling.insert(end, b"}")
    return respelling


def _pieces(source: bytes) -> Iterator[_Piece]:
    braces: list[bytes] = []  # For each open brace, what opened the string that it interrupts, if it does.
    position = 0
    while token := _IN_CODE.search(source, position):
        text, (start, position) = token[0], token.span()
        opening = quotes = b""
        if text == b"{":
            braces.append(b"")
        elif text == b"}":
            if braces and (opening := braces.pop()):
                yield _Piece(start, position, b")")
                start = position
        elif text == b"/*":
            position = nested_comment_end(source, position)
            yield _Piece(start, position, b" ")
        elif text[:1] in _FILLERS:
            yield _Piece(start, position, _FILLERS[text[:1]])
        elif text.endswith(b'"'):
            opening, quotes = text, text.lstrip(b"$")
        if opening:
            position, closing, names = _string_text(source, position, opening)
            plain = filled(source[start + len(quotes) : position - len(closing)], b"x")
            yield _Piece(start, position, b'"', quotes + plain + closing, names)
            if closing == b"${":
                braces.append(opening)
                yield _Piece(position - 1, position, b"(")


def _string_text(source: bytes, position: int, opening: bytes) -> tuple[int, bytes, tuple[Span, ...]]:
    """Where a string's text stops, the mark that stops it, and its names. After `$$"` a template takes two dollars."""
    names: list[Span] = []
    for mark in (_IN_RAW_STRING if opening.endswith(b'"""') else _IN_STRING).finditer(source, position):
        if mark[0] == b"\n":
            return mark.start(), b"", tuple(names)
        if mark[0].startswith(b'"'):
            return mark.end(), opening.lstrip(b"$"), tuple(names)
        if mark["dollars"] and len(mark["dollars"]) >= opening.count(b"$"):
            if mark[0].endswith(b"{"):
                return mark.end(), b"${", tuple(names)
            if mark["name"]:
                names.append(mark.span("name"))
    return len(source), b"", tuple(names)
