"""`find_symbol`: where a name is defined."""

from typing import Literal, NamedTuple

from code_context.analysis.calls import Walk, is_test
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.indexing.project import Snapshot
from code_context.search import lookup
from code_context.store.index import SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Limit, ProjectIds, SymbolName, TokenBudget
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.replies import ManyProjectsAnswer, Record, clip, counted, paginate
from code_context.tools.targets import distinct, pointed_at

_SIGNATURE_CHARACTERS = 160
_COUNTED_FILES = 12  # A look-up must stay far quicker than a search for references.


class Definition(Record):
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

    def render(self) -> str:
        signature = f"\n  {clip(self.signature, _SIGNATURE_CHARACTERS)}" if self.match == "exact" else ""
        return f"{self.path}:{self.line} {self.kind} {self.qualified_name}  {self.chunk_id}{signature}"


class Details(Record):
    """Of the only exact match. Callers and tests are the definitions that hold a use, not the uses."""

    doc: str
    callers: int  # Outside tests, and resolved. For what cannot be called, its users.
    possible_callers: int
    callees: int | None  # None for what has no body that runs.
    tests: int
    is_complete: bool  # False if the name is too widely used to count here, so that these are lower bounds.

    def render(self) -> str:
        users = counted(self.callers, "user" if self.callees is None else "caller")
        counts = [
            users + f" (and {self.possible_callers} possible)" * bool(self.possible_callers),
            counted(self.tests, "test"),
        ]
        uses = ", ".join(counts) if self.is_complete else f"at least {counts[0]}; find_references has all, and tests"
        callees = "" if self.callees is None else f"{counted(self.callees, 'callee')}, "
        return f"  {self.doc}\n" * bool(self.doc) + f"  {callees}{uses}"


class Definitions(ManyProjectsAnswer):
    symbols: list[Definition]
    details: Details | None
    suggestions: list[str]

    def body(self) -> list[str]:
        exact, near = ([it.render() for it in self.symbols if it.match == match] for match in ("exact", "near"))
        if not self.symbols:
            close = f" Close: {', '.join(self.suggestions)}." if self.suggestions else ""
            return [f"No definition has that name.{close} search_text finds any text."]
        details = [self.details.render()] if self.details else []
        return [*exact, *details, *(["near names:", *near] if near else [])]


class _Found(NamedTuple):
    snapshot: Snapshot
    symbol: SymbolRow
    match: Literal["exact", "near"]


@tool()
def find_symbol(
    call: Call,
    project_id: ProjectIds,
    symbol: SymbolName,
    limit: Limit = 20,
    limit_per_project: Limit | None = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> Definitions:
    """Where a class, function, method or constant is defined: exact matches, then near ones. Use it for known names."""
    with call.open_many(project_id) as snapshots:
        by_project = [_find(snapshot, symbol) for snapshot in snapshots.each]
        found = sorted((it for each in by_project for it in each[:limit_per_project]), key=lambda it: it.match)
        details = None if cursor else _details([it for each in by_project for it in each if it.match == "exact"])
        page = paginate(
            found,
            _definition,
            identity=_identity,
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
            reserved=len(details.render()) if details else 0,
        )
        close = [] if found else [name for each in snapshots.each for name in lookup.suggestions(each.index, symbol)]
        return Definitions(
            symbols=page.rows,
            details=details,
            suggestions=list(dict.fromkeys(close))[:5],
            omitted=page.omitted + sum(map(len, by_project)) - len(found),
            next_cursor=page.next_cursor,
            pending_files=snapshots.pending_files,
            unavailable=snapshots.unavailable,
        )


def _find(snapshot: Snapshot, text: str) -> list[_Found]:
    exact = lookup.definitions(snapshot.index, text) or pointed_at(snapshot, text)
    # Whoever qualified a name, and was answered, has no use for its neighbours.
    is_settled = exact and lookup.parse_symbol(text) != lookup.SymbolQuery(exact[0].name)
    near = [] if is_settled else lookup.near_definitions(snapshot.index, text, anywhere=not exact)
    return [*(_Found(snapshot, it, "exact") for it in exact), *(_Found(snapshot, it, "near") for it in near)]


def _details(exact: list[_Found]) -> Details | None:
    if not exact or any(it.snapshot is not exact[0].snapshot for it in exact):
        return None
    index = exact[0].snapshot.index
    symbol, *others = distinct(index, [it.symbol for it in exact])
    if others:
        return None
    walk = Walk(index, 2 * _COUNTED_FILES)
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
        is_complete=not walk.unexamined,
    )


def _identity(found: _Found) -> object:
    return found.snapshot.project.id, found.symbol.key


def _definition(found: _Found) -> Definition:
    symbol, project_id = found.symbol, found.snapshot.project.id
    return Definition(
        chunk_id=chunk_id(project_id, symbol.key),
        project_id=project_id,
        name=symbol.name,
        qualified_name=symbol.qualified_name,
        kind=symbol.kind,
        path=found.snapshot.index.files[symbol.file_id].path,
        line=symbol.line,
        start_line=symbol.start_line,
        end_line=symbol.end_line,
        signature=symbol.signature,
        match=found.match,
    )
