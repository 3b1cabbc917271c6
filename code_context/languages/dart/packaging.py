"""The pub packages that a project provides and requires."""

import posixpath
from collections.abc import Iterator, Mapping

from code_context.binding import values as v
from code_context.binding.interface import Evaluator, module_at
from code_context.binding.paths import joined
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.languages.dart.libraries import WANTED
from code_context.languages.dart.packages import PUBSPEC, package_uri, requirements
from code_context.languages.javascript.manifests import read_yaml, strings, table
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage


class PubPackaging(Packaging):
    family = "dart"
    endings = (PUBSPEC,)
    shares_names = False

    def is_manifest(self, path: str) -> bool:
        return posixpath.basename(path) == PUBSPEC

    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        folder, pubspec = posixpath.dirname(path), read_yaml(texts[path])
        if name := _text(pubspec.get("name")):
            yield ProvidedPackage(name, folder, _text(pubspec.get("version")))
        for name, wanted in requirements(pubspec).items():
            source = table(wanted)
            versions = _text(source.get("version", wanted))
            required = RequiredPackage(name, folder, "" if versions == "any" else versions, _text(source.get("path")))
            revision = _text(table(source.get("git")).get("ref"))
            yield required.at_revision(revision) if revision else required

    def module(
        self, r: Evaluator, unit: Unit, imported: e.Imported, required: RequiredPackage, provided: ProvidedPackage
    ) -> Value | None:
        uri = package_uri(imported.specifier.partition(WANTED)[0])
        if uri is None or uri.package != required.name:
            return None
        path = joined(provided.folder, uri.path)
        return module_at(r, path) or v.FolderValue(path)


def _text(value: object) -> str:
    return next(strings(value), "")
