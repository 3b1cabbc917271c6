"""Where things stand in a notebook's JSON, which a JSON parser does not tell."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from code_context.parsing.repairs import Span
from code_context.sources.splices import Splice, spliced

_TOKEN = re.compile(rb"""(?P<string>"(?:[^"\\\n]++|\\.)*+"?)(?P<colon>\s*+:)?|[\[\]{}]""")

JsonPath = tuple[bytes, ...]  # The keys that lead to a value. An item of a list has the empty one.

_CELL = (b"cells", b"")
_SOURCE = ((*_CELL, b"source"), (*_CELL, b"source", b""))
_RESULTS = ((*_CELL, b"outputs"), (*_CELL, b"attachments"), (b"metadata", b"widgets"))
_DEEPEST = 4


def _values(data: bytes) -> Iterator[tuple[JsonPath, Span]]:
    """The insides of each string, list and object near the top, as it ends. It gets as far as broken JSON allows."""
    opened: list[tuple[bytes, int]] = []
    key = b""
    for token in _TOKEN.finditer(data):
        if token["colon"]:
            key = token["string"][1:-1]
            continue
        if token[0] in (b"[", b"{"):
            opened.append((key, token.end()))
        elif opened:
            own_key, start = (key, token.start() + 1) if token.lastgroup else opened.pop()
            if len(opened) <= _DEEPEST:
                yield (*(each for each, _ in opened[1:]), own_key), (start, token.end() - 1)
        key = b""
    for depth in range(min(len(opened), _DEEPEST), 1, -1):
        yield tuple(each for each, _ in opened[1:depth]), (opened[depth - 1][1], len(data))


def without_outputs(data: bytes) -> bytes:
    """Empty each cell's outputs and attachments, and the state of widgets. Every line keeps its number."""
    return spliced(data, _emptied(data))


def offsets_with_outputs(data: bytes) -> Callable[[int], int]:
    """Gives the offset in `data` of each one in `without_outputs(data)`."""
    ends, shifts = [0], [0]
    for start, end, filler in _emptied(data):
        shifts.append(shifts[-1] + end - start - len(filler))
        ends.append(end - shifts[-1])
    return lambda offset: offset + shifts[bisect_right(ends, offset) - 1]


def _emptied(data: bytes) -> list[Splice]:
    splices, copied_to = [], 0
    for path, (start, end) in _values(data):
        if path in _RESULTS and start >= copied_to:
            last_line = data[max(start, data.rfind(b"\n", start, end) + 1) : end]
            indentation = last_line if last_line.isspace() else b""
            splices.append(Splice(start, end, b"\n" * data.count(b"\n", start, end) + indentation))
            copied_to = end
    return splices


def cells(data: bytes) -> Iterator[tuple[bytes, list[Span]]]:
    """Each cell's type, and the insides of the strings that make up its source."""
    kind, strings = b"", list[Span]()
    for path, (start, end) in _values(data):
        if path == (*_CELL, b"cell_type"):
            kind = data[start:end]
        elif path in _SOURCE and data[start - 1 : start] == b'"':
            strings.append((start, end))
        elif path == _CELL:
            yield kind, strings
            kind, strings = b"", []
