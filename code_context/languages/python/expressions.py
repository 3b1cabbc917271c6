"""Python's expressions, and the types that are written as expressions."""

import re

from tree_sitter import Node

from code_context.facts import facts as f
from code_context.facts.facts import Declaration
from code_context.parsing.walker import Walker, parts

_DOTTED_NAME = re.compile(rb"[A-Za-z_][\w.]*")
# The built-in functions whose result depends on their arguments. Other calls do without, which halves the facts.
_GENERIC_CALLS = frozenset(
    b"cast copy deepcopy enumerate frozenset iter list max min next reversed set sorted tuple type TypeVar".split()
)


class PythonExpressions(Walker):
    LITERALS = {  # noqa: RUF012
        "integer": "int", "float": "float", "true": "bool", "false": "bool", "none": "null",
    }  # fmt: skip
    IGNORED = ("future_import_statement", "ellipsis", "pass_statement")
    WRAPPERS = ("parenthesized_expression", "type")

    class_body: dict[bytes, int] | None = None  # The names so far, while directly in a class's body.
    in_annotation = False

    def on_identifier(self, node: Node) -> int:
        name = self.source[node.start_byte : node.end_byte]
        if self.class_body and name in self.class_body:
            return self.use(node, name, self.class_body[name])
        local = self.locals.get(name)
        if local is None:
            expression = self.row_ids[f.NAME, self.name_ids[name], f.FILE]
            return self.use(node, name, expression, f.TYPES if self.in_annotation else f.READ)
        if local < 0:
            return self.use(node, name, ~local)
        self.last_use = None
        return local

    def on_attribute(self, node: Node) -> int:
        children = node.named_children
        first, last = children[0], children[-1]
        receiver, name = self.handlers[first.kind_id](self, first), self.source[last.start_byte : last.end_byte]
        expression = self.row_ids[f.MEMBER, receiver, self.name_ids[name]]
        return self.use(last, name, expression, f.TYPES if self.in_annotation else f.READ)

    on_member_type = on_attribute

    def on_call(self, node: Node) -> int:
        children = node.named_children
        function, arguments = children[0], children[-1]
        if self.frame is None and self.source.startswith(b"__all__.", node.start_byte):
            self.export_all(arguments)
        callee = self.handlers[function.kind_id](self, function)
        use = self.use_of(callee)
        name = self.last_name if use else b""
        if name in _GENERIC_CALLS and arguments.type == "argument_list":
            return self._generic_call(callee, name, parts(arguments))
        if name in (b"getattr", b"hasattr") and len(given := parts(arguments)) > 1 and given[1].type == "string":
            member = self.text(given[1]).strip(b"\"'")
            value = self.member_of(self.visit(given[0]), member)
            self.use(given[1], member, self.expression(f.MENTION, value))
            return self.either(value, *map(self.visit, given[2:])) if name == b"getattr" else f.UNKNOWN
        if name == b"isinstance" and len(tested := parts(arguments)) == 2:
            self.visit(tested[0])
            types = self.values(tested[1]) if tested[1].type == "tuple" else [self.visit(tested[1])]
            self.narrow(tested[0], self.derived(f.INSTANCE, self.either(*types)))
            return f.UNKNOWN
        counted = self._arguments(arguments)
        if name == b"super":
            return self.derived(f.SUPER, self.this)
        result = callee and self.row_ids[f.CALL, callee, counted]
        if not use and self.rows[callee][0] == f.TYPE_OF:
            return self.use(function, b"cls", result, f.CALLS)
        if use:
            use.kind, use.expression = f.CALLS, result
        self.last_use = use
        return result

    def _arguments(self, node: Node) -> int:
        if node.type != "argument_list":
            self.visit(node)
            return f.COUNTED - 1
        handlers, given, is_counted = self.handlers, node.named_children, True
        for each in given:
            handlers[each.kind_id](self, each)
            is_counted = is_counted and self.source[each.start_byte] not in b"*#"
        return f.COUNTED - len(given) if is_counted else f.UNCOUNTED

    def _generic_call(self, callee: int, name: bytes, arguments: list[Node]) -> int:
        if name == b"cast" and len(arguments) == 2:
            self.mark(callee, f.CALLS)
            value = self.typed(arguments[0])
            self.visit(arguments[1])
            return value
        if name == b"TypeVar":
            return self.either(*(self.type(each) for each in arguments[1:]))
        return self.call(callee, arguments)

    def on_keyword_argument(self, node: Node) -> int:
        value = node.named_children[-1]
        return self.handlers[value.kind_id](self, value)

    def on_string(self, node: Node) -> int:
        if self.in_annotation:
            return self._quoted_type(node)
        if self.source[node.start_byte] not in b"\"'":
            self.children(node)
        return self.row_ids[f.LITERAL, self.name_ids[b"str"], 0]

    def on_concatenated_string(self, node: Node) -> int:
        return self.last_value(node)

    def _quoted_type(self, node: Node) -> int:
        text = self.text(node)
        types = []
        for match in _DOTTED_NAME.finditer(text):
            first, *rest = match[0].split(b".")
            value = self.use_inside(node, match.start(), first, self.lookup(first), f.TYPES)
            for name in rest:
                value = self.use_inside(node, match.start(), name, self.member_of(value, name), f.TYPES)
            types.append(value)
        if b"[" in text and types:
            return self.expression(f.APPLY, types[0], self.sequence(types[1:]))
        return self.either(*types)

    def type(self, node: Node | None) -> int:
        outer, self.in_annotation = self.in_annotation, True
        value = self.visit(node)
        self.in_annotation = outer
        return self.this if self.this and self.last_name == b"Self" and self.use_of(value) else value

    def on_subscript(self, node: Node) -> int:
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
        return self.derived(f.APPLY, value, self.sequence(values))

    on_generic_type = on_subscript

    def on_slice(self, node: Node) -> int:
        self.children(node)
        return self.named(f.LITERAL, "slice")

    def on_binary_operator(self, node: Node) -> int:
        children = node.children
        left, right = self.visit(children[0]), self.visit(children[-1])
        if children[1].type in ("|", "or", "and"):
            return right if children[1].type == "and" else self.either(left, right)
        return left if self.rows[left][0] == f.LITERAL else f.UNKNOWN

    on_boolean_operator = on_union_type = on_binary_operator

    def on_conditional_expression(self, node: Node) -> int:
        first, *others = parts(node)
        later = [self.visit(each) for each in others]
        return self.either(self.visit(first), *later[1:])

    def on_await(self, node: Node) -> int:
        return self.derived(f.AWAIT, self.last_value(node))

    def on_list(self, node: Node) -> int:
        values = [self.visit(child) for child in node.named_children]
        return self.container("list", values[0] if values and values[0] == values[-1] else f.UNKNOWN)

    on_set = on_list

    def on_tuple(self, node: Node) -> int:
        values = self.values(node)
        return self.container("tuple", *values) if 0 < len(values) <= 4 else self.container("list", f.UNKNOWN)

    on_expression_list = on_tuple

    def on_dictionary(self, node: Node) -> int:
        self.children(node)
        return self.container("dict", f.UNKNOWN, f.UNKNOWN)

    def export_all(self, names: Node) -> None:
        for string in names.named_children:
            if string.type == "string":
                name = self.text(string).strip(b"\"'")
                self.use(string, name, self.expression(f.MENTION, self.lookup(name)), f.IMPORTS)
                self.add(Declaration(name.decode(errors="replace"), "listed", f.FILE, f.LOCAL))
        if names.type not in ("list", "tuple") or any(each.type != "string" for each in parts(names)):
            self.add(Declaration("*", "listed", f.FILE, f.LOCAL))
