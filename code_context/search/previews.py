"""Choose the few lines of a chunk that show why it matched."""

from collections.abc import Mapping

from code_context.search.words import terms

SHOWN_LINES = 2
_LONGEST_READ = 400


def matching_lines(lines: Mapping[int, str], term_weights: Mapping[str, float], pointed: int | None) -> list[int]:
    """In order: the line pointed to, if any, and those that add the most of the query to what is already shown."""
    held = {number: term_weights.keys() & terms(line[:_LONGEST_READ]) for number, line in lines.items()}
    chosen = [pointed] if pointed in held else []
    while len(chosen) < SHOWN_LINES:
        seen = set[str]().union(*(held[number] for number in chosen))
        gains = {number: sum(sorted(term_weights[term] for term in found - seen)) for number, found in held.items()}
        best = max(gains, key=gains.__getitem__)
        if not gains[best]:
            break
        chosen.append(best)
    return sorted(chosen)
