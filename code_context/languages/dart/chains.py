"""An operand with the members, calls, subscripts and cascades that follow it."""

from collections.abc import Sequence

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import UseKind
from code_context.languages.dart.names import DartNames
from code_context.languages.dart.nodes import code_in
from code_context.parsing.walker import child_of_type, parts

_ACCESSES = frozenset({"unconditional_assignable_selector", "conditional_assignable_selector", "cascade_selector"})
SUFFIXES = _ACCESSES | {"selector", "argument_part", "cascade_section"}
# Enough for a library's constructor or function to be seen to take nothing of the project.
_PLAIN_VALUES = (e.LiteralOf, e.Null)


class DartChains(DartNames):
    CONTEXTUAL = frozenset(
        {
            *("function_expression", "dot_shorthand", "const_object_expression", "list_literal"),
            *("set_or_map_literal", "pair"),
            *("conditional_expression", "switch_expression", "parenthesized_expression", "if_null_expression"),
        }
    )

    def run(self, nodes: Sequence[Node], expected: Expr = UNKNOWN) -> list[Expr]:
        """Visit some nodes, and give the value of each operand among them, with the suffixes that follow it."""
        values: list[Expr] = []
        for node in nodes:
            kind = node.type
            if kind in SUFFIXES:
                values.append(self._suffix(values.pop() if values else UNKNOWN, node, kind))
            elif node.is_named and (not node.is_extra or node.is_error):
                if kind in self.CONTEXTUAL:
                    self.expected = expected
                values.append(self.handlers[node.kind_id](self, node))
        return values

    def value(self, nodes: Sequence[Node], expected: Expr = UNKNOWN) -> Expr:
        values = self.run(nodes, expected)
        return values[-1] if values else UNKNOWN

    def last_value(self, node: Node) -> Expr:
        return self.value(node.named_children)

    def on_selector(self, node: Node) -> Expr:
        """Only in broken syntax does one stand alone."""
        return self._suffix(UNKNOWN, node, node.type)

    on_unconditional_assignable_selector = on_conditional_assignable_selector = on_cascade_section = on_selector

    def _suffix(self, receiver: Expr, node: Node, kind: str) -> Expr:
        if kind == "selector":
            for inner in parts(node):  # Without any, it is `!`.
                receiver = self._suffix(receiver, inner, inner.type)
            return receiver
        if kind in _ACCESSES:
            return self._access(receiver, node)
        if kind == "argument_part":
            for inner in node.named_children:
                receiver = self._suffix(receiver, inner, inner.type)
            return receiver
        if kind == "arguments":
            return self.invoke(self.named(receiver), node)
        if kind == "type_arguments":
            return self.with_type_arguments(self.named(receiver), node)
        if kind == "cascade_section":
            self._cascade(receiver, node)
        return receiver

    def _access(self, receiver: Expr, node: Node) -> Expr:
        inner = parts(node)
        if not inner or inner[0].type != "identifier":
            for each in inner:
                self.last_value(each)
            return self.derived(e.Applied, receiver)
        return self.member_or_constructor(receiver, inner[0])

    def member_or_constructor(self, receiver: Expr, name: Node) -> Expr:
        text = self.text(name)
        if text == b"new":
            if use := self.use_of(receiver):  # It is a use of the constructor even if nothing calls it here.
                use.expression = self.expression(e.New(receiver, None))
            return receiver
        found = self.member(receiver, name)
        if receiver == self.this and text in self.promoted:
            return self.promoted[text].value
        return found

    def named(self, value: Expr) -> Expr:
        """The name that a value was just read from, if that is a field that has been promoted."""
        row = self.rows[value]
        return row.declared if isinstance(row, e.Narrowed) and self.use_of(row.declared) else value

    def _cascade(self, receiver: Expr, section: Node) -> None:
        children = code_in(section)
        sign = next((at for at, each in enumerate(children) if at and not each.is_named and "=" in each.type), None)
        for each in children[:sign]:
            receiver = self._suffix(receiver, each, each.type)
        if sign is not None:
            self.run(children[sign:], self.mark(self.named(receiver), "write"))

    # Calls

    def invoke(self, callee: Expr, arguments: Node | None, kind: UseKind = "call") -> Expr:
        """Named arguments have no position, so one unknown value stands for all that are not literals."""
        use = self.use_of(callee)
        values: list[Expr] = []
        passes_more = False
        for argument in parts(arguments):
            inner = argument.named_children
            if argument.type == "named_argument":
                label = self.keyword(callee, inner[0].named_child(0))
                passes_more |= not isinstance(self.rows[self.value(inner[1:], label)], _PLAIN_VALUES)
            elif inner and inner[0].type in self.CONTEXTUAL:
                earlier = values if inner[0].type == "function_expression" else ()
                values.append(self.value(inner, self.expected_by(callee, len(values), earlier=earlier)))
            else:
                values.append(self.value(inner))
        if passes_more:
            values.append(UNKNOWN)
        result = callee and self.expression(e.CallOf(callee, tuple(values)))
        if use is not None:
            use.kind, use.expression = kind, result
        self.last_use = None
        return result

    def constructor_in(self, run: Sequence[Node], expected: Expr = UNKNOWN) -> Expr:
        """`p.Type<T>.name`, where only binding can tell a prefix from a type."""
        named = None
        for each in run:
            kind = each.type
            if kind == "dot_shorthand":
                named = self.expecting(each, expected)
            elif kind == "type_arguments" and named is not None:
                named = self.with_type_arguments(named, each)
            elif kind in ("type_identifier", "identifier"):
                named = self.on_identifier(each) if named is None else self.member_or_constructor(named, each)
        return self.named(named or UNKNOWN)

    def on_const_object_expression(self, node: Node) -> Expr:
        return self.invoke(self.constructor_in(node.children, self.take_expected()), child_of_type(node, "arguments"))

    on_new_expression = on_constructor_invocation = on_const_object_expression

    def on_qualified(self, node: Node) -> Expr:
        return self.constructor_in(node.children)

    on_constructor_tearoff = on_qualified

    def on_dot_shorthand(self, node: Node) -> Expr:
        """`.name` is a static member of the type that its context expects."""
        holder = self.derived(e.TypeOf, self.take_expected())
        if name := child_of_type(node, "identifier"):
            return self.member(holder, name)
        return self.use(node.children[-1], b"new", holder)

    def on_scoped_identifier(self, node: Node) -> Expr:
        return self.member(self.field(node, "scope"), node.child_by_field_name("name"), Space.VALUE)

    def on_annotation(self, node: Node) -> Expr:
        named = self.field(node, "name")
        if type_arguments := child_of_type(node, "type_arguments"):
            named = self.with_type_arguments(named, type_arguments)
        if arguments := child_of_type(node, "arguments"):
            return self.invoke(named, arguments, "decorator")
        return self.mark(named, "decorator")

    def initial_value(self, initializer: Sequence[Node], declared: Expr | None) -> Expr:
        """What a variable holds. Without a type, one that starts as null, or as nothing, may hold anything."""
        given = self.value(initializer, declared or UNKNOWN)
        if declared is not None:
            return declared
        return UNKNOWN if given == self.null else given
