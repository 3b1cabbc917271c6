"""Save a project's indexed files under a name, with a record of all else that was there."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from code_context import cancellation, limits
from code_context.errors import CodeContextError, Conflict, InvalidArgument, LimitExceeded, NotFound
from code_context.indexing.project import Snapshot
from code_context.sources.git import work_tree_of
from code_context.workspace import coverage, project_files, revisions
from code_context.workspace.project_files import Obstructed
from code_context.workspace.stores.checkpoints import AUTOMATIC_PREFIX, Checkpoint, CheckpointStore, Head, SavedFile
from code_context.workspace.visibility import printable
from code_context.workspace.workspace import Workspace

# Files get their times from a clock that lags by up to this much.
_CLOCK_TICK_SECONDS = 0.02


def create(workspace: Workspace, snapshot: Snapshot, name: str) -> Checkpoint:
    if len(name) > limits.CHECKPOINT_NAME_CHARACTERS:
        raise LimitExceeded(f"A checkpoint's name has {limits.CHECKPOINT_NAME_CHARACTERS} characters at most.")
    if not name.isprintable() or name.startswith(AUTOMATIC_PREFIX):
        raise InvalidArgument(f"A checkpoint's name is one line, not starting with {AUTOMATIC_PREFIX}. Choose another.")
    root, indexed = snapshot.project.root, snapshot.index.paths

    def files() -> Iterator[SavedFile]:
        for path in indexed:
            cancellation.check()
            with refusing(path, "saved", "No checkpoint was made."):
                found = project_files.read(root, path)
            if found:
                yield SavedFile(path, found.data, found.mode, found.identity.inode)

    left_out = coverage.left_out(root, workspace.home, indexed)
    checkpoint = workspace.checkpoints.save(root, name, files(), head=head_of(root), left_out=left_out)
    # A file that is made after this call must never look older than the checkpoint.
    time.sleep(max(0, checkpoint.created_at + _CLOCK_TICK_SECONDS - time.time()))
    return checkpoint


def find(store: CheckpointStore, root: Path, name: str) -> Checkpoint:
    if checkpoint := store.named(root, name):
        return checkpoint
    raise NotFound(f"{root} has no checkpoint called {name[:200]!r}. list_checkpoints names them.")


def head_of(root: Path) -> Head | None:
    if not work_tree_of(root):
        return None
    branch = revisions.ask(root, "symbolic-ref", "--quiet", "--short", "HEAD")
    return Head(printable(branch), revisions.commit_of(root, "HEAD"))


@contextlib.contextmanager
def refusing(path: str, verb: str, consequence: str) -> Iterator[None]:
    try:
        yield
    except (Obstructed, CodeContextError) as obstacle:
        raise Conflict(f"{path} cannot be {verb}: {str(obstacle).rstrip('.')}. {consequence}") from None
