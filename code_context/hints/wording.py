"""Fit places into the few characters that a hook may add."""

from collections.abc import Sequence
from typing import NamedTuple

from code_context import limits

_OPENING = "code-context: "
_MOST_FACTS = 3
_MOST_PLACES = 60


class Spot(NamedTuple):
    path: str
    line: int


class Fact(NamedTuple):
    """A statement, which its places follow after a colon."""

    statement: str
    spots: Sequence[Spot] = ()


def worded(facts: Sequence[Fact], where_to_ask: str) -> str:
    """As many facts, and then as many of their places, as there is room for. What is left out is counted."""
    if not facts:
        return ""

    def text_with(places: list[int]) -> str:
        sentences = list(map(_sentence, facts, places))
        if len(places) < len(facts):
            sentences.append(f"And {len(facts) - len(places)} more like this.")
        if len(places) < len(facts) or any(len(fact.spots) > it for fact, it in zip(facts, places, strict=False)):
            sentences.append(where_to_ask)
        return _OPENING + " ".join(sentences)

    places = [1] * min(len(facts), _MOST_FACTS)
    while len(places) > 1 and len(text_with(places)) > limits.HINT_CHARACTERS:
        places.pop()
    # The last place of all saves room, since nothing is left to count. So every number is tried.
    for position, fact in enumerate(facts[: len(places)]):
        for count in range(min(len(fact.spots), _MOST_PLACES), 1, -1):
            if len(text_with([*places[:position], count, *places[position + 1 :]])) <= limits.HINT_CHARACTERS:
                places[position] = count
                break
    text = text_with(places)
    return text if len(text) <= limits.HINT_CHARACTERS else f"{text[: limits.HINT_CHARACTERS - 1]}…"


def _sentence(fact: Fact, places: int) -> str:
    by_path: dict[str, list[str]] = {}
    for path, line in fact.spots[:places]:
        by_path.setdefault(path, []).append(str(line))
    listed = " ".join(f"{path}:{','.join(lines)}" for path, lines in by_path.items())
    if len(fact.spots) > places:
        listed += f" and {len(fact.spots) - places} more"
    return f"{fact.statement}: {listed}." if listed else f"{fact.statement}."
