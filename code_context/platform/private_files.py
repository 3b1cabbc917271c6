"""Folders and files that only this user can open."""

import contextlib
import errno
import os
import sys
import tempfile
from pathlib import Path

if sys.platform == "win32":
    from code_context.platform.windows import access


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if is_anothers(folder):
        raise PermissionError(errno.EACCES, "it belongs to another user")
    if not is_private(folder):
        make_private(folder)


def is_private(path: Path) -> bool:
    if sys.platform == "win32":
        return access.is_private(path)
    return not path.stat().st_mode & 0o077


def make_private(path: Path) -> None:
    if sys.platform == "win32":
        access.make_private(path)
    else:
        path.chmod(0o700 if path.is_dir() else 0o600)


def is_anothers(folder: Path) -> bool:
    """Whoever owns a folder can open it up again, and may have put things in it."""
    if sys.platform == "win32":
        return access.is_anothers(folder)
    return folder.stat().st_uid not in (os.geteuid(), 0)


def copy_access(source: Path, target: Path) -> None:
    """For a file that is to take another's place: let the same users open it."""
    status = source.stat()
    if sys.platform == "win32":
        access.copy_access(source, target)
    else:
        with contextlib.suppress(PermissionError):
            os.chown(target, status.st_uid, status.st_gid)
    target.chmod(status.st_mode)


def write_private_file(path: Path, text: str) -> None:
    """A reader sees all of it or nothing."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")
    with os.fdopen(descriptor, "wb") as file:
        make_private(Path(draft))
        file.write(text.encode())
    Path(draft).replace(path)
