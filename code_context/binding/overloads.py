"""Choose between overloads by the number of arguments and by their evident types."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from code_context.binding import members, scopes, types
from code_context.binding import values as v
from code_context.binding.values import Binding, Hit, Value
from code_context.facts import facts as f

if TYPE_CHECKING:
    from code_context.binding.library import Library
    from code_context.binding.resolver import Resolver
    from code_context.binding.units import Decl, Unit

# What it costs to pass an argument. Widening a number or naming an ancestor costs its distance.
MISMATCH, UNSURE, _SAME = -2, -1, 0
_GENERIC, _ANYTHING, _BOXING = 50, 60, 100
_MOST_COMPARED = 200


class _Candidate(NamedTuple):
    declaration: Decl
    hit: Hit
    expected: tuple[Value, ...]  # In step with the arguments.
    costs: tuple[int, ...]
    is_expanded: bool  # Whether the last arguments are gathered into an array.


def takes(function: Decl, count: int) -> bool:
    most = count if function.flags & f.VARIADIC else len(function.parameters)
    return function.required <= count <= most


def signature(r: Resolver, function: Decl) -> tuple[object, ...]:
    """Equal for two declarations of one function, and for an override that repeats its base's types."""
    return *(_erased(r.evaluate_at(function, each)) for each in function.parameters), function.flags & f.VARIADIC


def _erased(value: Value) -> object:
    if value.tag == v.INSTANCE and value.what.kind == "type_parameter":
        return None
    return value.what, *map(_erased, value.arguments[: value.what == "array"])


def choose(r: Resolver, unit: Unit, binding: Binding, arguments: int) -> Binding:
    functions = [(each, hit) for hit in binding.hits for each in hit.declarations]
    if len(functions) < 2 or any(each.kind not in members.FUNCTION_KINDS for each, _ in functions):
        return binding
    if arguments == f.UNCOUNTED or len(functions) > _MOST_COMPARED:
        return _settled(r, unit, binding, functions)
    given = unit.items(arguments)
    fitting = [(each, hit) for each, hit in functions if takes(each, len(given) + _receives(each, hit))] or functions
    if len(fitting) > 1:
        passed = [r.evaluate(unit, each) for each in given]
        candidates = [_rated(r, r.rules(unit).library, each, hit, passed) for each, hit in fitting]
        viable = [each for each in candidates if MISMATCH not in each.costs]
        library = r.rules(unit).library
        best = [it for it in viable if not any(_beats(r, library, other, it) for other in viable if other is not it)]
        fitting = [(each.declaration, each.hit) for each in best] or fitting
    return _settled(r, unit, binding, fitting)


def _receives(function: Decl, hit: Hit) -> bool:
    return bool(function.flags & f.RECEIVER) and hit.receiver.tag in (v.INSTANCE, v.SELF, v.OBJECT)


def _settled(r: Resolver, unit: Unit, binding: Binding, chosen: list[tuple[Decl, Hit]]) -> Binding:
    """One signature is left, declared perhaps more than once; or several, and then each is only possible."""
    holders: dict[object, Value] = {}
    kept = [it for it in chosen if holders.setdefault(signature(r, it[0]), it[1].holder) == it[1].holder]
    if len({hit.receiver for _, hit in chosen}) > 1:  # Alternatives, not overloads.
        return binding._replace(hits=tuple(hit._replace(declarations=(each,)) for each, hit in chosen))
    near, far = (
        scopes.nearest(r, unit, [each for each, _ in kept]) if len(holders) == 1 else ([], [it for it, _ in kept])
    )
    hits, doubtful = ([hit._replace(declarations=(it,)) for it, hit in kept if it in group] for group in (near, far))
    return binding._replace(hits=tuple(hits), doubtful=(*doubtful, *binding.doubtful))


def _rated(r: Resolver, library: Library, function: Decl, hit: Hit, passed: list[Value]) -> _Candidate:
    given = members.environment(r, function, hit)
    declared = function.parameters[_receives(function, hit) :]
    expected = [v.substitute(r.evaluate_at(function, each), given) for each in declared]
    is_expanded = bool(function.flags & f.VARIADIC and expected)
    if is_expanded and len(passed) == len(expected):
        whole = v.make(v.OBJECT, "array", expected[-1:])
        if cost_of_passing(r, library, whole, passed[-1]) >= _SAME:
            expected[-1], is_expanded = whole, False
    expected = (expected + expected[-1:] * len(passed))[: max(len(passed), len(expected) * is_expanded)]
    costs = tuple(cost_of_passing(r, library, *pair) for pair in zip(expected, passed, strict=False))
    return _Candidate(function, hit, tuple(expected), costs, is_expanded)


