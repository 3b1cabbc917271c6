"""The Swift packages that a project provides and requires."""

import posixpath
from collections.abc import Iterator, Mapping

from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage
from code_context.languages.swift.manifests import MANIFEST, read_package
from code_context.languages.swift.modules import FAMILY


class SwiftPackaging(Packaging):
    family = FAMILY
    endings = (MANIFEST,)

    def is_manifest(self, path: str) -> bool:
        return posixpath.basename(path) == MANIFEST

    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        package, folder = read_package(texts[path]), posixpath.dirname(path)
        if package.name:
            yield ProvidedPackage(package.name, folder)
        for each in package.dependencies:
            versions = f"={each.exact}" if each.exact else ""
            if major := each.least.partition(".")[0]:
                versions = f">={each.least}, <{int(major) + 1}"
            required = RequiredPackage("" if each.path else each.name, folder, versions, each.path)
            yield required.at_revision(each.revision) if each.revision else required
