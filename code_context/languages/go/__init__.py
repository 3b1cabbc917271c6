"""Go."""

from pathlib import Path

from code_context.languages.go.conventions import CONVENTIONS
from code_context.languages.go.installs import GoInstalls
from code_context.languages.go.manifests import read_go_manifest
from code_context.languages.go.outline import GoOutline
from code_context.languages.go.packaging import GoPackaging
from code_context.languages.go.renaming import RENAMING
from code_context.languages.go.repairs import repair
from code_context.languages.go.rules import GoRules
from code_context.languages.go.shapes import SHAPES
from code_context.languages.go.walker import GoWalker
from code_context.languages.language import Language
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

GO = Language(
    name="go",
    version=3,
    file_names=(".go",),
    interpreters=(),
    claims=None,
    manifests={"go.mod": read_go_manifest, "go.work": read_go_manifest},
    installs=GoInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_go"),
        queries=(_HERE / "definitions.scm",),
        outline=GoOutline,
        walker=GoWalker,
        shapes=SHAPES,
        repair=repair,
    ),
    rules=GoRules,
    packaging=GoPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
