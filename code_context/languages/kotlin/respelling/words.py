"""Pieces of the patterns that search Kotlin's code."""

import re

MODIFIER = (
    rb"(?:public|private|protected|internal|abstract|final|open|override|lateinit|vararg|noinline|crossinline|external"
    rb"|suspend|inline|tailrec|operator|infix|const|enum|sealed|annotation|data|inner|value|expect|actual|companion)\b"
)
NAME = rb"[\w\x80-\xff]++"
WORD_START = rb"(?<![\w\x80-\xff])"
# Not the `object` or `fun` that opens an expression.
DECLARING = rb"(?:(?:class|interface|typealias|va[lr])\b|(?:object|fun)(?=\s++[\w\x80-\xff]|\s*+<))"
ACCESSOR = (
    rb"(?:get\s*\(\s*\)\s*[:={]|set\s*\(\s*(?:@?" + NAME + rb"\s*){1,4}(?::[^\n={]{1,200}|,\s*)?\)\s*[:={]"
    rb"|[gs]et[ \t]*[\n;}])"
)

_NOT_SPACE = re.compile(rb"\S")


def start_after(code: bytes, position: int) -> int:
    """Where the next token starts."""
    token = _NOT_SPACE.search(code, position)
    return token.start() if token else len(code)


def end_before(code: bytes, position: int) -> int:
    """Where the previous token ends."""
    while code[position - 1 : position].isspace():
        position -= 1
    return position
