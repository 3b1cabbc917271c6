"""The definitions that can only be renamed together, and their uses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from code_context.analysis import remote_calls
from code_context.analysis.links import Links, Reference, References
from code_context.binding import relatives, types
from code_context.binding.bindings import Binding
from code_context.binding.resolver import Resolver
from code_context.binding.units import Decl
from code_context.facts.kinds import FUNCTION_KINDS, TYPE_KINDS
from code_context.facts.packed import decode_uses
from code_context.languages.catalogue import conventions_of
from code_context.store.index import FileRow, SymbolRow


@dataclass(slots=True)
class Kindred:
    symbol: SymbolRow
    # It, its other declarations, its overrides and what it overrides; and any namesake that shares a use with these.
    searches: dict[SymbolRow, References] = field(default_factory=dict)
    namesakes: list[SymbolRow] = field(default_factory=list)  # Constructors and the like, which bear a type's name.

    @property
    def members(self) -> list[SymbolRow]:
        return list(self.searches)

    @property
    def definitions(self) -> list[SymbolRow]:
        return [*self.searches, *self.namesakes]


def kindred_of(links: Links, symbol: SymbolRow) -> Kindred:
    kindred = Kindred(_head(links, symbol))
    is_unique = len(links.index.symbols_named(kindred.symbol.name)) == 1
    waiting = [kindred.symbol]
    for member in waiting:  # It grows.
        kindred.searches[member] = uses = links.uses_of(member)
        bearers = [it for it in _bearers(links, member) if it not in kindred.namesakes]
        kindred.namesakes += bearers
        if not is_unique and not links.deadline.is_past:
            related = [*links.counterparts(member), *links.overridden(member), *links.overrides(member)]
            related += [*_sharers(links, member, uses), *_twins(links, member), *_met_in_heirs(links, member)]
            related += _companions(links, member)
            known = {*waiting, *kindred.namesakes}
            waiting += [it for it in dict.fromkeys(related) if it not in known and it.name == member.name]
    return kindred


def declaration_of(links: Links, symbol: SymbolRow) -> Decl | None:
    return relatives.declaration_of(links.plain(), symbol.id)


def holder_of(links: Links, symbol: SymbolRow) -> SymbolRow | None:
    declaration = declaration_of(links, symbol)
    holder = declaration and types.holder_of(links.plain(), declaration)
    return links.index.symbol(holder.symbol_id) if holder and holder.symbol_id else None


def _head(links: Links, symbol: SymbolRow) -> SymbolRow:
    """A constructor is named after its type, and a server's method after its rpc."""
    holder = holder_of(links, symbol)
    if holder and symbol in _bearers(links, holder):
        return holder
    declaration = declaration_of(links, symbol)
    rpcs = remote_calls.rpcs_behind(links.plain(), declaration) if declaration else []
    return links.index.symbol(rpcs[0].symbol_id) if rpcs else symbol


def _bearers(links: Links, symbol: SymbolRow) -> list[SymbolRow]:
    if symbol.kind not in TYPE_KINDS:
        return []
    return [
        it
        for it in links.index.symbols_named_any([symbol.name, f"~{symbol.name}"])
        if it.kind in ("constructor", "prototype") or (it.kind in FUNCTION_KINDS and it.name != symbol.name)
        if holder_of(links, it) == symbol
    ]


def _sharers(links: Links, member: SymbolRow, uses: References) -> list[SymbolRow]:
    """One word can mean several definitions, as a member of a union does, and cannot be renamed for only one."""
    resolved = [it for it in uses.found if it.certainty == "resolved"]
    meant = {it for _, declarations in meanings_of(links, member.name, resolved) for it in declarations}
    return [links.index.symbol(it) for it in sorted(each.symbol_id for each in meant) if it not in (0, member.id)]


def _twins(links: Links, member: SymbolRow) -> Iterator[SymbolRow]:
    """The same definition in a stub beside its file, or in another platform's file of its package."""
    r, files = links.plain(), links.index.files
    own = r.unit(member.file_id)
    for each in links.index.symbols_named(member.name):
        file = files[each.file_id]
        if each.qualified_name != member.qualified_name or file.id == own.id or r.family(file.id) != r.family(own.id):
            continue
        is_in_package = r.rules(own).names_by_folder and r.unit(file.id).root.path == own.root.path
        if is_in_package or _is_stub_of(file, own.file) or _is_stub_of(own.file, file):
            yield each


def _companions(links: Links, member: SymbolRow) -> list[SymbolRow]:
    """A type and the singleton of its name belong together only for as long as they share it."""
    r, declaration = links.plain(), declaration_of(links, member)
    namesakes = r.unit(member.file_id).children(r.parent(declaration), member.name) if declaration else ()
    is_pair = any("singleton" in each.flags for each in namesakes)
    return [links.index.symbol(each.symbol_id) for each in namesakes if is_pair and each.symbol_id]


def _is_stub_of(stub: FileRow, file: FileRow) -> bool:
    suffixes = conventions_of(stub.language).files.declaration_suffixes
    return any(stub.path == file.path.rpartition(".")[0] + suffix for suffix in suffixes)


def _met_in_heirs(links: Links, member: SymbolRow) -> Iterator[SymbolRow]:
    """A type with several bases makes one member of their namesakes, as when a base's method serves an interface."""
    r, declaration = links.plain(), declaration_of(links, member)
    holder = declaration and types.holder_of(r, declaration)
    if declaration is None or holder is None or holder.kind == "trait" or r.parent(declaration).kind == "impl":
        return
    rules = r.rules(declaration)
    heirs = [it for it in _heirs(r, holder) if len(it.bases) > 1 or rules.is_structural]
    for other in relatives.namesakes(r, member.name, rules.family) if heirs else ():
        base = types.holder_of(r, other)
        if base is None or base is holder or not relatives.would_replace(r, declaration, other):
            continue
        if any(relatives.is_kind_of(r, it, base) and it is not base for it in heirs):
            yield links.index.symbol(other.symbol_id)


def _heirs(r: Resolver, base: Decl) -> list[Decl]:
    """At any depth. Only the files that list a base's name are read."""
    found = [base]
    for each in found:  # It grows.
        for file_id, packed in r.sources.listed_under(each.name).items():
            owners = {use.owner for use in decode_uses(packed) if use.kind == "inherit"}
            heirs = (r.unit(file_id).declarations[it] for it in owners)
            found += [it for it in heirs if it not in found and it.bases and each in types.ancestry(r, it)]
    return found[1:]


def meanings_of(links: Links, name: str, uses: Iterable[Reference]) -> Iterator[tuple[Reference, list[Decl]]]:
    """All that each of a name's uses is bound to."""
    return ((use, binding.declarations) for use, binding in bindings_of(links, name, uses))


def bindings_of(links: Links, name: str, uses: Iterable[Reference]) -> Iterator[tuple[Reference, Binding]]:
    r, wanted = links.plain(), {it[:3]: it for it in uses}
    listed = r.sources.listed_under(name) if wanted else {}
    for file_id in {file_id for file_id, _, _ in wanted} & listed.keys():
        for use in decode_uses(listed[file_id]):
            if reference := wanted.get((file_id, use.line, use.column)):
                yield reference, r.bind(r.unit(file_id), use.expression)
