"""What the query cannot say of Rust's definitions."""

from collections.abc import Iterator

from tree_sitter import Node

from code_context.facts.kinds import Kind
from code_context.languages.rust.macros import declared_by_macros
from code_context.parsing.outline import Captures, Definition, OutlineReader


class RustOutline(OutlineReader):
    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        definition = super().define(node, kind, captures)
        if kind == "impl":
            trait = node.child_by_field_name("trait")
            definition.name = f"impl {self.text(trait)} for {definition.name}" if trait else f"impl {definition.name}"
        return definition

    def unmatched(self) -> Iterator[Definition]:
        for node, name, kind in declared_by_macros(self.root, self.source):
            yield Definition(node, name, self.text(name), kind, placement="leaf")
