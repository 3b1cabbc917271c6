"""Where the model runs. Importing torch takes seconds and hundreds of megabytes, so it is asked last."""

import ctypes
import os
import sys
import threading
from importlib import metadata

BULK_NICENESS = 10


def choose_device(wanted: str) -> str:
    if wanted != "auto":
        return wanted
    if metadata.version("torch").endswith("+cpu") or not _has_cuda_driver():
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def lower_thread_priority() -> None:
    """Make this thread give way to the user's own work. On Linux the threads that it starts will, too."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, max(BULK_NICENESS, os.getpriority(os.PRIO_PROCESS, thread)))
    elif sys.platform == "darwin":
        utility_class = 0x11
        ctypes.CDLL(None).pthread_set_qos_class_self_np(utility_class, 0)


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True
