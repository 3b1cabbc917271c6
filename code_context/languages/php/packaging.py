"""The Composer packages that a project provides and requires."""

import json
import posixpath
from collections.abc import Iterator, Mapping

from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage


class ComposerPackaging(Packaging):
    family = "php"
    endings = ("composer.json",)

    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        folder, manifest = posixpath.dirname(path), json.loads(texts[path])
        if name := manifest.get("name"):
            yield ProvidedPackage(str(name), folder, str(manifest.get("version", "")))
        # PHP writes an empty table as a list.
        for name, wanted in ((manifest.get("require-dev") or {}) | (manifest.get("require") or {})).items():
            yield RequiredPackage(name, folder, str(wanted).replace("~", "~>"))
