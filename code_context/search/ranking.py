"""Rank one project's chunks for a query. A score is a weighted sum of named signals, each from 0 to 1."""

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from code_context.records import Role
from code_context.search import text
from code_context.search.layout import Floats, Layout
from code_context.search.lexical import score_words
from code_context.search.mentions import Mentions, find_mentions
from code_context.search.query import Query
from code_context.search.quotes import Quoter
from code_context.search.semantic import Similarity
from code_context.search.text import FileFilter
from code_context.sources.roles import ROLE_ORDER
from code_context.store.index import FileRow, Index
from code_context.store.words import Integers

WEIGHTS = {
    "text": 1.0,
    "name": 0.3,
    "doc": 0.1,
    "class name": 0.1,
    "file text": 0.8,
    "file name": 0.5,
    "folder": 0.1,
    "definition": 1.0,
    "named file": 0.5,
    "stack frame": 4.0,
    "quote": 2.0,
    "files vector": 0.5,
    "symbols vector": 0.6,
    "bodies vector": 0.8,
}
# What is left of a score in each kind of file, unless the query asks for that kind.
ROLE_FACTORS: dict[Role, float] = {
    "source": 1,
    "config": 0.7,
    "example": 0.6,
    "docs": 0.55,
    "test": 0.5,
    "generated": 0.4,
    "vendored": 0.45,
    "translation": 0.3,
}
ASKED_FOR_FACTOR = 1.5
SAME_FILE_FACTOR = 0.85

CANDIDATES = 250
NEAREST = 40
READ_CLOSELY = 24


class Hit(NamedTuple):
    score: float
    file: FileRow
    chunk_id: int
    line: int | None  # One that the query points to.
    signals: dict[str, float]  # They add up to the score.


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Hit]
    similarity: Similarity
    term_weights: dict[str, float]
    fit: float  # How well this project answers at all, from 0 to 1, on a scale that all projects share.


@dataclass(frozen=True, slots=True)
class Candidates:
    layout: Layout
    places: Integers  # In order of path and line.
    signals: dict[str, Floats]
    factors: Floats  # By role.
    lines: dict[int, int]


def rank(index: Index, query: Query, keeps: FileFilter, similar: Callable[[], Similarity]) -> Ranking:
    """`similar` is called as late as can be, so that the model works while the words are scored."""
    candidates, similarity, weights, fit = gather(index, query, keeps, similar)
    return Ranking(_hits(candidates), similarity, weights, fit)


