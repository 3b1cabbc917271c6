"""Respell the Ruby that its grammar cannot read."""

import re

from tree_sitter import Node

from code_context.parsing.masks import code_of
from code_context.parsing.respelling import Respelling

_QUOTED = frozenset({"string_content", "escape_sequence", "heredoc_content", "character", "uninterpreted"})

# An argument that is passed on without a name, and without parentheses to end it: `walk n, &`.
_ANONYMOUS = re.compile(
    rb"[\w?!,][ \t]++(&|\*\*?)(?=\s*+(?:[;}]|(?:end|else|elsif|ensure|rescue|when)\b)|[ \t]++(?:if|unless)\b)"
)
_PARAMETERS = re.compile(rb"\bdef[ \t][^(=;\n]*+")
# Since Ruby 4.0, a line may start with a logical operator.
_LEADING_OPERATOR = re.compile(rb"^[ \t]*+(&&|\|\|(?!\s*+$))", re.MULTILINE)
_BLOCK_LOCALS = re.compile(rb"->[ \t]*+\([^();\n]*+(;)")
_TRAILING_COMMA = re.compile(rb"\bdef[ \t]++[^\s(]++\([^()]*?(,)\s*+\)")
_UNARY_SUFFIX = re.compile(rb"\bdef[ \t]++[!~](@)")

_DEFINITION = re.compile(rb"\bdef[ \t]++(?:\w++\.)?(?:[\w\x80-\xff]++[?!]?|[-+*/%<=>!~^&|\[\]@]++)[ \t]*+")
_ENDLESS = re.compile(rb"[ \t]*+=\s*+")
_KEYWORD = rb"(?:and|begin|case|do|else|end|if|in|not|or|rescue|then|unless|until|while)\b(?![:?!])"
_CALLED = re.compile(rb"(?!" + _KEYWORD + rb")(?:[\w@$\x80-\xff]++[?!]?|&?\.|::)++")
_ARGUMENT = re.compile(rb"[ \t]++(?!" + _KEYWORD + rb""")(?=[\w"'@$\x80-\xff]|[:*&!][\w"@*]|->|%[a-zA-Z(]|<<[~-])""")
# What may end a command's arguments, or hide their end.
_STOP = re.compile(rb"[(\[{]|[,\\][ \t]*+\n|[\n;)\]}]|(?<=\s)(?:rescue|if|unless|do|end)\b(?![:?!])|\Z")


def repair(root: Node, source: bytes) -> Respelling | None:
    if not root.has_error:
        return None
    respelling = Respelling(source, code_of(root, source, _QUOTED))
    code = respelling.code
    last_parameters = {found.start() + len(found[0].rstrip()) for found in _PARAMETERS.finditer(code)}
    for found in _ANONYMOUS.finditer(code):
        if found.end() not in last_parameters:
            respelling.insert(found.end(), b"nil")
    # A line may start with a dot, and an operator is a method.
    for found in _LEADING_OPERATOR.finditer(code):
        respelling.overwrite(found.start(1), b".")
    for found in _BLOCK_LOCALS.finditer(code):
        respelling.overwrite(found.start(1), b",")
    for pattern in (_TRAILING_COMMA, _UNARY_SUFFIX):
        for found in pattern.finditer(code):
            respelling.blank(*found.span(1))
    _enclose_commands(respelling)
    return respelling


def _enclose_commands(respelling: Respelling) -> None:
    """Put parentheses around the arguments in `def todo = halt "later"`."""
    code, position = respelling.code, 0
    while definition := _DEFINITION.search(code, position):
        position = _after_brackets(respelling, definition.end())
        if body := _ENDLESS.match(code, position):
            position = body.end()
            while called := _CALLED.match(code, position):
                position = _after_brackets(respelling, called.end())
            if position > body.end() and (argument := _ARGUMENT.match(code, position)):
                respelling.insert(position, b"(")
                position = _end_of_arguments(respelling, argument.end())
                respelling.insert(position, b")")


def _after_brackets(respelling: Respelling, position: int) -> int:
    return max(position, respelling.partners.get(position, -1) + 1)


def _end_of_arguments(respelling: Respelling, start: int) -> int:
    position = start
    while (stop := _STOP.search(respelling.code, position)) and stop[0].startswith((b"(", b"[", b"{", b",", b"\\")):
        position = max(stop.end(), _after_brackets(respelling, stop.start()))
    return start + len(respelling.code[start : stop.start() if stop else None].rstrip())
