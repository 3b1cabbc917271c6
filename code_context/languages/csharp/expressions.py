"""C#'s expressions."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.csharp.names import operands
from code_context.languages.csharp.patterns import CSharpPatterns
from code_context.parsing.walker import Walker, child_of_type, first_part, parts


class CSharpExpressions(CSharpPatterns):
    def on_this(self, _node: Node) -> Expr:
        return self.this

    def on_base(self, _node: Node) -> Expr:
        return self.derived(e.SuperOf, self.this)

    def on_member_access_expression(self, node: Node, is_called: bool = False) -> Expr:
        before, name = node.child_by_field_name("expression"), node.child_by_field_name("name")
        holder = self.subject if node.type == "member_binding_expression" else self.visit(before)
        row = self.rows[holder]
        if before and name and isinstance(row, e.Name) and row.name[:1].isupper() and (use := self.use_of(holder)):
            as_type = self.lookup(self.text(before), Space.TYPE)
            holder = use.expression = self.expression(
                e.Qualifier(holder, as_type, self.string(first_part(name) or name))
            )
        return self.simple_name(name, holder, Space.VALUE, is_called)

    on_member_binding_expression = on_member_access_expression

    def on_element_binding_expression(self, node: Node) -> Expr:
        indexed = self.subject
        self.children(node)
        return self.derived(e.Applied, indexed)

    def on_invocation_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.children[0]
        if function.type in ("member_access_expression", "member_binding_expression"):
            callee = self.on_member_access_expression(function, is_called=True)
        elif function.type == "generic_name":
            callee = self.simple_name(function, None, Space.VALUE, is_called=True)
        else:
            callee = self.visit(function)
        arguments = parts(node.child_by_field_name("arguments"))
        result = self.call(callee, arguments)
        for each in arguments:
            self.name_only(each.child_by_field_name("name"))
        return self.literal("string") if self.text(function) == b"nameof" else result

    def construct(self, created: Expr, arguments: list[Node]) -> Expr:
        """Call the constructor of what was just visited. A named argument may set a record's property."""
        made = self.call(created, arguments, e.New)
        for each in arguments:
            self.keyword(created, each.child_by_field_name("name"))
        return made

    def on_argument(self, node: Node) -> Expr:
        expected = self.take_expected()
        if not node.child_count:
            return UNKNOWN
        given = operands(node)[-1]
        # A named argument may stand anywhere, so its position says nothing.
        is_named = node.child_by_field_name("name") is not None
        expected = UNKNOWN if is_named else expected
        if given.type == "declaration_expression":
            value = self.on_declaration_expression(given, expected)
        else:
            value = self.expecting(given, expected)
        return UNKNOWN if is_named else value

    on_attribute_argument = on_argument

    def on_object_creation_expression(self, node: Node) -> Expr:
        arguments, expected = parts(child_of_type(node, "argument_list")), self.take_expected()
        if spelled := node.child_by_field_name("type"):
            created = self.type(spelled)
        else:
            created = self.use(node.children[0], b"new", self.derived(e.TypeOf, expected))
        made = self.construct(created, arguments)
        self._initialize(made, parts(child_of_type(node, "initializer_expression")))
        return made

    on_implicit_object_creation_expression = on_array_creation_expression = on_object_creation_expression

    def _initialize(self, made: Expr, entries: list[Node]) -> None:
        for entry in entries:
            name, *rest = operands(entry) or [entry]
            if entry.type in ("assignment_expression", "with_initializer") and name.type == "identifier" and rest:
                target = self.member(made, name, kind="write")
                if rest[-1].type == "initializer_expression":
                    self._initialize(target, parts(rest[-1]))
                else:
                    self.expecting(rest[-1], target)
            elif entry.type == "assignment_expression" and name.type == "element_binding_expression" and rest:
                self.children(name)
                self.expecting(rest[-1], self.derived(e.Applied, made))
            else:
                self.expecting(entry, self.derived(e.ElementOf, made))

    def on_collection_expression(self, node: Node) -> Expr:
        item = self.derived(e.ElementOf, self.take_expected())
        for element in parts(node):
            inner = first_part(element) if element.type == "collection_element" else None
            if inner and inner.type == "expression_element":
                self.expecting(operands(inner)[-1], item)
            else:
                self.visit(element)
        return UNKNOWN

    def on_conditional_expression(self, node: Node) -> Expr:
        expected = self.take_expected()
        self.field(node, "condition")
        branches = (node.child_by_field_name(each) for each in ("consequence", "alternative"))
        return self.either(*(self.expecting(each, expected) for each in branches))

    def on_with_expression(self, node: Node) -> Expr:
        subject, *entries = operands(node)
        value = self.visit(subject)
        self._initialize(value, entries)
        return value

    def on_anonymous_object_creation_expression(self, node: Node) -> Expr:
        for each in parts(node):
            if not (each.next_sibling and each.next_sibling.type == "="):
                self.visit(each)
        return UNKNOWN

    def on_implicit_array_creation_expression(self, node: Node) -> Expr:
        return self.container("array", self.any_of(self.values(child_of_type(node, "initializer_expression"))))

    def on_tuple_expression(self, node: Node) -> Expr:
        for each in parts(node):
            self.name_only(each.child_by_field_name("name"))
        return self.container("Tuple", *self.values(node))

    def on_element_access_expression(self, node: Node) -> Expr:
        return self.subscript(node, "expression", "subscript")

    def on_assignment_expression(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        if left and left.type in ("declaration_expression", "tuple_expression"):
            self.take_apart(left, self.field(node, "right"))
            return UNKNOWN
        return self.assignment(node)

    def on_await_expression(self, node: Node) -> Expr:
        return self.derived(e.Awaited, self.last_value(node))

    def on_cast_expression(self, node: Node) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        self.expecting(node.child_by_field_name("value"), declared)
        return declared

    on_default_expression = on_sizeof_expression = on_cast_expression

    def on_as_expression(self, node: Node) -> Expr:
        self.field(node, "left")
        return self.typed(node.child_by_field_name("right"))

    def on_typeof_expression(self, node: Node) -> Expr:
        self.type(node.child_by_field_name("type"))
        return self.literal("Type")

    def on_throw_expression(self, node: Node) -> Expr:
        self.children(node)
        return self.null

    def on_interpolated_string_expression(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("string")

    def on_integer_literal(self, node: Node) -> Expr:
        return self.literal("long" if self.text(node).endswith((b"l", b"L")) else "int")

    def on_real_literal(self, node: Node) -> Expr:
        return self.literal({"f": "float", "m": "decimal"}.get(self.string(node)[-1:].lower(), "double"))

    on_binary_expression = Walker.operator
