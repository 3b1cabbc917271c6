"""Scala's blocks, control flow and literals."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.scala.calls import ScalaCalls, Slot
from code_context.parsing.walker import child_of_type, first_part, parts

_LOCAL_VALUES = frozenset({"function_definition", "object_definition"})
_LOCAL_TYPES = frozenset({"class_definition", "trait_definition", "enum_definition", "type_definition"})


class ScalaExpressions(ScalaCalls):
    LITERALS = {"string": "String", "character_literal": "char", "boolean_literal": "bool", "unit": "Unit"}  # noqa: RUF012
    NULLS = ("null_literal",)
    IGNORED = ("end_marker", "literal_type", "xml_name", "capture_set")

    # Blocks

    def on_block(self, node: Node) -> Expr:
        mark, scope = len(self.undo), self.scope
        value = self.statements(parts(node))
        self.unbind(mark)
        self.scope = scope
        return value

    on_indented_block = on_block

    def statements(self, nodes: list[Node]) -> Expr:
        if len(nodes) > 1 or (nodes and nodes[0].type in _LOCAL_VALUES):
            self._hoist(nodes)
        for each in nodes[:-1]:
            self.filling(Slot(), each)
        if not nodes:
            return UNKNOWN
        slot = self.slot  # The last is what the block stands for.
        return self.filling(Slot(slot.declared, slot.callee, slot.position, slot.earlier), nodes[-1])

    def _hoist(self, nodes: list[Node]) -> None:
        """A block's definitions can be used above their place. An object takes the name from its class."""
        for each in sorted((it for it in nodes if it.type.endswith("_definition")), key=_is_value):
            if each.type == "extension_definition":
                self._hoist(parts(each))
            elif (name := each.child_by_field_name("name")) and (position := self.symbol(name)) is not None:
                if each.type in _LOCAL_TYPES:
                    self.bind_type(self.word(name), position)
                if each.type not in ("trait_definition", "type_definition"):
                    self.bind_symbol(self.word(name), self.declared(position), is_type=False)
            elif child_of_type(child_of_type(each, "modifiers"), "lazy") and (
                pattern := each.child_by_field_name("pattern")
            ):
                self.bind(self.word(pattern), UNKNOWN)

    def on_parenthesized_expression(self, node: Node) -> Expr:
        inner = parts(node)
        return (
            self.visit(inner[0])
            if len(inner) == 1 and inner[0].type == "ascription_expression"
            else self.statements(inner)
        )

    # Control flow. A branch that jumps away has the value null.

    def on_if_expression(self, node: Node) -> Expr:
        for each in node.children_by_field_name("condition"):
            if each.is_named:
                self.visit(first_part(each) if each.type == "parenthesized_expression" else each)
        return self.either(self.field(node, "consequence"), self.field(node, "alternative"))

    def on_match_expression(self, node: Node) -> Expr:
        """The grammar reads `a = b match {}` as `(a = b) match {}`, and likewise after `return`."""
        before, cases = node.child_by_field_name("value"), node.child_by_field_name("body")
        if before is not None and before.type == "assignment_expression":
            self._assigned(before)
            self.cases(cases, self.field(before, "right"))
            return UNKNOWN
        if before is not None and before.type in ("return_expression", "throw_expression"):
            self.cases(cases, self.last_value(before))
            return self.null
        return self.cases(cases, self.visit(before))

    def on_try_expression(self, node: Node) -> Expr:
        values = self.values(node)
        return self.any_of([it for it, each in zip(values, parts(node), strict=True) if _gives_value(each)])

    def on_catch_clause(self, node: Node) -> Expr:
        caught = self.literal("Throwable")
        if node.child_by_field_name("pattern"):
            return self.case(node, caught)
        handler = first_part(node)
        if handler and handler.type in ("case_block", "indented_cases"):
            return self.cases(handler, caught)
        return self.children(node)

    def on_return_expression(self, node: Node) -> Expr:
        self.children(node)
        return self.null

    on_throw_expression = on_return_expression

    def on_for_expression(self, node: Node) -> Expr:
        """Each generator calls a method of its source, and passes the rest of the loop as a function."""
        mark, yields = len(self.undo), child_of_type(node, "yield") is not None
        first = UNKNOWN
        for at, each in enumerate(parts(child_of_type(node, "enumerators"))):
            steps = [it for it in parts(each) if it.type != "guard"]
            if len(steps) == 2:
                value = self.filling(Slot(), steps[1])
                if not child_of_type(each, "="):
                    method = self.member_of(value, b"map" if yields else b"foreach")
                    first = method if at == 0 else first
                    value = value and self.expression(e.ParameterOf(self.expected_by(method, 0), 0))
                self.match(steps[0], value)
            for other in parts(each):
                if other.type == "guard" or len(steps) != 2:
                    self.visit(other)
        result = self.filling(Slot(), node.child_by_field_name("body"))
        self.unbind(mark)
        return self.result_of(first, (self.function_type([UNKNOWN], result),)) if yields else UNKNOWN

    def on_assignment_expression(self, node: Node) -> Expr:
        self.filling(Slot(self._assigned(node)), node.child_by_field_name("right"))
        return UNKNOWN

    def _assigned(self, assignment: Node) -> Expr:
        left = assignment.child_by_field_name("left")
        target = self.visit(left)
        return target if left is None or left.type == "call_expression" else self.mark(target, "write")

    # Literals

    def on_ascription_expression(self, node: Node) -> Expr:
        value, *rest = self.values(node) or [UNKNOWN]
        return self.derived(e.InstanceOf, rest[0]) if rest and node.child_by_field_name("type") else value

    def on_tuple_expression(self, node: Node) -> Expr:
        """The labels of a named tuple are no uses."""
        inner = (it.child_by_field_name("right") if it.type == "assignment_expression" else it for it in parts(node))
        return self.container("tuple", *(self.filling(Slot(), each) for each in inner))

    def on_interpolated_string_expression(self, node: Node) -> Expr:
        """Any but the standard prefixes is a method that something adds to `StringContext`."""
        self.visit(child_of_type(node, "interpolated_string"))
        prefix = node.child_by_field_name("interpolator")
        method = self.member(self.literal("StringContext"), prefix, kind="call")
        is_standard = prefix is not None and self.text(prefix) in (b"s", b"f", b"raw")
        return self.literal("String") if is_standard else self.result_of(method, None)

    def on_integer_literal(self, node: Node) -> Expr:
        return self.literal("long" if self.text(node).endswith((b"l", b"L")) else "int")

    def on_floating_point_literal(self, node: Node) -> Expr:
        return self.literal("float" if self.text(node).endswith((b"f", b"F")) else "double")


def _is_value(definition: Node) -> bool:
    return definition.type in _LOCAL_VALUES


def _gives_value(part_of_try: Node) -> bool:
    return part_of_try.type not in ("finally_clause", "end_marker")
