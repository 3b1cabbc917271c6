"""`find_symbol`: where a name is defined."""

from typing import Literal, NamedTuple

from code_context.graph import lookup
from code_context.indexing.project import Snapshot
from code_context.store.index import SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Limit, ProjectIds, SymbolName, TokenBudget
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.replies import ManyProjectsAnswer, Record, clip, paginate

_SIGNATURE_CHARACTERS = 160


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


class Definitions(ManyProjectsAnswer):
    symbols: list[Definition]
    suggestions: list[str]

    def body(self) -> list[str]:
        exact, near = ([it.render() for it in self.symbols if it.match == match] for match in ("exact", "near"))
        if not self.symbols:
            close = f" Close: {', '.join(self.suggestions)}." if self.suggestions else ""
            return [f"No definition has that name.{close} search_text finds any text."]
        return [*exact, *(["near names:", *near] if near else [])]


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
        page = paginate(found, _definition, identity=_identity, limit=limit, token_budget=token_budget, cursor=cursor)
        close = [] if found else [name for each in snapshots.each for name in lookup.suggestions(each.index, symbol)]
        return Definitions(
            symbols=page.rows,
            suggestions=list(dict.fromkeys(close))[:5],
            omitted=page.omitted + sum(map(len, by_project)) - len(found),
            next_cursor=page.next_cursor,
            pending_files=snapshots.pending_files,
            unavailable=snapshots.unavailable,
        )


def _find(snapshot: Snapshot, text: str) -> list[_Found]:
    exact = lookup.definitions(snapshot.index, text)
    # Whoever qualified a name, and was answered, has no use for its neighbours.
    is_settled = exact and lookup.parse_symbol(text) != lookup.SymbolQuery(exact[0].name)
    near = [] if is_settled else lookup.near_definitions(snapshot.index, text, anywhere=not exact)
    return [*(_Found(snapshot, it, "exact") for it in exact), *(_Found(snapshot, it, "near") for it in near)]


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
