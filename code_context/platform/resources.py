"""How many CPUs and files this process may use, and how its memory goes back to the system."""

import contextlib
import ctypes
import math
import os
import sys
from pathlib import Path

# PyPI's build does on Linux, whether or not there is a GPU.
TORCH_BRINGS_CUDA = sys.platform == "linux"
_M_ARENA_MAX = -8


def usable_cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The CPUs that this process may use: a container's quota counts, not the host's cores."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with contextlib.suppress(OSError, ValueError):
            quota, period = (int(word) for name in names for word in (cgroup / name).read_text().split())
            if quota > 0:
                return min(cpus, math.ceil(quota / period))
    return cpus


def release_freed_memory() -> None:
    """glibc keeps what was freed, such as a parsed vocabulary or the page caches of a hundred indexes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def share_heaps() -> None:
    """glibc gives threads separate heaps, each of which keeps what its busiest moment took."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_M_ARENA_MAX, 2)


def allow_open_files(count: int) -> None:
    """As far as the hard limit allows. macOS starts a process with 256, and Windows has no such limit."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(count, hard) if hard > 0 else count), hard))


def has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
