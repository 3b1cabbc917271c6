"""Respell Kotlin's declarations and types."""

import re

from code_context.languages.kotlin.respelling.words import (
    ACCESSOR,
    DECLARING,
    MODIFIER,
    NAME,
    WORD_START,
    end_before,
    start_after,
)
from code_context.parsing.respelling import Respelling

_DECLARATION = re.compile(DECLARING)
_ACCESSOR = re.compile(ACCESSOR)
_PREFIX = re.compile(rb"\s*+(?:" + MODIFIER + rb"|@(?:\w+:)?(?:\[|[\w.\x80-\xff]++(?:<[\w ,.?*]*>)?\(?)|context\s*\()")
_FIRST_PREFIX = re.compile(WORD_START + rb"(?<!\.)(?:@(?!file\b)|context\s*\(|" + MODIFIER + rb")")
_EXPRESSION_ON_THE_LINE = re.compile(rb"[ \t]*+(?!constructor\b|" + NAME + rb"\s*:(?!:))[\w\"]")
_LOOP = re.compile(rb"(?:for|while|do)\b")

_TYPE_KEYWORD = re.compile(WORD_START + rb"(?<![.:])(?:class|interface|object)\b(?:\s+" + NAME + rb")?")
_HEADER_TOKEN = re.compile(rb"->|" + NAME + rb"|\S")
_HEADER_GOES_ON_AFTER = frozenset({b":", b",", b".", b"->", b"by", b"where"})
_HEADER_GOES_ON_BEFORE = frozenset({b":", b",", b".", b"{", b"by", b"where"})

_CONTEXT = re.compile(WORD_START + rb"(?<!\.)(?<!fun )context\s*(\()(\s*(?:@\w+\s+)?" + NAME + rb"\s*:(?!:))?")
_AFTER_CONTEXT = re.compile(
    rb"[ \t]*+(?:[(@A-Z]|suspend\b|\w+\.)"  # A function type,
    rb"|\s*+(?:@|(?:constructor|fun)\b|" + MODIFIER + rb"\s+[\w@]|" + DECLARING + rb")"  # or a declaration.
)
_CONTEXT_RECEIVER = re.compile(rb"\s*+(?:\w+\.)*+[A-Z]\w*+\s*[<,)?]|\s*+(?:\w+@|\()")
_MODIFIED_TYPE = re.compile(rb"[:=<(,>]\s*+(@[\w.]++|suspend)[ \t]++(\()(?=[\w\s.,<>?*]{0,200}\()")
_BACKING_FIELD = re.compile(
    rb"\bval\s+" + NAME + rb"\s*:(?:[^\n={};]|(?<=[<,(])\n|\n(?=[ \t]*[>)])){1,400}?(?<=\S)\s++"
    rb"(field)\s*(?:=|:[^\n=}]++=?)"
)
_MEMBER_OR_BRACE = re.compile(rb"[{}]|" + WORD_START + rb"(?:" + DECLARING + rb"|(?:init|constructor|companion)\b)")
_NEEDLESS_SEMICOLON = re.compile(rb";(?=\s*+(?:;|(?:" + MODIFIER + rb"\s+)?" + ACCESSOR + rb"))")
_NEXT_MEMBER = re.compile(rb"[ \t]*+(?:(?:" + MODIFIER + rb"[ \t]+)*+" + DECLARING + rb"|init\s*\{|companion object)")


def respell_class_headers(text: Respelling) -> set[int]:
    """Return the offsets of the commas that stand between supertypes."""
    commas: set[int] = set()
    position = 0
    while keyword := _TYPE_KEYWORD.search(text.code, position):
        position = _after_constructor_keyword(text, _after_type_parameters(text.code, keyword.end()))
        tokens = _header_tokens(text, position)
        words = [token[0] for token in tokens]
        commas.update(token.start() for token in tokens if token[0] == b",")
        # In `A by b { ... }` the body would be taken for a lambda that is passed to `b`.
        if b"by" in words and b"where" not in words and words[-1] == b"{":
            text.insert(end_before(text.code, tokens[-1].start()), b",_")
    return commas


def _after_type_parameters(code: bytes, position: int) -> int:
    if not code.startswith(b"<", position):
        return position
    depth = 0
    for token in _HEADER_TOKEN.finditer(code, position):
        depth += {b"<": 1, b">": -1}.get(token[0], 0)
        if depth == 0 or token[0] in (b"class", b"interface", b"object"):
            return token.end()
    return position


def _after_constructor_keyword(text: Respelling, position: int) -> int:
    """A primary constructor that stands below its class's name is drawn up to it."""
    keyword = _after_prefixes(text, position)
    if not text.code.startswith(b"constructor", keyword) or _is_secondary(text, keyword):
        return position
    if b"\n" in text.code[position:keyword]:
        text.join_lines(position, keyword)
    return keyword


def _is_secondary(text: Respelling, keyword: int) -> bool:
    """It may follow a nested type that has no body."""
    opening = start_after(text.code, keyword + len(b"constructor"))
    after = start_after(text.code, text.partners.get(opening, opening) + 1)
    return text.code.startswith(b":", after) and text.code.startswith(
        (b"this", b"super"), start_after(text.code, after + 1)
    )


