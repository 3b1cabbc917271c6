"""C#'s declarations: namespaces, partial types and extension methods.

`Result` and `Result<T>` are different types, so a generic type is declared and sought as .NET names it: "Result`1".
"""

from msgspec import structs
from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flag, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.csharp.expressions import CSharpExpressions, with_arity
from code_context.parsing.walker import child_of_type, first_part, parts

_FLAGS: dict[bytes, Flag] = {
    b"static": "static",
    b"const": "static",
    b"public": "exported",
    b"protected": "exported",
    b"partial": "partial",
}


class CSharpWalker(CSharpExpressions):
    PUBLISHES = True

    def erased_macro(self, name: bytes) -> Expr:
        """A name in an `#else` branch that could not be parsed may mean any namesake."""
        return self.expression(e.MemberOr(UNKNOWN, self.expression(e.Loose(self.lookup(name, Space.ANY)))))

    def on_namespace_declaration(self, node: Node) -> Expr:
        outer, name = self.scope, node.child_by_field_name("name")
        self.scope = self.open_namespace(self.string(name) if name else "")
        for child in parts(node)[1:]:
            self.visit(child)
        if node.type == "namespace_declaration":
            self.scope = outer
        return UNKNOWN

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node) -> Expr:
        alias, target = node.child_by_field_name("name"), node.named_children[-1]
        written, mark = self.string(target).removeprefix("global::"), len(self.declarations)
        if alias or child_of_type(node, "static"):
            imported = self.mark(self.type(target), "import")
        else:
            imported = self._namespaces_called(written)
        self.note_import(node, written, imported)
        if alias:
            self.alias(self.head_name(imported), self.string(alias))
            self.import_as(self.text(alias), imported)
        else:
            self.import_all(imported)
        if child_of_type(node, "global"):
            self.register("everywhere", "", *range(mark, len(self.declarations)))
        return UNKNOWN

    def _namespaces_called(self, name: str) -> Expr:
        """Inside a namespace, the name may be relative to it or to one around it."""
        around = self.path_of(self.scope).split(".") if self.scope != FILE else []
        if name.partition(".")[0] in ("System", "Microsoft", *around[:1]):
            around = []
        return self.either(
            *(self.expression(e.Namespace(".".join([*around[:n], name]))) for n in range(len(around) + 1))
        )

    def on_attribute(self, node: Node) -> Expr:
        name = node.child_by_field_name("name") or node
        last = name.child_by_field_name("name") or name
        attribute, spelled = self.type(name), self.text(last)
        if last.type == "identifier" and not spelled.endswith(b"Attribute"):
            if short := self.use_of(attribute):
                short.expression = self.expression(e.Doubtful(attribute))
            if isinstance(row := self.rows[attribute], e.Name | e.Member):
                attribute = self.expression(structs.replace(row, name=f"{row.name}Attribute"))
            self.use(last, spelled + b"Attribute", attribute)
        use = self.use_of(attribute)
        given = parts(child_of_type(node, "attribute_argument_list"))
        made = self.call(attribute, [each for each in given if not child_of_type(each, "=")], e.New)
        if use:
            use.kind = "decorator"
        for each in (each for each in given if child_of_type(each, "=")):
            self.member(made, first_part(each), kind="write")
            self.visit(each.named_children[-1])
        return UNKNOWN

    def _header(self, node: Node, position: int) -> Declaration:
        declaration = self.declarations[position]
        declaration.flag(*self._modifiers(node))
        for each in parts(child_of_type(node, "type_parameter_list")):
            if name := each.child_by_field_name("name"):
                self.type_parameter(position, name)
        for child in node.named_children:
            if child.type == "type_parameter_constraints_clause":
                name, *constraints = parts(child)
                bounds = [self.type(each.child_by_field_name("type")) for each in constraints]
                self.bound(name, [each for each in bounds if each])
            elif child.type == "explicit_interface_specifier":
                self.type(first_part(child))
        return declaration

    def _attributes(self, node: Node) -> Expr:
        for child in node.named_children:
            if child.type == "attribute_list":
                self.visit(child)
        return UNKNOWN

    def _modifiers(self, node: Node) -> Flags:
        self._attributes(node)
        words = {self.text(child) for child in node.named_children if child.type == "modifier"}
        holder = self.declarations[self.scope].kind if self.scope != FILE else ""
        if holder == "interface" or child_of_type(node, "explicit_interface_specifier"):
            words.add(b"public")
        is_private = holder in ("class", "struct") and words.isdisjoint((b"public", b"protected", b"internal"))
        flags = tuple(flag for word, flag in _FLAGS.items() if word in words)
        return (*flags, "private") if is_private else flags

    def on_class_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "class")
        saved = self.enter(position)
        declaration = self._header(node, position)
        declaration.name = with_arity(declaration.name, len(declaration.type_parameters))
        if primary := child_of_type(node, "parameter_list"):
            self._primary_constructor(primary, position)
        for base in parts(child_of_type(node, "base_list")):
            if base.type == "primary_constructor_base_type":
                self.base(position, first_part(base))
                self.visit(child_of_type(base, "argument_list"))
            elif base.type == "argument_list":
                self.visit(base)
            elif node.type != "enum_declaration":
                self.base(position, base)
        self.members(position, node.child_by_field_name("body"))
        self.leave(saved)
        return UNKNOWN

    on_struct_declaration = on_record_declaration = on_class_declaration
    on_interface_declaration = on_enum_declaration = on_class_declaration

    def _primary_constructor(self, parameters: Node, holder: int) -> None:
        """A class's parameters stay in scope in its body; a record's become properties."""
        constructor = self.add(Declaration(self.declarations[holder].name, "constructor", holder))
        mark, frame = len(self.undo), self.begin_function(parameters, constructor)
        self.visit(parameters)
        self.end_function(frame)
        self.declarations[holder].parameters = frame.declaration.parameters
        for each, value in zip(parts(parameters), frame.parameters, strict=False):
            if self.symbol(name := each.child_by_field_name("name")) is not None:
                declaration = self.declarations[self.adopt(name, "property", holder)]
                declaration.value, declaration.flags = value, ("exported", "promoted")
                self.unbind(mark)

    def on_enum_member_declaration(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        self.declare(name, "variant")
        self.inside(name, lambda: self._attributes(node))
        return self.inside(name, lambda: self.field(node, "value"))

    def on_delegate_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "type")
        saved = self.enter(position)
        declaration = self._header(node, position)
        declaration.name = with_arity(declaration.name, len(declaration.type_parameters))
        taken = [self.typed(each.child_by_field_name("type")) for each in parts(node.child_by_field_name("parameters"))]
        declaration.value = self.function_type(taken, self.typed(node.child_by_field_name("type")))
        self.leave(saved)
        return UNKNOWN

    def on_method_declaration(self, node: Node) -> Expr:
        name = node.child_by_field_name("name") or node.child_by_field_name("operator")
        position = self.declare(name or child_of_type(node, "this", "operator"), "method")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        declaration = self._header(node, position)
        declaration.value = self.typed(node.child_by_field_name("returns") or node.child_by_field_name("type"))
        if node.type == "constructor_declaration" and self.scope != FILE:
            declaration.name = self.declarations[self.scope].name
        elif node.type == "indexer_declaration":
            declaration.kind = "method"
        self.field(node, "parameters")
        if "receiver" in declaration.flags:
            self.register("extension", declaration.name, position)
        self.visit(child_of_type(node, "constructor_initializer"))
        for field in ("accessors", "value", "body"):
            self.field(node, field)
        self.end_function(frame)
        self.leave(saved)
        return UNKNOWN

    on_constructor_declaration = on_destructor_declaration = on_local_function_statement = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_indexer_declaration = on_method_declaration

    def on_constructor_initializer(self, node: Node) -> Expr:
        keyword = child_of_type(node, "base", "this") or node
        constructor = self.use(keyword, self.text(keyword), self.visit(keyword) if keyword != node else UNKNOWN)
        return self.call(constructor, parts(child_of_type(node, "argument_list")), e.New)

    def on_property_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "property")
        saved = self.enter(position)
        declaration = self.begin_function(node, position).declaration
        self._header(node, position).value = self.typed(node.child_by_field_name("type"))
        self.expecting(node.child_by_field_name("value"), declaration.value)
        self.field(node, "accessors")
        self.leave(saved)
        return UNKNOWN

    on_event_declaration = on_property_declaration

    def on_accessor_declaration(self, node: Node) -> Expr:
        mark = len(self.undo)
        if self.frame and not child_of_type(node, "get"):
            self.bind(b"value", self.frame.declaration.value)
        self.children(node)
        self.unbind(mark)
        return UNKNOWN

    def on_field_declaration(self, node: Node) -> Expr:
        if variables := child_of_type(node, "variable_declaration"):
            first = variables.named_children[-1].child_by_field_name("name")
            self.inside(first, lambda: self.on_variable_declaration(variables, self._modifiers(node)))
        return UNKNOWN

    on_event_field_declaration = on_field_declaration
