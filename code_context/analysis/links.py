"""What uses what. This is the only door to the resolver.

Links are worked out from each file's facts when they are asked for, so they cannot be stale. Symbols and files are
named by their ids in the index. Every list is in order of path, line and column.
"""

import math
import time
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import takewhile
from typing import NamedTuple, Self, TypeVar

from code_context import limits
from code_context.analysis import remote_calls
from code_context.analysis.installed import Libraries
from code_context.analysis.project_sources import ProjectSources
from code_context.analysis.siblings import Siblings
from code_context.analysis.templates import may_be_rendered, templates_called
from code_context.binding import outgoing, relatives, types
from code_context.binding.deadline import Deadline
from code_context.binding.incoming import UseSearch
from code_context.binding.interface import Rules
from code_context.binding.kept import Kept, KeptEntry
from code_context.binding.meanings import meanings_in
from code_context.binding.resolver import Resolver
from code_context.binding.results import Certainty, ImportLink, Link, Reference, References, RuledOut
from code_context.binding.sources import Sources
from code_context.binding.units import Decl
from code_context.binding.values import LibraryObject
from code_context.binding.wide import Beyond, WideResolver
from code_context.facts.kinds import BLOCK_KINDS, LABEL_KINDS, TYPE_KINDS
from code_context.facts.listings import key_of, template_stem
from code_context.facts.packed import places_in
from code_context.facts.uses import NameSpan
from code_context.frameworks.namings import customs_of
from code_context.indexing.neighbours import neighbours_of
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import LANGUAGES, is_bound
from code_context.records import ROLE_ORDER
from code_context.store import facts as stored
from code_context.store.index import FileRow, Index, SymbolRow

__all__ = ["Certainty", "ImportLink", "Link", "Links", "Reference", "References", "Traits"]

T = TypeVar("T")


class Traits(NamedTuple):
    is_exported: bool  # Code outside the project may use it: `export`, `pub`, `public`, `__all__`, a capital in Go.
    is_private: bool
    decorators: tuple[str, ...]  # Dotted names as written, without `@` or arguments. Annotations and attributes too.
    has_library_base: bool  # It, or the type that holds it, extends something outside the project.


class _RuleBook(dict[str, Rules]):
    """By language, for one generation of an index. Languages without symbols have the plainest rules."""

    def __init__(self, _sources: Sources, _earlier: object) -> None:
        super().__init__()

    def __missing__(self, name: str) -> Rules:
        rules = LANGUAGES[name].rules if name in LANGUAGES else Rules
        return self.setdefault(name, rules(customs_of(rules.family)))


class _KeptLinks(Kept[T]):
    def book(self, sources: Sources) -> Mapping[str, Rules]:
        return sources.cached(_RuleBook)


class _Imports(_KeptLinks[list[ImportLink]]):
    pass


class _Edges(_KeptLinks[dict[int, dict[int, int]]]):
    pass


