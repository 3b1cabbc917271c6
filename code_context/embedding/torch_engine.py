"""Any sentence-transformers model, on any device that torch drives."""

import json
import logging
import shutil
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Transformer
from sentence_transformers.sentence_transformer.modules import Pooling

from code_context.embedding.backend import QUERY_TOKENS, EmbeddingFailed, Passage, Vectors
from code_context.embedding.batches import length_sorted_batches
from code_context.embedding.models import ModelFiles
from code_context.embedding.prompts import GEMMA, Prompts, prompts_by_name
from code_context.platform.priority import lower_priority

log = logging.getLogger(__name__)

CPU_BATCH_TOKENS = 512
GPU_BATCH_TOKENS = 16_384
CHARACTERS_PER_TOKEN = 3
MOST_THREADS = 8


class TorchEngine:
    def __init__(
        self, files: ModelFiles, device: str, cpus: int, batch_tokens: int | None, memory_fraction: float | None
    ) -> None:
        torch.set_num_threads(min(cpus, MOST_THREADS))
        if device.startswith("cuda"):
            _claim_gpu(device, memory_fraction)
        dtype = number_format(device)
        self.description = f"torch, {str(dtype).removeprefix('torch.')} on {device}"
        self._batch_tokens = batch_tokens or (CPU_BATCH_TOKENS if device == "cpu" else GPU_BATCH_TOKENS)
        self._model = load_model(files, device, dtype)
        self._prompts = GEMMA if files.is_gemma else _own_prompts(self._model) or prompts_by_name(files.name)
        self._bulk = ThreadPoolExecutor(1, initializer=lower_priority)
        self._tokenizing = threading.Lock()
        # Held through a query, so that no further batch starts beside it.
        self._turnstile = threading.Lock()
        # A GPU takes one thing at a time, so a query never lacks the memory that a batch holds.
        self._exclusive = device != "cpu"

    def embed_passages(self, passages: Sequence[Passage], max_tokens: int) -> Vectors:
        return self._bulk.submit(self._embed_all, [self._prompts.titled(one) for one in passages], max_tokens).result()

    def embed_query(self, query: str) -> Vectors:
        with self._turnstile:
            return self._embed([query], self._prompts.query, QUERY_TOKENS)

    def _embed_all(self, texts: list[str], max_tokens: int) -> Vectors:
        lengths = [min(max_tokens, len(text) // CHARACTERS_PER_TOKEN + 1) for text in texts]
        rows: dict[int, Vectors] = {}
        while left := [position for position in range(len(texts)) if position not in rows]:
            for places in length_sorted_batches([lengths[position] for position in left], self._batch_tokens):
                batch = [left[place] for place in places]
                try:
                    rows.update(zip(batch, self._embed_batch([texts[one] for one in batch], max_tokens), strict=True))
                except torch.OutOfMemoryError:
                    if len(batch) == 1:
                        raise
                    self._batch_tokens = len(batch) * lengths[batch[0]] // 2
                    log.warning("Out of GPU memory: batches are now of %d tokens", self._batch_tokens)
                    break
        return np.stack([rows[position] for position in range(len(texts))])

    def _embed_batch(self, texts: list[str], max_tokens: int) -> Vectors:
        with self._turnstile:
            if self._exclusive:
                return self._embed(texts, self._prompts.passage, max_tokens)
        return self._embed(texts, self._prompts.passage, max_tokens)

    def _embed(self, texts: list[str], prompt: str, max_tokens: int) -> Vectors:
        limit = min(max_tokens, self._model.max_seq_length or max_tokens)
        with self._tokenizing:
            features = self._model.preprocess(texts, prompt=prompt, processing_kwargs={"text": {"max_length": limit}})
        device = self._model.device
        with torch.inference_mode():
            inputs = {name: value.to(device) if torch.is_tensor(value) else value for name, value in features.items()}
            vectors: Vectors = self._model(inputs)["sentence_embedding"].float().cpu().numpy()
        return vectors


def number_format(device: str) -> Any:
    """bfloat16 where the hardware has a unit for it. Never float16: it overflows, and gives silently bad vectors."""
    if device.startswith("cuda"):
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def load_model(files: ModelFiles, device: str, dtype: Any) -> Any:
    if files.is_gemma:
        return SentenceTransformer(modules=_text_tower(files.folder, dtype), device=device).eval()
    model = SentenceTransformer(str(files.folder), device=device, local_files_only=True, model_kwargs={"dtype": dtype})
    return model.to(dtype).eval()


def _text_tower(folder: Path, dtype: Any) -> list[Any]:
    """Leave out the vision and audio towers, and the processor, which would import torchvision."""
    config = json.loads((folder / "tokenizer_config.json").read_bytes())
    config["processor_class"] = config["tokenizer_class"]
    # Source code that mentions "<|image|>" holds no image.
    config["split_special_tokens"] = True
    with tempfile.TemporaryDirectory() as text_only:
        Path(text_only, "tokenizer_config.json").write_text(json.dumps(config), encoding="utf-8")
        for name in ("config.json", "tokenizer.json"):
            shutil.copyfile(folder / name, Path(text_only, name))
        transformer = Transformer(
            text_only,
            # The weights are read where they lie: Windows lets few users make a link, and they are too large to copy.
            model_kwargs={"dtype": dtype, "subfolder": str(folder)},
            config_kwargs={"vision_config": None, "audio_config": None},
            modality_config={"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
            module_output_name="token_embeddings",
        )
    return [transformer, Pooling(transformer.config.text_config.embedding_dim, "mean")]


def _own_prompts(model: Any) -> Prompts | None:
    def first(*names: str) -> str:
        return next((model.prompts[name] for name in names if model.prompts.get(name)), "")

    prompts = Prompts(first("query"), first("document", "passage", "corpus"))
    return prompts if prompts.query or prompts.passage else None


def _claim_gpu(device: str, memory_fraction: float | None) -> None:
    if not torch.cuda.is_available():
        raise EmbeddingFailed(f"torch {torch.__version__} finds no CUDA device")
    if memory_fraction:
        torch.cuda.set_per_process_memory_fraction(memory_fraction, torch.device(device).index or 0)
