"""Lay an expression out flat, as operands and the operators between them.

The grammar nests them wrongly: it reads `a + b(c).d` as `((a + b)(c)).d`, and `a == b && c` as `a == (b && c)`. The
order of the parts is right all the same.
"""

from msgspec import Struct
from tree_sitter import Node

_SUFFIXED = frozenset({"navigation_expression", "call_expression"})
_TRANSPARENT = frozenset(
    {"try_expression", "await_expression", "unsafe_expression", "consume_expression", "directly_assignable_expression"}
)
_INFIXED = frozenset(
    {
        *("additive_expression", "multiplicative_expression", "bitwise_operation", "infix_expression"),
        *("comparison_expression", "equality_expression", "conjunction_expression", "disjunction_expression"),
        *("nil_coalescing_expression", "range_expression", "ternary_expression", "as_expression", "check_expression"),
    }
)
_OPERATORS = frozenset({"custom_operator", "as_operator"})
CHAINED = _SUFFIXED | _TRANSPARENT | _INFIXED | {"prefix_expression", "postfix_expression"}


class Operand(Struct, gc=False):
    head: Node
    suffixes: list[Node]  # Members, calls and subscripts.
    operator: Node | None = None  # The one before it.
    has_leading_dot: bool = False


def operands_of(node: Node) -> list[Operand]:
    found: list[Operand] = []
    _lay_out(node, found)
    return found


def _lay_out(node: Node, found: list[Operand]) -> None:
    """Adds at least one operand. A comment is never a node's first or last child."""
    kind, suffixes = node.type, list[Node]()
    is_broken = node.has_error
    while kind in _SUFFIXED and (not is_broken or _is_sound(node)):
        target, suffix = node.child(0), node.child(node.child_count - 1)
        if target is None or suffix is None:
            break
        suffixes.append(suffix)
        node, kind = target, target.type
    suffixes.reverse()
    if kind not in CHAINED or kind in _SUFFIXED or not _is_sound(node):
        found.append(Operand(node, suffixes))
        return
    first = len(found)
    if kind in _INFIXED:
        _lay_out_infixed(node, found)
    else:
        _lay_out(node.named_children[0 if kind == "postfix_expression" else -1], found)
    if kind == "prefix_expression" and node.children[0].type == ".":
        found[first].has_leading_dot = True
    found[-1].suffixes += suffixes


def _is_sound(node: Node) -> bool:
    return node.named_child_count > 0 and not (node.has_error and any(each.is_error for each in node.named_children))


def _lay_out_infixed(node: Node, found: list[Operand]) -> None:
    operator: Node | None = None
    for each in node.children:
        if not each.is_named or each.type in _OPERATORS:
            operator = each
        elif not each.is_extra:
            first = len(found)
            _lay_out(each, found)
            found[first].operator = operator
