"""Choose what a Swift call means: by its labels first, and then by the evident types of its arguments."""

from enum import IntEnum
from typing import NamedTuple

from code_context.binding import members, overloads, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.facts.kinds import FUNCTION_KINDS, TYPE_KINDS
from code_context.languages.swift.labels import placed
from code_context.languages.swift.library import CONCRETE, LITERAL_TYPES, STANDARD


class Fit(IntEnum):
    """How well an argument suits its parameter. Less is better."""

    SAME = 0
    CONFORMS = 1
    UNSURE = 2
    WRONG = 3


class Candidate(NamedTuple):
    declaration: Decl
    hit: Namesakes
    places: list[int]

    def expected(self, r: Evaluator, position: int) -> Value:
        taken = r.evaluate_at(self.declaration, self.declaration.parameters[self.places[position]])
        return v.substitute(taken, members.environment(r, self.declaration, self.hit))


def takes_labels(declaration: Decl) -> bool:
    return declaration.kind in FUNCTION_KINDS or declaration.kind == "variant"


def candidates(r: Evaluator, named: Binding, call: e.WithLabels) -> list[Candidate]:
    found = ((each, hit) for hit in named.hits for each in hit.declarations if takes_labels(each))
    return [Candidate(each, hit, at) for each, hit in found if (at := placed(r, each, call)) is not None]


def choose(r: Evaluator, unit: Unit, named: Binding, call: e.WithLabels, arguments: tuple[Expr, ...]) -> Binding:
    if not named.hits:
        return named
    fitting = candidates(r, named, call)
    if not fitting:
        return _without_function(r, named, call)
    if len(fitting) > 1:
        fitting = [each for each in fitting if not _yields_to_twin(each, fitting, call.is_awaited)]
    fitting = _by_types(r, unit, not_overridden(r, fitting), arguments)
    if not fitting:
        return Binding(values=(UNKNOWN,))
    hits = tuple(each.hit._replace(declarations=(each.declaration,)) for each in fitting)
    if _are_one(r, fitting):
        return named._replace(hits=hits)
    return named._replace(hits=(), doubtful=(*hits, *named.doubtful))


def _yields_to_twin(candidate: Candidate, others: list[Candidate], is_awaited: bool) -> bool:
    """Of two that differ in being `async`, `await` tells which is meant."""
    own = candidate.declaration
    twins = (it.declaration for it in others if it.hit.holder == candidate.hit.holder)
    is_unwanted = ("async" in own.flags) != is_awaited
    return is_unwanted and any(it.labels == own.labels and ("async" in it.flags) == is_awaited for it in twins)


def _without_function(r: Evaluator, named: Binding, call: e.WithLabels) -> Binding:
    """It calls a type, a variable that holds a function, or a library's namesake; or it no longer compiles."""
    kept = [hit._replace(declarations=tuple(it for it in hit.declarations if is_callable(r, it))) for hit in named.hits]
    if hits := tuple(hit for hit in kept if hit.declarations):
        return named._replace(hits=hits)
    foreign = next(filter(None, (_library_base(r, hit.receiver) for hit in named.hits)), None)
    if foreign is None:
        return named.doubted()._replace(values=(UNKNOWN,))
    # A changed label would look just the same, so the library's member is no proof. It only gives the result.
    return Binding(values=(v.NULL, v.library_member(foreign, named.declarations[0].name)))


def is_callable(r: Evaluator, declaration: Decl) -> bool:
    if declaration.kind in TYPE_KINDS or takes_labels(declaration):
        return declaration.kind in TYPE_KINDS
    held = r.evaluate_at(declaration, declaration.value)
    return not (isinstance(held, v.LibraryObject) and STANDARD.plain(held.name) in CONCRETE)


def _library_base(r: Evaluator, receiver: Value) -> v.LibraryName | v.LibraryObject | None:
    bases = types.general_lineage(r, receiver.declaration).others if isinstance(receiver, v.OfType) else (receiver,)
    return next((each for each in bases if isinstance(each, v.LibraryName | v.LibraryObject)), None)


