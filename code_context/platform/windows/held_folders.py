"""Windows has no calls relative to a folder. But a folder that is held open cannot be renamed or deleted."""

import contextlib
import errno
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from code_context.platform.windows import access, files

assert sys.platform == "win32"

_ADD_FILE, _DELETE = 0x2, 0x10000
_SHARING_VIOLATION = 32
# A virus scanner or a search indexer holds each new file for a moment.
_PAUSES = (0.01, 0.05, 0.2, 0.5)
_NO_PLAIN_NAME = re.compile(r'[\\:<>"|?*\x00-\x1f]|^\.$')


class LockedFolder:
    """As `HeldFolder` is elsewhere."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @classmethod
    @contextlib.contextmanager
    def at(cls, path: Path) -> Iterator[Self]:
        path = Path(files.verbatim(path))
        with files.held(
            path, files.READ_DATA, files.SHARE_READ_AND_WRITE, files.OPEN_FOLDERS_TOO | files.OPEN_THE_LINK
        ):
            status = path.lstat()
            if files.is_link(status) or not stat.S_ISDIR(status.st_mode):
                raise OSError(errno.ENOTDIR, "it is not a folder")
            yield cls(path)

    @staticmethod
    def check_replaceable(folder: Path, path: Path) -> None:
        def open_to_delete() -> None:
            with files.held(path, _DELETE, files.SHARE_ALL, files.OPEN_THE_LINK):
                pass

        try:
            with files.held(folder, _ADD_FILE, files.SHARE_ALL, files.OPEN_FOLDERS_TOO):
                pass
        except PermissionError:
            raise OSError(errno.EACCES, "the daemon's user may not write to its folder") from None
        try:
            _patiently(open_to_delete)
        except OSError as error:
            if error.winerror == _SHARING_VIOLATION:
                raise OSError(errno.EBUSY, "another program has it open") from None

    def inner(self, name: str) -> contextlib.AbstractContextManager[Self]:
        return self.at(self._entry(name))

    def make_folder(self, name: str) -> None:
        self._entry(name).mkdir()

    def status(self, name: str) -> os.stat_result:
        return self._entry(name).lstat()

    def open_to_read(self, name: str) -> int:
        return files.open_directly(self._entry(name))

    def create(self, name: str, data: bytes, mode: int, *, in_place_of: str) -> None:
        with self._entry(name).open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                access.copy_access(self._entry(in_place_of), self._entry(name))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        self._entry(name).chmod(mode)

    def replace(self, source: str, target: str) -> None:
        with self._writable(target):
            _patiently(lambda: self._entry(source).replace(self._entry(target)))

    def delete(self, name: str) -> None:
        with self._writable(name):
            _patiently(self._entry(name).unlink)

    def _entry(self, name: str) -> Path:
        # A checkpoint may come from another system, where `..\\x` and `C:x` are names like any other.
        if _NO_PLAIN_NAME.search(name):
            raise OSError(errno.EINVAL, "Windows allows no such name")
        return self._path / name

    @contextlib.contextmanager
    def _writable(self, name: str) -> Iterator[None]:
        """A read-only file can be neither replaced nor deleted. It stays read-only if that fails all the same."""
        path = self._entry(name)
        is_read_only = os.path.lexists(path) and not path.lstat().st_mode & stat.S_IWRITE
        if is_read_only:
            path.chmod(stat.S_IWRITE)
        try:
            yield
        except OSError:
            if is_read_only:
                path.chmod(stat.S_IREAD)
            raise


def _patiently(attempt: Callable[[], object]) -> None:
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            attempt()
            return
        time.sleep(pause)
    attempt()
