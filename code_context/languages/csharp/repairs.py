"""Take the preprocessor out of C#. The grammar would skip `#else` branches, and count a directive as an operand."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from code_context.parsing.repairs import Repair, Span, blanked
from code_context.parsing.respelling import Respelling, filled

_ALTERNATIVE = re.compile(rb"#[ \t]*el(?:se|if)\b")
_DIRECTIVE = re.compile(rb"^[ \t]*+#[ \t]*+[a-z].*", re.MULTILINE)
_NOT_CODE = re.compile(
    rb'^[ \t]*+#.*|//.*|/\*(?s:.*?)(?:\*/|\Z)|("{3,}+)(?s:.*?)(?:\1|\Z)|@\$?"(?:[^"]|"")*+"?'
    rb"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.){1,10}'""",
    re.MULTILINE,
)
# A directive's line, or the code between two of them.
_PIECE = re.compile(rb"[ \t]*+#[ \t]*+(\w*).*\n?|(?:(?![ \t]*+#)(?:.+\n?|\n))++")
_NAME = re.compile(rb'(?<!\$)"[^"\n]*"|//.*|/\*(?s:.*?)(?:\*/|\Z)|#.*|\b([A-Za-z_]\w*)')
_BEFORE_A_STATEMENT = (b";", b"{", b"}", b"]", b":")


@dataclass(slots=True)
class _Conditional:
    """One `#if` whose `#endif` is yet to come."""

    preceded_by: bytes  # The last character of the code before it.
    depth: int  # How many brackets are open there.
    skipped_from: int | None = None  # Where the branches start that cannot follow the first.


def respell(source: bytes) -> Respelling:
    text = Respelling(source, _NOT_CODE.sub(_filling, source) if _DIRECTIVE.search(source) else source)
    for directive in _DIRECTIVE.finditer(text.code):
        text.blank(*directive.span())
    return text


def repair(_root: Node, source: bytes) -> Repair | None:
    """Of a branch that cannot follow the one before it, only the names are kept."""
    return blanked(source, _spans_to_blank(source), _NAME) if _ALTERNATIVE.search(source) else None


def _spans_to_blank(source: bytes) -> list[Span]:
    spans: list[Span] = []
    around: list[_Conditional] = []
    last, depth, skipping = b";", 0, None
    for piece in _PIECE.finditer(_NOT_CODE.sub(_filling, source)):
        directive = piece[1]
        if directive is None and skipping is None:
            last = piece[0].rstrip()[-1:] or last
            depth += sum(map(piece[0].count, b"([{")) - sum(map(piece[0].count, b")]}"))
        elif directive == b"if":
            around.append(_Conditional(last, depth))
        elif directive in (b"else", b"elif") and around and skipping is None:
            if depth != around[-1].depth or not _can_go_on(around[-1].preceded_by, last):
                skipping = around[-1]
                skipping.skipped_from = piece.start()
        elif directive == b"endif" and around and (ended := around.pop()).skipped_from is not None:
            spans.append((ended.skipped_from, piece.start()))
            skipping = None
    return spans


def _can_go_on(before: bytes, last: bytes) -> bool:
    """Whether the branches so far hold only whole statements, members, attributes or items of a list."""
    if last == b",":
        return before in (b",", b"{", b"(", b"[")
    return before in _BEFORE_A_STATEMENT and last in _BEFORE_A_STATEMENT


def _filling(found: re.Match[bytes]) -> bytes:
    if found[0].lstrip().startswith(b"#"):
        return found[0]
    return filled(found[0], b" " if found[0].startswith(b"/") else b'"')
