"""Rank one project's chunks for a query. A score is a weighted sum of named signals, each from 0 to 1.

Cheap signals score every chunk. The best become candidates, with the nearest vectors, and get the dearer signals.
"""

import functools
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from code_context.records import ROLE_ORDER, Role
from code_context.search import nearness, text, weights
from code_context.search.close_look import close_signals
from code_context.search.layout import Flags, Floats, Layout, earlier_alike, highest
from code_context.search.lexical import WordScores, score_words
from code_context.search.pointers import Pointers, find_pointers
from code_context.search.precedents import Precedents
from code_context.search.query import Query
from code_context.search.quotes import Quoter
from code_context.search.text import FileFilter
from code_context.search.words import message_token
from code_context.store import words
from code_context.store.index import FileRow, Index
from code_context.store.words import Integers
from code_context.vectors.semantic import Similarity

CANDIDATES = 200
BEST_TESTS = 30
READ_CLOSELY = 8
HITS_OF_A_FILE = 3
DEEPEST = 4
LITERAL_SECONDS = 0.25
LITERAL_USE = 0.6  # Against 1 where the text is part of a name that is being defined.
FAINTEST_TRACE = 0.03
# In scaling a signal, a match in a file that gives way by so many points counts for 1/e of one in source.
POINTS_PER_DISCOUNT = 6
_SHOWN_QUOTE = 0.3

Signals = dict[str, Floats]


class Hit(NamedTuple):
    score: float
    file: FileRow
    chunk_id: int
    line: int | None  # One that the query points to.
    names: tuple[str, ...]
    points: Floats  # For each of the names.
    project_loss: float = 0

    @property
    def signals(self) -> dict[str, float]:
        """They add up to the score."""
        return dict(zip(self.names, self.points.tolist(), strict=True)) | {"project": -self.project_loss}


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Hit]
    similarity: Similarity
    term_weights: dict[str, float]
    # Unlike scores, these two compare between projects.
    coverage: float
    best_cosine: float | None
    tests: dict[int, float]  # The best chunks of tests, by id, as the cheap signals score them.


class Candidates(NamedTuple):
    layout: Layout
    places: Integers  # In order of path and line.
    signals: Signals
    role_points: Floats
    lines: dict[int, int]
    word_scores: WordScores
    similarity: Similarity
    best_cosine: float | None
    tests: dict[int, float]


def rank(
    index: Index, query: Query, keeps: FileFilter, similar: Callable[[], Similarity], history: Precedents | None = None
) -> Ranking:
    found = find_candidates(index, query, keeps, similar, history)
    scores = found.word_scores
    return Ranking(
        _hits(query, found), found.similarity, scores.weights, scores.coverage, found.best_cosine, found.tests
    )


def find_candidates(
    index: Index, query: Query, keeps: FileFilter, similar: Callable[[], Similarity], history: Precedents | None
) -> Candidates:
    """`similar` is called as late as can be, so that the model works while the words are scored."""
    layout = index.cached(Layout)
    allowed = np.fromiter(map(keeps, layout.files), bool) if keeps else np.ones(len(layout.files), bool)
    pointers = find_pointers(index, layout, query)
    role_points = _role_points(layout, query, pointers)
    discounts = np.exp((role_points - (weights.ASKED_FOR_ROLE if query.roles else 0)) / POINTS_PER_DISCOUNT)
    wanted = np.where(allowed, discounts, 0)

    word_scores = score_words(index, layout, query, wanted)
    signals = word_scores.signals | _pointed_to(layout, query, pointers)
    if not pointers.definitions and (query.is_fragment or (query.shape == "name" and not word_scores.weights)):
        signals["literal"] = _literal(index, layout, query, keeps, pointers)
    own = _sum(query, signals, weights.OF_CHUNKS)
    matches = _matching(layout, own, _sum(query, signals, weights.OF_FILES)) & allowed[layout.file_of]
    signals |= _of_files(layout, own * wanted[layout.file_of], pointers)
    if history and query.shape != "name":
        signals["similar commits"] = _dense(history.strengths(index, layout, query.terms), len(layout.files))
    scores = own + (_sum(query, signals, weights.OF_FILES) + role_points)[layout.file_of]
    standing = np.where(matches, scores - scores.min(initial=0) + 1, 0)
    lines_of, coverage = functools.cache(index.lines), signals["coverage"] * wanted[layout.file_of]
    quotations = _quotations(index, layout, query, standing, coverage, pointers, lines_of)
    nominees = [_leaders(layout, query, standing), *(np.fromiter(found, np.int64) for found in quotations.values())]

    similarity = similar()
    nearest = nearness.find_nearest(similarity, layout, allowed)
    places = np.unique(np.concatenate([*nominees, *(nearness.nominated(near, layout, own) for near in nearest)]))
    owners = layout.file_of[places]
    signals = {name: values[owners if name in weights.OF_FILES else places] for name, values in signals.items()}
    signals |= {name: np.array([found.get(it, 0.0) for it in places.tolist()]) for name, found in quotations.items()}
    signals |= close_signals(index, layout, query, places, scores[places], lines_of)
    signals["full name"] = word_scores.full_names(layout, places)
    signals["best of its file"] = _lead_in_file(owners, signals)
    for near in nearest:
        signals |= nearness.vector_signals(similarity, near, layout, places, scores[places], role_points[owners])

    best_cosine = float(nearest[0].cosines[0]) if nearest else None
    is_test = (layout.roles == ROLE_ORDER["test"])[layout.file_of]
    tests = highest(np.where(is_test, standing, 0), BEST_TESTS)
    best_tests = dict(zip(layout.chunk_ids[tests].tolist(), scores[tests].tolist(), strict=True))
    return Candidates(
        layout, places, signals, role_points[owners], pointers.lines, word_scores, similarity, best_cosine, best_tests
    )


