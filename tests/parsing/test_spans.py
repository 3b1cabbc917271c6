import sysconfig
from pathlib import Path

import pytest

import code_context
from code_context.facts.dump import dump
from code_context.facts.packed import decode_uses
from code_context.languages.reading import parse_file
from tests.parsing.spans import check_tree

# Real source that every machine with this project has.
TREES = {
    "python": Path(sysconfig.get_path("stdlib"), "asyncio"),
    "javascript": Path(code_context.__file__).parent / "server" / "static",
    "c": Path(sysconfig.get_path("include")),
}


@pytest.mark.parametrize("language", TREES)
def test_every_span_in_real_source_spells_its_name(language):
    checked, wrong = check_tree(TREES[language], most_files=40)
    assert checked[language] > 1000
    assert not wrong


def test_a_use_knows_when_another_word_stands_for_its_name():
    parsed = parse_file("a.php", "<?php\nuse Shop\\Order as Sale;\n$é = new Sale();\n")
    uses = [(use.line, use.column, use.length, use.is_alias) for use in decode_uses(parsed.uses["Order"])]
    assert uses == [(2, 9, 5, False), (3, 10, 4, True)]


def test_facts_have_a_readable_dump():
    parsed = parse_file("shop.py", "from models import User\n\ndef enrol():\n    user = User()\n    user.save()\n")
    assert dump(parsed.facts, parsed.uses).split("\n") == [
        "declarations",
        "  #0 function enrol",
        "  #1 import User = Imported('models', 'written').User",
        "uses",
        "  1:19 import User: Imported('models', 'written').User",
        "  4:11 call User: CallOf(User, 0 arguments)",
        "  5:9 call save: CallOf(Held(CallOf(User, 0 arguments)).save, 0 arguments)",
    ]
