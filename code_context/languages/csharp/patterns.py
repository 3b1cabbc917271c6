"""C#'s statements, queries and patterns."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.csharp.names import CSharpNames, operands
from code_context.parsing.walker import child_of_type, first_part, parts


class CSharpPatterns(CSharpNames):
    def on_foreach_statement(self, node: Node) -> Expr:
        mark = len(self.undo)
        element = self.derived(e.ElementOf, self.field(node, "right"))
        self.take_apart(node.child_by_field_name("left"), self.typed(node.child_by_field_name("type")) or element)
        self.field(node, "body")
        self.unbind(mark)
        return UNKNOWN

    def on_catch_declaration(self, node: Node) -> Expr:
        value = self.typed(node.child_by_field_name("type")) or self.subject
        self.bind_node(node.child_by_field_name("name"), value)
        self.take_apart(child_of_type(node, "parenthesized_variable_designation"), value)
        return UNKNOWN

    on_declaration_pattern = on_catch_declaration

    def on_labeled_statement(self, node: Node) -> Expr:
        self.name_only(first_part(node))
        return self.visit(node.named_children[-1])

    def on_goto_statement(self, node: Node) -> Expr:
        if child_of_type(node, "case"):
            return self.children(node)
        self.name_only(first_part(node))
        return UNKNOWN

    # Queries

    def on_query_expression(self, node: Node) -> Expr:
        mark = len(self.undo)
        for each in parts(node):
            if each.type == "identifier":  # It follows `into`.
                self.bind_node(each, UNKNOWN)
            else:
                self.visit(each)
        self.unbind(mark)
        return UNKNOWN

    def on_from_clause(self, node: Node) -> Expr:
        """Also `join` and `let`, whose expression follows the name likewise."""
        name = node.child_by_field_name("name")
        rest = [each for each in operands(node) if name and each.start_byte > name.start_byte]
        value = self.visit(rest.pop(0)) if rest else UNKNOWN
        item = value if node.type == "let_clause" else self.derived(e.ElementOf, value)
        self.bind_node(name, self.typed(node.child_by_field_name("type")) or item)
        for each in rest:
            self.visit(each)
        return UNKNOWN

    on_join_clause = on_let_clause = on_join_into_clause = on_from_clause

    # Patterns

    def _about(self, subject: Expr, nodes: list[Node]) -> list[Expr]:
        outer, self.subject = self.subject, subject
        values = [self.visit(each) for each in nodes]
        self.subject = outer
        return values

    def on_switch_statement(self, node: Node) -> Expr:
        subject, *rest = operands(node)
        return self.any_of(self._about(self.visit(subject), rest))

    on_conditional_access_expression = on_switch_statement

    def on_switch_body(self, node: Node) -> Expr:
        """A pattern's variables end with their section, and those that a statement declares reach the ones below."""
        outer = len(self.undo)
        for section in parts(node):
            mark = len(self.undo)
            self.children(section)
            if any(each.type.endswith("_pattern") and each.type != "constant_pattern" for each in parts(section)):
                self.unbind(mark)
        self.unbind(outer)
        return UNKNOWN

    def on_switch_expression(self, node: Node) -> Expr:
        expected, (tested, *arms) = self.take_expected(), operands(node)
        subject, values = self.visit(tested), []
        for arm in arms:
            mark, (*conditions, result) = len(self.undo), operands(arm) or [arm]
            self._about(subject, conditions)
            values.append(self.expecting(result, expected))
            self.unbind(mark)
        return self.any_of(values)

    def on_is_pattern_expression(self, node: Node) -> Expr:
        self.on_switch_statement(node)
        return self.literal("bool")

    def on_is_expression(self, node: Node) -> Expr:
        """The grammar sees a type in `x is Color.Red`."""
        self.field(node, "left")
        self._type_or_constant(node.child_by_field_name("right"))
        return self.literal("bool")

    def on_type_pattern(self, node: Node) -> Expr:
        return self._type_or_constant(first_part(node))

    def _type_or_constant(self, node: Node | None) -> Expr:
        if node and node.type == "qualified_name":
            holder = self.type(node.child_by_field_name("qualifier"))
            return self.simple_name(node.child_by_field_name("name"), holder, Space.ANY)
        if node and node.type == "identifier" and self.text(node) not in self.locals:
            name = self.text(node)
            if name not in self.local_types:
                return self.use(node, name, self.either(self.lookup(name, Space.TYPE), self.lookup(name)), "type")
        return self.type(node)

    def on_recursive_pattern(self, node: Node) -> Expr:
        matched = self.typed(node.child_by_field_name("type")) or self.subject
        for position, each in enumerate(parts(child_of_type(node, "positional_pattern_clause"))):
            *label, pattern = parts(each) or [each]
            for name in label:
                self.member(matched, name)
            self._about(self.part_of(matched, position), [pattern])
        for each in parts(child_of_type(node, "property_pattern_clause")):
            self._about(self._property_path(matched, first_part(each)), parts(each)[1:])
        self.bind_node(node.child_by_field_name("name"), matched)
        return UNKNOWN

    def _property_path(self, holder: Expr, node: Node | None) -> Expr:
        if node is not None and node.type == "member_access_expression":
            holder, node = self._property_path(holder, first_part(node)), node.child_by_field_name("name")
        return self.member(holder, node)

    def on_list_pattern(self, node: Node) -> Expr:
        name, whole = node.child_by_field_name("name"), self.subject
        for each in parts(node):
            if each != name:
                self._about(whole if each.type == "slice_pattern" else self.derived(e.ElementOf, whole), [each])
        self.bind_node(name, whole)
        return UNKNOWN
