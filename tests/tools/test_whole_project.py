"""get_overview, get_dependencies and find_dead_code."""

import itertools
from types import SimpleNamespace

import pytest

from code_context import limits
from code_context.analysis import dead_code, graph_workers
from code_context.analysis.links import Links
from code_context.errors import NotFound
from tests.support import eventually, write_files

SHOP = """
    #- pyproject.toml
    [project]
    description = "Sells things."
    dependencies = ["Flask>=3", "flask-like"]
    scripts = { shop = "shop.web.cli:run" }
    #- src/shop/db/base.py
    import sqlite3
    class Model:
        "A stored thing."
        def save(self): ...
    #- src/shop/db/query.py
    from shop.db.base import Model
    from shop.web.cli import run
    def first():
        return Model()
    #- src/shop/web/cli.py
    from shop.db.base import Model
    def run():
        Model().save()
    #- src/shop/web/views.py
    import flask.json
    from shop.db.query import first
    def home():
        return first()
    #- src/shop/jobs.py
    from shop.web.views import home
    #- tests/test_db.py
    from shop.db.base import Model
"""


def test_the_overview_reads_the_build_and_ranks_what_others_use(engine, root):
    overview = engine.get_overview(engine.add(root, SHOP))
    assert (overview.description, overview.frameworks) == ("Sells things.", ["Flask"])
    assert [(it.language, it.files) for it in overview.languages] == [("python", 5)]
    assert [it.render() for it in overview.entry_points] == ["src/shop/web/cli.py:2 command shop"]
    assert [(it.qualified_name, it.users) for it in overview.key_symbols] == [("Model", 2), ("first", 1)]
    assert overview.key_symbols[1].betweenness > 0


def test_cmakes_probes_are_no_entry_points(engine, root):
    project = engine.add(root, """
        #- android/app/.cxx/Debug/x86/CMakeFiles/3.22.1/CompilerIdC/CMakeCCompilerId.c
        int main(void) { return 0; }
        #- out/CMakeFiles/3.22.1/CompilerIdCXX/CMakeCXXCompilerId.cpp
        int main() { return 0; }
        #- lib/main.dart
        void main() {}
    """)  # fmt: skip
    assert [it.path for it in engine.get_overview(project).entry_points] == ["lib/main.dart"]


def test_modules_are_clustered_by_their_imports(engine, root):
    files = {
        f"app/{name}_{n}.py": "".join(f"from app import {name}_{other}\n" for other in range(3) if other != n)
        for name in ("billing", "mail")
        for n in range(3)
    }
    groups = engine.get_overview(engine.add(root, files)).modules
    assert [it.name for it in groups] == ["billing_0 + billing_1 + billing_2", "mail_0 + mail_1 + mail_2"]


@pytest.mark.parametrize("manifest", ["{", "[]", '{"bin": 3, "scripts": [], "dependencies": 7}'])
def test_a_broken_manifest_still_names_its_tool(engine, root, manifest):
    overview = engine.get_overview(engine.add(root, {"package.json": manifest}))
    assert (overview.build_tools, overview.key_symbols) == ({"npm package": ["package.json"]}, [])


def test_dependencies_open_the_code_folder_and_show_layers_and_cycles(engine, root):
    found = engine.get_dependencies(engine.add(root, SHOP))
    assert found.path == "src/shop"
    assert {it.name: (it.layer, it.cycle) for it in found.modules} == {
        "db": (0, 0),
        "web": (1, 0),
        "jobs.py": (2, None),
    }
    assert [(it.source, it.imports, it.example) for it in found.edges if it.against_layers] == [
        ("src/shop/db", 1, "src/shop/db/query.py:2")
    ]
    assert [it.target for it in found.cycles[0].loop] == ["src/shop/web", "src/shop/db"]
    assert [it.name for it in found.external] == ["flask"]


