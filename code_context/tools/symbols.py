"""`find_symbol`: where a name is defined."""

import itertools
from typing import Literal, NamedTuple

from pydantic import PrivateAttr

from code_context import limits
from code_context.analysis.accounts import Inquiry, RankedMention, account_for
from code_context.analysis.borrowed import borrowed_definitions
from code_context.analysis.calls import Walk, is_test
from code_context.analysis.library_symbols import LibrarySymbol
from code_context.analysis.links import Links
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import LANGUAGES
from code_context.search import lookup
from code_context.store.index import Index, SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Limit, ProjectIds, SymbolName, TokenBudget
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.library_targets import LibrarySearch, overridden_in_libraries
from code_context.tools.mentions import ShownMention, mention_lines, mention_rows, with_problems
from code_context.tools.other_projects import unavailable_projects
from code_context.tools.packages import Package, ShownPackage, library_chunk_id, origin
from code_context.tools.replies import FromPackage, ManyProjectsAnswer, Record, clip, counted, paginate
from code_context.tools.targets import Place, distinct, is_derived, named_by
from code_context.tools.unread import lacking_grammars
from code_context.tools.unsearched import not_searched, unsearched_in_each

_SIGNATURE_CHARACTERS = 160
_LIBRARY_SIGNATURE_CHARACTERS = 400
_LEADING_STUBS = 3
_SHOWN_MENTIONS = 10
_TOKENS_FOR_EACH_MENTION = 100
_COUNTING_SECONDS = 1
_COUNTED_FILES = 12  # A look-up must stay far quicker than a search for references.


class ShownDefinition(FromPackage):
    chunk_id: str
    project_id: str
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int
    start_line: int
    end_line: int
    signature: str
    match: Literal["exact", "near"]
    doc: str | None = None  # Of one in a package. The project's own is in `details`.

    def render(self) -> str:
        lines = [f"{self.path}:{self.line} {self.kind} {self.qualified_name}  {self.chunk_id}"]
        if self.package:
            # Whoever asks about a library wants to call it.
            lines += filter(None, (clip(self.signature, _LIBRARY_SIGNATURE_CHARACTERS), self.doc))
        elif self.match == "exact":
            lines.append(clip(self.signature, _SIGNATURE_CHARACTERS))
        return "\n  ".join(lines)


class Details(Record):
    """Of the only exact match. Callers and tests are the definitions that hold a use, not the uses."""

    doc: str
    callers: int  # Outside tests, and resolved. For what cannot be called, its users.
    possible_callers: int
    callees: int | None  # None for what has no body that runs.
    tests: int
    is_complete: bool  # False if the name is too widely used to count here, so that these are lower bounds.
    overrides: list[Place]  # Members of libraries' types.

    def render(self) -> str:
        users = counted(self.callers, "user" if self.callees is None else "caller")
        if self.possible_callers:
            users += f" (and {self.possible_callers} possible)"
        if self.is_complete:
            uses = f"{users}, {counted(self.tests, 'test')}"
        else:
            uses = f"at least {users}; find_references has all, and tests"
        callees = "" if self.callees is None else f"{counted(self.callees, 'callee')}, "
        doc = f"  {self.doc}\n" if self.doc else ""
        bases = "".join(f"  overrides {it.render()}  {it.chunk_id}\n" for it in self.overrides)
        return f"{doc}{bases}  {callees}{uses}"


class Definitions(ManyProjectsAnswer):
    symbols: list[ShownDefinition]
    details: Details | None
    suggestions: list[str]
    # With no exact match, the first lines that hold the name. With one, those where a syntax error may hide another.
    mentions: list[ShownMention]
    omitted_mentions: int
    omitted_generated: int  # Among `omitted`.
    unsearched: list[str]  # If there is no exact match.
    packages: list[ShownPackage]  # Those that the definitions are in.
    not_installed: list[str]  # Why a name from a library has no definition.
    _has_exact: bool = PrivateAttr(False)
    _spans_projects: bool = PrivateAttr(False)

    def body(self) -> list[str]:
        exact, near = ([it.render() for it in self.symbols if it.match == match] for match in ("exact", "near"))
        lines = [*exact, self.details.render()] if self.details else exact
        if not self._has_exact:
            nowhere = "" if self.mentions or self.packages else ", and no line holds it"
            close = f" Close: {', '.join(self.suggestions)}." if self.suggestions else ""
            lines.append(f"No definition of that name is known{nowhere}.{close}")
            lines += self.not_installed
        heading = "may also be defined where parsing failed" if self._has_exact else "lines that hold it"
        for project_id, mentions in itertools.groupby(self.mentions, lambda it: it.project_id):
            lines += mention_lines(list(mentions), f"{heading} in {project_id}" if self._spans_projects else heading)
        if self.omitted_mentions:
            lines.append(f"  and {self.omitted_mentions} more, which find_references lists")
        return [*lines, "near names:", *near] if near else lines

    def later(self) -> str:
        if self.omitted_generated:
            return f"{self.omitted} more, {self.omitted_generated} of them in generated or vendored files"
        return super().later()

    def closing(self) -> list[str]:
        lines = [*super().closing(), *(each.render() for each in self.packages)]
        return [*lines, not_searched(self.unsearched)] if self.unsearched else lines


