"""What uses what. This is the only door to the resolver.

Links are worked out from each file's facts when they are asked for, so they cannot be stale. Symbols and files are
named by their ids in the index. Every list is in order of path, line and column.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from code_context import limits
from code_context.graph.binding import calls, relatives, types
from code_context.graph.binding import values as v
from code_context.graph.binding.kept import Kept
from code_context.graph.binding.resolver import Resolver
from code_context.graph.binding.scopes import shared_length
from code_context.graph.binding.units import Decl, Unit, decode_uses
from code_context.graph.binding.verdicts import Target, Verdict
from code_context.records import item_id
from code_context.sources.roles import ROLE_ORDER
from code_context.store import facts as stored
from code_context.store.index import FileRow, Index, SymbolRow
from code_context.syntax import facts as f
from code_context.syntax.facts import USE_KINDS, Use, UseKind
from code_context.syntax.kinds import LABEL_KINDS, TYPE_KINDS

Certainty = Literal["resolved", "possible"]

_LISTED_CANDIDATES = 8
# A resolver that has unpacked more facts than this is replaced, which bounds the memory of one question.
_RESOLVER_BYTES = 16 * 1024 * 1024


class Reference(NamedTuple):
    """One use of a symbol."""

    file_id: int
    line: int
    column: int  # In bytes, from 0.
    kind: UseKind
    certainty: Certainty
    owner_id: int | None  # The innermost symbol around it.


class References(NamedTuple):
    found: list[Reference]
    elsewhere: int  # Uses of the same name that are bound to another definition, or to a library.
    unexamined: int  # Files that hold the name, but were left out to stay within the limit on work.
    examined: int
    inherited: list[Reference]  # Bound to a member that it overrides, on a receiver that may be of its type.
    overriding: list[Reference]  # Bound to a member that overrides it.


class Link(NamedTuple):
    """One use, seen from where it is written."""

    line: int
    column: int
    name: str
    kind: UseKind
    certainty: Certainty
    owner_id: int | None
    target_ids: tuple[int, ...]  # Never empty. If `possible`, the namesakes that fit, the likeliest first.
    candidates: int  # How many fit. `target_ids` holds only the first few of a long list.


class ImportLink(NamedTuple):
    line: int
    text: str  # The module, as written.
    file_ids: tuple[int, ...]  # Empty for a library.


class Traits(NamedTuple):
    is_exported: bool  # Code outside the project may use it: `export`, `pub`, `public`, `__all__`, a capital in Go.
    is_private: bool
    decorators: tuple[str, ...]  # Dotted names as written, without `@` or arguments. Annotations and attributes too.
    has_library_base: bool  # It, or the type that holds it, extends something outside the project.


class _Imports(Kept[list[ImportLink]]):
    pass


class _Edges(Kept[dict[int, dict[int, int]]]):
    pass


class Links:
    """Cheap to make; what is worth keeping is cached with the index. Valid for as long as `index` is."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._r = Resolver(index)
        self._namesakes: dict[tuple[str, str], list[SymbolRow]] = {}

    def uses_of(
        self,
        symbol: SymbolRow,
        *,
        keeps: Callable[[FileRow], bool] | None = None,
        most_files: int = limits.REFERENCE_FILES,
    ) -> References:
        """Uses of this very definition, in the files that `keeps` accepts. Production files are examined first."""
        target = self._target(symbol)
        if target is None or symbol.kind in LABEL_KINDS:
            return References([], 0, 0, 0, [], [])
        files, family = self.index.files, target.rules.family
        judged: dict[Verdict, list[Reference]] = {verdict: [] for verdict in Verdict}
        names, examined, left_out = self._spellings(symbol, target), set[int](), set[int]()
        for name in names:  # It grows as aliases are found.
            rows = stored.listed_under(self.index, name)
            wanted = [files[it] for it in rows if self._r.family(it) == family]
            for file in sorted(wanted, key=lambda file: (ROLE_ORDER[file.role], file.path)):
                is_kept = keeps is None or keeps(file)
                if (target.declaration.flags & f.LOCAL and file.id != symbol.file_id) or not (
                    is_kept or file.role == "source"
                ):
                    continue
                if len(examined) >= most_files and file.id not in examined:
                    left_out.add(file.id)
                    continue
                if self._r.size > _RESOLVER_BYTES:
                    target = self._target(symbol) or target
                unit = self._r.unit(file.id)
                aliases = [each for each in self._aliases(unit, name) if each not in names]
                if not is_kept and not aliases:
                    continue
                examined.add(file.id)
                for use in decode_uses(rows[file.id]):
                    verdict = target.judge(unit, use, name)
                    if aliases and (verdict is Verdict.RESOLVED or self._names_holder(target, unit, use)):
                        names += aliases
                        aliases = []
                    is_its_own = (file.id, use.line) == (symbol.file_id, symbol.line) and use.kind in (f.WRITES, f.KEYS)
                    if is_kept and not is_its_own and (verdict is not Verdict.ELSEWHERE or name == symbol.name):
                        judged[verdict].append(_reference(file.id, use, verdict))
        found = [*judged[Verdict.RESOLVED], *judged[Verdict.POSSIBLE], *self._announcements(target, keeps)]
        found, inherited, overriding = (
            sorted(each, key=lambda it: (files[it.file_id].path, it.line, it.column))
            for each in (found, judged[Verdict.INHERITED], judged[Verdict.OVERRIDING])
        )
        return References(found, len(judged[Verdict.ELSEWHERE]), len(left_out), len(examined), inherited, overriding)

    def _target(self, symbol: SymbolRow) -> Target | None:
        declaration = self._declaration(symbol)
        return None if declaration is None else Target(self._r, declaration)

    def _declaration(self, symbol: SymbolRow) -> Decl | None:
        return relatives.declaration_of(self._resolver(), symbol.id)

    def _resolver(self) -> Resolver:
        if self._r.size > _RESOLVER_BYTES:
            self._r = Resolver(self.index)
        return self._r

    def _spellings(self, symbol: SymbolRow, target: Target) -> list[str]:
        """The names that a use may have, besides aliases in other files."""
        names = [symbol.name]
        if target.is_constructor and target.holder:
            names += [target.holder.name, *target.rules.constructor_words]
            if target.rules.constructor and target.holder.symbol_id:  # Subtypes inherit it.
                names += [each.name for each in self._heirs(self.index.symbol(target.holder.symbol_id), symbol.name)]
        home = target.r.unit(symbol.file_id)
        return list(dict.fromkeys([*names, *(alias for name in names for alias in self._aliases(home, name))]))

    def _aliases(self, unit: Unit, name: str) -> list[str]:
        rules = self._r.rules(unit)
        return list(dict.fromkeys(it for each in unit.aliases.get(name, ()) for it in rules.spellings(self._r, unit, each)))

    def _heirs(self, holder: SymbolRow, member: str) -> list[SymbolRow]:
        """The subtypes, at any depth, that do not declare a member again."""
        declaring = {each.parent_id for each in self.index.symbols_named(member)}
        found = [holder]
        for each in found:
            if len(found) < limits.REFERENCE_SUBTYPES:
                found += [it for it in self.subtypes(each) if it.id not in declaring and it not in found]
        return found[1 : limits.REFERENCE_SUBTYPES]

    def _names_holder(self, target: Target, unit: Unit, use: Use) -> bool:
        return target.is_constructor and target.holder in target.r.bind(unit, use.expression).declarations

    def _announcements(self, target: Target, keeps: Callable[[FileRow], bool] | None) -> list[Reference]:
        """A prototype must change with its definition, so each counts as a use of the other."""
        bodiless = target.declaration.flags & f.BODILESS
        others = self._symbols(each for each in target.counterparts if bodiless or each.flags & f.BODILESS)
        kept = [each for each in others if keeps is None or keeps(self.index.files[each.file_id])]
        return [Reference(each.file_id, each.line, 0, "declaration", "resolved", each.parent_id) for each in kept]

    def uses_in(self, symbol: SymbolRow) -> list[Link]:
        """The project's symbols that a definition uses, its nested definitions included."""
        return self._links(symbol.file_id, range(symbol.start_line, symbol.end_line + 1))

    def uses_in_file(self, file_id: int) -> list[Link]:
        return self._links(file_id, range(self.index.files[file_id].line_count + 2))

    def _links(self, file_id: int, lines: range) -> list[Link]:
        unit = self._resolver().unit(file_id)
        links = (self._link(unit, name, use) for name, use in _uses(self._r, file_id) if use.line in lines)
        return [each for each in links if each]

    def _link(self, unit: Unit, name: str, use: Use) -> Link | None:
        r = self._r
        binding = r.bind(unit, use.expression)
        certainty: Certainty = "resolved"
        targets = _bound_ids(r, unit, use)
        count = len(targets)
        if not targets:
            certainty = "possible"
            targets = [it.symbol_id for hit in binding.doubtful for it in hit.declarations if it.symbol_id]
            count = len(targets)
        if not targets and not binding.hits and (binding.open or binding.receivers) and use.kind != f.KEYS:
            targets, count = self._candidates(unit, name, use, binding)
        owner_id = _owner_id(unit.id, use)
        shown = tuple(targets[:_LISTED_CANDIDATES] if certainty == "possible" else targets)
        return (
            Link(use.line, use.column, name, USE_KINDS[use.kind], certainty, owner_id, shown, count) if shown else None
        )

    def _candidates(self, unit: Unit, name: str, use: Use, binding: v.Binding) -> tuple[list[int], int]:
        """The nearest namesakes that fit, and how many there may be. Those far down the list are not judged."""
        r, files, here = self._r, self.index.files, unit.path.split("/")
        if (name, unit.path) not in self._namesakes:
            symbols = [it for it in self.index.symbols_named(name) if r.family(it.file_id) == r.family(unit.id)]
            is_test = unit.file.role == "test"
            self._namesakes[name, unit.path] = sorted(
                (it for it in symbols if is_test or files[it.file_id].role != "test"),
                key=lambda it: (-shared_length(here, (path := files[it.file_id].path).split("/")), path, it.line),
            )
        symbols = self._namesakes[name, unit.path]
        nearest = [relatives.declaration_of(r, each.id) for each in symbols[: 2 * _LISTED_CANDIDATES]]
        fitting = [it.symbol_id for it in nearest if it and Target(r, it).may_be_meant(unit, use, binding)]
        return fitting, len(fitting) + len(symbols) - len(nearest)

    def counterparts(self, symbol: SymbolRow) -> list[SymbolRow]:
        """Other declarations of the same thing: a C prototype, an overload's signature, a setter, a partial class."""
        declaration = self._declaration(symbol)
        return self._in_order(relatives.counterparts(self._r, declaration)) if declaration else []

    def overrides(self, symbol: SymbolRow) -> list[SymbolRow]:
        """The members of subtypes, at any depth, that override or implement this one."""
        member, r = self._declaration(symbol), self._r
        if member is None or types.holder_of(r, member) is None:
            return []
        namesakes = relatives.namesakes(r, symbol.name, r.family(symbol.file_id))
        return self._in_order(each for each in namesakes if relatives.overrides(r, each, member))

    def overridden(self, symbol: SymbolRow) -> list[SymbolRow]:
        """The members of bases and interfaces that this one overrides or implements, the nearest first."""
        member = self._declaration(symbol)
        return self._symbols(relatives.overridden(self._r, member)) if member else []

    def bases(self, symbol: SymbolRow) -> list[SymbolRow]:
        """A type's direct bases, interfaces and traits in the project, as written."""
        declaration = self._declaration(symbol)
        bases = types.direct_bases(self._r, declaration) if declaration and symbol.kind in TYPE_KINDS else []
        return self._symbols(dict.fromkeys(each.what for each in bases if each.tag == v.INSTANCE))

    def subtypes(self, symbol: SymbolRow) -> list[SymbolRow]:
        """The types that name this one as a direct base, or in Go have its methods."""
        if symbol.kind not in TYPE_KINDS:
            return []
        file_ids = {symbol.file_id, *(each.file_id for each in self.uses_of(symbol).found if each.kind != "import")}
        base, r = self._declaration(symbol), self._r
        if base is None:
            return []
        found: list[Decl | str | None] = []
        for each in (it for file_id in file_ids for it in r.unit(file_id).declarations if it.bases):
            if any(it.what is base for it in types.written_bases(r, each)):
                found += types.owners_of(r, each) if each.kind == "impl" else [each]
        if r.rules(base).is_structural and base.kind == "interface":
            for method in relatives.required_methods(r, base)[:1]:
                holders = (types.holder_of(r, it) for it in relatives.namesakes(r, method.name, r.rules(base).family))
                found += [it for it in holders if it and it is not base and relatives.is_kind_of(r, it, base)]
        return self._in_order({each for each in found if isinstance(each, Decl)})

    def traits(self, symbol: SymbolRow) -> Traits:
        declaration, r = self._declaration(symbol), self._r
        if declaration is None:
            return Traits(False, False, (), False)
        is_exported, is_private = r.rules(declaration).is_exported(r, declaration), bool(declaration.flags & f.PRIVATE)
        return Traits(is_exported, is_private, declaration.decorators, relatives.has_library_base(r, declaration))

    def imports(self, file_id: int) -> list[ImportLink]:
        """Cached."""
        return self.index.cached(_Imports).get(self.index, file_id, _imports)

    def import_graph(self) -> Mapping[int, frozenset[int]]:
        """For each file that imports any, the project's files that it imports. Cached."""
        return self.index.cached(_import_graph)

    def importers(self, file_id: int) -> list[int]:
        return [importer for importer, imported in self.import_graph().items() if file_id in imported]

    def files_using(self, names: Iterable[str]) -> dict[str, int]:
        """How many files use each name, whatever it is bound to there. Unused names are left out. Binds nothing."""
        return stored.file_counts(self.index, names)

    def symbol_graph(
        self, seconds: float, keeps: Callable[[FileRow], bool] | None = None
    ) -> tuple[Mapping[int, Mapping[int, int]], int]:
        """For each symbol, how often it has a resolved use of each other one; and how many files are missing.

        Production files come first, and the work stops after `seconds` of CPU time. What is done is kept, so a
        later call goes further, and after an edit only the files that depend on it are bound again.
        """
        kept, deadline = self.index.cached(_Edges), time.thread_time() + seconds
        graph: dict[int, Mapping[int, int]] = {}
        missing = 0
        for file in sorted(self.index.paths.values(), key=lambda file: ROLE_ORDER[file.role]):
            if self._r.family(file.id) and (keeps is None or keeps(file)):
                if file.id in kept or time.thread_time() < deadline:
                    graph.update(kept.get(self.index, file.id, _edges))
                else:
                    missing += 1
        return graph, missing

    def _symbols(self, declarations: Iterable[Decl]) -> list[SymbolRow]:
        return [self.index.symbol(each.symbol_id) for each in declarations if each.symbol_id]

    def _in_order(self, declarations: Iterable[Decl]) -> list[SymbolRow]:
        return sorted(self._symbols(declarations), key=lambda it: (self.index.files[it.file_id].path, it.line, it.name))


