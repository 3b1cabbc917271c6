"""The members of a library's types, to which any Swift file may add."""

import re
from collections.abc import Sequence

from msgspec import structs

from code_context.binding import bindings as b
from code_context.binding import containers, members, types
from code_context.binding import values as v
from code_context.binding.bindings import ANY_MEMBER, UNBOUND, Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.library import words
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts.expressions import Space
from code_context.facts.kinds import FUNCTION_KINDS, TYPE_KINDS
from code_context.languages.swift.library import CONCRETE, FINAL, ROOT_CLASSES, STANDARD, STANDARD_NAMES
from code_context.languages.swift.modules import Sight, nearest_in_sight

Foreign = v.LibraryName | v.LibraryObject

_CODING_KEYS = "CodingKeys"
_CODABLE = ("Codable", "Decodable", "Encodable")
# The static properties of these names, and of these types, hold an instance of their own type.
_SHARED = ("shared", "default", "standard", "main", "current", "general")
_PALETTES = ("Color", "Font", "UIColor", "NSColor")
# Swift's own structs neither derive from these nor conform to them.
_OBJECTIVE_C_NAME = re.compile(r"[A-Z]{3}[a-z](?!\w*(?:able|ible|Protocol)$)")
# Views and their controllers inherit these, which hold nothing of ours.
_INHERITED = words("bounds frame layer navigationItem navigationController tabBarItem traitCollection view window")
_PAIR_PARTS = {"key": 0, "offset": 0, "value": 1, "element": 1}
_RESULT_CASES = {"success": 0, "failure": 1}


def usable(r: Evaluator, unit: Unit, found: Sequence[Decl], space: Space) -> Sequence[Decl]:
    """A name that is not called means a property if there is one, and else a method."""
    if len(found) > 1:
        seen, nearest = nearest_in_sight(r, unit, found)
        found = nearest if seen < Sight.DOUBTFUL else found
    found = [each for each in found if "private" not in each.flags or each.file_id == unit.id]
    if space == Space.VALUE:
        return [each for each in found if each.kind not in FUNCTION_KINDS] or found
    return found


def added(r: Evaluator, unit: Unit, receiver: Foreign, name: str, space: Space, is_bare: bool = False) -> Binding:
    """What the project's extensions add to the receiver's type, to its known ancestors, or through a protocol."""
    type_name, own, adopted = STANDARD.plain(receiver.name), list[Namesakes](), list[Namesakes]()
    for each in (type_name, *STANDARD.ancestors(type_name)):
        blocks = types.attachments(r, unit, each)
        inside = [it for block in blocks for it in r.unit(block.file_id).children(block, name)]
        inside = [it for it in inside if _admits(r, r.parent(it), receiver)] or inside
        fitting = [it for it in inside if (is_bare or _suits(it, receiver)) and _can_stand(it, space)]
        own += b.grouped(usable(r, unit, fitting, space), structs.replace(receiver, name=each), receiver)
        for protocol in (it for block in blocks if block.bases for it in types.written_bases(r, block)):
            if isinstance(protocol, v.InstanceValue):
                adopted += (hit._replace(receiver=receiver) for hit in r.declared(unit, protocol, name, space).hits)
    hits = tuple(dict.fromkeys([*own, *adopted]))
    if not hits:
        return UNBOUND
    if space == Space.CALLED:
        return Binding(hits)
    # Without a call, `items.first` is more likely the library's property than our `first(_:)`.
    is_method = hits[0].declarations[0].kind in FUNCTION_KINDS and bool(hits[0].declarations[0].parameters)
    return Binding(values=(UNKNOWN,), doubtful=hits) if is_method else Binding(hits[:1])


def _admits(r: Evaluator, block: Decl, receiver: Foreign) -> bool:
    """False if the extension is for collections of one type of ours, and the receiver holds another."""
    wanted = v.argument(r.evaluate_at(block, block.owner), 0)
    held = v.argument(receiver, 0)
    if not isinstance(wanted, v.INSTANCES) or not isinstance(held, v.INSTANCES) or v.is_type_parameter(held):
        return True
    bounds = [wanted.declaration]
    if v.is_type_parameter(wanted):
        bounds = types.declarations_in(types.direct_bases(r, wanted.declaration))
    return all(types.is_subtype(r, held.declaration, each) for each in bounds)


def _suits(member: Decl, receiver: Foreign) -> bool:
    if member.kind == "constructor":
        return True
    return ("static" in member.flags or member.kind in TYPE_KINDS) == isinstance(receiver, v.LibraryName)


def _can_stand(member: Decl, space: Space) -> bool:
    return space != Space.TYPE or member.kind in TYPE_KINDS


def added_to_this(r: Evaluator, unit: Unit, this: Value, name: str, space: Space) -> Binding:
    bases = types.general_lineage(r, this.declaration).others if isinstance(this, v.OfType) else (this,)
    foreign = [each for each in bases if isinstance(each, v.LibraryObject)]
    if isinstance(this, v.OfType) and (made := _synthesized(r, this, foreign, name)):
        return b.to_value(made)
    found = (added(r, unit, each, name, space, is_bare=True) for each in foreign)
    return next((each for each in found if each is not UNBOUND), UNBOUND)


