"""Kotlin's calls and lambdas, and the standard functions whose lambdas and results follow from their form."""

import re
from typing import NamedTuple

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.kotlin.names import ImplicitReceiver, KotlinNames, is_inserted
from code_context.parsing.walker import child_of_type, first_part, parts


class _ScopeFunction(NamedTuple):
    gives_this: bool  # The lambda gets the subject as `this`, and not as `it`.
    returns_subject: bool


_SCOPE_FUNCTIONS = {
    b"apply": _ScopeFunction(gives_this=True, returns_subject=True),
    **dict.fromkeys((b"run", b"with"), _ScopeFunction(gives_this=True, returns_subject=False)),
    **dict.fromkeys((b"also", b"takeIf", b"takeUnless"), _ScopeFunction(gives_this=False, returns_subject=True)),
    **dict.fromkeys((b"let", b"use"), _ScopeFunction(gives_this=False, returns_subject=False)),
}
_NEVER_RETURN = (b"error", b"TODO")
_COLLECTION_BUILDER = re.compile(
    rb"(?=empty|.*Of$)(?:empty|mutable|array|hash|linked)?(?i:(list|set|array|map))(?:Of)?"
)


class _CallParts(NamedTuple):
    function: Node
    type_arguments: list[Node]
    arguments: Node | None
    trailing: Node | None  # A lambda.

    @property
    def name_node(self) -> Node | None:
        name = self.function.named_children[-1] if self.is_member else self.function
        return name if name.type == "identifier" else None

    @property
    def is_member(self) -> bool:
        return self.function.type == "navigation_expression"


def _taken_apart(node: Node) -> _CallParts:
    trailing = child_of_type(child_of_type(node, "annotated_lambda"), "lambda_literal")
    function = node.named_children[0]
    is_split = function.type == "call_expression" and not child_of_type(function, "annotated_lambda")
    if trailing and is_split and not child_of_type(node, "value_arguments"):
        node, function = function, function.named_children[0]
    respelt = _respelt_type_arguments(function)
    type_arguments = parts(respelt or child_of_type(node, "type_arguments"))
    function = function.named_children[0] if respelt else function
    return _CallParts(function, type_arguments, child_of_type(node, "value_arguments"), trailing)


def _respelt_type_arguments(node: Node) -> Node | None:
    """The `<T>` in `make[_ as _<T>]`."""
    if node.type != "index_expression" or not is_inserted(node.children[-1]):
        return None
    return child_of_type(child_of_type(child_of_type(node, "as_expression"), "user_type"), "type_arguments")


