"""Kotlin's types and expressions. The grammar has few fields, so most parts are found by type or by position."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.parsing.locals import Scope
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")

_LITERALS = {b"true": "bool", b"false": "bool"}
_TEMPLATE_NAME = re.compile(rb"(?<!\\)\$([A-Za-z_]\w*)")
# The standard scope functions: whether the lambda gets the subject as `this`, and whether the call returns it.
_SCOPE_FUNCTIONS = {
    b"apply": (True, True), b"run": (True, False), b"with": (True, False), b"also": (False, True),
    b"takeIf": (False, True), b"takeUnless": (False, True), b"let": (False, False), b"use": (False, False),
}  # fmt: skip
_NO_RECEIVER = (e.NothingKnown, e.ReceiverOf, e.LiteralOf, e.Null)
_COLLECTION_BUILDER = re.compile(
    rb"(?=empty|.*Of$)(?:empty|mutable|array|hash|linked)?(?i:(list|set|array|map))(?:Of)?"
)


def after(node: Node, token: str, types: tuple[str, ...] = ()) -> Node | None:
    """The part that follows a token, if it is of one of these types."""
    mark = child_of_type(node, token)
    found = next((each for each in parts(node) if mark and each.start_byte >= mark.end_byte), None)
    return found if found and (not types or found.type in types) else None


class KotlinExpressions(Walker):
    LITERALS = {"character_literal": "char"}  # noqa: RUF012
    IGNORED = ("label", "shebang")
    WRAPPERS = (
        "parenthesized_expression",
        "parenthesized_type",
        "nullable_type",
        "type_projection",
        "annotated_lambda",
    )
    BLOCKS = ("block",)
    CONTEXTUAL = frozenset({"lambda_literal", "annotated_lambda", "anonymous_function"})

    receivers: list[Expr]  # The implicit ones besides the classes around, the innermost last.
    constructor_parameters: list[Scope]
    function_names: set[str]

    # Types

    def on_user_type(self, node: Node) -> Expr:
        spelled = None
        for each in parts(node):
            if each.type == "type_arguments":
                spelled = self.apply(spelled or UNKNOWN, parts(each))
            elif each.type == "identifier":
                spelled = self.type_name(each) if spelled is None else self.member(spelled, each, Space.TYPE)
        return spelled or UNKNOWN

    def on_function_type(self, node: Node) -> Expr:
        taken = parts(child_of_type(node, "function_type_parameters"))
        parameters = [self.typed(child_of_type(each, *TYPES) if each.type == "parameter" else each) for each in taken]
        dot = child_of_type(node, ".")
        receiver = self.typed(dot.prev_named_sibling) if dot else UNKNOWN
        signature = self.function_type(parameters, self.typed(node.named_children[-1]))
        self._declaration_in(signature).owner = receiver
        return signature

    def _declaration_in(self, function: Expr) -> Declaration:
        row = self.rows[function]
        assert isinstance(row, e.Declared)
        return self.declarations[row.position]

    def _receiver_in(self, callee: Expr) -> Expr:
        row = self.rows[callee]
        return row.receiver if isinstance(row, e.Member) else UNKNOWN

    # Variables and parameters

    def take_apart(self, target: Node | None, value: Expr, declared: Expr | None = None) -> None:
        if target is not None and target.type == "multi_variable_declaration":
            for position, each in enumerate(parts(target)):
                self.take_apart(each, self.part_of(value, position))
        else:
            declared = self.typed(child_of_type(target, *TYPES)) if declared is None else declared
            self.bind_node(child_of_type(target, "identifier"), declared or value)

    def parameters(self, node: Node | None) -> None:
        is_variadic, optional = False, 0
        for each in parts(node):
            if each.type not in ("parameter", "class_parameter"):  # Its modifiers, or the default of the one before.
                is_variadic = each.type == "parameter_modifiers" and b"vararg" in self.text(each)
                self.visit(each)
                continue
            is_variadic |= b"vararg" in self.text(child_of_type(each, "modifiers") or each.children[0])
            name, declared = child_of_type(each, "identifier"), self.typed(child_of_type(each, *TYPES))
            self.expecting(default := after(each, "="), declared)
            optional += bool(is_variadic or default or (each.next_sibling and each.next_sibling.type == "="))
            value, is_variadic = self.parameter(declared, variadic=is_variadic), False
            if name and child_of_type(each, "val", "var"):
                self.constructor_property(each, name, value)
            else:
                self.bind_node(name, value)
        if self.frame:  # Named arguments and a trailing lambda can pass over any default.
            self.frame.declaration.required = len(self.frame.parameters) - optional

    def constructor_property(self, node: Node, name: Node, value: Expr) -> None:
        raise NotImplementedError

    def on_lambda_literal(self, node: Node, receiver: Expr | None = None, subject: Expr | None = UNKNOWN) -> Expr:
        """With a `subject` of None, it has no `it` of its own."""
        position = self.declare(None, "function")
        saved, receivers = self.enter(position), self.receivers
        frame = self.begin_function(node, position)
        receiver = self.derived(e.ReceiverOf, frame.expected) if receiver is None else receiver
        self.receivers = [*receivers, receiver]
        statements = parts(node)
        if statements and statements[0].type == "lambda_parameters":
            for each in parts(statements.pop(0)):
                self.take_apart(each, self.parameter(subject or UNKNOWN))
        elif subject is not None:
            self.bind(b"it", self.parameter(subject, optional=True))
        values = [self.visit(each) for each in statements]
        self.returns(values[-1] if values else UNKNOWN)
        self.end_function(frame)
        self.receivers = receivers
        self.leave(saved)
        return self.declared(position)

    # Names

    def on_identifier(self, node: Node) -> Expr:
        name = self.text(node)
        if name == b"null":
            return self.null
        if name in _LITERALS:
            return self.literal(_LITERALS[name])
        return self.name(node) if name in self.locals else self.use(node, name, self._bare(name))

    def _bare(self, name: bytes) -> Expr:
        found = self.expression(e.Name(self.spelling(name), self.scope))
        for receiver in self.receivers:
            if not isinstance(self.rows[receiver], e.LiteralOf | e.Null):
                found = self.expression(e.Within(receiver, found))
        return found

    def on_string_literal(self, node: Node) -> Expr:
        for match in _TEMPLATE_NAME.finditer(self.text(node)):
            if (local := self.locals.get(match[1])) is None or local.is_symbol:
                self.use_inside(node, match.start(1), match[1], self._bare(match[1]) if local is None else local.value)
        self.children(node)
        return self.literal("String")

    on_multiline_string_literal = on_string_literal

    def on_this_expression(self, node: Node) -> Expr:
        if label := first_part(node):
            return (
                self.derived(e.InstanceOf, self.lookup(self.text(label), Space.TYPE))
                if self.text(label).istitle()
                else UNKNOWN
            )
        # Whether a lambda passed to a function has a receiver is not known here; most have none.
        certain = (each for each in reversed(self.receivers) if not isinstance(self.rows[each], _NO_RECEIVER))
        return next(certain, self.this)

    def on_super_expression(self, node: Node) -> Expr:
        return self.typed(child_of_type(node, "user_type")) or self.derived(e.SuperOf, self.this)

    def on_navigation_expression(self, node: Node) -> Expr:
        target, name = node.named_children[0], node.named_children[-1]
        receiver = self._operand(target)
        if self.text(name) == b"Companion":
            return receiver
        if self.text(name) == b"class":
            return self.container("KClass", receiver)
        return (
            self._reference(self.member(receiver, name)) if child_of_type(node, "::") else self.member(receiver, name)
        )

    def _operand(self, node: Node) -> Expr:
        """The grammar reads `!a.b()` as `(!a).b()`."""
        return self.field(node, "argument") if node.type == "unary_expression" else self.visit(node)

    def on_callable_reference(self, node: Node) -> Expr:
        *holder, name = parts(node) or [node]
        return self._reference(self.member(self.visit(holder[0]), name) if holder else self.on_identifier(name))

    def _reference(self, named: Expr) -> Expr:
        if use := self.use_of(named):
            use.expression = self.expression(e.CallOf(named, None))
        return self.literal("lambda")

    # Calls

    def on_call_expression(self, node: Node) -> Expr:
        trailing = child_of_type(child_of_type(node, "annotated_lambda"), "lambda_literal")
        function = node.named_children[0]
        if trailing and function.type == "call_expression" and not child_of_type(node, "value_arguments"):
            node, function = function, function.named_children[0]
        given, types = child_of_type(node, "value_arguments"), parts(child_of_type(node, "type_arguments"))
        is_member = function.type == "navigation_expression"
        name = self.text(function.named_children[-1] if is_member else function)[:32]
        callee = self._operand(function)
        if name.decode(errors="replace") not in self.function_names and self.use_of(callee):
            if trailing and name in _SCOPE_FUNCTIONS and len(parts(given)) == (name == b"with"):
                self.mark(callee, "call")
                subject = self._receiver_in(callee) if is_member else self.any_of(self.values(given) or [self.this])
                return self._in_scope_of(subject, trailing, *_SCOPE_FUNCTIONS[name])
            if is_member and _SCOPE_FUNCTIONS.get(name, (False, False))[1]:
                self.invoke(callee, given, trailing)
                return self._receiver_in(callee)
            if trailing and name == b"lazy":
                return self.container("Lazy", self._in_scope_of(UNKNOWN, trailing, False, False))
            if not is_member and not trailing and (built := _COLLECTION_BUILDER.fullmatch(name)):
                held = [self.type(each) for each in types]
                given_values = self.any_of(self.values(given))
                return self.container(built[1].decode().title(), *(held or [given_values]))
        return self.invoke(self.apply(callee, types) if types else callee, given, trailing)

    def _in_scope_of(self, subject: Expr, body: Node, is_receiver: bool, is_returned: bool) -> Expr:
        receiver = subject if is_receiver else self.null
        block = self.on_lambda_literal(body, receiver, None if is_receiver else subject)
        return subject if is_returned else self._declaration_in(block).value

    def invoke(
        self, callee: Expr, given: Node | None, trailing: Node | None, operation: type[e.CallOf | e.New] = e.CallOf
    ) -> Expr:
        use = self.use_of(callee)
        values = self.arguments(callee, given)
        if trailing:
            values.append(self.expecting(trailing, self.expected_by(callee, -1, earlier=values)))
        result = callee and self.expression(operation(callee, tuple(values)))
        if use:
            use.kind, use.expression = "call", result
        return result

    def arguments(self, callee: Expr, given: Node | None) -> list[Expr]:
        """A named argument's value is left unknown, as its position says nothing."""
        values = []
        for position, argument in enumerate(parts(given)):
            if child_of_type(argument, "="):
                row = self.rows[callee]
                is_copy, receiver = isinstance(row, e.Member) and row.name == "copy", self._receiver_in(callee)
                self.member(
                    receiver if is_copy else self.derived(e.InstanceOf, callee), first_part(argument), kind="key"
                )
                self.visit(argument.named_children[-1])
                values.append(UNKNOWN)
            else:
                value = self.expecting(first_part(argument), self.expected_by(callee, position))
                # A nullable type is not told from its base here, so `null` must rule nothing out.
                values.append(UNKNOWN if self.text(argument) == b"null" else value)
        return values

    def on_value_argument(self, node: Node) -> Expr:
        return self.last_value(node)

    def on_infix_expression(self, node: Node) -> Expr:
        left, name, *right = parts(node)
        receiver = self.visit(left)
        if self.text(name) == b"to":
            return self.container("Pair", receiver, *map(self.visit, right))
        return self.call(self.member(receiver, name), right)

    # Control flow

    def on_for_statement(self, node: Node) -> Expr:
        mark, source = len(self.undo), after(node, "in")
        variable = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        self.take_apart(variable, self.derived(e.ElementOf, self.visit(source)))
        self.visit(after(node, ")"))
        self.unbind(mark)
        return UNKNOWN

    def on_catch_block(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.take_apart(node, UNKNOWN)
        value = self.visit(child_of_type(node, "block"))
        self.unbind(mark)
        return value

    def on_if_expression(self, node: Node) -> Expr:
        """`x is T` holds in the first branch; `x !is T` usually guards what follows."""
        mark, condition = len(self.undo), node.child_by_field_name("condition")
        self.visit(condition)
        values = []
        for branch in parts(node)[1:]:
            values.append(self.visit(branch))
            if condition and b"!is " not in self.text(condition):
                self.unbind(mark)
        return self.any_of(values)

    def on_is_expression(self, node: Node) -> Expr:
        self.field(node, "left")
        self.narrow(node.child_by_field_name("left"), self.typed(node.child_by_field_name("right")))
        return self.literal("bool")

    def on_when_expression(self, node: Node) -> Expr:
        mark, subject = len(self.undo), child_of_type(node, "when_subject")
        variable = child_of_type(subject, "variable_declaration")
        tested = parts(subject)[-1] if parts(subject) else None
        value = self.visit(tested)
        if variable:
            self.take_apart(variable, value)
            tested = first_part(variable)
        values = [self._when_entry(each, tested) for each in parts(node) if each.type == "when_entry"]
        self.unbind(mark)
        return self.any_of(values)

    def _when_entry(self, node: Node, tested: Node | None) -> Expr:
        mark, (*conditions, body) = len(self.undo), parts(node) or [node.children[0]]
        types = [self.visit(each) for each in conditions]
        is_cast = conditions and all(each.type == "type_test" and child_of_type(each, "is") for each in conditions)
        if is_cast and tested and self.variable_named(self.text(tested)):
            self.bind_node(tested, self.any_of(types))
        value = self.visit(body)
        self.unbind(mark)
        return value

    def on_type_test(self, node: Node) -> Expr:
        return self.typed(child_of_type(node, *TYPES))

    def on_return_expression(self, node: Node) -> Expr:
        given = [each for each in parts(node) if each != node.child_by_field_name("label")]
        for each in given:
            self.visit(each)
        return self.null

    on_throw_expression = on_return_expression

    def on_labeled_expression(self, node: Node) -> Expr:
        return UNKNOWN if self.text(node).startswith((b"break@", b"continue@")) else self.last_value(node)

    # Operators and literals

    def on_as_expression(self, node: Node) -> Expr:
        self.field(node, "left")
        self.narrow(node.child_by_field_name("left"), cast := self.typed(node.child_by_field_name("right")))
        return cast

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.field(node, "argument")
        return self.literal("bool") if child_of_type(node, "!") else value

    def on_index_expression(self, node: Node) -> Expr:
        return self.derived(e.Applied, self.values(node)[0])

    def on_number_literal(self, node: Node) -> Expr:
        return self.literal("long" if self.text(node).endswith(b"L") else "int")

    def on_float_literal(self, node: Node) -> Expr:
        return self.literal("float" if self.text(node).endswith((b"f", b"F")) else "double")

    on_binary_expression = Walker.operator
    on_assignment = Walker.assignment
