"""Whether two folders are checkouts of one repository. It is read from the disk, without running git."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from code_context.sources.git import work_tree_of
from code_context.sources.text import read_if_present

_REMOTE = re.compile(r'^[ \t]*\[remote "([^"]*)"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*(.+)', re.MULTILINE)
_HOSTED = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([^/:\\]{2,})(?::\d+/|[:/])(.*)")
_GIT_ENDING = re.compile(r"/?(?:\.git)?/?$")


class Whereabouts(NamedTuple):
    """Addresses are for comparing, and never for showing."""

    root: Path
    work_tree: Path | None
    own: frozenset[str]  # Where its repository lies, and where that was cloned from.
    remotes: frozenset[str]

    def is_copy_of(self, other: "Whereabouts") -> bool:
        """Folders side by side in one work tree are separate projects. One inside the other is not."""
        if self.work_tree == other.work_tree:
            return self.root.is_relative_to(other.root) or other.root.is_relative_to(self.root)
        return bool(self.own & (other.own | other.remotes) or other.own & self.remotes)


def whereabouts_of(root: Path) -> Whereabouts:
    work_tree = work_tree_of(root)
    if work_tree is None:
        return Whereabouts(root, None, frozenset(), frozenset())
    own = work_tree / ".git"
    if not os.path.isdir(own):
        own = work_tree / _line_of(own).removeprefix("gitdir:").strip()
    own = Path(os.path.realpath(own))
    shared = Path(os.path.realpath(own / _line_of(own / "commondir")))
    configuration = os.fsdecode(read_if_present(shared / "config"))
    remotes = {name: _address(work_tree, url.strip()) for name, url in _REMOTE.findall(configuration)}
    places = filter(None, (_address(work_tree, str(shared)), remotes.get("origin")))
    return Whereabouts(root, work_tree, frozenset(places), frozenset(remotes.values()))


def _line_of(file: Path) -> str:
    return os.fsdecode(read_if_present(file)).strip().replace("\0", "")


def _address(work_tree: Path, url: str) -> str:
    """The same for each way of spelling it: over SSH or HTTPS, with a user's name or `.git`."""
    url = url.removeprefix("file://").replace("\0", "")
    if ":" in url and (hosted := _HOSTED.fullmatch(url)):
        return _GIT_ENDING.sub("", f"{hosted[1]}/{hosted[2]}").lower()
    return _GIT_ENDING.sub("", Path(os.path.realpath(work_tree / url)).as_posix())
