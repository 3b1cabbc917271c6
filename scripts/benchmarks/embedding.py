"""The model's worker beside stock sentence-transformers, on chunks of Flask: throughput, agreement and memory.

Stock is `SentenceTransformer.encode` on the text tower, with all usable CPUs. Its batches are of 8, not its default
of 32, which on so few chunks would be much more padding than on a whole project.
"""

import argparse
import contextlib
import os
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from code_context.embedding.backend import Passage, Vectors, unit_rows
from code_context.embedding.embedder import Embedder
from code_context.embedding.local import LocalBackend
from code_context.embedding.models import ModelFiles, ModelShelf
from code_context.embedding.prompts import GEMMA
from code_context.platform.resources import usable_cpus
from code_context.settings import Settings
from code_context.vectors.passages import LEVELS, Level
from scripts.benchmarks.harness import CACHE, Memory, heading, median_ms, row, scratch, source_archive
from tests.support import Engine

SETTINGS = Settings(home=CACHE, device="cpu")
BODIES = LEVELS[-1]
STOCK_BATCH = 8
QUESTIONS = [f"how is the {thing} {done}" for thing in ("cookie", "template", "route") for done in ("made", "found")]


class Run(NamedTuple):
    vectors: Vectors
    seconds: float
    cpu_seconds: float
    query_ms: float


def sample_passages(tree: Path, level: Level, count: int) -> list[Passage]:
    """Drawn at random from those that the daemon would embed."""
    with scratch() as home, contextlib.closing(Engine(home)) as engine:
        project = engine.add(tree)
        while engine.index_project(project).state == "indexing":
            pass
        with engine.call.open(project) as snapshot:
            files = [file for file in snapshot.index.files.values() if file.role in level.roles]
            passages = {passage for file in files for passage in level.passages(snapshot.index, file).values()}
    return random.Random(0).sample(sorted(passages), count)


@contextlib.contextmanager
def loaded_model() -> Iterator[Embedder]:
    with contextlib.closing(Embedder(LocalBackend(SETTINGS), SETTINGS.dimensions)) as embedder:
        embedder.embed_query("prepare and load").result()
        yield embedder


def timed(
    embed: Callable[[list[Passage]], Vectors],
    ask: Callable[[str], object],
    passages: list[Passage],
    process: psutil.Process,
) -> Run:
    embed(passages[:2])
    start, cpu_start = time.perf_counter(), sum(process.cpu_times()[:2])
    vectors = embed(passages)
    elapsed, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu_start
    return Run(unit_rows(vectors, SETTINGS.dimensions), elapsed, cpu, median_ms(ask, QUESTIONS))


def ours(passages: list[Passage]) -> tuple[Run, float]:
    with loaded_model() as embedder, Memory(os.getpid()) as memory:
        [worker] = psutil.Process().children()
        run = timed(
            lambda some: embedder.embed_passages(some, BODIES.max_tokens),
            lambda question: embedder.embed_query(question).result(),
            passages,
            worker,
        )
    return run, memory.worker_peak


def stock(files: ModelFiles, number_format: str, passages: list[Passage]) -> tuple[Run, int]:
    """The run, and how many tokens the passages have."""
    import torch

    from code_context.embedding.torch_engine import load_model

    torch.set_num_threads(usable_cpus())
    model = load_model(files, "cpu", getattr(torch, number_format))
    model.max_seq_length = BODIES.max_tokens

    def texts(some: list[Passage]) -> list[str]:
        return [GEMMA.passage + GEMMA.titled(passage) for passage in some]

    run = timed(
        lambda some: model.encode(texts(some), batch_size=STOCK_BATCH),
        lambda question: model.encode(GEMMA.query + question),
        passages,
        psutil.Process(),
    )
    return run, int(model.preprocess(texts(passages))["attention_mask"].sum())


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunks", type=int, default=64)
    passages = sample_passages(source_archive("flask", "3.1.2"), BODIES, parser.parse_args(arguments).chunks)

    tuned, peak = ours(passages)
    files = ModelShelf(SETTINGS.home, SETTINGS.model).find()
    assert files
    half, _ = stock(files, "bfloat16", passages)
    full, tokens = stock(files, "float32", passages)
    title = f"{len(passages)} chunks, {tokens:,} tokens, {usable_cpus()} CPUs"
    heading(title, "Tokens a second", "Ours is", "Per CPU second", "Ours is", "Lowest cosine to float32", "One query")
    for name, run in (("Code Context", tuned), ("Stock, bfloat16", half), ("Stock, float32", full)):
        row(
            name,
            *(f"{tokens / run.seconds:,.0f}", f"{run.seconds / tuned.seconds:.2f}x"),
            *(f"{tokens / run.cpu_seconds:,.0f}", f"{run.cpu_seconds / tuned.cpu_seconds:.2f}x"),
            f"{(run.vectors * full.vectors).sum(axis=1).min():.4f}",
            f"{run.query_ms:.0f} ms",
        )
    heading("", "Measured")
    row("Peak memory of the model's worker", f"{peak:.0f} MB")
