"""Read commits, trees and old contents from git. Paths are relative to the folder asked about."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from code_context import limits
from code_context.sources.git import GitFailed, git, names

# These make `diff-tree` and `log` print the same entries whatever the repository's configuration says.
RAW_ENTRIES = ("--raw", "-z", "--no-abbrev", "--relative", f"-O{os.devnull}")
# Finding renames compares every deleted file with every added one.
FIND_RENAMES = ("-M", "-l500")
_SHA_1_DIGITS = 40


class Version(NamedTuple):
    path: str
    mode: str
    blob: str

    @property
    def exists(self) -> bool:
        return bool(self.mode.strip("0"))

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Delta(NamedTuple):
    old: Version
    new: Version


def ask(folder: Path, command: str, *arguments: str) -> str:
    """A one-line answer, or "" if git has none."""
    try:
        return os.fsdecode(git(folder, command, *arguments)).removesuffix("\n")
    except GitFailed:
        return ""


def commit_of(folder: Path, ref: str) -> str:
    """The commit that a user's text names, or "". `main...` is where HEAD forked from `main`."""
    name = ref.removesuffix("...HEAD").removesuffix("...")
    commit = ask(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    # `^main` is echoed with its caret.
    if not commit.isalnum():
        return ""
    return commit if name == ref else ask(folder, "merge-base", commit, "HEAD")


def is_checked_out(submodule: Path) -> bool:
    return os.path.lexists(submodule / ".git") and submodule.resolve() == submodule


def empty_tree(folder: Path) -> str:
    return ask(folder, "hash-object", "-t", "tree", "--stdin")


def deltas_between(folder: Path, old: str, new: str) -> list[Delta]:
    return read_deltas(git(folder, "diff-tree", "-r", "--no-renames", *RAW_ENTRIES, old, new, "--", "."))


def deltas_of(folder: Path, commit: str) -> list[Delta]:
    """What one commit changed; for a merge, against its first parent."""
    return deltas_between(folder, commit_of(folder, f"{commit}^") or empty_tree(folder), commit)


def read_deltas(output: bytes) -> list[Delta]:
    fields = iter(names(output))
    return [read_delta(header, fields) for header in fields]


def read_delta(header: str, fields: Iterator[str]) -> Delta:
    """One entry of `--raw -z`, taking its path, or the two paths of a rename, from `fields`."""
    old_mode, new_mode, old_blob, new_blob, letter = header.strip().removeprefix(":").split()
    old_path = next(fields)
    new_path = next(fields) if letter[0] in "RC" else old_path
    return Delta(Version(old_path, old_mode, old_blob), Version(new_path, new_mode, new_blob))


def contents_of(folder: Path, blobs: Iterable[str]) -> dict[str, bytes | None]:
    """Each blob that git has, or None past the bounds on size. To show one, ask `Visibility.texts_of` instead."""
    contents: dict[str, bytes | None] = {}
    wanted, room = [], limits.COMPARED_BYTES
    for line in _cat_file(folder, "--batch-check", dict.fromkeys(blobs)).decode().splitlines():
        blob, kind, *rest = line.split()
        if kind == "blob":
            contents[blob], size = None, int(rest[0])
            if size <= min(room, limits.FILE_BYTES):
                wanted.append((blob, size))
                room -= size
    output, start = _cat_file(folder, "--batch", (blob for blob, _ in wanted)), 0
    for blob, size in wanted if output else ():
        start = output.index(b"\n", start) + 1
        contents[blob] = output[start : start + size]
        start += size + 1
    return contents


def is_among(data: bytes, blobs: Collection[str]) -> bool:
    """Whether git would store these bytes as one of the blobs, which are all of one repository."""
    algorithm = "sha1" if len(next(iter(blobs), "")) == _SHA_1_DIGITS else "sha256"
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest() in blobs


def _cat_file(folder: Path, mode: str, blobs: Iterable[str]) -> bytes:
    request = "".join(f"{blob}\n" for blob in blobs)
    try:
        return git(folder, "cat-file", mode, stdin=request.encode()) if request else b""
    except GitFailed:
        return b""  # Some releases of git give up at the first blob that a partial clone lacks.
