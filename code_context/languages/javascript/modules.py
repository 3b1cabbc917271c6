"""Find the files that a JavaScript import means, as TypeScript, Node and the package managers do."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from code_context.binding.paths import folders_up, joined
from code_context.binding.sources import Sources
from code_context.languages.javascript.files import ModuleFiles, is_declaration, is_typescript
from code_context.languages.javascript.manifests import (
    Document,
    Patterns,
    best_match,
    read_json,
    read_yaml,
    strings,
    table,
)
from code_context.languages.javascript.packages import PACKAGE_FILES, NotOurs, Package, Packages, split_specifier
from code_context.languages.javascript.tsconfig import CONFIG_FILE, CompilerProject, CompilerProjects, relative_to

# A configuration may extend a JSON file of any name.
MANIFEST_ENDINGS = (".json", ".jsonc", "pnpm-workspace.yaml")

_NODE_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
    string_decoder timers tls trace_events tty url util v8 vm wasi worker_threads zlib""".split()  # noqa: SIM905
)
_LIBRARY_SCHEMES = ("node:", "bun:", "npm:", "jsr:", "http:", "https:", "cloudflare:")
_PACKAGE_NAME = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")
# Aliases that frameworks and bundlers set up in code, and the folders of a package that they usually stand for.
_USUAL_ALIASES = {"@/*": ["src/*", "*"], "~/*": ["src/*", "*", "app/*"], "$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}
_USUAL_OUTPUT = re.compile(r"(?:dist|lib|build|out)(?:/(?:esm|cjs|es|types|src)(?=/))?(?:/|$)")
_USUAL_SOURCES = ("src", "lib", "source")
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings", "browser", "react-native")


class ModuleTarget(NamedTuple):
    """What an import means. With no paths, and not a library, it is unknown."""

    paths: tuple[str, ...] = ()  # There are several where the platform decides, or where types are declared apart.
    is_library: bool = False


_UNKNOWN = ModuleTarget()
_LIBRARY = ModuleTarget(is_library=True)


class _Importer(NamedTuple):
    """All that an import's meaning depends on, besides its specifier."""

    folder: str
    projects: tuple[CompilerProject, ...]
    is_typescript: bool
    requires: bool


def node_modules(sources: Sources, earlier: "NodeModules | None") -> "NodeModules":
    """For `Sources.cached`. An edit that adds no file and changes no manifest leaves every import as it was."""
    layout = {path: file.id if path.endswith(MANIFEST_ENDINGS) else 0 for path, file in sources.paths.items()}
    return earlier if earlier and earlier.layout == layout else NodeModules(sources, layout)


def is_part_of_node(specifier: str) -> bool:
    return specifier.startswith("node:") or specifier.partition("/")[0] in _NODE_MODULES


class NodeModules:
    def __init__(self, sources: Sources, layout: dict[str, int]) -> None:
        @cache
        def read(path: str) -> Document | None:
            try:
                return (read_yaml if path.endswith(".yaml") else read_json)(sources.text(layout[path]))
            except (ValueError, RecursionError):
                return None

        self.layout = layout
        manifests = [path for path in layout if path.endswith(MANIFEST_ENDINGS)]
        self._files = ModuleFiles(layout)
        self._packages = Packages({it: read(it) for it in manifests if posixpath.basename(it) in PACKAGE_FILES})
        self._projects = CompilerProjects(list(filter(CONFIG_FILE.search, manifests)), layout, self._packages, read)
        self._governing: dict[str, tuple[CompilerProject, ...]] = {}
        self._targets: dict[tuple[_Importer, str], ModuleTarget] = {}

    def resolve(self, path: str, specifier: str, requires: bool = False) -> ModuleTarget:
        """What `specifier` means in the file at `path`, in an `import` or else in a `require`."""
        if path not in self._governing:
            self._governing[path] = tuple(self._projects.governing(path))
        requires = requires or path.endswith(".cts")
        importer = _Importer(posixpath.dirname(path), self._governing[path], is_typescript(path), requires)
        if (importer, specifier) not in self._targets:
            self._targets[importer, specifier] = self._resolve(importer, specifier.partition("?")[0])
        return self._targets[importer, specifier]

    def exported(self, home: str, rest: str, importer: str, requires: bool) -> tuple[str, ...]:
        """What a file of another project gets from the package in `home`, by the path `rest` inside it."""
        return self._in_package(_Importer(home, (), is_typescript(importer), requires), home, rest)

    def nicknames(self, folder: str) -> Iterator[str]:
        """The specifiers that can mean a file in this folder without spelling any of its path."""
        for package in self._packages.around(folder):
            yield from (package.name or "", *package.exports, *package.imports)
        yield from self._aliases

    @cached_property
    def _aliases(self) -> list[str]:
        patterns = (key for project in self._projects.at.values() for key in project.aliases)
        return list(dict.fromkeys([*patterns, *self._packages.aliases(), *_USUAL_ALIASES]))

    def _resolve(self, importer: _Importer, specifier: str) -> ModuleTarget:
        if specifier in (".", "..") or specifier.startswith(("./", "../")):
            return ModuleTarget(self._relative(importer, specifier))
        if specifier.startswith(_LIBRARY_SCHEMES):
            return _LIBRARY
        is_doubtful = any(project.is_broken for project in importer.projects)
        for project in importer.projects:
            places = _substituted(project.aliases, specifier)
            # An alias that leads to no file may lead to one that is generated.
            if places and best_match(project.aliases, specifier) != ("*", specifier):
                is_doubtful = is_doubtful or not any("node_modules" in place for place in places)
            if project.base_url is not None:
                places.append(joined(project.base_url, specifier))
            if found := self._first(importer, places):
                return ModuleTarget(found)
        target = self._mapped(importer, specifier) or self._installed(importer, specifier)
        return _UNKNOWN if target.is_library and is_doubtful else target

    def _relative(self, importer: _Importer, specifier: str) -> tuple[str, ...]:
        place = joined(importer.folder, specifier)
        if specifier.endswith(("/", ".")):
            return self._in_folder(importer, place)
        # `rootDirs` lays several folders over one another.
        overlaid = [
            joined(other, inside)
            for project in importer.projects
            for root in sorted(project.root_dirs, key=len, reverse=True)
            if (inside := relative_to(root, place)) is not None
            for other in project.root_dirs
        ]
        return self._first(importer, [place, *overlaid])

    def _mapped(self, importer: _Importer, specifier: str) -> ModuleTarget | None:
        """By the `imports` or the usual aliases of a package around the importer."""
        around = self._packages.around(importer.folder)
        for package in around:
            if targets := _conditional(package.imports, specifier, importer.requires):
                own = list(self._entries(importer, package.folder, (it for it in targets if it.startswith("."))))
                others = [self._installed(importer, it) for it in targets if not it.startswith(".")]
                paths = _best([*own, *(path for each in others for path in each.paths)])
                return ModuleTarget(paths, is_library=others.count(_LIBRARY) == len(targets))
        if places := _substituted(_USUAL_ALIASES, specifier):
            home = around[0].folder if around else ""
            return ModuleTarget(self._first(importer, [joined(home, place) for place in places]))
        return None

    def _installed(self, importer: _Importer, specifier: str) -> ModuleTarget:
        if specifier.startswith(_LIBRARY_SCHEMES):
            return _LIBRARY
        name, rest = split_specifier(specifier)
        if not _PACKAGE_NAME.fullmatch(name):
            return _UNKNOWN
        home = self._packages.find(importer.folder, name)
        if isinstance(home, str):
            is_published = home.startswith("../") or home.endswith((".tgz", ".tar.gz"))
            return _UNKNOWN if is_published else ModuleTarget(self._in_package(importer, home, rest))
        if home is NotOurs.LIBRARY:
            return _LIBRARY
        # What no manifest declares is probably an alias in a bundler's configuration, which is code.
        if name in _NODE_MODULES:
            return _UNKNOWN if rest and self._files.has_ending(specifier) else _LIBRARY
        if home is NotOurs.DOUBTFUL or self._packages.around(importer.folder):
            return _UNKNOWN
        return _UNKNOWN if self._files.has_ending(rest or name) else _LIBRARY

    def _in_package(self, importer: _Importer, home: str, rest: str) -> tuple[str, ...]:
        package = self._packages.at.get(home) or Package(home, {})
        exported = _conditional(package.exports, f"./{rest}" if rest else ".", importer.requires)
        if found := _best(self._entries(importer, home, exported)):
            return found
        if rest:
            found = self._first(importer, [joined(home, rest), joined(joined(home, "src"), rest)])
        else:
            found = self._in_folder(importer, home)
        # A bundler makes what is exported, from we know not what. Only a source is a likely guess.
        return tuple(filter(_is_source, found)) if exported else found

    def _first(self, importer: _Importer, places: Iterable[str]) -> tuple[str, ...]:
        """The files at the first of these places that has any."""
        found = (
            self._file(importer, it) or self._in_folder(importer, it) or self._built(importer, it) for it in places
        )
        return next(filter(None, found), ())

    def _file(self, importer: _Importer, place: str) -> tuple[str, ...]:
        platforms = importer.projects[0].module_suffixes if importer.projects else []
        return self._files.at(place, importer.is_typescript, platforms)

    def _file_or_index(self, importer: _Importer, place: str) -> tuple[str, ...]:
        return self._file(importer, place) or self._file(importer, joined(place, "index"))

    def _in_folder(self, importer: _Importer, folder: str) -> tuple[str, ...]:
        if package := self._packages.at.get(folder):
            fields = [it for it in _ENTRY_FIELDS if not (importer.requires and it == "module")]
            targets = [target for field in fields for target in strings(package.field(field))]
            for tried in (targets, ["index"], ["src/index"]):
                if found := _best(self._entries(importer, folder, tried)):
                    return found
        return self._file(importer, joined(folder, "index"))

    def _entries(self, importer: _Importer, home: str, targets: Iterable[str]) -> Iterator[str]:
        """The files that a package's manifest points to. Where it points to a build, they are that build's sources."""
        for place in (joined(home, target) for target in targets):
            written, sources = self._file_or_index(importer, place), self._built(importer, place)
            yield from sources if not written or any(map(is_typescript, sources)) else written

    def _built(self, importer: _Importer, place: str) -> tuple[str, ...]:
        """The sources of a file that a build would put at this place."""
        homes = list(folders_up(posixpath.dirname(place)))
        sources = [
            it for home in homes for each in self._projects.in_folder.get(home, ()) for it in each.sources_of(place)
        ]
        for package in self._packages.around(homes[0])[:1]:
            if output := _USUAL_OUTPUT.match(relative_to(package.folder, place) or ""):
                inside = output.string[output.end() :]
                sources += [joined(joined(package.folder, folder), inside) for folder in _USUAL_SOURCES]
        as_typescript = importer._replace(is_typescript=True)
        found = (self._file_or_index(as_typescript, self._files.stem(each)) for each in sources if each != place)
        return next(filter(None, found), ())


def _substituted(patterns: Patterns, specifier: str) -> list[str]:
    match = best_match(patterns, specifier)
    return [each.replace("*", match[1]) for each in strings(patterns[match[0]])] if match else []


def _conditional(patterns: Patterns, specifier: str, requires: bool) -> list[str]:
    """What `exports` or `imports` gives for a specifier."""
    match = best_match(patterns, specifier)
    if match is None:
        return []
    ours, theirs = ("require", "import") if requires else ("import", "require")
    # The source may be compiled to the other kind of module.
    targets = _targets(patterns[match[0]], ours, theirs) or _targets(patterns[match[0]], theirs, ours)
    return [each.replace("*", match[1]) for each in targets]


def _targets(entry: object, holds: str, fails: str) -> list[str]:
    """Other conditions, such as `browser` and `development`, hold in some builds, so each of them counts."""
    if isinstance(entry, list):
        return [target for each in entry for target in _targets(each, holds, fails)]
    targets = list(strings(entry))
    for condition, inner in table(entry).items():
        found = [] if condition == fails else _targets(inner, holds, fails)
        targets += found
        if found and condition in (holds, "default"):
            break
    return targets


def _best(paths: Iterable[str]) -> tuple[str, ...]:
    """Where some of a package's entries are TypeScript sources, the others are built from them."""
    distinct = tuple(dict.fromkeys(paths))
    return tuple(each for each in distinct if is_typescript(each) and not is_declaration(each)) or distinct


def _is_source(path: str) -> bool:
    return "/src/" in f"/{path}" or (is_typescript(path) and not is_declaration(path))
