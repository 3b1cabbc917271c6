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
# A report's word counts for more if a file is named after it, or if source has it more often than tests and docs do.
NAMES_A_FILE, OF_THE_SOURCE = 1.28, 1.35
# It counts for less if it runs through whole files, as it then tells their chunks apart less.
SPREAD_POWER = -0.25

OF_CHUNKS = ("text", "coverage", "name", "class name", "doc", "identifiers", "rare in its file")
OF_FILES = ("file text", "file coverage", "file name", "whole file name", "folder")
_PARTS_OF_A_FULL_NAME = ("name", "class name", "file name", "folder")

_Fields = dict[Field, tuple[Integers, Floats]]
_Matches = dict[str, list[tuple[Integers, Floats]]]  # Of one term, by signal: places and values, for each spelling.
_NOWHERE = (np.empty(0, np.int64), np.empty(0))


class _Term(NamedTuple):
    weight: float
    rarity: float  # Of the word as typed. No other spelling counts for more, however rare it is.
    spellings: dict[str, float]  # Those that the project has, with their likeness.
    is_identifier: bool


@dataclass(frozen=True, slots=True)
class WordScores:
    signals: dict[str, Floats]  # From 0 to about 1.
    weights: dict[str, float]  # How telling each term that was found is.
    coverage: float  # The most of the query that one chunk holds, from 0 to 1.
    _matches: list[_Matches]
    _attainable: float

    def full_names(self, layout: Layout, places: Integers) -> Floats:
        """How much of the query these chunks have in their names, classes and paths, where each word counts once."""
        total, files = np.zeros(len(places)), layout.file_of[places]
        for matches in self._matches:
            of_chunks, of_files = np.zeros(len(layout.chunk_ids)), np.zeros(len(layout.files))
            for name in _PARTS_OF_A_FULL_NAME:
                for holders, values in matches.get(name, ()):
                    np.maximum.at(of_files if name in OF_FILES else of_chunks, holders, values)
            total += np.maximum(of_chunks[places], of_files[files])
        _scale(total, total.max(initial=0), self._attainable)
        return total


def score_words(index: Index, layout: Layout, query: Query, wanted_files: Floats) -> WordScores:
    """Each signal is scaled to its best match, where a file counts by its share in `wanted_files`."""
    chunks = len(layout.chunk_ids)
    signals = {name: np.zeros(chunks) for name in OF_CHUNKS} | {name: np.zeros(len(layout.files)) for name in OF_FILES}
    weights: dict[str, float] = {}
    terms, ideal = _most_telling(index, query, chunks)
    every: list[_Matches] = []
    attainable = 0.0
    for term in terms:
        matches: _Matches = defaultdict(list)
        postings = {spelling: _postings(index, layout, spelling) for spelling in term.spellings}
        weight = term.weight * (_worth_in_a_report(layout, *postings.values()) if query.shape == "report" else 1)
        attainable += weight * term.rarity
        for spelling, likeness in term.spellings.items():
            rarity = min(term.rarity, _rarity(len(postings[spelling].get(Field.BODY, _NOWHERE)[0]), chunks))
            weights[spelling] = max(weight * likeness * rarity, weights.get(spelling, 0))
            for name, places, values in _matches(layout, postings[spelling], rarity):
                share = min(1, weight) if name == "whole file name" else weight
                matches[name].append((places, share * likeness * values))
        if term.is_identifier and "coverage" in matches:
            matches["identifiers"] = matches["coverage"]
        for name, parts in matches.items():
            _add_strongest(signals[name], parts)
        every.append(matches)
    wanted_chunks = wanted_files[layout.file_of]
    coverage = float((signals["coverage"] * wanted_chunks).max(initial=0)) / ideal if ideal else 0
    for name, values in signals.items():
        if name == "whole file name":
            np.power(np.minimum(values, 1), 3, out=values, where=values > 0)
        else:
            best = (values * (wanted_chunks if name in OF_CHUNKS else wanted_files)).max(initial=0)
            _scale(values, best, attainable)
    # One word in common with a name is often chance; most of the query in it is not.
    np.power(signals["name"], NAME_POWER, out=signals["name"], where=signals["name"] > 0)
    return WordScores(signals, weights, min(1, coverage), every, attainable)


def _scale(values: Floats, best: float, attainable: float) -> None:
    if best:
        values /= best ** (1 - ABSOLUTE) * attainable**ABSOLUTE
        np.minimum(values, 1, out=values)


def _worth_in_a_report(layout: Layout, fields: _Fields, *_other_spellings: _Fields) -> float:
    files = layout.file_of[fields.get(Field.BODY, _NOWHERE)[0]]
    worth = NAMES_A_FILE if Field.FILE_NAME in fields else 1
    if len(files):
        if layout.is_source[files].mean() > layout.share_of_source:
            worth *= OF_THE_SOURCE
        worth *= ((len(files) + 1) / (np.count_nonzero(np.bincount(files)) + 1)) ** SPREAD_POWER
    return worth


def _matches(layout: Layout, fields: _Fields, rarity: float) -> Iterator[tuple[str, Integers, Floats]]:
    """What one term adds to each signal."""
    chunks, files = len(layout.chunk_ids), len(layout.files)
    for field, (places, numbers) in fields.items():
        match field:
            case Field.BODY:
                lengths = layout.lengths[places] / layout.mean_length
                text, owners = rarity * _bm25(numbers, lengths, CHUNK_K, CHUNK_B), layout.file_of[places]
                yield "text", places, text
                sharing, among = np.bincount(owners)[owners], layout.chunk_counts[owners]
                yield "rare in its file", places, text * np.log((among + 1) / (sharing + 0.5)) / np.log(among + 2)
                yield "coverage", places, np.full(len(places), rarity)
                counts = np.bincount(owners, numbers, files)
                holders = np.flatnonzero(counts)
                lengths = layout.file_lengths[holders] / layout.mean_file_length
                yield "file text", holders, rarity * _bm25(counts[holders], lengths, FILE_K, FILE_B)
                yield "file coverage", holders, np.full(len(holders), min(rarity, _rarity(len(holders), files)))
            case Field.NAME:
                yield "name", places, _rarity(len(places), chunks) / numbers**0.25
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
        terms[term] = _Term(weight, _rarity(counts[term], chunks), found, term in query.identifiers)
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
