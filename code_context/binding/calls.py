"""Calls: which function is called, what it returns, and what it passes to a callback."""

from code_context.binding import bindings as b
from code_context.binding import containers, members, outside, overloads, types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.library import Gives, Library
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Given, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Arguments, Expr, Space
from code_context.facts.kinds import FUNCTION_KINDS

_MOST_SIGNATURES = 4


def callee(r: Evaluator, unit: Unit, binding: Binding, arguments: Arguments) -> Binding:
    rules = r.rules(unit)  # Where labels choose, the language's rules have done that already.
    return overloads.choose(r, unit, binding, arguments) if rules.overloads and not rules.has_labels else binding


def constructors(r: Evaluator, unit: Unit, expression: Expr) -> Binding:
    """The constructors that a call of a type runs."""
    row = unit.rows[expression]
    if not isinstance(row, e.CallOf | e.New):
        return UNBOUND
    if (ruled := r.rules(unit).constructors(r, unit, row)) is not None:
        return ruled
    hits: list[Namesakes] = []
    for option in r.evaluate(unit, row.callee).options:
        if isinstance(option, (*v.TYPES, v.Super)) or (isinstance(row, e.New) and isinstance(option, v.This)):
            hits += constructors_of(r, unit, types.instance_of(r, unit, option))
    return callee(r, unit, Binding(tuple(hits)), row.arguments) if hits else UNBOUND


def constructors_of(r: Evaluator, unit: Unit, made: Value) -> tuple[Namesakes, ...]:
    if not isinstance(made, (*v.INSTANCES, v.Super)):
        return ()
    ancestors = types.lineage(r, made).types
    if isinstance(made, v.Super):
        ancestors = ancestors[1:]
    for holder in ancestors if r.rules(unit).constructor else ancestors[:1]:
        name = r.rules(holder.declaration).constructor or holder.declaration.name
        if found := [it for it in members.own_members(r, holder.declaration, name) if it.kind in FUNCTION_KINDS]:
            return b.grouped(found, holder, made)
    return ()


def applied(r: Evaluator, unit: Unit, called: Expr, binding: Binding) -> Value:
    """The callee's value, with the type arguments that the call writes out."""
    row = unit.rows[called]
    if isinstance(row, e.WithLabels):
        return applied(r, unit, row.callee, binding)
    if isinstance(row, e.CallOf | e.New):
        return r.evaluate(unit, called)
    value = members.value_of(r, binding)
    if isinstance(row, e.Applied):
        return v.union([containers.apply(r, unit, each, row.arguments) for each in value.options])
    return value


def call(r: Evaluator, unit: Unit, function: Value, arguments: Arguments = ()) -> Value:
    if not r.is_wide:
        return _call(r, unit, function, arguments)
    result = r.settled(unit, _call(r, unit, r.settled(unit, function), arguments))
    if named := outside.name_of(r, function):
        # What a framework makes at run time cannot be read from its source.
        for customs in r.customs(unit):
            if (customary := customs.library_result(r, unit, named, e.passed(arguments))) is not None:
                return customary if isinstance(function, v.TypeValue) else v.union((result, customary))
    return result


def _call(r: Evaluator, unit: Unit, function: Value, arguments: Arguments) -> Value:
    library = r.rules(unit).library
    if isinstance(function, v.Alternatives):
        return v.union([call(r, unit, each, arguments) for each in function.values])
    if isinstance(function, v.FunctionValue):
        signatures = _signatures(function, e.number_of(arguments))
        returned = [_returned(r, unit, function, each, arguments) for each in signatures[:_MOST_SIGNATURES]]
        if len(signatures) > _MOST_SIGNATURES:
            returned.append(UNKNOWN)
        return v.union(returned)
    if isinstance(function, v.Returning):
        return function.result
    if isinstance(function, v.TYPES):
        return construct(r, unit, function, arguments)
    if isinstance(function, v.LibraryName):
        return _library_result(r, unit, function, e.passed(arguments))
    if isinstance(function, v.LibraryObject) and function.name in library.callables:
        return v.argument(function, -1)
    if not isinstance(function, v.INSTANCES):
        return UNKNOWN
    if function.declaration.kind == "variant":
        return function
    if signature := _as_function(r, function):
        return call(r, unit, signature, arguments)
    return (call_member(r, unit, function, library.call_method) if library.call_method else None) or UNKNOWN


