"""Look at one file, and open it through no link. On Windows a junction is a link too."""

import errno
import os
import stat
import sys
from pathlib import Path

if sys.platform == "win32":
    from code_context.platform.windows import files as windows

# Its size, when it was last written and last changed in any way, its inode, and how many names it has. Any program can
# set the first of those times back, as `cp -p` does, but not the second. A plain tuple, as a sweep makes one per file.
Look = tuple[int, int, int, int, int]

if sys.platform == "win32":
    look_at = windows.look_at
else:

    def look_at(path: str | Path) -> Look:
        """At a link itself, not at what it points to."""
        status = os.lstat(path)
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_nlink


def device_of(path: Path) -> int:
    """It fits SQLite's integers, which a Windows volume's serial number need not."""
    return path.stat().st_dev % 2**63


def is_link(path: Path) -> bool:
    try:
        return is_link_status(path.lstat())
    except (OSError, ValueError):
        return False


def is_link_status(status: os.stat_result) -> bool:
    if sys.platform == "win32":
        return windows.is_link(status)
    return stat.S_ISLNK(status.st_mode)


def is_link_entry(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        return windows.is_link(entry.stat(follow_symlinks=False))
    return entry.is_symlink()


def is_folder_entry(entry: os.DirEntry[str]) -> bool:
    """A folder itself, not a link to one."""
    return entry.is_dir(follow_symlinks=False) and not is_link_entry(entry)


def entries_of(folder: Path) -> dict[str, os.DirEntry[str]]:
    """By name."""
    if sys.platform == "win32":
        folder = Path(windows.verbatim(folder))
    with os.scandir(folder) as scan:
        return {entry.name: entry for entry in scan}


def open_directly(path: Path) -> int:
    """A descriptor for reading. Raises ELOOP if a link is on the way. `path` is under a resolved root."""
    if sys.platform == "win32":
        return windows.open_directly(path)
    if os.path.realpath(path) != str(path):
        raise OSError(errno.ELOOP, "it is reached through a link")
    # A link swapped in since then is not followed, and a named pipe does not block.
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
