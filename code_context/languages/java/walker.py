"""Java: packages, implicit `this`, and the evident types that tell overloads apart."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

_SPELT_FLAGS: Flags = ("static", "private")


class JavaWalker(Walker):
    LITERALS = {  # noqa: RUF012
        "string_literal": "String", "character_literal": "char", "true": "bool", "false": "bool",
    }  # fmt: skip
    NULLS = ("null_literal",)
    IGNORED = ("break_statement", "continue_statement", "module_declaration")
    WRAPPERS = ("parenthesized_expression", "update_expression", "annotated_type", "type_bound")
    BLOCKS = ("block", "for_statement", "catch_clause", "try_with_resources_statement", "constructor_body")
    BUILTIN_TYPES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
    CONTEXTUAL = frozenset({"lambda_expression"})
    PUBLISHES = True

    switched = UNKNOWN

    def on_package_declaration(self, node: Node) -> Expr:
        self.namespace = self.string(node.named_children[-1])
        return UNKNOWN

    def on_import_declaration(self, node: Node) -> Expr:
        path = child_of_type(node, "scoped_identifier", "identifier")
        if path:
            imported = self.note_import(node, self.string(path), self._absolute(path))
            if child_of_type(node, "asterisk"):
                self.import_all(imported)
            else:
                self.import_as(self.head_name(imported).encode(), imported)
        return UNKNOWN

    def _absolute(self, node: Node) -> Expr:
        scope = node.child_by_field_name("scope")
        holder = self._absolute(scope) if scope else self.expression(e.Namespace(""))
        return self.member(holder, node.child_by_field_name("name") or node, Space.ANY, "import")

    # Types

    def on_type_identifier(self, node: Node) -> Expr:
        return UNKNOWN if self.text(node) == b"var" else self.type_name(node)

    def on_scoped_type_identifier(self, node: Node) -> Expr:
        first = node.named_children[0]
        holder = self.type_name(first) if first.type == "identifier" else self.visit(first)
        return self.member(holder, node.named_children[-1], Space.TYPE)

    on_scoped_identifier = on_scoped_type_identifier

    def on_generic_type(self, node: Node) -> Expr:
        return self.apply(self.visit(first_part(node)), parts(child_of_type(node, "type_arguments")))

    def on_wildcard(self, node: Node) -> Expr:
        return self.last_value(node)

    def on_array_type(self, node: Node) -> Expr:
        return self._arrays(self.field(node, "element"), node)

    def _arrays(self, element: Expr, node: Node) -> Expr:
        for dimensions in node.children_by_field_name("dimensions"):
            for _ in range(self.text(dimensions).count(b"[") if dimensions.type == "dimensions" else 1):
                element = self.generic("array", element)
        return element

    def on_annotation(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        annotation = self.type_name(name) if name and name.type == "identifier" else self.visit(name)
        self.mark(annotation, "decorator")
        for argument in parts(node.child_by_field_name("arguments")):
            self.member(self.derived(e.InstanceOf, annotation), argument.child_by_field_name("key"), Space.ANY, "write")
            self.visit(argument.child_by_field_name("value") or argument)
        return UNKNOWN

    on_marker_annotation = on_annotation

    # Declarations

    def _header(self, node: Node, position: int) -> None:
        self.declarations[position].flag(*self._modifiers(node))
        parameters = parts(node.child_by_field_name("type_parameters"))
        declared = [self.type_parameter(position, child_of_type(each, "type_identifier")) for each in parameters]
        for each, declaration in zip(parameters, declared, strict=True):
            declaration.bases = tuple(self.values(child_of_type(each, "type_bound")))

    def _modifiers(self, node: Node) -> Flags:
        modifiers = child_of_type(node, "modifiers")
        self.visit(modifiers)
        words = {child.type for child in modifiers.children} if modifiers else set()
        in_interface = self.scope != FILE and self.declarations[self.scope].kind == "interface"
        is_public = in_interface or "public" in words or "protected" in words
        flags = tuple(flag for flag in _SPELT_FLAGS if flag in words)
        return (*flags, "exported") if is_public else flags

    def on_class_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "class")
        saved = self.enter(position)
        self._header(node, position)
        for clause in node.named_children:
            if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
                for base in parts(child_of_type(clause, "type_list") or clause):
                    self.base(position, base)
            elif clause.type == "permits":
                self.visit(clause)
        for component in parts(node.child_by_field_name("parameters")):
            declaration = self.declarations[self.adopt(component.child_by_field_name("name"), "field", position)]
            # A record's component is both a field and a method.
            declaration.kind, declaration.value = "property", self.typed(component.child_by_field_name("type"))
        self.members(position, node.child_by_field_name("body"))
        self.leave(saved)
        return UNKNOWN

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def on_enum_constant(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "variant")
        saved, enum = self.enter(position), self.declared(self.scope)
        self._modifiers(node)
        self.call(self.use(node, b"this", enum), parts(node.child_by_field_name("arguments")), e.New)
        self._anonymous(enum, node.child_by_field_name("body"))
        self.leave(saved)
        return UNKNOWN

    def _anonymous(self, base: Expr, body: Node | None) -> None:
        if body is not None:
            position = self.declare(None, "class")
            self.declarations[position].bases = (base,)
            saved = self.enter(position)
            self.members(position, body)
            self.leave(saved)

    def on_method_declaration(self, node: Node) -> Expr:
        position = self.adopt(node.child_by_field_name("name"), "method", self.scope)
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self._header(node, position)
        frame.declaration.value = self.typed(node.child_by_field_name("type"))
        self.field(node, "parameters")
        self.visit(child_of_type(node, "throws"))
        self.field(node, "value")
        self.field(node, "body")
        self.end_function(frame)
        self.leave(saved)
        return UNKNOWN

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_lambda_expression(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        parameters = node.child_by_field_name("parameters")
        for each in [parameters] if parameters and parameters.type == "identifier" else parts(parameters):
            if each.type == "identifier":
                self.bind_node(each, self.parameter(UNKNOWN))
            else:
                self.visit(each)
        body = node.child_by_field_name("body")
        value = self.visit(body)
        if body and body.type != "block":
            self.returns(value)
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    def on_formal_parameter(self, node: Node) -> Expr:
        self.visit(child_of_type(node, "modifiers"))
        declared = self.derived(e.InstanceOf, self._arrays(self.field(node, "type"), node))
        self.bind_node(node.child_by_field_name("name"), self.parameter(declared))
        return UNKNOWN

    def on_spread_parameter(self, node: Node) -> Expr:
        *types, declarator = parts(node)
        declared = [self.typed(each) for each in types][-1:] or [UNKNOWN]
        self.bind_node(declarator.child_by_field_name("name"), self.parameter(declared[0], variadic=True))
        return UNKNOWN

    def on_catch_formal_parameter(self, node: Node) -> Expr:
        caught = self.either(*map(self.typed, parts(child_of_type(node, "catch_type"))))
        self.bind_node(node.child_by_field_name("name"), caught)
        return UNKNOWN

    def on_field_declaration(self, node: Node) -> Expr:
        declarators = node.children_by_field_name("declarator") or [node]
        first = self.symbol(declarators[0].child_by_field_name("name"))
        outer, self.owner = self.owner, self.owner if first is None else first
        flags, declared_type = self._modifiers(node), self.field(node, "type")
        for declarator in declarators:
            name = declarator.child_by_field_name("name")
            declared = self.derived(e.InstanceOf, self._arrays(declared_type, declarator))
            value = self.expecting(declarator.child_by_field_name("value"), declared)
            if node.type == "field_declaration" and self.symbol(name) is None:
                self.declarations[self.adopt(name, "field", self.scope)].value = declared
            else:
                self.variable(name, declared or value, flags)
        self.owner = outer
        return UNKNOWN

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_resource(self, node: Node) -> Expr:
        return self.on_field_declaration(node) if node.child_by_field_name("type") else self.children(node)

    def on_enhanced_for_statement(self, node: Node) -> Expr:
        mark = len(self.undo)
        element = self.derived(e.ElementOf, self.field(node, "value"))
        self.bind_node(node.child_by_field_name("name"), self.typed(node.child_by_field_name("type")) or element)
        self.field(node, "body")
        self.unbind(mark)
        return UNKNOWN

    def on_labeled_statement(self, node: Node) -> Expr:
        return self.visit(node.named_children[-1])

    def on_switch_expression(self, node: Node) -> Expr:
        outer, self.switched = self.switched, self.field(node, "condition")
        if body := node.child_by_field_name("body"):
            self.block(body)
        self.switched = outer
        return UNKNOWN

    def on_switch_label(self, node: Node) -> Expr:
        for label in parts(node):
            name = self.text(label)
            if label.type == "identifier" and name not in self.locals:
                self.use(label, name, self.expression(e.MemberOr(self.switched, self.lookup(name))))
            else:
                self.visit(label)
        return UNKNOWN

    def on_type_pattern(self, node: Node) -> Expr:
        *types, name = parts(node)
        self.bind_node(name, self.typed(types[-1]) if types else UNKNOWN)
        return UNKNOWN

    on_record_pattern_component = on_type_pattern

    # Expressions

    def on_this(self, _node: Node) -> Expr:
        return self.this

    def on_super(self, _node: Node) -> Expr:
        return self.derived(e.SuperOf, self.this)

    def on_field_access(self, node: Node) -> Expr:
        receiver, name = self.field(node, "object"), node.child_by_field_name("field")
        return self.derived(e.InstanceOf, receiver) if name and name.type == "this" else self.member(receiver, name)

    def on_method_invocation(self, node: Node) -> Expr:
        target, name = node.child_by_field_name("object"), node.child_by_field_name("name") or node
        self.field(node, "type_arguments")
        if target:
            callee = self.member(self.visit(target), name)
        else:  # A variable never hides a method.
            callee = self.use(
                name, self.text(name), self.expression(e.Name(self.spelling(self.text(name)), self.scope))
            )
        return self.call(callee, parts(node.child_by_field_name("arguments")))

    def on_explicit_constructor_invocation(self, node: Node) -> Expr:
        keyword = node.child_by_field_name("constructor") or node
        constructor = self.use(keyword, self.text(keyword), self.visit(keyword) if keyword != node else UNKNOWN)
        return self.call(constructor, parts(node.child_by_field_name("arguments")), e.New)

    def on_method_reference(self, node: Node) -> Expr:
        receiver, name = self.visit(first_part(node)), node.children[-1]
        if name.type != "new":
            self.use(name, self.text(name), self.expression(e.CallOf(self.member_of(receiver, self.text(name)), None)))
        return self.literal("lambda")

    def on_object_creation_expression(self, node: Node) -> Expr:
        if node.children[0].type != "new":
            self.visit(node.children[0])
        created = self.field(node, "type")
        value = self.call(created, parts(node.child_by_field_name("arguments")), e.New)
        self._anonymous(created, child_of_type(node, "class_body"))
        return value

    def on_array_creation_expression(self, node: Node) -> Expr:
        return self.derived(e.InstanceOf, self._arrays(self.values(node)[0], node))

    def on_array_access(self, node: Node) -> Expr:
        return self.subscript(node, "array", "index")

    def on_cast_expression(self, node: Node) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        self.expecting(node.child_by_field_name("value"), declared)
        return declared

    def on_class_literal(self, node: Node) -> Expr:
        return self.container("Class", self.last_value(node))

    def on_instanceof_expression(self, node: Node) -> Expr:
        self.field(node, "left")
        self.field(node, "pattern")
        self.bind_node(node.child_by_field_name("name"), self.typed(node.child_by_field_name("right")))
        return self.literal("bool")

    def on_unary_expression(self, node: Node) -> Expr:
        return self.field(node, "operand")

    def on_decimal_integer_literal(self, node: Node) -> Expr:
        return self.literal("long" if self.text(node).endswith((b"l", b"L")) else "int")

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> Expr:
        return self.literal("float" if self.text(node).endswith((b"f", b"F")) else "double")

    on_binary_expression = Walker.operator
    on_ternary_expression = Walker.conditional
    on_assignment_expression = Walker.assignment