def _header_tokens(text: Respelling, position: int) -> list[re.Match[bytes]]:
    """Those that are in no round or square brackets, up to the brace that opens the body."""
    tokens: list[re.Match[bytes]] = []
    while token := _HEADER_TOKEN.search(text.code, position):
        word, previous = token[0], tokens[-1][0] if tokens else b""
        is_on_next_line = b"\n" in text.code[position : token.start()]
        if is_on_next_line and word not in _HEADER_GOES_ON_BEFORE and previous not in _HEADER_GOES_ON_AFTER:
            break
        if word in (b";", b")", b"}", b"class", b"interface", b"object"):
            break
        tokens.append(token)
        if word == b"{":
            break
        position = text.partners.get(token.start(), token.start()) + 1 if word in (b"(", b"[") else token.end()
    return tokens


def respell_prefixes(text: Respelling) -> None:
    """Keep annotations and modifiers with what they stand on.

    The grammar may read `@A @B class C {}` as an infix call of `class`, but no expression starts with `final`.
    """
    code, position = text.code, 0
    while first := _FIRST_PREFIX.search(code, position):
        start, end = first.start(), _after_prefixes(text, first.start())
        position = max(end, first.end())
        prefixes = code[start:end].rstrip()
        if _DECLARATION.match(code, end):
            if first[0] == b"@" or (first[0].endswith(b"(") and _is_context(text, start)):
                text.insert(start, b"final ")
        elif b"@" not in prefixes:
            continue
        elif _ACCESSOR.match(code, end):
            text.join_lines(end_before(code, start), end)
            text.insert(start, b"final ")
        elif _LOOP.match(code, end):
            text.insert(end, b"_;")
        elif prefixes.endswith(b")") and _EXPRESSION_ON_THE_LINE.match(code, start + len(prefixes)):
            # In `@A("x") run(y)`, the arguments would be the left side of an infix call.
            text.insert(end, b"@_ ")
    for target in re.finditer(rb"@all:", code):
        text.overwrite(target.start(), b"@get:")


def _after_prefixes(text: Respelling, position: int) -> int:
    """Where the code goes on after any modifiers, annotations and context parameters."""
    while prefix := _PREFIX.match(text.code, position):
        position = prefix.end()
        if prefix[0].endswith((b"(", b"[")):
            position = text.partners.get(position - 1, position - 1) + 1
    return start_after(text.code, position)


def respell_context_parameters(text: Respelling) -> None:
    """`context(log: Log)` becomes the annotation `@ontext<(log: Log)->_>`, which may stand in the same places."""
    for context in _CONTEXT.finditer(text.code):
        if _is_context(text, context.start()):
            text.overwrite(context.start(), b"@")
            text.insert(context.start(1), b"<")
            text.insert(text.partners[context.start(1)] + 1, b"->_>")


def _is_context(text: Respelling, start: int) -> bool:
    """Otherwise it calls or declares a function of that name."""
    context = _CONTEXT.match(text.code, start)
    if context is None or (closing := text.partners.get(context.start(1))) is None:
        return False
    has_types = context[2] or _CONTEXT_RECEIVER.match(text.code, context.end())
    return bool(has_types and _AFTER_CONTEXT.match(text.code, closing + 1))


def respell_modified_types(text: Respelling) -> None:
    """`@Composable (() -> Unit)` becomes `(@Composable () -> Unit)`, or the brackets would hold its arguments."""
    for modifier in _MODIFIED_TYPE.finditer(text.code):
        closing = text.partners.get(modifier.start(2))
        if closing and not text.code.startswith(b"->", start_after(text.code, closing + 1)):
            text.insert(modifier.start(1), b"(")
            text.overwrite(modifier.start(2), b" ")


def respell_backing_fields(text: Respelling) -> None:
    """An explicit backing field, `field = value`, becomes a getter."""
    for field in _BACKING_FIELD.finditer(text.code):
        text.overwrite(field.start(1), b"get()")
        if not field[0].endswith(b"="):
            text.insert(end_before(text.code, field.end()), b"=0")


def end_members(text: Respelling) -> None:
    """The grammar wants a line break or a semicolon after every member, even in `class Peg { val depth = 1 }`."""
    code = text.code
    holds_members = [False]  # For the file, and for each open brace.
    for token in _MEMBER_OR_BRACE.finditer(code):
        if token[0] == b"{":
            holds_members.append(False)
        elif token[0] != b"}":
            holds_members[-1] = True
        elif len(holds_members) > 1:
            end = end_before(code, token.start())
            if holds_members.pop() and code[end - 1 : end] != b";" and b"\n" not in code[end : token.start()]:
                text.insert(end, b";")
            if _NEXT_MEMBER.match(code, token.end()):
                text.insert(token.end(), b";")
    for semicolon in _NEEDLESS_SEMICOLON.finditer(code):
        text.overwrite(semicolon.start(), b" ")
