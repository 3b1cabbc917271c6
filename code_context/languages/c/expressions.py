"""C and C++: expressions, qualified names, and the bodies of macros."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

_MACRO_TOKEN = re.compile(
    rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w.]*"""
    rb"|(?P<access>\.|->|::)?\s?(?P<name>[A-Za-z_]\w*)(?P<call>\s?\()?"
)
_CASTS = (b"static_cast", b"dynamic_cast", b"reinterpret_cast", b"const_cast")


class CExpressions(Walker):
    LITERALS = {  # noqa: RUF012
        "string_literal": "string", "raw_string_literal": "string", "concatenated_string": "string",
        "char_literal": "char", "true": "bool", "false": "bool",
    }  # fmt: skip
    NULLS = ("null",)
    WRAPPERS = (
        *("parenthesized_expression", "pointer_expression", "update_expression", "unary_expression"),
        *("comma_expression", "dependent_type", "condition_clause"),
    )
    BLOCKS = ("compound_statement", "for_statement", "catch_clause")
    BUILTIN_TYPES = ("primitive_type",)
    TYPE_NAMES = ("type_identifier", "namespace_identifier")
    CONTEXTUAL = frozenset({"initializer_list"})

    # The preprocessor

    def on_preproc_include(self, node: Node) -> Expr:
        path = node.child_by_field_name("path")
        if path is None or path.type not in ("string_literal", "system_lib_string"):
            return self.children(node)
        text = self.string(path)[1:-1]
        self.note_import(node, text, self.expression(e.Imported(text)))
        return UNKNOWN

    def on_preproc_def(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "macro")
        declaration = self.declarations[position]
        if position < len(self.definitions):
            declaration.parent, declaration.flags = FILE, ()
        saved = self.enter(position)
        parameters = {self.text(each) for each in parts(node.child_by_field_name("parameters"))}
        if body := node.child_by_field_name("value"):
            self._scan(body, parameters)
        self.leave(saved)
        return UNKNOWN

    on_preproc_function_def = on_preproc_def

    def on_preproc_call(self, node: Node) -> Expr:
        if (argument := node.child_by_field_name("argument")) and b"undef" in self.text(node.children[0]):
            self._scan(argument, set())
        return UNKNOWN

    def _scan(self, body: Node, parameters: set[bytes]) -> None:
        """Find the names in a macro's body, which the grammar leaves as text."""
        value = UNKNOWN
        for token in _MACRO_TOKEN.finditer(self.text(body)):
            name = token["name"]
            if name is None or name in parameters:
                value = UNKNOWN
                continue
            if token["access"]:
                value = self.member_of(value, name, Space.ANY)
            else:
                value = self.expression(e.Loose(self.expression(e.Name(self.spelling(name), self.scope, Space.ANY))))
            self.use_inside(body, token.start("name"), name, value, "call" if token["call"] else "value")

    def on_concatenated_string(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("string")

    # Qualified names

    def on_qualified_identifier(self, node: Node, space: Space = Space.VALUE) -> Expr:
        scope = node.child_by_field_name("scope")
        holder = self.visit(scope) if scope else self.expression(e.Namespace(""))
        return self.qualified(holder, node.child_by_field_name("name"), space)

    def qualified(self, holder: Expr, node: Node | None, space: Space) -> Expr:
        """What `node` names inside `holder`."""
        kind = node.type if node else ""
        if node is None:
            return UNKNOWN
        if kind == "qualified_identifier":
            holder = self.qualified(holder, node.child_by_field_name("scope"), Space.TYPE)
            return self.qualified(holder, node.child_by_field_name("name"), space)
        if kind == "dependent_name":
            return self.qualified(holder, first_part(node), space)
        if kind.startswith("template_"):
            generic = self.qualified(holder, node.child_by_field_name("name"), space)
            return self.apply(generic, parts(node.child_by_field_name("arguments")))
        return self.member(holder, node, Space.TYPE if kind == "type_identifier" else space)

    def on_template_type(self, node: Node) -> Expr:
        return self.apply(self.field(node, "name"), parts(node.child_by_field_name("arguments")))

    on_template_function = on_template_type

    # Expressions

    def on_this(self, _node: Node) -> Expr:
        return self.this

    def on_number_literal(self, node: Node) -> Expr:
        return self.literal("double" if b"." in self.text(node) else "int")

    def on_field_expression(self, node: Node) -> Expr:
        receiver = self.field(node, "argument")
        if child_of_type(node, "->"):
            receiver = self.derived(e.Pointee, receiver)
        return self.qualified(receiver, node.child_by_field_name("field"), Space.VALUE)

    def on_call_expression(self, node: Node) -> Expr:
        function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function and function.type == "template_function" and self.text(function).startswith(_CASTS):
            self.visit(arguments)
            return self.derived(e.InstanceOf, self.either(*self.values(function.child_by_field_name("arguments"))))
        return self.call(self.visit(function), parts(arguments))

    def on_new_expression(self, node: Node) -> Expr:
        self.field(node, "placement")
        self.field(node, "declarator")
        return self.call(self.field(node, "type"), parts(node.child_by_field_name("arguments")), e.New)

    def on_field_initializer(self, node: Node) -> Expr:
        name, *arguments = parts(node)
        if name.type == "field_identifier":  # A member or a base, and never the parameter of the same name.
            self.use(
                name, self.text(name), self.expression(e.Name(self.spelling(self.text(name)), self.scope)), "write"
            )
        else:
            self.visit(name)
        return self.visit(arguments[-1]) if arguments else UNKNOWN

    def on_template_method(self, node: Node) -> Expr:
        self.type_name(node.named_children[0])
        return self.field(node, "arguments")

    def on_subscript_expression(self, node: Node) -> Expr:
        return self.derived(e.Applied, self.values(node)[0])

    def on_cast_expression(self, node: Node) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        self.expecting(node.child_by_field_name("value"), declared)
        return declared

    on_compound_literal_expression = on_cast_expression

    def on_initializer_list(self, node: Node) -> Expr:
        whole = self.take_expected()
        for each in parts(node):
            part = whole
            for designator in each.children_by_field_name("designator"):
                if designator.type == "field_designator":
                    part = self.member(part, first_part(designator), kind="write")
                else:
                    self.visit(designator)
            self.expecting(each.child_by_field_name("value") if each.type == "initializer_pair" else each, part)
        return whole

    def on_offsetof_expression(self, node: Node) -> Expr:
        self.member(self.typed(node.child_by_field_name("type")), node.child_by_field_name("member"))
        return self.literal("int")

    on_binary_expression = Walker.operator
    on_conditional_expression = Walker.conditional
    on_assignment_expression = Walker.assignment
