"""Calls: which function is called, what it returns, and what it passes to a callback."""

from __future__ import annotations

from typing import TYPE_CHECKING

from code_context.binding import containers, members, overloads, types
from code_context.binding import values as v
from code_context.binding.library import Gives
from code_context.binding.values import UNBOUND, UNKNOWN, Binding, Hit, Value
from code_context.facts import facts as f

if TYPE_CHECKING:
    from code_context.binding.resolver import Resolver
    from code_context.binding.rules import Rules
    from code_context.binding.units import Decl, Unit

_MOST_SIGNATURES = 4


def callee(r: Resolver, unit: Unit, binding: Binding, arguments: int) -> Binding:
    return overloads.choose(r, unit, binding, arguments) if r.rules(unit).overloads else binding


def constructors(r: Resolver, unit: Unit, expression: int) -> Binding:
    """The constructors that a call of a type runs."""
    operation, called, arguments = unit.row(expression)
    if operation not in (f.CALL, f.NEW):
        return UNBOUND
    rules, hits = r.rules(unit), []
    for option in r.evaluate(unit, called).options:
        made = types.instance_of(r, unit, option)
        if option.tag in (v.TYPE, v.SELF_TYPE, v.SUPER) or (operation == f.NEW and option.tag == v.SELF):
            ancestors = types.lineage(r, made).types if made.tag in (v.INSTANCE, v.SELF, v.SUPER) else ()
            ancestors = ancestors[option.tag == v.SUPER :]
            for holder in ancestors if rules.constructor else ancestors[:1]:
                found = members.own_members(r, holder.what, r.rules(holder.what).constructor or holder.what.name)
                if found := [each for each in found if each.kind in members.FUNCTION_KINDS]:
                    hits.append(Hit(tuple(found), holder, made))
                    break
    return callee(r, unit, Binding(tuple(hits)), arguments) if hits else UNBOUND


def applied(r: Resolver, unit: Unit, called: int, binding: Binding) -> Value:
    """The callee's value, with the type arguments that the call writes out."""
    value = members.value_of(r, binding)
    operation, _, type_arguments = unit.row(called)
    if operation == f.APPLY:
        return v.union([containers.apply(r, unit, each, type_arguments) for each in value.options])
    return r.evaluate(unit, called) if operation in (f.CALL, f.NEW) else value


def result(r: Resolver, unit: Unit, expression: int) -> Value:
    _, called, arguments = unit.row(expression)
    function = applied(r, unit, called, r.bind(unit, expression))
    if function.tag == v.UNION:
        return v.union([call(r, unit, each, arguments) for each in function.arguments])
    return call(r, unit, function, arguments)


def call(r: Resolver, unit: Unit, function: Value, arguments: int) -> Value:
    tag, library = function.tag, r.rules(unit).library
    if tag == v.FUNCTION:
        signatures = _signatures(function, unit.count(arguments))
        return v.union([_returned(r, unit, function, each, arguments) for each in signatures])
    if tag in (v.TYPE, v.SELF_TYPE):
        return construct(r, unit, function, arguments)
    if tag == v.FOREIGN:
        return _library_result(r, unit, function, unit.items(arguments))
    if tag == v.OBJECT and function.what in library.callables:
        return function.argument(-1)
    if tag not in (v.INSTANCE, v.SELF):
        return UNKNOWN
    if function.what.kind == "variant":
        return function
    if (signature := _as_function(r, function)).tag:
        return call(r, unit, signature, arguments)
    return (call_member(r, unit, function, library.call_method) if library.call_method else None) or UNKNOWN


def _signatures(function: Value, count: int | None) -> list[Decl]:
    declarations: list[Decl] = list(function.what)
    if len(declarations) > 1 and count is not None:
        fitting = [each for each in declarations if each.value and overloads.takes(each, count)]
        declarations = fitting or [each for each in declarations if each.value] or declarations
    return declarations[:_MOST_SIGNATURES]


def _as_function(r: Resolver, value: Value) -> Value:
    if value.tag in (v.INSTANCE, v.SELF):
        return next((each for each in types.lineage(r, value).others if each.tag == v.FUNCTION), UNKNOWN)
    return value if value.tag == v.FUNCTION else UNKNOWN


def call_member(r: Resolver, unit: Unit, receiver: Value, name: str) -> Value | None:
    """What a method of the project returns, or None if there is no such method."""
    found = members.declared(r, unit, receiver, name, f.CALLED)
    if not found.hits:
        return None
    method = members.value_of(r, found)
    return call(r, unit, method, 0) if method.tag == v.FUNCTION else UNKNOWN