def not_overridden(r: Evaluator, found: list[Candidate]) -> list[Candidate]:
    """A type's members come before its ancestors'."""

    def hides(one: Candidate, other: Candidate) -> bool:
        is_above = one.hit.receiver == other.hit.receiver and one.hit.holder != other.hit.holder
        return is_above and would_replace(r, one.declaration, other.declaration)

    return [each for at, each in enumerate(found) if not any(hides(earlier, each) for earlier in found[:at])]


def would_replace(r: Evaluator, member: Decl, other: Decl) -> bool:
    """Whether a member would override another, or meet it as a requirement."""
    if "private" in other.flags or ("static" in member.flags) != ("static" in other.flags):
        return False
    if member.labels != other.labels or (member.kind in FUNCTION_KINDS) != (other.kind in FUNCTION_KINDS):
        return member.kind == "variant" and member.labels == other.labels
    pairs = zip(member.parameters, other.parameters, strict=True)
    return all(_may_be_alike(r.evaluate_at(member, own), r.evaluate_at(other, base)) for own, base in pairs)


def _may_be_alike(own: Value, base: Value) -> bool:
    if isinstance(base, v.This) or v.is_type_parameter(base) or UNKNOWN in (own, base) or _is_tuple(base):
        return True
    if isinstance(own, v.LibraryObject) and isinstance(base, v.LibraryObject):
        return own.name == base.name or not {own.name, base.name} <= CONCRETE
    if isinstance(own, v.OfType) and isinstance(base, v.OfType):
        return own.declaration is base.declaration
    return type(own) is type(base)


def _are_one(r: Evaluator, found: list[Candidate]) -> bool:
    """A requirement and its default, the branches of an `#if`, or the members of alternative receivers."""
    if len(found) == 1 or len({each.hit.receiver for each in found}) == len(found):
        return True
    bodies = [each.declaration for each in found if "bodiless" not in each.declaration.flags]
    is_alike = len({overloads.signature(r, each.declaration) for each in found}) == 1
    return is_alike and len({(each.file_id, each.parent) for each in bodies}) <= 1


def _by_types(r: Evaluator, unit: Unit, found: list[Candidate], arguments: tuple[Expr, ...]) -> list[Candidate]:
    """What is added to a library's type has rivals that we cannot see, so even a single one is checked."""
    has_rivals = all(isinstance(each.hit.holder, v.LibraryName | v.LibraryObject) for each in found)
    if len(found) == 1 and not has_rivals:
        return found
    rated = [(each, fits_of(r, unit, each, arguments)) for each in found]
    viable = [(each, fits) for each, fits in rated if Fit.WRONG not in fits]
    if not viable:
        return [] if has_rivals else found
    return [each for each, fits in viable if not any(_beats(r, other, theirs, each, fits) for other, theirs in viable)]


def fits_of(r: Evaluator, unit: Unit, candidate: Candidate, arguments: tuple[Expr, ...]) -> list[Fit]:
    return [_fit_of(r, unit, candidate.expected(r, at), each) for at, each in enumerate(arguments)]


def _beats(r: Evaluator, one: Candidate, fits: list[Fit], other: Candidate, rival_fits: list[Fit]) -> bool:
    is_better = False
    for at, (fit, rival) in enumerate(zip(fits, rival_fits, strict=True)):
        if one.expected(r, at) == other.expected(r, at):
            continue
        if fit > rival or (fit != Fit.SAME and Fit.UNSURE in (fit, rival)) or fit == rival == Fit.CONFORMS:
            return False
        is_better = is_better or fit < rival
    return is_better or _generality(one.declaration) < _generality(other.declaration)


def _generality(function: Decl) -> tuple[bool, int]:
    """Of two that take the same, one that is not generic is preferred, and then the one that needs fewer defaults."""
    return bool(function.type_parameters), len(function.labels)


