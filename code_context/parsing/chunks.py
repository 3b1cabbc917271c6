"""Cut a file into runs of lines: by definition in code, by heading in documents, by paragraph elsewhere."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from msgspec import structs
from tree_sitter import Node

from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.parsing.outline import Definition, Outline
from code_context.parsing.trees import last_row
from code_context.records import Chunk, Symbol

CHUNK_LINES = 80
CHUNK_CHARACTERS = 4000
# Closing brackets join the chunk before them, which may take it past CHUNK_LINES, but not past this.
CHUNK_LINES_WITH_CLOSERS = 100

_OWN_CHUNK_VALUE_LINES = 5
_CLOSER = re.compile(r"\s*(?:(?:[\])}>;,]|end\b|#\s*endif\b)\s*)+(?:(?://|/\*|#).*)?$")
# Lines that say too little to be a chunk by themselves.
_DIVIDER = re.compile(
    r"\s*(?:#\s*(?:if|ifn?def|elif|else|(?:end)?region)\b.*|(?:public|protected|private):?|\w+! ?\{)$"
)

# What it costs to start a chunk at a line. A statement's first line costs its depth in the syntax tree.
_AFTER_BLANK, _MID_PARAGRAPH, _AT_CLOSER = 1_000, 2_000, 3_000


class Chunker:
    """Collects a file's chunks from the top down."""

    def __init__(self, lines: list[str], root: Node | None = None) -> None:
        self.lines = lines
        self.root = root
        self.chunks: list[Chunk] = []
        self._ends = [0, *accumulate(map(len, lines))]

    def add(self, start: int, end: int, symbol: int | None = None, title: str = "") -> None:
        """Add these lines as one chunk, or as several if they are too many."""
        lines = self.lines
        while end >= start and not lines[end - 1].strip():
            end -= 1
        while start <= end:
            if not lines[start - 1].strip() or self._joined_as_closer(start, end):
                start += 1
                continue
            last = end if self.fits(start, end) else self._best_cut(start, end) - 1
            following = last + 1
            while not lines[last - 1].strip():
                last -= 1
            self.chunks.append(Chunk(start, last, symbol, title))
            start = following

    def fits(self, start: int, end: int) -> bool:
        return start == end or (end - start < CHUNK_LINES and self._characters(start, end) <= CHUNK_CHARACTERS)

    def _characters(self, start: int, end: int) -> int:
        return self._ends[end] - self._ends[start - 1]

    def _joined_as_closer(self, line: int, end: int) -> bool:
        if not self.chunks or line - self.chunks[-1].start_line >= CHUNK_LINES_WITH_CLOSERS:
            return False
        text = self.lines[line - 1]
        if not _is_closer(text) and not (line == end and self.root and _DIVIDER.match(text)):
            return False
        self.chunks[-1] = structs.replace(self.chunks[-1], end_line=line)
        return True

    def _best_cut(self, start: int, end: int) -> int:
        """The line at which the next chunk should start: the cheapest of those that leave pieces of a fair size."""
        by_characters = bisect_right(self._ends, self._ends[start - 1] + CHUNK_CHARACTERS)
        latest = max(start + 1, min(start + CHUNK_LINES, by_characters, end))
        room = latest - start
        # Aim at equal pieces, so that the last is no scrap.
        pieces = -(-(end - start + 1) // room)
        ideal = start + (end - start + 1) // pieces
        earliest = start + max(1, room // 4)
        best, best_cost = latest, _AT_CLOSER + 1
        for line in sorted(range(earliest, latest + 1), key=lambda line: abs(line - ideal)):
            if (cost := self._cost(line)) < best_cost:
                best, best_cost = line, cost
                if self.root is None and cost == _AFTER_BLANK:
                    break
        return best

    def _cost(self, line: int) -> int:
        text = self.lines[line - 1]
        if not text.strip() or _is_closer(text):
            return _AT_CLOSER
        after_blank = not self.lines[line - 2].strip()
        if depth := self._statement_depths.get(line):
            return 2 * depth - 1 if after_blank else 2 * depth
        return (_AFTER_BLANK if after_blank else _MID_PARAGRAPH) + min(len(text) - len(text.lstrip()), 100)

    @cached_property
    def _statement_depths(self) -> dict[int, int]:
        """The lines that start a child of a node too large for one chunk, each with that node's depth."""
        depths: dict[int, int] = {}
        level = [self.root] if self.root else []
        depth = 0
        while level:
            depth += 1
            larger = []
            for node in level:
                attached_until = node.start_point[0]
                for child in node.named_children:
                    first, last = child.start_point[0], last_row(child)
                    if first > attached_until:
                        depths.setdefault(first + 1, depth)
                    leads_on = "comment" in child.type or child.type in ("decorator", "attribute_item")
                    attached_until = last + 1 if leads_on else last
                    if not self.fits(first + 1, min(last + 1, len(self.lines))):
                        larger.append(child)
            level = larger
        return depths


def _is_closer(line: str) -> bool:
    return len(line) < 200 and _CLOSER.match(line) is not None


def code_chunks(lines: list[str], root: Node, outline: Outline) -> list[Chunk]:
    return symbol_chunks(lines, outline.symbols, outline.definitions, root)


def symbol_chunks(
    lines: list[str], symbols: list[Symbol], definitions: Sequence[Definition] = (), root: Node | None = None
) -> list[Chunk]:
    """Without a tree and its definitions, every callable is taken to have a body."""
    chunker = Chunker(lines, root)
    children: dict[int | None, list[int]] = {}
    for position, symbol in enumerate(symbols):
        children.setdefault(symbol.parent, []).append(position)

    def stands_alone(position: int) -> bool:
        symbol = symbols[position]
        is_short = symbol.end_line == symbol.line
        if definitions and definitions[position].placement == "hoist":
            return False
        has_body = definitions[position].has_body if definitions else symbol.kind in CALLABLE_KINDS
        if has_body and (symbol.kind in CALLABLE_KINDS or (symbol.kind == "property" and not is_short)):
            return True
        is_block = has_body or symbol.kind in TYPE_KINDS or symbol.kind in CALLABLE_KINDS
        is_member = symbol.parent is not None and symbol.kind not in TYPE_KINDS | {"test", "impl"}
        if is_member and chunker.fits(symbols[symbol.parent or 0].start_line, symbols[symbol.parent or 0].end_line):
            return False
        return symbol.end_line - symbol.start_line + 1 >= (2 if is_block else _OWN_CHUNK_VALUE_LINES)

    def add(start: int, end: int, position: int | None) -> None:
        whole = position is not None and symbols[position].kind in CALLABLE_KINDS and chunker.fits(start, end)
        for child in [] if whole else children.get(position, []):
            symbol = symbols[child]
            if start <= symbol.start_line <= symbol.end_line <= end and stands_alone(child):
                chunker.add(start, symbol.start_line - 1, position)
                add(symbol.start_line, symbol.end_line, child)
                start = symbol.end_line + 1
        chunker.add(start, end, position)

    add(1, len(lines), None)
    return chunker.chunks


def text_chunks(lines: list[str], headings: Sequence[tuple[int, str]] = (), root: Node | None = None) -> list[Chunk]:
    """Chunk text without symbols. Each heading is its first line and its title."""
    chunker = Chunker(lines, root)
    for start, end, title in _sections(lines, headings):
        chunker.add(start, end, title=title)
    return chunker.chunks


def _sections(lines: list[str], headings: Sequence[tuple[int, str]]) -> Iterator[tuple[int, int, str]]:
    start, title = 1, ""
    for line, heading in headings:
        # A heading with no text of its own stays with the next one.
        if line - start > 8 or sum(any(map(str.isalnum, text)) for text in lines[start - 1 : line - 1]) > 1:
            yield start, line - 1, title
            start = line
        title = heading
    yield start, len(lines), title
