"""The npm packages that a project provides and requires."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from code_context.binding import values as v
from code_context.binding.interface import Evaluator, module_at
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.languages.javascript.manifests import read_json, strings
from code_context.languages.javascript.modules import node_modules
from code_context.languages.javascript.packages import Package, path_of, split_specifier
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage

_ALIAS = re.compile(r"npm:(@?[^@]+)(?:@(.*))?")
_PARTIAL = re.compile(r"\d+(?:\.\d+)?")


class NodePackaging(Packaging):
    family = "javascript"
    endings = ("package.json",)
    shares_names = False

    def is_manifest(self, path: str) -> bool:
        return posixpath.basename(path) in self.endings

    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        package = Package(posixpath.dirname(path), {path: read_json(texts[path])})
        if package.name:
            yield ProvidedPackage(package.name, package.folder, next(strings(package.field("version")), ""))
        for name, wanted in package.dependencies.items():
            yield _required(RequiredPackage(name, package.folder), package.overrides.get(name, wanted))

    def module(
        self, r: Evaluator, unit: Unit, imported: e.Imported, required: RequiredPackage, provided: ProvidedPackage
    ) -> Value | None:
        name, rest = split_specifier(imported.specifier.partition("?")[0])
        if name != (required.alias or required.name):
            return None
        paths = r.sources.cached(node_modules).exported(provided.folder, rest, unit.path, imported.form == "required")
        # The package is the project's own, though we cannot tell what its entry is built from.
        return v.union(module_at(r, path) or UNKNOWN for path in paths) if paths else UNKNOWN


def _required(required: RequiredPackage, wanted: str) -> RequiredPackage:
    if (path := path_of(wanted)) is not None:
        return required if path.endswith((".tgz", ".tar.gz")) else required._replace(path=path or ".")
    if alias := _ALIAS.fullmatch(wanted):
        required, wanted = required._replace(name=alias[1], alias=required.name), alias[2] or ""
    if "#" in wanted:
        return required.at_revision(wanted.rpartition("#")[2].removeprefix("semver:"))
    return required._replace(versions=f"{wanted}.x" if _PARTIAL.fullmatch(wanted) else wanted)
