"""Conditions on the text of a query's captures. Tree-sitter skips its own predicates on a tree that was respelt.

`(#set! spelt.name "a|b")` holds if the whole of `@name` matches that pattern, and `not-spelt.name` if it does not.
"""

import re
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Query


class CaptureSpelling(NamedTuple):
    capture: str
    pattern: re.Pattern[bytes]
    must_match: bool

    def holds(self, source: bytes, captures: dict[str, list[Node]]) -> bool:
        found = self.pattern.fullmatch(source, *captures[self.capture][0].byte_range)
        return (found is not None) == self.must_match


@cache
def spellings_in(query: Query) -> dict[int, list[CaptureSpelling]]:
    """The conditions of each pattern that has any."""
    spellings: dict[int, list[CaptureSpelling]] = {}
    for position in range(query.pattern_count):
        for key, pattern in query.pattern_settings(position).items():
            condition, _, capture = key.partition(".")
            if condition in ("spelt", "not-spelt"):
                spelling = CaptureSpelling(capture, re.compile((pattern or "").encode()), condition == "spelt")
                spellings.setdefault(position, []).append(spelling)
    return spellings
