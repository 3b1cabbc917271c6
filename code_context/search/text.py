"""Find matching lines as ripgrep would, definitions first and production code before the rest."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from code_context import limits
from code_context.records import ROLE_ORDER
from code_context.search import lookup, text_patterns, trigrams
from code_context.search.text_patterns import Pattern
from code_context.store.index import FileRow, Index

Method = Literal["literal", "any_case", "words", "regex"]
FileFilter = Callable[[FileRow], bool] | None

# What a matching line is, best first.
DEFINES, DEFINES_LONGER_NAME, MENTIONS, WORDS_APART = range(4)
_MOST_WORDS = 32
_MOST_DEFINED_NAMES = 300


class Match(NamedTuple):
    """Sorts in the order in which it is shown."""

    kind: int
    role: int
    path: str
    start_line: int
    end_line: int
    byte_column: int
    file_id: int


@dataclass(slots=True)
class Matches:
    listed: list[Match] = field(default_factory=list)
    total: int = 0
    unsearched_files: int = 0  # Left when time ran out.


def search(
    index: Index, query: str, method: Method, *, ignore_case: bool, keeps: FileFilter, deadline: float
) -> Matches:
    patterns = patterns_for(query, method, ignore_case=ignore_case)
    required = [_words(query)] if method == "words" else patterns[0].required
    files = candidates(index, required, keeps)
    definitions = _definition_lines(index, required) if files else {}
    found = Matches()
    for position, file in enumerate(files):
        if time.monotonic() > deadline:
            found.unsearched_files = len(files) - position
            break
        data, defined, role = index.utf8(file.id), definitions.get(file.id, {}), ROLE_ORDER[file.role]
        places = _all_words(index, file, data, patterns) if len(patterns) > 1 else _lines(data, patterns[0])
        for start, end, column, kind in places:
            found.total += 1
            kind = defined.get(start, kind) if kind == MENTIONS else kind
            if len(found.listed) < limits.LISTED_MATCHES or kind < MENTIONS:
                found.listed.append(Match(kind, role, file.path, start, end, column, file.id))
    found.listed.sort()
    return found


def patterns_for(query: str, method: Method, *, ignore_case: bool) -> list[Pattern]:
    """A match needs them all."""
    if method == "words":
        return [text_patterns.literal(word, ignore_case=True) for word in sorted(_words(query), key=len, reverse=True)]
    read = text_patterns.regex if method == "regex" else text_patterns.literal
    return [read(query, ignore_case=ignore_case or method == "any_case")]


def _words(query: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\w+", query) or query.split()))[:_MOST_WORDS]


_Place = tuple[int, int, int, int]  # First line, last line, byte column, kind.


def _lines(data: bytes, pattern: Pattern) -> Iterator[_Place]:
    offset, line = 0, 1
    while offset < len(data) and (span := pattern.find(data, offset)):
        start, end = span
        # An empty match can follow the last line end, where there is no line.
        if start == len(data) and data.endswith(b"\n"):
            return
        line += data.count(b"\n", offset, start)
        last = max(start, end - 1)
        last_line = line + data.count(b"\n", start, last)
        yield line, last_line, start - max(offset, data.rfind(b"\n", offset, start) + 1), MENTIONS
        offset, line = data.find(b"\n", last) + 1 or len(data), last_line + 1


def _all_words(index: Index, file: FileRow, data: bytes, patterns: list[Pattern]) -> Iterator[_Place]:
    """Lines that hold every word; and for a chunk that has them only on different lines, the line with the most."""
    if not all(pattern.find(data, 0) for pattern in patterns):
        return
    words_by_line: dict[int, dict[int, int]] = {}
    for word, pattern in enumerate(patterns):
        for line, _, column, _ in _lines(data, pattern):
            words_by_line.setdefault(line, {})[word] = column
    for chunk in index.chunks_in(file.id):
        held = {n: words_by_line[n] for n in range(chunk.start_line, chunk.end_line + 1) if n in words_by_line}
        if whole := [line for line, words in held.items() if len(words) == len(patterns)]:
            yield from ((line, line, min(held[line].values()), MENTIONS) for line in whole)
        elif len(set().union(*held.values())) == len(patterns):
            line = max(held, key=lambda n: len(held[n]))
            yield line, line, min(held[line].values()), WORDS_APART


def _definition_lines(index: Index, required: list[list[str]]) -> dict[int, dict[int, int]]:
    """By file and line, the definitions of names that the query spells out in whole or in part."""
    words = {word for strings in required for string in strings for word in re.findall(r"\w+", string)}
    longest = max(sorted(words), key=len, default="")
    longer = [name for group in lookup.names_like(index, longest) for name in group] if longest else []
    lines: dict[int, dict[int, int]] = {}
    for symbol in index.symbols_named_any([*sorted(words)[:_MOST_WORDS], *longer[:_MOST_DEFINED_NAMES]]):
        lines.setdefault(symbol.file_id, {})[symbol.line] = DEFINES if symbol.name in words else DEFINES_LONGER_NAME
    return lines


def candidates(
    index: Index, required: list[list[str]], keeps: FileFilter, *, whole_words: bool = False
) -> list[FileRow]:
    """The files that may hold all the strings of one of the lists, in the order in which matches are shown."""
    files, filters = index.cached(_filters)
    positions = sorted(
        {position for strings in required for position in filters.may_hold(strings, whole_words=whole_words)}
    )
    return list(filter(keeps, (files[position] for position in positions)))


class _Filtered(NamedTuple):
    files: list[FileRow]
    filters: trigrams.Filters


def _filters(index: Index, other: _Filtered | None) -> _Filtered:
    known: dict[int, bytes | memoryview] = {}
    if other:
        known.update(zip((file.id for file in other.files), other.filters.signatures(), strict=True))
    known.update(index.trigrams(index.files.keys() - known.keys()))
    files = sorted(index.files.values(), key=lambda file: ROLE_ORDER[file.role])
    return _Filtered(files, trigrams.Filters([known[file.id] for file in files]))
