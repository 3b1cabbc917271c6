"""The search behind `find_references`: what a typed symbol means, and each project's lines for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from code_context import limits
from code_context.analysis.accounts import Account, Inquiry, account_for, owner_name
from code_context.analysis.across import Across
from code_context.analysis.borrowed import Borrowed, borrowed_definitions
from code_context.analysis.consumers import ProjectUses
from code_context.analysis.links import Links, Reference, References
from code_context.analysis.requests import Requests, routes_named
from code_context.analysis.routes import Route
from code_context.errors import Ambiguous
from code_context.indexing.project import Snapshot
from code_context.records import ROLE_ORDER
from code_context.search import lookup
from code_context.search.text import FileFilter
from code_context.store.index import Index, SymbolRow
from code_context.tools.library_targets import library_place, library_targets, library_uses
from code_context.tools.replies import listing
from code_context.tools.route_references import callers_of, path_mentions
from code_context.tools.targets import Place, few_symbols

# In the order of a reply.
GROUP_ORDER = {group: at for at, group in enumerate(("resolved", "possible", "base", "override", "misfit"))}
_ANSWERED_TOGETHER = 3
_CHOICES = 12


class FoundUse(NamedTuple):
    reference: Reference
    group: str
    target: str | None  # Its address, in a reply for several definitions.


class ProjectLines(NamedTuple):
    uses: ProjectUses
    found: list[FoundUse]
    account: Account  # Empty for a project whose uses are only counted.


@dataclass(slots=True)
class Findings:
    name: str
    across: Across
    projects: list[ProjectLines]  # The asked one first.
    places: list[Place] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    own_targets: list[SymbolRow] = field(default_factory=list)


def find_uses(snapshot: Snapshot, text: str, keeps: FileFilter, across_projects: bool) -> Findings:
    index, links = snapshot.index, Links.of(snapshot, limits.ANALYSIS_SECONDS)
    if routes := routes_named(snapshot, text):
        return _of_routes(snapshot, links, text, routes, keeps)
    installed = library_targets(snapshot, links, text)
    is_sought_in_siblings = (across_projects or not installed) and not lookup.definitions(index, text)
    if is_sought_in_siblings and (borrowed := borrowed_definitions(snapshot, text)):
        return _of_borrowed(snapshot, links, text, borrowed, keeps)
    targets = [] if installed else few_symbols(snapshot, text)
    if installed:
        searches, inquiry = library_uses(links, installed, text, keeps)
    else:
        searches = [links.uses_of(target, keeps=keeps) for target in targets]
        inquiry = Inquiry.of(links, targets, searches) if targets else Inquiry.undefined(index, text)
    addresses = [*(lookup.address(index, it) for it in targets), *(it.address for it in installed)]
    across = Across.of(snapshot, links)
    projects = [_lines(ProjectUses(snapshot, links, searches), addresses, inquiry, keeps)]
    for each in across.uses_of(targets, keeps):
        projects.append(_lines(each, addresses, each.inquiry(inquiry) if across_projects else None, keeps))
    places = [*(Place.of(snapshot, it) for it in targets), *(library_place(snapshot, it) for it in installed)]
    return Findings(inquiry.name, across, projects, places, own_targets=targets)


def _of_routes(snapshot: Snapshot, links: Links, text: str, routes: list[Route], keeps: FileFilter) -> Findings:
    across, projects = Across.of(snapshot, links), []

    def lines(holder: Snapshot, requests: Requests, wanted: list[Route], *, is_listed: bool) -> ProjectLines:
        callers = callers_of(holder.index, requests, wanted, keeps)
        account = path_mentions(holder.index, requests, wanted, callers, keeps) if is_listed else Account()
        return ProjectLines(
            ProjectUses(holder, requests.links, [callers]), _by_line(holder.index, [], [callers]), account
        )

    projects.append(lines(snapshot, Requests(snapshot, links), routes, is_listed=True))
    for other, requests in across.requests_for(routes):
        with across.neighbours.noting(other.project):
            found = lines(other, requests, requests.known_as(routes), is_listed=across.neighbours.is_thorough)
            projects += [found] if found.found or found.account.mentions else []
    return Findings(text.strip(), across, projects, routes=routes)


def _of_borrowed(snapshot: Snapshot, links: Links, text: str, borrowed: list[Borrowed], keeps: FileFilter) -> Findings:
    """The definitions are a sibling's, which is then one of the other projects."""
    provider, targets = borrowed[0].provider, [it.symbol for it in borrowed]
    if len(borrowed) > _ANSWERED_TOGETHER or any(it.provider is not provider for it in borrowed):
        choices = [f"{lookup.address(it.provider.index, it.symbol)} (in {it.provider.project.id})" for it in borrowed]
        raise Ambiguous(
            f"{text[:200]!r} means {len(choices)} definitions. Ask for one of {listing(choices, _CHOICES)}."
        )
    its_links = Links.of(provider, limits.ANALYSIS_SECONDS)
    across = Across.of(provider, its_links)
    found = {snapshot.project: ProjectUses(snapshot, links, [References.none() for _ in targets])}
    found |= {it.snapshot.project: it for it in across.uses_of(targets, keeps)}
    own = ProjectUses(provider, its_links, [its_links.uses_of(it, keeps=keeps) for it in targets])
    owners = {owner_name(provider.index.files[it.file_id].path, it.qualified_name) for it in targets}
    asked = Inquiry(name=lookup.parse_symbol(text).name, owners=owners)
    addresses, is_listed = [lookup.address(provider.index, it) for it in targets], across.neighbours.is_thorough
    projects = [
        _lines(it, addresses, it.inquiry(asked) if is_listed or project is snapshot.project else None, keeps)
        for project, it in found.items()
    ]
    projects.append(_lines(own, addresses, Inquiry.of(its_links, targets, own.searches) if is_listed else None, keeps))
    places = [Place.of(provider, it).place_in(provider.project.id, is_asked=False) for it in targets]
    return Findings(asked.name, across, projects, places)


