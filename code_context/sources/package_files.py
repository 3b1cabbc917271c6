"""The files of an installed package, in a folder or in an archive. No link is followed, and no path leads out."""

import functools
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol, TypeVar

from code_context import cancellation, limits
from code_context.platform.files import entries_of, is_folder_entry
from code_context.sources.text import Skipped, decode, read_bytes, stamp_of

T = TypeVar("T")


class PackageFiles(Protocol):
    def stamp(self, path: str) -> int | None:
        """As `stamp_of`."""

    def is_file(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def read(self, path: str) -> bytes:
        """Raises `Skipped`."""

    def entries(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of its files, and of its folders."""


def files_at(place: Path) -> PackageFiles:
    """`place` is a real path."""
    return _Archive(place) if os.path.isfile(place) else _Folder(place)


def is_plain(path: str) -> bool:
    """Whether a path stays below where it starts."""
    return "\0" not in path and "\\" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


def walk(files: PackageFiles, folder: str, enters: Callable[[str], bool]) -> Iterator[str]:
    """The paths below a folder, in order, through the folders whose names `enters` accepts."""
    waiting = [folder]
    while waiting:
        cancellation.check()
        folder = waiting.pop()
        names, folders = files.entries(folder)
        start = f"{folder}/" if folder else ""
        yield from (start + name for name in sorted(names))
        waiting += (start + name for name in sorted(folders, reverse=True) if enters(name))


def read_record(path: str | Path, parse: Callable[[str], T]) -> T | None:
    """What a package manager noted in a file, parsed once for each state of it. None if it cannot be read."""
    stamp = stamp_of(path)
    if stamp is None:
        return None
    found: T | None = (_parsed if stamp else _parsed.__wrapped__)(str(path), stamp, parse)
    return found


@functools.lru_cache(2048)
def _parsed(path: str, _stamp: int, parse: Callable[[str], object]) -> Any:
    try:
        return parse(decode(read_bytes(Path(path), limits.PACKAGE_FILE_BYTES)))
    except (Skipped, ValueError, SyntaxError, RecursionError):
        return None


def names_in(folder: str | Path) -> list[str]:
    """Sorted, and none if it cannot be listed."""
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208 - only the names are wanted.
    except (OSError, ValueError):
        return []


def _within_the_limit(data: bytes) -> bytes:
    if len(data) > limits.PACKAGE_FILE_BYTES:
        raise Skipped(f"larger than {limits.PACKAGE_FILE_BYTES >> 20} MB")
    return data


class _Folder:
    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)

    def stamp(self, path: str) -> int | None:
        return stamp_of(f"{self._folder}/{path}")

    def is_file(self, path: str) -> bool:
        return stat.S_ISREG(self._mode(path))

    def is_folder(self, path: str) -> bool:
        return stat.S_ISDIR(self._mode(path))

    def read(self, path: str) -> bytes:
        return _within_the_limit(read_bytes(Path(self._folder, path), head=limits.PACKAGE_FILE_BYTES + 1))

    def entries(self, folder: str) -> tuple[list[str], list[str]]:
        place = Path(self._folder, folder)
        try:
            if os.path.realpath(place) != str(place):
                return [], []
            entries = [each for each in entries_of(place).values() if each.name.isprintable()]
        except OSError:
            return [], []
        return (
            [each.name for each in entries if each.is_file(follow_symlinks=False)],
            [each.name for each in entries if is_folder_entry(each)],
        )

    def _mode(self, path: str) -> int:
        try:
            return os.lstat(f"{self._folder}/{path}").st_mode
        except (OSError, ValueError):
            return 0


class _Archive:
    def __init__(self, path: Path) -> None:
        self._path, self._stamp = path, stamp_of(path)
        self._tree = (_tree_of if self._stamp else _tree_of.__wrapped__)(path, self._stamp)

    def stamp(self, path: str) -> int | None:
        return self._stamp if self.is_file(path) else None

    def is_file(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return folder in self._tree and name in self._tree[folder][0]

    def is_folder(self, path: str) -> bool:
        return path in self._tree

    def read(self, path: str) -> bytes:
        try:
            with self._opened.open(path) as file:
                return _within_the_limit(file.read(limits.PACKAGE_FILE_BYTES + 1))
        except (OSError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Skipped("unreadable: the archive is damaged") from error

    def entries(self, folder: str) -> tuple[list[str], list[str]]:
        names, folders = self._tree.get(folder, ((), ()))
        return list(names), list(folders)

    @functools.cached_property
    def _opened(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self._path)


@functools.lru_cache(256)
def _tree_of(path: Path, _stamp: int | None) -> dict[str, tuple[set[str], set[str]]]:
    """For each folder of an archive, its files and its folders."""
    try:
        with zipfile.ZipFile(path) as archive:
            paths = list(filter(is_plain, archive.namelist()))
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return {}
    tree: dict[str, tuple[set[str], set[str]]] = {}
    for each in paths:
        folder, _, name = each.rpartition("/")
        tree.setdefault(folder, (set(), set()))[0].add(name)
        while folder:
            folder, _, name = folder.rpartition("/")
            tree.setdefault(folder, (set(), set()))[1].add(name)
    return tree
