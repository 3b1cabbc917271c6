"""The daemon's settings. They come from the environment and flags alone, so a repository cannot set them."""

import ipaddress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from code_context import SETTINGS_PREFIX
from code_context.errors import InvalidArgument
from code_context.platform.spelling import true_path

PREFIX = SETTINGS_PREFIX
DIMENSIONS = (128, 256, 512, 768)


class Settings(BaseSettings):
    # Compose passes an unset variable as an empty one.
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    home: Path = Field(Path("~/.code-context-mcp"), description="The data folder.")
    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(7438, ge=1, le=65535, description="The port to listen on.")
    token: SecretStr | None = Field(
        None, description="When set, every request but `/health` needs this bearer token, yours too."
    )
    allow_remote: bool = Field(
        False, description="Trust whoever is at the other end of the port, on any `HOST`, with no token."
    )
    projects_root: Path | None = Field(None, description="When set, only folders under it can be registered.")
    autostart: bool = Field(True, description="Commands start the daemon if it is not running.")
    watch: bool = Field(True, description="Use inotify where it is reliable. With `0`, every answer sweeps the folder.")

    embedder: Literal["local", "openai", "hash", "none"] = Field(
        "local", description="`local`, `openai` (any compatible server), `hash` (for tests) or `none`."
    )
    model: str = Field("google/embeddinggemma-2", description="A hub name, a folder, or the server's name for a model.")
    dimensions: int = Field(256, description="Vector length: 128, 256, 512 or 768.")
    embed_level: Literal["files", "symbols", "bodies"] = Field(
        "bodies", description="The deepest level computed and searched: `files`, `symbols` or `bodies`."
    )
    device: str = Field(
        "auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$", description="`auto` (CUDA, else CPU), `cpu`, `cuda` or `mps`."
    )
    batch_tokens: int | None = Field(None, ge=1, description="Tokens per embedding batch; chosen by device if unset.")
    gpu_memory_fraction: float | None = Field(None, gt=0, le=1, description="The share of GPU memory PyTorch may use.")
    model_idle_seconds: float = Field(600, gt=0, description="The model's process exits after this long without work.")
    embedding_url: str | None = Field(None, description="The `openai` embedder's base URL, such as `http://host/v1`.")
    embedding_key: SecretStr | None = Field(None, description="The `openai` embedder's API key.")
    embedding_timeout: float = Field(60, gt=0, description="Seconds that one request to that server may take.")
    allow_unbounded: bool = Field(False, description="Let the container start without its limits, for development.")

    @field_validator("home", "projects_root")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and true_path(path.expanduser())

    @field_validator("token", "embedding_key")
    @classmethod
    def _trimmed(cls, secret: SecretStr | None) -> SecretStr | None:
        """A file's line end comes along with a secret. Alone, it must not pass for one."""
        text = secret.get_secret_value().strip() if secret else ""
        return SecretStr(text) if text else None

    @field_validator("dimensions")
    @classmethod
    def _matryoshka_size(cls, dimensions: int) -> int:
        if dimensions not in DIMENSIONS:
            raise ValueError(f"use one of {', '.join(map(str, DIMENSIONS))}")
        return dimensions

    @model_validator(mode="after")
    def _endpoint_is_given(self) -> Self:
        if self.embedder == "openai" and not (self.embedding_url or "").startswith(("http://", "https://")):
            raise ValueError(f"the openai embedder needs {PREFIX}EMBEDDING_URL, such as http://127.0.0.1:11434/v1")
        return self

    @property
    def url(self) -> str:
        """Where a client on this machine reaches the daemon."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


def load_settings(**flags: Any) -> Settings:
    """Read the environment; a flag that is not None wins over it."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        # Values are left out, since one may be a secret.
        problems = [
            "".join(f"{PREFIX}{str(name).upper()}: " for name in problem["loc"])
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        ]
        raise InvalidArgument(f"Wrong setting. {'; '.join(problems)}. Correct or unset it.") from None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
