"""Scala's patterns: the names that they use, and what they put in their variables."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.scala.library import SIDES
from code_context.languages.scala.names import NAMES, ScalaNames
from code_context.languages.scala.outline import is_variable_name
from code_context.parsing.walker import child_of_type, first_part, parts

_OF_ELEMENTS = frozenset({b"Some", b"Success", b"List", b"Seq", b"Vector", b"Array", b"IndexedSeq", b"NonEmptyList"})
_SIDES = {b"Left": 0, b"Right": 1}


class ScalaPatterns(ScalaNames):
    def define(self, name: Node, value: Expr) -> None:
        """Give a value to a variable of a pattern, which may be a member."""
        if (position := self.symbol(name)) is None:
            self.bind_node(name, value)
        else:
            self.declarations[position].value = value

    def implied(self, node: Node, callee: Expr, method: bytes, arguments: e.Arguments) -> None:
        """Record that a name also calls a method of what it stands for, if that has one."""
        last = self.last_use
        self.use(node, method, self.result_of(self.member_of(callee, method, Space.ANY), arguments), "call")
        self.last_use = last

    def match(self, node: Node | None, subject: Expr) -> Expr:
        """Bind a pattern's variables. The result is the subject, as far as the pattern shows what it is."""
        if node is None:
            return subject
        match node.type:
            case "wildcard":
                pass
            case "identifier" if is_variable_name(self.text(node)):
                self.define(node, subject)
            case "typed_pattern":
                tested = self.typed(node.child_by_field_name("type"))
                return self.match(node.child_by_field_name("pattern"), tested)
            case "capture_pattern":
                subject = self.match(node.child_by_field_name("pattern"), subject)
                if (name := node.child_by_field_name("name")) and name.type != "wildcard":
                    self.define(name, subject)
            case "repeat_pattern":
                return self.match(node.child_by_field_name("pattern"), self.container("Seq", subject))
            case "alternative_pattern":
                return self.any_of([self.match(each, subject) for each in parts(node)])
            case "tuple_pattern" | "named_tuple_pattern" if len(inner := parts(node)) == 1:
                return self.match(inner[0], subject)
            case "tuple_pattern" | "named_tuple_pattern":
                for position, each in enumerate(parts(node)):
                    self.match(each, self.part_of(subject, position))
            case "named_pattern":
                self.match(node.named_children[-1], UNKNOWN)
            case "case_class_pattern":
                self.field(node, "type_arguments")
                inner = [each for each in node.children_by_field_name("pattern") if each.is_named and not each.is_extra]
                return self._extracted(node.children[0], inner, subject)
            case "infix_pattern":
                return self._infix_pattern(node, subject)
            case "interpolated_string_expression":
                for each in parts(child_of_type(node, "interpolated_string")):
                    inside = first_part(each)
                    self.match(first_part(inside) if inside and inside.type == "block" else inside, UNKNOWN)
            case _:
                self.visit(node)
        return subject

    def _infix_pattern(self, node: Node, subject: Expr) -> Expr:
        """The grammar groups `a :: b :: c` from the left, though a final colon groups from the right."""
        left, sign, right = (
            node.child_by_field_name(each) or node.children[0] for each in ("left", "operator", "right")
        )
        earlier: list[tuple[Node, Node]] = []
        while self.text(sign).endswith(b":") and left.type == "infix_pattern":
            earlier.append((left.named_children[-1], sign))
            left, sign = left.children[0], left.child_by_field_name("operator") or sign
        whole = None
        for operand, operator in [(left, sign), *reversed(earlier)]:
            matched, (first, subject) = self._taken_apart(operator, subject, 2)
            whole = matched if whole is None else whole
            self.match(operand, first)
        self.match(right, subject)
        return whole or UNKNOWN

    def _extracted(self, spelled: Node, inner: list[Node], subject: Expr) -> Expr:
        whole, values = self._taken_apart(spelled, subject, len(inner))
        for each, value in zip(inner, values, strict=True):
            if each.type == "named_pattern":
                self.match(each.named_children[-1], self.member(whole, first_part(each)))
            else:
                self.match(each, value)
        return whole

    def _taken_apart(self, spelled: Node, subject: Expr, count: int) -> tuple[Expr, list[Expr]]:
        """What an extractor matches, and the parts that it gives.

        It is recorded as a call that has only the number of its arguments. The rules have that return all in a tuple.
        """
        is_bare = spelled.type in (*NAMES, "type_identifier")
        last = spelled if is_bare else spelled.named_children[-1]
        extractor = self.name(spelled) if is_bare else self.selected(first_part(spelled), last)
        found = self.result_of(extractor, count)
        if use := self.use_of(extractor):
            use.expression = found
            self.implied(last, extractor, b"unapply", None)
        whole, *values = (self.part_of(found, at) for at in range(count + 1))
        if standard := self._standard_parts(self.word(last), subject, count):
            return self.either(whole, subject), [self.either(*each) for each in zip(values, standard, strict=True)]
        return whole, values

    def _standard_parts(self, extractor: bytes, subject: Expr, count: int) -> list[Expr]:
        """What the standard library's extractor of this name gives, if it has one."""
        if extractor in _SIDES:
            sides = self.result_of(self.expression(e.Builtin(SIDES)), (subject,))
            return [self.part_of(sides, _SIDES[extractor])] * count
        if extractor in _OF_ELEMENTS:
            return [self.derived(e.ElementOf, subject)] * count
        if count != 2 or extractor not in (b"::", b"+:", b"#::", b":+"):
            return []
        element = self.derived(e.ElementOf, subject)
        return [subject, element] if extractor == b":+" else [element, subject]

    def case(self, node: Node, subject: Expr) -> Expr:
        saved, pattern = (len(self.undo), self.scope), node.child_by_field_name("pattern")
        self.match(pattern, subject)
        value = self.statements([each for each in parts(node) if each != pattern])
        self.unbind(saved[0])
        self.scope = saved[1]
        return value

    def cases(self, node: Node | None, subject: Expr) -> Expr:
        return self.any_of(
            [self.case(it, subject) if it.type == "case_clause" else self.visit(it) for it in parts(node)]
        )

    def statements(self, nodes: list[Node]) -> Expr:
        """The value of the last. The caller ends the scope of what they declare."""
        raise NotImplementedError
