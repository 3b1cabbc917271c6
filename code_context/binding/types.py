"""Types: their instances, their ancestors, and what is attached to them from outside."""

from typing import NamedTuple, TypeVar

from code_context.binding import values as v
from code_context.binding.interface import Evaluator, Rules
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Given, Value
from code_context.facts import expressions as e
from code_context.facts.kinds import BLOCK_KINDS, TYPE_KINDS

_MOST_ANCESTORS = 200
# By the type that they are attached to: its declaration, or its name if it is a library's.
Attached = dict[Decl | str, list[Decl]]
AnyInstance = TypeVar("AnyInstance", v.InstanceValue, v.This)


class Lineage(NamedTuple):
    types: tuple[v.InstanceValue, ...]  # The type, then its ancestors in the project, as members are sought.
    others: tuple[Value, ...]  # Its other ancestors: a library's types, type parameters, signatures, or unknown.


def own_instance(unit: Unit, declaration: Decl, view: type[AnyInstance]) -> AnyInstance:
    """An instance as its type sees it, with the type's parameters for arguments."""
    return view(declaration, tuple(v.InstanceValue(unit.declarations[it]) for it in declaration.type_parameters))


def arguments_of(r: Evaluator, value: v.OfType) -> Given:
    """What a generic type's parameters stand for."""
    declaration = value.declaration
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


def instance_of(r: Evaluator, unit: Unit, value: Value) -> Value:
    if isinstance(value, v.TypeValue):
        declaration = value.declaration
        if declaration.kind == "type" and declaration.value:
            aliased = r.once((declaration, "alias"), UNKNOWN, _aliased, r, declaration)
            given = arguments_of(r, value)
            return r.settled(unit, v.substitute(aliased, given)) if given else aliased
        return v.seen_as(v.InstanceValue, value)
    if isinstance(value, v.LibraryName):
        return r.rules(unit).library.instance(value)
    if isinstance(value, v.Alternatives):
        return v.union([instance_of(r, unit, each) for each in value.values])
    if isinstance(value, v.ThisType):
        return v.seen_as(v.This, value)
    return value.value if isinstance(value, v.Exact) else value


def _aliased(r: Evaluator, alias: Decl) -> Value:
    unit = r.unit(alias.file_id)
    value = r.evaluate(unit, alias.value)
    return value if isinstance(unit.rows[alias.value], e.InstanceOf) else instance_of(r, unit, value)


def super_of(this: Value) -> Value:
    return v.seen_as(v.Super, this) if isinstance(this, v.This | v.ThisType | v.InstanceValue) else UNKNOWN


def parts(r: Evaluator, declaration: Decl) -> list[Decl]:
    """The declarations that make up one type: partial classes, reopened classes, merged interfaces."""
    rules = r.rules(declaration)
    if not rules.is_open(declaration) or "local" in declaration.flags or declaration.kind not in TYPE_KINDS:
        return [declaration]
    namesakes = r.unit(declaration.file_id).children(r.parent(declaration), declaration.name)
    with r.within(declaration.file_id):
        published = r.listed("published", declaration.path, rules.family) if declaration.path else ()
    found = [each for each in (*namesakes, *published) if each.kind in TYPE_KINDS or each.kind == "namespace"]
    return list(dict.fromkeys([declaration, *found]))


def attachments(r: Evaluator, unit: Unit, owner: Decl | str) -> list[Decl]:
    """The methods and `impl` blocks that are declared outside a type, which may be a library's."""
    rules = r.rules(unit)
    if not rules.attaches:
        return []
    key = owner if isinstance(owner, str) else _attachment_key(rules, owner)
    if not key:
        return []
    with r.within(unit.id if isinstance(owner, str) else owner.file_id):
        step = key, rules.family, r.viewpoint, "attached"
        return r.once(step, Attached(), _attached, r, key, rules).get(owner, [])


def _attachment_key(rules: Rules, owner: Decl) -> str:
    """What the walker passes to `attach` for this type."""
    return owner.path if rules.names_by_folder else owner.name