class _Found(NamedTuple):
    snapshot: Snapshot
    symbol: SymbolRow
    match: Literal["exact", "near"]
    library: LibrarySymbol | None = None  # If it is in an installed package.


@tool()
def find_symbol(
    call: Call,
    project_id: ProjectIds,
    symbol: SymbolName,
    limit: Limit = 20,
    limit_per_project: Limit | None = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
    package: Package = None,
) -> Definitions:
    """Where a class, function, method or constant is defined, here or in an installed library. For known names."""
    with call.open_many(project_id) as snapshots:
        libraries = LibrarySearch(snapshots, symbol, package)
        by_project = [
            _find(snapshot, symbol, libraries, is_alone=len(snapshots.each) == 1) for snapshot in snapshots.each
        ]
        found = sorted((it for each in by_project for it in each[:limit_per_project]), key=lambda it: it.match)
        found, leading = _stubs_last(found)
        exact = [it for each in by_project for it in each if it.match == "exact"]
        own = [it for it in exact if not it.library]
        details = None if cursor else _details(own)
        is_borrowed = any(all(it.snapshot is not each for each in snapshots.each) for it in own)
        searched = [] if package or is_borrowed or (exact and not own) else snapshots.each
        mentions, omitted_mentions = _mentions(searched, symbol, own, 0 if cursor else token_budget)
        page = paginate(
            found,
            _definition,
            identity=_identity,
            limit=limit if cursor else min(limit, leading),
            token_budget=token_budget,
            cursor=cursor,
            reserved=sum(len(it.render()) for it in (details, *mentions) if it),
        )
        close = [] if found else [name for each in searched for name in lookup.suggestions(each.index, symbol)]
        name = lookup.parse_symbol(symbol).name
        answer = Definitions(
            symbols=page.rows,
            details=details,
            suggestions=list(dict.fromkeys(close))[:5],
            mentions=mentions,
            omitted_mentions=0 if cursor else omitted_mentions,
            omitted_generated=sum(map(_is_stub, found[len(found) - page.omitted :])),
            unsearched=libraries.unread() + ([] if exact else _unsearched(searched, name)),
            packages=libraries.shown(),
            not_installed=[] if exact else libraries.missing(),
            omitted=page.omitted + sum(map(len, by_project)) - len(found),
            next_cursor=page.next_cursor,
            pending_files=snapshots.pending_files,
            unavailable=snapshots.unavailable,
        )
        # A later page goes on with the list, and says none of this again.
        answer._has_exact, answer._spans_projects = bool(exact or cursor), len(snapshots.each) > 1
        return answer


def _unsearched(snapshots: list[Snapshot], name: str) -> list[str]:
    return [
        *unsearched_in_each(snapshots, word=name),
        *lacking_grammars(file for each in snapshots for file in each.index.cached(with_problems)),
        *(it for each in snapshots for it in unavailable_projects(each)),
    ]


def _stubs_last(found: list[_Found]) -> tuple[list[_Found], int]:
    """Put all but a few generated definitions after those written by hand, and count what comes before them."""
    surplus = [it for it in found if _is_stub(it)][_LEADING_STUBS:]
    if all(map(_is_stub, found)):
        return found, len(found)
    later = set(map(id, surplus))
    return [*(it for it in found if id(it) not in later), *surplus], len(found) - len(surplus)


def _is_stub(found: _Found) -> bool:
    return not found.library and is_derived(found.snapshot.index.files[found.symbol.file_id])


