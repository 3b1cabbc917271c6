"""Learn with one system call that none of some files and folders has changed, wherever they lie."""

import contextlib
import sys
import threading
import weakref
from pathlib import Path

if sys.platform == "linux":
    from inotify_simple import INotify, flags

_MOST_WATCHES = 2000


class Wire:
    """Whether anything that it was laid on has changed, as of the last `Tripwires.poll`."""

    is_tripped = False


class Tripwires:
    """One inotify instance. Each watch ends at its first event, so a busy folder queues no more than one."""

    def __init__(self, *, is_on: bool) -> None:
        self._lock = threading.Lock()
        self._wires: dict[int, weakref.WeakSet[Wire]] = {}  # By watch.
        self._inotify = None
        if is_on and sys.platform == "linux":
            with contextlib.suppress(OSError):
                self._inotify = INotify(nonblocking=True)
            entries = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
            either = flags.ATTRIB | flags.DELETE_SELF | flags.MOVE_SELF | flags.ONESHOT | flags.DONT_FOLLOW
            self._masks = {True: either | entries, False: either | flags.MODIFY | flags.CLOSE_WRITE}

    def lay(self, wire: Wire, path: Path, *, is_folder: bool = False) -> None:
        """On a file's content, or on a folder's entries. A wire that cannot be laid is tripped."""
        with self._lock:
            if self._inotify and not wire.is_tripped and len(self._wires) < _MOST_WATCHES:
                with contextlib.suppress(OSError):
                    watch = self._inotify.add_watch(path, self._masks[is_folder])
                    self._wires.setdefault(watch, weakref.WeakSet()).add(wire)
                    return
            wire.is_tripped = True

    def poll(self) -> None:
        with self._lock:
            for event in self._inotify.read(timeout=0) if self._inotify else ():
                # An overflow belongs to no watch, and may hide an event of any.
                for watch in list(self._wires) if event.wd < 0 else [event.wd]:
                    for wire in self._wires.pop(watch, ()):
                        wire.is_tripped = True

    def close(self) -> None:
        with self._lock:
            if self._inotify:
                self._inotify.close()
            self._inotify = None
