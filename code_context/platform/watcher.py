"""Learn what changed in a tree by draining inotify at the moment of asking.

The kernel queues an event before the write returns, so an empty queue proves that nothing changed. No thread reads
it in between: an idle project costs no CPU, and an overflow only means that the next answer sweeps.
"""

import contextlib
import errno
import sys
import threading
from pathlib import Path
from typing import NamedTuple, Self

from code_context.platform.linux_mounts import Mounts

if sys.platform == "linux":
    from inotify_simple import INotify, flags

# On any other file system, someone else's kernel can write: network folders, FUSE, Docker Desktop's mounts.
_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"})
_MAY_NOT_REPORT = "this file system may not report changes"
MOST_WATCHES = 50_000
WATCH_LIMIT_FILE = Path("/proc/sys/fs/inotify/max_user_watches")


class Event(NamedTuple):
    folder: str
    name: str
    is_folder: bool
    only_written: bool

    @classmethod
    def of_write(cls, path: str) -> Self:
        folder, _, name = path.rpartition("/")
        return cls(folder, name, is_folder=False, only_written=True)

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name


class CannotWatch(Exception):
    """Events cannot be relied on for this tree."""


class WatchBudget:
    """The daemon's share of the user's inotify limits, which editors and build tools need too."""

    def __init__(self, watches: int | None = None) -> None:
        self._lock = threading.Lock()
        self._left = watches if watches is not None else min(MOST_WATCHES, _system_watch_limit() // 2)

    def take(self) -> None:
        with self._lock:
            if self._left <= 0:
                raise CannotWatch("the daemon's share of inotify watches is used up")
            self._left -= 1

    def give_back(self, count: int) -> None:
        with self._lock:
            self._left += count


class Watcher:
    def __init__(self, root: Path, budget: WatchBudget) -> None:
        if sys.platform != "linux":
            raise CannotWatch(_MAY_NOT_REPORT)
        with contextlib.ExitStack() as stack:
            try:
                self._mounts = stack.enter_context(contextlib.closing(Mounts(root)))
                self._check_file_systems()
                self._inotify = INotify(nonblocking=True)
            except OSError as error:
                raise CannotWatch(f"inotify: {error.strerror}") from error
            stack.pop_all()
        self._root = root
        self._budget = budget
        self._folders: dict[int, str] = {}
        self._descriptors: dict[str, int] = {}
        self._written = flags.MODIFY | flags.CLOSE_WRITE
        self._mask = self._written | flags.ATTRIB | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO

    def add(self, folder: str) -> None:
        self.remove(folder)
        self._budget.take()
        try:
            descriptor = self._inotify.add_watch(self._root / folder, self._mask | flags.ONLYDIR | flags.DONT_FOLLOW)
        except OSError as error:
            self._budget.give_back(1)
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                raise CannotWatch("out of inotify watches; raise fs.inotify.max_user_watches") from error
            return  # Gone or unreadable: its parent's watch reports when that changes.
        # A moved folder keeps its descriptor.
        if (old_name := self._folders.get(descriptor)) is not None:
            del self._descriptors[old_name]
            self._budget.give_back(1)
        self._folders[descriptor], self._descriptors[folder] = folder, descriptor

    def remove(self, folder: str) -> None:
        if (descriptor := self._descriptors.pop(folder, None)) is not None:
            del self._folders[descriptor]
            self._budget.give_back(1)
            with contextlib.suppress(OSError):
                self._inotify.rm_watch(descriptor)

    def drain(self) -> set[Event] | None:
        """Return None if events were lost, or a mount has put other folders in place of the watched ones."""
        events, lost = set(), self._mounts.changed()
        if lost:
            self._check_file_systems()
        # One read returns the whole queue.
        for descriptor, mask, _, name in self._inotify.read(timeout=0):
            folder = self._folders.get(descriptor)
            # The root's watch ends when it is deleted, and a new folder may take its place and its inode.
            lost |= bool(mask & (flags.Q_OVERFLOW | flags.UNMOUNT) or (mask & flags.IGNORED and folder == ""))
            if name and folder is not None:
                events.add(Event(folder, name, bool(mask & flags.ISDIR), bool(mask & self._written)))
        return None if lost else events

    def close(self) -> None:
        self._budget.give_back(len(self._folders))
        self._folders.clear()
        self._descriptors.clear()
        self._inotify.close()
        self._mounts.close()

    def _check_file_systems(self) -> None:
        if not self._mounts.file_systems() <= _LOCAL_FILE_SYSTEMS:
            raise CannotWatch(_MAY_NOT_REPORT)


def reports_changes(root: Path) -> bool:
    """Whether inotify learns of the writes in a tree."""
    if sys.platform != "linux":
        return False
    with contextlib.suppress(OSError), contextlib.closing(Mounts(root)) as mounts:
        return mounts.file_systems() <= _LOCAL_FILE_SYSTEMS
    return False


def _system_watch_limit() -> int:
    try:
        return int(WATCH_LIMIT_FILE.read_text())
    except OSError:
        return 0
