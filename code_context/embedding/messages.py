"""What the daemon and the model's processes say to each other."""

from dataclasses import dataclass
from pathlib import Path

from code_context.embedding.backend import Passage, Vectors
from code_context.embedding.models import ModelFiles, ModelShelf


@dataclass(frozen=True, slots=True)
class Prepare:
    """Answered by any number of `Activity` and `Downloading`, then `Ready` or `Failed`."""

    shelf: ModelShelf
    device: str


@dataclass(frozen=True, slots=True)
class Load:
    """The worker's first message. Answered by `Ready` or `Failed`."""

    files: ModelFiles
    engine_folder: Path | None
    device: str
    batch_tokens: int | None
    gpu_memory_fraction: float | None
    idle_seconds: float


@dataclass(frozen=True, slots=True)
class EmbedPassages:
    passages: list[Passage]
    max_tokens: int


@dataclass(frozen=True, slots=True)
class Request:
    id: int
    work: EmbedPassages | str  # A string is a query.


@dataclass(frozen=True, slots=True)
class Answer:
    id: int
    vectors: Vectors


@dataclass(frozen=True, slots=True)
class Activity:
    text: str


@dataclass(frozen=True, slots=True)
class Downloading:
    """Whoever kills the process from here on has partial files to discard."""

    cached_model: Path


@dataclass(frozen=True, slots=True)
class Ready:
    description: str = ""


@dataclass(frozen=True, slots=True)
class Failed:
    """The process is of no further use."""

    cause: str

    @classmethod
    def because(cls, error: Exception) -> "Failed":
        return cls(" ".join(str(error).split())[:400] or type(error).__name__)
