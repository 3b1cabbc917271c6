"""Read definitions with a query alone. It may use these besides the captures of `parsing/outline.py`:

@doc                   documentation that stands inside a definition
(#set! owner "var")    the qualifier that code writes before the name
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import ClassVar

from msgspec import structs
from tree_sitter import Node

from code_context.facts.kinds import Kind
from code_context.parsing.docs import first_paragraph
from code_context.parsing.outline import Captures, Definition, Outline, OutlineReader

_BODY_DEPTH = 3
_DOC_MARKS = re.compile(r'\A(?:(?:@\w+ )?(?:~\w)?"+|--\[=*\[)|(?:"+|\]=*\])\Z|^[ \t]*--+', re.MULTILINE)


class QueryOutline(OutlineReader):
    BODIES: ClassVar[frozenset[str]] = frozenset()  # The first such node after a name ends the signature.

    def read(self, added: Iterable[Definition] = (), is_library: bool = False) -> Outline:
        outline = super().read(added, is_library)
        starts = [each.node.start_byte for each in outline.definitions]
        for node in self.inner_docs:
            position = bisect_right(starts, node.start_byte) - 1
            if position >= 0 and node.end_byte <= outline.definitions[position].node.end_byte:
                symbol, doc = outline.symbols[position], first_paragraph(self.comment_text(node))
                outline.symbols[position] = structs.replace(symbol, doc=symbol.doc or doc)
        return outline

    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        definition = super().define(node, kind, captures)
        if kind == "field":
            definition.name = definition.name.strip(": \n")  # The token may be an atom or a keyword.
        if kind == "module" and "." in definition.name:
            definition.owner, _, definition.name = definition.name.rpartition(".")
        return definition

    def refined_kind(self, definition: Definition) -> Kind:
        is_in_module = definition.parent is not None and definition.parent.kind == "module"
        return "function" if is_in_module and definition.kind == "method" else super().refined_kind(definition)

    def comment_text(self, node: Node) -> str:
        text = self.text(node)
        return text if text.startswith(("#", "/")) else _DOC_MARKS.sub("", text)

    def body_of(self, definition: Definition) -> Node | None:
        level, after = [definition.node], definition.name_node.end_byte
        for _ in range(_BODY_DEPTH):
            level = [child for node in level for child in node.children if child.end_byte > after]
            if body := next((it for it in level if it.type in self.BODIES and it.start_byte >= after), None):
                return body
        return None
