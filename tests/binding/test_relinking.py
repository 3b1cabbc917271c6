"""Whatever the history of a project, its links are those of a fresh index of the same files."""

import random
import shutil

import pytest

from code_context.analysis.links import Links
from code_context.binding import outgoing
from tests.binding.markers import listed
from tests.parsing.samples import SAMPLES, damaged
from tests.support import write_files

# For each kind of file, the paths that it may have and the pieces that it is made of.
KINDS = [
    (
        ["pkg/__init__.py", "pkg/a.py", "pkg/b.py", "a.py", "main.py"],
        [
            "from pkg.a import Base as Root, make",
            "from pkg import *",
            "from .b import *",
            "from a import make",
            "class Base:\n    def run(self): ...",
            "class Sub(Root):\n    def run(self):\n        super().run()",
            "def make():\n    return Base()",
            "def use():\n    make().run()",
        ],
    ),
    (
        ["a.ts", "b.ts", "lib/index.ts", "lib.ts"],
        [
            'import { greet } from "./b";',
            'import hello from "#lib";',
            'export * from "./lib";',
            "export function greet() {}",
            "export default function wave() { greet(); }",
            "function main() { greet(); hello(); }",
        ],
    ),
    (["tsconfig.json"], [f'{{"compilerOptions": {{"paths": {{"#lib": ["./{to}"]}}}}}}' for to in ("a", "lib")]),
    (
        ["A.java", "B.java", "x/A.java"],
        [
            "class Base { void run(int a) {} }",
            "class Sub extends Base { void run(String a) {} }",
            "class Use { void go(Sub it) { it.run(1); } }",
        ],
    ),
    (
        ["a.c", "b.c", "a.h"],
        ['#include "a.h"', "int rate(void);", "int rate(void) {}", "static int rate;", "int due(void) { rate(); }"],
    ),
]


def everything(engine, project):
    """All references, imports and edges, spelled without ids."""
    with engine.call.open(project) as snapshot:
        index, links = snapshot.index, Links(snapshot.index)
        path = {file.id: file.path for file in index.files.values()}
        symbols = [each for file_id in path for each in index.symbols_in(file_id)]
        name = {each.id: (path[each.file_id], each.line, each.qualified_name) for each in symbols}
        uses = {name[each.id]: links.uses_of(each) for each in symbols}
        return (
            {
                symbol: [(path[it.file_id], it.line, it.certainty) for it in (*found.found, *found.inherited)]
                for symbol, found in uses.items()
            },
            {path[file_id]: {path[it] for it in to} for file_id, to in links.import_graph().items()},
            {name[source]: {name[it]: to[it] for it in to} for source, to in links.symbol_graph(60)[0].items()},
        )


def change(root, seeded):
    paths, pieces = seeded.choice(KINDS)
    path, other = root / seeded.choice(paths), root / seeded.choice(paths)
    roll = seeded.random()
    if roll < 0.1 and path.exists():
        path.unlink()
    elif roll < 0.2 and path.exists():
        other.parent.mkdir(exist_ok=True)
        path.replace(other)
    else:
        chosen = [each for each in pieces if seeded.random() < 0.5] or pieces[:1]
        write_files(root, {path.relative_to(root): "\n".join(chosen[:1] if path.suffix == ".json" else chosen) + "\n"})


@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_edits_renames_and_deletions_links_as_a_fresh_index_does(engine, root, tmp_path, seed):
    seeded, resolved = random.Random(seed), 0
    for _ in range(40):
        change(root, seeded)
    project = engine.add(root)
    for step in range(15):
        for _ in range(seeded.randint(1, 2)):
            change(root, seeded)
        fresh = engine.add(shutil.copytree(root, tmp_path / str(step) / root.name))
        links = everything(engine, project)
        assert links == everything(engine, fresh), f"step {step}"
        engine.remove_project(fresh)
        resolved += sum(certainty == "resolved" for uses in links[0].values() for _, _, certainty in uses)
    assert resolved > 50


def test_field_case_3_an_import_binds_once_its_target_exists(engine, root):
    project = engine.add(root, {"a.ts": 'import { greet } from "./b";\ngreet();\n', "b.ts": "export const x = 1;\n"})
    assert engine.find_symbol(project, "greet").symbols == []

    write_files(root, {"b.ts": "export function greet() {}\n"})
    assert listed(engine, project, "greet") == {"a.ts:1": "resolved", "a.ts:2": "resolved"}

    write_files(root, {"b.ts": "// Greets.\nexport function greet() {}\n"})
    assert listed(engine, project, "greet") == {"a.ts:1": "resolved", "a.ts:2": "resolved"}


def test_an_edit_relinks_only_the_files_that_depend_on_it(engine, root, monkeypatch):
    users = {f"user{n}.py": f"from {'core' if n < 2 else 'other'} import f\ndef g(): f()\n" for n in range(6)}
    project = engine.add(root, users | {"core.py": "def f(): ...\n", "other.py": "def f(): ...\n"})
    everything(engine, project)
    relinked, edges = [], outgoing.edges
    monkeypatch.setattr(outgoing, "edges", lambda r, it: relinked.append(r.sources.files[it].path) or edges(r, it))

    write_files(root, {"core.py": "\ndef f(): ...\n"})
    graph = everything(engine, project)[2]

    assert sorted(relinked) == ["core.py", "user0.py", "user1.py"]
    assert graph["user0.py", 2, "g"] == {("core.py", 2, "f"): 1}


def test_half_written_code_in_any_language_is_linked_without_a_fault(engine, root):
    seeded = random.Random(0)
    files = {f"copy{n}/{path}": damaged(text, seeded) for n in range(6) for path, text in SAMPLES.items()}
    project = engine.add(root, {path: "\n".join(dict.fromkeys(text.split("\n"))) for path, text in files.items()})
    with engine.call.open(project) as snapshot:
        assert [(it.path, it.problem) for it in snapshot.index.files.values() if it.problem] == []
        links = Links(snapshot.index)
        assert sum(len(links.uses_in_file(each)) for each in snapshot.index.files) > len(files)
    assert any(everything(engine, project)[0].values())
