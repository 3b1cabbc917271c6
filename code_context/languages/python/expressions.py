"""Python's expressions, and the types that are written as expressions."""

import re
from collections.abc import Mapping

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

_LONGEST_TUPLE = 4  # Of those whose parts are told apart.
_LONGEST_TEXT = 100
_ARGUMENTS_THAT_TELL = 2
_CLASS_NAME = re.compile(rb"(?:\w++\.)*+_?[A-Z]++[a-z]\w*+")
_DOTTED_NAME = re.compile(rb"[A-Za-z_][\w.]*")
# The built-in functions whose result depends on their arguments. Other calls do without, which halves the facts.
_GENERIC_CALLS = frozenset(
    b"""cast copy deepcopy enumerate frozenset iter list max min next partial replace reversed set sorted tuple type
    TypeVar""".split()
)


def string_content(node: Node | None) -> Node | None:
    """The text of a string that has nothing interpolated."""
    is_plain = node is not None and node.type == "string" and node.child_count == 3
    return child_of_type(node, "string_content") if is_plain else None


class PythonExpressions(Walker):
    LITERALS = {  # noqa: RUF012
        "integer": "int", "float": "float", "true": "bool", "false": "bool",
    }  # fmt: skip
    NULLS = ("none",)
    IGNORED = ("future_import_statement", "ellipsis", "pass_statement")
    WRAPPERS = ("parenthesized_expression", "type")

    IS_DYNAMIC = True

    class_body: dict[bytes, Expr] | None = None  # The names so far, while directly in a class's body.
    in_annotation = False
    stand_ins: Mapping[bytes, Expr] = {}  # The type parameter that each `TypeVar` is here.
    called = UNKNOWN  # What the argument being walked is passed to.

    def on_identifier(self, node: Node) -> Expr:
        name = self.source[(start := node.start_byte) : node.end_byte]
        if self.class_body and name in self.class_body:
            return self.use_spelt(node, name, self.class_body[name])
        local = self.locals.get(name)
        if local is None:
            expression = self.expression(e.Name(self.spelling(name), FILE))
            self.use_spelt(node, name, expression, "type" if self.in_annotation else "value")
            return self.stand_ins.get(name, expression)
        if local.is_symbol:
            return self.use_spelt(node, name, local.value)
        self.local_offsets[name].append(start)
        self.last_use = None
        return local.value

    def on_attribute(self, node: Node) -> Expr:
        children = node.named_children
        first, last = children[0], children[-1]
        receiver, name = self.handlers[first.kind_id](self, first), self.source[last.start_byte : last.end_byte]
        expression = self.expression(e.Member(receiver, self.spelling(name)))
        return self.use_spelt(last, name, expression, "type" if self.in_annotation else "value")

    on_member_type = on_attribute

    def on_call(self, node: Node) -> Expr:
        children = node.named_children
        function, arguments = children[0], children[-1]
        if self.frame is None and self.source.startswith(b"__all__.", node.start_byte):
            self.export_all(arguments)
        callee = self.handlers[function.kind_id](self, function)
        use = self.use_of(callee)
        name = self.last_name if use else b""
        if name == b"patch":
            self._patched(arguments)
        if (name in _GENERIC_CALLS or name in self.telling_calls) and arguments.type == "argument_list":
            return self._generic_call(callee, name, parts(arguments))
        if name in (b"getattr", b"hasattr") and len(given := parts(arguments)) > 1 and given[1].type == "string":
            member = self.text(given[1]).strip(b"\"'")
            value = self.member_of(self.visit(given[0]), member)
            self.use(given[1], member, self.expression(e.Doubtful(value)))
            return self.either(value, *map(self.visit, given[2:])) if name == b"getattr" else UNKNOWN
        if name == b"isinstance" and len(tested := parts(arguments)) == 2:
            self.visit(tested[0])
            types = self.values(tested[1]) if tested[1].type == "tuple" else [self.visit(tested[1])]
            self.narrow(tested[0], self.derived(e.InstanceOf, self.either(*types)))
            return UNKNOWN
        counted = self._arguments(callee, arguments)
        if name == b"super":
            return self.derived(e.SuperOf, self.this)
        result = callee and self.expression(e.CallOf(callee, counted))
        if not use and isinstance(self.rows[callee], e.TypeOf):
            return self.use(function, b"cls", result, "call")
        if use:
            use.kind, use.expression = "call", result
        self.last_use = use
        return result

    def _arguments(self, callee: Expr, node: Node) -> e.Arguments:
        """Visit them, and return how many there are if that is evident. A class among them may be what comes back."""
        if node.type != "argument_list":
            self.visit(node)
            return 1
        handlers, given, is_counted = self.handlers, node.named_children, True
        classes: dict[int, Expr] = {}
        for position, each in enumerate(given):
            self.called = callee
            value = handlers[each.kind_id](self, each)
            is_counted = is_counted and self.source[each.start_byte] not in b"*#"
            if position < _ARGUMENTS_THAT_TELL and _CLASS_NAME.fullmatch(self.source, each.start_byte, each.end_byte):
                classes[position] = value
        if is_counted and classes:
            return tuple(classes.get(position, UNKNOWN) for position in range(len(given)))
        return len(given) if is_counted else None

    def _generic_call(self, callee: Expr, name: bytes, arguments: list[Node]) -> Expr:
        if name == b"cast" and len(arguments) == 2:
            self.mark(callee, "call")
            value = self.typed(arguments[0])
            self.visit(arguments[1])
            return value
        if name == b"TypeVar":
            self.called = callee
            return self.either(*(self.type(each) for each in arguments[1:]))
        use, values = self.use_of(callee), list[Expr]()
        for each in arguments:
            if each.type == "keyword_argument":
                self.keyword(callee, each.children[0], values[0] if values else UNKNOWN)
                self.visit(each.children[-1])
                values.append(UNKNOWN)
            elif (content := string_content(each)) and name in self.telling_calls and not values:
                values.append(self.expression(e.Text(self.string(content)[:_LONGEST_TEXT])))
            else:
                values.append(self.visit(each))
        is_counted = not any(each.type.endswith("splat") for each in arguments)
        result = self.result_of(callee, tuple(values) if is_counted else None)
        if use:
            use.kind, use.expression = "call", result
        self.last_use = use
        return result

    def _patched(self, arguments: Node) -> None:
        """`patch("shop.tax.rate")` replaces that name, and fails once it is gone."""
        content = string_content(first_part(arguments))
        names = self.text(content).split(b".") if content and _DOTTED_NAME.fullmatch(self.text(content)) else []
        if content and len(names) > 1:
            use, name, offset = self.last_use, self.last_name, len(names[0])
            value = self.expression(e.Imported(self.spelling(names[0])))
            for each in names[1:]:
                value = self.use_inside(content, offset + 1, each, self.member_of(value, each))
                offset += len(each) + 1
            self.last_use, self.last_name = use, name

    def on_keyword_argument(self, node: Node) -> Expr:
        children = node.named_children
        self.keyword(self.called, children[0])
        value = children[-1]
        return self.handlers[value.kind_id](self, value)

    def on_string(self, node: Node) -> Expr:
        if self.in_annotation:
            return self._quoted_type(node)
        if self.source[node.start_byte] not in b"\"'":
            self.children(node)
        return self.literal("str")

    def on_concatenated_string(self, node: Node) -> Expr:
        return self.last_value(node)

    def _quoted_type(self, node: Node) -> Expr:
        text = self.text(node)
        types = []
        for match in _DOTTED_NAME.finditer(text):
            first, *rest = match[0].split(b".")
            offset = match.start()
            value = self.use_inside(node, offset, first, self.lookup(first), "type")
            value = self.stand_ins.get(first, value)
            for before, name in zip([first, *rest], rest, strict=False):
                offset += len(before) + 1
                value = self.use_inside(node, offset, name, self.member_of(value, name), "type")
            types.append(value)
        if b"[" in text and types:
            return self.applied(types[0], types[1:])
        return self.either(*types)

    def type(self, node: Node | None) -> Expr:
        outer, self.in_annotation = self.in_annotation, True
        value = self.visit(node)
        self.in_annotation = outer
        return self.this if self.this and self.last_name == b"Self" and self.use_of(value) else value

    def on_subscript(self, node: Node) -> Expr:
        base, *arguments = parts(node)
        if base.type == "identifier" and node.type == "generic_type":
            arguments = parts(arguments[0])
        value, outer = self.visit(base), self.in_annotation
        name = self.last_name if self.use_of(value) else b""
        # In these, a string is a value even inside an annotation, or a type even outside one.
        self.in_annotation = name in (b"Union", b"Optional", b"Callable") or (outer and name != b"Literal")
        values = [self.visit(arguments[0])] if arguments else []
        self.in_annotation = self.in_annotation and name != b"Annotated"
        values += map(self.visit, arguments[1:])
        self.in_annotation = outer
        if name in (b"tuple", b"Tuple") and len(arguments) == 2 and self.text(arguments[1]) == b"...":
            return self.generic("Sequence", values[0])
        return self.applied(value, values)

    on_generic_type = on_subscript

    def on_slice(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("slice")

    def on_binary_operator(self, node: Node) -> Expr:
        children = node.children
        left, right = self.visit(children[0]), self.visit(children[-1])
        if children[1].type in ("|", "or", "and"):
            return right if children[1].type == "and" else self.either(left, right)
        # `"%s" % x` is a string, but `2 * x` is whatever `x` makes of it.
        is_text = self.rows[left] == e.LiteralOf("str") and children[1].type == "%"
        return left if is_text or (left == right and isinstance(self.rows[left], e.LiteralOf)) else UNKNOWN

    on_boolean_operator = on_union_type = on_binary_operator

    def on_conditional_expression(self, node: Node) -> Expr:
        first, *others = parts(node)
        later = [self.visit(each) for each in others]
        return self.either(self.visit(first), *later[1:])

    def on_await(self, node: Node) -> Expr:
        return self.derived(e.Awaited, self.last_value(node))

    def on_list(self, node: Node) -> Expr:
        return self.container("list", self.any_of(self.values(node)))

    on_set = on_list

    def on_tuple(self, node: Node) -> Expr:
        values = self.values(node)
        if 0 < len(values) <= _LONGEST_TUPLE and not child_of_type(node, "list_splat"):
            return self.container("tuple", *values)
        return self.container("list", UNKNOWN)

    on_expression_list = on_tuple

    def on_list_splat(self, node: Node) -> Expr:
        return self.derived(e.ElementOf, self.last_value(node))

    def on_dictionary(self, node: Node) -> Expr:
        self.children(node)
        return self.container("dict", UNKNOWN, UNKNOWN)

    def export_all(self, names: Node) -> None:
        for string in names.named_children:
            if string.type == "string":
                name = self.text(string).strip(b"\"'")
                self.use(string, name, self.expression(e.Doubtful(self.lookup(name))), "import")
                self.add(Declaration(name.decode(errors="replace"), "listed", FILE, ("local",)))
        if names.type not in ("list", "tuple") or any(each.type != "string" for each in parts(names)):
            self.add(Declaration("*", "listed", FILE, ("local",)))
