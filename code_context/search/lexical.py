"""Score a query's words against bodies, names, docs and paths."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from code_context.search.layout import Floats, Layout
from code_context.search.query import Query
from code_context.search.words import Field
from code_context.store import words
from code_context.store.index import Index
from code_context.store.words import Integers

MOST_TERMS = 32
# Past this many postings a chunk, a long query's commonest terms are left out: they cost most and tell least.
POSTINGS_PER_CHUNK = 1.0
FEWEST_POSTINGS = 50_000
SHORTEST_ABBREVIATION = 3
ABBREVIATION_WEIGHT = 0.5
CHUNK_K, CHUNK_B = 1.2, 0.6
FILE_K, FILE_B = 2.0, 0.6
LABEL_POWER = 0.5


@dataclass(frozen=True, slots=True)
class WordScores:
    of_chunks: dict[str, Floats]
    of_files: dict[str, Floats]
    weights: dict[str, float]  # How telling each term that was found is.
    coverage: float  # The most of the query that one chunk and its path hold, from 0 to 1.


def score_words(index: Index, layout: Layout, query: Query) -> WordScores:
    chunks, files = len(layout.chunk_ids), len(layout.files)
    of_chunks: dict[str, Floats] = defaultdict(lambda: np.zeros(chunks))
    of_files: dict[str, Floats] = defaultdict(lambda: np.zeros(files))
    mean_chunk, mean_file = max(1, layout.lengths.mean()), max(1, layout.file_lengths.mean())
    weights = {}
    chosen, ideal = _most_telling(index, query, chunks)
    for term, weight in chosen.items():
        fields = _postings(index, layout, term)
        places, counts = fields.pop(Field.BODY, (np.empty(0, np.int64), np.empty(0)))
        in_files = np.bincount(layout.file_of[places], counts, files)
        holders = np.flatnonzero(in_files)
        in_chunk, in_file = weight * _rarity(len(places), chunks), weight * _rarity(len(holders), files)
        weights[term] = in_chunk
        of_chunks["text"][places] += in_chunk * _bm25(counts, layout.lengths[places] / mean_chunk, CHUNK_K, CHUNK_B)
        of_chunks["coverage"][places] += in_chunk
        relative = layout.file_lengths[holders] / mean_file
        of_files["file text"][holders] += in_file * _bm25(in_files[holders], relative, FILE_K, FILE_B)
        for field, (places, sizes) in fields.items():
            name = _SIGNALS[field]
            if field in _OF_FILES:
                rarity = weight * _rarity(len(places), files)
                of_files[name][layout.file_of[places]] += rarity / sizes**LABEL_POWER
                if field == Field.FILE_NAME:
                    of_files["file name share"][layout.file_of[places]] += min(1, weight) / sizes
            else:
                rarity = weight * _rarity(len(places), chunks)
                of_chunks[name][places] += rarity / sizes**LABEL_POWER
                if field == Field.NAME:
                    of_chunks["name share"][places] += min(1, weight) / sizes
                    holders = np.unique(layout.file_of[places])
                    of_files["file symbols"][holders] += weight * _rarity(len(holders), files)
    coverage = float(of_chunks["coverage"].max(initial=0)) / ideal if ideal else 0
    return WordScores(_scaled(of_chunks), _scaled(of_files), weights, min(1, coverage))


_SIGNALS = {
    Field.NAME: "name",
    Field.OWNER: "class name",
    Field.DOC: "doc",
    Field.FILE_NAME: "file name",
    Field.FOLDER: "folder",
    Field.FILE_DOC: "file doc",
}
_OF_FILES = (Field.FILE_NAME, Field.FOLDER, Field.FILE_DOC)


def _most_telling(index: Index, query: Query, chunks: int) -> tuple[dict[str, float], float]:
    """The terms worth reading, with their weights; and what a chunk that held the whole query would score."""
    wanted = {**_abbreviations(query), **query.joined, **query.terms}
    counts = {term: words.posting_count(index, term) for term in wanted}
    worth = {term: weight * _rarity(counts[term], chunks) for term, weight in wanted.items()}
    ideal = sum(sorted(worth[term] for term in query.terms)[-MOST_TERMS:])
    room = max(FEWEST_POSTINGS, POSTINGS_PER_CHUNK * chunks)
    chosen: dict[str, float] = {}
    for term in sorted(filter(counts.get, wanted), key=lambda term: -worth[term])[:MOST_TERMS]:
        if counts[term] <= room or not chosen:
            chosen[term] = wanted[term]
            room -= counts[term]
    return chosen, ideal


def _abbreviations(query: Query) -> dict[str, float]:
    return {}


def _postings(index: Index, layout: Layout, term: str) -> dict[Field, tuple[Integers, Floats]]:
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


def _scaled(signals: dict[str, Floats]) -> dict[str, Floats]:
    return {name: values / best for name, values in signals.items() if (best := values.max(initial=0))}
