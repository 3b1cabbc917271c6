"""Choose the few lines of a chunk that show why it matched."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from code_context.search.words import terms

SHOWN_LINES = 2
_LONGEST_READ = 400
_KEPT_DOC_LINES = 2
_COMMENT = re.compile(r"\s*(?://|/?\*|#(?!\[))")


def matching_lines(lines: Mapping[int, str], term_weights: Mapping[str, float], pointed: int | None) -> list[int]:
    """In order: the line pointed to, if any, and those that add the most of the query to what is already shown."""
    held = {number: term_weights.keys() & terms(line[:_LONGEST_READ]) for number, line in lines.items()}
    chosen = [pointed] if pointed in held else []
    while len(chosen) < SHOWN_LINES:
        seen = set[str]().union(*(held[number] for number in chosen))
        gains = {number: sum(sorted(term_weights[term] for term in found - seen)) for number, found in held.items()}
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or not gains[best]:
            break
        chosen.append(best)
    return sorted(chosen)


def excerpt(lines: Mapping[int, str], wanted: Sequence[int], characters: int) -> list[int]:
    """In order: the wanted lines, and as many of those nearest to them as fit. What follows a line matters more."""

    def distance(number: int) -> int:
        return min(number - each if number >= each else 2 * (each - number) for each in wanted)

    nearest = sorted(lines, key=distance)
    spent = accumulate(len(lines[number]) + 1 for number in nearest)
    return sorted(number for number, total in zip(nearest, spent, strict=True) if total <= characters)


def long_doc(lines: Mapping[int, str], name_line: int, docstring_quotes: str) -> list[int]:
    """The lines of a definition's doc comment or docstring, but for its opening and its close."""
    doc = _docstring(lines, name_line, docstring_quotes) if docstring_quotes else []
    doc = doc or [number for number, line in lines.items() if number < name_line and _COMMENT.match(line)]
    return doc[_KEPT_DOC_LINES:-1]


def _docstring(lines: Mapping[int, str], name_line: int, quotes: str) -> list[int]:
    """The lines of a string of several lines that opens a definition's body."""
    quoted = [number for number, line in lines.items() if number > name_line and quotes in line]
    if len(quoted) < 2 or not lines.get(quoted[0] - 1, "").endswith(":"):
        return []
    before, _, after = lines[quoted[0]].partition(quotes)
    # One letter may say what kind of string it is.
    return list(range(quoted[0], quoted[1] + 1)) if len(before.strip()) <= 1 and quotes not in after else []