def _signatures(function: v.FunctionValue, count: int | None) -> list[Decl]:
    declarations = list(function.overloads)
    if len(declarations) > 1 and count is not None:
        fitting = [each for each in declarations if each.value and overloads.takes(each, count)]
        return fitting or [each for each in declarations if each.value] or declarations
    return declarations


def _as_function(r: Evaluator, value: Value) -> v.FunctionValue | None:
    options = types.lineage(r, value).others if isinstance(value, v.INSTANCES) else (value,)
    return next((each for each in options if isinstance(each, v.FunctionValue)), None)


def call_member(r: Evaluator, unit: Unit, receiver: v.OfType, name: str) -> Value | None:
    """What a method of the project returns, or None if there is no such method."""
    found = members.declared(r, unit, receiver, name, Space.CALLED)
    if not found.hits:
        return None
    method = members.value_of(r, found)
    return call(r, unit, method) if isinstance(method, v.FunctionValue) else UNKNOWN


def _returned(r: Evaluator, unit: Unit, function: v.FunctionValue, declaration: Decl, arguments: Arguments) -> Value:
    value = r.evaluate_at(declaration, declaration.value)
    if value is UNKNOWN:
        return value
    given = dict(function.bound) | _written(r, function, declaration)
    if (declaration.type_parameters or r.parent(declaration).type_parameters) and _has_parameter(value, given):
        given = _inferred(r, unit, declaration, e.passed(arguments), given) | given
    return v.substitute(value, given) if given else value


def _has_parameter(value: Value, given: Given) -> bool:
    if isinstance(value, v.InstanceValue | v.TypeValue) and value.declaration.kind == "type_parameter":
        return value.declaration not in given
    if isinstance(value, v.FunctionValue) or (isinstance(value, v.InstanceValue) and not value.declaration.name):
        return True  # A closure.
    return any(_has_parameter(each, given) for each in v.written_inside(value))


def _inferred(r: Evaluator, unit: Unit, declaration: Decl, passed: tuple[Expr, ...], known: Given) -> Given:
    """What the arguments say of a function's type parameters."""
    given, parameters = Given(), declaration.parameters
    if "receiver" in declaration.flags and len(passed) < len(parameters):
        parameters = parameters[1:]
    for parameter, argument in zip(parameters, passed, strict=False):
        expected = r.evaluate_at(declaration, parameter)
        if not _has_parameter(expected, known):
            continue
        actual = r.evaluate(unit, argument)
        types.unify(r, expected, actual, given)
        if isinstance(actual, v.FunctionValue) and (signature := _as_function(r, expected)):
            types.unify(r, call(r, unit, signature), call(r, unit, actual), given)
    return given


def construct(r: Evaluator, unit: Unit, made: Value, arguments: Arguments) -> Value:
    if isinstance(made, v.FunctionValue):
        function = made.overloads[0]
        return v.InstanceValue(function) if function.name else call(r, unit, made, arguments)
    if isinstance(made, v.InstanceValue):
        return UNKNOWN
    if isinstance(made, v.ModuleValue):  # What it exports as a whole is the other alternative.
        return v.NULL
    instance, passed = types.instance_of(r, unit, made), e.passed(arguments)
    if (
        isinstance(instance, v.InstanceValue)
        and instance.declaration.type_parameters
        and not instance.arguments
        and passed
    ):
        declaration = instance.declaration
        found = members.own_members(r, declaration, r.rules(unit).constructor or declaration.name)
        given = _inferred(r, unit, found[0] if found else declaration, passed, {})
        return v.substitute(types.own_instance(r.unit(declaration.file_id), declaration, v.InstanceValue), given)
    return instance


