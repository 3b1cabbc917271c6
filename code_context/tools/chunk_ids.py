"""A chunk id names a project and the key of one of its symbols or chunks, or a range of lines."""

import re
from typing import NamedTuple

import numpy as np

from code_context.errors import InvalidArgument

_BY_KEY = re.compile(r"(?P<project>[^:]+):(?P<key>[0-9a-z]{1,8})")
_BY_LINES = re.compile(r"(?P<project>[^:]+):(?P<path>.+):(?P<start>[0-9]{1,9})(?:-(?P<end>[0-9]{1,9}))?")


class Keyed(NamedTuple):
    project_id: str
    key: int


class Lines(NamedTuple):
    project_id: str
    path: str
    start: int
    end: int


def chunk_id(project_id: str, key: int) -> str:
    return f"{project_id}:{np.base_repr(key, 36).lower()}"


def parse_chunk_id(text: str) -> Keyed | Lines:
    if match := _BY_LINES.fullmatch(text.strip()):
        return Lines(match["project"], match["path"], int(match["start"]), int(match["end"] or match["start"]))
    if match := _BY_KEY.fullmatch(text.strip()):
        return Keyed(match["project"], int(match["key"], 36))
    raise InvalidArgument(
        f"{text[:200]!r} is not a chunk id. Pass one from a search or find_symbol, or project_id:path:start-end."
    )
