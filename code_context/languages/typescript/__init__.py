"""TypeScript."""

from dataclasses import replace
from pathlib import Path

from code_context.languages.javascript.manifests import MANIFESTS
from code_context.languages.javascript.outline import JavaScriptOutline
from code_context.languages.javascript.renaming import RENAMING
from code_context.languages.javascript.rules import JavaScriptRules
from code_context.languages.javascript.shapes import SHAPES
from code_context.languages.language import Language
from code_context.languages.typescript.conventions import CONVENTIONS, TSX_CONVENTIONS
from code_context.languages.typescript.repairs import repair, repair_tsx
from code_context.languages.typescript.walker import TypeScriptWalker
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

TYPESCRIPT = Language(
    name="typescript",
    version=4,
    file_names=(".ts", ".mts", ".cts"),
    interpreters=("deno",),
    claims=None,
    manifests=MANIFESTS,
    installs=None,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_typescript", "language_typescript"),
        queries=(_HERE / "definitions.scm", _HERE.parent / "javascript" / "ecmascript.scm"),
        outline=JavaScriptOutline,
        walker=TypeScriptWalker,
        shapes=SHAPES,
        repair=repair,
    ),
    rules=JavaScriptRules,
    packaging=None,
    conventions=CONVENTIONS,
    renaming=RENAMING,
)

# JSX and casts in angle brackets rule each other out, so there are two grammars.
TSX = replace(
    TYPESCRIPT,
    name="tsx",
    conventions=TSX_CONVENTIONS,
    file_names=(".tsx",),
    interpreters=(),
    syntax=replace(TYPESCRIPT.syntax, grammar=Grammar("tree_sitter_typescript", "language_tsx"), repair=repair_tsx),
)
