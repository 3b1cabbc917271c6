"""The surest chain of calls from one symbol to another.

The search runs back from the end for a few levels, then forward from the start until the two meet.
"""

import heapq
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from code_context.analysis import routes
from code_context.analysis.calls import Step, Walk, is_not_test, is_test
from code_context.analysis.local_flow import LocalFlow
from code_context.analysis.routes import Route
from code_context.analysis.sketches import sketch_of
from code_context.facts.kinds import CALLABLE_KINDS, VARIABLE_KINDS
from code_context.facts.sketch import NameTerm, Term, free_names, terms_in
from code_context.store.index import SymbolRow

# A longer way that is certain beats a short guess.
_COSTS = {"call": 1, "value": 2, "override": 2, "stored": 2, "request": 1, "body": 1}
_GUESSED_CALL_COST = 5
_ROUTE_COST = 8
_BACKWARD_SYMBOLS = 25
_ROUTE_FILES = 6
_FILES_PER_CALLER = 30

# A router calls its handlers through a local, and these words tell such a local from other callbacks.
_DISPATCH_WORDS = re.compile(r"view|handler|callback|endpoint|route|resolve|action|controller|match")
_FEWEST_DISPATCH_WORDS = 2
_MOST_DISPATCHES = 20


class Hop(NamedTuple):
    step: Step  # Its symbol is the one that is called.
    route: Route | None = None


class _Way(NamedTuple):
    cost: int
    hops: tuple[Hop, ...]


def find_path(walk: Walk, start: SymbolRow, end: SymbolRow) -> list[Hop] | None:
    """None if there is no path, or, where the walk's budget is spent, none was found."""
    onward = _ways_to(walk, end)
    routed = _way_from_route(walk, end, onward)
    best: _Way | None = None
    order, settled = count(), set[int]()
    waiting: list[tuple[int, int, SymbolRow, tuple[Hop, ...]]] = [(0, next(order), start, ())]
    while waiting and walk.budget > 0:
        cost, _, symbol, hops = heapq.heappop(waiting)
        if best and cost >= best.cost:
            break
        if symbol.id in settled:
            continue
        # A path from a symbol to itself has to go round.
        settled.update([symbol.id] if hops or start != end else [])
        for rest in _endings(walk, symbol, onward.get(symbol.id) if hops or start != end else None, routed):
            if not best or cost + rest.cost < best.cost:
                best = _Way(cost + rest.cost, hops + rest.hops)
        for step in walk.callees(symbol)[0] if symbol.kind not in VARIABLE_KINDS else ():
            if step.symbol and step.symbol.id not in settled:
                heapq.heappush(waiting, (cost + _cost(symbol, step), next(order), step.symbol, (*hops, Hop(step))))
    return list(best.hops) if best else None


def _cost(caller: SymbolRow, step: Step) -> int:
    # Of two stored twins, a plain function runs the plain one.
    if step.how == "stored" and step.symbol and ("async " in caller.signature) != ("async " in step.symbol.signature):
        return _COSTS[step.how] + 1
    is_guess = step.certainty == "possible" and not step.through
    return _GUESSED_CALL_COST if is_guess else _COSTS["override" if step.how == "call" and step.through else step.how]


def _ways_to(walk: Walk, end: SymbolRow) -> dict[int, _Way]:
    """The way on to the end from each of its nearer callers. Guesses by name alone are left to the forward search."""
    ways = {each.id: _Way(0, ()) for each in (end, *walk.links.counterparts(end))}
    keeps = None if is_test(walk.file_of(end)) else is_not_test
    reserve, reached = walk.budget * 2 // 3, [end]
    for symbol in (it for _, it in zip(range(_BACKWARD_SYMBOLS), reached, strict=False)):
        if walk.budget <= reserve:
            break
        for step in walk.callers(symbol, keeps, _FILES_PER_CALLER):
            if (caller := step.symbol) and caller.id not in ways and (step.certainty == "resolved" or step.through):
                hop = Hop(step._replace(symbol=symbol, how="override" if step.through else step.how))
                rest = ways[symbol.id]
                ways[caller.id] = _Way(_cost(caller, hop.step) + rest.cost, (hop, *rest.hops))
                if caller.kind not in VARIABLE_KINDS:
                    reached.append(caller)
    return ways


