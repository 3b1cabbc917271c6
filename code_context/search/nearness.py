"""Turn the cosines between a query and a project's vectors into signals from 0 to 1.

The scale runs from the last of the nearest vectors to the first, so it holds for any model.
"""

from dataclasses import dataclass

import numpy as np

from code_context.records import VectorLevel
from code_context.search.layout import Flags, Floats, Layout
from code_context.store.words import Integers
from code_context.vectors.semantic import Similarity

NEAREST = 100
NOMINATED = 30
BEST_OF_A_FILE = 3
LEADERS = 30


@dataclass(frozen=True, slots=True)
class Nearest:
    level: VectorLevel
    places: Integers  # Of files at the level `files`, else of chunks. The nearest come first.
    cosines: Floats

    def scaled(self, cosines: Floats) -> Floats:
        top, floor = float(self.cosines[0]), float(self.cosines[-1])
        return np.clip((cosines - floor) / max(1e-6, top - floor), 0, 1)


def find_nearest(similarity: Similarity, layout: Layout, allowed: Flags) -> list[Nearest]:
    found = []
    for level in similarity.levels:
        among = None if allowed.all() else layout.file_ids[allowed]
        ids = np.array(similarity.nearest(level, NEAREST, among), np.int64)
        if len(ids):
            places = layout.file_places(ids) if level == "files" else layout.chunk_places(ids)
            cosines = similarity.cosines(level, ids).astype(np.float64)
            order = np.lexsort((places, -cosines))  # Ties go by path and line, as they would in a fresh index.
            found.append(Nearest(level, places[order], cosines[order]))
    return found


def nominated(near: Nearest, layout: Layout, scores: Floats) -> Integers:
    """The chunks that become candidates by their vectors alone. A file is stood for by its best-scoring chunk."""
    if near.level != "files":
        return near.places[:NOMINATED]
    spans = [span for span in map(layout.chunks_of, near.places[: NOMINATED // 2]) if span.stop > span.start]
    return np.array([span.start + scores[span].argmax() for span in spans], np.int64)


def vector_signals(
    similarity: Similarity, near: Nearest, layout: Layout, places: Integers, scores: Floats, role_points: Floats
) -> dict[str, Floats]:
    """`scores` are those of the candidates at `places`, before any vector. They include the `role_points`."""
    owners, of_files = layout.file_of[places], near.level == "files"
    values = np.zeros(len(layout.files if of_files else layout.chunk_ids))
    values[near.places] = near.scaled(near.cosines)
    signals = {f"{near.level} vector": values[owners if of_files else places]}
    if not of_files:
        best = layout.mean_of_best(near.places, values[near.places], BEST_OF_A_FILE)
        signals[f"file's {near.level} vectors"] = best[owners]
    known = similarity.has_vectors(near.level, layout.file_ids[owners])
    if known.all() or not known.any():
        return signals
    # Among few vectors some are nearest without being near. So they are trusted as far as the leading candidates have
    # them, or as far as bulk work has come: it may leave tests out for good, and that says nothing against the rest.
    of_leaders = known[np.argsort(-scores, kind="stable")[:LEADERS]].mean()
    trust = max(of_leaders, similarity.bulk_share(near.level) * len(near.places) / NEAREST)
    return {name: trust * _completed(signal, known, scores - role_points) for name, signal in signals.items()}


def _completed(signal: Floats, known: Flags, scores: Floats) -> Floats:
    """A file without vectors gets what others that match as well get, so it neither sinks nor rises."""
    offsets = scores - scores[known].mean()
    slope = max(0, offsets[known] @ signal[known] / (offsets[known] @ offsets[known] + 1))
    return np.where(known, signal, np.clip(signal[known].mean() + slope * offsets, 0, 1))
