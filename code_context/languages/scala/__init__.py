"""Scala 2 and 3."""

from pathlib import Path

from code_context.languages.language import Language
from code_context.languages.scala.conventions import CONVENTIONS
from code_context.languages.scala.outline import ScalaOutline
from code_context.languages.scala.renaming import RENAMING
from code_context.languages.scala.rules import ScalaRules
from code_context.languages.scala.shapes import SHAPES
from code_context.languages.scala.walker import ScalaWalker
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

SCALA = Language(
    name="scala",
    version=2,
    file_names=(".scala", ".sc"),
    interpreters=("scala", "scala-cli", "amm"),
    claims=None,
    manifests={},
    installs=None,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_scala"),
        queries=(_HERE / "definitions.scm",),
        outline=ScalaOutline,
        walker=ScalaWalker,
        shapes=SHAPES,
        repair=None,
    ),
    rules=ScalaRules,
    packaging=None,
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
