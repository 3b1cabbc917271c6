"""The packages that `.dart_tool/package_config.json` leads to: those in pub's cache, Flutter's, and others on disk."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.paths import joined
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.listings import Register
from code_context.languages.dart.libraries import WANTED
from code_context.languages.dart.packages import PUBSPEC, name_in, package_uri
from code_context.languages.installs import InstalledPackage, Installs, PackageFile, Site, folder_from, real
from code_context.languages.javascript.manifests import read_json, strings, table
from code_context.sources.package_files import read_record

_VERSION = re.compile(r"""^version:[ \t]*["']?(\w[\w.+-]*)""", re.MULTILINE)
_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")
_IN_A_PACKAGE = re.compile(r"(?:.*/)?(?P<name>\w+)(?:-\d[^/]*|-[0-9a-f]{40})?/(?P<path>lib/.*)")
# A declaration starts at the margin, and its name stands before any bracket or sign that opens its contents.
_TOP_LEVEL = re.compile(r"^(?!import\b|export\b|part\b)[A-Za-z_$(][^;={]{0,400}", re.MULTILINE)
_WORD = re.compile(r"[A-Za-z$][\w$]*")
_PASSED_ON = re.compile(r"^(?:export|part)\s+r?['\"][^;]{0,2000}", re.MULTILINE)
_URI = re.compile(r"['\"]([^'\"\n]+\.dart)['\"]")
_EXTENSION = re.compile(r"^extension\b(?! type\b).*\n(?:[ \t].*\n|\n)*", re.MULTILINE)
_MEMBER = re.compile(r"^  [A-Za-z(][^;={]{0,200}", re.MULTILINE)


def _read_config(text: str) -> dict[str, str]:
    """Each package's folder, which is absolute or starts from `.dart_tool`."""
    listed = read_json(text).get("packages")
    packages = map(table, listed if isinstance(listed, list) else ())
    pairs = ((name, uri) for it in packages for name in strings(it.get("name")) for uri in strings(it.get("rootUri")))
    folders = {name: _DRIVE.sub("", unquote(uri.removeprefix("file://"))) for name, uri in pairs}
    return {name: folder for name, folder in folders.items() if "\0" not in folder and not folder.startswith("//")}


def _name_and_version(pubspec: str) -> tuple[str, str]:
    """The packages of Flutter's SDK have no version."""
    version = _VERSION.search(pubspec)
    return name_in(pubspec), version[1] if version else "0.0.0"


def _offered(text: str) -> Iterable[str]:
    """The names that a file may declare, and the URIs of its parts and exports, which alone hold a dot."""
    names = (word for head in _TOP_LEVEL.findall(text) for word in _WORD.findall(head))
    return (*names, *(uri for directive in _PASSED_ON.findall(text) for uri in _URI.findall(directive)))


def _extension_members(text: str) -> Iterable[str]:
    heads = (head for body in _EXTENSION.findall(text.replace("\r", "")) for head in _MEMBER.findall(body))
    return (word for head in heads for word in _WORD.findall(head))


def _is_source(path: str) -> bool:
    return path.startswith("lib/") and path.endswith(".dart")


