"""What the query cannot say of Python's definitions."""

import re

from tree_sitter import Node

from code_context.facts.kinds import Kind
from code_context.parsing.docs import first_paragraph
from code_context.parsing.outline import Definition, OutlineReader

_PROPERTY_DECORATOR = re.compile(r"property$|\.(?:setter|getter|deleter)$")


class PythonOutline(OutlineReader):
    WRAPPERS = frozenset({"decorated_definition"})

    def refined_kind(self, definition: Definition) -> Kind:
        if definition.kind == "method" and any(map(_PROPERTY_DECORATOR.search, definition.decorators)):
            return "property"
        return super().refined_kind(definition)

    def docstring(self, body: Node | None) -> str:
        if body is None:
            return ""
        for position in range(min(body.named_child_count, 100)):
            statement = body.named_child(position)
            if statement is None or statement.type == "comment":
                continue
            string = statement.named_child(0) if statement.type == "expression_statement" else None
            if string is None or string.type != "string":
                break
            quotes = string.children
            return first_paragraph(self.source[quotes[0].end_byte : quotes[-1].start_byte].decode(errors="replace"))
        return ""
