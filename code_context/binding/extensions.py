"""Members that a receiver gets from the scope around it: extension functions, and a lambda's implicit receiver."""

from code_context.binding import bindings as b
from code_context.binding import members, overloads, types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.facts.kinds import FUNCTION_KINDS


def member(r: Evaluator, unit: Unit, receiver: Value, name: str, space: Space) -> Binding:
    """The receiver's own member, with the extensions that fit it best as further overloads."""
    rules = r.rules(unit)
    if (by_rules := rules.member(r, unit, receiver, name, space)) is not None:
        return by_rules
    own = members.member(r, unit, receiver, name, space)
    if not rules.has_extensions or space == Space.TYPE or isinstance(receiver, v.NamespaceValue):
        return own
    if any(space != Space.CALLED or each.kind not in FUNCTION_KINDS for each in own.declarations):
        return own
    in_scope = r.once((unit, name, "extensions"), UNBOUND, rules.extensions, r, unit, name)
    if space == Space.VALUE and _are_only_called(r, unit, in_scope):
        return own
    options = [_extended(r, unit, each, in_scope, own) for each in receiver.options] if in_scope.is_found else []
    found = b.merged(options)
    if not found.hits:
        return b.merged((own, found))
    return b.merged((own, found)) if own.hits or UNKNOWN in receiver.options else found


def _are_only_called(r: Evaluator, unit: Unit, found: Binding) -> bool:
    """Whether these are functions, in a language where a name that is not called never means one."""
    meant = [each for hit in (*found.hits, *found.doubtful) for each in hit.declarations]
    return r.rules(unit).methods_apart and bool(meant) and all(each.kind in FUNCTION_KINDS for each in meant)


def _holds_another_type(r: Evaluator, unit: Unit, extended: Value, receiver: Value) -> bool:
    """As a `List<Bill>` does where a `List<Order>` is extended. Variance may allow a subtype or a supertype."""
    if isinstance(extended, v.InstanceValue) and isinstance(receiver, v.INSTANCES) and extended.arguments:
        ancestors = types.lineage(r, receiver).types
        receiver = next((it for it in ancestors if it.declaration is extended.declaration), UNKNOWN)
    if type(extended) is not type(receiver) or not isinstance(extended, v.InstanceValue | v.LibraryObject):
        return False
    library, wanted, held = r.rules(unit).library, extended.arguments, v.written_inside(receiver)
    return len(wanted) == len(held) and any(
        not (v.is_type_parameter(one) or v.is_type_parameter(other))
        and overloads.cost_of_passing(r, library, one, other) == overloads.MISMATCH
        and overloads.cost_of_passing(r, library, other, one) == overloads.MISMATCH
        for one, other in zip(wanted, held, strict=True)
    )


def _extended(r: Evaluator, unit: Unit, receiver: Value, in_scope: Binding, own: Binding) -> Binding:
    def cost(extension: Decl) -> int:
        extended = r.evaluate_at(extension, extension.parameters[0])
        passed = receiver
        if isinstance(extended, (*v.TYPES, v.LibraryName)):  # It extends the type, and not its instances.
            if isinstance(receiver, (*v.INSTANCES, v.LibraryObject)):
                return overloads.MISMATCH
            extended, passed = types.instance_of(r, unit, extended), types.instance_of(r, unit, receiver)
        if _holds_another_type(r, unit, extended, passed):
            return overloads.MISMATCH
        return overloads.cost_of_passing(r, r.rules(unit).library, extended, passed)

    costs = {each: cost(each) for each in in_scope.declarations}
    fitting = [each for each, it in costs.items() if it >= 0]
    # Of those that take the same arguments, the one for the most specific receiver hides the others.
    rest = {each: overloads.signature(r, each)[1:] for each in fitting}
    best = [it for it in fitting if not any(rest[other] == rest[it] and costs[other] < costs[it] for other in fitting)]
    unsure = [each for each, it in costs.items() if it == overloads.UNSURE]
    unsure += [each for hit in in_scope.doubtful for each in hit.declarations if cost(each) != overloads.MISMATCH]
    doubtful = () if best or own.hits else b.grouped(unsure, receiver, receiver)
    return Binding(b.grouped(best, receiver, receiver), doubtful=doubtful)


def within(r: Evaluator, unit: Unit, name: e.Within, is_called: bool) -> Binding:
    """A bare name where there is an implicit receiver. NULL stands for none."""
    receiver, fallback = r.evaluate(unit, name.receiver), name.fallback
    row = unit.rows[fallback]
    while isinstance(row, e.Within):
        row = unit.rows[row.fallback]
    if receiver is v.NULL or not isinstance(row, e.Name):
        return r.bind(unit, fallback, is_called)
    found = member(r, unit, receiver, row.name, Space.CALLED if is_called else Space.VALUE)
    if found.hits:
        return found
    other = r.bind(unit, fallback, is_called)
    if not is_called and _are_only_called(r, unit, other):
        other = b.to_value(UNKNOWN)
    if other.hits:
        return other.opened(found.open) if name.is_certain and UNKNOWN in receiver.options else other
    if row.name in r.rules(unit).library.derived and isinstance(receiver, v.INSTANCES):
        return found
    doubt = found.open if UNKNOWN in receiver.options else b.CLOSED
    return b.merged((other, found._replace(values=(), open=doubt)))


def receiver_of(r: Evaluator, _unit: Unit, function: Value) -> Value:
    """The receiver that a function type gives its lambda."""
    if isinstance(function, v.FunctionValue):
        signature = function.overloads[0]
        receiver = r.evaluate_at(signature, signature.owner) if signature.owner else v.NULL
        return v.substitute(receiver, dict(function.bound))
    return v.NULL if isinstance(function, v.LibraryObject | v.InstanceValue) else UNKNOWN
