"""Put files back as a checkpoint has them, in a way that can be undone."""

import contextlib
import posixpath
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from code_context import cancellation
from code_context.errors import NotFound
from code_context.indexing.project import Snapshot
from code_context.records import digest_of
from code_context.sources.config import FILE_NAME, BrokenConfig, ProjectConfig, load_config, read_config
from code_context.sources.exclusions import Exclusions
from code_context.sources.text import decode, read_if_present
from code_context.workspace import coverage, project_files
from code_context.workspace.checkpoints import find, head_of, refusing
from code_context.workspace.project_files import Found, Identity, Obstructed
from code_context.workspace.provenance import Provenance
from code_context.workspace.stores.checkpoints import ABSENT, Entry, Head, SavedFile
from code_context.workspace.visibility import Visibility
from code_context.workspace.workspace import Workspace

_UNTOUCHED = "Nothing was changed. Mend that, or give paths that leave it out."
_BROKEN_CONFIGURATION = (
    f"{FILE_NAME} could not be used, so its `exclude` did not count, and added and unsaved files were not looked for. "
    "Once it is mended, restore again for those."
)
_FOLDER_HIDDEN = "{} could not be used, and hid its folder. Restore again for the other files there."
_EXCLUDE_KEPT = (
    "{} was left as it is: the checkpoint lacks some of its `exclude`, so hidden files would be served. "
    "If the user wants that, name it in paths."
)
_EXCLUDE_LIFTED = "This took entries out of `exclude` in {}: the files that they hid are served again."


@dataclass
class Restoration:
    overwritten: list[str] = field(default_factory=list)
    recreated: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # Added since the checkpoint, and left alone.
    spared: list[str] = field(default_factory=list)  # Not in the checkpoint, though they may have existed then.
    not_covered: list[str] = field(default_factory=list)  # Not indexed, and added, changed or deleted since.
    withheld: int = 0  # As `not_covered`, but secret or excluded.
    warnings: list[str] = field(default_factory=list)
    undo: str | None = None  # The checkpoint that holds what was there. None if nothing was touched.


