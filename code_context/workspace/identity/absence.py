"""Why a folder is no longer at its path, as far as that can be told."""

import contextlib
import os
from collections import deque
from enum import Enum, auto
from pathlib import Path

from code_context.platform.births import mark_of
from code_context.platform.files import is_folder_entry
from code_context.sources import reasons
from code_context.workspace.identity.fingerprint import Fingerprint, FolderSite

_SEARCHED_FOLDERS = 20_000


class Absence(Enum):
    UNREACHABLE = auto()  # Its disk may be unplugged or unmounted.
    VACATED = auto()  # Its disk is there, so it was deleted or moved.
    REMOVED = auto()  # A worktree that its repository has forgotten too.


def absence_of(old: Fingerprint, path: Path) -> Absence:
    """For a folder that is not at `path`."""
    outer = _nearest_around(path)
    # Unmounting uncovers another folder, at the path itself or above it.
    if old.above.get(str(outer)) != mark_of(outer) or not os.access(outer, os.X_OK) or FolderSite(path).is_empty:
        return Absence.UNREACHABLE
    if old.linked_from and not os.path.lexists(old.linked_from) and os.path.isdir(Path(old.linked_from).parents[1]):
        return Absence.REMOVED
    return Absence.VACATED


def found_nearby(old: Fingerprint, path: Path) -> Path | None:
    """Where the folder is now, if it was renamed or put into a folder beside it. The nearest are searched first."""
    inode, folders = int(old.folder_mark.partition("@")[0]), deque([_nearest_around(path)])
    for _ in range(_SEARCHED_FOLDERS):
        if not folders:
            break
        with contextlib.suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in entries:
                if is_folder_entry(entry) and not _holds_no_projects(entry.name):
                    if entry.inode() == inode and mark_of(Path(entry.path)) == old.folder_mark:
                        return Path(entry.path)
                    folders.append(Path(entry.path))
    return None


def _nearest_around(path: Path) -> Path:
    return next((folder for folder in path.parents if os.path.isdir(folder)), path.parent)


def _holds_no_projects(name: str) -> bool:
    return name in reasons.VERSION_CONTROL_FOLDERS or bool(reasons.for_folder_name(name, False))
