"""Read and replace files under a root by their exact bytes, through no symbolic link.

Each folder is held, from the root down, so a link that is swapped in at any moment is still not followed.
"""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from code_context import limits
from code_context.platform.files import is_link_status
from code_context.platform.held_folders import HeldFolder, check_replaceable

# One name for all, so that the next restore clears what a crash left behind.
DRAFT_NAME = ".code-context-restore.tmp"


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
        status = folder.status(name)
        if not stat.S_ISREG(status.st_mode):
            raise Obstructed("it is a symbolic link" if is_link_status(status) else "it is not a regular file")
        if status.st_size > limits.UNDO_FILE_BYTES:
            raise Obstructed(f"it is over {limits.UNDO_FILE_BYTES >> 20} MB, too large to save first")
        with os.fdopen(folder.open_to_read(name), "rb") as file:
            return Found(file.read(status.st_size), stat.S_IMODE(status.st_mode), _identity(status))
    return None


def check_writable(root: Path, path: str) -> None:
    with _explained():
        check_replaceable(next(each for each in (root / path).parents if each.exists()), root / path)


def write(root: Path, path: str, data: bytes, mode: int, expected: Identity | None) -> None:
    """Readers, and the disk after a crash, have the old file or the new one."""
    with _explained(), _folder_of(root, path, create=True) as (folder, name):
        _discard_draft(folder)
        try:
            folder.create(DRAFT_NAME, data, mode, in_place_of=name)
            _check_unchanged(folder, name, expected)
            folder.replace(DRAFT_NAME, name)
        finally:
            _discard_draft(folder)


def delete(root: Path, path: str, expected: Identity | None) -> None:
    with _explained(), contextlib.suppress(FileNotFoundError), _folder_of(root, path) as (folder, name):
        _check_unchanged(folder, name, expected)
        folder.delete(name)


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
def _folder_of(root: Path, path: str, *, create: bool = False) -> Iterator[tuple[HeldFolder, str]]:
    *names, file_name = path.split("/")
    if not {"", ".."}.isdisjoint((*names, file_name)):
        raise Obstructed("it is outside the project")
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(HeldFolder.at(root))
        for name in names:
            if create:
                with contextlib.suppress(FileExistsError):
                    folder.make_folder(name)
            folder = stack.enter_context(folder.inner(name))
        yield folder, file_name


def _check_unchanged(folder: HeldFolder, name: str, expected: Identity | None) -> None:
    """An edit made since the file was saved would be lost for good."""
    try:
        status = folder.status(name)
    except FileNotFoundError:
        return
    if _identity(status) != expected:
        raise Obstructed("something else wrote it meanwhile")


def _identity(status: os.stat_result) -> Identity:
    return Identity(status.st_ino, status.st_size, status.st_mtime_ns)


def _discard_draft(folder: HeldFolder) -> None:
    with contextlib.suppress(FileNotFoundError):
        folder.delete(DRAFT_NAME)
