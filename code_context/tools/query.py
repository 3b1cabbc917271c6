"""`query_index`: SQL for the questions that no other tool asks."""

from typing import Annotated, NamedTuple

from pydantic import Field

from code_context.store.views import SUMMARY, Value
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Limit, ProjectId, Query, TokenBudget
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import PagedAnswer, paginate
from code_context.workspace.query import run_query


class _Row(NamedTuple):
    values: tuple[Value, ...]

    def render(self) -> str:
        return " | ".join("NULL" if value is None else str(value).replace("\n", "\\n") for value in self.values)


class Rows(PagedAnswer):
    columns: list[str]
    rows: list[tuple[Value, ...]]
    truncated: bool  # There are more rows than even `omitted` counts.

    def body(self) -> list[str]:
        return [" | ".join(self.columns), *([_Row(row).render() for row in self.rows] or ["no rows"])]

    def closing(self) -> list[str]:
        uncounted = ["and further rows that were not counted; narrow the statement"] if self.truncated else []
        return super().closing() + uncounted


@tool()
def query_index(
    call: Call,
    project_id: ProjectId,
    sql: Annotated[Query, Field(description=f"{SUMMARY}. symbol_id: the target, or 0; from_id: the user")],
    limit: Limit = 50,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> Rows:
    """One read-only SQLite SELECT over files, symbols and references: count, rank or filter as no other tool can."""
    with call.open(project_id) as snapshot:
        table = run_query(snapshot.index, sql)
    page = paginate(
        table.rows,
        _Row,
        identity=lambda row: row,
        limit=limit,
        token_budget=token_budget,
        cursor=cursor,
        reserved=len(" | ".join(table.columns)),
    )
    return Rows(
        columns=table.columns,
        rows=[row.values for row in page.rows],
        truncated=table.truncated,
        omitted=page.omitted,
        next_cursor=page.next_cursor,
        pending_files=snapshot.pending_files,
    )