def on_common_scale(rankings: list[Ranking]) -> list[Ranking]:
    """Signals are scaled within a project, so its best hit scores well even where nothing there fits the query."""
    cosines = [it.best_cosine for it in rankings if it.best_cosine is not None] or [0]
    scaled = []
    for each in rankings:
        behind = max(cosines) - (fmean(cosines) if each.best_cosine is None else each.best_cosine)
        loss = weights.LACKING_WORDS * (1 - each.coverage) + weights.LACKING_NEARNESS * behind
        hits = [hit._replace(score=hit.score - loss, project_loss=loss) for hit in each.hits]
        scaled.append(replace(each, hits=hits))
    return scaled


def _role_points(layout: Layout, query: Query, pointers: Pointers) -> Floats:
    def points(role: Role) -> float:
        if role in query.roles:
            return weights.ASKED_FOR_ROLE
        return -weights.ROLE_COSTS[role] * (weights.MENTIONED_ROLE if role in query.mentioned_roles else 1)

    by_file: Floats = np.array(list(map(points, ROLE_ORDER)), np.float64)[layout.roles]
    by_file[layout.amalgams] = points("generated")
    by_file[layout.declarations & layout.is_source] = -weights.DECLARATIONS_COST
    # A file that is asked for by path, or by a trace, is wanted whatever its kind. A report names many in passing.
    if query.shape != "report" or (query.frames and query.trace_weight == 1):
        named = list(pointers.files)
        by_file[named] = np.maximum(0, by_file[named])
    return by_file


def _pointed_to(layout: Layout, query: Query, pointers: Pointers) -> Signals:
    chunks = len(layout.chunk_ids)
    definitions = _dense(pointers.definitions, chunks)
    return {
        "exact name" if query.shape == "name" else "definition": np.minimum(definitions, 1),
        # A trace in a long report often shows only where the fault came to light.
        "stack frame": _dense(pointers.frames, chunks) * max(FAINTEST_TRACE, query.trace_weight),
        "named file": _dense(pointers.files, len(layout.files)),
        "given path": _dense(pointers.given_files, len(layout.files)),
    }


def _literal(index: Index, layout: Layout, query: Query, keeps: FileFilter, pointers: Pointers) -> Floats:
    values, deadline = np.zeros(len(layout.chunk_ids)), time.monotonic() + LITERAL_SECONDS
    found = text.search(index, query.text, "literal", ignore_case=False, keeps=keeps, deadline=deadline)
    for match in found.listed[:CANDIDATES]:
        if (place := layout.chunk_at(match.file_id, match.start_line)) is not None:
            values[place] = max(values[place], 1 if match.kind < text.MENTIONS else LITERAL_USE)
            pointers.lines.setdefault(place, match.start_line)
    return values


def _matching(layout: Layout, of_chunks: Floats, of_files: Floats) -> Flags:
    """A file that matches by its path alone is shown by its first chunk."""
    matches = of_chunks > 0
    by_path = (of_files > 0) & (layout.sum_by_file(of_chunks) == 0) & (layout.chunk_counts > 0)
    matches[layout.firsts[:-1][by_path]] = True
    return matches


