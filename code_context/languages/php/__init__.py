"""PHP."""

from pathlib import Path

from code_context.languages.language import Language
from code_context.languages.php.conventions import CONVENTIONS
from code_context.languages.php.installs import ComposerInstalls
from code_context.languages.php.outline import PhpOutline
from code_context.languages.php.packaging import ComposerPackaging
from code_context.languages.php.renaming import RENAMING
from code_context.languages.php.respelling import respell
from code_context.languages.php.rules import PhpRules
from code_context.languages.php.shapes import SHAPES
from code_context.languages.php.walker import PhpWalker
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

PHP = Language(
    name="php",
    version=3,
    file_names=(".php", ".phtml"),
    interpreters=("php",),
    claims=None,
    manifests={},
    installs=ComposerInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_php", "language_php"),
        queries=(_HERE / "definitions.scm",),
        outline=PhpOutline,
        walker=PhpWalker,
        shapes=SHAPES,
        repair=None,
        respell=respell,
    ),
    rules=PhpRules,
    packaging=ComposerPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