class PubInstalls(Installs):
    family = "dart"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._packages: dict[tuple[Path, str], InstalledPackage | None] = {}
        self._config_of: dict[InstalledPackage, Path] = {}
        self._names: dict[PackageFile, set[str]] = {}
        self._notes: dict[PackageFile, tuple[frozenset[str], list[PackageFile]]] = {}

    @property
    def exists(self) -> bool:
        return bool(self._configs)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        return filter(None, (self._package(config, name.lower()) for config in self._configs))

    def at_frame(self, path: str) -> PackageFile | None:
        match = _IN_A_PACKAGE.fullmatch(path)
        files = [PackageFile(it, match["path"]) for it in self.named(match["name"], None)] if match else []
        return next((each for each in files if each.package.holds(each.path)), None)

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        uri, _, wanted = imported.specifier.partition(WANTED)
        holder = self.site.package_of(unit.id)
        if imported.form == "module":  # A part that names its library, which is then the package's main one.
            return self.module_of(r, holder, f"lib/{holder.name}.dart") if holder else None
        file = self._file(uri, PackageFile(holder, unit.path) if holder else self._config_around(unit.folder))
        if file is None:
            return v.library_module(uri.removesuffix(".dart"), "/") if holder and ":" in uri else None
        if wanted and self.site.enter(file.package) and wanted not in self._names_in(file):
            return v.NULL if holder else v.library_module(file.package.name, "/")
        return self.module_of(r, *file)

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        """The extensions of the packages that a file imports."""
        if register != "extension" or here not in r.sources.files:
            return ()
        unit = r.unit(here)
        uris = filter(None, (package_uri(each.text) for each in unit.imports))
        config = self._config_of.get(holder) if (holder := self.site.package_of(here)) else None
        config = config or self._config_around(unit.folder)
        packages = filter(None, (self._package(config, it) for it in dict.fromkeys(uri.package for uri in uris)))
        return [file for it in packages for file in self.files_noting(it, _extension_members).get(name, ())]

    def entries(self, r: Evaluator, package: InstalledPackage) -> Sequence[Value]:
        main = self.module_of(r, package, f"lib/{package.name}.dart")
        return [main] if main else []

    def _file(self, uri: str, source: PackageFile | Path | None) -> PackageFile | None:
        """What a URI means in an installed file, or in the project's files that have this configuration."""
        if in_package := package_uri(uri):
            config = self._config_of[source.package] if isinstance(source, PackageFile) else source
            package, path = self._package(config, in_package.package), in_package.path
        elif isinstance(source, PackageFile) and ":" not in uri:
            package, path = source.package, joined(source.path.rpartition("/")[0], uri)
        else:
            return None
        return PackageFile(package, path) if package and package.holds(path) else None

    def _names_in(self, start: PackageFile) -> set[str]:
        """All that a file may offer, itself or through others."""
        if start not in self._names:
            names, seen, waiting = set[str](), {start}, [start]
            for file in waiting:  # It grows.
                own, others = self._noted_in(file)
                names |= own
                waiting += [each for each in others if each not in seen]
                seen.update(others)
            self._names[start] = names
        return self._names[start]

    def _noted_in(self, file: PackageFile) -> tuple[frozenset[str], list[PackageFile]]:
        if file not in self._notes:
            noted = self.noted(*file, _offered)
            self._notes[file] = noted, list(filter(None, {self._file(it, file) for it in noted if "." in it}))
        return self._notes[file]

    def _config_around(self, folder: str) -> Path | None:
        """The packages of a workspace share the one at its root."""
        place = self.site.root / folder
        return next((each for each in (place, *place.parents) if each in self._configs), None)

    def _package(self, config: Path | None, name: str) -> InstalledPackage | None:
        if config is None or name not in self._configs[config]:
            return None
        if (config, name) not in self._packages:
            package = self._packages[config, name] = self._at(real(config / ".dart_tool" / self._configs[config][name]))
            if package and package.name == name:
                self._config_of[package] = config
            else:
                self._packages[config, name] = None
        return self._packages[config, name]

    def _at(self, folder: Path) -> InstalledPackage | None:
        """A repository can write any folder into its configuration, so that must be a package of the right name."""
        described = read_record(folder / PUBSPEC, _name_and_version)
        is_indexed = self.site.root.is_relative_to(folder) or (
            folder.is_relative_to(self.site.root)
            and (folder / PUBSPEC).relative_to(self.site.root).as_posix() in self.site.sources.paths
        )
        if described is None or is_indexed:
            return None
        is_in_store = any(map(folder.is_relative_to, _stores()))
        return InstalledPackage(self.family, *described, folder, _is_source, ("lib",), is_in_store)

    @cached_property
    def _configs(self) -> dict[Path, dict[str, str]]:
        """By the folder that holds `.dart_tool`."""
        read = (
            (it, read_record(it / ".dart_tool/package_config.json", _read_config)) for it in self.folders_with(PUBSPEC)
        )
        return {folder: packages for folder, packages in read if packages}


def _stores() -> Iterator[Path]:
    home = Path.home()
    yield from folder_from("PUB_CACHE", home / ".pub-cache", Path(os.environ.get("LOCALAPPDATA", home)) / "Pub/Cache")
    yield from folder_from("FLUTTER_ROOT")
