"""Python."""

from functools import partial
from pathlib import Path

from code_context.languages.language import Language
from code_context.languages.python.conventions import CONVENTIONS
from code_context.languages.python.installs import PythonInstalls
from code_context.languages.python.modules import MANIFESTS, declared_roots
from code_context.languages.python.outline import PythonOutline
from code_context.languages.python.packaging import PythonPackaging
from code_context.languages.python.renaming import RENAMING
from code_context.languages.python.repairs import repair
from code_context.languages.python.rules import PythonRules
from code_context.languages.python.shapes import SHAPES
from code_context.languages.python.walker import PythonWalker
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

PYTHON = Language(
    name="python",
    version=5,
    file_names=(".py", ".pyi", ".pyw"),
    interpreters=("python",),
    claims=None,
    manifests={name: partial(declared_roots, name) for name in MANIFESTS},
    installs=PythonInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_python"),
        queries=(_HERE / "definitions.scm",),
        outline=PythonOutline,
        walker=PythonWalker,
        shapes=SHAPES,
        repair=repair,
    ),
    rules=PythonRules,
    packaging=PythonPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
