"""Spell the syntax of Java 21 to 25 so that its grammar reads it rightly."""

import re

from code_context.parsing.respelling import Respelling, filled

_NOT_CODE = re.compile(
    rb'''//.*|/\*(?s:.*?)(?:\*/|\Z)|"""(?s:[^"\\]|\\.|"(?!""))*+(?:""")?|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?'''
)
_ANNOTATION = rb"@\w++(?:\.\w++)*+(?:\([^()]*+\))?\s*+"

_CASE = re.compile(rb"case\b(?<![\w$]case)")
_LABEL_TOKEN = re.compile(rb"->|::|\b(?:when|case)\b|[(,:;{}<>]|(?<!<)\?")
_PATTERN = re.compile(rb"\s*+(?:final\b|@|[\w$.\x80-\xff]++(?:\s*+[<(\[]|\s++[\w$\x80-\xff]))")
_RECORD_TEST = re.compile(rb"instanceof\s++[\w$.\x80-\xff]++\s*+(?:<[\w\s.,?<>\[\]]{1,200}>\s*)?\(")
_PATTERN_MODIFIER = re.compile(rb"\bfinal\b|" + _ANNOTATION)
_QUALIFIED_RECORD = re.compile(rb"\.\s*+[\w$\x80-\xff]++(?=\s*+\()")
_MODULE_IMPORT = re.compile(rb"import\s++(module)\s++[\w$]")
_LATE_CONSTRUCTOR_CALL = re.compile(rb"[;}]\s*+(?:[\w$.]++(?<=\.super)|super|this)(?=\s*+\()")
_ANNOTATED_ELLIPSIS = re.compile(rb"(?:" + _ANNOTATION + rb"){1,8}\.\.\.")


def respell(source: bytes) -> Respelling:
    text = Respelling(source, _NOT_CODE.sub(_filling, source))
    code = text.code
    for case in _CASE.finditer(code):
        if _PATTERN.match(code, case.end()):
            _respell_label(text, case.end())
    for test in _RECORD_TEST.finditer(code):
        _respell_pattern(text, test.start(), text.partners.get(test.end() - 1, test.end()))
    for module in _MODULE_IMPORT.finditer(code):
        text.blank(*module.span(1))
    # Since Java 25 statements may come before `super(...)`, which is then spelt as a method's call.
    for call in _LATE_CONSTRUCTOR_CALL.finditer(code):
        text.overwrite(call.end() - 1, b"_")
    for ellipsis in _ANNOTATED_ELLIPSIS.finditer(code):
        text.insert(ellipsis.start(), b"...")
        text.blank(ellipsis.end() - 3, ellipsis.end())
    return text


def _filling(found: re.Match[bytes]) -> bytes:
    return filled(found[0], b" " if found[0].startswith(b"/") else b'"')


def _respell_label(text: Respelling, start: int) -> None:
    """`case A _, B _ ->` becomes two labels, and a guard must not end as a lambda's parameters would."""
    commas: list[int] = []
    guard = None
    position, angles, questions = start, 0, 0
    while (token := _LABEL_TOKEN.search(text.code, position)) and token[0] not in (b";", b"{", b"}", b"case"):
        word, position = token[0], token.end()
        if word == b"(":
            position = text.partners.get(token.start(), token.start()) + 1
        elif word == b"->" or (word == b":" and not questions):
            _respell_pattern(text, start, guard or token.start())
            for comma in commas:
                text.overwrite(comma, b" ")
                text.insert(comma, b"->{} case" if word == b"->" else b": case")
            if guard:
                text.insert(token.start(), b"&&true")
            return
        elif guard:
            questions += {b"?": 1, b":": -1}.get(word, 0)
        elif word == b"when":
            guard = token.start()
        elif word == b"," and not angles:
            commas.append(token.start())
        else:
            angles += {b"<": 1, b">": -1}.get(word, 0)


def _respell_pattern(text: Respelling, start: int, end: int) -> None:
    """The grammar allows no modifiers in a pattern, and a record's name to be qualified only if it is generic."""
    for modifier in _PATTERN_MODIFIER.finditer(text.code, start, end):
        text.blank(*modifier.span())
    for record in _QUALIFIED_RECORD.finditer(text.code, start, end):
        text.insert(record.end(), b"<>")
