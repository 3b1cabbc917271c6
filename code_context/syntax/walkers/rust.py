"""Rust: modules and `use`, `impl` blocks, patterns, and the arguments of macros."""

import re

from tree_sitter import Node, Parser, Range

from code_context.syntax import facts as f
from code_context.syntax.facts import Declaration
from code_context.syntax.walkers.base import Walker, child_of_type, first_part, parts

MACROS = "!"  # The namespace of all macros.

_PATH_ATTRIBUTE = re.compile(rb'path\s*=\s*"([^"]+)"')
_CALLABLE_TRAITS = ("Fn", "FnMut", "FnOnce")
_NESTED_MACRO_PARSES = 4


class RustWalker(Walker):
    LITERALS = {  # noqa: RUF012
        "string_literal": "str", "raw_string_literal": "str", "integer_literal": "int", "float_literal": "float",
        "boolean_literal": "bool", "char_literal": "char",
    }  # fmt: skip
    IGNORED = ("lifetime", "label", "inner_attribute_item", "visibility_modifier", "token_tree_pattern")
    WRAPPERS = (
        *("parenthesized_expression", "reference_expression", "unary_expression", "unsafe_block", "async_block"),
        *("reference_type", "pointer_type", "abstract_type", "dynamic_type", "bracketed_type", "else_clause"),
        *("higher_ranked_trait_bound", "const_block"),
    )
    BLOCKS = ("block", "while_expression")
    BUILTIN_TYPES = ("primitive_type",)
    CONTEXTUAL = frozenset({"closure_expression"})

    self_type = f.UNKNOWN
    module = f.FILE
    macro_depth = 0
    module_paths: tuple[str, ...] = ()  # From `#[path]` attributes, for the `mod` that follows.

    # Modules and paths

    def on_attribute_item(self, node: Node) -> int:
        self.module_paths += tuple(path.decode(errors="replace") for path in _PATH_ATTRIBUTE.findall(self.text(node)))
        return f.UNKNOWN

    def on_mod_item(self, node: Node) -> int:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        paths, self.module_paths = self.module_paths, ()
        if body is None:
            text = self.string(name or node)
            for specifier in [f"path:{path}" for path in paths] or [f"mod:{self._inline_folders()}{text}"]:
                module = self.note_import(node, text, self.named(f.MODULE, specifier))
                self.add(Declaration(text, "namespace", self.scope, 0, module))
            return f.UNKNOWN
        position = self.declare(name, "namespace")
        saved, outer = self.enter(position), self.module
        self.scope = self.module = position
        self.frame = None
        self.children(body)
        self.leave(saved)
        self.module = outer
        return f.UNKNOWN

    def _inline_folders(self) -> str:
        folders, position = "", self.module
        while position != f.FILE:
            folders, position = f"{self.declarations[position].name}/{folders}", self.declarations[position].parent
        return folders

    def on_crate(self, _node: Node) -> int:
        return self.named(f.MODULE, "crate")

    def on_super(self, _node: Node) -> int:
        if self.module == f.FILE:
            return self.named(f.MODULE, "super")
        return self.expression(f.DECLARED, self.declarations[self.module].parent)

    def on_metavariable(self, node: Node) -> int:
        return self.on_crate(node) if self.text(node) == b"$crate" else f.UNKNOWN

    def _qualifier(self, node: Node | None) -> int:
        """What stands before a `::`."""
        if node is None:
            return self.named(f.NAMESPACE, "")
        if node.type == "self":
            return self.expression(f.DECLARED, self.module)
        if node.type == "identifier":
            return self.on_type_identifier(node)
        return self.on_scoped_identifier(node, f.TYPE) if node.type == "scoped_identifier" else self.visit(node)

    def on_scoped_identifier(self, node: Node, space: int = f.VALUE) -> int:
        return self.member(self._qualifier(node.child_by_field_name("path")), node.child_by_field_name("name"), space)

    def on_scoped_type_identifier(self, node: Node) -> int:
        return self.on_scoped_identifier(node, f.TYPE)

    def on_use_declaration(self, node: Node) -> int:
        self._use(node.child_by_field_name("argument"), None, self._visibility(node))
        return f.UNKNOWN

    def _use(self, node: Node | None, prefix: int | None, flags: int) -> None:
        if node is None:
            return
        if node.type == "scoped_use_list":
            self._use(node.child_by_field_name("list"), self._use_path(node.child_by_field_name("path"), prefix), flags)
        elif node.type == "use_list":
            for each in parts(node):
                self._use(each, prefix, flags)
        elif node.type == "use_wildcard":
            self.import_all(self.note_import(node, self.string(node), self._use_path(first_part(node), prefix)), flags)
        else:
            path = node.child_by_field_name("path") if node.type == "use_as_clause" else node
            imported = self.mark(self._use_path(path, prefix, f.ANY), f.IMPORTS)
            original, alias = self.head_name(imported), node.child_by_field_name("alias")
            name = self.string(alias) if alias else original
            self.note_import(node, self.string(path or node), imported)
            self.alias(original, name)
            self.import_as(name.encode(), imported, flags)

    def _use_path(self, node: Node | None, prefix: int | None, space: int = f.TYPE) -> int:
        if node is not None and node.type == "scoped_identifier":
            holder = self._use_path(node.child_by_field_name("path"), prefix)
            return self.member(holder, node.child_by_field_name("name"), space, f.IMPORTS)
        if prefix is None:
            return self.name(node, space) if node and node.type == "identifier" else self._qualifier(node)
        return prefix if node is None or node.type == "self" else self.member(prefix, node, space, f.IMPORTS)

    def _visibility(self, node: Node) -> int:
        return f.EXPORTED if self.source.startswith(b"pub", node.start_byte) else f.PRIVATE

    # Types

    def on_type_identifier(self, node: Node) -> int:
        return self.self_type if self.text(node) == b"Self" else self.type_name(node)

    def on_identifier(self, node: Node) -> int:
        return self.self_type if self.text(node) == b"Self" else self.name(node)

    def on_generic_type(self, node: Node) -> int:
        generic = node.named_children[0]
        base = self._qualifier(generic) if node.type == "generic_type" else self.visit(generic)
        arguments = parts(node.child_by_field_name("type_arguments"))
        return self.apply(base, [each for each in arguments if each.type != "lifetime"])

    on_generic_function = on_generic_type_with_turbofish = on_generic_type

    def on_type_binding(self, node: Node) -> int:
        return self.field(node, "type")

    def on_qualified_type(self, node: Node) -> int:
        return self.values(node)[-1]

    def on_array_type(self, node: Node) -> int:
        return self.generic("array", self.values(node)[0])

    def on_tuple_type(self, node: Node) -> int:
        return self.generic("tuple", *self.values(node))

    def on_bounded_type(self, node: Node) -> int:
        return self.either(*filter(None, self.values(node)))

    def on_function_type(self, node: Node) -> int:
        parameters = [self.typed(each) for each in parts(node.child_by_field_name("parameters"))]
        return self.function_type(parameters, self.typed(node.child_by_field_name("return_type")))

    def _generics(self, node: Node, position: int) -> None:
        parameters = [
            each for each in parts(node.child_by_field_name("type_parameters")) if "lifetime" not in each.type
        ]
        for each in parameters:
            self.type_parameter(position, each.child_by_field_name("name"))
            if each.type == "const_parameter":
                self.bind_node(each.child_by_field_name("name"), f.UNKNOWN)
        for each in parameters + parts(child_of_type(node, "where_clause")):
            name = each.child_by_field_name("name") or each.child_by_field_name("left")
            self.visit(each.child_by_field_name("default_type") or each.child_by_field_name("left"))
            bounds = [bound for bound in self.values(each.child_by_field_name("bounds")) if bound]
            if name:
                self.bound(name, bounds)

    def _item(self, node: Node, kind: str) -> int:
        position = self.declare(node.child_by_field_name("name"), kind)
        # What a trait declares or implements is as public as the trait.
        holder = self.declarations[self.scope] if self.scope != f.FILE else None
        in_trait = holder is not None and (holder.kind in ("trait", "enum", "variant") or bool(holder.bases))
        self.declarations[position].flags |= f.EXPORTED if in_trait else self._visibility(node)
        return position

    def on_struct_item(self, node: Node) -> int:
        position = self._item(node, "struct")
        saved, outer = self.enter(position), self.self_type
        declaration, body = self.declarations[position], node.child_by_field_name("body")
        if node.type != "enum_variant":
            self.self_type = self.expression(f.DECLARED, position)
        self._generics(node, position)
        for bound in parts(node.child_by_field_name("bounds")):
            self.base(position, bound)
        self.field(node, "value")
        if body is not None and body.type == "ordered_field_declaration_list":
            declaration.parameters = tuple(map(self.typed, body.children_by_field_name("type")))
        else:
            self.members(position, body)
        self.leave(saved)
        self.self_type = outer
        return f.UNKNOWN

    on_union_item = on_enum_item = on_enum_variant = on_trait_item = on_struct_item

    def on_field_declaration(self, node: Node) -> int:
        position = self._item(node, "field")
        saved = self.enter(position)
        self.hoist(node)
        self.declarations[position].value = self.typed(node.child_by_field_name("type"))
        self.field(node, "value")
        self.leave(saved)
        return f.UNKNOWN

    on_const_item = on_static_item = on_field_declaration

    def on_type_item(self, node: Node) -> int:
        position = self._item(node, "type")
        saved = self.enter(position)
        self._generics(node, position)
        self.declarations[position].value = self.field(node, "type")
        self.declarations[position].bases = tuple(filter(None, self.values(node.child_by_field_name("bounds"))))
        self.leave(saved)
        return f.UNKNOWN

    on_associated_type = on_type_item

    def on_impl_item(self, node: Node) -> int:
        type_node = node.child_by_field_name("type")
        position = self.declare(type_node, "impl")
        saved, outer = self.enter(position), self.self_type
        self._generics(node, position)
        self.base(position, node.child_by_field_name("trait"))
        self.self_type = owner = self.type(type_node)
        operation, parameter, _ = self.rows[owner]
        if operation == f.DECLARED and self.declarations[parameter].kind == "type_parameter":
            # `impl<T: Read> Extension for T` adds to whatever is `Read`.
            owner = next(iter(self.declarations[parameter].bases), f.UNKNOWN)
        self.attach(position, owner, self.head_name(owner))
        self.scope, self.this, self.frame = position, self.derived(f.INSTANCE, self.self_type), None
        self.field(node, "body")
        self.leave(saved)
        self.self_type = outer
        return f.UNKNOWN

    # Functions

    def on_function_item(self, node: Node) -> int:
        position = self._item(node, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self._generics(node, position)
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
        whole = self.derived(f.INSTANCE, self._qualifier(name))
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
            whole = self.derived(f.INSTANCE, self._qualifier(node.child_by_field_name("type")))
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
                value = self._qualifier(token) if after == "::" else self.on_self(token)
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
        if name == b"Self" or name in self.locals:
            return self.on_identifier(token)
        return self.use(token, name, self.expression(f.LOOSE, self.lookup(name, f.TYPE if after == "::" else f.ANY)))
