"""Change a source so that its grammar can read it, keeping every offset as it was."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Span = tuple[int, int]


class ErasedName(NamedTuple):
    """A name that a repair took out. It is still a use."""

    name: bytes
    line: int
    column: int
    is_member: bool
    offset: int


class Repair(NamedTuple):
    source: bytes  # As long as before, with the same line breaks.
    erased: Sequence[ErasedName] = ()


def blanked(source: bytes, spans: Sequence[Span], names: re.Pattern[bytes] | None = None) -> Repair | None:
    """Put spaces in place of `spans`. The first group of `names` finds the uses that go with them."""
    if not spans:
        return None
    result = bytearray(source)
    for start, end in spans:
        result[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
    return Repair(bytes(result), list(names_in(source, spans, names)) if names else ())


def names_in(source: bytes, spans: Iterable[Span], names: re.Pattern[bytes]) -> Iterator[ErasedName]:
    line, counted_to = 1, 0
    for start, end in sorted(spans):
        for name in names.finditer(source, start, end):
            if name[1]:
                line += source.count(b"\n", counted_to, name.start())
                counted_to = name.start()
                column = counted_to - source.rfind(b"\n", 0, counted_to) - 1
                is_member = source.endswith((b".", b"->"), 0, counted_to)
                yield ErasedName(name[1], line, column, is_member, counted_to)
