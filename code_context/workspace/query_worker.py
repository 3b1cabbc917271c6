"""The process that answers one `query_index` statement."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from code_context import limits
from code_context.errors import CodeContextError, LimitExceeded
from code_context.graph.links import Links
from code_context.processes import serve_parent
from code_context.records import POSITION_BITS
from code_context.store.index import Index, SymbolRow
from code_context.store.project_database import ProjectDatabase
from code_context.store.views import Value, Views, limit_memory
from code_context.workspace.query import Table

_RESULT_CHARACTERS = 8_000_000
_FILES_KEPT = 2048


class _Use(NamedTuple):
    """A row of the `references` view."""

    name: str
    path: str
    line: int
    kind: str
    certainty: str
    symbol_id: int | None  # None for a possible use, which may mean any of several namesakes.
    from_id: int | None


class _Uses:
    def __init__(self, index: Index) -> None:
        self._index, self._links = index, Links(index)
        # A join asks about the same file or symbol again and again.
        self._in_file = lru_cache(_FILES_KEPT)(self._read_file)
        self._of = lru_cache(_FILES_KEPT)(self._read_symbol)
        self._symbol = lru_cache(_FILES_KEPT)(index.symbol)

    def __call__(self, column: str | None, value: Value) -> Iterable[_Use]:
        index = self._index
        if column is None:
            return (use for file_id in index.files for use in self._in_file(file_id))
        if column == "path":
            return self._in_file(file.id) if (file := index.paths.get(str(value))) else ()
        if column == "name":
            return {key: use for it in index.symbols_named(str(value)) for key, use in self._of(it).items()}.values()
        number = _whole_number(value)
        if column == "from_id":
            return self._in_file(number >> POSITION_BITS) if number >> POSITION_BITS in index.files else ()
        try:
            symbol = self._symbol(number)
        except IndexError:
            return ()
        return self._of(symbol).values()

    def _read_file(self, file_id: int) -> list[_Use]:
        path = self._index.files[file_id].path
        return [
            _Use(
                self._symbol(target).name,
                path,
                it.line,
                it.kind,
                it.certainty,
                _if_resolved(target, it.certainty),
                it.owner_id,
            )
            for it in self._links.uses_in_file(file_id)
            for target in (it.target_ids if it.certainty == "resolved" else it.target_ids[:1])
        ]

    def _read_symbol(self, symbol: SymbolRow) -> dict[object, _Use]:
        """Keyed so that a possible use of several namesakes counts once."""
        references = self._links.uses_of(symbol)
        if references.unexamined:
            raise LimitExceeded(f"Too many files use the name {symbol.name}. Filter references by path instead.")
        uses: dict[object, _Use] = {}
        for it in references.found:
            path, target = self._index.files[it.file_id].path, _if_resolved(symbol.id, it.certainty)
            uses[path, it.line, it.column, target] = _Use(
                symbol.name, path, it.line, it.kind, it.certainty, target, it.owner_id
            )
        return uses


def _if_resolved(symbol_id: int, certainty: str) -> int | None:
    return symbol_id if certainty == "resolved" else None


def _whole_number(value: Value) -> int:
    """SQLite finds the id 7 by '7' and by 7.0 too. No symbol has the id 0."""
    try:
        return int(value or 0) % 2**63
    except (ValueError, OverflowError):
        return 0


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
                views = Views(database.path, _Uses(index))
                # The two connections must see the same files, or ids would not join.
                if views.generation == index.generation:
                    return reply(_table(views.select(sql)))
    except CodeContextError as error:
        reply(error)


if __name__ == "__main__":
    serve_parent(_serve)
