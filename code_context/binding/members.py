"""Find a member of a value, and the value that a binding stands for."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from code_context.binding import bindings as b
from code_context.binding import containers, outside, scopes, types
from code_context.binding import values as v
from code_context.binding.bindings import ANY_MEMBER, UNBOUND, Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Given, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.facts.kinds import FUNCTION_KINDS, TYPE_KINDS

_MOST_INDIRECTIONS = 6
_MOST_INDIRECTIONS_IN_LIBRARIES = 20
_MOST_VALUES = 8


def member(r: Evaluator, unit: Unit, receiver: Value, name: str, space: Space, hops: int = 0) -> Binding:
    if hops > (_MOST_INDIRECTIONS_IN_LIBRARIES if r.is_wide else _MOST_INDIRECTIONS):
        return ANY_MEMBER
    if isinstance(receiver, v.OfType):
        if hops and r.is_wide:  # So that it counts as a step, and a wide tree of bases is gone through once.
            return r.once((unit, receiver, name, space), ANY_MEMBER, _of_type, r, unit, receiver, name, space, hops)
        return _of_type(r, unit, receiver, name, space, hops)
    if isinstance(receiver, v.Pending):
        value = r.settled(unit, receiver)
        return ANY_MEMBER if value == receiver else member(r, unit, value, name, space, hops + 1)
    if isinstance(receiver, v.Alternatives):
        return _of_alternatives(r, unit, receiver, name, space, hops)
    if isinstance(receiver, v.MODULES):
        found = scopes.inside(r, unit, receiver, name, space)
        return found if found is not UNBOUND else r.rules(unit).missing_from(r, unit, receiver, name, space)
    if isinstance(receiver, v.LibraryName | v.LibraryObject):
        return _with_definition(r, unit, receiver, name, space, _of_library(r, unit, receiver, name, space, hops))
    if isinstance(receiver, v.Exact):
        return member(r, unit, receiver.value, name, space, hops + 1)
    if isinstance(receiver, v.FunctionValue) and r.rules(unit).attaches:
        found = declared(r, unit, v.TypeValue(receiver.overloads[0]), name, space)
        return ANY_MEMBER if found is UNBOUND else found
    return ANY_MEMBER


def _of_alternatives(r: Evaluator, unit: Unit, receiver: v.Alternatives, name: str, space: Space, hops: int) -> Binding:
    options = [member(r, unit, each, name, space, hops + 1) for each in receiver.values]
    if any(each.hits for each in options):
        # A type of ours that lacks the member must have been ruled out by a test, so it leaves no doubt.
        options = [
            found._replace(open=b.CLOSED) if isinstance(value, v.OfType) and not found.is_found else found
            for value, found in zip(receiver.values, options, strict=True)
        ]
    return b.merged(options)


def member_or(r: Evaluator, unit: Unit, receiver: Value, fallback: Expr, is_called: bool = False) -> Binding:
    """A member of `receiver` if it has one, and else what the name in `fallback` means."""
    found = member(r, unit, receiver, _name_in(unit, fallback), Space.CALLED if is_called else Space.VALUE)
    is_library_type = isinstance(receiver, v.LibraryObject) and not receiver.arguments and receiver.name[:1].isupper()
    if found.hits:
        return found
    other = r.bind(unit, fallback, is_called)
    if is_library_type and not r.rules(unit).implicit_this:
        # It may be a struct with this field, or a map with a constant of ours for a key.
        return other.doubted() if any(it.kind in ("constant", "variable") for it in other.declarations) else found
    return other.opened(b.MEMBERS) if UNKNOWN in receiver.options else other


def qualifier(r: Evaluator, unit: Unit, row: e.Qualifier) -> Binding:
    found = r.bind(unit, row.as_value)
    if not any(each.kind in ("field", "property") for each in found.declarations):
        return found
    value, as_type = value_of(r, found), r.bind(unit, row.as_type)
    if not isinstance(value, v.InstanceValue) or value.declaration not in as_type.declarations:
        return found
    reached = declared(r, unit, value, row.member, Space.ANY).declarations
    is_of_type = any("static" in it.flags or it.kind == "variant" or it.kind in TYPE_KINDS for it in reached)
    return as_type if is_of_type else found


def _name_in(unit: Unit, expression: Expr) -> str:
    row = unit.rows[expression]
    if isinstance(row, e.Declared):
        return unit.declarations[row.position].name
    return row.name if isinstance(row, e.Name) else ""


def _of_type(r: Evaluator, unit: Unit, receiver: v.OfType, name: str, space: Space, hops: int) -> Binding:
    library, declaration = r.rules(unit).library, receiver.declaration
    if isinstance(receiver, v.TypeValue) and declaration.kind == "type" and declaration.value:
        aliased = v.type_of(types.instance_of(r, unit, receiver))
        return member(r, unit, aliased, name, space, hops + 1)
    found = declared(r, unit, receiver, name, space)
    if found is not UNBOUND:
        return found
    if (found := scopes.by_custom(r, unit, receiver, name)) is not UNBOUND:
        return found
    if (found := r.rules(unit).added_member(r, unit, receiver, name, space)) is not UNBOUND:
        return found
    if name == library.type_member:
        return b.to_value(v.type_of(receiver))
    if name == library.nullable_content and declaration.kind in ("struct", "enum"):
        return b.to_value(receiver)
    if name in library.derived:
        return b.to_value(v.LibraryName(name, source=types.instance_of(r, unit, receiver)))
    if isinstance(receiver, v.INSTANCES) and library.dereference and name != library.dereference:
        target = r.call_member(unit, receiver, library.dereference)
        if target is not None:
            return member(r, unit, target, name, space, hops + 1)
    options = [member(r, unit, each, name, space, hops + 1) for each in types.lineage(r, receiver).others]
    found = b.merged([each for each in options if each.hits] or options)
    if not options or any(declared(r, unit, receiver, each, Space.CALLED).hits for each in library.catch_alls):
        found = found.opened(b.MEMBERS)
    if library.generates_code and not found.hits and name not in library.methods:
        found = b.merged((found, b.to_value(UNKNOWN)))  # A generated member of the type may hold anything.
    return found if isinstance(receiver, v.Super) else found._replace(receivers=(*found.receivers, receiver))


def _of_library(
    r: Evaluator, unit: Unit, receiver: v.LibraryName | v.LibraryObject, name: str, space: Space, hops: int
) -> Binding:
    rules = r.rules(unit)
    library = rules.library
    if (customary := scopes.by_custom(r, unit, receiver, name)) is not UNBOUND:
        return customary
    if (ruled := rules.library_member(r, unit, receiver, name, space)) is not None:
        return ruled
    is_field = isinstance(receiver, v.LibraryName) and isinstance(receiver.source, v.LibraryObject)
    if is_field and not library.keeps_out(receiver):
        return ANY_MEMBER  # A library's object may hold anything.
    if receiver.name and rules.extends_libraries:
        found = _attached_members(r, unit, receiver.name, name, [])
        if chosen := _choose(r, unit, found, receiver, space):
            return Binding(b.grouped(chosen, receiver, receiver))
    if name in library.iterator_types and receiver.arguments:
        element = containers.element(r, unit, types.instance_of(r, unit, receiver))
        return b.to_value(v.type_of(v.holding("iterator", element)))
    passed_on: tuple[Namesakes, ...] = ()
    if isinstance(receiver, v.LibraryObject):
        held = v.argument(receiver, 0)
        if receiver.name in library.pointers and name not in library.pointer_methods:
            return member(r, unit, held, name, space, hops + 1)
        if name in library.pair_parts and library.plain(receiver.name) in ("pair", "tuple"):
            return b.to_value(v.argument(receiver, library.pair_parts.index(name)))
        if name in library.map_views and containers.is_map(receiver):
            return b.to_value(v.holding(library.sequence, v.argument(receiver, library.map_views.index(name))))
        if library.contents.get(receiver.name) == name and receiver.arguments:
            return b.to_value(held)
        if receiver.name in library.records:
            key, content = v.argument(receiver, 0), v.argument(receiver, -1)
            if r.is_wide and isinstance(key, v.InstanceValue) and v.is_type_parameter(key):  # A mapped type.
                content = v.substitute(content, {key.declaration: v.SpeltText(library.string, text=name)})
            return ANY_MEMBER if content is UNKNOWN else b.to_value(content)
        # A generic type that we know nothing of may be a wrapper, with the members of what it holds.
        if library.may_pass_on(receiver, name):
            while isinstance(held, v.LibraryObject) and held.name in library.pointers:
                held = v.argument(held, 0)
            contents = (each for each in held.options if isinstance(each, v.INSTANCES))
            passed_on = tuple(hit for each in contents for hit in declared(r, unit, each, name, space).hits)
    reach = b.EXTENSIONS if rules.extends_libraries else b.CLOSED
    named = v.library_member(receiver, name)
    if library.may_be_proxy(receiver):
        reach |= b.PROXIED
        named = structs.replace(named, is_standard=False)  # What a proxy gives may be ours, and so may its members.
    return Binding(values=(named,), doubtful=passed_on, open=reach)


def _with_definition(
    r: Evaluator, unit: Unit, receiver: v.LibraryName | v.LibraryObject, name: str, space: Space, named: Binding
) -> Binding:
    """Where the library is installed, a member that was known by name alone is bound to its definition as well."""
    if named.hits or (defined := outside.defined_member(r, unit, receiver, name, space)) is UNBOUND:
        return named
    if not defined.hits or named.open:
        return defined.opened(named.open)
    value = value_of(r, named)  # A framework says what it gives.
    return defined._replace(hits=tuple(hit._replace(gives=value) for hit in defined.hits))


def declared(r: Evaluator, unit: Unit, receiver: v.OfType, name: str, space: Space) -> Binding:
    """A member that the receiver's type, or one of its ancestors in the project, declares."""
    found = _inherited(r, unit, receiver, name, space)
    others = r.rules(unit).accessor_names(r, name) if space != Space.TYPE else ()
    if not others or any("private" not in it.flags or it.file_id == unit.id for it in found.declarations):
        return found
    # Another language of the family may declare it as a property where this one sees methods, or the reverse.
    hits = [hit for other in others for hit in _inherited(r, unit, receiver, other, Space.ANY).hits]
    hits = [hit for hit in hits if r.rules(hit.declarations[0]) is not r.rules(unit)]
    return Binding(tuple(hits[:1]), doubtful=tuple(hits[1:])) if hits else found


