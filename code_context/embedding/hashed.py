"""Vectors without a model, for tests: the cosine of two texts grows with the words that they share."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from code_context.embedding.backend import QUERY_TOKENS, Passage, Vectors, VectorSpace

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]")


class HashBackend:
    activity = ""

    def __init__(self, dimensions: int) -> None:
        self.space = VectorSpace("hash", "words", "1", dimensions)

    def fetch(self) -> VectorSpace:
        return self.space

    def embed_passages(self, passages: Sequence[Passage], max_tokens: int) -> Vectors:
        return np.stack([self._vector(f"{title} {text}", max_tokens) for title, text in passages])

    def embed_query(self, query: str) -> Vectors:
        return self._vector(query, QUERY_TOKENS)[np.newaxis]

    def close(self) -> None:
        pass

    def _vector(self, text: str, max_words: int) -> Vectors:
        vector = np.zeros(self.space.dimensions, np.float32)
        # No sum of words can cancel a half, so the vector is never empty.
        vector[0] = 0.5
        for word in {word.lower() for word in _WORD.findall(text)[:max_words]}:
            code = zlib.crc32(word.encode())
            vector[code % len(vector)] += 1 if code >> 31 else -1
        return vector
