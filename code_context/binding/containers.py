"""Reach into collections, optionals, futures and pointers."""

from code_context.binding import types
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr


def apply(r: Evaluator, unit: Unit, value: Value, arguments: tuple[Expr, ...]) -> Value:
    """`value[arguments]`: type arguments or a subscript, as only the value can tell."""
    if isinstance(value, v.TypeValue | v.FunctionValue) and not arguments:
        return UNKNOWN
    is_field = isinstance(value, v.LibraryName) and isinstance(value.source, v.LibraryObject)
    is_subscript = is_field and r.rules(unit).library.records_indexes
    if isinstance(value, v.TypeValue | v.FunctionValue | v.LibraryName) and arguments and not is_subscript:
        # A built-in container is also written around values, which are then its arguments as they are.
        return v.with_arguments(value, [types.instance_of(r, unit, r.evaluate(unit, each)) for each in arguments])
    if arguments and unit.rows[arguments[0]] == e.LiteralOf("slice"):
        return value
    return item(r, unit, value)


def item(r: Evaluator, unit: Unit, value: Value) -> Value:
    library = r.rules(unit).library
    if isinstance(value, v.Alternatives):
        return v.union([item(r, unit, each) for each in value.values])
    if isinstance(value, v.INSTANCES):
        for name in library.subscripts:
            if (found := r.call_member(unit, value, name)) is not None:
                return found
        base = _library_base(r, value)
        value = value if base is UNKNOWN and library.indexes_pointers else base
    if not isinstance(value, v.LibraryObject) or not value.arguments:
        return value if library.indexes_pointers else UNKNOWN
    if value.name in library.pointers:
        return item(r, unit, value.arguments[0])
    if value.name.lower() == "tuple":
        return v.union(value.arguments)
    if is_map(value):
        return value.arguments[1]
    return value.arguments[0] if len(value.arguments) == 1 or library.content_comes_first else UNKNOWN


def is_map(value: v.LibraryObject) -> bool:
    return len(value.arguments) > 1 and value.name.lower().endswith(("map", "dict", "mapping", "dictionary", "record"))


def element(r: Evaluator, unit: Unit, value: Value) -> Value:
    """What iterating over `value` yields."""
    library = r.rules(unit).library
    for name in library.iterators:
        if isinstance(value, v.INSTANCES) and (found := r.call_member(unit, value, name)) is not None:
            value = found
    if isinstance(value, v.Alternatives):
        return v.union([_library_element(r, unit, each) for each in value.values])
    return _library_element(r, unit, value)


def _library_element(r: Evaluator, unit: Unit, value: Value) -> Value:
    library = r.rules(unit).library
    if isinstance(value, v.INSTANCES):
        value = _library_base(r, value)
    if not isinstance(value, v.LibraryObject):
        return UNKNOWN
    if is_map(value):
        return v.holding("tuple", *value.arguments[:2]) if library.maps_yield_pairs else value.arguments[0]
    return element(r, unit, v.argument(value, 0)) if value.name in library.pointers else item(r, unit, value)


def part(r: Evaluator, unit: Unit, value: Value, position: int) -> Value:
    """One part of a tuple, or of what is taken apart like one."""
    if isinstance(value, v.InstanceValue | v.This | v.TypeValue) and position < len(value.declaration.parameters):
        taken = r.evaluate_at(value.declaration, value.declaration.parameters[position])
        return v.substitute(taken, types.arguments_of(r, value))
    if isinstance(value, v.LibraryObject):
        if value.name.lower() in ("tuple", "pair"):
            return v.argument(value, position)
        if value.name in r.rules(unit).library.pointers:
            return part(r, unit, v.argument(value, 0), position)
    return value if value == v.OPAQUE else element(r, unit, value)


def awaited(r: Evaluator, unit: Unit, value: Value) -> Value:
    """An `async` function is taken to return its result, so most values are their own."""
    future = _library_base(r, value) if isinstance(value, v.INSTANCES) else value
    is_future = isinstance(future, v.LibraryObject) and future.name in r.rules(unit).library.futures
    return v.argument(future, -1) if is_future else value


def unwrapped(r: Evaluator, unit: Unit, value: Value) -> Value:
    is_optional = isinstance(value, v.LibraryObject) and value.name in r.rules(unit).library.optionals
    return v.argument(value, 0) if is_optional else value


def pointee(r: Evaluator, unit: Unit, value: Value) -> Value:
    """Plain pointers are their targets already. A library's generic type is a smart pointer or an iterator."""
    library = r.rules(unit).library
    if isinstance(value, v.InstanceValue):
        # It may be a plain pointer to such an object, so its own members stay within reach.
        targets = (r.call_member(unit, value, name) for name in library.indirections)
        return v.union([*(each for each in targets if each is not None), value])
    is_pointer = isinstance(value, v.LibraryObject) and value.arguments and value.name not in library.collections
    return element(r, unit, value) if is_pointer else value


def _library_base(r: Evaluator, value: v.OfType) -> Value:
    if not r.rules(value.declaration).library.inherits_content and not v.is_type_parameter(value):
        return UNKNOWN
    others = types.lineage(r, value).others
    return next((each for each in others if isinstance(each, v.LibraryObject) and each.arguments), UNKNOWN)
