"""Lombok: the accessors and builders that it generates are uses of their fields."""

from collections.abc import Sequence

from tree_sitter import Node

from code_context.binding import bindings as b
from code_context.binding import members, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.library import words
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts.expressions import Space
from code_context.frameworks.naming import Naming, giving
from code_context.parsing.additions import Addition
from code_context.parsing.walker import Walker

_NAME = "lombok"
# By an accessor's prefix, the annotations that generate it, on the field or on its class.
_GENERATORS = {
    "get": words("Getter Data Value"),
    "is": words("Getter Data Value"),
    "set": words("Setter Data"),
    "with": words("With Wither"),
}
_BUILDERS = words("Builder SuperBuilder")


class LombokCustoms(Customs):
    name, family = _NAME, "jvm"

    def member(self, r: Evaluator, unit: Unit, receiver: Value, name: str) -> Binding | None:
        if isinstance(receiver, v.LibraryObject) and receiver.full_name == "lombok.Builder" and receiver.arguments:
            return _of_builder(r, unit, receiver, name)
        if not isinstance(receiver, v.OfType):
            return None
        instance = v.seen_as(v.InstanceValue, receiver)
        if name in ("builder", "toBuilder") and _BUILDERS & _annotations(receiver.declaration):
            return b.to_value(v.Returning(v.LibraryObject("Builder", (instance,), "lombok.")))
        for field_name in _field_names(name):
            found = _field(r, unit, instance, field_name)
            if found.hits and name in self.other_names(r, found.declarations[0]):
                is_getter = name.startswith(("get", "is"))
                return giving(found, v.Returning(members.value_of(r, found) if is_getter else instance))
        found = _field(r, unit, instance, name)
        if found.hits and "Accessors" in _annotations(found.declarations[0], r.parent(found.declarations[0])):
            return giving(found, v.Returning(v.union((members.value_of(r, found), instance))))  # A fluent accessor.
        return None

    def other_names(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        if declaration.kind not in ("field", "constant"):
            return ()
        annotations, name = _annotations(declaration), declaration.name
        if "static" not in declaration.flags:
            annotations |= _annotations(r.parent(declaration))
        is_flag = r.evaluate_at(declaration, declaration.value) == v.LibraryObject("boolean")
        if is_flag and name.startswith("is") and name[2:3].isupper():
            name = name.removeprefix("is")
        skipped = "get" if is_flag else "is"
        prefixes = [prefix for prefix, makers in _GENERATORS.items() if prefix != skipped and makers & annotations]
        return [prefix + name[0].upper() + name[1:] for prefix in prefixes]


def _annotations(*declarations: Decl) -> set[str]:
    return {name.rpartition(".")[2] for each in declarations for name in each.decorators}


def _field_names(accessor: str) -> list[str]:
    """The fields that could give an accessor this name."""
    for prefix in _GENERATORS:
        if accessor.startswith(prefix) and (rest := accessor.removeprefix(prefix)) and not rest[0].islower():
            return [rest[0].lower() + rest[1:], rest, f"is{rest}"]
    return []


def _field(r: Evaluator, unit: Unit, instance: v.InstanceValue, name: str) -> Binding:
    found = r.declared(unit, instance, name, Space.VALUE)
    return found._replace(receivers=()) if all(it.kind != "method" for it in found.declarations) else b.UNBOUND


def _of_builder(r: Evaluator, unit: Unit, builder: v.LibraryObject, name: str) -> Binding | None:
    built = types.instance_of(r, unit, builder.arguments[0])
    if name == "build":
        return b.to_value(v.Returning(built))
    found = _field(r, unit, built, name) if isinstance(built, v.InstanceValue) else b.UNBOUND
    # Any other method is one that `@Singular` makes, or that the class's own builder adds.
    return (
        giving(found, v.Returning(builder))
        if found.hits
        else Binding(values=(v.Returning(builder), UNKNOWN), open=b.MEMBERS)
    )


def annotate(walker: Walker, _root: Node) -> None:
    if b"lombok" in walker.uses:
        walker.register("framework", _NAME)


LOMBOK_NAMES = Naming(languages=("java",), version=1, addition=Addition(annotate=annotate), customs=LombokCustoms())
