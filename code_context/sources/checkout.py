"""What git knows about a folder: the files it tracks there, and the ignore rules that come from outside it."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from code_context.platform.files import look_at
from code_context.platform.spelling import composed, folded, ignores_case
from code_context.sources.git import GitFailed, ask_path, git, names, work_tree_of
from code_context.sources.globs import Globs
from code_context.sources.text import decode, read_if_present

_SUBMODULE_MODE = "160000"
_SKIPS_WORK_TREE = "S"
_FALSE = ("false", "no", "off", "0", "")


@dataclass(frozen=True, slots=True)
class IgnoreRules:
    """One file of rules, with the chain of those that it overrides."""

    globs: Globs
    folder: str  # Absolute, ending in "/". The globs are relative to it.
    outer: "IgnoreRules | None"

    def ignores(self, absolute: str, is_folder: bool) -> bool:
        rules: IgnoreRules | None = self
        while rules:
            if (verdict := rules.globs.verdict(absolute[len(rules.folder) :], is_folder)) is not None:
                return verdict
            rules = rules.outer
        return False


def with_rules(outer: IgnoreRules | None, folder: Path, data: bytes, ignore_case: bool) -> IgnoreRules | None:
    globs = Globs(decode(data).split("\n"), ignore_case=ignore_case) if data else None
    return IgnoreRules(globs, folder.as_posix().rstrip("/") + "/", outer) if globs else outer


@dataclass(slots=True)
class Checkout:
    """Paths are relative to `folder`. Where git has nothing to say, it tracks nothing."""

    folder: Path
    has_git: bool = False
    ignores_case: bool = False
    rules: IgnoreRules | None = None
    tracked: frozenset[str] = frozenset()  # Files, and the folders above them.
    submodules: frozenset[str] = frozenset()
    sparse: frozenset[str] = frozenset()  # The outermost files and folders that git need not check out.
    _by_key: dict[str, str] = field(default_factory=dict)  # Tracked paths that the disk may spell in another way.
    _work_tree: Path | None = None
    _rule_files: dict[Path, bytes] = field(default_factory=dict)
    _setup_files: dict[Path, tuple[int, ...]] = field(default_factory=dict)  # Those that say where the others are.
    _index: Path | None = None
    _index_stamp: tuple[int, ...] = ()

    @classmethod
    def read(cls, folder: Path) -> "Checkout":
        checkout = cls(folder, _work_tree=work_tree_of(folder))
        if checkout._work_tree:
            checkout._note_setup([checkout._work_tree / ".git"])
            checkout._index = ask_path(folder, "--git-path", "index")
        if checkout._work_tree and checkout._index:
            settings = _settings(folder)
            checkout._note_setup(_configuration_files(folder, settings))
            said = [setting.lower() for _, setting in settings if setting.partition("\n")[0] == "core.ignorecase"]
            checkout.ignores_case = bool(said) and said[-1].rpartition("\n")[2] not in _FALSE
            checkout.reread_tracked()
            ignored = checkout._read_outer_rules(checkout._work_tree)
            # A folder that its repository ignores was registered for its own sake, so those rules do not apply.
            checkout.has_git = not ignored or bool(checkout.tracked)
            if not checkout.has_git:
                checkout.rules = None
        elif os.path.lexists(folder / ".gitignore"):
            checkout.ignores_case = ignores_case(folder / ".gitignore")
        return checkout

    def as_tracked(self, path: str) -> str | None:
        """Git's spelling of a path, if it tracks it: the case that it first saw, and on macOS composed accents."""
        return path if path in self.tracked else self._by_key.get(self._key(path))

    def _key(self, path: str) -> str:
        return folded(path) if self.ignores_case else composed(path)

    def rules_changed(self) -> bool:
        # A repository that git could not open may be mended from outside, as by moving its main worktree back.
        if self._work_tree and not self._index and ask_path(self.folder, "--git-path", "index"):
            return True
        return (
            work_tree_of(self.folder) != self._work_tree
            or any(_stamp_of_file(path) != stamp for path, stamp in self._setup_files.items())
            or any(read_if_present(path) != data for path, data in self._rule_files.items())
        )

    def reread_tracked(self) -> frozenset[str]:
        """Return the paths that git started or stopped tracking."""
        stamp = _stamp_of_file(self._index) if self._index else ()
        if stamp == self._index_stamp:
            return frozenset()
        try:
            entries = [line.split("\t", 1) for line in names(git(self.folder, "ls-files", "-z", "-t", "--stage"))]
        except GitFailed:
            entries = []
        tracked = _with_folders(path for _, path in entries)
        difference = self.tracked ^ tracked
        self.tracked, self._index_stamp = frozenset(tracked), stamp
        self._by_key = {self._key(path): path for path in tracked if self.ignores_case or not path.isascii()}
        self.submodules = frozenset(path for details, path in entries if details[2:].startswith(_SUBMODULE_MODE))
        spared = _with_folders(path for details, path in entries if details.startswith(_SKIPS_WORK_TREE))
        if spared:
            spared -= _with_folders(path for details, path in entries if not details.startswith(_SKIPS_WORK_TREE))
        self.sparse = frozenset(path for path in spared if path.rpartition("/")[0] not in spared)
        return difference

    def _note_setup(self, paths: Iterable[Path]) -> None:
        self._setup_files |= {path: _stamp_of_file(path) for path in paths}

    def _read_outer_rules(self, work_tree: Path) -> bool:
        """Return whether they ignore this folder itself."""
        for path in (_global_rules(self.folder), ask_path(self.folder, "--git-path", "info/exclude")):
            if path:
                # It may be a link, which can be pointed elsewhere.
                self._note_setup([path])
                self._add_rules(work_tree, path.resolve())
        ignored, above = False, work_tree
        for name in self.folder.relative_to(work_tree).parts:
            self._add_rules(above, above / ".gitignore")
            above /= name
            ignored |= bool(self.rules and self.rules.ignores(above.as_posix(), True))
        return ignored

    def _add_rules(self, folder: Path, path: Path) -> None:
        self._rule_files[path] = read_if_present(path)
        self.rules = with_rules(self.rules, folder, self._rule_files[path], self.ignores_case)


