"""Find a member of a value, and the value that a binding stands for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from code_context.binding import calls, scopes, types
from code_context.binding import values as v
from code_context.binding.values import ANY_MEMBER, UNBOUND, UNKNOWN, Binding, Hit, Value
from code_context.facts import facts as f
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS

if TYPE_CHECKING:
    from code_context.binding.resolver import Resolver
    from code_context.binding.units import Decl, Unit

FUNCTION_KINDS = CALLABLE_KINDS | {"prototype"}
_OF_A_TYPE = (v.INSTANCE, v.SELF, v.TYPE, v.SELF_TYPE, v.SUPER)
_MOST_INDIRECTIONS = 6


def member(r: Resolver, unit: Unit, receiver: Value, name: str, space: int, hops: int = 0) -> Binding:
    tag, rules = receiver.tag, r.rules(unit)
    if tag <= v.NO_VALUE or hops > _MOST_INDIRECTIONS:
        return ANY_MEMBER
    if tag in _OF_A_TYPE:
        return _of_type(r, unit, receiver, name, space, hops)
    if tag == v.UNION:
        options = [member(r, unit, each, name, space, hops + 1) for each in receiver.arguments]
        found = v.merged(options)
        # An alternative that lacks the member has been ruled out by a test; only an unknown one leaves doubt.
        return found._replace(open=0) if found.hits and UNKNOWN not in receiver.arguments else found
    if tag in (v.MODULE, v.NAMESPACE, v.FOLDER):
        found = scopes.inside(r, unit, receiver, name, space)
        return found if found is not UNBOUND else rules.missing_from(r, unit, receiver, name, space)
    if tag == v.EXACT:
        return member(r, unit, receiver.arguments[0], name, space, hops + 1)
    if tag == v.FUNCTION:
        found = declared(r, unit, Value(v.TYPE, receiver.what[0]), name, space) if rules.attaches else UNBOUND
        return ANY_MEMBER if found is UNBOUND else found
    return _of_library(r, unit, receiver, name, space, hops)


def member_or(r: Resolver, unit: Unit, receiver: Value, fallback: int, is_called: bool = False) -> Binding:
    """A member of `receiver` if it has one, and else what the name in `fallback` means."""
    operation, a, _ = unit.row(fallback)
    name = unit.declarations[a].name if operation == f.DECLARED else unit.names[a] if operation < f.MEMBER else ""
    found = member(r, unit, receiver, name, f.CALLED if is_called else f.VALUE)
    if found.hits or (receiver.tag == v.OBJECT and not receiver.arguments and receiver.what[:1].isupper()):
        return found if found.hits or not r.rules(unit).implicit_this else r.bind(unit, fallback, is_called)
    other = r.bind(unit, fallback, is_called)
    return other._replace(open=other.open | v.MEMBERS) if not receiver.tag else other


def _of_type(r: Resolver, unit: Unit, receiver: Value, name: str, space: int, hops: int) -> Binding:
    rules, declaration = r.rules(unit), receiver.what
    if receiver.tag == v.TYPE and declaration.kind == "type" and declaration.value:
        aliased = v.type_of(types.instance_of(r, unit, receiver))
        return member(r, unit, aliased, name, space, hops + 1)
    found = declared(r, unit, receiver, name, space)
    if found is not UNBOUND:
        return found
    if name == rules.library.type_member:
        return v.to_value(v.type_of(receiver))
    if name in rules.library.derived:
        return v.to_value(v.make(v.FOREIGN, name, (), ((None, types.instance_of(r, unit, receiver)),)))
    if receiver.tag in (v.INSTANCE, v.SELF) and rules.library.dereference and name != rules.library.dereference:
        target = calls.call_member(r, unit, receiver, rules.library.dereference)
        if target is not None:
            return member(r, unit, target, name, space, hops + 1)
    options = [member(r, unit, each, name, space, hops + 1) for each in types.lineage(r, receiver).others]
    found = v.merged([each for each in options if each.hits] or options)
    below = (receiver,) if receiver.tag != v.SUPER else ()
    return found._replace(receivers=found.receivers + below) if options else Binding(open=v.MEMBERS, receivers=below)


def _of_library(r: Resolver, unit: Unit, receiver: Value, name: str, space: int, hops: int) -> Binding:
    rules = r.rules(unit)
    library = rules.library
    if receiver.tag == v.FOREIGN and receiver.receiver.tag == v.OBJECT and not library.keeps_out(receiver):
        return ANY_MEMBER  # A library's object may hold anything.
    if receiver.what and rules.extends_libraries:
        found = _own(r, unit, receiver, name)
        if chosen := _choose(r, unit, found, receiver, space):
            return Binding((Hit(tuple(chosen), receiver, receiver),))
    if receiver.tag == v.OBJECT and receiver.what in library.pointers and name not in library.pointer_methods:
        return member(r, unit, receiver.argument(0), name, space, hops + 1)
    if receiver.tag == v.OBJECT and receiver.what in library.records:
        return v.to_value(receiver.argument(-1)) if receiver.argument(-1).tag else ANY_MEMBER
    value = v.make(v.FOREIGN, name, (), ((None, receiver),))
    # A generic type that we know nothing of may be a wrapper, with the members of what it holds.
    held = receiver.argument(0) if receiver.tag == v.OBJECT and name not in library.methods else UNKNOWN
    passed_on = declared(r, unit, held, name, space).hits if held.tag in (v.INSTANCE, v.SELF) else ()
    return Binding(values=(value,), doubtful=passed_on, open=v.EXTENSIONS * rules.extends_libraries)


def declared(r: Resolver, unit: Unit, receiver: Value, name: str, space: int) -> Binding:
    """A member that the receiver's type, or one of its ancestors in the project, declares."""
    found = _inherited(r, unit, receiver, name, space)
    others = r.rules(unit).accessor_names(r, name) if space != f.TYPE else ()
    if not others or any(not it.flags & f.PRIVATE or it.file_id == unit.id for it in found.declarations):
        return found
    # Another language of the family may declare it as a property where this one sees methods, or the reverse.
    hits = [hit for other in others for hit in _inherited(r, unit, receiver, other, f.ANY).hits]
    hits = [hit for hit in hits if r.rules(hit.declarations[0]) is not r.rules(unit)]
    return Binding(tuple(hits[:1]), doubtful=tuple(hits[1:])) if hits else found


