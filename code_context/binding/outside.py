"""Pass between the names of a library, which frameworks speak of, and its definitions, which a wide resolver reads."""

from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space


def is_installed(r: Evaluator, declaration: Decl) -> bool:
    return r.is_wide and r.sources_of(declaration.file_id).is_installed


def qualifier_of(declaration: Decl) -> str:
    return declaration.path.removesuffix(declaration.name)


def name_of(r: Evaluator, callee: Value) -> v.LibraryName | None:
    """An installed function or type, as a plain resolver would know it."""
    if isinstance(callee, v.FunctionValue):
        declaration, source = callee.overloads[0], dict(callee.bound).get(None, UNKNOWN)
    elif isinstance(callee, v.TypeValue):
        declaration, source = callee.declaration, UNKNOWN
    else:
        return None
    if not is_installed(r, declaration):
        return None
    return v.LibraryName(declaration.name, (), qualifier_of(declaration), source, is_standard=False)


def is_option(r: Evaluator, unit: Unit, key: Expr) -> bool:
    """Whether a key's object goes straight to a library that was told no type of ours. `r` is a plain resolver.

    Such a key cannot become a use of ours, so reading the library for it would only cost time.
    """
    row = unit.rows[key]
    while isinstance(row, e.Member | e.InstanceOf | e.ElementOf):
        row = unit.rows[row.receiver if isinstance(row, e.Member) else row.operand]
    if isinstance(row, e.ArgumentOf) and not (row.result or row.earlier):
        callee = r.evaluate(unit, row.callee)
    else:
        callee = r.imported(unit, row) if isinstance(row, e.Imported) else UNKNOWN
    while isinstance(callee, v.LibraryName) and not callee.arguments and not callee.is_module:
        callee = callee.source
    return isinstance(callee, v.LibraryName) and callee.is_module


def defined_member(
    r: Evaluator, unit: Unit, receiver: v.LibraryName | v.LibraryObject, name: str, space: Space
) -> Binding:
    """A member of what a framework named in full, or of a package that has no file of its own."""
    if not r.is_wide or receiver.is_standard:
        return UNBOUND
    if isinstance(receiver, v.LibraryName) and receiver.is_module:
        module = r.imported(unit, e.Imported(f"{receiver.full_name}.{name}"))
        return Binding(values=(module,)) if any(isinstance(it, v.ModuleValue) for it in module.options) else UNBOUND
    if not receiver.qualifier.endswith(".") or (isinstance(receiver, v.LibraryName) and receiver.source is not UNKNOWN):
        return UNBOUND
    path = receiver.qualifier.removesuffix(".")
    holder = v.NamespaceValue(path) if r.rules(unit).publishes else r.imported(unit, e.Imported(path))
    view = v.InstanceValue if isinstance(receiver, v.LibraryObject) else v.TypeValue
    for each in holder.options:
        for declaration in (
            r.inside(unit, each, receiver.name, Space.TYPE).declarations if isinstance(each, v.MODULES) else ()
        ):
            if (found := r.declared(unit, view(declaration), name, space)).hits:
                return found
    return UNBOUND
