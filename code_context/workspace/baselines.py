"""What `since` names, a checkpoint or a git commit, and the paths that may differ from it."""

import contextlib
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from code_context import cancellation, limits
from code_context.errors import CodeContextError, NotFound
from code_context.indexing.project import Snapshot
from code_context.platform.spelling import Speller
from code_context.records import digest_of
from code_context.sources.checkout import Checkout
from code_context.sources.git import git, names
from code_context.sources.text import Skipped, read_bytes
from code_context.workspace import coverage, git_index, revisions
from code_context.workspace.revisions import Version
from code_context.workspace.stores.checkpoints import Checkpoint
from code_context.workspace.visibility import Visibility
from code_context.workspace.workspace import Workspace

OUTSIDE_CHECKOUT = "outside the sparse checkout"
FILTERED = "git stores it through a filter"
NOT_SAVED = "the checkpoint does not hold it"

_PATHS_IN_A_COMMAND = 100


class Suspect(NamedTuple):
    existed: bool
    state: str | None = None  # What `git status` says: staged, unstaged, partly staged, untracked or conflicted.
    obstacle: str | None = None  # Why its two versions cannot be compared.
    is_off_disk: bool = False  # It exists, outside a sparse checkout.


class Baseline(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def suspects(self) -> dict[str, Suspect]: ...

    @property
    def undecided(self) -> list[str]:
        """Files that were written to, and of which only a filter could tell whether they differ."""

    def texts(self, paths: list[str], visibility: Visibility) -> dict[str, str]:
        """The old text of each of these that can be had and shown."""


def baseline_named(since: str, snapshot: Snapshot, workspace: Workspace, visibility: Visibility) -> Baseline:
    root, remark = snapshot.project.root, ""
    try:
        checkpoint = workspace.checkpoints.named(root, since)
    except CodeContextError:
        # Trouble with the checkpoints does not stand in the way of a question for git.
        if not (visibility.checkout.has_git and (since == "HEAD" or revisions.commit_of(root, since))):
            raise
        checkpoint, remark = None, "; checkpoints cannot be read, see check_index"
    if checkpoint:
        visibility.follow_renames(visibility.checkout)
        return _CheckpointBaseline(workspace, checkpoint, snapshot)
    if not visibility.checkout.has_git:
        raise NotFound(
            f"{root} is not kept in git, and has no checkpoint called {since!r}. "
            "Call create_checkpoint, and later pass its name as since."
        )
    commit = revisions.commit_of(root, since)
    if not commit and since != "HEAD":
        raise NotFound(
            f"{since[:200]!r} is neither a checkpoint nor a commit that this clone has. "
            "Give a branch, tag or commit, or a name from list_checkpoints."
        )
    description = f"{since} ({commit[:10] or 'no commits yet'}{remark})"
    visibility.follow_renames(visibility.checkout, since=commit)
    return _GitBaseline(description, visibility.checkout, commit)


class _CheckpointBaseline:
    def __init__(self, workspace: Workspace, checkpoint: Checkpoint, snapshot: Snapshot) -> None:
        self.description = f"checkpoint {checkpoint.name}"
        self.undecided: list[str] = []
        self._root, self._store = snapshot.project.root, workspace.checkpoints
        self._entries = self._store.entries(checkpoint)
        current = snapshot.index.digests()
        self.suspects = self._saved_and_changed(current)
        if checkpoint.is_surveyed:
            left_out = self._store.left_out(checkpoint)
            unsaved = coverage.differences(self._root, workspace.home, checkpoint, self._entries, left_out)
            self.suspects |= {path: Suspect(was, obstacle=NOT_SAVED if was else None) for path, was in unsaved.items()}
        elif not checkpoint.automatic:
            self.description += " (indexed files only)"
            self.suspects |= {path: Suspect(existed=False) for path in current.keys() - self._entries.keys()}

    def texts(self, paths: list[str], visibility: Visibility) -> dict[str, str]:
        texts, room = {}, limits.COMPARED_BYTES
        with self._store.contents() as content_of:
            for path in paths:
                cancellation.check()
                digest = self._entries[path].digest
                if digest and room > 0 and (text := visibility.text_of(path, content_of(digest))) is not None:
                    texts[path] = text
                    room -= len(text)
        return texts

    def _saved_and_changed(self, current: dict[str, bytes]) -> dict[str, Suspect]:
        # A file that has left the index may still be on disk as it was.
        speller = Speller(self._root)
        for path in (it for it in self._entries.keys() - current.keys() if speller.as_listed(it) == it):
            with contextlib.suppress(Skipped):
                current[path] = digest_of(read_bytes(self._root / path))
        changed = {path: entry.digest for path, entry in self._entries.items() if entry.digest != current.get(path)}
        off_disk = git_index.outside_checkout(self._root) if changed.keys() - current.keys() else {}
        suspects = {}
        with self._store.contents() as content_of:
            for path, digest in changed.items():
                if path not in off_disk:
                    suspects[path] = Suspect(existed=digest is not None)
                elif not (digest and revisions.is_among(content_of(digest), [off_disk[path]])):
                    suspects[path] = Suspect(digest is not None, obstacle=OUTSIDE_CHECKOUT, is_off_disk=True)
        return suspects


@dataclass(frozen=True, slots=True)
class _Old:
    folder: Path  # The repository, or the submodule, that has the blob.
    version: Version


class _GitBaseline:
    def __init__(self, description: str, checkout: Checkout, commit: str) -> None:
        self.description = description
        self.suspects: dict[str, Suspect] = {}
        self.undecided: list[str] = []
        self._old: dict[str, _Old] = {}
        self._compare(checkout, commit, "")

    def texts(self, paths: list[str], visibility: Visibility) -> dict[str, str]:
        versions_by_folder: dict[Path, list[Version]] = defaultdict(list)
        for path in paths:
            if (old := self._old[path]).version.is_file:
                versions_by_folder[old.folder].append(old.version._replace(path=path))
        found: dict[str, str] = {}
        for folder, versions in versions_by_folder.items():
            texts = visibility.texts_of(folder, versions)
            found |= {version.path: text for version, text in texts.items() if text is not None}
        return found

    def _compare(self, checkout: Checkout, commit: str, prefix: str) -> None:
        folder = checkout.folder
        versions, states, staged = _status(folder)
        head = revisions.commit_of(folder, "HEAD")
        committed: dict[str, Version] = {}
        if commit != head:
            trees = (each or revisions.empty_tree(folder) for each in (commit, head))
            committed = {delta.old.path: delta.old for delta in revisions.deltas_between(folder, *trees)}
        # git is not let into submodules, so each is asked by itself.
        present = {path for path in checkout.submodules if revisions.is_checked_out(folder / path)}
        changed = {path: version for path, version in (versions | committed).items() if path not in present}
        for path in _changed_back(folder, {path: changed[path] for path in committed.keys() & states.keys() - present}):
            del changed[path]
        filtered = git_index.behind_filters(
            folder, {path: it.blob for path, it in changed.items() if it.is_file}, staged
        )
        is_any_missing = any(not os.path.lexists(folder / path) for path in changed)
        off_disk = git_index.outside_checkout(folder) if is_any_missing else {}
        speller = Speller(folder)
        for path, version in changed.items():
            state, (is_edited, is_comparable) = states.get(path), filtered.get(path, (True, True))
            # With its filter switched off, git takes any such file that was touched for an edited one.
            if not is_edited:
                state = "staged" if state == "partly staged" else None
                if not state and path not in committed:
                    if is_edited is None:
                        self.undecided.append(prefix + path)
                    continue
            obstacle = OUTSIDE_CHECKOUT if path in off_disk else None if is_comparable else FILTERED
            # Git may spell it in another way than the disk does. If it lists both ways, it has been told of a rename.
            listed = path if (respelt := speller.as_listed(path)) in changed else respelt
            self.suspects[prefix + listed] = Suspect(version.exists, state, obstacle, path in off_disk)
            self._old[prefix + listed] = _Old(folder, version)
        for path in present:
            pinned = revisions.ask(folder, "rev-parse", "--verify", "--quiet", f"{commit}:./{path}") if commit else ""
            known = revisions.commit_of(folder / path, pinned) if pinned else ""
            self._compare(Checkout.read(folder / path), known, f"{prefix}{path}/")


def _changed_back(folder: Path, old: dict[str, Version]) -> list[str]:
    """Of files that a later commit changed and that have changed again since, those that are as they were."""
    paths = [path for path, version in old.items() if version.is_file and _is_regular(folder / path)]
    same = []
    for start in range(0, len(paths), _PATHS_IN_A_COMMAND):
        some = paths[start : start + _PATHS_IN_A_COMMAND]
        blobs = revisions.ask(folder, "hash-object", "--", *some).split()
        same += [path for path, blob in zip(some, blobs, strict=False) if blob == old[path].blob]
    return same


def _is_regular(path: Path) -> bool:
    return os.path.isfile(path) and os.path.realpath(path) == str(path)


class _Status(NamedTuple):
    """Of each path that differs from HEAD."""

    versions: dict[str, Version]  # As HEAD has them.
    states: dict[str, str]
    staged: dict[str, str]  # The blob in git's index, where the file on disk seems to differ from it in content alone.


def _status(folder: Path) -> _Status:
    prefix = revisions.ask(folder, "rev-parse", "--show-prefix")
    versions: dict[str, Version] = {}
    states: dict[str, str] = {}
    staged: dict[str, str] = {}
    for line in names(git(folder, "status", "--porcelain=v2", "-z", "--no-renames", "-uall", "--", ".")):
        if line[0] == "1":
            _, letters, _, mode, staged_mode, disk_mode, blob, staged_blob, path = line.split(" ", 8)
            if letters[1] == "M" and staged_mode == disk_mode and disk_mode.startswith("100"):
                staged[path.removeprefix(prefix)] = staged_blob
            state = "unstaged" if letters[0] == "." else "staged" if letters[1] == "." else "partly staged"
        elif line[0] == "u":
            _, _, _, _, mode, _, _, _, blob, _, path = line.split(" ", 10)
            state = "conflicted"
        elif line[0] == "?" and not line.endswith("/"):
            mode, blob, path, state = "0", "", line[2:], "untracked"
        else:
            continue
        path = path.removeprefix(prefix)
        # After `git rm --cached` a path is listed twice, and the first entry knows its old version.
        versions.setdefault(path, Version(path, mode, blob))
        states[path] = state
    return _Status(versions, states, staged)