class Restore:
    """`scope` holds files and folders; "" is the whole project. `view` is the index, or why there is none."""

    def __init__(
        self, workspace: Workspace, root: Path, view: Snapshot | BrokenConfig, name: str, scope: list[str]
    ) -> None:
        self._store, self._home = workspace.checkpoints, workspace.home
        self._root, self._scope = root, set(scope)
        self._snapshot = view if isinstance(view, Snapshot) else None
        if isinstance(view, Snapshot):
            self._present = list(view.index.paths)
        else:
            # It may have been added since. A worktree's may be that of the main work tree.
            self._present = [view.path.relative_to(root).as_posix()] if view.path.is_relative_to(root) else []
        self._checkpoint = find(self._store, root, name)
        self._entries = self._store.entries(self._checkpoint)
        self._left_out = self._store.left_out(self._checkpoint)
        self._provenance = Provenance(root, self._checkpoint, self._entries, self._left_out)
        self._done = Restoration()
        self._displaces_an_only_copy = False

    def run(self, *, delete_added: bool) -> Restoration:
        wanted = self._wanted()
        self._note_what_is_not_covered()
        self._note_a_moved_head()
        with self._store.contents() as content_of:
            differing = self._differing(wanted, delete_added)
            differing = self._respecting_exclude(differing, content_of)
            for path, entry in differing.items():
                cancellation.check()
                with refusing(path, "restored", _UNTOUCHED):
                    project_files.check_writable(self._root, path)
                    if entry.digest:
                        content_of(entry.digest)
            if differing:
                with cancellation.shielded():
                    self._write(differing, content_of)
        return self._done

    def _is_asked_for(self, path: str) -> bool:
        return "" in self._scope or coverage.is_at_or_under(path, self._scope)

    def _wanted(self) -> dict[str, Entry]:
        # An automatic checkpoint says nothing about the paths that it does not hold.
        entries = dict.fromkeys(() if self._checkpoint.automatic else self._present, ABSENT) | self._entries
        wanted = {path: entries[path] for path in sorted(entries) if self._is_asked_for(path)}
        if missing := self._scope - {""} - {place for path in wanted for place in coverage.way_to(path)}:
            raise NotFound(
                f"Checkpoint {self._checkpoint.name} has nothing at {min(missing)}: it holds indexed files only. "
                "Nothing was changed; leave that path out."
            )
        return wanted

    def _note_what_is_not_covered(self) -> None:
        if not self._snapshot:
            self._done.warnings.append(_BROKEN_CONFIGURATION)
        elif self._checkpoint.is_surveyed:
            visibility, indexed = Visibility(self._snapshot), self._snapshot.index.paths
            differing = coverage.differences(self._root, self._home, self._checkpoint, self._entries, self._left_out)
            paths = sorted(path for path in differing if path not in indexed and self._is_asked_for(path))
            self._done.not_covered = [path for path in paths if not visibility.hides(path)]
            self._done.withheld = len(paths) - len(self._done.not_covered)
        elif not self._checkpoint.automatic:
            self._done.warnings.append(
                "An earlier release made this checkpoint, and did not record the files that it left out. "
                "So changes to those are unknown, and nothing is deleted."
            )

    def _note_a_moved_head(self) -> None:
        then, now = self._checkpoint.head, head_of(self._root)
        if then and now and then != now:
            warning = f"The checkpoint was made on {_described(then)}, and this is {_described(now)}."
            if then.commit != now.commit:
                warning += " git was not touched, so what differs between the two shows as uncommitted changes."
            self._done.warnings.append(warning)

    def _differing(self, wanted: dict[str, Entry], delete_added: bool) -> dict[str, Entry]:
        """The paths to write or delete."""
        differing, seen = {}, set()
        for path, entry in sorted(wanted.items(), key=lambda it: it[1] == ABSENT):
            cancellation.check()
            try:
                found = project_files.read(self._root, path)
            except Obstructed as obstacle:
                if entry == ABSENT and not delete_added:
                    self._done.kept.append(path)
                    continue
                with refusing(path, "restored", _UNTOUCHED):
                    raise obstacle from None
            # Where the file system ignores case, an added `a.py` can be the checkpoint's own `A.py`.
            file = (path.casefold(), found and found.identity)
            if entry != ABSENT:
                seen.add(file)
                if not found or (digest_of(found.data), found.mode) != (entry.digest, entry.mode):
                    differing[path] = entry
                    self._displaces_an_only_copy |= bool(found and self._provenance.is_older_and_unsaved(path, found))
            elif found and file not in seen and self._may_delete(path, found, delete_added):
                differing[path] = entry
                self._displaces_an_only_copy = True
        return differing

    def _may_delete(self, path: str, found: Found, delete_added: bool) -> bool:
        if path not in self._entries and not self._provenance.is_certainly_added(path, found):
            self._done.spared.append(path)
            return False
        if not delete_added:
            self._done.kept.append(path)
        return delete_added

    def _respecting_exclude(
        self, differing: dict[str, Entry], content_of: Callable[[bytes], bytes]
    ) -> dict[str, Entry]:
        """What the user has excluded since is neither touched nor exposed."""
        configs = [path for path in differing if posixpath.basename(path) == FILE_NAME]
        if not self._snapshot or (configs and all(map(self._was_restored, configs))):
            return differing
        excluded = Exclusions(self._root)
        allowed = {path: entry for path, entry in differing.items() if not excluded.covers(path)}
        withheld = differing.keys() - allowed.keys()
        for path in configs:
            digest = differing[path].digest
            try:
                now = load_config(self._root) if path == FILE_NAME else read_config((self._root / path).parent)
            except BrokenConfig:
                # It hides its whole folder, itself included, and must be mended first.
                if not excluded.covers(posixpath.dirname(path)):
                    allowed[path] = differing[path]
                    self._done.warnings.append(_FOLDER_HIDDEN.format(path))
                continue
            if path in allowed and _hides_less(content_of(digest) if digest else b"", now):
                if path not in self._scope:
                    del allowed[path]
                self._done.warnings.append((_EXCLUDE_LIFTED if path in allowed else _EXCLUDE_KEPT).format(path))
        self._done.withheld += len(withheld - allowed.keys())
        return allowed

    def _was_restored(self, path: str) -> bool:
        """An undo may take back a configuration that its restore wrote."""
        digest = digest_of(read_if_present(self._root / path))
        return self._checkpoint.automatic and self._store.was_saved_before(digest, self._checkpoint)

    def _write(self, differing: dict[str, Entry], content_of: Callable[[bytes], bytes]) -> None:
        root, done = self._root, self._done
        identities: dict[str, Identity] = {}

        def as_they_are() -> Iterator[SavedFile]:
            for path in differing:
                with refusing(path, "saved", "Nothing was changed."):
                    found = project_files.read(root, path)
                if found:
                    identities[path] = found.identity
                yield SavedFile(path, found.data, found.mode) if found else SavedFile(path, None, 0)

        undo = self._store.save(root, None, as_they_are(), head=head_of(root), lasting=self._displaces_an_only_copy)
        done.undo = undo.name
        for count, (path, entry) in enumerate(differing.items()):
            with refusing(path, "restored", f"{count} other files were; restoring {done.undo} undoes that."):
                if entry.digest:
                    project_files.write(root, path, content_of(entry.digest), entry.mode, identities.get(path))
                    (done.overwritten if path in identities else done.recreated).append(path)
                else:
                    project_files.delete(root, path, identities.get(path))
                    done.deleted.append(path)
        self._store.prune(root)


def _described(head: Head) -> str:
    commit = head.commit[:10] or "no commit"
    return f"branch {head.branch} at {commit}" if head.branch else f"a detached HEAD at {commit}"


def _hides_less(old: bytes, present: ProjectConfig) -> bool:
    # One that cannot be used stops every answer, and so exposes nothing.
    with contextlib.suppress(ValueError, RecursionError):
        then, now = set(ProjectConfig.model_validate(tomllib.loads(decode(old))).exclude), set(present.exclude)
        return any(not glob.startswith("!") for glob in now - then) or any(glob.startswith("!") for glob in then - now)
    return False
