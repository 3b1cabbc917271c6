"""The members that Scala adds to a receiver: extension methods, implicit classes and implicit conversions."""

from typing import NamedTuple

from code_context.binding import bindings as b
from code_context.binding import overloads, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Given, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.languages.scala import library, scopes

Place = Decl | str  # A type or an object, a package by its name, or one imported definition.


class _Offer(NamedTuple):
    provider: Decl  # What must be in scope.
    cost: int
    hits: tuple[Namesakes, ...]


def enriched(r: Evaluator, unit: Unit, receiver: Value, name: str, space: Space, own: Binding) -> Binding:
    """`own` is what the receiver has by itself, which is nothing that the project declares."""
    family = r.rules(unit).family
    named, conversions = r.listed("enrichment", name, family), r.listed("conversion", "", family)
    if not isinstance(receiver, (*v.INSTANCES, v.LibraryObject)):
        return b.merged((own, Binding(doubtful=b.grouped(named)))) if named and receiver is UNKNOWN else own
    if not (named or conversions):
        return own
    places = r.once((unit, "opened places"), frozenset[Place](), _opened_in, r, unit) | _implicit_scope(r, receiver)
    in_scope = [each for each in conversions if _is_in(r, each, places)]
    # An implicit class that we did not see come into scope is still a candidate.
    providers = dict.fromkeys([*(it if "receiver" in it.flags else r.parent(it) for it in named), *in_scope])
    offers = [it for each in providers if (it := _offer(r, unit, each, receiver, name, space))]
    sure = [each for each in offers if each.cost >= 0 and _is_in(r, each.provider, places)]
    if not own.values or own.values == (UNKNOWN,):  # Its type has no such member, so one of these must apply.
        sure = sure or (offers if len(offers) == 1 and offers[0].cost >= 0 else [])
    elif library.has_member(receiver, name):
        sure = []
    if not sure:
        return b.merged((own, Binding(doubtful=tuple(hit for each in offers for hit in each.hits))))
    least = min(each.cost for each in sure)
    return Binding(tuple(dict.fromkeys(hit for each in sure if each.cost == least for hit in each.hits)))


def _offer(r: Evaluator, unit: Unit, provider: Decl, receiver: Value, name: str, space: Space) -> _Offer | None:
    taken, made = _ends_of(r, provider)
    if "receiver" in provider.flags:
        hits = b.grouped([provider], receiver, receiver)
    elif isinstance(made, v.INSTANCES):
        given = Given()
        types.unify(r, taken, receiver, given)
        hits = scopes.offered(r, unit, v.substitute(made, given), name, space).hits
    else:
        return None
    cost = overloads.cost_of_passing(r, library.STANDARD, taken, receiver) if hits else overloads.MISMATCH
    if cost == overloads.MISMATCH:
        return None
    if isinstance(taken, v.LibraryObject) and isinstance(receiver, v.LibraryObject):
        inner = (
            overloads.cost_of_passing(r, library.STANDARD, *it)
            for it in zip(taken.arguments, receiver.arguments, strict=False)
        )
        cost = overloads.UNSURE if overloads.MISMATCH in inner else cost
    return _Offer(provider, cost, hits)


def _ends_of(r: Evaluator, provider: Decl) -> tuple[Value, Value]:
    """What it takes, and what a conversion makes of that."""
    unit = r.unit(provider.file_id)
    if not provider.parameters:  # A given `Conversion[A, B]`.
        conversion = r.evaluate(unit, next(iter(provider.bases), provider.value))
        return v.argument(conversion, 0), v.argument(conversion, 1)
    taken = r.evaluate(unit, provider.parameters[0])
    if provider.kind == "class":
        return taken, types.own_instance(unit, provider, v.InstanceValue)
    return taken, UNKNOWN if "receiver" in provider.flags else r.evaluate(unit, provider.value)


def _is_in(r: Evaluator, provider: Decl, places: frozenset[Place]) -> bool:
    holder = r.parent(provider)
    if holder.kind in ("file", "namespace"):
        return provider in places or holder.path in places
    return provider in places or holder in places


def _opened_in(r: Evaluator, unit: Unit) -> frozenset[Place]:
    """All whose members are in scope somewhere in a file, and the definitions that it imports or has in blocks."""
    places: set[Place] = {unit.root.path}
    for each in unit.declarations:
        if each.kind == "scope" or (each.kind == "import" and each.name == "*"):
            for source in r.evaluate(unit, each.value).options:
                places.update(_with_exports(r, unit, source))
        elif each.kind == "import" and isinstance(unit.rows[each.value], e.Member):
            places.update(r.bind(unit, each.value).declarations)
        elif "local" in each.flags and each.name:
            places.add(each)
    return frozenset(places)


def _with_exports(r: Evaluator, unit: Unit, source: Value) -> list[Place]:
    if isinstance(source, v.OfType):
        return [*types.ancestry(r, source.declaration)]
    if not isinstance(source, v.NamespaceValue):
        return []
    exports = r.listed("using", f"{source.path}.*", r.rules(unit).family)
    values = (it for each in exports for it in r.evaluate_at(each, each.value).options)
    return [
        source.path,
        *(it for each in values if isinstance(each, v.OfType) for it in types.ancestry(r, each.declaration)),
    ]


def _implicit_scope(r: Evaluator, receiver: Value) -> frozenset[Place]:
    """The companions of its type and of that type's bases and arguments, and what an opaque type stands in."""
    places: set[Place] = set()
    for value in (receiver, *v.written_inside(receiver)):
        for each in types.ancestry(r, value.declaration) if isinstance(value, v.OfType) else ():
            if other := scopes.companion(r, each):
                places.update(types.ancestry(r, other))
            holder = r.parent(each)
            places.add(holder.path if holder.kind in ("file", "namespace") and each.kind == "type" else holder)
    return frozenset(places)