def _returned(r: Resolver, unit: Unit, function: Value, declaration: Decl, arguments: int) -> Value:
    value = r.evaluate_at(declaration, declaration.value)
    if not value.tag:
        return value
    given = dict(function.bound) | _written(r, function, declaration)
    if (declaration.type_parameters or r.parent(declaration).type_parameters) and _has_parameter(value, given):
        given = _inferred(r, unit, declaration, arguments, given) | given
    return v.substitute(value, given) if given else value


def _has_parameter(value: Value, given: types.Given) -> bool:
    if value.tag in (v.INSTANCE, v.TYPE) and value.what.kind == "type_parameter":
        return value.what not in given
    is_closure = value.tag == v.FUNCTION or (value.tag == v.INSTANCE and not value.what.name)
    return is_closure or any(_has_parameter(each, given) for each in value.arguments)


def _inferred(r: Resolver, unit: Unit, declaration: Decl, arguments: int, known: types.Given) -> types.Given:
    """What the arguments say of a function's type parameters."""
    given = types.Given()
    passed = unit.items(arguments)
    skipped = bool(declaration.flags & f.RECEIVER) and len(passed) < len(declaration.parameters)
    for expression, argument in zip(declaration.parameters[skipped:], passed, strict=False):
        expected = r.evaluate_at(declaration, expression)
        if not _has_parameter(expected, known):
            continue
        actual = r.evaluate(unit, argument)
        types.unify(r, expected, actual, given)
        if actual.tag == v.FUNCTION and (signature := _as_function(r, expected)).tag:
            types.unify(r, call(r, unit, signature, 0), call(r, unit, actual, 0), given)
    return given


def construct(r: Resolver, unit: Unit, made: Value, arguments: int) -> Value:
    if made.tag == v.FUNCTION:
        function = made.what[0]
        return Value(v.INSTANCE, function) if function.name else call(r, unit, made, arguments)
    if made.tag in (v.INSTANCE, v.MODULE):
        return UNKNOWN if made.tag == v.INSTANCE else v.NULL
    instance = types.instance_of(r, unit, made)
    if instance.tag == v.INSTANCE and instance.what.type_parameters and not instance.arguments and arguments > 0:
        declaration, home = instance.what, r.unit(instance.what.file_id)
        found = members.own_members(r, declaration, r.rules(unit).constructor or declaration.name)
        given = _inferred(r, unit, found[0] if found else declaration, arguments, {})
        general = types.own_instance(home, declaration)
        return v.substitute(general, given)
    return instance


def argument(r: Resolver, unit: Unit, called: int, position: int) -> Value:
    """What a call expects at a position, given what it must return and the arguments before."""
    operation, inner, known = unit.row(called)
    called, known = (inner, known) if operation == f.GIVEN else (called, 0)
    function = applied(r, unit, called, r.bind(unit, called, True))
    expected = parameter(r, unit, function, position, is_call=True)
    if function.tag != v.FUNCTION or not (declaration := function.what[0]).type_parameters:
        return expected
    given = _written(r, function, declaration)
    if known:
        _, wanted, earlier = unit.row(known)
        given = _inferred(r, unit, declaration, earlier, given) | given
        if wanted:
            types.unify(r, r.evaluate_at(declaration, declaration.value), r.evaluate(unit, wanted), given)
    return v.substitute(expected, given) if given else expected


def _written(r: Resolver, function: Value, declaration: Decl) -> types.Given:
    """The type arguments that a call spells out."""
    declarations = r.unit(declaration.file_id).declarations
    return {declarations[at]: each for at, each in zip(declaration.type_parameters, function.arguments, strict=False)}


def parameter(r: Resolver, unit: Unit, function: Value, position: int, is_call: bool = False) -> Value:
    """What a function takes at a position. With `is_call`, as an argument of a call sees it."""
    if function.tag == v.UNION:
        return v.union([parameter(r, unit, each, position, is_call) for each in function.arguments])
    rules = r.rules(unit)
    if function.tag == v.FOREIGN:
        gives = rules.library.methods.get(function.what)
        if function.receiver.tag == v.OBJECT and (function.what in rules.library.visitors or gives is Gives.MAPPED):
            return v.make(v.OBJECT, "callback", [containers.element(r, unit, function.receiver)])
        return UNKNOWN
    if function.tag == v.OBJECT:
        return function.argument(position) if function.what in ("callback", *rules.library.callables) else UNKNOWN
    if function.tag == v.TYPE and is_call:
        found = members.declared(r, unit, function._replace(tag=v.INSTANCE), rules.constructor or "", f.ANY)
        function = members.value_of(r, found)
    signature = _as_function(r, function)
    options = []
    for each in signature.what[:_MOST_SIGNATURES] if signature.tag else ():
        at = len(each.parameters) - 1 if position < 0 else position + bool(is_call and each.flags & f.RECEIVER)
        if 0 <= at < len(each.parameters) or (each.parameters and each.flags & f.VARIADIC):
            expected = r.evaluate_at(each, each.parameters[min(at, len(each.parameters) - 1)])
            options.append(v.substitute(expected, dict(signature.bound)))
    return v.union(options) if options else UNKNOWN


