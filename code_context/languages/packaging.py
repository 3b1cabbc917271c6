"""What a project's manifests say that it provides and requires, by which projects are found to depend on each other."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

from code_context.binding.interface import Evaluator
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.languages import versions

_COMMIT = re.compile(r"[0-9a-f]{7,40}")


class ProvidedPackage(NamedTuple):
    name: str
    folder: str  # In the project.
    version: str = ""  # Empty if the manifest does not say, which leaves it to the repository's tags.


class RequiredPackage(NamedTuple):
    name: str  # Empty if only `path` says which.
    folder: str  # In the project: the code below it has this requirement.
    versions: str = ""  # As `versions.admits` reads them.
    path: str = ""  # From `folder`, if it is taken from the disk.
    alias: str = ""  # What imports call it, if not by its name.
    commit: str = ""

    def at_revision(self, revision: str) -> "RequiredPackage":
        """Taken from git, at a commit, a tag or a branch."""
        return self._replace(commit=revision) if _COMMIT.fullmatch(revision) else self._replace(versions=revision)


class Packaging(ABC):
    """One serves a whole family of languages."""

    family: ClassVar[str]
    endings: ClassVar[tuple[str, ...]]  # Of the paths of its manifests, and of what those refer to.
    shares_names: ClassVar[bool] = True  # What a package's files list is seen by its consumers without an import.

    def is_manifest(self, path: str) -> bool:
        """Of a path that has one of the endings."""
        return True

    @abstractmethod
    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        """`texts` has all of the project's manifests. It may raise for one that is half edited, or of another shape."""

    def key(self, name: str) -> str:
        """What all spellings of a package's name have in common."""
        return name.lower()

    def admits(self, required: RequiredPackage, provided: ProvidedPackage) -> bool:
        """False only if it certainly asks for another version."""
        return versions.admits(required.versions, provided.version)

    def module(
        self, r: Evaluator, unit: Unit, imported: e.Imported, required: RequiredPackage, provided: ProvidedPackage
    ) -> Value | None:
        """What an import in `unit` means in the package, whose project is `r.sources`.

        A language that finds its definitions by their dotted names needs nothing here.
        """
        return None
