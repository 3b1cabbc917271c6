"""What a parameter without a type is seen to be given. Any other value may be passed too, so this rules nothing out."""

from collections.abc import Iterator

from code_context.binding import calls
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e

# Each caller's own parameters lead to further callers, so a few must speak for all.
_MOST_FILES = 25
_MOST_CALLS = 40
_MOST_HEIRS = 25


def received(r: Evaluator, unit: Unit, row: e.Received) -> Value:
    function = unit.declarations[row.scope]
    if r.sources_of(unit.id).is_installed:
        return UNKNOWN
    with r.within(unit.id):
        given = [(call, each) for call in _calls_named_as(r, function) if (each := _argument(call, row))]
    for call, argument in given[:_MOST_CALLS]:
        if _runs(r, call, function) and _holds_ours(value := r.evaluate_at(call, argument)):
            return v.or_anything(value)
    return UNKNOWN


def _calls_named_as(r: Evaluator, function: Decl) -> Iterator[Decl]:
    """A constructor is called by the name of its type, or of one that inherits it."""
    rules = r.rules(function)
    is_constructor = function.name == rules.constructor
    names = [r.parent(function).name if is_constructor else function.name]
    for name in names:  # It grows.
        if len(r.files_listing("passed", name, rules.family)) <= _MOST_FILES:
            yield from r.listed("passed", name, rules.family)
        if is_constructor and len(names) + len(r.files_listing("heir", name, rules.family)) <= _MOST_HEIRS:
            names += {each.name: None for each in r.listed("heir", name, rules.family) if each.name not in names}


def _argument(call: Decl, row: e.Received) -> e.Expr:
    """A listed call has its arguments for `parameters`, of which the last are those with `labels`."""
    placed = len(call.parameters) - len(call.labels)
    if row.label:
        return call.parameters[placed + call.labels.index(row.label)] if row.label in call.labels else e.UNKNOWN
    return call.parameters[row.position] if row.position < placed else e.UNKNOWN


def _runs(r: Evaluator, call: Decl, function: Decl) -> bool:
    unit = r.unit(call.file_id)
    is_made = isinstance(unit.rows[call.value], e.New)
    return function in (calls.constructors(r, unit, call.value) if is_made else r.bind(unit, call.value)).declarations


def _holds_ours(value: Value) -> bool:
    return isinstance(value, v.OfType) or any(map(_holds_ours, v.written_inside(value)))
