"""A project's optional `.code-context.toml`. It chooses files and names commands; it cannot configure the daemon."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from code_context.errors import InvalidArgument
from code_context.sources.text import Skipped, decode, read_bytes, stamp_of

FILE_NAME = ".code-context.toml"


class ProjectConfig(BaseModel):
    # A misspelt `exclude` would otherwise serve the very files that it was meant to hide.
    model_config = ConfigDict(extra="forbid", frozen=True)

    include: list[str] = []
    exclude: list[str] = []
    commands: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    command_timeout: float = Field(default=300, gt=0, le=86_400)

    @field_validator("include", "exclude", mode="before")
    @classmethod
    def _one_or_many(cls, globs: object) -> object:
        return [globs] if isinstance(globs, str) else globs

    @field_validator("include", "exclude")
    @classmethod
    def _tidy(cls, globs: list[str]) -> list[str]:
        return [tidy_glob(glob) for glob in globs]


def tidy_glob(glob: str) -> str:
    """People type `./src` and `src\\gen` for what git spells `/src` and `src/gen`."""
    glob = glob.strip().replace("\\", "/")
    return glob[1:] if glob.startswith("./") else glob


def load_config(root: Path) -> ProjectConfig:
    path = root / FILE_NAME
    if stamp_of(path) is None:
        return ProjectConfig()
    try:
        return ProjectConfig.model_validate(tomllib.loads(decode(read_bytes(path))))
    except (Skipped, tomllib.TOMLDecodeError, RecursionError) as error:
        problem = str(error)
    except ValidationError as error:
        problem = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
    raise InvalidArgument(
        f"{path} cannot be used ({problem}). Correct it; its keys are {', '.join(ProjectConfig.model_fields)}."
    )
