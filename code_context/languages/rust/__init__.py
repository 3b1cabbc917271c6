"""Rust."""

from pathlib import Path

from code_context.languages.language import Language
from code_context.languages.rust.conventions import CONVENTIONS
from code_context.languages.rust.installs import CargoInstalls
from code_context.languages.rust.manifests import read_cargo_manifest
from code_context.languages.rust.outline import RustOutline
from code_context.languages.rust.packaging import CargoPackaging
from code_context.languages.rust.renaming import RENAMING
from code_context.languages.rust.repairs import repair
from code_context.languages.rust.rules import RustRules
from code_context.languages.rust.shapes import SHAPES
from code_context.languages.rust.walker import RustWalker
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

RUST = Language(
    name="rust",
    version=3,
    file_names=(".rs",),
    interpreters=(),
    claims=None,
    manifests={"Cargo.toml": read_cargo_manifest},
    installs=CargoInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_rust"),
        queries=(_HERE / "definitions.scm",),
        outline=RustOutline,
        walker=RustWalker,
        shapes=SHAPES,
        repair=repair,
    ),
    rules=RustRules,
    packaging=CargoPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
