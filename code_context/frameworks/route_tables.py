"""Routes that a loop declares from a table, as in `table.forEach(row => app.use(row.path, row.router))`."""

from collections.abc import Container, Iterator

from msgspec.structs import replace

from code_context.facts.sketch import CallTerm, GroupTerm, Labelled, NameTerm, Sketch

_MOST_LOOPS = 10


def unrolled(sketch: Sketch, names: Container[str]) -> dict[CallTerm, list[CallTerm]]:
    """For each such call of one of these names, the call that it makes of each row."""
    loops = [(call, columns) for call in sketch.calls if call.name in names and (columns := _columns(call))]
    found = {call: list(_calls(sketch, call, columns)) for call, columns in loops[:_MOST_LOOPS]}
    return {call: calls for call, calls in found.items() if calls}


def _columns(call: CallTerm) -> list[str]:
    """Its arguments' names, if they are all members of one variable."""
    members = [it.value for it in call.arguments if isinstance(it.value, NameTerm)]
    owners = {it.owner.text if isinstance(it.owner, NameTerm) else "" for it in members}
    is_row = len(members) == len(call.arguments) > 1 and len(owners) == 1 and "" not in owners
    return [it.text for it in members] if is_row else []


def _calls(sketch: Sketch, call: CallTerm, columns: list[str]) -> Iterator[CallTerm]:
    tables = (it.value for it in sketch.assignments if isinstance(it.value, GroupTerm))
    for row in (it.value for table in tables for it in table.items if isinstance(it.value, GroupTerm)):
        cells = {each.label: each.value for each in row.items}
        if cells.keys() >= set(columns):
            yield replace(call, arguments=[Labelled(cells[each]) for each in columns])
