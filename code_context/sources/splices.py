"""Find the bytes of a file that stand for a place in its decoded text, so that an edit leaves all the others alone."""

import codecs
from itertools import accumulate
from typing import NamedTuple

_WIDE = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # Before UTF-16's, which it starts with.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Splice(NamedTuple):
    start: int
    end: int
    data: bytes


class SavedText:
    """A file's bytes, in the lines that `text.decode` gives. Raises UnicodeError for what its encoding cannot hold."""

    def __init__(self, data: bytes, legacy_encoding: str | None) -> None:
        mark = next((it for it in (*_WIDE, codecs.BOM_UTF8) if data.startswith(it)), b"")
        self.encoding, body = _WIDE.get(mark) or legacy_encoding or "utf-8", data[len(mark) :]
        if mark in _WIDE:
            text = body.decode(self.encoding)
            end = "\n" if "\n" in text else "\r"
            self._lines = [line.encode(self.encoding) for line in text.split(end)]
        else:
            self._lines = body.split(b"\n" if b"\n" in body else b"\r")
        self._end_width = len("\n".encode(self.encoding))
        self._before = list(accumulate(map(len, self._lines), initial=len(mark)))  # Not counting the ends of lines.

    def line(self, number: int) -> str:
        return self._lines[number - 1].decode(self.encoding, "replace").removesuffix("\r")

    def splice(self, number: int, before: str, old: str, new: str) -> Splice:
        """Replace `old`, which follows `before` on a line. Encoding that again might give other bytes."""
        line, wanted = self._lines[number - 1], old.encode(self.encoding)
        at = len(before.encode()) if self.encoding == "utf-8" and "\ufffd" not in before else line.find(wanted)
        while at >= 0 and line[:at].decode(self.encoding, "replace") != before:
            at = line.find(wanted, at + 1)
        if at < 0:
            raise UnicodeError(f"{old} is not where it was read")
        start = self._before[number - 1] + (number - 1) * self._end_width + at
        return Splice(start, start + len(wanted), new.encode(self.encoding))


def spliced(data: bytes, splices: list[Splice]) -> bytes:
    """They are in order, and apart."""
    pieces, copied_to = [], 0
    for start, end, new in splices:
        pieces += [data[copied_to:start], new]
        copied_to = end
    return b"".join([*pieces, data[copied_to:]])
