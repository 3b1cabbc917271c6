"""Rules about the source that the import contracts in pyproject.toml cannot state."""

import ast
import re
import tomllib
from collections import defaultdict
from pathlib import Path

import grimp
import networkx
import pytest

import code_context
from code_context.languages.catalogue import LANGUAGES

PACKAGE = Path(code_context.__file__).parent


@pytest.fixture(scope="module")
def nodes():
    """Every syntax node, after the path of its module."""
    return [
        (path.relative_to(PACKAGE).as_posix(), node)
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
    ]


def test_no_language_is_named_outside_languages_and_frameworks(nodes):
    # Short words, such as "c" and "rb", are also modes for opening files. They count where they are compared.
    names = {name for each in LANGUAGES.values() for name in (each.name, *each.conventions.nicknames)}
    suffixes = [suffix for each in LANGUAGES.values() for suffix in each.file_names]
    is_suffix = re.compile(rf"\*?(?:{'|'.join(map(re.escape, suffixes))})").fullmatch
    compared = {part for _, node in nodes if isinstance(node, ast.Compare) for part in ast.walk(node)}
    found = [
        f"{path}:{node.lineno} {node.value}"
        for path, node in nodes
        if not path.startswith(("languages/", "frameworks/")) and isinstance(node, ast.Constant)
        if isinstance(node.value, str)
        if is_suffix(node.value) or (node.value in names and (len(node.value) > 2 or node in compared))
    ]
    assert found == []


def test_every_language_package_is_under_the_import_rule():
    contracts = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    protected = {module for each in contracts for module in each.get("protected_modules", ())}
    assert protected == {f"code_context.languages.{it.parent.name}" for it in PACKAGE.glob("languages/*/__init__.py")}


def test_no_modules_import_each_other_even_through_a_package():
    """The contract compares siblings, so it misses a circle that runs through an `__init__.py`."""
    imports = grimp.build_graph("code_context", cache_dir=None)
    graph = networkx.DiGraph({it: imports.find_modules_directly_imported_by(it) for it in imports.modules})
    assert [group for group in networkx.strongly_connected_components(graph) if len(group) > 1] == []


def test_a_public_class_name_is_used_once(nodes):
    paths = defaultdict(list)
    for path, node in nodes:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            paths[node.name].append(path)
    assert {name: found for name, found in paths.items() if len(found) > 1} == {}
