"""A symbol's callers or callees as a tree, grown level by level until its rows or its budget run out."""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from code_context.analysis.calls import LIKELY, Step, Walk, is_not_test, is_test
from code_context.facts.kinds import VARIABLE_KINDS
from code_context.store.index import SymbolRow

Direction = Literal["callers", "callees"]

# Below the first level. Any few callers are a fair sample, but a flow needs all of its steps.
_CHILDREN = {"callers": 6, "callees": 15}
_FEW_TESTS = 5
_FILES_PER_CALLER = 40


@dataclass(slots=True, eq=False)
class Node:
    step: Step
    depth: int
    children: "list[Node]" = field(default_factory=list)
    more: int = 0  # Neighbours that are not among the children.
    is_repeat: bool = False  # It is expanded elsewhere in the tree.
    is_cut: bool = False  # It was due to be expanded, but rows or budget had run out.


@dataclass(slots=True)
class Tree:
    first_level: list[Node]
    test_callers: int = 0  # Those that are left out of the first level.
    unknown_calls: list[str] = field(default_factory=list)


def first_level(walk: Walk, root: SymbolRow, direction: Direction, most_files: int) -> Tree:
    if direction == "callees":
        steps, unknown = walk.callees(root)
        return Tree(_nodes(steps, 1), unknown_calls=unknown)
    steps = walk.callers(root, None, most_files)
    others = [step for step in steps if not is_test(walk.index.files[step.file_id])]
    if len(steps) - len(others) > _FEW_TESTS and others and not is_test(walk.file_of(root)):
        return Tree(_nodes(others, 1), test_callers=len(steps) - len(others))
    return Tree(_nodes(steps, 1))


def grow(walk: Walk, root: SymbolRow, nodes: list[Node], direction: Direction, depth: int, rows: int) -> None:
    """Add at most `rows` nodes below these. What is certain is expanded first, and a mere namesake never."""
    keeps = None if is_test(walk.file_of(root)) else is_not_test
    expanded = {root.id}
    certain, guessed = deque[Node](), deque[Node]()
    for node in nodes:
        (certain if node.step.certainty == "resolved" else guessed).append(node)
    while waiting := certain or guessed:
        node = waiting.popleft()
        symbol = node.step.symbol
        if not symbol and direction == "callers" and node.depth < depth and node.step.doubt <= LIKELY:
            views = [it for it in walk.renderers(node.step.file_id) if not keeps or keeps(walk.index.files[it.file_id])]
            node.children = _nodes(views[: max(0, min(_CHILDREN[direction], rows))], node.depth + 1)
            node.more, rows = len(views) - len(node.children), rows - len(node.children)
            waiting += node.children
        if not symbol or symbol.kind in (*VARIABLE_KINDS, "test") or (keeps and not keeps(walk.file_of(symbol))):
            continue
        node.is_repeat = symbol.id == root.id or (symbol.id in expanded and node.depth < depth)
        if node.is_repeat or node.depth >= depth or node.step.doubt > LIKELY:
            continue
        if rows <= 0 or walk.budget <= 0:
            node.is_cut = True
            continue
        steps = walk.callees(symbol)[0] if direction == "callees" else walk.callers(symbol, keeps, _FILES_PER_CALLER)
        steps = [step for step in steps if step.doubt <= LIKELY]
        surest = set(sorted(steps, key=lambda it: it.certainty != "resolved")[: min(_CHILDREN[direction], rows)])
        node.children = _nodes([step for step in steps if step in surest], node.depth + 1)
        node.more += len(steps) - len(node.children)
        rows -= len(node.children)
        if steps:
            expanded.add(symbol.id)
        for child in node.children:
            (waiting if child.step.certainty == "resolved" else guessed).append(child)


def _nodes(steps: list[Step], depth: int) -> list[Node]:
    return [Node(step, depth) for step in steps]
