"""The symbols that a project is built around."""

import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from code_context import cancellation, limits
from code_context.analysis.folders import is_production
from code_context.analysis.links import Links
from code_context.analysis.modules import betweenness
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.records import POSITION_BITS
from code_context.store.index import Index, SymbolRow

_DAMPING = 0.85
_ROUNDS = 40
_CENTRAL = 1500  # Betweenness is measured among this many, the most connected.
_KEPT = 500


class KeySymbol(NamedTuple):
    symbol: SymbolRow
    users: int  # The other files of production code that use it or its members.
    pagerank: float
    betweenness: float


@dataclass(slots=True)
class KeySymbols:
    symbols: list[KeySymbol] = field(default_factory=list)
    unranked_files: int = -1  # Left when time ran out; negative before the first try.
    lock: threading.Lock = field(default_factory=threading.Lock)


def key_symbols(index: Index, limit: int = 20) -> list[KeySymbol]:
    return ranking(index).symbols[:limit]


def ranking(index: Index) -> KeySymbols:
    """Computed once for each state of the index; if time ran out, the next call goes further."""
    kept = index.cached(_no_ranking)
    with cancellation.holding(kept.lock):
        if kept.unranked_files:
            graph, missing = Links(index).symbol_graph(limits.ANALYSIS_SECONDS, is_production)
            kept.symbols, kept.unranked_files = _ranked(index, graph), missing
    return kept


def _no_ranking(_index: Index, _other: object) -> KeySymbols:
    return KeySymbols()


def _ranked(index: Index, graph: Mapping[int, Mapping[int, int]]) -> list[KeySymbol]:
    """PageRank alone favours small helpers, and betweenness alone mere glue, so reach and size count too."""
    order, sizes, unit_of = _units(index)
    edges, users = Counter[tuple[int, int]](), defaultdict[int, set[int]](set)
    for source, targets in graph.items():
        if (user := unit_of.get(source)) is None:
            continue
        for used in {unit_of.get(target, user) for target in targets} - {user}:
            edges[user, used] += 1
            users[used].add(order[user] >> POSITION_BITS)
    if not edges:
        return []
    pairs = np.array(sorted(edges))
    ranks = _pagerank(pairs, np.sqrt([edges[source, target] for source, target in pairs.tolist()]), len(order))
    degrees = np.bincount(pairs.ravel(), minlength=len(order))
    central = np.isin(pairs, np.argsort(-degrees, kind="stable")[:_CENTRAL]).all(axis=1)
    between, counts = np.zeros(len(order)), np.zeros(len(order))
    for unit, value in betweenness(pairs[central].tolist()).items():
        between[unit] = value
    for unit, files in users.items():
        counts[unit] = len(files - {order[unit] >> POSITION_BITS})
    scores = np.sum([np.sqrt(each / (each.max() or 1)) for each in (ranks, between, counts)], axis=0)
    scores *= np.log2(np.array(sizes) + 1)
    best = [unit for unit in np.argsort(-scores, kind="stable")[:_KEPT].tolist() if unit in users]
    return [KeySymbol(index.symbol(order[it]), int(counts[it]), float(ranks[it]), float(between[it])) for it in best]


def _units(index: Index) -> tuple[list[int], list[int], dict[int, int]]:
    """Production code's outermost types and functions: their ids, their lines, and the position of each member's."""
    order: list[int] = []
    sizes: list[int] = []
    unit_of: dict[int, int] = {}
    for file in filter(is_production, index.paths.values()):
        symbols = index.symbols_in(file.id)
        holders = {it.parent_id for it in symbols if it.kind in TYPE_KINDS}
        types: dict[str, int] = {}
        for symbol in symbols:
            # A Go or Rust method stands outside its type, but names it.
            holder = unit_of.get(symbol.parent_id or 0, types.get(symbol.qualified_name.rpartition(".")[0]))
            lines = symbol.end_line - symbol.line + 1
            if holder is not None:
                unit_of[symbol.id] = holder
                if symbol.parent_id not in unit_of:
                    sizes[holder] += lines
            elif symbol.kind in TYPE_KINDS | CALLABLE_KINDS and not (symbol.kind == "module" and symbol.id in holders):
                unit_of[symbol.id] = types[symbol.qualified_name] = len(order)
                order.append(symbol.id)
                sizes.append(lines)
    return order, sizes, unit_of


def _pagerank(pairs: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Written out because networkx needs SciPy for it."""
    sources, targets = pairs.T
    shares = weights / np.bincount(sources, weights, count)[sources]
    ranks = np.full(count, 1 / count)
    for _ in range(_ROUNDS):
        ranks = _DAMPING * np.bincount(targets, ranks[sources] * shares, count)
        ranks += (1 - ranks.sum()) / count
    return ranks
