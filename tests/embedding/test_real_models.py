"""Real weights. The tests share one `models` folder, so whichever comes first prepares the model for them all."""

import asyncio
import inspect
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from mcp import Client

from code_context.embedding.backend import Passage, unit_rows
from code_context.embedding.models import ModelFiles, ModelShelf
from tests.embedding.real_models import (
    ANSWERS,
    GEMMA,
    MINILM,
    SHOP,
    TEXTS_IN_SHOP,
    answers,
    snapshot_of,
    vector_states,
)
from tests.support import Daemon, write_files

pytestmark = pytest.mark.model

QUERIES = ["wrap a paragraph to a width", textwrap.wrap.__doc__]
TEXTS = [
    *(inspect.getsource(function) for function in (textwrap.wrap, textwrap.indent, textwrap.TextWrapper._wrap_chunks)),
    "安装前请先停止服务，然后备份数据目录。",
    "x",
]

INDEX_AND_SEARCH = """
import json, sys
from tests.embedding.real_models import answers, vector_states
from tests.support import Daemon

with Daemon(sys.argv[1], embedder="local") as daemon:
    project = daemon.call("register_project", path=sys.argv[2])["project_id"]
    vector_states(daemon, project)
    print(json.dumps([daemon.port, answers(daemon, project)]))
"""


@pytest.fixture
def home(tmp_path, models):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "models").symlink_to(models)
    return tmp_path / "home"


@pytest.fixture
def torch():
    """Imported late, since the default suite collects this file without it."""
    import torch

    torch.set_num_threads(1)
    return torch


@pytest.mark.external
def test_a_cached_model_works_with_only_loopback_and_tries_no_other_connection(home, root, tmp_path):
    isolated = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
    calls = "trace=connect,sendto,sendmsg,sendmmsg,getsockname"
    traced = ["strace", "-f", "--seccomp-bpf", "-e", calls, "-o", tmp_path / "calls"]
    # Libraries keep quiet when they see these, which users do not set.
    environment = {name: value for name, value in os.environ.items() if not re.search("^CI$|OFFLINE|TELEMETRY", name)}
    command = [*isolated, *traced, sys.executable, "-c", INDEX_AND_SEARCH, home, write_files(root, SHOP)]
    port, found = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2], env=environment))
    assert found == ANSWERS
    own, reached = set(), set()
    for line in (tmp_path / "calls").read_text(errors="replace").splitlines():
        (own if "getsockname" in line else reached).update(re.findall(r"sa_family=AF_INET6?, ([^}]*)", line))
    assert f'sin_port=htons({port}), sin_addr=inet_addr("127.0.0.1")' in reached
    # The daemon also connects to a socket of its own, to learn whether this system names a connection's owner.
    assert reached <= own


def test_an_mcp_client_finds_a_function_by_a_question_that_shares_no_word_with_it(home, root):
    async def search(url, question):
        async with Client(f"{url}/mcp") as client:
            return (await client.call_tool("search_code", {"project_id": "shop", "query": question})).content[0].text

    with Daemon(home, embedder="local") as daemon:
        vector_states(daemon, daemon.add(root, SHOP))
        for question, function in ANSWERS.items():
            assert not set(question.split()) & set(re.findall(r"[a-z]{2,}", SHOP.lower()))
            first, *_, last = asyncio.run(search(daemon.url, question)).splitlines()
            assert function in first
            assert last == "vectors: bodies"


def lowest_cosine(embedder, stock, dimensions):
    passages = embedder.embed_passages([Passage("none", text) for text in TEXTS], 384)
    ours = np.vstack([*(embedder.embed_query(query).result() for query in QUERIES), passages])
    return (ours * unit_rows(stock, dimensions)).sum(axis=1).min()


def test_the_default_model_agrees_with_sentence_transformers_in_float32(home, new_embedder, torch):
    from code_context.embedding.torch_engine import load_model

    files = ModelFiles(GEMMA, snapshot_of(GEMMA), "")
    prompts = json.loads((files.folder / "config_sentence_transformers.json").read_bytes())["prompts"]
    prompted = [prompts["CodeRetrieval"] + query for query in QUERIES] + [prompts["Document"] + text for text in TEXTS]
    # The whole model would need torchvision, so only its text tower is loaded.
    stock = load_model(files, "cpu", torch.float32)
    stock.max_seq_length = 384
    assert lowest_cosine(new_embedder(device="cpu"), stock.encode(prompted, batch_size=1), 256) >= 0.99
    # A preparation that fails leaves torch to do the work, slowly, and no other test would notice.
    shelf = ModelShelf(home, GEMMA)
    assert shelf.engine_folder(shelf.find()).exists()


def test_another_model_agrees_with_sentence_transformers_in_float32(new_embedder, torch):
    from sentence_transformers import SentenceTransformer

    stock = SentenceTransformer(str(snapshot_of(MINILM)), device="cpu", model_kwargs={"dtype": torch.float32})
    expected = stock.encode([*QUERIES, *(f"none\n{text}" for text in TEXTS)])
    assert lowest_cosine(new_embedder(model=MINILM, dimensions=512), expected, 512) >= 0.99


def test_a_batch_that_runs_out_of_memory_is_halved_and_nothing_is_lost(torch):
    """The error is raised by a hook. test_cuda.py has the real thing."""
    from code_context.embedding.torch_engine import TorchEngine

    def run_out(_module, inputs):
        if inputs[0]["input_ids"].numel() > memory:
            raise torch.OutOfMemoryError

    engine = TorchEngine(ModelFiles(MINILM, snapshot_of(MINILM), ""), "cpu", 1, 10_000, None)
    passages = [Passage("a.py", f"port = {number}\n" * (1 + number % 5)) for number in range(30)]
    expected = unit_rows(engine.embed_passages(passages, 384), 512)
    engine._model.register_forward_pre_hook(run_out)
    memory = 60
    assert (unit_rows(engine.embed_passages(passages, 384), 512) @ expected.T).argmax(axis=1).tolist() == [*range(30)]
    memory = 0
    with pytest.raises(torch.OutOfMemoryError):
        engine.embed_passages(passages, 384)


def test_another_model_is_downloaded_in_plain_view_and_never_mixed_with_the_first(home, root, tmp_path):
    with Daemon(home, embedder="local") as daemon:
        vector_states(daemon, daemon.add(root, SHOP))
    (home / "models").unlink()
    for times, settings in enumerate(({}, {"dimensions": 512}), 2):
        daemon = Daemon(home, embedder="local", model=MINILM, **settings)
        daemon.environment["HF_HUB_CACHE"] = str(tmp_path / "empty-cache")
        with daemon:
            first, *_, last = seen = vector_states(daemon, "shop")
            assert (first["level"], last["model"], last["computed"]) == ("none", MINILM, times * TEXTS_IN_SHOP)
            assert any(f"downloading {MINILM}" in (one["detail"] or "") for one in seen) == (times == 2)
            assert answers(daemon, "shop") == ANSWERS
