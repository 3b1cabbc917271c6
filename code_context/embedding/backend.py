"""What every source of vectors has in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

Vectors: TypeAlias = npt.NDArray[np.float32]

# A bug report says what it is about well before this, and every further token delays the answer.
QUERY_TOKENS = 256


class EmbeddingFailed(Exception):
    """No vectors can be had for now. The message names the cause and the remedy, and holds no secret."""


@dataclass(frozen=True, slots=True)
class VectorSpace:
    """Vectors from different spaces cannot be compared, so each is stored under its space."""

    embedder: str
    model: str
    revision: str
    dimensions: int

    @property
    def name(self) -> str:
        return f"{self.embedder} {self.model}@{self.revision} {self.dimensions}"


class Passage(NamedTuple):
    title: str
    text: str


class Backend(Protocol):
    """Every method may block, may raise `EmbeddingFailed`, and may be called from several threads at once."""

    @property
    def space(self) -> VectorSpace | None:
        """None until the model is on this machine. Never blocks."""

    @property
    def activity(self) -> str:
        """Slow first-use work that is under way, such as a download, or an empty string."""

    def fetch(self) -> VectorSpace:
        """Download the model if need be."""

    def embed_passages(self, passages: Sequence[Passage], max_tokens: int) -> Vectors:
        """One row per passage, in order, of any width and length."""

    def embed_query(self, query: str) -> Vectors:
        """One such row, in a matrix. It overtakes passages."""

    def close(self) -> None: ...


def unit_rows(raw: Vectors, dimensions: int) -> Vectors:
    """Keep the leading dimensions, then normalise. Zeros fill out a narrower model, which changes no cosine."""
    rows = np.zeros((len(raw), dimensions), np.float32)
    rows[:, : raw.shape[1]] = raw[:, :dimensions]
    lengths = np.linalg.norm(rows.astype(np.float64), axis=1, keepdims=True)
    if not (np.isfinite(lengths) & (lengths > 0)).all():
        raise EmbeddingFailed("The model returned NaN or an empty vector. Try another device or model.")
    rows /= lengths
    return rows
