"""`find_references`: the lines that use a definition, and an account of every other line that holds its name."""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from code_context import limits
from code_context.analysis.accounts import Inquiry, account_for
from code_context.analysis.links import Certainty, Links, Reference, References
from code_context.analysis.requests import Requests, routes_named
from code_context.facts.uses import UseKind
from code_context.indexing.project import Snapshot
from code_context.records import ROLE_ORDER
from code_context.search import lookup
from code_context.store.index import Index
from code_context.store.lines import LineReader
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    PathFilter,
    ProjectId,
    SymbolName,
    TokenBudget,
    file_filter,
)
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.library_targets import library_place, library_targets, library_uses
from code_context.tools.mentions import (
    Accounted,
    broken_manifests,
    doubtful_files,
    kind_counts,
    meanings,
    page_with_mentions,
    unparsed_files,
)
from code_context.tools.replies import PagedAnswer, Record, clip_line, counted
from code_context.tools.route_references import callers_of, path_mentions
from code_context.tools.targets import Place, ShownRoute, close_names, empty_filter, few_symbols, no_definition
from code_context.tools.unsearched import unsearched

_LINE_CHARACTERS = 120
_SHORT_PATH = 20
# In the order of a reply.
_HEADINGS = {
    "resolved": "resolved",
    "possible": "possible",
    "base": "possible (bound to a member that it overrides, so they may reach it)",
    "override": "possible (bound to an override of it)",
    "misfit": "unlikely (the arguments do not fit; check them if you have changed its signature)",
}
_GROUP_ORDER = {group: position for position, group in enumerate(_HEADINGS)}


class ShownUse(Record):
    path: str
    line: int
    certainty: Certainty
    text: str
    kind: UseKind
    symbol: str | None  # The definition around it.
    chunk_id: str | None
    is_test: bool
    through: str | None  # "base" or "override", if it is bound to one.
    arguments_fit: bool  # False if it is possible by name, but passes too few or too many.
    target: str | None  # In a reply for several definitions, the one that a resolved use means.

    @property
    def group(self) -> str:
        return self.through or (self.certainty if self.arguments_fit else "misfit")

    def render(self) -> str:
        return f"  {self.path}\n{self.row()}"

    def row(self, known: str | None = None) -> str:
        """Name the definition around it as far as that adds to `known`, the last one named in this file.

        Tests go without, since their names are whole sentences.
        """
        if self.symbol is None or self.symbol == known or self.is_test:
            return f"    {self.line} {self.text}"
        holder, _, name = self.symbol.rpartition(".")
        is_files_name = holder.lower() in PurePosixPath(self.path).stem.replace("_", "").lower()
        is_evident = is_files_name or f"{known}.".startswith(f"{holder}.")
        return f"    {self.line} {name if is_evident else self.symbol}: {self.text}"


