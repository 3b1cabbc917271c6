"""Choose between overloads by the number of arguments and by their evident types."""

from typing import NamedTuple

from code_context.binding import members, scopes, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.library import Library
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts.expressions import Arguments
from code_context.facts.kinds import FUNCTION_KINDS

# What it costs to pass an argument. Widening a number or naming an ancestor costs its distance.
MISMATCH, UNSURE, _SAME = -2, -1, 0
_GENERIC, _ANYTHING, _BOXING = 50, 60, 100
_INFERRED = 0.5
_MOST_COMPARED = 200
_OBJECTS = (*v.INSTANCES, v.LibraryObject)


class _Candidate(NamedTuple):
    declaration: Decl
    hit: Namesakes
    expected: tuple[Value, ...]  # In step with the arguments.
    costs: tuple[int, ...]
    is_expanded: bool  # Whether the last arguments are gathered into an array.
    defaults: int | None  # How many parameters are left to their defaults. None if an argument may be a named one.


def takes(function: Decl, count: int) -> bool:
    most = count if "variadic" in function.flags else len(function.parameters)
    return function.required <= count <= most


def signature(r: Evaluator, function: Decl) -> tuple[object, ...]:
    """Equal for two declarations of one function, and for an override that repeats its base's types."""
    return r.once((function, "signature"), (function,), _signature, r, function)


def _signature(r: Evaluator, function: Decl) -> tuple[object, ...]:
    erased = [_erased(r.evaluate_at(function, each)) for each in function.parameters]
    if r.rules(function).has_labels:
        erased += [*function.labels, "async" in function.flags]
    return *erased, "variadic" in function.flags


def _erased(value: Value) -> object:
    """What tells overloads apart: None for a type parameter, and no type arguments but an array's."""
    if v.is_type_parameter(value):
        return None
    if isinstance(value, v.LibraryObject | v.LibraryName):
        return (value.name, _erased(v.argument(value, 0))) if value.name == "array" else value.name
    if isinstance(value, v.FunctionValue):
        first = value.overloads[0]  # A function type is declared anew wherever it is written.
        return value.overloads if first.name else ("function", len(first.parameters))
    return value.declaration if isinstance(value, v.OfType) else UNKNOWN


def choose(r: Evaluator, unit: Unit, binding: Binding, arguments: Arguments) -> Binding:
    functions = [(each, hit) for hit in binding.hits for each in hit.declarations]
    if not functions or any(each.kind not in FUNCTION_KINDS for each, _ in functions):
        return binding
    if r.rules(unit).inherits_overloads:
        if isinstance(arguments, tuple) and all(_leaves_to_library(r, *it, len(arguments)) for it in functions):
            return binding.doubted()._replace(values=(UNKNOWN,))
        functions = [it for it in functions if _is_accessible(r, unit, it[0])] or functions
    if sum(len(hit.declarations) for hit in binding.hits) < 2:
        return binding
    if not isinstance(arguments, tuple) or len(functions) > _MOST_COMPARED:
        return _settled(r, unit, binding, functions)
    fitting = [
        (each, hit) for each, hit in functions if takes(each, len(arguments) + _receivers(each, hit))
    ] or functions
    if len(fitting) > 1:
        passed = [r.evaluate(unit, each) for each in arguments]
        candidates = [_rated(r, r.rules(unit).library, each, hit, passed) for each, hit in fitting]
        viable = [each for each in candidates if MISMATCH not in each.costs]
        library = r.rules(unit).library
        best = [it for it in viable if not any(_beats(r, library, other, it) for other in viable if other is not it)]
        fitting = [(each.declaration, each.hit) for each in best] or fitting
    return _settled(r, unit, binding, fitting)


def _leaves_to_library(r: Evaluator, function: Decl, hit: Namesakes, count: int) -> bool:
    """Whether it cannot take so many arguments, while a library's type may have an overload that does."""
    if function.kind != "method" or takes(function, count + _receivers(function, hit)):
        return False
    if isinstance(hit.receiver, v.LibraryObject):  # An extension of a library's type.
        return True
    has_library_base = isinstance(hit.receiver, v.OfType) and types.lineage(r, hit.receiver).others
    return bool(has_library_base) or function.name in r.rules(function).library.methods


def _is_accessible(r: Evaluator, unit: Unit, function: Decl) -> bool:
    if "private" not in function.flags or function.file_id == unit.id:
        return True
    return r.rules(function).is_open(r.parent(function))  # This file may hold another part of its type.


def _receivers(function: Decl, hit: Namesakes) -> int:
    """How many of its parameters the receiver fills."""
    return 1 if "receiver" in function.flags and isinstance(hit.receiver, _OBJECTS) else 0


