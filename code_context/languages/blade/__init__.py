"""Blade, the templates of Laravel."""

from dataclasses import replace

from code_context.languages.blade.regions import BladeRegions
from code_context.languages.php import PHP
from code_context.parsing.trees import Grammar

BLADE = replace(
    PHP,
    name="blade",
    file_names=(),
    interpreters=(),
    claims=lambda path, _text: path.endswith(".blade.php"),
    syntax=replace(PHP.syntax, grammar=Grammar("tree_sitter_php", "language_php_only"), regions=BladeRegions),
    conventions=replace(PHP.conventions, nicknames=()),
)
