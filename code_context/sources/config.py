"""A project's optional `.code-context.toml`. It chooses files and names commands; it cannot configure the daemon."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from rapidfuzz.distance import OSA

from code_context.errors import InvalidArgument
from code_context.sources.git import in_main_work_tree
from code_context.sources.globs import is_well_formed
from code_context.sources.text import Skipped, decode, read_bytes, stamp_of

FILE_NAME = ".code-context.toml"

# What people write that .gitignore's syntax takes for something else, so that it would match nothing.
_MISTAKES = {
    r"(?<!\\)\{[^{}]*(,|\.\.)[^{}]*\}": "has braces, which are not expanded: list each choice as a glob of its own",
    r"^(~/|[A-Za-z]:/|\$\{?[A-Z_]+\}?/|//|file:)": "is an absolute path: write it from the folder of this file",
    r"(^|/)\.\.?(/|$)|//|^/?$": "names no path inside the project: write it from the folder of this file",
    r"\n|, | ,": "holds several globs: make each a string of its own",
    r"^\^|\$$|\(.*\|.*\)|[!@+]\(.*\)": "is a regular expression or an extended glob: write it as in .gitignore",
    r"^#": "would be a comment: put a backslash before the #",
}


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
    def _as_git_spells_them(cls, globs: list[str], info: ValidationInfo) -> list[str]:
        return [line for glob in globs for line in _lines_for(glob, info.context)]

    @field_validator("commands", mode="before")
    @classmethod
    def _no_misplaced_key(cls, commands: object) -> object:
        for name in commands if isinstance(commands, dict) else ():
            if any(OSA.distance(name.lower(), key) <= 1 for key in cls.model_fields):
                raise ValueError(f"{name} stands below [commands], where it would be a command: move it to the top")
        return commands


class BrokenConfig(InvalidArgument):
    def __init__(self, path: Path, problem: str) -> None:
        keys = ", ".join(ProjectConfig.model_fields)
        super().__init__(f"{path} cannot be used ({problem}). Correct it; its keys are {keys}.")
        self.path = path


def tidy_glob(glob: str) -> str:
    """People type `./src` and `src\\gen` for what git spells `/src` and `src/gen`."""
    glob = glob.strip()
    # A backslash is git's escape where `/` is the separator, or where it could not be one.
    has_escapes = "/" in glob or re.search(r"\\[] ]|^\\[#!]", glob)
    glob = re.sub(r"\\(?![][#!{} *?])" if has_escapes else r"\\", "/", glob)
    return re.sub(r"^(!?)\./", r"\1/", glob)


def load_config(root: Path) -> ProjectConfig:
    """A worktree that has no file of its own goes by the main work tree's, which may never have been committed."""
    if stamp_of(root / FILE_NAME) is None and (main := in_main_work_tree(root)):
        return read_config(main)
    return read_config(root)


def read_config(folder: Path) -> ProjectConfig:
    path = folder / FILE_NAME
    if stamp_of(path) is None:
        return ProjectConfig()
    try:
        return ProjectConfig.model_validate(tomllib.loads(decode(read_bytes(path))), context=folder)
    except (Skipped, tomllib.TOMLDecodeError, RecursionError) as error:
        problem = str(error)
    except ValidationError as error:
        problem = "; ".join(
            f"{'.'.join(map(str, each['loc']))}: {each['msg'].removeprefix('Value error, ')}" for each in error.errors()
        )
    raise BrokenConfig(path, problem)


def _lines_for(typed: str, folder: Path | None) -> list[str]:
    line = tidy_glob(typed)
    if mistake := _mistake_in(line.removeprefix("!"), folder):
        raise ValueError(f"{typed[:200]!r} {mistake}")
    # `app/[id]` is a choice of letters to git, but far more often a folder's very name.
    literal = re.sub(r"(?<!\\)\[", r"\\[", line)
    return [line] if literal == line else [line, literal]


def _mistake_in(glob: str, folder: Path | None) -> str | None:
    if folder and _is_absolute(glob, folder):
        return "is an absolute path: write it from the folder of this file"
    if not is_well_formed(glob):
        return "has a bracket that is not closed: put a backslash before it"
    return next((mistake for pattern, mistake in _MISTAKES.items() if re.search(pattern, glob)), None)


def _is_absolute(glob: str, folder: Path) -> bool:
    """To git, a leading `/` is the project's folder. `/tmp/` and `/var/log` mean that, and `/home/me/shop/docs` not."""
    parts = glob.split("/")
    if parts[0] or os.path.lexists(folder / "/".join(parts[1:3])):
        return False
    # The same project may have had another place, as in a container or a second clone.
    is_a_home = len(parts) > 3 and parts[1] in ("home", "Users") and not os.path.lexists(folder / parts[1])
    return is_a_home or (len(parts) > 2 and Path(os.path.realpath(glob)).is_relative_to(folder))
