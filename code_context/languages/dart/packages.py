"""The pub packages in a project, and the file that a URI means."""

import posixpath
import re
from typing import NamedTuple

from code_context.binding.paths import folders_up, joined, nearest_first
from code_context.binding.sources import Sources
from code_context.languages.javascript.manifests import Document, read_yaml, strings, table

PUBSPEC = "pubspec.yaml"

# Read without the rest, so that a pubspec that is half edited still names its package.
_NAME = re.compile(r"""^name:[ \t]*["']?(\w+)""", re.MULTILINE)
_UNPUBLISHED = re.compile(r"""^publish_to:[ \t]*["']?none\b""", re.MULTILINE)
_SECTIONS = ("dependencies", "dev_dependencies", "dependency_overrides")


class PackageUri(NamedTuple):
    package: str
    path: str  # From the package's folder.


def package_uri(uri: str) -> PackageUri | None:
    if not uri.startswith("package:"):
        return None
    package, _, path = uri.removeprefix("package:").partition("/")
    return PackageUri(package, joined("lib", path))


def name_in(pubspec: str) -> str:
    match = _NAME.search(pubspec)
    return match[1] if match else ""


def requirements(pubspec: Document) -> dict[str, object]:
    """A version, or a table that says where the package comes from. An override takes the place of either."""
    return {name: wanted for section in _SECTIONS for name, wanted in table(pubspec.get(section)).items()}


class PubPackages:
    def __init__(self, sources: Sources, _earlier: object) -> None:
        self._paths = sources.paths
        pubspecs = ((path, file) for path, file in sources.paths.items() if posixpath.basename(path) == PUBSPEC)
        self._texts = {posixpath.dirname(path): sources.text(file.id) for path, file in pubspecs}
        self._folders: dict[str, list[str]] = {}
        for folder, text in self._texts.items():
            self._folders.setdefault(name_in(text), []).append(folder)
        self._taken_from_disk: dict[str, dict[str, str]] = {}

    def path_of(self, uri: PackageUri, folder: str) -> str | None:
        """The path that it means in a folder of the project, though no file may be there. None for a library's."""
        own = self._package_around(folder)
        named = self._folders.get(uri.package, [])
        if own in named:
            return joined(own, uri.path)
        if own is not None and (linked := self._path_dependencies(own).get(uri.package)) is not None:
            return joined(linked, uri.path) if linked in self._texts else None
        if own is None or own in self._folders.get("", ()):  # With no name to go by, the package may be this one.
            named = [*named, *folders_up(folder)]
        present = [path for each in named if (path := joined(each, uri.path)) in self._paths]
        return nearest_first(present, folder)[0] if present else None

    def can_be_imported(self, path: str) -> bool:
        """Whether other packages can use a file. They see only `lib`, and nobody depends on an application."""
        own = self._package_around(posixpath.dirname(path))
        if own is None:
            return True
        is_application = _UNPUBLISHED.search(self._texts[own]) and joined(own, "lib/main.dart") in self._paths
        return path.startswith(f"{joined(own, 'lib')}/") and not is_application

    def _package_around(self, folder: str) -> str | None:
        return next((each for each in folders_up(folder) if each in self._texts), None)

    def _path_dependencies(self, folder: str) -> dict[str, str]:
        if folder not in self._taken_from_disk:
            try:
                required = requirements(read_yaml(self._texts[folder]))
            except (ValueError, RecursionError):
                required = {}
            paths = ((name, path) for name, wanted in required.items() for path in strings(table(wanted).get("path")))
            self._taken_from_disk[folder] = {name: joined(folder, path) for name, path in paths}
        return self._taken_from_disk[folder]
