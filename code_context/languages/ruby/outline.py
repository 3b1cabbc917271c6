"""What the query cannot say of Ruby's definitions."""

from tree_sitter import Node

from code_context.facts.kinds import Kind
from code_context.parsing.outline import Captures, Definition, OutlineReader


class RubyOutline(OutlineReader):
    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        definition = super().define(node, kind, captures)
        if kind != "test" and "::" in definition.name:
            definition.owner, _, definition.name = definition.name.rpartition("::")
        elif definition.name_node.type == "simple_symbol":
            definition.name = definition.name.removeprefix(":")
        return definition
