"""The three views that users' SQL may read, on a connection that can do nothing else."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from code_context import limits
from code_context.errors import InvalidArgument, LimitExceeded
from code_context.records import POSITION_BITS
from code_context.store.database import DamagedDatabase


class ReferenceRow(NamedTuple):
    name: str
    path: str
    line: int
    kind: str
    certainty: str
    symbol_id: int
    from_id: int | None


COLUMNS = {
    "files": ("path", "language", "role", "lines"),
    "symbols": (
        *("id", "name", "qualified_name", "kind", "path", "line", "start_line", "end_line"),
        *("signature", "doc", "parent_id"),
    ),
    "references": ReferenceRow._fields,
}
SUMMARY = "; ".join(f"{view}({', '.join(columns)})" for view, columns in COLUMNS.items())
# References are worked out on demand. A test of equality on one of these spares most of that; the best come first.
FILTERS = {"from_id": 10, "path": 50, "symbol_id": 100, "name": 200}
_COST_OF_ALL = 1e30  # Dearer than any number of lookups: SQLite cannot tell how few symbols pass a condition.

_VIEWS = f"""
CREATE TEMP VIEW files AS SELECT path, language, role, line_count AS lines FROM main.files;
CREATE TEMP VIEW symbols AS
    SELECT s.id, name, qualified_name, kind, path, line, start_line, end_line, signature, s.doc, parent_id
    FROM main.symbols s JOIN main.files f ON f.id = s.id >> {POSITION_BITS}
    -- This adds no condition, but lets SQLite go from a file to its symbols.
    AND s.id BETWEEN f.id << {POSITION_BITS} AND (f.id + 1) << {POSITION_BITS};
CREATE VIRTUAL TABLE temp."references" USING derived;
"""
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?(?:\*/|\Z)|[\w$]+|\S""", re.DOTALL)

Value = int | float | str | None
# Given one of FILTERS and its value, or None twice, it yields at least the rows that pass that test.
ReferenceSource = Callable[[str | None, Any], Iterable[ReferenceRow]]


class Views:
    """Nothing here watches the time, so use it in a process that can be killed."""

    def __init__(self, database: Path, references: ReferenceSource) -> None:
        self._connection = connection = apsw.Connection(str(database), flags=apsw.SQLITE_OPEN_READONLY)
        connection.set_busy_timeout(5000)
        connection.pragma("temp_store", "MEMORY")
        module: Any = _References(references)  # The stubs also ask for the optional methods.
        connection.create_module("derived", module, use_bestindex_object=True)
        connection.execute(_VIEWS)
        connection.pragma("query_only", True)
        connection.execute("BEGIN")
        self.generation: int = connection.execute("SELECT value FROM meta WHERE name = 'generation'").get
        self._tables = {name for (name,) in connection.execute("SELECT lower(name) FROM pragma_table_list")}
        connection.limit(apsw.SQLITE_LIMIT_ATTACHED, 0)
        connection.limit(apsw.SQLITE_LIMIT_LENGTH, limits.FILE_BYTES)
        connection.config(apsw.SQLITE_DBCONFIG_DQS_DML, 0)
        connection.authorizer = self._authorize

    def select(self, sql: str) -> Iterator[tuple[Value, ...]]:
        """The columns' names, then each row."""
        names: list[str] = []

        def note_names(cursor: apsw.Cursor, _sql: str, _bindings: object) -> bool:
            names.extend(name for name, _ in cursor.get_description())
            return True

        cursor = self._connection.cursor()
        cursor.exec_trace = note_names
        try:
            rows = cursor.execute(_one_statement(sql))
            yield tuple(names)
            for row in rows:
                yield tuple(value.hex() if isinstance(value, bytes) else value for value in row)
        except (apsw.NoMemError, apsw.TooBigError, MemoryError):
            raise LimitExceeded(
                f"The statement needs over {limits.SQL_MEMORY_BYTES >> 20} MB, or makes a value of over "
                f"{limits.FILE_BYTES >> 20} MB. Ask for less."
            ) from None
        except apsw.CorruptError as error:
            raise DamagedDatabase(Path(self._connection.filename), error) from error
        except (apsw.Error, ValueError) as error:
            raise InvalidArgument(f"{str(error)[:300]}. Give one SELECT over {SUMMARY}.") from None

    def _authorize(self, action: int, first: str | None, second: str | None, schema: str | None, _view: object) -> int:
        if action == apsw.SQLITE_READ:
            # With no column, as in `count(*)`, it may be one of the statement's own tables.
            table = (first or "").lower()
            is_own = not second and table not in self._tables and not table.startswith(("pragma_", "sqlite_", "dbstat"))
            is_allowed = table in COLUMNS or is_own
        elif action == apsw.SQLITE_FUNCTION:
            is_allowed = second != "load_extension"
        else:
            is_allowed = action in (apsw.SQLITE_SELECT, apsw.SQLITE_RECURSIVE)
        return apsw.SQLITE_OK if is_allowed else apsw.SQLITE_DENY


