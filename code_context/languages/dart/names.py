"""Dart's types and bare names."""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Language, Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.dart.nodes import code_in, cut
from code_context.languages.java.conditions import Assumption, Conditions
from code_context.parsing.locals import Scope
from code_context.parsing.outline import Outline
from code_context.parsing.walker import child_of_type, parts

_WHOLE_TYPES = ("function_type", "record_type", "void_type")
_PARAMETER_GROUPS = ("optional_parameter_types", "optional_positional_parameter_types", "named_parameter_types")


class TypeAround(NamedTuple):
    """The type or the extension whose members are being walked."""

    position: int = FILE
    instance: Expr = UNKNOWN  # What its constructors make.
    superclass: Expr = UNKNOWN
    is_extension: bool = False
    primary_parameters: tuple[Assumption, ...] = ()  # Initializers see those of a primary constructor.


class DartNames(Conditions):
    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(path, grammar, source, outline)
        self.holder = TypeAround()
        self.promoted: Scope = {}  # What tests have shown of private fields.

    # Names

    def on_identifier(self, node: Node) -> Expr:
        named = self.name(node)
        if self.promoted and self.use_of(named) and (field := self.promoted.get(self.last_name)):
            return field.value
        return named

    def on_identifier_dollar_escaped(self, node: Node) -> Expr:
        return self.this if self.text(node) == b"this" else self.on_identifier(node)

    def on_this(self, _node: Node) -> Expr:
        return self.this

    def on_super(self, _node: Node) -> Expr:
        return self.derived(e.SuperOf, self.this)

    # Types

    def types_in(self, run: Sequence[Node]) -> list[Expr]:
        """The types that are spelt among these nodes. Nothing else is visited."""
        found: list[Expr] = []
        after_dot = False
        for node in run:
            kind = node.type
            if kind == "type_identifier":
                if after_dot and found:
                    found[-1] = self.member(found[-1], node, Space.TYPE)
                else:
                    found.append(self.type_name(node))
            elif kind == "type_arguments" and found:
                found[-1] = self.with_type_arguments(found[-1], node)
            elif kind in _WHOLE_TYPES:
                found.append(self.visit(node))
            after_dot = kind == "."
        return found

    def type_in(self, run: Sequence[Node]) -> Expr:
        found = self.types_in(run)
        return found[0] if found else UNKNOWN

    def typed_in(self, run: Sequence[Node]) -> Expr | None:
        """A value of the type that is spelt there, or None if none is."""
        found = self.types_in(run)
        return self.derived(e.InstanceOf, found[0]) if found else None

    def with_type_arguments(self, generic: Expr, arguments: Node) -> Expr:
        use = self.use_of(generic)
        return self.extend_use(use, self.applied(generic, self.types_in(arguments.children)))

    def on_void_type(self, _node: Node) -> Expr:
        return self.expression(e.Builtin("void"))

    def type_parameters(self, holder: int, node: Node | None) -> None:
        named = [(each, child_of_type(each, "type_identifier")) for each in parts(node)]
        declared = [self.type_parameter(holder, name) for _, name in named]
        for parameter, (each, _) in zip(declared, named, strict=True):
            self.annotations(each.named_children)
            parameter.bases = tuple(self.types_in(code_in(child_of_type(each, "type_bound"))))

    def annotations(self, run: Sequence[Node]) -> None:
        for each in run:
            if each.type == "annotation":
                self.visit(each)

    def on_function_type(self, node: Node) -> Expr:
        """In `A Function() Function(B)`, each `Function` returns all that stands before it."""
        mark, children = len(self.undo), node.children
        for each in children:
            if each.type == "type_parameters":
                self.type_parameters(self.declare(None, "function"), each)
        result = self.typed_in(cut(children, "Function")[0]) or UNKNOWN
        for each in children:
            if each.type == "parameter_type_list":
                result = self._signature_of(each, result)
        self.unbind(mark)
        return result

    def _signature_of(self, parameter_list: Node, result: Expr) -> Expr:
        signature = Declaration("", "function", self.scope, ("local",), result)
        waiting = [parameter_list]
        for group in waiting:  # It grows.
            for each in parts(group):
                if each.type in _PARAMETER_GROUPS:
                    waiting.append(each)
                elif each.type == "annotation":
                    self.visit(each)
                else:
                    name, value = self._typed_name(each)
                    signature.parameters += (value,)
                    if name and group.type == "named_parameter_types":
                        signature.labels += (self.string(name),)
        return self.declared(self.add(signature))

    def _typed_name(self, node: Node) -> tuple[Node | None, Expr]:
        """A parameter of a function type, or a field of a record type."""
        self.annotations(node.named_children)
        node = child_of_type(node, "typed_identifier") or node
        if name := child_of_type(node, "identifier"):
            self.note_local(name)
        return name, self.typed_in(node.children) or UNKNOWN

    def on_record_type(self, node: Node) -> Expr:
        fields = []
        for each in parts(node):
            if each.type != "nullable_type":
                name, value = self._typed_name(each)
                fields.append((name if each.type == "record_type_named_field" else None, value))
        return self.record_type(fields)

    def record_type(self, fields: Sequence[tuple[Node | None, Expr]]) -> Expr:
        """Those without a name are `$1`, `$2` and so on."""
        record, count = self.add(Declaration("", "object", self.scope, ("local",))), 0
        for name, value in fields:
            if name is None:
                count += 1
            self.add(Declaration(self.string(name) if name else f"${count}", "key", record, value=value))
        return self.declared(record)
