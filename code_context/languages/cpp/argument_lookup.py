"""Argument-dependent lookup: `show(point)` also looks in the namespace of the point's type."""

from collections.abc import Iterator

from code_context.binding import bindings as b
from code_context.binding import overloads, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e


def widened(r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
    name, passed = _bare_name(unit, call.callee), e.passed(call.arguments)
    # A qualified name gets no such lookup, and neither does a member, a type or a variable.
    if name is None or not passed or not all(_is_free(r, each) for each in named.declarations):
        return named
    rules, known = r.rules(unit), set(named.declarations)
    candidates = list(r.listed("namespaced", name, rules.family))
    if any(_namespace_of(r, each) for each in known):  # Those hide the global ones.
        candidates += (each for each in r.listed("published", name, rules.family) if _is_free(r, each))
    others = [each for each in dict.fromkeys(candidates) if each not in known and rules.may_reach(r, unit, each)]
    # Only a prototype may have the default arguments.
    fitting = {each.path for each in others if overloads.takes(each, len(passed))}
    others = [each for each in others if each.path in fitting]
    if not others:
        return named
    searched = {namespace for each in passed for namespace in _namespaces(r, r.evaluate(unit, each))}
    sure = [each for each in others if _namespace_of(r, each) in searched]
    doubtful = [each for each in others if each not in sure] if None in searched else []
    if sure and not named.hits:
        named = b.UNBOUND
    hits = b.grouped([*named.declarations, *sure])
    return named._replace(hits=hits, doubtful=named.doubtful + b.grouped(doubtful))


def _bare_name(unit: Unit, callee: e.Expr) -> str | None:
    match unit.rows[callee]:
        case e.Name(name=name):
            return name
        case e.Applied(operand):
            return _bare_name(unit, operand)
        case e.Unqualified(named) if isinstance(member := unit.rows[named], e.Member):
            return member.name
    return None


def _is_free(r: Evaluator, declaration: Decl) -> bool:
    return declaration.kind in ("function", "prototype", "method") and types.holder_of(r, declaration) is None


def _namespaces(r: Evaluator, value: Value) -> Iterator[str | None]:
    """Those of its type, its bases and its type arguments. None stands for any, where a type is not known."""
    if value is UNKNOWN or v.is_type_parameter(value):
        yield None
    elif isinstance(value, v.OfType):
        lineage = types.general_lineage(r, value.declaration)
        yield from (_namespace_of(r, each.declaration) for each in lineage.types)
        if not all(map(v.is_foreign, lineage.others)):
            yield None
    for each in v.written_inside(value):
        yield from _namespaces(r, each)


def _namespace_of(r: Evaluator, declaration: Decl) -> str:
    while declaration.kind not in ("namespace", "file"):
        declaration = r.parent(declaration)
    return declaration.path
