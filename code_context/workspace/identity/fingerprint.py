"""What can be seen of a folder now, and what is kept of that to know it by later."""

import contextlib
import os
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from code_context.platform.births import birth_of, mark_of
from code_context.platform.files import is_folder_entry
from code_context.records import digest_of
from code_context.sources import reasons
from code_context.sources.git import work_tree_of
from code_context.sources.text import read_if_present
from code_context.workspace import revisions

_SAMPLED_FILES, _SAMPLED_IN_A_FOLDER, _SAMPLED_FOLDERS = 32, 8, 64
_COMMITS_WALKED, _COMMITS_APART = 1000, 50


class Fingerprint(NamedTuple):
    """Stored as a JSON object."""

    folder_mark: str
    git_mark: str  # Of the git folder that holds its HEAD; "" without git.
    cloned_at: int  # See `Site.cloned_at`. 0 if that says nothing about this folder.
    subfolder: str  # Its place in the work tree; "" at the top.
    commits: list[str]  # Spread over the recent history of HEAD.
    origin: str  # A digest of its first remote's address, which can hold a password; "" if there is none.
    files: dict[str, tuple[int, str]]  # A sample: when each was last written, and its digest.
    above: dict[str, str]  # The mark of each folder around it on the same device.
    linked_from: str | None  # For a linked worktree, the git folder that `git worktree remove` deletes.


class FolderSite:
    """A folder as it is now. Its marks cost a few system calls; git is run only for what is asked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_git_folder = os.path.isfile(path / "HEAD") and os.path.isdir(path / "objects")
        self._work_tree = None if self._is_git_folder else work_tree_of(path)
        self._git_folder = path if self._is_git_folder else _git_folder_of(self._work_tree)
        self.folder_mark = mark_of(path)
        self.git_mark = mark_of(self._git_folder) if self._git_folder else ""

    @property
    def subfolder(self) -> str:
        """Its place in the work tree: empty, or ending in "/"."""
        if not (self._work_tree and self._git_folder):
            return ""
        return "".join(f"{name}/" for name in self.path.relative_to(self._work_tree).parts)

    @property
    def repository(self) -> Path:
        """What its repository's worktrees share: the main work tree, or else the git folder. Without git, itself."""
        if not self._git_folder:
            return self.path
        shared = _pointed_to(self._git_folder / "commondir") or self._git_folder
        return shared.parent if shared.name == ".git" else shared

    @cached_property
    def cloned_at(self) -> int:
        """The time on a file that git writes only for a new clone or worktree. A move to another disk keeps it."""
        for name in ("commondir", "description") if self._git_folder else ():
            with contextlib.suppress(OSError):
                return os.lstat(f"{self._git_folder}/{name}").st_mtime_ns
        return 0

    @property
    def has_births(self) -> bool:
        return birth_of(self.path) is not None

    @property
    def is_empty(self) -> bool:
        with contextlib.suppress(OSError), os.scandir(self.path) as entries:
            return next(entries, None) is None
        return False

    def existed_at(self, seconds: float) -> bool:
        """False only if it is known to be younger."""
        born = birth_of(self._git_folder or self.path)
        return born is None or min(born, self.cloned_at or born) <= seconds * 10**9

    @cached_property
    def commits(self) -> list[str]:
        # A subfolder that is not committed has no part in the history around it.
        if not self._git_folder or (self.subfolder and not revisions.ask(self.path, "rev-parse", "HEAD:./")):
            return []
        walked = revisions.ask(self.path, "rev-list", "--first-parent", f"-n{_COMMITS_WALKED}", "HEAD", "--").split()
        return list(dict.fromkeys(walked[::_COMMITS_APART] + walked[-1:]))

    @cached_property
    def origin(self) -> str:
        remotes = (
            revisions.ask(self.path, "config", "--local", "--get-regexp", r"^remote\..*\.url$") if self.commits else ""
        )
        address = remotes.partition("\n")[0].partition(" ")[2]
        return digest_of(os.fsencode(address)).hex() if address else ""

    def digest(self, name: str) -> str:
        return digest_of(read_if_present(self.path / name)).hex()

    def written_at(self, name: str) -> int | None:
        with contextlib.suppress(OSError):
            return os.lstat(self.path / name).st_mtime_ns
        return None

    def fingerprint(self) -> Fingerprint:
        sample = () if self._is_git_folder else islice(_own_files(self.path), _SAMPLED_FILES)
        is_linked = self._git_folder and os.path.exists(self._git_folder / "commondir")
        return Fingerprint(
            folder_mark=self.folder_mark,
            git_mark=self.git_mark,
            cloned_at=self.cloned_at if self.commits or not self.subfolder else 0,
            subfolder=self.subfolder,
            commits=self.commits,
            origin=self.origin,
            files={name: (self.written_at(name) or 0, self.digest(name)) for name in sample},
            above={str(folder): mark_of(folder) for folder in _on_the_same_device(self.path)},
            linked_from=str(self._git_folder) if is_linked else None,
        )


def _git_folder_of(work_tree: Path | None) -> Path | None:
    """Read from the disk, not asked of git: this is on the way of every answer that has notes."""
    if not work_tree:
        return None
    entry = work_tree / ".git"
    return entry.resolve() if os.path.isdir(entry) else _pointed_to(entry)


def _pointed_to(file: Path) -> Path | None:
    target = os.fsdecode(read_if_present(file)).removeprefix("gitdir:").strip()
    return (file.parent / target).resolve() if target and os.path.isdir(file.parent / target) else None


def _own_files(root: Path) -> Iterator[str]:
    """A few from each folder, the top first. Hidden and empty files are left out: too many projects share them."""
    folders = deque([""])
    for _ in range(_SAMPLED_FOLDERS):
        if not folders:
            return
        folder, names = folders.popleft(), list[str]()
        with contextlib.suppress(OSError), os.scandir(root / folder) as scan:
            for entry in sorted((it for it in scan if not it.name.startswith(".")), key=lambda it: it.name):
                if is_folder_entry(entry):
                    if not reasons.for_folder_name(entry.name, False):
                        folders.append(f"{folder}{entry.name}/")
                elif len(names) < _SAMPLED_IN_A_FOLDER and _is_telling(entry):
                    names.append(folder + entry.name)
        yield from names


def _is_telling(entry: os.DirEntry[str]) -> bool:
    return not reasons.for_file_name(entry.name) and bool(read_if_present(Path(entry.path)))


def _on_the_same_device(path: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        device = path.stat().st_dev
        for folder in path.parents:
            if folder.stat().st_dev != device:
                return
            yield folder
