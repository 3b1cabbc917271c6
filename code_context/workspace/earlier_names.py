"""The names that hidden files had before they were renamed, so that history does not serve them under those."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from code_context import limits
from code_context.sources.git import git, names
from code_context.workspace.revisions import FIND_RENAMES, RAW_ENTRIES, Delta, read_delta, read_deltas

# With more than this, naming them to git is no quicker than reading every commit.
_MOST_PATHSPECS = 500
# A file that was moved and, in the same commit, replaced under its old name counts as renamed.
_RENAMES = ("-B", *FIND_RENAMES, "--diff-filter=RC", *RAW_ENTRIES)
_PLAIN = ("--no-follow", "--no-notes")
_SECONDS = limits.HISTORY_SECONDS / 2


def earlier_names(
    folder: Path, head: str, since: str, hidden: Sequence[str], hides: Callable[[str], bool]
) -> dict[str, str]:
    """Each earlier name, with a commit in which it still stood for the hidden file.

    `hidden` are files and folders that hold what `hides` is true of. Only renames after the commit `since` count, or
    all if that is "". git's failures are raised.
    """
    staged = read_deltas(git(folder, "diff-index", "--cached", *_RENAMES, head, timeout=_SECONDS))
    found = {delta.old.path: head for delta in staged if hides(delta.new.path) and not hides(delta.old.path)}
    span = f"{since}..{head}" if since else head
    arrivals = [*hidden, *found]
    while arrivals and since != head:
        fresh = {
            delta.old.path: f"{commit}^"
            for commit, delta in reversed(_renames_where_added(folder, span, tuple(sorted(arrivals))))
            if (hides(delta.new.path) or delta.new.path in found)
            and not (hides(delta.old.path) or delta.old.path in found)
        }
        found |= fresh
        arrivals = list(fresh)
    return found


@functools.lru_cache(maxsize=64)
def blobs_up_to(folder: Path, commit: str, path: str) -> frozenset[str]:
    """Every content that a path has had, up to a commit."""
    options = ("--format=", "--no-renames", "--root", *_PLAIN, *RAW_ENTRIES)
    deltas = read_deltas(git(folder, "log", *options, commit, "--", path, timeout=_SECONDS))
    return frozenset(version.blob for delta in deltas for version in delta if version.exists)


@functools.lru_cache(maxsize=64)
def _renames_where_added(folder: Path, span: str, paths: tuple[str, ...]) -> list[tuple[str, Delta]]:
    """All renames, the newest first, in the commits that added something at these paths. `span` is made of hashes."""
    pathspecs = paths if len(paths) <= _MOST_PATHSPECS else (".",)
    options = ("--format=%H", "-s", "--no-renames", "--diff-filter=A", "--full-history", *_PLAIN)
    commits = git(folder, "log", *options, span, "--", *pathspecs, timeout=_SECONDS)
    if not commits.strip():
        return []
    output = git(folder, "diff-tree", "--stdin", "-r", *_RENAMES, stdin=commits, timeout=_SECONDS)
    fields, commit, renames = iter(names(output)), "", []
    for field in fields:
        if field.startswith(":"):
            renames.append((commit, read_delta(field, fields)))
        else:
            commit = field.strip()
    return renames
