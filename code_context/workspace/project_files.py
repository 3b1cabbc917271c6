"""Read and replace files under a root by their exact bytes, through no symbolic link.

Each folder is opened from the one above it, so a link that is swapped in at any moment is still not followed.
"""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from code_context import limits

# One name for all, so that the next restore clears what a crash left behind.
DRAFT_NAME = ".code-context-restore.tmp"
_FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Identity(NamedTuple):
    inode: int
    size: int
    written_at: int  # In nanoseconds.


class Obstructed(Exception):
    """The path cannot be used; the message says why."""


class Found(NamedTuple):
    data: bytes
    mode: int
    identity: Identity


def read(root: Path, path: str) -> Found | None:
    """None if there is no such file."""
    with _explained(), contextlib.suppress(FileNotFoundError), _folder_of(root, path) as (folder, name):
        status = os.lstat(name, dir_fd=folder)
        if not stat.S_ISREG(status.st_mode):
            raise Obstructed("it is a symbolic link" if stat.S_ISLNK(status.st_mode) else "it is not a regular file")
        if status.st_size > limits.UNDO_FILE_BYTES:
            raise Obstructed(f"it is over {limits.UNDO_FILE_BYTES >> 20} MB, too large to save first")
        with os.fdopen(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
            return Found(file.read(status.st_size), stat.S_IMODE(status.st_mode), _identity(status))
    return None


def check_writable(root: Path, path: str) -> None:
    with _explained():
        folder = next(each for each in (root / path).parents if each.exists())
        if os.statvfs(folder).f_flag & os.ST_RDONLY:
            raise Obstructed("it is on a read-only mount")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise Obstructed("the daemon's user may not write to its folder")


def write(root: Path, path: str, data: bytes, mode: int, expected: Identity | None) -> None:
    """Readers, and the disk after a crash, have the old file or the new one."""
    with _explained(), _folder_of(root, path, create=True) as (folder, name):
        _discard_draft(folder)
        try:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with os.fdopen(os.open(DRAFT_NAME, flags, 0o600, dir_fd=folder), "wb") as draft:
                draft.write(data)
                draft.flush()
                _give(draft.fileno(), _unchanged(folder, name, expected) or os.fstat(folder))
                os.fchmod(draft.fileno(), mode)
                os.fsync(draft.fileno())
            os.replace(DRAFT_NAME, name, src_dir_fd=folder, dst_dir_fd=folder)
        finally:
            _discard_draft(folder)


def delete(root: Path, path: str, expected: Identity | None) -> None:
    with _explained(), contextlib.suppress(FileNotFoundError), _folder_of(root, path) as (folder, name):
        _unchanged(folder, name, expected)
        os.unlink(name, dir_fd=folder)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_detour = error.errno in (errno.ELOOP, errno.ENOTDIR)
        raise Obstructed(
            "a folder above it is now a symbolic link or a file" if is_detour else error.strerror
        ) from None


@contextlib.contextmanager
def _folder_of(root: Path, path: str, *, create: bool = False) -> Iterator[tuple[int, str]]:
    *names, file_name = path.split("/")
    if not {"", ".."}.isdisjoint((*names, file_name)):
        raise Obstructed("it is outside the project")
    with contextlib.ExitStack() as stack:
        folder = os.open(root, _FOLDER_FLAGS)
        stack.callback(os.close, folder)
        for name in names:
            outer, is_new = folder, create and _make_folder(folder, name)
            folder = os.open(name, _FOLDER_FLAGS, dir_fd=outer)
            stack.callback(os.close, folder)
            if is_new:
                _give(folder, os.fstat(outer))
        yield folder, file_name


def _make_folder(outer: int, name: str) -> bool:
    with contextlib.suppress(FileExistsError):
        os.mkdir(name, dir_fd=outer)
        return True
    return False


def _give(descriptor: int, like: os.stat_result) -> None:
    """A daemon that runs as root must not leave files that their owner cannot edit."""
    with contextlib.suppress(OSError):
        os.fchown(descriptor, like.st_uid, like.st_gid)


def _unchanged(folder: int, name: str, expected: Identity | None) -> os.stat_result | None:
    """An edit made since the file was saved would be lost for good."""
    try:
        status = os.lstat(name, dir_fd=folder)
    except FileNotFoundError:
        return None
    if _identity(status) != expected:
        raise Obstructed("something else wrote it meanwhile")
    return status


def _identity(status: os.stat_result) -> Identity:
    return Identity(status.st_ino, status.st_size, status.st_mtime_ns)


def _discard_draft(folder: int) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(DRAFT_NAME, dir_fd=folder)
