"""The signals that only candidates get: what their definitions are, and how they stand to the leading ones."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.search import words
from code_context.search.layout import Floats, Layout
from code_context.search.query import Query
from code_context.search.spellings import spellings
from code_context.store.index import Index
from code_context.store.words import ChunkOutline, Integers, chunk_outlines

FULL_SIZE_TERMS = 150
FULL_BODY_LINES = 80
MANY_NAMESAKES = 20
LEADERS = 12
# A candidate so many points behind the best lends 1/e of the support that the best does.
POINTS_PER_SUPPORT = 2.5
FULL_SUPPORT_OF_A_FOLDER = 2
SHORTEST_PREFIX = 3
PREFIX_LIKENESS = 0.7
NAMED_IN_PASSING = 0.5  # Against 1 in the first line.

_WORD = re.compile(r"\w+")
_CALL = re.compile(r"\b(\w++) ?[(!]")


def close_signals(
    index: Index,
    layout: Layout,
    query: Query,
    places: Integers,
    scores: Floats,
    lines_of: Callable[[int], list[str]],
) -> dict[str, Floats]:
    """`scores` are those of the candidates at `places` so far."""
    found = chunk_outlines(index, layout.chunk_ids[places])
    is_function = np.array([it.kind in CALLABLE_KINDS or it.kind == "property" for it in found], np.bool_)
    body = _scaled([max(0, it.end_line - max(it.start_line, it.line)) for it in found], FULL_BODY_LINES)
    is_cut = np.array([it.start_line > it.line or it.end_line < it.last_line for it in found], np.bool_)
    support = np.exp((scores - scores.max(initial=-np.inf)) / POINTS_PER_SUPPORT)
    namesakes = Counter(it.name for it in found if it.name)
    return {
        "function": is_function.astype(np.float64),
        "size": _scaled(layout.lengths[places], FULL_SIZE_TERMS),
        "body": np.where(is_function, body, 0),
        "long function": (is_function & is_cut).astype(np.float64),
        "whole name": np.array(list(map(_share_spelt(query), (it.name for it in found))), np.float64),
        "rare name": 1 - _scaled([max(0, namesakes[it.name] - 1) for it in found], MANY_NAMESAKES),
        "named class": _named_classes(query, found),
        "called by a hit": _called(found, support, lines_of),
        "neighbouring files": _neighbours(layout, layout.file_of[places], support),
    }


def _scaled(counts: Sequence[int] | Integers, full: int) -> Floats:
    return np.asarray(np.minimum(1, np.log1p(counts) / np.log1p(full)), np.float64)


def _share_spelt(query: Query) -> Callable[[str], float]:
    """How much of a name the query's first line spells out. Code cuts words short: `coef` is for coefficient."""
    typed = words.terms(query.title)
    likeness = {word[:end]: PREFIX_LIKENESS for word in typed for end in range(SHORTEST_PREFIX, len(word))}
    likeness |= {other: value for term in typed for other, value in spellings(term).items()}
    likeness |= dict.fromkeys(typed, 1.0)

    def share(name: str) -> float:
        parts = _parts_of(name)
        return sum(likeness.get(part, 0) for part in parts) / max(1, len(parts))

    return share


@functools.lru_cache(maxsize=4096)
def _parts_of(name: str) -> list[str]:
    return [part for word in _WORD.findall(name) for part in words.split(word).parts if part not in words.STOP_WORDS]


def _named_classes(query: Query, found: list[ChunkOutline]) -> Floats:
    """A report names the class that misbehaves far more often than the method."""
    strengths = dict.fromkeys(_WORD.findall(query.text), NAMED_IN_PASSING)
    strengths |= dict.fromkeys(_WORD.findall(query.title), 1.0)

    def strength(chunk: ChunkOutline) -> float:
        owner = chunk.qualified_name.removesuffix(chunk.name).removesuffix(".").rpartition(".")[2]
        return strengths.get(chunk.name if chunk.kind in TYPE_KINDS else owner, 0)

    return np.array(list(map(strength, found)), np.float64)


def _called(found: list[ChunkOutline], support: Floats, lines_of: Callable[[int], list[str]]) -> Floats:
    """A public wrapper has the words that people use, and what it calls does the work.

    Calls are matched by name alone, among the candidates. Binding them would make a first search wait for the uses.
    """
    by_name = defaultdict(list)
    for position, chunk in enumerate(found):
        by_name[chunk.name].append(position)
    values = np.zeros(len(found))
    for leader in np.argsort(-support, kind="stable")[:LEADERS].tolist():
        caller = found[leader]
        text = "\n".join(lines_of(caller.file_id)[caller.start_line - 1 : caller.end_line])
        for name in sorted((by_name.keys() & _CALL.findall(text)) - {caller.name}):
            callees = [it for it in by_name[name] if found[it].file_id == caller.file_id] or by_name[name]
            values[callees] += support[leader] / len(callees)
    return np.minimum(1, values)


def _neighbours(layout: Layout, files: Integers, support: Floats) -> Floats:
    """How well the other files of each candidate's folder do."""
    of_files = np.zeros(len(layout.files))
    np.maximum.at(of_files, files, support)
    of_folders = np.bincount(layout.folders, of_files)
    others: Floats = of_folders[layout.folders[files]] - of_files[files]
    return np.clip(others / FULL_SUPPORT_OF_A_FOLDER, 0, 1)