def _owner_id(file_id: int, use: Use) -> int | None:
    return None if use.owner == f.FILE else item_id(file_id, use.owner)


def _reference(file_id: int, use: Use, verdict: Verdict) -> Reference:
    certainty: Certainty = "resolved" if verdict is Verdict.RESOLVED else "possible"
    return Reference(file_id, use.line, use.column, USE_KINDS[use.kind], certainty, _owner_id(file_id, use))


def _uses(r: Resolver, file_id: int) -> list[tuple[str, Use]]:
    rows = stored.uses_in(r.index, file_id)
    found = [(key.partition(":")[0], use) for key, data in rows for use in decode_uses(data)]
    return sorted(found, key=lambda each: (each[1].line, each[1].column))


def _bound_ids(r: Resolver, unit: Unit, use: Use) -> list[int]:
    """A definition is named rather than its prototype. `super(...)` names nothing but a constructor."""
    found = r.bind(unit, use.expression).declarations or calls.constructors(r, unit, use.expression).declarations
    if found and all(each.flags & f.BODILESS for each in found):
        found = [it for it in relatives.counterparts(r, found[0]) if not it.flags & f.BODILESS] or found
    defined = [each for each in found if not each.flags & f.BODILESS] or found
    return list(dict.fromkeys(each.symbol_id for each in defined if each.symbol_id))


