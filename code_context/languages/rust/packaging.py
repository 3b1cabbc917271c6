"""The Cargo packages that a project provides and requires."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from code_context.binding.interface import Evaluator, module_at
from code_context.binding.paths import folders_up, joined
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage
from code_context.languages.rust.crates import CargoCrates
from code_context.languages.rust.manifests import read_cargo_manifest

_BARE_VERSION = re.compile(r"^(?=\d[^*]*$)")


class CargoPackaging(Packaging):
    family = "rust"
    endings = ("Cargo.toml",)

    def key(self, name: str) -> str:
        return name.replace("-", "_")

    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        folder, manifest = posixpath.dirname(path), read_cargo_manifest(texts[path])
        if manifest.package:
            version = manifest.package.version
            yield ProvidedPackage(manifest.package.name, folder, _shared_version(folder, texts, version))
        patched = manifest.patched_folders()
        yield from (RequiredPackage(name, folder, path=each) for name, each in patched.items())
        # What a member takes from its workspace is required there, for all that is below it.
        listed = (manifest.workspace.listed() if manifest.workspace else {}).items()
        for key, entry in (*listed, *manifest.required().items()):
            if not entry.workspace:
                wanted = _BARE_VERSION.sub("^", entry.version)
                required = RequiredPackage(entry.package or key, folder, wanted, entry.path or "", self.key(key))
                yield required.at_revision(entry.tag or entry.rev) if entry.tag or entry.rev else required

    def module(
        self, r: Evaluator, unit: Unit, imported: e.Imported, required: RequiredPackage, provided: ProvidedPackage
    ) -> Value | None:
        if imported.form != "provider" or imported.specifier != (required.alias or self.key(required.name)):
            return None
        root = r.sources.cached(CargoCrates).library_around(provided.folder)
        return module_at(r, root) if root else None


def _shared_version(folder: str, texts: Mapping[str, str], own: str | dict[str, bool]) -> str:
    if isinstance(own, str):
        return own
    above = (texts.get(joined(each, "Cargo.toml"), "") for each in folders_up(folder))
    top = read_cargo_manifest(next((it for it in above if "[workspace" in it), ""))
    return top.workspace.package.version if top.workspace else ""
