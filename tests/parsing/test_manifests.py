"""A manifest that cannot be read is named in the status, until it is mended."""

import pytest

from code_context.languages.manifests import manifest_problem

CONFLICT = '{\n<<<<<<< HEAD\n  "name": "a"\n=======\n  "name": "b"\n>>>>>>> topic\n}\n'


def test_status_names_a_broken_manifest_until_it_is_mended(engine, root):
    project = engine.add(root, {"web/package.json": CONFLICT, "data.json": CONFLICT})
    status = engine.index_project(project)
    assert [note.path for note in status.unparsed] == ["web/package.json"]
    assert "merge-conflict marks at line 2" in status.unparsed[0].reason

    (root / "web/package.json").write_text('{"name": "a"}')
    assert engine.index_project(project).unparsed == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"extends": ', "line 2"), ("[]", "not a JSON object"), ('{"a":' * 100_000, "nested too deeply")],
    ids=["cut short", "a list", "deep"],
)
def test_the_problem_names_its_cause(text, cause):
    assert cause in manifest_problem("tsconfig.app.json", text)


def test_a_manifest_that_is_a_program_is_only_checked_for_its_brackets():
    assert manifest_problem("Package.swift", 'let package = Package(name: name, targets: all.map { f("(") })') is None
    assert "never closed" in manifest_problem("Package.swift", 'let package = Package(name: "a", targets: [')


def test_comments_and_trailing_commas_are_no_problem():
    assert manifest_problem("tsconfig.json", '// Shared.\n{"files": ["a.ts",], /* none */}') is None
