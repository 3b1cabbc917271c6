"""Types: their instances, their ancestors, and what is attached to them from outside."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from code_context.binding import values as v
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import facts as f
from code_context.facts.kinds import TYPE_KINDS

if TYPE_CHECKING:
    from code_context.binding.resolver import Resolver
    from code_context.binding.units import Decl, Unit

_MOST_ANCESTORS = 200
Attached = dict["Decl | str", list["Decl"]]
Given = dict["Decl | None", Value]


class Lineage(NamedTuple):
    types: tuple[Value, ...]  # The type, then its ancestors in the project, in the order that members are sought.
    others: tuple[Value, ...]  # Its other ancestors: a library's types, type parameters, signatures, or unknown.


def own_instance(unit: Unit, declaration: Decl, tag: int = v.INSTANCE) -> Value:
    """An instance as its type sees it, with the type's parameters for arguments."""
    return v.make(tag, declaration, [Value(v.INSTANCE, unit.declarations[it]) for it in declaration.type_parameters])


def arguments_of(r: Resolver, value: Value) -> Given:
    """What a generic type's parameters stand for."""
    declaration = value.what
    if not declaration.type_parameters:
        return dict(value.bound)
    unit, given = r.unit(declaration.file_id), Given()
    for at, position in enumerate(declaration.type_parameters):
        parameter = unit.declarations[position]
        if at < len(value.arguments):
            given[parameter] = value.arguments[at]
        elif parameter.value:
            given[parameter] = v.substitute(instance_of(r, unit, r.evaluate(unit, parameter.value)), given)
    return given


def instance_of(r: Resolver, unit: Unit, value: Value) -> Value:
    tag = value.tag
    if tag == v.TYPE:
        declaration = value.what
        if declaration.kind == "type" and declaration.value:
            aliased = r.once((declaration, "alias"), UNKNOWN, _aliased, r, declaration)
            given = arguments_of(r, value)
            return v.substitute(aliased, given) if given else aliased
        return value._replace(tag=v.INSTANCE)
    if tag == v.FOREIGN:
        return r.rules(unit).library.instance(value)
    if tag == v.UNION:
        return v.union([instance_of(r, unit, each) for each in value.arguments])
    if tag == v.SELF_TYPE:
        return value._replace(tag=v.SELF)
    return value.arguments[0] if tag == v.EXACT else value


def _aliased(r: Resolver, alias: Decl) -> Value:
    unit = r.unit(alias.file_id)
    value = r.evaluate(unit, alias.value)
    return value if unit.row(alias.value)[0] == f.INSTANCE else instance_of(r, unit, value)


def super_of(this: Value) -> Value:
    return this._replace(tag=v.SUPER) if this.tag in (v.SELF, v.SELF_TYPE, v.INSTANCE) else UNKNOWN


def parts(r: Resolver, declaration: Decl) -> list[Decl]:
    """The declarations that make up one type: partial classes, reopened classes, merged interfaces."""
    rules = r.rules(declaration)
    if not rules.is_open(declaration) or declaration.flags & f.LOCAL or declaration.kind not in TYPE_KINDS:
        return [declaration]
    namesakes = r.unit(declaration.file_id).children(r.parent(declaration), declaration.name)
    published = r.listed(f.PUBLISHED + declaration.path, rules.family) if declaration.path else ()
    found = [each for each in (*namesakes, *published) if each.kind in TYPE_KINDS or each.kind == "namespace"]
    return list(dict.fromkeys([declaration, *found]))


def attachments(r: Resolver, unit: Unit, owner: Value) -> list[Decl]:
    """The methods and `impl` blocks that are declared outside a type, which may be a library's."""
    rules = r.rules(unit)
    if not rules.attaches:
        return []
    key = owner.what if isinstance(owner.what, str) else rules.attachment_key(r, owner.what)
    by_owner: Attached = r.once((key, rules.family, "attached"), {}, _attached, r, key, rules.family) if key else {}
    return by_owner.get(owner.what, [])


def _attached(r: Resolver, key: str, family: str) -> Attached:
    found = Attached()
    for each in r.listed(f.ATTACHED + key, family):
        for owner in dict.fromkeys(owners_of(r, each)):
            found.setdefault(owner, []).append(each)
    return found


def owners_of(r: Resolver, attached: Decl) -> list[Decl | str]:
    """The types that a declaration is attached to: a declaration, or the name of a library's type."""
    unit = r.unit(attached.file_id)
    found: list[Decl | str] = []
    for each in instance_of(r, unit, r.evaluate(unit, attached.owner)).options:
        if each.tag in (v.INSTANCE, v.OBJECT, v.FUNCTION):
            found.append(each.what[0] if each.tag == v.FUNCTION else each.what)
    return found


