"""The packages in `node_modules`, and which of their files an import means. Types come first, as for TypeScript."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.paths import joined
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.listings import Register
from code_context.languages.installs import InstalledPackage, Installs, PackageFile, Site, folder_from, real
from code_context.languages.javascript.files import is_declaration, is_typescript
from code_context.languages.javascript.manifests import Document, Patterns, best_match, read_json, strings, table
from code_context.languages.javascript.modules import is_part_of_node
from code_context.languages.javascript.packages import split_specifier
from code_context.platform.files import is_link
from code_context.sources.package_files import is_plain, names_in, read_record

_SOURCE = re.compile(r"(?<![.-]min)\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|astro)$")
_NAME = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*")
_SUFFIX = re.compile(r"(?<!\.d)\.([cm]?)[jt]sx?$")
_TYPED = (".d.ts", ".ts", ".tsx", ".d.mts", ".d.cts")
_UNTYPED = (".js", ".mjs", ".cjs", ".jsx")
# Where pnpm and Bun keep every version, each in a folder that is named after it.
_ISOLATED_STORES = (".pnpm", ".bun")
_FILES_OF_GLOBALS = ("globals.d.ts", "index.d.ts")
_DEEPEST_CONDITION = 10
_KEPT_FIELDS = ("name", "version", "exports", "imports", "types", "typings", "typesVersions", "module", "main")


def _is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def _manifest(text: str) -> Document:
    return {key: value for key, value in read_json(text).items() if key in _KEPT_FIELDS}


def _global_names(text: str) -> list[str]:
    """A module declares none but its own name."""
    if re.search(r"^(?:import|export) ", text, re.MULTILINE):
        return re.findall(r"^export as namespace ([\w$]+)", text, re.MULTILINE)
    return re.findall(r"^declare (?:var|const|function) ([\w$]+)", text, re.MULTILINE)


def _typings_of(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


class _Wanted(NamedTuple):
    types: bool
    loader: str  # "import" or "require".


class NodeInstalls(Installs):
    family = "javascript"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._packages: dict[tuple[str, str], InstalledPackage | None] = {}
        self._manifests: dict[InstalledPackage, Document] = {}
        self._stores_above: dict[str, list[str]] = {}
        self._files: dict[tuple[tuple[str, ...], str, str], PackageFile | None] = {}

    @property
    def exists(self) -> bool:
        return bool(self._stores)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        name = split_specifier(name)[0]
        for each in (name, _typings_of(name)) if _NAME.fullmatch(name) else ():
            found = list(filter(None, (self._package(store, each) for store in self._stores)))
            if each == name and not any(version in (None, it.version) for it in found):
                found += filter(None, (self._package(store, each) for store in self._inner_stores(each)))
            yield from found

    def at_frame(self, path: str) -> PackageFile | None:
        above, store, rest = path.rpartition("node_modules/")
        name, inside = split_specifier(rest)
        version = re.search(rf"/{re.escape(name.replace('/', '+'))}@([^_/+]+)", path)
        packages = list(self.named(name, version and version[1])) if store else []
        if above.startswith(f"{self.site.root.as_posix()}/") and _NAME.fullmatch(name) and is_plain(above[1:-1]):
            packages += filter(None, [self._package(above + "node_modules", name)])
        packages.sort(key=lambda it: not (it.folder.as_posix() in path or (version and it.version == version[1])))
        return next((PackageFile(it, inside) for it in packages if it.holds(inside)), None)

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        holder, specifier = self.site.package_of(unit.id), imported.specifier.partition("?")[0]
        requires = imported.form == "required" or unit.path.endswith((".cts", ".cjs"))
        loader = "require" if requires else "import"
        if imported.form == "provider":
            found = None if holder else self._globals.get(specifier)
        elif specifier.startswith((".", "#")):
            found = self._inside(holder, unit, specifier, loader) if holder else None
        else:
            folder = posixpath.join((holder.folder if holder else self.site.root).as_posix(), unit.folder)
            found = self._bare(tuple(self._above(folder.rstrip("/"))), specifier, loader)
        if found and (module := self.module_of(r, *found)):
            return _declared_module(r, module, specifier)
        return v.library_module(specifier, "/") if holder and is_part_of_node(specifier) else None

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        """What a module attaches to its types stands in the same file."""
        holder = self.site.package_of(here)
        file = r.sources.files.get(here)
        if not (holder and file):
            return []
        may_list = register == "published" or (register == "attached" and not is_declaration(file.path))
        return [PackageFile(holder, file.path)] if may_list else []

    def module_named(self, r: Evaluator, names: Sequence[str]) -> Value | None:
        specifier = "/".join(names)
        found = self._bare(tuple(self._stores), specifier, "import")
        module = found and self.module_of(r, *found)
        return module and _declared_module(r, module, specifier)

    def entries(self, r: Evaluator, package: InstalledPackage) -> Sequence[Value]:
        paths = (self._entry(package, "", _Wanted(types, "import")) for types in (True, False))
        path = next(filter(None, paths), None)
        module = self.module_of(r, package, path) if path else None
        return [_declared_module(r, module, package.name.removeprefix("@types/"))] if module else []

    # Packages

    @cached_property
    def _stores(self) -> list[str]:
        """The `node_modules` that the project's own files can import from."""
        folders = [self.site.root, *self.folders_with("package.json")]
        return list(dict.fromkeys(it for folder in folders for it in self._above(folder.as_posix())))

    def _above(self, folder: str) -> list[str]:
        """Those that a file in this folder can import from, the nearest first."""
        if folder not in self._stores_above:
            parent = posixpath.dirname(folder)
            store = posixpath.join(folder, "node_modules")
            own = [store] if os.path.isdir(store) else []
            self._stores_above[folder] = own + (self._above(parent) if parent != folder else [])
        return self._stores_above[folder]

    def _inner_stores(self, name: str) -> Iterator[str]:
        """Where the copies are that other packages brought with them."""
        for store in self._stores:
            for isolated in (f"{store}/{each}" for each in _ISOLATED_STORES):
                versions = [it for it in names_in(isolated) if it.startswith(f"{name.replace('/', '+')}@")]
                yield from (f"{isolated}/{each}/node_modules" for each in versions)
            yield from _nested_stores(store)

    def _package(self, store: str, name: str) -> InstalledPackage | None:
        if (store, name) not in self._packages:
            self._packages[store, name] = self._read_package(store, name) if os.path.isdir(f"{store}/{name}") else None
        return self._packages[store, name]

    def _read_package(self, store: str, name: str) -> InstalledPackage | None:
        folder = real(f"{store}/{name}")
        manifest = read_record(folder / "package.json", _manifest)
        is_in_place = folder.as_posix().endswith(f"/node_modules/{name}")
        # A link into the project is to a workspace's own package. Any other must lead to a package of this name.
        if manifest is None or not (
            is_in_place or (manifest.get("name") == name and not folder.is_relative_to(self.site.root))
        ):
            return None
        version = next(strings(manifest.get("version")), "0")
        is_in_store = is_in_place and any(map(folder.is_relative_to, self._shared_stores))
        package = InstalledPackage(self.family, name, version, folder, _is_source, is_in_store=is_in_store)
        self._manifests[package] = manifest
        return package

    @cached_property
    def _shared_stores(self) -> list[Path]:
        return folder_from(
            "PNPM_HOME", *(Path.home() / it / "pnpm" for it in (".local/share", "Library", "AppData/Local"))
        )

    @cached_property
    def _globals(self) -> dict[str, PackageFile]:
        """What the packages under `@types` declare for all files, and where."""
        found: dict[str, PackageFile] = {}
        for store in self._stores:
            for package in filter(None, (self._package(store, f"@types/{it}") for it in names_in(f"{store}/@types"))):
                for path in filter(package.holds, _FILES_OF_GLOBALS):
                    for name in read_record(package.folder / path, _global_names) or ():
                        found.setdefault(name, PackageFile(package, path))
        return found

    # Files

    def _bare(self, stores: tuple[str, ...], specifier: str, loader: str) -> PackageFile | None:
        key = stores, specifier, loader
        if key not in self._files:
            self._files[key] = self._find_bare(stores, specifier, loader)
        return self._files[key]

    def _find_bare(self, stores: Sequence[str], specifier: str, loader: str) -> PackageFile | None:
        name, rest = split_specifier(specifier)
        tries = [(name, True), (_typings_of(name), True), (name, False)] if _NAME.fullmatch(name) else []
        if is_part_of_node(specifier):
            tries, rest = [("@types/node", True)], specifier.removeprefix("node:")
        for each, types in tries:
            package = next(filter(None, (self._package(store, each) for store in stores)), None)
            if package and (path := self._entry(package, rest, _Wanted(types, loader))):
                return PackageFile(package, path)
        return None

    def _inside(self, package: InstalledPackage, unit: Unit, specifier: str, loader: str) -> PackageFile | None:
        if specifier.startswith("#"):
            places = _exported(table(self._manifests[package].get("imports")), specifier, _Wanted(True, loader))
        else:
            places = [joined(unit.folder, specifier)]
        for types in (True, False) if is_typescript(unit.path) else (False, True):
            if path := self._first(package, places, _Wanted(types, loader)):
                return PackageFile(package, path)
        return None

    def _entry(self, package: InstalledPackage, rest: str, wanted: _Wanted) -> str | None:
        manifest = self._manifests[package]
        exports = manifest.get("exports")
        patterns = table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}
        places = _exported(patterns, f"./{rest}" if rest else ".", wanted)
        for versions, paths in table(manifest.get("typesVersions")).items():
            # Only the ranges that hold the newest compiler.
            if versions.startswith(("*", ">")) and (match := best_match(table(paths), rest or "index.d.ts")):
                places += [each.replace("*", match[1]) for each in strings(table(paths)[match[0]])]
        return self._first(package, [*places, rest], wanted)

    def _first(self, package: InstalledPackage, places: Iterable[str], wanted: _Wanted) -> str | None:
        for place in (joined("", each) for each in places):
            if not place or is_plain(place):
                entries = (joined(place, each) for each in self._entries_of(package, place, wanted))
                paths = (path for each in (place, *entries) if each for path in _spellings(each, wanted.types))
                if found := next(filter(package.holds, paths), None):
                    return found
        return None

    def _entries_of(self, package: InstalledPackage, folder: str, wanted: _Wanted) -> Iterator[str]:
        """The places that stand for a folder."""
        if not folder or package.files.is_folder(folder):
            manifest = read_record(package.folder / folder / "package.json", _manifest) or {}
            fields = ("types", "typings", "main") if wanted.types else ("main", "module")
            for each in (it for name in fields for it in strings(manifest.get(name))):
                yield from (each, f"{each}/index")
            yield "index"


