"""PHP's declarations: classes, traits, properties with their hooks, and functions."""

from collections.abc import Container
from functools import partial

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import Declaration, Flag, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.php.expressions import PhpExpressions
from code_context.languages.php.names import CLASS_NAMES
from code_context.parsing.walker import child_of_type, first_part, parts


class PhpWalker(PhpExpressions):
    def walk(self, root: Node) -> None:
        self.fields: dict[tuple[int, bytes], Declaration] = {}
        methods = (each for each in self.definitions if each.kind == "method")
        self.method_names = {(each.parent.position, each.name) for each in methods if each.parent}
        super().walk(root)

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
        body = node.child_by_field_name("body")
        traits = [each for each in parts(body) if each.type == "use_declaration"]
        for clause in (*traits, child_of_type(node, "base_clause"), child_of_type(node, "class_interface_clause")):
            for base in (each for each in parts(clause) if each.type in CLASS_NAMES):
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
            if clause.type == "use_instead_of_clause":
                self._prefer(named, parts(clause)[1:])
            if clause.type == "use_as_clause" and alias.type == "name":
                self.alias(self.head_name(named), self.string(alias))
                self.add(Declaration(self.string(alias), "import", self.scope, value=named))
        return UNKNOWN

    def _prefer(self, method: Expr, others: list[Node]) -> None:
        """`A::method insteadof B`."""
        if (self.scope, name := self.head_name(method)) not in self.method_names:
            self.add(Declaration(name, "import", self.scope, value=method))
        for each in others:
            self.type(each)

    def on_const_declaration(self, node: Node) -> Expr:
        flags = self._flags(node)
        self.field(node, "type")
        for element in (each for each in parts(node) if each.type == "const_element"):
            name = first_part(element)
            self.variable(name, self.inside(name, partial(self.visit, element.named_children[-1])), flags)
        return UNKNOWN

    def on_enum_case(self, node: Node) -> Expr:
        self.declare(node.child_by_field_name("name"), "variant")
        self.field(node, "attributes")
        return self.field(node, "value")

    def _field(self, holder: int, variable: Node) -> Declaration:
        """The property that a class declares under this name, or that an assignment gives it."""
        name = first_part(variable) or variable
        if (key := (holder, self.text(name))) not in self.fields or self.symbol(name) is not None:
            self.fields[key] = self.declarations[self.adopt(name, "field", holder)]
            if self.symbol(name) is None:
                self.fields[key].flag("assigned")
        return self.fields[key]

    def assign_property(self, name: Node, value: Expr) -> None:
        if self.this_type is not None:
            self.widen(self._field(self.this_type, name), value)

    def on_property_declaration(self, node: Node) -> Expr:
        documented = next(iter(self.documented(node).values()), UNKNOWN)
        flags, declared = self._flags(node), self.refined(node.child_by_field_name("type"), documented)
        for element in parts(node):
            if element.type == "property_element" and (name := element.child_by_field_name("name")):
                field, default = self._field(self.scope, name), self.field(element, "default_value")
                field.flag(*flags)
                if declared or default:
                    self.widen(field, declared or default, is_typed=bool(declared))
                self._hooks(child_of_type(node, "property_hook_list"), name, declared)
        return UNKNOWN

    def _hooks(self, hooks: Node | None, variable: Node, declared: Expr) -> None:
        """Each is a function of its own. One that sets takes `$value`, unless it names another parameter."""
        for hook in parts(hooks):
            saved = self.enter(self.declare(first_part(variable), "field"))
            self.begin_function(hook, self.declare(None, "function"))
            self._forget_variables()
            self.field(hook, "attributes")
            self.bind(b"$value", self.inferred(declared))
            for each in parts(hook.child_by_field_name("parameters")):
                self._parameter(each, {})
            self.field(hook, "body")
            self.leave(saved)

    def _forget_variables(self, kept: Container[bytes] = ()) -> None:
        """A function sees none of the variables around it, but for those that a closure asks for."""
        for name in [name for name in self.locals if name.startswith(b"$") and name not in kept]:
            self.put(self.locals, name, None)

    def _capture(self, clause: Node | None) -> set[bytes]:
        self.visit(clause)
        return {self.text(child_of_type(each, "variable_name") or each) for each in parts(clause)}

    def on_function_definition(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        is_method = node.type == "method_declaration"
        position = self.adopt(name, "method", self.scope) if is_method else self.declare(name, "function")
        captured = self._capture(child_of_type(node, "anonymous_function_use_clause"))
        saved, documented = self.enter(position), self.documented(node) if name else {}
        if node.type != "arrow_function":
            self._forget_variables(captured)
        frame = self.begin_function(node, position)
        frame.declaration.flag(*self._flags(node))
        for each in parts(node.child_by_field_name("parameters")):
            self._parameter(each, documented)
        frame.declaration.value = self.refined(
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
        declared = self.refined(node.child_by_field_name("type"), documented.get(self.string(name), UNKNOWN))
        self.field(node, "default_value")
        is_optional = node.child_by_field_name("default_value") is not None
        value = self.parameter(declared, is_optional, node.type == "variadic_parameter")
        variable = child_of_type(name, "variable_name") or name
        self.label(first_part(variable))
        if node.type != "property_promotion_parameter":
            self.hold(variable, value)
            return
        field = self._field(self.scope, variable)
        field.unflag("assigned")
        field.flag(*flags, "promoted")
        self.widen(field, declared, is_typed=bool(declared))
        self._hooks(child_of_type(node, "property_hook_list"), variable, declared)
        self.hold(variable, value)
