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

import psutil

BULK_NICENESS = 10
_DARWIN_UTILITY_CLASS = 0x11


def lower_priority() -> None:
    """Of this thread, and of all the threads and processes that it starts."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        return
    lowered = threading.get_native_id() if sys.platform == "linux" else os.getpid()
    os.setpriority(os.PRIO_PROCESS, lowered, max(BULK_NICENESS, os.getpriority(os.PRIO_PROCESS, lowered)))
    if sys.platform == "darwin":
        ctypes.CDLL(None).pthread_set_qos_class_self_np(_DARWIN_UTILITY_CLASS, 0)


@contextlib.contextmanager
def awaited() -> Iterator[None]:
    """For short work that somebody waits for. Windows would give a lowered process nothing while a build runs."""
    if sys.platform != "win32" or psutil.Process().nice() != psutil.BELOW_NORMAL_PRIORITY_CLASS:
        yield
        return
    psutil.Process().nice(psutil.NORMAL_PRIORITY_CLASS)
    try:
        yield
    finally:
        lower_priority()
