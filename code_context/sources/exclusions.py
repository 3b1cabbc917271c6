"""Every `exclude` that holds for a project: its own, those of its subfolders, and those from around it."""

import functools
import os
from pathlib import Path
from typing import NamedTuple

from code_context.errors import Forbidden, InvalidArgument
from code_context.platform.spelling import ignores_case
from code_context.sources.config import FILE_NAME, read_config
from code_context.sources.git import in_main_work_tree, work_tree_of
from code_context.sources.globs import Globs


class Exclusion(NamedTuple):
    """One file's `exclude`. Each holds by itself: a `!` line in one takes nothing back from another."""

    folder: str  # Absolute, ending in "/". The lines are relative to it.
    lines: tuple[str, ...]
    ignore_case: bool  # Wherever the disk does.

    def names(self, absolute: str, is_folder: bool) -> bool:
        return bool(_globs(self.lines, self.ignore_case).verdict(absolute[len(self.folder) :], is_folder))

    def covers(self, absolute: str) -> bool:
        """Whether it names the file, or a folder above it."""
        return _globs(self.lines, self.ignore_case).covers(absolute[len(self.folder) :])


def exclusions_at(root: Path) -> tuple[Exclusion, ...]:
    """From `root` up to the top of its work tree, and from the same folders of the repository's main work tree."""
    top = work_tree_of(root) or root
    found: list[Exclusion] = []
    for folder in (root, *root.parents[: len(root.parts) - len(top.parts)]):
        for source in filter(None, (folder, in_main_work_tree(folder))):
            for exclusion in exclusion_in(folder, source):
                if folder != root and _covers_folder(exclusion, root):
                    raise Forbidden(f"{root} is excluded by {source / FILE_NAME}. Take it out of that file first.")
                found.append(exclusion)
    return tuple(found)


def exclusion_in(folder: Path, source: Path | None = None) -> tuple[Exclusion, ...]:
    """None or one. `source` is where the file is, if that is another work tree."""
    lines = tuple(read_config(source or folder).exclude)
    if not lines:
        return ()
    return (Exclusion(folder.as_posix().rstrip("/") + "/", lines, ignores_case((source or folder) / FILE_NAME)),)


class Exclusions:
    """Answers for any path, on disk or not, by the files as they are when first asked about."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.at_root = exclusions_at(root)
        self._by_folder: dict[str, tuple[Exclusion, ...] | None] = {"": self.at_root}

    def covers(self, path: str) -> bool:
        holding = self._in(path.rpartition("/")[0])
        return holding is None or any(each.covers((self._root / path).as_posix()) for each in holding)

    def _in(self, folder: str) -> tuple[Exclusion, ...] | None:
        """None below a file that cannot be used, where nobody knows what is excluded."""
        holding, above = self._by_folder[""], ""
        for name in folder.split("/") if folder else ():
            above = f"{above}/{name}".removeprefix("/")
            if above not in self._by_folder:
                self._by_folder[above] = None if holding is None else self._with_own(above, holding)
            holding = self._by_folder[above]
        return holding

    def _with_own(self, folder: str, outer: tuple[Exclusion, ...]) -> tuple[Exclusion, ...] | None:
        try:
            return outer + exclusion_in(self._root / folder) if os.path.exists(self._root / folder) else outer
        except InvalidArgument:
            return None


def _covers_folder(exclusion: Exclusion, folder: Path) -> bool:
    return exclusion.covers(folder.as_posix()) or exclusion.names(folder.as_posix(), is_folder=True)


@functools.lru_cache(maxsize=256)
def _globs(lines: tuple[str, ...], ignore_case: bool) -> Globs:
    return Globs(lines, ignore_case=ignore_case)
