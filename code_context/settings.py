"""The daemon's settings. They come from flags, the environment and the data folder, so a repository cannot set them."""

import ipaddress
import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, SecretStr, TypeAdapter, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from code_context import SETTINGS_PREFIX
from code_context.errors import InvalidArgument
from code_context.platform.spelling import true_path

PREFIX = SETTINGS_PREFIX
SAVED_NAME = "environment.json"
DIMENSIONS = (128, 256, 512, 768)

EmbedLevel = Literal["auto", "files", "symbols", "bodies"]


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
    hook_seconds: float = Field(0.2, gt=0, le=25, description="How long a client's hook may take. Run `setup` with it.")
    watch: bool = Field(True, description="Use inotify where it is reliable. With `0`, every answer sweeps the folder.")

    embedder: Literal["local", "openai", "hash", "none"] = Field(
        "local", description="`local`, `openai` (any compatible server), `hash` (for tests) or `none`."
    )
    model: str = Field("google/embeddinggemma-2", description="A hub name, a folder, or the server's name for a model.")
    dimensions: int = Field(256, description="Vector length: 128, 256, 512 or 768.")
    embed_level: EmbedLevel = Field(
        "auto",
        description="The deepest level computed and searched: `files`, `symbols` or `bodies`. "
        "`auto` is `symbols` for source files, and any level for what is asked about or edited.",
    )
    embed_on_battery: bool = Field(False, description="Go on with bulk embedding while the machine is on battery.")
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
    """A flag that is not None wins over the environment, and a variable, even an empty one, over what is saved."""
    home = Path(flags.get("home") or os.environ.get(f"{PREFIX}HOME") or Settings.model_fields["home"].default)
    saved = saved_environment(home.expanduser())
    variables = {name: PREFIX + name.upper() for name in Settings.model_fields}
    chosen: dict[str, Any] = {
        name: saved[it] for name, it in variables.items() if saved.get(it) and it not in os.environ
    }
    try:
        return Settings(**chosen | {name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        # Values are left out, since one may be a secret.
        problems = [
            "".join(f"{PREFIX}{str(name).upper()}: " for name in problem["loc"])
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        ]
        raise InvalidArgument(f"Wrong setting. {'; '.join(problems)}. Correct or unset it.") from None


def saved_environment(home: Path) -> dict[str, str]:
    """The variables that `setup` saved, for a daemon that no shell starts."""
    if not os.path.isfile(file := home / SAVED_NAME):
        return {}
    try:
        return TypeAdapter(dict[str, str]).validate_json(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        raise InvalidArgument(
            f"{file} is not a readable JSON object of strings. Correct it, or delete it and run `code-context setup`."
        ) from None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
