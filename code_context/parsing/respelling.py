"""Show a grammar another spelling of syntax that it does not know, and fit its tree back onto the real text.

Nothing is lost that way: the outline and the walker read the real text at each node, and what was put in is left as
nodes without width. But such a tree holds no text of its own, so its queries use `spellings` for predicates.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from code_context.parsing.repairs import ErasedName, names_in

_NAME = re.compile(rb"\b([A-Za-z_]\w*)")
_BRACKET = re.compile(rb"[(\[{}\])]")
_COMMENT_MARK = re.compile(rb"/\*|\*/")
_OPENING = {b")": b"(", b"]": b"[", b"}": b"{"}


class TreeEdit(NamedTuple):
    """The arguments of `Tree.edit`."""

    start_byte: int
    old_end_byte: int
    new_end_byte: int
    start_point: tuple[int, int]
    old_end_point: tuple[int, int]
    new_end_point: tuple[int, int]


class _Brackets(NamedTuple):
    partners: dict[int, int]
    offsets: list[int]
    open_after: list[int]  # In step with `offsets`.


class Respelling:
    """Changes to one source. Every offset is an offset in that source."""

    def __init__(self, source: bytes, code: bytes) -> None:
        self.source = source
        self.code = code  # The source with its strings and comments filled in, for patterns to search.
        self._overwritten = bytearray(source)
        self._inserted: dict[int, bytes] = {}
        self._joined: set[int] = set()
        self._erased: list[slice] = []
        self._broken: set[int] = set()

    @property
    def partners(self) -> dict[int, int]:
        """For the offset of each bracket that has a partner, the partner's."""
        return self._brackets.partners

    def opening_around(self, offset: int) -> int:
        """The offset of the innermost bracket that is open there, or -1."""
        brackets = self._brackets
        return brackets.open_after[bisect_left(brackets.offsets, offset) - 1]

    @cached_property
    def _brackets(self) -> _Brackets:
        partners, offsets, open_after = brackets = _Brackets({}, [-1], [-1])
        opened: list[int] = []
        for bracket in _BRACKET.finditer(self.code):
            if bracket[0] not in _OPENING:
                opened.append(bracket.start())
            elif opened and self.code.startswith(_OPENING[bracket[0]], opened[-1]):
                start = opened.pop()
                partners[start], partners[bracket.start()] = bracket.start(), start
            offsets.append(bracket.start())
            open_after.append(opened[-1] if opened else -1)
        return brackets

    def overwrite(self, offset: int, text: bytes) -> None:
        """Line breaks must stay where they are."""
        self._overwritten[offset : offset + len(text)] = text

    def blank(self, start: int, end: int) -> None:
        self.overwrite(start, filled(self.source[start:end], b" "))

    def erase(self, offset: int, code: bytes) -> None:
        """Blank the `code` that stands here, but for its comments. The names in it are still uses."""
        for token in re.finditer(rb"\S+", code):
            self.blank(offset + token.start(), offset + token.end())
        self._erased += (slice(offset + name.start(), offset + name.end()) for name in _NAME.finditer(code))

    def erased_names(self) -> Iterator[ErasedName]:
        return names_in(self.source, ((each.start, each.stop) for each in self._erased), _NAME)

    def insert(self, offset: int, text: bytes) -> None:
        """Only at the end of the source may `text` be a line break."""
        self._inserted[offset] = self._inserted.get(offset, b"") + text

    def join_lines(self, start: int, end: int) -> None:
        """Hide the line breaks in this span, and with them its comments."""
        for gap in re.finditer(rb"\s+", self.code[start:end]):
            self.overwrite(start + gap.start(), b" " * len(gap[0]))
            self._joined.update(start + gap.start() + each.start() for each in re.finditer(rb"\n", gap[0]))

    def break_line(self, offset: int) -> None:
        """Show a line break in place of this byte."""
        self.overwrite(offset, b"\n")
        self._broken.add(offset)

    def text(self) -> bytes:
        pieces, copied_to = [], 0
        for offset, inserted in sorted(self._inserted.items()):
            pieces += [bytes(self._overwritten[copied_to:offset]), inserted]
            copied_to = offset
        return b"".join([*pieces, self._overwritten[copied_to:]])

    def edits(self) -> Iterator[TreeEdit]:
        """The steps that lead from `text` back to the source, in order."""
        row = line_start = counted_to = 0
        for offset in sorted(self._inserted.keys() | self._joined | self._broken):
            row += self.source.count(b"\n", counted_to, offset)
            line_start = max(line_start, self.source.rfind(b"\n", counted_to, offset) + 1)
            counted_to, column = offset, offset - line_start
            if inserted := self._inserted.get(offset):
                end = (row + 1, 0) if inserted.endswith(b"\n") else (row, column + len(inserted))
                yield TreeEdit(offset, offset + len(inserted), offset, (row, column), end, (row, column))
            if offset in self._joined:
                yield TreeEdit(offset, offset + 1, offset + 1, (row, column), (row, column + 1), (row + 1, 0))
            if offset in self._broken:
                yield TreeEdit(offset, offset + 1, offset + 1, (row, column), (row + 1, 0), (row, column + 1))


def filled(text: bytes, filler: bytes) -> bytes:
    """As long as `text`, and with the same line breaks."""
    return b"\n".join(filler * len(line) for line in text.split(b"\n"))


def nested_comment_end(source: bytes, position: int) -> int:
    """Where the comment ends whose `/*` stands before `position`, in a language whose comments nest."""
    depth = 1
    for mark in _COMMENT_MARK.finditer(source, position):
        depth += 1 if mark[0] == b"/*" else -1
        if depth == 0:
            return mark.end()
    return len(source)
