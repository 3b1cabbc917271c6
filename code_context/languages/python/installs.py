"""Python's installed distributions, and which of their files an import means."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.languages.installs import InstalledPackage, Installs, PackageFile, Site
from code_context.languages.python import environments
from code_context.languages.python.environments import Distribution, Environment, canonical, first_name

_MARKS_A_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "manage.py")
_STUB_ENDINGS = ("/__init__.pyi", ".pyi")
_SOURCE_ENDINGS = ("/__init__.py", ".py")
_IN_AN_ENVIRONMENT = re.compile(r".*(?:^|/)(?:site|dist)-packages/")
# How far above the project's folder an environment may be, as a workspace's is.
_FOLDERS_ABOVE = 2
_MOST_ENTRIES = 8


def _is_source(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


class _Search:
    """One environment, for one question."""

    def __init__(self, environment: Environment, root: Path, is_in_store: bool) -> None:
        self._environment, self._root, self._is_in_store = environment, root, is_in_store
        self._packages: dict[Distribution, InstalledPackage] = {}

    def named(self, name: str) -> list[InstalledPackage]:
        editable = [it for it in self._editable if canonical(it.name) == canonical(name)]
        return list(map(self._package, [*self._environment.by_name.get(canonical(name), ()), *editable]))

    def providing(self, first: str) -> list[InstalledPackage]:
        found = self._environment.by_first_name.get(first)
        return list(map(self._package, found or (it for it in self._editable if first in map(first_name, it.parts))))

    def file(self, path: str) -> PackageFile | None:
        return next((PackageFile(it, path) for it in self.providing(first_name(path)) if it.holds(path)), None)

    def module(self, path: str, *, stubs: bool = True) -> PackageFile | None:
        """As type checkers do, a package of stubs comes first, then stubs beside the source."""
        first, slash, rest = path.partition("/")
        paths = [path + ending for ending in _SOURCE_ENDINGS]
        if stubs:
            stems = (f"{first}-stubs{slash}{rest}", path)
            paths[:0] = [stem + ending for stem in stems for ending in _STUB_ENDINGS]
        return next(filter(None, map(self.file, paths)), None)

    @cached_property
    def _editable(self) -> list[Distribution]:
        """Those in the project are its own code."""
        return [it for it in self._environment.editable() if not it.folder.is_relative_to(self._root)]

    def _package(self, found: Distribution) -> InstalledPackage:
        if found not in self._packages:
            is_in_store = self._is_in_store and found.folder == self._environment.folder
            name, version, folder, parts, _ = found.as_it_is_now()
            self._packages[found] = InstalledPackage("python", name, version, folder, _is_source, parts, is_in_store)
        return self._packages[found]

    def has(self, package: InstalledPackage) -> bool:
        return package in self._packages.values()


class PythonInstalls(Installs):
    family = "python"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._by_environment: dict[Path, _Search] = {}
        self._modules: dict[tuple[_Search, str], PackageFile | None] = {}

    @property
    def exists(self) -> bool:
        return bool(self._folders)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        """A distribution's name, or else what it is imported as. Its stubs come with it."""
        for search in self._all():
            own = search.named(name) or search.providing(name.partition(".")[0])
            tops = {first_name(part) for each in own for part in each.parts}
            stubs = [it for top in sorted(tops) for it in search.providing(top) if f"{top}-stubs" in it.parts]
            yield from dict.fromkeys([*(it for it in own if it not in stubs), *stubs])

    def at_frame(self, path: str) -> PackageFile | None:
        match = _IN_AN_ENVIRONMENT.match(path)
        return next(filter(None, (it.file(path[match.end() :]) for it in self._all())), None) if match else None

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        holder, dotted = self.site.package_of(unit.id), imported.specifier.lstrip(".")
        dots = len(imported.specifier) - len(dotted)
        if imported.form != "written" or (dots and not holder):
            return None
        first = dotted.partition(".")[0]
        if not dots and (first in sys.stdlib_module_names or first == "typing_extensions"):
            return v.library_module(dotted, ".")
        names = dotted.split(".") if dotted else []
        if dots:
            top, *folders = unit.path.split("/")[:-dots] or [""]
            names = [top.removesuffix("-stubs"), *folders, *names]
        search, path = self._seen_from(unit, holder), "/".join(names)
        if search is None:
            return None
        if (search, path) not in self._modules:
            self._modules[search, path] = search.module(path)
        if (found := self._modules[search, path]) and (module := self.module_of(r, *found)):
            return module
        # A namespace package has no file, and a compiled module no source.
        return None if dots else v.library_module(dotted, ".", is_standard=False)

    def module_named(self, r: Evaluator, names: Sequence[str]) -> Value | None:
        found = next(filter(None, (search.module("/".join(names)) for search in self._all())), None)
        return found and self.module_of(r, *found)

    def entries(self, r: Evaluator, package: InstalledPackage) -> Sequence[Value]:
        paths = (path for part in package.parts for path in (part, f"{part}/__init__.pyi", f"{part}/__init__.py"))
        public = [it for it in paths if not it.startswith("_") and package.holds(it)][:_MOST_ENTRIES]
        return list(filter(None, (self.module_of(r, package, it) for it in public)))

    def implementation(self, stub: PackageFile) -> PackageFile | None:
        search = next((it for it in self._by_environment.values() if it.has(stub.package)), None)
        if search is None or not stub.path.endswith(".pyi"):
            return None
        return search.module(re.sub(r"-stubs(?=/)|(?:/__init__)?\.pyi$", "", stub.path), stubs=False)

    def _seen_from(self, unit: Unit, holder: InstalledPackage | None) -> _Search | None:
        if holder:
            return next((it for it in self._by_environment.values() if it.has(holder)), None)
        place = f"{self.site.root.as_posix()}/{unit.path}"
        around = (it for folder, it in reversed(self._folders.items()) if place.startswith(folder))
        # A script outside all of them is most likely run in the first.
        return self._search(next(around, None) or next(iter(self._folders.values())))

    def _all(self) -> Iterator[_Search]:
        return map(self._search, dict.fromkeys(self._folders.values()))

    def _search(self, folder: Path) -> _Search:
        if folder not in self._by_environment:
            is_outside = not folder.is_relative_to(self.site.root)
            is_in_store = is_outside and any(map(folder.is_relative_to, self._stored.stores))
            self._by_environment[folder] = _Search(environments.environment_at(folder), self.site.root, is_in_store)
        return self._by_environment[folder]

    @cached_property
    def _stored(self) -> environments.StoredEnvironments:
        return environments.StoredEnvironments()

    @cached_property
    def _folders(self) -> dict[str, Path]:
        """The `site-packages` of each folder that has one, the outermost first. A key ends in a slash."""
        root, found = self.site.root, dict[str, Path]()
        for folder in dict.fromkeys([root, *self.folders_with(*_MARKS_A_PROJECT)]):
            if packages := environments.environment_in(folder) or self._stored.of(folder):
                found[f"{folder.as_posix()}/"] = packages
        for inner in [root, *root.parents][:_FOLDERS_ABOVE]:
            if found or os.path.exists(inner / ".git"):
                break
            if os.path.exists(inner.parent / "pyproject.toml") and (
                packages := environments.environment_in(inner.parent)
            ):
                found[f"{root.as_posix()}/"] = packages
        return found
