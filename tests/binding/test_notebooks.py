import json

import pytest

from code_context import limits
from code_context.languages.reading import parse_file
from tests.binding.markers import listed
from tests.parsing.spans import spans_in

CELLS = [
    ("markdown", "# Report\nCall clean() first."),
    ("code", "%matplotlib inline\n!pip install \\\n  clean\nfrom etl import clean\nfiles = !ls\nclean?"),
    ("code", "%%bash\nclean ( it"),
    (
        "code",
        'def report(rows):\n\t"""Say "é" \\\\"""\n\tif rows:\n\t\t!echo\n\treturn f"{clean(rows)}\\n" \\\n  "\\""',
    ),
    ("code", "%time clean([])\n%timeit -n 3 report([])"),
]


def notebook(cells=CELLS, output="", as_lines=True, language="python", **layout):
    cells = [
        {
            "cell_type": kind,
            "outputs": [{"text": ["clean(printed) }]\n", output], "source": ["clean(1)"]}],
            "source": source.splitlines(keepends=True) if as_lines else source,
        }
        for kind, source in cells
    ]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}, **layout)


def lines_with(text, *parts):
    return {f"a.ipynb:{text[: text.index(part)].count(chr(10)) + 1}": "resolved" for part in parts}


@pytest.mark.parametrize("as_lines", [True, False])
@pytest.mark.parametrize("layout", [{"indent": 1, "ensure_ascii": False}, {"indent": "\t"}, {}])
def test_cells_are_python_on_the_files_own_lines(engine, root, layout, as_lines):
    text = notebook(as_lines=as_lines, **layout)
    parsed = parse_file("a.ipynb", text)
    assert (parsed.problem, parsed.error_lines) == (None, None)
    assert [it.name for it in parsed.symbols] == ["files", "report"]
    spans = list(spans_in("a.ipynb", text))
    assert all(spelt == name for _, spelt, name in spans) and [it[2] for it in spans].count(b"clean") == 3
    project = engine.add(root, {"etl.py": "def clean(rows): ...\n", "a.ipynb": text.replace("\n", "\r\n")})
    assert listed(engine, project, "clean") == lines_with(text, "import clean", "{clean(rows)", "%time clean")


def test_outputs_are_left_out_however_large(engine, root):
    text = notebook(output="plot " * (limits.FILE_BYTES // 20), indent=1)
    assert len(text) > limits.FILE_BYTES
    project = engine.add(root, {"etl.py": "def clean(rows): ...\n", "a.ipynb": text})
    assert listed(engine, project, "clean") == lines_with(text, "import clean", "{clean(rows)", "%time clean")
    assert "a.ipynb" not in engine.search_code(project, "printed plot").render()
    reply, _, unsearched = engine.search_text(project, "printed").render().partition("Not searched: ")
    assert "a.ipynb" not in reply and "the outputs of a.ipynb" in unsearched


def test_another_kernels_cells_are_only_text():
    parsed = parse_file("a.ipynb", notebook([("code", "f <- function(x) x")], language="R", indent=1))
    assert "in R" in parsed.problem and parsed.chunks and not parsed.symbols
