"""Jupyter notebooks: Python's cells, read in place in the file's JSON."""

from dataclasses import replace

from code_context.languages.notebook.cells import CellRegions
from code_context.languages.python import PYTHON

NOTEBOOK = replace(
    PYTHON,
    name="notebook",
    file_names=(".ipynb",),
    interpreters=(),
    syntax=replace(PYTHON.syntax, regions=CellRegions),
    conventions=replace(PYTHON.conventions, nicknames=("jupyter", "ipynb", "python", "py")),
)