def _way_from_route(walk: Walk, end: SymbolRow, onward: dict[int, _Way]) -> tuple[Route, SymbolRow, _Way] | None:
    """The route whose handler is nearest to the end. A class that handles a route stands for its methods."""
    for declared in _route_lists(walk, end):
        by_handler = {route.handler.id: route for route in reversed(declared) if route.handler}
        for symbol_id, way in sorted(onward.items(), key=lambda each: each[1].cost):
            symbol = walk.symbol(symbol_id)
            if route := by_handler.get(symbol.id) or by_handler.get(symbol.parent_id or 0):
                return route, symbol, way
    return None


def _route_lists(walk: Walk, end: SymbolRow) -> Iterator[list[Route]]:
    yield routes.routes(walk.snapshot)
    # A library's view is given a route only by its users, and the tests show how.
    uses = walk.links.uses_of(walk.holder(end) or end, keeps=is_test, most_files=_FILES_PER_CALLER).found
    file_ids = [end.file_id, *(it.file_id for it in uses if it.kind == "value" and it.certainty == "resolved")]
    yield routes.routes_in(walk.snapshot, [walk.index.files[it] for it in dict.fromkeys(file_ids)][:_ROUTE_FILES])


def _endings(
    walk: Walk, symbol: SymbolRow, direct: _Way | None, routed: tuple[Route, SymbolRow, _Way] | None
) -> Iterator[_Way]:
    if direct:
        yield direct
    if routed and symbol.kind in CALLABLE_KINDS and (dispatch := _dispatching_line(walk, symbol)):
        (route, handler, rest), (words, line) = routed, dispatch
        hop = Hop(Step(handler, symbol.file_id, (line,), "possible", "route"), route)
        yield _Way(max(1, _ROUTE_COST - 2 * words) + rest.cost, (hop, *rest.hops))


def _dispatching_line(walk: Walk, function: SymbolRow) -> tuple[int, int] | None:
    """Where a function calls a value that it has looked up, if it looks like a handler: the evidence, and the line."""
    body = range(function.line + 1, function.end_line + 1)
    # Most functions lack the words, and their files need not be sketched.
    text = "\n".join(walk.lines(function.file_id)[function.line : function.end_line])
    if _dispatch_words(text) < _FEWEST_DISPATCH_WORDS:
        return None
    sketch = sketch_of(walk.snapshot, walk.file_of(function))
    flow, found = LocalFlow(sketch, body), []
    calls = [it for it in sketch.calls if it.extent.first_line in body and _is_looked_up(it.callee, flow)]
    for call in calls[-_MOST_DISPATCHES:]:
        line = call.extent.first_line
        feeding = flow.feeding(free_names(call.callee), line)
        terms = [call.callee, *(term for each in feeding for term in (each.target, each.value))]
        names = {it.text for term in terms for it in terms_in(term) if isinstance(it, NameTerm)}
        if (words := _dispatch_words(" ".join(names))) >= _FEWEST_DISPATCH_WORDS:
            # What a handler returns feeds later calls too, so a plain local is the better sign.
            found.append((isinstance(call.callee, NameTerm), words, line))
    return max(found)[1:] if found else None


def _is_looked_up(callee: Term, flow: LocalFlow) -> bool:
    """A local, or what a call or a subscript gives."""
    return not isinstance(callee, NameTerm) or (callee.owner is None and callee.text in flow.assignments)


def _dispatch_words(text: str) -> int:
    return len(set(_DISPATCH_WORDS.findall(text.lower())))
