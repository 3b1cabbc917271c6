"""Mend the Python that its grammar cannot recover from."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.parsing.repairs import Repair, Span, blanked

_TOKEN = re.compile(
    rb"""\#.* | "{3}(?s:\\.|.)*?(?:"{3}|\Z) | '{3}(?s:\\.|.)*?(?:'{3}|\Z) | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'?
    | (?P<opens>[(\[{]) | (?P<closes>[)\]}]) | (?P<statement>^[ \t]*(?:def|class|async\ def|return|import)\ |\Z)""",
    re.MULTILINE | re.VERBOSE,
)


def repair(root: Node, source: bytes) -> Repair | None:
    return blanked(source, list(_open_brackets(source))) if root.has_error else None


def _open_brackets(source: bytes) -> Iterator[Span]:
    """In the middle of an edit, one bracket left open would swallow every definition after it."""
    opened: list[Span] = []
    for token in _TOKEN.finditer(source):
        if token.lastgroup == "opens":
            opened.append(token.span())
        elif token.lastgroup == "closes":
            del opened[-1:]
        elif token.lastgroup == "statement":
            yield from opened
            opened = []