def _inherited(r: Resolver, unit: Unit, receiver: Value, name: str, space: int) -> Binding:
    rules, hits = r.rules(unit), list[Hit]()
    ancestors = types.general_lineage(r, receiver.what).types
    for holder in ancestors[1:] if receiver.tag == v.SUPER else ancestors:
        found = _choose(r, unit, _own(r, unit, holder, name), receiver, space)
        if not found:
            continue
        if any(each.kind == "import" for each in found):
            return scopes.among(r, unit, found, space)
        if hits and rules.inherits_overloads and found[0].kind not in FUNCTION_KINDS:
            continue
        if receiver.what.type_parameters or receiver.bound:
            holder = v.substitute(holder, types.arguments_of(r, receiver))
        hits.append(Hit(tuple(found), holder, receiver))
        if not (found[0].flags & f.ASSIGNED or (rules.inherits_overloads and found[0].kind in FUNCTION_KINDS)):
            break
    if not hits:
        return UNBOUND
    dispatching = hits[0].holder if receiver.what.kind == "type_parameter" else receiver
    return Binding(tuple(hits), receivers=(dispatching,) * (dispatching.tag in (v.INSTANCE, v.SELF, v.SELF_TYPE)))


def own_members(r: Resolver, holder: Decl, name: str) -> Sequence[Decl]:
    return _own(r, r.unit(holder.file_id), Value(v.INSTANCE, holder), name)


def _own(r: Resolver, unit: Unit, holder: Value, name: str) -> Sequence[Decl]:
    rules, found = r.rules(unit), []
    if holder.tag == v.INSTANCE:
        if not rules.attaches and not rules.merges_types:
            return r.unit(holder.what.file_id).children(holder.what, name)
        found = [each for part in types.parts(r, holder.what) for each in r.unit(part.file_id).children(part, name)]
        if rules.publishes_nested and name[:1].isupper():
            found = list(dict.fromkeys([*found, *r.listed(f"{f.PUBLISHED}{holder.what.path}.{name}", rules.family)]))
    from_traits: list[Decl] = []
    for each in types.attachments(r, unit, holder):
        if each.kind == "impl":
            (from_traits if each.bases else found).extend(r.unit(each.file_id).children(each, name))
        elif each.name == name:
            found.append(each)
    is_hidden = any(each.kind in FUNCTION_KINDS for each in found)
    return found if is_hidden else found + from_traits


