"""C#'s types, statements, patterns and expressions."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.parsing.walker import Walker, child_of_type, first_part, parts


def with_arity(name: str, count: int) -> str:
    return f"{name}`{count}" if count else name


def _operands(node: Node) -> list[Node]:
    """A node's parts, `this` included, which the grammar leaves unnamed."""
    found = [each for each in node.children if (each.is_named and not each.is_extra) or each.type == "this"]
    return found or node.children[-1:]


class CSharpExpressions(Walker):
    LITERALS = {  # noqa: RUF012
        "string_literal": "string", "verbatim_string_literal": "string", "raw_string_literal": "string",
        "character_literal": "char", "boolean_literal": "bool",
    }  # fmt: skip
    NULLS = ("null_literal",)
    IGNORED = (
        "goto_statement", "implicit_type", "extern_alias_directive", "preproc_if", "preproc_elif", "preproc_define",
        "preproc_undef", "preproc_pragma",
    )  # fmt: skip
    WRAPPERS = (
        "parenthesized_expression", "postfix_unary_expression", "prefix_unary_expression", "checked_expression",
        "ref_expression",
    )  # fmt: skip
    BLOCKS = (
        "block", "for_statement", "catch_clause", "using_statement", "fixed_statement", "switch_section",
        "switch_expression_arm", "query_expression",
    )  # fmt: skip
    BUILTIN_TYPES = ("predefined_type",)
    CONTEXTUAL = frozenset(
        {"argument", "lambda_expression", "anonymous_method_expression", "implicit_object_creation_expression"}
    )

    subject = UNKNOWN  # What a pattern is matched against, or what stands before `?.`.

    # Types and names

    def type(self, node: Node | None) -> Expr:
        if node is not None and node.type in ("identifier", "generic_name"):
            return self._simple_name(node, None, Space.TYPE)
        return self.visit(node)

    def head_name(self, expression: Expr) -> str:
        return super().head_name(expression).partition("`")[0]

    def _simple_name(self, node: Node | None, holder: Expr | None, space: Space, is_called: bool = False) -> Expr:
        """A name with any type arguments, in scope or as a member of `holder`."""
        if node is None:
            return UNKNOWN
        name = first_part(node) or node
        arguments = parts(child_of_type(node, "type_argument_list"))
        if node.type == "generic_name" and not is_called:
            sought = with_arity(self.string(name), len(arguments) or self.text(node).count(b",") + 1).encode()
            found = self.lookup(sought, Space.TYPE) if holder is None else self.member_of(holder, sought, Space.TYPE)
            self.use(name, self.text(name), found, "type")
        elif holder is not None:
            found = self.member(holder, name, space)
        else:
            found = self.type_name(name) if space == Space.TYPE else self.name(name)
        return self.apply(found, arguments) if arguments else found

    def on_generic_name(self, node: Node) -> Expr:
        return self._simple_name(node, None, Space.VALUE)

    def on_qualified_name(self, node: Node) -> Expr:
        holder = self.type(node.child_by_field_name("qualifier"))
        return self._simple_name(node.child_by_field_name("name"), holder, Space.TYPE)

    def on_alias_qualified_name(self, node: Node) -> Expr:
        return self._simple_name(node.child_by_field_name("name"), self.expression(e.Namespace("")), Space.TYPE)

    def on_nullable_type(self, node: Node) -> Expr:
        inner = node.child_by_field_name("type")
        if inner and inner.type == "predefined_type" and self.text(inner) not in (b"string", b"object"):
            return self.expression(e.Builtin(f"{self.string(inner)}?"))
        return self.type(inner)

    on_ref_type = on_pointer_type = on_scoped_type = on_nullable_type

    def on_array_type(self, node: Node) -> Expr:
        self.field(node, "rank")
        return self.generic("array", self.type(node.child_by_field_name("type")))

    def on_tuple_type(self, node: Node) -> Expr:
        return self.generic("tuple", *(self.type(each.child_by_field_name("type")) for each in parts(node)))

    # Variables and functions

    def on_variable_declaration(self, node: Node, flags: Flags = ()) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        for declarator in parts(node)[1:]:
            name, *rest = _operands(declarator) or [declarator]
            value = self.expecting(rest[-1], declared) if rest else UNKNOWN
            self.variable(name, declared or value, flags)
        return UNKNOWN

    def on_declaration_expression(self, node: Node, value: Expr = UNKNOWN) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        self._take_apart(node.named_children[-1], declared or value)
        return declared

    def _take_apart(self, target: Node | None, value: Expr) -> None:
        if target is None:
            return
        if target.type == "declaration_expression":
            self.on_declaration_expression(target, value)
        elif target.type == "identifier":
            self.bind_node(target, value)
        else:
            for position, each in enumerate(parts(target)):
                inner = first_part(each) if each.type == "argument" else each
                if inner and each.type == "argument" and inner.type not in ("declaration_expression", target.type):
                    self.mark(self.visit(inner), "write")
                else:
                    self._take_apart(inner, self.part_of(value, position))

    def on_parameter_list(self, node: Node) -> Expr:
        for each in node.named_children:
            if each.type in ("parameter", "attribute_list"):
                self.visit(each)
        if name := node.child_by_field_name("name"):  # The grammar gives `params` no node of its own.
            item = self.derived(e.ElementOf, self.typed(node.child_by_field_name("type")))
            self.bind_node(name, self.parameter(item, variadic=True))
        return UNKNOWN

    on_bracketed_parameter_list = on_parameter_list

    def on_parameter(self, node: Node) -> Expr:
        self.visit(child_of_type(node, "attribute_list"))
        declared, has_default = self.typed(node.child_by_field_name("type")), bool(child_of_type(node, "="))
        if has_default:
            self.visit(node.named_children[-1])
        if self.frame and any(self.text(each) == b"this" for each in node.children if each.type == "modifier"):
            self.frame.declaration.flag("receiver")
        self.bind_node(node.child_by_field_name("name"), self.parameter(declared, has_default))
        return UNKNOWN

    def on_lambda_expression(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self.field(node, "parameters")
        body = _operands(node)[-1]
        value = self.visit(body)
        if body.type != "block":
            self.returns(value)
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    on_anonymous_method_expression = on_lambda_expression

    def on_implicit_parameter(self, node: Node) -> Expr:
        self.bind_node(node, self.parameter(UNKNOWN))
        return UNKNOWN

    def on_return_statement(self, node: Node) -> Expr:
        return self.returns(self.expecting(first_part(node), self.frame.declaration.value if self.frame else UNKNOWN))

    on_arrow_expression_clause = on_return_statement

    # Statements and patterns

    def on_foreach_statement(self, node: Node) -> Expr:
        mark = len(self.undo)
        element = self.derived(e.ElementOf, self.field(node, "right"))
        self._take_apart(node.child_by_field_name("left"), self.typed(node.child_by_field_name("type")) or element)
        self.field(node, "body")
        self.unbind(mark)
        return UNKNOWN

    def on_catch_declaration(self, node: Node) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        self.bind_node(node.child_by_field_name("name"), declared or self.subject)
        return UNKNOWN

    on_declaration_pattern = on_catch_declaration

    def on_labeled_statement(self, node: Node) -> Expr:
        return self.visit(node.named_children[-1])

    def on_from_clause(self, node: Node) -> Expr:
        """Also `join` and `let`, whose expression follows the name likewise."""
        name = node.child_by_field_name("name")
        rest = [each for each in _operands(node) if name and each.start_byte > name.start_byte]
        value = self.visit(rest.pop(0)) if rest else UNKNOWN
        item = value if node.type == "let_clause" else self.derived(e.ElementOf, value)
        self.bind_node(name, self.typed(node.child_by_field_name("type")) or item)
        for each in rest:
            self.visit(each)
        return UNKNOWN

    on_join_clause = on_let_clause = on_join_into_clause = on_from_clause

    def _about(self, subject: Expr, nodes: list[Node]) -> list[Expr]:
        outer, self.subject = self.subject, subject
        values = [self.visit(each) for each in nodes]
        self.subject = outer
        return values

    def on_switch_expression(self, node: Node) -> Expr:
        subject, *arms = _operands(node)
        return self.any_of(self._about(self.visit(subject), arms))

    on_switch_statement = on_conditional_access_expression = on_switch_expression

    def on_is_pattern_expression(self, node: Node) -> Expr:
        self.on_switch_expression(node)
        return self.literal("bool")

    def on_recursive_pattern(self, node: Node) -> Expr:
        matched = self.typed(node.child_by_field_name("type")) or self.subject
        for position, each in enumerate(parts(child_of_type(node, "positional_pattern_clause"))):
            self._about(self.part_of(matched, position), parts(each)[-1:])
        for each in parts(child_of_type(node, "property_pattern_clause")):
            self._about(self._property_path(matched, first_part(each)), parts(each)[1:])
        self.bind_node(node.child_by_field_name("name"), matched)
        return UNKNOWN

    def _property_path(self, holder: Expr, node: Node | None) -> Expr:
        if node is not None and node.type == "member_access_expression":
            holder, node = self._property_path(holder, first_part(node)), node.child_by_field_name("name")
        return self.member(holder, node)

    def on_type_pattern(self, node: Node) -> Expr:
        return self.type(first_part(node))

    # Expressions

    def on_this(self, _node: Node) -> Expr:
        return self.this

    def on_base(self, _node: Node) -> Expr:
        return self.derived(e.SuperOf, self.this)

    def on_member_access_expression(self, node: Node, is_called: bool = False) -> Expr:
        holder = self.subject if node.type == "member_binding_expression" else self.field(node, "expression")
        return self._simple_name(node.child_by_field_name("name"), holder, Space.VALUE, is_called)

    on_member_binding_expression = on_member_access_expression

    def on_invocation_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.children[0]
        if function.type in ("member_access_expression", "member_binding_expression"):
            callee = self.on_member_access_expression(function, is_called=True)
        elif function.type == "generic_name":
            callee = self._simple_name(function, None, Space.VALUE, is_called=True)
        else:
            callee = self.visit(function)
        result = self.call(callee, parts(node.child_by_field_name("arguments")))
        return self.literal("string") if self.text(function) == b"nameof" else result

    def on_argument(self, node: Node) -> Expr:
        expected = self.take_expected()
        if not node.child_count:
            return UNKNOWN
        given = _operands(node)[-1]
        if given.type == "declaration_expression":
            return self.on_declaration_expression(given, expected)
        # A named argument may stand anywhere, so its position says nothing.
        is_named = node.child_by_field_name("name") is not None
        value = self.expecting(given, UNKNOWN if is_named else expected)
        return UNKNOWN if is_named else value

    on_attribute_argument = on_argument

    def on_object_creation_expression(self, node: Node) -> Expr:
        arguments, expected = parts(child_of_type(node, "argument_list")), self.take_expected()
        if spelled := node.child_by_field_name("type"):
            created = self.type(spelled)
        else:
            created = self.use(node, b"new", self.derived(e.TypeOf, expected))
        made = self.call(created, arguments, e.New)
        self._initialize(made, parts(child_of_type(node, "initializer_expression")))
        return made

    on_implicit_object_creation_expression = on_array_creation_expression = on_object_creation_expression

    def _initialize(self, made: Expr, entries: list[Node]) -> None:
        for entry in entries:
            name, *rest = _operands(entry) or [entry]
            if entry.type in ("assignment_expression", "with_initializer") and name.type == "identifier" and rest:
                target = self.member(made, name, kind="write")
                if rest[-1].type == "initializer_expression":
                    self._initialize(target, parts(rest[-1]))
                else:
                    self.expecting(rest[-1], target)
            else:
                self.expecting(entry, self.derived(e.ElementOf, made))

    def on_with_expression(self, node: Node) -> Expr:
        subject, *entries = _operands(node)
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
        return self.container("tuple", *self.values(node))

    def on_element_access_expression(self, node: Node) -> Expr:
        return self.subscript(node, "expression", "subscript")

    def on_assignment_expression(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        if left and left.type in ("declaration_expression", "tuple_expression"):
            self._take_apart(left, self.field(node, "right"))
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
        declared = self.typed(node.child_by_field_name("right"))
        return declared if node.type == "as_expression" else self.literal("bool")

    on_is_expression = on_as_expression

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
    on_conditional_expression = Walker.conditional
