"""Write changes as a patch for `git apply`, which shows nothing that the index does not.

Context stops at a masked line and at one that is not UTF-8. Where a change cannot be written without such a line, its
file gets a binary delta, which holds only offsets and the new bytes.
"""

import base64
import hashlib
import operator
import zlib
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from code_context.sources.splices import Splice

_CONTEXT = 3
_LONGEST_COPY = 0xFFFF
_LONGEST_INSERT = 0x7F
_BYTES_PER_ROW = 52


class Rewrite(NamedTuple):
    path: str
    new_path: str
    before: bytes
    after: bytes
    mode: int
    splices: list[Splice]
    indexed: list[bytes]  # Its lines as the index has them.


def patch_of(rewrite: Rewrite, prefix: str) -> str:
    """`prefix` leads from the top of the work tree to the project.

    git reads the paths of a plain diff from the current folder, and those under a header of its own from the top.
    """
    hunks = _hunks(rewrite)
    if hunks is not None and rewrite.path == rewrite.new_path:
        return _file_lines(rewrite.path, rewrite.path) + hunks
    old, new = prefix + rewrite.path, prefix + rewrite.new_path
    header = f"diff --git {_quoted('a/' + old)} {_quoted('b/' + new)}\n"
    if old != new:
        header += f"rename from {_quoted(old)}\nrename to {_quoted(new)}\n"
    if rewrite.before == rewrite.after:
        return header
    return header + (_binary(rewrite) if hunks is None else _file_lines(old, new) + hunks)


def _file_lines(old: str, new: str) -> str:
    ending = "\t\n" if " " in old else "\n"
    return f"--- {_quoted('a/' + old)}{ending}+++ {_quoted('b/' + new)}{ending}"


def _quoted(path: str) -> str:
    if path.isprintable() and '"' not in path and "\\" not in path:
        return path
    escaped = (chr(it) if 32 <= it < 127 and it not in b'"\\' else f"\\{it:03o}" for it in path.encode())
    return f'"{"".join(escaped)}"'


def _hunks(rewrite: Rewrite) -> str | None:
    before, after = rewrite.before.split(b"\n"), rewrite.after.split(b"\n")
    if len(before) != len(rewrite.indexed) or len(after) != len(before):
        return None
    count = len(before) if before[-1] else len(before) - 1

    def can_show(row: int) -> bool:
        line = before[row].removesuffix(b"\r")
        return 0 <= row < count and (line if row else line.removeprefix(b"\xef\xbb\xbf")) == rewrite.indexed[row]

    def reach(row: int, step: int) -> int:
        for _ in range(_CONTEXT):
            if not (0 <= row + step < count and can_show(row + step)):
                break
            row += step
        return row

    spans: list[list[int]] = []
    for row in compress(range(len(before)), map(operator.ne, before, after)):
        first, last = reach(row, -1), reach(row, 1)
        # git takes a hunk with no context below it for the end of the file.
        if not can_show(row) or not _is_utf8(after[row]) or last == row < count - 1:
            return None
        if spans and first <= spans[-1][1] + 1:
            spans[-1][1] = last
        else:
            spans.append([first, last])
    return "".join(line for first, last in spans for line in _hunk(before, after, first, last))


def _is_utf8(line: bytes) -> bool:
    return line.decode(errors="replace").encode() == line


def _hunk(before: list[bytes], after: list[bytes], first: int, last: int) -> Iterator[str]:
    def shown(sign: str, lines: list[bytes], row: int) -> str:
        ending = "\n\\ No newline at end of file\n" if row == len(lines) - 1 else "\n"
        return sign + lines[row].decode() + ending

    extent = f"{first + 1},{last - first + 1}"
    yield f"@@ -{extent} +{extent} @@\n"
    added: list[str] = []
    for row in range(first, last + 1):
        if before[row] == after[row]:
            yield from (*added, shown(" ", before, row))
            added = []
        else:
            yield shown("-", before, row)
            added.append(shown("+", after, row))
    yield from added


def _binary(rewrite: Rewrite) -> str:
    delta, copied_to = bytearray(_size(len(rewrite.before)) + _size(len(rewrite.after))), 0
    for start, end, data in (*rewrite.splices, Splice(len(rewrite.before), 0, b"")):
        for at in range(copied_to, start, _LONGEST_COPY):
            delta += b"\xbf" + at.to_bytes(4, "little") + min(start - at, _LONGEST_COPY).to_bytes(2, "little")
        for at in range(0, len(data), _LONGEST_INSERT):
            delta += bytes([len(part := data[at : at + _LONGEST_INSERT])]) + part
        copied_to = end
    packed = zlib.compress(delta)
    rows = (packed[at : at + _BYTES_PER_ROW] for at in range(0, len(packed), _BYTES_PER_ROW))
    body = "".join(f"{_length_letter(len(row))}{base64.b85encode(row, pad=True).decode()}\n" for row in rows)
    return f"index {_blob(rewrite.before)}..{_blob(rewrite.after)}\nGIT binary patch\ndelta {len(delta)}\n{body}\n"


def _size(number: int) -> bytes:
    """Seven bits at a time, the lowest first."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _size(number >> 7)


def _length_letter(length: int) -> str:
    return chr(ord("A") + length - 1) if length <= 26 else chr(ord("a") + length - 27)


def _blob(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
