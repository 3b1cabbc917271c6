"""What the query cannot say of C#'s definitions."""

from tree_sitter import Node

from code_context.facts.kinds import Kind
from code_context.parsing.outline import Captures, Definition, OutlineReader


class CSharpOutline(OutlineReader):
    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        definition = super().define(node, kind, captures)
        if node.type == "operator_declaration":
            definition.name = f"operator{definition.name}"
        return definition
