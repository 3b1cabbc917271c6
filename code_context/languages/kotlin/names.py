"""Kotlin's types, names, variables and implicit receivers.

The grammar has few fields, so most parts are found by type or by position.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Language, Node

from code_context.facts import expressions as e
from code_context.facts.declarations import Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.java.conditions import Conditions
from code_context.parsing.locals import Scope
from code_context.parsing.outline import Outline
from code_context.parsing.walker import child_of_type, first_part, parts

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")

_LONGEST_PATH = 200


def after(node: Node, token: str, types: tuple[str, ...] = ()) -> Node | None:
    """The part that follows a token, if it is of one of these types."""
    mark = child_of_type(node, token)
    found = next((each for each in parts(node) if mark and each.start_byte >= mark.end_byte), None)
    return found if found and (not types or found.type in types) else None


def is_inserted(node: Node) -> bool:
    """Whether it is only in the respelt source."""
    return node.start_byte == node.end_byte


class ImplicitReceiver(NamedTuple):
    value: Expr
    label: bytes = b""  # What follows `this@` to name it.
    is_certain: bool = True  # Whether a lambda has one depends on the function that it is passed to.
    is_this: bool = True  # A context receiver is never `this`.


class KotlinNames(Conditions):
    LITERALS = {"character_literal": "char"}  # noqa: RUF012
    IGNORED = ("label", "shebang")
    WRAPPERS = ("parenthesized_expression", "parenthesized_type", "nullable_type", "type_projection")
    BLOCKS = ("block",)
    CONTEXTUAL = frozenset({"lambda_literal", "anonymous_function"})

    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(path, grammar, source, outline)
        self.receivers: list[ImplicitReceiver] = []  # Besides the classes around, the innermost last.
        self.smart_casts: Scope = {}  # Of what is no local, such as `this` or `state.page`, by its text.
        self.function_names = {each.name for each in self.declarations if each.kind in ("function", "method")}

    # Types

    def on_user_type(self, node: Node) -> Expr:
        spelled = None
        for each in parts(node):
            if each.type == "type_arguments" and not self.text(each).strip(b"<*, >"):
                continue  # With stars alone, its parameters stand for their bounds.
            if each.type == "type_arguments":
                spelled = self.apply(spelled or UNKNOWN, parts(each))
            elif each.type != "identifier":
                self.visit(each)
            elif not is_inserted(each):
                spelled = self.type_name(each) if spelled is None else self.member(spelled, each, Space.TYPE)
        return spelled or UNKNOWN

    def on_non_nullable_type(self, node: Node) -> Expr:
        return next(filter(None, self.values(node)), UNKNOWN)

    def on_function_type(self, node: Node) -> Expr:
        self.visit(child_of_type(node, "type_modifiers"))
        parameters = []
        for each in parts(child_of_type(node, "function_type_parameters")):
            if each.type == "parameter":
                self.note_local(each.children[0])
            parameters.append(self.typed(child_of_type(each, *TYPES) if each.type == "parameter" else each))
        dot = child_of_type(node, ".")
        receiver = self.typed(dot.prev_named_sibling) if dot else UNKNOWN
        signature = self.function_type(parameters, self.typed(node.named_children[-1]))
        self.declaration_in(signature).owner = receiver
        return signature

    def declaration_in(self, function: Expr) -> Declaration:
        row = self.rows[function]
        assert isinstance(row, e.Declared)
        return self.declarations[row.position]

    # Variables

    def annotations(self, node: Node | None) -> None:
        for each in parts(node):
            if each.type in ("annotation", "modifiers", "parameter_modifiers", "type_parameter_modifiers"):
                self.visit(each)

    def take_apart(self, target: Node | None, value: Expr, declared: Expr | None = None) -> None:
        if target is not None and target.type == "multi_variable_declaration":
            for position, each in enumerate(parts(target)):
                self.take_apart(each, self.part_of(value, position))
        else:
            self.annotations(target)
            declared = self.typed(child_of_type(target, *TYPES)) if declared is None else declared
            self.bind_node(child_of_type(target, "identifier"), declared or value)

    # Names

    @contextmanager
    def receiving(self, *receivers: ImplicitReceiver) -> Iterator[None]:
        """Restores the receivers afterwards, so more may be added meanwhile."""
        outer, self.receivers = self.receivers, [*self.receivers, *receivers]
        yield
        self.receivers = outer

    def on_identifier(self, node: Node) -> Expr:
        name = self.text(node)
        if name in (b"null", b"break", b"continue"):
            return self.null
        if name in (b"true", b"false"):
            return self.literal("bool")
        return self.name(node) if name in self.locals else self.use(node, name, self.bare(name))

    def bare(self, name: bytes) -> Expr:
        found = self.expression(e.Name(self.spelling(name), self.scope))
        cast = self.smart_casts.get(b"this")
        for each in self.receivers:
            found = self.expression(e.Within(each.value, found, each.is_certain))
            if cast and self._may_be(self.declared_value(cast.value), each.value):
                found = self.expression(e.Within(cast.value, found))
        return found

    def _may_be(self, this: Expr, receiver: Expr) -> bool:
        row = self.rows[this]
        return this == receiver or (isinstance(row, e.Either) and receiver in row.options)

    def path_in(self, node: Node) -> bytes:
        """The text by which a smart cast of this expression is remembered."""
        return self.text(node).replace(b"?.", b".") if node.end_byte - node.start_byte < _LONGEST_PATH else b""

    def operand(self, node: Node | None) -> Expr:
        """Visit an expression, and give its value with any smart cast."""
        value = self.visit(node)
        cast = self.smart_casts.get(self.path_in(node)) if node and self.smart_casts else None
        if cast is None:
            return value
        # Inside a lambda, the same text may or may not mean the same thing.
        return cast.value if self.declared_value(cast.value) == value else self.either(cast.value, value)

    def declared_value(self, value: Expr) -> Expr:
        """Without its smart casts."""
        while isinstance(row := self.rows[value], e.Narrowed):
            value = row.declared
        return value

    def on_string_literal(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("String")

    on_multiline_string_literal = on_string_literal

    def on_this_expression(self, node: Node) -> Expr:
        if label := first_part(node):
            return self._labelled_this(label)
        options = []
        for each in reversed(self.receivers):
            if each.is_this:
                options.append(each.value)
                if each.is_certain:
                    return self.either(*options)
        return self.either(*options, self.this)

    def _labelled_this(self, label: Node) -> Expr:
        name = self.text(label)
        labelled = next((each for each in reversed(self.receivers) if each.label == name), None)
        if labelled is None and name[:1].isupper():
            return self.derived(e.InstanceOf, self.type_name(label))
        return labelled.value if labelled else UNKNOWN

    def on_super_expression(self, node: Node) -> Expr:
        label = child_of_type(node, "identifier")
        this = self._labelled_this(label) if label else self.this
        return self.typed(child_of_type(node, "user_type")) or self.derived(e.SuperOf, this)

    def on_navigation_expression(self, node: Node) -> Expr:
        receiver, name = self.operand(first_part(node)), node.named_children[-1]
        if self.text(name) == b"Companion":
            return receiver
        if self.text(name) == b"class":
            return self.container("KClass", receiver)
        found = self.member(receiver, name)
        return self._reference(found) if child_of_type(node, "::") else found

    def on_callable_reference(self, node: Node) -> Expr:
        holder, name = child_of_type(node, *TYPES), child_of_type(node, "identifier")
        if name is None:
            return self.container("KClass", self.visit(holder))
        return self._reference(self.member(self.visit(holder), name) if holder else self.on_identifier(name))

    def _reference(self, named: Expr) -> Expr:
        if use := self.use_of(named):
            use.expression = self.expression(e.CallOf(named, None))
        return self.literal("lambda")
