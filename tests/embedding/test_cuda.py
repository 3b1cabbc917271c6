"""The CUDA path, where there is a GPU. TEST_MODEL may name a folder, such as one of random weights."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from code_context.embedding.backend import EmbeddingFailed, Passage
from code_context.embedding.devices import choose_device

pytestmark = pytest.mark.model

MODEL = os.environ.get("TEST_MODEL", "google/embeddinggemma-2")
PASSAGES = [Passage(f"m{n}.py", f"total += price_{n} * count\n" * (1 + n % 60)) for n in range(600)]
MIB = 1 << 20


@pytest.fixture(scope="module")
def gpu_bytes():
    if choose_device("auto") != "cuda":
        pytest.skip("no CUDA device")
    return int(subprocess.check_output([sys.executable, "-c", "import torch; print(torch.cuda.mem_get_info()[1])"]))


def test_auto_takes_the_gpu_and_agrees_with_the_cpu(gpu_bytes, new_embedder, caplog):
    caplog.set_level("INFO")
    on_gpu = new_embedder(model=MODEL).embed_passages(PASSAGES[:8], 384)
    assert "bfloat16 on cuda" in caplog.text or "float32 on cuda" in caplog.text
    on_cpu = new_embedder(model=MODEL, device="cpu").embed_passages(PASSAGES[:8], 384)
    assert (on_gpu * on_cpu).sum(axis=1).min() > 0.99


def test_under_a_memory_cap_the_batch_shrinks_and_nothing_is_lost(gpu_bytes, new_embedder, capfd, caplog):
    expected = new_embedder(model=MODEL, device="cuda").embed_passages(PASSAGES, 384)
    capped = new_embedder(model=MODEL, device="cuda", batch_tokens=200_000, gpu_memory_fraction=1024 * MIB / gpu_bytes)
    with ThreadPoolExecutor() as pool:
        bulk = pool.submit(capped.embed_passages, PASSAGES, 384)
        for number in range(20):
            capped.embed_query(f"question {number}").result()
        assert (bulk.result() * expected).sum(axis=1).min() > 0.99
    assert "Out of GPU memory" in capfd.readouterr().err
    assert "Restarting" not in caplog.text


def test_a_cap_too_small_for_the_weights_is_reported(gpu_bytes, new_embedder):
    with pytest.raises(EmbeddingFailed, match="out of memory"):
        new_embedder(model=MODEL, device="cuda", gpu_memory_fraction=100 * MIB / gpu_bytes).embed_query("q").result()


def test_a_worker_killed_on_the_gpu_loses_nothing(gpu_bytes, new_embedder):
    embedder = new_embedder(model=MODEL, device="cuda")
    expected = embedder.embed_passages(PASSAGES, 384)
    [worker] = [child for child in psutil.Process().children() if child.cmdline()[-1].endswith("embedding.worker")]
    worker.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        bulk = pool.submit(embedder.embed_passages, PASSAGES, 384)
        worker.kill()
        assert (bulk.result() * expected).sum(axis=1).min() > 0.999