def argument(r: Evaluator, unit: Unit, row: e.ArgumentOf) -> Value:
    """What a call expects at a position, given what it must return and the arguments before."""
    function = applied(r, unit, row.callee, r.bind(unit, row.callee, True))
    expected = parameter(r, unit, function, row.position, is_call=True)
    signature = next((each for each in function.options if isinstance(each, v.FunctionValue)), None)
    if signature is None or not (declaration := signature.overloads[0]).type_parameters:
        return expected
    given = _written(r, signature, declaration)
    given = _inferred(r, unit, declaration, row.earlier, given) | given
    if row.result:
        types.unify(r, r.evaluate_at(declaration, declaration.value), r.evaluate(unit, row.result), given)
    return v.substitute(expected, given) if given else expected


def _written(r: Evaluator, function: v.FunctionValue, declaration: Decl) -> Given:
    """The type arguments that a call spells out."""
    declarations = r.unit(declaration.file_id).declarations
    return {declarations[at]: each for at, each in zip(declaration.type_parameters, function.arguments, strict=False)}


def parameter(r: Evaluator, unit: Unit, function: Value, position: int, is_call: bool = False) -> Value:
    """What a function takes at a position, which is -1 for the last. With `is_call`, as an argument sees it."""
    if isinstance(function, v.Alternatives):
        return v.union([parameter(r, unit, each, position, is_call) for each in function.values])
    rules = r.rules(unit)
    if isinstance(function, v.LibraryName):
        if function.name in rules.library.adders and isinstance(function.source, v.LibraryObject):
            return containers.element(r, unit, function.source)
        if function.name in rules.library.fetchers and isinstance(function.source, v.LibraryObject):
            is_result = position == len(function.source.arguments) - 1  # A map's key comes before it.
            return containers.item(r, unit, function.source) if is_result else UNKNOWN
        visits = function.name in rules.library.visitors or rules.library.methods.get(function.name) is Gives.MAPPED
        if visits and isinstance(function.source, v.LibraryObject):
            return v.holding("callback", containers.element(r, unit, function.source))
        return UNKNOWN
    if isinstance(function, v.LibraryObject):
        return v.argument(function, position) if function.name in ("callback", *rules.library.callables) else UNKNOWN
    if isinstance(function, v.TypeValue) and is_call:
        made = v.seen_as(v.InstanceValue, function)
        if rules.constructor:
            function = members.value_of(r, members.declared(r, unit, made, rules.constructor, Space.ANY))
        else:
            function = members.value_of(r, Binding(constructors_of(r, unit, made)))
    signature = _as_function(r, function)
    if signature is None:
        return UNKNOWN
    options = [UNKNOWN] if len(signature.overloads) > _MOST_SIGNATURES else []
    for each in signature.overloads[:_MOST_SIGNATURES]:
        at = position + 1 if is_call and "receiver" in each.flags else position
        if position < 0 or (at >= len(each.parameters) and "variadic" in each.flags):
            at = len(each.parameters) - 1
        if 0 <= at < len(each.parameters):
            options.append(v.substitute(r.evaluate_at(each, each.parameters[at]), dict(signature.bound)))
    return v.union(options) if options else UNKNOWN


