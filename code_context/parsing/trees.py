"""Run tree-sitter within the limits on time and nesting."""

import importlib
import time
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from code_context import limits
from code_context.parsing.respelling import TreeEdit

_EXTRA_MODULE = "tree_sitter_language_pack"
INSTALL_EXTRA = 'run `pip install "code-context-mcp[languages]"`, then restart the daemon'
NEEDS_EXTRA = f"its grammar is in the `languages` extra: {INSTALL_EXTRA}"
_READ_BYTES = 65536
TOO_SLOW = f"parsing took more than {limits.PARSE_SECONDS} seconds"
TOO_DEEP = f"the syntax is nested more than {limits.SYNTAX_NESTING} levels deep"
# Far past the limit, since this count takes in the brackets of strings and comments too.
_MOST_OPEN_BRACKETS = 40 * limits.SYNTAX_NESTING
_BRACKET_STEPS = bytes.maketrans(b"([{)]}", b"\x01\x01\x01\xff\xff\xff")
_NO_BRACKETS = bytes(byte for byte in range(256) if byte not in b"([{)]}")


class Unreadable(Exception):
    """The file's syntax is past a limit, or its grammar is missing. The message says which."""


class Grammar(NamedTuple):
    """Where a tree-sitter grammar is installed. It is not loaded until a file needs it."""

    module: str
    loader: str = "language"


def extra_grammar(name: str) -> Grammar:
    """One that only the `languages` extra brings. Without that, its files are text, and replies give the remedy."""
    return Grammar(_EXTRA_MODULE, name)


def has_extra() -> bool:
    return find_spec(_EXTRA_MODULE) is not None


@cache
def load_grammar(grammar: Grammar) -> Language:
    if grammar.module != _EXTRA_MODULE:
        return Language(getattr(importlib.import_module(grammar.module), grammar.loader)())
    if found := load_optional_grammar(grammar.loader):
        return found
    raise Unreadable(NEEDS_EXTRA)


@cache
def load_optional_grammar(name: str) -> Language | None:
    if not has_extra():
        return None
    grammar: Language = importlib.import_module(_EXTRA_MODULE).get_language(name)
    return grammar


def parse_tree(grammar: Language, source: bytes, deadline: float, edits: Iterable[TreeEdit] = ()) -> Node:
    """Parse `source` and apply `edits` to the tree, giving up at `deadline` on the clock of `time.thread_time`.

    That clock counts only our own work, so a busy machine gets the same answers as an idle one.
    """
    _check_brackets(source)
    parser = Parser(grammar)
    # Reading that clock is a system call, and it never runs faster than the cheap one.
    soonest = time.monotonic() + deadline - time.thread_time()
    try:
        # The callback is ignored unless the source comes from a function.
        tree = parser.parse(
            lambda offset, _: source[offset : offset + _READ_BYTES],
            progress_callback=lambda *_: time.monotonic() > soonest and time.thread_time() > deadline,
        )
    except ValueError:
        raise Unreadable(TOO_SLOW) from None
    _check_nesting(tree.root_node)
    for edit in edits:
        tree.edit(*edit)
        if time.monotonic() > soonest and time.thread_time() > deadline:
            raise Unreadable(TOO_SLOW)
    return tree.root_node


def _check_brackets(source: bytes) -> None:
    """Recovering from that many takes tree-sitter minutes and a gigabyte, and it cannot be interrupted."""
    steps = memoryview(source.translate(_BRACKET_STEPS, _NO_BRACKETS)).cast("b")
    if len(steps) > _MOST_OPEN_BRACKETS and max(accumulate(steps)) > _MOST_OPEN_BRACKETS:
        raise Unreadable(TOO_DEEP)


def _check_nesting(root: Node) -> None:
    level = [root]
    for room in range(limits.SYNTAX_NESTING, 0, -1):
        # A node with fewer descendants than there are levels left cannot reach the limit.
        level = [child for node in level for child in node.named_children if child.descendant_count >= room]
        if not level:
            return
    raise Unreadable(TOO_DEEP)


def ancestors(node: Node) -> Iterator[Node]:
    """The nearest first. Each costs a descent from the root, so this is not for every node of a tree."""
    while parent := node.parent:
        yield (node := parent)


def last_row(node: Node) -> int:
    """The last row with any of the node's text. Some nodes take in the line break after them."""
    row, column = node.end_point
    return row - 1 if column == 0 and row > node.start_point[0] else row
