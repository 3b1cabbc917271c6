"""A source with its strings and comments filled in, so that a pattern finds only code."""

from collections.abc import Container

from tree_sitter import Node

from code_context.parsing.respelling import filled

FILLER = b'"'


def code_of(root: Node, source: bytes, quoted: Container[str], comments: Container[str] = ("comment",)) -> bytes:
    """Comments become spaces, and nodes of the `quoted` types become quotation marks. Every offset holds."""
    code = bytearray(source)
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in comments or node.type in quoted:
            start, end = node.byte_range
            code[start:end] = filled(source[start:end], b" " if node.type in comments else FILLER)
        else:
            waiting += node.named_children
    return bytes(code)
