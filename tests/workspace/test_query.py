import re
from collections import Counter
from pathlib import Path

import pytest

from code_context import limits
from code_context.errors import InvalidArgument, LimitExceeded
from code_context.store.views import COLUMNS, FILTERS, Views
from code_context.workspace.uses_table import UsesTable
from tests.support import write_files

SHOP = """
    #- billing/tax.py
    def rate(region):
        return 1

    class Bill:
        def save(self):
            return rate("EU")

    #- billing/invoice.py
    from billing.tax import Bill, rate as tax_rate

    class Draft:
        def save(self): ...

    def total(thing):
        Bill().save()
        thing.save()
        return tax_rate("EU") + tax_rate("US")

    #- README.md
    hunter2
"""
FOR_EVER = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)"


@pytest.fixture(scope="module")
def shop(engine, tmp_path_factory):
    shop = engine.add(tmp_path_factory.mktemp("query") / "shop", SHOP)
    engine.index_project(shop)
    return shop


@pytest.fixture
def select(engine, shop):
    """In this process, without references: starting one for each statement would be slow."""
    views = Views(engine.services.projects.find(shop).database.path, lambda *_: ())
    return lambda sql: list(views.select(sql))


def test_a_statement_sees_the_last_write(engine, root):
    shop = engine.add(root, SHOP)
    engine.index_project(shop)
    write_files(root, {"cart.py": "def add(item): ...\n"})
    sql = "SELECT path, count(*) n FROM symbols JOIN files USING (path) WHERE language = 'python' GROUP BY 1"
    table = engine.query_index(shop, sql, limit=2)
    assert table.render().startswith("path | n\nbilling/invoice.py | 3\nbilling/tax.py | 3\nnot shown: 1 more")
    assert engine.query_index(shop, sql, cursor=table.next_cursor).rows == [("cart.py", 1)]


@pytest.mark.parametrize("view", COLUMNS)
def test_each_view_has_its_documented_columns(select, view):
    assert select(f"SELECT * FROM {view} LIMIT 0") == [COLUMNS[view]]


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("-- How many?\nselect count(*) from FILES;; /* done; */", 3),
        ("SELECT 'references; x'", "references; x"),
        ("WITH few AS MATERIALIZED (SELECT name FROM symbols) SELECT count(*) FROM few", 6),
        ("SELECT p.name FROM symbols s JOIN symbols p ON p.id = s.parent_id WHERE s.path LIKE '%tax.py'", "Bill"),
        ("SELECT x'00ff'", "00ff"),
    ],
)
def test_sql_as_people_write_it_runs(select, sql, value):
    assert select(sql)[1:] == [(value,)]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM main.files",
        "WITH x AS (SELECT 1) DELETE FROM main.files",
        "WITH x AS (SELECT 1) INSERT INTO meta SELECT 'a', 1",
        "SELECT 1; DROP TABLE main.files",
        "CREATE TEMP TABLE t (x)",
        "ATTACH '{folder}/other.db' AS other",
        "VACUUM INTO '{folder}/other.db'",
        "PRAGMA query_only = 0",
        "SELECT * FROM pragma_database_list",
        "SELECT count(*) FROM pragma_table_list",
        "SELECT load_extension('{folder}/x')",
        "SELECT text FROM contents",
        "SELECT count(*) FROM rejected",
        "WITH files AS (SELECT text FROM contents) SELECT * FROM files",
        "SELECT * FROM sqlite_master",
        "SELECT * FROM chunk_words",
        'SELECT "nowhere" FROM files',
        "SELECT ?",
        "SELECT 'a\0b",
        "-- nothing",
    ],
)
def test_anything_but_reading_the_views_is_refused(select, tmp_path, sql):
    with pytest.raises(InvalidArgument, match=r"Give one SELECT over files\(path"):
        select(sql.format(folder=tmp_path))
    assert select("SELECT count(*) FROM files")[1:] == [(3,)]
    assert not list(tmp_path.iterdir())


