"""The arguments that several tools share."""

import itertools
import math
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from code_context import limits
from code_context.errors import InvalidArgument, LimitExceeded
from code_context.indexing.roots import real_path
from code_context.languages.catalogue import host_of, languages_called
from code_context.platform.places import native_path
from code_context.platform.spelling import Speller
from code_context.sources.config import tidy_glob
from code_context.sources.globs import Globs
from code_context.store.index import FileRow
from code_context.tools.chunk_ids import parse_lines

DEFAULT_TOKEN_BUDGET = 4000
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _as_saved(text: str) -> str:
    """Pasted text carries what its file did."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


Query = Annotated[str, Field(max_length=limits.QUERY_CHARACTERS), AfterValidator(_as_saved), AfterValidator(_not_blank)]
Name = Annotated[str, Field(max_length=limits.PATH_CHARACTERS), AfterValidator(_not_blank)]
ProjectId = Annotated[Name, Field(description="Id, or absolute path")]
ProjectIds = Annotated[Name, Field(description="Id, absolute path, or * for all")]
SymbolName = Annotated[Name, Field(description="name, Class.method, path:name or path:line:name")]
ProjectPath = Annotated[str, Field(max_length=limits.PATH_CHARACTERS)]
PathFilter = Annotated[ProjectPath | None, Field(description="Folder, file or glob")]
Limit = Annotated[int, Field(ge=1, le=limits.PAGE_ITEMS)]
TokenBudget = Annotated[int, Field(ge=100, le=limits.TOKEN_BUDGET)]
Cursor = Annotated[str | None, Field(max_length=100)]


def relative_path(root: Path, typed: str) -> str:
    """Spell a path as the index does; the root is "". It may be absolute, or typed with `./` or backslashes."""
    path = native_path(typed.strip())
    if Path(path).is_absolute():
        # Only the folder is resolved, so that a link in the project can be asked about by its own name.
        whole = real_path(path)
        inside = whole if whole == root else real_path(str(Path(path).parent)) / Path(path).name
        path = inside.relative_to(root).as_posix() if inside.is_relative_to(root) else ".."
    path = posixpath.normpath(path.replace("\\", "/"))
    # On Windows, `/src` and `C:src` are not absolute, and not under the root either.
    if path.split("/")[0] == ".." or Path(path).anchor:
        raise InvalidArgument(f"{typed} is outside the project. Give a path under {root}.")
    return "" if path == "." else Speller(root).as_listed(path)


def file_filter(root: Path, path: str | None, language: str | None = None) -> Callable[[FileRow], bool] | None:
    """Which files the `path` and `language` arguments keep, or None if they keep all."""
    prefix = relative_path(root, path) if path else ""
    wanted = (language or "").strip().lower()
    languages = languages_called(wanted)
    if not prefix and not wanted:
        return None
    keeps = path_filter(prefix)
    if not wanted:
        return lambda file: keeps(file.path)
    return lambda file: (
        not languages.isdisjoint((file.language, host_of(file.language, file.path))) and keeps(file.path)
    )


def path_filter(prefix: str) -> Callable[[str], bool]:
    """Which paths a folder, a file or a glob keeps, once it is spelt as `relative_path` does."""
    is_negated = prefix.startswith("!")
    globs = Globs(map(tidy_glob, _expanded(prefix.removeprefix("!")))) if is_glob(prefix) else None
    lines = parse_lines(prefix)

    def keeps(path: str) -> bool:
        # Taken literally first: `app/[id]/page.tsx` is a path, though it looks like a glob.
        if not prefix or f"{path}/".startswith(f"{prefix}/") or (lines and lines.path == path):
            return True
        return globs is not None and globs.covers(path) != is_negated

    return keeps


def is_glob(path: str) -> bool:
    return path.startswith("!") or bool(set(path) & set("*?[{"))


def _expanded(glob: str) -> list[str]:
    """`*.{ts,tsx}` is two globs, as in ripgrep and the shell."""
    pieces = _CHOICE.split(glob)
    choices = [piece.split(",") if position % 2 else [piece] for position, piece in enumerate(pieces)]
    if math.prod(map(len, choices)) > limits.GLOB_CHOICES:
        raise LimitExceeded(f"A path's braces can stand for {limits.GLOB_CHOICES} globs at most. Use a wildcard.")
    return ["".join(each) for each in itertools.product(*choices)]
