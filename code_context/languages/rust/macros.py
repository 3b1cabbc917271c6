"""Rust's macros hide items from the grammar: those that they wrap, and those that they name."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.facts.kinds import Kind
from code_context.parsing.repairs import Repair, Span, blanked

_MACRO_NAME = re.compile(rb"(\w+)!")
_ITEM_HOLDERS = {"source_file", "declaration_list", "expression_statement", "mod_item", "impl_item", "trait_item"}
_ITEM_START = re.compile(
    rb"\{\s*(?:#!?\[|//|/\*|\w+! ?\{|"
    rb"(?:pub|fn|use|mod|impl|struct|enum|trait|type|const|static|unsafe|async|extern|macro_rules)\b)"
)
_KINDS: dict[bytes, Kind] = {
    b"struct": "struct", b"enum": "enum", b"trait": "trait", b"type": "type", b"fn": "function",
    b"const": "constant", b"static": "constant",
}  # fmt: skip
_NAMED_ITEM = re.compile(rb"\b(%s) (\$\w+)" % b"|".join(_KINDS))
_CFG_IF = re.compile(rb"\{\s*if\s+#")


def unwrap_items(root: Node, source: bytes) -> Repair | None:
    unwrapped = blanked(source, list(_item_macros(root, source)), _MACRO_NAME)
    if unwrapped is None:
        return None
    mended = bytearray(unwrapped.source)
    for node in _items(root):
        # In `thread_local!`, the last `static` needs no semicolon.
        kinds = [each.type for each in node.children[-1].children[:-1] if not each.is_extra]
        if "static" in kinds and "=" in kinds and kinds[-1] != ";" and mended[node.end_byte - 1] == ord(" "):
            mended[node.end_byte - 1] = ord(";")
    return unwrapped._replace(source=bytes(mended))


def declared_by_macros(root: Node, source: bytes) -> Iterator[tuple[Node, Node, Kind]]:
    """The invocation, name and kind of each Rust item that a macro of this file names after one of its arguments."""
    kinds: dict[tuple[bytes, int], Kind] = {}
    for node in _items(root) if b"macro_rules!" in source else ():
        macro = source[slice(*node.named_children[0].byte_range)]
        if node.type == "macro_invocation":
            for position, tokens in enumerate(split_at_commas(node.children[-1])):
                if (kind := kinds.get((macro, position))) and [each.type for each in tokens] == ["identifier"]:
                    yield node, tokens[0], kind
        for rule in node.named_children if node.type == "macro_definition" else ():
            if rule.type == "macro_rule":
                declared = {name: word for word, name in _NAMED_ITEM.findall(source, *rule.byte_range)}
                for position, tokens in enumerate(split_at_commas(rule.children[0])):
                    if word := declared.get(source[slice(*tokens[0].byte_range)].partition(b":")[0] if tokens else b""):
                        kinds[macro, position] = _KINDS[word]


def split_at_commas(tokens: Node) -> list[list[Node]]:
    groups: list[list[Node]] = [[]]
    for token in tokens.children[1:-1]:
        if token.type == ",":
            groups.append([])
        elif not token.is_extra:
            groups[-1].append(token)
    return groups


def _items(holder: Node) -> Iterator[Node]:
    """The macros that are defined or invoked where an item can stand."""
    for node in holder.named_children:
        if node.type in _ITEM_HOLDERS:
            yield from _items(node)
        elif node.type in ("macro_invocation", "macro_definition"):
            yield node


def _item_macros(root: Node, source: bytes) -> Iterator[Span]:
    """The wrapping of `cfg_x! { items }`, and of each branch of `cfg_if!`."""
    for node in _items(root):
        if node.type == "macro_invocation":
            tokens = node.children[-1]
            if _CFG_IF.match(source, tokens.start_byte):
                kept = [branch for branch in tokens.named_children if source[branch.start_byte] == ord("{")]
            elif _ITEM_START.match(source, tokens.start_byte):
                kept = [tokens]
            else:
                continue
            start = node.start_byte
            for braces in kept:
                yield start, braces.start_byte + 1
                start = braces.end_byte - 1
            yield start, node.end_byte
