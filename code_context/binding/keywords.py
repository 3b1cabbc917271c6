"""What the label of a named argument means: a parameter, or a field that the call sets."""

from code_context.binding import bindings as b
from code_context.binding import calls, members, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.facts.kinds import VARIABLE_KINDS

_ANY_FIELD = Binding(open=b.FIELDS)
_PARAMETER = Binding(is_parameter=True)


def keyword(r: Evaluator, unit: Unit, row: e.Keyword) -> Binding:
    callee = calls.applied(r, unit, row.callee, r.bind(unit, row.callee, True))
    found = b.merged(_of_callee(r, unit, each, row) for each in callee.options)
    # If the callee is only inferred, another of its name would still be a function, which sets no field.
    is_function = all(each is UNKNOWN or isinstance(each, v.FunctionValue) for each in callee.options)
    return _PARAMETER if found.is_parameter and is_function else found


def expected(r: Evaluator, unit: Unit, row: e.Keyword) -> Value:
    """The type of what a label names."""
    callee = calls.applied(r, unit, row.callee, r.bind(unit, row.callee, True))
    if isinstance(callee, v.TypeValue):
        callee = members.value_of(r, Binding(calls.constructors_of(r, unit, types.instance_of(r, unit, callee))))
    options = []
    for function in (each for each in callee.options if isinstance(each, v.FunctionValue)):
        for each in function.overloads:
            # A receiver may come first, and has no label.
            parameters = dict(zip(reversed(each.labels), reversed(each.parameters), strict=False))
            if row.name in parameters:
                options.append(v.substitute(r.evaluate_at(each, parameters[row.name]), dict(function.bound)))
    return v.union(options) if options else UNKNOWN


def _of_callee(r: Evaluator, unit: Unit, callee: Value, row: e.Keyword) -> Binding:
    for customs in r.customs(unit):
        if (customary := customs.keyword(r, unit, callee, row)) is not None:
            return customary
    name = row.name
    if isinstance(callee, v.FunctionValue):
        return _PARAMETER if any(name in each.labels for each in callee.overloads) else _ANY_FIELD
    if isinstance(callee, v.LibraryName):
        if isinstance(callee.source, v.INSTANCES):  # A generated method, such as one that copies its receiver.
            return _of_constructor(r, unit, callee.source, name)
        if callee.is_standard and callee.name not in r.rules(unit).library.field_setters:
            return b.to_value(v.library_member(callee, name))
        if callee.is_standard and isinstance(subject := r.evaluate(unit, row.subject), v.OfType):
            callee = v.type_of(subject)  # It copies its first argument, or calls it.
    made = types.instance_of(r, unit, callee) if isinstance(callee, (*v.TYPES, v.Super)) else UNKNOWN
    return _of_constructor(r, unit, made, name) if isinstance(made, v.OfType) else _ANY_FIELD


def _of_constructor(r: Evaluator, unit: Unit, made: v.OfType, name: str) -> Binding:
    constructors = Binding(calls.constructors_of(r, unit, made)).declarations
    found = members.declared(r, unit, made, name, Space.VALUE)._replace(receivers=())
    fields = [each for each in found.declarations if each.kind in VARIABLE_KINDS or each.kind == "property"]
    # A subtype's own constructor may take a parameter that is named as an inherited field.
    holders = {r.parent(each) for each in constructors}
    if any("promoted" in each.flags and (not holders or r.parent(each) in holders) for each in fields):
        # Another constructor may have a plain parameter of that name.
        return found.doubted() if sum(name in each.labels for each in constructors) > 1 else found
    if any(name in each.labels for each in constructors):
        return _PARAMETER
    if not fields:
        return _ANY_FIELD
    # With no constructor in sight, a declared field is what a generated one takes. Any other may pass it anywhere.
    is_generated = not constructors and any("assigned" not in each.flags for each in fields)
    return found if is_generated else found.doubted()
