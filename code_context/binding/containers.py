"""Reach into collections, optionals, futures and pointers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from code_context.binding import calls, types
from code_context.binding import values as v
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import facts as f

if TYPE_CHECKING:
    from code_context.binding.resolver import Resolver
    from code_context.binding.units import Unit

_INSTANCES = (v.INSTANCE, v.SELF)


def apply(r: Resolver, unit: Unit, value: Value, arguments: int) -> Value:
    """`value[arguments]`: type arguments or a subscript, as only the value can tell."""
    if value.tag in (v.TYPE, v.FUNCTION) or (value.tag == v.FOREIGN and value.receiver.tag != v.OBJECT and arguments):
        if not arguments:
            return UNKNOWN
        # A built-in container is also written around values, which are then its arguments as they are.
        given = [r.evaluate(unit, each) for each in unit.items(arguments)]
        return v.make(value.tag, value.what, [types.instance_of(r, unit, each) for each in given], value.bound)
    keys = unit.items(arguments)
    operation, name, _ = unit.row(keys[0] if keys else 0)
    if operation == f.LITERAL and unit.names[name] == "slice":
        return value
    return item(r, unit, value)


def item(r: Resolver, unit: Unit, value: Value) -> Value:
    library = r.rules(unit).library
    if value.tag in _INSTANCES:
        for name in library.subscripts:
            if (found := calls.call_member(r, unit, value, name)) is not None:
                return found
        base = _library_base(r, value)
        value = base if base.tag or not library.indexes_pointers else value
    if value.tag != v.OBJECT or not value.arguments:
        return value if library.indexes_pointers else UNKNOWN
    if value.what in library.pointers:
        return item(r, unit, value.arguments[0])
    if value.what.lower() == "tuple":
        return v.union(each for each in value.arguments if each.tag or len(value.arguments) != 2)
    return value.argument(1 if is_map(value) else 0)


def is_map(value: Value) -> bool:
    return len(value.arguments) > 1 and value.what.lower().endswith(("map", "dict", "mapping", "dictionary", "record"))


def element(r: Resolver, unit: Unit, value: Value) -> Value:
    """What iterating over `value` yields."""
    library = r.rules(unit).library
    for name in library.iterators:
        if value.tag in _INSTANCES and (found := calls.call_member(r, unit, value, name)) is not None:
            value = found
    if value.tag in _INSTANCES:
        value = _library_base(r, value)
    if value.tag != v.OBJECT:
        return UNKNOWN
    if is_map(value):
        return v.make(v.OBJECT, "tuple", value.arguments[:2]) if library.maps_yield_pairs else value.arguments[0]
    return element(r, unit, value.argument(0)) if value.what in library.pointers else item(r, unit, value)


def part(r: Resolver, unit: Unit, value: Value, position: int) -> Value:
    """One part of a tuple, or of what is taken apart like one."""
    if value.tag in (v.INSTANCE, v.SELF, v.TYPE) and position < len(value.what.parameters):
        return v.substitute(r.evaluate_at(value.what, value.what.parameters[position]), types.arguments_of(r, value))
    if value.tag == v.OBJECT and value.what.lower() in ("tuple", "pair"):
        return value.argument(position)
    if value.tag == v.OBJECT and value.what in r.rules(unit).library.pointers:
        return part(r, unit, value.argument(0), position)
    return value if value == v.OPAQUE else element(r, unit, value)


def awaited(r: Resolver, unit: Unit, value: Value) -> Value:
    """An `async` function is taken to return its result, so most values are their own."""
    futures = r.rules(unit).library.futures
    if value.tag in _INSTANCES and (base := _library_base(r, value)).what in futures:
        return base.argument(-1)
    return value.argument(-1) if value.tag == v.OBJECT and value.what in futures else value


def unwrapped(r: Resolver, unit: Unit, value: Value) -> Value:
    if value.tag == v.OBJECT and value.what in r.rules(unit).library.optionals:
        return value.argument(0)
    return value


def pointee(r: Resolver, unit: Unit, value: Value) -> Value:
    """Plain pointers are their targets already. A library's generic type is a smart pointer or an iterator."""
    if value.tag == v.OBJECT and value.arguments:
        return element(r, unit, value)
    return value


def _library_base(r: Resolver, value: Value) -> Value:
    return next((each for each in types.lineage(r, value).others if each.tag == v.OBJECT and each.arguments), UNKNOWN)
