"""What a call means in Kotlin, where it passes over whatever has its name but cannot take its arguments."""

from typing import NamedTuple

from code_context.binding import bindings as b
from code_context.binding import members, overloads
from code_context.binding import values as v
from code_context.binding.bindings import Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.facts.kinds import FUNCTION_KINDS

_VARIABLES = ("property", "field", "variable", "constant")


class _Argument(NamedTuple):
    label: str  # Empty if it has none.
    value: Value


def meant(r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
    """`named` has the functions and types of the callee's name, and no properties."""
    callee = unit.rows[call.callee]
    if isinstance(callee, e.Either) and isinstance(unit.rows[callee.options[0]], e.ValueOf):
        local, name = callee.options
        as_local = Binding(values=(r.evaluate(unit, local),), is_parameter=True)
        named = _variable_or_function(r, unit, call, as_local, r.bind(unit, name, True))
    elif not any(
        each.kind == "method" and {"receiver", "static"}.isdisjoint(each.flags) for each in named.declarations
    ):
        as_value = r.bind(unit, call.callee)
        if as_value.hits and all(each.kind in _VARIABLES for each in as_value.declarations):
            named = _variable_or_function(r, unit, call, as_value, named)
    return _fitting(r, unit, call, _past_receivers(r, unit, call, named))


def _past_receivers(r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
    """A bare name belongs to the innermost receiver that has a function for these arguments."""
    found, row = named, unit.rows[call.callee]
    while isinstance(row, e.Within) and call.arguments is not None and _is_misfit(r, unit, call, found):
        found, row = r.bind(unit, row.fallback, True), unit.rows[row.fallback]
    return found if found.hits and found is not named and not _is_misfit(r, unit, call, found) else named


def _is_misfit(r: Evaluator, unit: Unit, call: e.CallOf, found: Binding) -> bool:
    if not found.hits or any(each.kind not in FUNCTION_KINDS for each in found.declarations):
        return False
    passed = _arguments(r, unit, call)
    return not any(
        overloads.takes(each, len(passed) + (1 if "receiver" in each.flags else 0))
        and _accepts(r, unit, each, hit, passed)
        for hit in found.hits
        for each in hit.declarations
    )


def _variable_or_function(r: Evaluator, unit: Unit, call: e.CallOf, variable: Binding, functions: Binding) -> Binding:
    if call.arguments is None:  # A reference such as `Order::total`.
        return variable
    if not functions.hits or not set(functions.declarations).isdisjoint(variable.declarations):
        return b.merged((variable, Binding(doubtful=functions.doubtful)))
    verdicts = {_can_be_called(r, unit, call, each) for each in members.value_of(r, variable).options}
    if verdicts == {False}:
        return functions
    if True in verdicts:
        return variable
    # Nothing is known of what it holds. Few variables hold functions, but a lambda's parameter may.
    return b.merged((variable, functions.doubted()) if variable.is_parameter else (functions, variable.doubted()))


def _can_be_called(r: Evaluator, unit: Unit, call: e.CallOf, value: Value) -> bool | None:
    """None if that is not known."""
    library = r.rules(unit).library
    if isinstance(value, v.FunctionValue):
        signature, passed = value.overloads[0], _arguments(r, unit, call)
        extra = len(passed) - len(signature.parameters)  # Its receiver may be given as the first argument.
        last = r.evaluate_at(signature, signature.parameters[-1]) if signature.parameters else UNKNOWN
        return extra <= (1 if signature.owner else 0) and not (passed and _clashes(r, unit, last, passed[-1].value))
    if isinstance(value, v.INSTANCES):
        return True if r.declared(unit, value, library.call_method, Space.CALLED).hits else None
    if isinstance(value, v.LibraryObject):
        name = library.plain(value.name)
        return False if library.is_known(name) or name in library.top_types else None
    return None


def _arguments(r: Evaluator, unit: Unit, call: e.CallOf) -> list[_Argument]:
    found = []
    for each in e.passed(call.arguments):
        row = unit.rows[each]
        label, value = (row.name, row.subject) if isinstance(row, e.Keyword) else ("", each)
        found.append(_Argument(label, r.evaluate(unit, value)))
    return found


def _fitting(r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
    """Without the overloads that named arguments, or a lambda after the brackets, rule out."""
    functions = named.declarations
    if len(functions) < 2 or any(each.kind not in FUNCTION_KINDS for each in functions):
        return named
    passed = _arguments(r, unit, call)
    hits = [
        hit._replace(declarations=kept)
        for hit in named.hits
        if (kept := tuple(each for each in hit.declarations if _accepts(r, unit, each, hit, passed)))
    ]
    return named._replace(hits=tuple(hits)) if hits else named


def _accepts(r: Evaluator, unit: Unit, function: Decl, hit: Namesakes, passed: list[_Argument]) -> bool:
    if not function.labels:  # It takes nothing, or it is Java's.
        return not any(each.label for each in passed)
    given = members.environment(r, function, hit)
    declared = [v.substitute(r.evaluate_at(function, each), given) for each in function.parameters]
    expected = dict(zip(function.labels, declared[-len(function.labels) :], strict=False))
    for position, (label, value) in enumerate(passed):
        if label and label not in expected:
            return False
        places = [label] if label else list(function.labels[position : position + 1])
        if not label and position == len(passed) - 1 and isinstance(value, v.FunctionValue):
            places.append(function.labels[-1])
        # Which parameter gathers arguments is not recorded, so only the first has a certain place.
        is_placed = "variadic" not in function.flags or (position == 0 and not label and not _is_array(value))
        if is_placed and all(_clashes(r, unit, expected.get(each, UNKNOWN), value) for each in places):
            return False
    return True


def _is_array(value: Value) -> bool:
    return isinstance(value, v.LibraryObject) and value.name.lower().endswith("array")


def _clashes(r: Evaluator, unit: Unit, expected: Value, passed: Value) -> bool:
    library = r.rules(unit).library
    if isinstance(passed, v.Alternatives):
        return all(_clashes(r, unit, expected, each) for each in passed.values)
    if isinstance(passed, v.FunctionValue) and isinstance(expected, v.LibraryObject):
        return library.is_known(library.plain(expected.name))
    if isinstance(expected, v.FunctionValue) and isinstance(passed, v.LibraryObject):
        return library.is_known(library.plain(passed.name))
    is_enum = isinstance(passed, v.INSTANCES) and passed.declaration.kind == "enum"
    if is_enum and isinstance(expected, v.LibraryObject) and expected.name in ("Iterable", "Collection", "List", "Set"):
        return True
    return overloads.cost_of_passing(r, library, expected, passed) == overloads.MISMATCH
