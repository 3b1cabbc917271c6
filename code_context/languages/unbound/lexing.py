"""What the lexers share: they find definitions in a copy of the source without its strings and comments."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from code_context.facts.declarations import FILE
from code_context.facts.kinds import Kind
from code_context.languages.unbound.words import Vocabulary, record_words
from code_context.parsing.docs import comment_doc, is_licence
from code_context.parsing.outline import SIGNATURE_CHARACTERS
from code_context.parsing.repairs import Span
from code_context.parsing.respelling import filled
from code_context.parsing.scanning import Scanner

_BRACKET = re.compile(rb"[(\[{}\])]")
_OPENING = {b")": b"(", b"]": b"[", b"}": b"{"}
_LINE_BREAK = re.compile(rb"[ \t]*\n[ \t]*")
_DOC_MARKS = re.compile(r"^[ \t]*(?:--+|<#|\.SYNOPSIS\b)|#>", re.MULTILINE)
_SPACE = re.compile(rb"\s*")


class WordScanner(Scanner):
    def __init__(self, path: str, source: bytes, deadline: float) -> None:
        super().__init__(path, source, deadline)
        self._extents: list[Span] = []
        self._strings: list[Span] = []  # With the code inside them.

    def quote(self, whole: Span, interpolated: re.Pattern[bytes] | None = None) -> None:
        """Note a string. What a group of `interpolated` finds in it remains code, but defines nothing."""
        start, end = whole
        self._strings.append(whole)
        for code in interpolated.finditer(self.source, start, end) if interpolated else ():
            self.zones["string"].append((start, code.start(code.lastindex or 0)))
            start = code.end(code.lastindex or 0)
        self.zones["string"].append((start, end))

    @cached_property
    def code(self) -> bytes:
        """Comments are spaces here, and strings are apostrophes. Note them all first, in source order."""
        code = bytearray(self.source)
        for start, end in self._strings:
            code[start:end] = b"'" * (end - start)
        for start, end in self.zones["comment"]:
            code[start:end] = filled(self.source[start:end], b" ")
        return bytes(code)

    @cached_property
    def _closers(self) -> dict[int, int]:
        ends: dict[int, int] = {}
        waiting: dict[bytes, list[int]] = {each: [] for each in _OPENING.values()}
        for bracket in _BRACKET.finditer(self.code):
            if bracket[0] in waiting:
                waiting[bracket[0]].append(bracket.start())
            elif opened := waiting[_OPENING[bracket[0]]]:
                ends[opened.pop()] = bracket.end()
        return ends

    def past_brackets(self, opening: int) -> int:
        """The offset after the partner of a bracket. One without a partner is reported, and takes in the rest."""
        if opening not in self._closers:
            self.zones["unparsed"].append((opening, opening + 1))
        return self._closers.get(opening, len(self.source))

    def pieces(self, start: int, end: int, separators: re.Pattern[bytes]) -> Iterator[Span]:
        """Cut code at the separators outside brackets, and trim each piece. The pattern finds opening brackets too."""
        offset = start
        while start < end:
            self.check_time()
            found = separators.search(self.code, offset, end)
            if found and found[0] in (b"(", b"[", b"{"):
                offset = min(self.past_brackets(found.start()), end)
                continue
            first, last = self.trimmed(start, found.start() if found else end)
            if first < last:
                yield first, last
            start = offset = found.end() if found else end

    def past_space(self, offset: int) -> int:
        found = _SPACE.match(self.code, offset)
        return found.end() if found else offset

    def trimmed(self, start: int, end: int) -> Span:
        piece = self.code[start:end]
        return end - len(piece.lstrip()), start + len(piece.rstrip())

    def symbol(self, name: Span, kind: Kind, whole: Span, head: Span, parent: int = FILE, owner: str = "") -> int:
        """`head` is its signature. The comments directly above become its doc."""
        start, doc = self._preamble(whole[0])
        signature = self.source[head[0] : min(head[1], head[0] + 4 * SIGNATURE_CHARACTERS)].decode(errors="ignore")
        self._extents.append(whole)
        return self.define(name, kind, (start, whole[1]), signature, doc, parent, owner)

    def _preamble(self, start: int) -> tuple[int, str]:
        comments, first = self.zones["comment"], start
        position = bisect_right(comments, (start, start))
        while position and _LINE_BREAK.fullmatch(self.source, comments[position - 1][1], first):
            position -= 1
            above = comments[position][0]
            if self.source[self._line_starts[self.line_at(above) - 1] : above].strip():
                break
            first = above
        text = self.source[first:start].decode(errors="replace")
        return (start, "") if first == 0 and is_licence(text) else (first, comment_doc(_DOC_MARKS.sub("", text)))

    def record(self, words: Vocabulary) -> None:
        """Call last."""
        record_words(self, words, [*self.zones["string"], *self.zones["comment"]], self._extents)
