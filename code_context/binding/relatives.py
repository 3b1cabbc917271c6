"""Declarations that stand for one another: prototypes and definitions, overrides, and implemented interfaces."""

from collections.abc import Iterator

from code_context.binding import members, overloads, types
from code_context.binding import values as v
from code_context.binding.resolver import Resolver
from code_context.binding.units import Decl
from code_context.facts import facts as f
from code_context.facts.kinds import TYPE_KINDS
from code_context.records import POSITION_BITS, item_id


def declaration_of(r: Resolver, symbol_id: int) -> Decl | None:
    """None for a symbol of a file whose facts could not be read."""
    unit = r.unit(symbol_id >> POSITION_BITS)
    position = symbol_id - item_id(unit.id, 0)
    return unit.declarations[position] if position < len(unit.declarations) - 1 else None


def namesakes(r: Resolver, name: str, family: str) -> Iterator[Decl]:
    for symbol in r.sources.symbols_named(name):
        if r.family(symbol.file_id) == family and (found := declaration_of(r, symbol.id)):
            yield found


def counterparts(r: Resolver, declaration: Decl) -> list[Decl]:
    rules, unit = r.rules(declaration), r.unit(declaration.file_id)
    if declaration.kind in TYPE_KINDS and rules.merges_types:
        return types.parts(r, declaration)[1:]
    if holder := types.holder_of(r, declaration):
        others = members.own_members(r, holder, declaration.name)
    elif declaration.path and not declaration.flags & f.PRIVATE:
        others = r.listed(f.PUBLISHED + declaration.path, rules.family)
    elif declaration.flags & f.LOCAL:
        others = [it for it in unit.declarations if (it.parent, it.name) == (declaration.parent, declaration.name)]
    else:
        others = unit.children(r.parent(declaration), declaration.name)
    return [each for each in others if each is not declaration and each.symbol_id and _is_same(r, declaration, each)]


def _is_same(r: Resolver, one: Decl, other: Decl) -> bool:
    if (one.flags | other.flags) & f.BODILESS:
        is_reachable = one.file_id == other.file_id or not (one.flags | other.flags) & f.PRIVATE
        return (
            is_reachable
            and {one.kind, other.kind}.isdisjoint({*TYPE_KINDS, "macro"})
            and _takes_the_same(r, one, other)
        )
    is_alike = one.kind == other.kind and not (one.flags ^ other.flags) & f.STATIC
    return is_alike and (one.file_id, one.parent) == (other.file_id, other.parent) and _takes_the_same(r, one, other)


def _takes_the_same(r: Resolver, one: Decl, other: Decl) -> bool:
    return not r.rules(one).overloads or overloads.signature(r, one) == overloads.signature(r, other)


def overridden(r: Resolver, member: Decl) -> list[Decl]:
    holder = types.holder_of(r, member)
    if holder is None:  # It may implement a trait of the project for a library's type.
        block = r.parent(member)
        bases = [each.what for each in types.written_bases(r, block) if each.tag == v.INSTANCE and block.kind == "impl"]
    elif r.rules(member).is_structural:
        return [each for each in namesakes(r, member.name, r.rules(member).family) if overrides(r, member, each)]
    else:
        bases = [each.what for each in types.general_lineage(r, holder).types[1:]]
    found = [each for base in bases for each in members.own_members(r, base, member.name) if _replaces(r, member, each)]
    rules = r.rules(member)
    implied = r.listed(f.IMPLICIT + member.name, rules.family) if rules.has_protocols else []
    return found + [each for each in implied if each not in found and overrides(r, member, each)]


def overrides(r: Resolver, member: Decl, other: Decl) -> bool:
    base = types.holder_of(r, other)
    if base is None or member is other or not _replaces(r, member, other):
        return False
    block = r.parent(member)
    if block.kind == "impl":
        return any(each.what is base for each in types.written_bases(r, block))
    holder = types.holder_of(r, member)
    return holder is not None and holder is not base and is_kind_of(r, holder, base)


def _replaces(r: Resolver, member: Decl, other: Decl) -> bool:
    """Whether a member would override another, if its type were derived from the other's."""
    rules = r.rules(member)
    if other.kind in ("import", "constructor") or (other.flags & (f.PRIVATE | f.STATIC) and rules.overloads):
        return False
    if r.parent(member).kind == "impl":
        return bool(r.parent(member).bases)
    if rules.methods_apart and (member.kind in members.FUNCTION_KINDS) != (other.kind in members.FUNCTION_KINDS):
        return False
    if not rules.overloads or not rules.implicit_this:
        return not rules.is_structural or len(member.parameters) == len(other.parameters)
    mine, theirs = overloads.signature(r, member), overloads.signature(r, other)
    return len(mine) == len(theirs) and all(b is None or a == b for a, b in zip(mine, theirs, strict=True))


def is_kind_of(r: Resolver, declaration: Decl, base: Decl) -> bool:
    rules = r.rules(base)
    if not rules.is_structural and types.is_subtype(r, declaration, base):  # Embedding a struct overrides nothing.
        return True
    if base.kind != "interface" or not (rules.is_structural or rules.has_protocols):
        return declaration is base
    return r.once((declaration, base, "implements"), False, _has_methods, r, declaration, base)


def required_methods(r: Resolver, interface: Decl) -> list[Decl]:
    holders = [each.what for each in types.general_lineage(r, interface).types]
    return [it for each in holders for it in r.unit(each.file_id).all_children(each) if it.kind == "method"]


def _has_methods(r: Resolver, declaration: Decl, interface: Decl) -> bool:
    unit, instance = r.unit(declaration.file_id), v.Value(v.INSTANCE, declaration)
    others = types.lineage(r, instance).others if r.rules(unit).is_structural else ()
    embeds_library = any(each.tag == v.OBJECT and each.what[:1].isupper() for each in others)
    wanted = required_methods(r, interface)
    for method in wanted:
        found = members.declared(r, unit, instance, method.name, f.CALLED).declarations
        if not (any(_fulfils(r, each, method) for each in found) if found else embeds_library):
            return False
    return bool(wanted)


def _fulfils(r: Resolver, method: Decl, wanted: Decl) -> bool:
    if r.rules(method).has_protocols:
        return overloads.takes(method, wanted.required) or method.kind != "method"
    is_generic = r.parent(wanted).type_parameters or method.type_parameters
    if method.kind != "method" or is_generic:
        return method.kind == "method" and len(method.parameters) == len(wanted.parameters)
    return overloads.signature(r, method) == overloads.signature(r, wanted)


def has_library_base(r: Resolver, declaration: Decl) -> bool:
    block = r.parent(declaration)
    if block.kind == "impl":
        return any(each.tag != v.INSTANCE for each in types.written_bases(r, block))
    holder = declaration if declaration.kind in TYPE_KINDS else types.holder_of(r, declaration)
    return holder is not None and any(
        it.tag in (v.OBJECT, v.NOTHING_KNOWN) for it in types.general_lineage(r, holder).others
    )
