"""Which release a checkout is, for packages whose manifests leave that to git."""

import re
from functools import cached_property
from pathlib import Path

from code_context.errors import CodeContextError
from code_context.sources.git import git, work_tree_of

_VERSION = re.compile(r"v?\d+(?:\.\d+)+\S*$")


class Release:
    """It lasts for one question. What git cannot say is empty."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._versions: dict[str, str] = {}

    @cached_property
    def commit(self) -> str:
        return self._ask("rev-parse", "HEAD")

    def version(self, folder: str) -> str:
        """That of the nearest tag. A package in a folder of its repository has tags such as `folder/v1.2.3`."""
        if folder not in self._versions:
            inside = (self._root / folder).relative_to(work_tree_of(self._root) or self._root)
            start = "".join(f"{name}/" for name in inside.parts)
            tag = self._ask("describe", "--tags", "--abbrev=0", f"--match={start}v[0-9]*", f"--match={start}[0-9]*")
            self._versions[folder] = version[0] if (version := _VERSION.search(tag)) else ""
        return self._versions[folder]

    def _ask(self, command: str, *arguments: str) -> str:
        try:
            answer = git(self._root, command, *arguments) if work_tree_of(self._root) else b""
        except CodeContextError:
            return ""
        return answer.decode(errors="replace").strip()
