"""What a condition says of variables where it is true, and where it is false. Kotlin shares this with Java."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from code_context.parsing.locals import Local, Scope
from code_context.parsing.walker import Walker, parts


class Assumption(NamedTuple):
    scope: Scope
    name: bytes
    local: Local


class Outcomes(NamedTuple):
    if_true: tuple[Assumption, ...] = ()
    if_false: tuple[Assumption, ...] = ()

    def negated(self) -> "Outcomes":
        return Outcomes(self.if_false, self.if_true)


class Conditions(Walker):
    def test(self, node: Node | None) -> Outcomes:
        """Visit a condition. Nothing that it shows holds until it is assumed."""
        if node is None:
            return Outcomes()
        sign, inner = node.child_by_field_name("operator"), parts(node)
        operator = sign.type if sign else ""
        if node.type == "parenthesized_expression" and inner:
            return self.test(inner[-1])
        if operator == "!" and inner:
            return self.test(inner[-1]).negated()
        if operator not in ("&&", "||"):
            return self.simple_test(node)
        left = self.test(node.child_by_field_name("left"))
        with self.assuming(left.if_true if operator == "&&" else left.if_false):
            right = self.test(node.child_by_field_name("right"))
        if operator == "&&":
            return Outcomes(if_true=left.if_true + right.if_true)
        return Outcomes(if_false=left.if_false + right.if_false)

    def simple_test(self, node: Node) -> Outcomes:
        """Visit a condition that has no logical operator at its top."""
        raise NotImplementedError

    def assume(self, assumptions: tuple[Assumption, ...]) -> None:
        for each in assumptions:
            self.put(*each)

    @contextmanager
    def assuming(self, assumptions: tuple[Assumption, ...]) -> Iterator[None]:
        mark = len(self.undo)
        self.assume(assumptions)
        yield
        self.unbind(mark)
