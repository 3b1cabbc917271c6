"""Find where code says, word for word, what a query says: a message and its format string, or a pasted line."""

import re
from itertools import pairwise
from typing import NamedTuple

_WORD = re.compile(r"[^\W\d]\w*")
# What a format string fills in: %s, %(name)r, {0}, {name!r}, ${name}, #{name}, $name, and escapes.
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+#0-9.*]{0,6}l{0,2}[a-zA-Z]|\{[^{}\s\"']{0,60}\}|\$\w+|\\[nrt]")
_STRING_PREFIX = re.compile(r"\b[fbruL]{1,2}(?=[\"'])")
_RUN = 3
_LONGEST_TEXT = 8000


class Quote(NamedTuple):
    words: int  # How many of the query's words it repeats, in runs.
    line: int  # Counted from 0: the line with the most of them.


class Quoter:
    def __init__(self, query: str) -> None:
        self.words = _WORD.findall(query.lower())
        self._pairs = {pair: position for position, pair in enumerate(pairwise(self.words))}

    def find(self, lines: list[str]) -> Quote | None:
        text = _PLACEHOLDER.sub(" ", _STRING_PREFIX.sub("", "\n".join(lines)[:_LONGEST_TEXT])).lower()
        words = _WORD.findall(text)
        shared = self._pairs.keys() & pairwise(words)
        if len(shared) < min(_RUN, len(self.words)) - 1 or not shared:
            return None
        covered = {self._pairs[pair] + offset for pair in shared for offset in (0, 1)}
        counts = [len(shared.intersection(pairwise(_WORD.findall(line)))) for line in text.split("\n")]
        return Quote(len(covered), counts.index(max(counts)))
