"""C and C++: expressions, qualified names, and the arguments of macros."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.c.outline import declared_name
from code_context.languages.c.preprocessor import CPreprocessor
from code_context.parsing.locals import Local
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
        *("parenthesized_expression", "update_expression", "unary_expression"),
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
        return self.member(holder, node, Space.TYPE if kind == "type_identifier" and space != Space.ANY else space)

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
        receiver, field = self.field(node, "argument"), node.child_by_field_name("field")
        if field and field.type == "qualified_identifier":  # In `a.Base::f()`, the base is no member of `a`.
            return self.on_qualified_identifier(field)
        if child_of_type(node, "->"):
            receiver = self.derived(e.Pointee, receiver)
        return self.qualified(receiver, field, Space.VALUE)

    def on_pointer_expression(self, node: Node) -> Expr:
        operand = self.field(node, "argument")
        return self.derived(e.Pointee, operand) if self.source.startswith(b"*", node.start_byte) else operand

    def on_call_expression(self, node: Node) -> Expr:
        function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function and function.type == "template_function" and self.text(function).startswith(_CASTS):
            self.visit(arguments)
            return self.derived(e.InstanceOf, self.either(*self.values(function.child_by_field_name("arguments"))))
        callee, passed = self.visit(_without_star(function)), parts(arguments)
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
        operand, local = self.values(node)[0], self.variable_named(self.text(node.children[0]))
        return operand if local and local.is_pointer else self.derived(e.Applied, operand)

    def bind_declared(self, declarator: Node, value: Expr) -> None:
        """Declare a local or a parameter."""
        shape = declarator.child_by_field_name("declarator") if declarator.type == "init_declarator" else declarator
        is_pointer = shape is not None and shape.type in ("pointer_declarator", "array_declarator")
        self.put(self.locals, self.note_local(declared_name(declarator)[0]), Local(value, is_pointer=is_pointer))

    def on_cast_expression(self, node: Node) -> Expr:
        shape = node.child_by_field_name("type")
        declared = self.typed(shape)
        self.initialize(node.child_by_field_name("value"), declared, dimensions_of(shape))
        return declared

    on_compound_literal_expression = on_cast_expression

    def on_initializer_list(self, node: Node) -> Expr:
        return self.initialize(node, self.take_expected(), 0)

    def initialize(self, node: Node | None, whole: Expr, dimensions: int | None) -> Expr:
        """Visit an initial value. An array passes for its element, so its `dimensions` tell what an inner list is for.

        They are None for a field, which is declared elsewhere.
        """
        if node is None or node.type != "initializer_list":
            return self.visit(node)
        for each in parts(node):
            designators = each.children_by_field_name("designator")
            part, left = whole, dimensions - 1 if dimensions else None
            if not designators and not dimensions:
                part = self.inferred(whole) if dimensions is None else UNKNOWN
            for designator in designators:
                if designator.type in ("field_designator", "field_identifier"):  # The latter is GNU C's `name: value`.
                    name = first_part(designator) or designator
                    part, left = self.member(part, name, kind="write"), None
                else:
                    self.visit(designator)
            self.initialize(each.child_by_field_name("value") if each.type == "initializer_pair" else each, part, left)
        return whole

    def on_offsetof_expression(self, node: Node) -> Expr:
        self.member(self.typed(node.child_by_field_name("type")), node.child_by_field_name("member"))
        return self.literal("int")

    on_binary_expression = Walker.operator
    on_conditional_expression = Walker.conditional
    on_assignment_expression = Walker.assignment


def dimensions_of(declarator: Node | None) -> int:
    count = 0
    while declarator is not None:
        if declarator.type.endswith("array_declarator"):
            count += 1
        declarator = declarator.child_by_field_name("declarator")
    return count


def _without_star(callee: Node | None) -> Node | None:
    """`(*f)()` calls `f`."""
    inner = first_part(callee) if callee and callee.type == "parenthesized_expression" else None
    return inner.child_by_field_name("argument") if inner and inner.type == "pointer_expression" else callee
