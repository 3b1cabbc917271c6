"""Respell the TypeScript that its grammar cannot read."""

import re

from tree_sitter import Node

from code_context.languages.javascript.repairs import (
    BEFORE_A_NAME,
    WORD_START,
    blank_each,
    broken_lines,
    disguise_each,
    hide_ampersands,
    respelt,
)
from code_context.parsing.respelling import Respelling

_NAME = rb"[\w$\x80-\xff]++"

# These are read as comparisons, with no error: grab<typeof import("m")>(m) and sql<Row>`select`.
_MISREAD = re.compile(rb"<\s*+(?:typeof\s++)?import\s*+\(|[\w$)]<[^<>`/]*+>++`")

_WITHOUT_NAMES = [
    re.compile(rb"[<,]\s*+(?:const\s++)?(in\s++out|in|out)(?=\s++" + _NAME + rb"\s*+(?:[,>=]|extends\b))"),
    re.compile(rb"\bexport\s++(type)(?=\s*+\*)"),
    re.compile(WORD_START + rb"(override)" + BEFORE_A_NAME),
    re.compile(rb"\b(?:static|readonly)[ \t]++(declare)" + BEFORE_A_NAME),
    re.compile(rb"\b(static)(?=\s++(?:readonly\s++)?\[" + _NAME + rb"\s*+:)"),
    re.compile(rb"(?:^|\{)[ \t]*+(global)(?=[ \t]*+\{)", re.MULTILINE),
    re.compile(rb"\b(await)(?=[ \t]++using" + BEFORE_A_NAME + rb")"),
]
_LIKE_KEYWORDS = [
    re.compile(WORD_START + rb"(abstract|asserts|infer|keyof|override|satisfies|unique)(?=[ \t]*+[?!]?[:.=;,)}])"),
    re.compile(WORD_START + rb"(abstract|override|unique)(?=\??[(<])"),
    re.compile(rb"\blet[ \t]++(as|satisfies)(?=[ \t]*+[:=;\n])"),
    # The label of a tuple's member, and a function type's parameter.
    re.compile(rb"[\[,]\s*+(?:\.\.\.)?(any|boolean|function|never|new|number|object|string|symbol|unknown)(?=\??:)"),
    re.compile(rb"\((any|boolean|number|object|string|symbol)(?=\)\s*+=>)"),
    re.compile(rb"\btypeof\s++(import)(?=\.meta\b)"),
]
_USING = re.compile(WORD_START + rb"using" + BEFORE_A_NAME)
_IMPORT_CALL = rb"""import\s*+\(\s*+["'][^()]*+\)"""
_IMPORT_TYPE = re.compile(
    rb"\btypeof\s++(" + _IMPORT_CALL + rb")|\b(" + _IMPORT_CALL + rb")(?=\s*+\.(?!\s*+(?:then|catch|finally)\b))"
)
_TAGGED_WITH_TYPES = re.compile(rb"(?<!=)>(?=`)")
_GENERIC_SIGNATURE = re.compile(
    rb"""[\w$>\])}"'`](?<!=>)[ \t]*+\n\s*+(<)(?:\n\s*+)?(?:const\s++)?""" + _NAME + rb"\s*+(?:extends\b|[=,]|>\s*+\()"
)
_ESCAPE = re.compile(rb"\\[ -~]")
_NAMELESS_DEFAULT = re.compile(rb"\bexport\s++default\s++function(?=\s*+[(<])")


def repair(root: Node, source: bytes) -> Respelling | None:
    if not root.has_error and not _MISREAD.search(source):
        return None
    respelling = respelt(root, source)
    code = respelling.code
    for pattern in _WITHOUT_NAMES:
        blank_each(respelling, pattern)
    for pattern in _LIKE_KEYWORDS:
        disguise_each(respelling, pattern)
    for using in _USING.finditer(code):
        respelling.overwrite(using.start(), b"const")
    # The walker knows the name that is left by its real text.
    for found in _IMPORT_TYPE.finditer(code):
        start, end = found.span(1 if found[1] else 2)
        respelling.blank(start, end)
        respelling.overwrite(start, b"_mport")
    for found in _TAGGED_WITH_TYPES.finditer(code):
        respelling.insert(found.end(), b"()")
    for start, end in broken_lines(root, source):
        # The grammar lets only a function with a body go without a name, and allows no escapes in a template type.
        for found in _NAMELESS_DEFAULT.finditer(code, start, end):
            respelling.insert(found.end(), b" _")
        for found in _ESCAPE.finditer(source, start, end):
            respelling.overwrite(found.start(), b"__")
    _separate_call_signatures(respelling)
    return respelling


def repair_tsx(root: Node, source: bytes) -> Respelling | None:
    respelling = repair(root, source)
    if respelling:
        hide_ampersands(respelling, root)
    return respelling


def _separate_call_signatures(respelling: Respelling) -> None:
    """Without semicolons, a member that starts with type parameters is taken for arguments of the line before."""
    for signature in _GENERIC_SIGNATURE.finditer(respelling.code):
        if respelling.code.startswith(b"{", respelling.opening_around(signature.start(1))):
            respelling.insert(signature.start() + 1, b";")
