"""C#."""

from pathlib import Path

from code_context.languages.csharp.conventions import CONVENTIONS
from code_context.languages.csharp.msbuild import MSBUILD_FILES, read_msbuild
from code_context.languages.csharp.outline import CSharpOutline
from code_context.languages.csharp.packaging import NuGetPackaging
from code_context.languages.csharp.renaming import RENAMING
from code_context.languages.csharp.repairs import repair, respell
from code_context.languages.csharp.rules import CSharpRules
from code_context.languages.csharp.shapes import SHAPES
from code_context.languages.csharp.walker import CSharpWalker
from code_context.languages.language import Language
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

CSHARP = Language(
    name="csharp",
    version=4,
    file_names=(".cs", ".csx"),
    interpreters=(),
    claims=None,
    manifests={f"*{ending}": read_msbuild for ending in MSBUILD_FILES},
    installs=None,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_c_sharp"),
        queries=(_HERE / "definitions.scm",),
        outline=CSharpOutline,
        walker=CSharpWalker,
        shapes=SHAPES,
        repair=repair,
        respell=respell,
    ),
    rules=CSharpRules,
    packaging=NuGetPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
