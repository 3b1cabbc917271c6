"""Rust's functions, expressions and patterns."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.rust.tokens import RustTokens
from code_context.parsing.locals import Local
from code_context.parsing.walker import parts

_GIVE_BOOL = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_PLACEHOLDER = re.compile(rb"\b_\b")
_MOST_ARMS = 5


class RustWalker(RustTokens):
    # Functions

    def on_function_item(self, node: Node) -> Expr:
        position = self.item(node, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self.declare_generics(node, position)
        for each in parts(node.child_by_field_name("parameters")):
            pattern = each.child_by_field_name("pattern")
            if each.type == "self_parameter" or (pattern and pattern.type == "self"):
                frame.declaration.flag("receiver")
                self.bind(b"self", self.parameter(self.typed(each.child_by_field_name("type")) or self.this))
            elif pattern:
                self.pattern(pattern, self.parameter(self.typed(each.child_by_field_name("type"))))
        frame.declaration.value = self.typed(node.child_by_field_name("return_type"))
        self.field(node, "body")
        self.end_function(frame)
        self.leave(saved)
        return UNKNOWN

    on_function_signature_item = on_function_item

    def on_closure_expression(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        for each in parts(node.child_by_field_name("parameters")):
            declared = self.typed(each.child_by_field_name("type")) if each.type == "parameter" else UNKNOWN
            self.pattern(each.child_by_field_name("pattern") if declared else each, self.parameter(declared))
        frame.declaration.value = self.typed(node.child_by_field_name("return_type"))
        self.returns(self.field(node, "body"))
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    # Expressions

    def on_field_expression(self, node: Node) -> Expr:
        value, name = self.field(node, "value"), node.child_by_field_name("field")
        if name and self.text(name).isdigit():
            return self.part_of(value, int(self.text(name)[:3]))
        return self.member(value, name)

    def on_call_expression(self, node: Node) -> Expr:
        arguments = [each for each in parts(node.child_by_field_name("arguments")) if each.type != "attribute_item"]
        function = node.child_by_field_name("function")
        callee = self.visit(function)
        if function and function.type == "parenthesized_expression":  # `(a.b)()` calls a field, not a method.
            callee = self.derived(e.ValueOf, callee)
        result = self.call(callee, arguments)
        row = self.rows[callee]
        if function and isinstance(row, e.Applied) and self.head_name(callee) in ("collect", "cast"):
            # These give the type that they are told, and not the one that they are called on.
            told = self.derived(e.InstanceOf, row.arguments[0])
            return self._completed(function.child_by_field_name("type_arguments"), told, result)
        return result

    def _completed(self, written: Node | None, declared: Expr, value: Expr) -> Expr:
        """A type such as `Vec<_>` leaves a part for the value to say."""
        is_partial = written is not None and _PLACEHOLDER.search(self.text(written))
        return self.either(declared, value) if declared and is_partial else declared or value

    def on_index_expression(self, node: Node) -> Expr:
        indexed = self.values(node)[0]
        return indexed if node.named_children[-1].type == "range_expression" else self.derived(e.Applied, indexed)

    def on_try_expression(self, node: Node) -> Expr:
        return self.derived(e.Unwrapped, self.last_value(node))

    def on_await_expression(self, node: Node) -> Expr:
        return self.derived(e.Awaited, self.last_value(node))

    def on_type_cast_expression(self, node: Node) -> Expr:
        value = self.field(node, "value")
        return self.typed(node.child_by_field_name("type")) or value

    def on_tuple_expression(self, node: Node) -> Expr:
        return self.container("tuple", *self.values(node))

    def on_array_expression(self, node: Node) -> Expr:
        return self.container("array", *self.values(node)[:1])

    def on_binary_expression(self, node: Node) -> Expr:
        """An operator's result is usually of its left operand's type, but its trait may say otherwise."""
        left, right = self.field(node, "left"), self.field(node, "right")
        sign = node.child_by_field_name("operator")
        if sign and sign.type in _GIVE_BOOL:
            return self.literal("bool")
        return self.inferred(right if isinstance(self.rows[left], e.LiteralOf) else left)

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.last_value(node)
        return value if node.children[0].type == "*" else self.inferred(value)

    def on_assignment_expression(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        if left and self.locals.get(self.text(left)) == Local(UNKNOWN):
            # The variable may be a trait object, which other assignments fill with other types.
            self.locals[self.note_local(left)] = Local(self.inferred(self.field(node, "right")))
        else:
            self.assignment(node)
        return UNKNOWN

    def on_compound_assignment_expr(self, node: Node) -> Expr:
        self.assignment(node)
        return UNKNOWN

    def on_struct_expression(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        whole = self.derived(e.InstanceOf, self.qualifier(name))
        for each in parts(node.child_by_field_name("body")):
            if each.type == "field_initializer":
                self.member(whole, each.child_by_field_name("field"), kind="write")
                self.field(each, "value")
            else:
                if each.type == "shorthand_field_initializer":
                    self.member(whole, each.named_children[-1], kind="write")
                self.visit(each)
        return whole

    def on_return_expression(self, node: Node) -> Expr:
        self.children(node)
        return self.null

    on_break_expression = on_continue_expression = on_return_expression

    def on_expression_statement(self, node: Node) -> Expr:
        value = self.last_value(node)
        return self.null if self.source[node.end_byte - 1] == ord(";") else value

    def on_if_expression(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.field(node, "condition")
        value = self.field(node, "consequence")
        self.unbind(mark)
        return self.either(value, self.field(node, "alternative"))

    def on_for_expression(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.pattern(node.child_by_field_name("pattern"), self.derived(e.ElementOf, self.field(node, "value")))
        self.field(node, "body")
        self.unbind(mark)
        return UNKNOWN

    def on_match_expression(self, node: Node) -> Expr:
        subject, results = self.field(node, "value"), []
        for arm in parts(node.child_by_field_name("body")):
            mark = len(self.undo)
            if guarded := arm.child_by_field_name("pattern"):
                condition = guarded.child_by_field_name("condition")
                self.pattern(guarded.child(0), subject)
                self.visit(condition)
                results.append(self.field(arm, "value"))
            else:
                self.visit(arm)
            self.unbind(mark)
        distinct = list(dict.fromkeys(results))
        return self.either(*distinct) if len(distinct) <= _MOST_ARMS else self.either(*distinct[:_MOST_ARMS], UNKNOWN)

    # Patterns

    def on_let_declaration(self, node: Node) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        value = self.expecting(node.child_by_field_name("value"), declared)
        self.field(node, "alternative")
        whole = self._completed(node.child_by_field_name("type"), declared, value)
        self.pattern(node.child_by_field_name("pattern"), whole)
        return UNKNOWN

    on_let_condition = on_let_declaration

    def pattern(self, node: Node | None, value: Expr) -> None:
        if node is None:
            return
        kind = node.type
        if kind == "identifier" and not self.text(node)[:1].isupper():
            self.bind_node(node, value)
        elif kind in ("tuple_pattern", "tuple_struct_pattern"):
            self._tuple_pattern(node, value)
        elif kind == "struct_pattern":
            whole = self.derived(e.InstanceOf, self.qualifier(node.child_by_field_name("type")))
            for each in parts(node)[1:]:
                if name := each.child_by_field_name("name"):
                    part = self.member(whole, name)
                    if inner := each.child_by_field_name("pattern"):
                        self.pattern(inner, part)
                    else:
                        self.bind_node(name, part)
        elif kind.endswith("_pattern") and kind != "range_pattern":
            for each in parts(node):
                is_element = kind == "slice_pattern" and not self.text(each).endswith(b"..")
                self.pattern(each, self.derived(e.ElementOf, value) if is_element else value)
        else:
            self.visit(node)

    def _tuple_pattern(self, node: Node, value: Expr) -> None:
        variant = node.child_by_field_name("type")
        inner = [each for each in node.children if (each.is_named or each.type == "_") and not each.is_extra]
        if variant:
            inner.remove(variant)
            name = self.text(variant).rpartition(b":")[2]
            constructor = self.visit(variant)
            if name in (b"Some", b"Ok", b"Ready"):
                value = self.container("tuple", self.derived(e.Unwrapped, value))
            elif name.decode() != self.head_name(value):  # In `Json(body): Json<Order>`, the type says more.
                value = UNKNOWN if name == b"Err" else constructor
        for position, each in enumerate(inner):
            if each.type == "remaining_field_pattern":  # What follows is counted from the end.
                value = UNKNOWN
            self.pattern(each, self.part_of(value, position))
