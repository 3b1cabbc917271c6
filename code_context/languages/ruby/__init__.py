"""Ruby."""

from pathlib import Path

from code_context.languages.language import Language
from code_context.languages.ruby.conventions import CONVENTIONS
from code_context.languages.ruby.installs import GemInstalls
from code_context.languages.ruby.outline import RubyOutline
from code_context.languages.ruby.packaging import GemPackaging
from code_context.languages.ruby.renaming import RENAMING
from code_context.languages.ruby.repairs import repair
from code_context.languages.ruby.rules import RubyRules
from code_context.languages.ruby.shapes import SHAPES
from code_context.languages.ruby.walker import RubyWalker
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent

RUBY = Language(
    name="ruby",
    version=4,
    file_names=(".rb", ".rake", ".gemspec", ".ru", "gemfile", "rakefile"),
    interpreters=("ruby",),
    claims=None,
    manifests={},
    installs=GemInstalls,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_ruby"),
        queries=(_HERE / "definitions.scm",),
        outline=RubyOutline,
        walker=RubyWalker,
        shapes=SHAPES,
        repair=repair,
    ),
    rules=RubyRules,
    packaging=GemPackaging(),
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
