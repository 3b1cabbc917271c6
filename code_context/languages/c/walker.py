"""C and C++: declarators, types, functions and templates."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.c.expressions import CExpressions, dimensions_of
from code_context.languages.c.outline import declared_name
from code_context.parsing.walker import child_of_type, first_part, parts

_SPECIFIERS = ("struct_specifier", "union_specifier", "enum_specifier", "class_specifier")
_INFERRED = (b"auto", b"__auto_type")
_HOLD_EXPRESSIONS = (
    *("attribute_specifier", "attribute_declaration", "type_qualifier", "explicit_function_specifier"),
    *("noexcept", "throw_specifier", "requires_clause"),
)


class CWalker(CExpressions):
    PUBLISHES = True

    is_internal = False  # Inside a namespace without a name.
    template: Node | None = None  # The parameters of the template whose declaration comes next.

    # Types

    def on_sized_type_specifier(self, node: Node) -> Expr:
        self.children(node)
        words = self.text(node).split()
        return self.expression(
            e.Builtin(next((w for w in ("double", "char", "long", "short") if w.encode() in words), "int"))
        )

    def on_type_descriptor(self, node: Node) -> Expr:
        self.field(node, "declarator")
        return self.field(node, "type")

    def type_or_value(self, node: Node | None) -> Expr:
        """Visit what the grammar takes for a type, where C++ allows a value too."""
        return self.visit(node)

    def on_decltype(self, node: Node) -> Expr:
        return self.last_value(node)

    def on_struct_specifier(self, node: Node, typedef: Node | None = None) -> Expr:
        spelled, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None:
            is_plain = spelled is not None and spelled.type == "type_identifier"
            return self.type_name(spelled, Space.TAG) if spelled and is_plain else self.visit(spelled)
        name, scopes, _ = declared_name(spelled) if spelled else (typedef, [], False)
        position = self.declare(name, "struct")
        saved = self.enter(position)
        self._template_parameters(position)
        if scopes and name and self.symbol(name) is not None and not self.source.startswith(b"<", name.end_byte):
            self._place(position, scopes)  # A nested class that is defined outside its holder.
        elif spelled and spelled.type != "type_identifier":
            self.visit(spelled)
        for base in parts(child_of_type(node, "base_class_clause")):
            self.base(position, base)
        if node.type == "enum_specifier":
            self._enumerators(body, position, is_scoped=child_of_type(node, "class", "struct") is not None)
        else:
            self.members(position, body)
        self.leave(saved)
        return self.declared(position)

    on_union_specifier = on_enum_specifier = on_class_specifier = on_struct_specifier

    def _enumerators(self, body: Node, enum: int, is_scoped: bool) -> None:
        for each in parts(body):
            if each.type.startswith("preproc_"):
                self._enumerators(each, enum, is_scoped)
            elif each.type == "enumerator":
                name = each.child_by_field_name("name")
                # The constants of a plain enum are in the scope around it.
                position = self.adopt(name, "variant", enum if is_scoped else self.scope)
                self.declarations[position].value = self.expression(e.InstanceOf(self.declared(enum)))
                if not is_scoped and name:
                    self.add(Declaration(self.string(name), "import", enum, (), self.declared(position)))
                self.inside(name, lambda each=each: self.field(each, "value"))  # type: ignore[misc]
            else:
                self.visit(each)

    def on_type_definition(self, node: Node) -> Expr:
        declarators, shape = node.children_by_field_name("declarator"), node.child_by_field_name("type")
        names = [declared_name(each)[0] for each in declarators]
        first = self.symbol(names[0]) if names else None
        if shape and shape.type in _SPECIFIERS and first is not None and self.declarations[first].kind != "type":
            aliased, names = self.on_struct_specifier(shape, names[0]), names[1:]
        else:
            aliased = self.inside(names[0] if names else None, lambda: self.type(shape))
        for name, declarator in zip(reversed(names), reversed(declarators), strict=False):
            value = self.inside(name, lambda each=declarator: self._declared(each, aliased))  # type: ignore[misc]
            self.declarations[self.declare(name, "type")].value = value
        return UNKNOWN

    def on_alias_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "type")
        saved = self.enter(position)
        self._template_parameters(position)
        self.declarations[position].value = self.expression(e.InstanceOf(self.visit(node.named_children[-1])))
        self.leave(saved)
        return UNKNOWN

    on_concept_definition = on_alias_declaration

    def _declared(self, declarator: Node | None, base: Expr) -> Expr:
        """Visit the sizes and parameters in a declarator, and return the type that it gives to its name."""
        while declarator is not None and declarator.type.endswith("declarator"):
            self.field(declarator, "size")
            if parameters := declarator.child_by_field_name("parameters"):
                saved, self.frame = self.enter(len(self.definitions)), None
                taken = self.values(parameters)
                self.leave(saved)
                base = self.function_type(taken, self.derived(e.InstanceOf, base))
            declarator = _inner(declarator)
        return base

    # Declarations

    def on_declaration(self, node: Node) -> Expr:
        declarators = node.children_by_field_name("declarator")
        first = declared_name(declarators[0])[0] if declarators else None
        shape = node.child_by_field_name("type")
        if first is not None and self.symbol(first) is not None and declared_name(declarators[0])[2]:
            return self.on_function_definition(node)
        is_inferred = shape is not None and self.text(shape) in _INFERRED
        base = UNKNOWN if is_inferred else self.inside(first, lambda: self.type(shape))
        self._specifiers(node)
        is_anonymous = not declarators and shape is not None and not shape.child_by_field_name("name")
        if is_anonymous and node.type == "field_declaration" and self.scope != FILE:
            # An anonymous union's members are those of the struct around it.
            self.declarations[self.scope].bases += (base,)
        for declarator in declarators:
            self.inside(declared_name(declarator)[0], lambda each=declarator: self._variable(node, each, base))  # type: ignore[misc]
        return UNKNOWN

    on_field_declaration = on_declaration

    def _specifiers(self, node: Node) -> None:
        for child in node.named_children:
            if child.type in _HOLD_EXPRESSIONS:
                self.visit(child)

    def _variable(self, node: Node, declarator: Node, base: Expr) -> Expr:
        name, scopes, is_function = declared_name(declarator)
        symbol, outer = self.symbol(name), self.scope
        if symbol is not None:
            self.declare(name, "variable")
            self._place(symbol, scopes)
            if scopes:  # Its size and its initial value see the members of its class.
                self.scope = symbol
        self._types_in_name(name)
        declared = self.derived(e.InstanceOf, self._declared(declarator, base))
        if self._is_text(declarator, base):
            declared = UNKNOWN
        initial = declarator.child_by_field_name("value") or node.child_by_field_name("default_value")
        initial = initial or node.child_by_field_name("value")
        if initial and initial.type == "argument_list":
            self.last_use = next(reversed(self.uses.get(self.head_name(base).encode(), ())), None)
            value = self.call(base, parts(initial), e.New)
        else:
            value = self.initialize(initial, declared, dimensions_of(declarator))
        self.visit(child_of_type(node, "bitfield_clause"))
        self.scope = outer
        if self._unpack(declarator, value):
            return UNKNOWN
        if self.frame and (
            self.source.startswith(b"extern ", node.start_byte) or (is_function and self._is_prototype(declarator))
        ):
            self.name(name)
        elif node.type == "field_declaration" and symbol is None:
            self.declarations[self.adopt(name, "field", self.scope)].value = declared
        elif symbol is None:
            self.bind_declared(declarator, declared if base else value)
        else:
            self.variable(name, declared if base else value, self._storage(node))
            if self.declarations[symbol].kind == "prototype":  # `extern`
                self.declarations[symbol].kind = "variable"
        return UNKNOWN

    def _is_prototype(self, _declarator: Node) -> bool:
        """Whether what reads as the declaration of a function, inside another, is one."""
        return True

    def _types_in_name(self, name: Node) -> None:
        """Those in `~A`, `operator A` and `f<A>`."""
        if name.type == "destructor_name":
            self.visit(name)
        elif name.type == "operator_cast":
            self.field(name, "type")
        elif self.source.startswith(b"<", name.end_byte) and (template := name.parent):
            self.field(template, "arguments")

    def _is_text(self, declarator: Node | None, base: Expr) -> bool:
        """Pointers pass for their targets, but overloads must not take a `char *` for a number."""
        if declarator is None or self.rows[base] != e.Builtin("char"):
            return False
        if declarator.type == "init_declarator":
            return self._is_text(_inner(declarator), base)
        return "pointer" in declarator.type or "array" in declarator.type

    def _unpack(self, declarator: Node | None, value: Expr) -> bool:
        """Declare the names of a structured binding, if this is one."""
        while declarator is not None and declarator.type in ("init_declarator", "reference_declarator"):
            declarator = _inner(declarator)
        if declarator is None or declarator.type != "structured_binding_declarator":
            return False
        for position, part in enumerate(parts(declarator)):
            self.variable(part, self.part_of(value, position))
        return True

    def _storage(self, node: Node) -> Flags:
        is_static = any(
            self.text(each) == b"static" for each in node.children if each.type == "storage_class_specifier"
        )
        in_class = self.scope != FILE and self.declarations[self.scope].kind != "namespace"
        if in_class:
            return ("static",) if is_static else ()
        return ("private",) if is_static or self.is_internal else ()

    def _place(self, position: int, scopes: list[Node]) -> None:
        """Attach `A::b` to `A`, and record a declaration without a body as a use of what it declares."""
        declaration = self.declarations[position]
        if scopes:
            owner = self.visit(scopes[0])
            for scope in scopes[1:]:
                owner = self.qualified(owner, scope, Space.TYPE)
            self.attach(position, owner, self.head_name(owner))
            declaration.flag("unscoped")
            # If `A` is a namespace, not a class, this is how the definition is found.
            self.register("published", self.path_of(position), position)
        elif declaration.kind == "prototype" or (
            declaration.kind in ("method", "constructor") and not self.definitions[position].has_body
        ):
            declaration.flag("bodiless")

    def _note_if_namespaced(self, position: int) -> None:
        """A call may find such a function through its arguments."""
        declaration = self.declarations[position]
        if declaration.kind in ("function", "prototype") and not self.frame and self.scope != FILE:
            self.register("namespaced", declaration.name, position)

    def on_function_definition(self, node: Node) -> Expr:
        declarator = node.child_by_field_name("declarator")
        if declarator is None:
            return self.children(node)
        name, scopes, _ = declared_name(declarator)
        position = self.declare(name, "function")
        is_specialization = self.template is not None and not parts(self.template)
        saved = self.enter(position)
        self._template_parameters(position)
        self.declarations[position].flag(*self._storage(node))
        result = self.field(node, "type")
        if self.symbol(name) is not None:
            self._place(position, scopes)
            self._note_if_namespaced(position)
        if scopes:
            self.scope, self.this = position, self.derived(e.InstanceOf, self.declarations[position].owner)
        self._types_in_name(name)
        frame = self.begin_function(node, position)
        self._signature(declarator)
        self._specifiers(node)
        if not self._is_text(declarator, result):
            frame.declaration.value = frame.declaration.value or self.derived(e.InstanceOf, result)
        for child in node.named_children:
            if child.type in ("field_initializer_list", "compound_statement", "try_statement", "ERROR"):
                self.visit(child)
        if is_specialization:  # A call chooses among templates, and only then among their specializations.
            frame.parameters = [UNKNOWN for _ in frame.parameters]
        self.end_function(frame)
        self.leave(saved)
        return UNKNOWN

    def _signature(self, declarator: Node | None) -> None:
        while declarator is not None and declarator.type.endswith("declarator"):
            parameters = declarator.child_by_field_name("parameters")
            if parameters and self.frame and self.text(parameters) != b"(void)":
                self.children(parameters)
                if child_of_type(parameters, "...", "variadic_parameter"):
                    self.parameter(UNKNOWN, variadic=True)
            if (trailing := child_of_type(declarator, "trailing_return_type")) and self.frame:
                self.frame.declaration.value = self.typed(first_part(trailing))
            self._specifiers(declarator)
            declarator = _inner(declarator)

    def on_parameter_declaration(self, node: Node) -> Expr:
        declarator = node.child_by_field_name("declarator")
        base = self.field(node, "type") if declarator else self.type_or_value(node.child_by_field_name("type"))
        declared = expected = self.derived(e.InstanceOf, self._declared(declarator, base))
        if self._is_text(declarator, base):
            declared, expected = UNKNOWN, self.literal("chars")
        self.field(node, "default_value")
        is_catch = (
            self.frame is not None
            and (holder := node.parent)
            and holder.parent
            and holder.parent.type == "catch_clause"
        )
        if not is_catch:
            self.parameter(expected, node.type.startswith("optional"), node.type.startswith("variadic"))
        if declarator:
            self.bind_declared(declarator, declared)
        return UNKNOWN

    on_optional_parameter_declaration = on_variadic_parameter_declaration = on_parameter_declaration

    def on_return_statement(self, node: Node) -> Expr:
        for value in parts(node):
            self.returns(self.expecting(value, self.frame.declaration.value if self.frame else UNKNOWN))
        return UNKNOWN

    # Templates

    def on_template_declaration(self, node: Node) -> Expr:
        self.template = node.child_by_field_name("parameters")
        for child in parts(node)[1:]:
            self.visit(child)
        self.template = None
        return UNKNOWN

    def _template_parameters(self, position: int) -> None:
        template, self.template = self.template, None
        for each in parts(template):
            inner = each.named_children[-1] if each.type == "template_template_parameter_declaration" else each
            if declarator := inner.child_by_field_name("declarator"):
                self.field(inner, "type")
                self.bind_node(declared_name(declarator)[0], UNKNOWN)
                self.type_parameter(position, declared_name(declarator)[0])
            elif "type_parameter" in inner.type:
                has_default = inner.type.startswith("optional")
                self.type_parameter(position, inner.child_by_field_name("name") if has_default else first_part(inner))
            else:
                self.field(inner, "type")
            self.visit(inner.child_by_field_name("default_type") or inner.child_by_field_name("default_value"))


def _inner(declarator: Node) -> Node | None:
    if declarator.type in ("parenthesized_declarator", "reference_declarator", "attributed_declarator"):
        return first_part(declarator)
    return declarator.child_by_field_name("declarator")
