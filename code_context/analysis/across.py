"""All that other projects make of one project's definitions and routes: imports, rpcs and HTTP requests."""

from collections.abc import Iterator, Sequence
from typing import Self

from code_context import limits
from code_context.analysis import routes
from code_context.analysis.consumers import ConsumerSearch, ProjectUses, without_worktrees
from code_context.analysis.far_callers import FarRequests, may_hold_url, rpc_uses
from code_context.analysis.links import Links, References
from code_context.analysis.routes import Route
from code_context.indexing.neighbours import Neighbours, neighbours_of
from code_context.indexing.project import Snapshot
from code_context.languages.dealings import PACKAGINGS
from code_context.search.text import FileFilter
from code_context.store.index import SymbolRow


class Across:
    """It lasts for one question."""

    def __init__(self, provider: Snapshot, links: Links, neighbours: Neighbours) -> None:
        """`links` are the provider's."""
        is_counting = not neighbours.is_thorough and provider is neighbours.asked
        seconds = limits.COUNTING_SECONDS if is_counting else limits.ANALYSIS_SECONDS
        self.provider, self.neighbours, self._links = provider, neighbours, links
        self.search = ConsumerSearch(provider, links, neighbours, seconds)
        self.not_asked = 0  # Projects that were not searched for callers over a network.
        self._strangers: list[Snapshot] | None = None

    @classmethod
    def of(cls, provider: Snapshot, links: Links) -> Self:
        neighbours = neighbours_of(provider)
        assert neighbours
        return cls(provider, links, neighbours)

    def uses_of(self, symbols: Sequence[SymbolRow], keeps: FileFilter = None) -> list[ProjectUses]:
        """Of every consumer, and of each other project that calls one of them as an rpc."""
        found = {it.snapshot.project: it for it in self.search.uses_of(symbols, keeps)}
        for position, symbol in enumerate(symbols):
            for rpc in self._links.rpc_names(symbol) if self.neighbours.others else ():
                consumers = {it.snapshot.project for family in PACKAGINGS for it in self.search.consumers(family)}
                for snapshot in self._any_that_may_call():
                    project, links = snapshot.project, self.links_of(snapshot)
                    with self.neighbours.noting(project):
                        if far := rpc_uses(links, rpc, keeps, is_consumer=project in consumers).found:
                            empty = ProjectUses(snapshot, links, [References.none() for _ in symbols])
                            searches = found.setdefault(project, empty).searches
                            searches[position] = searches[position]._replace(found=[*searches[position].found, *far])
        return list(found.values())

    def requests_for(self, wanted: Sequence[Route]) -> Iterator[tuple[Snapshot, FarRequests]]:
        """Of each project that may hold one of their URLs."""
        for snapshot in self._any_that_may_call() if wanted else ():
            if any(may_hold_url(snapshot.index, it) for it in wanted):
                yield snapshot, FarRequests(snapshot, self.links_of(snapshot), routes.routes(self.provider))

    def links_of(self, snapshot: Snapshot) -> Links:
        return Links(snapshot.index, deadline=self.search.deadline)

    def _any_that_may_call(self) -> list[Snapshot]:
        if self._strangers is None:
            neighbours, provider = self.neighbours, self.provider.project
            at_hand = neighbours.at_hand()
            self.not_asked = len(neighbours.others) - len(at_hand)
            apart = [it for it in (neighbours.asked.project, *at_hand) if not neighbours.are_copies(it, provider)]
            self._strangers = neighbours.open(without_worktrees(apart, neighbours))
        return self._strangers