def test_a_file_has_imports_both_ways_and_tests_on_request(engine, root):
    project = engine.add(root, SHOP)
    found = engine.get_dependencies(project, "src/shop/db/base.py")
    assert [it.example for it in found.imported_by] == ["src/shop/db/query.py:1", "src/shop/web/cli.py:1"]
    assert (found.imports, found.cycles, found.test_importers) == ([], [], 1)
    found = engine.get_dependencies(project, "src/shop/db/base.py", include_tests=True)
    assert (found.total_imported_by, found.test_importers) == (3, 0)


def test_a_new_cycle_of_files_is_seen_at_once(engine, root):
    project = engine.add(root, {"a.py": "import b\n", "b.py": "import c\n", "c.py": "x = 1\n"})
    assert engine.get_dependencies(project, "b.py").cycles == []
    write_files(root, {"c.py": "import a\n"})
    assert [it.target for it in engine.get_dependencies(project, "b.py").cycles[0].loop] == ["c.py", "a.py", "b.py"]


def test_an_import_in_a_function_or_for_types_closes_no_cycle(engine, root):
    files = {
        "a.py": "import b, c\n",
        "b.py": "def late():\n    if True:\n        import a\n",
        "c.py": "if TYPE_CHECKING:\n    import a\n",
        "x.ts": "import { y } from './y';\nexport type X = 1;\n",
        "y.ts": "import type { X } from './x';\nexport const y = 1;\n",
    }
    found = engine.get_dependencies(engine.add(root, files))
    assert ([it.source for it in found.edges if it.is_deferred], found.cycles) == (["b.py", "c.py", "y.ts"], [])


def test_many_modules_in_one_cycle_stay_within_the_budget(engine, root):
    project = engine.add(root, {f"m{n}.py": f"import m{(n + 1) % 150}\n" for n in range(150)})
    found = engine.get_dependencies(project, token_budget=300)
    assert (len(found.modules), found.total_modules, len(found.cycles[0].modules)) == (40, 150, 150)
    assert len(found.render()) <= 1200
    assert "150 in one" in found.render()
    assert "cut to fit" not in found.render()


APP = """
    #- app.py
    import json
    from flask import Flask
    app = Flask(__name__)
    __all__ = ["exported"]

    def exported(): ...
    def unused(): ...  # Only this comment would name unused.
    def recursive():
        recursive()
    def shared_name(): ...
    def tested(): ...
    def by_string(): ...
    def in_template(): ...
    def main(): ...

    @app.get("/")
    def handler():
        getattr(app, "by_string")
        Visitor().visit("name")
        return Encoder

    class Encoder(json.JSONEncoder):
        def default(self, value): ...

    class Visitor:
        def visit(self, kind):
            getattr(self, f"visit_{kind}")()
        def visit_name(self): ...
        def _forgotten(self): ...

    class Plugin(Visitor): ...

    class Orphan:
        def member(self): ...
    #- other.py
    def shared_name(): ...
    shared_name()
    #- page.html
    {{ in_template }}
    #- test_app.py
    from app import tested
    def helper_nobody_uses(): ...
"""


def dead(answer):
    return [f"{it.path}:{it.qualified_name}" for it in answer.candidates]


def test_dead_code_spares_what_may_be_used_from_outside(engine, root):
    names = ["Visitor._forgotten", "unused", "recursive", "shared_name", "Orphan"]
    assert dead(engine.find_dead_code(engine.add(root, APP))) == [f"app.py:{name}" for name in names]


def test_exports_are_candidates_only_on_request(engine, root):
    project = engine.add(root, {"a.ts": "export function shown() {}\nfunction hidden() {}\n"})
    assert dead(engine.find_dead_code(project)) == ["a.ts:hidden"]
    assert dead(engine.find_dead_code(project, include_exported=True)) == ["a.ts:shown", "a.ts:hidden"]


def test_members_of_an_export_and_linkable_functions_count_as_exported(engine, root):
    files = {
        "a.ts": "export class Api {\n  open() {}\n  private closed() {}\n}\n",
        "a.c": "int linkable(void) { return 0; }\nstatic int local(void) { return 0; }\n",
    }
    assert dead(engine.find_dead_code(engine.add(root, files))) == ["a.c:local", "a.ts:Api.closed"]


