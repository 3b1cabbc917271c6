"""Make bulk work give way to the user's own.

The model's libraries compute on threads of their own. On Linux those inherit the priority of the thread that starts
them. On macOS and Windows they do not, so there the whole process is lowered.
"""

import contextlib
import ctypes
import os
import sys
import threading
from collections.abc import Iterator

BULK_NICENESS = 10
_DARWIN_UTILITY_CLASS = 0x11
_WINDOWS_NORMAL, _WINDOWS_BELOW_NORMAL = 0x20, 0x4000
_THIS_PROCESS = ctypes.c_void_p(-1)


def lower_priority() -> None:
    """Of this thread, and of all the threads and processes that it starts."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetPriorityClass(_THIS_PROCESS, _WINDOWS_BELOW_NORMAL)
        return
    lowered = threading.get_native_id() if sys.platform == "linux" else os.getpid()
    os.setpriority(os.PRIO_PROCESS, lowered, max(BULK_NICENESS, os.getpriority(os.PRIO_PROCESS, lowered)))
    if sys.platform == "darwin":
        ctypes.CDLL(None).pthread_set_qos_class_self_np(_DARWIN_UTILITY_CLASS, 0)


@contextlib.contextmanager
def awaited() -> Iterator[None]:
    """For short work that somebody waits for. Windows would give a lowered process nothing while a build runs."""
    if sys.platform != "win32" or ctypes.windll.kernel32.GetPriorityClass(_THIS_PROCESS) != _WINDOWS_BELOW_NORMAL:
        yield
        return
    ctypes.windll.kernel32.SetPriorityClass(_THIS_PROCESS, _WINDOWS_NORMAL)
    try:
        yield
    finally:
        lower_priority()
