"""What a Swift call runs besides what it names, what its labels mean, and what it expects of its arguments."""

from code_context.binding import bindings as b
from code_context.binding import calls, containers, members, types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.languages.swift.library import MODIFIER_TAKES, STANDARD, VIEWS_TAKE
from code_context.languages.swift.overloads import Candidate, Fit, candidates, choose, fits_of, not_overridden

_WRAPPED_LABELS = ("initialValue", "wrappedValue")
_TAKES_NOTIFICATION_NAME = {
    *((name, "name") for name in ("post", "addObserver", "removeObserver")),
    ("addObserver", "forName"),
    ("publisher", "for"),
}


def initializers(r: Evaluator, unit: Unit, callee: Value) -> Binding:
    is_type = isinstance(callee, v.TYPES) or (isinstance(callee, v.LibraryName) and callee.name[:1].isupper())
    found = members.member(r, unit, callee, "init", Space.CALLED) if is_type else UNBOUND
    return Binding(found.hits) if found.hits else UNBOUND


def constructors(r: Evaluator, unit: Unit, call: e.WithLabels, arguments: tuple[Expr, ...]) -> Binding:
    named = b.merged(initializers(r, unit, each) for each in r.evaluate(unit, call.callee).options)
    fitting = candidates(r, named, call)
    chosen = choose(r, unit, named, call, arguments) if fitting else UNBOUND
    # `String(x)` has a hundred overloads in its library.
    is_unlabelled = set(call.labels) <= {"_"} and any(isinstance(it.hit.holder, v.LibraryName) for it in fitting)
    if is_unlabelled and any(Fit.UNSURE in fits_of(r, unit, each, arguments) for each in fitting):
        return chosen.doubted()
    return chosen if chosen.hits or chosen.doubtful else UNBOUND


def callees(r: Evaluator, unit: Unit, call: e.WithLabels) -> list[Candidate]:
    """By the labels alone, since the arguments' types may depend on the answer."""
    named = r.bind(unit, call.callee, True)
    made = [initializers(r, unit, each) for each in calls.applied(r, unit, call.callee, named).options]
    return not_overridden(r, candidates(r, b.merged([named, *made]), call))


def expected_argument(r: Evaluator, unit: Unit, row: e.ArgumentOf, call: e.WithLabels) -> Value:
    options = []
    for each in callees(r, unit, call):
        given = v.Given()
        for at, earlier in enumerate(row.earlier if each.declaration.type_parameters else ()):
            types.unify(r, each.expected(r, at), r.evaluate(unit, earlier), given)
        options.append(v.substitute(each.expected(r, row.position), given))
    if options:
        return v.union(options)
    function = calls.applied(r, unit, call.callee, r.bind(unit, call.callee, True))
    if isinstance(function, v.LibraryName):
        return _expected_by_library(r, unit, function, call, row.position)
    is_closure = isinstance(function, v.FunctionValue) and not function.overloads[0].name
    return calls.parameter(r, unit, function, row.position) if is_closure else UNKNOWN


def _expected_by_library(r: Evaluator, unit: Unit, function: v.LibraryName, call: e.WithLabels, position: int) -> Value:
    holder, name, label = function.source, function.name, call.labels[position]
    holder_name = holder.name if isinstance(holder, v.LibraryName | v.LibraryObject) else ""
    if holder_name == "Result" and isinstance(holder, v.LibraryName):
        return v.argument(holder, 0 if name == "success" else 1)
    if (holder_name in STANDARD.pointers and name == "constant") or label in _WRAPPED_LABELS:
        return v.argument(holder, 0)
    if holder_name.startswith("Keyed") and label == "forKey":
        return v.argument(holder, 0)
    if name in STANDARD.adders and isinstance(holder, v.LibraryObject):
        element = containers.element(r, unit, holder)
        if position >= call.listed or label == "where":
            return v.holding("callback", element)
        return holder if label == "contentsOf" else element
    if taken := _taken_by_framework(name, holder_name, label):
        return taken
    return calls.parameter(r, unit, function, position)


def _taken_by_framework(name: str, holder_name: str, label: str) -> Value | None:
    if (name, label) in _TAKES_NOTIFICATION_NAME and holder_name == "NotificationCenter":
        return v.LibraryObject("Name")
    if name == "padding" and label == "_":
        return v.union((v.LibraryObject("Edge"), v.LibraryObject("CGFloat")))
    is_of_view = STANDARD.chained(holder_name) or STANDARD.chained(name) or name.startswith("ToolbarItem")
    taken = MODIFIER_TAKES.get(name) if label == "_" else VIEWS_TAKE.get(label) if is_of_view else None
    return v.LibraryObject(taken) if isinstance(taken, str) else None


def label_meaning(r: Evaluator, unit: Unit, call: e.WithLabels, name: str) -> Binding:
    """A label of the initializer that a struct gets by default is the name of the property that it sets."""
    found = callees(r, unit, call)
    made = [each for each in found if "promoted" in each.declaration.flags]
    if made:
        homes = [(r.unit(each.declaration.file_id), r.parent(each.declaration)) for each in made]
        fields = [it for home, holder in homes for it in home.children(holder, name) if "promoted" in it.flags]
        return b.to_declarations(fields) if len(made) == len(found) else b.to_declarations(fields).doubted()
    callee = r.evaluate(unit, call.callee)
    if found or isinstance(callee, v.LibraryName):
        return Binding(is_parameter=True)
    return Binding(open=b.FIELDS)
