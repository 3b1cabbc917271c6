"""TypeScript: JavaScript with types, interfaces, enums and namespaces."""

from tree_sitter import Node

from code_context.facts import facts as f
from code_context.facts.facts import Declaration
from code_context.languages.javascript.walker import JavaScriptWalker
from code_context.parsing.walker import child_of_type, first_part, parts

_OPEN_TYPES = (b"any", b"unknown", b"object")
_EMPTY_TYPES = (b"never", b"void")


class TypeScriptWalker(JavaScriptWalker):
    WRAPPERS = (
        *JavaScriptWalker.WRAPPERS,
        *("type_annotation", "parenthesized_type", "readonly_type", "literal_type", "constraint", "default_type"),
        *("optional_type", "opting_type_annotation", "omitting_type_annotation", "adding_type_annotation"),
    )

    def on_predefined_type(self, node: Node) -> int:
        name = self.text(node)
        if name in _EMPTY_TYPES:
            return self.named(f.LITERAL, "null")
        return f.UNKNOWN if name in _OPEN_TYPES else self.builtin_type(node)

    def typed(self, node: Node | None) -> int:
        # An annotation that says `any` is still an annotation: it must outrank the initial value.
        return f.UNKNOWN if node is None else self.expression(f.INSTANCE, self.type(node))

    def key_alias(self, value: int) -> int:
        """Here the compiler binds a use to the property, which only happens to hold the definition."""
        return self.expression(f.MENTION, value)

    def on_non_null_expression(self, node: Node) -> int:
        """The grammar reads `a - b!` as `(a - b)!`."""
        operand = first_part(node)
        while operand and operand.type in ("binary_expression", "unary_expression"):
            self.field(operand, "left")
            operand = operand.named_children[-1]
        return self.visit(operand)

    def on_this_type(self, _node: Node) -> int:
        return self.this

    def on_nested_type_identifier(self, node: Node) -> int:
        return self.member(
            self._qualifier(node.child_by_field_name("module")), node.child_by_field_name("name"), f.TYPE
        )

    def _qualifier(self, node: Node | None) -> int:
        if node is None or node.type == "identifier":
            return self.type_name(node) if node else f.UNKNOWN
        return self.member(self._qualifier(first_part(node)), node.named_children[-1], f.TYPE)

    def on_nested_identifier(self, node: Node) -> int:
        return self.member(self.visit(first_part(node)), node.named_children[-1])

    def on_generic_type(self, node: Node) -> int:
        return self.apply(self.field(node, "name"), parts(node.child_by_field_name("type_arguments")))

    def on_instantiation_expression(self, node: Node) -> int:
        return self.apply(self.visit(first_part(node)), parts(node.child_by_field_name("type_arguments")))

    def on_array_type(self, node: Node) -> int:
        return self.generic("Array", self.last_value(node))

    def on_tuple_type(self, node: Node) -> int:
        return self.generic("tuple", *self.values(node))

    def on_union_type(self, node: Node) -> int:
        return self.either(*self.values(node))

    def on_intersection_type(self, node: Node) -> int:
        both = Declaration("", "interface", self.scope, f.LOCAL, bases=tuple(self.values(node)))
        return self.expression(f.DECLARED, self.add(both))

    def on_type_query(self, node: Node) -> int:
        return self.derived(f.EXACTLY, self.last_value(node))

    def on_lookup_type(self, node: Node) -> int:
        holder, *keys = parts(node)
        value = self.typed(holder)
        string = child_of_type(keys[0], "string") if keys else None
        if string and string.named_child_count == 1:
            return self.derived(f.EXACTLY, self.member(value, first_part(string), kind=f.TYPES))
        self.visit(keys[0] if keys else None)
        return self.derived(f.ELEMENT, value)

    def on_conditional_type(self, node: Node) -> int:
        mark = len(self.undo)
        results = self.values(node)[2:]
        self.unbind(mark)
        return self.either(*results)

    def on_infer_type(self, node: Node) -> int:
        name, *bounds = parts(node)
        self.type_parameter(self.declare(None, "type"), name).bases = tuple(map(self.type, bounds))
        return f.UNKNOWN

    def on_mapped_type_clause(self, node: Node) -> int:
        self.field(node, "type")
        self.type_parameter(self.declare(None, "type"), node.child_by_field_name("name"))
        return self.field(node, "alias")

    def on_type_predicate(self, node: Node) -> int:
        self.field(node, "type")
        return f.UNKNOWN

    def on_as_expression(self, node: Node) -> int:
        value, *types = parts(node)
        declared = self.typed(types[-1]) if types else f.UNKNOWN
        actual = self.expecting(value, declared)
        return actual if node.type == "satisfies_expression" else declared or actual

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, node: Node) -> int:
        declared = self.typed(first_part(node.named_children[0]))
        self.expecting(node.named_children[-1], declared)
        return declared

    def on_object_type(self, node: Node) -> int:
        position = self.declare(None, "interface")
        saved = self.enter(position)
        self.scope = position
        self.children(node)
        self.leave(saved)
        return self.expression(f.DECLARED, position)

    def on_index_signature(self, node: Node) -> int:
        mark = len(self.undo)
        self.visit(child_of_type(node, "mapped_type_clause") or node.child_by_field_name("index_type"))
        values = self.generic("Record", self.field(node, "type"))
        self.unbind(mark)
        if self.scope != f.FILE:
            # A mapped type has members that we cannot list.
            self.declarations[self.scope].bases += (f.UNKNOWN if child_of_type(node, "mapped_type_clause") else values,)
        return f.UNKNOWN

    def on_function_type(self, node: Node) -> int:
        return self.function(node, self.declare(None, "function"), self.this)

    on_constructor_type = on_function_type

    def on_call_signature(self, node: Node) -> int:
        signature = self.on_function_type(node)
        if self.scope != f.FILE:
            self.declarations[self.scope].bases += (signature,)
        return f.UNKNOWN

    on_construct_signature = on_call_signature

    def _type_parameters(self, node: Node, position: int) -> None:
        parameters = parts(node.child_by_field_name("type_parameters"))
        declared = [self.type_parameter(position, each.child_by_field_name("name")) for each in parameters]
        for each, declaration in zip(parameters, declared, strict=True):
            bound, default = self.field(each, "constraint"), self.field(each, "value")
            declaration.bases = (bound,) if bound else ()
            declaration.value = default

    def signature(self, node: Node, position: int) -> None:
        self._type_parameters(node, position)
        if single := node.child_by_field_name("parameter"):
            self.pattern(single, self.parameter(f.UNKNOWN), is_var=True)
        for each in parts(node.child_by_field_name("parameters")):
            self._parameter(each)
        result = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        self.declarations[position].value = self.typed(result)

    def _parameter(self, node: Node) -> None:
        name = node.child_by_field_name("pattern")
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator)
        declared = self.typed(node.child_by_field_name("type"))
        if name is None or name.type == "this":
            self.this = declared or self.this
            return
        default = self.expecting(node.child_by_field_name("value"), declared)
        if name.type == "rest_pattern":
            value = self.parameter(self.derived(f.ELEMENT, declared), variadic=True)
        else:
            value = self.parameter(declared or default, bool(default) or node.type == "optional_parameter")
        if (position := self.symbol(name)) is None:
            self.pattern(name, value, is_var=True)
        else:  # A parameter property.
            self.widen(self.declarations[position], value, is_typed=True)
            self.declarations[position].flags &= ~f.ASSIGNED
            self.bind_node(name, value)

    def on_required_parameter(self, node: Node) -> int:
        """A tuple type's named member."""
        return self.field(node, "type")

    on_optional_parameter = on_required_parameter

    def heritage(self, node: Node, position: int) -> None:
        self._type_parameters(node, position)
        for clause in parts(child_of_type(node, "class_heritage")):
            if clause.type == "extends_clause":
                base = self.mark(self.field(clause, "value"), f.INHERITS)
                if arguments := clause.child_by_field_name("type_arguments"):
                    base = self.apply(base, parts(arguments))
                self.declarations[position].bases += (base,)
            else:
                for base_node in parts(clause):
                    self.base(position, base_node)

    def on_interface_declaration(self, node: Node) -> int:
        position = self.declare(node.child_by_field_name("name"), "interface")
        saved = self.enter(position)
        self._type_parameters(node, position)
        for base in parts(child_of_type(node, "extends_type_clause")):
            self.base(position, base)
        self.members(position, node.child_by_field_name("body"))
        self.leave(saved)
        return f.UNKNOWN

    def on_type_alias_declaration(self, node: Node) -> int:
        position = self.declare(node.child_by_field_name("name"), "type")
        saved = self.enter(position)
        self._type_parameters(node, position)
        self.declarations[position].value = self.expression(f.INSTANCE, self.field(node, "value"))
        self.leave(saved)
        return f.UNKNOWN

    def on_enum_declaration(self, node: Node) -> int:
        position = self.declare(node.child_by_field_name("name"), "enum")
        saved = self.enter(position)
        for member in parts(node.child_by_field_name("body")):
            name = member.child_by_field_name("name") or member
            self.field(member, "value")
            self.bind_recorded(self.text(name), self.expression(f.DECLARED, self.adopt(name, "variant", position)))
        self.leave(saved)
        return f.UNKNOWN

    def on_internal_module(self, node: Node) -> int:
        position = self.declare(node.child_by_field_name("name"), "namespace")
        saved, was_module = self.enter(position), self.is_module
        self.scope = position
        if body := node.child_by_field_name("body"):
            self.children(body)
        self.leave(saved)
        self.is_module = was_module
        return f.UNKNOWN

    on_module = on_internal_module

    def on_import_alias(self, node: Node) -> int:
        name, *original = parts(node)
        self.import_pattern(name, self.visit(original[0]) if original else f.UNKNOWN)
        return f.UNKNOWN