def gather(
    index: Index, query: Query, keeps: FileFilter, similar: Callable[[], Similarity]
) -> tuple[Candidates, Similarity, dict[str, float], float]:
    layout = index.cached(Layout)
    allowed = np.fromiter(map(keeps, layout.files), bool) if keeps else np.ones(len(layout.files), bool)
    words = score_words(index, layout, query)
    mentions = find_mentions(index, layout, query)
    chunks, files = len(layout.chunk_ids), len(layout.files)
    of_chunks = words.of_chunks | {
        "definition": _dense(mentions.definitions, chunks),
        "stack frame": _dense(mentions.frames, chunks) * max(0.1, query.trace_share**2),
    }
    if not query.terms or (query.is_name and not words.weights):
        of_chunks["text"] = _literal(index, layout, query, keeps, mentions)
    of_chunks["definition"] /= max(1e-9 if query.is_name else 1, of_chunks["definition"].max(initial=0))
    of_files = words.of_files | {"named file": _dense(mentions.files, files)}
    factors = np.array([ASKED_FOR_FACTOR if role in query.roles else ROLE_FACTORS[role] for role in ROLE_ORDER])
    factors = factors[layout.roles] * allowed
    own, shared = _weighted(of_chunks, chunks), _weighted(of_files, files)
    matches = own > 0
    # A file that matches by its path alone is shown by its first chunk.
    matches[layout.firsts[:-1][(shared > 0) & (layout.sum_by_file(own) == 0) & (np.diff(layout.firsts) > 0)]] = True
    rough = np.where(matches, (own + shared[layout.file_of]) * factors[layout.file_of], 0)
    best = _best(rough, 8 * CANDIDATES)
    best = best[np.argsort(-rough[best] * _repeats(layout.file_of[best]), kind="stable")[:CANDIDATES]]
    closely = np.union1d(
        best[: READ_CLOSELY // 2], _best(of_chunks.get("text", own) * factors[layout.file_of], READ_CLOSELY // 2)
    )
    quotes = _quotes(index, layout, query, closely, mentions)
    similarity = similar()
    near = {
        level: similarity.nearest(level, NEAREST, layout.file_ids[allowed] if keeps else None)
        for level in similarity.levels
    }
    extra = [closely]
    for level, ids in near.items():
        if level == "files":
            spans = [layout.chunks_of(layout.file_place(id)) for id in ids]
            extra.append(
                np.array([span.start + own[span].argmax() for span in spans if span.stop > span.start], np.int64)
            )
        else:
            extra.append(layout.chunk_places(np.array(ids, np.int64)))
    places = np.unique(np.concatenate([best, *extra]))
    owners = layout.file_of[places]
    signals = {name: values[places] for name, values in of_chunks.items()}
    signals |= {name: values[owners] for name, values in of_files.items()}
    signals["quote"] = np.array([quotes.get(place, 0) for place in places.tolist()])
    for level, ids in near.items():
        if not ids:
            continue
        top, floor = similarity.cosines(level, [ids[0], ids[-1]])
        cosines = similarity.cosines(level, layout.file_ids[owners] if level == "files" else layout.chunk_ids[places])
        signals[f"{level} vector"] = np.nan_to_num(
            np.clip((cosines - 2 * floor + top) / max(1e-6, 2 * (top - floor)), 0, 1), nan=0.5
        )
    return (
        Candidates(layout, places, signals, factors[owners], mentions.lines),
        similarity,
        words.weights,
        words.coverage,
    )


def _literal(index: Index, layout: Layout, query: Query, keeps: FileFilter, mentions: Mentions) -> Floats:
    values = np.zeros(len(layout.chunk_ids))
    found = text.search(index, query.text, "literal", ignore_case=False, keeps=keeps, deadline=time.monotonic() + 0.25)
    for match in found.listed[:CANDIDATES]:
        if (place := layout.chunk_at(match.file_id, match.start_line)) is not None:
            values[place] = 1
            mentions.lines.setdefault(place, match.start_line)
    return values


def _quotes(index: Index, layout: Layout, query: Query, places: Integers, mentions: Mentions) -> dict[int, float]:
    quoter, lines, found = Quoter(query.text), functools.cache(index.lines), {}
    for place in places.tolist() if len(quoter.words) > 1 else []:
        chunk = index.chunk(int(layout.chunk_ids[place]))
        if quote := quoter.find(lines(chunk.file_id)[chunk.start_line - 1 : chunk.end_line]):
            found[place] = (quote.words / len(quoter.words)) ** 2
            if found[place] > 0.2:
                mentions.lines.setdefault(place, chunk.start_line + quote.line)
    return found


def _hits(candidates: Candidates) -> list[Hit]:
    layout, places = candidates.layout, candidates.places
    parts = {name: WEIGHTS[name] * values for name, values in candidates.signals.items() if name in WEIGHTS}
    plain = _weighted(candidates.signals, len(places))
    scores = plain * candidates.factors
    order = np.argsort(-scores, kind="stable")
    final = np.empty_like(scores)
    final[order] = scores[order] * _repeats(layout.file_of[places[order]])
    parts |= {"kind of file": scores - plain, "same file": final - scores}
    rows = np.stack(list(parts.values()), axis=1).tolist()
    return [
        Hit(
            float(final[row]),
            layout.files[layout.file_of[places[row]]],
            int(layout.chunk_ids[places[row]]),
            candidates.lines.get(int(places[row])),
            dict(zip(parts, rows[row], strict=True)),
        )
        for row in np.argsort(-final, kind="stable")
        if final[row] > 0
    ]


def _dense(strengths: dict[int, float], size: int) -> Floats:
    values = np.zeros(size)
    values[list(strengths)] = list(strengths.values())
    return values


def _weighted(signals: dict[str, Floats], size: int) -> Floats:
    return sum((weight * signals[name] for name, weight in WEIGHTS.items() if name in signals), np.zeros(size))


def _best(scores: Floats, count: int) -> Integers:
    """The places of the highest scores above 0, best first."""
    places = np.flatnonzero(scores)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _repeats(files: Integers) -> Floats:
    """A factor for each of a list of hits, by how many before it are from the same file."""
    order = np.argsort(files, kind="stable")
    earlier = np.empty(len(files))
    earlier[order] = np.arange(len(files)) - np.searchsorted(files[order], files[order])
    return SAME_FILE_FACTOR ** np.sqrt(earlier)
