"""How the project's values pass through Kotlin's collections and sequences, where a table of results cannot say it."""

from collections.abc import Sequence

from code_context.binding import calls, containers
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.library import words
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts.expressions import Expr

_PAIR_PARTS = {"first": 0, "second": 1, "third": 2, "key": 0, "value": 1}
_INDEXED = words("forEachIndexed mapIndexed mapIndexedNotNull filterIndexed flatMapIndexed onEachIndexed")
_FOLDS = words("fold runningFold scan")
_OF_NEIGHBOURS = words("reduce reduceOrNull zipWithNext")


def property_of(holder: v.LibraryObject, name: str) -> Value | None:
    kind = holder.name.lower()
    if kind in ("pair", "triple", "tuple", "entry") and name in _PAIR_PARTS:
        return v.argument(holder, _PAIR_PARTS[name])
    if name == "entries" and containers.is_map(holder):
        return v.holding("Set", v.holding("tuple", *holder.arguments))
    if kind == "kclass" and name == "java":
        return v.holding("Class", *holder.arguments)
    if name == "value" and kind.endswith(("lazy", "stateflow", "livedata", "state")) and len(holder.arguments) == 1:
        return holder.arguments[0]
    return None


def callback_of(r: Evaluator, unit: Unit, function: v.LibraryName, earlier: Sequence[Expr]) -> Value | None:
    """The type of a lambda that takes more than an element."""
    first = r.evaluate(unit, earlier[0]) if earlier else UNKNOWN
    if function.name == "generateSequence":
        return v.holding("callback", first)
    if not isinstance(function.source, v.LibraryObject):
        return None
    element = containers.element(r, unit, function.source)
    if function.name in _INDEXED:
        return v.holding("callback", v.LibraryObject("int"), element)
    if function.name in _FOLDS:
        return v.holding("callback", first, element)
    if function.name in _OF_NEIGHBOURS:
        return v.holding("callback", element, element)
    if function.name == "zip":
        return v.holding("callback", element, containers.element(r, unit, first))
    return None


def result_of(r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]) -> Value | None:
    holder = function.source

    def passed(position: int) -> Value:
        return r.evaluate(unit, arguments[position]) if arguments else UNKNOWN

    def made(position: int = -1) -> Value:
        return calls.call(r, unit, passed(position))

    if function.name in ("generateSequence", "sequenceOf"):
        return v.holding("Sequence", made(0) if isinstance(passed(0), v.FunctionValue) else passed(0))
    if function.name in ("buildList", "buildSet", "buildMap", "sequence") and function.arguments:
        return v.holding(function.name.removeprefix("build").title(), *function.arguments)
    if not isinstance(holder, v.LibraryObject) or not holder.arguments:
        return None
    element = containers.element(r, unit, holder)
    alike = "List" if containers.is_map(holder) or holder.name.lower() == "array" else holder.name
    match function.name:
        case "map" | "mapNotNull" | "mapIndexed" | "mapIndexedNotNull":
            return v.holding(alike, made())
        case "flatMap" | "flatMapIndexed":
            return v.holding(alike, containers.element(r, unit, made()))
        case "flatten":
            return v.holding(alike, containers.element(r, unit, element))
        case "withIndex":
            return v.holding(alike, v.holding("tuple", v.LibraryObject("int"), element))
        case "zip" if len(arguments) == 1:
            return v.holding(alike, v.holding("Pair", element, containers.element(r, unit, passed(0))))
        case "chunked" | "windowed" if len(arguments) == 1:
            return v.holding(alike, v.holding("List", element))
        case "partition":
            return v.holding("Pair", holder, holder)
        case "firstNotNullOf" | "firstNotNullOfOrNull":
            return made()
        case "fold":
            return passed(0)
        case "groupBy":
            return v.holding("Map", made(0), v.holding("List", made(1) if len(arguments) > 1 else element))
        case "associateBy":
            return v.holding("Map", made(0), made(1) if len(arguments) > 1 else element)
        case "associateWith":
            return v.holding("Map", element, made())
        case "associate" | "toMap" | "toMutableMap":
            pair = made() if function.name == "associate" else element
            return v.holding("Map", containers.part(r, unit, pair, 0), containers.part(r, unit, pair, 1))
        case "mapValues":
            return v.holding("Map", v.argument(holder, 0), made())
        case "mapKeys":
            return v.holding("Map", made(), v.argument(holder, 1))
    return None
