"""What only Dart has: the order in which a bare name is sought, named parameters, and the generics of its SDK."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import calls, containers, members, scopes, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.library import Gives
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.languages.dart import library
from code_context.languages.dart.library import SDK, SDK_CUSTOMS

_CALLBACK_RESULTS = ("map", "mapIndexed", "asyncMap", "then", "expand", "generate")


class SdkCustoms(Customs):
    name = SDK_CUSTOMS
    family = "dart"

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        if row.rule == "bare name":
            return _bare_name(r, unit, row.operand)
        if row.rule == "callback":
            return b.to_value(_callback(r, unit, row.operand))
        if row.rule == "getter":
            return b.to_value(_read(r, unit, r.bind(unit, row.operand)))
        operands = r.evaluate(unit, row.operand).options
        return b.to_value(v.union(_operation(r, unit, each, row.names[0]) for each in operands))

    def keyword(self, r: Evaluator, unit: Unit, callee: Value, row: e.Keyword) -> Binding | None:
        """A label means a field only if its parameter is `this.name`, or `super.name` for such a one."""
        if isinstance(callee, v.TYPES):
            callee = members.value_of(r, Binding(calls.constructors_of(r, unit, types.instance_of(r, unit, callee))))
        if isinstance(callee, v.LibraryName) and callee.is_standard:
            return b.to_value(v.library_member(callee, row.name))
        if not isinstance(callee, v.FunctionValue) or row.name not in (function := callee.overloads[0]).labels:
            return Binding(open=b.FIELDS)
        return _parameter(r, function, row.name, dict(callee.bound))

    def other_names(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        """The label of `{this._size}` is `size`."""
        unit, holder = r.unit(declaration.file_id), r.parent(declaration)
        written = unit.declarations[declaration.position].name  # A rename asks about a copy with the new name.
        if declaration.kind != "field" or not written.startswith("_"):
            return ()
        constructors = (it for it in unit.all_children(holder) if it.kind == "constructor" and written[1:] in it.labels)
        rows = (unit.rows[_labelled(each, written[1:])] for each in constructors)
        is_set_by_label = any(isinstance(row, e.Member) and row.name == written for row in rows)
        return [declaration.name.removeprefix("_")] if is_set_by_label else ()

    def result(self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]) -> Value | None:
        name, holder = function.name, function.source
        if len(function.arguments) == 1 and name in library.LOCATORS:
            return v.or_anything(function.arguments[0])
        if r.is_wide and not function.is_standard:
            return None
        if isinstance(holder, v.LibraryObject):
            return _of_method(r, unit, function, holder, arguments)
        if name[:1].isupper():
            return _constructed(r, unit, function, "", arguments)
        if isinstance(holder, v.LibraryName) and (holder.arguments or holder.name in (*SDK.supertypes, "Completer")):
            return _constructed(r, unit, holder, name, arguments)
        return None


def _bare_name(r: Evaluator, unit: Unit, through_this: Expr) -> Binding:
    """A name that the type around it does not declare: the library's or an import's, and else an inherited one."""
    row = unit.rows[through_this]
    assert isinstance(row, e.Member)
    outer = scopes.look_up(r, unit, unit.root, row.name, Space.VALUE)
    is_prefix = any(not isinstance(it, v.LibraryName) or it.is_module for it in outer.values)
    if outer.hits or is_prefix or row.name in library.STANDARD_NAMES:
        return outer
    inherited = r.bind(unit, through_this)
    if inherited.hits:
        return inherited
    is_member = row.name[:1].islower() and any(isinstance(it, v.LibraryName) for it in inherited.values)
    values = tuple(it for it in inherited.values if isinstance(it, v.LibraryName)) if is_member else outer.values
    doubt = inherited.open - b.MEMBERS if UNKNOWN not in r.evaluate(unit, row.receiver).options else inherited.open
    return Binding(values=values, doubtful=inherited.doubtful, open=outer.open | doubt)


def _labelled(function: Decl, label: str) -> Expr:
    return function.parameters[function.labels.index(label) - len(function.labels)]


def _parameter(r: Evaluator, function: Decl, label: str, given: v.Given) -> Binding:
    """Its value is the type that it expects."""
    home, parameter = r.unit(function.file_id), _labelled(function, label)
    if isinstance(home.rows[parameter], e.Member | e.Keyword):
        found = r.bind(home, parameter)
        value = v.substitute(members.value_of(r, found), given)
        return found._replace(hits=tuple(hit._replace(gives=value) for hit in found.hits), receivers=())
    return Binding(values=(v.substitute(r.evaluate(home, parameter), given),), is_parameter=True)


def _read(r: Evaluator, unit: Unit, member: Binding) -> Value:
    named = [it for it in member.values if isinstance(it, v.LibraryName) and isinstance(it.source, v.LibraryObject)]
    if member.hits or not named:
        return members.value_of(r, member)
    # Of several bases in a library, the generic ones are those that can hold something of ours.
    generic = [each for each in named if v.argument(each.source, 0) is not UNKNOWN]
    value = v.union(_of_getter(r, unit, each) for each in generic or named)
    return v.or_anything(value) if member.open & b.MEMBERS else value


def _of_getter(r: Evaluator, unit: Unit, getter: v.LibraryName) -> Value:
    name, holder = getter.name, getter.source
    if name in library.CONTENT_GETTERS:
        return v.argument(holder, -1)
    if name in library.DYNAMIC_GETTERS:
        return UNKNOWN
    if name == "key":
        return v.argument(holder, 0) if isinstance(holder, v.LibraryObject) and holder.name == "MapEntry" else getter
    if name == "entries":
        return v.holding("Iterable", v.holding("MapEntry", v.argument(holder, 0), v.argument(holder, 1)))
    if name == "indexed":
        return v.holding("Iterable", v.holding("tuple", v.LibraryObject("int"), containers.element(r, unit, holder)))
    return calls.call(r, unit, getter)


def _callback(r: Evaluator, unit: Unit, argument: Expr) -> Value:
    """The function that a method expects, if it is a collection's, a future's or a stream's."""
    row = unit.rows[argument]
    assert isinstance(row, e.ArgumentOf)
    named = r.bind(unit, row.callee, True)
    methods = [it for it in named.values if isinstance(it, v.LibraryName) and isinstance(it.source, v.LibraryObject)]
    if named.hits or not methods:
        return r.evaluate(unit, argument)
    expected = v.union(v.holding("callback", *_passed_by(r, unit, each)) for each in methods)
    return v.or_anything(expected) if named.open else expected


def _passed_by(r: Evaluator, unit: Unit, method: v.LibraryName) -> tuple[Value, ...]:
    holder, element = method.source, containers.element(r, unit, method.source)
    if method.name == "update":
        return (containers.item(r, unit, holder),)
    if method.name == "fold":
        return v.argument(method, 0), element
    if method.name.endswith("Indexed"):
        return v.LibraryObject("int"), element
    return element, containers.item(r, unit, holder)


def _of_method(
    r: Evaluator, unit: Unit, method: v.LibraryName, holder: v.LibraryObject, arguments: Sequence[Expr]
) -> Value | None:
    name = method.name
    kind = holder.name if holder.name in ("Future", "Stream") else "Iterable"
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


def _operation(r: Evaluator, unit: Unit, left: Value, sign: str) -> Value:
    if isinstance(left, v.INSTANCES):
        return r.call_member(unit, left, f"operator {sign}") or UNKNOWN
    if not isinstance(left, v.LibraryObject):
        return v.OPAQUE if v.is_foreign(left) else UNKNOWN
    if left.name in ("int", "double", "num"):
        return v.OPAQUE if left.name != "double" else left  # The other operand decides which number it is.
    return left
