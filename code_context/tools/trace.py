"""`trace_calls`: a tree of callers or callees, or the path from one symbol to another."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from code_context import limits
from code_context.analysis import call_paths, call_tree
from code_context.analysis.call_tree import Direction, Node
from code_context.analysis.calls import How, Step, Walk
from code_context.analysis.links import Certainty
from code_context.indexing.project import Snapshot
from code_context.store.index import SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Limit, Name, ProjectId, SymbolName, TokenBudget
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import CHARACTERS_PER_TOKEN, PagedAnswer, Record, clip, counted, listing, paginate
from code_context.tools.targets import Place, one_symbol

_CODE_CHARACTERS = 100
_ROW_CHARACTERS = 130
_HOW = {
    "call": "through {}",
    "value": "used as a value",
    "override": "overrides {}",
    "stored": "stored in {}",
    "route": "handles {}",
}


class CallStep(Record):
    """A caller or callee. The calls are written at `call_lines` of `call_path`."""

    depth: int
    symbol: Place | None  # None for code outside any definition.
    call_path: str
    call_lines: list[int]
    text: str  # The first of those lines.
    certainty: Certainty
    how: How
    through: str | None
    more: int = 0  # Its own neighbours that are not listed.
    is_repeat: bool = False
    is_cut: bool = False

    def name(self) -> str:
        return f"{'? ' * (self.certainty == 'possible')}{self.symbol.qualified_name if self.symbol else '(top level)'}"

    def notes(self) -> str:
        notes = [_HOW[self.how].format(self.through)] * bool(self.through or self.how == "value")
        notes += [f"+{self.more} more"] * bool(self.more) + ["repeat"] * self.is_repeat + ["…"] * self.is_cut
        return f" [{'; '.join(notes)}]" if notes else ""

    def render(self) -> str:
        lines = listing(list(map(str, self.call_lines)), 4).replace(", ", ",")
        code = f": {self.text}" if self.depth == 1 else ""
        return f"{'  ' * (self.depth - 1)}{self.name()} {self.call_path}:{lines}{self.notes()}{code}"

    def as_callee(self) -> str:
        assert self.symbol
        where = f"{self.symbol.path if self.symbol.path != self.call_path else ''}:{self.symbol.line}"
        return f"{'  ' * (self.depth - 1)}{self.call_lines[0]} {self.name()} {where}{self.notes()}"

    def as_hop(self) -> str:
        assert self.symbol
        arrival = f"{self.depth + 1}. {self.name()} {self.symbol.path}:{self.symbol.line}{self.notes()}"
        return f"     {self.call_lines[0]} {self.text}\n{arrival}"


class Trace(PagedAnswer):
    symbol: Place
    direction: Direction
    to: Place | None = None
    steps: list[CallStep]  # A tree in reading order, or a path in calling order.
    is_reversed: bool = False  # The path runs from `to` to `symbol`.
    test_callers: int = 0  # Direct callers in tests that are not among the steps.
    unknown_calls: list[str] = []
    is_complete: bool  # False if the limit on work left anything unexamined.

    def body(self) -> list[str]:
        return self._path(self.to) if self.to else self._tree()

    def _tree(self) -> list[str]:
        heading = f"{self.direction} of {self.symbol.render()}"
        if not self.steps:
            return [f"{heading}: none found. Calls by reflection, by a framework or into libraries are not seen."]
        if self.direction == "callers":
            return [heading, *(step.render() for step in self.steps)]
        return [f"{heading} (calling line, callee, its place)", *(step.as_callee() for step in self.steps)]

    def _path(self, to: Place) -> list[str]:
        if not self.steps:
            return [
                f"No chain of calls found between {self.symbol.render()} and {to.render()}. One may still run through "
                "a library, reflection or events: trace callees from one end and callers from the other."
            ]
        heading = ["No path was found that way, but there is one the other way:"] * self.is_reversed
        start = to if self.is_reversed else self.symbol
        return [*heading, f"1. {start.render()}", *(step.as_hop() for step in self.steps)]

    def closing(self) -> list[str]:
        notes = {
            "? = possible: the receiver or target is not certain": any(it.certainty == "possible" for it in self.steps),
            "… = not expanded: trace from there": any(it.is_cut for it in self.steps),
            f"calls on unknown receivers: {listing(self.unknown_calls, 12)}": self.unknown_calls,
            f"not shown: {counted(self.test_callers, 'caller')} in tests; see find_references": self.test_callers,
            "incomplete: the limit on work was reached; trace from a nearer symbol": not self.is_complete,
        }
        return [note for note, applies in notes.items() if applies] + super().closing()


@tool()
def trace_calls(
    call: Call,
    project_id: ProjectId,
    symbol: SymbolName,
    direction: Direction = "callers",
    to: Annotated[Name | None, Field(description="Find the call path to this symbol")] = None,
    depth: Annotated[int, Field(ge=1, le=limits.TRACE_DEPTH)] = 3,
    limit: Limit = 50,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> Trace:
    """Who calls a function, or what it calls, as a tree, through overrides. Use it to follow a flow."""
    with call.open(project_id) as snapshot:
        root = one_symbol(snapshot, symbol)
        if to:
            return _path(snapshot, root, one_symbol(snapshot, to), direction)
        walk = Walk(snapshot.index, limits.WALKED_FILES)
        tree = call_tree.first_level(walk, root, direction, limits.WALKED_FILES)
        page = paginate(
            tree.first_level,
            lambda node: _step(snapshot, walk, node.step, 1),
            identity=lambda node: (node.step.symbol and node.step.symbol.key, walk.index.files[node.step.file_id].path),
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
            reserved=_ROW_CHARACTERS,
        )
        end = len(tree.first_level) - page.omitted
        nodes = tree.first_level[end - len(page.rows) : end]
        room = token_budget * CHARACTERS_PER_TOKEN - sum(len(row.render()) for row in page.rows)
        call_tree.grow(walk, root, nodes, direction, depth, min(limit - len(nodes), room // _ROW_CHARACTERS - 4))
        return Trace(
            symbol=Place.of(snapshot, root),
            direction=direction,
            steps=list(_rows(snapshot, walk, nodes)),
            test_callers=tree.test_callers,
            unknown_calls=tree.unknown_calls,
            is_complete=not walk.unexamined,
            omitted=page.omitted,
            next_cursor=page.next_cursor,
            pending_files=snapshot.pending_files,
        )


def _rows(snapshot: Snapshot, walk: Walk, nodes: list[Node]) -> Iterator[CallStep]:
    for node in nodes:
        row = _step(snapshot, walk, node.step, node.depth)
        row.more, row.is_repeat, row.is_cut = node.more, node.is_repeat, node.is_cut
        yield row
        yield from _rows(snapshot, walk, node.children)


def _path(snapshot: Snapshot, start: SymbolRow, end: SymbolRow, direction: Direction) -> Trace:
    walk = Walk(snapshot.index, limits.WALKED_FILES)
    forward = call_paths.find_path(walk, start, end)
    back_walk = Walk(snapshot.index, limits.WALKED_FILES // 4)
    hops = forward or call_paths.find_path(back_walk, end, start) or []
    steps = [_step(snapshot, walk, hop.step, number) for number, hop in enumerate(hops, 1)]
    for step, (_, route) in zip(steps, hops, strict=True):
        if route:
            step.through = f"{route.method} {route.path}, {snapshot.index.files[route.file_id].path}:{route.lines[0]}"
    return Trace(
        symbol=Place.of(snapshot, start),
        direction=direction,
        to=Place.of(snapshot, end),
        steps=steps,
        is_reversed=bool(hops and not forward),
        is_complete=bool(forward) or walk.budget > 0,
        omitted=0,
        next_cursor=None,
        pending_files=snapshot.pending_files,
    )


def _step(snapshot: Snapshot, walk: Walk, step: Step, depth: int) -> CallStep:
    return CallStep(
        depth=depth,
        symbol=step.symbol and Place.of(snapshot, step.symbol),
        call_path=snapshot.index.files[step.file_id].path,
        call_lines=list(step.lines),
        text=clip(walk.lines(step.file_id)[step.lines[0] - 1].strip(), _CODE_CHARACTERS),
        certainty=step.certainty,
        how=step.how,
        through=step.through and step.through.qualified_name,
    )
