"""Standard streams that behave alike everywhere."""

import ctypes
import errno
import io
import os
import sys
from pathlib import Path

_OUTPUT_AND_ERROR = (-11, -12)
_READS_ESCAPES = 0x4


def prepare_streams() -> None:
    if sys.platform == "win32":
        # A pipe would get the legacy code page, and a program without a console has no streams at all.
        for name in ("stdout", "stderr"):
            stream = getattr(sys, name)
            if stream is None:
                setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115 - it stays open.
            elif isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")
        # The older console prints colour codes as text unless it is told otherwise.
        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        for console in map(kernel.GetStdHandle, _OUTPUT_AND_ERROR):
            if kernel.GetConsoleMode(console, ctypes.byref(mode)):
                kernel.SetConsoleMode(console, mode.value | _READS_ESCAPES)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def is_broken_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)