def test_pasted_names_and_struct_tags_are_spared(engine, root):
    code = """
        #- a.c
        typedef struct point_s { int x; } point_t;
        static void op_add(void) {}
        static void unused(void) {}
        #define RUN(name) op_##name()
        int run(point_t* p) { RUN(add); }
    """
    assert dead(engine.find_dead_code(engine.add(root, code))) == ["a.c:unused"]


def test_a_new_use_revives_a_candidate_and_path_narrows(engine, root):
    project = engine.add(root, APP)
    assert "app.py:unused" in dead(engine.find_dead_code(project, "app.py"))
    write_files(root, {"user.py": "import app\napp.unused()\n"})
    assert "app.py:unused" not in dead(engine.find_dead_code(project, "app.py"))
    assert dead(engine.find_dead_code(project, "other.py")) == []
    with pytest.raises(NotFound, match="No production code"):
        engine.find_dead_code(project, "nowhere")


def test_running_out_of_time_is_counted_and_the_next_call_goes_on(engine, root, monkeypatch):
    project = engine.add(root, APP)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "ANALYSIS_SECONDS", -1)
        assert engine.find_dead_code(project).unchecked_files == 2
        assert "ask again" in engine.get_overview(project).render()
    assert engine.find_dead_code(project).unchecked_files == 0
    assert engine.get_overview(project).unranked_files == 0


def test_a_manifest_of_another_shape_still_names_its_build_tool(engine, root):
    project = engine.add(root, {"package.json": '{"dependencies": [1]}', "Cargo.toml": "dependencies = [{}]\n"})
    assert set(engine.get_overview(project).build_tools) == {"npm package", "Cargo"}


@pytest.mark.parametrize(
    ("files", "is_deferred"),
    [
        ({"a.py": "try:\n    import b\nfinally: ...\n", "b.py": "x = 1\n"}, False),
        ({"a.py": "if TYPE_CHECKING: ...\nelse:\n    import b\n", "b.py": "x = 1\n"}, False),
        ({"a.py": "def late(): import b\n", "b.py": "x = 1\n"}, True),
        ({"a.ts": "import type {\n  X,\n} from './b';\n", "b.ts": "export type X = 1;\n"}, True),
        ({"a.js": "const b = await import('./b');\n", "b.js": "export const x = 1;\n"}, True),
        ({"a.js": "if (true) {\n  require('./b');\n}\n", "b.js": "exports.x = 1;\n"}, False),
        ({"a.rb": "def late\n  require_relative 'b'\nend\n", "b.rb": "X = 1\n"}, True),
    ],
)
def test_a_files_imports_say_whether_they_run_on_loading(engine, root, files, is_deferred):
    found = engine.get_dependencies(engine.add(root, files), next(iter(files)))
    assert [it.is_deferred for it in found.imports] == [is_deferred]


def test_test_modules_are_left_out_and_libraries_are_crates(engine, root):
    files = """
        #- Cargo.toml
        [package]
        name = "shop"
        [dependencies]
        serde = "1"
        #- src/lib.rs
        mod cart;
        mod tax;
        #- src/cart.rs
        use crate::{tax::{rate}};
        use std::{fmt, pin::Pin};
        use serde::{de::Error};
        pub fn total() {}
        #- src/tax.rs
        pub fn rate() {}
        #[cfg(test)]
        mod tests {
            use crate::cart::total;
            use proptest::prelude::*;
        }
    """
    project = engine.add(root, files)
    found = engine.get_dependencies(project, "src")
    assert [it.target for it in found.edges if it.source != "src/lib.rs"] == ["src/tax.rs"]
    assert [it.name for it in found.external] == ["serde"]
    found = engine.get_dependencies(project, "src", include_tests=True)
    assert [it.name for it in found.external] == ["proptest", "serde"]


def test_files_of_one_package_depend_on_each_other_without_imports(engine, root):
    files = {
        "shop/Cart.java": "package shop;\nclass Cart {\n  int total() { return Tax.rate(); }\n}\n",
        "shop/Tax.java": "package shop;\nclass Tax { static int rate() { return 1; } }\n",
    }
    project = engine.add(root, files)
    assert [(it.example, it.target) for it in engine.get_dependencies(project, "shop").edges] == [
        ("shop/Cart.java:3", "shop/Tax.java")
    ]
    assert [it.path for it in engine.get_dependencies(project, "shop/Tax.java").imported_by] == ["shop/Cart.java"]


