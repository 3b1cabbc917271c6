"""What the label of a named argument means. It is a field if its parameter is `this.name`, or passes it on to one."""

from code_context.binding import bindings as b
from code_context.binding import calls, members, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space


def label(r: Evaluator, unit: Unit, row: e.Keyword) -> Binding:
    """Its value is the type that the parameter expects."""
    callee = calls.applied(r, unit, row.callee, r.bind(unit, row.callee, True))
    return b.merged(_of_callee(r, unit, each, row.name) for each in callee.options)


def _of_callee(r: Evaluator, unit: Unit, callee: Value, name: str) -> Binding:
    if isinstance(callee, v.TYPES):
        callee = members.value_of(r, Binding(calls.constructors_of(r, unit, types.instance_of(r, unit, callee))))
    elif isinstance(callee, v.INSTANCES):
        callee = members.value_of(r, r.declared(unit, callee, "call", Space.CALLED))
    if isinstance(callee, v.LibraryName) and callee.is_standard:
        return b.to_value(v.library_member(callee, name))
    if not isinstance(callee, v.FunctionValue) or name not in (function := callee.overloads[0]).labels:
        return Binding(open=b.FIELDS)
    home, parameter, given = r.unit(function.file_id), _parameter(function, name), dict(callee.bound)
    if isinstance(home.rows[parameter], e.Member | e.Keyword):
        found = r.bind(home, parameter)
        value = v.substitute(members.value_of(r, found), given)
        return found._replace(hits=tuple(hit._replace(gives=value) for hit in found.hits), receivers=())
    return Binding(values=(v.substitute(r.evaluate(home, parameter), given),), is_parameter=True)


def _parameter(function: Decl, name: str) -> Expr:
    return function.parameters[function.labels.index(name) - len(function.labels)]


def has_public_label(r: Evaluator, field: Decl) -> bool:
    """The label of `{this._size}` is `size`."""
    if field.kind != "field" or not field.name.startswith("_"):
        return False
    unit, name = r.unit(field.file_id), field.name[1:]
    constructors = (it for it in unit.all_children(r.parent(field)) if it.kind == "constructor" and name in it.labels)
    rows = (unit.rows[_parameter(each, name)] for each in constructors)
    return any(isinstance(row, e.Member) and row.name == field.name for row in rows)