def _fit_of(r: Evaluator, unit: Unit, expected: Value, argument: Expr) -> Fit:
    row = unit.rows[argument]
    if isinstance(row, e.Member) and isinstance(unit.rows[row.receiver], e.TypeOf):
        # A leading dot has whichever type is expected, if that has such a member.
        if isinstance(expected, v.InstanceValue) and expected.declaration.kind in ("enum", "struct"):
            found = members.member(r, unit, v.type_of(expected), row.name, Space.VALUE)
            return Fit.SAME if found.hits else Fit.UNSURE
        return Fit.UNSURE
    fits = {_fit(r, unit, expected, each) for each in r.evaluate(unit, argument).options}
    return fits.pop() if len(fits) == 1 else Fit.UNSURE


def _fit(r: Evaluator, unit: Unit, expected: Value, passed: Value) -> Fit:
    wanted = STANDARD.plain(expected.name) if isinstance(expected, v.LibraryObject) else ""
    is_ours = isinstance(expected, v.INSTANCES) and not v.is_type_parameter(expected)
    if _is_tuple(expected) or _is_tuple(passed):
        return Fit.UNSURE
    if isinstance(passed, v.FunctionValue) and isinstance(expected, v.FunctionValue):
        return _fit_of_closure(r, expected.overloads[0], passed.overloads[0])
    if isinstance(passed, v.FunctionValue):
        return Fit.WRONG if is_ours or wanted in CONCRETE else Fit.UNSURE
    if isinstance(passed, v.INSTANCES) and not v.is_type_parameter(passed):
        if not (is_ours and isinstance(expected, v.INSTANCES)):
            return Fit.WRONG if wanted in CONCRETE or isinstance(expected, v.FunctionValue) else Fit.UNSURE
        own = r.parent(passed.declaration) if passed.declaration.kind == "variant" else passed.declaration
        if types.is_subtype(r, own, expected.declaration):
            return Fit.SAME if own is expected.declaration else Fit.CONFORMS
        # A library's class may have been made to conform.
        may_conform = expected.declaration.kind == "interface" and own.kind == "class" and _library_base(r, passed)
        return Fit.UNSURE if may_conform else Fit.WRONG
    actual = STANDARD.plain(passed.name) if isinstance(passed, v.LibraryObject) else ""
    if actual and actual == wanted:
        held, element = v.argument(expected, 0), v.argument(passed, 0)
        return Fit.SAME if held == element else _fit(r, unit, held, element)
    if actual not in CONCRETE:
        return Fit.UNSURE
    if is_ours and isinstance(expected, v.INSTANCES):
        return _fit_in_ours(r, unit, expected.declaration, actual)
    is_other = wanted in CONCRETE and wanted not in LITERAL_TYPES.get(actual, ()) and "CGFloat" not in (wanted, actual)
    return Fit.WRONG if is_other or isinstance(expected, v.FunctionValue) else Fit.UNSURE


def _is_tuple(value: Value) -> bool:
    return isinstance(value, v.OfType) and value.declaration.kind == "object"


def _fit_of_closure(r: Evaluator, expected: Decl, closure: Decl) -> Fit:
    """One that names no parameters may take any number, and one that names several may take a tuple apart."""
    given, wanted = len(closure.parameters), len(expected.parameters)
    if closure.name or given in (0, wanted):
        return Fit.SAME
    taken = r.evaluate_at(expected, expected.parameters[0]) if wanted == 1 else None
    is_whole = isinstance(taken, v.LibraryObject) and taken.name != "tuple"
    return Fit.WRONG if taken is None or is_whole else Fit.UNSURE


def _fit_in_ours(r: Evaluator, unit: Unit, expected: Decl, actual: str) -> Fit:
    """A standard value may conform to a protocol of ours, or be a literal of a type of ours."""
    if expected.kind != "interface":
        bases = types.general_lineage(r, expected).others
        may_be_literal = any(not isinstance(it, v.LibraryObject) or "Literal" in it.name for it in bases)
        return Fit.UNSURE if may_be_literal or (actual == "Array" and expected.kind == "struct") else Fit.WRONG
    adopted = [it for block in types.attachments(r, unit, actual) for it in types.written_bases(r, block)]
    return (
        Fit.CONFORMS if any(types.is_subtype(r, it, expected) for it in types.declarations_in(adopted)) else Fit.WRONG
    )
