"""Start a Python process that outlives its starter and its terminal. Needs only the standard library."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from code_context.platform.programs import own_python

# Some MCP clients end a stdio server with all its descendants, so the process is started by one that ends at once.
if sys.platform == "win32":
    # It gets a console without a window, or each child would open one. It leaves the client's job, if that allows it.
    _GO_BETWEEN = """
import os, subprocess, sys
if launcher := sys.argv[1]:
    os.environ["__PYVENV_LAUNCHER__"] = launcher
def start(flags):
    return subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL, stdout=2, stderr=2, creationflags=flags).pid
try:
    print(start(subprocess.CREATE_NO_WINDOW | subprocess.CREATE_BREAKAWAY_FROM_JOB))
except PermissionError:
    print(start(subprocess.CREATE_NO_WINDOW))
"""
    _NO_WINDOW = subprocess.CREATE_NO_WINDOW
else:
    _GO_BETWEEN = "import subprocess, sys; print(subprocess.Popen(sys.argv[2:], stdout=2, start_new_session=True).pid)"
    _NO_WINDOW = 0


def start_detached(arguments: Sequence[str], folder: Path, environment: Mapping[str, str], output: IO[bytes]) -> int:
    """Run this Python with those arguments, and return the process's id."""
    python, environment = own_python(environment)
    return int(
        subprocess.check_output(
            [python, "-I", "-S", "-c", _GO_BETWEEN, environment.get("__PYVENV_LAUNCHER__", ""), python, *arguments],
            stdin=subprocess.DEVNULL,
            stderr=output,
            cwd=folder,
            env=environment,
            creationflags=_NO_WINDOW,
        )
    )
