"""Rust's functions, expressions and patterns, and the arguments of macros."""

from tree_sitter import Node, Parser, Range

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.rust.items import RustItems
from code_context.parsing.locals import Local
from code_context.parsing.walker import first_part, parts

MACROS = "!"  # The namespace of all macros.

_NESTED_MACRO_PARSES = 4


class RustWalker(RustItems):
    macro_depth = 0

    # Functions

    def on_function_item(self, node: Node) -> Expr:
        position = self.item(node, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self.declare_generics(node, position)
        for each in parts(node.child_by_field_name("parameters")):
            pattern = each.child_by_field_name("pattern")
            if each.type == "self_parameter" or (pattern and pattern.type == "self"):
                frame.declaration.flag("receiver")
                self.bind(b"self", self.parameter(self.typed(each.child_by_field_name("type")) or self.this))
            elif pattern:
                self.pattern(pattern, self.parameter(self.typed(each.child_by_field_name("type"))))
        frame.declaration.value = self.typed(node.child_by_field_name("return_type"))
        self.field(node, "body")
        self.end_function(frame)
        self.leave(saved)
        return UNKNOWN

    on_function_signature_item = on_function_item

    def on_closure_expression(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        for each in parts(node.child_by_field_name("parameters")):
            declared = self.typed(each.child_by_field_name("type")) if each.type == "parameter" else UNKNOWN
            self.pattern(each.child_by_field_name("pattern") if declared else each, self.parameter(declared))
        frame.declaration.value = self.typed(node.child_by_field_name("return_type"))
        self.returns(self.field(node, "body"))
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    # Expressions

    def on_self(self, _node: Node) -> Expr:
        local = self.locals.get(b"self")
        return local.value if local else self.this

    def on_field_expression(self, node: Node) -> Expr:
        value, name = self.field(node, "value"), node.child_by_field_name("field")
        if name and self.text(name).isdigit():
            return self.part_of(value, int(self.text(name)[:3]))
        return self.member(value, name)

    def on_call_expression(self, node: Node) -> Expr:
        arguments = [each for each in parts(node.child_by_field_name("arguments")) if each.type != "attribute_item"]
        function = node.child_by_field_name("function")
        callee = self.visit(function)
        if function and function.type == "parenthesized_expression":  # `(a.b)()` calls a field, not a method.
            callee = self.derived(e.ValueOf, callee)
        return self.call(callee, arguments)

    def on_index_expression(self, node: Node) -> Expr:
        indexed = self.values(node)[0]
        return indexed if node.named_children[-1].type == "range_expression" else self.derived(e.Applied, indexed)

    def on_try_expression(self, node: Node) -> Expr:
        return self.derived(e.Unwrapped, self.last_value(node))

    def on_await_expression(self, node: Node) -> Expr:
        return self.derived(e.Awaited, self.last_value(node))

    def on_type_cast_expression(self, node: Node) -> Expr:
        value = self.field(node, "value")
        return self.typed(node.child_by_field_name("type")) or value

    def on_tuple_expression(self, node: Node) -> Expr:
        return self.container("tuple", *self.values(node))

    def on_array_expression(self, node: Node) -> Expr:
        return self.container("array", *self.values(node)[:1])

    def on_binary_expression(self, node: Node) -> Expr:
        return self.values(node)[0]

    def on_assignment_expression(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        if left and self.locals.get(self.text(left)) == Local(UNKNOWN):
            self.locals[self.note_local(left)] = Local(self.field(node, "right"))
            return UNKNOWN
        self.assignment(node)
        return UNKNOWN

    on_compound_assignment_expr = on_assignment_expression

    def on_struct_expression(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        whole = self.derived(e.InstanceOf, self.qualifier(name))
        for each in parts(node.child_by_field_name("body")):
            if each.type == "field_initializer":
                self.member(whole, each.child_by_field_name("field"), kind="write")
                self.field(each, "value")
            else:
                if each.type == "shorthand_field_initializer":
                    self.member(whole, each.named_children[-1], kind="write")
                self.visit(each)
        return whole

    def on_return_expression(self, node: Node) -> Expr:
        self.children(node)
        return self.null

    on_break_expression = on_continue_expression = on_return_expression

    def on_expression_statement(self, node: Node) -> Expr:
        value = self.last_value(node)
        return self.null if self.source[node.end_byte - 1] == ord(";") else value

    def on_if_expression(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.field(node, "condition")
        value = self.field(node, "consequence")
        self.unbind(mark)
        return self.either(value, self.field(node, "alternative"))

    def on_for_expression(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.pattern(node.child_by_field_name("pattern"), self.derived(e.ElementOf, self.field(node, "value")))
        self.field(node, "body")
        self.unbind(mark)
        return UNKNOWN

    def on_match_expression(self, node: Node) -> Expr:
        subject, results = self.field(node, "value"), []
        for arm in parts(node.child_by_field_name("body")):
            mark = len(self.undo)
            if guarded := arm.child_by_field_name("pattern"):
                condition = guarded.child_by_field_name("condition")
                self.pattern(guarded.child(0), subject)
                self.visit(condition)
                results.append(self.field(arm, "value"))
            else:
                self.visit(arm)
            self.unbind(mark)
        # All arms have one type, so the first that says anything speaks for them.
        return self.any_of([value for value in results if value][:3])

    # Patterns

    def on_let_declaration(self, node: Node) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        value = self.expecting(node.child_by_field_name("value"), declared)
        self.field(node, "alternative")
        self.pattern(node.child_by_field_name("pattern"), declared or value)
        return UNKNOWN

    on_let_condition = on_let_declaration

    def pattern(self, node: Node | None, value: Expr) -> None:
        if node is None:
            return
        kind = node.type
        if kind == "identifier" and not self.text(node)[:1].isupper():
            self.bind_node(node, value)
        elif kind in ("tuple_pattern", "tuple_struct_pattern"):
            self._tuple_pattern(node, value)
        elif kind == "struct_pattern":
            whole = self.derived(e.InstanceOf, self.qualifier(node.child_by_field_name("type")))
            for each in parts(node)[1:]:
                if name := each.child_by_field_name("name"):
                    part = self.member(whole, name)
                    if inner := each.child_by_field_name("pattern"):
                        self.pattern(inner, part)
                    else:
                        self.bind_node(name, part)
        elif kind.endswith("_pattern") and kind != "range_pattern":
            for each in parts(node):
                self.pattern(each, self.derived(e.ElementOf, value) if kind == "slice_pattern" else value)
        else:
            self.visit(node)

    def _tuple_pattern(self, node: Node, value: Expr) -> None:
        variant = node.child_by_field_name("type")
        inner = [each for each in node.children if (each.is_named or each.type == "_") and each != variant]
        if variant:
            name = self.text(variant).rpartition(b":")[2]
            constructor = self.visit(variant)
            if name in (b"Some", b"Ok", b"Ready"):
                value = self.container("tuple", self.derived(e.Unwrapped, value))
            else:
                value = UNKNOWN if name == b"Err" else constructor
        for position, each in enumerate(inner):
            self.pattern(each, self.part_of(value, position))

    # Macros

    def macro(self, name: bytes) -> Expr:
        return self.member_of(self.expression(e.Namespace(MACROS)), name, Space.ANY)

    def erased_macro(self, name: bytes) -> Expr:
        return self.macro(name)

    def on_macro_definition(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "macro")
        declaration = self.declarations[position]
        declaration.path = f"{MACROS}.{declaration.name}"
        self.register("published", declaration.path, position)
        saved = self.enter(position)
        for rule in parts(node):
            self.field(rule, "right")
        self.leave(saved)
        return UNKNOWN

    def on_macro_invocation(self, node: Node) -> Expr:
        path, tokens = node.named_children[0], node.named_children[-1]
        name_node = path.child_by_field_name("name") or path
        name = self.text(name_node)
        self.use(name_node, name, self.macro(name), "call")
        arguments = self._as_expression(tokens)
        if arguments is None:
            return self.visit(tokens)
        self.macro_depth += 1
        value = self.visit(arguments)
        self.macro_depth -= 1
        if name in (b"panic", b"unreachable", b"todo", b"unimplemented"):
            return self.null
        if name == b"ready":
            return self.derived(e.Unwrapped, value)
        return value if name in (b"vec", b"pin", b"dbg") else UNKNOWN

    def _as_expression(self, tokens: Node) -> Node | None:
        """A macro's arguments, parsed where they stand as a tuple, an array or a block, if they are one."""
        if self.macro_depth >= _NESTED_MACRO_PARSES or tokens.named_child_count == 0:
            return None
        span = Range(tokens.start_point, tokens.end_point, tokens.start_byte, tokens.end_byte)
        statement = first_part(Parser(self.grammar, included_ranges=[span]).parse(self.source).root_node)
        expression = first_part(statement) if statement else None
        is_whole = expression is not None and expression.byte_range == tokens.byte_range
        return expression if is_whole and expression and not expression.has_error else None

    def on_token_tree(self, node: Node) -> Expr:
        """Follow `a::b` and `a.b()` through tokens that have no syntax tree."""
        value, before = UNKNOWN, ""
        tokens = node.children
        for token, after in zip(tokens, [*(each.type for each in tokens[1:]), ""], strict=True):
            kind = token.type
            if kind == "identifier":
                value = self._token_name(token, value, before, after)
            elif kind in ("token_tree", "token_repetition"):
                is_call = before == "identifier" and self.source[token.start_byte] == ord("(")
                callee = self.mark(value, "call") if is_call else UNKNOWN
                use = self.use_of(callee)
                self.on_token_tree(token)
                # The arguments are not counted, so the call says nothing about which overload it means.
                value = self.result_of(callee, None)
                if use:
                    use.expression = value
            elif kind == "self":
                value = self.qualifier(token) if after == "::" else self.on_self(token)
            elif kind not in (".", "::"):
                value = self.visit(token) if kind in ("crate", "super", "metavariable") else UNKNOWN
            before = kind
        return UNKNOWN

    on_token_repetition = on_token_tree

    def _token_name(self, token: Node, value: Expr, before: str, after: str) -> Expr:
        name = self.text(token)
        if after == "!":
            self.use(token, name, self.macro(name), "call")
            return UNKNOWN
        if before in (".", "::"):
            return self.member(
                value, token, Space.TYPE if after == "::" else Space.VALUE if before == "." else Space.ANY
            )
        if before in ("fn", "let", "mut", "struct", "mod", "$") or after == ":":
            return UNKNOWN
        if name == b"Self" or name in self.locals or self.symbol(token) is not None:
            return self.on_identifier(token)
        return self.use(
            token, name, self.expression(e.Loose(self.lookup(name, Space.TYPE if after == "::" else Space.ANY)))
        )
