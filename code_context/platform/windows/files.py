"""Look at and open files through handles, since Python's own calls lack a change time, and lock what they open."""

import contextlib
import ctypes
import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from ctypes import wintypes
from pathlib import Path

assert sys.platform == "win32"

import msvcrt  # noqa: E402

READ_DATA, READ_ATTRIBUTES, GENERIC_READ = 0x1, 0x80, 0x80000000
SHARE_READ_AND_WRITE, SHARE_ALL = 0x3, 0x7
OPEN_FOLDERS_TOO, OPEN_THE_LINK = 0x02000000, 0x00200000
_OPEN_EXISTING = 3
_BASIC_INFORMATION = 0
_INVALID_HANDLE = wintypes.HANDLE(-1).value
_LONGEST_PATH = 32_768
# In a reparse tag: it stands for another path, as links and junctions do, and OneDrive's placeholders do not.
_NAME_SURROGATE = 0x20000000
# Times count tenths of a microsecond since 1601.
_TICKS_BEFORE_1970 = 116_444_736_000_000_000


class _Times(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ("created", "read", "written", "changed")),
        ("attributes", wintypes.DWORD),
    )


class _Details(ctypes.Structure):
    _fields_ = (
        ("attributes_and_times", wintypes.DWORD * 7),
        *((name, wintypes.DWORD) for name in ("volume", "size_high", "size_low", "links", "index_high", "index_low")),
    )


_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE
_kernel.CreateFileW.argtypes = (
    *(wintypes.LPCWSTR, wintypes.DWORD, wintypes.DWORD, wintypes.LPVOID),
    *(wintypes.DWORD, wintypes.DWORD, wintypes.HANDLE),
)
_kernel.CloseHandle.argtypes = (wintypes.HANDLE,)
_kernel.GetFileInformationByHandle.argtypes = (wintypes.HANDLE, wintypes.LPVOID)
_kernel.GetFileInformationByHandleEx.argtypes = (wintypes.HANDLE, ctypes.c_int, wintypes.LPVOID, wintypes.DWORD)
_kernel.GetFinalPathNameByHandleW.argtypes = (wintypes.HANDLE, wintypes.LPWSTR, wintypes.DWORD, wintypes.DWORD)


def verbatim(path: str | Path) -> str:
    """In this form a path may pass 260 characters, and names such as `aux.c` and `notes.` mean themselves."""
    text = os.path.normpath(path)
    if text.startswith("\\\\?\\"):
        return text
    return f"\\\\?\\UNC{text[1:]}" if text.startswith("\\\\") else f"\\\\?\\{text}"


def is_link(status: os.stat_result) -> bool:
    return bool(status.st_reparse_tag & _NAME_SURROGATE)


def look_at(path: str | Path) -> tuple[int, int, int, int, int]:
    times, details = _Times(), _Details()
    with held(path, READ_ATTRIBUTES, SHARE_ALL, OPEN_FOLDERS_TOO | OPEN_THE_LINK) as handle:
        _check(_kernel.GetFileInformationByHandle(handle, ctypes.byref(details)))
        _check(
            _kernel.GetFileInformationByHandleEx(handle, _BASIC_INFORMATION, ctypes.byref(times), ctypes.sizeof(times))
        )
    # FAT keeps no change time, and leaves a folder's other times alone whatever becomes of its entries.
    cannot_tell = not times.changed and times.attributes & stat.FILE_ATTRIBUTE_DIRECTORY
    return (
        details.size_high << 32 | details.size_low,
        _nanoseconds(times.written),
        time.time_ns() if cannot_tell else _nanoseconds(times.changed),
        details.index_high << 32 | details.index_low,
        details.links,
    )


def open_directly(path: Path) -> int:
    """Others may rename and delete it meanwhile, as editors and git do when they save."""
    handle = _create(path, GENERIC_READ, SHARE_ALL, 0)
    descriptor = msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)
    try:
        # A short name such as `ENV~1`, and a stream such as `.env::$DATA`, are ways round a name as a link is.
        if os.path.normcase(_final_path(handle)) != os.path.normcase(verbatim(path)):
            raise OSError(errno.ELOOP, "it is reached through a link")
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


@contextlib.contextmanager
def held(path: str | Path, access: int, sharing: int, flags: int) -> Iterator[int]:
    handle = _create(path, access, sharing, flags)
    try:
        yield handle
    finally:
        _kernel.CloseHandle(handle)


def _create(path: str | Path, access: int, sharing: int, flags: int) -> int:
    handle: int = _kernel.CreateFileW(verbatim(path), access, sharing, None, _OPEN_EXISTING, flags, None)
    _check(handle != _INVALID_HANDLE)
    return handle


def _final_path(handle: int) -> str:
    buffer = ctypes.create_unicode_buffer(_LONGEST_PATH)
    _check(_kernel.GetFinalPathNameByHandleW(handle, buffer, _LONGEST_PATH, 0))
    return buffer.value


def _nanoseconds(ticks: int) -> int:
    return (ticks - _TICKS_BEFORE_1970) * 100


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
