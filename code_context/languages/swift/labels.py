"""Match a call's labels to a function's parameters."""

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl
from code_context.facts import expressions as e
from code_context.languages.swift.library import CONCRETE, STANDARD


def placed(r: Evaluator, function: Decl, call: e.WithLabels) -> list[int] | None:
    """The parameter that each argument goes to. None if the call cannot be one of this function."""
    labels, places, at = function.labels, list[int](), 0
    for position, label in enumerate(call.labels):
        if position == call.listed and label == "_":
            found = _for_first_closure(r, function, at, len(call.labels) - position)
        else:
            found = at
            while found < len(labels) and labels[found] != label and found in function.omissible:
                found += 1
            if labels[found : found + 1] != (label,):
                if label != "_" or "variadic" not in function.flags or not places:
                    return None
                found = places[-1]
        if found >= len(labels):
            return None
        places.append(found)
        at = found + 1
    return places if all(each in function.omissible for each in range(at, len(labels))) else None


def _for_first_closure(r: Evaluator, function: Decl, start: int, closures: int) -> int:
    """It has no label. It passes over defaults that take no function, and over any if a later parameter needs it."""
    end = len(function.labels)
    for at in range(start, end):
        if at not in function.omissible:
            return at if _may_take_closure(r, function, at) else end
        required_after = [each for each in range(at + 1, end) if each not in function.omissible]
        if len(required_after) < closures and _takes_closure(r, function, at):
            return at
    unsure = (at for at in reversed(range(start, end)) if _may_take_closure(r, function, at))
    return next(unsure, end)


def _takes_closure(r: Evaluator, function: Decl, position: int) -> bool:
    return isinstance(r.evaluate_at(function, function.parameters[position]), v.FunctionValue)


def _may_take_closure(r: Evaluator, function: Decl, position: int) -> bool:
    taken = r.evaluate_at(function, function.parameters[position])
    if isinstance(taken, v.LibraryObject):
        return STANDARD.plain(taken.name) not in CONCRETE
    return not isinstance(taken, v.InstanceValue) or v.is_type_parameter(taken)
