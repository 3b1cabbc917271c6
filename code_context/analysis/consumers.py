"""The registered projects that depend on one, and their uses of its definitions."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from code_context import cancellation
from code_context.analysis.accounts import Inquiry
from code_context.analysis.calls import is_constructor
from code_context.analysis.installed import Libraries
from code_context.analysis.links import Links, References
from code_context.analysis.project_sources import mounted_symbol
from code_context.analysis.proofs import family_of
from code_context.analysis.siblings import Siblings, Supply, mismatch_at, supplies
from code_context.binding import relatives, types
from code_context.binding.deadline import Deadline
from code_context.binding.paths import folders_up
from code_context.indexing.manifest_watch import indexed_dealings
from code_context.indexing.neighbours import Neighbours
from code_context.indexing.project import Project, Snapshot
from code_context.search.text import FileFilter
from code_context.sources.git import in_main_work_tree
from code_context.store.index import SymbolRow


class Consumer(NamedTuple):
    snapshot: Snapshot
    supplies: list[Supply]  # From the provider itself, or else from the consumers that it gets it through.
    inherited_mismatch: str  # If each of those asks for another version.


@dataclass(slots=True)
class ProjectUses:
    """What one project makes of the definitions, or the routes, that were asked about."""

    snapshot: Snapshot
    links: Links
    searches: list[References] = field(default_factory=list)  # One for each of them.
    overrides: dict[int, list[SymbolRow]] = field(default_factory=dict)  # By their positions.
    doubt: str = ""  # Why some that are bound are no more than possible.

    def inquiry(self, asked: Inquiry) -> Inquiry:
        """For the other lines of this project that hold the name."""
        kin = [it for each in self.overrides.values() for it in each]
        # By itself, the project would take a use that was left unexamined for a library's.
        is_whole = not any(it.unexamined for it in self.searches)
        return Inquiry(name=asked.name, references=self.searches, kin=kin, owners=asked.owners, rules_out=is_whole)


def consumers_of(provider: Snapshot, neighbours: Neighbours, family: str) -> list[Consumer]:
    """The direct ones first, then theirs."""
    if not neighbours.others:
        return []
    found, layer = dict[Project, Consumer](), [Consumer(provider, [], "")]
    while offers := [own for it in layer if (own := indexed_dealings(it.snapshot.index, family)).provided]:
        candidates = [
            project
            for project, dealings in neighbours.dealings(family).items()
            if dealings.may_depend_on(offers) and not neighbours.are_copies(project, provider.project)
        ]
        following = []
        for snapshot in neighbours.open([it for it in without_worktrees(candidates, neighbours) if it not in found]):
            if consumer := _as_consumer(snapshot, layer, family):
                following.append(consumer)
            elif broken := indexed_dealings(snapshot.index, family).broken_manifest_naming(offers):
                neighbours.unavailable[snapshot.project.id] = f"its {broken} cannot be read"
        found |= {it.snapshot.project: it for it in following}
        layer = following
    return list(found.values())


def _as_consumer(snapshot: Snapshot, layer: Sequence[Consumer], family: str) -> Consumer | None:
    through = [(it, given) for it in layer if (given := supplies(snapshot, it.snapshot, family))]
    if not through:
        return None
    doubts = [it.inherited_mismatch or (mismatch_at(it.supplies, "") if it.supplies else "") for it, _ in through]
    inherited = f"gets it through {through[0][0].snapshot.project.id}, which {doubts[0]}" if all(doubts) else ""
    return Consumer(snapshot, [each for _, given in through for each in given], inherited)


def without_worktrees(projects: Sequence[Project], neighbours: Neighbours) -> list[Project]:
    """A linked worktree would repeat nearly every line of its main one."""
    asked = neighbours.asked.project
    by_checkout = {in_main_work_tree(it.root) or it.root: it for it in projects[::-1]}
    by_checkout |= {it.root: it for it in projects if it.root in by_checkout}
    by_checkout |= {in_main_work_tree(it.root) or it.root: it for it in projects if it is asked}
    return [it for it in projects if it in by_checkout.values()]


class ConsumerSearch:
    """Finds the uses of one project's definitions in its consumers, within one limit on time for them all."""

    def __init__(self, provider: Snapshot, links: Links, neighbours: Neighbours, seconds: float) -> None:
        """`links` are the provider's."""
        self.provider, self.deadline = provider, Deadline(seconds)
        self._own_links, self._neighbours = links, neighbours
        self.consumers = functools.cache(functools.partial(consumers_of, provider, neighbours))
        self._entered: dict[tuple[Project, str], tuple[Links, int]] = {}

    def uses_of(self, symbols: Sequence[SymbolRow], keeps: FileFilter = None) -> list[ProjectUses]:
        """Of every consumer, whether or not it has any."""
        found: dict[Project, ProjectUses] = {}
        for position, symbol in enumerate(symbols):
            family = family_of(self.provider.index.files[symbol.file_id]) or ""
            consumers = self.consumers(family)
            names = self._own_links.names_of(symbol) if consumers and not self.deadline.is_past else [symbol.name]
            for consumer in consumers:
                cancellation.check()
                snapshot = consumer.snapshot
                if snapshot.project not in found:
                    empty = [References.none() for _ in symbols]
                    found[snapshot.project] = ProjectUses(snapshot, self.enter(snapshot, family)[0], empty)
                with self._neighbours.noting(snapshot.project):
                    self._search(consumer, family, symbol, names, keeps, found[snapshot.project], position)
        return list(found.values())

    def enter(self, consumer: Snapshot, family: str) -> tuple[Links, int]:
        """Its links, which lead to the provider whatever it has installed, and the provider's mount in them."""
        if (consumer.project, family) not in self._entered:
            wanted = {self.provider.project, *(it.snapshot.project for it in self.consumers(family))}
            siblings = Siblings(consumer, self._neighbours, wanted)
            links = Links(consumer.index, beyond=[siblings, Libraries(consumer)], deadline=self.deadline)
            self._entered[consumer.project, family] = links, siblings.mount(self.provider).mount
        return self._entered[consumer.project, family]

    def _search(
        self,
        consumer: Consumer,
        family: str,
        symbol: SymbolRow,
        names: list[str],
        keeps: FileFilter,
        uses: ProjectUses,
        position: int,
    ) -> None:
        """`names` grows by what this consumer calls the symbol, since its own consumers may import that."""
        (links, mount), files = self.enter(consumer.snapshot, family), consumer.snapshot.index.files
        target = mounted_symbol(symbol, mount)
        if not is_constructor(symbol) and (overrides := _overrides(links, target)):
            uses.overrides[position] = overrides
        if not links.files_using(names):
            return
        search = links.uses_of_foreign(target, names, keeps=keeps)
        names += [it for it in search.names if it not in names]
        # Of a repository with several packages, the one that holds the definition has the say.
        around = list(folders_up(self.provider.index.files[symbol.file_id].path))
        holding = [it for it in consumer.supplies if it.provider is self.provider and it.provided.folder in around]
        found = []
        for each in search.found:
            doubt = consumer.inherited_mismatch or mismatch_at(holding or consumer.supplies, files[each.file_id].path)
            uses.doubt = uses.doubt or doubt
            found.append(each._replace(certainty="possible") if doubt else each)
        uses.searches[position] = search._replace(found=found)


def _overrides(links: Links, target: SymbolRow) -> list[SymbolRow]:
    """The project's members that override a sibling's."""
    if not links.index.symbols_named(target.name):
        return []
    r = links.wide()
    base = relatives.declaration_of(r, target.id)
    if base is None or types.holder_of(r, base) is None:
        return []
    namesakes = relatives.namesakes(r, target.name, r.family(target.file_id))
    return [links.index.symbol(it.symbol_id) for it in namesakes if relatives.overrides(r, it, base)]
