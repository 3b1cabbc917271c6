"""Put a rename's plan together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from code_context.analysis.accounts import Account
from code_context.analysis.links import Links
from code_context.analysis.renames import obstacles
from code_context.analysis.renames.implications import implications_of
from code_context.analysis.renames.kindred import Kindred, holder_of
from code_context.analysis.renames.moves import Move, moves_of, path_sites
from code_context.analysis.renames.rebinding import Rebinding, may_change_meanings
from code_context.analysis.renames.records import Doubt, Implication, Obstacle, Replacement, Texts
from code_context.analysis.renames.review import Review
from code_context.analysis.renames.shorthands import Earlier, Shorthands
from code_context.analysis.renames.sites import CertainSites
from code_context.analysis.renames.spellings import NewSpellings
from code_context.indexing.project import Snapshot


@dataclass(slots=True)
class Plan:
    kindred: Kindred
    texts: Texts
    edits: list[Replacement] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    review: list[Doubt] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    implications: list[Implication] = field(default_factory=list)
    account: Account = field(default_factory=Account)
    out_of_scope: int = 0  # Lines of code that hold the name, but cannot see the definition.


def plan_of(
    snapshot: Snapshot,
    links: Links,
    kindred: Kindred,
    new: str,
    choose: Callable[[Sequence[Doubt]], set[Doubt]],
    moves_files: bool,
    earlier: Earlier,
) -> Plan:
    """`choose` is given the lines to review, and says which of them to change."""
    texts = Texts(snapshot.index)
    plan = Plan(kindred, texts, obstacles=list(obstacles.of_the_names(links, kindred, new)))
    if plan.obstacles:
        return plan
    spellings, shorthands = NewSpellings(links, kindred, new), Shorthands(snapshot, texts, earlier)
    moves = moves_of(links, kindred, new)
    # A component has no name but its file's.
    plan.moves = [it for it in moves if it.is_safe and (moves_files or it.symbol.kind == "component")]
    certain = CertainSites(links, texts, kindred, spellings, plan.moves)
    in_paths = {site for move in plan.moves for site in path_sites(links, texts, move)}
    review = Review(links, texts, shorthands, kindred, spellings)
    doubts = review.doubts(certain.sites | in_paths, plan.moves)
    chosen = choose(doubts)
    plan.review, plan.account = [it for it in doubts if it not in chosen], review.account
    plan.out_of_scope = len(review.out_of_scope)
    plan.edits = shorthands.replacements({*certain.sites, *(site for it in chosen for site in it.sites)})
    plan.implications = list(dict.fromkeys(implications_of(links, kindred, new, moves, plan.moves)))
    if kindred.symbol.kind == "component" and not plan.edits and not in_paths:
        message = "Nothing names it. If it is a page or a layout, its address changes too."
        plan.implications.append(Implication("convention", message))
    plan.obstacles += [*certain.obstacles, *obstacles.of_libraries(links, kindred, new)]
    path_edits = [Replacement(*site[:3]) for site in in_paths]
    plan.obstacles += obstacles.of_the_files(links, kindred, new, [*plan.edits, *path_edits])
    if holder_of(links, kindred.symbol) is None:
        plan.obstacles += obstacles.of_later_locals(links, texts, new, plan.edits)
    if not plan.obstacles and may_change_meanings(links, texts, kindred, new, plan.edits):
        _rebind(snapshot, links, plan, new)
    plan.edits += path_edits  # Only now, since binding again finds each file at its present path.
    if links.deadline.is_past or any(uses.unexamined for uses in kindred.searches.values()):
        message = "It has too many uses to bind within the limits, so some would be missed."
        plan.obstacles = [Obstacle("incomplete", message, kindred.symbol.file_id, kindred.symbol.line)]
    return plan


def _rebind(snapshot: Snapshot, links: Links, plan: Plan, new: str) -> None:
    rebinding = partial(Rebinding, snapshot, links, plan.texts, plan.kindred, new, plan.moves)
    first = rebinding(plan.edits)
    found = first.obstacles()
    # A use may have the old name through an alias or a key that keeps it. Then it is right as it stands.
    fewer = [it for it in plan.edits if it.spot not in first.lost]
    if len(fewer) < len(plan.edits) and not rebinding(fewer).obstacles():
        plan.edits = fewer
    else:
        plan.obstacles += found
