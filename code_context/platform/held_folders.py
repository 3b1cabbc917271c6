"""Work in a folder that stays the same folder, even if a link is swapped in for it or for one above it."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Self

if sys.platform == "win32":
    from code_context.platform.windows.held_folders import LockedFolder

    HeldFolder = LockedFolder
else:
    _FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW

    class HeldFolder:
        """Known by its descriptor. To hold a link or a file raises ELOOP or ENOTDIR."""

        def __init__(self, descriptor: int) -> None:
            self._descriptor = descriptor

        @classmethod
        @contextlib.contextmanager
        def at(cls, path: Path | str, outer: int | None = None) -> Iterator[Self]:
            descriptor = os.open(path, _FOLDER_FLAGS, dir_fd=outer)
            try:
                yield cls(descriptor)
            finally:
                os.close(descriptor)

        def inner(self, name: str) -> contextlib.AbstractContextManager[Self]:
            return self.at(name, self._descriptor)

        def make_folder(self, name: str) -> None:
            os.mkdir(name, dir_fd=self._descriptor)
            with self.inner(name) as made:
                _give(made._descriptor, os.fstat(self._descriptor))

        def status(self, name: str) -> os.stat_result:
            return os.lstat(name, dir_fd=self._descriptor)

        def open_to_read(self, name: str) -> int:
            return os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=self._descriptor)

        def create(self, name: str, data: bytes, mode: int, *, in_place_of: str) -> None:
            """It is on the disk when this returns, and belongs to whoever has that other file, or else this folder."""
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with os.fdopen(os.open(name, flags, 0o600, dir_fd=self._descriptor), "wb") as file:
                file.write(data)
                file.flush()
                try:
                    _give(file.fileno(), self.status(in_place_of))
                except FileNotFoundError:
                    _give(file.fileno(), os.fstat(self._descriptor))
                os.fchmod(file.fileno(), mode)
                os.fsync(file.fileno())

        def replace(self, source: str, target: str) -> None:
            os.replace(source, target, src_dir_fd=self._descriptor, dst_dir_fd=self._descriptor)

        def delete(self, name: str) -> None:
            os.unlink(name, dir_fd=self._descriptor)

    def _give(descriptor: int, like: os.stat_result) -> None:
        """A daemon that runs as root must not leave files that their owner cannot edit."""
        with contextlib.suppress(OSError):
            os.fchown(descriptor, like.st_uid, like.st_gid)


def check_replaceable(folder: Path, path: Path) -> None:
    """Raise now what would stop `path` from being replaced or deleted. `folder` is the nearest above it that exists."""
    if sys.platform == "win32":
        LockedFolder.check_replaceable(folder, path)
    elif os.statvfs(folder).f_flag & os.ST_RDONLY:
        raise OSError(errno.EROFS, "it is on a read-only mount")
    elif not os.access(folder, os.W_OK | os.X_OK):
        raise OSError(errno.EACCES, "the daemon's user may not write to its folder")
