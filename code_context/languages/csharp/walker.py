"""C#'s declarations: namespaces, partial types and extensions."""

from typing import NamedTuple

from msgspec import structs
from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flag, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.csharp.expressions import CSharpExpressions
from code_context.languages.csharp.names import with_arity
from code_context.parsing.locals import Scope
from code_context.parsing.walker import child_of_type, first_part, parts

_FLAGS: dict[bytes, Flag] = {
    b"static": "static",
    b"const": "static",
    b"public": "exported",
    b"protected": "exported",
    b"partial": "partial",
}


class _ExtensionBlock(NamedTuple):
    receiver_type: Expr
    type_parameters: tuple[int, ...]


class CSharpWalker(CSharpExpressions):
    PUBLISHES = True

    extension: _ExtensionBlock | None = None
    # The primary constructor's parameters that have a member's name. Only initializers see them.
    hidden_parameters: Scope

    def walk(self, root: Node) -> None:
        self.hidden_parameters = {}
        self.member_names = {(each.parent.position, each.name) for each in self.definitions if each.parent}
        super().walk(root)

    def erased_macro(self, name: bytes) -> Expr:
        """A name in an `#else` branch that could not be parsed may mean any namesake."""
        return self.expression(e.MemberOr(UNKNOWN, self.expression(e.Loose(self.lookup(name, Space.ANY)))))

    def on_namespace_declaration(self, node: Node) -> Expr:
        outer, name = self.scope, node.child_by_field_name("name")
        self.scope = self.open_namespace(self.string(name) if name else "")
        self.use_namespace(name or node)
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
            self.use_namespace(target)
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
        made = self.construct(attribute, [each for each in given if not child_of_type(each, "=")])
        if use:
            use.kind = "decorator"
        for each in (each for each in given if child_of_type(each, "=")):
            self.member(made, first_part(each), kind="write")
            self.visit(each.children[-1])
        return UNKNOWN

    def _header(self, node: Node, position: int) -> Declaration:
        declaration = self.declarations[position]
        declaration.flag(*self._modifiers(node))
        for each in parts(child_of_type(node, "type_parameter_list")):
            self.attributes(each)
            if name := each.child_by_field_name("name"):
                self.type_parameter(position, name)
        for child in node.named_children:
            if child.type == "type_parameter_constraints_clause":
                name, *constraints = parts(child)
                bounds = [self.type(each.child_by_field_name("type")) for each in constraints]
                self.note_local(name)
                self.bound(name, [each for each in bounds if each])
            elif child.type == "explicit_interface_specifier":
                self.type(first_part(child))
                declaration.flag("unscoped")
        return declaration

    def _modifiers(self, node: Node) -> Flags:
        self.attributes(node)
        words = {self.text(child) for child in node.named_children if child.type == "modifier"}
        holder = self.declarations[self.scope].kind if self.scope != FILE else ""
        if holder == "interface" or child_of_type(node, "explicit_interface_specifier"):
            words.add(b"public")
        is_private = holder in ("class", "struct") and words.isdisjoint((b"public", b"protected", b"internal"))
        is_private = is_private or b"file" in words
        flags = tuple(flag for word, flag in _FLAGS.items() if word in words)
        return (*flags, "private") if is_private else flags

    def on_class_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "class")
        saved, outer = self.enter(position), self.hidden_parameters
        # It sees neither the variables of top-level statements nor the parameters of the type around it.
        for name in list(self.locals):
            self.put(self.locals, name, None)
        declaration = self._header(node, position)
        declaration.name = with_arity(declaration.name, len(declaration.type_parameters))
        if primary := child_of_type(node, "parameter_list"):
            self._primary_constructor(primary, position)
        if node.type != "enum_declaration":
            self._bases(child_of_type(node, "base_list"), position)
        self.hidden_parameters = {
            name: local for name, local in self.locals.items() if (position, self.spelling(name)) in self.member_names
        }
        for name in self.hidden_parameters:
            self.put(self.locals, name, None)
        self.members(position, node.child_by_field_name("body"))
        self.hidden_parameters = outer
        self.leave(saved)
        return UNKNOWN

    on_struct_declaration = on_record_declaration = on_class_declaration
    on_interface_declaration = on_enum_declaration = on_class_declaration

    def _primary_constructor(self, parameters: Node, holder: int) -> None:
        """A class's parameters stay in scope in its body; a record's become properties."""
        constructor = self.add(Declaration(self.declarations[holder].name, "constructor", holder))
        frame = self.begin_function(parameters, constructor)
        self.visit(parameters)
        self.end_function(frame)
        self.declarations[holder].parameters = frame.declaration.parameters
        written = [each for each in parts(parameters) if each.type == "parameter"]
        for each, value in zip(written, frame.parameters, strict=False):
            name = each.child_by_field_name("name")
            if name and self.symbol(name) is not None:
                position = self.adopt(name, "property", holder)
                self.declarations[position].value = value
                self.declarations[position].flags = ("exported", "promoted")
                self.bind_symbol(self.text(name), self.declared(position), is_type=False)

    def _bases(self, node: Node | None, position: int) -> None:
        spelled = None
        for base in parts(node):
            arguments = base if base.type == "argument_list" else child_of_type(base, "argument_list")
            if base.type != "argument_list":
                spelled = first_part(base) if arguments else base
                self.base(position, spelled)
            if arguments and spelled and (bases := self.declarations[position].bases):
                self.construct(self.use(spelled, b"base", bases[-1]), parts(arguments))

    def on_extension_declaration(self, node: Node) -> Expr:
        """Its members belong to the class around it, and each takes the block's receiver and type parameters."""
        position = self.declare(None, "function")
        saved = self.enter(position)
        type_parameters = self._header(node, position).type_parameters
        receiver = child_of_type(node, "receiver_parameter") or node
        self.attributes(receiver)
        self.extension = _ExtensionBlock(self.type(receiver.child_by_field_name("type")), type_parameters)
        self.bind_node(receiver.child_by_field_name("name"), self.derived(e.InstanceOf, self.extension.receiver_type))
        self.visit(child_of_type(node, "extension_body"))
        self.extension = None
        self.leave(saved)
        return UNKNOWN

    def _join_extension_block(self, position: int) -> None:
        """A static member extends the type itself."""
        declaration = self.declarations[position]
        if self.extension is None or "local" in declaration.flags:
            return
        extended = self.extension.receiver_type
        receiver = extended if "static" in declaration.flags else self.derived(e.InstanceOf, extended)
        declaration.flag("receiver")
        declaration.parameters = (self.parameter(receiver),)
        declaration.type_parameters = self.extension.type_parameters + declaration.type_parameters

    def _list_member(self, node: Node, position: int) -> None:
        declaration = self.declarations[position]
        if "receiver" in declaration.flags:
            self.register("extension", declaration.name, position)
        has_code = (each.child_by_field_name("body") for each in (node, *parts(node.child_by_field_name("accessors"))))
        if "partial" in declaration.flags and not any(has_code) and not node.child_by_field_name("value"):
            declaration.flag("bodiless")

    def on_enum_member_declaration(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        self.declare(name, "variant")
        self.inside(name, lambda: self.attributes(node))
        return self.inside(name, lambda: self.field(node, "value"))

    def on_delegate_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "type")
        saved = self.enter(position)
        declaration = self._header(node, position)
        declaration.name = with_arity(declaration.name, len(declaration.type_parameters))
        frame = self.begin_function(node, self.declare(None, "function"))
        self.field(node, "parameters")
        declaration.value = self.function_type(frame.parameters, self.typed(node.child_by_field_name("type")))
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
        elif name and node.type == "destructor_declaration":
            self.type_name(name)
        self._join_extension_block(position)
        self.field(node, "parameters")
        self._list_member(node, position)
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
        return self.construct(constructor, parts(child_of_type(node, "argument_list")))

    def on_property_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "property")
        saved = self.enter(position)
        declaration = self.begin_function(node, position).declaration
        self._header(node, position).value = self.typed(node.child_by_field_name("type"))
        self._join_extension_block(position)
        self._list_member(node, position)
        if (self.scope, "field") not in self.member_names:
            self.bind(b"field", declaration.value)
        self.field(node, "accessors")
        if child_of_type(node, "="):
            self._see_hidden_parameters()
        self.expecting(node.child_by_field_name("value"), declaration.value)
        self.leave(saved)
        return UNKNOWN

    on_event_declaration = on_property_declaration

    def _see_hidden_parameters(self) -> None:
        for name, local in self.hidden_parameters.items():
            self.put(self.locals, name, local)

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
            mark = len(self.undo)
            self._see_hidden_parameters()
            self.inside(first, lambda: self.on_variable_declaration(variables, self._modifiers(node)))
            self.unbind(mark)
        return UNKNOWN

    on_event_field_declaration = on_field_declaration
