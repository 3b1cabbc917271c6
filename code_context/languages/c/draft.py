"""A C or C++ source on its way to the grammar: its code apart from its text, and what each pair of brackets holds."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from code_context.parsing.respelling import Respelling

MACRO = rb"_*[A-Z][A-Z0-9_]+\b"  # We cannot expand macros, so we know them by their capitals.
ARGUMENTS = rb"\((?:[^(){};]|\((?:[^(){};]|\([^(){};]*+\))*+\))*+\)"

_TEXT = re.compile(
    rb"""(?P<comment>//(?:.*\\\n)*+.*|/\*(?s:.*?)(?:\*/|\Z))
    |"(?<=R")(?P<fence>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)
    |"(?:\\(?s:.)|[^"\\\n])*+"?
    |'(?<![0-9A-Fa-f]')(?:\\.|[^'\\\n]){1,10}'""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(rb"^[ \t]*+\#[ \t]*+(?P<verb>\w*+)(?:.*\\\n)*+.*", re.MULTILINE)
_LONG_GAP = 256
_GAP = re.compile(rb"\s(?<!\s\s)\s{%d,}+" % (_LONG_GAP - 1))
_LONGEST_HEAD = 600
_ENUM_HEAD = re.compile(rb"\benum\b[\w\s:]*$")
_NAMESPACE_HEAD = re.compile(rb'\b(?:namespace\b[\w\s:]*|extern\s*"+\s*|export\s*)$')
_CLASS_HEAD = re.compile(
    rb"\b(?:struct|class|union)\b(?:\s++%s(?:%s)?(?=\s++(?!final\b)\w))*+\s*+(?:\w++::)*+(?P<name>\w*+)"
    rb"\s*+(?:<[^=]*>\s*+)?(?:final\s*+)?(?::.*)?$" % (MACRO, ARGUMENTS),
    re.DOTALL,
)
_LITERAL_HEAD = re.compile(rb"(?:[=,(&]|\breturn)\s*+(?:\([\w\s*\[\]]*+\)\s*+)?$")
_BLOCK_HEAD = re.compile(
    rb"(?:[):]|\b(?:else|do|try|const|noexcept|override|final|mutable)"
    rb"|(?:[)\]]|\b(?:const|noexcept|mutable))\s*+->[\w\s:<>,*&]*+)\s*+$"
)


class Holds(Enum):
    DECLARATIONS = auto()  # The file, or a namespace.
    MEMBERS = auto()
    STATEMENTS = auto()
    ENUMERATORS = auto()
    VALUES = auto()  # An initializer, or anything in round or square brackets.


class Draft(Respelling):
    """Its `code` has spaces for comments, directives and whatever was dropped, and quotes for all of a string."""

    def __init__(self, source: bytes) -> None:
        self.uncommented = _TEXT.sub(_masked, source)
        self.directives = list(_DIRECTIVE.finditer(self.uncommented))
        super().__init__(source, _DIRECTIVE.sub(lambda line: b" " * len(line[0]), self.uncommented))
        self._left = bytearray(self.code)
        self._long_gaps: list[int] | None = None  # Where each starts. A header may be all directives, and so one gap.
        self._holds: dict[int, Holds] = {-1: Holds.DECLARATIONS}
        self.terminated: set[int] = set()  # Where a semicolon was put in.

    def find(self, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
        """Search the code as earlier changes have left it."""
        self.settle()
        return pattern.finditer(self.code)

    def settle(self) -> None:
        self.code, self._long_gaps = bytes(self._left), None

    def drop(self, start: int, end: int) -> None:
        """Hide this code from the grammar. Its names remain uses, and its comments stay."""
        self.erase(start, bytes(self._left[start:end]))
        self._left[start:end] = b" " * (end - start)

    def omit(self, start: int, end: int) -> None:
        """Hide code whose names are no uses."""
        self.blank(start, end)
        self._left[start:end] = b" " * (end - start)

    def drop_directive(self, directive: re.Match[bytes]) -> None:
        start = directive.start() if directive["verb"] == b"" else directive.end("verb")
        self.blank(directive.start(), start)
        self.erase(start, self.uncommented[start : directive.end()])

    def show_as_directive(self, start: int, verb: int, end: int) -> None:
        """The grammar takes any line that starts with `#` and a word, and keeps the rest as text."""
        self.omit(start, verb)
        self.insert(verb, b"#")
        self._left[start:end] = b" " * (end - start)

    def terminate(self, offset: int) -> None:
        self.insert(offset, b";")
        self.terminated.add(offset)

    def end_before(self, offset: int) -> int:
        """Where the last code before `offset` ends."""
        start = max(0, offset - _LONG_GAP)
        if (before := self.code[start:offset].rstrip()) or start == 0:
            return start + len(before)
        if self._long_gaps is None:
            self._long_gaps = [gap.start() for gap in _GAP.finditer(self.code)]
        return self._long_gaps[bisect_right(self._long_gaps, start) - 1]

    def byte_before(self, offset: int) -> bytes:
        """The last byte of code before `offset`. A file starts as if after a semicolon."""
        end = self.end_before(offset)
        return b";" if end == 0 or end in self.terminated else self.code[end - 1 : end]

    def place_of(self, offset: int) -> Holds:
        opening = self.opening_around(offset)
        if opening not in self._holds:
            self._holds[opening] = self._read_head(opening) if self.code.startswith(b"{", opening) else Holds.VALUES
        return self._holds[opening]

    def class_around(self, offset: int) -> bytes:
        """The name of the class whose member stands here, if any."""
        head = _CLASS_HEAD.search(self.head(self.opening_around(offset)))
        return head["name"] if head else b""

    def head(self, offset: int) -> bytes:
        """The code from the start of the statement to `offset`."""
        before = self.code[max(0, offset - _LONGEST_HEAD) : max(0, offset)]
        return before[max(before.rfind(each) for each in b";{}") + 1 :]

    def _read_head(self, brace: int) -> Holds:
        head = self.head(brace)
        if _ENUM_HEAD.search(head):
            return Holds.ENUMERATORS
        if _NAMESPACE_HEAD.search(head):
            return Holds.DECLARATIONS
        if _CLASS_HEAD.search(head):
            return Holds.MEMBERS
        if brace in self._with_semicolons or (_BLOCK_HEAD.search(head) and not _LITERAL_HEAD.search(head)):
            return Holds.STATEMENTS
        return Holds.VALUES

    @cached_property
    def _with_semicolons(self) -> set[int]:
        return {self.opening_around(semicolon.start()) for semicolon in re.finditer(b";", self.code)}


def _masked(text: re.Match[bytes]) -> bytes:
    return (b" " if text["comment"] else b'"') * len(text[0])
