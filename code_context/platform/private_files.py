"""Folders and files that only this user can open. On Windows they inherit that from the user's profile."""

import errno
import os
import sys
import tempfile
from pathlib import Path


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if is_anothers(folder):
        raise PermissionError(errno.EACCES, "it belongs to another user")
    if sys.platform != "win32" and folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def is_anothers(folder: Path) -> bool:
    """Whoever owns a folder can open it up again, and may have put things in it."""
    return sys.platform != "win32" and folder.stat().st_uid not in (os.geteuid(), 0)


def write_private_file(path: Path, text: str) -> None:
    """A reader sees all of it or nothing."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")
    with os.fdopen(descriptor, "w") as file:
        file.write(text)
    Path(draft).replace(path)
