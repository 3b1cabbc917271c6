"""Put the functions that answer "how does X flow" in the order in which they are called."""

import math
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import NamedTuple

from code_context.analysis.calls import COMPOUND_NAME, LIKELY, Step, Walk, is_not_test
from code_context.analysis.flow_ends import Ends
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.search import words
from code_context.search.text import candidates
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
# A function that the question names outweighs any number of mere hits.
NAMED = 100.0
# The least that a request's handler is worth, or a function that does its caller's work one layer down.
CARRIED_ON = 0.3
# A helper that this many files use says nothing about one flow.
MANY_USERS = 12
MOST_FILES_READ = 60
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

    def answers(self, handler: SymbolRow | None) -> bool:
        """Whether it handles a request: the one that was asked about, or one that the flow sends."""
        return self.symbol == handler or bool(self.step and self.step.how == "request")

    @property
    def carries_on(self) -> bool:
        """Whether it is the same work one layer down: `Storage.create_feed` under `create_feed_handler`."""
        if not self.caller or self.caller.symbol.file_id == self.symbol.file_id:
            return False
        own = words.split(self.symbol.name).parts
        return len(own) > 1 and set(own) <= set(words.split(self.caller.symbol.name).parts)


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


def call_order(walk: Walk, relevance: Mapping[int, float], ends: Ends, terms: Collection[str]) -> list[Stop]:
    """The tree of calls that joins the most relevant functions, in reading order; empty if none calls another.

    `relevance` is by symbol id, from 1 down. A flow that was asked for by its URL starts at the handler, unless a
    function that the question names leads there. `terms` are the question's.
    """
    handler, named = ends.handler, [it for it in ends.named if it.kind in CALLABLE_KINDS]
    asked = {it.id: NAMED for it in (*named, handler) if it}
    relevance = asked | {key: value for key, value in relevance.items() if key not in asked}
    functions = [handler, *named] if handler else (it for it in map(walk.symbol, relevance) if _is_a_step(walk, it))
    callees: dict[int, list[Step]] = {}

    def worth(stop: Stop) -> float:
        least = CARRIED_ON if stop.carries_on or stop.answers(handler) else 0
        return math.sqrt(max(least, relevance.get(stop.symbol.id, 0)) + UNMATCHED**2) * PER_CALL ** len(stop.trail)

    @cache
    def is_telling(symbol: SymbolRow) -> bool:
        return symbol.id in asked or (_is_a_step(walk, symbol) and not _is_a_common_helper(walk, symbol, terms))

    trees = [
        sorted(_reached(walk, start, relevance, callees, is_telling), key=worth, reverse=True)
        for start, _ in zip(functions, range(STARTS), strict=False)
    ]
    trees = [tree for tree in trees if not handler or any(it.symbol == handler for it in tree)]
    if not (best := max(trees, key=lambda tree: sum(map(worth, tree[:STOPS])), default=None)):
        return []
    request = next((it for it in best[:STOPS] if it.answers(None)), None)
    if request and request.caller and not asked:
        # What stands above the sender is a tree of screens, and no part of the way to the data.
        return call_order(walk, relevance, ends._replace(named=[request.caller.symbol, request.symbol]), terms)
    start, below = best[0].trail[0].symbol, {it.symbol.id for stop in best[:STOPS] for it in stop.trail}
    kept = _kept(best, relevance, asked, handler)
    is_given = start == handler or (start.id in asked and len(kept) > 1)
    root = Stop(start) if is_given else _climbed(walk, start, relevance, below)
    stops = {each.symbol.id: each for stop in kept for each in _grafted(stop, root).trail}
    if len(stops) == 1 and not handler:
        return []
    return sorted(stops.values(), key=lambda stop: [(it.step.lines[0], it.symbol.line) for it in stop.trail if it.step])


def _kept(
    tree: list[Stop], relevance: Mapping[int, float], asked: Collection[int], handler: SymbolRow | None
) -> list[Stop]:
    """`tree` has the best first. Between two functions that were named, nothing leads aside but a handler's calls."""
    named = [it for it in tree if it.symbol.id in asked]
    on_the_way = {it.symbol.id for stop in named for it in stop.trail[:-1]}

    def belongs(place: int, stop: Stop) -> bool:
        if stop.symbol.id in asked or stop.answers(handler) or (stop.caller and stop.caller.answers(handler)):
            return True
        fork = [it for it in stop.trail if it.symbol.id in on_the_way or it.symbol.id in asked][-1:]
        if fork and fork[0].symbol.id in on_the_way and not fork[0].answers(handler):
            return False
        return (
            stop.symbol.id in relevance or stop.carries_on or (place < FEWEST_STOPS and not handler and not on_the_way)
        )

    return [stop for place, stop in enumerate(tree) if belongs(place, stop)][:STOPS]


def _is_a_common_helper(walk: Walk, symbol: SymbolRow, terms: Collection[str]) -> bool:
    if any(it in terms for it in words.terms(symbol.name) if it != "id"):
        return False
    # A plain word is in many files whatever it means there, so a method's class must be in them too.
    holder = walk.holder(symbol)
    names = [symbol.name, holder.name] if holder and not COMPOUND_NAME.search(symbol.name) else [symbol.name]
    files = candidates(walk.index, [names], is_not_test, whole_words=True)
    users = (it for it in files[:MOST_FILES_READ] if f"{symbol.name}(" in walk.index.text(it.id))
    return len(list(islice(users, MANY_USERS))) == MANY_USERS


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
    # Above a route's handler there is only the code that registers it.
    if any(step.how == "value" for _, step in callers) and walk.requests.handled_by(symbol):
        return Stop(symbol)
    matching = sorted((it for it in callers if it[0].id in relevance), key=lambda it: -relevance[it[0].id])
    certain = [it for it in callers if it[1].certainty == "resolved"] or callers
    if not matching and len(certain) != 1:
        return Stop(symbol)
    caller, step = (matching or certain)[0]
    return Stop(symbol, _climbed(walk, caller, relevance, below | {symbol.id}, levels - 1), step)


def _grafted(stop: Stop, root: Stop) -> Stop:
    return stop._replace(caller=_grafted(stop.caller, root)) if stop.caller else root


def _reached(
    walk: Walk,
    start: SymbolRow,
    relevance: Mapping[int, float],
    callees: dict[int, list[Step]],
    is_telling: Callable[[SymbolRow], bool],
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
            if not callee or callee.id in seen:
                continue
            # A guess must be vouched for by the search.
            is_sure = step.certainty == "resolved" or (callee.id in relevance and is_credible(walk, step, callee))
            if step.how == "request" or (is_sure and is_telling(callee)):
                seen.add(callee.id)
                waiting.append(Stop(callee, stop, step))
