"""Find the headings of Markdown and reStructuredText, each as its first line and its title."""

import re
import time
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from code_context import limits
from code_context.parsing.trees import Unreadable

TITLE_CHARACTERS = 200

_UNDERLINE = re.compile(r"([=\-~^\"#*+])\1{2,}\s*$")
# The library makes up to five for a block.
_MOST_TOKENS = 5 * limits.MARKDOWN_BLOCKS


def _check_limits(state: StateBlock, _line: int, _end: int, _silent: bool) -> bool:
    """A rule that matches nothing. The library tries it at the start of every block."""
    if len(state.tokens) > _MOST_TOKENS:
        raise Unreadable(f"it has more than {limits.MARKDOWN_BLOCKS} paragraphs and list items")
    if time.thread_time() > state.env["deadline"]:
        raise Unreadable(f"parsing took more than {limits.PARSE_SECONDS} seconds")
    return False


# Blocks are enough to find headings. Reading links' definitions takes quadratic time.
_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])
_MARKDOWN.block.ruler.before("code", "limits", _check_limits)


def markdown_headings(lines: list[str], deadline: float) -> list[tuple[int, str]]:
    """Not those inside quotations or lists, nor several lines over a rule, which are more often a table.

    `deadline` is on the clock of `time.thread_time`.
    """
    skipped = _front_matter(lines)
    # The library would take a lone carriage return for the end of a line.
    tokens = _MARKDOWN.parse("\n".join(lines[skipped:]).replace("\r", " "), {"deadline": deadline})
    return [
        (skipped + opening.map[0] + 1, " ".join(inside.content.split())[:TITLE_CHARACTERS])
        for opening, inside in pairwise(tokens)
        if opening.type == "heading_open" and opening.level == 0 and opening.map
        if inside.content and "\n" not in inside.content
    ]


def _front_matter(lines: list[str]) -> int:
    """How many lines it takes. It is no part of Markdown, where its closing rule would make a heading."""
    ends = (number for number, line in enumerate(lines[1:], 2) if line.rstrip() == "---")
    return next(ends, 0) if lines[0].rstrip() == "---" else 0


def rst_headings(lines: list[str]) -> list[tuple[int, str]]:
    headings = []
    for row, line in enumerate(lines):
        if _UNDERLINE.match(line) and _is_underlined(lines, row) and len(line) >= len(lines[row - 1].rstrip()):
            overlined = row > 1 and lines[row - 2] == line
            headings.append((row - 1 if overlined else row, lines[row - 1].strip()[:TITLE_CHARACTERS]))
    return headings


def _is_underlined(lines: list[str], row: int) -> bool:
    """Whether the line at `row` is a rule under a one-line paragraph."""
    if row == 0 or not _UNDERLINE.match(lines[row]) or not any(map(str.isalnum, lines[row - 1])):
        return False
    return row == 1 or not lines[row - 2].strip() or lines[row - 2] == lines[row]
