"""Find the package that an import path names: a folder of the project, certainly a library, or neither for sure."""

import re
from collections.abc import Iterator
from contextlib import suppress

from code_context.binding.library import words
from code_context.binding.paths import folders_up, joined, nearest_path
from code_context.binding.sources import Sources
from code_context.languages.go.manifests import GoManifest, read_go_manifest

_STANDARD_ROOTS = words(
    """C archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt
    go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime simd slices sort
    strconv strings structs sync syscall testing text time unicode unique unsafe weak"""
)
_MAJOR_VERSION = re.compile(r"[./]v\d+$")


def package_namespace(folder: str, is_external_test: bool = False) -> str:
    """The namespace of a folder's package, or of the `_test` package that may share the folder with it.

    It has no dots, so that it has no parents. No folder ends in a slash, so the two kinds never meet.
    """
    namespace = "/" + folder.replace(".", "\N{MIDDLE DOT}")
    return f"{namespace}/" if is_external_test else namespace


def folder_of_namespace(namespace: str) -> str:
    return namespace.strip("/").replace("\N{MIDDLE DOT}", ".")


def is_standard(path: str) -> bool:
    return path.partition("/")[0] in _STANDARD_ROOTS


class GoPackages:
    def __init__(self, sources: Sources, _other: object) -> None:
        self.root_name = sources.name
        self.files: dict[str, list[int]] = {}  # By folder, without tests.
        self.manifests: dict[str, GoManifest] = {}  # The readable ones, by path.
        self.modules: dict[str, list[str]] = {}  # The folders that declare each module path.
        declared = {""}
        for path, file in sources.paths.items():
            folder, _, name = path.rpartition("/")
            if name in ("go.mod", "go.work"):
                declared.add(folder)
                with suppress(ValueError):  # Status says why.
                    self.manifests[path] = read_go_manifest(sources.text(file.id))
                if path in self.manifests and (module := self.manifests[path].module):
                    self.modules.setdefault(module, []).append(folder)
            elif file.language == "go" and not name.endswith("_test.go"):
                self.files.setdefault(folder, []).append(file.id)
        self.folder_names = {folder.rpartition("/")[2] for folder in self.files}
        # A package at the top of a module whose path we could not read may be imported by any path.
        self.has_nameless = any(it in self.files and joined(it, "go.mod") not in self.manifests for it in declared)

    def folder(self, importer: str, path: str) -> str | None:
        """The folder of the project that holds the package."""
        return next((each for each in self._places(importer, path) if each in self.files), None)

    def is_library(self, importer: str, path: str) -> bool:
        """For a path that no folder was found for."""
        manifests = [manifest for _, manifest in self._manifests_over(importer)]
        for module, _ in _splits(path):
            if module in self.modules:
                return False  # Its code is generated, or is not indexed.
            if any(module in each.required for each in manifests):
                return True
        name = _MAJOR_VERSION.sub("", path).rpartition("/")[2]
        could_be_ours = self.has_nameless or not self.folder_names.isdisjoint((name, path.rpartition("/")[2]))
        return is_standard(path) or not could_be_ours

    def _manifests_over(self, importer: str) -> list[tuple[str, GoManifest]]:
        """The nearest workspace's and then the nearest module's, with their folders."""
        found: list[tuple[str, GoManifest]] = []
        for name in ("go.work", "go.mod"):
            folder = next((it for it in folders_up(importer) if joined(it, name) in self.manifests), None)
            if folder is not None:
                found.append((folder, self.manifests[joined(folder, name)]))
        return found

    def _places(self, importer: str, path: str) -> Iterator[str]:
        """Where the package may be, in the order that Go would look."""
        manifests = self._manifests_over(importer)
        if path.startswith("."):
            yield joined(importer.rpartition("/")[0], path)
        for module, rest in _splits(path):
            for home, manifest in manifests:
                if module in manifest.replacing_folders:
                    yield joined(joined(home, manifest.replacing_folders[module]), rest)
                elif forks := self.modules.get(manifest.replacing_modules.get(module, "")):
                    yield joined(nearest_path(forks, importer), rest)
            if module in self.modules:
                yield joined(nearest_path(self.modules[module], importer), rest)
        for folder in folders_up(importer):
            yield joined(folder, f"vendor/{path}")
        if not is_standard(path) and "go.mod" not in self.manifests:
            # The root may be a folder inside a module, or inside a GOPATH.
            yield from (rest for start, rest in _splits(path) if start.rpartition("/")[2] == self.root_name)


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Each way to read an import path as a module's path and a folder in it, the longest module first."""
    steps = path.split("/")
    for length in range(len(steps), 0, -1):
        yield "/".join(steps[:length]), "/".join(steps[length:])
