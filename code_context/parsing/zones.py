"""The parts of a source file that are not code: strings, comments, markup, and what the grammar could not read.

Strings and comments are captured by the query that finds the definitions, since a second pass over the tree would
cost three times as much. Offsets count the bytes of the file's text in UTF-8.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, get_args

import msgspec
from tree_sitter import Language, Node

from code_context.parsing.repairs import Span

# Where they overlap the first counts: a comment is still one in the midst of broken syntax.
Zone = Literal["comment", "string", "template", "unparsed"]
_ZONES: tuple[Zone, ...] = get_args(Zone)

# Grammars agree on these names. They are the innermost nodes, so that what a string interpolates remains code.
_QUOTED = re.compile(
    r"\w*(string|string_literal|heredoc)_(content|fragment) | (verbatim_string_literal|nowdoc_string|system_lib_string)"
    r"| regex_pattern | simple_symbol | jsx_text | (multi_)?line_str_text | raw_str_(end_)?part",
    re.VERBOSE,
)
_MARKUP = "text"
_LISTED_ERRORS = 5


def patterns(grammar: Language) -> str:
    """Query patterns that capture `@quoted` and `@markup`."""
    kinds = {
        grammar.node_kind_for_id(each) or ""
        for each in range(grammar.node_kind_count)
        if grammar.node_kind_is_named(each) and grammar.node_kind_is_visible(each)
    }
    quoted = "".join(f"({kind}) @quoted\n" for kind in sorted(kinds) if _QUOTED.fullmatch(kind))
    return f"{quoted}({_MARKUP}) @markup\n" if _MARKUP in kinds else quoted


def syntax_errors(root: Node) -> list[Node]:
    """The outermost nodes that the grammar passed over or made up, in source order."""
    found: list[Node] = []
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        faulty = [] if node.is_error else [child for child in node.children if child.has_error]
        if faulty:
            waiting += reversed(faulty)
        else:
            found.append(node)
    return found


def error_lines(source: bytes, errors: Iterable[Span]) -> str | None:
    """As replies give them: "3, 10-14"."""
    rows: dict[tuple[int, int], None] = {}
    line, counted_to = 1, 0
    for start, end in sorted(errors):
        line, counted_to = line + source.count(b"\n", counted_to, start), start
        rows[line, line + source.count(b"\n", start, max(start, end - 1))] = None
    shown = [str(first) if first == last else f"{first}-{last}" for first, last in rows]
    if len(shown) > _LISTED_ERRORS:
        return f"{', '.join(shown[:_LISTED_ERRORS])} and {len(shown) - _LISTED_ERRORS} more"
    return ", ".join(shown) or None


def around(spans: Iterable[Span], length: int) -> list[Span]:
    """All of a text that is in none of the spans."""
    edges = [0, *_edges(spans), length]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def pack(spans: Mapping[Zone, Iterable[Span]]) -> bytes:
    return msgspec.msgpack.encode([array("I", _edges(spans[zone])).tobytes() for zone in _ZONES])


def _edges(spans: Iterable[tuple[int, int]]) -> list[int]:
    """Starts and ends in turn, rising, so that an offset is inside if an odd number come before it."""
    edges: list[int] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += (start, end)
    return edges


class Zones:
    """One file's, unpacked."""

    def __init__(self, packed: bytes) -> None:
        parts = msgspec.msgpack.decode(packed, type=list[bytes])
        self._edges = [(zone, memoryview(part).cast("I")) for zone, part in zip(_ZONES, parts, strict=True) if part]

    def at(self, offset: int) -> Zone | None:
        """None in code."""
        for zone, edges in self._edges:
            if bisect_right(edges, offset) % 2:
                return zone
        return None

    def code_in(self, data: bytes, start: int, end: int) -> bytes:
        """A stretch of the file's text, with spaces in place of its strings and comments."""
        code = bytearray(data[start:end])
        for first, last in self._text_spans(start, end):
            code[first - start : last - start] = b" " * (last - first)
        return bytes(code)

    def _text_spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        for zone, edges in self._edges:
            if zone in ("comment", "string"):
                for position in range(bisect_right(edges, start) // 2 * 2, bisect_right(edges, end), 2):
                    yield max(start, edges[position]), min(end, edges[position + 1])
