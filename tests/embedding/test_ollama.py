"""The `openai` embedder against a real Ollama on loopback, serving all-MiniLM-L6-v2."""

import contextlib
import hashlib
import os
import socket
import subprocess

import httpx2
import pytest

from code_context.embedding.backend import EmbeddingFailed, Passage
from tests.embedding.real_models import (
    ANSWERS,
    MINILM,
    PATIENCE_SECONDS,
    SHOP,
    TEXTS_IN_SHOP,
    answers,
    snapshot_of,
    vector_states,
)
from tests.support import Daemon, eventually

pytestmark = pytest.mark.external


def is_up(ollama):
    with contextlib.suppress(httpx2.TransportError):
        return ollama.get("/").is_success
    return False


def import_model(ollama, folder):
    """By its API, since `ollama create` mistakes the pooling layer's config.json for the model's."""
    files = {}
    for path in (*folder.glob("**/*.json"), folder / "model.safetensors"):
        digest = files[str(path.relative_to(folder))] = f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"
        ollama.post(f"/api/blobs/{digest}", content=path.read_bytes()).raise_for_status()
    wanted = {"model": "minilm", "files": files, "parameters": {"num_thread": 1}, "stream": False}
    assert ollama.post("/api/create", json=wanted).json() == {"status": "success"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The daemon's settings for it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
    environment = {"PATH": os.environ["PATH"], "HOME": tmp_path_factory.mktemp("ollama")}
    with (
        subprocess.Popen(["ollama", "serve"], env=environment | {"OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}) as server,
        httpx2.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as ollama,
    ):
        try:
            eventually(lambda: is_up(ollama))
            import_model(ollama, snapshot_of(MINILM))
            yield {"embedder": "openai", "embedding_url": f"{url}/v1", "model": "minilm"}
        finally:
            server.terminate()


def test_a_project_is_embedded_and_searched(served, root, tmp_path):
    with Daemon(tmp_path / "home", **served) as daemon:
        assert vector_states(daemon, daemon.add(root, SHOP))[-1]["computed"] == TEXTS_IN_SHOP
        assert answers(daemon, "shop") == ANSWERS


def test_batches_keep_their_order_and_a_text_past_the_context_is_cut(served, new_embedder):
    embedder = new_embedder(**served)
    passages = [Passage("a.py", f"port = {number}") for number in range(40)] + [Passage("b.py", "{[(;)]}" * 500)]
    together = embedder.embed_passages(passages, 384)
    for place in (0, 20, 21, 39, 40):
        assert (together @ embedder.embed_passages([passages[place]], 384)[0]).argmax() == place


def test_a_model_that_the_server_lacks_is_named(served, new_embedder):
    with pytest.raises(EmbeddingFailed, match=r"404.*absent.*CODE_CONTEXT_MODEL"):
        new_embedder(**served | {"model": "absent"}).embed_query("anything").result()
