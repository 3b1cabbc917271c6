"""Find the files that earlier commits changed when their messages read like the query.

History is read in the background, and a search uses whatever has been read so far. Messages are kept only as terms,
in memory, and no reply shows them.
"""

import logging
import math
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from code_context.errors import CodeContextError
from code_context.search.layout import Layout, highest
from code_context.search.words import terms
from code_context.sources.git import ask_path, git, work_tree_of
from code_context.sources.secrets.masking import masked
from code_context.sources.text import stamp_of, unchanged
from code_context.store.index import Index

log = logging.getLogger(__name__)

NEWEST_COMMITS = 4000
MESSAGE_CHARACTERS = 600
# A commit that changes more files is a sweep, which says nothing about any one of them.
MOST_FILES_OF_A_COMMIT = 30
MOST_TERMS = 60
SIMILAR_COMMITS = 100
LIKENESS_POWER = 3  # The few closest commits count for far more than the rest.
LENGTH_SHARE = 0.4

# In a git folder, one of these is written whenever HEAD comes to mean another commit.
_SIGNS_OF_A_MOVE = ("HEAD", "logs/HEAD", "reftable/tables.list")
_FORMAT = ("--format=%x00%x00%H%n%B%x00", "--encoding=UTF-8", "--no-notes", "--name-only", "--no-renames", "--relative")


class _Commit(NamedTuple):
    terms: tuple[str, ...]
    paths: tuple[str, ...]


class _Messages:
    def __init__(self, commits: Sequence[_Commit]) -> None:
        self._paths = [commit.paths for commit in commits]
        holders = defaultdict(list)
        for number, commit in enumerate(commits):
            for term in commit.terms:
                holders[term].append(number)
        self._holders = {term: np.array(numbers, np.int32) for term, numbers in holders.items()}
        lengths = np.array([len(commit.terms) for commit in commits], np.float64)
        self._brevity = 1 / (1 - LENGTH_SHARE + LENGTH_SHARE * lengths * len(commits) / max(1, lengths.sum()))

    def credits(self, weights: Mapping[str, float]) -> dict[str, float]:
        """By path. Each similar commit shares its likeness among its files."""
        likeness = np.zeros(len(self._paths))
        for term, weight in islice(weights.items(), MOST_TERMS):
            if (holders := self._holders.get(term)) is not None:
                rarity = math.log(1 + (len(likeness) - len(holders) + 0.5) / (len(holders) + 0.5))
                likeness[holders] += weight * rarity * self._brevity[holders]
        found: dict[str, float] = defaultdict(float)
        for number in highest(likeness, SIMILAR_COMMITS).tolist():
            for path in self._paths[number]:
                found[path] += likeness[number] ** LIKENESS_POWER / math.sqrt(len(self._paths[number]))
        return found


class Precedents:
    """One project's. It outlives edits, as they do not change history."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._commits: dict[str, _Commit] = {}
        self._messages = _Messages([])
        self._stamps: dict[Path, int | None] = {}
        self._lock = threading.Lock()
        self._reader: threading.Thread | None = None

    @staticmethod
    def of(index: Index) -> "Precedents":
        return index.cached(_kept)

    def strengths(self, index: Index, layout: Layout, weights: Mapping[str, float]) -> dict[int, float]:
        """From 0 to 1, by the place of a file."""
        self.update()
        credits = {path: credit for path, credit in self._messages.credits(weights).items() if path in index.paths}
        best = max(credits.values(), default=0)
        return {layout.file_place(index.paths[path].id): math.sqrt(it / best) for path, it in credits.items()}

    def update(self) -> None:
        """If HEAD has moved, start reading what is new."""
        with self._lock:
            if not (self._reader and self._reader.is_alive()) and self._is_behind():
                self._reader = threading.Thread(target=self._read_head, name="precedents", daemon=True)
                self._reader.start()

    def catch_up(self, deadline: float) -> None:
        # Twice, as a reading that is under way may be of an earlier HEAD.
        for _ in range(2):
            self.update()
            if self._reader:
                self._reader.join(max(0, deadline - time.monotonic()))

    def read(self, revision: str) -> None:
        ordinary = ("--min-parents=1", "--max-parents=1", f"--max-count={NEWEST_COMMITS}")
        hashes = git(self._root, "rev-list", *ordinary, revision, "--").decode().split()
        known = self._commits | dict(self._described([it for it in hashes if it not in self._commits]))
        commits = {it: known[it] for it in hashes if it in known}
        if commits.keys() != self._commits.keys():
            self._commits, self._messages = commits, _Messages([it for it in commits.values() if it.paths])

    def _is_behind(self) -> bool:
        if not self._stamps:
            return work_tree_of(self._root) is not None
        return not all(
            unchanged(stamp, file) if stamp is not None else not file.exists() for file, stamp in self._stamps.items()
        )

    def _read_head(self) -> None:
        try:
            folder = ask_path(self._root, "--git-dir") or self._root / ".git"
            self._stamps = {folder / name: stamp_of(folder / name) for name in _SIGNS_OF_A_MOVE}
            self.read("HEAD")
        except CodeContextError as error:
            # As before the first commit, or in a clone without trees.
            log.info("Ranking in %s goes without new history: %s", self._root, error)

    def _described(self, hashes: list[str]) -> Iterator[tuple[str, _Commit]]:
        if not hashes:
            return
        output = git(self._root, "log", "--no-walk", "--stdin", *_FORMAT, stdin="\n".join(hashes).encode())
        for entry in output.split(b"\0\0")[1:]:
            heading, _, listing = entry.partition(b"\0")
            commit, _, message = heading.decode(errors="replace").partition("\n")
            paths = [sys.intern(os.fsdecode(path)) for path in listing.split(b"\n") if path]
            found = tuple(map(sys.intern, dict.fromkeys(terms(masked("", message)[:MESSAGE_CHARACTERS]))))
            yield commit, _Commit(found, tuple(paths) if len(paths) <= MOST_FILES_OF_A_COMMIT else ())


def _kept(index: Index, earlier: Precedents | None) -> Precedents:
    return earlier or Precedents(index.root)
