"""The files and symbols added, removed or changed since a git ref or a checkpoint."""

import os
import posixpath
from dataclasses import dataclass, field
from typing import Literal

from rapidfuzz.distance import LCSseq

from code_context import cancellation, limits
from code_context.indexing.parsers import Parsers
from code_context.indexing.project import Snapshot
from code_context.languages.roles import role_of
from code_context.platform.files import is_link
from code_context.records import ROLE_ORDER
from code_context.sources.globs import is_under
from code_context.store.index import Index
from code_context.workspace import symbol_diff
from code_context.workspace.baselines import Suspect, baseline_named
from code_context.workspace.outlines import outlines_of
from code_context.workspace.symbol_diff import NO_OUTLINE, SymbolChange
from code_context.workspace.visibility import Visibility, printable
from code_context.workspace.workspace import Workspace

Status = Literal["added", "deleted", "modified", "renamed"]
NOT_INDEXED = "not indexed"
NO_OLD_TEXT = "its old version cannot be shown"
TOO_MANY = f"over {limits.COMPARED_FILES} files changed"

_RENAME_SIMILARITY = 0.5  # As in git.
_MOST_LINE_PAIRS = 10**10


@dataclass
class FileChange:
    path: str
    status: Status
    state: str | None  # What `git status` says; None if the change is committed, or is since a checkpoint.
    old_path: str | None = None  # Of a renamed file.
    lines_added: int | None = None
    lines_removed: int | None = None
    symbols: list[SymbolChange] = field(default_factory=list)
    outside_symbols: bool = False  # Imports or other lines outside any symbol differ.
    not_compared: str | None = None  # Why its symbols are unknown: any of them may have changed.


@dataclass(frozen=True, slots=True)
class Changes:
    since: str  # As resolved: "HEAD (3f2a9c1d00)" or "checkpoint before-refactor".
    files: list[FileChange]  # Production code first.
    withheld: int  # Changed files that may hold secrets, or are excluded.
    undecided: list[str]  # Written to, but only git's filter could tell whether they differ.


def changes_since(workspace: Workspace, snapshot: Snapshot, since: str, *, under: str = "") -> Changes:
    """A checkpoint's name wins over a ref. `under` keeps one folder or file."""
    index, visibility = snapshot.index, Visibility(snapshot)
    baseline = baseline_named(since.strip(), snapshot, workspace, visibility)
    files = [
        file
        for path in sorted(baseline.suspects, key=lambda path: (ROLE_ORDER[role_of(path)], path))
        if is_under(path, under) and (file := _file_change(path, baseline.suspects[path], index, visibility))
    ]
    withheld = sum(visibility.hides(file.path) for file in files)
    files = [file for file in files if not visibility.hides(file.path)]
    readable = [file for file in files if not file.not_compared]
    for file in readable[limits.COMPARED_FILES :]:
        file.not_compared = TOO_MANY
    readable = readable[: limits.COMPARED_FILES]
    old_texts = baseline.texts([file.path for file in readable if file.status != "added"], visibility)
    for file in readable:
        if file.status != "added" and file.path not in old_texts:
            file.not_compared = NO_OLD_TEXT
    renamed = _find_renames([file for file in readable if not file.not_compared], old_texts, index)
    files = [file for file in files if file.path not in renamed]
    _compare([file for file in files if not file.not_compared], old_texts, index, workspace.parsers)
    undecided = [printable(it) for it in sorted(baseline.undecided) if is_under(it, under) and not visibility.hides(it)]
    return Changes(baseline.description, files, withheld, undecided)


def _file_change(path: str, suspect: Suspect, index: Index, visibility: Visibility) -> FileChange | None:
    exists = path in index.paths or suspect.is_off_disk or _is_on_disk(visibility, path)
    if not (exists or suspect.existed):
        return None
    status: Status = "deleted" if not exists else "modified" if suspect.existed else "added"
    is_readable = visibility.allows(path) and (path in index.paths or not exists)
    obstacle = suspect.obstacle or (None if is_readable else NOT_INDEXED)
    return FileChange(printable(path), status, suspect.state, not_compared=obstacle)


def _is_on_disk(visibility: Visibility, path: str) -> bool:
    """Under this very spelling. What lies beyond a linked folder is no part of the project."""
    file = visibility.root / path
    is_entry = (is_link(file) or os.path.isfile(file)) and visibility.speller.as_listed(path) == path
    return is_entry and os.path.realpath(file.parent) == str(file.parent)


def _find_renames(files: list[FileChange], old_texts: dict[str, str], index: Index) -> set[str]:
    """Mark added files that are deleted ones under a new name, and return the old names.

    git sees a rename only once both halves are staged, and a checkpoint knows of none.
    """
    deleted = {file.path: _distinct_lines(old_texts[file.path]) for file in files if file.status == "deleted"}
    added = {file.path: file for file in files if file.status == "added"} if deleted else {}
    candidates = []
    for path in added:
        cancellation.check()
        lines = _distinct_lines(index.text(index.paths[path].id))
        for old_path, old_lines in deleted.items():
            fewest, most = sorted((len(lines), len(old_lines)))
            needed = most * _RENAME_SIMILARITY
            if most and fewest >= needed and (shared := len(lines & old_lines)) >= needed:
                same_name = posixpath.basename(path) == posixpath.basename(old_path)
                candidates.append((-shared / most, not same_name, path, old_path))
    taken: set[str] = set()
    for _, _, path, old_path in sorted(candidates):
        if old_path not in taken and not added[path].old_path:
            added[path].status, added[path].old_path = "renamed", old_path
            taken.add(old_path)
    return taken


def _distinct_lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}


def _compare(files: list[FileChange], old_texts: dict[str, str], index: Index, parsers: Parsers) -> None:
    edited = [file for file in files if _count_lines(file, old_texts.get(file.old_path or file.path, ""), index)]
    old_paths = [file.old_path or file.path for file in edited if file.status != "added"]
    old_outlines = dict(zip(old_paths, outlines_of(parsers, [(it, old_texts[it]) for it in old_paths]), strict=True))
    for file in edited:
        cancellation.check()
        old = old_outlines.get(file.old_path or file.path, NO_OUTLINE)
        problem = index.paths[file.path].problem if file.status != "deleted" else None
        if old is None or problem:
            file.not_compared = problem or "its old version cannot be parsed"
            continue
        new = NO_OUTLINE if file.status == "deleted" else symbol_diff.indexed_outline(index, file.path)
        file.symbols, file.outside_symbols = symbol_diff.compare(old, new), old.other_text != new.other_text
    for file, symbols in zip(edited, symbol_diff.follow_moves([file.symbols for file in edited]), strict=True):
        file.symbols = symbols


def _count_lines(file: FileChange, old_text: str, index: Index) -> bool:
    """Return whether the text differs."""
    cancellation.check()
    new_text = "" if file.status == "deleted" else index.text(index.paths[file.path].id)
    old, new = lines_of(old_text), lines_of(new_text)
    if len(old) * len(new) <= _MOST_LINE_PAIRS:
        kept = LCSseq.similarity(old, new)
        file.lines_added, file.lines_removed = len(new) - kept, len(old) - kept
    return old != new


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
