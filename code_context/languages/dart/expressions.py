"""Dart's statements, operators and literals."""

from collections.abc import Sequence

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.dart.nodes import LOGICAL, code_in, cut, ends_in, regrouped, split
from code_context.languages.dart.patterns import DartPatterns
from code_context.languages.java.conditions import Outcomes
from code_context.parsing.locals import Local
from code_context.parsing.walker import child_of_type, parts

_JUMPS = (b"return", b"throw", b"rethrow", b"break", b"continue")


class DartExpressions(DartPatterns):
    LITERALS = {  # noqa: RUF012
        **dict.fromkeys(("decimal_integer_literal", "hex_integer_literal"), "int"),
        **dict.fromkeys(("true", "false"), "bool"),
        "decimal_floating_point_literal": "double",
        "symbol_literal": "Symbol",
    }
    NULLS = ("null_literal", "rethrow_expression")
    IGNORED = ("documentation_comment", "script_tag", "break_statement", "continue_statement")
    WRAPPERS = ("assignable_expression", "template_substitution", "yield_statement", "yield_each_statement")
    BLOCKS = ("block",)

    # Variables

    def on_initialized_variable_definition(self, node: Node) -> Expr:
        first, others = cut(node.children, ",")
        head, given = cut(first, "=")
        self.annotations(head)
        declared = self.typed_in(head)
        self.declare_local(node.child_by_field_name("name"), self.initial_value(given, declared))
        for each in others:
            if each.type == "initialized_identifier":
                value = self.initial_value(cut(each.children, "=")[1], declared)
                self.declare_local(child_of_type(each, "identifier"), value)
        return UNKNOWN

    def on_pattern_variable_declaration(self, node: Node) -> Expr:
        pattern, given = cut(code_in(node), "=")
        self.pattern([each for each in pattern if each.type.endswith("_pattern")], self.value(given), "declare")
        return UNKNOWN

    def on_pattern_assignment(self, node: Node) -> Expr:
        pattern, given = cut(code_in(node), "=")
        self.pattern(pattern, value := self.value(given), "assign")
        return value

    def on_assignment_expression(self, node: Node) -> Expr:
        left, *right = node.named_children
        target = self.visit(left)
        self.mark(self.named(target), "write")
        value = self.value(right, target)
        if isinstance(self.rows[target], e.Narrowed) and self.variable_named(name := self.text(left)):
            self._demote(name, target)
        return value

    on_assignment_expression_without_cascade = on_assignment_expression

    def _demote(self, name: bytes, value: Expr) -> None:
        """A variable that is assigned keeps a promotion only if the new value fits it."""
        declared = value
        while isinstance(row := self.rows[declared], e.Narrowed):
            declared = row.declared
        self.put(self.locals, name, Local(self.expression(e.Narrowed(declared, self.either(value, declared)))))

    # Control flow

    def _head(self, run: Sequence[Node]) -> Outcomes:
        """What stands in the brackets of an `if`. A `case` is assumed at once, and holds until the caller unbinds."""
        tested, case = cut(run, "case")
        if not case:
            return self.condition(tested)
        self.case(case, tested, self.value(tested))
        return Outcomes()

    def on_if_statement(self, node: Node) -> Expr:
        head, branches = _bracketed(code_in(node))
        consequence, alternative = cut(branches, "else")
        mark = len(self.undo)
        outcomes = self._head(head)
        self.assume(outcomes.if_true)
        first = self.value(consequence)
        self.unbind(mark)
        with self.assuming(outcomes.if_false):
            second = self.value(alternative)
        if self._jumps(consequence):
            self.assume(outcomes.if_false)
        else:
            self.suspect(outcomes.if_false)  # It may end in a function that never returns.
        if self._jumps(alternative):
            self.assume(outcomes.if_true)
        elif alternative:
            self.suspect(outcomes.if_true)
        return self.either(first, second) if alternative else first

    on_if_element = on_if_statement

    def _jumps(self, branch: Sequence[Node]) -> bool:
        while branch and branch[-1].type == "block":
            branch = parts(branch[-1])
        if not branch or (first := branch[-1].child(0) if branch[-1].child_count else None) is None:
            return False
        return first.type in ("throw_expression", "rethrow_expression") or self.text(first) in _JUMPS

    def on_conditional_expression(self, node: Node) -> Expr:
        expected = self.take_expected()
        condition, branches = cut(list(regrouped([node])), "?")
        outcomes, values = self.logical(condition), []
        for branch, assumed in zip(cut(branches, ":"), outcomes, strict=True):
            with self.assuming(assumed):
                values.append(self.value(branch, expected))
        return self.either(*values)

    def on_while_statement(self, node: Node) -> Expr:
        outcomes = self.test(node.child_by_field_name("condition"))
        with self.assuming(outcomes.if_true):
            self.field(node, "body")
        self.suspect(outcomes.if_false)
        return UNKNOWN

    def on_for_statement(self, node: Node) -> Expr:
        mark, (head, body) = len(self.undo), cut(node.named_children, "for_loop_parts")
        self.run(head)
        self._loop(code_in(child_of_type(node, "for_loop_parts")))
        value = self.value(body)
        self.unbind(mark)
        return value

    on_for_element = on_for_statement

    def _loop(self, run: list[Node]) -> None:
        variable, source = cut(run, "in")
        if not source:
            self.run(run)
            return
        element, named = self.derived(e.ElementOf, self.value(source)), [it for it in variable if it.is_named]
        self.annotations(named)
        if len(named) == 1:
            self.visit(named[0])
        elif named and named[-1].type == "identifier":
            declared = self.typed_in(variable)
            self.declare_local(named[-1], element if declared is None else declared)
        else:
            self.pattern(named[-1:], element, "declare")

    def on_switch_statement(self, node: Node) -> Expr:
        tested = parts(node.child_by_field_name("condition"))
        subject, mark = self.value(tested), len(self.undo)
        sharing: list[dict[bytes, Local]] = []  # What each of the cases binds that have one body.
        completing = []  # The promotions of the cases that lead on to the next statement.
        for case in parts(node.child_by_field_name("body")):
            head, body = cut(cut(code_in(case), "case_builtin", "default")[1], ":")
            promotion = self.case(head, tested, subject)
            if not self._jumps(body) or body[-1].type == "break_statement":
                completing.append(promotion)
            if sharing or not body:
                sharing.append(self.bound_since(mark))
                self.unbind(mark)
            if body:
                self._join_cases(sharing)
                self.run(body)
                self.unbind(mark)
                sharing = []
        if len(completing) == 1:  # It holds if the cases are exhaustive.
            self.suspect(completing[0])
        return UNKNOWN

    def _join_cases(self, cases: list[dict[bytes, Local]]) -> None:
        for name in cases[0] if cases else ():
            if all(name in each for each in cases):
                self.bind(name, self.any_of([each[name].value for each in cases]))

    def on_switch_expression(self, node: Node) -> Expr:
        expected, tested = self.take_expected(), parts(node.child_by_field_name("condition"))
        subject, mark, values = self.value(tested), len(self.undo), []
        for case in node.children_by_field_name("body"):
            head, body = cut(code_in(case), "=>")
            self.case(head, tested, subject)
            values.append(self.value(body, expected))
            self.unbind(mark)
        return self.any_of(values)

    def on_try_statement(self, node: Node) -> Expr:
        mark, head = len(self.undo), []
        for each in code_in(node):
            if each.type not in ("block", "finally_clause", "ERROR"):
                head.append(each)
                continue
            caught = self.typed_in(head) or UNKNOWN
            names = parts(child_of_type(head[-1], "catch_parameters")) if head else []
            for name, value in zip(names, (caught, self.literal("StackTrace")), strict=False):
                self.declare_local(name, value)
            self.visit(each)
            self.unbind(mark)
            head = []
        return UNKNOWN

    def on_labeled_statement(self, node: Node) -> Expr:
        return self.value(cut(node.children, ":")[1])

    def on_return_statement(self, node: Node) -> Expr:
        return self.returns(self.value(node.named_children, self.frame.declaration.value if self.frame else UNKNOWN))

    def on_throw_expression(self, node: Node) -> Expr:
        self.last_value(node)
        return self.null

    on_throw_expression_without_cascade = on_throw_expression

    def on_assertion_arguments(self, node: Node) -> Expr:
        """An assertion promotes nothing after it."""
        mark = len(self.undo)
        self.last_value(node)
        self.unbind(mark)
        return UNKNOWN

    # Operators

    def on_parenthesized_expression(self, node: Node) -> Expr:
        value = self.value(node.named_children, self.take_expected())
        self.last_use = None
        return value

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.last_value(node)
        if self.source.startswith((b"++", b"--"), node.start_byte):
            self.mark(self.named(value), "write")
        return value

    def on_postfix_expression(self, node: Node) -> Expr:
        value = self.value(cut(node.named_children, "postfix_operator")[0])
        self.mark(self.named(value), "write")
        return value

    def on_await_expression(self, node: Node) -> Expr:
        return self.derived(e.Awaited, self.last_value(node))

    def on_additive_expression(self, node: Node) -> Expr:
        if ends_in(node, "conditional_expression"):
            return self.on_conditional_expression(node)
        expected, kind = self.take_expected(), node.type
        if kind in LOGICAL:
            return self.on_type_test_expression(node)
        if kind == "if_null_expression":
            values: list[Expr] = []
            for each in split(node.children, "??"):
                values.append(self.value(each, expected or (values[0] if values else UNKNOWN)))
            return self.any_of(values)
        children = code_in(node)
        at = next((at for at, it in enumerate(children) if not it.is_named or it.type.endswith("_operator")), 0)
        left = self.value(children[:at])
        right = self.value(children[at:], left)
        if kind in ("equality_expression", "relational_expression"):
            return self.literal("bool")
        if ends_in(node, "type_cast_expression"):
            return right
        return left and self.result_of(self.member_of(left, b"operator " + self.text(children[at])), (right,))

    on_multiplicative_expression = on_shift_expression = on_additive_expression
    on_bitwise_and_expression = on_bitwise_or_expression = on_bitwise_xor_expression = on_additive_expression
    on_logical_and_expression = on_logical_or_expression = on_if_null_expression = on_additive_expression
    on_equality_expression = on_relational_expression = on_additive_expression

    # Literals

    def on_string_literal(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("String")

    def on_list_literal(self, node: Node) -> Expr:
        expected, (types, elements) = self.take_expected(), self._literal_parts(node)
        wanted = self.derived(e.InstanceOf, types[0]) if types else self.derived(e.ElementOf, expected)
        values = self.run(elements, wanted)
        return self.container("List", *(types or [self.any_of(values)]))

    def on_set_or_map_literal(self, node: Node) -> Expr:
        expected, (types, elements) = self.take_expected(), self._literal_parts(node)
        is_map = len(types) == 2 or any(map(_is_entry, elements))
        expected = self.container("Map" if is_map else "Set", *types) if types else expected
        values = self.run(elements, expected if is_map else self.derived(e.ElementOf, expected))
        if types:
            return expected
        if not elements or all(each.type == "spread_element" for each in elements):
            return UNKNOWN
        element = self.any_of(values)
        if is_map:
            return self.container("Map", self.part_of(element, 0), self.part_of(element, 1))
        return self.container("Set", element)

    def _literal_parts(self, node: Node) -> tuple[list[Expr], list[Node]]:
        types = self.types_in(code_in(child_of_type(node, "type_arguments")))
        return types, [each for each in parts(node) if each.type not in ("type_arguments", "const_builtin")]

    def on_pair(self, node: Node) -> Expr:
        expected, (key, value) = self.take_expected(), cut(node.children, ":")
        first = self.value(key, self.derived(e.ElementOf, expected))
        return self.container("tuple", first, self.value(value, self.derived(e.Applied, expected)))

    def on_spread_element(self, node: Node) -> Expr:
        return self.derived(e.ElementOf, self.last_value(node))

    def on_record_literal(self, node: Node) -> Expr:
        fields = []
        for each in parts(node):
            if each.type == "const_builtin":
                continue
            inner = parts(each)
            name = inner.pop(0).named_child(0) if inner and inner[0].type == "label" else None
            if name:
                self.note_local(name)
            fields.append((name, self.value(inner if each.type == "record_field" else [each])))
        return self.derived(e.InstanceOf, self.record_type(fields))


def _bracketed(run: Sequence[Node]) -> tuple[Sequence[Node], Sequence[Node]]:
    """What stands in the first brackets, and what follows them. A pattern in brackets has no node of its own."""
    inside, depth = cut(run, "(")[1], 0
    for at, node in enumerate(inside):
        if node.type == "(":
            depth += 1
        elif node.type == ")" and (depth := depth - 1) < 0:
            return inside[:at], inside[at + 1 :]
    return (), run


def _is_entry(element: Node) -> bool:
    while element.type in ("if_element", "for_element"):
        element = element.named_children[-1]
    return element.type == "pair"
