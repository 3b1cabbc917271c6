"""Go: a folder is a package, methods are attached by receiver, and embedding stands in for inheritance."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.go.packages import is_standard, package_namespace
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

# What an import path has around the package's name, by convention: gopkg.in/yaml.v2, github.com/a/go-x/v3.
_AROUND_PACKAGE_NAME = re.compile(r"[./]v\d+$|^.*/(?!v\d+$)(?:go-)?|[-.]go$")
_CALLS = ("call_expression", "type_conversion_expression")
_GIVE_BOOL = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class GoWalker(Walker):
    LITERALS = {  # noqa: RUF012
        "interpreted_string_literal": "string", "raw_string_literal": "string", "int_literal": "int",
        "float_literal": "float", "rune_literal": "rune", "true": "bool", "false": "bool", "iota": "int",
    }  # fmt: skip
    NULLS = ("nil",)
    IGNORED = ("label_name",)
    WRAPPERS = ("parenthesized_expression", "parenthesized_type", "type_elem", "type_constraint")
    BLOCKS = (
        *("block", "if_statement", "for_statement", "expression_switch_statement"),
        *("expression_case", "communication_case", "default_case"),
    )
    CONTEXTUAL = frozenset({"literal_value"})
    PUBLISHES = True

    block_names: set[bytes] | None = None  # What the innermost block has declared so far.
    import_paths: Mapping[str, str] = {}  # Outside the standard library, by the name that this file gives each.

    def on_package_clause(self, node: Node) -> Expr:
        name = self.string(first_part(node) or node)
        self.namespace = package_namespace(self.path.rpartition("/")[0], is_external_test=name.endswith("_test"))
        self.add(Declaration(name, "package", FILE, ("local",)))
        return UNKNOWN

    def on_import_spec(self, node: Node) -> Expr:
        path = self.string(node.child_by_field_name("path") or node).strip('"`')
        module = self.note_import(node, path, self.expression(e.Imported(path)))
        alias = node.child_by_field_name("name")
        if alias and alias.type == "dot":
            self.import_all(module)
        else:
            name = self.string(alias) if alias else _AROUND_PACKAGE_NAME.sub("", path)
            self.import_as(name.encode(), module)
            if not is_standard(path):
                self.import_paths = {**self.import_paths, name: path}
        return UNKNOWN

    # Types

    def on_qualified_type(self, node: Node) -> Expr:
        return self.member(self.type_name(node.named_children[0]), node.child_by_field_name("name"), Space.TYPE)

    def on_pointer_type(self, node: Node) -> Expr:
        return self._concrete(self.last_value(node))

    def _concrete(self, spelled: Expr) -> Expr:
        """No interface is pointed to or built by a literal, so this type holds nothing of ours."""
        row = self.rows[spelled]
        if isinstance(row, e.Applied):
            self._concrete(row.operand)
        elif isinstance(row, e.Member) and (path := self.import_paths.get(self.head_name(row.receiver))):
            self.register("concrete", f"{path}.{row.name}")
        return spelled

    def _type_or_value(self, node: Node | None) -> Expr:
        """The grammar takes `a.b[c]` for a type wherever one could stand, though only the names can tell."""
        if node is None:
            return UNKNOWN
        if node.type in ("type_identifier", "package_identifier"):
            return self.on_identifier(node)
        if node.type == "qualified_type":
            return self.member(self._type_or_value(node.named_children[0]), node.child_by_field_name("name"))
        if node.type == "generic_type":
            arguments = parts(node.child_by_field_name("type_arguments"))
            return self._instantiated(node.child_by_field_name("type"), arguments)
        if node.type in ("pointer_type", "parenthesized_type", "type_elem") and node.named_child_count == 1:
            return self._type_or_value(first_part(node))
        return self.visit(node)

    def _instantiated(self, generic: Node | None, arguments: list[Node]) -> Expr:
        """`generic[arguments]`, which may also be a subscript."""
        value = self._type_or_value(generic)
        use = self.use_of(value)
        return self.extend_use(use, self.applied(value, [self._type_or_value(each) for each in arguments]))

    def on_type_instantiation_expression(self, node: Node) -> Expr:
        generic, *arguments = parts(node)
        return self._instantiated(generic, arguments)

    def on_generic_type(self, node: Node) -> Expr:
        return self.apply(self.field(node, "type"), parts(node.child_by_field_name("type_arguments")))

    def on_slice_type(self, node: Node) -> Expr:
        return self.generic("chan" if node.type == "channel_type" else "array", self.last_value(node))

    on_array_type = on_implicit_length_array_type = on_channel_type = on_slice_type

    def on_map_type(self, node: Node) -> Expr:
        return self.generic("map", self.field(node, "key"), self.field(node, "value"))

    def on_struct_type(self, node: Node) -> Expr:
        position = self.declare(None, "struct" if node.type == "struct_type" else "interface")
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
                    value = self.derived(e.InstanceOf, base)
                    self.add(Declaration(self.head_name(base), "field", holder, ("embedded",), value))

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
        for each in self._parameters(node.child_by_field_name("parameters"), position):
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
        with self._new_block():  # The body shares it with the parameters.
            for name, value in names:
                self.bind_node(name, value)
            if body := node.child_by_field_name("body"):
                self.children(body)
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    def _parameters(self, node: Node | None, position: int) -> list[Node]:
        """A method's type parameters were respelt as its first parameters. Declare those, and give the rest."""
        every = parts(node)
        if node is None or not self.source.startswith(b"[", node.start_byte):
            return every
        end = next((it.start_byte for it in node.children if self.text(it) == b"]"), node.end_byte)
        for group in (each for each in every if each.start_byte < end):
            names = [name for name in group.children_by_field_name("name") if self.text(name)]
            declared = [self.type_parameter(position, name) for name in names]
            bound = self.field(group, "type")
            for declaration in declared:
                declaration.bases = (bound,)
        return [each for each in every if each.start_byte > end]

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

    def on_identifier(self, node: Node) -> Expr:
        name = self.text(node)
        return self.type_name(node) if name in self.local_types and name not in self.locals else self.name(node)

    def on_selector_expression(self, node: Node) -> Expr:
        return self.member(self.field(node, "operand"), node.child_by_field_name("field"))

    def on_call_expression(self, node: Node) -> Expr:
        function, arguments = node.child_by_field_name("function"), parts(node.child_by_field_name("arguments"))
        name = self.text(function) if function and function.type == "identifier" else b""
        if name in (b"new", b"make", b"append") and arguments and name not in self.locals:
            first = self._type_or_value(arguments[0]) if name == b"new" else self.visit(arguments[0])
            for each in arguments[1:]:
                self.visit(each)
            return first if name == b"append" else self.derived(e.InstanceOf, first)
        if function and function.type == "index_expression":
            callee = self._instantiated(function.child_by_field_name("operand"), parts(function)[1:])
        else:
            callee = self.visit(function)
        if type_arguments := node.child_by_field_name("type_arguments"):
            callee = self.apply(callee, parts(type_arguments))
        return self.call(callee, arguments)

    def on_index_expression(self, node: Node) -> Expr:
        return self.subscript(node, "operand", "index")

    def on_slice_expression(self, node: Node) -> Expr:
        return self.values(node)[0]

    def on_binary_expression(self, node: Node) -> Expr:
        """An untyped constant takes the type of the other operand, on whichever side that is."""
        left, right = self.field(node, "left"), self.field(node, "right")
        sign = node.child_by_field_name("operator")
        if sign and sign.type in _GIVE_BOOL:
            return self.literal("bool")
        if (sign and sign.type in ("<<", ">>")) or isinstance(self.rows[right], e.LiteralOf):
            return left
        return right if isinstance(self.rows[left], e.LiteralOf) else self.either(left, right)

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.last_value(node)
        return self.derived(e.Applied, value) if node.children[0].type == "<-" else value

    def on_type_assertion_expression(self, node: Node) -> Expr:
        self.field(node, "operand")
        return self.typed(node.child_by_field_name("type"))

    def on_type_conversion_expression(self, node: Node) -> Expr:
        """`f[T](x)` is parsed as a conversion, whatever `f` is."""
        target, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
        if target and operand and target.type == "generic_type":
            return self.call(self._type_or_value(target), [operand])
        return self.on_type_assertion_expression(node)

    def on_composite_literal(self, node: Node) -> Expr:
        whole = self.derived(e.InstanceOf, self._concrete(self.field(node, "type")))
        return self.expecting(node.child_by_field_name("body"), whole)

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

    @contextmanager
    def _new_block(self) -> Iterator[None]:
        outer, self.block_names = self.block_names, set()
        mark = len(self.undo)
        yield
        self.unbind(mark)
        self.block_names = outer

    def block(self, node: Node) -> Expr:
        with self._new_block():
            return self.last_value(node)

    def bind_node(self, node: Node | None, value: Expr) -> None:
        """`:=` only assigns to a variable that its block already has, so that keeps its type."""
        if node is not None and self.block_names is not None:
            name = self.text(node)
            if name in self.block_names and name in self.locals:
                value = self.locals[name].value
            self.block_names.add(name)
        super().bind_node(node, value)

    def _results(self, right: Node | None, count: int) -> list[Expr]:
        """The values that the right side of an assignment gives to `count` names."""
        nodes = parts(right) if right and right.type == "expression_list" else [right]
        values = [self.visit(each) for each in nodes]
        if len(values) == 1 and count > 1 and nodes[0] and nodes[0].type in _CALLS:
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
                names = [name for name in spec.children_by_field_name("name") if name.is_named]
                for name in names:
                    self.variable(name, declared)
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
        with self._new_block():
            self.field(node, "initializer")
            subject, alias = self.field(node, "value"), node.child_by_field_name("alias")
            for case in (each for each in parts(node) if each.type in ("type_case", "default_case")):
                with self._new_block():
                    types = [self.typed(each) for each in case.children_by_field_name("type") if each.is_named]
                    self.bind_node(alias, types[0] if len(types) == 1 else subject)
                    self.visit(child_of_type(case, "statement_list"))
        return UNKNOWN


def _names(parameter: Node) -> list[Node | None]:
    """The names that share one type. A parameter without a name still counts."""
    return [*parameter.children_by_field_name("name")] or [None]
