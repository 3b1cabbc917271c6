"""Check what a lesson rests on: a commit, files that it changed, and a validation that passed on them."""

import contextlib

from code_context.errors import InvalidArgument
from code_context.indexing.project import Snapshot
from code_context.workspace import revisions
from code_context.workspace.stores.notes import Evidence
from code_context.workspace.stores.trust import TrustStore
from code_context.workspace.visibility import Visibility


def checked_evidence(trust: TrustStore, snapshot: Snapshot, ref: str, files: list[str], validation: str) -> Evidence:
    """Without `files`, the evidence is all that the commit changed."""
    root, visibility = snapshot.project.root, Visibility(snapshot)
    commit = revisions.commit_of(root, ref) if visibility.checkout.has_git else ""
    if not commit:
        raise InvalidArgument(f"{ref[:200]!r} is no commit of this repository. Commit the fix, and give its hash.")
    changed = [each.new.path for each in revisions.deltas_of(root, commit) if not visibility.hides(each.new.path)]
    if not changed:
        raise InvalidArgument(f"Commit {commit[:10]} changed no file of this project. Give the one that did.")
    if strangers := set(files).difference(changed):
        raise InvalidArgument(f"Commit {commit[:10]} did not change {min(strangers)}. Leave it out of the evidence.")
    files = sorted(set(files or changed))
    run = trust.last_run(root, validation)
    if not (run and run.passed):
        outcome = "did not pass when it last ran" if run else "has not run"
        raise InvalidArgument(f"The validation {validation[:200]!r} {outcome}. Make run_validation pass first.")
    for path in files:
        with contextlib.suppress(OSError):
            if (root / path).lstat().st_mtime > run.ended_at:
                raise InvalidArgument(f"{path} was written after {validation} last ran. Call run_validation again.")
    return Evidence(commit, files, validation, run.ended_at)
