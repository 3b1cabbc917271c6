"""Where the disk differs from git's own copy though nobody changed it: sparse checkouts, and files behind a filter."""

import contextlib
import hashlib
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from code_context import cancellation, limits
from code_context.sources.git import GitFailed, git, names, work_tree_of
from code_context.sources.text import read_if_present
from code_context.workspace import revisions

# Git LFS and git-annex store a line or three with the file's SHA-256 in its place.
_POINTER = re.compile(rb"(?:version \S+\noid sha256:|/annex/objects/SHA256E?-s\d+--)([0-9a-f]{64})")
# One entry of `ls-files -z --debug`.
_RECORDED = re.compile(rb"([^\0]*)\0  ctime: [^\0]*?mtime: (\d+):(\d+)\n[^\0]*?size: (\d+)\t[^\n]*\n")
_READ_BYTES = 1024 * 1024


class Filtered(NamedTuple):
    is_edited: bool | None  # False if it was only touched; None where only the filter could tell.
    is_comparable: bool


class _Record(NamedTuple):
    """How a file looked when git last knew it to match its blob. Zeros if it never did."""

    size: int
    written_at: int


def outside_checkout(folder: Path) -> dict[str, str]:
    """The blob of each tracked file that git was told to leave off the disk."""
    try:
        lines = names(git(folder, "ls-files", "-z", "-t", "--stage")) if work_tree_of(folder) else []
    except GitFailed:
        return {}
    entries = (line.split("\t", 1) for line in lines if line.startswith("S "))
    return {path: details.split()[2] for details, path in entries if not os.path.lexists(folder / path)}


def behind_filters(folder: Path, old: dict[str, str], staged: dict[str, str]) -> dict[str, Filtered]:
    """Those of the changed files that git passes through a program before it stores them. That is never run here.

    `old` has the blob that each is compared with, and `staged` the one that git finds it to differ from, if any.
    """
    if not (paths := _filtered(folder, old)):
        return {}
    blobs = _blobs(folder, {blob for path in paths for blob in (old[path], staged.get(path)) if blob})
    records = {
        os.fsdecode(path): _Record(int(size), int(seconds) * 10**9 + int(nanoseconds))
        for path, seconds, nanoseconds, size in _RECORDED.findall(git(folder, "ls-files", "-z", "--debug"))
    }
    found = {}
    for path in paths:
        cancellation.check()
        is_edited = _is_edited(folder / path, blobs.get(staged[path]), records.get(path)) if path in staged else True
        found[path] = Filtered(is_edited, _is_alike(folder / path, blobs.get(old[path])))
    return found


def _filtered(folder: Path, paths: Collection[str]) -> set[str]:
    pattern = r"^filter\..*\.(clean|process)$"
    keys = revisions.ask(folder, "config", "--name-only", "--get-regexp", pattern).splitlines() if paths else []
    if not (drivers := {key.removeprefix("filter.").rpartition(".")[0] for key in keys}):
        return set()
    request = b"".join(os.fsencode(path) + b"\0" for path in paths)
    fields = os.fsdecode(git(folder, "check-attr", "-z", "--stdin", "filter", stdin=request)).split("\0")
    return {path for path, driver in zip(fields[::3], fields[2::3], strict=False) if driver in drivers}


def _is_edited(file: Path, stored: bytes | None, record: _Record | None) -> bool | None:
    with contextlib.suppress(OSError):
        if stored and (pointer := _POINTER.match(stored)):
            return _sha_256(file) != pointer[1]
        if record and record.written_at:
            status = os.lstat(file)
            if status.st_size % 2**32 != record.size:
                return True
            if status.st_mtime_ns == record.written_at:
                return False
            # Many filters leave most files as they are, and git has then seen a true difference.
            if stored and len(stored) == record.size and _is_alike(file, stored):
                return True
    return None


def _is_alike(file: Path, stored: bytes | None) -> bool:
    """False where git holds a pointer to the file, or its ciphertext."""
    words = set(stored.split()) if stored else set()
    return 2 * len(words.intersection(read_if_present(file).split())) > len(words)


def _blobs(folder: Path, blobs: Collection[str]) -> dict[str, bytes]:
    """Those that git has, within the bounds on size."""
    sizes, room = {}, limits.COMPARED_BYTES
    try:
        for line in git(folder, "cat-file", "--batch-check", stdin="\n".join(blobs).encode()).decode().splitlines():
            blob, kind, *rest = line.split()
            if kind == "blob" and (size := int(rest[0])) <= min(room, limits.FILE_BYTES):
                sizes[blob] = size
                room -= size
        output = git(folder, "cat-file", "--batch", stdin="\n".join(sizes).encode())
    except GitFailed:
        return {}
    found, start = {}, 0
    for blob, size in sizes.items():
        start = output.index(b"\n", start) + 1
        found[blob] = output[start : start + size]
        start += size + 1
    return found


def _sha_256(path: Path) -> bytes:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while part := file.read(_READ_BYTES):
            cancellation.check()
            digest.update(part)
    return digest.hexdigest().encode()
