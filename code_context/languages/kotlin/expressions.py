"""Kotlin's control flow, smart casts and operators."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.java.conditions import Assumption, Outcomes
from code_context.languages.kotlin.calls import KotlinCalls
from code_context.languages.kotlin.names import TYPES, after
from code_context.parsing.locals import Local
from code_context.parsing.walker import child_of_type, first_part, parts


class KotlinExpressions(KotlinCalls):
    # Smart casts

    def _cast(self, node: Node | None, value: Expr, tested: Expr) -> tuple[Assumption, ...]:
        """That the expression at `node`, whose value is given, is of the tested type."""
        while node and node.type == "parenthesized_expression":
            node = first_part(node)
        if node is None or not tested:
            return ()
        path, cast = self.path_in(node), self.expression(e.Narrowed(value, tested))
        if local := self.locals.get(path):
            if not local.is_symbol:
                return (Assumption(self.locals, path, Local(cast)),)
        elif node.type not in ("identifier", "navigation_expression", "this_expression"):
            return ()
        return (Assumption(self.smart_casts, path, Local(cast)),)

    def _suspect(self, assumptions: tuple[Assumption, ...]) -> None:
        """These may hold from here on, as after `require(x is T)`. So each value keeps its own type as well."""
        for scope, name, local in assumptions:
            if isinstance(row := self.rows[local.value], e.Narrowed):
                doubted = e.Narrowed(row.declared, self.either(row.tested, row.declared))
                self.put(scope, name, Local(self.expression(doubted)))

    def simple_test(self, node: Node) -> Outcomes:
        if node.type != "is_expression":
            self.visit(node)
            return Outcomes()
        left = node.child_by_field_name("left")
        outcomes = Outcomes(self._cast(left, self.operand(left), self.typed(node.child_by_field_name("right"))))
        return outcomes if child_of_type(node, "is") else outcomes.negated()

    def on_is_expression(self, node: Node) -> Expr:
        outcomes = self.test(node)
        self._suspect(outcomes.if_true + outcomes.if_false)
        return self.literal("bool")

    def on_as_expression(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        value, cast = self.operand(left), self.typed(node.child_by_field_name("right"))
        self._suspect(self._cast(left, value, cast))
        return cast

    def on_assignment(self, node: Node) -> Expr:
        """A variable is also smart cast to what it is given, and loses the casts that it had."""
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        target = self.mark(self.visit(left), "write")
        value = self.expecting(right, target)
        if left and child_of_type(node, "=") and self.variable_named(self.text(left)) and value != self.null:
            declared = self.declared_value(target)
            self._suspect(self._cast(left, declared, value or declared))
        return UNKNOWN

    # Control flow. A branch that jumps away has the value null.

    def on_if_expression(self, node: Node) -> Expr:
        outcomes, alternative = self.test(node.child_by_field_name("condition")), after(node, "else")
        consequence = after(node, ")")
        with self.assuming(outcomes.if_true):
            first = UNKNOWN if consequence == alternative else self.operand(consequence)
        with self.assuming(outcomes.if_false):
            second = self.operand(alternative)
        if self._jumps(consequence, first):
            self.assume(outcomes.if_false)
        else:
            self._suspect(outcomes.if_false)  # It may end in a function that never returns.
        if self._jumps(alternative, second):
            self.assume(outcomes.if_true)
        return self.either(first, second)

    def _jumps(self, branch: Node | None, value: Expr) -> bool:
        return branch is not None and value == self.null and not self.text(branch).rstrip(b"} \t\n").endswith(b"null")

    def on_while_statement(self, node: Node) -> Expr:
        outcomes = self.test(node.child_by_field_name("condition"))
        with self.assuming(outcomes.if_true):
            self.visit(after(node, ")"))
        self._suspect(outcomes.if_false)
        return UNKNOWN

    def on_do_while_statement(self, node: Node) -> Expr:
        """The condition sees what the body declares."""
        mark = len(self.undo)
        for each in parts(node):
            if each.type == "block":
                self.children(each)
            else:
                self.visit(each)
        self.unbind(mark)
        return UNKNOWN

    def on_for_statement(self, node: Node) -> Expr:
        mark, source = len(self.undo), after(node, "in")
        self.annotations(node)
        variable = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        self.take_apart(variable, self.derived(e.ElementOf, self.operand(source)))
        self.visit(after(node, ")"))
        self.unbind(mark)
        return UNKNOWN

    def on_try_expression(self, node: Node) -> Expr:
        values = [self.visit(each) for each in parts(node)]
        return self.any_of(values[:-1] if child_of_type(node, "finally_block") else values)

    def on_catch_block(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.take_apart(node, UNKNOWN)
        value = self.visit(child_of_type(node, "block"))
        self.unbind(mark)
        return value

    def on_when_expression(self, node: Node) -> Expr:
        mark, subject = len(self.undo), child_of_type(node, "when_subject")
        self.annotations(subject)
        tested = parts(subject)[-1] if parts(subject) else None
        value = self.operand(tested)
        if variable := child_of_type(subject, "variable_declaration"):
            self.take_apart(variable, value)
            tested = child_of_type(variable, "identifier")
            value = self.lookup(self.text(tested)) if tested else UNKNOWN
        values = [self._when_entry(each, tested, value) for each in parts(node) if each.type == "when_entry"]
        self.unbind(mark)
        return self.any_of(values)

    def _when_entry(self, node: Node, tested: Node | None, subject: Expr) -> Expr:
        conditions, guard = node.children_by_field_name("condition"), None
        # A guard is respelt as the last condition, after a comma that stands for its `if`.
        if conditions and any(each.type == "," and self.text(each) == b"i" for each in node.children):
            guard = conditions.pop()
        outcomes = self._when_conditions(conditions, tested, subject)
        with self.assuming(outcomes.if_true):
            self.assume(self.test(guard).if_true)
            value = self.operand(after(node, "->"))
        if guard is None:
            self.assume(outcomes.if_false)
        return value

    def _when_conditions(self, conditions: list[Node], tested: Node | None, subject: Expr) -> Outcomes:
        if conditions and all(each.type == "type_test" and child_of_type(each, "is") for each in conditions):
            return Outcomes(self._cast(tested, subject, self.any_of([self.visit(each) for each in conditions])))
        if len(conditions) == 1 and conditions[0].type == "type_test":
            return Outcomes(if_false=self._cast(tested, subject, self.visit(conditions[0])))
        outcomes = [self.test(each) for each in conditions]
        return outcomes[0] if len(outcomes) == 1 else Outcomes()

    def on_type_test(self, node: Node) -> Expr:
        return self.typed(child_of_type(node, *TYPES))

    def on_return_expression(self, node: Node) -> Expr:
        label = node.child_by_field_name("label")
        for each in parts(node):
            if each != label:
                value = self.operand(each)
                if label:
                    self.returns(value)
        return self.null

    on_throw_expression = on_return_expression

    def on_labeled_expression(self, node: Node) -> Expr:
        is_jump = self.source.startswith((b"break@", b"continue@"), node.start_byte)
        return self.null if is_jump else self.last_value(node)

    # Operators and literals

    def on_binary_expression(self, node: Node) -> Expr:
        if child_of_type(node, "&&", "||"):
            return self.on_is_expression(node)
        value = self.operator(node)
        # An operator's function may return anything.
        return self.inferred(value) if isinstance(self.rows[value], e.Arithmetic) else value

    def on_unary_expression(self, node: Node) -> Expr:
        """The grammar reads `!a.b()` as `(!a).b()`, so this must have its operand's value."""
        return self.operand(node.child_by_field_name("argument"))

    def on_annotated_expression(self, node: Node) -> Expr:
        return self.last_value(node)

    def on_number_literal(self, node: Node) -> Expr:
        return self.literal("long" if self.text(node).endswith(b"L") else "int")

    def on_float_literal(self, node: Node) -> Expr:
        return self.literal("float" if self.text(node).endswith((b"f", b"F")) else "double")
