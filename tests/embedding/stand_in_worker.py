"""The real worker around an engine without weights. Files in the data folder, where it runs, make it misbehave."""

import os
import time
from pathlib import Path

import numpy as np

from code_context.embedding.hashed import HashBackend
from code_context.embedding.worker import Worker
from code_context.processes import serve_parent


def note(event):
    with Path("events").open("a") as events:
        print(event, os.getpid(), file=events)


def hold(name):
    while Path(name).exists():
        time.sleep(0.01)


class StandIn(HashBackend):
    description = "stand-in"

    def __init__(self, _load):
        super().__init__(256)
        note("load")
        hold("hold-load")
        if Path("fail-load").exists():
            raise OSError("the weights are cut short")

    def embed_passages(self, passages, max_tokens):
        note("batch")
        hold("hold-batch")
        if Path("evict-once").exists():
            Path("evict-once").unlink()
            raise RuntimeError("CUDA error: MPS client terminated")
        if Path("fail-later-batches").exists() and Path("events").read_text().count("batch") > 1:
            raise RuntimeError("no second batch")
        vectors = super().embed_passages(passages, max_tokens)
        if Path("nan").exists():
            vectors[-1, 3] = np.nan
        return vectors


serve_parent(Worker(StandIn).handle)