def _lines(uses: ProjectUses, addresses: Sequence[str], inquiry: Inquiry | None, keeps: FileFilter) -> ProjectLines:
    """Without an `inquiry`, the other lines that hold the name are not looked at."""
    found = _by_line(uses.snapshot.index, addresses, uses.searches)
    listed = {(it.reference.file_id, it.reference.line) for it in found}
    return ProjectLines(uses, found, account_for(uses.links, inquiry, listed, keeps) if inquiry else Account())


def precedence(index: Index, found: FoundUse) -> tuple[bool, bool, int]:
    """Production code fills the first pages, so that hundreds of tests cannot bury it."""
    is_secondary = ROLE_ORDER[index.files[found.reference.file_id].role] >= ROLE_ORDER["test"]
    return found.group == "misfit", is_secondary, GROUP_ORDER[found.group]


def _by_line(index: Index, addresses: Sequence[str], searches: list[References]) -> list[FoundUse]:
    """One row a line."""

    def rank(it: FoundUse) -> tuple[object, ...]:
        use, file = it.reference, index.files[it.reference.file_id]
        return precedence(index, it), ROLE_ORDER[file.role], file.path, use.line, use.column

    rows = [
        FoundUse(it, group or it.certainty, addresses[position] if len(addresses) > 1 else None)
        for position, uses in enumerate(searches)
        for group, references in (
            (None, uses.found),
            ("base", uses.inherited),
            ("override", uses.overriding),
            ("misfit", uses.misfits),
        )
        for it in references
    ]
    best: dict[tuple[int, int], FoundUse] = {}
    for each in sorted(rows, key=rank):
        best.setdefault((each.reference.file_id, each.reference.line), each)
    return list(best.values())
