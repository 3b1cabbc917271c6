"""Find commits by their message, their changed text or a path, and the files that change together."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from code_context import limits
from code_context.search.words import stem
from code_context.workspace.log import Commit, Log
from code_context.workspace.revisions import FIND_RENAMES
from code_context.workspace.symbol_diff import SymbolChange

Mode = Literal["auto", "message", "text"]

# A commit larger than this is a reformatting or an import, and says nothing of what belongs together.
_FOCUSED_COMMIT_FILES = 30
_COMPANION_SHARE = 0.1
_FILES_EXAMINED = 5  # In each commit, of those where git found the text.
_SHORTEST_STEM = 4


class ChangedLine(NamedTuple):
    path: str
    added: bool
    text: str


@dataclass(slots=True)
class CommitHit:
    commit: Commit
    lines: list[ChangedLine] = field(default_factory=list)  # Those that hold the query.
    change: SymbolChange | None = None  # What it did to the symbol.
    renamed_from: str | None = None  # The path of the file before this commit.


def latest(log: Log, paths: list[str]) -> list[CommitHit]:
    return [CommitHit(commit) for commit in log.commits(paths=paths, most=limits.HISTORY_COMMITS)]


def of_file(log: Log, path: str) -> list[CommitHit]:
    """Each commit comes with all of its files."""
    return [
        CommitHit(commit, renamed_from=delta.old.path if delta.old.path != delta.new.path else None)
        for commit, delta in log.lineage(path, "--full-diff", most=limits.HISTORY_COMMITS)
    ]


def companions(hits: list[CommitHit], path: str) -> tuple[list[tuple[str, int]], int]:
    """The files that changed with this one time and again, the most often first; and of how many commits."""
    own = {path, *(hit.renamed_from for hit in hits)}
    focused = [hit.commit for hit in hits if len(hit.commit.deltas) <= _FOCUSED_COMMIT_FILES]
    counts = Counter(each.new.path for commit in focused for each in commit.deltas if each.new.path not in own)
    fewest = max(2, len(focused) * _COMPANION_SHARE)
    return sorted((it for it in counts.items() if it[1] >= fewest), key=lambda it: (-it[1], it[0])), len(focused)


def matching(log: Log, query: str, mode: Mode, paths: list[str]) -> list[CommitHit]:
    """Commits whose message has all of the words, then the others that add or remove a line with the text."""
    hits: dict[str, CommitHit] = {}
    if mode != "text":
        roots = [_root_of(word) for word in query.split()]
        options = ("--fixed-strings", "-i", "--all-match", *(f"--grep={root}" for root in roots))
        found = log.commits(*options, paths=paths, most=limits.HISTORY_COMMITS)
        # git also matches inside a secret, and a hit would confirm a guess at it.
        found = [it for it in found if all(root.casefold() in it.message.casefold() for root in roots)]
        # The sort is stable, so the newest stay first within each kind.
        found.sort(key=lambda commit: query.casefold() not in commit.message.casefold())
        hits = {commit.hash: CommitHit(commit) for commit in found}
    if mode != "message":
        text = max(map(str.strip, query.split("\n")), key=len)
        pattern = re.sub(r"[\\.\[(){}*+?|^$]", r"\\\g<0>", text)
        found = log.commits("-i", f"-G{pattern}", *FIND_RENAMES, paths=paths, most=limits.HISTORY_COMMITS, share=0.8)
        # git also matches in secrets and in hidden files, so a commit counts only for text that can be shown.
        allowed = ((it, [each for each in it.deltas if log.visibility.allows(each.new.path)]) for it in found)
        candidates = ((commit, delta) for commit, deltas in allowed for delta in deltas[:_FILES_EXAMINED])
        for commit, delta, old, new in log.with_texts(candidates):
            before, after = _lines_with(text, old), _lines_with(text, new)
            lines = [ChangedLine(delta.old.path, False, line) for line in before - after]
            lines += [ChangedLine(delta.new.path, True, line) for line in after - before]
            if lines:
                hits.setdefault(commit.hash, CommitHit(commit)).lines += lines
    return list(hits.values())


def _root_of(word: str) -> str:
    """`retries` should find `retry`, and `cached` `caching`."""
    root = stem(word).removesuffix("i").removesuffix("e")
    is_plain = word.isascii() and word.isalpha() and word.lower().startswith(root)
    return root if is_plain and len(root) >= _SHORTEST_STEM else word


def _lines_with(wanted: str, text: str) -> Counter[str]:
    wanted = wanted.lower()
    return Counter(line.strip() for line in text.split("\n") if wanted in line.lower())
