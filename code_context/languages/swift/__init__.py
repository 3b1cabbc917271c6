"""Swift."""

from pathlib import Path

from code_context.languages.language import Language
from code_context.languages.swift.conventions import CONVENTIONS
from code_context.languages.swift.installs import SwiftInstalls
from code_context.languages.swift.manifests import MANIFEST, read_package
from code_context.languages.swift.outline import SwiftOutline
from code_context.languages.swift.packaging import SwiftPackaging
from code_context.languages.swift.renaming import RENAMING
from code_context.languages.swift.repairs import repair, respell
from code_context.languages.swift.rules import SwiftRules
from code_context.languages.swift.shapes import SHAPES
from code_context.languages.swift.walker import SwiftWalker
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

SWIFT = Language(
    name="swift",
    version=4,
    file_names=(".swift",),
    interpreters=("swift",),
    claims=None,
    manifests={MANIFEST: read_package},
    installs=SwiftInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_swift"),
        queries=(_HERE / "definitions.scm",),
        outline=SwiftOutline,
        walker=SwiftWalker,
        shapes=SHAPES,
        repair=repair,
        respell=respell,
    ),
    rules=SwiftRules,
    packaging=SwiftPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
