"""The parts of a file that are written in another language, such as a component's script.

The guest's grammar is given a copy of the file with all the rest blanked out, so every offset, line and column that
it reports is the file's own. What must be added to make statements of them is left in the tree without width.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from code_context.parsing import zones
from code_context.parsing.repairs import Span
from code_context.parsing.respelling import Respelling, filled
from code_context.parsing.trees import Unreadable

# The search for the end of each may go through the whole file.
_MOST_UNREAD = 50
_BRACKET_OR_STRING = re.compile(rb"""[(\[{}\])]|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|/\*.*?(?:\*/|\Z)""", re.DOTALL)


class NamedTemplate(NamedTuple):
    offset: int
    written: str
    names: tuple[str, ...]  # As `Recorder.note_template` takes them.


class Regions:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.comments: list[Span] = []  # The host's.
        self.unread: list[Span] = []
        self._templates: list[NamedTemplate] = []
        self._code = bytearray(filled(source, b" "))
        self._kept: list[Span] = []
        self._inserted: list[tuple[int, bytes]] = []
        self._line_breaks: list[int] = []

    def keep(self, start: int, end: int, before: bytes = b"", after: bytes = b"") -> None:
        self._code[start:end] = self.source[start:end]
        self._kept.append((start, end))
        self.insert(start, before)
        self.insert(end, after)

    def write(self, offset: int, code: bytes) -> None:
        """Put the guest's spelling in place of the host's. It must not cover a line break."""
        self._code[offset : offset + len(code)] = code

    def insert(self, offset: int, code: bytes) -> None:
        if code:
            self._inserted.append((offset, code))

    def break_line(self, offset: int) -> None:
        """Show the grammar a line break in place of this byte."""
        self._line_breaks.append(offset)

    def give_up(self, start: int, end: int) -> None:
        """Say that something is left open. Its names stay mentions."""
        self.unread.append((start, end))
        if len(self.unread) > _MOST_UNREAD:
            raise Unreadable(f"more than {_MOST_UNREAD} of its expressions are left open")

    def past_brackets(self, start: int) -> int | None:
        """Where the bracket at `start` has been closed. If it never is, the rest of its line is given up."""
        depth = 0
        for token in _BRACKET_OR_STRING.finditer(self.source, start):
            if token[0] in b"([{":
                depth += 1
            elif token[0] in b")]}" and (depth := depth - 1) == 0:
                return token.end()
        self.give_up(start, self.line_end(start))
        return None

    def line_end(self, offset: int) -> int:
        end = self.source.find(b"\n", offset)
        return len(self.source) if end < 0 else end

    def name_template(self, offset: int, written: str, *names: str) -> None:
        self._templates.append(NamedTemplate(offset, written, names))

    def templates(self) -> Iterator[tuple[int, NamedTemplate]]:
        """Those that the host's own syntax names, each with its line."""
        line, counted_to = 1, 0
        for each in sorted(self._templates):
            line, counted_to = line + self.source.count(b"\n", counted_to, each.offset), each.offset
            yield line, each

    def code(self) -> bytes:
        return bytes(self._code)

    def complete(self, respelling: Respelling) -> None:
        """Add what has no room in `code`."""
        for offset, code in self._inserted:
            respelling.insert(offset, code)
        for offset in self._line_breaks:
            respelling.break_line(offset)

    def markup(self) -> list[Span]:
        return zones.around([*self._kept, *self.unread], len(self.source))
