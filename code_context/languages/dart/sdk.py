"""The generic members of Dart's SDK and of Flutter, where the tables of `library.py` cannot say what they give."""

from collections.abc import Sequence

from code_context.binding import calls, containers
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.library import Gives
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr
from code_context.languages.dart import library
from code_context.languages.dart.library import SDK

_CALLBACK_RESULTS = ("map", "mapIndexed", "asyncMap", "then", "expand")


def _members_among(values: Sequence[Value], names: frozenset[str]) -> list[v.LibraryName]:
    named = (each for each in values if isinstance(each, v.LibraryName) and each.name in names)
    return [each for each in named if isinstance(each.source, v.LibraryObject)]


def read(r: Evaluator, unit: Unit, named: Value) -> Value:
    """A getter gives what a method of its name would."""
    if not (getters := _members_among(named.options, library.GETTERS)):
        return named
    # Of several bases in a library, the generic ones are those that can hold something of ours.
    generic = [each for each in getters if v.argument(each.source, 0) is not UNKNOWN]
    results = [calls.call(r, unit, each) for each in generic or getters]
    return v.union([*results, *(each for each in named.options if each not in getters)])


def callback(r: Evaluator, unit: Unit, row: e.ArgumentOf) -> Value | None:
    """The function that a method expects, if it is a collection's, a future's or a stream's."""
    named = r.bind(unit, row.callee, True)
    if named.hits or not _members_among(named.values, library.CALLBACK_TAKERS):
        return None
    callee = calls.applied(r, unit, row.callee, named).options
    methods = _members_among(callee, library.CALLBACK_TAKERS)
    expected = v.union(v.holding("callback", *_passed_by(r, unit, each)) for each in methods)
    return v.or_anything(expected) if len(methods) < len(callee) else expected


def _passed_by(r: Evaluator, unit: Unit, method: v.LibraryName) -> tuple[Value, ...]:
    holder, element = method.source, containers.element(r, unit, method.source)
    if method.name == "update":
        return (containers.item(r, unit, holder),)
    if method.name == "fold":
        return v.argument(method, 0), element
    if method.name.endswith("Indexed"):
        return v.LibraryObject("int"), element
    return element, containers.item(r, unit, holder)


def result(r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]) -> Value | None:
    name, holder = function.name, function.source
    if len(function.arguments) == 1 and name in library.LOCATORS:
        return v.or_anything(function.arguments[0])
    if name[:1].isupper():
        return _constructed(r, unit, function, "", arguments)
    if isinstance(holder, v.LibraryObject):
        return _of_getter(r, unit, name, holder) or _of_method(r, unit, function, holder, arguments)
    if isinstance(holder, v.LibraryName) and (holder.arguments or holder.name in (*SDK.supertypes, "Completer")):
        return _constructed(r, unit, holder, name, arguments)
    return None


def _of_getter(r: Evaluator, unit: Unit, name: str, holder: v.LibraryObject) -> Value | None:
    if name in library.CONTENT_GETTERS:
        return v.argument(holder, -1)
    if name in library.DYNAMIC_GETTERS:
        return UNKNOWN
    if name == "key" and holder.name == "MapEntry":
        return v.argument(holder, 0)
    if name == "entries":
        return v.holding("Iterable", v.holding("MapEntry", v.argument(holder, 0), v.argument(holder, 1)))
    if name == "indexed":
        return v.holding("Iterable", v.holding("tuple", v.LibraryObject("int"), containers.element(r, unit, holder)))
    return None


def _of_method(
    r: Evaluator, unit: Unit, method: v.LibraryName, holder: v.LibraryObject, arguments: Sequence[Expr]
) -> Value | None:
    name = method.name
    kind = holder.name if holder.name in ("Future", "Stream") else "Iterable"
    if name.startswith("operator "):
        return v.OPAQUE if holder.name in ("int", "num") else holder  # The other operand decides which number it is.
    if name in ("cast", "whereType") and method.arguments:
        return v.holding(holder.name if name == "cast" else kind, *method.arguments)
    if name == "asMap":
        return v.holding("Map", v.LibraryObject("int"), containers.element(r, unit, holder))
    if name == "split":
        return v.holding("List", v.LibraryObject("String"))
    if name == "fold":
        return v.argument(method, 0) if method.arguments or not arguments else r.evaluate(unit, arguments[0])
    if holder.name == "Stream" and (name in ("toList", "toSet") or SDK.methods.get(name) is Gives.ELEMENT):
        element = v.argument(holder, 0)
        return v.holding("Future", v.holding(name[2:], element) if name in ("toList", "toSet") else element)
    if holder.name == "Stream" and SDK.methods.get(name) == "Iterable<>":
        return holder
    if name in _CALLBACK_RESULTS and arguments:
        made = v.argument(method, 0) if method.arguments else _returned_by(r, unit, arguments[0])
        if holder.name == "Map":
            return v.holding("Map", *(method.arguments or (v.argument(made, 0), v.argument(made, 1))))
        if name == "expand" and not method.arguments:
            made = containers.element(r, unit, made)
        return v.holding(kind, containers.awaited(r, unit, made) if name in ("then", "asyncMap") else made)
    return None


def _returned_by(r: Evaluator, unit: Unit, function: Expr) -> Value:
    return calls.call(r, unit, r.evaluate(unit, function))


def _constructed(r: Evaluator, unit: Unit, made: v.LibraryName, name: str, arguments: Sequence[Expr]) -> Value | None:
    """What a library's constructor of that name makes. Type arguments that are not written are inferred."""
    if made.arguments:
        return v.LibraryObject(made.name, made.arguments, made.qualifier, made.is_standard)
    passed = [r.evaluate(unit, each) for each in arguments]
    if passed and name in library.COPIERS:
        source = passed[0]
        is_map = made.name.endswith("Map")
        held = [v.argument(source, 0), v.argument(source, 1)] if is_map else [containers.element(r, unit, source)]
    elif passed and name == "generate":
        held = [calls.call(r, unit, passed[-1])]
    elif passed and name == "wait":
        futures = containers.element(r, unit, passed[0]).options
        held = [v.holding("List", v.union(containers.awaited(r, unit, each) for each in futures))]
    elif passed and (name in ("value", "filled") or made.name == "ValueNotifier"):
        held = [containers.awaited(r, unit, passed[-1])]
    elif made.name == "MapEntry":
        held = passed
    elif name:
        return None
    else:
        held = [] if all(map(v.is_foreign, passed)) else [UNKNOWN]
    return v.with_arguments(v.LibraryObject(made.name, (), made.qualifier, made.is_standard), held)
