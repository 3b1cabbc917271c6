"""Put the functions that answer "how does X flow" in the order in which they are called."""

import math
import re
from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from code_context.analysis.calls import LIKELY, Step, Walk, is_not_test
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.store.index import Index, SymbolRow

STARTS = 8
DEEPEST = 5
OPENED_PER_START = 25
STOPS = 8
HIGHEST_CLIMB = 4
FILES_PER_CALLER = 20
# Each call on the way makes a function count for less, so a flow starts no further up than it must.
PER_CALL = 0.9
# What a function that the search did not find is worth: a flow passes through it, or is filled up with it.
UNMATCHED = 0.01
FEWEST_STOPS = 4
LONGEST_ACCESSOR = 4
MANY_NAMESAKES = 8

_FIELD = r"[&*@$]*+(?:mut )?\w++(?:(?:\.|->)\$?\w++)*+"
# What follows the signature: one statement that gives a field, or stores a value in one.
_ACCESSOR_BODY = re.compile(rf"(?:[{{:\n]|=>)\s*+(?:return )?{_FIELD}(?: = {_FIELD})?[;\s]*+(?:}}|end)?[;,\s]*+\Z")


class Stop(NamedTuple):
    symbol: SymbolRow
    caller: "Stop | None" = None
    step: Step | None = None  # The call that leads here.

    @property
    def trail(self) -> list["Stop"]:
        return [*(self.caller.trail if self.caller else []), self]


def is_accessor(index: Index, symbol: SymbolRow) -> bool:
    """Whether all that it does is to read or write a field."""
    if symbol.kind not in CALLABLE_KINDS or (not symbol.parent_id and "." not in symbol.qualified_name):
        return False
    if symbol.end_line - symbol.line >= LONGEST_ACCESSOR:
        return False
    first, *rest = index.lines(symbol.file_id)[symbol.line - 1 : symbol.end_line]
    return bool(_ACCESSOR_BODY.match("\n" + "\n".join(rest)) if rest else _ACCESSOR_BODY.search(first))


def is_credible(walk: Walk, step: Step, callee: SymbolRow) -> bool:
    """A guess that `form.save()` means one of many such methods needs more: the calling file must name its class."""
    holder = walk.holder(callee)
    if step.certainty == "resolved" or step.through or step.how == "request" or not holder:
        return True
    if step.doubt <= LIKELY and len(walk.index.symbols_named(callee.name)) < MANY_NAMESAKES:
        return True
    return holder.name in walk.index.text(step.file_id)


def call_order(walk: Walk, relevance: Mapping[int, float], handler: SymbolRow | None = None) -> list[Stop]:
    """The tree of calls that joins the most relevant functions, in reading order; empty if none calls another.

    `relevance` is by symbol id, from 1 down. A flow that was asked for by its URL starts at that `handler`.
    """
    functions = [handler] if handler else (it for it in map(walk.symbol, relevance) if _is_a_step(walk, it))
    callees: dict[int, list[Step]] = {}

    def worth(stop: Stop) -> float:
        return math.sqrt(relevance.get(stop.symbol.id, 0) + UNMATCHED**2) * PER_CALL ** len(stop.trail)

    trees = [
        sorted(_reached(walk, start, relevance, callees), key=worth, reverse=True)[:STOPS]
        for start, _ in zip(functions, range(STARTS), strict=False)
    ]
    if not (best := max(trees, key=lambda tree: sum(map(worth, tree)), default=None)):
        return []
    below = {it.symbol.id for stop in best for it in stop.trail}
    root = Stop(handler) if handler else _climbed(walk, best[0].trail[0].symbol, relevance, below)
    kept = [stop for place, stop in enumerate(best) if place < FEWEST_STOPS or stop.symbol.id in relevance]
    stops = {each.symbol.id: each for stop in kept for each in _grafted(stop, root).trail}
    if len(stops) == 1 and not handler:
        return []
    return sorted(stops.values(), key=lambda stop: [(it.step.lines[0], it.symbol.line) for it in stop.trail if it.step])


def _is_a_step(walk: Walk, symbol: SymbolRow) -> bool:
    return symbol.kind in CALLABLE_KINDS and not is_accessor(walk.index, symbol)


def _climbed(
    walk: Walk, symbol: SymbolRow, relevance: Mapping[int, float], below: set[int], levels: int = HIGHEST_CLIMB
) -> Stop:
    """A function with the calls that lead down to it, for as long as there is one evident caller."""
    callers = [
        (step.symbol, step)
        for step in (walk.callers(symbol, is_not_test, FILES_PER_CALLER) if levels else ())
        if step.symbol and step.symbol.kind in CALLABLE_KINDS and step.symbol.id not in below | {symbol.id}
        if is_credible(walk, step, symbol)
    ]
    matching = sorted((it for it in callers if it[0].id in relevance), key=lambda it: -relevance[it[0].id])
    certain = [it for it in callers if it[1].certainty == "resolved"] or callers
    if not matching and len(certain) != 1:
        return Stop(symbol)
    caller, step = (matching or certain)[0]
    return Stop(symbol, _climbed(walk, caller, relevance, below | {symbol.id}, levels - 1), step)


def _grafted(stop: Stop, root: Stop) -> Stop:
    return stop._replace(caller=_grafted(stop.caller, root)) if stop.caller else root


def _reached(
    walk: Walk, start: SymbolRow, relevance: Mapping[int, float], callees: dict[int, list[Step]]
) -> Iterator[Stop]:
    waiting, seen, opened = deque([Stop(start)]), {start.id}, 0
    while waiting:
        yield (stop := waiting.popleft())
        if (opened := opened + 1) > OPENED_PER_START or len(stop.trail) > DEEPEST or walk.links.deadline.is_past:
            continue
        if stop.symbol.id not in callees:
            callees[stop.symbol.id] = walk.callees(stop.symbol)[0]
        steps = callees[stop.symbol.id]
        for step in sorted(steps, key=lambda it: -relevance.get(it.symbol.id if it.symbol else 0, 0)):
            callee = step.symbol
            if not callee or callee.id in seen or not _is_a_step(walk, callee):
                continue
            # A guess must be vouched for by the search.
            if step.certainty == "resolved" or (callee.id in relevance and is_credible(walk, step, callee)):
                seen.add(callee.id)
                waiting.append(Stop(callee, stop, step))
