"""C."""

from pathlib import Path

from code_context.languages.c.conventions import CONVENTIONS
from code_context.languages.c.outline import COutline
from code_context.languages.c.renaming import RENAMING
from code_context.languages.c.repairs import repair
from code_context.languages.c.rules import CRules
from code_context.languages.c.shapes import SHAPES
from code_context.languages.c.walker import CWalker
from code_context.languages.language import Language
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

C = Language(
    name="c",
    version=8,
    file_names=(".c", ".h"),
    interpreters=(),
    claims=None,
    manifests={},
    installs=None,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_c"),
        queries=(_HERE / "definitions.scm",),
        outline=COutline,
        walker=CWalker,
        shapes=SHAPES,
        repair=repair,
    ),
    rules=CRules,
    packaging=None,
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
