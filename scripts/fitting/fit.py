"""Fit the weights by Newton's method, on a softmax loss over each case's candidates and over its files."""

from collections.abc import Iterator

import numpy as np

from code_context.search import weights
from code_context.search.layout import Flags, Floats
from scripts.fitting.examples import SIGNALS, Example

COLUMNS = len(weights.SAME_FILE)
STEPS = 6
LONGEST_STEP = 2.0
# What one case counts for. Commit messages and summaries are many, but are not what people ask.
WORTH = {"fixes": 1, "issues": 1, "search": 1, "functions": 0.5, "commits": 0.15, "summaries": 0.25}
# How hard each weight is pulled toward 1, and toward the same signal's weights in the other columns.
TOWARD_ONE, TOWARD_EACH_OTHER = 1.0, 2.5
# The cases say too little about the first six. `doc` would turn negative, as their answers' docs were removed.
BY_JUDGEMENT = ("exact name", "stack frame", "literal", "quote", "message", "given path", "doc")
# `full name` would take the place of these, but only candidates get it, and these choose the candidates.
FLOORS = {"name": 0.8, "coverage": 0.4}


def current_table() -> Floats:
    return np.array([weights.WEIGHTS[name] for name in SIGNALS], np.float64).T


def fitted(examples: list[Example]) -> Floats:
    """A row of weights for each column, none negative. A signal that no example has keeps its weights."""
    is_seen = np.any([example.signals.any(axis=0) for example in examples], axis=0)
    is_fitted = np.tile(is_seen & ~np.isin(SIGNALS, BY_JUDGEMENT), COLUMNS)
    apart = np.kron(np.eye(COLUMNS) - 1 / COLUMNS, np.eye(len(SIGNALS)))
    pull = TOWARD_ONE * np.eye(len(is_fitted)) + TOWARD_EACH_OTHER * apart
    # From the same start each time, so that a fit knows nothing of the cases that it is judged on.
    table = np.where(is_fitted, 1, current_table().ravel())
    floors = np.tile([FLOORS.get(name, 0) for name in SIGNALS], COLUMNS)
    for _ in range(STEPS):
        slope, curvature = _derivatives(examples, table.reshape(COLUMNS, -1))
        slope += pull @ (table - 1)
        free = is_fitted & ((table > floors) | (slope < 0))
        step = np.linalg.solve((curvature + pull)[np.ix_(free, free)], slope[free])
        table[free] = np.maximum(floors[free], table[free] - step * min(1, LONGEST_STEP / np.abs(step).max()))
    return table.reshape(COLUMNS, -1)


def _derivatives(examples: list[Example], table: Floats) -> tuple[Floats, Floats]:
    size = len(SIGNALS)
    slope, curvature = np.zeros(table.size), np.zeros((table.size, table.size))
    for example in examples:
        block = slice(example.column * size, (example.column + 1) * size)
        scores = example.signals @ table[example.column] + example.role_points
        for signals, among, is_right, share in _choices(example, scores):
            odds = np.exp(among - among.max())
            chances, worth = odds / odds.sum(), share * WORTH[example.case.suite]
            expected = chances @ signals
            slope[block] += worth * (expected - odds[is_right] @ signals[is_right] / odds[is_right].sum())
            likely = chances > 1e-3
            offsets = signals[likely] - expected
            curvature[block, block] += worth * (offsets.T * chances[likely]) @ offsets
    return slope, curvature


def _choices(example: Example, scores: Floats) -> Iterator[tuple[Floats, Floats, Flags, float]]:
    """What the case asks to be picked: the rivals' signals and scores, which are right, and its share of the case."""
    suite = example.case.suite
    share = 0.5 if suite in ("fixes", "commits") else 1
    if (lines := example.has_line & ~example.is_header).any():
        yield example.signals, scores, lines, share
    if suite not in ("functions", "summaries"):
        # A file stands where its best chunk does.
        order = np.argsort(-scores, kind="stable")
        best = order[np.unique(example.files[order], return_index=True)[1]]
        wanted = [np.any(example.in_file, axis=0)] if share < 1 else example.in_file
        for inside in wanted:
            if inside.any():
                yield example.signals[best], scores[best], inside[best], share / len(wanted)
