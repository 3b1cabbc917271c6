"""Blank out what hides definitions from a grammar, macros above all, keeping every offset as it was."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from code_context.syntax import preprocessor
from code_context.syntax.preprocessor import Span


class ErasedMacro(NamedTuple):
    name: bytes
    line: int
    column: int
    is_member: bool


_RUST_MACRO_NAME = re.compile(rb"(\w+)!")
_C_NAME = re.compile(rb'"[^"\n]*"|//.*|/\*(?s:.*?)(?:\*/|\Z)|#\s*\w+|\b([A-Za-z_]\w*)')
_RUST_ITEM_HOLDERS = {"source_file", "declaration_list", "expression_statement", "mod_item", "impl_item", "trait_item"}
_RUST_ITEM_START = re.compile(
    rb"\{\s*(?:#!?\[|//|/\*|\w+! ?\{|"
    rb"(?:pub|fn|use|mod|impl|struct|enum|trait|type|const|static|unsafe|async|extern|macro_rules)\b)"
)
_RUST_KINDS = {
    b"struct": "struct", b"enum": "enum", b"trait": "trait", b"type": "type", b"fn": "function",
    b"const": "constant", b"static": "constant",
}  # fmt: skip
_RUST_NAMED_ITEM = re.compile(rb"\b(%s) (\$\w+)" % b"|".join(_RUST_KINDS))
_PYTHON_TOKEN = re.compile(
    rb"""(?P<quotes>\"{3}|'{3})(?s:.*?)(?:(?P=quotes)|\Z) | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'? | \#.*
      | (?P<opening>[(\[{]) | (?P<closing>[)\]}]) | (?P<definition>^[ \t]*+(?:async[ ]+)?(?:def|class)[ ])""",
    re.VERBOSE | re.MULTILINE,
)
_CSHARP_ELSE_LINE = re.compile(rb"[;}][ \t]*(?://.*)?\n\s*(#[ \t]*el(?:se|if)\b.*)")
_CSHARP_ELSE_BRANCH = re.compile(
    rb"^[ \t]*#[ \t]*el(?:se|if)\b.*(?:\n(?![ \t]*#).*)*(?=\n[ \t]*#[ \t]*e)", re.MULTILINE
)
_RUST_CFG_IF = re.compile(rb"\{\s*if\s+#")


def obstructions(language: str, root: Node, source: bytes) -> list[Span]:
    """The spans without which `source` would parse better."""
    if language == "rust":
        return list(_rust_item_macros(root, source))
    if language in ("c", "cpp") and root.has_error:
        return preprocessor.obstructions(root, source)
    if language == "python" and root.has_error:
        return list(_python_open_brackets(source))
    return _csharp_alternatives(source) if language == "csharp" else []


def _python_open_brackets(source: bytes) -> Iterator[Span]:
    """A bracket left open in mid-edit swallows the definitions below it, though none can stand inside one."""
    opened: list[Span] = []
    for token in _PYTHON_TOKEN.finditer(source):
        if token.lastgroup == "opening":
            opened.append(token.span())
        elif token.lastgroup == "closing":
            del opened[-1:]
        elif token.lastgroup == "definition":
            yield from opened
            opened = []


def _csharp_alternatives(source: bytes) -> list[Span]:
    """The grammar skips an `#else` branch. One that follows whole statements is let in; of others, only the names."""
    if lines := [match.span(1) for match in _CSHARP_ELSE_LINE.finditer(source)]:
        return lines
    return [match.span() for match in _CSHARP_ELSE_BRANCH.finditer(source)]


def blank(source: bytes, spans: list[Span]) -> bytes:
    result = bytearray(source)
    for start, end in spans:
        result[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
    return bytes(result)


def erased_by(language: str, source: bytes, spans: list[Span]) -> Iterator[ErasedMacro]:
    """The names that go with these spans: the macros, and in C all that stood there."""
    line, counted_to = 1, 0
    for start, end in sorted(spans):
        for name in (_RUST_MACRO_NAME if language == "rust" else _C_NAME).finditer(source, start, end):
            if name[1]:
                line += source.count(b"\n", counted_to, name.start())
                counted_to = name.start()
                column = counted_to - source.rfind(b"\n", 0, counted_to) - 1
                yield ErasedMacro(name[1], line, column, source.endswith((b".", b"->"), 0, counted_to))


def declared_by_macros(root: Node, source: bytes) -> Iterator[tuple[Node, Node, str]]:
    """The invocation, name and kind of each Rust item that a macro of this file names after one of its arguments."""
    kinds: dict[tuple[bytes, int], str] = {}
    for node in _rust_items(root) if b"macro_rules!" in source else ():
        macro = source[slice(*node.named_children[0].byte_range)]
        if node.type == "macro_invocation":
            for position, tokens in enumerate(_split_at_commas(node.children[-1])):
                if (kind := kinds.get((macro, position))) and [each.type for each in tokens] == ["identifier"]:
                    yield node, tokens[0], kind
        for rule in node.named_children if node.type == "macro_definition" else ():
            if rule.type == "macro_rule":
                declared = {name: word for word, name in _RUST_NAMED_ITEM.findall(source, *rule.byte_range)}
                for position, tokens in enumerate(_split_at_commas(rule.children[0])):
                    if word := declared.get(source[slice(*tokens[0].byte_range)].partition(b":")[0] if tokens else b""):
                        kinds[macro, position] = _RUST_KINDS[word]


def _split_at_commas(tokens: Node) -> list[list[Node]]:
    groups: list[list[Node]] = [[]]
    for token in tokens.children[1:-1]:
        if token.type == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return groups


def _rust_items(holder: Node) -> Iterator[Node]:
    """The macros that are defined or invoked where an item can stand."""
    for node in holder.named_children:
        if node.type in _RUST_ITEM_HOLDERS:
            yield from _rust_items(node)
        elif node.type in ("macro_invocation", "macro_definition"):
            yield node


def _rust_item_macros(root: Node, source: bytes) -> Iterator[Span]:
    """The wrapping of `cfg_x! { items }`, and of each branch of `cfg_if!`."""
    for node in _rust_items(root):
        if node.type == "macro_invocation":
            tokens = node.children[-1]
            if _RUST_CFG_IF.match(source, tokens.start_byte):
                kept = [branch for branch in tokens.named_children if source[branch.start_byte] == ord("{")]
            elif _RUST_ITEM_START.match(source, tokens.start_byte):
                kept = [tokens]
            else:
                continue
            start = node.start_byte
            for braces in kept:
                yield start, braces.start_byte + 1
                start = braces.end_byte - 1
            yield start, node.end_byte
