"""PHP's members, calls and operators."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.php.names import CLASS_NAMES
from code_context.languages.php.variables import PhpVariables
from code_context.parsing.walker import child_of_type, first_part, parts

_QUOTED_WORD = re.compile(rb"""['"]([A-Za-z_]\w*)['"]""")


class PhpExpressions(PhpVariables):
    def invoke(self, callee: Expr, given: Node | None, operation: type[e.CallOf | e.New] = e.CallOf) -> Expr:
        arguments = parts(given)
        if child_of_type(given, "variadic_placeholder"):  # `f(...)` is a closure that returns what `f` does.
            result = self.result_of(callee, None)
            if use := self.use_of(callee):
                use.expression = result
            return self.function_type((), result)
        result = self.call(callee, arguments, operation)
        row = self.rows[callee]
        taker = row.receiver if isinstance(row, e.Member) and row.name == "__construct" else callee
        for each in arguments:
            self.keyword(taker, each.child_by_field_name("name"))
        return result

    def on_argument(self, node: Node) -> Expr:
        return self.visit(node.named_children[-1]) if node.named_child_count else UNKNOWN

    def on_attribute(self, node: Node) -> Expr:
        attribute = self.type(first_part(node))
        use = self.use_of(attribute)
        self.invoke(attribute, node.child_by_field_name("parameters"), e.New)
        if use:
            use.kind = "decorator"
        return UNKNOWN

    def on_member_access_expression(self, node: Node) -> Expr:
        scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
        given = node.child_by_field_name("arguments")
        if scope and given and name and self._is_hook_call(scope, name):
            value = self.visit(scope)
            self.visit(given)
            return value
        receiver = self.class_named_by(scope) if scope else self.field(node, "object")
        if node.type == "scoped_property_access_expression" and name:
            name = first_part(name)
        if name and name.type != "name":  # A computed name says nothing of the member.
            self.visit(name)
            name = None
        found = self.member(receiver, name)
        return self.narrowed(node, found if given is None else self.invoke(found, given))

    on_nullsafe_member_access_expression = on_scoped_property_access_expression = on_member_access_expression
    on_member_call_expression = on_nullsafe_member_call_expression = on_member_access_expression
    on_scoped_call_expression = on_member_access_expression

    def _is_hook_call(self, scope: Node, name: Node) -> bool:
        """As in `parent::$total::get()`."""
        return self.text(name) in (b"get", b"set") and self.source.startswith(b"parent::$", scope.start_byte)

    def on_class_constant_access_expression(self, node: Node) -> Expr:
        holder, name = self.class_named_by(first_part(node)), node.named_children[-1]
        if name.named_child_count:  # Computed, as in `A::{$name}`.
            return self.children(name)
        return holder if self.text(name) == b"class" else self.member(holder, name)

    def on_function_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.children[0]
        callee = self.on_name(function, "function") if function.type in CLASS_NAMES else self.visit(function)
        if function.type == "parenthesized_expression":  # `($this->handler)()` reads a property, and calls no method.
            callee = self.derived(e.ValueOf, callee)
        return self.invoke(callee, node.child_by_field_name("arguments"))

    def on_object_creation_expression(self, node: Node) -> Expr:
        spelled = first_part(node)
        created = self.class_named_by(spelled)
        if spelled and spelled.type == "name" and self.text(spelled) in (b"self", b"static"):
            self.use(spelled, self.text(spelled), created)
        holder = spelled if spelled and spelled.type == "anonymous_class" else node
        return self.invoke(created, child_of_type(holder, "arguments"), e.New)

    def on_clone_expression(self, node: Node) -> Expr:
        """The keys in `clone($a, ['b' => 1])` name the properties that it sets."""
        if (arguments := node.child_by_field_name("arguments")) is None:
            return self.last_value(node)
        value, *_ = self.values(arguments) or [UNKNOWN]
        for argument in parts(arguments)[1:]:
            for entry in parts(child_of_type(argument, "array_creation_expression")):
                key = first_part(entry)
                if key and (word := _QUOTED_WORD.fullmatch(self.text(key))):
                    self.use(key, word[1], self.member_of(value, word[1]), "write")
        return value

    def on_array_creation_expression(self, node: Node) -> Expr:
        entries = parts(node)
        values = [self.last_value(each) for each in entries]
        # `[$object, 'method']` is how a method is passed. A string in the first place may name any class.
        is_pair = len(entries) == 2 and entries[0].named_child_count == 1
        if is_pair and (word := _QUOTED_WORD.fullmatch(self.text(entries[1]))):
            is_literal = isinstance(self.rows[values[0]], e.LiteralOf)
            if not is_literal or b"\\" in self.text(entries[0]):
                method = self.member_of(UNKNOWN if is_literal else values[0], word[1])
                self.use(entries[1], word[1], self.expression(e.Doubtful(self.expression(e.CallOf(method, None)))))
        return self.container("array", self.any_of(values))

    def on_subscript_expression(self, node: Node) -> Expr:
        return self.narrowed(node, self.derived(e.Applied, self.values(node)[0]))

    def on_binary_expression(self, node: Node) -> Expr:
        left = node.child_by_field_name("left") or node.children[0]
        if child_of_type(node, "instanceof"):
            value = self.visit(left)
            self.may_be(left, value, self.derived(e.InstanceOf, self.class_named_by(node.child_by_field_name("right"))))
            return self.literal("bool")
        if child_of_type(node, "|>"):
            value = self.visit(left)
            return self.result_of(self.field(node, "right"), (value,))
        return self.operator(node)

    def on_conditional_expression(self, node: Node) -> Expr:
        return self.either(*self.values(node)[-2:])

    def on_match_expression(self, node: Node) -> Expr:
        self.field(node, "condition")
        return self.any_of([self.last_value(arm) for arm in parts(node.child_by_field_name("body"))])

    def on_throw_expression(self, node: Node) -> Expr:
        self.children(node)
        return self.null
