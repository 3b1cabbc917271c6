"""What a bare name means in Scala, and the members of packages, objects and whatever else can be imported from.

Where an inner scope has a name by a weaker right than an outer one, the compiler calls it ambiguous. So in code that
compiles the strongest wins: a definition, a named import, a wildcard, and last another file of the package.
"""

from collections.abc import Iterator

from code_context.binding import bindings as b
from code_context.binding import members, relatives, scopes, types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Space
from code_context.facts.kinds import FUNCTION_KINDS


def look_up(r: Evaluator, unit: Unit, scope: Decl, name: str, space: Space) -> Binding:
    links = list(_chain(unit, scope))
    in_package = UNBOUND
    for link in (each for each in links if each.kind == "scope"):
        for holder in r.evaluate(unit, link.value).options:
            found = offered(r, unit, holder, name, space)
            is_here = not isinstance(holder, v.NamespaceValue) or any(
                it.file_id == unit.id for it in found.declarations
            )
            if found.is_found and is_here:
                return found
            in_package = in_package if in_package.is_found else found
    for link in links:
        if link.kind == "import" and link.name == name and (found := _imported(r, unit, link, space)).is_found:
            return found
    # The outermost first, since each may rest on those before it.
    sources = [(it, r.evaluate(unit, it.value)) for it in reversed(links) if it.name == "*"]
    for link, source in reversed(sources):
        if name not in link.labels and (found := _offered_by_any(r, unit, source, name, space)).is_found:
            return found
    if in_package.is_found:
        return in_package
    found = r.rules(unit).global_name(r, unit, name, space)
    if found.hits or any(isinstance(each, v.NamespaceValue) for each in found.values):
        return found
    is_blind = any(_hides_members(r, r.evaluate(unit, it.value)) for it in links if it.name in ("", "*"))
    return found.opened(b.MEMBERS | b.TOP_LEVEL) if is_blind and name not in r.rules(unit).builtins else found


def _chain(unit: Unit, link: Decl) -> Iterator[Decl]:
    while link.position != FILE:
        if link.kind in ("scope", "import"):
            yield link
        link = unit.declarations[link.parent]


def _hides_members(r: Evaluator, source: Value) -> bool:
    """Whether it may have members of ours that we cannot see."""
    bases = (it for each in source.options if isinstance(each, v.OfType) for it in types.lineage(r, each).others)
    return UNKNOWN in source.options or UNKNOWN in bases


def _imported(r: Evaluator, unit: Unit, link: Decl, space: Space) -> Binding:
    """An import brings a type and a term, but a use means only one of them."""
    row = unit.rows[link.value]
    if not isinstance(row, e.Member):
        return r.bind(unit, link.value)
    source = r.evaluate(unit, row.receiver)
    found = _offered_by_any(r, unit, source, row.name, space)
    if found.is_found or _offered_by_any(r, unit, source, row.name, Space.ANY).is_found:
        return found
    found = members.member(r, unit, source, row.name, space)
    return found if found.is_found else b.merged((b.to_value(UNKNOWN), b.ANYTHING))


def _offered_by_any(r: Evaluator, unit: Unit, source: Value, name: str, space: Space) -> Binding:
    return b.merged(offered(r, unit, each, name, space) for each in source.options)


def offered(r: Evaluator, unit: Unit, holder: Value, name: str, space: Space) -> Binding:
    """What a package or a value of ours declares, inherits or exports."""
    if isinstance(holder, v.NamespaceValue):
        found = _in_space(r, r.inside(unit, holder, name, space), space)
        if found.is_found:
            return found
        family = r.rules(unit).family
        exports = [it for each in (name, "*") for it in r.listed("using", f"{holder.path}.{each}", family)]
    elif isinstance(holder, v.OfType):
        found = _in_space(r, r.declared(unit, holder, name, space), space)
        if found.values or not all(_is_private_to_base(r, each, holder) for each in found.declarations):
            return _with_twins(r, holder, _implemented(r, unit, holder, found, space))
        if name == "copy" and "data" in holder.declaration.flags and isinstance(holder, v.INSTANCES):
            return b.to_value(v.LibraryName(name, source=holder))
        if (enum := companion(r, holder.declaration)) and enum.kind == "enum":
            return _in_space(r, r.declared(unit, v.TypeValue(enum), name, space), space)
        exports = [
            it for each in types.ancestry(r, holder.declaration) for it in r.unit(each.file_id).children(each, "*")
        ]
    else:
        return UNBOUND
    return b.merged(r.once((it, unit, name, space), UNBOUND, _exported, r, unit, it, name, space) for it in exports)


def _implemented(r: Evaluator, unit: Unit, receiver: v.OfType, found: Binding, space: Space) -> Binding:
    """A definition comes before a mere declaration in an unrelated base, whatever the order of the two."""
    first = next(iter(found.declarations), None)
    if first is None or "abstract" not in first.flags or r.parent(first) is receiver.declaration:
        return found
    above = types.ancestry(r, r.parent(first))
    for base in (each for each in types.lineage(r, receiver).types if each.declaration not in above):
        own = members.own_members(r, base.declaration, first.name)
        defined = [it for it in own if "abstract" not in it.flags and "private" not in it.flags]
        if any(relatives.would_replace(r, each, first) for each in defined):
            hits = b.grouped(scopes.select(r, unit, defined, space), base, receiver)
            # Among overloads, the first of one signature hides the others.
            return found._replace(hits=(*hits, *found.hits) if first.kind in FUNCTION_KINDS else hits)
    return found


def _with_twins(r: Evaluator, receiver: v.OfType, found: Binding) -> Binding:
    """A base that each platform defines for itself is there once for each, and none of them hides the others."""
    first = next(iter(found.declarations), None)
    if first is None or (base := r.parent(first)) is receiver.declaration or not base.path:
        return found
    twins = (it for it in types.ancestry(r, receiver.declaration) if it.path == base.path and it is not base)
    more = [it for each in twins for it in members.own_members(r, each, first.name) if it not in found.declarations]
    return found._replace(hits=(*found.hits, *b.grouped(more, receiver, receiver)))


def _exported(r: Evaluator, unit: Unit, export: Decl, name: str, space: Space) -> Binding:
    if export.name != "*":
        return _imported(r, r.unit(export.file_id), export, space)
    return (
        UNBOUND if name in export.labels else _offered_by_any(r, unit, r.evaluate_at(export, export.value), name, space)
    )


def _is_private_to_base(r: Evaluator, member: Decl, holder: v.OfType) -> bool:
    if "private" not in member.flags or holder.declaration.kind == "type_parameter":
        return False
    return r.parent(member) is not holder.declaration and r.parent(member) in types.ancestry(r, holder.declaration)


def _in_space(r: Evaluator, found: Binding, space: Space) -> Binding:
    """Types and terms never hide each other."""
    declarations = found.declarations
    if not declarations or space == Space.ANY:
        return found
    if space == Space.TYPE:
        return UNBOUND if all("singleton" in it.flags or it.kind == "variant" for it in declarations) else found
    return UNBOUND if all(it.kind in ("type", "trait") for it in declarations) else found


def companion(r: Evaluator, declaration: Decl) -> Decl | None:
    """The class of an object's name, or the reverse."""
    if "local" in declaration.flags or not declaration.name:
        return None
    is_object = "singleton" in declaration.flags
    namesakes = r.unit(declaration.file_id).children(r.parent(declaration), declaration.name)
    wanted = ("class", "trait", "enum", "type") if is_object else ("module",)
    return next((each for each in namesakes if each.kind in wanted), None)