def _of_files(layout: Layout, of_chunks: Floats, pointers: Pointers) -> Signals:
    best = highest(of_chunks, 2 * CANDIDATES)
    hits = layout.mean_of_best(best, of_chunks[best], HITS_OF_A_FILE)
    strengths = _dense(pointers.definitions, len(layout.chunk_ids))
    named = highest(strengths, CANDIDATES)
    definitions = layout.mean_of_best(named, strengths[named], HITS_OF_A_FILE)
    return {
        "file's hits": hits / (hits.max(initial=0) or 1),
        "file's definitions": definitions / (definitions.max(initial=0) or 1),
        "depth": 1 - np.minimum(1, layout.depths / DEEPEST),
    }


def _lead_in_file(files: Integers, signals: Signals) -> Floats:
    """Words tell one file's chunks apart more surely than they tell apart those of different files."""
    own = (signals["text"] + signals["coverage"] + signals["name"]) / 3
    best = np.zeros(files.max(initial=0) + 1)
    np.maximum.at(best, files, own)
    return 1 - (best[files] - own)


def _leaders(layout: Layout, query: Query, scores: Floats) -> Integers:
    best = highest(scores, 8 * CANDIDATES)
    # Half of the usual loss: the dearer signals may yet prefer another chunk of the file.
    spread = scores[best] - _same_file_loss(query, layout.file_of[best]) / 2
    return best[np.argsort(-spread, kind="stable")[:CANDIDATES]]


def _quotations(
    index: Index,
    layout: Layout,
    query: Query,
    scores: Floats,
    coverage: Floats,
    pointers: Pointers,
    lines_of: Callable[[int], list[str]],
) -> dict[str, dict[int, float]]:
    """Read the chunks that have most of the query's words, or the key of a message in it."""
    quoter = Quoter(query.text)
    found: dict[str, dict[int, float]] = {"quote": {}, "message": {}}
    if not quoter.has_enough_words:
        return found
    keyed = np.sort(layout.chunk_places(words.chunks_with_any(index, list(map(message_token, quoter.keys())))))
    chosen = np.union1d(
        highest(np.where(scores > 0, coverage, 0), READ_CLOSELY), keyed[highest(scores[keyed], 2 * READ_CLOSELY)]
    )
    for place in chosen.tolist():
        chunk = index.chunk(int(layout.chunk_ids[place]))
        lines = lines_of(chunk.file_id)[chunk.start_line - 1 : chunk.end_line]
        for name, quote in (("quote", quoter.quote(lines)), ("message", quoter.message(lines))):
            if quote:
                found[name][place] = quote.strength
                if quote.strength > _SHOWN_QUOTE and place not in pointers.frames:
                    pointers.lines[place] = chunk.start_line + quote.line
    return found


def _hits(query: Query, candidates: Candidates) -> list[Hit]:
    layout, places = candidates.layout, candidates.places
    parts = {name: _weight(query, name) * values for name, values in candidates.signals.items()}
    parts["kind of file"] = candidates.role_points
    scores = np.sum(list(parts.values()), axis=0)
    order = np.argsort(-scores, kind="stable")
    parts["same file"] = np.empty(len(places))
    parts["same file"][order] = -_same_file_loss(query, layout.file_of[places[order]])
    scores += parts["same file"]
    order = np.argsort(-scores, kind="stable")
    names, points, places = tuple(parts), np.stack(list(parts.values()), axis=1)[order], places[order]
    columns = (column.tolist() for column in (scores[order], layout.file_of[places], layout.chunk_ids[places], places))
    return [
        Hit(score, layout.files[file], chunk_id, candidates.lines.get(place), names, row)
        for score, file, chunk_id, place, row in zip(*columns, points, strict=True)
    ]


def _weight(query: Query, signal: str) -> float:
    return weights.WEIGHTS[signal][weights.COLUMNS[query.shape]]


def _sum(query: Query, signals: Signals, among: Iterable[str]) -> Floats:
    return functools.reduce(np.add, (_weight(query, name) * signals[name] for name in among if name in signals))


def _same_file_loss(query: Query, files: Integers) -> Floats:
    return weights.SAME_FILE[weights.COLUMNS[query.shape]] * np.sqrt(earlier_alike(files))


def _dense(strengths: dict[int, float], size: int) -> Floats:
    values = np.zeros(size)
    values[list(strengths)] = list(strengths.values())
    return values
