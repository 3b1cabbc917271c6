"""What was in a project at a checkpoint besides the files that it saved, and what has become of that."""

import contextlib
import os
import stat
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from code_context import cancellation, limits
from code_context.platform.files import is_link, is_link_status
from code_context.records import digest_of
from code_context.sources import reasons
from code_context.sources.tree import SourceTree
from code_context.workspace import git_index, project_files
from code_context.workspace.project_files import Obstructed
from code_context.workspace.stores.checkpoints import Checkpoint, Trace
from code_context.workspace.visibility import printable


class Survey(NamedTuple):
    """All that is on the disk, read afresh rather than from the index."""

    files: set[str]  # Those whose changes matter: all but the ones that git ignores.
    passed_over: set[str]  # Ignored files, and folders that stand for all that is in them.


def survey(root: Path, home: Path) -> Survey:
    tree = SourceTree(root, home)
    tree.refresh()
    found = Survey(set(tree.files), set())
    for path, reason in tree.skipped().items():
        is_file = is_link(root / path) or os.path.isfile(root / path)
        (found.files if is_file and reason != reasons.IGNORED else found.passed_over).add(path)
    return found


def left_out(root: Path, home: Path, saved: Collection[str]) -> dict[str, Trace | None]:
    """Each path at or under which something exists that is not among the saved files."""
    found = survey(root, home)
    traces: dict[str, Trace | None] = dict.fromkeys(found.passed_over | _not_checked_out(root))
    room = limits.COMPARED_BYTES
    statuses = {path: status for path in found.files if path not in saved and (status := _status(root, path))}
    for path, status in sorted(statuses.items(), key=lambda it: it[1].st_size):
        room -= status.st_size
        traces[path] = Trace(status.st_size, status.st_mtime_ns, _digest(root, path) if room >= 0 else None)
    return traces


def differences(
    root: Path, home: Path, checkpoint: Checkpoint, saved: Collection[str], traces: Mapping[str, Trace | None]
) -> dict[str, bool]:
    """The files outside the checkpoint that were added, changed or deleted since, and whether each may have existed."""
    differing = {path: True for path, trace in traces.items() if trace and not _matches(root, path, trace)}
    if gone := [path for path in differing if not os.path.lexists(root / path)]:
        for path in git_index.outside_checkout(root).keys() & gone:
            del differing[path]
    for path in survey(root, home).files:
        if path in saved or traces.get(path):
            continue
        if not is_at_or_under(path, traces):
            differing[path] = False
        elif (status := _status(root, path)) and status.st_mtime > checkpoint.created_at:
            differing[path] = True
    return differing


def is_at_or_under(path: str, places: Collection[str]) -> bool:
    return any(place in places for place in way_to(path))


def way_to(path: str) -> Iterator[str]:
    """`a`, `a/b` and `a/b/c` for `a/b/c`."""
    names = path.split("/")
    return ("/".join(names[:depth]) for depth in range(1, len(names) + 1))


def _not_checked_out(root: Path) -> set[str]:
    """The topmost paths that a sparse checkout leaves off the disk. They exist all the same."""
    paths = map(printable, git_index.outside_checkout(root))
    missing = {place for place in {it for path in paths for it in way_to(path)} if not os.path.lexists(root / place)}
    return {place for place in missing if place.rpartition("/")[0] not in missing}


def _matches(root: Path, path: str, trace: Trace) -> bool:
    status = _status(root, path)
    if not status or status.st_size != trace.size:
        return False
    return _digest(root, path) == trace.digest if trace.digest else status.st_mtime_ns == trace.written_at


def _status(root: Path, path: str) -> os.stat_result | None:
    with contextlib.suppress(OSError):
        status = os.lstat(root / path)
        return None if stat.S_ISDIR(status.st_mode) and not is_link_status(status) else status
    return None


def _digest(root: Path, path: str) -> bytes | None:
    cancellation.check()
    with contextlib.suppress(OSError, Obstructed):
        if is_link(root / path):
            return digest_of(bytes((root / path).readlink()))
        found = project_files.read(root, path)
        return digest_of(found.data) if found else None
    return None
