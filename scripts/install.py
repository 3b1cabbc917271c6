"""Make `.venv` hold this checkout with the given extras. Does nothing until `pyproject.toml` changes.

Standard output stays empty, because `scripts/run stdio` speaks MCP on it.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
VENV = CHECKOUT / ".venv"
PYTHON = VENV / "bin" / "python"
OLDEST_PYTHON = (3, 11)
CPU_TORCH = "torch==2.13.0+cpu"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def say(message: str) -> None:
    print(f"code-context: {message}", file=sys.stderr, flush=True)


def succeeds(*command: "str | Path", silent: bool = False) -> bool:
    output = subprocess.DEVNULL if silent else sys.stderr
    return subprocess.call(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, stdout=output, stderr=output) == 0


def pip_install(*arguments: str, silent: bool = False) -> bool:
    return succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments, silent=silent)


def has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):
        return False
    return "GPU " in subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout


def make_venv() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"code-context: python3 is {sys.version.split()[0]}. Put Python 3.11 or newer first on PATH.")
    say(f"making {VENV}")
    if not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit("code-context: `python3 -m venv` failed. On Debian and Ubuntu, install python3-venv.")


def install_torch() -> None:
    """Left to itself, pip takes the CUDA build on any Linux."""
    if sys.platform != "linux" or succeeds(PYTHON, "-m", "pip", "show", "torch", silent=True):
        return
    if has_gpu():
        say("found an NVIDIA GPU, so PyTorch comes with CUDA: several gigabytes")
        return
    say("found no NVIDIA GPU; installing PyTorch for the CPU")
    if not (pip_install(CPU_TORCH, silent=True) or pip_install("--index-url", CPU_INDEX, CPU_TORCH)):
        sys.exit(f"code-context: could not install {CPU_TORCH}. Check that {CPU_INDEX} is reachable, and run again.")


def main(extras: str) -> None:
    manifest = CHECKOUT / "pyproject.toml"
    stamp = VENV / f"installed-{extras}"
    # A checkout that has moved needs installing again too.
    wanted = os.fsencode(CHECKOUT) + b"\n" + manifest.read_bytes()
    with manifest.open() as lock:
        # Several clients may start at once.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
            return
        if not (PYTHON.exists() and (VENV / "bin" / "pip").exists()):
            make_venv()
        if "embedding" in extras.split(","):
            install_torch()
        say(f"installing .[{extras}]; the first time takes a few minutes")
        if not pip_install("--editable", f".[{extras}]"):
            sys.exit("code-context: pip failed, for the reason above. Mend that and run again.")
        stamp.write_bytes(wanted)


if __name__ == "__main__":
    main(sys.argv[1])
