"""Create, list, restore and delete checkpoints."""

import contextlib
import time
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from code_context import cancellation, limits
from code_context.errors import NotReady
from code_context.indexing.project import Snapshot
from code_context.sources.config import FILE_NAME, BrokenConfig
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    Name,
    ProjectId,
    TokenBudget,
    relative_path,
)
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import Paged, Record, Result, counted, listing, moment, paginate
from code_context.workspace import checkpoints
from code_context.workspace.restore import Restore
from code_context.workspace.stores.checkpoints import Checkpoint
from code_context.workspace.trust import may_restore, trusted_pin

_PATHS_SHOWN = 20


class ListedCheckpoint(Record):
    name: str
    created_at: str
    files: int
    automatic: bool

    def render(self) -> str:
        origin = ", as they were before a restore or a rename" if self.automatic else ""
        return f"{self.name}  {self.created_at}  {counted(self.files, 'file')}{origin}"


class CreatedCheckpoint(Result, ListedCheckpoint):
    def body(self) -> list[str]:
        saved = counted(self.files, "indexed file")
        return [
            f"Saved {saved} as {self.name}. Pass that name to get_changes as since, or to restore_checkpoint.",
            "Ignored, binary, lock, oversized and secret files are not in it.",
        ]


class DeletedCheckpoint(Result, ListedCheckpoint):
    def body(self) -> list[str]:
        return [f"Deleted checkpoint {self.name}. The project's files are untouched."]


class CheckpointList(Paged):
    checkpoints: list[ListedCheckpoint]

    def body(self) -> list[str]:
        return [each.render() for each in self.checkpoints] or ["No checkpoints yet. create_checkpoint makes one."]


class Restored(Result):
    name: str
    overwritten: list[str]
    recreated: list[str]
    deleted: list[str]
    kept: list[str]
    spared: list[str]  # Not in the checkpoint, and never deleted: they may have existed then.
    not_covered: list[str]  # Not indexed, and added, changed or deleted since.
    withheld: int  # Secret or excluded files that differ and were left alone.
    warnings: list[str]
    undo: str | None
    trusted: bool  # False if the restore itself changed the pinned commands.

    def body(self) -> list[str]:
        touched = len(self.overwritten) + len(self.recreated) + len(self.deleted)
        if touched:
            opening = f"Restored {counted(touched, 'file')} to {self.name}."
        elif self.spared or self.not_covered or self.withheld or self.warnings:
            opening = "No file was restored."
        else:
            opening = "Nothing needed restoring."
        groups = {
            "overwritten": self.overwritten,
            "recreated": self.recreated,
            "deleted": self.deleted,
            "added since and kept (delete_added removes them)": self.kept,
        }
        return [opening, *(f"{what}: {listing(paths, _PATHS_SHOWN)}" for what, paths in groups.items() if paths)]

    def closing(self) -> list[str]:
        lines = []
        if self.undo:
            deleting = ", delete_added=true" if self.recreated else ""
            lines.append(f'undo: restore_checkpoint(name="{self.undo}"{deleting})')
        if not self.trusted:
            lines.append(
                f"This changed the commands in {FILE_NAME}: to run or restore again, the user must run `trust` again."
            )
        lines += self.warnings
        if self.spared:
            lines.append(f"not in the checkpoint, but may be older, so kept: {listing(self.spared, _PATHS_SHOWN)}")
        if self.not_covered:
            unsaved = listing(self.not_covered, _PATHS_SHOWN)
            lines.append(f"still different, since checkpoints cover indexed files only: {unsaved}")
        if self.withheld:
            lines.append(f"still different: {counted(self.withheld, 'secret or excluded file')}")
        return lines


@tool("adds")
def create_checkpoint(call: Call, project_id: ProjectId, name: Name) -> CreatedCheckpoint:
    """Save the indexed files' contents before a risky edit, outside the repository and git."""
    with caught_up(call, project_id, "so the checkpoint would lack them") as snapshot:
        checkpoint = checkpoints.create(call.services.workspace, snapshot, name.strip())
    return CreatedCheckpoint(**dict(_listed(checkpoint)))


@tool()
def list_checkpoints(
    call: Call,
    project_id: ProjectId,
    limit: Limit = 50,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> CheckpointList:
    """The saved checkpoints, newest first."""
    found = call.services.workspace.checkpoints.all(call.projects.find(project_id).root)
    page = paginate(found, _listed, identity=lambda it: it.id, limit=limit, token_budget=token_budget, cursor=cursor)
    return CheckpointList(checkpoints=page.rows, omitted=page.omitted, next_cursor=page.next_cursor)


@tool("destroys")
def restore_checkpoint(
    call: Call,
    project_id: ProjectId,
    name: Name,
    paths: Annotated[
        list[Name] | None, Field(min_length=1, max_length=limits.COMPARED_FILES, description="Files or folders")
    ] = None,
    delete_added: Annotated[bool, Field(description="Also delete the files added since")] = False,
) -> Restored:
    """Put files back as a checkpoint has them, first saving what is there for undo. Needs the user's `trust`."""
    workspace, root = call.services.workspace, call.projects.find(project_id).root
    if not may_restore(workspace.trust, root):
        trusted_pin(workspace.trust, root)
    scope = [relative_path(root, path) for path in paths or ["."]]
    with workspace.occupying(root, "A restore"), contextlib.ExitStack() as stack:
        try:
            view: Snapshot | BrokenConfig = stack.enter_context(caught_up(call, project_id, "so nothing was restored"))
        except BrokenConfig as broken:
            view = broken
        done = Restore(workspace, root, view, name.strip(), scope).run(delete_added=delete_added)
    with cancellation.shielded():
        return Restored(name=name.strip(), trusted=may_restore(workspace.trust, root), **vars(done))


@tool("destroys")
def delete_checkpoint(call: Call, project_id: ProjectId, name: Name) -> DeletedCheckpoint:
    """Delete a checkpoint for good. The project's files are untouched."""
    workspace, root = call.services.workspace, call.projects.find(project_id).root
    # A restore that is under way still reads the checkpoint's contents.
    with workspace.occupying(root, "Deleting a checkpoint"):
        checkpoint = checkpoints.find(workspace.checkpoints, root, name.strip())
        workspace.checkpoints.delete(checkpoint)
    return DeletedCheckpoint(**dict(_listed(checkpoint)))


@contextlib.contextmanager
def caught_up(call: Call, project_id: str, consequence: str) -> Iterator[Snapshot]:
    deadline = time.monotonic() + limits.FIRST_INDEX_WAIT_SECONDS
    while True:
        # Each turn waits a while for the index.
        with call.open(project_id) as snapshot:
            if not snapshot.pending_files:
                yield snapshot
                return
        if time.monotonic() > deadline:
            raise NotReady(f"Some changed files are not indexed yet, {consequence}. Ask again shortly.")


def _listed(checkpoint: Checkpoint) -> ListedCheckpoint:
    return ListedCheckpoint(
        name=checkpoint.name,
        created_at=moment(checkpoint.created_at),
        files=checkpoint.file_count,
        automatic=checkpoint.automatic,
    )
