"""Respell the JavaScript that its grammar cannot read. TypeScript's grammar has the same gaps, and more."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.parsing.masks import code_of
from code_context.parsing.repairs import Span
from code_context.parsing.respelling import Respelling
from code_context.parsing.zones import syntax_errors

_QUOTED = frozenset({"string_fragment", "escape_sequence", "regex_pattern", "jsx_text", "hash_bang_line"})
_STRING = rb"""["']"*+'?"""

# A name follows on the same line, so the word before it is a modifier.
BEFORE_A_NAME = rb"""(?=[ \t]++(?!(?:as|in|of|instanceof|satisfies)[ \t]+[^\s=:(])[\w#$\["'\x80-\xff])"""
WORD_START = rb"(?<![\w$#.])"

# The first group of each is syntax that says nothing of names.
_WITHOUT_NAMES = [
    re.compile(rb"\b(?:from|import)\s*+" + _STRING + rb"[ \t]*+((?:with|assert)\s*+\{[^{}]*+\})"),
    re.compile(rb"\bimport\s++(defer(?=\s*+\*)|source(?=\s++[\w$]++\s++from\b))"),
    re.compile(rb"\bimport(\.(?:defer|source))(?=\s*+\()"),
    re.compile(WORD_START + rb"(accessor)" + BEFORE_A_NAME),
]
# The first group of each is a name that the grammar takes for a keyword.
_LIKE_KEYWORDS = [
    # At the start of a line, `in_stock` is taken for the operator, and the line is joined to the one before.
    re.compile(rb"^[ \t]*+(in|instanceof)(?=[_$\d\x80-\xff]|[ \t]*+\??:|\??[(<])", re.MULTILINE),
    re.compile(WORD_START + rb"(using|accessor)(?=[ \t]*+[?!]?[:.=;,()}])"),
]
_SPECIFIERS = re.compile(rb"\b(?:import|export)\s*+(?:[\w$]++\s*+,?\s*+)?\{([^{}]*+)\}")
_RESERVED = re.compile(
    WORD_START
    + rb"""(?:await|break|case|catch|class|const|continue|debugger|delete|do|else|enum|export|extends|false|finally|for
    |function|if|import|in|instanceof|let|new|null|return|super|switch|this|throw|true|try|typeof|undefined|var|void
    |while|with|yield)(?![\w$])""",
    re.VERBOSE,
)
_LONE_AMPERSAND = re.compile(rb"(?<!&)&(?![&=]|#?\w++;)")


def repair(root: Node, source: bytes) -> Respelling | None:
    if not root.has_error:
        return None
    respelling = respelt(root, source)
    hide_ampersands(respelling, root)
    return respelling


def respelt(root: Node, source: bytes) -> Respelling:
    respelling = Respelling(source, code_of(root, source, _QUOTED))
    for pattern in _WITHOUT_NAMES:
        blank_each(respelling, pattern)
    for pattern in _LIKE_KEYWORDS:
        disguise_each(respelling, pattern)
    for listed in _SPECIFIERS.finditer(respelling.code):  # As in `export { voidType as void }`.
        for word in _RESERVED.finditer(respelling.code, *listed.span(1)):
            respelling.overwrite(word.start(), b"_")
    return respelling


def hide_ampersands(respelling: Respelling, root: Node) -> None:
    """In JSX, the grammar takes each `&` for the start of an entity: `<a href="?a=1&b=2">R&D</a>`."""
    for start, end in broken_lines(root, respelling.source):
        for ampersand in _LONE_AMPERSAND.finditer(respelling.source, start, end):
            respelling.overwrite(ampersand.start(), b"|")


def broken_lines(root: Node, source: bytes) -> Iterator[Span]:
    """The lines with errors. There the tree cannot tell strings from code."""
    done = 0
    for error in syntax_errors(root):
        if error.end_byte >= done:
            start = max(done, source.rfind(b"\n", done, error.start_byte))
            done = source.find(b"\n", error.end_byte) + 1 or len(source)
            yield start, done


def blank_each(respelling: Respelling, pattern: re.Pattern[bytes]) -> None:
    for found in pattern.finditer(respelling.code):
        respelling.blank(*found.span(1))


def disguise_each(respelling: Respelling, pattern: re.Pattern[bytes]) -> None:
    for found in pattern.finditer(respelling.code):
        respelling.overwrite(found.start(1), b"_")
