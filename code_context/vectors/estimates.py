"""Stand in for the body vectors that a project lacks, so that having one is neither an advantage nor a handicap.

A chunk without one gets its `symbols` cosine, moved and stretched to the mean and spread of the measured bodies.
"""

import numpy as np

from code_context.vectors.nearest import StoredVectors, best_of, places_of
from code_context.vectors.store import Ids, Rows

# A line through fewer chunks than this is mostly chance, so their bodies are not used yet.
FEWEST_PAIRS = 24
SAMPLED_PAIRS = 256


class EstimatedBodies:
    """Answers as `StoredVectors` does, for the one query that it was made for."""

    def __init__(self, bodies: StoredVectors, symbols: StoredVectors, query: Rows) -> None:
        self.links = symbols.links
        self._bodies, self._symbols = bodies, symbols
        self._line = _fitted_line(bodies, symbols, query)

    def cosines(self, query: Rows, ids: Ids) -> Rows:
        by_symbols = self._symbols.cosines(query, ids)
        if not self._line:
            return by_symbols
        slope, intercept = self._line
        measured = self._bodies.cosines(query, ids)
        return np.where(np.isnan(measured), slope * by_symbols + intercept, measured).astype(np.float32)

    def nearest(self, query: Rows, count: int, file_ids: Ids | None = None) -> Ids:
        if not self._line:
            return self._symbols.nearest(query, count, file_ids)
        # Some of the nearest by symbols have bodies that prove to be far, so twice as many are looked at.
        by_symbols = self._symbols.nearest(query, 2 * count, file_ids)
        candidates = np.union1d(by_symbols, self._bodies.nearest(query, count + 1, file_ids))
        return best_of(candidates, self.cosines(query, candidates), count)


def _fitted_line(bodies: StoredVectors, symbols: StoredVectors, query: Rows) -> tuple[float, float] | None:
    """The slope and intercept that take `symbols` cosines to the scale of bodies.

    Not least squares, which draws every estimate towards the mean: the best hits with a body would lead those without.
    """
    places = places_of(symbols.links.ids, bodies.links.ids)
    paired = places[places >= 0]
    # Keys are hashes of the text, so the lowest are a fair sample, and the same in any index of these files.
    sample = symbols.links.ids[paired[np.argsort(symbols.links.keys[paired])[:SAMPLED_PAIRS]]]
    x, y = symbols.cosines(query, sample), bodies.cosines(query, sample)
    sound = np.isfinite(x + y)
    x, y = x[sound], y[sound]
    if len(x) < FEWEST_PAIRS or not (x.std() and y.std()):
        return None
    slope = float(y.std() / x.std())
    return slope, float(y.mean() - slope * x.mean())
