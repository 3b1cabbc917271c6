"""Where each system keeps its own files and its users', and other ways in which a path is written there."""

import os
import re
import sys
from pathlib import Path

if sys.platform == "win32":
    HOLD_HOMES = (Path(os.environ.get("SYSTEMDRIVE", "C:") + "/Users"),)
    SYSTEM_FOLDERS = (Path(os.environ.get("SYSTEMROOT", "C:/Windows")),)
else:
    HOLD_HOMES = (Path("/home"), Path("/Users"))
    SYSTEM_FOLDERS = (Path("/proc"), Path("/sys"))

# Git Bash, in which agents run their commands on Windows, prints `/c/src`. File addresses have `/C:/src`.
_DRIVE_AS_FOLDER = re.compile(r"^/([A-Za-z]):?(?:/|$)")
# macOS shows every user's folder here as well, through links that `realpath` does not see.
_DATA_VOLUME = "/System/Volumes/Data"


def native_path(typed: str) -> str:
    """The usual spelling of a path that may have been copied from another program."""
    if sys.platform == "win32":
        plain = typed.replace("\\\\?\\UNC\\", "\\\\", 1).removeprefix("\\\\?\\")
        return _DRIVE_AS_FOLDER.sub(lambda found: f"{found[1].upper()}:/", plain)
    if sys.platform == "darwin" and os.path.exists(short := typed.removeprefix(_DATA_VOLUME) or "/"):
        return short
    return typed


def settings_folder() -> Path:
    """Where desktop programs keep this user's settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    variable, default = ("APPDATA", "AppData/Roaming") if sys.platform == "win32" else ("XDG_CONFIG_HOME", ".config")
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()
