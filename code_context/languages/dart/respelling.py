"""Respell what Dart has gained since its grammar was written: primary constructors, and the short forms beside them.

The grammar is shown two declarations for a type with a primary constructor, and `nodes.items_in` joins them again:

    class Point(final int x) extends Shape;
    class Point{_(final int x);}class _ extends Shape{}
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.parsing.respelling import Respelling, filled, nested_comment_end

_MODIFIERS = rb"(?:(?:abstract|base|final|interface|sealed|mixin)\s+)*"
_KEYWORD = rb"(?P<keyword>class|enum|mixin|extension\s+type|extension)\s+(?P<const>const\s+)?(?P<name>[\w$]+)"
_HEADER = re.compile(rb"(?<![\w$.])" + _MODIFIERS + _KEYWORD)
_MAY_NEED_IT = re.compile(
    rb"\b(?:class|enum|mixin|extension) (?:type )?(?:const |[\w$]+(?:<[^{;]{0,300}>)?(?:[.(]|[^{;=\n]{0,200};))"
    rb"|[\s{;](?:new(?: [\w$]+)?|factory) ?\("
)
_PRIMARY = re.compile(rb"\s*(?:\.\s*[\w$]+\s*)?\(")
_ANGLE = re.compile(rb"[<>{;]")
_HEADER_END = re.compile(rb"[({;=]")
_VAR = re.compile(rb"\b(?:var|final)\b")
_SHORT_FORM = re.compile(rb"(?<![\w$.])(?:new(?:(?P<gap>\s+)[\w$]+)?\s*\(|factory\s*\(|this\s*[;:{])")
_MEMBER_START = re.compile(rb"(?:[{};)]|\bconst|\bexternal|@[\w$.]+)\s*$")
_BEFORE_ARGUMENTS = re.compile(rb">\(")
_IN_TYPES = re.compile(rb"[^\w\s$.,?()]")  # An angle bracket, or what no type holds.
_LONGEST_TYPES = 1000

_IN_CODE = re.compile(rb"""//.*|/\*|(?:(?<![\w$])r)?(?:'''|\"\"\"|['"])|[{}]""")
_IN_STRING = re.compile(rb"""\\.|\$\{|'''|\"\"\"|['"\n]""", re.DOTALL)


def respell(source: bytes) -> Respelling:
    if not _MAY_NEED_IT.search(source):
        return Respelling(source, source)
    text = Respelling(source, _code_of(source))
    bodies = {_respell_header(text, it) for it in _HEADER.finditer(text.code) if text.opening_around(it.start()) < 0}
    for form in _SHORT_FORM.finditer(text.code):
        start = form.start()
        if text.opening_around(start) in bodies and _starts_member(text.code, start):
            _respell_constructor(text, form)
    return text


def repair(root: Node, source: bytes) -> Respelling | None:
    """The grammar may read `Box<int>(1)` as two comparisons. It cannot read `Box<int?>(1)` so."""
    closings = (it.start() for it in _BEFORE_ARGUMENTS.finditer(source) if _is_operator(root, it.start()))
    ends = [end for each in closings if (end := _end_of_last_type(source, each))]
    if not ends:
        return None
    text = respell(source)
    for end in ends:
        text.insert(end, b"?")
        if source.endswith(b"void", 0, end):  # It cannot be nullable.
            text.overwrite(end - 1, b"_")
    return text


def _end_of_last_type(source: bytes, closing: int) -> int | None:
    """None unless all that stands between this `>` and its `<` could be types."""
    start = max(closing - _LONGEST_TYPES, 0)
    backwards, depth = source[start : closing + 1][::-1], 0
    for sign in _IN_TYPES.finditer(backwards):
        if sign[0] not in b"<>":
            break
        depth += 1 if sign[0] == b">" else -1
        if depth == 0:
            last_type = backwards.lstrip(b"> \t\r\n")
            return None if last_type.startswith(b"?") else start + len(last_type)
    return None


def _is_operator(root: Node, offset: int) -> bool:
    node = root.named_descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type in ("relational_operator", "shift_operator")