def _library_result(r: Resolver, unit: Unit, function: Value, arguments: list[int]) -> Value:
    library, name, holder = r.rules(unit).library, function.what, function.receiver
    if holder.tag in (v.INSTANCE, v.SELF):
        return holder
    is_method = holder.tag == v.OBJECT
    gives = (library.methods if is_method else library.functions).get(name)
    if isinstance(gives, str):
        held = [containers.element(r, unit, holder)] if gives.endswith("<>") else []
        return v.make(v.OBJECT, gives.removesuffix("<>"), held)
    first = r.evaluate(unit, arguments[0]) if arguments else UNKNOWN
    if gives is not None:
        subject = holder if is_method else first
        return v.union([_given(r, unit, gives, function, each, first) for each in subject.options])
    if library.constructs(name):
        return v.make(v.OBJECT, name, function.arguments)
    stays_foreign = library.keeps_out(function) and all(library.keeps_out(r.evaluate(unit, it)) for it in arguments)
    return v.OPAQUE if stays_foreign else UNKNOWN


def _given(r: Resolver, unit: Unit, gives: Gives, function: Value, subject: Value, first: Value) -> Value:
    optional = r.rules(unit).library.optionals[:1]
    match gives:
        case Gives.SAME:
            return subject
        case Gives.TYPE:
            return v.type_of(subject)
        case Gives.ITEM:
            return containers.item(r, unit, subject)
        case Gives.CONTENT:
            return containers.unwrapped(r, unit, subject)
        case Gives.ELEMENT:
            return containers.element(r, unit, subject)
        case Gives.OPTIONAL_ITEM:
            return v.make(v.OBJECT, optional[0], [containers.item(r, unit, subject)])
        case Gives.ELEMENTS:
            return v.make(v.OBJECT, "list", [containers.element(r, unit, subject)])
        case Gives.VALUES:
            return v.make(v.OBJECT, "list", [containers.item(r, unit, subject)])
        case Gives.KEYS:
            return v.make(v.OBJECT, "list", [subject.argument(0) if subject.tag == v.OBJECT else UNKNOWN])
        case Gives.PAIRS:
            pair = [subject.argument(0) if subject.tag == v.OBJECT else UNKNOWN, containers.item(r, unit, subject)]
            return v.make(v.OBJECT, "list", [v.make(v.OBJECT, "tuple", pair)])
        case Gives.NUMBERED:
            pair = [Value(v.OBJECT, "int"), containers.element(r, unit, subject)]
            return v.make(v.OBJECT, "list", [v.make(v.OBJECT, "tuple", pair)])
        case Gives.MAPPED:
            return v.make(v.OBJECT, subject.what, [call(r, unit, first, 0)])
        case Gives.GUARD:
            return v.make(v.OBJECT, "guard", [subject.argument(0)])
        case Gives.TYPE_ARGUMENT:
            return v.make(v.OBJECT, "pointer", [function.argument(0)])
        case Gives.HOLDER:
            return types.instance_of(r, unit, function.receiver)
        case Gives.WRAPPED:
            holder = function.receiver
            name = holder.what if holder.tag == v.FOREIGN and holder.what[:1].isupper() else optional[0]
            return v.make(v.OBJECT, name, holder.arguments or [first])


def arithmetic(rules: Rules, left: Value, right: Value) -> Value:
    """The wider of two numbers, or the string that `+` makes of anything."""
    library = rules.library
    names = [library.plain(each.what) if each.tag == v.OBJECT else None for each in (left, right)]
    if library.string in names:
        return Value(v.OBJECT, library.string)
    ranks = [library.numbers.index(each) for each in names if each in library.numbers]
    if len(ranks) == 2:
        return Value(v.OBJECT, library.numbers[max(*ranks, library.numbers.index("int"))])
    return left if left == right or left.tag == v.INSTANCE else UNKNOWN
