"""Swift's closures and key paths, and what the common functions of its libraries pass to them."""

import re
from collections.abc import Sequence
from functools import cached_property

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.swift.names import SwiftNames
from code_context.parsing.walker import child_of_type, parts

_AWAIT = re.compile(rb"await\b|async let\b")
_COMPARING = (b"sorted", b"sort", b"min", b"max")
_VISITING = (b"map", b"compactMap", b"flatMap", b"forEach", b"filter", b"first", b"contains", b"allSatisfy")
_LISTING = (b"ForEach", b"List", b"Table", b"Chart")
# They pass the value of their first argument, if that has one of these labels.
_PRESENTING = (b"sheet", b"fullScreenCover", b"popover", b"navigationDestination", b"onChange")
_PRESENTED = ("item", "for", "of")
# The type that a key path starts from, in the first argument of these attributes and functions.
_KEY_PATH_ROOTS = {
    **dict.fromkeys((b"Environment", b"environment", b"transformEnvironment"), b"EnvironmentValues"),
    **dict.fromkeys((b"FocusedValue", b"FocusedBinding", b"focusedValue", b"focusedSceneValue"), b"FocusedValues"),
    b"Dependency": b"DependencyValues",
}


class SwiftClosures(SwiftNames):
    result = UNKNOWN  # What the function or closure being walked must return.
    awaits = False  # Whether the statement being walked does, outside its blocks.

    def body(self, statements: Node | None, expected: Expr = UNKNOWN) -> Expr:
        """Visit a block. It has a value only if it is one expression."""
        mark, value, outer = len(self.undo), UNKNOWN, self.awaits
        inner = parts(statements)
        is_single = len(inner) == 1
        for each in inner:
            if each.type != "directive":
                self.awaits = self._has_await and self._awaits(each)
                value = self.statement(each, expected if is_single else UNKNOWN, UNKNOWN if is_single else value)
        self.awaits = outer
        self.unbind(mark)
        return value if is_single else UNKNOWN

    @cached_property
    def _has_await(self) -> bool:
        return b"await" in self.source or b"async let" in self.source

    def _awaits(self, statement: Node) -> bool:
        line_start = statement.start_byte - min(statement.start_point[1], len(b"await "))  # A repair may hide the word.
        block = self.source.find(b"{", statement.start_byte, statement.end_byte)
        return _AWAIT.search(self.source, line_start, statement.end_byte if block < 0 else block) is not None

    def statement(self, node: Node, expected: Expr, previous: Expr) -> Expr:
        """`previous` is the value of the statement before."""
        return self.value(node, expected)

    def on_statements(self, node: Node) -> Expr:
        return self.body(node)

    def value(self, node: Node | None, expected: Expr) -> Expr:
        """Visit an expression whose context expects a type."""
        if node is None or node.type not in self.CONTEXTUAL:
            return self.visit(node)
        self.expected = expected
        return self.visit(node)

    def on_lambda_literal(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved, outer = self.enter(position), (self.callback, self.result)
        frame = self.begin_function(node, position)
        self.callback, self.result = frame.expected, self.result_of(frame.expected, None)
        statements = None
        for each in parts(node):
            if each.type == "statements":
                statements = each
            elif each.type == "lambda_function_type":
                frame.declaration.value = self._signature(each)
            else:
                self.visit(each)
        self.result = frame.declaration.value or self.result
        if value := self.body(statements, self.result):
            self.returns(value)
        self.end_function(frame)
        self.callback, self.result = outer
        self.leave(saved)
        return self.declared(position)

    def _signature(self, node: Node) -> Expr:
        """Bind a closure's parameters, and give the result that it declares."""
        result = UNKNOWN
        for each in parts(node):
            if each.type != "lambda_function_type_parameters":
                result = self.typed(each)
                continue
            for parameter in parts(each):
                names = [it for it in parts(parameter) if it.type == "simple_identifier"]
                spelled = [self.typed(it) for it in parts(parameter) if it.type != "simple_identifier"]
                self.bind_node(names[-1] if names else None, self.parameter(spelled[-1] if spelled else UNKNOWN))
        return result

    def on_capture_list_item(self, node: Node) -> Expr:
        """`[name]` only copies what the name means already, so the closure's uses are still uses of that."""
        name, given = node.child_by_field_name("name"), node.child_by_field_name("value")
        if given is not None:
            self.bind_node(name, self.visit(given))
        elif name is not None and self.word(name) != b"self":
            self.visit(name)
        return UNKNOWN

    def key_path_root(self, node: Node, expected: Expr) -> Expr:
        if written := parts(node):
            root = self.visit(written[0])
            return self.derived(e.InstanceOf, self.apply(root, parts(child_of_type(node, "type_arguments"))))
        return expected and self.expression(e.ParameterOf(expected, 0))

    def known_key_path(self, name: bytes) -> Expr:
        """The key path that a library's attribute or function takes first, if it is a known one."""
        root = _KEY_PATH_ROOTS.get(name)
        return self._taking(self.lookup(root, Space.TYPE)) if root else UNKNOWN

    def callback_of(
        self, name: bytes, receiver: Expr, labels: Sequence[str], given: Sequence[Expr], closure: Node, declared: Expr
    ) -> Expr:
        """The type of a closure or a key path that is passed to `name`. `declared` is what the evaluator makes it."""
        if not given and (key_path := self.known_key_path(name)):
            return key_path
        if name in _PRESENTING and given and labels[0] in _PRESENTED:
            return self._taking(*[self.derived(e.Unwrapped, given[0])] * 2)
        if name == b"reduce" and given:
            return self._taking(given[0], self.derived(e.ElementOf, receiver))
        if name in _LISTING and given:
            first = self.derived(e.ElementOf, given[0])
        elif name in _COMPARING or name in _VISITING:
            first = declared and self.expression(e.ParameterOf(declared, 0))
        else:
            return declared
        if name in _COMPARING:
            return self._taking(first, first)
        if self._takes_several(closure):  # They are the parts of a tuple.
            return self._taking(self.part_of(first, 0), self.part_of(first, 1))
        return self._taking(first) if name in _LISTING else declared

    def _takes_several(self, closure: Node) -> bool:
        if signature := closure.child_by_field_name("type"):
            return len(parts(child_of_type(signature, "lambda_function_type_parameters"))) > 1
        return closure.start_point[0] == closure.end_point[0] and b"$1" in self.text(closure)

    def _taking(self, *parameters: Expr) -> Expr:
        return self.container("callback", *parameters)
