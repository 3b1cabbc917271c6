"""Exact search beside the compressed index, up to a million vectors: time, size and recall. Needs 1.5 GB of disk.

Embedding a million chunks would take a day, so they are grown from the model's vectors of 1,000 of Django's symbols.
Each is one of those plus Gaussian noise, in equal parts of the variance. The noise has the real vectors' covariance, so
the whole keeps their mean and covariance, and is crowded into clusters. The queries are real: Django's docstrings.
"""

import argparse
import contextlib
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np

from code_context.vectors import faiss_files
from code_context.vectors.nearest import ResidentVectors
from code_context.vectors.passages import LEVELS
from code_context.vectors.store import Ids, Rows, VectorStore
from code_context.vectors.vector_links import VectorLinks
from scripts.benchmarks.embedding import loaded_model, sample_passages
from scripts.benchmarks.harness import CACHE, MB, django, heading, row, scratch
from scripts.benchmarks.queries import Cases

SYMBOLS = LEVELS[1]
REAL_VECTORS = 1000
SIZES = (5_000, 10_000, 20_000, 50_000, 100_000, 1_000_000)
GROWN_AT_ONCE = 5_000
# Building it takes three times its size in memory.
LARGEST_EXACT_TRIED = 100_000
RESULTS = 10


def real_vectors() -> tuple[Rows, Rows]:
    """Of symbols and of queries. They are kept for the next run."""
    kept = CACHE / "django-vectors.npz"
    if not kept.exists():
        passages, cases = sample_passages(django() / "django", SYMBOLS, REAL_VECTORS), Cases(django())
        with loaded_model() as embedder:
            queries = [embedder.embed_query(question).result() for question in cases.questions() + cases.questions()]
            np.savez(kept, symbols=embedder.embed_passages(passages, SYMBOLS.max_tokens), queries=queries)
    with np.load(kept) as saved:
        return saved["symbols"], saved["queries"]


def grow(real: Rows, chance: np.random.Generator) -> Rows:
    mean = real.mean(axis=0)
    centres = chance.choice(real, GROWN_AT_ONCE) - mean
    noise = chance.multivariate_normal(np.zeros_like(mean), np.cov(real.T), GROWN_AT_ONCE, method="cholesky")
    grown = mean + (centres + noise) / 2**0.5
    return (grown / np.linalg.norm(grown, axis=1, keepdims=True)).astype(np.float32)


def fill(store: VectorStore, real: Rows, queries: Rows, sizes: list[int]) -> dict[int, Ids]:
    """Store vectors under the keys 0, 1 and so on. Return each query's truly nearest among the first of each size."""
    chance, truth = np.random.default_rng(0), {}
    best, cosines = np.empty((len(queries), 0), np.int64), np.empty((len(queries), 0), np.float32)
    for start in range(0, max(sizes), GROWN_AT_ONCE):
        keys, grown = np.arange(start, start + GROWN_AT_ONCE), grow(real, chance)
        store.add(keys.tolist(), grown)
        best, cosines = np.hstack([best, np.tile(keys, (len(queries), 1))]), np.hstack([cosines, queries @ grown.T])
        kept = np.argpartition(-cosines, RESULTS, axis=1)[:, :RESULTS]
        best, cosines = np.take_along_axis(best, kept, 1), np.take_along_axis(cosines, kept, 1)
        truth[start + GROWN_AT_ONCE] = best
    return truth


def measure(folder: Path, store: VectorStore, size: int, exact: bool, queries: Rows, truth: Ids) -> tuple[str, ...]:
    """Through the daemon's own code, so a compressed search includes the ranking by exact vectors from SQLite."""
    links, prefix = VectorLinks(np.arange(size), np.arange(size)), "bodies.benchmark"
    with mock.patch.object(faiss_files, "LARGEST_EXACT_INDEX", size if exact else 0):
        faiss_files.write_file(folder, prefix, links, store, lambda: False)
    file = faiss_files.find_file(folder, prefix)
    assert file

    def load() -> ResidentVectors:
        return ResidentVectors(links, store, lambda: sys.exit("A vector was lost."), faiss_files.load(file), None)

    vectors = load()
    recall = np.mean([np.isin(true, vectors.nearest(one, RESULTS)) for one, true in zip(queries, truth, strict=True)])
    search = median(cpu_ms(partial(vectors.nearest, query, RESULTS)) for query in queries)
    return f"{search:.1f} ms", f"{cpu_ms(load):.1f} ms", f"{file.path.stat().st_size / MB:.1f} MB", f"{recall:.3f}"


def cpu_ms(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, choices=SIZES, default=SIZES[-1])
    largest = parser.parse_args(arguments).largest

    sizes, (real, queries) = [size for size in SIZES if size <= largest], real_vectors()
    with scratch() as folder, contextlib.closing(VectorStore(folder, real.shape[1])) as store:
        truth = fill(store, real, queries, sizes)
        heading("Vectors", "Index", "Search, CPU", "Switch of project, CPU", "Size", "Recall@10")
        for size in sizes:
            for exact in (True, False) if size <= LARGEST_EXACT_TRIED else (False,):
                in_use = ", in use" if exact == (size <= faiss_files.LARGEST_EXACT_INDEX) else ""
                name = "exact" if exact else "compressed"
                row(f"{size:,}", name + in_use, *measure(folder, store, size, exact, queries, truth[size]))
