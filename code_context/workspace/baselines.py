"""What `since` names, a checkpoint or a git commit, and the paths that may differ from it."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from code_context import limits
from code_context.errors import NotFound
from code_context.indexing.project import Snapshot
from code_context.records import digest_of
from code_context.sources.checkout import Checkout
from code_context.sources.git import git, names
from code_context.sources.text import Skipped, read_bytes
from code_context.workspace import revisions
from code_context.workspace.revisions import Version
from code_context.workspace.stores.checkpoints import ABSENT, Checkpoint, CheckpointStore
from code_context.workspace.visibility import Visibility, showable_text


class Suspect(NamedTuple):
    existed: bool
    state: str | None = None  # What `git status` says: staged, unstaged, partly staged, untracked or conflicted.
    may_be_undone: bool = False  # Changed by a later commit and again since, perhaps back.


class Baseline(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def suspects(self) -> dict[str, Suspect]: ...

    def texts(self, paths: list[str]) -> dict[str, str]:
        """The old text of each of these that can be had and shown."""


def baseline_named(since: str, snapshot: Snapshot, store: CheckpointStore, visibility: Visibility) -> Baseline:
    root = snapshot.project.root
    if checkpoint := store.named(root, since):
        return _CheckpointBaseline(store, checkpoint, snapshot)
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
    description = f"{since} ({commit[:10] or 'no commits yet'})"
    return _GitBaseline(description, visibility.checkout, commit)


class _CheckpointBaseline:
    def __init__(self, store: CheckpointStore, checkpoint: Checkpoint, snapshot: Snapshot) -> None:
        self.description = f"checkpoint {checkpoint.name}"
        self._store, self._entries = store, store.entries(checkpoint)
        current = snapshot.index.digests()
        paths = self._entries.keys() if checkpoint.automatic else self._entries.keys() | current.keys()
        # A file that has left the index may still be on disk as it was.
        for path in self._entries.keys() - current.keys():
            with contextlib.suppress(Skipped):
                current[path] = digest_of(read_bytes(snapshot.project.root / path))
        self.suspects = {
            path: Suspect(existed=old is not None)
            for path in paths
            if (old := self._entries.get(path, ABSENT).digest) != current.get(path)
        }

    def texts(self, paths: list[str]) -> dict[str, str]:
        texts, room = {}, limits.COMPARED_BYTES
        for path in paths:
            digest = self._entries[path].digest
            if digest and room > 0 and (text := showable_text(path, self._store.content(digest))) is not None:
                texts[path] = text
                room -= len(text)
        return texts


@dataclass(frozen=True, slots=True)
class _Old:
    folder: Path  # The repository, or the submodule, that has the blob.
    version: Version


class _GitBaseline:
    def __init__(self, description: str, checkout: Checkout, commit: str) -> None:
        self.description = description
        self.suspects: dict[str, Suspect] = {}
        self._old: dict[str, _Old] = {}
        self._compare(checkout, commit, "")

    def texts(self, paths: list[str]) -> dict[str, str]:
        versions_by_folder: dict[Path, list[Version]] = defaultdict(list)
        for path in paths:
            if (old := self._old[path]).version.is_file:
                versions_by_folder[old.folder].append(old.version._replace(path=path))
        found: dict[str, str] = {}
        for folder, versions in versions_by_folder.items():
            texts = revisions.texts_of(folder, versions)
            found |= {version.path: text for version, text in texts.items() if text is not None}
        return found

    def _compare(self, checkout: Checkout, commit: str, prefix: str) -> None:
        folder = checkout.folder
        versions, states = _status(folder)
        head = revisions.commit_of(folder, "HEAD")
        committed: dict[str, Version] = {}
        if commit != head:
            trees = (each or revisions.empty_tree(folder) for each in (commit, head))
            committed = {delta.old.path: delta.old for delta in revisions.deltas_between(folder, *trees)}
        # git is not let into submodules, so each is asked by itself.
        present = {path for path in checkout.submodules if revisions.is_checked_out(folder / path)}
        for path, version in (versions | committed).items():
            if path not in present:
                self.suspects[prefix + path] = Suspect(
                    version.exists, states.get(path), path in committed and path in states
                )
                self._old[prefix + path] = _Old(folder, version)
        for path in present:
            pinned = revisions.ask(folder, "rev-parse", "--verify", "--quiet", f"{commit}:./{path}") if commit else ""
            known = revisions.commit_of(folder / path, pinned) if pinned else ""
            self._compare(Checkout.read(folder / path), known, f"{prefix}{path}/")


def _status(folder: Path) -> tuple[dict[str, Version], dict[str, str]]:
    """HEAD's version, and the state, of each path that differs from HEAD."""
    prefix = revisions.ask(folder, "rev-parse", "--show-prefix")
    versions: dict[str, Version] = {}
    states: dict[str, str] = {}
    for line in names(git(folder, "status", "--porcelain=v2", "-z", "--no-renames", "-uall", "--", ".")):
        if line[0] == "1":
            _, letters, _, mode, _, _, blob, _, path = line.split(" ", 8)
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
    return versions, states
