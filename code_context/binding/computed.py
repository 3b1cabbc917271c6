"""Types that are computed from others, as libraries' declarations are full of: `Props[Tag]`, and `infer`.

An alias is evaluated once, before its arguments are known. What depends on them waits as a `Pending` value, which
substitution passes through, and is settled when its members or its signature are wanted. Only a wide resolver
does this.
"""

from code_context.binding import calls, members, types
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Given, Value
from code_context.facts import expressions as e

_MOST_PARAMETERS = 4


def indexed(r: Evaluator, unit: Unit, row: e.Indexed, otherwise: Value) -> Value:
    """`otherwise` is what it gives if its key is a number, or a type that names no one member."""
    if not r.is_wide:
        return otherwise
    pending = v.Pending((r.evaluate(unit, row.holder), r.evaluate(unit, row.key)))
    return v.union((otherwise, settled(r, unit, pending)))


def matched(r: Evaluator, unit: Unit, row: e.Matched) -> Value:
    parameter = unit.declarations[row.position]
    if not r.is_wide:
        return v.InstanceValue(parameter)
    return settled(r, unit, v.Pending((r.evaluate(unit, row.actual), r.evaluate(unit, row.pattern)), parameter))


def settled(r: Evaluator, unit: Unit, value: Value) -> Value:
    """What a value is, as far as that no longer depends on a type parameter."""
    if isinstance(value, v.Alternatives) and any(isinstance(each, v.Pending) for each in value.values):
        return v.union([settled(r, unit, each) for each in value.values])
    if not isinstance(value, v.Pending):
        return value
    first, second = (settled(r, unit, each) for each in value.arguments)
    deciding = second if value.parameter is None else first
    if any(isinstance(each, v.Pending) or v.is_type_parameter(each) for each in deciding.options):
        return value
    if value.parameter is None:
        keys = [each.text for each in second.options if isinstance(each, v.SpeltText)]
        return (
            v.union([members.value_of(r, members.member(r, unit, first, key, e.Space.VALUE)) for key in keys])
            if keys
            else v.NULL
        )
    return r.once((value.parameter, first, second), UNKNOWN, _inferred, r, unit, value.parameter, second, first)


def _inferred(r: Evaluator, unit: Unit, parameter: Decl, pattern: Value, actual: Value) -> Value:
    """NULL if the pattern does not match, since the other branch then holds."""
    given = Given()
    for wanted in pattern.options:
        for each in actual.options:
            if not isinstance(wanted, v.FunctionValue):
                types.unify(r, wanted, each, given)
            elif isinstance(each, (v.FunctionValue, *v.INSTANCES)):
                for position in range(min(len(wanted.overloads[0].parameters), _MOST_PARAMETERS)):
                    expected, found = (calls.parameter(r, unit, it, position) for it in (wanted, each))
                    types.unify(r, expected, found, given)
                types.unify(r, calls.call(r, unit, wanted), calls.call(r, unit, each), given)
    return given.get(parameter, UNKNOWN if UNKNOWN in actual.options else v.NULL)
