"""Respell the Rust that its grammar does not know. Little of it says anything that an outline or a use needs."""

import re

from tree_sitter import Node

from code_context.languages.rust.macros import unwrap_items
from code_context.parsing.masks import code_of
from code_context.parsing.repairs import Repair
from code_context.parsing.respelling import Respelling

_QUOTED = frozenset({"string_literal", "raw_string_literal", "char_literal"})
_COMMENTS = ("line_comment", "block_comment")

# The first group of each is blanked.
_NEEDLESS = tuple(
    re.compile(pattern)
    for pattern in (
        rb"\b(safe)\s+(?:fn|static)\b",
        rb"\b(unsafe)\s+static\b",
        rb"\b(async)\s+(?:Fn|gen\b)",
        rb"(?<!\*)\b(auto|const)\s+(?:unsafe\s+)?(?:trait|impl)\b",
        rb"(?:\bimpl\b(?:<[^{};]{0,200}?>)?|[:+])\s*(const)\s+(?:\w+::)*[A-Z]",
        rb"(\[const\]|~const\b)",
        rb"\b(default)\s+(?:type|const|impl|unsafe impl)\b",
        rb"\b(become)\s+\w",
        rb"\b(super)\s+let\b",
        rb"\b(box)\s+[\w(\[]",
        rb"\b(for<[^<>]*>)\s*(?:move\s*)?\|",
        rb"\bdyn\s+('\w+\s*\+)",
        rb"\bimpl(<>)",
        rb"\w(\(\.\.\))\s*:(?!:)",  # A bound on what a method returns.
        rb"(~|\$(?![A-Za-z_(]))",  # In a macro.
        rb"\b\d[\d_.]*(f16|f128)\b",
    )
)
# The first group of each is overwritten with underscores, which make a name.
_NO_NAMES = (
    re.compile(rb"\b(try|str|bool|char|[iuf](?:\d+|size))!\s*[(\[{]"),
    re.compile(rb"(?:\bwhere|,)\s*(\(\))\s*:(?!:)"),
)
_EMPTY_BOUNDS = re.compile(rb"[\])>]:(?=\s*[,{])")
_TRAIT_ALIAS = re.compile(rb"\btrait(?=\s+\w+\s*(?:<[^{};]{0,200}>)?\s*=)")
_UNIT_STRUCT = re.compile(rb"\bstruct\s+\w+[^{}();]{0,200}\bwhere\b[^{};]{0,400};")
_FLAGS = re.compile(rb"\b(struct|impl)\s+\w+\s*(:\s*[\w:]+)\s*\{")
_FLAG = re.compile(rb"\b(const)\s+\w+(\s*)=[^;]*;")
_MACRO = re.compile(rb"(?:\b(pub(?:\([\w :]*\))?)\s+)?\bmacro(\s+\w+\s*)[({]")
_ATTRIBUTE = re.compile(rb"(?:([=|]|=>)\s*)?(#)\[")
_GENERIC_PATTERN = re.compile(rb"(::<[^{};]{0,200}>)\s*\{")
_BEFORE_FIELDS = re.compile(rb"\b[A-Z]\w*\s*$")
_AFTER_PATTERN = re.compile(rb"\}\s*(?:[=|,):\]]|if\b|in\b)")
_BEFORE_TUPLE = re.compile(rb"(?:[=(,{;>]|\bin|\breturn)\s*$")
_LOOK_BACK = 80


def repair(root: Node, source: bytes) -> Repair | Respelling | None:
    if (unwrapped := unwrap_items(root, source)) or not root.has_error:
        return unwrapped
    text = Respelling(source, code_of(root, source, _QUOTED, _COMMENTS))
    for pattern in _NEEDLESS:
        for found in pattern.finditer(text.code):
            text.blank(*found.span(1))
    for pattern in _NO_NAMES:
        for found in pattern.finditer(text.code):
            text.overwrite(found.start(1), b"_" * len(found[1]))
    for found in _EMPTY_BOUNDS.finditer(text.code):
        text.insert(found.end(), b" _")
    for found in _TRAIT_ALIAS.finditer(text.code):
        text.overwrite(found.start(), b"type ")
    for found in _UNIT_STRUCT.finditer(text.code):
        text.insert(found.end() - 1, b"{")
        text.overwrite(found.end() - 1, b"}")
    for found in _GENERIC_PATTERN.finditer(text.code):
        if _ends_a_pattern(text, found.end() - 1):
            text.blank(*found.span(1))
    _respell_flags(text)
    _respell_macros(text)
    _blank_attributes(text)
    return text


def _respell_flags(text: Respelling) -> None:
    """Show the `struct A: u8 { const B = 1; }` of `bitflags!` as an enum. In an `impl`, give each flag a type."""
    for found in _FLAGS.finditer(text.code):
        text.blank(*found.span(2))
        if found[1] == b"struct":
            text.overwrite(found.start(), b"enum  ")
        for flag in _FLAG.finditer(text.code, found.end(), text.partners.get(found.end() - 1, 0)):
            if found[1] == b"struct":
                text.blank(*flag.span(1))
                text.overwrite(flag.end() - 1, b",")
            else:
                text.insert(flag.start(2), b": _")


def _respell_macros(text: Respelling) -> None:
    """Show `macro m(a) { b }` as `macro_rules! m {(a) => { b }}`."""
    for found in _MACRO.finditer(text.code):
        if found[1]:
            text.blank(*found.span(1))
        text.insert(found.start(2), b"_rules!")
        opening = found.end() - 1
        if text.code.startswith(b"(", opening) and opening in text.partners:
            body = text.code.find(b"{", text.partners[opening])
            if body in text.partners:
                text.insert(opening, b"{")
                text.insert(body, b"=>")
                text.insert(text.partners[body] + 1, b"}")


def _blank_attributes(text: Respelling) -> None:
    """Those on an expression, on a closure's parameter, in a tuple and in a struct's pattern."""
    for found in _ATTRIBUTE.finditer(text.code):
        around, end = text.opening_around(found.start(2)), text.partners.get(found.end() - 1)
        if end is None or around < 0:
            continue
        before = text.code[max(around - _LOOK_BACK, 0) : around]
        if text.code.startswith(b"(", around):
            is_unread = _BEFORE_TUPLE.search(before) is not None
        else:
            is_unread = _BEFORE_FIELDS.search(before) is not None and _ends_a_pattern(text, around)
        if is_unread or found[1]:
            text.blank(found.start(2), end + 1)


def _ends_a_pattern(text: Respelling, opening: int) -> bool:
    return opening in text.partners and _AFTER_PATTERN.match(text.code, text.partners[opening]) is not None
