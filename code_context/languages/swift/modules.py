"""Which module a Swift file is in, and whose declarations it sees.

A package's manifest names its modules. What an Xcode project or a script compiles together is not known, so the files
outside every target count as one module without a name, in which the nearest namesake is preferred.
"""

import posixpath
from collections.abc import Sequence
from enum import IntEnum

from code_context.binding.interface import Evaluator
from code_context.binding.library import words
from code_context.binding.paths import folders_up
from code_context.binding.sources import Sources, mount_of
from code_context.binding.units import Decl, Unit
from code_context.languages.swift.manifests import MANIFEST, SwiftPackage, read_package

FAMILY = "swift"
# The commonest modules that come with the compiler or with Apple's platforms.
PLATFORM = words("""
    AVFoundation AVKit AppIntents AppKit Charts CloudKit Cocoa Combine CoreData CoreGraphics CoreImage CoreLocation
    CryptoKit Darwin Dispatch Foundation FoundationEssentials FoundationNetworking Glibc MapKit Network OSLog
    Observation PackageDescription Photos PhotosUI SafariServices Security StoreKit Swift SwiftData SwiftUI
    Synchronization Testing UIKit UniformTypeIdentifiers UserNotifications WebKit WidgetKit XCTest os
""")


def target_folders(package: SwiftPackage, folder: str) -> dict[str, str]:
    """The modules of a package whose manifest is in `folder`, by the folders that they may be in."""
    places = ((posixpath.join(folder, it), target) for target in package.targets for it in target.folders)
    found: dict[str, str] = {}
    for place, target in places:
        plain = posixpath.normpath(place)
        found["" if plain == "." else plain] = target.module
    return found


class Modules:
    def __init__(self, sources: Sources, _earlier: object = None) -> None:
        self._by_folder: dict[str, str] = {}
        self.manifests: dict[str, int] = {}  # The file that declares each module.
        for path, file in sources.paths.items():
            folder, name = posixpath.split(path)
            if name == MANIFEST:
                try:
                    targets = target_folders(read_package(sources.text(file.id)), folder)
                except ValueError:
                    continue
                self._by_folder |= targets
                self.manifests |= dict.fromkeys(targets.values(), file.id)
        self._homes: dict[str, str | None] = {}

    def home(self, folder: str) -> str | None:
        """The folder of the target that a folder is in, if any."""
        if folder not in self._homes:
            self._homes[folder] = next((it for it in folders_up(folder) if it in self._by_folder), None)
        return self._homes[folder]

    def name(self, folder: str) -> str:
        home = self.home(folder)
        return "" if home is None else self._by_folder[home]


class Sight(IntEnum):
    """How a file sees a declaration. A nearer one hides those further off."""

    OWN = 0
    IMPORTED = 1
    BEYOND = 2  # In a dependency.
    DOUBTFUL = 3  # Only if the file is built otherwise than it seems, or does not compile.
    HIDDEN = 4


def modules_of(r: Evaluator, unit: Unit) -> Modules:
    return r.sources_of(unit.id).cached(Modules)


def is_in_module(r: Evaluator, unit: Unit, module: str) -> bool:
    """Outside the targets, a module is usually named as one of the folders around its files."""
    name = modules_of(r, unit).name(unit.folder)
    return name == module if name else module not in PLATFORM and module in _as_module_names(unit.folder)


def imports_of(r: Evaluator, unit: Unit) -> dict[str, bool]:
    """The modules that a file sees, and for each whether it also sees what is not public."""
    return r.once((unit, "modules"), dict[str, bool](), _imports_of, r, unit)


def _imports_of(r: Evaluator, unit: Unit) -> dict[str, bool]:
    found = {each.name: "@testable" in each.decorators for each in unit.declarations if each.kind == "package"}
    passed_on = [(r.unit(each.file_id), each.name) for each in r.listed("everywhere", "", FAMILY)]
    own = modules_of(r, unit).home(unit.folder)
    for exporter, name in passed_on:
        if modules_of(r, exporter).home(exporter.folder) == own:
            found.setdefault(name, False)
    waiting = list(found)
    for module in waiting:  # It grows.
        for exporter, name in passed_on:
            if name not in found and is_in_module(r, exporter, module):
                found[name] = False
                waiting.append(name)
    return found


def sight(r: Evaluator, unit: Unit, declaration: Decl) -> Sight:
    if declaration.file_id == unit.id:
        return Sight.OWN
    if "private" in declaration.flags:
        return Sight.HIDDEN
    is_public, other = "exported" in declaration.flags, r.unit(declaration.file_id)
    if mount_of(other.id) != mount_of(unit.id):
        if not is_public or not mount_of(other.id):
            return Sight.HIDDEN
        module = modules_of(r, other).name(other.folder)  # An installed package's manifest is not among its files.
        return Sight.BEYOND if not module or module in imports_of(r, unit) else Sight.DOUBTFUL
    modules = modules_of(r, unit)
    home = modules.home(other.folder)
    if home == modules.home(unit.folder):
        return Sight.OWN
    imported = [is_testable for name, is_testable in imports_of(r, unit).items() if is_in_module(r, other, name)]
    if imported and (is_public or any(imported)):
        return Sight.IMPORTED
    # A target cannot use what lies outside every target.
    return Sight.HIDDEN if home is None else Sight.DOUBTFUL


def nearest_in_sight(r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[Sight, list[Decl]]:
    """Those that hide the others, and how they are seen. Functions do not hide their overloads."""
    sights = {each: sight(r, unit, each) for each in declarations}
    best = min(sights.values(), default=Sight.HIDDEN)
    taken = {each.labels for each, it in sights.items() if it == best}

    def is_overload(each: Decl) -> bool:
        is_callable = each.kind in ("function", "method", "constructor")
        return is_callable and sights[each] < Sight.DOUBTFUL and (each.labels not in taken or bool(each.parameters))

    return best, [each for each, it in sights.items() if it != Sight.HIDDEN and (it == best or is_overload(each))]


def folder_names(sources: Sources, _earlier: object) -> frozenset[str]:
    """What the modules outside the targets may be called."""
    modules = sources.cached(Modules)
    folders = {posixpath.dirname(path) for path in sources.paths if path.endswith(".swift")}
    loose = (_as_module_names(each) for each in folders if modules.home(each) is None)
    return frozenset(name for names in loose for name in names) - PLATFORM


def _as_module_names(folder: str) -> list[str]:
    return folder.replace(" ", "_").replace("-", "_").split("/")