def _starts_member(code: bytes, offset: int) -> bool:
    while offset and code[offset - 1 : offset].isspace():
        offset -= 1
    return _MEMBER_START.search(code, max(offset - 100, 0), offset) is not None


def _respell_header(text: Respelling, header: re.Match[bytes]) -> int | None:
    """This gives the offset of the body's brace, if there is one."""
    code, keyword = text.code, header["keyword"]
    position = _after_type_parameters(code, header.end())
    primary = _PRIMARY.match(code, position)
    if primary and (closing := text.partners.get(primary.end() - 1)):
        for word in _VAR.finditer(code, primary.end(), closing):
            if keyword.startswith(b"extension"):
                text.blank(*word.span())
            elif word[0] == b"var":
                _replace(text, word.start(), b"fi", b"nal")
        if keyword in (b"class", b"enum"):
            _split(text, header, position, closing + 1)
        position = closing + 1
    while (end := _HEADER_END.search(code, position)) and end[0] == b"(":  # A record type, among its bases.
        position = text.partners.get(end.start(), end.start()) + 1
    if end and end[0] == b";" and (keyword != b"extension" or b"on" in code[header.start() : end.start()].split()):
        _replace(text, end.start(), b"{", b"}")
    return end.start() if end and end[0] == b"{" else None


def _split(text: Respelling, header: re.Match[bytes], start: int, end: int) -> None:
    if header["const"]:
        text.blank(*header.span("const"))
    if header["keyword"] == b"enum":
        _replace(text, header.start("keyword"), b"c", b"lass")
    text.insert(start, b"{_")
    text.insert(end, b";}" + header["keyword"] + b" _ ")


def _replace(text: Respelling, offset: int, inserted: bytes, overwriting: bytes) -> None:
    text.insert(offset, inserted)
    text.overwrite(offset, overwriting)


def _respell_constructor(text: Respelling, form: re.Match[bytes]) -> None:
    """`new`, `new name` and `this` stand where a type's name did, and `factory` has none after it."""
    if form[0].startswith(b"factory"):
        text.insert(form.start() + len(b"factory"), b" _")
        return
    text.overwrite(form.start(), b"_")
    if form[0].startswith(b"this"):
        text.insert(form.start() + len(b"this"), b"()")
    elif form["gap"]:
        text.insert(form.start("gap"), b".")


def _after_type_parameters(code: bytes, position: int) -> int:
    if not code.startswith(b"<", position):
        return position
    depth = 0
    for sign in _ANGLE.finditer(code, position):
        depth += 1 if sign[0] == b"<" else -1
        if depth == 0 or sign[0] in b"{;":
            return sign.end() if sign[0] == b">" else position
    return position


def _code_of(source: bytes) -> bytes:
    code = bytearray(source)
    for start, end, filler in _comments_and_strings(source):
        code[start:end] = filled(source[start:end], filler)
    return bytes(code)


def _comments_and_strings(source: bytes) -> Iterator[tuple[int, int, bytes]]:
    braces: list[bytes] = []  # For each open brace, the quote of the string that it interrupts, if it does.
    position = 0
    while token := _IN_CODE.search(source, position):
        text, (start, position) = token[0], token.span()
        if text == b"{":
            braces.append(b"")
        elif text.startswith(b"/"):
            position = nested_comment_end(source, position) if text == b"/*" else position
            yield start, position, b" "
        elif text.startswith(b"r"):
            closing = source.find(text[1:], position)
            position = closing + len(text) - 1 if closing >= 0 else position
            yield start, position, b'"'
        elif quote := text if text != b"}" else braces and braces.pop():
            marks = (it for it in _IN_STRING.finditer(source, position) if _ends_text(it[0], quote))
            end = next(marks, None)
            if end and end[0] == b"${":
                braces.append(quote)
            position = end.start() + (2 if end[0] == b"${" else len(quote)) if end else len(source)
            yield start, position, b'"'


def _ends_text(mark: bytes, quote: bytes) -> bool:
    return mark == b"${" or mark.startswith(quote) or (mark == b"\n" and len(quote) == 1)