def _mentions(
    snapshots: list[Snapshot], text: str, exact: list[_Found], token_budget: int
) -> tuple[list[ShownMention], int]:
    """The first few, and how many others there are."""
    most = min(_SHOWN_MENTIONS, token_budget // _TOKENS_FOR_EACH_MENTION)
    shown: list[ShownMention] = []
    total = 0
    for snapshot in snapshots:
        index = snapshot.index
        mentions = _in_broken_syntax(index, exact[0].symbol.name) if exact else _anywhere(index, text)
        total += len(mentions)
        for row in map(mention_rows(index, all_with_text=True), mentions[: most - len(shown)]):
            shown.append(row.place_in(snapshot.project.id, is_asked=True))
    return shown, total - len(shown)


def _anywhere(index: Index, text: str) -> list[RankedMention]:
    """What no grammar read comes first, since a definition there is not known as one."""
    mentions = account_for(Links(index, limits.ANALYSIS_SECONDS), Inquiry.undefined(index, text), ()).ranked(index)
    return sorted(mentions, key=lambda it: not (it.mention.kind == "unparsed" and it.likelihood.is_likely))


def _in_broken_syntax(index: Index, name: str) -> list[RankedMention]:
    files = [*(index.files[it] for it in index.error_lines), *index.cached(with_problems)]
    if not (file_ids := {it.id for it in files if it.language in LANGUAGES}):
        return []
    known = {(it.file_id, it.line) for it in index.symbols_named(name)}
    account = account_for(
        Links(index, limits.ANALYSIS_SECONDS), Inquiry(name=name, rules_out=False), known, lambda it: it.id in file_ids
    )
    return [it for it in account.ranked(index) if it.mention.kind == "unparsed"]


def _find(snapshot: Snapshot, text: str, libraries: LibrarySearch, *, is_alone: bool) -> list[_Found]:
    exact = [] if libraries.is_confined else named_by(snapshot, text)
    installed = [_Found(snapshot, it.symbol, "exact", it) for it in libraries.find(snapshot, has_own=bool(exact))]
    if libraries.is_confined or (installed and not exact):
        return installed
    if not exact and is_alone and (borrowed := borrowed_definitions(snapshot, text)):
        return [_Found(provider, symbol, "exact") for provider, symbol in borrowed]
    # Whoever qualified a name, and was answered, has no use for its neighbours.
    is_settled = exact and lookup.parse_symbol(text) != lookup.SymbolQuery(exact[0].name)
    near = [] if is_settled else lookup.near_definitions(snapshot.index, text, anywhere=not exact)
    return [
        *(_Found(snapshot, it, "exact") for it in exact),
        *installed,
        *(_Found(snapshot, it, "near") for it in near),
    ]


def _details(exact: list[_Found]) -> Details | None:
    if not exact or any(it.snapshot is not exact[0].snapshot for it in exact):
        return None
    index = exact[0].snapshot.index
    symbol, *others = distinct(index, [it.symbol for it in exact])
    if others:
        return None
    walk = Walk(exact[0].snapshot, 2 * _COUNTED_FILES, _COUNTING_SECONDS)
    uses = [it.reference for it in walk.uses(symbol, None, _COUNTED_FILES)]
    users = {(it.file_id, it.owner_id, it.certainty) for it in uses if it.kind not in ("import", "declaration")}
    tests = {user[:2] for user in users if is_test(index.files[user[0]])}
    callers = {user[:2] for user in users if user[2] == "resolved"} - tests
    is_callable = symbol.kind in CALLABLE_KINDS
    links = walk.links.uses_in(symbol) if is_callable else []
    callees = {it.target_ids[0] for it in links if (it.kind, it.certainty) == ("call", "resolved")}
    return Details(
        doc=symbol.doc,
        callers=len(callers),
        possible_callers=len({user[:2] for user in users} - callers - tests),
        callees=len(callees) if is_callable else None,
        tests=len(tests),
        is_complete=walk.is_complete,
        overrides=overridden_in_libraries(exact[0].snapshot, walk.links, symbol),
    )


def _identity(found: _Found) -> object:
    return found.library.address if found.library else (found.snapshot.project.id, found.symbol.key)


def _definition(found: _Found) -> ShownDefinition:
    symbol, project_id, library = found.symbol, found.snapshot.project.id, found.library
    return ShownDefinition(
        chunk_id=library_chunk_id(project_id, library) if library else chunk_id(project_id, symbol.key),
        **origin(library.sources.package if library else None),
        doc=symbol.doc if library else None,
        project_id=project_id,
        name=symbol.name,
        qualified_name=symbol.qualified_name,
        kind=symbol.kind,
        path=(library.file if library else found.snapshot.index.files[symbol.file_id]).path,
        line=symbol.line,
        start_line=symbol.start_line,
        end_line=symbol.end_line,
        signature=symbol.signature,
        match=found.match,
    )
