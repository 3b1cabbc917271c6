"""Find the definitions in installed packages that a typed name means."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from code_context import cancellation
from code_context.analysis.links import Links
from code_context.analysis.mentions import whole_words
from code_context.analysis.package_sources import PackageSources
from code_context.binding import members, relatives, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.sources import mount_of
from code_context.binding.units import Decl, Unit
from code_context.binding.values import Value
from code_context.facts.expressions import Expr, Space
from code_context.facts.packed import decode_uses
from code_context.languages.catalogue import conventions_of
from code_context.languages.installs import InstalledPackage, PackageFile
from code_context.records import ROLE_ORDER, id_range
from code_context.search import lookup
from code_context.search.lookup import SymbolQuery
from code_context.sources.text import Skipped
from code_context.store.index import FileRow, SymbolRow

# A name's meanings are sought in this many of the files that use it, and in this many uses of each.
_SAMPLED_FILES = 40
_SAMPLED_USES = 8
# Where the project defines the name too, a look-up must stay as quick as it is without libraries.
_FILES_BESIDE_OWN = 12
_IN_A_PACKAGE = re.compile(r"(?P<name>@?[^:@\s]+)@(?P<version>[^:/\s]+):(?P<rest>.+)")


class LibrarySymbol(NamedTuple):
    """Its ids are mounted ones."""

    sources: PackageSources
    file: FileRow
    symbol: SymbolRow

    @classmethod
    def of_lines(cls, sources: PackageSources, file: FileRow, name: str, first: int, last: int) -> Self:
        """A module, or a part of one, as a symbol without a key."""
        symbol = SymbolRow(id_range(file.id)[1], 0, name, name, "module", first, first, last, "", "", None)
        return cls(sources, file, symbol)

    @property
    def address(self) -> str:
        """The one spelling of it that is never ambiguous."""
        return f"{self.sources.package.label}:{self.file.path}:{self.symbol.line}:{self.symbol.qualified_name}"


class PackagePlace(NamedTuple):
    name: str
    version: str
    rest: str


def parse_package_place(text: str) -> PackagePlace | None:
    """Replies start a place in a package with `name@version:`."""
    match = _IN_A_PACKAGE.fullmatch(text.strip())
    return match and PackagePlace(*match.groups())


class LibraryLookup:
    def __init__(self, links: Links) -> None:
        assert links.libraries
        self._links, self._index, self.libraries = links, links.index, links.libraries

    def used(self, text: str, *, imports_only: bool = False) -> list[LibrarySymbol]:
        """What the project means by a name, or what stands under a qualified one."""
        query = lookup.parse_symbol(text)
        if query.path or (imports_only and query.qualifiers) or not any(self.libraries.all_installs()):
            return []
        if query.qualifiers and (found := self._symbols(self._under_qualifiers(query), query.name)):
            return found
        found = self._symbols(self.bindings(query.name, imports_only), query.name)
        return [it for it in found if _fits(query, it)]

    def in_packages(self, packages: Sequence[PackageSources], text: str) -> list[LibrarySymbol]:
        """What they export under a name, perhaps from another package; or else each definition of it in them."""
        query = lookup.parse_symbol(text)
        exported = [] if query.path else [it for each in packages for it in self._exported(each.package, query)]
        return exported or [it for each in packages for it in self._defined(each, query)]

    def _exported(self, package: InstalledPackage, query: SymbolQuery) -> list[LibrarySymbol]:
        installs, unit = self.libraries.installs(package.family), self._any_unit(package.family)
        if not installs or not unit:
            return []
        starts = installs.entries(self._links.wide(), package)
        # The first qualifier may be the package's own name.
        paths = dict.fromkeys(((*query.qualifiers, query.name), (*query.qualifiers[1:], query.name)))
        return self._of(it for path in paths for each in self._reached(unit, starts, path) for it in each.declarations)

    def _defined(self, sources: PackageSources, query: SymbolQuery) -> list[LibrarySymbol]:
        files = {file.id: file for file in sources.load(self._holding(sources, query))}
        namesakes = [it for it in sources.symbols_named(query.name) if it.file_id in files]
        symbols = lookup.in_order(files, lookup.matching(files, query, namesakes))
        return [LibrarySymbol(sources, files[it.file_id], it) for it in symbols]

    def implementations(self, stub: LibrarySymbol) -> list[LibrarySymbol]:
        """Stubs have the types, and the source has the docs."""
        installs = self.libraries.installs(stub.sources.package.family)
        other = installs and installs.implementation(PackageFile(stub.sources.package, stub.file.path))
        if not other or not (sources := self.libraries.enter(other.package)):
            return []
        found = (
            LibrarySymbol(sources, file, it)
            for file in sources.load([other.path])
            for it in sources.symbols_in(file.id)
        )
        return [it for it in found if it.symbol.qualified_name == stub.symbol.qualified_name]

    def declared_as(self, found: LibrarySymbol) -> LibrarySymbol:
        """Uses are bound to the stubs of a definition, if it has any."""
        name = found.symbol.qualified_name
        stubs = (it for it in self.used(name) if it.file.path != found.file.path)
        return next((it for it in stubs if found in self.implementations(it)), found)

    def overridden(self, symbol: SymbolRow) -> list[LibrarySymbol]:
        """The members of libraries' types that a member of the project overrides or implements, the nearest first."""
        r = self._links.wide()
        if (not symbol.parent_id and symbol.kind != "method") or not self.libraries.reaches(r.family(symbol.file_id)):
            return []
        member = relatives.declaration_of(r, symbol.id)
        found = self._of(relatives.overridden(r, member)) if member else []
        return list({(it.file.id, it.symbol.qualified_name): it for it in found}.values())

    def overrides(self, base: LibrarySymbol) -> list[SymbolRow]:
        """The project's members that override a library's."""
        r = self._links.wide()
        target = relatives.declaration_of(r, base.symbol.id)
        if target is None or types.holder_of(r, target) is None:
            return []
        namesakes = relatives.namesakes(r, target.name, r.family(target.file_id))
        return [self._index.symbol(it.symbol_id) for it in namesakes if relatives.overrides(r, it, target)]

    def distinct(self, found: Sequence[LibrarySymbol]) -> list[LibrarySymbol]:
        """Leave out the further overloads and parts of one definition."""
        return list({(it.file.id, it.symbol.qualified_name): it for it in reversed(found)}.values())[::-1]

    def other_names(self, target: LibrarySymbol, typed: str) -> list[str]:
        """What the files that lead to it export it as."""
        r, package = self._links.wide(), target.sources.package
        if installs := self.libraries.installs(package.family):
            installs.entries(r, package)
        names = list(dict.fromkeys([target.symbol.name, typed]))
        units = [it for it in r.units.values() if mount_of(it.id)]
        for name in names:  # It grows.
            for unit in (it for it in units if name in it.aliases):
                with r.within(unit.id):
                    spellings = [it for alias in unit.aliases[name] for it in r.rules(unit).spellings(r, unit, alias)]
                names += [it for it in dict.fromkeys(spellings) if it not in names]
        return names

    def modules_naming(self, name: str) -> list[str]:
        """The libraries that the project imports a name from, whether or not they are installed."""
        found = []
        for unit, expression in self._uses(name, imports_only=False):
            for value in self._links.plain().bind(unit, expression).values:
                while isinstance(value, v.LibraryName) and not value.is_module:
                    value = value.source
                if isinstance(value, v.LibraryName):
                    found.append(conventions_of(unit.file.language).imports.library_of(value.full_name))
        return list(dict.fromkeys(filter(None, found)))

    def _uses(self, name: str, imports_only: bool) -> Iterator[tuple[Unit, Expr]]:
        """A sample of a name's uses. Where a file imports it, that says what its other uses there mean."""
        r, files = self._links.plain(), self._index.files
        rows = r.sources.listed_under(name)
        in_order = sorted(rows, key=lambda it: (ROLE_ORDER[files[it].role], files[it].path))
        for file_id in in_order[: _FILES_BESIDE_OWN if imports_only else _SAMPLED_FILES]:
            cancellation.check()
            uses = decode_uses(rows[file_id])
            imports = [it for it in uses if it.kind == "import"]
            chosen = dict.fromkeys(it.expression for it in (imports if imports or imports_only else uses))
            yield from ((r.unit(file_id), it) for it in list(chosen)[:_SAMPLED_USES])

    def bindings(self, name: str, imports_only: bool = False) -> Iterator[Binding]:
        for unit, expression in self._uses(name, imports_only):
            if not self._links.plain().bind(unit, expression).hits:
                r = self._links.wide()
                yield r.bind(r.unit(unit.id), expression)

    def _under_qualifiers(self, query: SymbolQuery) -> list[Binding]:
        """The first may be a name that the project uses or defines, or they may start with a module's."""
        r, path = self._links.wide(), (*query.qualifiers, query.name)
        for installs in self.libraries.all_installs():
            if (unit := self._any_unit(installs.family)) is None:
                continue
            for length in range(len(query.qualifiers), 0, -1):
                module = installs.module_named(r, path[:length])
                if module and (found := self._reached(unit, [module], path[length:])):
                    return found
        own = filter(None, (relatives.declaration_of(r, it.id) for it in self._index.symbols_named(path[0])))
        starts = [
            *(v.TypeValue(it) for it in own if it.bases),
            *(members.value_of(r, it) for it in self.bindings(path[0])),
        ]
        holders = dict.fromkeys(it for each in starts for it in each.options)
        return [found for it in holders if (unit := self._unit_of(it)) for found in self._reached(unit, [it], path[1:])]

    def _reached(self, unit: Unit, starts: Iterable[Value], path: Sequence[str]) -> list[Binding]:
        r, values, found = self._links.wide(), list(starts), list[Binding]()
        for name in path:
            found = [members.member(r, unit, each, name, Space.ANY) for each in values]
            found = [it for it in found if it.hits or any(isinstance(value, v.MODULES) for value in it.values)]
            values = [it for each in found for it in members.value_of(r, each).options]
        return found

    def _unit_of(self, value: Value) -> Unit | None:
        """Any whose rules can look into it."""
        r = self._links.wide()
        if isinstance(value, v.OfType | v.ModuleValue):
            return r.unit((value.declaration if isinstance(value, v.OfType) else value.scope).file_id)
        families = (it.family for it in self.libraries.all_installs()) if isinstance(value, v.MODULES) else ()
        return next(filter(None, map(self._any_unit, families)), None)

    def _any_unit(self, family: str) -> Unit | None:
        r = self._links.wide()
        return next((r.unit(it) for it in self._index.files if r.family(it) == family), None)

    def _symbols(self, bindings: Iterable[Binding], name: str) -> list[LibrarySymbol]:
        bindings = list(bindings)
        sure = self._of(it for each in bindings for it in each.declarations)
        if found := sure or self._of(it for each in bindings for hit in each.doubtful for it in hit.declarations):
            return found
        modules = (
            it.scope
            for each in bindings
            for value in each.values
            for it in value.options
            if isinstance(it, v.ModuleValue)
        )
        return [it for scope in dict.fromkeys(modules) if (it := self._module(scope, name))]

    def _of(self, declarations: Iterable[Decl]) -> list[LibrarySymbol]:
        found = []
        for each in dict.fromkeys(it for it in declarations if it.symbol_id):
            if sources := self.libraries.sources_at(mount_of(each.file_id)):
                found.append(LibrarySymbol(sources, sources.files[each.file_id], sources.symbol(each.symbol_id)))
        return list(dict.fromkeys(found))

    def _module(self, scope: Decl, name: str) -> LibrarySymbol | None:
        if not (sources := self.libraries.sources_at(mount_of(scope.file_id))):
            return None
        file = sources.files[scope.file_id]
        return LibrarySymbol.of_lines(sources, file, name, 1, file.line_count)

    def _holding(self, sources: PackageSources, query: SymbolQuery) -> Iterator[str]:
        """The files that can define a name, told from their bytes."""
        package = sources.package
        if query.path and package.holds(query.path):
            yield query.path
            return
        word = query.name.encode(errors="replace")
        for path in filter(sources.is_allowed, package.paths()):
            try:
                data = package.files.read(path)
            except Skipped as skip:
                sources.skipped[path] = str(skip)
                continue
            # UTF-16 hides its words.
            if whole_words(data, word) or b"\0" in data[:4]:
                yield path


def _fits(query: SymbolQuery, found: LibrarySymbol) -> bool:
    words = re.findall(r"\w+", f"{found.sources.package.name} {found.file.path} {found.symbol.qualified_name}")
    return all(set(re.findall(r"\w+", each)) <= set(words) for each in query.qualifiers)
