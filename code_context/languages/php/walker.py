"""PHP. A file's `use` lines settle every class name, so names are stored whole. Doc comments supply missing types."""

import re
from functools import partial

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flag, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import UseKind
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

_NAMES = ("name", "qualified_name", "relative_name", "relative_scope")
_SCALARS = frozenset({"string", "int", "integer", "float", "bool", "boolean", "array", "true", "false", "resource"})
_VAGUE = frozenset({"mixed", "object", "callable", "iterable"})
_DOC_TAG = re.compile(r"@(?:phpstan-|psalm-)?(param|return|var)\s+((?:<[^>\n]*>|[^\s*])+)(?:[ \t]+&?(\$\w+))?")
_DOC_OPTION = re.compile(r"\??([$\w\\-]+)(?:<(?:[^<>,]*,)?\s*([^>]*)>)?((?:\[\])*)")
_WORD = re.compile(rb"""['"]([A-Za-z_]\w*)['"]""")


class PhpWalker(Walker):
    LITERALS = {  # noqa: RUF012
        "string": "string", "integer": "int", "float": "float", "boolean": "bool",
    }  # fmt: skip
    NULLS = ("null",)
    IGNORED = ("text", "goto_statement", "named_label_statement", "declare_directive", "anonymous_function_use_clause")
    WRAPPERS = (
        "parenthesized_expression", "clone_expression", "optional_type", "by_ref", "error_suppression_expression",
    )  # fmt: skip
    NAMES = ()
    SIGIL = b"$"
    PUBLISHES = IS_DYNAMIC = True

    def walk(self, root: Node) -> None:
        self.current = ""  # The namespace.
        self.used: dict[tuple[str, str], str] = {}  # By kind ("", "function" or "const") and local name.
        self.fields: dict[tuple[int, bytes], Declaration] = {}
        super().walk(root)

    # Names

    def on_namespace_definition(self, node: Node) -> Expr:
        self.scope, self.used = FILE, {}
        if name := node.child_by_field_name("name"):
            self.scope = self.open_namespace(self.string(name).replace("\\", "."))
        self.current = self.path_of(self.scope)
        return self.field(node, "body")

    def on_namespace_use_declaration(self, node: Node) -> Expr:
        group = node.child_by_field_name("body")
        prefix = self.string(child_of_type(node, "namespace_name") or node) + "\\" if group else ""
        for clause in (each for each in parts(group or node) if each.type == "namespace_use_clause"):
            name, alias = child_of_type(clause, *_NAMES) or clause, clause.child_by_field_name("alias")
            written = (prefix + self.string(name)).lstrip("\\")
            kind = clause.child_by_field_name("type") or node.child_by_field_name("type")
            path = written.replace("\\", ".")
            self.used[kind.type if kind else "", self.string(alias) if alias else path.rpartition(".")[2]] = path
            self.note_import(clause, written, self._use_path(name, path, Space.ANY, "import"))
        return UNKNOWN

    def _path(self, written: str, kind: str = "") -> str:
        first, dot, rest = written.replace("\\", ".").partition(".")
        if not first:
            return rest
        if known := self.used.get(("" if dot else kind, first)):
            return known + dot + rest
        return f"{self.current}.{rest if first == 'namespace' else first + dot + rest}".lstrip(".")

    def _at(self, path: str, space: Space) -> Expr:
        namespace, _, name = path.rpartition(".")
        return self.member_of(self.expression(e.Namespace(namespace)), name.encode(), space)

    def _use_path(self, node: Node, path: str, space: Space, kind: UseKind) -> Expr:
        return self.use(node, path.rpartition(".")[2].encode(), self._at(path, space), kind)

    def _class(self, written: str) -> Expr | None:
        """What the words for the current class mean."""
        if written in ("self", "static", "$this"):
            return self.derived(e.TypeOf, self.this)
        return self.derived(e.SuperOf, self.this) if written == "parent" else None

    def type(self, node: Node | None) -> Expr:
        if node is None or node.type not in _NAMES:
            return self.visit(node)
        own = self._class(self.string(node))
        return self._use_path(node, self._path(self.string(node)), Space.TYPE, "type") if own is None else own

    def on_named_type(self, node: Node) -> Expr:
        return self.type(first_part(node))

    def on_primitive_type(self, node: Node) -> Expr:
        return self._documented_type(self.string(node))

    def on_union_type(self, node: Node) -> Expr:
        return self.either(*map(self.type, parts(node)))

    on_intersection_type = on_type_list = on_disjunctive_normal_form_type = on_union_type

    def on_name(self, node: Node, kind: str = "const") -> Expr:
        """A function or a constant. Without a qualifier, it falls back on the global namespace."""
        written = self.string(node)
        if node.type == "name" and (kind, written) not in self.used:
            return self.name(node)
        return self._use_path(node, self._path(written, kind), Space.VALUE, "value")

    on_qualified_name = on_relative_name = on_name

    def _documented(self, node: Node) -> dict[str, Expr]:
        """The values that the doc comment above gives, by variable, or under "return" or "var"."""
        comment = node.prev_named_sibling
        tags = _DOC_TAG.findall(self.string(comment)) if comment and comment.type == "comment" else []
        return {name or tag: self.derived(e.InstanceOf, self._documented_type(spelled)) for tag, spelled, name in tags}

    def _documented_type(self, spelled: str) -> Expr:
        options = []
        for name, held, brackets in _DOC_OPTION.findall(spelled):
            if name in ("null", "void", "never"):
                option = self.null
            elif held and name.islower():
                option = self.generic("array", self._documented_type(held))
            elif name in _SCALARS:
                option = self.expression(e.Builtin(name))
            elif name in _VAGUE or "-" in name or len(name) == 1:
                option = UNKNOWN
            else:
                option = self._class(name) or self._at(self._path(name), Space.TYPE)
            options.append(self.generic("array", option) if brackets else option)
        return self.any_of(options)

    def _declared(self, node: Node | None, documented: Expr) -> Expr:
        """A doc comment refines `array` and stands in for no type at all."""
        declared = self.typed(node)
        return documented if documented and (not declared or self.head_name(declared) == "array") else declared

    def on_attribute(self, node: Node) -> Expr:
        attribute = self.type(first_part(node))
        use = self.use_of(attribute)
        self.call(attribute, parts(node.child_by_field_name("parameters")), e.New)
        if use:
            use.kind = "decorator"
        return UNKNOWN

    # Declarations

    def _flags(self, node: Node) -> Flags:
        self.field(node, "attributes")
        visibility = child_of_type(node, "visibility_modifier")
        is_private = visibility is not None and self.text(visibility) == b"private"
        reach: Flag = "private" if is_private else "exported"
        return (reach, "static") if child_of_type(node, "static_modifier") else (reach,)

    def on_class_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "class")
        saved = self.enter(position)
        self.declarations[position].flag(*self._flags(node))
        self.visit(child_of_type(node, "arguments"))
        body = node.child_by_field_name("body")
        traits = [each for each in parts(body) if each.type == "use_declaration"]
        for clause in (*traits, child_of_type(node, "base_clause"), child_of_type(node, "class_interface_clause")):
            for base in (each for each in parts(clause) if each.type in _NAMES):
                self.base(position, base)
        self.members(position, body)
        self.leave(saved)
        return self.declared(position)

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_anonymous_class = on_class_declaration

    def on_use_declaration(self, node: Node) -> Expr:
        for clause in parts(child_of_type(node, "use_list")):
            method, alias = clause.named_children[0], clause.named_children[-1]
            trait = self.type(first_part(method)) if method.named_child_count else self.derived(e.SuperOf, self.this)
            named = self.member(trait, (parts(method) or [method])[-1], Space.ANY)
            if clause.type == "use_as_clause" and alias.type == "name":
                self.alias(self.head_name(named), self.string(alias))
                self.add(Declaration(self.string(alias), "import", self.scope, value=named))
        return UNKNOWN

    def on_const_declaration(self, node: Node) -> Expr:
        flags = self._flags(node)
        for element in (each for each in parts(node) if each.type == "const_element"):
            name = first_part(element)
            self.variable(name, self.inside(name, partial(self.visit, element.named_children[-1])), flags)
        return UNKNOWN

    def on_enum_case(self, node: Node) -> Expr:
        self.declare(node.child_by_field_name("name"), "variant")
        return self.field(node, "value")

    def _field(self, holder: int, variable: Node) -> Declaration:
        """The property that a class declares under this name, or that an assignment gives it."""
        name = first_part(variable) or variable
        if (key := (holder, self.text(name))) not in self.fields or self.symbol(name) is not None:
            self.fields[key] = self.declarations[self.adopt(name, "field", holder)]
            if self.symbol(name) is None:
                self.fields[key].flag("assigned")
        return self.fields[key]

    def on_property_declaration(self, node: Node) -> Expr:
        documented = next(iter(self._documented(node).values()), UNKNOWN)
        flags, declared = self._flags(node), self._declared(node.child_by_field_name("type"), documented)
        for element in parts(node):
            if element.type == "property_element" and (name := element.child_by_field_name("name")):
                field, default = self._field(self.scope, name), self.field(element, "default_value")
                field.flag(*flags)
                if declared or default:
                    self.widen(field, declared or default, is_typed=bool(declared))
            elif element.type == "property_hook_list":
                self.children(element)
        return UNKNOWN

    def on_function_definition(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        is_method = node.type == "method_declaration"
        position = self.adopt(name, "method", self.scope) if is_method else self.declare(name, "function")
        saved, documented = self.enter(position), self._documented(node) if name else {}
        frame = self.begin_function(node, position)
        frame.declaration.flag(*self._flags(node))
        for each in parts(node.child_by_field_name("parameters")):
            self._parameter(each, documented)
        frame.declaration.value = self._declared(
            node.child_by_field_name("return_type"), documented.get("return", UNKNOWN)
        )
        value = self.field(node, "body")
        if node.type == "arrow_function":
            self.returns(value)
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    on_method_declaration = on_anonymous_function = on_arrow_function = on_function_definition

    def _parameter(self, node: Node, documented: dict[str, Expr]) -> None:
        flags, name = self._flags(node), node.child_by_field_name("name") or node
        declared = self._declared(node.child_by_field_name("type"), documented.get(self.string(name), UNKNOWN))
        self.field(node, "default_value")
        is_optional = node.child_by_field_name("default_value") is not None
        self.bind_node(name, self.parameter(declared, is_optional, node.type == "variadic_parameter"))
        if node.type == "property_promotion_parameter":
            field = self._field(self.scope, name)
            field.unflag("assigned")
            field.flag(*flags, "promoted")
            self.widen(field, declared, is_typed=bool(declared))

    # Statements

    def on_expression_statement(self, node: Node) -> Expr:
        documented = self._documented(node)
        self.children(node)
        target = (first_part(node) or node).child_by_field_name("left")
        for name, value in documented.items():
            self.bind(self.text(target) if name == "var" and target else name.encode(), value)
        return UNKNOWN

    def on_return_statement(self, node: Node) -> Expr:
        return self.returns(self.last_value(node))

    def on_if_statement(self, node: Node) -> Expr:
        self.field(node, "condition")
        return self.branches([node.child_by_field_name("body"), *node.children_by_field_name("alternative")])

    def on_switch_block(self, node: Node) -> Expr:
        return self.branches(parts(node))

    def on_try_statement(self, node: Node) -> Expr:
        self.field(node, "body")
        return self.branches(parts(node)[1:])

    def on_catch_clause(self, node: Node) -> Expr:
        self.bind_node(node.child_by_field_name("name"), self.typed(node.child_by_field_name("type")))
        return self.field(node, "body")

    def on_foreach_statement(self, node: Node) -> Expr:
        source, target, *body = parts(node)
        element = self.derived(e.ElementOf, self.visit(source))
        if target.type == "pair":
            self._assign(target.named_children[0], UNKNOWN)
        self._assign(target.named_children[-1] if target.type == "pair" else target, element)
        return self.branches(body)

    # Expressions

    def on_variable_name(self, node: Node) -> Expr:
        self.last_use = None
        if self.text(node) == b"$this":
            return self.this
        local = self.locals.get(self.note_local(node))
        return local.value if local else UNKNOWN

    def on_assignment_expression(self, node: Node) -> Expr:
        value, target = self.field(node, "right"), node.child_by_field_name("left") or node.children[0]
        if node.type != "augmented_assignment_expression":
            self._assign(target, value)
        elif child_of_type(node, "??="):
            self._assign(target, value := self.either(self.visit(target), value))
        else:
            self.mark(self.visit(target), "write")
        return value

    on_reference_assignment_expression = on_augmented_assignment_expression = on_assignment_expression

    def _assign(self, target: Node, value: Expr) -> None:
        if target.type == "variable_name":
            self.assign(target, value)
        elif target.type in ("list_literal", "by_ref"):
            for each in parts(target):
                self._assign(each, value if target.type == "by_ref" else UNKNOWN)
        else:
            self.mark(self.visit(target), "write")
            name, holder = target.child_by_field_name("name"), target.child_by_field_name("object")
            if self.this_type is not None and name and name.type == "name" and holder and self.text(holder) == b"$this":
                self.widen(self._field(self.this_type, name), value)

    def on_member_access_expression(self, node: Node) -> Expr:
        scope = node.child_by_field_name("scope")
        receiver = self.type(scope) if scope else self.field(node, "object")
        name = node.child_by_field_name("name")
        if node.type == "scoped_property_access_expression" and name:
            name = first_part(name)
        if name and name.type != "name":  # A computed name says nothing of the member.
            self.visit(name)
            name = None
        found = self.member(receiver, name)
        given = node.child_by_field_name("arguments")
        if given is not None:
            return self.call(found, parts(given))
        # After `$this->a instanceof B`, that text is bound like a variable.
        narrowed = self.locals.get(self.text(node))
        return narrowed.value if narrowed else found

    on_nullsafe_member_access_expression = on_scoped_property_access_expression = on_member_access_expression
    on_member_call_expression = on_nullsafe_member_call_expression = on_member_access_expression
    on_scoped_call_expression = on_member_access_expression

    def on_class_constant_access_expression(self, node: Node) -> Expr:
        holder, name = self.type(first_part(node)), node.named_children[-1]
        return holder if self.text(name) == b"class" else self.member(holder, name)

    def on_function_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.children[0]
        callee = self.on_name(function, "function") if function.type in _NAMES else self.visit(function)
        if function.type == "parenthesized_expression":  # `($this->handler)()` reads a property, and calls no method.
            callee = self.derived(e.ValueOf, callee)
        return self.call(callee, parts(node.child_by_field_name("arguments")))

    def on_argument(self, node: Node) -> Expr:
        return self.visit(node.named_children[-1])

    def on_object_creation_expression(self, node: Node) -> Expr:
        spelled = first_part(node)
        created = self.type(spelled)
        if spelled and self.text(spelled)[:8] in (b"self", b"static"):
            self.use(spelled, self.text(spelled), created)
        return self.call(created, parts(child_of_type(node, "arguments")), e.New)

    def on_array_creation_expression(self, node: Node) -> Expr:
        entries = parts(node)
        values = [self.last_value(each) for each in entries]
        # `[$object, 'method']` is how a method is passed.
        if len(entries) == 2 and entries[0].named_child_count == 1 and (word := _WORD.fullmatch(self.text(entries[1]))):
            holder = (
                UNKNOWN
                if b"\\" in self.text(entries[0]) and isinstance(self.rows[values[0]], e.LiteralOf)
                else values[0]
            )
            method = self.expression(e.CallOf(self.member_of(holder, word[1]), None))
            self.use(entries[1], word[1], self.expression(e.Doubtful(method)))
        return self.container("array", self.any_of(values))

    def on_subscript_expression(self, node: Node) -> Expr:
        return self.derived(e.Applied, self.values(node)[0])

    def on_binary_expression(self, node: Node) -> Expr:
        if not child_of_type(node, "instanceof"):
            return self.operator(node)
        left = node.child_by_field_name("left") or node.children[0]
        value = self.visit(left)
        self.bind_node(left, self.either(self.typed(node.child_by_field_name("right")), value))
        return self.literal("bool")

    def on_conditional_expression(self, node: Node) -> Expr:
        return self.either(*self.values(node)[-2:])

    def on_throw_expression(self, node: Node) -> Expr:
        self.children(node)
        return self.null
