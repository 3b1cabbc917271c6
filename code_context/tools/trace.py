"""`trace_calls`: a tree of callers or callees, or the path from one symbol to another."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field, PrivateAttr

from code_context import limits
from code_context.analysis import call_paths, call_tree
from code_context.analysis.accounts import Inquiry, RankedMention, account_for
from code_context.analysis.call_tree import Direction, Node
from code_context.analysis.calls import How, Step, Walk
from code_context.analysis.links import Certainty
from code_context.indexing.project import Snapshot
from code_context.search import lookup
from code_context.store.index import Index, SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Limit, Name, ProjectId, SymbolName, TokenBudget
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.mentions import (
    ShownMention,
    doubtful_files,
    foretaste,
    mention_lines,
    mention_rows,
    unparsed_files,
    unparsed_line,
)
from code_context.tools.replies import CHARACTERS_PER_TOKEN, PagedAnswer, Record, clip, counted, listing, paginate
from code_context.tools.targets import Place, close_names, few_symbols, no_definition, one_symbol
from code_context.tools.unsearched import not_searched, unsearched

_CODE_CHARACTERS = 100
_ROW_CHARACTERS = 130
_TOKENS_FOR_EACH_MENTION = 200
_HOW = {
    "call": "through {}",
    "value": "used as a value",
    "override": "overrides {}",
    "stored": "stored in {}",
    "route": "handles {}",
    "request": "over HTTP",
    "body": "implements {}",
    "render": "renders it",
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
    root: int = 0  # The position in `definitions` of the one whose tree it is in.

    def name(self) -> str:
        name = self.symbol.qualified_name if self.symbol else "(top level)"
        return f"? {name}" if self.certainty == "possible" else name

    def notes(self) -> str:
        notes = {
            _HOW[self.how].format(self.through): self.through or self.how in ("value", "request", "render"),
            f"+{self.more} more": self.more,
            "repeat": self.is_repeat,
            "…": self.is_cut,
        }
        shown = [note for note, applies in notes.items() if applies]
        return f" [{'; '.join(shown)}]" if shown else ""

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


class CallTrace(PagedAnswer):
    symbol: Place | None  # The first of `definitions`.
    definitions: list[Place]  # Several if a few share the name, and none if no definition is known.
    direction: Direction
    to: Place | None = None
    steps: list[CallStep]  # A tree in reading order, or a path in calling order.
    is_reversed: bool = False  # The path runs from `to` to `symbol`.
    test_callers: int = 0  # Direct callers in tests that are not among the steps.
    unknown_calls: list[str] = []
    is_complete: bool  # False if the limit on work left anything unexamined.
    mentions: list[ShownMention] = []  # Of callers: the likeliest other lines that hold the name.
    omitted_mentions: int = 0
    unsearched: list[str] = []
    _undefined: str = PrivateAttr("")
    _roots_with_steps: set[int] = PrivateAttr(default_factory=set)  # On this page or another.
    _unparsed: dict[str, str] = PrivateAttr(default_factory=dict)

    def body(self) -> list[str]:
        if self.symbol and self.to:
            return self._path(self.symbol, self.to)
        trees = [line for number, root in enumerate(self.definitions) for line in self._tree(number, root)]
        return [*(trees or [self._undefined]), *mention_lines(self.mentions, "not traced, but holding the name")]

    def _tree(self, number: int, root: Place) -> list[str]:
        heading, steps = f"{self.direction} of {root.render()}", [it for it in self.steps if it.root == number]
        if steps and self.direction == "callers":
            return [heading, *(step.render() for step in steps)]
        if steps:
            return [f"{heading} (calling line, callee, its place)", *(step.as_callee() for step in steps)]
        if number in self._roots_with_steps:
            return []
        return [f"{heading}: none in code" if self.direction == "callers" else f"{heading}: none in this project"]

    def _path(self, symbol: Place, to: Place) -> list[str]:
        if not self.steps:
            return [
                f"No chain of calls found between {symbol.render()} and {to.render()}. One may still run through "
                "a library, reflection or events: trace callees from one end and callers from the other."
            ]
        hops = [step.as_hop() for step in self.steps]
        if self.is_reversed:
            return ["No path was found that way, but there is one the other way:", f"1. {to.render()}", *hops]
        return [f"1. {symbol.render()}", *hops]

    def closing(self) -> list[str]:
        notes = {
            "? = possible: the receiver or target is not certain": any(it.certainty == "possible" for it in self.steps),
            "… = not expanded: trace from there": any(it.is_cut for it in self.steps),
            f"calls on unknown receivers: {listing(self.unknown_calls, 12)}": self.unknown_calls,
            f"not shown: {counted(self.test_callers, 'caller')} in tests; see find_references": self.test_callers,
            "incomplete: the limit on work was reached; trace from a nearer symbol": not self.is_complete,
            f"not shown: {counted(self.omitted_mentions, 'mention')}; see find_references": self.omitted_mentions,
            unparsed_line(self._unparsed): self._unparsed,
            not_searched(self.unsearched): self.unsearched,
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
) -> CallTrace:
    """Who calls a function, or what it calls, as a tree, through overrides. Use it to follow a flow."""
    with call.open(project_id) as snapshot:
        if to:
            return _path(snapshot, one_symbol(snapshot, symbol), one_symbol(snapshot, to), direction)
        roots, walk = few_symbols(snapshot, symbol), Walk(snapshot, limits.WALKED_FILES, over_http=True)
        trees = [call_tree.first_level(walk, root, direction, limits.WALKED_FILES) for root in roots]
        first_level = [(number, node) for number, tree in enumerate(trees) for node in tree.first_level]
        is_sought = not cursor and (direction == "callers" or not roots)
        mentions = _mentions(walk, symbol, roots) if is_sought else []
        shown = _shown(walk.index, mentions, token_budget, has_steps=bool(first_level))
        name = roots[0].name if roots else lookup.parse_symbol(symbol).name
        causes = unsearched(snapshot, word=name) if is_sought else []
        reserved = _ROW_CHARACTERS + sum(len(it.render()) for it in shown) + min(token_budget, sum(map(len, causes)))
        page = paginate(
            first_level,
            lambda it: _step(snapshot, walk, it[1].step, 1),
            identity=lambda it: (
                it[1].step.symbol and it[1].step.symbol.key,
                walk.index.files[it[1].step.file_id].path,
            ),
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
            reserved=reserved,
        )
        end = len(first_level) - page.omitted
        on_page = first_level[end - len(page.rows) : end]
        room = token_budget * CHARACTERS_PER_TOKEN - reserved - sum(len(row.render()) for row in page.rows)
        rows_left = min(limit - len(on_page), room // _ROW_CHARACTERS - 3)
        steps: list[CallStep] = []
        for number, root in enumerate(roots):
            nodes = [node for each, node in on_page if each == number]
            call_tree.grow(walk, root, nodes, direction, depth, rows_left // len(roots))
            steps += _rows(snapshot, walk, nodes, number)
        places = [Place.of(snapshot, root) for root in roots]
        trace = CallTrace(
            symbol=places[0] if places else None,
            definitions=places,
            direction=direction,
            steps=steps,
            test_callers=sum(tree.test_callers for tree in trees),
            unknown_calls=list(dict.fromkeys(name for tree in trees for name in tree.unknown_calls)),
            is_complete=walk.is_complete,
            mentions=shown,
            omitted_mentions=len(mentions) - len(shown),
            unsearched=causes,
            omitted=page.omitted,
            next_cursor=page.next_cursor,
            pending_files=snapshot.pending_files,
        )
        trace._roots_with_steps = {number for number, _ in first_level}
        read = {it.file_id for it in roots} if direction == "callees" else doubtful_files(mentions)
        trace._unparsed = unparsed_files(walk.index, read)
        if not roots:
            trace._undefined = no_definition(symbol.strip(), close_names(walk.index, symbol), len(mentions))
        return trace


def _mentions(walk: Walk, typed: str, roots: list[SymbolRow]) -> list[RankedMention]:
    """A template, a string or a file that no grammar reads may call it too."""
    searches = [walk.links.uses_of(root, most_files=limits.WALKED_FILES) for root in roots]
    inquiry = Inquiry.of(walk.links, roots, searches) if roots else Inquiry.undefined(walk.index, typed)
    known = {(it.file_id, it.line) for each in searches for it in (*each.found, *each.inherited, *each.overriding)}
    known.update((it.file_id, it.line) for it in inquiry.kin)
    return account_for(walk.links, inquiry, known).ranked(walk.index)


def _shown(index: Index, mentions: list[RankedMention], token_budget: int, *, has_steps: bool) -> list[ShownMention]:
    if has_steps:
        return foretaste(index, mentions, token_budget)
    return list(map(mention_rows(index, all_with_text=True), mentions[: token_budget // _TOKENS_FOR_EACH_MENTION]))


def _rows(snapshot: Snapshot, walk: Walk, nodes: list[Node], root: int) -> Iterator[CallStep]:
    for node in nodes:
        row = _step(snapshot, walk, node.step, node.depth)
        row.more, row.is_repeat, row.is_cut, row.root = node.more, node.is_repeat, node.is_cut, root
        yield row
        yield from _rows(snapshot, walk, node.children, root)


def _path(snapshot: Snapshot, start: SymbolRow, end: SymbolRow, direction: Direction) -> CallTrace:
    walk = Walk(snapshot, limits.WALKED_FILES, over_http=True)
    forward = call_paths.find_path(walk, start, end)
    back_walk = Walk(snapshot, limits.WALKED_FILES // 4, over_http=True)
    hops = forward or call_paths.find_path(back_walk, end, start) or []
    steps = [_step(snapshot, walk, hop.step, number) for number, hop in enumerate(hops, 1)]
    for step, (_, route) in zip(steps, hops, strict=True):
        if route:
            step.through = f"{route.method} {route.path}, {snapshot.index.files[route.file_id].path}:{route.lines[0]}"
    return CallTrace(
        symbol=Place.of(snapshot, start),
        definitions=[Place.of(snapshot, start)],
        unsearched=[] if hops else unsearched(snapshot),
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
