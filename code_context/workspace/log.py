"""One search's view of `git log`: inside the project, without hidden files, and within one deadline."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple, TypeVar

from code_context import limits
from code_context.sources.git import GitFailed, GitTimedOut, git
from code_context.sources.secrets.masking import masked
from code_context.workspace import revisions
from code_context.workspace.revisions import FIND_RENAMES, Delta, Version
from code_context.workspace.visibility import Visibility

T = TypeVar("T")
State = Literal["complete", "shallow", "empty", "no_git"]

# Each of these overrides something that a repository's configuration can change.
_PLAIN = ("--format=%H%x00%P%x00%at%x00%an%x00%B", "--encoding=UTF-8", "--no-notes", "--no-follow", "--root")
_BATCH = 16
_LATEST_TIME = 253_402_300_799  # The end of the year 9999. A commit can claim any date.


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    time: int
    author: str
    message: str
    deltas: list[Delta]  # By the project's paths. Empty for a merge, or where a shallow clone ends.


class Log:
    def __init__(self, visibility: Visibility, path: str) -> None:
        """The history of the repository, or the submodule, that holds `path`."""
        self.visibility = visibility
        self.gaps: dict[str, None] = {}  # What was not searched, each said once.
        self._deadline = time.monotonic() + limits.HISTORY_SECONDS
        checkout, self._prefix = visibility.checkout, ""
        while inner := next((it for it in checkout.submodules if path.startswith(f"{self._prefix}{it}/")), None):
            if not revisions.is_checked_out(checkout.folder / inner):
                break
            checkout, self._prefix = checkout.read(checkout.folder / inner), f"{self._prefix}{inner}/"
        self._folder = checkout.folder
        self.state: State = "complete"
        if not checkout.has_git:
            self.state = "no_git"
        elif not revisions.commit_of(self._folder, "HEAD"):
            self.state = "empty"
        elif revisions.ask(self._folder, "rev-parse", "--is-shallow-repository") == "true":
            self.state = "shallow"
        visibility.follow_renames(checkout)
        if visibility.renames_unknown:
            self.gaps["files that are gone, as git could not tell in time which of them became excluded ones"] = None

    def has_time(self) -> bool:
        if time.monotonic() < self._deadline:
            return True
        self._note_timeout()
        return False

    def commits(
        self, *options: str, paths: Sequence[str] = (), start: str = "HEAD", most: int, share: float = 1
    ) -> list[Commit]:
        """The newest first. `share` is how much of the time left this may take."""
        if not self.has_time():
            return []
        # Any pathspec hides merges, whose messages are worth finding, so a whole repository gets none.
        whole = [] if os.path.lexists(self._folder / ".git") else ["."]
        pathspecs = [path.removeprefix(self._prefix) for path in paths] or whole
        arguments = (*_PLAIN, *revisions.RAW_ENTRIES, "--no-renames", f"--max-count={most + 1}", *options)
        seconds = (self._deadline - time.monotonic()) * share
        try:
            output = git(self._folder, "log", *arguments, start, "--", *pathspecs, timeout=seconds)
        except GitTimedOut as error:
            output = error.output
            self._note_timeout()
        except GitFailed as error:
            self.gaps[f"what git could not read, as in a partial clone ({' '.join(str(error).split())})"] = None
            return []
        commits = self._parse(output)
        if len(commits) > most:
            self.gaps[f"commits older than the newest {most} that match; narrow the question"] = None
        return commits[:most]

    def with_texts(self, items: Iterable[tuple[T, Delta]]) -> Iterator[tuple[T, Delta, str, str]]:
        """Add the text before and after. An item is dropped unless both can be shown."""
        items = (it for it in items if all(self._is_readable(version) for version in it[1]))
        while (batch := list(islice(items, _BATCH))) and self.has_time():
            versions = [version for _, delta in batch for version in delta if version.exists]
            texts = self.visibility.texts_of(self._folder, versions)
            if not texts.keys() >= set(versions):
                self.gaps["old versions that git does not have, as in a partial clone"] = None
            for item, delta in batch:
                old, new = (texts.get(version) if version.exists else "" for version in delta)
                if old is not None and new is not None:
                    yield item, delta, old, new

    def lineage(self, path: str, *options: str, start: str = "HEAD", most: int) -> Iterator[tuple[Commit, Delta]]:
        """The commits that changed a file, under its earlier names too, and what each did to it."""
        for commit in self.commits("--no-merges", *options, paths=[path], start=start, most=most):
            delta = next((each for each in commit.deltas if each.new.path == path), None)
            if delta and not delta.old.exists and commit.parents:
                delta = next((each for each in self.deltas_of(commit) if each.new.path == path), delta)
            if delta:
                yield commit, delta
                if delta.old.path != path:
                    yield from self.lineage(delta.old.path, *options, start=commit.parents[0], most=most)
                    return

    def deltas_of(self, commit: Commit) -> list[Delta]:
        """All that it changed in the project, renames joined."""
        found = self.commits("--no-walk", *FIND_RENAMES, start=commit.hash, most=1)
        return found[0].deltas if found else []

    def _note_timeout(self) -> None:
        self.gaps[f"older commits, for lack of time ({limits.HISTORY_SECONDS} s); give a path to search less"] = None

    def _is_readable(self, version: Version) -> bool:
        return (version.is_file or not version.exists) and self.visibility.allows(version.path)

    def _parse(self, output: bytes) -> list[Commit]:
        # Output that was cut short may end in the middle of a field or an entry.
        fields = map(os.fsdecode, output.split(b"\0")[:-1])
        commits: list[Commit] = []
        try:
            for field in fields:
                if field.lstrip().startswith(":"):
                    delta = revisions.read_delta(field, fields)
                    old, new = (version._replace(path=self._prefix + version.path) for version in delta)
                    is_edge = self.state == "shallow" and not commits[-1].parents
                    if not (is_edge or self.visibility.hides(old.path) or self.visibility.hides(new.path)):
                        commits[-1].deltas.append(Delta(old, new))
                else:
                    parents, seconds, author, message = next(fields), next(fields), next(fields), next(fields)
                    when = min(int(seconds), _LATEST_TIME) if seconds.isdigit() else 0
                    message = masked("", message.strip())
                    commits.append(Commit(field.strip(), parents.split(), when, author, message, []))
        except StopIteration:
            pass
        return commits
