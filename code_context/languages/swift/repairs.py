"""Respell the Swift that its grammar cannot read. No change here would end a string or a comment that it fell in."""

import re
from bisect import bisect_left, bisect_right

from tree_sitter import Node

from code_context.parsing.respelling import Respelling
from code_context.parsing.zones import syntax_errors

# In `each.name`, a variable is taken for a keyword before a leading dot. That gives no error.
_MISREAD = tuple(re.compile(each + rb"(?=[.?!(\[])") for each in (b"each", b"consume", b"unsafe"))

# These say nothing of names, and can go.
_BLANKED = re.compile(
    rb"\#(?:warning|error)\(\"[^\n\"]*\"\)[ \t]*$"
    rb"|(?<![.\w`])(?:await|try[?!]?)(?= +[\w(!])"  # The body of `if await ready {` is taken for a closure.
    rb"|(?<=[:>] )sending(?= [\w(\[])"
    rb"|\bnonisolated\((?:unsafe|nonsending)\)"
    rb"|@available\([^()]{0,200}\)(?=\s{1,200}\#[A-Z])"
    rb"|(?:(?<=: )|(?<=\())/(?=[A-Z][\w.]{1,200}[,)\]])",  # The prefix operator of case paths.
    re.MULTILINE,
)
_AS_LETTER = re.compile(rb"(?<=\w)\$|(?<=[( ])_(?=: [\w(\[])")  # In `_$id`, and in `(_: Int) -> Void`.
_EMPTY_TUPLE = re.compile(rb"(?<=\w\()\(\)(?=[,)])")
_MACRO_TYPE_ARGUMENT = re.compile(rb"^[ \t]*#[A-Z]\w*(<\w+>)\(", re.MULTILINE)
_KEY_PATH_SUBSCRIPT = re.compile(rb"\\\.(?=\[)")
_LINE = re.compile(rb"^([ \t]*)(\S.*)", re.MULTILINE)
_CASE = re.compile(rb"(?:case\b.*|(?:@unknown )?default):\s*")
_ATTRIBUTES = re.compile(rb"(?:@[A-Z]\w*(?:\([^()]*\))?\s*)+")
_DIRECTIVE = re.compile(rb"^[ \t]*#(if|elseif|else|endif)\b.*(?=(\s{1,200}@)?)", re.MULTILINE)


def respell(source: bytes) -> Respelling:
    respelling = Respelling(source, source)
    for found in (it for each in _MISREAD for it in each.finditer(source)):
        if not source[found.start() - 1 : found.start()].isalnum():
            respelling.overwrite(found.start(), b"x")
    return respelling


def repair(root: Node, source: bytes) -> Respelling | None:
    """One error may hide the next, so all that is known to cause one is respelt."""
    if not root.has_error:
        return None
    respelling, errors = respell(source), syntax_errors(root)
    for found in _BLANKED.finditer(source):
        respelling.blank(*found.span())
    for found in _AS_LETTER.finditer(source):
        respelling.overwrite(found.start(), b"x")
    for found in _MACRO_TYPE_ARGUMENT.finditer(source):
        respelling.erase(found.start(1), found[1])
    for found in _KEY_PATH_SUBSCRIPT.finditer(source):
        respelling.insert(found.end(), b"x")
    _erase_attributes_in_cases(respelling)
    missing = (it.start_byte - 1 for it in errors if it.start_byte == it.end_byte)
    for offset in (*(it.start() for it in _EMPTY_TUPLE.finditer(source)), *missing):
        if source[offset : offset + 2] == b"()":
            respelling.overwrite(offset, b"00")
    _join_branches(respelling, errors)
    return respelling if respelling.text() != source else None


def _erase_attributes_in_cases(respelling: Respelling) -> None:
    """There the grammar takes one for the start of `@unknown default`. Indentation tells what stands in a case."""
    around: list[re.Match[bytes]] = []
    for line in _LINE.finditer(respelling.source):
        while around and len(around[-1][1]) >= len(line[1]):
            around.pop()
        if around and (attributes := _ATTRIBUTES.match(line[2])) and _CASE.fullmatch(around[-1][2]):
            respelling.erase(line.start(2), attributes[0])
        around.append(line)


def _join_branches(respelling: Respelling, errors: list[Node]) -> None:
    """An `#if` may choose between attributes, or between parts of an expression. Without it, they all apply."""
    troubled = sorted(offset for each in errors for offset in each.byte_range)
    open_blocks: list[list[re.Match[bytes]]] = []
    for directive in _DIRECTIVE.finditer(respelling.source):
        if directive[1] == b"if":
            open_blocks.append([])
        if open_blocks:
            open_blocks[-1].append(directive)
        if open_blocks and directive[1] == b"endif":
            block = open_blocks.pop()
            starts_with_attribute = block[0][2] is not None
            spans = [(block[0].start(), directive.end())] if starts_with_attribute else [it.span() for it in block]
            if any(bisect_left(troubled, start) < bisect_right(troubled, end) for start, end in spans):
                for each in block:
                    respelling.blank(*each.span())
