"""C#'s types, names, variables and functions."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.parsing.walker import Walker, child_of_type, first_part, parts


def with_arity(name: str, count: int) -> str:
    """`Result` and `Result<T>` are different types, so a generic one goes by the name that .NET gives it: Result`1."""
    return f"{name}`{count}" if count else name


def without_arity(name: str) -> str:
    return name.partition("`")[0]


def operands(node: Node) -> list[Node]:
    """A node's parts, `this` included, which the grammar leaves unnamed."""
    found = [each for each in node.children if (each.is_named and not each.is_extra) or each.type == "this"]
    return found or node.children[-1:]


def _is_qualifier(node: Node | None) -> bool:
    return node is not None and node.next_sibling is not None and node.next_sibling.type == "."


class CSharpNames(Walker):
    LITERALS = {  # noqa: RUF012
        "string_literal": "string", "verbatim_string_literal": "string", "raw_string_literal": "string",
        "character_literal": "char", "boolean_literal": "bool",
    }  # fmt: skip
    NULLS = ("null_literal",)
    IGNORED = ("implicit_type", "extern_alias_directive")
    WRAPPERS = (
        "parenthesized_expression", "postfix_unary_expression", "prefix_unary_expression", "checked_expression",
        "ref_expression",
    )  # fmt: skip
    BLOCKS = (
        "block", "for_statement", "catch_clause", "using_statement", "fixed_statement", "while_statement",
        "do_statement",
    )  # fmt: skip
    BUILTIN_TYPES = ("predefined_type",)
    CONTEXTUAL = frozenset(
        {
            "argument", "attribute_argument", "lambda_expression", "anonymous_method_expression",
            "implicit_object_creation_expression", "collection_expression", "conditional_expression",
            "switch_expression",
        }
    )  # fmt: skip

    subject = UNKNOWN  # What a pattern is matched against, or what stands before `?.`.

    # Types and names

    def type(self, node: Node | None) -> Expr:
        if node is not None and node.type in ("identifier", "generic_name"):
            return self.simple_name(node, None, Space.TYPE)
        return self.visit(node)

    def head_name(self, expression: Expr) -> str:
        return without_arity(super().head_name(expression))

    def simple_name(self, node: Node | None, holder: Expr | None, space: Space, is_called: bool = False) -> Expr:
        """A name with any type arguments, in scope or as a member of `holder`."""
        if node is None:
            return UNKNOWN
        name = first_part(node) or node
        arguments = parts(child_of_type(node, "type_argument_list"))
        if node.type == "generic_name" and not is_called:
            sought = with_arity(self.string(name), len(arguments) or self.text(node).count(b",") + 1).encode()
            found = self.lookup(sought, Space.TYPE) if holder is None else self.member_of(holder, sought, Space.TYPE)
            if space == Space.VALUE and not _is_qualifier(node if holder is None else node.parent):
                word = self.text(name)  # It may be a generic method that is passed without a call.
                found = self.either(found, self.lookup(word) if holder is None else self.member_of(holder, word))
            self.use(name, self.text(name), found, "type")
        elif holder is not None:
            found = self.member(holder, name, space)
        else:
            found = self.type_name(name) if space == Space.TYPE else self.name(name)
        return self.apply(found, arguments) if arguments else found

    def on_generic_name(self, node: Node) -> Expr:
        return self.simple_name(node, None, Space.VALUE)

    def on_qualified_name(self, node: Node) -> Expr:
        holder = self.type(node.child_by_field_name("qualifier"))
        return self.simple_name(node.child_by_field_name("name"), holder, Space.TYPE)

    def on_alias_qualified_name(self, node: Node) -> Expr:
        return self.simple_name(node.child_by_field_name("name"), self.expression(e.Namespace("")), Space.TYPE)

    def on_nullable_type(self, node: Node) -> Expr:
        inner = node.child_by_field_name("type")
        if inner and inner.type == "predefined_type" and self.text(inner) not in (b"string", b"object"):
            return self.expression(e.Builtin(f"{self.string(inner)}?"))
        return self.type(inner)

    on_ref_type = on_pointer_type = on_scoped_type = on_nullable_type

    def on_array_type(self, node: Node) -> Expr:
        rank = node.child_by_field_name("rank")
        self.visit(rank)
        # One with several dimensions is no `T[]`.
        return self.generic(
            "Array" if rank and child_of_type(rank, ",") else "array", self.type(node.child_by_field_name("type"))
        )

    def on_tuple_type(self, node: Node) -> Expr:
        for each in parts(node):
            self.name_only(each.child_by_field_name("name"))
        return self.generic("Tuple", *(self.type(each.child_by_field_name("type")) for each in parts(node)))

    # Variables and functions

    def name_only(self, name: Node | None) -> None:
        """Record the name of a tuple's part, a label or a parameter that nothing here will look up."""
        if name is not None:
            self.note_local(name)

    def attributes(self, node: Node) -> Expr:
        for child in node.named_children:
            if child.type == "attribute_list":
                self.visit(child)
        return UNKNOWN

    def on_variable_declaration(self, node: Node, flags: Flags = ()) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        for declarator in parts(node)[1:]:
            name, *rest = operands(declarator) or [declarator]
            value = self.expecting(rest[-1], declared) if rest else UNKNOWN
            if name.type == "tuple_pattern":
                self.take_apart(name, value)
            else:
                self.variable(name, declared or value, flags)
        return UNKNOWN

    def on_declaration_expression(self, node: Node, value: Expr = UNKNOWN) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        self.take_apart(node.named_children[-1], declared or value)
        return declared

    def take_apart(self, target: Node | None, value: Expr) -> None:
        if target is None:
            return
        if target.type == "declaration_expression":
            self.on_declaration_expression(target, value)
        elif target.type == "identifier":
            self.bind_node(target, value)
        else:
            for position, each in enumerate(parts(target)):
                inner = first_part(each) if each.type == "argument" else each
                if inner and each.type == "argument" and inner.type not in ("declaration_expression", target.type):
                    self.mark(self.visit(inner), "write")
                else:
                    self.take_apart(inner, self.part_of(value, position))

    def on_parameter_list(self, node: Node) -> Expr:
        for each in node.named_children:
            if each.type in ("parameter", "attribute_list"):
                self.visit(each)
        if name := node.child_by_field_name("name"):  # The grammar gives `params` no node of its own.
            item = self.derived(e.ElementOf, self.typed(node.child_by_field_name("type")))
            self.bind_node(name, self.parameter(item, variadic=True))
            self.label(name)
        return UNKNOWN

    on_bracketed_parameter_list = on_parameter_list

    def on_parameter(self, node: Node) -> Expr:
        self.attributes(node)
        declared, has_default = self.typed(node.child_by_field_name("type")), bool(child_of_type(node, "="))
        if has_default:
            self.expecting(node.named_children[-1], declared)
        if self.frame and any(self.text(each) == b"this" for each in node.children if each.type == "modifier"):
            self.frame.declaration.flag("receiver")
        name = node.child_by_field_name("name")
        self.label(name)
        value = self.parameter(declared, has_default)
        if self.symbol(name) is None:
            self.bind_node(name, value)
        return UNKNOWN

    def on_lambda_expression(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self.attributes(node)
        frame.declaration.value = self.typed(node.child_by_field_name("type"))
        self.field(node, "parameters")
        body = operands(node)[-1]
        value = self.visit(body)
        if body.type != "block":
            self.returns(value)
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    on_anonymous_method_expression = on_lambda_expression

    def on_implicit_parameter(self, node: Node) -> Expr:
        self.bind_node(node, self.parameter(UNKNOWN))
        return UNKNOWN

    def on_return_statement(self, node: Node) -> Expr:
        # Only an `async` function can return what would take its type from a task.
        expected = self.derived(e.Awaited, self.frame.declaration.value) if self.frame else UNKNOWN
        return self.returns(self.expecting(next(iter(operands(node)), None), expected))

    on_arrow_expression_clause = on_return_statement
