"""Go: a folder is a package, methods are attached by receiver, and embedding stands in for inheritance."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

# What an import path has around the package's name, by convention: gopkg.in/yaml.v2, github.com/a/go-x/v3.
_AROUND_PACKAGE_NAME = re.compile(r"[./]v\d+$|^.*/(?!v\d+$)(?:go-)?|[-.]go$")


def package_namespace(folder: str) -> str:
    """The namespace of a folder's package. It has no dots, so that it has no parents."""
    return "/" + folder.replace(".", "\N{MIDDLE DOT}")


class GoWalker(Walker):
    LITERALS = {  # noqa: RUF012
        "interpreted_string_literal": "string", "raw_string_literal": "string", "int_literal": "int",
        "float_literal": "float", "rune_literal": "rune", "true": "bool", "false": "bool",
    }  # fmt: skip
    NULLS = ("nil",)
    IGNORED = ("label_name",)
    WRAPPERS = ("parenthesized_expression", "parenthesized_type", "pointer_type", "type_elem", "type_constraint")
    BLOCKS = (
        *("block", "if_statement", "for_statement", "expression_switch_statement"),
        *("expression_case", "communication_case", "default_case"),
    )
    CONTEXTUAL = frozenset({"literal_value"})
    PUBLISHES = True

    def on_package_clause(self, node: Node) -> Expr:
        self.namespace = package_namespace(self.path.rpartition("/")[0])
        self.add(
            Declaration(
                self.string(node.named_children[-1] if node.named_child_count else node), "package", FILE, ("local",)
            )
        )
        if self.text(node).endswith(b"_test"):
            self.namespace += " test"
        return UNKNOWN

    def on_import_spec(self, node: Node) -> Expr:
        path = self.string(node.child_by_field_name("path") or node).strip('"`')
        module = self.note_import(node, path, self.expression(e.Imported(path)))
        alias = node.child_by_field_name("name")
        if alias and alias.type == "dot":
            self.import_all(module)
        else:
            self.import_as(self.text(alias) if alias else _AROUND_PACKAGE_NAME.sub("", path).encode(), module)
        return UNKNOWN

    # Types

    def on_qualified_type(self, node: Node) -> Expr:
        package = self.lookup(self.text(node.named_children[0]), Space.TYPE)
        return self.member(package, node.child_by_field_name("name"), Space.TYPE)

    def on_generic_type(self, node: Node) -> Expr:
        return self.apply(self.field(node, "type"), parts(node.child_by_field_name("type_arguments")))

    def on_slice_type(self, node: Node) -> Expr:
        return self.generic("chan" if node.type == "channel_type" else "array", self.last_value(node))

    on_array_type = on_implicit_length_array_type = on_channel_type = on_slice_type

    def on_map_type(self, node: Node) -> Expr:
        return self.generic("map", self.field(node, "key"), self.field(node, "value"))

    def on_struct_type(self, node: Node) -> Expr:
        position = self.declare(None, "struct")
        self._shape(node, position)
        return self.declared(position)

    on_interface_type = on_struct_type

    def _shape(self, node: Node, holder: int) -> None:
        for member in parts(child_of_type(node, "field_declaration_list") or node):
            names, type_node = member.children_by_field_name("name"), member.child_by_field_name("type")
            if member.type == "method_elem":
                self._function(member, self.adopt(names[0], "method", holder))
            elif names:
                value = self.inside(names[0], lambda type_node=type_node: self.typed(type_node))  # type: ignore[misc]
                for name in names:
                    self.declarations[self.adopt(name, "field", holder)].value = value
            else:
                self.base(holder, type_node or member)
                for base in self.declarations[holder].bases[-1:]:
                    self.add(Declaration(self.head_name(base), "field", holder, (), self.derived(e.InstanceOf, base)))

    def on_type_spec(self, node: Node) -> Expr:
        name, underlying = node.child_by_field_name("name"), node.child_by_field_name("type")
        position = self.declare(name, "type")
        if name and self.frame:
            self.bind_symbol(self.text(name), self.declared(position))
        saved = self.enter(position)
        self._type_parameters(node, position)
        if node.type == "type_alias":
            self.declarations[position].value = self.type(underlying)
        elif underlying and underlying.type in ("struct_type", "interface_type"):
            self._shape(underlying, position)
        else:
            self.declarations[position].bases = (self.type(underlying),)
        self.leave(saved)
        return UNKNOWN

    on_type_alias = on_type_spec

    def _type_parameters(self, node: Node, position: int) -> None:
        for group in parts(node.child_by_field_name("type_parameters")):
            declared = [self.type_parameter(position, name) for name in group.children_by_field_name("name")]
            bound = self.field(group, "type")
            for declaration in declared:
                declaration.bases = (bound,)

    # Functions

    def on_function_declaration(self, node: Node) -> Expr:
        return self._function(node, self.declare(node.child_by_field_name("name"), "function"))

    on_method_declaration = on_func_literal = on_function_type = on_function_declaration

    def _function(self, node: Node, position: int) -> Expr:
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self._type_parameters(node, position)
        names = [
            named
            for receiver in parts(node.child_by_field_name("receiver"))
            for named in self._receiver(receiver, position)
        ]
        for each in parts(node.child_by_field_name("parameters")):
            declared, is_variadic = self.typed(each.child_by_field_name("type")), each.type.startswith("variadic")
            names += [(name, self.parameter(declared, variadic=is_variadic)) for name in _names(each)]
        result = node.child_by_field_name("result")
        if result and result.type == "parameter_list":
            results = [
                (name, self.typed(each.child_by_field_name("type"))) for each in parts(result) for name in _names(each)
            ]
            names += results
            values = [value for _, value in results]
            frame.declaration.value = values[0] if len(values) == 1 else self.container("tuple", *values)
        else:
            frame.declaration.value = self.typed(result)
        for name, value in names:
            self.bind_node(name, value)
        self.field(node, "body")
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    def _receiver(self, node: Node, position: int) -> list[tuple[Node | None, Expr]]:
        type_node = node.child_by_field_name("type")
        plain = first_part(type_node) if type_node and type_node.type == "pointer_type" else type_node
        for argument in parts(plain.child_by_field_name("type_arguments")) if plain else ():
            self.type_parameter(position, argument)
        owner = self.type(type_node)
        self.attach(position, owner, f"{self.namespace}.{self.head_name(owner)}")
        self.declarations[position].flag("unscoped")
        return [(node.child_by_field_name("name"), self.derived(e.InstanceOf, owner))]

    # Expressions

    def on_selector_expression(self, node: Node) -> Expr:
        return self.member(self.field(node, "operand"), node.child_by_field_name("field"))

    def on_call_expression(self, node: Node) -> Expr:
        function, arguments = node.child_by_field_name("function"), parts(node.child_by_field_name("arguments"))
        name = self.text(function) if function and function.type == "identifier" else b""
        if name in (b"new", b"make", b"append") and arguments:
            first = self.values(node.child_by_field_name("arguments"))[0]
            return first if name == b"append" else self.derived(e.InstanceOf, first)
        callee = self.visit(function)
        if type_arguments := node.child_by_field_name("type_arguments"):
            callee = self.apply(callee, parts(type_arguments))
        return self.call(callee, arguments)

    def on_index_expression(self, node: Node) -> Expr:
        return self.subscript(node, "operand", "index")

    def on_slice_expression(self, node: Node) -> Expr:
        return self.values(node)[0]

    on_binary_expression = on_slice_expression

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.last_value(node)
        return self.derived(e.Applied, value) if node.children[0].type == "<-" else value

    def on_type_assertion_expression(self, node: Node) -> Expr:
        self.field(node, "operand")
        return self.typed(node.child_by_field_name("type"))

    on_type_conversion_expression = on_type_assertion_expression

    def on_composite_literal(self, node: Node) -> Expr:
        return self.expecting(node.child_by_field_name("body"), self.typed(node.child_by_field_name("type")))

    def on_literal_value(self, node: Node) -> Expr:
        whole = self.take_expected()
        for element in parts(node):
            *keys, value = (
                [first_part(each) for each in parts(element)]
                if element.type == "keyed_element"
                else [first_part(element)]
            )
            for key in keys:
                if key and key.type == "identifier":
                    name = self.text(key)
                    expression = (
                        self.member_of(whole, name)
                        if name in self.locals
                        else self.expression(e.MemberOr(whole, self.lookup(name)))
                    )
                    self.use(key, name, expression, "write")
                else:
                    self.visit(key)
            self.expecting(value, self.derived(e.Applied, whole))
        return whole

    # Variables

    def _results(self, right: Node | None, count: int) -> list[Expr]:
        """The values that the right side of an assignment gives to `count` names."""
        nodes = parts(right) if right and right.type == "expression_list" else [right]
        values = [self.visit(each) for each in nodes]
        if len(values) == 1 and count > 1 and nodes[0] and nodes[0].type == "call_expression":
            return [self.part_of(values[0], position) for position in range(count)]
        return (values + [UNKNOWN] * count)[:count]

    def on_short_var_declaration(self, node: Node) -> Expr:
        names = parts(node.child_by_field_name("left"))
        for name, value in zip(names, self._results(node.child_by_field_name("right"), len(names)), strict=True):
            self.bind_node(name, value)
        return UNKNOWN

    def on_receive_statement(self, node: Node) -> Expr:
        return self.on_short_var_declaration(node) if child_of_type(node, ":=") else self.children(node)

    def on_assignment_statement(self, node: Node) -> Expr:
        for target in parts(node.child_by_field_name("left")):
            self.mark(self.visit(target), "write")
        return self.field(node, "right")

    def on_var_spec(self, node: Node) -> Expr:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        saved_owner, position = self.owner, self.symbol(names[0]) if names else None
        self.owner = saved_owner if position is None else position
        declared = self.typed(node.child_by_field_name("type"))
        for name, value in zip(names, self._results(node.child_by_field_name("value"), len(names)), strict=True):
            self.variable(name, declared or value)
        self.owner = saved_owner
        return declared

    on_const_spec = on_var_spec

    def on_const_declaration(self, node: Node) -> Expr:
        declared = UNKNOWN
        for spec in parts(node):
            # A constant with neither type nor value repeats the one before it.
            if spec.child_by_field_name("value") or spec.type != "const_spec":
                declared = self.visit(spec)
            else:
                self.variable(spec.child_by_field_name("name"), declared)
        return UNKNOWN

    def on_range_clause(self, node: Node) -> Expr:
        ranged = self.field(node, "right")
        if not child_of_type(node, ":="):
            return self.field(node, "left")
        values = (self.derived(e.ElementOf, ranged), self.derived(e.Applied, ranged))
        for name, value in zip(parts(node.child_by_field_name("left")), values, strict=False):
            self.bind_node(name, value)
        return UNKNOWN

    def on_type_switch_statement(self, node: Node) -> Expr:
        outer = len(self.undo)
        self.field(node, "initializer")
        subject, alias = self.field(node, "value"), node.child_by_field_name("alias")
        for case in parts(node):
            if case.type in ("type_case", "default_case"):
                mark = len(self.undo)
                types = [self.typed(each) for each in case.children_by_field_name("type") if each.is_named]
                self.bind_node(alias, types[0] if len(types) == 1 else subject)
                self.visit(child_of_type(case, "statement_list"))
                self.unbind(mark)
        self.unbind(outer)
        return UNKNOWN


def _names(parameter: Node) -> list[Node | None]:
    """The names that share one type. A parameter without a name still counts."""
    return [*parameter.children_by_field_name("name")] or [None]
