"""Dart."""

from pathlib import Path

from code_context.languages.dart.conventions import CONVENTIONS
from code_context.languages.dart.installs import PubInstalls
from code_context.languages.dart.outline import DartOutline
from code_context.languages.dart.packages import PUBSPEC
from code_context.languages.dart.packaging import PubPackaging
from code_context.languages.dart.renaming import RENAMING
from code_context.languages.dart.respelling import repair, respell
from code_context.languages.dart.rules import DartRules
from code_context.languages.dart.shapes import SHAPES
from code_context.languages.dart.walker import DartWalker
from code_context.languages.javascript.manifests import read_yaml
from code_context.languages.language import Language
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

DART = Language(
    name="dart",
    version=2,
    file_names=(".dart",),
    interpreters=("dart",),
    claims=None,
    manifests={PUBSPEC: read_yaml},
    installs=PubInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_dart"),
        queries=(_HERE / "definitions.scm",),
        outline=DartOutline,
        walker=DartWalker,
        shapes=SHAPES,
        repair=repair,
        respell=respell,
    ),
    rules=DartRules,
    packaging=PubPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