def _inherited(r: Evaluator, unit: Unit, receiver: v.OfType, name: str, space: Space) -> Binding:
    rules, hits = r.rules(unit), list[Namesakes]()
    for ancestor in _searched_types(r, receiver):
        found = _choose(r, unit, _own(r, unit, ancestor.declaration, name), receiver, space)
        if not found:
            continue
        if any(each.kind == "import" for each in found):
            return scopes.among(r, unit, found, space)
        if hits and rules.inherits_overloads and found[0].kind not in FUNCTION_KINDS:
            continue
        is_generic = receiver.declaration.type_parameters or receiver.bound
        holder = v.substitute(ancestor, types.arguments_of(r, receiver)) if is_generic else ancestor
        hits.append(Namesakes(tuple(found), holder, receiver))
        if not ("assigned" in found[0].flags or (rules.inherits_overloads and found[0].kind in FUNCTION_KINDS)):
            break
    if not hits:
        return UNBOUND
    dispatching = hits[0].holder if receiver.declaration.kind == "type_parameter" else receiver
    if isinstance(dispatching, v.InstanceValue | v.This | v.ThisType):
        return Binding(tuple(hits), receivers=(dispatching,))
    return Binding(tuple(hits))


def _searched_types(r: Evaluator, receiver: v.OfType) -> Iterator[v.InstanceValue]:
    """Its ancestors are worked out only if the type itself does not settle the question."""
    declaration = receiver.declaration
    if not isinstance(receiver, v.Super):
        yield types.own_instance(r.unit(declaration.file_id), declaration, v.InstanceValue)
    yield from types.general_lineage(r, declaration).types[1:]


