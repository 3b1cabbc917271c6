"""Scala: Java's packages, with its own scopes, enrichments and collections."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import members, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding, Namesakes
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.languages.java.rules import JavaRules
from code_context.languages.scala import application, enrichments, library, scopes
from code_context.languages.scala.library import IMPORTED_BY_DEFAULT, STANDARD

# The walker records a use of these, and of operators, wherever one may be called without its name.
_IMPLIED = ("apply", "unapply")


class ScalaRules(JavaRules):
    constructor = "this"
    constructor_words = ("this",)
    has_extensions = mixes_in = True
    methods_apart = False
    library = STANDARD
    builtins = IMPORTED_BY_DEFAULT

    def accessor_names(self, r: Evaluator, name: str) -> Sequence[str]:
        return ()

    def look_up(self, r: Evaluator, unit: Unit, scope: Decl, name: str, space: Space) -> Binding:
        return application.as_used(r, unit, scopes.look_up(r, unit, scope, name, space), space)

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        """Inside a package, the root offers only other packages."""
        found = scopes.offered(r, unit, v.NamespaceValue(""), name, space)
        if found.values or (found.is_found and not unit.root.path):
            return found
        is_package = any(each.text.partition(".")[0] == name for each in unit.imports)
        is_standard = is_package or name in self.builtins or name.endswith(("Exception", "Error"))
        is_named = is_standard or name[:1].isupper()
        return b.to_value(v.LibraryName(name, is_standard=is_standard) if is_named else UNKNOWN)

    def member(self, r: Evaluator, unit: Unit, receiver: Value, name: str, space: Space) -> Binding:
        is_operator = not name[-1:].isalnum()
        is_implied = space == Space.ANY and (name in _IMPLIED or is_operator)
        if is_implied and is_operator and scopes.offered(r, unit, receiver, f"{name}=", Space.CALLED).hits:
            return b.UNBOUND
        options = [_member(r, unit, each, name, Space.CALLED if is_implied else space) for each in receiver.options]
        if len(options) > 1 and any(each.hits for each in options):
            # A part of an intersection that lacks the member leaves no doubt.
            options = [it for it, value in zip(options, receiver.options, strict=True) if it.hits or value is UNKNOWN]
        found = b.merged(options)
        if is_implied:
            return application.as_implied(r, found)
        return application.as_used(r, unit, found, space)

    def attribute(self, r: Evaluator, hit: Namesakes, value: Value) -> Value:
        """The receiver's type may say more of an abstract type than the one that declares the member."""
        if not (isinstance(value, v.InstanceValue) and value.declaration.kind == "type"):
            return value
        abstract, receiver = value.declaration, hit.receiver
        if not isinstance(receiver, v.INSTANCES) or r.parent(abstract) not in types.ancestry(r, receiver.declaration):
            return value
        unit = r.unit(abstract.file_id)
        return types.instance_of(r, unit, members.value_of(r, r.declared(unit, receiver, abstract.name, Space.TYPE)))

    def read(self, r: Evaluator, unit: Unit, named: Value) -> Value:
        return application.read(r, unit, named)

    def through_arguments(self, r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
        return application.with_arguments(r, unit, call, named)

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]
    ) -> Value | None:
        return library.result(r, unit, function, arguments)


def _member(r: Evaluator, unit: Unit, receiver: Value, name: str, space: Space) -> Binding:
    if (found := scopes.offered(r, unit, receiver, name, space)).is_found:
        return found
    own = members.member(r, unit, library.by_content(receiver), name, space)
    if own.hits or space == Space.TYPE:
        return own
    return enrichments.enriched(r, unit, receiver, name, space, own)
