"""Lay an expression out flat, as operands and the operators between them.

The grammar nests them wrongly: it reads `a + b(c).d` as `((a + b)(c)).d`, and `a == b && c` as `a == (b && c)`. The
order of the parts is right all the same.
"""

from dataclasses import dataclass, field

from tree_sitter import Node

from code_context.parsing.visitor import parts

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


@dataclass(slots=True)
class Operand:
    head: Node
    operator: Node | None = None  # The one before it.
    has_leading_dot: bool = False
    suffixes: list[Node] = field(default_factory=list)  # Members, calls and subscripts.


def operands_of(node: Node) -> list[Operand]:
    found: list[Operand] = []
    _lay_out(node, found)
    return found


def _lay_out(node: Node, found: list[Operand]) -> None:
    """Adds at least one operand."""
    kind = node.type
    inner = parts(node) if kind in CHAINED else None
    if not inner or (node.has_error and any(each.is_error for each in inner)):
        found.append(Operand(node))
    elif kind in _SUFFIXED:
        _lay_out(inner[0], found)
        found[-1].suffixes += inner[1:]
    elif kind in _INFIXED:
        _lay_out_infixed(node, found)
    else:
        first = len(found)
        _lay_out(inner[0] if kind == "postfix_expression" else inner[-1], found)
        if kind == "prefix_expression" and node.children[0].type == ".":
            found[first].has_leading_dot = True


def _lay_out_infixed(node: Node, found: list[Operand]) -> None:
    operator: Node | None = None
    for each in node.children:
        if not each.is_named or each.type in _OPERATORS:
            operator = each
        elif not each.is_extra:
            first = len(found)
            _lay_out(each, found)
            found[first].operator = operator
