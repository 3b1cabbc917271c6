"""No call that really happens is ruled out, or lets its callee be listed as dead."""

import subprocess

import pytest

from code_context.analysis.links import Links
from tests.binding.programs import JAVASCRIPT, PYTHON, RUBY, Program

DIALECTS = [
    pytest.param(PYTHON, id="python"),
    pytest.param(JAVASCRIPT, id="javascript", marks=pytest.mark.external),
    pytest.param(RUBY, id="ruby", marks=pytest.mark.external),
]


def dead_code(engine, project):
    names, cursor = set(), None
    while True:
        page = engine.find_dead_code(project, include_exported=True, limit=200, token_budget=100_000, cursor=cursor)
        names.update(each.qualified_name for each in page.candidates)
        if not (cursor := page.next_cursor):
            return names


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_call_that_happens_is_listed(engine, root, dialect, seed):
    program, path = Program(dialect, seed, functions=30), f"program{dialect.suffix}"
    project = engine.add(root, {path: program.text})
    ran = subprocess.run([*dialect.command, path], cwd=root, capture_output=True, text=True, timeout=60)
    assert not ran.returncode, ran.stderr
    called = {label.replace("_", ".", 1) for label in ran.stdout.split()}

    missed, ruled_out = [], 0
    with engine.call.open(project) as snapshot:
        links = Links(snapshot.index)
        for symbol in snapshot.index.symbols_in(snapshot.index.paths[path].id):
            if symbol.name in program.methods:
                uses, line = links.uses_of(symbol), program.line_of_call(symbol.name)
                ruled_out += len(uses.elsewhere)
                if symbol.qualified_name in called and line not in [each.line for each in uses.found]:
                    missed.append(f"{symbol.qualified_name} at {line}: {program.text.splitlines()[line - 1].strip()}")
    assert not missed
    dead = dead_code(engine, project)
    assert not dead & called
    # Listing everything would pass too, and be of no use.
    assert len(called) > 50
    assert ruled_out > 10
    assert dead