def _attached(r: Evaluator, key: str, rules: Rules) -> Attached:
    found = Attached()
    for each in rules.attached_under(r, key):
        for owner in dict.fromkeys(owners_of(r, each)):
            found.setdefault(owner, []).append(each)
    return found


def owners_of(r: Evaluator, attached: Decl) -> list[Decl | str]:
    """The types that a declaration is attached to: a declaration, or the name of a library's type."""
    unit = r.unit(attached.file_id)
    found: list[Decl | str] = []
    for each in instance_of(r, unit, r.evaluate(unit, attached.owner)).options:
        if isinstance(each, v.InstanceValue):
            found.append(each.declaration)
        elif isinstance(each, v.FunctionValue):
            found.append(each.overloads[0])
        elif isinstance(each, v.LibraryObject):
            found.append(each.name)
    return found


def holder_of(r: Evaluator, member: Decl) -> Decl | None:
    """The type that a declaration is a member of."""
    attached = member if member.owner else r.parent(member)
    if attached.owner and (attached is member or attached.kind in BLOCK_KINDS):
        return next((each for each in owners_of(r, attached) if not isinstance(each, str)), None)
    has_members = attached.kind in TYPE_KINDS or attached.kind in ("object", "variant")
    return attached if has_members and "local" not in member.flags else None


def direct_bases(r: Evaluator, declaration: Decl) -> list[Value]:
    """As instances, in terms of the type's own parameters."""
    return r.once((declaration, "bases"), list[Value](), _direct_bases, r, declaration)


def _direct_bases(r: Evaluator, declaration: Decl) -> list[Value]:
    unit = r.unit(declaration.file_id)
    itself = own_instance(unit, declaration, v.InstanceValue)
    found = [base for part in parts(r, declaration) for base in written_bases(r, part)]
    if declaration.kind == "variant":
        found.append(v.InstanceValue(r.parent(declaration)))
    elif "extended" in declaration.flags and declaration.kind in ("variable", "constant"):
        found += r.evaluate(unit, declaration.value).options
    if declaration.kind != "type_parameter":
        for each in attachments(r, unit, declaration):
            if each.bases and each.kind not in TYPE_KINDS:  # A nested class keeps its bases to itself.
                given = matched_owner(r, each, itself)
                found += [v.substitute(base, given) for base in written_bases(r, each)]
    return found


def written_bases(r: Evaluator, declaration: Decl) -> list[Value]:
    unit = r.unit(declaration.file_id)
    empty = r.rules(unit).library.empty_bases
    spelled = [r.evaluate(unit, base) for base in declaration.bases]
    kept = [each for each in spelled if not (isinstance(each, v.LibraryName) and each.name in empty)]
    return [option for each in kept for option in instance_of(r, unit, each).options]


def declarations_in(values: list[Value]) -> list[Decl]:
    """The project's types among some bases."""
    return [each.declaration for each in values if isinstance(each, v.InstanceValue)]


def matched_owner(r: Evaluator, attached: Decl, instance: Value) -> Given:
    """What the type parameters of a generic `impl` or receiver stand for in an instance of its type."""
    given = Given()
    if attached.type_parameters:
        unit = r.unit(attached.file_id)
        unify(r, instance_of(r, unit, r.evaluate(unit, attached.owner)), instance, given)
    return given


def unify(r: Evaluator, pattern: Value, actual: Value, given: Given) -> None:
    """Note in `given` what the type parameters in `pattern` must be for it to be `actual`."""
    if isinstance(pattern, v.InstanceValue) and pattern.declaration.kind == "type_parameter":
        if actual is not UNKNOWN and actual is not v.NULL:
            given.setdefault(pattern.declaration, actual)
    elif isinstance(pattern, v.Alternatives):
        for each in pattern.values:
            unify(r, each, actual, given)
    elif isinstance(actual, v.Alternatives) and UNKNOWN in actual.values:
        _unify_inferred(r, pattern, actual, given)
    elif isinstance(pattern, v.TypeValue) and isinstance(actual, v.TYPES):
        instance = instance_of(r, r.unit(actual.declaration.file_id), actual)
        unify(r, v.seen_as(v.InstanceValue, pattern), instance, given)
    elif isinstance(pattern, v.InstanceValue) and not pattern.declaration.name:  # An intersection.
        for each in lineage(r, pattern).others:
            unify(r, each, actual, given)
    elif isinstance(pattern, v.GENERICS) and pattern.arguments:
        if isinstance(pattern, v.InstanceValue) and isinstance(actual, v.INSTANCES):
            actual = next((it for it in lineage(r, actual).types if it.declaration is pattern.declaration), UNKNOWN)
        if isinstance(actual, v.GENERICS) and type(actual) is type(pattern):
            for inner, other in zip(pattern.arguments, actual.arguments, strict=False):
                unify(r, inner, other, given)


