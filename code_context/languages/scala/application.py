"""What a name means where it is read, called or matched. Any value may be called, and a method may need no brackets."""

from code_context.binding import bindings as b
from code_context.binding import calls, containers, members, overloads, relatives
from code_context.binding import values as v
from code_context.binding.bindings import Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.facts.kinds import FUNCTION_KINDS
from code_context.languages.scala import library, scopes


def as_used(r: Evaluator, unit: Unit, found: Binding, space: Space) -> Binding:
    if not found.hits or space not in (Space.VALUE, Space.CALLED):
        return found
    found = _without_overridden(r, found)
    if space == Space.CALLED:
        return _called(r, unit, _preferring(found, [it for it in found.declarations if it.kind in FUNCTION_KINDS]))
    found = _preferring(found, [each for each in found.declarations if _needs_nothing(each)])
    return overloads.choose(r, unit, found, None)


def as_implied(r: Evaluator, found: Binding) -> Binding:
    """A method whose name is not written is not taken for each of its namesakes where the receiver is unknown."""
    return _without_overridden(r, found)._replace(open=b.CLOSED) if found.hits else b.UNBOUND


def _without_overridden(r: Evaluator, found: Binding) -> Binding:
    if len(found.hits) < 2:
        return found
    kept: list[tuple[Decl, Value]] = []
    for hit in found.hits:
        nearer = [each for each, receiver in kept if receiver == hit.receiver]
        own = (it for it in hit.declarations if not any(relatives.overrides(r, each, it) for each in nearer))
        kept += [(each, hit.receiver) for each in own]
    return _preferring(found, [each for each, _ in kept])


def _preferring(found: Binding, wanted: list[Decl]) -> Binding:
    if not wanted or len(wanted) == len(found.declarations):
        return found
    hits = (hit._replace(declarations=tuple(it for it in hit.declarations if it in wanted)) for hit in found.hits)
    return found._replace(hits=tuple(hit for hit in hits if hit.declarations))


def _written_parameters(function: Decl) -> int:
    return len(function.parameters) - (1 if "receiver" in function.flags else 0)


def _needs_nothing(declaration: Decl) -> bool:
    return declaration.kind not in FUNCTION_KINDS or _written_parameters(declaration) == 0


def read(r: Evaluator, unit: Unit, named: Value) -> Value:
    if isinstance(named, v.Alternatives):
        return v.union([read(r, unit, each) for each in named.values])
    if isinstance(named, v.FunctionValue) and all(it.name and _needs_nothing(it) for it in named.overloads):
        return calls.call(r, unit, named)
    if isinstance(named, v.LibraryName):
        if named.name in ("Nil", "None"):
            return v.holding("List" if named.name == "Nil" else "Option", v.NULL)
        # A library's object may also have types for members.
        if (isinstance(named.source, v.LibraryObject) and not named.name[:1].isupper()) or named.name == "empty":
            return calls.call(r, unit, named)
    return named


def _called(r: Evaluator, unit: Unit, found: Binding) -> Binding:
    """Say what calling each value runs. An object's name also calls the class of that name."""
    hits: list[Namesakes] = []
    for hit in found.hits:
        first = hit.declarations[0]
        if first.kind in FUNCTION_KINDS or hit.gives is not None:
            hits.append(hit)
            continue
        value = members.value_of(r, Binding((hit,)))
        function = as_function(r, unit, value)
        made = scopes.companion(r, first) if "singleton" in first.flags else None
        has_apply = bool(_overloads_in(function))
        if made and "data" in made.flags:
            hits += [Namesakes((made,)), hit._replace(gives=function if has_apply else v.TypeValue(made))]
        elif made and made.kind == "class" and not has_apply:
            hits.append(Namesakes((made,)))
        else:
            hits.append(hit._replace(gives=function))
    return found._replace(hits=tuple(hits))


def _overloads_in(value: Value) -> list[Decl]:
    return [it for each in value.options if isinstance(each, v.FunctionValue) for it in each.overloads]


def as_function(r: Evaluator, unit: Unit, value: Value) -> Value:
    if isinstance(value, v.Alternatives):
        return v.union([as_function(r, unit, each) for each in value.values])
    if isinstance(value, v.INSTANCES) and (method := scopes.offered(r, unit, value, "apply", Space.CALLED)).hits:
        return members.value_of(r, _without_overridden(r, method))
    return library.as_function(r, unit, value)


