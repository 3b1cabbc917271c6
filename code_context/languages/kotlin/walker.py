"""Kotlin's declarations: packages, properties, companion objects and extensions."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.kinds import Kind
from code_context.languages.kotlin.expressions import TYPES, KotlinExpressions, after
from code_context.parsing.walker import child_of_type, first_part, parts


class KotlinWalker(KotlinExpressions):
    PUBLISHES = True

    in_companion = False

    def on_package_header(self, node: Node) -> Expr:
        self.namespace = ".".join(map(self.string, parts(first_part(node))))
        return UNKNOWN

    def on_import(self, node: Node) -> Expr:
        path, *alias = parts(node) or [node]
        imported = self.expression(e.Namespace(""))
        for name in parts(path):
            if self.text(name) != b"Companion":
                imported = self.member(imported, name, Space.ANY, "import")
        self.note_import(node, self.string(path), imported)
        if child_of_type(node, "*"):
            self.import_all(imported)
        else:
            local = self.string(alias[0]) if alias else self.head_name(imported)
            self.alias(self.head_name(imported), local)
            self.import_as(local.encode(), imported)
        return UNKNOWN

    def on_annotation(self, node: Node) -> Expr:
        for each in parts(node):
            if spelled := each if each.type == "user_type" else child_of_type(each, "user_type"):
                annotation = self.mark(self.type(spelled), "decorator")
                self.arguments(annotation, child_of_type(each, "value_arguments"))
        return UNKNOWN

    on_file_annotation = on_annotation

    def _header(self, node: Node, position: int) -> Declaration:
        modifiers = child_of_type(node, "modifiers")
        self.visit(modifiers)
        words = {self.text(each) for each in parts(modifiers)}
        declaration = self.declarations[position]
        if self.in_companion:
            declaration.flag("static")
        if b"private" in words:
            declaration.flag("private")
        elif b"internal" not in words:
            declaration.flag("exported")
        parameters = parts(child_of_type(node, "type_parameters"))
        for each in parameters:
            self.type_parameter(position, child_of_type(each, "identifier"))
        for each in [*parameters, *parts(child_of_type(node, "type_constraints"))]:
            if (name := child_of_type(each, "identifier")) and (bound := child_of_type(each, *TYPES)):
                self.bound(name, [self.type(bound)])
        return declaration

    # Types

    def on_class_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "class")
        saved = self.enter(position)
        outer, self.in_companion = self.in_companion, False
        self._header(node, position)
        body = child_of_type(node, "class_body", "enum_class_body")
        mark, primary = len(self.undo), child_of_type(node, "primary_constructor")
        if primary or not child_of_type(body, "secondary_constructor"):
            self._primary_constructor(primary or node, position)
        self._bases(node, position)
        # Initializers see the constructor's parameters, and functions do not.
        self.constructor_parameters.append(self.bound_since(mark))
        self.unbind(mark)
        receivers = self.receivers
        self.receivers = [*receivers, self.expression(e.SelfOf(position))] if receivers else []
        self.members(position, body)
        self.constructor_parameters.pop()
        self.in_companion, self.receivers = outer, receivers
        self.leave(saved)
        return self.expression(e.SelfOf(position))

    on_object_declaration = on_object_literal = on_class_declaration

    def _primary_constructor(self, node: Node, holder: int) -> None:
        frame = self.begin_function(node, self.add(Declaration("constructor", "constructor", holder)))
        outer, self.scope = self.scope, holder
        self.parameters(child_of_type(node, "class_parameters"))
        self.scope = outer
        self.end_function(frame)
        self.declarations[holder].parameters = frame.declaration.parameters

    def constructor_property(self, node: Node, name: Node, value: Expr) -> None:
        position = self.adopt(name, "field", self.scope)
        self._header(node, position).value = value
        self._call_it_a_property(position)
        self.bind_symbol(self.text(name), self.declared(position), is_type=False)

    def _bases(self, node: Node, position: int) -> None:
        for specifier in parts(child_of_type(node, "delegation_specifiers")):
            inner = specifier.named_children[-1]
            spelled, *rest = [inner] if inner.type in TYPES else parts(inner)
            self.base(position, spelled)
            if inner.type == "constructor_invocation" and (bases := self.declarations[position].bases):
                self.invoke(self.use(spelled, b"super", bases[-1]), child_of_type(inner, "value_arguments"), None)
            else:
                for each in rest:
                    self.visit(each)

    def on_companion_object(self, node: Node) -> Expr:
        """Its members count as its class's."""
        self.visit(child_of_type(node, "modifiers"))
        self._bases(node, self.declare(None, "class"))
        self.in_companion = True
        self.visit(child_of_type(node, "class_body"))
        self.in_companion = False
        return UNKNOWN

    def on_enum_entry(self, node: Node) -> Expr:
        position = self.declare(child_of_type(node, "identifier"), "variant")
        saved = self.enter(position)
        self.visit(child_of_type(node, "modifiers"))
        self.arguments(self.declared(self.scope), child_of_type(node, "value_arguments"))
        self.members(position, child_of_type(node, "class_body"))
        self.leave(saved)
        return UNKNOWN

    def on_type_alias(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("type"), "type")
        saved = self.enter(position)
        self._header(node, position).value = self.type(child_of_type(node, *TYPES))
        self.leave(saved)
        return UNKNOWN

    # Functions and properties

    def _begin_member(self, name: Node | None, kind: Kind) -> int:
        is_local = self.frame is not None or self.symbol(name) is None
        return self.declare(name, kind) if is_local else self.adopt(name, kind, self.scope)

    def _receive(self, node: Node, position: int) -> None:
        """Make it an extension, if a type and a dot stand before its name."""
        dot = child_of_type(node, ".")
        if dot and (receiver := self.typed(dot.prev_named_sibling)):
            declaration = self.declarations[position]
            declaration.flag("receiver")
            declaration.parameters = (receiver,)
            self.register("extension", declaration.name, position)
            self.receivers = [*self.receivers, self.parameter(receiver)]

    def on_function_declaration(self, node: Node) -> Expr:
        position = self._begin_member(
            node.child_by_field_name("name") or child_of_type(node, "constructor"), "function"
        )
        saved, receivers = self.enter(position), self.receivers
        frame = self.begin_function(node, position)
        declaration = self._header(node, position)
        self._receive(node, position)
        self.parameters(child_of_type(node, "function_value_parameters"))
        declaration.value = self.typed(after(node, ":", TYPES))
        if delegation := child_of_type(node, "constructor_delegation_call"):
            keyword = delegation.children[0]
            called = self.derived(e.SuperOf if keyword.type == "super" else e.TypeOf, self.this)
            self.invoke(self.use(keyword, self.text(keyword), called), delegation.named_children[-1], None, e.New)
        self.visit(child_of_type(node, "function_body", "block"))
        self.end_function(frame)
        self.receivers = receivers
        self.leave(saved)
        return self.declared(position)

    on_secondary_constructor = on_anonymous_function = on_function_declaration

    def on_function_body(self, node: Node) -> Expr:
        value = self.expecting(first_part(node), self.frame.declaration.value if self.frame else UNKNOWN)
        return self.returns(value) if child_of_type(node, "=") else UNKNOWN

    def on_anonymous_initializer(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved = self.enter(position)
        self.begin_function(node, position)
        self._see_constructor_parameters()
        self.children(node)
        self.leave(saved)
        return UNKNOWN

    def _see_constructor_parameters(self) -> None:
        for name, local in self.constructor_parameters[-1].items():
            self.put(self.locals, name, local)

    def on_property_declaration(self, node: Node) -> Expr:
        variable = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        if self.frame or variable is None or variable.type != "variable_declaration":
            self.visit(child_of_type(node, "modifiers"))
            declared = self.typed(child_of_type(variable, *TYPES))
            self.take_apart(variable, self._initial_value(node, declared), declared)
            return UNKNOWN
        position = self.adopt(child_of_type(variable, "identifier"), "field", self.scope)
        saved, receivers = self.enter(position), self.receivers
        frame = self.begin_function(node, self.declare(None, "function"))
        declaration = self._header(node, position)
        self._receive(node, position)
        mark, declared = len(self.undo), self.typed(child_of_type(variable, *TYPES))
        self._see_constructor_parameters()
        initial = self._initial_value(node, declared)
        self.unbind(mark)
        for accessor in (each for each in node.named_children if each.type in ("getter", "setter")):
            self.hoist(accessor)
            self.bind(b"field", declared or initial)
            self.bind_node(child_of_type(accessor, "identifier"), declared or initial)
            self.visit(child_of_type(accessor, "function_body"))
        declaration.value = declared or initial or self.any_of(frame.returned[:1])
        self._call_it_a_property(position)
        self.receivers = receivers
        self.leave(saved)
        return UNKNOWN

    def _initial_value(self, node: Node, declared: Expr) -> Expr:
        if (delegate := child_of_type(node, "property_delegate")) is None:
            return self.expecting(after(node, "="), declared)
        value = self.last_value(delegate)
        # What any other delegate holds is its own affair.
        return (
            self.derived(e.ElementOf, value) if self.text(delegate.named_children[-1]).startswith(b"lazy") else UNKNOWN
        )

    def _call_it_a_property(self, position: int) -> None:
        """A `property` can be called, as one that holds a function is, unless a function has its name."""
        declaration = self.declarations[position]
        if declaration.value and declaration.name not in self.function_names:
            declaration.kind = "property"

    def walk(self, root: Node) -> None:
        self.receivers, self.constructor_parameters = [], [{}]
        self.function_names = {each.name for each in self.declarations if each.kind in ("function", "method")}
        super().walk(root)