class ReferenceList(Accounted, PagedAnswer):
    """`omitted` counts references alone. The cursor goes on through the mentions."""

    name: str
    definition: Place | None  # The first of `definitions`.
    definitions: list[Place]  # Several if a few share the name, and none if no definition is known.
    routes: list[ShownRoute]  # In place of definitions, if a route or a URL was asked about.
    suggestions: list[str]
    references: list[ShownUse]
    resolved: int
    possible: int
    omitted_in_tests: int
    namesakes: int  # Other definitions of the same name.
    bound_elsewhere: int
    unexamined_files: int
    unparsed_files: list[str]  # They hold the name, but their syntax could not be read, or not all of it.
    empty_filter: str | None  # Why `path` keeps no file.

    def body(self) -> list[str]:
        if self.empty_filter:
            return [self.empty_filter]
        lines = self._heading()
        for previous, use in zip([None, *self.references], self.references, strict=False):
            is_new_group = previous is None or (previous.group, previous.target) != (use.group, use.target)
            # A heading would only repeat the counts if they are of one kind.
            is_plain = use.group in ("resolved", "possible") and not (self.resolved and self.possible) and not previous
            if is_new_group and (use.target or not is_plain):
                lines.append(f"resolved to {use.target}" if use.target else _HEADINGS[use.group])
            if previous and previous.path == use.path and not is_new_group:
                lines.append(use.row(previous.symbol))
            elif [it.path for it in self.definitions] == [use.path]:
                heading = "its own file" if len(use.path) > _SHORT_PATH else use.path
                lines += [f"  {heading}", use.row(self.definitions[0].qualified_name.rpartition(".")[0])]
            else:
                lines.append(use.render())
        return lines + self.mention_lines(has_heading=bool(self.resolved or self.possible))

    def _heading(self) -> list[str]:
        if not self.definitions and not self.routes:
            return [no_definition(self.name, self.suggestions, self.total_mentions)]
        counts = {
            f"{self.resolved} resolved": self.resolved,
            f"{self.possible} possible": self.possible,
            counted(self.total_mentions, "mention"): self.total_mentions,
        }
        totals = f"({', '.join(text for text, is_shown in counts.items() if is_shown) or 'no use'})"
        places = [f"{it.qualified_name}  {it.path}:{it.line}{it.where_from}" for it in self.definitions]
        places += [each.render() for each in self.routes]
        if len(places) == 1:
            return [f"{places[0]}  {totals}"]
        return [f"{len(places)} definitions  {totals}", *(f"  {it}" for it in places)]

    def later(self) -> str:
        parts = []
        if self.omitted:
            in_tests = f", {self.omitted_in_tests} of them in tests" if self.omitted_in_tests else ""
            parts.append(f"{self.omitted} more{in_tests}")
        if self.omitted_mentions:
            parts.append(self.later_mentions())
        return "; ".join(parts)

    def closing(self) -> list[str]:
        if self.empty_filter:
            return super().closing()
        lines = super().closing()
        if self.unexamined_files:
            past = counted(self.unexamined_files, "file")
            lines.append(f"not bound: {past} past the limit, whose uses are among the mentions; narrow with path")
        if self.next_cursor:
            return lines + self.last_words("")
        if self.routes:
            return lines + self.last_words("No other line holds this path; one that is built from parts is not seen.")
        return lines + self.last_words("No other line holds this name.")


class _Found(NamedTuple):
    reference: Reference
    group: str
    target: str | None  # Its address, in a reply for several definitions.


