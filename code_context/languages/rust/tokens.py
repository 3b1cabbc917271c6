"""The names in Rust's macros and attributes, whose arguments the grammar leaves as tokens."""

import re

from tree_sitter import Node, Parser, Range

from code_context.binding.library import words
from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.rust.items import RustItems
from code_context.languages.rust.macros import split_at_commas
from code_context.languages.rust.modules import MACROS, macro_path
from code_context.parsing.walker import child_of_type, first_part, parts

_NESTED_MACRO_PARSES = 4
_STRINGS = ("string_literal", "raw_string_literal")
_NEVER_RETURN = words("panic unreachable todo unimplemented")
_FORMATTING = _NEVER_RETURN | words(
    """format format_args print println eprint eprintln write writeln trace debug info warn error bail anyhow"""
)
_CAPTURE = re.compile(rb"\{\{|\{([A-Za-z_]\w*)[:}]")

# Their arguments name nothing of the project.
_INERT_ATTRIBUTES = words("allow cfg deny doc expect feature forbid inline repr warn")
# All their arguments are expressions.
_TEST_CASES = words("case test_case test_matrix values")
# The options whose string names code, as in `#[serde(default = "usual_port")]`.
_CODE_OPTION = re.compile(r"(?:\w+_)?(?:with|if|fn|from|into|function|default|getter|remote|custom|validator|guard)")
_PATH_STRING = re.compile(rb'(?:r#*)?"(?:::)?\w+(?:::\w+)*(?:(?:::)?<[^"]*|\(\))?"#*')
_PATH_STEP = re.compile(rb"(\w+)(::)?")