def test_an_empty_list_of_dead_code_says_what_it_leaves_out(engine, root):
    files = {
        "api.ts": "export function shown() {}\nfunction inPage() {}\n",
        "page.html": "<a onclick='inPage()'>\n",
        "App.hs": "unused = 1\n",
        "deep.js": "[" * 600 + "]" * 600,
        "huge.js": "x" * (limits.FILE_BYTES + 1),
    }
    project = engine.add(root, files)
    found = engine.find_dead_code(project)
    assert (found.total, found.checked_files, found.exported, found.spared) == (0, 1, 1, 1)
    for words in ("include_exported=true", "1 haskell file", "deep.js (could not be parsed)", "Not searched: huge.js"):
        assert words in found.render()
    assert engine.find_dead_code(project, "App.hs").render().startswith("No file was checked.")


@pytest.mark.parametrize(
    ("files", "unused"),
    [
        (
            {
                "Job.java": "public class Job {\npublic int getDueAt() { return 1; }\npublic void run() {}\n}\n",
                "Main.java": "class Main { static void main() { new Job(); } }\n",
                "job.html": "${job.dueAt}\n",
            },
            ["Job.java:Job.run"],
        ),
        ({"a.js": "class UserCard {}\nclass UserList {}\n", "a.html": "<user-card/>\n"}, ["a.js:UserList"]),
        (
            {
                "site/settings.py": "BACKENDS = ['site.auth.Token']\n_SPARE = 1\n",
                "site/auth.py": "class Base:\n    def get_user(self): ...\nclass Token(Base): ...\n",
                "manage.py": "run('site.settings')\n",
            },
            ["site/settings.py:_SPARE"],
        ),
        (
            {"a.py": "class Given:\n    def to_url(self): ...\nclass Made:\n    def b(self): 1\nf(Given, Made())\n"},
            ["a.py:Made.b"],
        ),
        (
            {"a.php": "<?php class A { function filterDate() {} function b() { camel('filter_' . $k); } } new A;\n"},
            ["a.php:A.b"],
        ),
        ({"a.js": "function a(){} a(); function b(){} later('b'); function c(){ c() }\n"}, ["a.js:c"]),
    ],
)
def test_what_a_mention_or_a_value_may_reach_is_not_dead(engine, root, files, unused):
    assert dead(engine.find_dead_code(engine.add(root, files), include_exported=True)) == unused


def test_the_limit_on_time_holds_inside_a_file(engine, root, monkeypatch):
    project = engine.add(root, {"a.py": "".join(f"def _f{n}(): ...\n" for n in range(25))})
    # Each look at this clock takes a second.
    monkeypatch.setattr(dead_code, "time", SimpleNamespace(thread_time=itertools.count().__next__))
    answers = [engine.find_dead_code(project) for _ in range(3)]
    assert [(it.total, it.unchecked_files) for it in answers] == [(9, 1), (18, 1), (25, 0)]


def test_other_processes_bind_the_same_symbol_graph(new_engine, root, tmp_path, monkeypatch):
    monkeypatch.setattr(graph_workers, "usable_cpus", lambda: 3)
    monkeypatch.setattr(graph_workers, "_LINES_FOR_EACH_WORKER", 1)
    files = {f"m{n}.py": f"from m{n - 1} import f{n - 1}\ndef f{n}(): f{n - 1}()\n" for n in range(1, 9)}
    engine = new_engine()
    with engine.call.open(engine.add(root, files)) as snapshot:
        links, index = Links(snapshot.index), snapshot.index
        with graph_workers.binding_ahead(index, lambda _: True):
            eventually(lambda: all(file_id in links.graph_parts for file_id in index.files))
        ids = [index.symbols_named(f"f{n}")[0].id for n in range(1, 9)]
        assert links.symbol_graph(0) == ({user: {used: 1} for used, user in itertools.pairwise(ids)}, 0)
