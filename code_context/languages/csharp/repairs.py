"""Mend the C# that its grammar cannot read."""

import re

from tree_sitter import Node

from code_context.parsing.repairs import Repair, Span, blanked

_NAME = re.compile(rb'"[^"\n]*"|//.*|/\*(?s:.*?)(?:\*/|\Z)|#\s*\w+|\b([A-Za-z_]\w*)')
_ELSE_LINE = re.compile(rb"[;}][ \t]*(?://.*)?\n\s*(#[ \t]*el(?:se|if)\b.*)")
_ELSE_BRANCH = re.compile(rb"^[ \t]*#[ \t]*el(?:se|if)\b.*(?:\n(?![ \t]*#).*)*(?=\n[ \t]*#[ \t]*e)", re.MULTILINE)


def repair(_root: Node, source: bytes) -> Repair | None:
    return blanked(source, _alternatives(source), _NAME)


def _alternatives(source: bytes) -> list[Span]:
    """The grammar skips an `#else` branch. One that follows whole statements is let in; of others, only the names."""
    if lines := [match.span(1) for match in _ELSE_LINE.finditer(source)]:
        return lines
    return [match.span() for match in _ELSE_BRANCH.finditer(source)]
