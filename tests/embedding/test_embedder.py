import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context.embedding.backend import EmbeddingFailed, Passage, unit_rows
from code_context.embedding.batches import length_sorted_batches
from code_context.embedding.embedder import Embedder, create_embedder
from code_context.embedding.hashed import HashBackend
from code_context.embedding.prompts import GEMMA, Prompts, prompts_by_name
from code_context.settings import Settings


class Counting(HashBackend):
    calls = 0
    broken = False

    def embed_query(self, query):
        self.calls += 1
        if self.broken:
            raise EmbeddingFailed("it broke")
        return super().embed_query(query)


def test_none_is_no_embedder(tmp_path):
    assert create_embedder(Settings(home=tmp_path, embedder="none")) is None


def test_hash_vectors_follow_shared_words(new_embedder):
    embedder = new_embedder(embedder="hash", dimensions=128)
    passages = [Passage("a.py", "def parseInvoiceTotal"), Passage("b.py", "def open_socket"), Passage("", "")]
    vectors = embedder.embed_passages(passages, 56)
    assert vectors.shape == (3, 128)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert np.argmax(vectors @ embedder.embed_query("total of an invoice").result()) == 0


def test_vectors_are_cut_before_they_are_normalised():
    assert np.allclose(unit_rows(np.array([[3, 4, 100]], np.float32), 2), [[0.6, 0.8]])


def test_a_narrow_model_keeps_its_cosines():
    assert np.allclose(unit_rows(np.array([[3, 4]], np.float32), 4), [[0.6, 0.8, 0, 0]])


@pytest.mark.parametrize("row", [[1, np.nan], [np.inf, 1], [0, 0]])
def test_a_bad_vector_is_never_returned(row):
    with pytest.raises(EmbeddingFailed, match="NaN or an empty vector"):
        unit_rows(np.array([[1, 1], row], np.float32), 2)


def test_a_query_is_embedded_once_however_it_is_typed():
    backend = Counting(256)
    embedder = Embedder(backend, 256)
    for query in ("retry\nlogic", " retry\r\nlogic\r\n"):
        embedder.embed_query(query).result()
    assert backend.calls == 1


def test_a_failed_model_rests_until_it_is_retried():
    backend = Counting(256)
    embedder = Embedder(backend, 256)
    backend.broken = True
    for query in ("one", "two", "one"):
        with pytest.raises(EmbeddingFailed, match="it broke"):
            embedder.embed_query(query).result()
    assert backend.calls == 1
    backend.broken = False
    embedder.retry()
    assert embedder.embed_query("one").result().shape == (256,)
    assert embedder.failure == ""


@given(st.lists(st.integers(1, 500)), st.integers(1, 1000))
def test_batches_hold_each_text_once_within_the_budget(lengths, budget):
    batches = length_sorted_batches(lengths, budget)
    assert sorted(position for batch in batches for position in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[one] for one in batch) <= budget for batch in batches)


@pytest.mark.parametrize(
    ("model", "prompts"),
    [("embeddinggemma:300m", GEMMA), ("intfloat/e5-small-v2", Prompts("query: ", "passage: ")), ("x/e5-/y", Prompts())],
)
def test_prompts_follow_the_name_of_a_model(model, prompts):
    assert prompts_by_name(model) == prompts


def test_the_daemon_starts_without_the_heavy_libraries(tmp_path):
    script = (
        "import sys; from code_context.vectors.scheduler import *; VectorScheduler(Settings(home=sys.argv[1]));"
        "print(*{'torch', 'transformers', 'openvino', 'faiss', 'huggingface_hub'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == ""
