import threading

import pytest

from code_context.embedding.hashed import HashBackend


class Model:
    """Watches the hash embedder, and can hold it up."""

    def __init__(self):
        self.batches = []
        self.free = threading.Event()
        self.free.set()

    def titles(self):
        return [(max_tokens, passage.title.split()[0]) for max_tokens, batch in self.batches for passage in batch]


@pytest.fixture
def model(monkeypatch):
    watched, embed = Model(), HashBackend.embed_passages

    def embed_passages(self, passages, max_tokens):
        watched.batches.append((max_tokens, passages))
        watched.free.wait(60)
        return embed(self, passages, max_tokens)

    monkeypatch.setattr(HashBackend, "embed_passages", embed_passages)
    yield watched
    watched.free.set()
