"""Turn a typed symbol into the definitions in installed packages that it means."""

from code_context import limits
from code_context.analysis.accounts import Inquiry, owner_name
from code_context.analysis.library_symbols import LibraryLookup, LibrarySymbol, parse_package_place
from code_context.analysis.links import Links, References
from code_context.analysis.package_sources import PackageSources
from code_context.errors import Ambiguous, NotFound
from code_context.indexing.project import Snapshot
from code_context.search import lookup
from code_context.search.text import FileFilter
from code_context.store.index import SymbolRow
from code_context.tools.call import Snapshots
from code_context.tools.chunk_ids import parse_key, parse_lines
from code_context.tools.packages import (
    ShownPackage,
    library_chunk_id,
    not_installed,
    origin,
    packages_in_each,
    packages_named,
    place_in_package,
)
from code_context.tools.replies import listing
from code_context.tools.targets import Place

_ANSWERED_TOGETHER = 3
_CHOICES = 12


def pointed_at_in_package(snapshot: Snapshot, finder: LibraryLookup, text: str) -> list[LibrarySymbol] | None:
    """By a chunk id, or by an address whose path is in a package. None if the text is neither."""
    place = place_in_package(snapshot, finder.libraries, text.strip().removeprefix(f"{snapshot.project.id}:"))
    if place is None:
        return None
    sources, rest = place
    found = _at(sources, rest) or finder.in_packages([sources], rest)
    if not found:
        raise NotFound(f"{sources.package.label} has no definition at {rest[:200]}. Search again.")
    return found


def _at(sources: PackageSources, place: str) -> list[LibrarySymbol]:
    key, lines = parse_key(place), parse_lines(place)
    files = sources.load([lines.path] if lines else [] if key is None else sources.index.paths_with_key(key))
    found = [LibrarySymbol(sources, file, it) for file in files for it in sources.symbols_in(file.id)]
    if lines:
        return [it for it in found if it.symbol.start_line <= lines.start <= it.symbol.end_line][-1:]
    return [it for it in found if it.symbol.key == key]


def library_targets(snapshot: Snapshot, links: Links, text: str) -> list[LibrarySymbol]:
    """The definitions to answer for in one reply. None, if the project defines the name itself."""
    finder = LibraryLookup(links)
    if pointed := pointed_at_in_package(snapshot, finder, text):
        found = [finder.declared_as(it) for it in pointed]
    else:
        found = [] if lookup.definitions(snapshot.index, text) else finder.used(text)
    found = finder.distinct([it for it in found if it.symbol.key])
    if len(found) > _ANSWERED_TOGETHER:
        choices = listing([it.address for it in found], _CHOICES)
        raise Ambiguous(f"{text[:200]!r} means {len(found)} definitions in libraries. Ask for one of {choices}.")
    return found


def library_uses(
    links: Links, targets: list[LibrarySymbol], text: str, keeps: FileFilter
) -> tuple[list[References], Inquiry]:
    """The project's uses of each, and the name whose other lines are to be accounted for."""
    finder = LibraryLookup(links)
    is_pointed = ":" in text.replace("::", "")
    name = targets[0].symbol.name if is_pointed else lookup.parse_symbol(text).name
    searches = [links.uses_of_foreign(it.symbol, finder.other_names(it, name), keeps=keeps) for it in targets]
    return searches, Inquiry(
        name=name,
        references=searches,
        kin=[it for each in targets for it in finder.overrides(each)],
        owners={owner_name(it.file.path, it.symbol.qualified_name) for it in targets},
    )


def library_place(snapshot: Snapshot, found: LibrarySymbol) -> Place:
    return Place(
        chunk_id=library_chunk_id(snapshot.project.id, found),
        qualified_name=found.symbol.qualified_name,
        kind=found.symbol.kind,
        path=found.file.path,
        line=found.symbol.line,
        **origin(found.sources.package),
    )


def missing_packages(snapshot: Snapshot, finder: LibraryLookup, text: str) -> list[str]:
    """Why a name that the project imports from a library has no definition."""
    query = lookup.parse_symbol(text)
    modules = dict.fromkeys(it for name in (query.name, *query.qualifiers[:1]) for it in finder.modules_naming(name))
    reasons = []
    for module in list(modules)[:_ANSWERED_TOGETHER]:
        refused = len(finder.libraries.refused)
        if not finder.libraries.named(module) and refused == len(finder.libraries.refused):
            reasons.append(f"It comes from {module}. {not_installed(snapshot, module)}")
    return reasons


def overridden_in_libraries(snapshot: Snapshot, links: Links, symbol: SymbolRow) -> list[Place]:
    """The nearest member of a library's type that a definition overrides, if there is one."""
    return [library_place(snapshot, it) for it in LibraryLookup(links).overridden(symbol)[:1]]


class LibrarySearch:
    """The part of one `find_symbol` that looks in installed packages."""

    def __init__(self, snapshots: Snapshots, text: str, package: str | None) -> None:
        self._snapshots, self._text = snapshots, text
        self._packages = packages_in_each(snapshots, package) if package else []
        self._lookups: list[tuple[Snapshot, LibraryLookup]] = []
        self._shown: dict[str, ShownPackage] = {}
        places = (text.strip().removeprefix(f"{it.project.id}:") for it in snapshots.each)
        self.is_confined = bool(package) or any(map(parse_package_place, places))  # The project is not searched.

    def find(self, snapshot: Snapshot, *, has_own: bool) -> list[LibrarySymbol]:
        """Under `*`, only a `package` is searched, since every project would have its own libraries read."""
        if not self._packages and len(self._snapshots.each) > 1:
            return []
        finder = LibraryLookup(Links.of(snapshot, limits.ANALYSIS_SECONDS))
        self._lookups.append((snapshot, finder))
        if self._packages:
            wanted = (sources.package.label for holder, sources in self._packages if holder is snapshot)
            packages = [packages_named(snapshot, finder.libraries, label)[0] for label in wanted]
            found = finder.in_packages(packages, self._text)
        else:
            packages, pointed = [], pointed_at_in_package(snapshot, finder, self._text)
            found = pointed or finder.used(self._text, imports_only=has_own)
        found = list(dict.fromkeys([*found, *(it for each in found for it in finder.implementations(each))]))
        for each in (*packages, *(it.sources for it in found)):
            self._shown[each.package.label] = ShownPackage.of(snapshot.project.root, each.package)
        return found

    def shown(self) -> list[ShownPackage]:
        return list(self._shown.values())

    def unread(self) -> list[str]:
        return [each for _, finder in self._lookups for each in finder.libraries.unread()]

    def missing(self) -> list[str]:
        if self.is_confined:
            return []
        return [it for snapshot, finder in self._lookups for it in missing_packages(snapshot, finder, self._text)]
