"""Run a language's walker over a syntax tree."""

import importlib
import sys
from collections.abc import Sequence

from tree_sitter import Node

from code_context import limits
from code_context.syntax.languages import GRAMMARS
from code_context.syntax.macros import ErasedMacro
from code_context.syntax.outline import Outline
from code_context.syntax.trees import load_grammar
from code_context.syntax.walkers.base import Walker

# The walkers recurse, a few calls for each level of syntax.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * limits.SYNTAX_NESTING))


def extract_facts(
    path: str, language: str, root: Node, source: bytes, outline: Outline, erased: Sequence[ErasedMacro]
) -> tuple[bytes, dict[str, bytes]]:
    """The file's packed facts, and its packed uses by name."""
    module, _, name = GRAMMARS[language].walker.partition(".")
    walker_class: type[Walker] = getattr(importlib.import_module(f"{__package__}.walkers.{module}"), name)
    walker = walker_class(path, load_grammar(language), source, outline)
    walker.walk(root)
    walker.salvage(root)
    for macro in erased:
        walker.use_erased(macro)
    return walker.pack()