def _library_result(r: Evaluator, unit: Unit, function: v.LibraryName, arguments: tuple[Expr, ...]) -> Value:
    for customs in r.customs(unit):
        if (customary := customs.library_result(r, unit, function, arguments)) is not None:
            return customary
    if (by_rules := r.rules(unit).library_result(r, unit, function, arguments)) is not None:
        return by_rules
    library, holder = r.rules(unit).library, function.source
    if isinstance(holder, v.INSTANCES):
        return holder
    is_method = isinstance(holder, v.LibraryObject)
    gives = (library.methods if is_method else library.functions).get(function.name)
    if isinstance(holder, v.LibraryName):
        gives = library.functions.get(f"{holder.name}.{function.name}", gives)
    # On a type that we do not know, `size(2)` and `name("a")` are more likely a builder's.
    may_be_builder = isinstance(holder, v.LibraryObject) and library.supertypes and not library.ancestors(holder.name)
    if may_be_builder and arguments and isinstance(gives, str) and not gives.endswith("<>"):
        gives = None
    if isinstance(gives, str):
        held = [containers.element(r, unit, holder)] if gives.endswith("<>") else []
        result = v.holding(gives.removesuffix("<>"), *held)
        return result if function.is_standard else v.or_anything(result)
    if gives is not None:
        first = r.evaluate(unit, arguments[0]) if arguments else UNKNOWN
        subject = holder if is_method else first
        result_value = v.union([_given(r, unit, gives, function, each, first) for each in subject.options])
        # Without types to check it, a default or a further argument may be what comes back.
        return v.or_anything(result_value) if library.is_dynamic and gives is not Gives.TYPE else result_value
    if isinstance(holder, v.LibraryObject) and (chained := library.chained(holder.name)):
        return v.LibraryObject(chained)
    if library.constructs(function.name) or (function.name in library.deduced and function.arguments):
        return v.LibraryObject(function.name, function.arguments, function.qualifier, function.is_standard)
    stays_foreign = library.gives_foreign(function, (r.evaluate(unit, it) for it in arguments))
    return v.OPAQUE if stays_foreign else UNKNOWN


def _given(r: Evaluator, unit: Unit, gives: Gives, function: v.LibraryName, subject: Value, first: Value) -> Value:
    optional = r.rules(unit).library.optionals[0]
    key = v.argument(subject, 0) if isinstance(subject, v.LibraryObject) else UNKNOWN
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
            return v.holding(optional, containers.item(r, unit, subject))
        case Gives.ELEMENTS:
            return v.holding("list", containers.element(r, unit, subject))
        case Gives.VALUES:
            return v.holding("list", containers.item(r, unit, subject))
        case Gives.KEYS:
            return v.holding("list", key)
        case Gives.PAIRS:
            return v.holding("list", v.holding("tuple", key, containers.item(r, unit, subject)))
        case Gives.NUMBERED:
            return v.holding("list", v.holding("tuple", v.LibraryObject("int"), containers.element(r, unit, subject)))
        case Gives.MAPPED:
            return v.holding(subject.name, call(r, unit, first)) if isinstance(subject, v.LibraryObject) else UNKNOWN
        case Gives.GUARD:
            return v.holding("guard", v.argument(subject, 0))
        case Gives.TYPE_ARGUMENT:
            return v.holding("pointer", v.argument(function, 0))
        case Gives.NAMED:
            return v.argument(function, 0)
        case Gives.NAMED_ELEMENTS:
            return v.holding(r.rules(unit).library.sequence, v.argument(function, 0))
        case Gives.HOLDER:
            return types.instance_of(r, unit, function.source)
        case Gives.WRAPPED:
            holder = function.source
            if isinstance(holder, v.LibraryName):
                return v.holding(holder.name if holder.name[:1].isupper() else optional, *(holder.arguments or [first]))
            return v.holding(optional, first)


def arithmetic(library: Library, left: Value, right: Value) -> Value:
    """The wider of two numbers, or the string that `+` makes of anything."""
    names = [library.plain(each.name) if isinstance(each, v.LibraryObject) else "" for each in (left, right)]
    if library.string in names:
        return v.LibraryObject(library.string)
    ranks = [library.numbers.index(each) for each in names if each in library.numbers]
    if len(ranks) == 2:
        return v.LibraryObject(library.numbers[max(*ranks, library.numbers.index("int"))])
    if library.overloads_operators and isinstance(left, v.INSTANCES):
        return v.or_anything(left)
    return left if left == right or isinstance(left, v.InstanceValue) else UNKNOWN
