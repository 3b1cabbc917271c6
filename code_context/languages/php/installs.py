"""The packages that Composer has put in `vendor`, and the files that its autoloader would load for a name."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.paths import joined
from code_context.binding.values import Value
from code_context.facts.listings import Register
from code_context.languages.installs import InstalledPackage, Installs, PackageFile, Site, real
from code_context.languages.javascript.manifests import Document, read_json, strings, table
from code_context.sources.package_files import read_record

_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_IN_VENDOR = re.compile(r".*(?:^|/)vendor/(?P<name>[^/]+/[^/]+)/")
_MAPPED_CLASS = re.compile(r"^[ \t]*'([\w\\]+)' => \$vendorDir \. '/([^/']+/[^/']+)/([^']+)'", re.MULTILINE)
_DECLARED = re.compile(r"\b(?:function|const) +&?(\w+)")


class _Installed(NamedTuple):
    """What `installed.json` says. Namespaces are dotted, and end in a dot."""

    versions: dict[str, str]
    folders: dict[str, list[tuple[str, str]]]  # By namespace: a package, and its folder for what is below that.
    files: list[tuple[str, str]]  # Those that are always loaded, for their functions.


def _read_installed(text: str) -> _Installed:
    document, found = json.loads(text), _Installed({}, {}, [])
    listed = document.get("packages") if isinstance(document, dict) else document
    for each in map(table, listed if isinstance(listed, list) else ()):
        name, autoload = next(strings(each.get("name")), ""), table(each.get("autoload"))
        if not _NAME.fullmatch(name):
            continue
        found.versions[name] = next(strings(each.get("version")), "0").replace("/", "-")
        found.files.extend((name, joined("", path)) for path in strings(autoload.get("files")))
        for standard in ("psr-4", "psr-0"):
            for prefix, folders in table(autoload.get(standard)).items():
                parts = [it for it in prefix.split("\\") if it]
                inside = "/".join(parts) if standard == "psr-0" else ""
                places = ((name, joined(joined("", folder), inside)) for folder in strings(folders))
                found.folders.setdefault("".join(f"{it}." for it in parts), []).extend(places)
    return found


def _read_class_map(text: str) -> dict[str, tuple[str, str]]:
    return {name.replace("\\\\", "."): (package, path) for name, package, path in _MAPPED_CLASS.findall(text)}


def _functions_in(text: str) -> Iterable[str]:
    return _DECLARED.findall(text)


def _is_source(path: str) -> bool:
    return path.endswith(".php")


class ComposerInstalls(Installs):
    family = "php"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._packages: dict[tuple[Path, str], InstalledPackage | None] = {}
        self._vendor_of: dict[InstalledPackage, Path] = {}
        self._declared: dict[Path, dict[str, list[PackageFile]]] = {}

    @property
    def exists(self) -> bool:
        return bool(self._vendors)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        """With its vendor's name, or without."""
        for vendor, installed in self._vendors.items():
            alike = (it for it in installed.versions if name.lower() in (it, it.partition("/")[2]))
            yield from filter(None, (self._package(vendor, it) for it in alike))

    def at_frame(self, path: str) -> PackageFile | None:
        match = _IN_VENDOR.match(path)
        return (
            next((PackageFile(it, path[match.end() :]) for it in self.named(match["name"], None)), None)
            if match
            else None
        )

    def module_named(self, r: Evaluator, names: Sequence[str]) -> Value | None:
        return v.NamespaceValue(".".join(names))

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        if register != "published":
            return ()
        vendor = self._seen_from(here)
        for package, path in self._places(vendor, name):
            if (found := self._package(vendor, package)) and found.holds(path):
                return [PackageFile(found, path)]
        return self._functions(vendor).get(name.rpartition(".")[2], ())

    def _seen_from(self, here: int) -> Path:
        if holder := self.site.package_of(here):
            return self._vendor_of[holder]
        # One answer serves all the project's files, so the outermost `vendor` does.
        return next(iter(self._vendors))

    def _places(self, vendor: Path, name: str) -> Iterator[tuple[str, str]]:
        names, folders = name.split("."), self._vendors[vendor].folders
        for length in range(len(names) - 1, -1, -1):
            for package, folder in folders.get("".join(f"{it}." for it in names[:length]), ()):
                yield package, joined(folder, "/".join(names[length:]) + ".php")
        if mapped := (read_record(vendor / "composer/autoload_classmap.php", _read_class_map) or {}).get(name):
            yield mapped

    def _functions(self, vendor: Path) -> dict[str, list[PackageFile]]:
        if vendor not in self._declared:
            found = self._declared[vendor] = {}
            for name, path in self._vendors[vendor].files:
                if (package := self._package(vendor, name)) and package.holds(path):
                    for each in self.noted(package, path, _functions_in):
                        found.setdefault(each, []).append(PackageFile(package, path))
        return self._declared[vendor]

    def _package(self, vendor: Path, name: str) -> InstalledPackage | None:
        if (vendor, name) not in self._packages:
            version = self._vendors[vendor].versions.get(name)
            self._packages[vendor, name] = None
            if version and self._is_package(vendor / name, name):
                package = InstalledPackage(self.family, name, version, real(vendor / name), _is_source)
                self._packages[vendor, name], self._vendor_of[package] = package, vendor
        return self._packages[vendor, name]

    def _is_package(self, place: Path, name: str) -> bool:
        """A link, as a path repository makes, must lead out of the project to a package of this name."""
        folder = real(place)
        if folder == place:
            return os.path.isdir(folder)
        return not folder.is_relative_to(self.site.root) and _manifest_in(folder).get("name") == name

    @cached_property
    def _vendors(self) -> dict[Path, _Installed]:
        found = {}
        for folder in self.folders_with("composer.json"):
            vendor = folder / joined(
                "", next(strings(table(_manifest_in(folder).get("config")).get("vendor-dir")), "vendor")
            )
            if installed := read_record(vendor / "composer/installed.json", _read_installed):
                found[vendor] = installed
        return found


def _manifest_in(folder: Path) -> Document:
    return read_record(folder / "composer.json", read_json) or {}
