"""Paths inside a project, where "" is the root."""

import posixpath
from collections.abc import Iterator, Sequence


def joined(folder: str, path: str) -> str:
    """A path that leaves the project starts with ".."."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def folders_up(folder: str) -> Iterator[str]:
    """A folder, then each one around it, to the root."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def shared_length(one: Sequence[str], other: Sequence[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def nearest_first(paths: Sequence[str], to: str) -> list[str]:
    here = to.split("/")
    return sorted(paths, key=lambda path: (-shared_length(here, path.split("/")), path.count("/"), path))


def nearest_path(paths: Sequence[str], to: str) -> str:
    return nearest_first(paths, to)[0]
