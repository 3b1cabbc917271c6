"""Kotlin."""

from pathlib import Path

from code_context.languages.kotlin.conventions import CONVENTIONS
from code_context.languages.kotlin.outline import KotlinOutline
from code_context.languages.kotlin.renaming import RENAMING
from code_context.languages.kotlin.respelling import respell
from code_context.languages.kotlin.rules import KotlinRules
from code_context.languages.kotlin.shapes import SHAPES
from code_context.languages.kotlin.walker import KotlinWalker
from code_context.languages.language import Language
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

KOTLIN = Language(
    name="kotlin",
    version=5,
    file_names=(".kt", ".kts"),
    interpreters=(),
    claims=None,
    manifests={},
    installs=None,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_kotlin"),
        queries=(_HERE / "definitions.scm",),
        outline=KotlinOutline,
        walker=KotlinWalker,
        shapes=SHAPES,
        repair=None,
        respell=respell,
    ),
    rules=KotlinRules,
    packaging=None,
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
