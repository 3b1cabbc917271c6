"""C and C++: expressions, qualified names, and the arguments of macros."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.c.preprocessor import CPreprocessor
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

# Where one of these is called, even a local's name is recorded, since it may stand for a field.
_MACRO_NAME = re.compile(rb"[A-Z0-9_]{3,}|\w*(?:container_of|offsetof|_entry|for_?each|_data)\w*")
_MOST_LATER_USES = 8  # Of one name, in the arguments of one call.
_CASTS = (b"static_cast", b"dynamic_cast", b"reinterpret_cast", b"const_cast")


class CExpressions(CPreprocessor):
    LITERALS = {  # noqa: RUF012
        "string_literal": "chars", "raw_string_literal": "chars",
        "char_literal": "char", "true": "bool", "false": "bool",
    }  # fmt: skip
    NULLS = ("null",)
    WRAPPERS = (
        *("parenthesized_expression", "pointer_expression", "update_expression", "unary_expression"),
        *("comma_expression", "dependent_type", "condition_clause"),
    )
    BLOCKS = ("if_statement", "while_statement", "switch_statement", "for_statement", "catch_clause")
    BUILTIN_TYPES = ("primitive_type",)
    TYPE_NAMES = ("type_identifier", "namespace_identifier")
    CONTEXTUAL = frozenset({"initializer_list"})

    def on_concatenated_string(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("chars")

    def on_attribute(self, node: Node) -> Expr:
        """Its own name is the compiler's."""
        return self.visit(child_of_type(node, "argument_list"))

    def on_attribute_specifier(self, node: Node) -> Expr:
        for each in parts(first_part(node)):
            if each.type == "call_expression":
                self.field(each, "arguments")
            elif self.text(each).isupper():
                self.visit(each)
        return UNKNOWN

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
        if kind == "destructor_name":
            self.on_destructor_name(node)
        if kind == "dependent_name":
            return self.qualified(holder, first_part(node), space)
        if kind.startswith("template_"):
            generic = self.qualified(holder, node.child_by_field_name("name"), space)
            return self.apply(generic, parts(node.child_by_field_name("arguments")))
        return self.member(holder, node, Space.TYPE if kind == "type_identifier" else space)

    def on_destructor_name(self, node: Node) -> Expr:
        if name := first_part(node):
            self.type_name(name)
        return UNKNOWN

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
        callee, passed = self.visit(function), parts(arguments)
        result = self.call(callee, passed)
        if function and function.type == "identifier" and _MACRO_NAME.fullmatch(self.text(function)):
            last_use = self.last_use
            for position, argument in enumerate(passed):
                if position and argument.type == "identifier":
                    self._note_macro_argument(callee, position, argument)
            self.last_use = last_use
        return result

    def _note_macro_argument(self, callee: Expr, position: int, node: Node) -> None:
        name = self.text(node)
        if self.variable_named(name):
            self.use_spelt(node, name, self.expression(e.MacroArgument(callee, position, UNKNOWN)))
            return
        row, column = node.start_point
        for use in self.uses[name][-_MOST_LATER_USES:]:
            if (use.line, use.column) == (row + 1, column):
                use.expression = self.expression(e.MacroArgument(callee, position, use.expression))

    def on_new_expression(self, node: Node) -> Expr:
        self.field(node, "placement")
        self.field(node, "declarator")
        made, arguments = self.field(node, "type"), node.child_by_field_name("arguments")
        if arguments and child_of_type(arguments, "initializer_pair"):
            return self.expecting(arguments, self.derived(e.InstanceOf, made))
        return self.call(made, parts(arguments), e.New)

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
                elif designator.type == "field_identifier":  # GNU C's `name: value`.
                    part = self.member(part, designator, kind="write")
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
