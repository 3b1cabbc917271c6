"""TypeScript: JavaScript with types, interfaces, enums and namespaces."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.javascript.walker import JavaScriptWalker
from code_context.parsing.locals import Local
from code_context.parsing.walker import child_of_type, first_part, parts

_OPEN_TYPES = (b"any", b"unknown", b"object")
_EMPTY_TYPES = (b"never", b"void")
_NAMING_MEMBERS = (b"Pick", b"Omit")
_OPERATIONS = ("binary_expression", "unary_expression", "await_expression")
_IMPORT_TYPE = re.compile(rb"""import\s*\(\s*["']([^"']*)""")


class TypeScriptWalker(JavaScriptWalker):
    WRAPPERS = (
        *JavaScriptWalker.WRAPPERS,
        *("type_annotation", "parenthesized_type", "readonly_type", "constraint", "default_type"),
        *("optional_type", "opting_type_annotation", "omitting_type_annotation", "adding_type_annotation"),
    )

    _inferred: Sequence[int] = ()  # The type parameters that the pattern being walked declares with `infer`.

    def on_predefined_type(self, node: Node) -> Expr:
        name = self.text(node)
        if name in _EMPTY_TYPES:
            return self.null
        return UNKNOWN if name in _OPEN_TYPES else self.builtin_type(node)

    def typed(self, node: Node | None) -> Expr:
        # An annotation that says `any` is still an annotation: it must outrank the initial value.
        return UNKNOWN if node is None else self.expression(e.InstanceOf(self.type(node)))

    def key_alias(self, value: Expr) -> Expr:
        """Here the compiler binds a use to the property, which only happens to hold the definition."""
        return self.expression(e.Doubtful(value))

    def on_non_null_expression(self, node: Node) -> Expr:
        """The grammar reads `a - b!` as `(a - b)!`."""
        operand = first_part(node)
        while operand and operand.type in ("binary_expression", "unary_expression"):
            self.field(operand, "left")
            operand = operand.named_children[-1]
        return self.visit(operand)

    def on_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function")
        if function and function.type in _OPERATIONS:
            return self._misread_call(node, function)
        if function and function.type == "call_expression" and not self.text(function.children[-1]):
            # A tagged template with type arguments, which was respelt as tag<T>()`text`.
            result = self.visit(function)
            self.field(node, "arguments")
            return result
        return super().on_call_expression(node)

    def _misread_call(self, node: Node, operation: Node) -> Expr:
        """The grammar reads `await f<T>()` as `(await f)<T>()`, and `a + f<T>()` likewise."""
        expected, function = self.take_expected(), operation
        while function.type in _OPERATIONS:
            self.field(function, "left")
            function = function.named_children[-1]
        self.expected = expected
        result = self.call_of(node, function)
        if operation.type != "await_expression":
            return UNKNOWN
        # In `await f<T>().then(g)`, it is the end of the chain that is awaited.
        goes_on = node.parent is not None and node.parent.type == "member_expression"
        return self.inferred(result) if goes_on else self.derived(e.Awaited, result)

    def on_identifier(self, node: Node) -> Expr:
        return self._import_type(node) or self.name(node)

    def _import_type(self, node: Node) -> Expr:
        """`import("m")` in a type, if it was respelt as this name."""
        found = _IMPORT_TYPE.match(self.source, node.start_byte)
        if found is None:
            return UNKNOWN
        specifier = self.spelling(found[1])
        return self.note_import(node, specifier, self.expression(e.Imported(specifier)))

    def on_this_type(self, _node: Node) -> Expr:
        return self.this

    def on_nested_type_identifier(self, node: Node) -> Expr:
        return self.member(
            self._qualifier(node.child_by_field_name("module")), node.child_by_field_name("name"), Space.TYPE
        )

    def _qualifier(self, node: Node | None) -> Expr:
        if node is None or node.type == "identifier":
            return (self._import_type(node) or self.type_name(node)) if node else UNKNOWN
        return self.member(self._qualifier(first_part(node)), node.named_children[-1], Space.TYPE)

    def on_nested_identifier(self, node: Node) -> Expr:
        return self.member(self.visit(first_part(node)), node.named_children[-1])

    def on_generic_type(self, node: Node) -> Expr:
        arguments = parts(node.child_by_field_name("type_arguments"))
        applied = self.apply(self.field(node, "name"), arguments)
        row = self.rows[applied]
        if len(arguments) == 2 and isinstance(row, e.Applied) and self.text(node.children[0]) in _NAMING_MEMBERS:
            self._name_members(self.expression(e.InstanceOf(row.arguments[0])), arguments[1])
        return applied

    def _name_members(self, holder: Expr, keys: Node) -> None:
        """The strings of `Pick<Cart, "total" | "size">`."""
        waiting, generic = [keys], self.last_use
        for each in waiting:  # It grows.
            if each.type in ("union_type", "literal_type"):
                waiting += parts(each)
            elif each.type == "string" and each.named_child_count == 1:
                self.member(holder, first_part(each), kind="type")
        self.last_use = generic  # It may yet be marked as a base.

    def on_instantiation_expression(self, node: Node) -> Expr:
        return self.apply(self.visit(first_part(node)), parts(node.child_by_field_name("type_arguments")))

    def on_array_type(self, node: Node) -> Expr:
        return self.generic("Array", self.last_value(node))

    def on_tuple_type(self, node: Node) -> Expr:
        return self.generic("tuple", *self.values(node))

    def on_union_type(self, node: Node) -> Expr:
        return self.either(*self.values(node))

    def on_intersection_type(self, node: Node) -> Expr:
        both = Declaration("", "interface", self.scope, ("local",), bases=tuple(self.values(node)))
        return self.declared(self.add(both))

    def on_type_query(self, node: Node) -> Expr:
        return self.derived(e.Exactly, self.last_value(node))

    def on_lookup_type(self, node: Node) -> Expr:
        holder, *keys = parts(node)
        value = self.typed(holder)
        string = child_of_type(keys[0], "string") if keys else None
        if string and string.named_child_count == 1:
            return self.derived(e.Exactly, self.member(value, first_part(string), kind="type"))
        key = self.typed(keys[0] if keys else None)
        return self.derived(e.Exactly, value and self.expression(e.Indexed(value, key)))

    def on_conditional_type(self, node: Node) -> Expr:
        mark = len(self.undo)
        checked, pattern, *branches = parts(node)
        actual, outer, self._inferred = self.typed(checked), self._inferred, []
        wanted = self.typed(pattern)
        for position in self._inferred:
            found = self.derived(e.Exactly, self.expression(e.Matched(actual, wanted, position)))
            self.put(self.local_types, self.declarations[position].name.encode(), Local(found))
        self._inferred = outer
        results = [self.visit(each) for each in branches]
        self.unbind(mark)
        return self.either(*results)

    def on_infer_type(self, node: Node) -> Expr:
        name, *bounds = parts(node)
        holder = self.declare(None, "type")
        self.type_parameter(holder, name).bases = tuple(map(self.type, bounds))
        (position,) = self.declarations[holder].type_parameters
        self._inferred = [*self._inferred, position]
        return self.declared(position)

    def on_literal_type(self, node: Node) -> Expr:
        """A string that is a type's whole argument may name a member, as in `ComponentProps<"button">`."""
        value, text = self.last_value(node), self.text(node)
        is_argument = text[:1] in (b'"', b"'") and node.parent is not None and node.parent.type == "type_arguments"
        return self.expression(e.Text(self.spelling(text[1:-1]))) if is_argument else value

    def on_type_predicate(self, node: Node) -> Expr:
        self.field(node, "name")
        self.field(node, "type")
        return UNKNOWN

    def on_as_expression(self, node: Node) -> Expr:
        value, *types = parts(node)
        declared = self.typed(types[-1]) if types else UNKNOWN
        actual = self.expecting(value, declared)
        return actual if node.type == "satisfies_expression" else declared or actual

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, node: Node) -> Expr:
        declared = self.typed(first_part(node.named_children[0]))
        self.expecting(node.named_children[-1], declared)
        return declared

    def on_object_type(self, node: Node) -> Expr:
        position = self.declare(None, "interface")
        saved = self.enter(position)
        self.scope = position
        self.children(node)
        self.leave(saved)
        return self.declared(position)

    def on_index_signature(self, node: Node) -> Expr:
        mark = len(self.undo)
        if clause := child_of_type(node, "mapped_type_clause"):
            bases = self._mapped(clause, node.child_by_field_name("type"))
        else:
            self.field(node, "index_type")
            bases = (self.generic("Record", self.field(node, "type")),)
        self.unbind(mark)
        if self.scope != FILE:
            self.declarations[self.scope].bases += bases
        return UNKNOWN

    def _mapped(self, clause: Node, value: Node | None) -> tuple[Expr, ...]:
        """The bases of a mapped type. It may have members that we cannot list."""
        keys, name = clause.child_by_field_name("type"), clause.child_by_field_name("name")
        is_copied = keys is not None and keys.type == "index_type_query"
        source = self.visit(first_part(keys) if keys and is_copied else keys)
        self.type_parameter(self.declare(None, "type"), name)
        alias = clause.child_by_field_name("alias")
        self.visit(alias)
        content = self.visit(value)
        if alias is not None or name is None:
            return (UNKNOWN,)
        # With `in keyof T`, the compiler binds each member to T's own.
        return UNKNOWN, source if is_copied else self.generic(
            "Record", self.lookup(self.text(name), Space.TYPE), content
        )

    def on_function_type(self, node: Node) -> Expr:
        return self.function(node, self.declare(None, "function"), self.this)

    on_constructor_type = on_function_type

    def on_call_signature(self, node: Node) -> Expr:
        signature = self.on_function_type(node)
        if self.scope != FILE:
            self.declarations[self.scope].bases += (signature,)
        return UNKNOWN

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
            self.pattern(single, self.parameter(UNKNOWN), "var")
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
            value = self.parameter(self.derived(e.ElementOf, declared), variadic=True)
        else:
            is_optional = bool(default) or node.type == "optional_parameter"
            value = self.parameter(declared or self.inferred(default), is_optional)
        if (position := self.symbol(name)) is None:
            self.pattern(name, value, "var", bool(declared))
        else:  # A parameter property.
            self.widen(self.declarations[position], value, is_typed=True)
            self.declarations[position].unflag("assigned")
            self.bind_node(name, value)

    def on_required_parameter(self, node: Node) -> Expr:
        """A tuple type's named member."""
        return self.field(node, "type")

    on_optional_parameter = on_required_parameter

    def heritage(self, node: Node, position: int) -> None:
        self._type_parameters(node, position)
        for clause in parts(child_of_type(node, "class_heritage")):
            if clause.type == "extends_clause":
                base = self.mark(self.field(clause, "value"), "inherit")
                if arguments := clause.child_by_field_name("type_arguments"):
                    base = self.apply(base, parts(arguments))
                self.declarations[position].bases += (base,)
            else:
                for base_node in parts(clause):
                    self.base(position, base_node)

    def on_interface_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "interface")
        saved = self.enter(position)
        self._type_parameters(node, position)
        for base in parts(child_of_type(node, "extends_type_clause")):
            self.base(position, base)
        self.members(position, node.child_by_field_name("body"))
        self.leave(saved)
        return UNKNOWN

    def on_type_alias_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "type")
        saved = self.enter(position)
        self._type_parameters(node, position)
        self.declarations[position].value = self.expression(e.InstanceOf(self.field(node, "value")))
        self.leave(saved)
        return UNKNOWN

    def on_enum_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "enum")
        saved = self.enter(position)
        for member in parts(node.child_by_field_name("body")):
            name = member.child_by_field_name("name") or member
            self.field(member, "value")
            self.bind_symbol(self.text(name), self.declared(self.adopt(name, "variant", position)))
        self.leave(saved)
        return UNKNOWN

    def on_internal_module(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "namespace")
        saved, was_module = self.enter(position), self.is_module
        self.scope = position
        if body := node.child_by_field_name("body"):
            self.children(body)
        self.leave(saved)
        self.is_module = was_module
        return UNKNOWN

    on_module = on_internal_module

    def on_ambient_declaration(self, node: Node) -> Expr:
        """What stands in `declare global` is in scope everywhere, as the top level of a script is."""
        self.children(node)
        if child_of_type(node, "global"):
            for position in self.symbols_within(node):
                if self.is_published(self.declarations[position]):
                    self.register("published", self.path_of(position), position)
        return UNKNOWN

    def on_import_alias(self, node: Node) -> Expr:
        name, *original = parts(node)
        self.import_pattern(name, self.visit(original[0]) if original else UNKNOWN)
        return UNKNOWN
