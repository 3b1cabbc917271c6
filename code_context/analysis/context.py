"""Choose the code that a task needs: definitions to read, their neighbours, and their tests."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Literal, NamedTuple

from code_context.analysis.calls import Walk, is_not_test, is_test
from code_context.analysis.flow import Stop, call_order, is_accessor, is_credible
from code_context.analysis.flow_ends import Ends, ends_of
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS, VARIABLE_KINDS
from code_context.search.query import Query, Shape
from code_context.search.ranking import Hit, Ranking
from code_context.store.index import ChunkRow, Index, SymbolRow

CONSIDERED_HITS = 60
# A hit this far below the best is not worth its tokens, though there be room.
# A report leaves the most in doubt.
WEAKEST_READ: dict[Shape, float] = {"name": 5.5, "topic": 3.0, "sentence": 3.5, "report": 5.5}
WEAKEST_READ_BESIDE_A_FLOW = 2.0
MOST_READ_BESIDE_A_FLOW = 3
LONGEST_WHOLE_IN_PASSING = 10
WEAKEST_READ_BESIDES_SOURCE = 1.5
WEAKEST_NAMED = 3.5
MOST_NAMED = 10
WITH_NEIGHBOURS = 3
NEIGHBOURS_OF_A_KIND = 4
MEMBERS = 12
FILES_PER_SYMBOL = 20
WALKED_FILES = 600
WALKED_SECONDS = 3

Relation = Literal["called by", "calls", "overridden by", "base of", "member of", "tests", "matches"]


class Reading(NamedTuple):
    """Something to show as source."""

    chunk: ChunkRow  # The part that matched.
    symbol: SymbolRow | None
    line: int | None  # One that must be shown.
    step: int | None = None  # Its place in a flow, from 1.
    called_from: str | None = None  # The step and line that lead to it.
    passes_on_at: tuple[int, ...] = ()  # For a step that is only passed through: the calls, which are all to show.


class Choice(NamedTuple):
    readings: list[Reading]  # Best first; but a flow comes first, in call order.
    is_complete: bool = False  # It is the flow that the task named, so nothing need follow it.


class Neighbour(NamedTuple):
    """Something to show as a signature. It reads "symbol, relation, anchor": `open`, called by `load`."""

    symbol: SymbolRow
    relation: Relation
    anchor: SymbolRow | None
    is_certain: bool = True


def readings(walk: Walk, query: Query, ranking: Ranking) -> Choice:
    index, hits = walk.index, ranking.hits[:CONSIDERED_HITS]
    strong = [hit for hit in hits if _is_worth_reading(query, hit, hits[0])]
    if not query.asks_for_flow:
        return Choice([_reading(index, hit) for hit in strong])
    relevance = _relevance(index, ranking.hits)
    ends = ends_of(walk, query.text, relevance)
    stops = call_order(walk, relevance, ends, query.terms)
    steps = {it.symbol for it in stops}
    found = list(_flow(index, stops, ends, relevance))
    for symbol in (it for it in ends.named if it not in steps):
        if chunk := index.chunk_at(symbol.file_id, symbol.line):
            found.append(Reading(chunk, symbol, None))
    if len(stops) > 1 and (any(it.answers(ends.handler) for it in stops) or len(steps.intersection(ends.named)) > 1):
        return Choice(found, is_complete=True)
    if stops:
        strong = [hit for hit in strong if hit.score >= hits[0].score - WEAKEST_READ_BESIDE_A_FLOW]
    others = [it for it in (_reading(index, hit) for hit in strong) if it.symbol not in steps]
    return Choice([*found, *(others[:MOST_READ_BESIDE_A_FLOW] if len(stops) > 1 else others)])


def neighbours(walk: Walk, shown: Sequence[SymbolRow], ranking: Ranking) -> list[Neighbour]:
    """The likeliest to matter first: those of the best definitions in turn with the hits that were not read."""
    scores = _relevance(walk.index, ranking.hits)
    around = [_around(walk, symbol, scores) for symbol in shown[:WITH_NEIGHBOURS]]
    # What surrounds the best definition bears on any change to it. Around the others, it must match the task as well.
    around[1:] = [[it for it in group if it.symbol.id in scores] for group in around[1:]]
    matches = _matches(walk, scores, CALLABLE_KINDS | TYPE_KINDS)
    others = [it for it in matches if it.symbol not in shown and is_not_test(walk.file_of(it.symbol))]
    return _in_turn(*around, others[:MOST_NAMED])


def tests(walk: Walk, shown: Sequence[SymbolRow], ranking: Ranking) -> list[Neighbour]:
    """Tests that use the best definitions, and then those that match the task."""
    scores = _by_symbol(walk.index, ranking.tests)
    using = []
    for symbol in shown[:WITH_NEIGHBOURS]:
        owners = [
            Neighbour(_outermost_function(walk, step.symbol), "tests", symbol, step.certainty == "resolved")
            for step in walk.callers(symbol, is_test, FILES_PER_SYMBOL)
            if step.symbol and (step.certainty == "resolved" or step.symbol.id in scores)
        ]
        using.append(sorted(owners, key=lambda it: -scores.get(it.symbol.id, 0))[:NEIGHBOURS_OF_A_KIND])
    using[1:] = [[it for it in group if it.symbol.id in scores] for group in using[1:]]
    return _in_turn(*using, _matches(walk, scores, CALLABLE_KINDS | {"test"})[:NEIGHBOURS_OF_A_KIND])


def _is_worth_reading(query: Query, hit: Hit, best: Hit) -> bool:
    role = hit.file.role
    if role in ("source", best.file.role) or role in query.roles:
        return _own_score(hit) >= best.score - WEAKEST_READ[query.shape]
    # Tests have a list of their own, and a page about the code is not what gets edited.
    return role not in ("test", "docs") and hit.score >= best.score - WEAKEST_READ_BESIDES_SOURCE


def _matches(walk: Walk, scores: dict[int, float], kinds: frozenset[str]) -> list[Neighbour]:
    symbols = (walk.symbol(symbol_id) for symbol_id, score in scores.items() if score > math.exp(-WEAKEST_NAMED))
    return [Neighbour(symbol, "matches", None) for symbol in symbols if symbol.kind in kinds]


def _in_turn(*groups: list[Neighbour]) -> list[Neighbour]:
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))


def _outermost_function(walk: Walk, symbol: SymbolRow) -> SymbolRow:
    """A test, rather than a helper or a class that is defined inside it."""
    outermost, holder = symbol, walk.holder(symbol)
    while holder:
        outermost, holder = holder if holder.kind in CALLABLE_KINDS else outermost, walk.holder(holder)
    return outermost


def _flow(index: Index, stops: list[Stop], ends: Ends, relevance: dict[int, float]) -> Iterator[Reading]:
    numbers = {stop.symbol.id: number for number, stop in enumerate(stops, 1)}
    for stop in stops:
        symbol, caller, step = stop
        origin = None
        if caller and step:
            doubt = "" if step.certainty == "resolved" else "possibly "
            origin = f"{doubt}step {numbers[caller.symbol.id]}, line {step.lines[0]}"
        calls = tuple(it.step.lines[0] for it in stops if it.step and it.caller and it.caller.symbol == symbol)
        is_wanted = (
            symbol in ends.named or symbol.id in relevance or any(it.answers(ends.handler) for it in stop.trail[-2:])
        )
        is_passed = not is_wanted and symbol.end_line - symbol.line >= LONGEST_WHOLE_IN_PASSING
        line = (ends.route_line if symbol == ends.handler else None) or next(iter(calls), None)
        if chunk := index.chunk_at(symbol.file_id, symbol.line):
            yield Reading(chunk, symbol, line, numbers[symbol.id], origin, calls if is_passed else ())


def _reading(index: Index, hit: Hit) -> Reading:
    chunk = index.chunk(hit.chunk_id)
    symbol = index.symbol(chunk.symbol_id) if chunk.symbol_id else None
    return Reading(chunk, symbol if symbol and symbol.kind != "namespace" else None, hit.line)


def _relevance(index: Index, hits: Sequence[Hit]) -> dict[int, float]:
    """By symbol id, from 1 down, in that order. Here a file may have many."""
    return _by_symbol(index, {hit.chunk_id: _own_score(hit) for hit in hits})


def _own_score(hit: Hit) -> float:
    """Without what it lost for sharing its file with better hits."""
    return hit.score - hit.signals["same file"]


def _by_symbol(index: Index, scores: dict[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=0)
    found: dict[int, float] = {}
    for chunk_id, score in sorted(scores.items(), key=lambda it: -it[1]):
        if symbol_id := index.chunk(chunk_id).symbol_id:
            found.setdefault(symbol_id, math.exp(score - best))
    return found


def _around(walk: Walk, symbol: SymbolRow, scores: dict[int, float]) -> list[Neighbour]:
    def best(relation: Relation, found: list[SymbolRow], count: int = NEIGHBOURS_OF_A_KIND) -> list[Neighbour]:
        return [Neighbour(it, relation, symbol) for it in sorted(found, key=lambda it: -scores.get(it.id, 0))[:count]]

    callers = [
        Neighbour(step.symbol, "calls", symbol, step.certainty == "resolved")
        for step in walk.callers(symbol, is_not_test, FILES_PER_SYMBOL)
        if step.symbol and (step.certainty == "resolved" or step.through or step.symbol.id in scores)
        if is_credible(walk, step, symbol)
    ]
    groups = [sorted(callers, key=lambda it: -scores.get(it.symbol.id, 0))[:NEIGHBOURS_OF_A_KIND]]
    if symbol.kind in CALLABLE_KINDS:
        callees = [step.symbol for step in walk.callees(symbol)[0] if step.symbol and step.certainty == "resolved"]
        callees = [it for it in callees if it.kind not in VARIABLE_KINDS and not is_accessor(walk.index, it)]
        groups += [best("called by", callees), best("overridden by", walk.links.overridden(symbol), 1)]
    else:
        members = [it for it in walk.index.symbols_in(symbol.file_id) if it.parent_id == symbol.id]
        methods = [it for it in members if it.kind in CALLABLE_KINDS and not is_accessor(walk.index, it)]
        groups = [best("member of", methods, MEMBERS), best("base of", walk.links.bases(symbol)), *groups]
    return _in_turn(*groups)
