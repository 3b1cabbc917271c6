"""Where a family of languages has its libraries installed. It is found by reading files, never by running anything."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from code_context import cancellation
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.paths import joined
from code_context.binding.sources import Sources
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.listings import Register
from code_context.sources import reasons
from code_context.sources.package_files import PackageFiles, files_at, is_plain, walk
from code_context.sources.text import Skipped

# They come from files that anyone can write, and go into replies and ids.
_NAME = re.compile(r"[\w@][\w@./+~-]{0,200}")
_VERSION = re.compile(r"\w[\w.+!~-]{0,100}")


@dataclass(frozen=True)
class InstalledPackage:
    """It lasts for one question."""

    family: str
    name: str
    version: str
    folder: Path  # A real path, where its files' paths start. It may be an archive.
    is_source: Callable[[str], bool] = field(compare=False)  # Of a path. Nothing else in it is ever served.
    parts: tuple[str, ...] = ("",)  # Its own files and folders, if other packages share the folder.
    # Whether it lies where a package manager keeps them for this user, a place that no repository can choose.
    is_in_store: bool = False

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def is_well_named(self) -> bool:
        return bool(_NAME.fullmatch(self.name) and _VERSION.fullmatch(self.version))

    @cached_property
    def files(self) -> PackageFiles:
        return files_at(self.folder)

    def owns(self, path: str) -> bool:
        """Whether a file at this path would be one of its sources."""
        return self.is_source(path) and self._is_in_a_part(path) and _is_harmless(path)

    def holds(self, path: str) -> bool:
        return self.owns(path) and self.files.is_file(path)

    def paths(self, folder: str = "") -> Iterator[str]:
        """Its sources, at any depth below a folder."""
        starts = [folder] if self._is_in_a_part(folder) else [it for it in self.parts if _is_under(it, folder)]
        for start in starts:
            found = [start] if self.files.is_file(start) else walk(self.files, start, _is_its_folder)
            yield from filter(self.owns, found)

    def entries(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of a folder's files, and of its folders."""
        if folder not in self._listings:
            files, folders = self.files.entries(folder) if not folder or is_plain(folder) else ([], [])
            self._listings[folder] = sorted(files), sorted(folders)
        return self._listings[folder]

    @cached_property
    def _listings(self) -> dict[str, tuple[list[str], list[str]]]:
        return {}

    def _is_in_a_part(self, path: str) -> bool:
        return any(_is_under(path, part) for part in self.parts)


def _is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


@lru_cache(4096)
def _is_harmless(path: str) -> bool:
    *folders, name = path.split("/")
    return is_plain(path) and all(map(_is_its_folder, folders)) and reasons.for_file_name(name) is None


def _is_its_folder(name: str) -> bool:
    return not name.startswith(".") and reasons.for_folder_name(name, has_git=False) is None


class PackageFile(NamedTuple):
    package: InstalledPackage
    path: str


# Given a file's text, the names that it may declare. It is a quick look that spares parsing the other files.
Notes = Callable[[str], Iterable[str]]


class Site(Protocol):
    """A project, as far as finding its libraries needs it."""

    root: Path
    sources: Sources

    def enter(self, package: InstalledPackage) -> Sources | None:
        """None if it may not be read."""

    def package_of(self, file_id: int) -> InstalledPackage | None:
        """None for a file of the project."""


class Installs(ABC):
    """It lasts for one question, so that an upgrade is seen by the next."""

    family: ClassVar[str]

    def __init__(self, site: Site) -> None:
        self.site = site
        self._noting: dict[tuple[InstalledPackage, Notes, str | None], dict[str, list[PackageFile]]] = {}

    @property
    @abstractmethod
    def exists(self) -> bool:
        """Whether anything may be installed. Most questions ask only this."""

    @abstractmethod
    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        """The packages that a user means by a name. `version` says to look further, for one that a package brought."""

    @abstractmethod
    def at_frame(self, path: str) -> PackageFile | None:
        """The file that a path from a stack trace means, though it may be from another machine."""

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        """What an import means, in a file of the project or of a package. None leaves it to the project's rules."""
        return None

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        """The files that may list something under a key, as the file or the mount `here` sees it."""
        return ()

    def module_named(self, r: Evaluator, names: Sequence[str]) -> Value | None:
        """The module or namespace that a user means by the first parts of a qualified name."""
        return None

    def entries(self, r: Evaluator, package: InstalledPackage) -> Sequence[Value]:
        """The modules that importing a package by its name gives."""
        return ()

    def implementation(self, stub: PackageFile) -> PackageFile | None:
        """The source that a file of declarations describes, if that says more."""
        return None

    def module_of(self, r: Evaluator, package: InstalledPackage, path: str) -> v.ModuleValue | None:
        sources = self.site.enter(package)
        file = sources.paths.get(path) if sources else None
        return v.ModuleValue(r.unit(file.id).root) if file else None

    def noted(self, package: InstalledPackage, path: str, notes: Notes) -> frozenset[str]:
        """The names in one file. They are kept for as long as it stays the same."""
        stamp = package.files.stamp(path) if self.site.enter(package) else None
        if stamp is None:
            return frozenset()
        return (_noted if stamp else _noted.__wrapped__)(package.folder, path, stamp, notes)

    def files_noting(
        self, package: InstalledPackage, notes: Notes, folder: str | None = None
    ) -> dict[str, list[PackageFile]]:
        """By name, of the files that stand directly in a folder, or else of all."""
        if (package, notes, folder) not in self._noting:
            found = self._noting[package, notes, folder] = {}
            paths = package.paths() if folder is None else (joined(folder, it) for it in package.entries(folder)[0])
            for path in filter(package.owns, paths):
                for name in self.noted(package, path, notes):
                    found.setdefault(name, []).append(PackageFile(package, path))
        return self._noting[package, notes, folder]

    def folders_with(self, *names: str) -> list[Path]:
        """The project's folders that hold a file of one of these names, the outermost first."""
        by_name = self.site.sources.cached(_folders_by_file_name)
        folders = {folder for name in names for folder in by_name.get(name, ())}
        return [self.site.root / each for each in sorted(folders, key=lambda it: (it.count("/"), it))]


def _folders_by_file_name(sources: Sources, _earlier: object) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path, file in sources.paths.items():
        if file.role not in ("vendored", "test", "translation"):
            folder, _, name = path.rpartition("/")
            found.setdefault(name, []).append(folder)
    return found


@lru_cache(4096)
def _noted(folder: Path, path: str, _stamp: int, notes: Notes) -> frozenset[str]:
    cancellation.check()
    try:
        return frozenset(map(sys.intern, notes(files_at(folder).read(path).decode(errors="replace"))))
    except Skipped:
        return frozenset()


def is_real_folder(path: Path) -> bool:
    """Whether it is a folder that is reached through no link."""
    return os.path.isdir(path) and real(path) == path


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def folder_from(variable: str, *usual: Path) -> list[Path]:
    """Where a package manager keeps things: as the daemon's environment says, or else in the usual places."""
    named = os.environ.get(variable)
    return [real(each) for each in ([Path(named)] if named else usual) if os.path.isdir(each)]
