"""Declarations that stand for one another: prototypes and definitions, overrides, and implemented interfaces."""

from collections.abc import Iterator, Sequence

from code_context import limits
from code_context.binding import members, overloads, types
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl
from code_context.binding.values import UNKNOWN
from code_context.facts.expressions import Space
from code_context.facts.kinds import BLOCK_KINDS, FUNCTION_KINDS, TYPE_KINDS
from code_context.records import POSITION_BITS, item_id


def declaration_of(r: Evaluator, symbol_id: int) -> Decl | None:
    """None for a symbol of a file whose facts could not be read."""
    unit = r.unit(symbol_id >> POSITION_BITS)
    position = symbol_id - item_id(unit.id, 0)
    return unit.declarations[position] if position < len(unit.declarations) - 1 else None


def namesakes(r: Evaluator, name: str, family: str) -> Iterator[Decl]:
    for symbol in r.sources.symbols_named(name):
        if r.family(symbol.file_id) == family and (found := declaration_of(r, symbol.id)):
            yield found


def counterparts(r: Evaluator, declaration: Decl) -> list[Decl]:
    rules, unit = r.rules(declaration), r.unit(declaration.file_id)
    if (known := rules.counterparts(r, declaration)) is not None:
        return known
    if declaration.kind in TYPE_KINDS and rules.merges_types:
        return types.parts(r, declaration)[1:]
    if holder := types.holder_of(r, declaration):
        bodies = r.listed("body", declaration.name, rules.family) if holder.kind == "interface" else []
        others: Sequence[Decl] = [
            *members.own_members(r, holder, declaration.name),
            *(it for it in bodies if _is_in(r, it, holder)),
        ]
    elif declaration.path and "private" not in declaration.flags:
        others = r.listed("published", declaration.path, rules.family)
    elif "local" in declaration.flags:
        others = [it for it in unit.declarations if (it.parent, it.name) == (declaration.parent, declaration.name)]
    else:
        others = unit.children(r.parent(declaration), declaration.name)
    if len(others) > limits.NAMESAKES:
        return []
    return [each for each in others if each is not declaration and each.symbol_id and _is_same(r, declaration, each)]


def _is_in(r: Evaluator, member: Decl, holder: Decl) -> bool:
    return types.holder_of(r, member) is holder


def _is_same(r: Evaluator, one: Decl, other: Decl) -> bool:
    if "apart" in one.flags + other.flags:
        return one.kind == other.kind
    if "bodiless" in one.flags + other.flags:
        is_reachable = one.file_id == other.file_id or "private" not in one.flags + other.flags
        return (
            is_reachable
            and {one.kind, other.kind}.isdisjoint({*TYPE_KINDS, "macro"})
            and _takes_the_same(r, one, other)
        )
    is_alike = one.kind == other.kind and ("static" in one.flags) == ("static" in other.flags)
    return is_alike and (one.file_id, one.parent) == (other.file_id, other.parent) and _takes_the_same(r, one, other)


def _takes_the_same(r: Evaluator, one: Decl, other: Decl) -> bool:
    return not r.rules(one).overloads or overloads.signature(r, one) == overloads.signature(r, other)


def overridden(r: Evaluator, member: Decl) -> list[Decl]:
    holder = types.holder_of(r, member)
    if holder is None:  # It may implement a trait of the project for a library's type.
        block = r.parent(member)
        bases = types.declarations_in(types.written_bases(r, block)) if block.kind in BLOCK_KINDS else []
    elif r.rules(member).is_structural:
        return [each for each in namesakes(r, member.name, r.rules(member).family) if overrides(r, member, each)]
    else:
        bases = types.ancestry(r, holder)[1:]
    found = [
        each for base in bases for each in members.own_members(r, base, member.name) if would_replace(r, member, each)
    ]
    rules = r.rules(member)
    implied = r.listed("implicit", member.name, rules.family) if rules.has_protocols else []
    return found + [each for each in implied if each not in found and overrides(r, member, each)]


def overrides(r: Evaluator, member: Decl, other: Decl) -> bool:
    base = types.holder_of(r, other)
    if base is None or member is other or not would_replace(r, member, other):
        return False
    block, holder = r.parent(member), types.holder_of(r, member)
    if block.kind == "impl" or (block.kind == "extension" and holder is None):
        return base in types.declarations_in(types.written_bases(r, block))
    if holder is None or holder is base or ("bodiless" in member.flags and base in types.parts(r, holder)):
        return False
    return is_kind_of(r, holder, base)


def would_replace(r: Evaluator, member: Decl, other: Decl) -> bool:
    """Whether a member would override another, if its type were derived from the other's."""
    rules = r.rules(member)
    if (ruled := rules.would_replace(r, member, other)) is not None:
        return ruled
    if other.kind in ("import", "constructor") or (
        rules.overloads and ("private" in other.flags or "static" in other.flags)
    ):
        return False
    if r.parent(member).kind == "impl":
        return bool(r.parent(member).bases)
    if rules.methods_apart and (member.kind in FUNCTION_KINDS) != (other.kind in FUNCTION_KINDS):
        return False
    if not rules.overloads or not rules.implicit_this:
        return not rules.is_structural or len(member.parameters) == len(other.parameters)
    mine, theirs = overloads.signature(r, member), overloads.signature(r, other)
    return len(mine) == len(theirs) and all(base is None or own == base for own, base in zip(mine, theirs, strict=True))


def is_kind_of(r: Evaluator, declaration: Decl, base: Decl) -> bool:
    rules = r.rules(base)
    if not rules.is_structural and types.is_subtype(r, declaration, base):  # Embedding a struct overrides nothing.
        return True
    if base.kind != "interface" or not (rules.is_structural or rules.has_protocols):
        return declaration is base
    return r.once((declaration, base, "implements"), False, _has_methods, r, declaration, base)


def required_methods(r: Evaluator, interface: Decl) -> list[Decl]:
    holders = types.ancestry(r, interface)
    return [it for each in holders for it in r.unit(each.file_id).all_children(each) if it.kind == "method"]


def _has_methods(r: Evaluator, declaration: Decl, interface: Decl) -> bool:
    unit, instance = r.unit(declaration.file_id), v.InstanceValue(declaration)
    others = types.lineage(r, instance).others if r.rules(unit).is_structural else ()
    embeds_library = any(isinstance(each, v.LibraryObject) and each.name[:1].isupper() for each in others)
    wanted = required_methods(r, interface)
    for method in wanted:
        found = members.declared(r, unit, instance, method.name, Space.CALLED).declarations
        if not (any(_fulfils(r, each, method) for each in found) if found else embeds_library):
            return False
    return bool(wanted)


def _fulfils(r: Evaluator, method: Decl, wanted: Decl) -> bool:
    if r.rules(method).has_protocols:
        return overloads.takes(method, wanted.required) or method.kind != "method"
    is_generic = r.parent(wanted).type_parameters or method.type_parameters
    if method.kind != "method" or is_generic:
        return method.kind == "method" and len(method.parameters) == len(wanted.parameters)
    return overloads.signature(r, method) == overloads.signature(r, wanted)


def has_library_base(r: Evaluator, declaration: Decl) -> bool:
    block = r.parent(declaration)
    if block.kind == "impl" or (block.kind == "extension" and types.holder_of(r, declaration) is None):
        return any(not isinstance(each, v.InstanceValue) for each in types.written_bases(r, block))
    holder = declaration if declaration.kind in TYPE_KINDS else types.holder_of(r, declaration)
    return holder is not None and any(
        it is UNKNOWN or isinstance(it, v.LibraryObject) for it in types.general_lineage(r, holder).others
    )