def _edges(r: Resolver, file_id: int) -> dict[int, dict[int, int]]:
    unit = r.unit(file_id)
    edges: dict[int, Counter[int]] = {}
    for _, use in _uses(r, file_id):
        if (owner_id := _owner_id(file_id, use)) and (ids := [it for it in _bound_ids(r, unit, use) if it != owner_id]):
            edges.setdefault(owner_id, Counter()).update(ids)
    return {owner_id: dict(counts) for owner_id, counts in edges.items()}


def _imports(r: Resolver, file_id: int) -> list[ImportLink]:
    unit, files = r.unit(file_id), r.index.files
    found: dict[tuple[int, str], set[int]] = {}
    for each in unit.imports:
        found.setdefault((each.line, each.text), set()).update(r.rules(unit).imported_files(r, unit, each.expression))
    return [
        ImportLink(line, text, tuple(sorted(file_ids - {file_id}, key=lambda it: files[it].path)))
        for (line, text), file_ids in sorted(found.items())
        if file_ids != {file_id}
    ]


def _import_graph(index: Index, _other: object) -> dict[int, frozenset[int]]:
    links, r = Links(index), Resolver(index)
    graph = {
        file_id: frozenset(each for link in links.imports(file_id) for each in link.file_ids)
        for file_id in index.files
        if r.family(file_id)
    }
    return {file_id: imported for file_id, imported in graph.items() if imported}