def _choose(r: Resolver, unit: Unit, found: Sequence[Decl], receiver: Value, space: int) -> Sequence[Decl]:
    if not found:
        return found
    rules = r.rules(unit)
    if not rules.constructor:  # Its name means the type.
        found = [each for each in found if each.kind != "constructor"]
    is_static = receiver.tag in (v.TYPE, v.SELF_TYPE)
    if rules.statics_apart and len(found) > 1:
        found = [each for each in found if bool(each.flags & f.STATIC) == is_static] or found
    if rules.methods_apart and space in (f.VALUE, f.CALLED):
        is_called = space == f.CALLED
        either_way = ("property", "import", "class") if rules.library.calls_construct else ("property", "import")
        fitting = [it for it in found if it.kind in either_way or (it.kind in FUNCTION_KINDS) == is_called]
        return fitting or (found if is_static else ())
    imports = [each for each in found if each.kind == "import"]
    return [*scopes.select(r, unit, [each for each in found if each.kind != "import"], space), *imports]


def value_of(r: Resolver, binding: Binding) -> Value:
    hits = binding.hits or binding.doubtful
    if len(hits) > 1 and hits[0].declarations[0].flags & f.ASSIGNED:
        firsts = [(hit, hit.declarations[0]) for hit in hits]
        hits = tuple(hit for hit, first in firsts if first.flags & f.TYPED or first.kind == "property")[:1] or hits
    options = [_value_of_hit(r, hit) for hit in hits]
    options += binding.values
    if binding.open & v.MEMBERS or not options:
        options.append(UNKNOWN)
    return options[0] if len(options) == 1 else v.union(options)


def _value_of_hit(r: Resolver, hit: Hit) -> Value:
    declarations = hit.declarations
    functions = tuple(each for each in declarations if each.kind in FUNCTION_KINDS)
    if len(declarations) > 1 and (first := declarations[0]).path and r.rules(first).is_open(first):
        declarations = (first, *(it for it in declarations if it.path != first.path or it.kind != first.kind))
    options = [_value_of_declaration(r, each, hit) for each in declarations[:8] if each not in functions]
    if functions:
        options.append(v.make(v.FUNCTION, functions, (), tuple(environment(r, functions[0], hit).items())))
    return options[0] if len(options) == 1 else v.union(options)


def environment(r: Resolver, declaration: Decl, hit: Hit) -> types.Given:
    """What `self` and the holder's type parameters stand for in a member."""
    receiver = hit.receiver
    if not receiver.tag:
        return {}
    given = types.arguments_of(r, hit.holder) if hit.holder.tag == v.INSTANCE else {}
    attached = declaration if declaration.owner else r.parent(declaration)
    if attached.owner:
        given |= types.matched_owner(r, attached, hit.holder)
    if declaration.flags & f.RECEIVER and declaration.type_parameters and r.rules(declaration).has_extensions:
        types.unify(r, r.evaluate_at(declaration, declaration.parameters[0]), receiver, given)
    if receiver.tag in _OF_A_TYPE and hit.holder.what.name:
        given[None] = receiver._replace(tag=v.INSTANCE if receiver.tag in (v.TYPE, v.INSTANCE) else v.SELF)
    return given


def _value_of_declaration(r: Resolver, declaration: Decl, hit: Hit) -> Value:
    kind, unit = declaration.kind, r.unit(declaration.file_id)
    if kind in TYPE_KINDS or kind in ("type_parameter", "object"):
        if kind == "type" and hit.holder.arguments:  # An alias inside a generic type.
            aliased = types.instance_of(r, unit, Value(v.TYPE, declaration))
            return v.type_of(v.substitute(aliased, environment(r, declaration, hit)))
        return Value(v.TYPE, declaration)
    if kind in ("file", "namespace") and not declaration.value:
        is_published = kind == "namespace" and r.rules(unit).publishes
        return Value(v.NAMESPACE, declaration.path) if is_published else Value(v.MODULE, declaration)
    if declaration.flags & f.EXTENDED or (kind == "variant" and not declaration.value):
        return Value(v.INSTANCE, declaration)
    value = r.evaluate(unit, declaration.value)
    if kind == "property" and declaration.parameters and not declaration.value:
        return v.NULL  # A setter.
    if hit.receiver.tag and value.tag:
        return r.rules(unit).attribute(r, hit, v.substitute(value, environment(r, declaration, hit)))
    return value
