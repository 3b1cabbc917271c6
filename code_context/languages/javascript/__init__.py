"""JavaScript."""

from pathlib import Path

from code_context.languages.javascript.conventions import CONVENTIONS
from code_context.languages.javascript.installs import NodeInstalls
from code_context.languages.javascript.manifests import MANIFESTS
from code_context.languages.javascript.outline import JavaScriptOutline
from code_context.languages.javascript.packaging import NodePackaging
from code_context.languages.javascript.renaming import RENAMING
from code_context.languages.javascript.repairs import repair
from code_context.languages.javascript.rules import JavaScriptRules
from code_context.languages.javascript.shapes import SHAPES
from code_context.languages.javascript.walker import JavaScriptWalker
from code_context.languages.language import Language
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

JAVASCRIPT = Language(
    name="javascript",
    version=3,
    file_names=(".js", ".jsx", ".mjs", ".cjs"),
    interpreters=("node",),
    claims=None,
    manifests=MANIFESTS,
    installs=NodeInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_javascript"),
        queries=(_HERE / "definitions.scm", _HERE / "ecmascript.scm"),
        outline=JavaScriptOutline,
        walker=JavaScriptWalker,
        shapes=SHAPES,
        repair=repair,
    ),
    rules=JavaScriptRules,
    packaging=NodePackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
