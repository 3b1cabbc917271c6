"""When a file or folder came into being. A rename keeps that moment, and no copy or newcomer has it."""

import ctypes
import os
import struct
import sys
from pathlib import Path

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
# Of `struct statx`: which fields were filled in, and the seconds and nanoseconds of the birth.
_STATX = struct.Struct("=I76xqI164x")
_statx = getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None
# Wine gives the time of the last write in its place.
_IS_WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


def birth_of(path: Path) -> int | None:
    """In nanoseconds since 1970. None if nothing is there, or its file system does not keep the moment."""
    if _statx:
        answer = ctypes.create_string_buffer(_STATX.size)
        if _statx(_AT_FDCWD, bytes(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer):
            return None
        filled, seconds, nanoseconds = _STATX.unpack(answer.raw)
        return seconds * 10**9 + nanoseconds if filled & _STATX_BTIME and seconds else None
    try:
        if sys.platform == "win32":
            status = os.lstat(path)
            # Before Python 3.12 it goes by the other name.
            return None if _IS_WINE else getattr(status, "st_birthtime_ns", None) or status.st_ctime_ns
        return int(getattr(os.lstat(path), "st_birthtime", 0) * 10**9) or None
    except OSError:
        return None


def mark_of(path: Path) -> str:
    """The same for as long as this very folder exists, or "" if nothing is there.

    Device numbers change between mounts, so they are left out. Inode numbers are handed out again at once, so without a
    birth one counts only at its own path.
    """
    try:
        return f"{os.lstat(path).st_ino}@{birth_of(path) or path}"
    except OSError:
        return ""
