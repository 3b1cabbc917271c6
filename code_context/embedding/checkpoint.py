"""Read EmbeddingGemma 2's text weights without torch. The file is mapped, so only what is used takes memory."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from code_context.embedding.backend import Vectors

_STORED_AS = {"BF16": "<u2", "F32": "<f4"}


class ModelCheckpoint:
    def __init__(self, folder: Path) -> None:
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())["text_config"]
        # A safetensors file is the length of a JSON header, the header, and the tensors.
        mapped = np.memmap(folder / "model.safetensors", mode="r")
        start = 8 + int.from_bytes(mapped[:8].tobytes(), "little")
        self._header = json.loads(mapped[8:start].tobytes())
        self._data = mapped[start:]

    def __getitem__(self, name: str) -> Vectors:
        return _as_float32(self._stored(name))

    def token_embeddings(self, token_ids: npt.NDArray[np.int64]) -> Vectors:
        rows = _as_float32(self._stored("embed_tokens.weight")[token_ids])
        return rows * np.float32(self.config["hidden_size"] ** 0.5)

    def _stored(self, name: str) -> npt.NDArray[Any]:
        entry = self._header[f"language_model.{name}"]
        start, end = entry["data_offsets"]
        return np.asarray(self._data[start:end]).view(_STORED_AS[entry["dtype"]]).reshape(entry["shape"])


def _as_float32(stored: npt.NDArray[Any]) -> Vectors:
    # bfloat16 is the upper half of a float32.
    return (stored.astype(np.uint32) << 16).view(np.float32) if stored.dtype == np.uint16 else stored
