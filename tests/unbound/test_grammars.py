import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from code_context.languages.reading import extractor_version
from code_context.parsing.trees import has_extra
from tests.support import write_files

# Python takes a module that is set to None for one that is not installed.
WITHOUT_EXTRA = "import sys\nsys.modules['tree_sitter_language_pack'] = None\n"
ASK = """
import sys
from pathlib import Path
from tests.support import Engine
engine = Engine(Path(sys.argv[1]))
project = engine.add(Path(sys.argv[2]))
for reply in (engine.find_symbol, engine.find_references):
    print(reply(project, "LineItem").render(), end="\\f")
print(engine.get_outline(project, "a.graphql").render())
engine.close()
"""


def python(program, *arguments, **variables):
    command, checkout = [sys.executable, "-c", program, *arguments], Path(__file__).parents[2]
    return subprocess.check_output(command, cwd=checkout, env=os.environ | variables, encoding="utf-8")


def test_no_grammar_is_loaded_until_a_file_needs_it():
    program = """
import json, sys
import code_context.indexing.extraction, code_context.tools.catalogue
from code_context.languages.reading import parse_file
for path in ("a.txt", "a.sql", "a.lua"):
    parse_file(path, "x")
    print(json.dumps([name for name in sys.modules if name.startswith("tree_sitter_") and "." not in name]))
"""
    assert list(map(json.loads, python(program).splitlines())) == [[], [], ["tree_sitter_lua"]]


@pytest.mark.skipif(not has_extra(), reason="needs the languages extra")
def test_replies_ask_for_a_missing_extra_and_files_are_read_again_once_it_is_there(new_engine, root, tmp_path):
    write_files(root, {"a.graphql": "type LineItem { id: ID }\n"})
    hiding = write_files(tmp_path / "hiding", {"sitecustomize.py": WITHOUT_EXTRA})
    replies = python(ASK, tmp_path / "home", root, PYTHONPATH=str(hiding)).split("\f")
    assert ['pip install "code-context-mcp[languages]"' in each for each in replies] == [True] * 3
    engine = new_engine(tmp_path / "home")
    assert [it.line for it in engine.find_symbol(engine.add(root), "LineItem").symbols] == [1]


def test_what_was_stored_as_text_is_read_again_once_a_language_is_added():
    program = """
from dataclasses import replace
from code_context.languages.catalogue import LANGUAGES
LANGUAGES["fennel"] = replace(LANGUAGES["lua"], name="fennel", file_names=(".fnl",))
from code_context.languages.reading import extractor_version
print(extractor_version("text"), extractor_version("python"))
"""
    text, bound = python(program).split()
    assert text != extractor_version("text") and bound == extractor_version("python")
