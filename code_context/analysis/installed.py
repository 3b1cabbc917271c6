"""A project's installed dependencies: which packages there are, which of them may be read, and what imports mean."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from code_context import limits
from code_context.analysis.package_sources import PackageSources
from code_context.analysis.project_sources import ProjectSources
from code_context.binding.interface import Evaluator
from code_context.binding.sources import Sources, mount_of
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.errors import CodeContextError, Forbidden
from code_context.facts import expressions as e
from code_context.facts.listings import Register, key_of
from code_context.indexing import roots
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import LANGUAGES
from code_context.languages.installs import InstalledPackage, Installs, PackageFile, real
from code_context.settings import Settings
from code_context.sources import reasons
from code_context.sources.exclusions import Exclusions

_INSTALLS = {each.installs.family: each.installs for each in LANGUAGES.values() if each.installs}
_IsAllowed = Callable[[str], bool]


class Libraries:
    """The `Site` of a project, and its `Beyond`. It lasts for one question, and reads nothing until it is asked."""

    def __init__(self, snapshot: Snapshot, sources: Sources | None = None) -> None:
        """`sources` are the project's, if they are mounted."""
        self.root = snapshot.project.root
        self.sources: Sources = sources or ProjectSources(snapshot.index)
        self.refused: dict[str, str] = {}  # Why a package that was met may not be read, by its label.
        self._project = snapshot.project
        self._installs: dict[str, Installs] = {}
        self._entered: dict[InstalledPackage, PackageSources | None] = {}
        self._linked: dict[Path, _IsAllowed] = {}
        self._mounted: dict[int, PackageSources] = {}

    def installs(self, family: str) -> Installs | None:
        """None if nothing is installed for it."""
        if family in _INSTALLS and family not in self._installs:
            self._installs[family] = _INSTALLS[family](self)
        found = self._installs.get(family)
        return found if found and found.exists else None

    def all_installs(self) -> Iterator[Installs]:
        families = self.sources.cached(_families)
        return filter(None, (self.installs(family) for family in _INSTALLS if family in families))

    def named(self, name: str, version: str | None = None) -> list[PackageSources]:
        """One copy of each version."""
        found = (it for installs in self.all_installs() for it in installs.named(name, version))
        entered = filter(None, (self.enter(it) for it in found if version in (None, it.version)))
        by_label: dict[str, PackageSources] = {}
        for each in entered:
            by_label.setdefault(each.package.label, each)
        return list(by_label.values())

    def at_frame(self, path: str) -> tuple[PackageSources, str] | None:
        """A package, and the path in it."""
        for found in filter(None, (installs.at_frame(path) for installs in self.all_installs())):
            if (sources := self.enter(found.package)) and found.package.holds(found.path):
                return sources, found.path
        return None

    def at_path(self, path: str) -> tuple[PackageSources, str] | None:
        """As `at_frame`, for a path on this machine, which may start in the project's folder."""
        if "\0" in path:
            return None
        whole = real(self.root / path)
        found = self.at_frame(whole.as_posix())
        return found if found and found[0].package.folder / found[1] == whole else None

    def unread(self) -> list[str]:
        """What was wanted for this question and could not be read, for a reply's `unsearched`."""
        found = [f"{label} ({why})" for label, why in self.refused.items()]
        for each in self._mounted.values():
            found += [f"{path} of {each.package.label} ({why})" for path, why in each.skipped.items()]
        if late := [each.package.name for each in self._mounted.values() if each.late]:
            found.insert(0, f"parts of {', '.join(late[:3])} (still to be parsed; ask again to resolve more)")
        return found[:3]

    # As a `Site`

    def enter(self, package: InstalledPackage) -> PackageSources | None:
        if package not in self._entered:
            sources = self._open(package)
            self._entered[package] = sources and self._mounted.setdefault(sources.mount, sources)
        return self._entered[package]

    def package_of(self, file_id: int) -> InstalledPackage | None:
        sources = self._mounted.get(mount_of(file_id))
        return sources.package if sources else None

    # As a `Beyond`

    def reaches(self, family: str) -> bool:
        return self.installs(family) is not None

    def sources_at(self, mount: int) -> PackageSources | None:
        return self._mounted.get(mount)

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        installs = self.installs(r.rules(unit).family) if self._is_ours(unit.id) else None
        return installs.module(r, unit, imported) if installs else None

    def listed_under(self, r: Evaluator, here: int, register: Register, name: str, family: str) -> Mapping[int, bytes]:
        installs = self.installs(family) if self._is_ours(here) else None
        by_package: dict[InstalledPackage, list[str]] = {}
        files: list[PackageFile] = list(installs.listing(r, here, register, name)) if installs else []
        for package, path in (it for it in files if not self._is_indexed(it)):
            by_package.setdefault(package, []).append(path)
        rows: dict[int, bytes] = {}
        for package, paths in by_package.items():
            if sources := self.enter(package):
                rows |= sources.listed_in(paths, key_of(register, name))
        return rows

    def _is_indexed(self, file: PackageFile) -> bool:
        """A `vendor` folder that is committed is read as a part of the project."""
        place = f"{file.package.folder.as_posix()}/{file.path}"
        return place.removeprefix(f"{self.root.as_posix()}/") in self.sources.paths

    def _is_ours(self, file_id: int) -> bool:
        return mount_of(file_id) == self.sources.mount or mount_of(file_id) in self._mounted

    def _open(self, package: InstalledPackage) -> PackageSources | None:
        if not package.is_well_named:
            return None
        try:
            is_allowed = self._admit(package)
        except CodeContextError as error:
            self.refused[package.label] = str(error)
            return None
        return PackageSources(package, self._project.packages, is_allowed, lambda: self._deadline)

    @cached_property
    def _deadline(self) -> float:
        """Counted from the first file that has to be parsed."""
        return time.monotonic() + limits.LIBRARY_WAIT_SECONDS

    def _admit(self, package: InstalledPackage) -> _IsAllowed:
        """Which of its files may be read. A repository can put a link anywhere, so this goes by the real folder."""
        folder, settings = package.folder, self._project.settings
        if f"{folder}{os.sep}".startswith(f"{self.root}{os.sep}"):
            exclusions, start = self._exclusions, f"{folder.as_posix()}/"[len(self.root.as_posix()) + 1 :]
            if reasons.is_secret(f"{start}any") or folder.is_relative_to(settings.home):
                raise Forbidden(reasons.SECRET)
            if start and exclusions.covers(f"{start}any"):
                raise Forbidden(reasons.EXCLUDED)
            return lambda path: not exclusions.covers(start + path)
        if settings.projects_root and not folder.is_relative_to(settings.projects_root):
            raise Forbidden("installed outside CODE_CONTEXT_PROJECTS_ROOT")
        if package.is_in_store:
            return lambda _: True
        if folder not in self._linked:
            self._linked[folder] = _as_a_project(folder, settings)
        return self._linked[folder]

    @cached_property
    def _exclusions(self) -> Exclusions:
        return Exclusions(self.root)


def _as_a_project(folder: Path, settings: Settings) -> _IsAllowed:
    """A package that a link leads to is read only as far as it could be if it were registered."""
    try:
        roots.check_root(folder, settings)
        exclusions = Exclusions(folder)
    except CodeContextError:
        raise Forbidden("installed in a folder that cannot be a project") from None
    return lambda path: not exclusions.covers(path)


def _families(sources: Sources, _earlier: object) -> set[str]:
    languages = {file.language for file in sources.files.values()}
    return {LANGUAGES[each].rules.family for each in languages if each in LANGUAGES}