def holder_of(r: Resolver, member: Decl) -> Decl | None:
    """The type that a declaration is a member of."""
    attached = member if member.owner else r.parent(member)
    if attached.owner and (attached is member or attached.kind == "impl"):
        return next((each for each in owners_of(r, attached) if not isinstance(each, str)), None)
    is_member = not member.flags & f.LOCAL and (attached.kind in TYPE_KINDS or attached.kind in ("object", "variant"))
    return attached if is_member else None


def direct_bases(r: Resolver, declaration: Decl) -> list[Value]:
    """As instances, in terms of the type's own parameters."""
    return r.once((declaration, "bases"), [], _direct_bases, r, declaration)


def _direct_bases(r: Resolver, declaration: Decl) -> list[Value]:
    unit = r.unit(declaration.file_id)
    itself = own_instance(unit, declaration)
    found = [base for part in parts(r, declaration) for base in written_bases(r, part)]
    if declaration.kind == "variant":
        found.append(Value(v.INSTANCE, r.parent(declaration)))
    elif declaration.flags & f.EXTENDED and declaration.kind in ("variable", "constant"):
        found.append(r.evaluate(unit, declaration.value))
    if declaration.kind != "type_parameter":
        for each in attachments(r, unit, itself):
            if each.bases:
                given = matched_owner(r, each, itself)
                found += [v.substitute(base, given) for base in written_bases(r, each)]
    return found


def written_bases(r: Resolver, declaration: Decl) -> list[Value]:
    unit = r.unit(declaration.file_id)
    library = r.rules(unit).library
    spelled = [r.evaluate(unit, base) for base in declaration.bases]
    kept = [each for each in spelled if each.tag != v.FOREIGN or each.what not in library.empty_bases]
    return [option for each in kept for option in instance_of(r, unit, each).options]


def matched_owner(r: Resolver, attached: Decl, instance: Value) -> Given:
    """What the type parameters of a generic `impl` or receiver stand for in an instance of its type."""
    given = Given()
    if attached.type_parameters:
        unit = r.unit(attached.file_id)
        unify(r, instance_of(r, unit, r.evaluate(unit, attached.owner)), instance, given)
    return given


def unify(r: Resolver, pattern: Value, actual: Value, given: Given) -> None:
    """Note in `given` what the type parameters in `pattern` must be for it to be `actual`."""
    if pattern.tag == v.INSTANCE and pattern.what.kind == "type_parameter":
        if actual.tag > v.NO_VALUE:
            given.setdefault(pattern.what, actual)
    elif pattern.tag == v.UNION:
        for each in pattern.arguments:
            unify(r, each, actual, given)
    elif pattern.tag == v.TYPE and actual.tag in (v.TYPE, v.SELF_TYPE):
        unify(r, pattern._replace(tag=v.INSTANCE), instance_of(r, r.unit(actual.what.file_id), actual), given)
    elif pattern.tag == v.INSTANCE and not pattern.what.name:  # An intersection.
        for each in lineage(r, pattern).others:
            unify(r, each, actual, given)
    elif pattern.arguments:
        if pattern.tag == v.INSTANCE and actual.tag in (v.INSTANCE, v.SELF):
            actual = next((it for it in lineage(r, actual).types if it.what is pattern.what), UNKNOWN)
        elif pattern.tag != actual.tag:
            return
        for inner, other in zip(pattern.arguments, actual.arguments, strict=False):
            unify(r, inner, other, given)


def lineage(r: Resolver, value: Value) -> Lineage:
    declaration = value.what
    general = general_lineage(r, declaration)
    if not declaration.type_parameters and not value.bound:
        return general
    given = arguments_of(r, value)
    return Lineage(*(tuple(v.substitute(each, given) for each in group) for group in general))


def general_lineage(r: Resolver, declaration: Decl) -> Lineage:
    return r.once((declaration, "lineage"), Lineage((), (UNKNOWN,)), _lineage, r, declaration)


def _lineage(r: Resolver, declaration: Decl) -> Lineage:
    """Each type comes before all its bases, and bases stay in the order written, as in Python's resolution order."""
    seen: set[Decl] = set()
    types: list[Value] = []
    others: list[Value] = []

    def visit(instance: Value) -> None:
        seen.add(instance.what)
        given = arguments_of(r, instance) if instance.what is not declaration else {}
        for base in reversed(direct_bases(r, instance.what)):
            base = v.substitute(base, given) if given else base
            if base.tag not in (v.INSTANCE, v.SELF) or base.what.kind == "type_parameter":
                others.append(base)
            elif len(seen) >= _MOST_ANCESTORS:
                others.append(UNKNOWN)
            elif base.what not in seen:
                visit(base._replace(tag=v.INSTANCE))
        types.append(instance)

    visit(own_instance(r.unit(declaration.file_id), declaration))
    return Lineage(tuple(reversed(types)), tuple(dict.fromkeys(reversed(others))))


def is_subtype(r: Resolver, declaration: Decl, base: Decl) -> bool:
    wanted = parts(r, base)
    return any(each.what in wanted for each in general_lineage(r, declaration).types)
