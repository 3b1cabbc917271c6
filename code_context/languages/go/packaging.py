"""The Go modules that a project provides and requires."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.paths import joined
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.languages.go.manifests import read_go_manifest
from code_context.languages.go.packages import GoPackages, package_namespace
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage

_MAJOR_VERSION = re.compile(r"[./]v\d+$")
_PSEUDO_VERSION = re.compile(r"v.*[-.]\d{14}-([0-9a-f]{12})(?:\+incompatible)?")


class GoPackaging(Packaging):
    family = "go"
    endings = ("go.mod", "go.work")
    shares_names = False

    def key(self, name: str) -> str:
        return _MAJOR_VERSION.sub("", name)

    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        folder, manifest = posixpath.dirname(path), read_go_manifest(texts[path])
        if manifest.module:
            yield ProvidedPackage(manifest.module, folder)
        yield from (RequiredPackage("", folder, path=each) for each in manifest.used_folders)
        yield from (RequiredPackage(name, folder, path=each) for name, each in manifest.replacing_folders.items())
        for name, version in manifest.versions.items():
            if fork := manifest.replacing_modules.get(name):
                yield RequiredPackage(fork, folder, alias=name)
            elif name not in manifest.replacing_folders:
                pseudo = _PSEUDO_VERSION.fullmatch(version)
                yield RequiredPackage(name, folder).at_revision(pseudo[1] if pseudo else version)

    def admits(self, required: RequiredPackage, provided: ProvidedPackage) -> bool:
        """A module's path holds its major version."""
        return required.name == provided.name and super().admits(required, provided)

    def module(
        self, r: Evaluator, unit: Unit, imported: e.Imported, required: RequiredPackage, provided: ProvidedPackage
    ) -> Value | None:
        start = f"{required.alias or required.name or provided.name}/"
        if not f"{imported.specifier}/".startswith(start):
            return None
        folder = joined(provided.folder, imported.specifier[len(start) :])
        is_there = folder in r.sources.cached(GoPackages).files
        return v.NamespaceValue(package_namespace(folder), r.sources.mount) if is_there else None
