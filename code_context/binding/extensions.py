"""Members that a receiver gets from the scope around it: extension functions, and a lambda's implicit receiver."""

from __future__ import annotations

from typing import TYPE_CHECKING

from code_context.binding import members, overloads
from code_context.binding import values as v
from code_context.binding.values import Binding, Hit, Value
from code_context.facts import facts as f

if TYPE_CHECKING:
    from code_context.binding.resolver import Resolver
    from code_context.binding.units import Decl, Unit


def member(r: Resolver, unit: Unit, receiver: Value, name: str, space: int) -> Binding:
    """The receiver's own member, with the extensions that fit it best as further overloads."""
    rules, own = r.rules(unit), members.member(r, unit, receiver, name, space)
    if not rules.has_extensions or space == f.TYPE or receiver.tag == v.NAMESPACE:
        return own
    if any(space != f.CALLED or each.kind not in members.FUNCTION_KINDS for each in own.declarations):
        return own
    in_scope = r.once((unit, name, "extensions"), v.UNBOUND, rules.extensions, r, unit, name)
    options = [_extended(r, unit, each, in_scope, own) for each in receiver.options] if in_scope.is_found else []
    found = v.merged(options)
    if not found.hits:
        return v.merged((own, found))
    return v.merged((own, found)) if own.hits or v.UNKNOWN in receiver.options else found


def _extended(r: Resolver, unit: Unit, receiver: Value, in_scope: Binding, own: Binding) -> Binding:
    def cost(extension: Decl) -> int:
        extended = r.evaluate_at(extension, extension.parameters[0])
        return overloads.cost_of_passing(r, r.rules(unit).library, extended, receiver)

    def hits(declarations: list[Decl]) -> tuple[Hit, ...]:
        return (Hit(tuple(declarations), receiver, receiver),) if declarations else ()

    costs = {each: cost(each) for each in in_scope.declarations}
    fitting = [each for each, it in costs.items() if it >= 0]
    # Of those that take the same arguments, the one for the most specific receiver hides the others.
    rest = {each: overloads.signature(r, each)[1:] for each in fitting}
    best = [it for it in fitting if not any(rest[other] == rest[it] and costs[other] < costs[it] for other in fitting)]
    unsure = [each for each, it in costs.items() if it == overloads.UNSURE]
    unsure += [each for hit in in_scope.doubtful for each in hit.declarations if cost(each) != overloads.MISMATCH]
    return Binding(hits(best), doubtful=hits([] if best or own.hits else unsure))


def within(r: Resolver, unit: Unit, receiver: Value, fallback: int, is_called: bool) -> Binding:
    """A bare name where there is an implicit receiver. NULL stands for none."""
    operation, a, inner = unit.row(fallback)
    while operation == f.WITHIN:
        operation, a, inner = unit.row(inner)
    if receiver.tag == v.NO_VALUE:
        return r.bind(unit, fallback, is_called)
    found = member(r, unit, receiver, unit.names[a], f.CALLED if is_called else f.VALUE)
    if found.hits:
        return found
    other = r.bind(unit, fallback, is_called)
    if other.hits:
        return other
    doubt = found.open if v.UNKNOWN in receiver.options else 0
    return v.merged((other, found._replace(values=(), open=doubt)))


def receiver_of(r: Resolver, _unit: Unit, function: Value, _: int) -> Value:
    """The receiver that a function type gives its lambda."""
    if function.tag == v.FUNCTION:
        signature = function.what[0]
        receiver = r.evaluate_at(signature, signature.owner) if signature.owner else v.NULL
        return v.substitute(receiver, dict(function.bound))
    return v.NULL if function.tag in (v.OBJECT, v.INSTANCE) else v.UNKNOWN