class KotlinCalls(KotlinNames):
    lambda_label = b""  # The name of the function that the next lambda is passed to.

    def on_lambda_literal(self, node: Node) -> Expr:
        label, self.lambda_label = self.lambda_label, b""
        receiver = ImplicitReceiver(self.derived(e.ReceiverOf, self.expected), label, is_certain=False)
        with self.receiving(receiver):
            return self._lambda(node, UNKNOWN)

    def _lambda(self, node: Node, subject: Expr | None) -> Expr:
        """With a `subject` of None, it has no `it` of its own."""
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        statements = parts(node)
        if statements and statements[0].type == "lambda_parameters":
            for each in parts(statements.pop(0)):
                self.take_apart(each, self.parameter(subject or UNKNOWN))
        elif subject is not None:
            self.bind(b"it", self.parameter(subject, optional=True))
        values = [self.operand(each) for each in statements]
        self.returns(values[-1] if values else UNKNOWN)
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    def on_call_expression(self, node: Node) -> Expr:
        self.annotations(child_of_type(node, "annotated_lambda"))
        call = _taken_apart(node)
        name = self.text(call.name_node) if call.name_node else b""
        callee = self._callee(call.function)
        may_be_standard = self.use_of(callee) and self.spelling(name) not in self.function_names
        if may_be_standard and (result := self._standard_call(call, name, callee)) is not None:
            return result
        return self.invoke(self.apply(callee, call.type_arguments), call.arguments, call.trailing, name=name)

    def _callee(self, node: Node) -> Expr:
        """A local hides a function only if it can be called. Where that is not evident, `callees` is given both."""
        name = self.text(node) if node.type == "identifier" else b""
        local = self.locals.get(name)
        if local is None or local.is_symbol or isinstance(self.rows[local.value], e.Declared):
            return self.visit(node)
        return self.use(node, name, self.either(self.expression(e.ValueOf(local.value)), self.bare(name)))

    def _standard_call(self, call: _CallParts, name: bytes, callee: Expr) -> Expr | None:
        """None if it is no such call."""
        row, given = self.rows[callee], parts(call.arguments)
        receiver, scope_function = row.receiver if isinstance(row, e.Member) else UNKNOWN, _SCOPE_FUNCTIONS.get(name)
        if scope_function and call.trailing and len(given) == (1 if name == b"with" else 0):
            self.mark(callee, "call")
            subject = receiver if call.is_member else self.any_of(self.values(call.arguments) or [self.null])
            self._visit_all(call.type_arguments)
            return self._in_scope_of(subject, call.trailing, name)
        if scope_function and scope_function.returns_subject and call.is_member and name != b"apply":
            self.invoke(callee, call.arguments, call.trailing)
            return receiver
        if name == b"filterIsInstance" and call.type_arguments:
            self.invoke(callee, call.arguments, None)
            return self.container("List", *self._visit_all(call.type_arguments))
        if call.is_member:
            return None
        if name in _NEVER_RETURN and not call.trailing:
            self.invoke(callee, call.arguments, None, name=name)
            return self.null
        if name == b"lazy" and call.trailing:
            self.mark(callee, "call")
            self._visit_all(given)
            made = self.declaration_in(self._lambda(call.trailing, None)).value
            return self.container("Lazy", *(self._visit_all(call.type_arguments) or [made]))
        if not call.trailing and (built := _COLLECTION_BUILDER.fullmatch(name)):
            self.mark(callee, "call")
            kind, item = built[1].decode().title(), self.any_of(self.values(call.arguments))
            held = [self.part_of(item, 0), self.part_of(item, 1)] if kind == "Map" else [item]
            return self.container(kind, *(self._visit_all(call.type_arguments) or held))
        return None

    def _visit_all(self, nodes: list[Node]) -> list[Expr]:
        return [self.visit(each) for each in nodes]

    def _in_scope_of(self, subject: Expr, body: Node, name: bytes) -> Expr:
        """A subject that is null was left out: `run { }` keeps the receivers, and `let { }` is given one of them."""
        gives_this, returns_subject = _SCOPE_FUNCTIONS[name]
        known = UNKNOWN if subject == self.null else subject
        receivers = [ImplicitReceiver(subject, name)] if gives_this and subject != self.null else []
        with self.receiving(*receivers):
            block = self._lambda(body, None if gives_this else known)
        return known if returns_subject else self.declaration_in(block).value

    def invoke(
        self,
        callee: Expr,
        given: Node | None,
        trailing: Node | None,
        operation: type[e.CallOf | e.New] = e.CallOf,
        name: bytes = b"",
    ) -> Expr:
        use = self.use_of(callee)
        # Only a constructor or a data class's `copy` sets properties.
        sets_properties = not name[:1].islower() or name == b"copy"
        values = [self._argument(callee, at, each, sets_properties) for at, each in enumerate(parts(given))]
        if trailing:
            self.lambda_label = name
            values.append(self.expecting(trailing, self.expected_by(callee, -1, earlier=values)))
        result = callee and self.expression(operation(callee, tuple(values)))
        if use:
            use.kind, use.expression = "call", result
        return result

    def _argument(self, callee: Expr, position: int, argument: Node, sets_properties: bool) -> Expr:
        """A named argument is a `Keyword` without a callee. That has no value, as its position says nothing."""
        label, *_ = inner = parts(argument) or [argument]
        if child_of_type(argument, "="):
            if sets_properties:
                self.keyword(callee, label)
            else:
                self.note_local(label)
            name, is_lambda = self.string(label), inner[-1].type in self.CONTEXTUAL
            expected = self.expression(e.Keyword(callee, name)) if is_lambda else UNKNOWN
            return self.expression(e.Keyword(UNKNOWN, name, self._passed(inner[-1], expected)))
        is_lambda = inner[-1].type in self.CONTEXTUAL
        return self._passed(inner[-1], self.expected_by(callee, position) if is_lambda else UNKNOWN)

    def _passed(self, node: Node, expected: Expr) -> Expr:
        if node.type in self.CONTEXTUAL:
            return self.expecting(node, expected)
        # A nullable type is not told from its base here, so `null` must rule nothing out.
        value = self.operand(node)
        return UNKNOWN if value == self.null else value

    def on_spread_expression(self, node: Node) -> Expr:
        return self.container("array", self.derived(e.ElementOf, self.operand(first_part(node))))

    def on_value_argument(self, node: Node) -> Expr:
        return self.operand(node.named_children[-1]) if node.named_child_count else UNKNOWN

    def on_infix_expression(self, node: Node) -> Expr:
        left, name, *right = parts(node)
        receiver = self.operand(left)
        callee = self.member(receiver, name)
        if self.text(name) != b"to" or "to" in self.function_names:
            return self.call(callee, right)
        self.mark(callee, "call")
        return self.container("Pair", receiver, *map(self.operand, right))

    def on_index_expression(self, node: Node) -> Expr:
        receiver = self.operand(first_part(node))
        if type_arguments := _respelt_type_arguments(node):
            return self.apply(receiver, parts(type_arguments))
        self._visit_all(parts(node)[1:])
        return self.derived(e.Applied, receiver)
