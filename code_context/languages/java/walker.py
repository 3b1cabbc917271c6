"""Java's declarations: packages, modules, types, functions and variables."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.java.expressions import JavaExpressions
from code_context.parsing.walker import child_of_type, first_part, parts

_SPELT_FLAGS: Flags = ("static", "private")
_NAMES = ("scoped_identifier", "identifier")


class JavaWalker(JavaExpressions):
    PUBLISHES = True

    def on_package_declaration(self, node: Node) -> Expr:
        *annotations, name = parts(node) or [node]
        self.namespace = self.string(name)
        self.use_namespace(name)
        for each in annotations:
            self.visit(each)
        return UNKNOWN

    def on_import_declaration(self, node: Node) -> Expr:
        path = child_of_type(node, *_NAMES)
        if path is None:
            return UNKNOWN
        if self.source[node.start_byte : path.start_byte].split() == [b"import", b"module"]:
            self.import_all(self.expression(e.Imported(self.string(path))))
            return UNKNOWN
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

    def on_module_declaration(self, node: Node) -> Expr:
        module = self.string(node.child_by_field_name("name") or node)
        for directive in parts(node.child_by_field_name("body")):
            names = [each for each in parts(directive) if each.type in _NAMES]
            if directive.type in ("uses_module_directive", "provides_module_directive"):
                for each in names:
                    self.type(each)
            elif names and directive.type == "exports_module_directive":
                self._export(module, e.Namespace(self.string(names[0])))
            elif names and any(self.text(each) == b"transitive" for each in parts(directive)):
                self._export(module, e.Imported(self.string(names[0])))
        return UNKNOWN

    def _export(self, module: str, exported: e.Namespace | e.Imported) -> None:
        self.register("exported", module, self.import_all(self.expression(exported), ("unscoped",)))

    # Types

    def _header(self, node: Node, position: int) -> None:
        self.declarations[position].flag(*self._modifiers(node))
        parameters = parts(node.child_by_field_name("type_parameters"))
        declared = [self.type_parameter(position, child_of_type(each, "type_identifier")) for each in parameters]
        for each, declaration in zip(parameters, declared, strict=True):
            self._annotations(each)
            declaration.bases = tuple(self.values(child_of_type(each, "type_bound")))

    def _annotations(self, node: Node) -> None:
        """Those that stand outside any list of modifiers."""
        for each in node.named_children:
            if each.type in ("annotation", "marker_annotation"):
                self.visit(each)

    def _modifiers(self, node: Node) -> Flags:
        modifiers = child_of_type(node, "modifiers")
        self.visit(modifiers)
        words = {child.type for child in modifiers.children} if modifiers else set()
        if self.scope == FILE and node.type in ("method_declaration", "local_variable_declaration"):
            return ("private",)  # A member of a compact source file, whose class has no name.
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
        if components := node.child_by_field_name("parameters"):
            self._components(components, position)
            if not child_of_type(node.child_by_field_name("body"), "compact_constructor_declaration"):
                self._make_canonical(self.add(Declaration(self.declarations[position].name, "constructor", position)))
        self._body(position, node.child_by_field_name("body"))
        self.leave(saved)
        return UNKNOWN

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def _components(self, components: Node, record: int) -> None:
        for component in parts(components):
            name, value = self._name_and_value(component)
            if component.type == "spread_parameter":
                value = self.container("array", value)
                self.declarations[record].flag("variadic")
            declaration = self.declarations[self.adopt(name, "field", record)]
            declaration.kind, declaration.value = "property", value  # It is both a field and a method.
            self.declarations[record].parameters += (value,)

    def _make_canonical(self, position: int) -> None:
        """Give a record's constructor the record's components for parameters."""
        constructor = self.declarations[position]
        if constructor.parent == FILE:
            return
        record = self.declarations[constructor.parent]
        constructor.parameters, constructor.required = record.parameters, len(record.parameters)
        if "variadic" in record.flags:
            constructor.flag("variadic")
            constructor.parameters = (*record.parameters[:-1], self.derived(e.ElementOf, record.parameters[-1]))
            constructor.required -= 1

    def _body(self, position: int, body: Node | None) -> None:
        """The fields of a class inside a function hide that function's variables."""
        for member in parts(body) if self.locals else ():
            for declarator in member.children_by_field_name("declarator"):
                self.put(self.locals, self.text(declarator.child_by_field_name("name") or declarator), None)
        self.members(position, body)

    def on_enum_constant(self, node: Node) -> Expr:
        """It has its enum's type, and is also the subclass that its body declares."""
        position = self.declare(node.child_by_field_name("name"), "variant")
        saved, enum = self.enter(position), self.declared(self.scope)
        self._modifiers(node)
        self.declarations[position].value = self.derived(e.InstanceOf, enum)
        constructor = self.use(node.child_by_field_name("name") or node, b"this", enum)
        self.call(constructor, parts(node.child_by_field_name("arguments")), e.New)
        self._body(position, node.child_by_field_name("body"))
        self.leave(saved)
        return UNKNOWN

    def on_object_creation_expression(self, node: Node) -> Expr:
        self._annotations(node)
        self.field(node, "type_arguments")
        spelled = node.child_by_field_name("type")
        outer = UNKNOWN if node.children[0].type == "new" else self.visit(node.children[0])
        if node.children[0].type != "new" and spelled and spelled.type == "type_identifier":
            created = self.member(outer, spelled, Space.TYPE)
        else:
            created = self.visit(spelled)
        value = self.call(created, parts(node.child_by_field_name("arguments")), e.New)
        if (body := child_of_type(node, "class_body")) is None:
            return value
        position = self.declare(None, "class")
        self.declarations[position].bases = (created,)
        saved = self.enter(position)
        self._body(position, body)
        self.leave(saved)
        return self.derived(e.InstanceOf, self.declared(position))

    # Functions and variables

    def on_method_declaration(self, node: Node) -> Expr:
        position = self.adopt(node.child_by_field_name("name"), "method", self.scope)
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self._header(node, position)
        self._annotations(node)
        frame.declaration.value = self.derived(e.InstanceOf, self.arrays(self.field(node, "type"), node))
        self.field(node, "parameters")
        self.visit(child_of_type(node, "throws"))
        self.field(node, "value")
        self.field(node, "body")
        self.end_function(frame)
        if node.type == "compact_constructor_declaration":
            self._make_canonical(position)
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

    def _name_and_value(self, parameter: Node) -> tuple[Node | None, Expr]:
        """The value of a variadic parameter is that of one argument."""
        if declarator := child_of_type(parameter, "variable_declarator"):
            before = [self.visit(each) for each in parts(parameter) if each != declarator]
            return first_part(declarator), self.derived(e.InstanceOf, next(filter(None, before), UNKNOWN))
        self.visit(child_of_type(parameter, "modifiers"))
        spelled = self.arrays(self.field(parameter, "type"), parameter)
        return parameter.child_by_field_name("name"), self.derived(e.InstanceOf, spelled)

    def on_formal_parameter(self, node: Node) -> Expr:
        name, value = self._name_and_value(node)
        self.bind_node(name, self.parameter(value, variadic=node.type == "spread_parameter"))
        return UNKNOWN

    on_spread_parameter = on_formal_parameter

    def on_catch_formal_parameter(self, node: Node) -> Expr:
        self.visit(child_of_type(node, "modifiers"))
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
            declared = self.derived(e.InstanceOf, self.arrays(declared_type, declarator))
            value = self.expecting(declarator.child_by_field_name("value"), declared)
            if name and node.type == "field_declaration" and self.symbol(name) is None:
                self.note_local(name)
                self.declarations[self.adopt(name, "field", self.scope)].value = declared
            else:
                self.variable(name, declared or value, flags)
        self.owner = outer
        return UNKNOWN

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_resource(self, node: Node) -> Expr:
        return self.on_field_declaration(node) if node.child_by_field_name("type") else self.children(node)
