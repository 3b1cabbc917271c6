"""Swift's conditions, loops and patterns.

The grammar gives a condition or a pattern no structure of its own: its tokens stand side by side in the statement.
"""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.swift.expressions import SwiftExpressions
from code_context.parsing.walker import child_of_type, parts

_PATTERNS = ("pattern", "switch_pattern")


def tokens_of(node: Node) -> list[Node]:
    return [each for each in node.children if not each.is_extra or each.is_error]


def split_at_commas(tokens: Sequence[Node]) -> Iterator[Sequence[Node]]:
    depth = start = 0
    for at, token in enumerate(tokens):
        if (kind := token.type) == "(":
            depth += 1
        elif kind == ")":
            depth -= 1
        elif kind == "," and not depth:
            yield tokens[start:at]
            start = at + 1
    if tokens[start:]:
        yield tokens[start:]


def index_of(tokens: Sequence[Node], *types: str) -> int:
    """Of the first token of one of these types, or else the number of tokens."""
    for at, token in enumerate(tokens):
        if token.type in types:
            return at
    return len(tokens)


class SwiftStatements(SwiftExpressions):
    # Patterns

    def pattern(self, tokens: Sequence[Node], subject: Expr, binds: bool) -> None:
        """With `binds`, as after `let`, a name declares a variable. Without, it is a value to compare with."""
        if len(tokens) == 1:
            self._single_pattern(tokens[0], subject, binds)
            return
        if tokens and tokens[0].type == "case":
            tokens, binds = tokens[1:], False
        if tokens and tokens[0].type == "value_binding_pattern":
            tokens, binds = tokens[1:], True
        if tokens and (cast := index_of(tokens, "as", "is")) < len(tokens):
            tokens, subject = tokens[:cast], self.typed(tokens[-1])
        tokens = [each for each in tokens if each.type != "?"]
        if len(tokens) == 1:
            self._single_pattern(tokens[0], subject, binds)
        else:
            self._compound_pattern(tokens, subject, binds)

    def _single_pattern(self, token: Node, subject: Expr, binds: bool) -> None:
        if token.type in _PATTERNS:
            self.pattern(tokens_of(token), subject, binds)
        elif binds and token.type == "simple_identifier":
            self.variable(token, subject)
        else:
            self.value(token, subject)

    def _compound_pattern(self, tokens: Sequence[Node], subject: Expr, binds: bool) -> None:
        """A tuple, or an enum's case with its values."""
        opening = index_of(tokens, "(")
        head = [each for each in tokens[:opening] if each.is_named]
        if head and self.word(head[-1]) == b"some" and len(head) == 1:
            subject = self.container("tuple", subject)
        elif head:
            holder = self.visit(head[0]) if len(head) > 1 else self.implied_type(subject)
            subject = self.named_member(holder, head[-1], self.word(head[-1]))
        for position, item in enumerate(split_at_commas(tokens[opening + 1 : -1])):
            if len(item) > 2 and item[1].type == ":":
                self.note_local(item[0])
                item = item[2:]
            self.pattern(item, self.part_of(subject, position), binds)

    # Conditions

    def _conditions(self, tokens: Sequence[Node]) -> None:
        for clause in split_at_commas(tokens):
            if clause and clause[0].type in ("case", "value_binding_pattern"):
                self._matching_condition(clause)
            else:
                self._visit_all(clause)

    def _matching_condition(self, clause: Sequence[Node]) -> None:
        equals, annotation = index_of(clause, "="), index_of(clause, "type_annotation")
        target = clause[: min(equals, annotation)]
        declared = self.typed(clause[annotation]) if annotation < len(clause) else UNKNOWN
        if self.word(target[-1]) == b"self":
            self._visit_all(clause[equals + 1 :])
        elif given := clause[equals + 1 :]:
            value = self.value(given[0], declared)
            self._visit_all(given[1:])
            self.pattern(target, declared or value, binds=False)
        else:  # `if let name` keeps the name, so what follows still uses what that means.
            self.visit(target[-1])

    def _visit_all(self, tokens: Sequence[Node]) -> None:
        for each in tokens:
            if each.is_named:
                self.visit(each)

    def on_if_statement(self, node: Node) -> Expr:
        expected, tokens, mark = self.take_expected(), tokens_of(node), len(self.undo)
        opening, otherwise = index_of(tokens, "{"), index_of(tokens, "else")
        self._conditions(tokens[1:opening])
        values = [self._branch(each, expected) for each in tokens[opening:otherwise] if each.is_named]
        self.unbind(mark)
        values += [self._branch(each, expected) for each in tokens[otherwise + 1 :] if each.is_named]
        return self.any_of(values)

    on_while_statement = on_if_statement

    def _branch(self, node: Node, expected: Expr) -> Expr:
        return self.body(node, expected) if node.type == "statements" else self.value(node, expected)

    def on_guard_statement(self, node: Node) -> Expr:
        """What it binds is in scope after it, but not in its `else`."""
        tokens, mark = tokens_of(node), len(self.undo)
        otherwise = index_of(tokens, "else")
        self._conditions(tokens[1:otherwise])
        bound = self.bound_since(mark)
        self.unbind(mark)
        self._visit_all(tokens[otherwise:])
        for name, local in bound.items():
            self.put(self.locals, name, local)
        return UNKNOWN

    # Other statements

    def on_for_statement(self, node: Node) -> Expr:
        mark, tokens = len(self.undo), tokens_of(node)
        item, collection = node.child_by_field_name("item"), node.child_by_field_name("collection")
        element = self.derived(e.ElementOf, self.visit(collection))
        self.pattern([item] if item else [], self.typed(child_of_type(node, "type_annotation")) or element, binds=True)
        self._visit_all([each for each in tokens[index_of(tokens, "in") :] if each != collection])
        self.unbind(mark)
        return UNKNOWN

    def on_switch_statement(self, node: Node) -> Expr:
        expected, subject, values = self.take_expected(), UNKNOWN, []
        for each in parts(node):
            if each.type == "switch_entry":
                values.append(self._case(each, subject, expected))
            elif each == node.child_by_field_name("expr"):
                subject = self.visit(each)
            else:
                self.visit(each)
        return self.any_of(values)

    def _case(self, node: Node, subject: Expr, expected: Expr) -> Expr:
        mark, value = len(self.undo), UNKNOWN
        for each in parts(node):
            if each.type in _PATTERNS:
                self.pattern([each], subject, binds=False)
            elif each.type == "statements":
                value = self.body(each, expected)
            else:
                self.visit(each)
        self.unbind(mark)
        return value

    def on_catch_block(self, node: Node) -> Expr:
        mark = len(self.undo)
        if not child_of_type(node, "pattern"):
            self.bind(b"error", self.inferred(self.literal("Error")))  # With typed throws it may be ours.
        self._case(node, UNKNOWN, UNKNOWN)
        self.unbind(mark)
        return UNKNOWN
