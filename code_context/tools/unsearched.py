"""What an answer could not look at, in a few words for each cause."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from code_context.analysis.mentions import whole_words
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import language_of
from code_context.languages.reading import has_outputs
from code_context.sources import reasons
from code_context.sources.globs import is_under
from code_context.sources.text import Skipped, is_binary, read_bytes
from code_context.store.index import Index
from code_context.tools.arguments import is_glob, path_filter, relative_path
from code_context.tools.replies import counted, listing

_NAMED_PATHS = 3
_HEAD_BYTES = 8000
_READ_LOCK_FILES = 6
# These may stand for a whole folder.
_OF_FOLDERS = (
    reasons.SPARSE,
    reasons.EMPTY_SUBMODULE,
    reasons.DEPENDENCIES,
    reasons.NESTED_REPOSITORY,
    reasons.EXCLUDED,
    reasons.LINK,
)


class _RejectedText:
    """Files that were opened and skipped. A project can have thousands, so they are not sifted for every answer."""

    def __init__(self, _index: Index, other: "_RejectedText | None") -> None:
        self._known: tuple[object, dict[str, str]] = other._known if other else (None, {})

    def current(self, index: Index) -> dict[str, str]:
        stamp, found = self._known
        if stamp != (now := index.rejections):
            found = {path: why for path, why in index.rejected().items() if _may_be_text(index.root, path, why)}
            self._known = now, found
        return found


def _with_outputs(index: Index, _other: object) -> list[str]:
    return [file.path for file in index.paths.values() if has_outputs(file.language)]


def unsearched(snapshot: Snapshot, path: str | None = None, word: str | None = None) -> list[str]:
    """The project's text that is not in the index, as far as the `path` argument keeps it.

    Nearly every project has a lock file, and it seldom matters, so one that lacks `word` is not named.
    """
    rejected = snapshot.index.cached(_RejectedText).current(snapshot.index)
    prefix = relative_path(snapshot.index.root, path or "")
    keeps = path_filter(prefix)
    by_reason: dict[str, list[str]] = {}
    for name, why in {**snapshot.left_out, **rejected}.items():
        if keeps(name) or (why in _OF_FOLDERS and (is_glob(prefix) or is_under(prefix, name))):
            by_reason.setdefault(why, []).append(name)
    locks = by_reason.pop(reasons.LOCK_FILE, [])
    if word and len(locks) <= _READ_LOCK_FILES:
        locks = [it for it in locks if _may_hold(snapshot.project.root / it, word)]
    if locks:
        by_reason[reasons.LOCK_FILE] = locks
    found = [_described(why, sorted(names, key=lambda it: (len(it), it))) for why, names in sorted(by_reason.items())]
    if notebooks := list(filter(keeps, snapshot.index.cached(_with_outputs))):
        found.append(f"the outputs of {listing(notebooks, _NAMED_PATHS)}")
    if snapshot.pending_files:
        found.append(f"the latest changes to {counted(snapshot.pending_files, 'file')}")
    return found


def unsearched_in_each(snapshots: Sequence[Snapshot], path: str | None = None, word: str | None = None) -> list[str]:
    if len(snapshots) == 1:
        return unsearched(snapshots[0], path, word)
    return [f"{each.scope}: {cause}" for each in snapshots for cause in unsearched(each, path, word)]


def not_searched(causes: Sequence[str]) -> str:
    """The sentence for a reply, or nothing."""
    return f"Not searched: {'; '.join(causes)}" if causes else ""


def _may_be_text(root: Path, path: str, reason: str) -> bool:
    """A picture holds no names, whatever its size. Source with stray control bytes does."""
    if reason not in (reasons.BINARY, reasons.TOO_LARGE) or language_of(path) != "text":
        return True
    try:
        return reason == reasons.TOO_LARGE and not is_binary(read_bytes(root / path, head=_HEAD_BYTES))
    except Skipped:
        return True


def _may_hold(file: Path, word: str) -> bool:
    try:
        return bool(whole_words(read_bytes(file), word.encode(errors="replace")))
    except Skipped:
        return True


def _described(reason: str, paths: list[str]) -> str:
    if reason == reasons.LOCK_FILE:
        return paths[0] if len(paths) == 1 else counted(len(paths), reason)
    if reason == reasons.SECRET:
        # Nobody is meant to go and open these, so their names are enough.
        return listing(list(dict.fromkeys(map(posixpath.basename, paths))), _NAMED_PATHS)
    return f"{listing(paths, _NAMED_PATHS)} ({reason})"
