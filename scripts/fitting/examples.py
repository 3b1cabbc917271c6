"""Turn cases into what the fit needs, each candidate's signals and whether it answers; and score an ordering."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from code_context.search import weights
from code_context.search.layout import Flags, Floats, earlier_alike
from code_context.search.precedents import Precedents
from code_context.search.query import parse_query
from code_context.search.ranking import find_candidates
from code_context.store.index import Index
from code_context.store.words import Integers, chunk_outlines
from code_context.vectors.semantic import Similarity
from scripts.fitting.corpus import Case, with_indexes

SIGNALS = list(weights.WEIGHTS)
HITS = 10


class Example(NamedTuple):
    case: Case
    column: int
    signals: Floats  # A row for each candidate, and a column for each of SIGNALS.
    role_points: Floats
    files: Integers
    in_file: list[Flags]  # For each of the case's files, the candidates in it.
    has_line: Flags
    is_header: Flags  # Fixes often add an import, but nobody searches for where.


def examples_of(cases: list[Case]) -> Iterator[Example]:
    histories: dict[str, Precedents] = {}
    for case, index in with_indexes(cases):
        history = None
        if case.commit:
            history = histories.setdefault(case.root, _FixedPrecedents(Path(case.root)))
            history.read(case.commit)
        yield example_of(case, index, Similarity, history)


def example_of(case: Case, index: Index, similar: Callable[[], Similarity], history: Precedents | None) -> Example:
    query = parse_query(case.query)
    found = find_candidates(index, query, None, similar, history)
    chunks = chunk_outlines(index, found.layout.chunk_ids[found.places])
    paths = [index.files[chunk.file_id].path for chunk in chunks]
    has_line = [
        any(chunk.start_line <= line <= chunk.end_line for line in case.targets.get(path, ()))
        for chunk, path in zip(chunks, paths, strict=True)
    ]
    return Example(
        case,
        weights.COLUMNS[query.shape],
        np.stack([found.signals.get(name, np.zeros(len(chunks))) for name in SIGNALS], axis=1),
        found.role_points,
        found.layout.file_of[found.places],
        [np.array([path == target for path in paths], bool) for target in case.targets],
        np.array(has_line, bool),
        np.array([chunk.start_line <= 2 and not chunk.kind for chunk in chunks], bool),
    )


def measures(example: Example, table: Floats) -> dict[str, float]:
    """As the suites define them. `table` has a row of weights for each column."""
    scores = example.signals @ table[example.column] + example.role_points
    order = np.argsort(-scores, kind="stable")
    scores[order] -= weights.SAME_FILE[example.column] * np.sqrt(earlier_alike(example.files[order]))
    hits = np.argsort(-scores, kind="stable")[:HITS]
    files = list(dict.fromkeys(example.files[hits].tolist()))
    ranks = [int(np.argmax(inside[hits])) for inside in example.in_file if inside[hits].any()]
    file_ranks = [files.index(example.files[hits[rank]]) for rank in ranks]
    wanted, lines = len(example.in_file), example.has_line[hits]
    match example.case.suite:
        case "search":
            return {"ndcg@10": _gain(ranks) / _gain(list(range(wanted)))}
        case "issues":
            return {f"acc@{most}": sum(rank < most for rank in file_ranks) == wanted for most in (1, 5)}
        case "functions" | "summaries":
            return {"mrr@10": 1 / (1 + int(np.argmax(lines))) if lines.any() else 0}
        case _:
            in_five = sum(rank < 5 for rank in file_ranks) / wanted
            return {"file@1": 0 in ranks, "files@5": in_five, "lines@10": bool(lines.any())}


def _gain(ranks: list[int]) -> float:
    return sum(1 / math.log2(rank + 2) for rank in ranks)


class _FixedPrecedents(Precedents):
    """History up to a case's commit, wherever the checkout stands now."""

    def update(self) -> None:
        pass
