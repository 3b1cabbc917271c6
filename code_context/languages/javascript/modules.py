"""Find the file that a JavaScript import means: by relative path, `tsconfig` paths, or a workspace package."""

import re
from collections.abc import Iterator
from typing import Any

from code_context.binding.paths import folders_up, joined, nearest_path
from code_context.binding.sources import Sources
from code_context.sources import jsonc

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts")
_COMPILED = re.compile(r"(?:\.d)?\.[mc]?[jt]sx?$")
_BUILT = re.compile(r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm|cjs|es|types|src)/)?")
_CONFIGS = ("tsconfig.json", "jsconfig.json")
_MOST_EXTENDED = 20

Json = dict[str, Any]
Patterns = dict[str, list[str]]  # A specifier, perhaps with a `*`, and the paths that it stands for.


class NodeModules:
    def __init__(self, _sources: Sources, _other: object) -> None:
        self._documents: dict[str, Json] = {}
        self._patterns: dict[str, Patterns] = {}
        self._packages: dict[str, list[str]] | None = None

    def resolve(self, sources: Sources, folder: str, specifier: str) -> str | None:
        specifier = specifier.partition("?")[0]
        if specifier.startswith("."):
            return self._file(sources, joined(folder, specifier))
        return next(
            filter(None, (self._file(sources, it) for it in self._candidates(sources, folder, specifier))), None
        )

    def resembles_a_path(self, sources: Sources, specifier: str) -> bool:
        """Whether a bare specifier, whole or after a package's name, is also the path of a source file."""
        rest = specifier.split("/", 2 if specifier.startswith("@") else 1)[-1]
        tried = (joined(start, path) for start in ("", "src") for path in (specifier, rest))
        return "/" in specifier.lstrip("@") and any(self._file(sources, path) for path in tried)

    def nicknames(self, sources: Sources, folder: str) -> Iterator[str]:
        """The specifiers that can mean a file in this folder without spelling any of its path."""
        for home in folders_up(folder):
            manifest = self._document(sources, joined(home, "package.json"))
            yield from (
                *_strings(manifest.get("name")),
                *_table(manifest.get("exports")),
                *_table(manifest.get("imports")),
            )
        for path in sources.paths:
            if path.endswith(_CONFIGS):
                yield from self._patterns_for(sources, path.rpartition("/")[0])

    def _candidates(self, sources: Sources, folder: str, specifier: str) -> Iterator[str]:
        yield from _matches(self._patterns_for(sources, folder), specifier)
        home = next((it for it in folders_up(folder) if joined(it, "package.json") in sources.paths), "")
        if specifier.startswith("#"):
            yield from self._in_package(sources, home, "imports", specifier)
        elif specifier.startswith(("@/", "~/")):  # Bundlers' usual aliases.
            yield from (joined(joined(home, inner), specifier[2:]) for inner in ("src", ""))
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        if homes := self._workspace(sources).get("/".join(parts[:length])):
            home, rest = nearest_path(homes, folder), "/".join(parts[length:])
            yield from self._in_package(sources, home, "exports", f"./{rest}" if rest else ".")
            yield from (joined(joined(home, inner), rest) for inner in ("", "src"))

    def _file(self, sources: Sources, path: str, may_be_package: bool = True) -> str | None:
        # TypeScript imports its sources under the names that they are compiled to.
        stem = _COMPILED.sub("", path)
        tried = [path + suffix for suffix in ("", *_SUFFIXES)] + [stem + suffix for suffix in _SUFFIXES]
        if found := next((each for each in tried if each in sources.paths), None):
            return found
        if may_be_package and joined(path, "package.json") in sources.paths:
            manifest = self._document(sources, joined(path, "package.json"))
            for field in ("source", "module", "main", "types"):
                for target in _sources(path, manifest.get(field)):
                    if found := self._file(sources, target, may_be_package=False):
                        return found
        return next((it for suffix in _SUFFIXES if (it := joined(path, f"index{suffix}")) in sources.paths), None)

    def _in_package(self, sources: Sources, home: str, field: str, specifier: str) -> Iterator[str]:
        table = self._document(sources, joined(home, "package.json")).get(field)
        if not isinstance(table, dict) or not any(key.startswith((".", "#")) for key in table):
            table = {".": table}
        yield from _matches({key: list(_sources(home, target)) for key, target in table.items()}, specifier)

    def _workspace(self, sources: Sources) -> dict[str, list[str]]:
        """The folders of the project's own packages, by name."""
        if self._packages is None:
            packages: dict[str, list[str]] = {}
            for path in sources.paths:
                folder, _, name = path.rpartition("/")
                if name == "package.json" and isinstance(package := self._document(sources, path).get("name"), str):
                    packages.setdefault(package, []).append(folder)
            self._packages = packages
        return self._packages

    def _patterns_for(self, sources: Sources, folder: str) -> Patterns:
        configs = (joined(each, name) for each in folders_up(folder) for name in _CONFIGS)
        path = next((each for each in configs if each in sources.paths), None)
        if path is None:
            return {}
        if path not in self._patterns:
            self._patterns[path] = self._read_patterns(sources, path)
        return self._patterns[path]

    def _read_patterns(self, sources: Sources, path: str) -> Patterns:
        base_url, paths, paths_folder = None, None, ""
        for each in self._config_chain(sources, path):
            folder, options = each.rpartition("/")[0], _table(self._document(sources, each).get("compilerOptions"))
            if base_url is None and isinstance(options.get("baseUrl"), str):
                base_url = joined(folder, options["baseUrl"])
            if paths is None and "paths" in options:
                paths, paths_folder = _table(options["paths"]), folder
        start, own = paths_folder if base_url is None else base_url, path.rpartition("/")[0]
        patterns = {
            key: [joined(own, it[13:]) if it.startswith("${configDir}/") else joined(start, it) for it in _strings(to)]
            for key, to in (paths or {}).items()
        }
        if base_url is not None:
            patterns.setdefault("*", []).append(joined(base_url, "*"))
        return patterns

    def _config_chain(self, sources: Sources, path: str) -> list[str]:
        """A configuration, those that it extends, and then its project references: the first to set an option wins."""
        chain: list[str] = []
        waiting = [path]
        while waiting and len(chain) < _MOST_EXTENDED:
            chain.append(current := waiting.pop())
            document, folder = self._document(sources, current), current.rpartition("/")[0]
            listed = document.get("references") if current == path else None
            references = [_table(each).get("path") for each in listed] if isinstance(listed, list) else []
            for target in [*_strings(references), *_strings(document.get("extends"))]:
                starts = [joined(folder, target)]
                for name, homes in () if target.startswith(".") else self._workspace(sources).items():
                    if f"{target}/".startswith(f"{name}/"):
                        starts.append(joined(homes[0], target[len(name) + 1 :]))
                options = (it for start in starts for it in (start, f"{start}.json", joined(start, "tsconfig.json")))
                waiting += [it for it in options if it in sources.paths and it not in chain][:1]
        return chain

    def _document(self, sources: Sources, path: str) -> Json:
        if path not in self._documents:
            try:
                document = jsonc.parse(sources.text(sources.paths[path].id)) if path in sources.paths else {}
            except (ValueError, RecursionError):
                document = {}  # Half-typed, perhaps. The imports that need it are then not resolved.
            self._documents[path] = _table(document)
        return self._documents[path]


def _matches(patterns: Patterns, specifier: str) -> Iterator[str]:
    yield from patterns.get(specifier, ())
    for key in sorted(patterns, key=lambda key: -key.find("*")):
        before, star, after = key.partition("*")
        if star and specifier.startswith(before) and specifier.endswith(after):
            yield from (it.replace("*", specifier[len(before) : len(specifier) - len(after)]) for it in patterns[key])


def _sources(home: str, target: object) -> Iterator[str]:
    """The paths in an entry of `package.json`, each after the source that it is usually built from."""
    for path in _strings(target):
        yield from dict.fromkeys((joined(home, _BUILT.sub("src/", path)), joined(home, path)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _table(value: object) -> Json:
    return value if isinstance(value, dict) else {}
