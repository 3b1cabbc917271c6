"""What the query cannot say of the definitions of C and C++, whose names stand inside declarators."""

import re

from tree_sitter import Node

from code_context.facts.kinds import VARIABLE_KINDS, Kind
from code_context.parsing.outline import Captures, Definition, OutlineReader, without_type_arguments

# What a repair may have hidden from the grammar before a definition: `export`, macros and attributes.
_HIDDEN_LEAD = re.compile(rb"\s*+(?:(?:export|_*[A-Z]\w*+|__\w++|\([^;{}]*?\)+|\[\[[^\]]*+\]\])\s*+)*+")
_LONGEST_LEAD = 200


class COutline(OutlineReader):
    WRAPPERS = frozenset({"template_declaration"})

    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        if "declarator" in captures:
            name, scopes, is_function = declared_name(captures["declarator"][0])
            owner = ".".join(without_type_arguments(self.text(scope)) for scope in scopes)
            if kind in VARIABLE_KINDS and (is_function or self.source.startswith(b"extern ", node.start_byte)):
                kind = "prototype"
            definition = Definition(node, name, self.text(name), kind, owner)
        else:
            definition = super().define(node, kind, captures)
        if definition.name_node.type == "operator_cast":
            definition.name, definition.kind = definition.name.partition("(")[0], "function"
        elif kind != "test" and "::" in definition.name:
            definition.owner, _, definition.name = definition.name.rpartition("::")
        return definition

    def starts_line(self, node: Node) -> bool:
        column = node.start_point[1]
        if node.type == "comment" or column > _LONGEST_LEAD:
            return super().starts_line(node)
        return _HIDDEN_LEAD.fullmatch(self.source, node.start_byte - column, node.start_byte) is not None

    def refined_kind(self, definition: Definition) -> Kind:
        kind = super().refined_kind(definition)
        if kind == "function" and definition.owner and definition.node.type == "function_definition":
            kind = "method"
        elif kind == "method" and not definition.owner and _is_friend(definition.node):
            return "function" if definition.node.type == "function_definition" else "prototype"
        holder = definition.owner.rpartition(".")[2] or (definition.parent.name if definition.parent else "")
        return "constructor" if kind == "method" and definition.name == holder else kind


def _is_friend(node: Node) -> bool:
    return (parent := node.parent) is not None and parent.type == "friend_declaration"


def declared_name(declarator: Node) -> tuple[Node, list[Node], bool]:
    """Take a C or C++ declarator apart: its name, the scopes before that, and whether it declares a function."""
    scopes: list[Node] = []
    is_function = False
    node = declarator
    while True:
        kind = node.type
        if kind == "qualified_identifier" and (scope := node.child_by_field_name("scope")):
            scopes.append(scope)
        if kind in ("qualified_identifier", "template_function", "template_method", "template_type"):
            inner = node.child_by_field_name("name")
        elif kind.endswith("declarator"):
            inner = node.child_by_field_name("declarator") or next(iter(node.named_children), None)
            # What stands nearest the name decides: `int (*f)(void)` is a pointer.
            is_function = kind == "function_declarator" or (is_function and kind == "parenthesized_declarator")
        else:
            inner = None
        if inner is None:
            return node, scopes, is_function
        node = inner
