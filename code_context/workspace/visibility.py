"""Which old versions of files may be shown: those that the index would hold if they were on disk today."""

from functools import cached_property
from pathlib import Path, PurePosixPath

from code_context import limits
from code_context.indexing.project import Snapshot
from code_context.sources import reasons
from code_context.sources.checkout import Checkout, IgnoreRules, with_rules
from code_context.sources.config import load_config
from code_context.sources.globs import Globs
from code_context.sources.secrets.masking import masked
from code_context.sources.text import decode, is_binary, read_if_present


class Visibility:
    def __init__(self, snapshot: Snapshot) -> None:
        self.root: Path = snapshot.project.root
        self._indexed = snapshot.index.paths
        self._rejected = snapshot.index.rejected()
        config = load_config(self.root)
        self._exclude, self._include = Globs(config.exclude), Globs(config.include)
        self._hidden: dict[str, bool] = {}
        self._rules_by_folder: dict[PurePosixPath, IgnoreRules | None] = {}

    @cached_property
    def checkout(self) -> Checkout:
        return Checkout.read(self.root)

    def hides(self, path: str) -> bool:
        """Whether even its name is kept out of replies."""
        if path not in self._hidden:
            is_secret = reasons.is_secret(path) or self._rejected.get(path) == reasons.SECRET
            self._hidden[path] = is_secret or self._exclude.covers(path)
        return self._hidden[path]

    def allows(self, path: str) -> bool:
        """Whether its text may be shown."""
        # Asked first, since the index may still be dropping what a new rule excludes.
        if not is_utf8(path) or self.hides(path):
            return False
        if path in self._indexed:
            return True
        pure = PurePosixPath(path)
        if path in self._rejected or pure.is_absolute() or ".." in pure.parts or reasons.for_file_name(pure.name):
            return False
        if any(reasons.for_folder_name(folder, self.checkout.has_git) for folder in pure.parts[:-1]):
            return False
        return self._include.covers(path) or not self._is_ignored(pure)

    def _is_ignored(self, path: PurePosixPath) -> bool:
        return any(
            (rules := self._rules_in(each.parent)) and rules.ignores((self.root / each).as_posix(), each != path)
            for each in (*reversed(path.parents[:-1]), path)
        )

    def _rules_in(self, folder: PurePosixPath) -> IgnoreRules | None:
        if folder not in self._rules_by_folder:
            outer = self._rules_in(folder.parent) if folder.name else self.checkout.rules
            absolute = self.root / folder
            self._rules_by_folder[folder] = with_rules(outer, absolute, read_if_present(absolute / ".gitignore"))
        return self._rules_by_folder[folder]


def showable_text(path: str, data: bytes) -> str | None:
    """The text as the index would hold it, secrets masked. None for content that it skips whatever its name."""
    if len(data) > limits.FILE_BYTES or is_binary(data):
        return None
    text = decode(data)
    return None if reasons.for_text(text) else masked(path, text)


def is_utf8(path: str) -> bool:
    return path == printable(path)


def printable(path: str) -> str:
    return path.encode(errors="replace").decode()
