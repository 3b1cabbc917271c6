"""Kotlin's declarations: packages, properties, companion objects and extensions."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.kotlin.expressions import KotlinExpressions
from code_context.languages.kotlin.names import TYPES, ImplicitReceiver, after, is_inserted
from code_context.parsing.locals import Scope
from code_context.parsing.walker import child_of_type, first_part, parts

_JVM_NAME = re.compile(rb'JvmName\(\s*(?:name\s*=\s*)?"(\w+)"')


class KotlinWalker(KotlinExpressions):
    PUBLISHES = True

    in_companion = False
    constructor_parameters: Scope  # Initializers see them, and functions do not.

    def walk(self, root: Node) -> None:
        self.constructor_parameters = {}
        super().walk(root)
        self._publish_for_java(root)

    def _publish_for_java(self, root: Node) -> None:
        """Java reaches top-level functions through a class that is named after the file."""
        if not any(each.kind == "function" and each.parent is None for each in self.definitions):
            return
        stem = self.path.rpartition("/")[2].partition(".")[0]
        annotations = b"".join(self.text(each) for each in root.named_children if each.type == "file_annotation")
        given = _JVM_NAME.search(annotations)
        name = self.spelling(given[1]) if given else f"{stem[:1].upper()}{stem[1:]}Kt"
        package = self.expression(e.Namespace(self.namespace))
        position = self.add(Declaration(name, "variable", FILE, ("unscoped",), package))
        self.register("published", self.path_of(position), position)

    def on_package_header(self, node: Node) -> Expr:
        self.namespace = ".".join(map(self.string, parts(first_part(node))))
        self.use_namespace(first_part(node) or node)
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

    # Modifiers

    def on_annotation(self, node: Node) -> Expr:
        if self._is_context(node):
            self._context_parameters(node)
            return UNKNOWN
        for each in parts(node):
            if spelled := each if each.type == "user_type" else child_of_type(each, "user_type"):
                annotation = self.derived(e.InstanceOf, self.mark(self.type(spelled), "decorator"))
                for argument in parts(child_of_type(each, "value_arguments")):
                    if child_of_type(argument, "="):
                        self.member(annotation, first_part(argument), Space.ANY, "write")
                    self.visit(argument)
        return UNKNOWN

    on_file_annotation = on_annotation

    def _is_context(self, annotation: Node) -> bool:
        """`context(log: Log)` is respelt as `@ontext<(log: Log)->_>`."""
        return self.source.startswith(b"context", annotation.start_byte)

    def _context_parameters(self, annotation: Node) -> None:
        """In a function type they are only types. Those of a declaration are in scope until it ends."""
        inner: Node | None = annotation
        for step in ("user_type", "type_arguments", "type_projection", "function_type", "function_type_parameters"):
            inner = child_of_type(inner, step)
        is_declared = annotation.parent is not None and annotation.parent.type != "type_modifiers"
        for each in parts(inner):
            if each.type == "parameter":
                self.take_apart(each, UNKNOWN)
            elif (receiver := self.typed(each)) and is_declared:
                self.receivers = [*self.receivers, ImplicitReceiver(receiver, is_this=False)]

    def _header(self, node: Node, position: int) -> Declaration:
        parameters = parts(child_of_type(node, "type_parameters"))
        for each in parameters:
            self.annotations(each)
            self.type_parameter(position, child_of_type(each, "identifier"))
        for each in [*parameters, *parts(child_of_type(node, "type_constraints"))]:
            if (name := child_of_type(each, "identifier")) and (bound := child_of_type(each, *TYPES)):
                self.note_local(name)
                self.bound(name, [self.type(bound)])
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
        return declaration

    # Types

    def on_class_declaration(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        position = self.declare(name, "class")
        saved, outer = self.enter(position), (self.in_companion, self.constructor_parameters)
        self.in_companion = False
        with self.receiving():
            self._header(node, position)
            body = child_of_type(node, "class_body", "enum_class_body")
            mark, primary = len(self.undo), child_of_type(node, "primary_constructor")
            if primary or not child_of_type(body, "secondary_constructor"):
                self._primary_constructor(primary, position)
            self._bases(node, position)
            self.constructor_parameters = self.bound_since(mark)
            self.unbind(mark)
            this = self.expression(e.SelfOf(position))
            self.receivers.append(ImplicitReceiver(this))
            self.members(position, body)
        self.in_companion, self.constructor_parameters = outer
        self.leave(saved)
        return this

    on_object_declaration = on_object_literal = on_class_declaration

    def _primary_constructor(self, node: Node | None, holder: int) -> None:
        position = self.add(Declaration("constructor", "constructor", holder))
        if node is None:
            return
        frame = self.begin_function(node, position)
        outer, self.scope = self.scope, holder
        self.annotations(node)
        self._parameters(child_of_type(node, "class_parameters"))
        self.scope = outer
        self.end_function(frame)
        self.declarations[holder].parameters = frame.declaration.parameters

    def _bases(self, node: Node, position: int) -> None:
        for specifier in parts(child_of_type(node, "delegation_specifiers")):
            if is_inserted(specifier):
                continue
            self.annotations(specifier)
            inner = specifier.named_children[-1]
            spelled, *rest = [inner] if inner.type in TYPES else parts(inner) or [inner]
            self.base(position, spelled)
            if inner.type == "constructor_invocation" and (bases := self.declarations[position].bases):
                self.invoke(self.use(spelled, b"super", bases[-1]), child_of_type(inner, "value_arguments"), None)
            else:
                for each in rest:
                    self.visit(each)

    def on_companion_object(self, node: Node) -> Expr:
        """Its members, inherited ones included, count as its class's."""
        self.annotations(node)
        if self.scope != FILE:
            self._bases(node, self.scope)
        if name := node.child_by_field_name("name"):
            self.add(Declaration(self.string(name), "field", self.scope, ("static",), self.declared(self.scope)))
        self.in_companion = True
        self.visit(child_of_type(node, "class_body"))
        self.in_companion = False
        return UNKNOWN

    def on_enum_entry(self, node: Node) -> Expr:
        """It has its enum's type, and is also the subclass that its body declares."""
        name = child_of_type(node, "identifier")
        position = self.declare(name, "variant")
        saved, enum = self.enter(position), self.declared(self.scope)
        self.annotations(node)
        self.declarations[position].value = self.derived(e.InstanceOf, enum)
        self.invoke(self.use(name or node, b"this", enum), child_of_type(node, "value_arguments"), None, e.New)
        self.members(position, child_of_type(node, "class_body"))
        self.leave(saved)
        return UNKNOWN

    def on_type_alias(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("type"), "type")
        saved = self.enter(position)
        declaration = self._header(node, position)
        declaration.value = self.type(child_of_type(node, *TYPES))
        self.leave(saved)
        return UNKNOWN

    # Functions

    def _receive(self, node: Node, position: int) -> None:
        """Make it an extension, if a type and a dot stand before its name."""
        dot = child_of_type(node, ".")
        if dot and (receiver := self.typed(dot.prev_named_sibling)):
            declaration = self.declarations[position]
            declaration.flag("receiver")
            declaration.parameters = (receiver,)
            self.register("extension", declaration.name, position)
            self.receivers.append(ImplicitReceiver(self.parameter(receiver), declaration.name.encode()))

    def on_function_declaration(self, node: Node) -> Expr:
        name = node.child_by_field_name("name") or child_of_type(node, "constructor")
        is_local = self.frame is not None or self.symbol(name) is None
        position = self.declare(name, "function") if is_local else self.adopt(name, "function", self.scope)
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        with self.receiving():
            declaration = self._header(node, position)
            self._receive(node, position)
            self._parameters(child_of_type(node, "function_value_parameters"))
            declaration.value = self.typed(after(node, ":", TYPES))
            if delegation := child_of_type(node, "constructor_delegation_call"):
                keyword = delegation.children[0]
                called = self.derived(e.SuperOf if keyword.type == "super" else e.TypeOf, self.this)
                self.invoke(self.use(keyword, self.text(keyword), called), delegation.named_children[-1], None, e.New)
            self.visit(child_of_type(node, "function_body", "block"))
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    on_secondary_constructor = on_anonymous_function = on_function_declaration

    def _parameters(self, node: Node | None) -> None:
        is_variadic, optional, declared = False, 0, UNKNOWN
        for each in parts(node):
            if each.type not in ("parameter", "class_parameter"):  # Its modifiers, or the default of the one before.
                is_variadic = each.type == "parameter_modifiers" and b"vararg" in self.text(each)
                self.expecting(each, declared)
                continue
            is_variadic |= b"vararg" in self.text(child_of_type(each, "modifiers") or each.children[0])
            name, declared = child_of_type(each, "identifier"), self.typed(child_of_type(each, *TYPES))
            self.expecting(default := after(each, "="), declared)
            if is_variadic or default or (each.next_sibling and each.next_sibling.type == "="):
                optional += 1
            value, is_variadic = self.parameter(declared, variadic=is_variadic), False
            self.label(name)
            if name and child_of_type(each, "val", "var"):
                self._constructor_property(each, name, value)
            else:
                self.annotations(each)
                self.bind_node(name, value)
        if self.frame:  # Named arguments and a trailing lambda can pass over any default.
            self.frame.declaration.required = len(self.frame.parameters) - optional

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
        for name, local in self.constructor_parameters.items():
            self.put(self.locals, name, local)

    # Properties

    def _constructor_property(self, node: Node, name: Node, value: Expr) -> None:
        position = self.adopt(name, "field", self.scope)
        declaration = self._header(node, position)
        declaration.value = value
        declaration.flag("promoted")
        self._call_it_a_property(declaration)
        self.bind_symbol(self.text(name), self.declared(position), is_type=False)

    def on_property_declaration(self, node: Node) -> Expr:
        variable = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        if self.frame or variable is None or variable.type != "variable_declaration":
            self.annotations(node)
            declared = self.typed(child_of_type(variable, *TYPES))
            self.take_apart(variable, self._initial_value(node, declared), declared)
            return UNKNOWN
        name = child_of_type(variable, "identifier")
        position = self.adopt(name, "field", self.scope)
        if name and self.symbol(name) is None:
            self.note_local(name)
        saved = self.enter(position)
        self.begin_function(node, self.declare(None, "function"))
        with self.receiving():
            declaration = self._header(node, position)
            self._receive(node, position)
            declaration.value = self._property_value(node, self.typed(child_of_type(variable, *TYPES)))
        self._call_it_a_property(declaration)
        self.leave(saved)
        return UNKNOWN

    def _property_value(self, node: Node, declared: Expr) -> Expr:
        mark = len(self.undo)
        self._see_constructor_parameters()
        initial = self._initial_value(node, declared)
        value = declared or initial
        self.unbind(mark)
        for accessor in (each for each in node.named_children if each.type in ("getter", "setter")):
            keyword = child_of_type(accessor, "get")
            is_backing_field = keyword is not None and self.text(keyword) != b"get"  # It is respelt as a getter.
            if is_backing_field:
                self._see_constructor_parameters()
            self.hoist(accessor)
            self.annotations(accessor)
            self.bind(b"field", value)
            self.bind_node(child_of_type(accessor, "identifier"), value)
            spelled = self.typed(child_of_type(accessor, *TYPES))
            body = child_of_type(accessor, "function_body")
            result = self.last_value(body) if body else UNKNOWN
            if is_backing_field:  # Its class sees the field's type, and others see the property's.
                value = self.either(value, spelled or result)
            elif keyword and not value:
                value = spelled or (result if child_of_type(body, "=") else UNKNOWN)
            self.unbind(mark)
        return value

    def _initial_value(self, node: Node, declared: Expr) -> Expr:
        if (delegate := child_of_type(node, "property_delegate")) is None:
            given = after(node, "=")
            return self.expecting(given, declared) if given and given.type in self.CONTEXTUAL else self.operand(given)
        value = self.last_value(delegate)
        # What any other delegate holds is its own affair.
        return self.derived(e.ElementOf, value) if self.head_name(value) == "Lazy" else UNKNOWN

    def _call_it_a_property(self, declaration: Declaration) -> None:
        """A `property` can be called, as one that holds a function is, unless a function has its name."""
        if declaration.name not in self.function_names:
            declaration.kind = "property"
