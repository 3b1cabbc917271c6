"""The crates that `Cargo.lock` names: in `vendor`, in Cargo's registry, or among its checkouts of git."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from code_context.binding.interface import Evaluator
from code_context.binding.library import words
from code_context.binding.paths import joined
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.listings import Register
from code_context.languages.installs import InstalledPackage, Installs, PackageFile, Site, folder_from, is_real_folder
from code_context.languages.rust.manifests import CargoManifest, read_cargo_manifest
from code_context.languages.rust.modules import MACROS, usual_parents
from code_context.sources.package_files import is_plain, names_in, read_record

_IN_A_STORE = re.compile(r".*(?:/registry/src/[^/]+|(?:^|/)vendor)/(?P<name>[\w-]+?)(?:-(?P<version>\d+\.[^/]+))?/")
_IMPLEMENTED = re.compile(r"^[ \t]*(?:unsafe )?impl\b([^{;]{0,400})", re.MULTILINE)
_MACRO = re.compile(r"\bmacro_rules! *(\w+)")
_STANDARD_MACROS = words(
    """assert assert_eq assert_ne cfg concat dbg debug_assert env eprint eprintln format include_str matches panic print
    println todo unimplemented unreachable vec write writeln"""
)
# How far below the top of a git checkout a crate is looked for.
_CHECKOUT_PATTERNS = ("Cargo.toml", "*/Cargo.toml", "*/*/Cargo.toml")


class _Locked(Struct, frozen=True):
    name: str
    version: str
    source: str = ""  # Empty for the workspace's own.
    dependencies: tuple[str, ...] = ()  # A name, with the version where there are several.


_Lock = dict[str, list[_Locked]]


def _read_lock(text: str) -> _Lock:
    lock = _Lock()
    for each in msgspec.convert(tomllib.loads(text).get("package", []), list[_Locked]):
        lock.setdefault(each.name, []).append(each)
    return lock


def _is_source(path: str) -> bool:
    return path.endswith(".rs")


def _implemented_types(text: str) -> Iterable[str]:
    return re.findall(r"\w+", " ".join(_IMPLEMENTED.findall(text)))


def _macros(text: str) -> Iterable[str]:
    return _MACRO.findall(text)


def _manifest_in(folder: Path) -> CargoManifest:
    return read_record(folder / "Cargo.toml", read_cargo_manifest) or CargoManifest()


class CargoInstalls(Installs):
    family = "rust"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._packages: dict[tuple[Path, _Locked], InstalledPackage | None] = {}
        self._origins: dict[InstalledPackage, tuple[Path, _Locked]] = {}

    @cached_property
    def exists(self) -> bool:
        stores = [home / name for home in self._homes for name in ("registry", "git")]
        return any(map(Path.is_dir, [*stores, *(it / "vendor" for it in self._crate_folders)])) and bool(self._locks)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        """The versions that the project's own crates use come first."""
        for folder, lock in self._locks.items():
            direct = _used_by_the_workspace(lock)
            found = [it for key, each in lock.items() if _in_code(key) == _in_code(name) for it in each]
            chosen = found if version else [it for it in found if it in direct] or found
            yield from filter(None, (self._package(folder, it) for it in chosen))

    def at_frame(self, path: str) -> PackageFile | None:
        if not (match := _IN_A_STORE.match(path)):
            return None
        found = sorted(self.named(match["name"], match["version"]), key=lambda it: it.version != match["version"])
        return PackageFile(found[0], path[match.end() :]) if found else None

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        holder = self.site.package_of(unit.id)
        if imported.form != "provider":
            return r.rules(unit).module(r, unit, imported) if holder else None
        package = self._crate(unit, holder, imported.specifier)
        return next(iter(self.entries(r, package)), None) if package else None

    def module_named(self, r: Evaluator, names: Sequence[str]) -> Value | None:
        packages = self.named(names[0], None) if len(names) == 1 else ()
        return next((entry for each in packages for entry in self.entries(r, each)), None)

    def entries(self, r: Evaluator, package: InstalledPackage) -> Sequence[Value]:
        return list(filter(None, [self.module_of(r, package, _root_of(package))]))

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        holder = self.site.package_of(here)
        if register == "published" and name.startswith(f"{MACROS}."):
            macro = name.partition(".")[2]
            crates = () if macro in _STANDARD_MACROS else [holder] if holder else self._direct
            return [it for each in crates for it in self.files_noting(each, _macros).get(macro, ())]
        if holder and register == "attached":
            return self.files_noting(holder, _implemented_types).get(name, ())
        if holder and register == "module":
            return [PackageFile(holder, it) for it in (*usual_parents(name), _root_of(holder))]
        return ()

    def _crate(self, unit: Unit, holder: InstalledPackage | None, name: str) -> InstalledPackage | None:
        """What a file's crate calls by this name."""
        if holder:
            manifest, (workspace, locked) = _manifest_in(holder.folder), self._origins[holder]
        else:
            place = self.site.root / unit.path
            home = next((it for it in reversed(self._crate_folders) if place.is_relative_to(it)), self.site.root)
            manifest = _manifest_in(home)
            workspace = next((it for it in reversed(self._locks) if home.is_relative_to(it)), home)
            namesakes = self._locks.get(workspace, {}).get(manifest.package.name if manifest.package else "", [])
            locked = next((it for it in namesakes if not it.source), _Locked("", ""))
        shared = _manifest_in(workspace).workspace
        entries = (shared.listed() if shared and not holder else {}) | {
            key: entry for key, entry in manifest.required().items() if not entry.workspace
        }
        wanted = next((it.package for key, it in entries.items() if _in_code(key) == name and it.package), name)
        required = list(_dependencies(self._locks.get(workspace, {}), locked))
        if alike := [it for it in required if _in_code(it.name) == _in_code(wanted)]:
            return self._package(workspace, alike[-1])
        # A library need not be named as its package is.
        others = (it for it in required if name.replace("_", "") in it.name.replace("-", ""))
        packages = filter(None, (self._package(workspace, it) for it in others))
        return next((it for it in packages if _manifest_in(it.folder).lib.name == name), None)

    def _package(self, workspace: Path, locked: _Locked) -> InstalledPackage | None:
        if (workspace, locked) not in self._packages:
            is_sound = locked.source and is_plain(locked.name) and is_plain(locked.version)
            package = self._packages[workspace, locked] = (
                next(self._copies(workspace, locked), None) if is_sound else None
            )
            if package:
                self._origins.setdefault(package, (workspace, locked))
        return self._packages[workspace, locked]

    def _copies(self, workspace: Path, locked: _Locked) -> Iterator[InstalledPackage]:
        versioned = f"{locked.name}-{locked.version}"
        for folder in (workspace / "vendor" / versioned, workspace / "vendor" / locked.name, *self._stored(locked)):
            described = _manifest_in(folder).package if is_real_folder(folder) else None
            if described and described.name == locked.name:
                is_in_store = not folder.is_relative_to(workspace)
                yield InstalledPackage(self.family, locked.name, locked.version, folder, _is_source, ("",), is_in_store)

    def _stored(self, locked: _Locked) -> Iterator[Path]:
        for home in self._homes:
            if revision := re.fullmatch(r"git\+.*#([0-9a-f]{7})[0-9a-f]*", locked.source):
                for checkout in home.glob(f"git/checkouts/*/{revision[1]}*"):
                    yield from (it.parent for pattern in _CHECKOUT_PATTERNS for it in sorted(checkout.glob(pattern)))
            else:
                sources = home / "registry/src"
                yield from (sources / each / f"{locked.name}-{locked.version}" for each in names_in(sources))

    @cached_property
    def _direct(self) -> list[InstalledPackage]:
        found = (self._package(at, it) for at, lock in self._locks.items() for it in _used_by_the_workspace(lock))
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def _homes(self) -> list[Path]:
        return folder_from("CARGO_HOME", Path.home() / ".cargo")

    @cached_property
    def _crate_folders(self) -> list[Path]:
        return self.folders_with("Cargo.toml")

    @cached_property
    def _locks(self) -> dict[Path, _Lock]:
        found = ((it, read_record(it / "Cargo.lock", _read_lock)) for it in self._crate_folders)
        return {folder: lock for folder, lock in found if lock}


def _used_by_the_workspace(lock: _Lock) -> list[_Locked]:
    own = (it for each in lock.values() for it in each if not it.source)
    return [it for each in own for it in _dependencies(lock, each)]


def _dependencies(lock: _Lock, locked: _Locked) -> Iterator[_Locked]:
    for name, *version in (each.split()[:2] for each in locked.dependencies if each.strip()):
        yield from (it for it in lock.get(name, ()) if version in ([], [it.version]))


def _root_of(package: InstalledPackage) -> str:
    return joined("", _manifest_in(package.folder).lib.path or "src/lib.rs")


def _in_code(name: str) -> str:
    return name.replace("-", "_")