def with_arguments(r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
    if isinstance(call.arguments, int):
        return _matched(r, unit, call.callee, call.arguments)
    callee = unit.rows[call.callee]
    if isinstance(unit.rows[callee.operand] if isinstance(callee, e.Applied) else callee, e.ValueOf | e.Declared):
        named = _called(r, unit, named)._replace(values=tuple(as_function(r, unit, it) for it in named.values))
    if call.arguments is None or not named.hits:
        return named
    if isinstance(callee, e.Member) and callee.name == "apply":
        return _among_applies(r, unit, named, call.arguments)
    if len(named.hits) == 2 and "data" in named.hits[0].declarations[0].flags:
        return _constructed(r, unit, named, call.arguments)
    if len(named.declarations) > 1:
        named = _preferring(named, [it for it in named.declarations if _takes_functions(r, unit, it, call.arguments)])
    if call.arguments and all(it.kind in FUNCTION_KINDS and _needs_nothing(it) for it in named.declarations):
        # The arguments are for what it returns.
        returned = (calls.call(r, unit, members.value_of(r, Binding((hit,)))) for hit in named.hits)
        hits = (hit._replace(gives=as_function(r, unit, it)) for hit, it in zip(named.hits, returned, strict=True))
        return named._replace(hits=tuple(hits))
    return named


def _takes_functions(r: Evaluator, unit: Unit, overload: Decl, arguments: tuple[e.Expr, ...]) -> bool:
    """Whether each function that is written in the call has as many parameters as this overload wants of it."""
    taken = overload.parameters[len(overload.parameters) - _written_parameters(overload) :]
    for parameter, argument in zip(taken, arguments, strict=False):
        row, wanted = unit.rows[argument], r.evaluate_at(overload, parameter)
        if not isinstance(row, e.Declared) or not isinstance(wanted, v.FunctionValue):
            continue
        given = unit.declarations[row.position]
        is_fixed = not given.name and "variadic" not in given.flags
        if is_fixed and len(given.parameters) != len(wanted.overloads[0].parameters):
            return False
    return True


def _constructed(r: Evaluator, unit: Unit, named: Binding, arguments: tuple[e.Expr, ...]) -> Binding:
    """A case class has an `apply` from the compiler, besides those that its object declares."""
    made, its_object = named.hits
    declared = _overloads_in(its_object.gives or UNKNOWN)
    if not any(_fits(r, unit, each, arguments) for each in declared):
        return named._replace(hits=(made, its_object._replace(gives=v.TypeValue(made.declarations[0]))))
    is_made = _fits(r, unit, _primary_constructor(r, made.declarations[0]), arguments)
    return named if is_made else named._replace(hits=(its_object,))


def _among_applies(r: Evaluator, unit: Unit, named: Binding, arguments: tuple[e.Expr, ...]) -> Binding:
    """The compiler's own `apply` of a case class competes with those that are written."""
    receiver = named.hits[0].receiver
    made = scopes.companion(r, receiver.declaration) if isinstance(receiver, v.OfType) else None
    if made is None or "data" not in made.flags or not _fits(r, unit, _primary_constructor(r, made), arguments):
        return named
    fitting = [each for each in named.declarations if _fits(r, unit, each, arguments)]
    if not fitting:
        return b.to_value(v.TypeValue(made))
    is_replaced = any(
        overloads.signature(r, it) == overloads.signature(r, _primary_constructor(r, made)) for it in fitting
    )
    return named if is_replaced else _preferring(named, fitting).doubted()


def _primary_constructor(r: Evaluator, made: Decl) -> Decl:
    return next(each for each in members.own_members(r, made, "this") if not each.symbol_id)


def _fits(r: Evaluator, unit: Unit, function: Decl, arguments: tuple[e.Expr, ...]) -> bool:
    pairs = zip(function.parameters, arguments, strict=False)
    values = ((r.evaluate_at(function, taken), r.evaluate(unit, given)) for taken, given in pairs)
    costs = (overloads.cost_of_passing(r, library.STANDARD, *each) for each in values)
    return overloads.takes(function, len(arguments)) and overloads.MISMATCH not in costs


def _matched(r: Evaluator, unit: Unit, extractor: e.Expr, count: int) -> Binding:
    """What a pattern names. Calling that gives a tuple: what was matched, and then its parts."""
    found = r.bind(unit, extractor)
    if not found.hits:
        return found._replace(values=found.values or (UNKNOWN,))
    hits: list[Namesakes] = []
    for hit in found.hits:
        first, value = hit.declarations[0], members.value_of(r, Binding((hit,)))
        made = (scopes.companion(r, first) if "singleton" in first.flags else first) or first
        method = (
            scopes.offered(r, unit, value, "unapply", Space.CALLED) if isinstance(value, v.INSTANCES) else b.UNBOUND
        )
        pieces: list[Value] = [UNKNOWN]
        if isinstance(function := members.value_of(r, method), v.FunctionValue):
            pieces = [calls.parameter(r, unit, function, 0), *_parts(r, unit, calls.call(r, unit, function), count)]
        elif "data" in made.flags:
            pieces = [v.InstanceValue(made), *(r.evaluate_at(made, each) for each in made.parameters)]
        gives = v.Returning(v.holding("tuple", *(UNKNOWN if v.is_type_parameter(it) else it for it in pieces)))
        is_generated = made is not first and "data" in made.flags and not method.hits
        hits += [hit._replace(gives=gives), *([Namesakes((made,), gives=gives)] if is_generated else [])]
    return found._replace(hits=tuple(hits))


def _parts(r: Evaluator, unit: Unit, result: Value, count: int) -> list[Value]:
    is_optional = isinstance(result, v.LibraryObject) and result.name in ("Option", "Some")
    content = v.argument(result, 0) if is_optional else result
    if count == 1 and is_optional:
        return [content]
    return [containers.part(r, unit, content, at) for at in range(count)]
