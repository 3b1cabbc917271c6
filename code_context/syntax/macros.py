"""Blank out the macros that hide definitions from a grammar, keeping every offset as it was."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

Span = tuple[int, int]


class ErasedMacro(NamedTuple):
    name: bytes
    line: int
    column: int


_RUST_MACRO_NAME = re.compile(rb"(\w+)!")
_C_NAME = re.compile(rb'"[^"\n]*"|\b([A-Za-z_]\w*)')
_RUST_ITEM_HOLDERS = {"source_file", "declaration_list", "expression_statement", "mod_item", "impl_item", "trait_item"}
_RUST_ITEM_START = re.compile(
    rb"\{\s*(?:#!?\[|//|/\*|\w+! ?\{|"
    rb"(?:pub|fn|use|mod|impl|struct|enum|trait|type|const|static|unsafe|async|extern|macro_rules)\b)"
)
_RUST_CFG_IF = re.compile(rb"\{\s*if\s+#")

_C_MACRO = rb"_*[A-Z][A-Z0-9]*_[A-Z0-9_]+"
_C_ARGUMENTS = rb"(?:\((?:[^()\n]|\([^()\n]*\))*\))?"
_C_DECORATIONS = re.compile(
    # Alone on a line, as in LIBRARY_NAMESPACE_BEGIN; a body or a list that follows makes it something else.
    rb"^[ \t]*(%s%s)[ \t]*(?://.*)?\n(?![ \t]*[{}),]|\w+\()" % (_C_MACRO, _C_ARGUMENTS)
    # Before a declaration that has a type of its own, as in LIBRARY_EXPORT int f(void).
    + rb"|^[ \t]*(?:(?:static|inline|extern) )*(%s%s) (?=[\w:<>]+[ *&]+[\w*&])" % (_C_MACRO, _C_ARGUMENTS)
    + rb"|\b(?:class|struct) (%s%s) (?=\w+\s*(?:final\s*)?[:{])" % (_C_MACRO, _C_ARGUMENTS)
    # Between a function's parameters and its body, as in f() LIBRARY_NOEXCEPT {.
    + rb"|\) (?:const )?(%s)(?= ?\{|\n[ \t]*\{)" % _C_MACRO,
    re.MULTILINE,
)


# Around a declaration, as in LIBRARY_UNUSED(static int f(void)).
_C_WRAPPER = re.compile(rb"^(%s\()(?:static|extern|inline) (?:[^(){};]|\([^(){};]*\))*(\))\s*[;{]" % _C_MACRO, re.MULTILINE)


def obstructions(language: str, root: Node, source: bytes) -> list[Span]:
    """The spans without which `source` would parse better."""
    if language == "rust":
        return list(_rust_item_macros(root, source))
    if language in ("c", "cpp") and root.has_error:
        wrappers = [match.span(group) for match in _C_WRAPPER.finditer(source) for group in (1, 2)]
        return wrappers or [
            span
            for match in _C_DECORATIONS.finditer(source)
            if not _continues_a_line(source, span := match.span(match.lastindex or 0))
        ]
    return []


def blank(source: bytes, spans: list[Span]) -> bytes:
    result = bytearray(source)
    for start, end in spans:
        result[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
    return bytes(result)


def erased_by(language: str, source: bytes, spans: list[Span]) -> Iterator[ErasedMacro]:
    """The names that go with these spans: the macros, and in C their arguments."""
    line, counted_to = 1, 0
    for start, end in sorted(spans):
        for name in (_RUST_MACRO_NAME if language == "rust" else _C_NAME).finditer(source, start, end):
            if name[1]:
                line += source.count(b"\n", counted_to, name.start())
                counted_to = name.start()
                yield ErasedMacro(name[1], line, counted_to - source.rfind(b"\n", 0, counted_to) - 1)


def _continues_a_line(source: bytes, span: Span) -> bool:
    before = source[max(0, span[0] - 80) : span[0]].rstrip()
    return before.endswith((b"\\", b",", b"(", b"=", b"|", b"&", b"+", b"?"))


def _rust_item_macros(holder: Node, source: bytes) -> Iterator[Span]:
    """The wrapping of `cfg_x! { items }`, and of each branch of `cfg_if!`."""
    for node in holder.named_children:
        if node.type in _RUST_ITEM_HOLDERS:
            yield from _rust_item_macros(node, source)
        elif node.type == "macro_invocation":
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