def own_members(r: Evaluator, holder: Decl, name: str) -> Sequence[Decl]:
    return _own(r, r.unit(holder.file_id), holder, name)


def _own(r: Evaluator, unit: Unit, holder: Decl, name: str) -> Sequence[Decl]:
    rules = r.rules(unit)
    if not rules.attaches and not rules.merges_types:
        return r.unit(holder.file_id).children(holder, name)
    found = [each for part in types.parts(r, holder) for each in r.unit(part.file_id).children(part, name)]
    if rules.publishes_nested and name[:1].isupper():
        found = list(dict.fromkeys([*found, *r.listed("published", f"{holder.path}.{name}", rules.family)]))
    return _attached_members(r, unit, holder, name, found)


def _attached_members(r: Evaluator, unit: Unit, holder: Decl | str, name: str, inside: list[Decl]) -> list[Decl]:
    """The members of this name `inside` a type, and those that are attached to it."""
    found, from_traits = list(inside), list[Decl]()
    for each in types.attachments(r, unit, holder):
        if each.kind == "impl":
            (from_traits if each.bases else found).extend(r.unit(each.file_id).children(each, name))
        elif each.kind == "extension":
            found += r.unit(each.file_id).children(each, name)
        elif each.name == name:
            found.append(each)
    is_hidden = any(each.kind in FUNCTION_KINDS for each in found)
    return found if is_hidden else found + from_traits


