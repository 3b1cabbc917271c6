"""The gems that a project provides and requires. Its manifests are programs, of which only the literals are read."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from code_context.binding.paths import folders_up
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage

_NAME = re.compile(r"""(?:\.name\s*=|Specification\.new\(?)\s*["']([\w.-]+)["']""")
_VERSION = re.compile(r"""(?:\.version|\bVERSION)\s*=\s*["'](\d[^"']*)["']""")
_GEM = re.compile(r"""^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["']([^#\n]*)""", re.MULTILINE)
_RANGE = re.compile(r""",\s*\[?["']([<>=~! ]*\d[\w.]*)["']""")
_OPTION = re.compile(r"""\b(path|tag|ref)(?::|\s*=>)\s*["']([^"']+)["']""")


class GemPackaging(Packaging):
    family = "ruby"
    endings = (".gemspec", "Gemfile", "/version.rb")

    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        (folder, file_name), text = posixpath.split(path), texts[path]
        if file_name.endswith(".gemspec"):
            beside = [it for it in sorted(texts, key=len) if it.endswith(".rb") and folder in folders_up(it)]
            name, version = _NAME.search(text), _VERSION.search(text + "".join(texts[it] for it in beside[:1]))
            stem = file_name.removesuffix(".gemspec")
            yield ProvidedPackage(name[1] if name else stem, folder, version[1] if version else "")
        for gem, rest in _GEM.findall(text):
            options = dict(_OPTION.findall(rest))
            required = RequiredPackage(gem, folder, ", ".join(_RANGE.findall(rest)), options.get("path", ""))
            revision = options.get("tag") or options.get("ref")
            yield required.at_revision(revision) if revision else required
