"""What the query cannot say of Scala's definitions."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tree_sitter import Language, Node

from code_context.facts.kinds import Kind
from code_context.parsing.outline import Captures, Definition, OutlineReader
from code_context.parsing.repairs import Span
from code_context.parsing.walker import child_of_type

_HOLD_MEMBERS = frozenset(
    {"compilation_unit", "template_body", "with_template_body", "enum_body", "early_defs", "extension_definition"}
)
_HOLD_MORE_MEMBERS = frozenset({"class_parameters", "enum_case_definitions", "refinement", "structural_type", "ERROR"})
_TYPE_NAME = re.compile(r"[^\W\d]\w*(?![\w.])")


def is_variable_name(name: bytes) -> bool:
    """In a pattern. Any other name stands for a value that is compared."""
    return name[:1] == b"_" or name.decode(errors="ignore")[:1].islower()


class ScalaOutline(OutlineReader):
    CONSTRUCTOR = "this"

    def __init__(self, grammar: Language, queries: tuple[Path, ...], root: Node, source: bytes) -> None:
        self._further: list[Definition] = []  # Each name after the first that one `val` defines.
        super().__init__(grammar, queries, root, source)

    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        if kind == "variable":
            first, *others = list(self._variables(node)) or [Definition(node, node, "", kind)]
            self._further += others
            return first
        definition = super().define(node, kind, captures)
        if kind == "test" and (subject := node.child_by_field_name("left")):
            definition.name = self.text(subject).replace('"', "")
        definition.name = definition.name.strip("`")
        return definition

    def unmatched(self) -> Iterable[Definition]:
        return self._further

    def _variables(self, node: Node) -> Iterator[Definition]:
        if node.parent is None or node.parent.type not in _HOLD_MEMBERS:
            return
        pattern = node.child_by_field_name("pattern")
        if pattern is None:
            names = node.children_by_field_name("name")
        elif pattern.type == "identifiers":
            names = pattern.named_children
        else:
            names = list(self._bound_by(pattern)) if pattern.child_count else [pattern]
        kind: Kind = "module" if child_of_type(node, "with_template_body", "template_body") else "variable"
        yield from (Definition(node, each, self.text(each).strip("`"), kind) for each in names if each.is_named)
        if not names and (provided := node.child_by_field_name("return_type")):
            # The compiler names a given after its type, much like this.
            yield Definition(node, provided, "_".join(["given", *_TYPE_NAME.findall(self.text(provided))[:3]]), kind)

    def _bound_by(self, pattern: Node) -> Iterator[Node]:
        if pattern.type == "identifier" and is_variable_name(self.text(pattern).encode()):
            yield pattern
        elif pattern.type == "capture_pattern":
            name, *_, inner = pattern.named_children
            yield from [name] if name.type == "identifier" else ()
            yield from self._bound_by(inner)
        elif pattern.type.endswith("_pattern"):
            label = pattern.child(0) if pattern.type == "named_pattern" else pattern.child_by_field_name("operator")
            yield from (name for each in pattern.named_children if each != label for name in self._bound_by(each))

    def refined_kind(self, definition: Definition) -> Kind:
        node = definition.node
        modifiers = child_of_type(node, "modifiers")
        if node.type == "given_definition" or child_of_type(modifiers, "implicit"):
            definition.decorators.append("implicit")  # Like an annotation, it has it used without its name.
        around = "" if definition.is_local or node.parent is None else node.parent.type
        if around and around not in _HOLD_MEMBERS and around not in _HOLD_MORE_MEMBERS and definition.kind != "test":
            definition.is_local = True  # Any expression may be a block.
            return "function" if definition.kind == "method" else definition.kind
        return super().refined_kind(definition)

    def string_spans(self) -> list[Span]:
        spans = []
        for node in self.quoted:
            start = node.start_byte
            for each in node.named_children if node.type == "interpolated_string" else ():
                if each.type == "interpolation":
                    spans.append((start, each.start_byte))
                    start = each.end_byte
            spans.append((start, node.end_byte))
        return spans
