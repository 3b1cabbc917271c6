"""How a folder that is seen now relates to one that was seen before."""

from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path

from code_context.sources.git import GitFailed, git
from code_context.workspace.identity.fingerprint import Fingerprint, FolderSite

_SECOND = 10**9
# The finest step that all of the usual file systems keep.
_MICROSECOND = 1000


class Kinship(Enum):
    COPY = auto()  # The same files with the same times: a move to another disk, or a backup put back.
    SUCCESSOR = auto()  # The same project, made anew in its place: a new clone, or a history started afresh.
    STRANGER = auto()  # Something else, in its place.
    UNRELATED = auto()


def is_the_same(old: Fingerprint, site: FolderSite) -> bool:
    """Whether it is that very folder, with that very git folder."""
    if (old.folder_mark, old.git_mark) != (site.folder_mark, site.git_mark):
        return False
    if site.has_births:
        return True
    # A newcomer at the same path may have been given the same inode numbers.
    if old.cloned_at:
        return old.cloned_at == site.cloned_at
    return not old.files or site.is_empty or any(site.written_at(name) is not None for name in old.files)


def kinship_of(old: Fingerprint, old_path: Path, site: FolderSite) -> Kinship:
    """For a site that is not the same. Most are unrelated, which is found without git and without reading a file."""
    is_same_folder = site.has_births and old.folder_mark == site.folder_mark
    is_in_its_place = is_same_folder or old_path == site.path
    # After `git init` a folder is what it was. After a clone into it, it is not.
    if is_same_folder and not (old.git_mark or site.origin):
        return Kinship.COPY
    carried = _carried_by_clone(old, site)
    if not carried and (is_in_its_place or not old.cloned_at):
        carried = _carried_by_files(old, site)
        # Projects that were copied from one template share files and their times, but no history.
        if carried and old.commits and site.commits and not (is_same_folder or _shares_history(old, site)):
            carried = None
    if carried or not is_in_its_place:
        return carried or Kinship.UNRELATED
    return Kinship.SUCCESSOR if _continues(old, site, is_same_folder) else Kinship.STRANGER


def _carried_by_clone(old: Fingerprint, site: FolderSite) -> Kinship | None:
    verdict = _by_times(old.cloned_at, site.cloned_at) if old.subfolder == site.subfolder else None
    # Clones that are made side by side can get the same time.
    is_bare = not (old.commits or old.files)
    return verdict if verdict and (is_bare or _shares_history(old, site) or _has_the_names(old, site)) else None


def _carried_by_files(old: Fingerprint, site: FolderSite) -> Kinship | None:
    verdicts = {name: _by_times(written_at, site.written_at(name)) for name, (written_at, _) in old.files.items()}
    if not (_holds_for_most(old, verdicts.get) and _has_the_contents(old, site)):
        return None
    return Kinship.COPY if _holds_for_most(old, lambda name: verdicts[name] is Kinship.COPY) else Kinship.SUCCESSOR


def _by_times(old: int, new: int | None) -> Kinship | None:
    """Some archives and disks keep whole seconds only, and builders of packages give all files one round time."""
    if not (old and new) or old // _SECOND != new // _SECOND:
        return None
    if not (old % _SECOND and new % _SECOND):
        return Kinship.SUCCESSOR
    return Kinship.COPY if old // _MICROSECOND == new // _MICROSECOND else None


def _continues(old: Fingerprint, site: FolderSite, is_same_folder: bool) -> bool:
    if old.commits and site.commits:
        # A shallow clone, or one of a rewritten history, may share no commit.
        has_same_origin = bool(old.origin) and old.origin == site.origin and _has_the_names(old, site)
        return _shares_history(old, site) or has_same_origin or (is_same_folder and _has_the_contents(old, site))
    # A folder that has lost its `.git` is where its checkpoints are needed most.
    return (is_same_folder and not site.origin) or _has_the_contents(old, site)


def _shares_history(old: Fingerprint, site: FolderSite) -> bool:
    if not (old.commits and site.commits):
        return False
    try:
        kinds = git(site.path, "cat-file", "--batch-check=%(objecttype)", stdin="\n".join(old.commits).encode())
    except GitFailed:  # Some releases of git give up at the first object that a partial clone lacks.
        return not set(old.commits).isdisjoint(site.commits)
    return b"commit" in kinds.split()


def _has_the_names(old: Fingerprint, site: FolderSite) -> bool:
    return _holds_for_most(old, lambda name: site.written_at(name) is not None)


def _has_the_contents(old: Fingerprint, site: FolderSite) -> bool:
    return _holds_for_most(old, lambda name: site.digest(name) == old.files[name][1])


def _holds_for_most(old: Fingerprint, test: Callable[[str], object]) -> bool:
    return 2 * len(list(filter(test, old.files))) > len(old.files)
