"""A chunk id names a project, then a place in it: the key of a symbol or chunk, or a file and its lines."""

import re
from typing import NamedTuple

import numpy as np

_KEY = re.compile(r"[0-9a-zA-Z]{1,8}")
# Also as compilers (path:line:column) and code hosts (path#L1-L9) write it.
_LINES = re.compile(r"(?P<path>.+?)(?::L?|#L)(?P<start>[0-9]{1,9})(?:-L?(?P<end>[0-9]{1,9})|:[0-9]{1,9})?:?")


class Lines(NamedTuple):
    path: str
    start: int
    end: int


def chunk_id(project_id: str, key: int) -> str:
    return f"{project_id}:{np.base_repr(key, 36).lower()}"


def parse_key(place: str) -> int | None:
    return int(place, 36) if _KEY.fullmatch(place) else None


def parse_lines(place: str) -> Lines | None:
    match = _LINES.fullmatch(place.strip())
    return match and Lines(match["path"], int(match["start"]), int(match["end"] or match["start"]))
