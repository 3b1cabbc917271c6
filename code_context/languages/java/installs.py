"""The source jars that Maven, Gradle and Coursier have downloaded for a build. A jar of classes is not read."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.values import Value
from code_context.facts.listings import Register
from code_context.languages.installs import InstalledPackage, Installs, PackageFile
from code_context.languages.java.artifacts import GRADLE_FILES, source_jars
from code_context.languages.java.sbt import SBT_FILES
from code_context.sources.package_files import names_in

_SUFFIXES = (".java", ".kt", ".scala")
# Where a jar's packages start. One for several of Kotlin's platforms has a folder for each.
_ROOTS = ("", "commonMain/", "jvmMain/", "main/")
_DECLARED = re.compile(
    r"\b(?:class|interface|object|typealias|fun|val|var|trait|enum|type|def|given) +"
    r"(?:<[^\n]{0,200}?> +)?([\w.<>?, *]{1,200})"
)


def _is_source(path: str) -> bool:
    return path.endswith(_SUFFIXES) and not path.endswith("module-info.java")


def _declared_names(text: str) -> Iterable[str]:
    return re.findall(r"\w+", " ".join(_DECLARED.findall(text)))


class JarInstalls(Installs):
    family = "jvm"

    @property
    def exists(self) -> bool:
        return bool(self._jars)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        """By its artifact, with or without the group and the version of Scala."""
        wanted = re.compile(rf"(?:^|/){re.escape(name.replace(':', '/'))}(?:_3|_2\.\d+)?$")
        return [it for it in self._jars if wanted.search(it.name)]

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
            # Kotlin and Scala declare anything in any file.
            is_free = any(it.endswith((".kt", ".scala")) for it in jar.entries(folder)[0])
            if is_free and (found := self.files_noting(jar, _declared_names, folder).get(declared)):
                return found
        return ()

    def _folders(self, namespace: str) -> list[tuple[InstalledPackage, str]]:
        folders = [root + namespace.replace(".", "/") for root in _ROOTS]
        return [(jar, folder) for jar in self._jars for folder in folders if jar.files.is_folder(folder)]

    def _sbt_files(self) -> list[Path]:
        """With those in `project`, where a build keeps its constants."""
        folders = self.folders_with(*SBT_FILES)
        shared = (it / "project" / name for it in folders for name in names_in(it / "project"))
        return [*(it / name for it in folders for name in SBT_FILES), *(it for it in shared if it.suffix == ".scala")]

    @cached_property
    def _jars(self) -> list[InstalledPackage]:
        poms, builds = self.folders_with("pom.xml"), self.folders_with(*GRADLE_FILES)
        gradle_folders = dict.fromkeys([self.site.root, *builds] if builds else ())
        sbt_files = self._sbt_files()
        is_built = poms or builds or sbt_files
        jars = source_jars((it / "pom.xml" for it in poms), gradle_folders, sbt_files) if is_built else {}
        return [
            InstalledPackage(self.family, f"{it.group}/{it.name}", it.version, jar, _is_source, is_in_store=True)
            for it, jar in jars.items()
        ]
