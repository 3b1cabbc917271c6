"""Read one file of a project, and turn its bytes into the text that everything else sees."""

import codecs
import contextlib
import errno
import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

from code_context import limits
from code_context.platform.files import look_at, open_directly
from code_context.sources import reasons

UNSETTLED = 0
# File systems round their clocks, FAT's to two seconds, so a second write this soon can leave the times unchanged.
_SETTLING_NANOSECONDS = 2_000_000_000
# What editors save source in. Given every encoding to choose from, one accented word is often taken for a rare one.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *("cp1252", "cp1251", "cp949", "cp932", "gb18030", "big5hkscs", "euc_jis_2004"),
)
_UNICODE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# All but NUL, the kinds of white space, and the escape that starts a colour.
_CONTROL_BYTES = bytes([*range(1, 9), *range(14, 27), *range(28, 32)])


class Skipped(Exception):
    """The file is not for the index; the message is the reason."""


class Decoded(NamedTuple):
    text: str
    legacy_encoding: str | None  # None for ASCII and Unicode. Any other is a guess, which replies name.


def decode(data: bytes) -> str:
    return decode_named(data).text


def decode_named(data: bytes) -> Decoded:
    """Line ends become "\\n". A lone "\\r" ends a line only where the file has no other kind, as git counts them."""
    text, encoding = _characters(data)
    if "\r" in text:
        text = text.replace("\r\n" if "\n" in text else "\r", "\n")
    return Decoded(text, None if encoding.lower().startswith(("ascii", "utf")) else encoding)


def _characters(data: bytes) -> tuple[str, str]:
    """Nearly every file is UTF-8, and asking the detector about each would take a tenth of a first index."""
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in data:  # UTF-16 and UTF-32 can pass for UTF-8 otherwise.
            return data.decode("utf-8-sig"), "utf-8"
    import chardet

    encoding = chardet.detect(data, max_bytes=limits.FILE_BYTES, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    return data.decode(encoding, "replace"), encoding


def is_binary(data: bytes) -> bool:
    """Source can have a NUL in a string. Binary formats have runs or crowds of them, or other control bytes too."""
    if b"\0" not in data or data.startswith(_UNICODE_MARKS):
        return False
    controls = len(data) - len(data.translate(None, _CONTROL_BYTES))
    return b"\0\0\0\0" in data or data.count(0) > len(data) / 8 or controls > len(data) / 25


def stamp_of(path: str | Path) -> int | None:
    """A number that changes whenever the file does, UNSETTLED if it is too recent for that, or None if it is gone."""
    try:
        size, written, changed, inode, _ = look_at(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return UNSETTLED
    now = time.time_ns()
    if min(abs(now - changed), abs(now - written)) < _SETTLING_NANOSECONDS:
        return UNSETTLED
    return hash((size, written, changed, inode))


def unchanged(stamp: int | None, path: str | Path) -> bool:
    """A file that looks as it did when it had settled has settled still, so the clock plays no part."""
    try:
        return bool(stamp) and stamp == hash(look_at(path)[:4])
    except OSError:
        return False


def read_bytes(path: Path, most_bytes: int = limits.FILE_BYTES, *, head: int = 0) -> bytes:
    """Read a regular file within the size limit, reached through no link. `path` is under a resolved root.

    With `head`, read only that many bytes, of a file of any size.
    """
    try:
        with os.fdopen(open_directly(path), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise Skipped(reasons.SPECIAL)
            if head:
                return file.read(head)
            if status.st_size > most_bytes:
                raise Skipped(reasons.TOO_LARGE)
            return file.read(status.st_size)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise Skipped(reasons.LINK) from None
        raise Skipped(reasons.unreadable(error)) from error


def read_if_present(path: Path) -> bytes:
    """For files of rules, where a missing one means the same as an empty one."""
    try:
        return read_bytes(path)
    except Skipped:
        return b""
