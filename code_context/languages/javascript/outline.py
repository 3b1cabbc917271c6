"""What the query cannot say of JavaScript's definitions."""

import re

from tree_sitter import Node

from code_context.facts.kinds import Kind
from code_context.parsing.outline import Captures, Definition, OutlineReader

_EXPORTS = re.compile(r"^(?:module\.)?exports\b\.?|\.prototype$")


class JavaScriptOutline(OutlineReader):
    WRAPPERS = frozenset(
        {
            "export_statement",
            "lexical_declaration",
            "variable_declaration",
            "expression_statement",
            "ambient_declaration",
        }
    )
    CONSTRUCTOR = "constructor"

    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        definition = super().define(node, kind, captures)
        definition.owner = _EXPORTS.sub("", definition.owner)
        return definition
