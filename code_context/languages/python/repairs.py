"""Mend the Python that its grammar cannot recover from."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.parsing.repairs import Repair, Span, blanked

_STRING_OR_COMMENT = re.compile(
    rb"""\#.* | "{3}(?s:\\.|.)*?(?:"{3}|\Z) | '{3}(?s:\\.|.)*?(?:'{3}|\Z)
    | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'?""",
    re.VERBOSE,
)
_BRACKET_OR_STATEMENT = re.compile(
    rb"(?P<opens>[(\[{])|(?P<closes>[)\]}])|(?P<statement>^[ \t]*(?:def|class|async def|return|import) |\Z)",
    re.MULTILINE,
)
_LAZY_IMPORT = re.compile(rb"^[ \t]*(lazy)[ \t]+(import|from)\b", re.MULTILINE)
_GENERIC_HEADER = re.compile(rb"\b(?:def|class|type)[ \t]+[\w\x80-\xff]+[ \t]*\[")
_PUNCTUATION = re.compile(rb"[()\[\]{},=]")
_NAME = re.compile(rb"\#.*|\b([A-Za-z_]\w*)")


def repair(root: Node, source: bytes) -> Repair | None:
    if not root.has_error:
        return None
    code = _STRING_OR_COMMENT.sub(lambda match: re.sub(rb"[^\n]", b'"', match[0]), source)
    if lazy := list(_LAZY_IMPORT.finditer(code)):
        result = bytearray(source)
        for match in lazy:
            result[match.start(1) : match.end()] = match[2].ljust(match.end() - match.start(1))
        return Repair(bytes(result))
    return blanked(source, list(_type_defaults(code)), _NAME) or blanked(source, list(_open_brackets(code)))


def _type_defaults(code: bytes) -> Iterator[Span]:
    """The grammar does not know the `= Default` after a type parameter."""
    read_to = 0
    for header in _GENERIC_HEADER.finditer(code):
        if header.start() < read_to:
            continue
        depth, default = 0, None
        for token in _PUNCTUATION.finditer(code, header.end()):
            read_to = token.end()
            if depth == 0 and token[0] in b",]" and default is not None:
                yield default, token.start()
                default = None
            if token[0] in b"([{":
                depth += 1
            elif token[0] in b")]}":
                depth -= 1
            elif token[0] == b"=" and depth == 0:
                default = token.start()
            if depth < 0:
                break


def _open_brackets(code: bytes) -> Iterator[Span]:
    """In the middle of an edit, one bracket left open would swallow every definition after it."""
    opened: list[Span] = []
    for token in _BRACKET_OR_STATEMENT.finditer(code):
        if token.lastgroup == "opens":
            opened.append(token.span())
        elif token.lastgroup == "closes":
            del opened[-1:]
        elif token.lastgroup == "statement":
            yield from opened
            opened = []
