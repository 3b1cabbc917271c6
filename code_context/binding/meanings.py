"""What a use is proven to mean: another definition, a local, a module, or something in a named library."""

from collections.abc import Mapping

from code_context.binding import bindings as b
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator
from code_context.binding.results import Meaning, RuledOut
from code_context.binding.sources import mount_of
from code_context.binding.units import Unit
from code_context.facts.packed import decode_uses
from code_context.records import POSITION_BITS

_NO_USES: Mapping[int, bytes] = {}


def meaning_of(r: Evaluator, binding: Binding) -> Meaning | None:
    if declarations := binding.declarations:
        symbol_id = next((each.symbol_id for each in declarations if each.symbol_id), 0)
        if mount_of(file_id := symbol_id >> POSITION_BITS):
            sources = r.sources_of(file_id)
            return Meaning("library", f"{sources.symbol(symbol_id).qualified_name} in {sources.name}")
        if symbol_id:
            return Meaning("definition", symbol_id=symbol_id)
        # What else we declare, such as the key of an object literal, is not named well enough to count under.
        is_local = all("local" in each.flags or each.kind == "type_parameter" for each in declarations)
        return Meaning("local") if is_local else None
    if binding.is_parameter:
        return Meaning("local")
    if binding.open - b.EXTENSIONS or binding.doubtful:
        return None
    match binding.values:
        case (v.LibraryName() as named, *_):
            return Meaning("library", named.full_name)
        case (v.ModuleValue(scope), *_):
            return Meaning("module", scope.name or r.unit(scope.file_id).path)
        case (v.NamespaceValue(path) | v.FolderValue(path), *_):
            return Meaning("module", path)
    return None


def meanings_in(r: Evaluator, unit: Unit, name: str) -> list[RuledOut]:
    """The uses of a name in one file that can mean nothing else, whichever definition is asked about."""
    packed = r.once((name, "uses"), _NO_USES, r.sources.listed_under, name).get(unit.id)
    found = []
    for use in decode_uses(packed) if packed else ():
        binding = r.bind(unit, use.expression)
        if not (binding.open - b.EXTENSIONS) and not binding.doubtful and (meaning := meaning_of(r, binding)):
            found.append(RuledOut(unit.id, use.line, use.column, meaning))
    return found
