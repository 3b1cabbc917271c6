"""Run the prepared graph of EmbeddingGemma 2 on a CPU, without torch.

Threads that share one batch wait for each other whenever the machine is busy, so each batch gets one thread.
"""

import math
import os
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from tokenizers import Tokenizer

from code_context.embedding.backend import QUERY_TOKENS, Passage, Vectors
from code_context.embedding.batches import length_sorted_batches
from code_context.embedding.checkpoint import ModelCheckpoint
from code_context.embedding.models import GRAPH_FILE
from code_context.embedding.openvino_import import openvino
from code_context.embedding.prompts import GEMMA
from code_context.platform.priority import lower_priority
from code_context.platform.resources import release_freed_memory

# Larger batches fall out of the CPU's cache, and are no faster.
BATCH_TOKENS = 192
# Each stream takes about 150 MB of its own.
MOST_STREAMS = 4
# Kernels are compiled for each new length, which takes as long as a query does.
LENGTH_STEP = 4
# The kernels for strips of this length and more want the weights in one order, and those for shorter ones in another.
# Meeting both would keep the weights twice, so passages are padded to a long strip, and queries cut into short ones.
LONG_STRIP = 64
SHORT_STRIP = 16


class OpenVinoEngine:
    description = "OpenVINO, int8 on cpu"

    def __init__(self, model_folder: Path, engine_folder: Path, cpus: int, batch_tokens: int | None) -> None:
        self._streams = min(cpus, MOST_STREAMS)
        self._batch_tokens = batch_tokens or BATCH_TOKENS
        self._checkpoint = ModelCheckpoint(model_folder)
        self._tokenizer = Tokenizer.from_file(str(model_folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True
        release_freed_memory()
        self._core = openvino.Core()
        self._compiled = openvino.Tensor(np.memmap(self._compiled_file(engine_folder), mode="c"), shared_memory=True)
        self._for_queries = self._load(streams=1).create_infer_request()
        self._for_passages: Any = None

    def embed_passages(self, passages: Sequence[Passage], max_tokens: int) -> Vectors:
        texts = [self._tokens(GEMMA.passage + GEMMA.titled(passage), max_tokens) for passage in passages]
        rows = np.empty((len(texts), self._checkpoint.config["embedding_dim"]), np.float32)

        def store(request: Any, batch: list[int]) -> None:
            rows[batch] = request.get_output_tensor().data

        queue = self._passage_queue()
        queue.set_callback(store)
        for batch in length_sorted_batches([_padded_length(tokens) for tokens in texts], self._batch_tokens):
            length = max(_padded_length(texts[batch[0]]), math.ceil(LONG_STRIP / len(batch)))
            queue.start_async(self._inputs([texts[position] for position in batch], length, strips=1), batch)
        queue.wait_all()
        return rows

    def embed_query(self, query: str) -> Vectors:
        tokens = self._tokens(GEMMA.query + query, QUERY_TOKENS)
        strip = _padded_length(tokens) if _padded_length(tokens) < LONG_STRIP else SHORT_STRIP
        strips = math.ceil(len(tokens) / strip)
        vectors: Vectors = self._for_queries.infer(self._inputs([tokens], strips * strip, strips))[0]
        return vectors

    def _passage_queue(self) -> Any:
        """Loaded apart from the queries' copy, by a low-priority thread, whose priority its streams inherit."""
        if self._for_passages is None:
            with ThreadPoolExecutor(1, initializer=lower_priority) as thread:
                self._for_passages = openvino.AsyncInferQueue(thread.submit(self._load, self._streams).result())
        return self._for_passages

    def _compiled_file(self, engine_folder: Path) -> Path:
        """It loads several times faster than the graph compiles, but suits only one kind of CPU."""
        cpu = [self._core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
        path = engine_folder / f"compiled-{zlib.crc32(repr(cpu).encode()):08x}.bin"
        with FileLock(engine_folder / "compiling.lock"):
            if not path.exists():
                compiled = self._core.compile_model(engine_folder / GRAPH_FILE, "CPU", _options(streams=1))
                with path.with_suffix(".draft").open("wb") as draft:
                    draft.write(compiled.export_model().getbuffer())
                    draft.flush()
                    os.fsync(draft.fileno())
                path.with_suffix(".draft").replace(path)
        return path

    def _load(self, streams: int) -> Any:
        model = self._core.import_model(self._compiled, "CPU", _options(streams))
        release_freed_memory()
        return model

    def _tokens(self, text: str, max_tokens: int) -> list[int]:
        *tokens, end = self._tokenizer.encode(text).ids
        return [*tokens[: min(max_tokens, self._checkpoint.config["sliding_window"]) - 1], end]

    def _inputs(self, texts: list[list[int]], length: int, strips: int) -> list[Vectors]:
        token_ids = np.zeros((len(texts), length), np.int64)
        mask = np.zeros(token_ids.shape, np.float32)
        for row, tokens in enumerate(texts):
            token_ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        return [self._checkpoint.token_embeddings(token_ids.reshape(strips, -1)), mask]


def _options(streams: int) -> dict[str, object]:
    return {
        "NUM_STREAMS": streams,
        "INFERENCE_NUM_THREADS": streams,
        "ENABLE_CPU_PINNING": False,
        # On Arm the default is float16.
        "INFERENCE_PRECISION_HINT": "f32",
    }


def _padded_length(tokens: list[int]) -> int:
    return len(tokens) + -len(tokens) % LENGTH_STEP