def _choose(r: Evaluator, unit: Unit, found: Sequence[Decl], receiver: Value, space: Space) -> Sequence[Decl]:
    if not found:
        return found
    rules = r.rules(unit)
    is_static = isinstance(receiver, v.TYPES)
    if not rules.constructor:  # Its name means the type, unless it has one of its own.
        found = [each for each in found if each.kind != "constructor" or (is_static and "named" in each.flags)]
    if rules.statics_apart and len(found) > 1:
        found = [each for each in found if ("static" in each.flags) == is_static] or found
    found = rules.usable(r, unit, found, space)
    if rules.methods_apart and space in (Space.VALUE, Space.CALLED):
        is_called = space == Space.CALLED
        either_way = ("property", "import", "class") if rules.library.calls_construct else ("property", "import")
        fitting = [it for it in found if it.kind in either_way or (it.kind in FUNCTION_KINDS) == is_called]
        return fitting or (found if is_static else ())
    imports = [each for each in found if each.kind == "import"]
    return [*scopes.select(r, unit, [each for each in found if each.kind != "import"], space), *imports]


def value_of(r: Evaluator, binding: Binding) -> Value:
    hits = binding.hits or binding.doubtful
    if len(hits) > 1 and "assigned" in hits[0].declarations[0].flags:
        firsts = [(hit, hit.declarations[0]) for hit in hits]
        hits = tuple(hit for hit, first in firsts if "typed" in first.flags or first.kind == "property")[:1] or hits
    options = [_value_of_hit(r, hit) for hit in hits]
    options += binding.values
    if "members" in binding.open:
        options.append(UNKNOWN)
    if len(options) > 1:
        return v.union(options)
    return options[0] if options else UNKNOWN


def _value_of_hit(r: Evaluator, hit: Namesakes) -> Value:
    if hit.gives is not None:
        return hit.gives
    declarations = hit.declarations
    functions = tuple(each for each in declarations if each.kind in FUNCTION_KINDS)
    if len(declarations) > 1 and (first := declarations[0]).path and r.rules(first).is_open(first):
        declarations = (first, *(it for it in declarations if it.path != first.path or it.kind != first.kind))
    others = [each for each in declarations if each.kind not in FUNCTION_KINDS]
    options = [_value_of_declaration(r, each, hit) for each in others[:_MOST_VALUES]]
    if len(others) > _MOST_VALUES:
        options.append(UNKNOWN)
    if functions:
        options.append(v.binding_to(v.FunctionValue(functions), environment(r, functions[0], hit)))
    return options[0] if len(options) == 1 else v.union(options)


def environment(r: Evaluator, declaration: Decl, hit: Namesakes) -> Given:
    """What `self` and the holder's type parameters stand for in a member."""
    receiver, holder = hit.receiver, hit.holder
    if receiver is UNKNOWN:
        return {}
    given = types.arguments_of(r, holder) if isinstance(holder, v.InstanceValue) else {}
    attached = declaration if declaration.owner else r.parent(declaration)
    if attached.owner:
        given |= types.matched_owner(r, attached, holder)
    if "receiver" in declaration.flags and declaration.type_parameters and r.rules(declaration).has_extensions:
        types.unify(r, r.evaluate_at(declaration, declaration.parameters[0]), receiver, given)
    if isinstance(receiver, v.OfType) and isinstance(holder, v.OfType) and holder.declaration.name:
        is_exact = isinstance(receiver, v.TypeValue | v.InstanceValue)
        given[None] = v.seen_as(v.InstanceValue if is_exact else v.This, receiver)
    return given


def _value_of_declaration(r: Evaluator, declaration: Decl, hit: Namesakes) -> Value:
    kind, unit = declaration.kind, r.unit(declaration.file_id)
    if "singleton" in declaration.flags:
        return v.InstanceValue(declaration)
    if kind in TYPE_KINDS or kind in ("type_parameter", "object"):
        if kind == "type" and isinstance(hit.holder, v.GENERICS) and hit.holder.arguments:  # In a generic type.
            aliased = types.instance_of(r, unit, v.TypeValue(declaration))
            return v.type_of(v.substitute(aliased, environment(r, declaration, hit)))
        return v.TypeValue(declaration)
    if kind in ("file", "namespace") and not declaration.value:
        is_published = kind == "namespace" and r.rules(unit).publishes
        return v.NamespaceValue(declaration.path) if is_published else v.ModuleValue(declaration)
    if "extended" in declaration.flags or (kind == "variant" and not declaration.value):
        return v.InstanceValue(declaration)
    value = r.evaluate(unit, declaration.value)
    if kind == "property" and declaration.parameters and not declaration.value:
        return v.NULL  # A setter.
    if hit.receiver is not UNKNOWN and value is not UNKNOWN:
        value = r.rules(unit).attribute(r, hit, v.substitute(value, environment(r, declaration, hit)))
        for customs in r.customs(unit):
            value = customs.attribute(r, hit, value)
    return value