def test_references_join_their_targets_and_their_users(engine, shop):
    sql = """SELECT r.line, r.name, target.qualified_name, user.name FROM references r
             LEFT JOIN symbols target ON target.id = r.symbol_id LEFT JOIN symbols user ON user.id = r.from_id
             WHERE r.path = 'billing/invoice.py' AND r.kind = 'call' ORDER BY 1, 2"""
    assert engine.query_index(shop, sql).rows == [
        (7, "Bill", "Bill", "total"),
        (7, "save", "Bill.save", "total"),
        (8, "save", None, "total"),
        *[(9, "tax_rate", "rate", "total")] * 2,
    ]


def test_a_filter_on_references_gives_what_a_full_scan_does(engine, root):
    shop = engine.add(root, SHOP)
    write_files(root, {"cart.py": "class Cart:\n    def __init__(self):\n        self.items = [self.items, Cart()]\n"})
    with engine.call.open(shop) as snapshot:
        views = Views(snapshot.project.database.path, UsesTable(snapshot.index))
        for column in FILTERS:
            values = [value for (value,) in views.select(f"SELECT DISTINCT {column} FROM references")][1:]
            assert len(values) > 1
            for value in [*(repr(it) for it in values if it is not None), "NULL", "'nowhere'", "12345", "1e99"]:
                # SQLite uses no index for a column behind a plus.
                quick, slow = (f"SELECT * FROM references WHERE {sign}{column} = {value}" for sign in ("", "+"))
                assert Counter(views.select(quick)) == Counter(views.select(slow)), quick
        unused = "SELECT qualified_name FROM symbols WHERE id NOT IN (SELECT symbol_id FROM references) ORDER BY 1"
        assert list(views.select(unused))[1:] == [("Cart.__init__",), ("Draft",), ("Draft.save",), ("total",)]


def test_the_manual_documents_the_views_with_statements_that_run(engine, shop, select):
    manual = (Path(__file__).parents[2] / "docs/workspace.md").read_text()
    for view, columns in COLUMNS.items():
        row = next(line for line in manual.split("\n") if line.startswith(f"| `{view}` |"))
        assert re.findall(r"`(\w+)`", re.sub(r"\(.*\)", "", row)) == [view, *columns]
    longest, used, _ = manual.split("```sql")[1].split("```")[0].split(";")
    assert select(longest)[1] == ("billing/invoice.py", "total", 4)
    assert engine.query_index(shop, used).rows[0] == ("rate", 4)


def test_rows_are_bounded(engine, shop):
    table = engine.query_index(shop, f"{FOR_EVER} SELECT x FROM n")
    assert (len(table.rows), table.omitted, table.truncated) == (50, limits.SQL_ROWS - 50, True)


def test_memory_is_bounded(engine, shop, select, monkeypatch):
    monkeypatch.setattr(limits, "SQL_SECONDS", 120)
    with pytest.raises(LimitExceeded, match="256 MB"):
        engine.query_index(shop, f"{FOR_EVER} SELECT zeroblob(1000000) || x FROM n ORDER BY 1")
    with pytest.raises(LimitExceeded):
        select("SELECT randomblob(1e9)")


def test_time_is_bounded(engine, shop, monkeypatch):
    monkeypatch.setattr(limits, "SQL_SECONDS", 0.3)
    with pytest.raises(LimitExceeded, match=r"within 0\.3 s"):
        engine.query_index(shop, f"{FOR_EVER} SELECT count(*) FROM n")


def test_damage_that_only_a_statement_meets_is_mended(new_engine, root):
    engine = new_engine()
    project = engine.add(root, {"tax.py": "def rate(): ...\n"})
    engine.index_project(project)
    database = engine.services.projects.find(project).database
    with database.read() as connection:
        page = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'symbols'").get
        size = connection.pragma("page_size")
    database.checkpoint()
    database.release()
    with database.path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert engine.query_index(project, "SELECT name, line FROM symbols").rows == [("rate", 1)]
