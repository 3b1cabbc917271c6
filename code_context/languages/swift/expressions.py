"""Swift's operands, operators and literals."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.swift.calls import SwiftCalls, arguments_in
from code_context.languages.swift.chains import CHAINED, Operand, operands_of
from code_context.parsing.walker import child_of_type, parts

_TESTS = frozenset({b"==", b"!=", b"===", b"!==", b"<", b">", b"<=", b">=", b"~=", b"&&", b"||", b"is"})
_SAME_ON_BOTH_SIDES = frozenset({b"==", b"!=", b"<", b">", b"<=", b">=", b"??", b"+", b"-", b"...", b"..<"})
_HOLDS_VALUE = re.compile(rb"\b[a-z]\w*\s*\]")
_BRANCHES = (b"?", b":")
_CASTS = (b"as", b"as?", b"as!")


class SwiftExpressions(SwiftCalls):
    CONTEXTUAL = CHAINED | {
        *("lambda_literal", "array_literal", "dictionary_literal", "tuple_expression"),
        *("if_statement", "switch_statement"),
    }

    def chain(self, node: Node) -> Expr:
        expected, operands = self.take_expected(), operands_of(node)
        if operands[0].head == node:  # Its syntax is broken.
            return self.children(node)
        return self._operand(operands[0], expected) if len(operands) == 1 else self._operation(operands, expected)

    on_navigation_expression = on_call_expression = on_prefix_expression = on_postfix_expression = chain
    on_try_expression = on_await_expression = on_unsafe_expression = on_consume_expression = chain
    on_additive_expression = on_multiplicative_expression = on_bitwise_operation = on_infix_expression = chain
    on_comparison_expression = on_equality_expression = on_conjunction_expression = on_disjunction_expression = chain
    on_nil_coalescing_expression = on_range_expression = on_ternary_expression = chain
    on_as_expression = on_check_expression = on_directly_assignable_expression = chain

    def statement(self, node: Node, expected: Expr, previous: Expr) -> Expr:
        """The grammar ends a chain of members at an `#if`, and takes the rest for a new statement."""
        if self.source.startswith(b"#", node.start_byte) and node.type in CHAINED:
            first, *others = operands_of(node)
            if first.head.type == "directive" and not others:
                return self._suffixed(previous, first)
        return self.value(node, expected)

    # Operands

    def _operand(self, operand: Operand, expected: Expr) -> Expr:
        head = operand.head
        kind = head.type
        if kind == "simple_identifier":
            if operand.has_leading_dot:
                value = self.named_member(self.implied_type(expected), head, self.word(head))
            else:
                value = self.on_simple_identifier(head)
            return self._suffixed(value, operand, self.word(head)) if operand.suffixes else value
        if kind == "key_path_expression":
            root = self.key_path_root(head, expected)
            return self.function_type([root], self._suffixed(root, operand))
        if not operand.suffixes:
            return self.value(head, expected)
        if kind in ("array_literal", "dictionary_literal") and self._is_spelt_as_type(operand):
            made, first = self.visit(head), operand.suffixes[0]
            if first.type != "call_suffix":
                return self._suffixed(self.derived(e.TypeOf, made), operand)
            self.invoke(UNKNOWN, arguments_in([operand.suffixes.pop(0)]), b"")
            return self._suffixed(made, operand)
        if kind in ("array_type", "dictionary_type") and _HOLDS_VALUE.search(self.text(head)):
            return self._suffixed(self.typed(head), operand)  # The grammar reads `[item].first` so.
        return self._suffixed(self.visit(head), operand)

    def _is_spelt_as_type(self, operand: Operand) -> bool:
        """As in `[Item]()` and `[Item].self`."""
        return self.source.startswith((b"(", b".self"), operand.suffixes[0].start_byte)

    def _suffixed(self, value: Expr, operand: Operand, name: bytes = b"") -> Expr:
        """`value` is that of the operand's head, and `name` its name."""
        suffixes, at, receiver = operand.suffixes, 0, UNKNOWN
        while at < len(suffixes):
            suffix, at = suffixes[at], at + 1
            if (kind := suffix.type) == "navigation_suffix":
                member = suffix.child(suffix.child_count - 1) or suffix
                name, receiver = self.word(member), value
                value = self._member(receiver, member, name)
            elif kind != "call_suffix":
                self.visit(suffix)
            elif self.source.startswith(b"[", suffix.start_byte):
                value, name = self.subscripted(value, arguments_in([suffix])), b""
            else:
                whole = [] if self._is_empty_list(suffix) else [suffix]
                if at < len(suffixes) and self.source.startswith(b"{", suffixes[at].start_byte):
                    whole.append(suffixes[at])  # The grammar may take a closure for a second call.
                    at += 1
                value, name = self.invoke(value, arguments_in(whole), name, receiver), b""
        return value

    def _is_empty_list(self, suffix: Node) -> bool:
        return suffix.end_byte - suffix.start_byte == len(b"()") and self.source.startswith(b"(", suffix.start_byte)

    def _member(self, receiver: Expr, node: Node, name: bytes) -> Expr:
        if node.type == "simple_identifier":
            return receiver if name == b"self" else self.named_member(receiver, node, name)
        return self.part_of(receiver, int(name[:4])) if name.isdigit() else UNKNOWN

    # Operators

    def _operation(self, operands: Sequence[Operand], expected: Expr) -> Expr:
        signs: list[bytes] = []
        values: list[Expr] = []
        for operand in operands:
            sign = self._sign_before(operand) if values else b""
            if sign == b">" and b"<" in signs and operand.operator and self._closes_arguments(operand.operator):
                opening = len(signs) - signs[::-1].index(b"<") - 1
                generic = self.applied(values[opening - 1], values[opening:])
                del signs[opening:], values[opening:]
                values[-1] = self._operand(operand, self.derived(e.InstanceOf, generic))
                continue
            if sign in _SAME_ON_BOTH_SIDES:
                wanted = values[-1]
            else:
                is_result = sign in _BRANCHES or (not sign and self._sign_before(operands[1]) == b"??")
                wanted = expected if is_result else UNKNOWN
                if sign == b":" and not expected:
                    wanted = values[-1]
            value = self._operand(operand, wanted)
            if sign in _CASTS:
                values[-1] = self.derived(e.InstanceOf, value)
            else:
                signs.append(sign)
                values.append(value)
        self.last_use = None
        return self._outcome(signs, values)

    def _sign_before(self, operand: Operand) -> bytes:
        return self.text(operand.operator).strip() if operand.operator else b""

    def _closes_arguments(self, operator: Node) -> bool:
        """The grammar reads `Box<Int>.empty` as two comparisons."""
        return self.source.startswith(b">.", operator.end_byte - 1)

    def _outcome(self, signs: Sequence[bytes], values: Sequence[Expr]) -> Expr:
        """Each sign stands before its value, and the first is not looked at."""
        if b"?" in signs[1:]:
            starts = [at for at, sign in enumerate(signs) if at and sign in _BRANCHES]
            spans = zip(starts, [*starts[1:], len(signs)], strict=True)
            branches = [slice(start, end) for start, end in spans if signs[end : end + 1] != [b"?"]]
            return self.any_of([self._outcome(signs[each], values[each]) for each in branches])
        used = set(signs[1:])
        if not used.isdisjoint(_TESTS):
            return self.literal("Bool")
        if not used.isdisjoint((b"...", b"..<")):
            return self.container("Range", values[0])
        if used <= {b"??"}:
            return values[0] or self.inferred(values[-1])
        return self.inferred(values[0])  # An operator's function may return anything.

    def on_assignment(self, node: Node) -> Expr:
        target = self.mark(self.field(node, "target"), "write")
        self.value(node.child_by_field_name("result"), target)
        return UNKNOWN

    # Literals

    def on_line_string_literal(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("String")

    on_multi_line_string_literal = on_raw_string_literal = on_line_string_literal

    def on_array_literal(self, node: Node) -> Expr:
        """It may be a set, or a set of options, whose elements have the type of the whole."""
        expected = self.take_expected()
        element = self.derived(e.ElementOf, expected)
        wanted = expected and self.either(element, expected)
        values = [self.value(each, wanted) for each in parts(node)]
        return self.container("Array", self.any_of(values) if values else element)

    def on_dictionary_literal(self, node: Node) -> Expr:
        pair = self.derived(e.ElementOf, self.take_expected())
        wanted = self.part_of(pair, 0), self.part_of(pair, 1)
        values = [self.value(each, wanted[at % 2]) for at, each in enumerate(parts(node))]
        return self.container("Dictionary", self.any_of(values[::2]), self.any_of(values[1::2]))

    def on_tuple_expression(self, node: Node) -> Expr:
        expected, given = self.take_expected(), node.children_by_field_name("value")
        for label in node.children_by_field_name("name"):
            self.note_local(label)
        if len(given) == 1:
            return self.value(given[0], expected)
        return self.container("tuple", *(self.value(it, self.part_of(expected, at)) for at, it in enumerate(given)))

    def on_selector_expression(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("Selector")

    def on_control_transfer_statement(self, node: Node) -> Expr:
        given = [each for each in parts(node) if each.type != "throw_keyword"]
        if not given:
            return self.null
        if child_of_type(node, "return"):
            self.returns(self.value(given[-1], self.result))
        elif child_of_type(node, "break", "continue"):
            self.note_local(given[-1])
        else:
            self.visit(given[-1])
        return self.null
