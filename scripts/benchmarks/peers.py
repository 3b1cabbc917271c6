"""Install two peers into the cache, and time each one's first index of a tree, under a scratch HOME."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.harness import CACHE, MB, Memory, run, scratch, size_of

SEMBLE = "0.7.0"
CODEGRAPH = "1.6.1"
_SEMBLE = CACHE / "semble" / "bin"
_MODEL = CACHE / "semble" / "random-model"
_CODEGRAPH = CACHE / "codegraph" / "node_modules" / ".bin" / "codegraph"

# semble looks tokens up in a table, so random vectors of its model's size cost the same. They are for timing only.
_RANDOM_MODEL = """
import sys, numpy
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from tokenizers import Tokenizer
tokenizer = Tokenizer.from_file(hf_hub_download("google-bert/bert-base-uncased", "tokenizer.json"))
vectors = numpy.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), 256), dtype="float32")
StaticModel(vectors, tokenizer, normalize=True).save_pretrained(sys.argv[1])
"""
_CODEGRAPH_OFFLINE = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
}


class FirstIndex(NamedTuple):
    seconds: float
    peak_mb: float
    disk_mb: float
    cpu_seconds: float


def install() -> None:
    if not (_SEMBLE / "semble").exists():
        run(sys.executable, "-m", "venv", _SEMBLE.parent)
        run(_SEMBLE / "pip", "install", f"semble=={SEMBLE}", "tokenizers<1")
    if not _MODEL.exists():
        run(_SEMBLE / "python", "-c", _RANDOM_MODEL, _MODEL)
    if not _CODEGRAPH.exists():
        run("npm", "install", "--prefix", CACHE / "codegraph", f"@colbymchenry/codegraph@{CODEGRAPH}")


def semble(tree: Path) -> FirstIndex:
    with scratch() as home:
        settings = {"SEMBLE_MODEL_NAME": str(_MODEL), "HF_HUB_OFFLINE": "1"}
        return _measure([_SEMBLE / "semble", "search", "session", tree], tree, home, home, settings)


def codegraph(tree: Path) -> FirstIndex:
    with scratch() as home:
        try:
            return _measure([_CODEGRAPH, "init", "."], tree, home, tree / ".codegraph", _CODEGRAPH_OFFLINE)
        finally:
            shutil.rmtree(tree / ".codegraph", ignore_errors=True)


def _measure(command: list[str | Path], tree: Path, home: Path, stored: Path, settings: dict[str, str]) -> FirstIndex:
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **settings}
    silent = dict.fromkeys(("stdin", "stdout"), subprocess.DEVNULL)
    start, cpu_before = time.perf_counter(), sum(os.times()[2:4])
    with subprocess.Popen(command, cwd=tree, env=environment, **silent) as process, Memory(process.pid) as memory:
        if process.wait():
            sys.exit(f"{command[0]} failed.")
        elapsed = time.perf_counter() - start
    return FirstIndex(elapsed, memory.peak, size_of(stored) / MB, sum(os.times()[2:4]) - cpu_before)
