"""The modules that `go.mod` requires: in `vendor`, in the module cache, or in a folder that replaces them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.listings import Register
from code_context.languages.go.manifests import GoManifest, read_go_manifest
from code_context.languages.go.packages import folder_of_namespace, is_standard, package_namespace
from code_context.languages.installs import (
    InstalledPackage,
    Installs,
    PackageFile,
    Site,
    folder_from,
    is_real_folder,
    real,
)
from code_context.sources.package_files import is_plain, read_record

_MAJOR_VERSION = re.compile(r"[./]v\d+$")
_IN_A_STORE = re.compile(r".*(?:^|/)(?:pkg/mod|vendor)/")
# The names in a declaration at the top of a file, or in a group of them; and a method's receiver.
_DECLARED = re.compile(r"^(?:(?:func|type|var|const) +|\t| {2,4})(\w[\w, ]*)|^func *\(([^)]{0,200})\)", re.MULTILINE)


def _is_source(path: str) -> bool:
    return path.endswith(".go") and not path.endswith("_test.go")


def _declared_names(text: str) -> Iterable[str]:
    return re.findall(r"\w+", " ".join(map(" ".join, _DECLARED.findall(text))))


def _escaped(path: str) -> str:
    """As the cache spells it, for file systems that ignore case."""
    return re.sub(r"[A-Z]", lambda letter: f"!{letter[0].lower()}", path)


class _Module(NamedTuple):
    """One of the project's."""

    folder: Path
    manifest: GoManifest


class GoInstalls(Installs):
    family = "go"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._packages: dict[tuple[Path, str], InstalledPackage | None] = {}
        self._required_by: dict[InstalledPackage, _Module] = {}

    @cached_property
    def exists(self) -> bool:
        has_own = (it.manifest.replacing_folders or os.path.isdir(it.folder / "vendor") for it in self._modules)
        return bool(self._modules and (self._caches or any(has_own)))

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        """A module's path, that of a package in it, or its last word."""
        for module in self._modules:
            shortened = {it: _MAJOR_VERSION.sub("", it) for it in module.manifest.versions}
            alike = [path for path, short in shortened.items() if f"/{short}".endswith(f"/{name}")]
            for path in [found[0]] if (found := _split(module, name)) else alike:
                yield from filter(None, [self._package(module, path)])

    def at_frame(self, path: str) -> PackageFile | None:
        """A program that was built with `-trimpath` prints the path from the module's own on."""
        start = _IN_A_STORE.match(path)
        plain = re.sub(r"@[^/]+|!([a-z])", lambda it: (it[1] or "").upper(), path[start.end() if start else 0 :])
        return next(filter(None, (self._find(module, plain) for module in self._modules)), None)

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        path, holder = imported.specifier, self.site.package_of(unit.id)
        place = self.site.root / unit.path
        around = (it for it in reversed(self._modules) if place.is_relative_to(it.folder))
        module = self._required_by.get(holder) if holder else next(around, None)
        if module and (found := self._find(module, path)):
            return self._namespace(*found)
        return v.library_module(path, "/") if is_standard(path) else None

    def entries(self, r: Evaluator, package: InstalledPackage) -> Sequence[Value]:
        return list(filter(None, [self._namespace(package, "")]))

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        holder = self.site.package_of(here)
        if holder is None or register not in ("published", "attached"):
            return ()
        namespace, _, declared = name.partition(".")
        return self.files_noting(holder, _declared_names, folder_of_namespace(namespace)).get(declared, ())

    def _namespace(self, package: InstalledPackage, folder: str) -> Value | None:
        sources = self.site.enter(package)
        is_there = sources and (not folder or (is_plain(folder) and package.files.is_folder(folder)))
        return v.NamespaceValue(package_namespace(folder), sources.mount) if sources and is_there else None

    def _find(self, module: _Module, path: str) -> PackageFile | None:
        found = _split(module, path)
        package = found and self._package(module, found[0])
        return PackageFile(package, found[1]) if found and package else None

    def _package(self, module: _Module, path: str) -> InstalledPackage | None:
        if (module.folder, path) not in self._packages:
            package = self._packages[module.folder, path] = next(self._copies(module, path), None)
            if package:
                self._required_by.setdefault(package, module)
        return self._packages[module.folder, path]

    def _copies(self, module: _Module, path: str) -> Iterator[InstalledPackage]:
        """In the order that Go would look."""
        manifest = module.manifest
        source = manifest.replacing_modules.get(path, path)
        version = manifest.replacing_versions.get(path) or manifest.versions[path]
        if not (is_plain(path) and is_plain(source) and is_plain(version)):
            return
        if path in manifest.replacing_folders:
            folder = real(module.folder / manifest.replacing_folders[path])
            described = read_record(folder / "go.mod", read_go_manifest)
            if described and described.module == path and not folder.is_relative_to(self.site.root):
                yield InstalledPackage(self.family, path, version, folder, _is_source)
            return
        vendored = module.folder / "vendor" / path
        if os.path.exists(module.folder / "vendor/modules.txt") and is_real_folder(vendored):
            yield InstalledPackage(self.family, path, version, vendored, _is_source)
        for cached in (cache / _escaped(f"{source}@{version}") for cache in self._caches):
            if is_real_folder(cached):
                yield InstalledPackage(self.family, path, version, cached, _is_source, is_in_store=True)

    @cached_property
    def _modules(self) -> list[_Module]:
        found = ((it, read_record(it / "go.mod", read_go_manifest)) for it in self.folders_with("go.mod"))
        return [_Module(folder, manifest) for folder, manifest in found if manifest and manifest.versions]

    @cached_property
    def _caches(self) -> list[Path]:
        paths = os.environ.get("GOPATH", "").split(os.pathsep)
        return folder_from("GOMODCACHE", Path(paths[0] or Path.home() / "go", "pkg/mod"))


def _split(module: _Module, path: str) -> tuple[str, str] | None:
    """The longest required module that a path starts with, and the rest."""
    names = path.split("/")
    for length in range(len(names), 0, -1):
        if (start := "/".join(names[:length])) in module.manifest.versions:
            return start, "/".join(names[length:])
    return None
