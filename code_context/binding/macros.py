"""A name that is passed to a macro may end up after a dot, and is then a field's, whatever else it means."""

from code_context.binding import bindings as b
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Unit
from code_context.facts import expressions as e


def argument(r: Evaluator, unit: Unit, row: e.MacroArgument) -> Binding:
    named = r.bind(unit, row.named) if row.named else Binding(is_parameter=True)
    return named.opened(b.FIELDS) if _may_name_a_field(r, unit, row) else named


def _may_name_a_field(r: Evaluator, unit: Unit, row: e.MacroArgument) -> bool:
    callee = r.bind(unit, row.callee)
    found = [each for hit in (*callee.hits, *callee.doubtful) for each in hit.declarations]
    if not found:
        name = unit.rows[row.callee]
        return isinstance(name, e.Name) and name.name.endswith(r.rules(unit).library.field_macros)
    return any(
        r.bind(r.unit(each.file_id), each.parameters[row.position]).open
        for each in found
        if each.kind == "macro" and row.position < len(each.parameters)
    )