def limit_memory() -> None:
    """For all of SQLite in this process."""
    apsw.hard_heap_limit(limits.SQL_MEMORY_BYTES)


def _one_statement(sql: str) -> str:
    """REFERENCES is a keyword, but has no use in a SELECT, so it is taken for the view's name."""
    tokens = [token for token in _TOKEN.findall(sql) if not token.startswith(("--", "/*"))]
    while tokens[-1:] == [";"]:
        tokens.pop()
    if ";" in tokens or not tokens or tokens[0].upper() not in ("SELECT", "WITH", "VALUES"):
        raise ValueError("Only one statement that reads is run")
    return _TOKEN.sub(lambda token: '"references"' if token[0].lower() == "references" else token[0], sql)


class _References:
    """A virtual table's module, and the table. SQLite gives the methods their names."""

    def __init__(self, source: ReferenceSource) -> None:
        self._source = source

    def Create(self, *_: object) -> tuple[str, "_References"]:
        types = (f"{name} {'INTEGER' if name.endswith(('line', '_id')) else 'TEXT'}" for name in COLUMNS["references"])
        return f"CREATE TABLE x ({', '.join(types)})", self

    Connect = Create

    def BestIndexObject(self, plan: apsw.IndexInfo) -> bool:
        plan.estimatedCost, plan.estimatedRows = _COST_OF_ALL, 1_000_000
        usable = {
            COLUMNS["references"][plan.get_aConstraint_iColumn(at)]: at
            for at in range(plan.nConstraint)
            if plan.get_aConstraint_usable(at)
            and plan.get_aConstraint_op(at) == apsw.SQLITE_INDEX_CONSTRAINT_EQ
            and plan.get_aConstraint_iColumn(at) >= 0
            and plan.get_aConstraint_collation(at) == "BINARY"
        }
        if column := next((each for each in FILTERS if each in usable), None):
            plan.set_aConstraintUsage_argvIndex(usable[column], 1)
            plan.idxStr, plan.estimatedCost, plan.estimatedRows = column, 100.0 * FILTERS[column], FILTERS[column]
        return True

    def Open(self) -> "_Cursor":
        return _Cursor(self._source)

    def Disconnect(self) -> None:
        pass


class _Cursor:
    def __init__(self, source: ReferenceSource) -> None:
        self._source = source

    def Filter(self, _number: int, column: str | None, values: tuple[Any, ...]) -> None:
        self._rows = iter(self._source(column, values[0] if column else None))
        self.Next()

    def Next(self) -> None:
        self._row: tuple[Value, ...] = next(self._rows, ())

    def Eof(self) -> bool:
        return not self._row

    def Column(self, number: int) -> Value:
        return self._row[number]

    def Close(self) -> None:
        pass
