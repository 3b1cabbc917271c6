"""What `<home>/models/` holds: where each model's files are, and the CPU engines prepared from them.

The daemon reads it to learn a model's revision without loading anything. Data folders may share it by a symlink.
"""

import hashlib
import os
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import msgspec

from code_context.embedding.backend import EmbeddingFailed
from code_context.settings import PREFIX

RECORD_FORMAT = 1
ENGINE_FORMAT = 1

GRAPH_FILE = "graph.xml"
# Stands in place of the graph when that was no better than torch here, and says why.
REFUSAL_FILE = "refused.txt"


@dataclass(frozen=True, slots=True)
class ModelFiles:
    name: str
    folder: Path
    revision: str

    @property
    def is_gemma(self) -> bool:
        """Whether this is EmbeddingGemma 2, or was tuned from it."""
        config = self.folder / "config.json"
        return config.exists() and msgspec.json.decode(config.read_bytes()).get("model_type") == "embedding_gemma2"


class _Record(msgspec.Struct):
    folder: str
    revision: str
    sizes: dict[str, int]


class ModelShelf:
    def __init__(self, home: Path, model: str) -> None:
        self.folder = home / "models"
        path = Path(model).expanduser()
        self._own_folder = (
            path.resolve() if model.startswith((".", "~")) or path.is_absolute() or path.is_dir() else None
        )
        self.model = str(self._own_folder or model)
        readable = re.sub(r"[^\w.-]+", "-", Path(self.model).name)[:60]
        self._stem = f"{readable}-{_digest(self.model)}"
        self._record = self.folder / f"{self._stem}.{RECORD_FORMAT}.json"

    @property
    def lock_file(self) -> Path:
        return self.folder / f"{self._stem}.lock"

    def find(self) -> ModelFiles | None:
        """A hub model stays at the revision first fetched for as long as its files are whole."""
        if self._own_folder:
            return self._find_own(self._own_folder)
        try:
            record = msgspec.json.decode(self._record.read_bytes(), type=_Record)
            whole = all(Path(record.folder, name).stat().st_size == size for name, size in record.sizes.items())
        except (OSError, msgspec.DecodeError):
            return None
        return ModelFiles(self.model, Path(record.folder), record.revision) if whole else None

    def require_hub_name(self) -> None:
        if self._own_folder:
            raise EmbeddingFailed(f"{self._own_folder} holds no model. Set {PREFIX}MODEL to a folder or a hub name.")

    def remember(self, snapshot: Path) -> ModelFiles:
        """`snapshot` is a folder of the Hugging Face cache, which is named for its commit."""
        sizes = {name: status.st_size for name, status in _files_under(snapshot).items()}
        draft = self._record.with_suffix(".draft")
        draft.write_bytes(msgspec.json.encode(_Record(str(snapshot), snapshot.name, sizes)))
        draft.replace(self._record)
        return ModelFiles(self.model, snapshot, snapshot.name)

    def engine_folder(self, files: ModelFiles) -> Path | None:
        """Where the prepared engine is or will be. None for a model or an installation that can have none."""
        try:
            release = metadata.version("openvino")
        except metadata.PackageNotFoundError:
            return None
        name = f"{self._stem}.{files.revision[:12]}.openvino-{release}.{ENGINE_FORMAT}"
        return self.folder / name if files.is_gemma else None

    def engine_folders(self) -> list[Path]:
        return list(self.folder.glob(f"{self._stem}.*.openvino-*"))

    def _find_own(self, folder: Path) -> ModelFiles | None:
        if not any((folder / name).is_file() for name in ("modules.json", "config.json")):
            return None
        stamps = [(name, status.st_size, status.st_mtime_ns) for name, status in _files_under(folder).items()]
        return ModelFiles(self.model, folder, _digest(repr(stamps)))


def _files_under(folder: Path) -> dict[str, os.stat_result]:
    """A model's files lie in its folder, or one level down in those of its modules."""
    paths = sorted((*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")))
    return {path.relative_to(folder).as_posix(): path.stat() for path in paths if path.is_file()}


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]
