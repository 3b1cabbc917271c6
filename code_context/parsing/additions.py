"""What a framework adds to the reading of its language: definitions and uses that the syntax alone does not show."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tree_sitter import Node

from code_context.parsing.outline import Definition
from code_context.parsing.walker import Walker


@dataclass(frozen=True, slots=True, kw_only=True)
class Addition:
    # Runs after the walk of every file, so it starts from `walker.uses`, and leaves at once if nothing is there.
    annotate: Callable[[Walker, Node], None]
    define: Callable[[Node, bytes], Iterable[Definition]] | None = (
        None  # Finds further symbols in a tree and its source.
    )
    # Calls of these names record their arguments in full, with their strings, even where the walker spares that.
    telling_calls: frozenset[bytes] = frozenset()
    evidence: tuple[bytes, ...] = (b"",)  # That costs, so it is done only in a file that holds one of these.