def _settled(r: Evaluator, unit: Unit, binding: Binding, chosen: list[tuple[Decl, Namesakes]]) -> Binding:
    """One signature is left, declared perhaps more than once; or several, and then each is only possible."""
    holders: dict[object, Value] = {}
    kept = [it for it in chosen if holders.setdefault(signature(r, it[0]), it[1].holder) == it[1].holder]
    if len({hit.receiver for _, hit in chosen}) > 1:  # Alternatives, not overloads.
        return binding._replace(hits=tuple(hit._replace(declarations=(each,)) for each, hit in chosen))
    left = [each for each, _ in kept]
    near, far = scopes.nearest(r, unit, left) if len(holders) == 1 and not _are_written_apart(left) else ([], left)
    hits, doubtful = (
        [hit._replace(declarations=(it,)) for it, hit in kept if it in group] for group in (set(near), set(far))
    )
    return binding._replace(hits=tuple(hits), doubtful=(*doubtful, *binding.doubtful))


def are_several(r: Evaluator, functions: list[Decl]) -> bool:
    """Whether these are different overloads, and not declarations of one."""
    return len({signature(r, each) for each in functions}) > 1 or _are_written_apart(functions)


def _are_written_apart(functions: list[Decl]) -> bool:
    """Whether two definitions in one file differ in what a signature leaves out, such as type arguments."""
    first: dict[int, Decl] = {}
    definitions = (each for each in functions if "bodiless" not in each.flags)
    return any(first.setdefault(each.file_id, each).parameters != each.parameters for each in definitions)


def _rated(r: Evaluator, library: Library, function: Decl, hit: Namesakes, passed: list[Value]) -> _Candidate:
    given = members.environment(r, function, hit)
    declared = function.parameters[_receivers(function, hit) :]
    expected = [v.substitute(r.evaluate_at(function, each), given) for each in declared]
    is_expanded = bool("variadic" in function.flags and expected)
    if is_expanded and len(passed) == len(expected):
        whole = v.holding("array", expected[-1])
        # What is not known may be the array itself.
        if passed[-1] is UNKNOWN or cost_of_passing(r, library, whole, passed[-1]) >= _SAME:
            expected[-1], is_expanded = whole, False
    wanted = max(len(passed), len(expected)) if is_expanded else len(passed)
    expected = (expected + expected[-1:] * len(passed))[:wanted]
    costs = tuple(cost_of_passing(r, library, *pair) for pair in zip(expected, passed, strict=False))
    defaults = None if is_expanded or UNKNOWN in passed else len(declared) - len(passed)
    return _Candidate(function, hit, tuple(expected), costs, is_expanded, defaults)


def _beats(r: Evaluator, library: Library, one: _Candidate, other: _Candidate) -> bool:
    """Whether `one` is surely chosen before `other`, whatever the unknown arguments are."""
    is_plainer = other.is_expanded and not one.is_expanded
    if one.is_expanded and not other.is_expanded and not library.infers_exactly:
        return False
    if one.defaults == 0 and other.defaults and one.expected == other.expected and UNKNOWN not in one.expected:
        return one.hit.holder == other.hit.holder
    wins_outright = is_better = is_plainer and not library.infers_exactly
    is_alike = True
    ranks = zip(_ranks(library, one), _ranks(library, other), strict=False)
    for mine, theirs, (cost, rival) in zip(one.expected, other.expected, ranks, strict=False):
        if _erased(mine) == _erased(theirs) and not (is_plainer and _erased(mine) is UNKNOWN):
            continue
        is_alike = False
        if cost == UNSURE or (rival == UNSURE and cost != _SAME and not is_better):
            return False
        if cost == rival:
            is_better = is_better or cost_of_passing(r, library, theirs, mine) > _SAME
            if cost_of_passing(r, library, mine, theirs) > _SAME:
                return False
        elif rival != UNSURE and cost > rival and not wins_outright:
            return False
        else:
            is_better = True
    return is_better or (is_plainer and is_alike)


def _ranks(library: Library, candidate: _Candidate) -> list[float]:
    """Its costs. A type that is inferred comes after the same type written out, and before any conversion."""
    pairs = zip(candidate.expected, candidate.costs, strict=False)
    return [
        _INFERRED if library.infers_exactly and v.is_type_parameter(expected) and cost >= _GENERIC - 1 else cost
        for expected, cost in pairs
    ]


