"""Get a model's files into the Hugging Face cache. One that is already there makes no connection."""

import contextlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, constants, snapshot_download, try_to_load_from_cache
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils import tqdm

from code_context.embedding.backend import EmbeddingFailed
from code_context.settings import PREFIX

# The default model is taken at the commit that was measured, whatever is pushed to its repository later.
PINNED_REVISIONS = {"google/embeddinggemma-2": "f9972ac22e696a105c482202646979e33e4b5a1e"}
# Many repositories hold the same weights several times over, for other runtimes.
_OTHER_FORMATS = ["onnx/*", "openvino/*", "coreml/*", "*.onnx", "*.gguf", "*.h5", "*.msgpack", "*.ot", "*.tflite"]
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json")


def cached_snapshot(model: str) -> Path | None:
    """The model's folder in the cache, unless a download of it was cut short."""
    for name in ("modules.json", "config.json"):
        if isinstance(found := try_to_load_from_cache(model, name, revision=PINNED_REVISIONS.get(model)), str):
            return Path(found).parent if _is_whole(Path(found).parent) else None
    return None


def folder_in_cache(model: str) -> Path:
    return Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=model, repo_type="model"))


def download(model: str, report: Callable[[str], None]) -> Path:
    report(f"downloading {model}")
    revision = PINNED_REVISIONS.get(model)
    try:
        names = HfApi().list_repo_files(model, revision=revision)
        pickles = ["*.bin"] if any(name.endswith(".safetensors") for name in names) else []
        progress = _progress_bar(lambda done: report(f"downloading {model}: {done}"))
        return Path(
            snapshot_download(model, revision=revision, ignore_patterns=_OTHER_FORMATS + pickles, tqdm_class=progress)
        )
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise EmbeddingFailed(
            f"the download failed ({cause}). Check the name and the network, or set {PREFIX}MODEL to a folder."
        ) from error


def _is_whole(folder: Path) -> bool:
    needed = ["config.json", "tokenizer_config.json"]
    with contextlib.suppress(FileNotFoundError):
        modules = json.loads((folder / "modules.json").read_bytes())
        needed += [f"{module['path']}/config.json" for module in modules if module["type"].endswith("Pooling")]
    try:
        needed += json.loads((folder / "model.safetensors.index.json").read_bytes())["weight_map"].values()
    except FileNotFoundError:
        needed.append(next((name for name in _WEIGHTS if (folder / name).exists()), _WEIGHTS[0]))
    return all((folder / name).exists() for name in needed) and any((folder / n).exists() for n in _VOCABULARIES)


def _progress_bar(report: Callable[[str], None]) -> type:
    class Reporting(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            self._counts_bytes = options.get("unit") == "B"
            self._reported_at = 0.0
            options.pop("name", None)
            super().__init__(*arguments, **{**options, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self._counts_bytes and self.total and time.monotonic() - self._reported_at > 0.5:
                self._reported_at = time.monotonic()
                report(f"{self.n / 1e6:,.0f} of {self.total / 1e6:,.0f} MB")

    return Reporting
