"""Find where code says, word for word, what a query says: a message and its format string, or a pasted line."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

_WORD = re.compile(r"[^\W\d]\w*")
# What a format string fills in: %s, %(name)r, {0}, {name!r}, ${name}, #{name}, $name, and escapes.
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+#0-9.*]{0,6}l{0,2}[a-zA-Z]|[$#]?\{[^{}\n]{0,60}\}|\$\w+|\\[nrt]")
_STRING = re.compile(r"""(?<!["'`])(["'`])((?:\\.|(?!\1)[^\\])++)\1""")
_COMMENT = re.compile(r"\s*(?:#|//|/?\*)")
_FEWEST_WORDS = 3
_CONVINCING_WORDS = 5
_LONGEST_LINE = 400
_KEY_WORDS = 3
# A message ends a traceback or a log.
_KEYED_WORDS = 60


class Quote(NamedTuple):
    strength: float  # From 0 to 1.
    line: int  # Counted from 0.


class Quoter:
    def __init__(self, query: str) -> None:
        self.words = _WORD.findall(query.lower())
        self._pairs = {pair: position for position, pair in enumerate(pairwise(self.words))}

    @property
    def has_enough_words(self) -> bool:
        return len(self.words) >= _FEWEST_WORDS

    def quote(self, lines: list[str]) -> Quote | None:
        """Its strength is the share of the query that the lines repeat, squared."""
        text = "\n".join(line[:_LONGEST_LINE] for line in lines).lower()
        shared = self._pairs.keys() & pairwise(_WORD.findall(text))
        covered = {self._pairs[pair] + offset for pair in shared for offset in (0, 1)}
        if len(covered) < _FEWEST_WORDS:
            return None
        counts = [len(shared.intersection(pairwise(_WORD.findall(line)))) for line in text.split("\n")]
        return Quote((len(covered) / len(self.words)) ** 2, counts.index(max(counts)))

    def message(self, lines: list[str]) -> Quote | None:
        """A string that gives the query, or much of it, when its values are filled in."""
        found = [(number, places) for number, runs in _messages(lines) if (places := self._places_of(runs))]
        if not found:
            return None
        covered = len({place for _, places in found for place in places})
        # Values take up part of a message, so half of the query's words are as good as all.
        strength = min(1, covered / _CONVINCING_WORDS) * min(1, 2 * covered / len(self.words))
        return Quote(strength, max(found, key=lambda it: len(it[1]))[0])

    def keys(self) -> list[str]:
        """Among these is the key of any message that the query holds."""
        return list(dict.fromkeys(key for size in (2, _KEY_WORDS) for key in _joined(self.words[-_KEYED_WORDS:], size)))

    def _places_of(self, runs: list[list[str]]) -> list[int]:
        """Where the query has a message's fixed words; nowhere, unless it has them all, in order."""
        if not all(pair in self._pairs for run in runs for pair in pairwise(run)):
            return []
        places = [-1]
        for word in chain.from_iterable(runs):
            try:
                places.append(self.words.index(word, places[-1] + 1))
            except ValueError:
                return []
        return places[1:]


def message_keys(lines: list[str]) -> set[str]:
    """For the word index: a few neighbouring words of each message, since its words alone are too common to find it."""
    longest_runs = (max(runs, key=len) for _, runs in _messages(lines))
    return {max(_joined(run, min(len(run), _KEY_WORDS)), key=len) for run in longest_runs if len(run) > 1}


def _messages(lines: list[str]) -> Iterator[tuple[int, list[list[str]]]]:
    """Each string of several words: its line, and the runs of words between its values."""
    for number, line in enumerate(lines):
        if ('"' in line or "'" in line or "`" in line) and not _COMMENT.match(line):
            for _, string in _STRING.findall(line[:_LONGEST_LINE]):
                parts = _PLACEHOLDER.split(string) if string.count(" ") > 1 else []
                runs = [run for part in parts if (run := _WORD.findall(part.lower()))]
                if sum(map(len, runs)) >= _FEWEST_WORDS:
                    yield number, runs


def _joined(words: list[str], size: int) -> list[str]:
    return ["".join(words[start : start + size]).replace("_", "") for start in range(len(words) - size + 1)]
