"""The packages that SwiftPM has checked out in `.build/checkouts`, at the versions that `Package.resolved` pins."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.values import Value
from code_context.facts.listings import Register, key_of
from code_context.languages.installs import InstalledPackage, Installs, PackageFile, Site, is_real_folder
from code_context.languages.swift.manifests import MANIFEST, read_package
from code_context.languages.swift.modules import FAMILY, target_folders
from code_context.sources.package_files import names_in, read_record

_CHECKOUTS = ".build/checkouts"
_IN_A_CHECKOUT = re.compile(r"(?:^|/)checkouts/([^/]+)/(.+)")
# At the top of a file, which an `#if` may indent.
_DECLARED = re.compile(
    r"^(?:[@\w][^\n/{=]{0,200}? )?(?:class|struct|enum|actor|protocol|typealias|func|let|var|macro) +`?(\w+)"
    r"|^ {1,4}(?:public|open) (?:final )?(?:class|struct|enum|actor|protocol) +(\w+)",
    re.MULTILINE,
)
_EXTENDED = re.compile(r"\bextension +(?:\w+\.)*(\w+)")
_PASSED_ON = re.compile(r"@_exported\s[^\n]{0,80}?\bimport +(?:[a-z]+ +)?(\w+)")


def _declared_names(text: str) -> Iterable[str]:
    return (first or second for first, second in _DECLARED.findall(text))


def _extended_names(text: str) -> Iterable[str]:
    return _EXTENDED.findall(text)


def _modules_passed_on(text: str) -> Iterable[str]:
    return _PASSED_ON.findall(text)


def _is_source(path: str) -> bool:
    return path.endswith(".swift") and not path.startswith(("Tests/", "Package"))


def _read_pins(text: str) -> dict[str, str]:
    """The version of each package, by its name in lower case."""
    try:
        document = json.loads(text)
        pins = document.get("object", document)["pins"]
        places = ((pin.get("location") or pin["repositoryURL"], pin["state"]) for pin in pins)
        return {
            place.rstrip("/").rpartition("/")[2].removesuffix(".git").lower(): it.get("version") or it["revision"][:12]
            for place, it in places
        }
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("it is not a list of pins") from error


class _Module(NamedTuple):
    package: InstalledPackage
    folder: str


class SwiftInstalls(Installs):
    family = FAMILY

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._files: dict[tuple[_Module, Register], dict[str, list[PackageFile]]] = {}

    @property
    def exists(self) -> bool:
        return bool(self._packages)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        """By its repository's name, or by that of one of its modules."""
        found = [each for each in self._packages if each.name.lower() == name.lower()]
        return found or [self._modules[name].package] if name in self._modules else found

    def at_frame(self, path: str) -> PackageFile | None:
        found = _IN_A_CHECKOUT.search(path)
        return next((PackageFile(it, found[2]) for it in self._packages if found and it.name == found[1]), None)

    def module_named(self, r: Evaluator, names: Sequence[str]) -> Value | None:
        return v.NamespaceValue("") if not names or (len(names) == 1 and names[0] in self._modules) else None

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        if register not in ("published", "attached"):
            return ()
        holder = self.site.package_of(here)
        own = [each for each in self._modules.values() if each.package == holder]
        return [it for each in dict.fromkeys([*own, *self._imported]) for it in self._noting_in(each, register, name)]

    def _noting_in(self, module: _Module, register: Register, name: str) -> list[PackageFile]:
        if (module, register) not in self._files:
            found = self._files[module, register] = {}
            notes = _declared_names if register == "published" else _extended_names
            for path in module.package.paths(module.folder):
                for each in self.noted(module.package, path, notes):
                    found.setdefault(each, []).append(PackageFile(module.package, path))
        return self._files[module, register].get(name, [])

    @cached_property
    def _imported(self) -> list[_Module]:
        """The modules that the project imports, and those that they pass on."""
        names = [it for it in self._modules if self.site.sources.first_listing(key_of("importing", it)) is not None]
        for package, folder in (self._modules[each] for each in names):  # It grows.
            passed_on = {it for path in package.paths(folder) for it in self.noted(package, path, _modules_passed_on)}
            names += sorted(each for each in passed_on if each in self._modules and each not in names)
        return [self._modules[each] for each in names]

    @cached_property
    def _modules(self) -> dict[str, _Module]:
        found: dict[str, _Module] = {}
        for package in self._packages:
            manifest = read_record(package.folder / MANIFEST, read_package)
            # A manifest that computes its targets nearly always keeps them in the usual place.
            folders = {f"Sources/{each}": each for each in package.entries("Sources")[1]}
            for folder, name in (folders | target_folders(manifest, "") if manifest else folders).items():
                if any(package.entries(folder)):
                    found.setdefault(name, _Module(package, folder))
        return found

    @cached_property
    def _packages(self) -> list[InstalledPackage]:
        found: dict[tuple[str, str], InstalledPackage] = {}
        for root in (each for each in self.folders_with(MANIFEST) if is_real_folder(each / _CHECKOUTS)):
            pins = read_record(root / "Package.resolved", _read_pins) or {}
            for name in sorted(names_in(root / _CHECKOUTS)):
                folder, version = root / _CHECKOUTS / name, str(pins.get(name.lower(), "unpinned"))
                if is_real_folder(folder):
                    found.setdefault((name, version), InstalledPackage(self.family, name, version, folder, _is_source))
        return list(found.values())
