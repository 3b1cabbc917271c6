"""Run Python with this module's arguments, and again whenever that fails. For Windows, whose `Run` key does not.

The key runs this with `pythonw.exe`, which shows no window. The program gets a hidden console for its children.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence

from code_context.platform.programs import own_python

# What a process ends with when it is stopped on purpose: by itself, by the Task Manager, or by `code-context stop`.
_STOPPED = (0, 1, signal.SIGTERM)
_MOST_STARTS, _IN_SECONDS = 5, 60
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def supervise(arguments: Sequence[str], pause: float = 1) -> None:
    python, environment = own_python(os.environ)
    command, nowhere = [python, *arguments], subprocess.DEVNULL
    starts: list[float] = []
    while len(starts) < _MOST_STARTS:
        starts.append(time.monotonic())
        status = subprocess.call(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=environment, creationflags=_NO_WINDOW
        )
        if status in _STOPPED:
            return
        time.sleep(pause)
        starts = [each for each in starts if each > time.monotonic() - _IN_SECONDS]


if __name__ == "__main__":
    supervise(sys.argv[1:])
