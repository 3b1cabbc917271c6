"""Respell what Go has gained since its grammar was written: `new(expression)`, and methods with type parameters."""

import re

from tree_sitter import Node

from code_context.parsing.masks import code_of
from code_context.parsing.respelling import Respelling

_QUOTED = frozenset({"interpreted_string_literal", "raw_string_literal", "rune_literal"})
_ALLOCATION = re.compile(rb"(?<![\w.])(?:new|make) *\(")
_TYPE_START = re.compile(rb"[\s*(]*(?:\[|(?:<- *)?chan\b|(?:map|struct|interface|func)\b)")
_GENERIC_METHOD = re.compile(rb"^func *\([^()]*\) *\w+ *\[", re.MULTILINE)
_IN_CONSTRAINTS = re.compile(rb"[~|]|,(?=\s*\])")


def repair(root: Node, source: bytes) -> Respelling | None:
    if not root.has_error:
        return None
    text = Respelling(source, code_of(root, source, _QUOTED))
    for call in _ALLOCATION.finditer(text.code):
        # Next to another error, a call may have been read only by luck.
        may_need_type = call[0].startswith(b"make") or _TYPE_START.match(text.code, call.end())
        if not (may_need_type and _was_read(root, call.end() - 1, text)):
            text.overwrite(call.start(), b"_")  # Under any other name, its arguments are expressions.
    for method in _GENERIC_METHOD.finditer(text.code):
        _join_parameter_lists(text, method.end() - 1)
    return text


def _was_read(root: Node, opening: int, text: Respelling) -> bool:
    arguments = root.named_descendant_for_byte_range(opening, opening + 1)
    if arguments is None or arguments.type != "argument_list" or arguments.end_byte - 1 != text.partners.get(opening):
        return False
    # What is wrong further in, as in `make([]int, f(new(1)))`, is no fault of this call.
    has_type = arguments.named_child_count > 0 and not arguments.named_children[0].has_error
    return not arguments.has_error or (has_type and text.code.endswith(b"make", 0, opening))


def _join_parameter_lists(text: Respelling, opening: int) -> None:
    """Show `[T A | B](x T)` as `(T A, _ B, x T)`. The walker tells the lists apart by the real text."""
    closing = text.partners.get(opening)
    if closing is None or not text.code.startswith(b"](", closing):
        return
    text.overwrite(opening, b"(")
    text.overwrite(closing, b", ")
    for sign in _IN_CONSTRAINTS.finditer(text.code, opening, closing + 1):
        if text.opening_around(sign.start()) == opening:
            text.overwrite(sign.start(), b" ")
            if sign[0] == b"|":
                text.insert(sign.start(), b", _")
