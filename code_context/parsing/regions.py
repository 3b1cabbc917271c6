"""The parts of a file that are written in another language, such as a component's script.

The guest's grammar is given a copy of the file with all the rest blanked out, so every offset, line and column that
it reports is the file's own.
"""

import re

from code_context.parsing.repairs import Span


class Regions:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._code = bytearray(re.sub(rb"[^\n]+", lambda line: b" " * len(line[0]), source))
        self._kept: list[Span] = []

    def keep(self, start: int, end: int) -> None:
        self._code[start:end] = self._source[start:end]
        self._kept.append((start, end))

    def write(self, offset: int, punctuation: bytes) -> None:
        """Put the guest's punctuation in place of the host's. It must not cover a line break."""
        self._code[offset : offset + len(punctuation)] = punctuation

    def code(self) -> bytes:
        return bytes(self._code)

    def markup(self) -> list[Span]:
        """All that is not kept."""
        spans, start = [], 0
        for first, last in sorted(self._kept):
            spans.append((start, first))
            start = max(start, last)
        return [(first, last) for first, last in (*spans, (start, len(self._source))) if first < last]