def cost_of_passing(r: Evaluator, library: Library, expected: Value, passed: Value) -> int:
    if isinstance(passed, v.Alternatives):
        costs = [cost_of_passing(r, library, expected, each) for each in passed.values if each is not UNKNOWN]
        return min(costs) if min(costs) < _SAME else max(costs)
    wanted = library.plain(expected.name, unbox=False) if isinstance(expected, v.LibraryObject) else None
    actual = library.plain(passed.name, unbox=False) if isinstance(passed, v.LibraryObject) else None
    boxing = _BOXING if actual in library.primitives else 0
    if passed is v.NULL:
        if wanted in library.primitives:
            return MISMATCH
        return _ANYTHING if wanted in library.top_types else 1
    if library.has_delegates and _is_function(library, expected) != _is_function(library, passed):
        other = passed if _is_function(library, expected) else expected
        if isinstance(other, v.INSTANCES) and not v.is_type_parameter(other) and not _converts_itself(r, other):
            return MISMATCH
    if not isinstance(expected, _OBJECTS) or wanted == "" or actual == "":
        return UNSURE
    if isinstance(passed, v.FunctionValue) or actual == "lambda":
        return MISMATCH if wanted and (library.is_final(wanted) or wanted in library.top_types) else UNSURE
    if not isinstance(passed, _OBJECTS):
        return UNSURE
    if (
        isinstance(expected, v.OfType)
        and expected.declaration.kind == "type"
        and "abstract" in expected.declaration.flags
    ):
        return _SAME if _erased(passed) is expected.declaration else UNSURE  # A subtype may have made it any type.
    if wanted in library.top_types:
        return _SAME if actual == wanted else _ANYTHING + boxing
    if isinstance(expected, v.OfType) and expected.declaration.kind == "type_parameter":
        is_itself = isinstance(passed, v.OfType) and passed.declaration is expected.declaration
        if not is_itself:
            return _cost_of_generic(r, library, expected.declaration, passed, boxing)
    if isinstance(passed, v.OfType):
        return _cost_of_instance(r, library, expected, passed)
    if wanted is None or actual is None:
        is_text = actual is not None and library.plain(actual) == library.string
        return UNSURE if library.converts and (not is_text or _is_made_from_one(r, expected)) else MISMATCH
    if wanted == actual == "array":
        inner, held = v.argument(expected, 0), v.argument(passed, 0)
        cost = cost_of_passing(r, library, inner, held)
        is_exact_only = any(isinstance(it, v.LibraryObject) and it.name in library.primitives for it in (inner, held))
        return MISMATCH if is_exact_only and cost > _SAME else cost
    return _cost_in_library(library, wanted, actual)


def _is_function(library: Library, value: Value) -> bool:
    return isinstance(value, v.FunctionValue) or (
        isinstance(value, v.LibraryObject) and value.name in library.callables
    )


def _is_made_from_one(r: Evaluator, expected: Value) -> bool:
    """Whether a type may have a constructor that converts a single value."""
    if not isinstance(expected, v.OfType) or v.is_type_parameter(expected):
        return True
    lineage = types.general_lineage(r, expected.declaration)
    made_by = (it for each in lineage.types for it in members.own_members(r, each.declaration, each.declaration.name))
    return bool(lineage.others) or any(takes(each, 1) for each in made_by)


def _converts_itself(r: Evaluator, value: v.OfType) -> bool:
    return any(members.own_members(r, each, "operator") for each in types.ancestry(r, value.declaration))


def _cost_of_generic(r: Evaluator, library: Library, parameter: Decl, passed: Value, boxing: int) -> int:
    bounds = [each for each in types.direct_bases(r, parameter) if isinstance(each, v.LibraryObject)]
    costs = [
        cost_of_passing(r, library, it, passed) for it in (*bounds, *types.general_lineage(r, parameter).types[1:2])
    ]
    if not costs:
        return _GENERIC + boxing
    # A parameter with a bound is the more specific.
    return min(costs) if min(costs) < _SAME else _GENERIC - 1 + boxing


def _cost_of_instance(r: Evaluator, library: Library, expected: Value, passed: v.OfType) -> int:
    lineage = types.general_lineage(r, passed.declaration)
    if isinstance(expected, v.OfType):
        wanted = types.parts(r, expected.declaration)
        distance = next((at for at, each in enumerate(lineage.types) if each.declaration in wanted), None)
        if distance is not None:
            return distance
    costs = [cost_of_passing(r, library, expected, each) for each in lineage.others]
    if known := [cost for cost in costs if cost >= _SAME]:
        return min(known) + len(lineage.types)
    is_enum = any(each.declaration.kind == "enum" for each in lineage.types)
    may_be_its_base = is_enum and isinstance(expected, v.LibraryObject) and not library.is_final(expected.name)
    is_open = library.converts and passed.declaration.kind == "type_parameter"
    return UNSURE if UNSURE in costs or is_open or may_be_its_base else MISMATCH


def _cost_in_library(library: Library, wanted: str, actual: str) -> int:
    if wanted == actual:
        return _SAME
    numbers, plain = library.numbers, library.plain(actual)
    if wanted in numbers and plain in numbers:
        distance = numbers.index(wanted) - numbers.index(plain)
        if distance >= 0 and (wanted != "char" or plain == "char") and (plain, wanted) != ("char", "short"):
            return distance if plain == actual else distance + _BOXING
        return _BOXING if library.converts else MISMATCH
    if library.plain(wanted) == plain:
        return _BOXING
    if wanted in (above := library.ancestors(actual)):
        return above.index(wanted) + 1 + (_BOXING if actual in library.primitives else 0)
    is_settled = library.is_final(wanted) or library.is_final(actual) or actual in library.top_types
    if library.converts:
        return MISMATCH if library.is_final(wanted) and library.is_final(actual) else UNSURE
    return MISMATCH if is_settled or (above and library.is_known(wanted)) else UNSURE