@tool()
def find_references(
    call: Call,
    project_id: ProjectId,
    symbol: SymbolName,
    limit: Limit = 50,
    path: PathFilter = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> ReferenceList:
    """Every use of a definition, then its name in strings, templates, config and docs. No grep is needed after it."""
    with call.open(project_id) as snapshot:
        index, routes = snapshot.index, routes_named(snapshot, symbol)
        links, keeps = Links.of(snapshot, limits.ANALYSIS_SECONDS), file_filter(snapshot.project.root, path)
        foreign = [] if routes else library_targets(snapshot, links, symbol)
        targets = [] if routes or foreign else few_symbols(snapshot, symbol)
        if routes:
            requests = Requests(snapshot, links)
            searches = [callers_of(index, requests, routes, keeps)]
            found, inquiry = _by_line(index, [None], searches), Inquiry(name=symbol.strip())
            account = path_mentions(index, requests, routes, searches[0], keeps)
        else:
            if foreign:
                searches, inquiry = library_uses(links, foreign, symbol, keeps)
            else:
                searches = [links.uses_of(target, keeps=keeps) for target in targets]
                inquiry = Inquiry.of(links, targets, searches) if targets else Inquiry.undefined(index, symbol)
            addresses = [*(lookup.address(index, it) for it in targets), *(it.address for it in foreign)]
            found = _by_line(index, addresses if len(addresses) > 1 else [None] * len(addresses), searches)
            account = account_for(links, inquiry, {(it.reference.file_id, it.reference.line) for it in found}, keeps)
        mentions = account.ranked(index)
        page = page_with_mentions(
            index,
            found,
            mentions,
            _use_rows(snapshot),
            line_of=lambda it: (it.reference.file_id, it.reference.line),
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
            all_with_text=not (targets or routes or foreign),
        )
        later = found[page.span.stop :]
        resolved = sum(it.reference.certainty == "resolved" for it in found)
        unparsed = unparsed_files(index, doubtful_files(mentions, (it.reference for it in found)))
        places = [*(Place.of(snapshot, it) for it in targets), *(library_place(snapshot, it) for it in foreign)]
        unread = links.libraries.unread() if links.libraries else []
        outside = [f"what is outside {path[:200]}"] if keeps and path else []
        answer = ReferenceList(
            name=inquiry.name if places else symbol.strip(),
            definition=places[0] if places else None,
            definitions=places,
            routes=[ShownRoute.of(snapshot, route) for route in routes],
            suggestions=[] if places or routes else close_names(index, symbol),
            references=sorted(
                page.rows,
                key=lambda it: (_GROUP_ORDER[it.group], it.target or ""),
            ),
            resolved=resolved,
            possible=len(found) - resolved,
            omitted_in_tests=sum(index.files[it.reference.file_id].role == "test" for it in later),
            namesakes=len(index.symbols_named(inquiry.name)) - len(targets),
            bound_elsewhere=len(account.elsewhere),
            unexamined_files=max((it.unexamined for it in searches), default=0),
            unparsed_files=list(unparsed),
            empty_filter=None if found or mentions else empty_filter([snapshot], path),
            mentions=page.mentions,
            likeliest_mentions=page.likeliest_mentions,
            mention_counts=kind_counts(mentions),
            omitted_mentions=page.omitted_mentions,
            elsewhere=meanings(index, account, targets),
            unsearched=[
                *outside,
                *unread,
                *unsearched(snapshot, path, inquiry.name),
                *broken_manifests(index, targets),
            ],
            omitted=len(later),
            next_cursor=page.next_cursor,
            pending_files=snapshot.pending_files,
        )
        answer._unparsed = unparsed
        return answer


def _by_line(index: Index, targets: Sequence[str | None], searches: list[References]) -> list[_Found]:
    """One row a line. Production code fills the first pages, so that hundreds of tests cannot bury it."""

    def rank(it: _Found) -> tuple[object, ...]:
        use, file = it.reference, index.files[it.reference.file_id]
        is_secondary = ROLE_ORDER[file.role] >= ROLE_ORDER["test"]
        return (
            it.group == "misfit",
            is_secondary,
            _GROUP_ORDER[it.group],
            ROLE_ORDER[file.role],
            file.path,
            use.line,
            use.column,
        )

    rows = [
        _Found(it, group or it.certainty, target)
        for target, uses in zip(targets, searches, strict=True)
        for group, references in (
            (None, uses.found),
            ("base", uses.inherited),
            ("override", uses.overriding),
            ("misfit", uses.misfits),
        )
        for it in references
    ]
    best: dict[tuple[int, int], _Found] = {}
    for each in sorted(rows, key=rank):
        best.setdefault((each.reference.file_id, each.reference.line), each)
    return list(best.values())


def _use_rows(snapshot: Snapshot) -> Callable[[_Found], ShownUse]:
    index = snapshot.index
    lines = LineReader(index)

    def row(found: _Found) -> ShownUse:
        use, group, target = found
        file, owner = index.files[use.file_id], None if use.owner_id is None else index.symbol(use.owner_id)
        return ShownUse(
            path=file.path,
            line=use.line,
            certainty=use.certainty,
            text=clip_line(lines.line(file.id, use.line), _LINE_CHARACTERS, use.column),
            kind=use.kind,
            symbol=owner.qualified_name if owner else None,
            chunk_id=chunk_id(snapshot.project.id, owner.key) if owner else None,
            is_test=file.role == "test",
            through=group if group in ("base", "override") else None,
            arguments_fit=group != "misfit",
            target=target if group == "resolved" else None,
        )

    return row
