"""Rust's functions, expressions and patterns, and the arguments of macros."""

from tree_sitter import Node, Parser, Range

from code_context.facts import facts as f
from code_context.languages.rust.items import RustItems
from code_context.parsing.walker import first_part, parts

MACROS = "!"  # The namespace of all macros.

_NESTED_MACRO_PARSES = 4


class RustWalker(RustItems):
    macro_depth = 0

    # Functions

    def on_function_item(self, node: Node) -> int:
        position = self.item(node, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self.declare_generics(node, position)
        for each in parts(node.child_by_field_name("parameters")):
            pattern = each.child_by_field_name("pattern")
            if each.type == "self_parameter" or (pattern and pattern.type == "self"):
                frame.declaration.flags |= f.RECEIVER
                self.bind(b"self", self.parameter(self.typed(each.child_by_field_name("type")) or self.this))
            elif pattern:
                self.pattern(pattern, self.parameter(self.typed(each.child_by_field_name("type"))))
        frame.declaration.value = self.typed(node.child_by_field_name("return_type"))
        self.field(node, "body")
        self.end_function(frame)
        self.leave(saved)
        return f.UNKNOWN

    on_function_signature_item = on_function_item

    def on_closure_expression(self, node: Node) -> int:
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        for each in parts(node.child_by_field_name("parameters")):
            declared = self.typed(each.child_by_field_name("type")) if each.type == "parameter" else f.UNKNOWN
            self.pattern(each.child_by_field_name("pattern") if declared else each, self.parameter(declared))
        frame.declaration.value = self.typed(node.child_by_field_name("return_type"))
        self.returns(self.field(node, "body"))
        self.end_function(frame)
        self.leave(saved)
        return self.expression(f.DECLARED, position)

    # Expressions

    def on_self(self, _node: Node) -> int:
        return self.locals.get(b"self", self.this)

    def on_field_expression(self, node: Node) -> int:
        value, name = self.field(node, "value"), node.child_by_field_name("field")
        if name and self.text(name).isdigit():
            return self.derived(f.PART, value, int(self.text(name)[:3]))
        return self.member(value, name)

    def on_call_expression(self, node: Node) -> int:
        arguments = [each for each in parts(node.child_by_field_name("arguments")) if each.type != "attribute_item"]
        function = node.child_by_field_name("function")
        callee = self.visit(function)
        if function and function.type == "parenthesized_expression":  # `(a.b)()` calls a field, not a method.
            callee = self.derived(f.EITHER, callee, callee)
        return self.call(callee, arguments)

    def on_index_expression(self, node: Node) -> int:
        indexed = self.values(node)[0]
        return indexed if node.named_children[-1].type == "range_expression" else self.derived(f.APPLY, indexed)

    def on_try_expression(self, node: Node) -> int:
        return self.derived(f.UNWRAP, self.last_value(node))

    def on_await_expression(self, node: Node) -> int:
        return self.derived(f.AWAIT, self.last_value(node))

    def on_type_cast_expression(self, node: Node) -> int:
        value = self.field(node, "value")
        return self.typed(node.child_by_field_name("type")) or value

    def on_tuple_expression(self, node: Node) -> int:
        return self.container("tuple", *self.values(node))

    def on_array_expression(self, node: Node) -> int:
        return self.container("array", *self.values(node)[:1])

    def on_binary_expression(self, node: Node) -> int:
        return self.values(node)[0]

    def on_assignment_expression(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        if left and self.locals.get(self.text(left)) == f.UNKNOWN:
            self.locals[self.text(left)] = self.field(node, "right")
            return f.UNKNOWN
        self.assignment(node)
        return f.UNKNOWN

    on_compound_assignment_expr = on_assignment_expression

    def on_struct_expression(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        whole = self.derived(f.INSTANCE, self.qualifier(name))
        for each in parts(node.child_by_field_name("body")):
            if each.type == "field_initializer":
                self.member(whole, each.child_by_field_name("field"), kind=f.WRITES)
                self.field(each, "value")
            else:
                if each.type == "shorthand_field_initializer":
                    self.member(whole, each.named_children[-1], kind=f.WRITES)
                self.visit(each)
        return whole

    def on_return_expression(self, node: Node) -> int:
        self.children(node)
        return self.named(f.LITERAL, "null")

    on_break_expression = on_continue_expression = on_return_expression

    def on_expression_statement(self, node: Node) -> int:
        value = self.last_value(node)
        return self.named(f.LITERAL, "null") if self.source[node.end_byte - 1] == ord(";") else value

    def on_if_expression(self, node: Node) -> int:
        mark = len(self.undo)
        self.field(node, "condition")
        value = self.field(node, "consequence")
        self.unbind(mark)
        return self.either(value, self.field(node, "alternative"))

    def on_for_expression(self, node: Node) -> int:
        mark = len(self.undo)
        self.pattern(node.child_by_field_name("pattern"), self.derived(f.ELEMENT, self.field(node, "value")))
        self.field(node, "body")
        self.unbind(mark)
        return f.UNKNOWN

    def on_match_expression(self, node: Node) -> int:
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

    def on_let_declaration(self, node: Node) -> int:
        declared = self.typed(node.child_by_field_name("type"))
        value = self.expecting(node.child_by_field_name("value"), declared)
        self.field(node, "alternative")
        self.pattern(node.child_by_field_name("pattern"), declared or value)
        return f.UNKNOWN

    on_let_condition = on_let_declaration

    def pattern(self, node: Node | None, value: int) -> None:
        if node is None:
            return
        kind = node.type
        if kind == "identifier" and not self.text(node)[:1].isupper():
            self.bind_node(node, value)
        elif kind in ("tuple_pattern", "tuple_struct_pattern"):
            self._tuple_pattern(node, value)
        elif kind == "struct_pattern":
            whole = self.derived(f.INSTANCE, self.qualifier(node.child_by_field_name("type")))
            for each in parts(node)[1:]:
                if name := each.child_by_field_name("name"):
                    part = self.member(whole, name)
                    if inner := each.child_by_field_name("pattern"):
                        self.pattern(inner, part)
                    else:
                        self.bind_node(name, part)
        elif kind.endswith("_pattern") and kind != "range_pattern":
            for each in parts(node):
                self.pattern(each, self.derived(f.ELEMENT, value) if kind == "slice_pattern" else value)
        else:
            self.visit(node)

    def _tuple_pattern(self, node: Node, value: int) -> None:
        variant = node.child_by_field_name("type")
        inner = [each for each in node.children if (each.is_named or each.type == "_") and each != variant]
        if variant:
            name = self.text(variant).rpartition(b":")[2]
            constructor = self.visit(variant)
            if name in (b"Some", b"Ok", b"Ready"):
                value = self.container("tuple", self.derived(f.UNWRAP, value))
            else:
                value = f.UNKNOWN if name == b"Err" else constructor
        for position, each in enumerate(inner):
            self.pattern(each, self.derived(f.PART, value, position))

    # Macros

    def macro(self, name: bytes) -> int:
        return self.member_of(self.named(f.NAMESPACE, MACROS), name, f.ANY)

    def erased_macro(self, name: bytes) -> int:
        return self.macro(name)

    def on_macro_definition(self, node: Node) -> int:
        position = self.declare(node.child_by_field_name("name"), "macro")
        declaration = self.declarations[position]
        declaration.path = f"{MACROS}.{declaration.name}"
        self.listed[f.PUBLISHED + declaration.path].append(position)
        saved = self.enter(position)
        for rule in parts(node):
            self.field(rule, "right")
        self.leave(saved)
        return f.UNKNOWN

    def on_macro_invocation(self, node: Node) -> int:
        path, tokens = node.named_children[0], node.named_children[-1]
        name_node = path.child_by_field_name("name") or path
        name = self.text(name_node)
        self.use(name_node, name, self.macro(name), f.CALLS)
        arguments = self._as_expression(tokens)
        if arguments is None:
            return self.visit(tokens)
        self.macro_depth += 1
        value = self.visit(arguments)
        self.macro_depth -= 1
        if name in (b"panic", b"unreachable", b"todo", b"unimplemented"):
            return self.named(f.LITERAL, "null")
        if name == b"ready":
            return self.derived(f.UNWRAP, value)
        return value if name in (b"vec", b"pin", b"dbg") else f.UNKNOWN

    def _as_expression(self, tokens: Node) -> Node | None:
        """A macro's arguments, parsed where they stand as a tuple, an array or a block, if they are one."""
        if self.macro_depth >= _NESTED_MACRO_PARSES or tokens.named_child_count == 0:
            return None
        span = Range(tokens.start_point, tokens.end_point, tokens.start_byte, tokens.end_byte)
        statement = first_part(Parser(self.grammar, included_ranges=[span]).parse(self.source).root_node)
        expression = first_part(statement) if statement else None
        is_whole = expression is not None and expression.byte_range == tokens.byte_range
        return expression if is_whole and expression and not expression.has_error else None

    def on_token_tree(self, node: Node) -> int:
        """Follow `a::b` and `a.b()` through tokens that have no syntax tree."""
        value, before = f.UNKNOWN, ""
        tokens = node.children
        for token, after in zip(tokens, [*(each.type for each in tokens[1:]), ""], strict=True):
            kind = token.type
            if kind == "identifier":
                value = self._token_name(token, value, before, after)
            elif kind in ("token_tree", "token_repetition"):
                is_call = before == "identifier" and self.source[token.start_byte] == ord("(")
                callee = self.mark(value, f.CALLS) if is_call else f.UNKNOWN
                use = self.use_of(callee)
                self.on_token_tree(token)
                # The arguments are not counted, so the call says nothing about which overload it means.
                value = self.derived(f.CALL, callee, f.UNCOUNTED)
                if use:
                    use.expression = value
            elif kind == "self":
                value = self.qualifier(token) if after == "::" else self.on_self(token)
            elif kind not in (".", "::"):
                value = self.visit(token) if kind in ("crate", "super", "metavariable") else f.UNKNOWN
            before = kind
        return f.UNKNOWN

    on_token_repetition = on_token_tree

    def _token_name(self, token: Node, value: int, before: str, after: str) -> int:
        name = self.text(token)
        if after == "!":
            self.use(token, name, self.macro(name), f.CALLS)
            return f.UNKNOWN
        if before in (".", "::"):
            return self.member(value, token, f.TYPE if after == "::" else f.VALUE if before == "." else f.ANY)
        if before in ("fn", "let", "mut", "struct", "mod", "$") or after == ":":
            return f.UNKNOWN
        if name == b"Self" or name in self.locals or self.symbol(token) is not None:
            return self.on_identifier(token)
        return self.use(token, name, self.expression(f.LOOSE, self.lookup(name, f.TYPE if after == "::" else f.ANY)))
