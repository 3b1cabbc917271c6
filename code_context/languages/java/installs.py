"""The source jars that Maven and Gradle have downloaded for a build's dependencies. A jar of classes is not read."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.values import Value
from code_context.facts.listings import Register
from code_context.languages.installs import InstalledPackage, Installs, PackageFile
from code_context.languages.java.artifacts import GRADLE_FILES, source_jars

_SUFFIXES = (".java", ".kt")
# Where a jar's packages start. One for several of Kotlin's platforms has a folder for each.
_ROOTS = ("", "commonMain/", "jvmMain/", "main/")
_DECLARED = re.compile(
    r"\b(?:class|interface|object|typealias|fun|val|var) +(?:<[^\n]{0,200}?> +)?([\w.<>?, *]{1,200})"
)


def _is_source(path: str) -> bool:
    return path.endswith(_SUFFIXES) and not path.endswith("module-info.java")


def _kotlin_names(text: str) -> Iterable[str]:
    return re.findall(r"\w+", " ".join(_DECLARED.findall(text)))


class JarInstalls(Installs):
    family = "jvm"

    @property
    def exists(self) -> bool:
        return bool(self._jars)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        """By its artifact, with or without the group."""
        return [it for it in self._jars if f"/{it.name}".endswith(f"/{name.replace(':', '/')}")]

    def at_frame(self, path: str) -> PackageFile | None:
        places = (PackageFile(jar, root + path) for jar in self._jars for root in _ROOTS)
        return next((it for it in places if it.package.holds(it.path)), None)

    def module_named(self, r: Evaluator, names: Sequence[str]) -> Value | None:
        return v.NamespaceValue(".".join(names))

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        if register == "opened":  # Any one file below it shows that.
            return next(([PackageFile(jar, it)] for jar, folder in self._folders(name) for it in jar.paths(folder)), ())
        namespace, _, declared = name.rpartition(".")
        for jar, folder in self._folders(namespace) if register == "published" and namespace else ():
            if paths := [it for suffix in _SUFFIXES if jar.holds(it := f"{folder}/{declared}{suffix}")]:
                return [PackageFile(jar, it) for it in paths]
            # Kotlin declares anything in any file.
            is_kotlin = any(it.endswith(".kt") for it in jar.entries(folder)[0])
            if is_kotlin and (found := self.files_noting(jar, _kotlin_names, folder).get(declared)):
                return found
        return ()

    def _folders(self, namespace: str) -> list[tuple[InstalledPackage, str]]:
        folders = [root + namespace.replace(".", "/") for root in _ROOTS]
        return [(jar, folder) for jar in self._jars for folder in folders if jar.files.is_folder(folder)]

    @cached_property
    def _jars(self) -> list[InstalledPackage]:
        poms, builds = self.folders_with("pom.xml"), self.folders_with(*GRADLE_FILES)
        gradle_folders = dict.fromkeys([self.site.root, *builds] if builds else ())
        jars = source_jars((it / "pom.xml" for it in poms), gradle_folders) if poms or builds else {}
        return [
            InstalledPackage(self.family, f"{it.group}/{it.name}", it.version, jar, _is_source, is_in_store=True)
            for it, jar in jars.items()
        ]
