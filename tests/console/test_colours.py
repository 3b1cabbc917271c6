"""Syntax colours, as the console is given them."""

import secrets

import pytest

from code_context import limits
from code_context.colouring import coloured
from code_context.tools.colours import colour_lines


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("a.py", 'x = """\nif here\n"""', "string"),
        ("a.tsx", "const x = `\nif here\n`", "string"),
        ("a.rs", "/*\nif here\n*/", "comment"),
        ("a.hs", "{-\nif here\n-}", "comment"),
        ("lib@1.0:a.lua", "x = [[\nif here\n]]", "string"),
    ],
)
def test_a_line_inside_a_string_or_comment(path, text, kind):
    assert coloured(path, text, {2}) == {2: [(kind, "if here")]}


def test_lines_keep_their_numbers_and_their_text():
    lines = coloured("a.py", "\n\nx = 1 # \r😀\n\tdef f(): '", {3, 4, 9})
    assert {at: "".join(text for _, text in pieces) for at, pieces in lines.items()} == {
        3: "x = 1 # \r😀",
        4: "\tdef f(): '",
    }


def test_colours_come_from_the_index_and_end_at_the_deadline(engine, root, monkeypatch):
    secret = "ghp_" + secrets.token_hex(18)
    project = engine.add(root, {"a.py": f'token = "{secret}"', ".env": "A=1", "a.unknown": "text"})
    wanted = [{"project_id": project, "path": it, "lines": [1]} for it in ("gone.py", ".env", "a.unknown", "a.py")]
    *plain, source = colour_lines.run(engine.call, {"files": wanted}).files
    assert plain == [{}, {}, {}]
    assert [kind for kind, _ in source[1]] == ["", "string"]
    assert secret not in str(source)
    monkeypatch.setattr(limits, "COLOURING_SECONDS", 0)
    assert colour_lines.run(engine.call, {"files": wanted}).files == [{}] * 4
