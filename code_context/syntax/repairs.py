"""Mend source that a grammar cannot recover from, keeping every offset as it was."""

import re

# Without semicolons, the grammar joins a generic call signature to the line before. One takes the place of a space.
_BARE_SIGNATURE = re.compile(
    rb"([\w>\]](?:\n[ \t]*(?://.*|/?\*.*)?){0,30}?\n[ \t]*)[ \t](?=<[A-Z]\w*(?: =| extends|[>,]))"
)
_PYTHON_TOKEN = re.compile(
    rb"""\#.* | "{3}(?s:\\.|.)*?(?:"{3}|\Z) | '{3}(?s:\\.|.)*?(?:'{3}|\Z) | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'?
    | (?P<opens>[(\[{]) | (?P<closes>[)\]}]) | (?P<statement>^[ \t]*(?:def|class|async\ def|return|import)\ |\Z)""",
    re.MULTILINE | re.VERBOSE,
)


def repaired(language: str, source: bytes) -> bytes:
    """For a source that did not parse cleanly."""
    if language == "typescript":
        return _BARE_SIGNATURE.sub(rb"\1;", source)
    return _without_open_brackets(source) if language == "python" else source


def _without_open_brackets(source: bytes) -> bytes:
    """In the middle of an edit, one bracket left open would swallow every definition after it."""
    result, opened = bytearray(source), []
    for token in _PYTHON_TOKEN.finditer(source):
        if token.lastgroup == "opens":
            opened.append(token.start())
        elif token.lastgroup == "closes":
            del opened[-1:]
        elif token.lastgroup == "statement":
            while opened:
                result[opened.pop()] = ord(" ")
    return bytes(result)