def _unify_inferred(r: Evaluator, pattern: Value, actual: v.Alternatives, given: Given) -> None:
    """What follows from a value that is only inferred is only inferred too."""
    found = Given()
    for each in actual.values:
        unify(r, pattern, each, found)
    for parameter, value in found.items():
        given.setdefault(parameter, v.or_anything(value))


def lineage(r: Evaluator, value: v.OfType) -> Lineage:
    general = general_lineage(r, value.declaration)
    if not value.declaration.type_parameters and not value.bound:
        return general
    given = arguments_of(r, value)
    ancestors = (v.substitute(each, given) for each in general.types)
    return Lineage(
        tuple(each for each in ancestors if isinstance(each, v.InstanceValue)),
        tuple(v.substitute(each, given) for each in general.others),
    )


def general_lineage(r: Evaluator, declaration: Decl) -> Lineage:
    return r.once((declaration, "lineage"), Lineage((), (UNKNOWN,)), _lineage, r, declaration)


def ancestry(r: Evaluator, declaration: Decl) -> list[Decl]:
    """A type, then its ancestors in the project."""
    return [each.declaration for each in general_lineage(r, declaration).types]


def _lineage(r: Evaluator, declaration: Decl) -> Lineage:
    """Each type comes before all its bases, and bases stay in the order written."""
    seen: set[Decl] = set()
    types: list[v.InstanceValue] = []
    others: list[Value] = []

    def visit(instance: v.InstanceValue) -> None:
        seen.add(instance.declaration)
        given = arguments_of(r, instance) if instance.declaration is not declaration else {}
        for base in reversed(direct_bases(r, instance.declaration)):
            base = v.substitute(base, given) if given else base
            if not isinstance(base, v.INSTANCES) or base.declaration.kind == "type_parameter":
                others.append(base)
            elif len(seen) >= _MOST_ANCESTORS:
                others.append(UNKNOWN)
            elif base.declaration not in seen:
                visit(v.seen_as(v.InstanceValue, base))
        types.append(instance)

    visit(own_instance(r.unit(declaration.file_id), declaration, v.InstanceValue))
    types.reverse()
    if r.rules(declaration).is_structural:
        depths = _depths(r, declaration, seen)
        types.sort(key=lambda each: depths.get(each.declaration, len(seen)))
    return Lineage(tuple(types), tuple(dict.fromkeys(reversed(others))))


def _depths(r: Evaluator, declaration: Decl, ancestors: set[Decl]) -> dict[Decl, int]:
    """How deep each type is embedded, since the shallowest member of a name hides the others."""
    depths, waiting = {declaration: 0}, [declaration]
    for each in waiting:
        for base in declarations_in(direct_bases(r, each)):
            if base in ancestors and base not in depths:
                depths[base] = depths[each] + 1
                waiting.append(base)
    return depths


def is_subtype(r: Evaluator, declaration: Decl, base: Decl) -> bool:
    wanted = parts(r, base)
    return any(each.declaration in wanted for each in general_lineage(r, declaration).types)


def narrowed(r: Evaluator, declared: Value, tested: Value) -> Value:
    """The tested type takes the place of its ancestors, and if it is ours, of whatever is not."""
    found = [each.declaration for each in tested.options if isinstance(each, v.INSTANCES)]
    if len(found) < len(tested.options):
        return v.union((tested, declared))
    ours = (each for each in declared.options if isinstance(each, v.INSTANCES))
    return v.union([tested, *(it for it in ours if not any(is_subtype(r, each, it.declaration) for each in found))])
