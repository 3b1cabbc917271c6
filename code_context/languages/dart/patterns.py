"""Dart's patterns, and the types that tests promote variables to."""

from collections.abc import Sequence
from typing import Literal

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.dart.chains import DartChains
from code_context.languages.dart.nodes import LOGICAL, code_in, cut, ends_in, regrouped, split
from code_context.languages.java.conditions import Assumption, Outcomes
from code_context.parsing.locals import Local
from code_context.parsing.walker import child_of_type, parts

# What a bare name in a pattern is: a constant to compare with, a new variable, or one that exists.
Mode = Literal["match", "declare", "assign"]

_COMPARISONS = ("relational_operator", "equality_operator")


class DartPatterns(DartChains):
    # Patterns

    def pattern(self, run: Sequence[Node], subject: Expr, mode: Mode = "match") -> Expr:
        """Bind its variables, and give the type that it shows its subject to have, if any."""
        mark, shown = len(self.undo), []
        choices = split(run, "logical_or_operator")
        bound = []
        for choice in choices:
            types = [self._single(each, subject, mode) for each in split(choice, "logical_and_operator")]
            shown.append(next(filter(None, types), UNKNOWN))
            if len(choices) > 1:
                bound.append(self.bound_since(mark))
                self.unbind(mark)
        for name in bound[0] if bound else ():
            self.bind(name, self.any_of([each[name].value for each in bound if name in each]))
        return self.any_of(shown) if all(shown) else UNKNOWN

    def _single(self, run: Sequence[Node], subject: Expr, mode: Mode) -> Expr:
        named = [each for each in run if each.is_named]
        if not named:
            return UNKNOWN
        node, kind = named[0], named[0].type
        if kind in _COMPARISONS or not kind.endswith("_pattern"):
            self.run(named, subject)
            return UNKNOWN
        inner = code_in(node)
        if kind == "constant_pattern":
            self._constant(inner, subject, mode)
        elif kind == "variable_pattern":
            declared = self.typed_in(inner)
            self.declare_local(child_of_type(node, "identifier"), subject if declared is None else declared)
            return declared or UNKNOWN
        elif kind == "cast_pattern":
            before, after = cut(inner, "as")
            self.pattern(before, cast := self.typed_in(after) or UNKNOWN, mode)
            return cast
        elif kind in ("object_pattern", "record_pattern"):
            spelt, fields = cut(inner, "(")
            tested = self.typed_in(spelt) or UNKNOWN
            self._fields(fields, tested if kind == "object_pattern" else subject, mode)
            return tested
        elif kind in ("list_pattern", "map_pattern"):
            self._collection(node, subject, mode)
        else:  # `a?`, `a!` and `...rest`.
            return self.pattern(inner, subject, mode)
        return UNKNOWN

    def _constant(self, inner: list[Node], subject: Expr, mode: Mode) -> None:
        if len(inner) != 1 or inner[0].type != "identifier":
            self.run(inner, subject)
        elif mode == "declare":
            self.declare_local(inner[0], subject)
        elif self.text(inner[0]) != b"_":
            self.visit(inner[0])

    def declare_local(self, name: Node | None, value: Expr) -> None:
        if name is not None and self.text(name) != b"_":
            self.bind_node(name, value)

    def _fields(self, run: Sequence[Node], subject: Expr, mode: Mode) -> None:
        count = 0
        for field in split(run, ","):
            label, inner = cut(field, ":")
            if inner:
                name = label[-1] if label else variable_in(inner)
                value = self.member(subject, name)
            else:
                count += 1
                inner, value = field, self.member_of(subject, b"$%d" % count)
            self.pattern(inner, value, mode)

    def _collection(self, node: Node, subject: Expr, mode: Mode) -> None:
        if type_arguments := child_of_type(node, "type_arguments"):
            kind = "List" if node.type == "list_pattern" else "Map"
            subject = self.container(kind, *self.types_in(type_arguments.children))
        item = self.derived(e.Applied, subject)
        for element in split(cut(code_in(node), "[", "{")[1], ","):
            key, inner = cut(element, ":")
            if inner:
                self.run(key)
            is_rest = bool(element) and element[0].type == "rest_pattern"
            self.pattern(inner or element, subject if is_rest else item, mode)

    def case(self, run: Sequence[Node], tested: Sequence[Node], subject: Expr) -> tuple[Assumption, ...]:
        """A pattern, perhaps with a guard. What they show holds until the caller unbinds. This gives the promotion."""
        pattern, guard = cut(run, "when")
        self.assume(promotion := self._promotion(tested, subject, self.pattern(pattern, subject)))
        self.assume(self.condition(guard).if_true)
        return promotion

    # Promotion

    def _promotion(self, tested: Sequence[Node], value: Expr, shown: Expr) -> tuple[Assumption, ...]:
        """Only a local, a parameter or a private field can be promoted."""
        named = [each for each in tested if each.is_named]
        if not shown or not named or named[-1].end_byte - named[0].start_byte > 200:
            return ()
        name = self.source[named[0].start_byte : named[-1].end_byte]
        narrowed = Local(self.expression(e.Narrowed(value, shown)))
        if self.variable_named(name):
            return (Assumption(self.locals, name, narrowed),)
        name = name.removeprefix(b"this.")
        return (Assumption(self.promoted, name, narrowed),) if name.startswith(b"_") else ()

    def suspect(self, assumptions: tuple[Assumption, ...]) -> None:
        """These may hold from here on, by a flow that is not followed. So each value keeps its own type as well."""
        for scope, name, local in assumptions:
            if isinstance(row := self.rows[local.value], e.Narrowed) and (scope is self.promoted or name in scope):
                doubted = e.Narrowed(row.declared, self.either(row.tested, row.declared))
                self.put(scope, name, Local(self.expression(doubted)))

    def condition(self, run: Sequence[Node]) -> Outcomes:
        """Visit a condition. Nothing that it shows holds until it is assumed."""
        named = [each for each in run if each.is_named and not each.is_extra]
        if len(named) == 1:
            return self.test(named[0])
        self.run(run)
        return Outcomes()

    def test(self, node: Node | None) -> Outcomes:
        if node is None:
            return Outcomes()
        kind, inner = node.type, parts(node)
        if kind == "parenthesized_expression":
            return self.condition(inner)
        if kind == "unary_expression" and self.source.startswith(b"!", node.start_byte):
            return self.condition(inner[1:]).negated()
        if (kind in LOGICAL or ends_in(node, *LOGICAL)) and not ends_in(node, "conditional_expression"):
            return self.logical(list(regrouped([node])))
        if kind != "type_test_expression" or (test := child_of_type(node, "type_test")) is None:
            self.expecting(node, UNKNOWN)
            return Outcomes()
        tested, _ = cut(inner, "type_test")
        outcomes = Outcomes(self._promotion(tested, self.value(tested), self.typed_in(test.children) or UNKNOWN))
        return outcomes.negated() if child_of_type(test.children[0], "!") else outcomes

    def logical(self, run: Sequence[Node]) -> Outcomes:
        """Conditions, with `&&` and `||` between them."""
        mark, choices, each_one = len(self.undo), split(run, "logical_or_operator"), []
        for choice in choices:
            each_one.append(self._all_hold(split(choice, "logical_and_operator")))
            self.assume(each_one[-1].if_false)
        self.unbind(mark)
        return each_one[0] if len(choices) == 1 else Outcomes(if_false=sum((it.if_false for it in each_one), ()))

    def _all_hold(self, conditions: list[list[Node]]) -> Outcomes:
        mark, each_one = len(self.undo), []
        for condition in conditions:
            each_one.append(self.condition(condition))
            self.assume(each_one[-1].if_true)
        self.unbind(mark)
        return each_one[0] if len(conditions) == 1 else Outcomes(sum((it.if_true for it in each_one), ()))

    def on_type_test_expression(self, node: Node) -> Expr:
        """The result may be kept in a variable, which promotes where it is tested."""
        if child_of_type(node, "type_test") is None and node.type not in LOGICAL:
            return self.children(node)
        outcomes = self.test(node)
        self.suspect(outcomes.if_true + outcomes.if_false)
        return self.literal("bool")

    def on_type_cast_expression(self, node: Node) -> Expr:
        operand, _ = cut(parts(node), "type_cast")
        value, cast = self.value(operand), self.typed_in(code_in(child_of_type(node, "type_cast"))) or UNKNOWN
        self.suspect(self._promotion(operand, value, cast))
        return cast


def variable_in(pattern: Sequence[Node]) -> Node | None:
    """The variable of a field such as `:final name?`, which is also the getter that it reads."""
    node = next((each for each in pattern if each.is_named), None)
    while node is not None and node.type not in ("variable_pattern", "constant_pattern"):
        node = node.named_child(0) if node.named_child_count else None
    return child_of_type(node, "identifier")
