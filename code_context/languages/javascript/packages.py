"""The project's own packages, and which of them an import's package name means."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from code_context.binding.paths import folders_up, joined, nearest_path
from code_context.languages.javascript.manifests import Document, Patterns, strings, table
from code_context.sources.globs import Globs

PACKAGE_FILES = ("package.json", "deno.json", "deno.jsonc", "lerna.json", "pnpm-workspace.yaml")

# Later ones win.
_DEPENDENCY_FIELDS = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
_BY_PATH = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\.\.?(?:/.*)?)")
_BY_ALIAS = re.compile(r"(?:workspace|npm):(@[^@]+|[a-zA-Z][^@]*)(?:@.*)?")
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


class NotOurs(Enum):
    LIBRARY = auto()  # Declared as a dependency, and no package of the project could be it.
    DOUBTFUL = auto()  # It may be a package of the project's, or a published copy of one.
    UNDECLARED = auto()


@dataclass(eq=False)
class Package:
    """What the manifests in one folder say."""

    folder: str
    documents: Mapping[str, Document | None]  # By file name. None stands for one that cannot be read.

    def field(self, name: str) -> object:
        return next((each[name] for each in self.documents.values() if each and name in each), None)

    @property
    def is_broken(self) -> bool:
        return None in self.documents.values()

    @cached_property
    def name(self) -> str | None:
        return next(strings(self.field("name")), None)

    @cached_property
    def dependencies(self) -> dict[str, str]:
        return _versions(*(self.field(name) for name in _DEPENDENCY_FIELDS))

    @cached_property
    def overrides(self) -> dict[str, str]:
        return _versions(self.field("resolutions"), self.field("overrides"), table(self.field("pnpm")).get("overrides"))

    @cached_property
    def exports(self) -> Patterns:
        exports = self.field("exports")
        return table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}

    @cached_property
    def imports(self) -> Patterns:
        """Node's `#names`, and Deno's import map, where a key that ends in a slash stands for all below it."""
        return {
            f"{key}*" if key.endswith("/") else key: f"{target}*" if key.endswith("/") else target
            for key, target in table(self.field("imports")).items()
        }

    @cached_property
    def _members(self) -> Globs:
        workspaces = self.field("workspaces") or self.field("workspace")
        listed = [*strings(workspaces), *strings(table(workspaces).get("packages")), *strings(self.field("packages"))]
        return Globs(line for glob in listed for line in _anchored(glob))

    def has_member(self, other: "Package") -> bool:
        """Whether this is the root of a workspace that holds the other."""
        if other is self:
            return bool(self._members)
        inside = f"/{other.folder}".removeprefix(f"/{self.folder}".rstrip("/") + "/")
        return not inside.startswith("/") and bool(self._members.verdict(inside, is_folder=True))


class Packages:
    def __init__(self, documents: Mapping[str, Document | None]) -> None:
        by_folder: dict[str, dict[str, Document | None]] = defaultdict(dict)
        for path, document in documents.items():
            folder, _, name = path.rpartition("/")
            if name in PACKAGE_FILES:
                by_folder[folder][name] = document
        self.at = {folder: Package(folder, each) for folder, each in by_folder.items()}
        self._named: dict[str, list[Package]] = {}
        for package in self.at.values():
            if package.name:
                self._named.setdefault(package.name, []).append(package)
        # Package managers put these where any file can import them, whichever package declares them.
        self._installed = {name for package in self.at.values() for name in package.dependencies}
        self._installed.difference_update(self.aliases())
        self._broken = [package for package in self.at.values() if package.is_broken]

    def around(self, folder: str) -> list[Package]:
        """From the nearest outward."""
        return [self.at[each] for each in folders_up(folder) if each in self.at]

    def find(self, folder: str, name: str) -> str | NotOurs:
        """The folder that a package's name means to a file in `folder`."""
        around = self.around(folder)
        declared = [(each.folder, each.overrides[name]) for each in reversed(around) if name in each.overrides]
        declared += [(each.folder, each.dependencies[name]) for each in around if name in each.dependencies]
        holder, version = declared[0] if declared else ("", "")
        if (path := path_of(version)) is not None:
            return joined(holder, path)
        if alias := _BY_ALIAS.fullmatch(version):
            name = alias[1]

        namesakes, is_local = self._named.get(name, []), version.startswith("workspace:")
        members = [each for each in namesakes if any(root.has_member(each) for root in around)]
        if is_local or not declared:
            members = [each for each in around[:1] if each.name == name] or members or namesakes
        if members and not version.startswith("npm:"):
            return nearest_path([each.folder for each in members], folder)
        if namesakes or is_local or self._may_be_broken(around):
            return NotOurs.DOUBTFUL
        typings = "@types/" + name.removeprefix("@").replace("/", "__")
        return NotOurs.LIBRARY if declared or {name, typings} & self._installed else NotOurs.UNDECLARED

    def _may_be_broken(self, around: list[Package]) -> bool:
        """A manifest that cannot be read may declare any dependency, and its package may have any name."""
        return any(each in around or any(root.has_member(each) for root in around) for each in self._broken)

    def aliases(self) -> Iterator[str]:
        """The names that dependencies give to folders and to other packages."""
        for package in self.at.values():
            for name, version in (package.dependencies | package.overrides).items():
                if _BY_PATH.fullmatch(version) or version.startswith("workspace:"):
                    yield name


def path_of(version: str) -> str | None:
    """The folder or archive that a dependency names in place of a version."""
    match = _BY_PATH.fullmatch(version)
    return (match[1] or match[2] or "") if match else None


def split_specifier(specifier: str) -> tuple[str, str]:
    """A package's name, and the path inside it."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def _versions(*tables: object) -> dict[str, str]:
    return {name: version for each in tables for name, version in table(each).items() if isinstance(version, str)}


def _anchored(glob: str) -> Iterator[str]:
    """A workspace's glob as lines of `Globs`."""
    negation = "!" if glob.startswith("!") else ""
    path = joined("", glob.removeprefix("!"))
    choice = _ALTERNATIVES.search(path)
    for each in [path.replace(choice[0], option) for option in choice[1].split(",")] if choice else [path]:
        yield f"{negation}/{'**/*' if each == '**' else each}"
