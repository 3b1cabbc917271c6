"""What one file uses and imports."""

from collections import Counter
from collections.abc import Container

from code_context.binding import calls, relatives
from code_context.binding.bindings import Binding
from code_context.binding.paths import shared_length
from code_context.binding.resolver import Resolver
from code_context.binding.results import Certainty, ImportLink, Link, owner_id
from code_context.binding.units import Unit
from code_context.binding.verdicts import Sought
from code_context.facts.declarations import FILE
from code_context.facts.packed import decode_uses
from code_context.facts.uses import ImportTiming, Use
from code_context.store.index import SymbolRow

_LISTED_CANDIDATES = 8


def links(r: Resolver, file_id: int, lines: Container[int] | None) -> list[Link]:
    unit = r.unit(file_id)
    found = (_link(r, unit, name, use) for name, use in _uses(r, file_id) if lines is None or use.line in lines)
    return [each for each in found if each]


def _link(r: Resolver, unit: Unit, name: str, use: Use) -> Link | None:
    binding = r.bind(unit, use.expression)
    certainty: Certainty = "resolved"
    targets = _bound_ids(r, unit, use)
    count = len(targets)
    if not targets:
        certainty = "possible"
        targets = [it.symbol_id for hit in binding.doubtful for it in hit.declarations if it.symbol_id]
        count = len(targets)
    if not targets and not binding.hits and (binding.open or binding.receivers) and use.kind != "key":
        targets, count = _candidates(r, unit, name, use, binding)
    owner = owner_id(unit.id, use)
    shown = tuple(targets[:_LISTED_CANDIDATES] if certainty == "possible" else targets)
    return Link(use.line, use.column, name, use.kind, certainty, owner, shown, count) if shown else None


def _candidates(r: Resolver, unit: Unit, name: str, use: Use, binding: Binding) -> tuple[list[int], int]:
    """The nearest namesakes that fit, and how many there may be. Those far down the list are not judged."""
    symbols = r.once((unit, name, "namesakes"), list[SymbolRow](), _namesakes, r, unit, name)
    nearest = [relatives.declaration_of(r, each.id) for each in symbols[: 2 * _LISTED_CANDIDATES]]
    targets = [Sought(r, each) for each in nearest if each]
    # An unknown receiver can be a module, but so seldom that a walk should not follow it there.
    targets = [
        each
        for each in targets
        if each.holder or each.declaration.parent != FILE or "top level" in binding.open or not binding.open
    ]
    fitting = [
        each.declaration.symbol_id
        for each in targets
        if each.may_be_meant(unit, use, binding) and not each.is_misfit(unit, use)
    ]
    return fitting, len(fitting) + len(symbols) - len(nearest)


def _namesakes(r: Resolver, unit: Unit, name: str) -> list[SymbolRow]:
    files, here, is_test = r.sources.files, unit.path.split("/"), unit.file.role == "test"
    symbols = [it for it in r.sources.symbols_named(name) if r.family(it.file_id) == r.family(unit.id)]
    return sorted(
        (it for it in symbols if is_test or files[it.file_id].role != "test"),
        key=lambda it: (-shared_length(here, (path := files[it.file_id].path).split("/")), path, it.line),
    )


def _uses(r: Resolver, file_id: int) -> list[tuple[str, Use]]:
    rows = r.sources.uses_in(file_id)
    found = [(key.partition(":")[0], use) for key, data in rows for use in decode_uses(data)]
    return sorted(found, key=lambda each: (each[1].line, each[1].column))


def _bound_ids(r: Resolver, unit: Unit, use: Use) -> list[int]:
    """A definition is named rather than its prototype. `super(...)` names nothing but a constructor."""
    found = r.bind(unit, use.expression).declarations or calls.constructors(r, unit, use.expression).declarations
    if found and all("bodiless" in each.flags for each in found):
        found = [it for it in relatives.counterparts(r, found[0]) if "bodiless" not in it.flags] or found
    if len(found) == 2 and found[0].kind == found[1].kind == "property" and found[0].parent == found[1].parent:
        getter, setter = found
        found = [setter if use.kind == "write" else getter]
    defined = [each for each in found if "bodiless" not in each.flags] or found
    return list(dict.fromkeys(each.symbol_id for each in defined if each.symbol_id))


def edges(r: Resolver, file_id: int) -> dict[int, dict[int, int]]:
    unit = r.unit(file_id)
    found: dict[int, Counter[int]] = {}
    for _, use in _uses(r, file_id):
        if (owner := owner_id(file_id, use)) and (ids := [it for it in _bound_ids(r, unit, use) if it != owner]):
            found.setdefault(owner, Counter()).update(ids)
    return {owner: dict(counts) for owner, counts in found.items()}


def imports(r: Resolver, file_id: int) -> list[ImportLink]:
    unit, files = r.unit(file_id), r.sources.files
    found: dict[tuple[int, str, ImportTiming], set[int]] = {}
    for each in unit.imports:
        imported = r.rules(unit).imported_files(r, unit, each.expression)
        found.setdefault((each.line, each.text, each.timing), set()).update(imported)
    r.glimpsed.update(*found.values())
    return [
        ImportLink(line, text, tuple(sorted(file_ids - {file_id}, key=lambda it: files[it].path)), timing)
        for (line, text, timing), file_ids in sorted(found.items())
        if file_ids != {file_id}
    ]