def _beats(r: Resolver, library: Library, one: _Candidate, other: _Candidate) -> bool:
    """Whether `one` is surely chosen before `other`, whatever the unknown arguments are."""
    if one.is_expanded and not other.is_expanded:
        return False
    is_better = other.is_expanded and not one.is_expanded
    for mine, theirs, cost, rival in zip(one.expected, other.expected, one.costs, other.costs, strict=False):
        if _erased(mine) == _erased(theirs):
            continue
        if cost == UNSURE or (rival == UNSURE and cost != _SAME and not is_better):
            return False
        if cost == rival:
            is_better = is_better or cost_of_passing(r, library, theirs, mine) > _SAME
            if cost_of_passing(r, library, mine, theirs) > _SAME:
                return False
        elif rival != UNSURE and cost > rival and not (other.is_expanded and not one.is_expanded):
            return False
        else:
            is_better = True
    return is_better


def cost_of_passing(r: Resolver, library: Library, expected: Value, passed: Value) -> int:
    if passed.tag == v.UNION:
        costs = [cost_of_passing(r, library, expected, each) for each in passed.arguments]
        known = [cost for cost, each in zip(costs, passed.arguments, strict=True) if each.tag]
        return min(known) if min(known) < _SAME else max(known)
    wanted = library.plain(expected.what, unbox=False) if expected.tag == v.OBJECT else None
    actual = library.plain(passed.what, unbox=False) if passed.tag == v.OBJECT else None
    is_primitive = actual in library.primitives
    if passed.tag == v.NO_VALUE:
        return MISMATCH if wanted in library.primitives else _ANYTHING if wanted in library.top_types else 1
    if expected.tag not in (v.OBJECT, v.INSTANCE, v.SELF) or wanted == "" or actual == "":
        return UNSURE
    if passed.tag == v.FUNCTION or actual == "lambda":
        return MISMATCH if library.is_final(wanted) or wanted in library.top_types else UNSURE
    if passed.tag not in (v.OBJECT, v.INSTANCE, v.SELF):
        return UNSURE
    if wanted in library.top_types:
        return _SAME if actual == wanted else _ANYTHING + _BOXING * is_primitive
    if wanted is None and expected.what.kind == "type_parameter" and expected.what is not passed.what:
        bounds = [
            cost_of_passing(r, library, each, passed)
            for each in types.direct_bases(r, expected.what)
            if each.tag == v.OBJECT
        ]
        bounds += [
            cost_of_passing(r, library, each, passed) for each in types.general_lineage(r, expected.what).types[1:2]
        ]
        return min(bounds) if bounds and min(bounds) < _SAME else _GENERIC - bool(bounds) + _BOXING * is_primitive
    if actual is None:
        return _cost_of_instance(r, library, expected, passed)
    if wanted is None:
        return UNSURE if library.converts else MISMATCH
    if wanted == actual == "array":
        inner, held = expected.argument(0), passed.argument(0)
        cost = cost_of_passing(r, library, inner, held)
        is_exact_only = any(each.tag == v.OBJECT and each.what in library.primitives for each in (inner, held))
        return MISMATCH if is_exact_only and cost > _SAME else cost
    return _cost_in_library(library, wanted, actual)


def _cost_of_instance(r: Resolver, library: Library, expected: Value, passed: Value) -> int:
    lineage = types.general_lineage(r, passed.what)
    if expected.tag != v.OBJECT:
        wanted = types.parts(r, expected.what)
        distance = next((at for at, each in enumerate(lineage.types) if each.what in wanted), None)
        if distance is not None:
            return distance
    costs = [cost_of_passing(r, library, expected, each) for each in lineage.others]
    if known := [cost for cost in costs if cost >= _SAME]:
        return min(known) + len(lineage.types)
    is_enum = any(each.what.kind == "enum" for each in lineage.types) and not library.is_final(expected.what)
    is_open = library.converts and passed.what.kind == "type_parameter"
    return UNSURE if UNSURE in costs or is_open or (is_enum and expected.tag == v.OBJECT) else MISMATCH


def _cost_in_library(library: Library, wanted: str, actual: str) -> int:
    if wanted == actual:
        return _SAME
    numbers, plain = library.numbers, library.plain(actual)
    if wanted in numbers and plain in numbers:
        distance = numbers.index(wanted) - numbers.index(plain)
        if distance >= 0 and (wanted != "char" or plain == "char") and (plain, wanted) != ("char", "short"):
            return distance + _BOXING * (plain != actual)
        return _BOXING if library.converts else MISMATCH
    if library.plain(wanted) == plain:
        return _BOXING
    if wanted in (above := library.ancestors(actual)):
        return above.index(wanted) + 1 + _BOXING * (actual in library.primitives)
    is_settled = library.is_final(wanted) or library.is_final(actual) or actual in library.top_types
    if library.converts:
        return MISMATCH if library.is_final(wanted) and library.is_final(actual) else UNSURE
    return MISMATCH if is_settled or (above and library.is_known(wanted)) else UNSURE