def _synthesized(r: Evaluator, this: v.OfType, bases: Sequence[v.LibraryObject], name: str) -> Value | None:
    own = r.parent(this.declaration) if this.declaration.kind == "variant" else this.declaration
    names = {each.name for each in bases}
    if name == "allCases" and "CaseIterable" in names:
        return v.holding("Array", v.InstanceValue(own))
    if name == "rawValue" and own.kind == "enum" and bases and bases[0].name in CONCRETE:
        return bases[0]
    if name == _CODING_KEYS and not names.isdisjoint(_CODABLE):
        return v.LibraryName(name, (v.InstanceValue(own),))
    return None


def is_its_own_coding_key(r: Evaluator, member: Decl) -> bool:
    """Whether it is a stored property of a `Codable` type whose keys the compiler writes."""
    holder = types.holder_of(r, member)
    if holder is None or member.kind != "field" or "static" in member.flags:
        return False
    bases = types.lineage(r, v.InstanceValue(holder)).others
    if not any(isinstance(each, v.LibraryObject) and each.name in _CODABLE for each in bases):
        return False
    return not r.declared(r.unit(holder.file_id), v.TypeValue(holder), _CODING_KEYS, Space.TYPE).hits


def of_library(r: Evaluator, unit: Unit, receiver: Foreign, name: str, space: Space) -> Binding:
    if isinstance(receiver, v.LibraryName) and isinstance(holder := receiver.source, v.LibraryName):
        is_instance = receiver.name in _SHARED or (holder.name in _PALETTES and receiver.name[:1].islower())
        if is_instance and holder.name[:1].isupper() and not holder.arguments:
            receiver = v.LibraryObject(holder.name)
    is_type = isinstance(receiver, v.LibraryName) and receiver.name[:1].isupper()
    if isinstance(receiver, v.LibraryName) and not is_type:
        # A property, whose type we do not know. One that is named bare may be inherited from a generic class.
        if (receiver.source is UNKNOWN and receiver.name not in _INHERITED) or not STANDARD.keeps_out(receiver):
            return ANY_MEMBER
    elif receiver.name in STANDARD.any_types:
        return ANY_MEMBER
    elif (found := added(r, unit, receiver, name, space)) is not UNBOUND:
        return found
    elif (known := _known(r, unit, receiver, name, space)) is not None:
        return known
    # With `@dynamicMemberLookup`, a generic type has the properties of what it holds.
    may_pass_on = space == Space.VALUE and not is_type and not STANDARD.ancestors(receiver.name)
    held = (each for each in v.argument(receiver, 0).options if may_pass_on and isinstance(each, v.INSTANCES))
    passed_on = tuple(hit for each in held for hit in r.declared(unit, each, name, space).hits)
    return Binding(values=(v.library_member(receiver, name),), doubtful=passed_on, open=b.EXTENSIONS)


def may_extend(r: Evaluator, receiver: Value, member: Decl) -> bool:
    """False if the member is added to a library's type that the receiver certainly does not have."""
    block = r.parent(member)
    owners = types.owners_of(r, block) if block.kind == "extension" else []
    foreign = [each for each in owners if isinstance(each, str)]
    return not foreign or any(_may_be_of(receiver, each) for each in foreign)


def _may_be_of(receiver: Value, owner: str) -> bool:
    name = STANDARD.plain(receiver.name) if isinstance(receiver, v.LibraryName | v.LibraryObject) else ""
    if name in (owner, *STANDARD.ancestors(owner)) or owner in STANDARD.ancestors(name):
        return True
    if owner in FINAL:
        if isinstance(receiver, v.OfType):
            return receiver.declaration.kind in ("interface", "type_parameter", "type")
        return name not in STANDARD_NAMES or name in STANDARD.any_types
    return not (_OBJECTIVE_C_NAME.match(owner) and (name in FINAL or name in ROOT_CLASSES))


def _known(r: Evaluator, unit: Unit, receiver: Foreign, name: str, space: Space) -> Binding | None:
    """The members through which our values come out of standard types."""
    held = v.argument(receiver, 0)
    if receiver.name == "Result" and name in _RESULT_CASES and space == Space.VALUE:
        return b.to_value(v.holding("tuple", v.argument(receiver, _RESULT_CASES[name])))
    if receiver.name == _CODING_KEYS and isinstance(held, v.InstanceValue):  # Its cases are named as the properties.
        return Binding(r.declared(unit, held, name, Space.VALUE).hits)
    if not isinstance(receiver, v.LibraryObject):
        return None
    if receiver.name == "tuple":
        part = v.argument(receiver, _PAIR_PARTS[name]) if name in _PAIR_PARTS else UNKNOWN
        # A closure's first parameter may have been taken for the whole tuple.
        return Binding(values=(part,), open=b.MEMBERS)
    if space != Space.VALUE or not receiver.arguments:
        return None
    if receiver.name in STANDARD.pointers:
        if name == "wrappedValue":
            return b.to_value(held)
        found = members.member(r, unit, held, name, space, hops=1)
        wrapped = v.holding(receiver.name, members.value_of(r, found))
        return found._replace(hits=tuple(hit._replace(gives=wrapped) for hit in found.hits))
    if name in ("first", "last") and STANDARD.ancestors(receiver.name):
        return b.to_value(containers.element(r, unit, receiver))
    if receiver.name == "Dictionary" and name in ("keys", "values"):
        return b.to_value(v.holding("Array", v.argument(receiver, 0 if name == "keys" else 1)))
    if name == "lazy" or (receiver.name, name) == ("Task", "value"):
        return b.to_value(receiver if name == "lazy" else held)
    return None
