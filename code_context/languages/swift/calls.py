"""Swift's calls: their labels, their arguments, and the closures that follow them."""

from collections.abc import Sequence

from msgspec import Struct
from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.swift.closures import SwiftClosures
from code_context.languages.swift.library import KEYED
from code_context.parsing.walker import parts

_COMPARING = (b"XCTAssertEqual", b"XCTAssertNotEqual", b"expectNoDifference")
_UNWRAPPING = (b"XCTUnwrap", b"require")
_DECODING = (b"decode", b"decodeIfPresent")
_KEYING = (b"container", b"nestedContainer")
_TELLING = frozenset({b"type", *_UNWRAPPING, *_DECODING, *_KEYING})


class Argument(Struct, gc=False):
    label: Node | None
    value: Node | None  # None in a function's full name, as in `move(to:)`.
    is_trailing: bool = False


def arguments_in(suffixes: Sequence[Node]) -> list[Argument]:
    found: list[Argument] = []
    for suffix in suffixes:
        label = None
        for each in suffix.named_children:
            kind = each.type
            if kind == "value_arguments":
                _add_listed(each, found)
            elif kind == "simple_identifier":
                label = each
            elif kind == "lambda_literal":
                found.append(Argument(label, each, is_trailing=True))
    return found


def _add_listed(node: Node, found: list[Argument]) -> None:
    for each in node.named_children:
        inner = each.named_children if each.type == "value_argument" else None
        if not inner:
            if each.is_error:
                found.append(Argument(None, each))
        elif inner[-1].type == "value_argument_label":
            found += (Argument(label, None) for label in inner)
        else:
            is_labelled = len(inner) > 1 and inner[0].type == "value_argument_label"
            found.append(Argument(inner[0] if is_labelled else None, inner[-1]))


class SwiftCalls(SwiftClosures):
    def invoke(self, callee: Expr, arguments: Sequence[Argument], name: bytes, receiver: Expr = UNKNOWN) -> Expr:
        """Call what was just visited, which is written as `name`."""
        use = self.use_of(callee)
        labels = tuple([self.spelling(self.word(each.label)) if each.label else "_" for each in arguments])
        listed = len(arguments)
        if arguments and arguments[-1].is_trailing:
            listed = len([each for each in arguments if not each.is_trailing])
        labelled = callee and self.expression(e.WithLabels(callee, labels, listed, self.awaits))
        # Only the initializer that a struct is given by default sets properties by their names.
        may_set_properties = name[:1].isupper() or name == b"init"
        values: list[Expr] = []
        for position, argument in enumerate(arguments):
            label, given = argument.label, argument.value
            if label is not None:
                self._label(label, labelled if may_set_properties else None)
            if given is None or given.type not in self.CONTEXTUAL or not self.needs_context(given):
                values.append(self.visit(given))
                continue
            expected = self.expected_by(labelled, position, earlier=values)
            if self.source.startswith((b"{", b"\\"), given.start_byte):
                expected = self.callback_of(name, receiver, labels, values, given, expected)
            elif name in _COMPARING and position == 1:
                expected = values[0]
            values.append(self.value(given, expected))
        result = labelled and self.expression(e.CallOf(labelled, tuple(values)))
        is_only_named = bool(arguments) and arguments[0].value is None
        if use is not None:
            use.kind, use.expression = "value" if is_only_named else "call", result
        self.last_use = use
        if is_only_named:
            return self.literal("lambda")
        return (self._known_result(name, labels, values, arguments) if name in _TELLING else UNKNOWN) or result

    def needs_context(self, node: Node) -> bool:
        """Most arguments start with a name, which has its type whatever is expected."""
        is_choice = node.type in ("ternary_expression", "nil_coalescing_expression")
        return is_choice or self.source.startswith((b".", b"{", b"\\", b"[", b"("), node.start_byte)

    def _label(self, label: Node, labelled: Expr | None) -> None:
        if labelled is None:
            self.note_local(label)
        else:
            name = self.word(label)
            self.use(label, name, self.expression(e.Keyword(labelled, self.spelling(name))), "write")

    def _known_result(
        self, name: bytes, labels: Sequence[str], values: Sequence[Expr], arguments: Sequence[Argument]
    ) -> Expr:
        """Of the standard functions whose result is told by their first argument."""
        if name == b"type" and labels == ("of",):
            return self.derived(e.TypeOf, values[0])
        if name in _UNWRAPPING and labels[:1] == ("_",):
            return self.inferred(values[0])
        if name in _KEYING and labels[:1] == ("keyedBy",):
            return self.container(KEYED, values[0])
        first = arguments[0].value if arguments else None
        if name in _DECODING and first and self.source.endswith(b".self", 0, first.end_byte):
            return self.derived(e.InstanceOf, values[0])
        return UNKNOWN

    def subscripted(self, receiver: Expr, arguments: Sequence[Argument]) -> Expr:
        key = self.part_of(self.derived(e.ElementOf, receiver), 0)
        for each in arguments:
            if each.label is not None:
                self.note_local(each.label)
            self.value(each.value, UNKNOWN if each.label else self.inferred(key))
        self.last_use = None
        first = arguments[0].value if arguments else None
        return receiver if first and "range" in first.type else self.derived(e.Applied, receiver)

    def on_constructor_expression(self, node: Node) -> Expr:
        made, *suffixes = parts(node)
        callee = self.visit(made)
        return self.invoke(callee, arguments_in(suffixes), self.head_name(callee).encode())

    def on_macro_invocation(self, node: Node) -> Expr:
        name, *rest = parts(node) or [node]
        callee = self.on_simple_identifier(name)
        for each in rest:
            if each.type != "call_suffix":
                self.visit(each)
        return self.invoke(callee, arguments_in([it for it in rest if it.type == "call_suffix"]), self.word(name))

    def on_value_argument_label(self, node: Node) -> Expr:
        self.note_local(node)
        return UNKNOWN

    def on_attribute(self, node: Node) -> Expr:
        """Gives the value that a property wrapper's first argument suggests for a property without a type."""
        spelled, *inner = parts(node) or [node]
        if self.source[spelled.start_byte : spelled.start_byte + 1].islower():  # One of the compiler's own.
            return UNKNOWN
        callee, arguments, label = self.visit(spelled), [], None
        for each in inner:
            if each.next_sibling and each.next_sibling.type == ":":
                label = each
            else:
                arguments.append(Argument(label, each))
                label = None
        use = self.use_of(callee)
        call = self.rows[self.invoke(callee, arguments, self.word(spelled))] if arguments else None
        if use is not None:
            use.kind = "decorator"
        first = e.passed(call.arguments)[0] if isinstance(call, e.CallOf) else UNKNOWN
        if not first or arguments[0].label:
            return UNKNOWN
        if self.source.startswith(b"\\", inner[0].start_byte):
            return self.result_of(first, None)
        return self.derived(e.InstanceOf, first) if self.text(inner[0]).endswith(b".self") else UNKNOWN
