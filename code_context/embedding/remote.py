"""Vectors from a server that speaks OpenAI's embeddings API: Ollama, vLLM, TEI, llama.cpp and others."""

import hashlib
import logging
import threading
from collections.abc import Sequence

import httpx2
import msgspec
import numpy as np

from code_context.embedding.backend import QUERY_TOKENS, EmbeddingFailed, Passage, Vectors, VectorSpace
from code_context.embedding.prompts import prompts_by_name
from code_context.errors import InvalidArgument
from code_context.settings import PREFIX, Settings, is_loopback

# The server's tokenizer is out of sight, so lengths are judged by characters.
CHARACTERS_PER_TOKEN = 4
BATCH_TOKENS = 8192
BATCH_TEXTS = 32  # The most that TEI takes by default.
SHORTEST_CUT = 64

PASSAGE_RETRY_SECONDS: tuple[float, ...] = (0.5, 2, 8, 20)
QUERY_RETRY_SECONDS: tuple[float, ...] = (0.2,)
LONGEST_RETRY_AFTER_SECONDS = 60

# Servers agree on no status for it: llama.cpp says 500, Ollama 400, TEI 413 or 422.
_TOO_LONG_PHRASES = ("too large", "too long", "context length", "context size", "batch size", "must have less than")


class _Item(msgspec.Struct):
    index: int
    embedding: list[float]


class _Reply(msgspec.Struct):
    data: list[_Item]


class _TooLong(EmbeddingFailed):
    pass


class _Transient(EmbeddingFailed):
    retry_after = 0.0


class RemoteBackend:
    activity = ""

    def __init__(self, settings: Settings) -> None:
        try:
            base = httpx2.URL((settings.embedding_url or "").strip())
        except httpx2.InvalidURL:
            raise InvalidArgument(f"{PREFIX}EMBEDDING_URL is no URL. Give one like http://127.0.0.1:11434/v1") from None
        self._url = base.copy_with(path=base.path.rstrip("/").removesuffix("/embeddings") + "/embeddings")
        # A URL can hold credentials too, and the HTTP client would log it with every request.
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        self._shown_url = f"{base.scheme}://{base.netloc.decode()}{self._url.path}"
        self._key = settings.embedding_key.get_secret_value() if settings.embedding_key else ""
        self._secrets = [secret for secret in (self._key, base.password, *base.params.values()) if secret]
        # Some servers ignore the model's name, so the address is part of what the vectors mean.
        address = hashlib.sha256(self._shown_url.encode()).hexdigest()[:12]
        self.space = VectorSpace("openai", settings.model, address, settings.dimensions)
        self._prompts = prompts_by_name(settings.model)
        self._batch_tokens = settings.batch_tokens or BATCH_TOKENS
        self._client = httpx2.Client(timeout=settings.embedding_timeout, trust_env=not is_loopback(base.host))
        self._width: int | None = None
        self._closed = threading.Event()

    def fetch(self) -> VectorSpace:
        return self.space

    def embed_passages(self, passages: Sequence[Passage], max_tokens: int) -> Vectors:
        limit = max_tokens * CHARACTERS_PER_TOKEN
        texts = [(self._prompts.passage + self._prompts.titled(passage))[:limit] for passage in passages]
        size = max(1, min(BATCH_TEXTS, self._batch_tokens // max_tokens))
        batches = (texts[start : start + size] for start in range(0, len(texts), size))
        return np.concatenate([self._fitted(batch, PASSAGE_RETRY_SECONDS) for batch in batches])

    def embed_query(self, query: str) -> Vectors:
        return self._fitted([(self._prompts.query + query)[: QUERY_TOKENS * CHARACTERS_PER_TOKEN]], QUERY_RETRY_SECONDS)

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _fitted(self, texts: list[str], delays: Sequence[float]) -> Vectors:
        """Halve what the server finds too long: first the batch, then a lone text."""
        try:
            return self._retried(texts, delays)
        except _TooLong:
            if half := len(texts) // 2:
                return np.concatenate([self._fitted(texts[:half], delays), self._fitted(texts[half:], delays)])
            if len(texts[0]) <= SHORTEST_CUT:
                raise
            return self._fitted([texts[0][: len(texts[0]) // 2]], delays)

    def _retried(self, texts: list[str], delays: Sequence[float]) -> Vectors:
        for delay in delays:
            try:
                return self._request(texts)
            except _Transient as failure:
                # Whoever gives up early, as a query does, will not sit out a long Retry-After either.
                if failure.retry_after > min(LONGEST_RETRY_AFTER_SECONDS, 3 * delays[-1]):
                    raise
                self._closed.wait(max(delay, failure.retry_after))
        return self._request(texts)

    def _request(self, texts: list[str]) -> Vectors:
        if self._closed.is_set():
            raise EmbeddingFailed("The daemon is stopping.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise EmbeddingFailed(f"{PREFIX}EMBEDDING_KEY holds a character that no HTTP header can. Correct it.")
        try:
            response = self._client.post(
                self._url,
                json={"model": self.space.model, "input": texts, "encoding_format": "float"},
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            )
        except httpx2.TimeoutException:
            raise _Transient(f"{self._shown_url} did not answer in time. Raise {PREFIX}EMBEDDING_TIMEOUT.") from None
        except httpx2.HTTPError as error:
            cause = self._without_secrets(str(error))
            raise _Transient(f"Cannot reach {self._shown_url}: {cause}. Check {PREFIX}EMBEDDING_URL.") from None
        if response.status_code != 200:
            raise self._refusal(response)
        return self._vectors(response.content, len(texts))

    def _refusal(self, response: httpx2.Response) -> EmbeddingFailed:
        status = response.status_code
        if status in (401, 403):
            # The body is left out: it often quotes a part of the key.
            return EmbeddingFailed(f"{self._shown_url} answered {status}. Check {PREFIX}EMBEDDING_KEY.")
        body = " ".join(self._without_secrets(response.text).split())[:300]
        message = f"{self._shown_url} answered {status}: {body}"
        if status == 413 or (status != 429 and any(phrase in body.lower() for phrase in _TOO_LONG_PHRASES)):
            return _TooLong(message)
        if status == 429 or status >= 500:
            failure = _Transient(message)
            wait = response.headers.get("Retry-After", "")
            failure.retry_after = float(wait) if wait.isdecimal() else 0
            return failure
        return EmbeddingFailed(f"{message} Check {PREFIX}EMBEDDING_URL and {PREFIX}MODEL.")

    def _vectors(self, content: bytes, count: int) -> Vectors:
        try:
            items = sorted(msgspec.json.decode(content, type=_Reply).data, key=lambda item: item.index)
        except msgspec.DecodeError as error:
            raise EmbeddingFailed(f"{self._shown_url} sent no embeddings ({error}). Check the URL.") from None
        if [item.index for item in items] != list(range(count)):
            raise EmbeddingFailed(f"{self._shown_url} did not send one vector for each of {count} texts.")
        width = self._width or len(items[0].embedding)
        if other := {len(item.embedding) for item in items} - {width}:
            raise EmbeddingFailed(
                f"{self._shown_url} sent vectors of {other.pop()} dimensions after ones of {width}. "
                f"If its model changed, give the new name in {PREFIX}MODEL."
            )
        self._width = width
        return np.array([item.embedding for item in items], np.float32)

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text