def _with_folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def _stamp_of_file(path: Path) -> tuple[int, ...]:
    """Empty for a folder, and for a file that is not there."""
    with contextlib.suppress(OSError):
        return () if os.path.isdir(path) else look_at(os.path.realpath(path) if os.path.islink(path) else path)
    return ()


def _settings(folder: Path) -> list[tuple[str, str]]:
    """Where each comes from, and its key and value on two lines. Later ones win."""
    try:
        listed = names(git(folder, "config", "-z", "--list", "--show-origin"))
    except GitFailed:
        return []
    return list(zip(listed[::2], listed[1::2], strict=False))


def _configuration_files(folder: Path, settings: list[tuple[str, str]]) -> set[Path]:
    """Those that git reads here, or would if they existed."""
    files = {Path("/etc/gitconfig"), Path.home() / ".gitconfig", _users_git_folder() / "config"}
    files.update(filter(None, (ask_path(folder, "--git-path", name) for name in ("config", "config.worktree"))))
    for origin, setting in settings:
        if origin.startswith("file:"):
            # Git names the repository's own file from the top of the work tree.
            files.add(file := (work_tree_of(folder) or folder) / origin.removeprefix("file:"))
            key, _, value = setting.partition("\n")
            if key.startswith("include") and key.endswith(".path"):
                files.add(file.parent / os.path.expanduser(value))  # noqa: PTH111 - pathlib raises on `~x`.
    return files


def _users_git_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")


def _global_rules(folder: Path) -> Path:
    try:
        return folder / names(git(folder, "config", "-z", "--path", "--get", "core.excludesFile"))[0]
    except (GitFailed, IndexError):
        return _users_git_folder() / "ignore"