def _nested_stores(store: str, depth: int = 3) -> Iterator[str]:
    for name in names_in(store) if depth else ():
        for package in [f"{name}/{it}" for it in names_in(f"{store}/{name}")] if name.startswith("@") else [name]:
            if os.path.isdir(inner := f"{store}/{package}/node_modules") and not is_link(Path(store, package)):
                yield inner
                yield from _nested_stores(inner, depth - 1)


def _spellings(place: str, types: bool) -> list[str]:
    """The files that a path may mean, as an import or a manifest spells it."""
    suffixes = _TYPED if types else _UNTYPED
    written = _SUFFIX.search(place)
    if types and written:
        stem, flavour = place[: written.start()], written[1]
        return [f"{stem}.d.{flavour}ts", f"{stem}.{flavour}ts", f"{stem}.tsx"]
    return [*([place] if is_typescript(place) == types else []), *(place + suffix for suffix in suffixes)]


def _exported(patterns: Patterns, specifier: str, wanted: _Wanted) -> list[str]:
    match = best_match(patterns, specifier)
    if match is None:
        return []
    conditions = {"default", "node", *(["types"] if wanted.types else [])}
    # The source may be compiled for the other loader.
    targets = [
        it for each in (wanted.loader, "import", "require") for it in _targets(patterns[match[0]], {*conditions, each})
    ]
    return [each.replace("*", match[1]) for each in dict.fromkeys(targets)]


def _targets(entry: object, conditions: set[str], depth: int = _DEEPEST_CONDITION) -> Iterator[str]:
    if isinstance(entry, str):
        yield entry
    inner = entry if isinstance(entry, list) else [it for key, it in table(entry).items() if key in conditions]
    for each in inner if depth else ():
        yield from _targets(each, conditions, depth - 1)


def _declared_module(r: Evaluator, module: v.ModuleValue, specifier: str) -> v.ModuleValue:
    """A file of declarations may wrap all that it says in `declare module "name"`."""
    unit, name = r.unit(module.scope.file_id), specifier.removeprefix("node:")
    spellings = {f"{quote}{prefix}{name}{quote}" for quote in "'\"" for prefix in ("", "node:")}
    blocks = [it for it in unit.declarations if it.kind == "namespace" and it.parent == FILE and it.name in spellings]
    return v.ModuleValue(max(blocks, key=lambda it: len(unit.all_children(it)))) if blocks else module
