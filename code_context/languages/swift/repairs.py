"""Respell the Swift that its grammar cannot read. No change here would end a string or a comment that it fell in."""

import re
from bisect import bisect_left, bisect_right

from tree_sitter import Node

from code_context.parsing.respelling import Respelling
from code_context.parsing.zones import syntax_errors

# The group of each says nothing of names, and can go. Each starts with a literal, which makes the search quick.
_BLANKED = tuple(
    re.compile(each, re.MULTILINE)
    for each in (
        rb"(#(?:warning|error)\(\"[^\n\"]*\"\))[ \t]*$",
        rb"if (?:try )?(await) ",  # The body of `if await ready {` is taken for a closure.
        rb"while (?:try )?(await) ",
        rb" (sending)(?<=[:>] sending) [\w(\[]",
        rb"(nonisolated\(nonsending\))",
        rb"(/)(?:(?<=: /)|(?<=\(/))[A-Z]\w*(?:\.\w+)+[,)\]]",  # The prefix operator of case paths.
    )
)
# In `each.name`, a variable is taken for a keyword before a leading dot; and in `_$id`, the `$` ends a name.
_MISREAD = tuple(re.compile(each + rb"(?=[.?!(\[])") for each in (b"each", b"consume", b"unsafe"))
_INNER_DOLLAR = re.compile(rb"\$(?<=\w\$)")
_KEY_PATH_SUBSCRIPT = re.compile(rb"\\\.(?=\[)")
_DIRECTIVE = re.compile(rb"^[ \t]*#(if|elseif|else|endif)\b.*(?=(\s*@)?)", re.MULTILINE)


def respell(source: bytes) -> Respelling:
    respelling = Respelling(source, source)
    for found in (it for each in _BLANKED for it in each.finditer(source)):
        respelling.blank(*found.span(1))
    for found in (it for each in (*_MISREAD, _INNER_DOLLAR) for it in each.finditer(source)):
        if found[0] == b"$" or not source[found.start() - 1 : found.start()].isalnum():
            respelling.overwrite(found.start(), b"x")
    for found in _KEY_PATH_SUBSCRIPT.finditer(source):
        respelling.insert(found.end(), b"x")
    return respelling


def repair(root: Node, source: bytes) -> Respelling | None:
    """What only the tree's errors tell apart from sound syntax."""
    if not root.has_error:
        return None
    respelling, errors = respell(source), syntax_errors(root)
    before = respelling.text()
    for each in errors:
        if source[each.start_byte - 1 : each.start_byte + 1] == b"()" and each.start_byte == each.end_byte:
            respelling.overwrite(each.start_byte - 1, b"00")  # The empty tuple.
    _join_branches(respelling, errors)
    return respelling if respelling.text() != before else None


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