class Links:
    """Cheap to make; what is worth keeping is cached with the index. Valid for as long as `index` is."""

    def __init__(
        self, index: Index, seconds: float = math.inf, beyond: Sequence[Beyond] = (), deadline: Deadline | None = None
    ) -> None:
        """After `seconds` of processor time, files are left unexamined and lists stop short: see `deadline`.

        A use that is left in doubt is followed through what lies `beyond` the project. Several can share a `deadline`.
        """
        self.index, self.deadline = index, deadline or Deadline(seconds)
        self._beyond = beyond
        self.libraries = next((each for each in beyond if isinstance(each, Libraries)), None)
        self._wide: WideResolver | None = None
        self._outgoing = outgoing.Outgoing(self._resolver, self._wide_for)
        self._sources = ProjectSources(index)
        self._places = lru_cache(8)(lambda file_id: places_in(self._sources.facts(file_id)))
        self._remote_links = lru_cache(8)(lambda file_id: remote_calls.remote_links(self._resolver(), file_id))
        self._r = self._new_resolver()

    @classmethod
    def of(cls, snapshot: Snapshot, seconds: float = math.inf) -> Self:
        """With all that lies beyond the project."""
        neighbours = neighbours_of(snapshot)
        siblings = [Siblings(snapshot, neighbours)] if neighbours else []
        return cls(snapshot.index, seconds, [*siblings, Libraries(snapshot)])

    def uses_of(
        self,
        symbol: SymbolRow,
        *,
        keeps: Callable[[FileRow], bool] | None = None,
        most_files: int = limits.REFERENCE_FILES,
    ) -> References:
        """Uses of this very definition, in the files that `keeps` accepts. Production files are examined first."""
        if self._declaration(symbol) is None or symbol.kind in LABEL_KINDS:
            return References.none()
        own = UseSearch(self._resolver, symbol, keeps, most_files, partial(self._wide_for, symbol.file_id)).run()
        target = self._declaration(symbol)
        assert target
        return remote_calls.with_remote_uses(self._r, target, own, keeps or (lambda _: True), most_files)

    def uses_of_foreign(
        self,
        symbol: SymbolRow,
        other_names: Iterable[str] = (),
        *,
        keeps: Callable[[FileRow], bool] | None = None,
        most_files: int = limits.REFERENCE_FILES,
    ) -> References:
        """This project's uses of a symbol that lies beyond it, whose id is a mounted one.

        `other_names` are those that its own `Sources` export it under.
        """
        if relatives.declaration_of(self.wide(), symbol.id) is None or symbol.kind in LABEL_KINDS:
            return References.none()
        return UseSearch(self.wide, symbol, keeps, most_files, other_names=other_names).run()

    def names_of(self, symbol: SymbolRow) -> list[str]:
        """Its own, and the others that the project's source gives it, by which other projects may import it."""
        if self._declaration(symbol) is None:
            return [symbol.name]
        return list(UseSearch(self._resolver, symbol, lambda _: False, limits.REFERENCE_FILES).run().names)

    def plain(self) -> Resolver:
        return self._resolver()

    def resolver_over(self, sources: Sources) -> Resolver:
        """For other text than the index has, under the same deadline."""
        return Resolver(sources, sources.cached(_RuleBook), self.deadline)

    def wide(self) -> WideResolver:
        """The resolver that follows imports out of the project. It is replaced when it is full."""
        if self._wide is None or self._wide.is_full:
            self._wide = WideResolver(self._sources, self._sources.cached(_RuleBook), self.deadline, self._beyond)
        return self._wide

    def _wide_for(self, file_id: int) -> WideResolver | None:
        family = self._r.family(file_id)
        return self.wide() if any(each.reaches(family) for each in self._beyond) else None

    def locals_named(self, file_id: int, name: str) -> list[int]:
        """The offsets in a file's UTF-8 at which this name is a local's or a parameter's."""
        return self._places(file_id).locals.get(name.encode(), [])

    def meanings(self, name: str, file_id: int) -> list[RuledOut]:
        """What the uses of a name in one file are proven to mean. Those without proof are left out."""
        r = self._resolver()
        return meanings_in(r, r.unit(file_id), name)

    def span_of(self, symbol: SymbolRow) -> NameSpan:
        """Where its name is spelt. It has no length if the name is made up, as a test's is."""
        declaration = self._declaration(symbol)
        if declaration is None:
            return NameSpan(symbol.line, 0, 0)
        return self._r.unit(symbol.file_id).places.symbols[declaration.position]

    def _declaration(self, symbol: SymbolRow) -> Decl | None:
        return relatives.declaration_of(self._resolver(), symbol.id)

    def _resolver(self) -> Resolver:
        if self._r.is_full:
            self._r = self._new_resolver()
        return self._r

    def _new_resolver(self) -> Resolver:
        return Resolver(self._sources, self._sources.cached(_RuleBook), self.deadline)

    def uses_in(self, symbol: SymbolRow) -> list[Link]:
        """The project's symbols that a definition uses, its nested definitions included."""
        own = self._outgoing.in_definition(symbol)
        remote = [it for it in self._remote_links(symbol.file_id) if symbol.start_line <= it.line <= symbol.end_line]
        if not remote:
            return own
        # A call of an rpc leads there, and not into the generated stub.
        by_place = {(each.line, each.column): each for each in (*own, *remote)}
        return [by_place[place] for place in sorted(by_place)]

    def far_bodies(self, symbol: SymbolRow) -> list[SymbolRow]:
        """What runs when it is called, in another language or program: a mapper's SQL, or an rpc's servers."""
        declaration, r = self._declaration(symbol), self._r
        if declaration is None or symbol.kind != "method" or "apart" in declaration.flags:
            return []
        statements = [each for each in relatives.counterparts(r, declaration) if "apart" in each.flags]
        return self._in_order(statements or remote_calls.servers(r, declaration))

    def stands_apart(self, symbol: SymbolRow) -> bool:
        """Whether it is the body of a method that another file declares, as a mapper's SQL is."""
        declaration = self._declaration(symbol)
        return declaration is not None and "apart" in declaration.flags

    def is_remote(self, symbol: SymbolRow) -> bool:
        """Whether other programs call it, as an rpc."""
        declaration = self._declaration(symbol)
        return declaration is not None and bool(remote_calls.rpcs_behind(self._r, declaration))

    def rpc_names(self, symbol: SymbolRow) -> list[remote_calls.RpcName]:
        """Of the rpcs that it is, serves, or is a stub of."""
        declaration, r = self._declaration(symbol), self._r
        rpcs = remote_calls.rpcs_behind(r, declaration) if declaration else []
        return list(dict.fromkeys(remote_calls.RpcName(it.name, r.parent(it).name, r.parent(it).path) for it in rpcs))

    def uses_in_file(self, file_id: int, lines: Container[int] | None = None) -> list[Link]:
        return self._outgoing.in_file(file_id, lines)

    def meant_by(self, file_id: int, line: int, name: str) -> SymbolRow | None:
        symbol_id = self._outgoing.meant_by(file_id, line, name)
        return self.index.symbol(symbol_id) if symbol_id else None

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
        timely = takewhile(lambda _: not self.deadline.is_past, namesakes)
        return self._in_order(each for each in timely if relatives.overrides(r, each, member))

    def overridden(self, symbol: SymbolRow) -> list[SymbolRow]:
        """The members of bases and interfaces that this one overrides or implements, the nearest first."""
        member = self._declaration(symbol)
        return self._symbols(relatives.overridden(self._r, member)) if member else []

    def bases(self, symbol: SymbolRow) -> list[SymbolRow]:
        """A type's direct bases, interfaces and traits in the project, as written."""
        declaration = self._declaration(symbol)
        bases = types.direct_bases(self._r, declaration) if declaration and symbol.kind in TYPE_KINDS else []
        return self._symbols(dict.fromkeys(types.declarations_in(bases)))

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
            if base in types.declarations_in(types.written_bases(r, each)):
                found += types.owners_of(r, each) if each.kind in BLOCK_KINDS else [each]
        if r.rules(base).is_structural and base.kind == "interface":
            for method in relatives.required_methods(r, base)[:1]:
                holders = (types.holder_of(r, it) for it in relatives.namesakes(r, method.name, r.rules(base).family))
                found += [it for it in holders if it and it is not base and relatives.is_kind_of(r, it, base)]
        return self._in_order({each for each in found if isinstance(each, Decl)})

    def library_bases(self, symbol: SymbolRow) -> list[str]:
        """The full names of a type's ancestors outside the project. An unknown one's is empty."""
        declaration = self._declaration(symbol)
        others = types.general_lineage(self._r, declaration).others if declaration else ()
        return [each.full_name if isinstance(each, LibraryObject) else "" for each in others]

    def unread_bases(self, symbol: SymbolRow) -> list[str]:
        """As `library_bases`, but without those whose source is installed."""
        declaration = relatives.declaration_of(self.wide(), symbol.id) if self.library_bases(symbol) else None
        others = types.general_lineage(self.wide(), declaration).others if declaration else ()
        return [each.full_name if isinstance(each, LibraryObject) else "" for each in others]

    def traits(self, symbol: SymbolRow) -> Traits:
        declaration, r = self._declaration(symbol), self._r
        if declaration is None:
            return Traits(False, False, (), False)
        is_exported, is_private = r.rules(declaration).is_exported(r, declaration), "private" in declaration.flags
        return Traits(is_exported, is_private, declaration.decorators, relatives.has_library_base(r, declaration))

    def imports(self, file_id: int) -> list[ImportLink]:
        """Cached."""
        return self._sources.cached(_Imports).get(
            self._sources, file_id, partial(outgoing.imports, templates=templates_called)
        )

    def is_for_tests(self, file_id: int) -> bool:
        r = self._resolver()
        unit = r.unit(file_id)
        return r.rules(unit).is_for_tests(r, unit)

    def import_graph(self) -> Mapping[int, frozenset[int]]:
        """For each file that imports any, the project's files that it imports. Cached."""
        return self.index.cached(_import_graph)

    def importers(self, file_id: int) -> list[int]:
        return [importer for importer, imported in self.import_graph().items() if file_id in imported]

    def renderers(self, file: FileRow) -> list[tuple[int, int]]:
        """The files and lines that render or include a template. It needs no graph of imports."""
        askers = (
            self._sources.files_listing(key_of("template", template_stem(file.path))) if may_be_rendered(file) else ()
        )
        in_order = sorted(askers, key=lambda it: self.index.files[it].path)
        return [(asker, link.line) for asker in in_order for link in self.imports(asker) if file.id in link.file_ids]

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
        kept, deadline = self.graph_parts, time.thread_time() + seconds
        graph: dict[int, Mapping[int, int]] = {}
        missing = 0
        for file in self.graph_files(keeps):
            if file.id in kept or time.thread_time() < deadline:
                graph.update(self.graph_part(file.id).value)
            else:
                missing += 1
        return graph, missing

    def graph_files(self, keeps: Callable[[FileRow], bool] | None) -> list[FileRow]:
        """In the order in which `symbol_graph` binds them."""
        files = sorted(filter(keeps, self.index.paths.values()), key=lambda file: ROLE_ORDER[file.role])
        return [file for file in files if self._r.family(file.id) and is_bound(file.language)]

    @property
    def graph_parts(self) -> Kept[dict[int, dict[int, int]]]:
        """Those that are known, by file."""
        return self._sources.cached(_Edges)

    def graph_part(self, file_id: int) -> KeptEntry[dict[int, dict[int, int]]]:
        return self.graph_parts.entry(self._sources, file_id, outgoing.edges)

    def _symbols(self, declarations: Iterable[Decl]) -> list[SymbolRow]:
        return [self.index.symbol(each.symbol_id) for each in declarations if each.symbol_id]

    def _in_order(self, declarations: Iterable[Decl]) -> list[SymbolRow]:
        return sorted(self._symbols(declarations), key=lambda it: (self.index.files[it.file_id].path, it.line, it.name))


def _import_graph(index: Index, _other: object) -> dict[int, frozenset[int]]:
    links = Links(index)
    graph = {
        file_id: frozenset(each for link in links.imports(file_id) for each in link.file_ids)
        for file_id, file in index.files.items()
        if is_bound(file.language)
    }
    return {file_id: imported for file_id, imported in graph.items() if imported}