class RustTokens(RustItems):
    macro_depth = 0

    # Macros

    def macro(self, name: bytes) -> Expr:
        return self.member_of(self.expression(e.Namespace(MACROS)), name, Space.ANY)

    def erased_macro(self, name: bytes) -> Expr:
        return self.macro(name)

    def on_macro_definition(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "macro")
        declaration = self.declarations[position]
        declaration.path = macro_path(declaration.name)
        self.register("published", declaration.path, position)
        saved = self.enter(position)
        for rule in parts(node):
            self.field(rule, "right")
        self.leave(saved)
        return UNKNOWN

    def on_macro_invocation(self, node: Node) -> Expr:
        path, tokens = node.named_children[0], node.named_children[-1]
        name_node = path.child_by_field_name("name") or path
        name = self.string(name_node)
        self.use(name_node, name.encode(), self.macro(name.encode()), "call")
        self._captures(tokens, is_certain=name in _FORMATTING)
        arguments = self._as_expression(tokens)
        if arguments is None:
            return self.visit(tokens)
        self.macro_depth += 1
        value = self.visit(arguments)
        self.macro_depth -= 1
        if name in _NEVER_RETURN:
            return self.null
        if name == "ready":
            return self.derived(e.Unwrapped, value)
        return value if name in ("vec", "pin", "dbg") else UNKNOWN

    def _captures(self, tokens: Node, is_certain: bool) -> None:
        """The constants that a format string names, as in `"{LIMIT}"`."""
        string = child_of_type(tokens, *_STRINGS)
        for found in _CAPTURE.finditer(self.text(string)) if string else ():
            if string and found[1] and found[1].isupper():
                named = self.lookup(found[1])
                self.use_inside(string, found.start(1), found[1], named if is_certain else self._doubtful(named))

    def _doubtful(self, named: Expr) -> Expr:
        return self.derived(e.Doubtful, named)

    def _as_expression(self, tokens: Node) -> Node | None:
        """A macro's arguments, parsed where they stand as a tuple, an array or a block, if they are one."""
        if self.macro_depth >= _NESTED_MACRO_PARSES or tokens.named_child_count == 0:
            return None
        span = Range(tokens.start_point, tokens.end_point, tokens.start_byte, tokens.end_byte)
        statement = first_part(Parser(self.grammar, included_ranges=[span]).parse(self.source).root_node)
        expression = first_part(statement) if statement else None
        is_whole = expression is not None and expression.byte_range == tokens.byte_range
        return expression if is_whole and expression and not expression.has_error else None

    # Tokens

    def on_token_tree(self, node: Node) -> Expr:
        self._follow([each for each in node.children if not each.is_extra])
        return UNKNOWN

    on_token_repetition = on_token_tree

    def _follow(self, tokens: list[Node], struct: Expr | None = None) -> None:
        """Follow `a::b` and `a.b()` through tokens. If they are the braces of a literal, `struct` is its value."""
        value, before, is_type = UNKNOWN, "", False
        for token, after in zip(tokens, [*(each.type for each in tokens[1:]), ""], strict=False):
            kind = token.type
            if kind == "identifier":
                if struct is not None and before in ("{", ",") and after in (":", ",", "}"):
                    self.member(struct, token, kind="write")
                value = self._token_name(token, value, before, after)
            elif kind in ("token_tree", "token_repetition"):
                value = self._brackets(token, value if before == "identifier" else None, is_type)
            elif kind == "self":
                value = self.qualifier(token) if after == "::" else self.on_self(token)
            elif kind not in (".", "::"):
                value = self.visit(token) if kind in ("crate", "super", "metavariable") else UNKNOWN
            is_named = kind == "identifier" and before not in ("struct", "enum", "union")
            is_type = kind == "metavariable" or (is_named and self.text(token)[:1].isupper())
            before = kind

    def _brackets(self, node: Node, named: Expr | None, is_type: bool) -> Expr:
        """`named` is what the name just before them means."""
        inner = [each for each in node.children if not each.is_extra]
        if is_type and self.source.startswith(b"{", node.start_byte):
            struct = self.derived(e.InstanceOf, named or UNKNOWN)
            self._follow(inner, struct)
            return struct
        callee = self.mark(named, "call") if named and self.source.startswith(b"(", node.start_byte) else UNKNOWN
        use = self.use_of(callee)
        self._follow(inner)
        # The arguments are not counted, so the call says nothing about which overload it means.
        result = self.result_of(callee, None)
        if use:
            use.expression = result
        return result

    def _token_name(self, token: Node, value: Expr, before: str, after: str) -> Expr:
        name = self.text(token)
        if after == "!":
            self.use(token, name, self.macro(name), "call")
            return UNKNOWN
        if before in (".", "::"):
            return self.member(
                value, token, Space.TYPE if after == "::" else Space.VALUE if before == "." else Space.ANY
            )
        if before in ("fn", "let", "struct", "mod", "$") or after == ":":
            return UNKNOWN
        if self.variable_named(name) and after != "::":
            return self.inferred(self.on_identifier(token))  # The macro may bind this name anew.
        if name == b"Self" or self.symbol(token) is not None:
            return self.on_identifier(token)
        return self.use(
            token, name, self.expression(e.Loose(self.lookup(name, Space.TYPE if after == "::" else Space.ANY)))
        )

    def on_self(self, _node: Node) -> Expr:
        local = self.locals.get(b"self")
        return local.value if local else self.this

    # Attributes

    def on_attribute(self, node: Node) -> Expr:
        path = first_part(node) or node
        name = self.string(path)
        if path.type == "scoped_identifier":
            self.mark(self.on_scoped_identifier(path), "decorator")
        elif name in self.imported_names:
            self.mark(self.name(path), "decorator")
        if arguments := node.child_by_field_name("arguments"):
            self._options(name, arguments)
        return UNKNOWN

    def _options(self, attribute: str, arguments: Node) -> None:
        """A plain word is an option's name. What it is given, and what is spelt as a path or a type, may be code."""
        for tokens in () if attribute in _INERT_ATTRIBUTES else split_at_commas(arguments):
            key, kinds = self.string(tokens[0]) if tokens else "", [each.type for each in tokens]
            if attribute == "derive":
                self._doubtful_path(tokens)
            elif attribute in _TEST_CASES:
                self._follow(tokens)
            elif kinds[1:2] == ["="] and len(tokens) == 3 and kinds[2] in _STRINGS:
                if _CODE_OPTION.fullmatch(key):
                    self._named_in_string(tokens[2], is_certain=attribute == "serde", is_module=key == "with")
            elif kinds[1:2] == ["="]:
                self._follow(tokens[2:])
            elif kinds[1:] == ["token_tree"] and key.islower():
                self._options(key, tokens[1])
            elif kinds != ["identifier"] or key[:1].isupper():
                self._follow(tokens)

    def _doubtful_path(self, tokens: list[Node]) -> None:
        """A derive macro is named as its trait is, but only by custom."""
        value = UNKNOWN
        for position, token in enumerate(each for each in tokens if each.is_named):
            name = self.text(token)
            value = self.member_of(value, name, Space.TYPE) if position else self._first_step(name, Space.TYPE)
            if token.type == "identifier":
                self.use(token, name, self._doubtful(value), "decorator")

    def _first_step(self, name: bytes, space: Space) -> Expr:
        if name == b"crate":
            return self.expression(e.Imported("", "root"))
        if name == b"super":
            return self.parent_module()
        if name in (b"self", b"Self"):
            return self.declared(self.module) if name == b"self" else self.self_type
        return self.lookup(name, space)

    def _named_in_string(self, string: Node, is_certain: bool, is_module: bool) -> None:
        text, value = self.text(string), UNKNOWN
        if not _PATH_STRING.fullmatch(text):
            return
        for position, step in enumerate(_PATH_STEP.finditer(text.partition(b"<")[0], text.index(b'"'))):
            space = Space.TYPE if step[2] or is_module else Space.ANY
            value = self.member_of(value, step[1], space) if position else self._first_step(step[1], space)
            if step[1] not in (b"crate", b"super", b"self", b"Self"):
                self.use_inside(string, step.start(), step[1], value if is_certain else self._doubtful(value))
        for name in (b"serialize", b"deserialize") if is_module and is_certain else ():
            if name not in text.strip(b'r#"').split(b"::"):
                self.use(string, name, self.member_of(value, name), "call")
