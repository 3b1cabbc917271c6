import random

import pytest

from code_context import limits
from code_context.languages.reading import parse_file
from code_context.parsing.chunks import CHUNK_LINES_WITH_CLOSERS
from code_context.parsing.headings import markdown_headings
from tests.parsing.samples import SAMPLES, damaged

PROSE = {
    "guide.md": "# Guide\n\nFirst words.\n\n## Install\n\n```sh\n# not a heading\nmake\n```\n\nLast words.\n",
    "guide.rst": "Guide\n=====\n\nFirst words.\n\nInstall\n-------\n\nLast words.\n",
    "notes.txt": "One paragraph,\non two lines.\n\nAnother.\n",
}


@pytest.mark.parametrize("path", [*SAMPLES, *PROSE])
def test_every_line_with_text_is_in_exactly_one_chunk_however_damaged_the_file(path):
    seeded = random.Random(path)
    for _ in range(40):
        text = damaged((SAMPLES | PROSE)[path], seeded)
        parsed, lines = parse_file(path, text), text.split("\n")
        covered = [line for chunk in parsed.chunks for line in range(chunk.start_line, chunk.end_line + 1)]
        assert covered == sorted(set(covered)), text
        assert {number for number, line in enumerate(lines, 1) if line.strip()} <= set(covered), text
        for chunk in parsed.chunks:
            assert lines[chunk.start_line - 1].strip() and lines[chunk.end_line - 1].strip(), text
            assert chunk.end_line - chunk.start_line < CHUNK_LINES_WITH_CLOSERS, text


def test_a_long_function_is_cut_between_statements():
    statements = "".join(f"    total = add(\n        total,\n        {number},\n    )\n" for number in range(60))
    text = f"def long():\n{statements}"
    chunks, lines = parse_file("a.py", text).chunks, text.split("\n")
    assert len(chunks) > 2
    assert {(it.symbol, lines[it.start_line - 1]) for it in chunks[1:]} == {(0, "    total = add(")}


def test_a_documents_chunks_carry_their_headings():
    chunks = parse_file("guide.md", PROSE["guide.md"].replace("words.", "words.\n" * 50)).chunks
    assert ["Install" in it.title for it in chunks] == [False, True]


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("---\ntitle: x\n---\n# One #\n\nTwo\n---\n", [(4, "One"), (6, "Two")]),
        ("# C#\n<!--\n# hidden\n-->\n\n    # code\n\n> # quoted\n", [(1, "C#")]),
        ("````\n```\n# inside\n````\n## After\n", [(5, "After")]),
        ("1. Run:\n\n   ```\n   # comment\n   ```\n\na\rb\n\n# Next\n", [(9, "Next")]),
        ("---\n\n# After a rule\n", [(3, "After a rule")]),
    ],
)
def test_markdown_headings_are_those_of_commonmark(text, headings):
    assert markdown_headings(text.split("\n"), float("inf")) == headings


def test_a_document_past_a_limit_is_still_chunked_and_says_why(monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", -1)
    parsed = parse_file("guide.md", PROSE["guide.md"])
    assert parsed.chunks
    assert "parsing took more than" in parsed.problem
