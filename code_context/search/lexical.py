"""Score a query's words against bodies, names, docs and paths."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from code_context.search.layout import Floats, Layout
from code_context.search.query import Query
from code_context.search.spellings import spellings
from code_context.search.words import Field
from code_context.store import words
from code_context.store.index import Index
from code_context.store.words import Integers

MOST_TERMS = 32
MOST_RESPELT = 16
# Past this many postings a chunk, a long query's commonest terms are left out: they cost most and tell least.
POSTINGS_PER_CHUNK = 1.0
FEWEST_POSTINGS = 50_000
CHUNK_K, CHUNK_B = 1.5, 0.7
FILE_K, FILE_B = 5.0, 0.6
# A signal is scaled mostly to its best match, but partly to a full one, so that a poor best stays poor.
ABSOLUTE = 0.3
NAME_POWER = 1.6

OF_CHUNKS = ("text", "coverage", "name", "whole name", "class name", "doc")
OF_FILES = ("file text", "file coverage", "file name", "whole file name", "folder")
_SHARES = ("whole name", "whole file name")

_Fields = dict[Field, tuple[Integers, Floats]]
_NOWHERE = (np.empty(0, np.int64), np.empty(0))


class _Term(NamedTuple):
    weight: float
    rarity: float  # Of the word as typed. No other spelling counts for more, however rare it is.
    spellings: dict[str, float]  # Those that the project has, with their likeness.


@dataclass(frozen=True, slots=True)
class WordScores:
    signals: dict[str, Floats]  # From 0 to about 1.
    weights: dict[str, float]  # How telling each term that was found is.
    coverage: float  # The most of the query that one chunk holds, from 0 to 1.


def score_words(index: Index, layout: Layout, query: Query, wanted_files: Floats) -> WordScores:
    """Each signal is scaled to its best match, where a file counts by its share in `wanted_files`."""
    chunks = len(layout.chunk_ids)
    signals = {name: np.zeros(chunks) for name in OF_CHUNKS} | {name: np.zeros(len(layout.files)) for name in OF_FILES}
    weights: dict[str, float] = {}
    terms, ideal = _most_telling(index, query, chunks)
    for term in terms:
        matches: dict[str, list[tuple[Integers, Floats]]] = defaultdict(list)
        for spelling, likeness in term.spellings.items():
            fields = _postings(index, layout, spelling)
            rarity = min(term.rarity, _rarity(len(fields.get(Field.BODY, _NOWHERE)[0]), chunks))
            weights[spelling] = max(term.weight * likeness * rarity, weights.get(spelling, 0))
            for name, places, values in _matches(layout, fields, rarity):
                weight = min(1, term.weight) if name in _SHARES else term.weight
                matches[name].append((places, weight * likeness * values))
        for name, parts in matches.items():
            _add_strongest(signals[name], parts)
    wanted_chunks = wanted_files[layout.file_of]
    coverage = float((signals["coverage"] * wanted_chunks).max(initial=0)) / ideal if ideal else 0
    attainable = sum(it.weight * it.rarity for it in terms)
    for name, values in signals.items():
        if name in _SHARES:
            np.power(np.minimum(values, 1), 3, out=values, where=values > 0)
        elif best := (values * (wanted_chunks if name in OF_CHUNKS else wanted_files)).max(initial=0):
            values /= best ** (1 - ABSOLUTE) * attainable**ABSOLUTE
            np.minimum(values, 1, out=values)
    # One word in common with a name is often chance; most of the query in it is not.
    np.power(signals["name"], NAME_POWER, out=signals["name"], where=signals["name"] > 0)
    return WordScores(signals, weights, min(1, coverage))


def _matches(layout: Layout, fields: _Fields, rarity: float) -> Iterator[tuple[str, Integers, Floats]]:
    """What one term adds to each signal."""
    chunks, files = len(layout.chunk_ids), len(layout.files)
    for field, (places, numbers) in fields.items():
        match field:
            case Field.BODY:
                lengths = layout.lengths[places] / layout.mean_length
                yield "text", places, rarity * _bm25(numbers, lengths, CHUNK_K, CHUNK_B)
                yield "coverage", places, np.full(len(places), rarity)
                counts = np.bincount(layout.file_of[places], numbers, files)
                holders = np.flatnonzero(counts)
                lengths = layout.file_lengths[holders] / layout.mean_file_length
                yield "file text", holders, rarity * _bm25(counts[holders], lengths, FILE_K, FILE_B)
                yield "file coverage", holders, np.full(len(holders), min(rarity, _rarity(len(holders), files)))
            case Field.NAME:
                yield "name", places, _rarity(len(places), chunks) / numbers**0.25
                yield "whole name", places, 1 / numbers
            case Field.OWNER:
                yield "class name", places, rarity / numbers**0.5
            case Field.DOC:
                yield "doc", places, rarity / numbers**0.5
            case Field.FILE_NAME:
                yield "file name", layout.file_of[places], rarity / numbers**0.25
                yield "whole file name", layout.file_of[places], 1 / numbers
            case Field.FOLDER:
                yield "folder", layout.file_of[places], _rarity(len(places), files) / numbers**0.5


def _add_strongest(signal: Floats, parts: list[tuple[Integers, Floats]]) -> None:
    """A word counts once in a place, however many of its spellings are there."""
    places, values = parts[0]
    if len(parts) > 1:
        strongest = np.zeros(len(signal))
        for places, values in parts:
            strongest[places] = np.maximum(strongest[places], values)
        places = np.concatenate([places for places, _ in parts])
        values = strongest[places]
    signal[places] += values


def _most_telling(index: Index, query: Query, chunks: int) -> tuple[list[_Term], float]:
    """The terms worth reading; and what a chunk that held the whole query would score."""
    wanted = query.joined | query.terms
    others = {term: spellings(term) for term in list(query.terms)[:MOST_RESPELT]}
    counts = {term: words.posting_count(index, term) for term in set(wanted).union(*others.values())}
    terms = {}
    for term, weight in wanted.items():
        spelt = {other: likeness for other, likeness in others.get(term, {}).items() if other not in wanted}
        found = {spelling: likeness for spelling, likeness in {term: 1.0, **spelt}.items() if counts[spelling]}
        terms[term] = _Term(weight, _rarity(counts[term], chunks), found)
    ideal = sum(sorted(terms[term].weight * terms[term].rarity for term in query.terms)[-MOST_TERMS:])
    room = max(FEWEST_POSTINGS, POSTINGS_PER_CHUNK * chunks)
    chosen: list[_Term] = []
    for each in sorted((it for it in terms.values() if it.spellings), key=lambda it: -it.weight * it.rarity):
        cost = sum(counts[spelling] for spelling in each.spellings)
        if len(chosen) < MOST_TERMS and (cost <= room or not chosen):
            chosen.append(each)
            room -= cost
    return chosen, ideal


def _postings(index: Index, layout: Layout, term: str) -> _Fields:
    """For each field that has the term: the places of the chunks, and the number that each has for it."""
    listed: dict[str, list[tuple[Integers, int]]] = defaultdict(list)
    for tag, ids in words.postings(index, term):
        listed[tag[0]].append((ids, int(tag[1:])))
    return {
        Field(field): (
            layout.chunk_places(np.concatenate([ids for ids, _ in groups])),
            np.repeat([float(number) for _, number in groups], [len(ids) for ids, _ in groups]),
        )
        for field, groups in listed.items()
    }


def _rarity(holders: int, among: int) -> float:
    holders = min(holders, among)
    return math.log(1 + (among - holders + 0.5) / (holders + 0.5))


def _bm25(counts: Floats | Integers, relative_length: Floats, k: float, b: float) -> Floats:
    return counts / (counts + k * (1 - b + b * relative_length))
