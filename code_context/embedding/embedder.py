"""The daemon's one source of vectors: checks each of them, remembers queries, and rests after a failure."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

from code_context.embedding.backend import (
    QUERY_TOKENS,
    Backend,
    EmbeddingFailed,
    Passage,
    Vectors,
    VectorSpace,
    unit_rows,
)
from code_context.embedding.hashed import HashBackend
from code_context.embedding.local import LocalBackend
from code_context.installation import has_faiss
from code_context.settings import Settings

T = TypeVar("T")
log = logging.getLogger(__name__)

REMEMBERED_QUERIES = 512
WAITING_QUERIES = 64
FIRST_REST_SECONDS = 15
LONGEST_REST_SECONDS = 1800
# More characters than this cannot fit, so they are not worth tokenizing.
MOST_CHARACTERS_PER_TOKEN = 12


class Embedder:
    """Every vector that it returns is finite, of unit length, and `dimensions` long."""

    def __init__(self, backend: Backend, dimensions: int) -> None:
        self._backend = backend
        self._dimensions = dimensions
        self._lock = threading.Lock()
        self._queries: OrderedDict[str, Future[Vectors]] = OrderedDict()
        self._asked_at: dict[str, float] = {}  # Of the queries not yet answered.
        self._failures = 0
        self._retry_at = 0.0
        self._closed = False
        self.failure = ""  # Why the last attempt failed, until one succeeds.

    @property
    def space(self) -> VectorSpace | None:
        """None until the model is on this machine."""
        return self._backend.space

    @property
    def activity(self) -> str:
        return self._backend.activity

    @property
    def rest_seconds(self) -> float:
        """How long it will still refuse work after a failure."""
        return max(0.0, self._retry_at - time.monotonic())

    @property
    def busy_since(self) -> float:
        """When the oldest unanswered query was asked, by `time.monotonic`; now, if there is none."""
        with self._lock:
            return min(self._asked_at.values(), default=time.monotonic())

    def retry(self) -> None:
        with self._lock:
            self.failure, self._failures, self._retry_at = "", 0, 0.0

    def fetch(self) -> VectorSpace:
        """Download the model if need be."""
        return self.space or self._attempt(self._backend.fetch)

    def embed_passages(self, passages: Sequence[Passage], max_tokens: int) -> Vectors:
        """Bulk work: one row per passage, in order."""
        cut = [Passage(_cut(title, max_tokens), _cut(text, max_tokens)) for title, text in passages]
        return self._attempt(lambda: unit_rows(self._backend.embed_passages(cut, max_tokens), self._dimensions))

    def embed_query(self, query: str) -> "Future[Vectors]":
        """Return at once. The result is one vector, or `EmbeddingFailed`."""
        query = _cut(query.replace("\r\n", "\n").strip(), QUERY_TOKENS)
        with self._lock:
            if query in self._queries:
                self._queries.move_to_end(query)
                return self._queries[query]
            future: Future[Vectors] = Future()
            if len(self._asked_at) >= WAITING_QUERIES:
                future.set_exception(EmbeddingFailed("Too many queries are waiting for the model."))
                return future
            self._queries[query], self._asked_at[query] = future, time.monotonic()
            if len(self._queries) > REMEMBERED_QUERIES:
                self._queries.popitem(last=False)
        threading.Thread(target=self._answer, args=(query, future), name="embed-query", daemon=True).start()
        return future

    def close(self) -> None:
        self._closed = True
        self._backend.close()

    def _answer(self, query: str, future: "Future[Vectors]") -> None:
        try:
            vectors = self._attempt(lambda: unit_rows(self._backend.embed_query(query), self._dimensions))
        except EmbeddingFailed as failure:
            with self._lock:
                self._queries.pop(query, None)
                self._asked_at.pop(query, None)
            future.set_exception(failure)
        else:
            with self._lock:
                self._asked_at.pop(query, None)
            future.set_result(vectors[0])

    def _attempt(self, work: Callable[[], T]) -> T:
        if self.rest_seconds:
            raise EmbeddingFailed(self.failure)
        try:
            result = work()
        except EmbeddingFailed as failure:
            self._rest(str(failure))
            raise
        except Exception as error:
            log.exception("Embedding failed")
            self._rest(f"Embedding failed with {type(error).__name__}. See the daemon's log.")
            raise EmbeddingFailed(self.failure) from error
        if not self.rest_seconds:
            self.retry()
        return result

    def _rest(self, failure: str) -> None:
        with self._lock:
            # Requests that fail together are one failure.
            if self.rest_seconds or self._closed:
                return
            rest = min(FIRST_REST_SECONDS << self._failures, LONGEST_REST_SECONDS)
            self.failure, self._failures, self._retry_at = failure, self._failures + 1, time.monotonic() + rest
        log.warning("No vectors for the next %d s: %s", rest, failure)


def create_embedder(settings: Settings) -> Embedder | None:
    """None when vectors are switched off, or could not be searched. Nothing is started or loaded until it is needed."""
    backend: Backend
    if not has_faiss():
        return None
    match settings.embedder:
        case "none":
            return None
        case "hash":
            backend = HashBackend(settings.dimensions)
        case "local":
            backend = LocalBackend(settings)
        case "openai":
            # The HTTP client takes a while to import, and most daemons never need it.
            from code_context.embedding.remote import RemoteBackend

            backend = RemoteBackend(settings)
    return Embedder(backend, settings.dimensions)


def _cut(text: str, max_tokens: int) -> str:
    # JSON can carry half a surrogate pair, which no tokenizer takes.
    return text[: max_tokens * MOST_CHARACTERS_PER_TOKEN].encode(errors="replace").decode()
