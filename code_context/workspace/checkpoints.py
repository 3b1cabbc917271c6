"""Save a project's indexed files under a name, and put them back in a way that can be undone."""

import contextlib
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from code_context import limits
from code_context.errors import CodeContextError, Conflict, InvalidArgument, LimitExceeded, NotFound
from code_context.indexing.project import Snapshot
from code_context.records import digest_of
from code_context.workspace import project_files
from code_context.workspace.project_files import Identity, Obstructed
from code_context.workspace.stores.checkpoints import (
    ABSENT,
    AUTOMATIC_PREFIX,
    Checkpoint,
    CheckpointStore,
    Entry,
    SavedFile,
)


@dataclass
class Restoration:
    overwritten: list[str] = field(default_factory=list)
    recreated: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # Added since the checkpoint, and left alone.
    undo: str | None = None  # The checkpoint that holds what was there. None if nothing was touched.


def create(store: CheckpointStore, snapshot: Snapshot, name: str) -> Checkpoint:
    if len(name) > limits.CHECKPOINT_NAME_CHARACTERS:
        raise LimitExceeded(f"A checkpoint's name has {limits.CHECKPOINT_NAME_CHARACTERS} characters at most.")
    if not name.isprintable() or name.startswith(AUTOMATIC_PREFIX):
        raise InvalidArgument(f"A checkpoint's name is one line, not starting with {AUTOMATIC_PREFIX}. Choose another.")
    root = snapshot.project.root

    def files() -> Iterator[SavedFile]:
        for path in snapshot.index.paths:
            with _refusing(path, "saved", "No checkpoint was made."):
                found = project_files.read(root, path)
            if found:
                yield SavedFile(path, found.data, found.mode)

    return store.save(root, name, files())


def find(store: CheckpointStore, root: Path, name: str) -> Checkpoint:
    if checkpoint := store.named(root, name):
        return checkpoint
    raise NotFound(f"{root} has no checkpoint called {name[:200]!r}. list_checkpoints names them.")


def restore(
    store: CheckpointStore, root: Path, indexed: Collection[str], name: str, scope: list[str], *, delete_added: bool
) -> Restoration:
    """`scope` holds files and folders; "" is the whole project."""
    wanted = _wanted(store, root, indexed, name, scope)
    done = Restoration()
    differing = _differing(root, wanted, delete_added, done)
    if not differing:
        return done
    identities: dict[str, Identity] = {}

    def as_they_are() -> Iterator[SavedFile]:
        for path in differing:
            with _refusing(path, "saved", "Nothing was changed."):
                found = project_files.read(root, path)
            if found:
                identities[path] = found.identity
            yield SavedFile(path, found.data, found.mode) if found else SavedFile(path, None, 0)

    done.undo = store.save(root, None, as_they_are()).name
    for count, path in enumerate(differing):
        digest, mode = wanted[path]
        with _refusing(path, "restored", f"{count} other files were; restoring {done.undo} undoes that."):
            if digest:
                project_files.write(root, path, store.content(digest), mode, identities.get(path))
            else:
                project_files.delete(root, path, identities.get(path))
        (done.deleted if not digest else done.overwritten if path in identities else done.recreated).append(path)
    store.prune(root)
    return done


def _wanted(
    store: CheckpointStore, root: Path, indexed: Collection[str], name: str, scope: list[str]
) -> dict[str, Entry]:
    checkpoint = find(store, root, name)
    # An automatic checkpoint says nothing about the paths that it does not hold.
    entries = dict.fromkeys(() if checkpoint.automatic else indexed, ABSENT) | store.entries(checkpoint)
    asked, met, wanted = set(scope), set(), {}
    for path in sorted(entries):
        parts = path.split("/")
        if holders := asked.intersection("/".join(parts[:depth]) for depth in range(len(parts) + 1)):
            met |= holders
            wanted[path] = entries[path]
    if missing := asked - met - {""}:
        raise NotFound(f"Checkpoint {name} has nothing at {min(missing)}. Nothing was changed; leave that path out.")
    return wanted


def _differing(root: Path, wanted: dict[str, Entry], delete_added: bool, done: Restoration) -> list[str]:
    """The paths to write or delete, each known to be free of obstacles. Added files that stay are noted in `done`."""
    differing, seen = [], set()
    remedy = "Nothing was changed. Mend that, or give paths that leave it out."
    for path, entry in sorted(wanted.items(), key=lambda it: it[1] == ABSENT):
        if entry == ABSENT and not delete_added:
            done.kept += [path] * os.path.lexists(root / path)
            continue
        with _refusing(path, "restored", remedy):
            found = project_files.read(root, path)
            # Where the file system ignores case, an added `a.py` can be the checkpoint's own `A.py`.
            file = (path.casefold(), found and found.identity)
            is_alias = entry == ABSENT and file in seen
            seen.add(file)
            if entry != (Entry(digest_of(found.data), found.mode) if found else ABSENT) and not is_alias:
                project_files.check_writable(root, path)
                differing.append(path)
    return differing


@contextlib.contextmanager
def _refusing(path: str, verb: str, consequence: str) -> Iterator[None]:
    try:
        yield
    except (Obstructed, CodeContextError) as obstacle:
        raise Conflict(f"{path} cannot be {verb}: {str(obstacle).rstrip('.')}. {consequence}") from None
