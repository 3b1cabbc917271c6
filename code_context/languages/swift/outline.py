"""The names and kinds of Swift's definitions."""

from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Language, Node

from code_context.facts.kinds import Kind
from code_context.parsing.outline import Captures, Definition, OutlineReader, without_type_arguments
from code_context.parsing.visitor import child_of_type

_BY_KEYWORD: dict[str, Kind] = {"struct": "struct", "enum": "enum", "extension": "impl"}
_HOLDERS = ("source_file", "class_body", "enum_class_body", "protocol_body", "ERROR")
_SUGARED = {"array_type": "Array", "dictionary_type": "Dictionary", "optional_type": "Optional"}


def name_of(declaration: Node) -> Node | None:
    """Of a declaration that has one name. Where a keyword stands for it, that keyword."""
    match declaration.type:
        case "subscript_declaration" | "deinit_declaration":
            return child_of_type(declaration, "subscript", "deinit")
        case "macro_declaration":
            return child_of_type(declaration, "simple_identifier")
    return declaration.child_by_field_name("name")


def names_in(pattern: Node) -> Iterator[Node]:
    for each in pattern.named_children:
        if each.type == "simple_identifier":
            yield each
        elif each.type == "pattern":
            yield from names_in(each)


class SwiftOutline(OutlineReader):
    def __init__(self, grammar: Language, queries: tuple[Path, ...], root: Node, source: bytes) -> None:
        self._further: list[Definition] = []
        super().__init__(grammar, queries, root, source)

    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        """One declaration may have several names. Those after the first are left for `unmatched`."""
        found = list(self._definitions(node, kind))
        self._further += found[1:]
        return found[0] if found else Definition(node, node, "", kind)

    def unmatched(self) -> list[Definition]:
        return self._further

    def _definitions(self, node: Node, kind: Kind) -> Iterator[Definition]:
        if kind == "variant":
            yield from (self._named(node, each, kind) for each in node.children_by_field_name("name"))
        elif kind == "variable":
            yield from self._variables(node)
        elif name := name_of(node):
            keyword = node.child_by_field_name("declaration_kind")
            definition = self._named(node, name, _BY_KEYWORD.get(keyword.type, kind) if keyword else kind)
            if definition.kind == "impl":
                definition.owner = _SUGARED.get(name.type) or without_type_arguments(definition.name)
                definition.name = f"extension {definition.name}"
            yield definition

    def _variables(self, node: Node) -> Iterator[Definition]:
        if node.parent and node.parent.type in _HOLDERS:
            is_computed = child_of_type(node, "computed_property", "protocol_property_requirements")
            names = (name for pattern in node.children_by_field_name("name") for name in names_in(pattern))
            yield from (self._named(node, name, "property" if is_computed else "variable") for name in names)

    def _named(self, node: Node, name: Node, kind: Kind) -> Definition:
        return Definition(node, name, self.text(name).strip("`"), kind)
