"""The process that answers one `query_index` statement."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from code_context import limits
from code_context.errors import CodeContextError
from code_context.processes import serve_parent
from code_context.store.index import Index
from code_context.store.project_database import ProjectDatabase
from code_context.store.views import ReferenceSource, Value, Views, limit_memory
from code_context.workspace.query import Table

_RESULT_CHARACTERS = 8_000_000


def _references(index: Index) -> ReferenceSource:
    @cache
    def table() -> ReferenceSource:
        # The resolver takes longer to import than most statements take to run.
        from code_context.workspace.uses_table import UsesTable

        return UsesTable(index)

    return lambda column, value: table()(column, value)


def _table(rows: Iterator[tuple[Value, ...]]) -> Table:
    columns, room = list(map(str, next(rows))), _RESULT_CHARACTERS
    kept: list[tuple[Value, ...]] = []
    most = limits.SHOWN_LINE_CHARACTERS
    for row in rows:
        if len(kept) == limits.SQL_ROWS or room < 0:
            return Table(columns, kept, truncated=True)
        kept.append(tuple(it[:most] + "…" if isinstance(it, str) and len(it) > most else it for it in row))
        room -= sum(len(str(value)) + 1 for value in kept[-1])
    return Table(columns, kept, truncated=False)


def _serve(message: tuple[Path, Path, str], reply: Callable[[object], None]) -> None:
    folder, root, sql = message
    database = ProjectDatabase(folder, root)
    limit_memory()
    reply(None)
    try:
        while True:
            with database.snapshot() as index:
                views = Views(database.path, _references(index))
                # The two connections must see the same files, or ids would not join.
                if views.generation == index.generation:
                    return reply(_table(views.select(sql)))
    except CodeContextError as error:
        reply(error)


if __name__ == "__main__":
    serve_parent(_serve)
