"""Java's types, patterns, statements and expressions."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.java.conditions import Assumption, Conditions, Outcomes
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

_JUMPS = ("return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement")
_COMPOUND = ("block", "try_statement", "catch_clause", "if_statement", "synchronized_statement")


def _ends_in_a_jump(statement: Node) -> bool:
    while statement.type in _COMPOUND and (inner := parts(statement)):
        statement = inner[-1]
    return statement.type in _JUMPS


class JavaExpressions(Conditions):
    LITERALS = {  # noqa: RUF012
        "string_literal": "String", "character_literal": "char", "true": "bool", "false": "bool",
    }  # fmt: skip
    NULLS = ("null_literal",)
    WRAPPERS = ("parenthesized_expression", "update_expression", "annotated_type", "type_bound", "wildcard")
    BLOCKS = ("block", "catch_clause", "try_with_resources_statement", "constructor_body", "switch_rule")
    BUILTIN_TYPES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
    CONTEXTUAL = frozenset({"lambda_expression"})

    subject = UNKNOWN  # What a label or a pattern is matched against.

    # Types

    def type(self, node: Node | None) -> Expr:
        """In annotations and patterns, the grammar does not tell a type's name from a variable's."""
        return self.type_name(node) if node and node.type == "identifier" else self.visit(node)

    def on_type_identifier(self, node: Node) -> Expr:
        return UNKNOWN if self.text(node) == b"var" else self.type_name(node)

    def on_scoped_type_identifier(self, node: Node) -> Expr:
        first, *annotations, last = parts(node)
        for each in annotations:
            self.visit(each)
        return self.member(self.type(first), last, Space.TYPE)

    on_scoped_identifier = on_scoped_type_identifier

    def on_generic_type(self, node: Node) -> Expr:
        return self.apply(self.visit(first_part(node)), parts(child_of_type(node, "type_arguments")))

    def on_array_type(self, node: Node) -> Expr:
        return self.arrays(self.field(node, "element"), node)

    def arrays(self, element: Expr, node: Node) -> Expr:
        for dimensions in node.children_by_field_name("dimensions"):
            self.visit(dimensions)
            for _ in range(self.text(dimensions).count(b"[") if dimensions.type == "dimensions" else 1):
                element = self.generic("array", element)
        return element

    def on_annotation(self, node: Node) -> Expr:
        annotation = self.mark(self.type(node.child_by_field_name("name")), "decorator")
        for argument in parts(node.child_by_field_name("arguments")):
            self.member(self.derived(e.InstanceOf, annotation), argument.child_by_field_name("key"), Space.ANY, "write")
            self.visit(argument.child_by_field_name("value") or argument)
        return UNKNOWN

    on_marker_annotation = on_annotation

    # Patterns. A variable is in scope only where its pattern has matched, and hides no field elsewhere.

    def simple_test(self, node: Node) -> Outcomes:
        if node.type != "instanceof_expression":
            self.visit(node)
            return Outcomes()
        mark = len(self.undo)
        self._match(self.field(node, "left"), node.child_by_field_name("pattern"))
        self.bind_node(node.child_by_field_name("name"), self.typed(node.child_by_field_name("right")))
        bound = self.bound_since(mark)
        self.unbind(mark)
        return Outcomes(if_true=tuple(Assumption(self.locals, name, local) for name, local in bound.items()))

    def _match(self, subject: Expr, node: Node | None) -> None:
        outer, self.subject = self.subject, subject
        self.visit(node)
        self.subject = outer

    def on_type_pattern(self, node: Node) -> Expr:
        *types, name = parts(node)
        if types:
            self.bind_node(name, self.typed(types[-1]) or self.subject)
        return UNKNOWN

    on_record_pattern_component = on_type_pattern

    def on_record_pattern(self, node: Node) -> Expr:
        record = self.typed(first_part(node))
        for position, component in enumerate(parts(child_of_type(node, "record_pattern_body"))):
            self._match(self.part_of(record, position), component)
        return UNKNOWN

    def on_instanceof_expression(self, node: Node) -> Expr:
        self.test(node)
        return self.literal("bool")

    def on_binary_expression(self, node: Node) -> Expr:
        return self.on_instanceof_expression(node) if child_of_type(node, "&&", "||") else self.operator(node)

    def _either_way(self, node: Node) -> tuple[Outcomes, Expr, Expr]:
        outcomes = self.test(node.child_by_field_name("condition"))
        with self.assuming(outcomes.if_true):
            consequence = self.field(node, "consequence")
        with self.assuming(outcomes.if_false):
            return outcomes, consequence, self.field(node, "alternative")

    def on_ternary_expression(self, node: Node) -> Expr:
        return self.either(*self._either_way(node)[1:])

    def on_if_statement(self, node: Node) -> Expr:
        outcomes = self._either_way(node)[0]
        consequence, alternative = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
        if consequence and (alternative is None or _ends_in_a_jump(consequence)):
            self.assume(outcomes.if_false)
        if alternative and _ends_in_a_jump(alternative):
            self.assume(outcomes.if_true)
        return UNKNOWN

    def on_for_statement(self, node: Node) -> Expr:
        mark = len(self.undo)
        for each in node.children_by_field_name("init"):
            self.visit(each)
        outcomes = self.test(node.child_by_field_name("condition"))
        self.assume(outcomes.if_true)
        for each in node.children_by_field_name("update"):
            self.visit(each)
        self.field(node, "body")
        self.unbind(mark)
        self.assume(outcomes.if_false)
        return UNKNOWN

    on_while_statement = on_do_statement = on_for_statement

    def on_switch_expression(self, node: Node) -> Expr:
        outer, self.subject = self.subject, self.field(node, "condition")
        if body := node.child_by_field_name("body"):
            self.block(body)
        self.subject = outer
        return UNKNOWN

    def on_switch_block_statement_group(self, node: Node) -> Expr:
        """Its locals reach the groups below, unless it has a pattern, which nothing can fall out of."""
        has_pattern = any(child_of_type(each, "pattern") for each in parts(node) if each.type == "switch_label")
        return self.block(node) if has_pattern else self.children(node)

    def on_switch_label(self, node: Node) -> Expr:
        for label in parts(node):
            name = self.text(label)
            if label.type == "identifier" and name not in self.locals:
                self.use(label, name, self.expression(e.MemberOr(self.subject, self.lookup(name))))
            elif label.type == "guard":
                self.assume(self.test(first_part(label)).if_true)
            else:
                self.visit(label)
        return UNKNOWN

    # Other statements

    def on_enhanced_for_statement(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.visit(child_of_type(node, "modifiers"))
        element = self.derived(e.ElementOf, self.field(node, "value"))
        self.bind_node(node.child_by_field_name("name"), self.typed(node.child_by_field_name("type")) or element)
        self.field(node, "body")
        self.unbind(mark)
        return UNKNOWN

    def on_labeled_statement(self, node: Node) -> Expr:
        for each in parts(node):
            if each.type == "identifier":
                self.note_local(each)
            else:
                self.visit(each)
        return UNKNOWN

    on_break_statement = on_continue_statement = on_labeled_statement

    # Expressions

    def on_this(self, _node: Node) -> Expr:
        return self.this

    def on_super(self, _node: Node) -> Expr:
        return self.derived(e.SuperOf, self.this)

    def on_field_access(self, node: Node) -> Expr:
        receiver, name = self.field(node, "object"), node.child_by_field_name("field")
        if name and name.type == "this":
            return self.derived(e.InstanceOf, receiver)
        found = self.member(receiver, name)
        # The members of a Kotlin companion count as its class's.
        return self.either(receiver, found) if name and self.text(name) == b"Companion" else found

    def on_method_invocation(self, node: Node) -> Expr:
        target, name = node.child_by_field_name("object"), node.child_by_field_name("name") or node
        receiver, word = self.visit(target), self.text(name)
        if word in (b"this", b"super"):  # Respelt, since statements come before it.
            return self._construct_as(name, node)
        if target:
            callee = self.member(receiver, name)
        else:  # A variable never hides a method.
            callee = self.use(name, word, self.expression(e.Name(self.spelling(word), self.scope)))
        callee = self.apply(callee, parts(node.child_by_field_name("type_arguments")))
        return self.call(callee, parts(node.child_by_field_name("arguments")))

    def on_explicit_constructor_invocation(self, node: Node) -> Expr:
        self.field(node, "object")
        self.field(node, "type_arguments")
        return self._construct_as(node.child_by_field_name("constructor") or node, node)

    def _construct_as(self, keyword: Node, call: Node) -> Expr:
        word = self.text(keyword)
        constructor = self.use(keyword, word, self.on_super(keyword) if word == b"super" else self.this)
        return self.call(constructor, parts(call.child_by_field_name("arguments")), e.New)

    def on_method_reference(self, node: Node) -> Expr:
        self.visit(child_of_type(node, "type_arguments"))
        receiver, name = self.visit(first_part(node)), node.children[-1]
        if name.type != "new":
            self.use(name, self.text(name), self.expression(e.CallOf(self.member_of(receiver, self.text(name)), None)))
        elif use := self.use_of(receiver):
            use.expression = self.expression(e.New(receiver, None))
        return self.literal("lambda")

    def on_array_creation_expression(self, node: Node) -> Expr:
        self.field(node, "value")
        return self.derived(e.InstanceOf, self.arrays(self.field(node, "type"), node))

    def on_array_access(self, node: Node) -> Expr:
        return self.subscript(node, "array", "index")

    def on_cast_expression(self, node: Node) -> Expr:
        declared = self.either(*map(self.typed, node.children_by_field_name("type")))
        self.expecting(node.child_by_field_name("value"), declared)
        return declared

    def on_class_literal(self, node: Node) -> Expr:
        return self.container("Class", self.last_value(node))

    def on_unary_expression(self, node: Node) -> Expr:
        return self.field(node, "operand")

    def on_decimal_integer_literal(self, node: Node) -> Expr:
        return self.literal("long" if self.text(node).endswith((b"l", b"L")) else "int")

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> Expr:
        return self.literal("float" if self.text(node).endswith((b"f", b"F")) else "double")

    on_assignment_expression = Walker.assignment
