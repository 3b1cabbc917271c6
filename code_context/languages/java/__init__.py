"""Java."""

from pathlib import Path

from code_context.languages.java.conventions import CONVENTIONS
from code_context.languages.java.installs import JarInstalls
from code_context.languages.java.packaging import JvmPackaging
from code_context.languages.java.renaming import RENAMING
from code_context.languages.java.respelling import respell
from code_context.languages.java.rules import JavaRules
from code_context.languages.java.shapes import SHAPES
from code_context.languages.java.walker import JavaWalker
from code_context.languages.language import Language
from code_context.parsing.outline import OutlineReader
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

JAVA = Language(
    name="java",
    version=2,
    file_names=(".java",),
    interpreters=(),
    claims=None,
    manifests={},
    installs=JarInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_java"),
        queries=(_HERE / "definitions.scm",),
        outline=OutlineReader,
        walker=JavaWalker,
        shapes=SHAPES,
        repair=None,
        respell=respell,
    ),
    rules=JavaRules,
    packaging=JvmPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
