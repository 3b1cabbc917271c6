"""TypeScript's projects: which one a file belongs to, and what its options say of paths."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from code_context.binding.paths import folders_up, joined
from code_context.languages.javascript.manifests import Document, strings, table
from code_context.languages.javascript.packages import Packages, split_specifier
from code_context.sources.globs import Globs

CONFIG_FILE = re.compile(r"(?:^|/)[tj]sconfig[^/]*\.json$")
_FOUND_BY_EDITORS = ("tsconfig.json", "jsconfig.json")
_OWN_FOLDER = "${configDir}"
_MOST_EXTENDED = 20


@dataclass(eq=False)
class CompilerProject:
    """One configuration with all that it extends. The paths that it gives start at the project's root."""

    folder: str
    # Its own document and then those that it extends, each with its folder. The first to set an option wins.
    layers: list[tuple[str, Document]]
    is_broken: bool  # One of them cannot be read.
    references: list[str]

    @cached_property
    def base_url(self) -> str | None:
        return next(iter(self._paths("baseUrl")), None)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """The option `paths`."""
        folder, patterns = self._option("paths")
        start = folder if self.base_url is None else self.base_url
        return {key: [self._from(start, it) for it in strings(targets)] for key, targets in table(patterns).items()}

    @cached_property
    def root_dirs(self) -> list[str]:
        return self._paths("rootDirs")

    @cached_property
    def module_suffixes(self) -> list[str]:
        return list(strings(self._option("moduleSuffixes")[1]))

    def includes(self, path: str) -> bool:
        included, excluded = self._selection
        return path in self._files or (included.covers(path) and not excluded.covers(path))

    def sources_of(self, built: str) -> Iterator[str]:
        """Where a path in the compiler's output comes from."""
        for output in self._paths("outDir") + self._paths("declarationDir"):
            if (inside := relative_to(output, built)) is not None:
                yield from (joined(root, inside) for root in self._paths("rootDir") or self._likely_roots())

    def _likely_roots(self) -> list[str]:
        """Without `rootDir`, the output mirrors the folder that all sources share."""
        folders = [posixpath.dirname(it.partition("*")[0]) if "*" in it else it for it in self._paths("include")]
        return [*folders, *map(posixpath.dirname, self._files), self.folder, joined(self.folder, "src")]

    @cached_property
    def _files(self) -> dict[str, None]:
        return dict.fromkeys(self._paths("files"))

    @cached_property
    def _selection(self) -> tuple[Globs, Globs]:
        lists_nothing = self._option("include")[1] is None and self._option("files")[1] is None
        included = [self.folder] if lists_nothing else self._paths("include")
        return _globs(included), _globs(self._paths("exclude"))

    def _option(self, name: str) -> tuple[str, object]:
        """The folder of the configuration that sets it, and its value."""
        for folder, document in self.layers:
            options = document if name in ("files", "include", "exclude") else table(document.get("compilerOptions"))
            if name in options:
                return folder, options[name]
        return self.folder, None

    def _paths(self, option: str) -> list[str]:
        folder, value = self._option(option)
        return [self._from(folder, path) for path in strings(value)]

    def _from(self, start: str, path: str) -> str:
        path = path.replace("\\", "/")
        if path.startswith(_OWN_FOLDER):
            return joined(self.folder, "." + path.removeprefix(_OWN_FOLDER))
        return joined(start, path)


class CompilerProjects:
    def __init__(
        self, configs: list[str], paths: Container[str], packages: Packages, read: Callable[[str], Document | None]
    ) -> None:
        """`read` gives None for a document that cannot be read."""
        self.at: dict[str, CompilerProject] = {}
        self.in_folder: dict[str, list[CompilerProject]] = defaultdict(list)
        waiting = list(configs)
        while waiting:
            if (path := waiting.pop()) not in self.at:
                project = self.at[path] = _read_project(path, paths, packages, read)
                self.in_folder[project.folder].append(project)
                waiting += project.references
        self._reached: dict[str, list[CompilerProject]] = {}

    def governing(self, path: str) -> list[CompilerProject]:
        """The projects whose options may apply to a file, the likeliest first.

        Its own is found as editors do: the nearest configuration, or one that this refers to, that includes it.
        """
        configs = [joined(it, name) for it in folders_up(posixpath.dirname(path)) for name in _FOUND_BY_EDITORS]
        configs = [each for each in configs if each in self.at]
        if not configs:
            return []
        nearest = self._with_references(configs[0])
        for config in configs:
            for project in self._with_references(config):
                if not project.is_broken and project.includes(path):
                    return list(dict.fromkeys([project, nearest[0], *(each for each in nearest if each.is_broken)]))
            if self.at[config].is_broken:
                break
        return nearest

    def _with_references(self, config: str) -> list[CompilerProject]:
        if config not in self._reached:
            reached, seen = [config], {config}
            for each in reached:
                new = [it for it in self.at[each].references if it not in seen]
                seen.update(new)
                reached += new
            self._reached[config] = [self.at[each] for each in reached]
        return self._reached[config]


def relative_to(folder: str, path: str) -> str | None:
    """None if `path` is neither that folder nor inside it."""
    if not folder:
        return path
    return path[len(folder) + 1 :] if f"{path}/".startswith(f"{folder}/") else None


def _read_project(
    path: str, paths: Container[str], packages: Packages, read: Callable[[str], Document | None]
) -> CompilerProject:
    documents: dict[str, Document | None] = {}
    waiting = [path]
    while waiting and len(documents) < _MOST_EXTENDED:
        if (current := waiting.pop()) not in documents:
            document = documents[current] = read(current)
            for extended in strings(table(document).get("extends")):
                waiting += _config_at(_extended(posixpath.dirname(current), extended, packages), paths)
    folder, listed = posixpath.dirname(path), table(documents[path]).get("references")
    references = [it for each in listed for it in strings(table(each).get("path"))] if isinstance(listed, list) else []
    return CompilerProject(
        folder,
        layers=[(posixpath.dirname(each), document) for each, document in documents.items() if document],
        is_broken=None in documents.values(),
        references=[found for each in references for found in _config_at([joined(folder, each)], paths)],
    )


def _extended(folder: str, specifier: str, packages: Packages) -> list[str]:
    """The places that an entry of `extends` may mean."""
    if specifier.startswith("."):
        return [joined(folder, specifier.replace("\\", "/"))]
    name, rest = split_specifier(specifier)
    home = packages.find(folder, name)
    if not isinstance(home, str):
        return []
    exported = packages.at[home].exports.get(f"./{rest}" if rest else ".") if home in packages.at else None
    return [joined(home, each) for each in (*strings(exported), rest)]


def _config_at(places: list[str], paths: Container[str]) -> list[str]:
    """The first configuration that is at one of these places, if any."""
    tried = (path for place in places for path in (place, f"{place}.json", joined(place, "tsconfig.json")))
    return [path for path in tried if path in paths and path.endswith((".json", ".jsonc"))][:1]


def _globs(patterns: list[str]) -> Globs:
    # Brackets are plain characters here, and common in the names of routes.
    return Globs("/" + (pattern.replace("[", r"\[") or "*") for pattern in patterns)
