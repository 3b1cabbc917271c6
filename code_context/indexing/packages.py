"""The indexes of installed packages: one for each version, shared by all projects, and filled only as it is asked.

Nothing is watched. Each question compares the files that it reads with the disk, by their stamps and then by their
content, so two copies of one version share what was parsed, and an edit to either is seen.
"""

import contextlib
import hashlib
import os
import shutil
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from code_context import cancellation, limits
from code_context.binding.sources import new_mount
from code_context.indexing.parsers import EXTRACTORS, ContentOrder, Parsers
from code_context.languages.installs import InstalledPackage
from code_context.records import digest_of
from code_context.sources.text import Skipped
from code_context.store.database import DamagedDatabase
from code_context.store.index import FileRow, Index
from code_context.store.project_database import ProjectDatabase

FOLDER_NAME = "packages"
# Only the packages that were read last keep their files open.
_OPEN_PACKAGES = 24
# What is sent to the parsers, and stored, at a time.
_ROUND_BYTES = 1024 * 1024


class LoadedFiles(NamedTuple):
    rows: dict[str, FileRow]
    skipped: dict[str, str]  # With the reason.
    late: int  # How many were not parsed in time.


class _Seen(NamedTuple):
    stamp: int
    digest: bytes


class PackageIndex:
    def __init__(self, folder: Path, parsers: Parsers, on_open: Callable[["PackageIndex"], None]) -> None:
        self._on_open = on_open
        self.database = ProjectDatabase(folder, Path())
        self._parsers = parsers
        self._lock = threading.RLock()
        self._seen: dict[tuple[Path, str], _Seen] = {}  # By the folder of a copy, and the path in it.
        self._stored: dict[str, tuple[bytes, FileRow]] = {}  # Mirrors a part of the database.
        self._mounts: dict[Path, int] = {}
        self._epoch: str | None = None

    def mount_of(self, package: InstalledPackage) -> int:
        """Each copy has its own, since its imports are resolved from where it lies."""
        return self._mounts.get(package.folder) or self._mounts.setdefault(package.folder, new_mount())

    def current(self, package: InstalledPackage, path: str) -> FileRow | None:
        """A file's row, if that is known to be what the disk holds. This costs one `stat`."""
        seen, stored = self._seen.get((package.folder, path)), self._stored.get(path)
        if seen and stored and seen.digest == stored[0] and seen.stamp and seen.stamp == package.files.stamp(path):
            return stored[1]
        return None

    def load(self, package: InstalledPackage, paths: Iterable[str], deadline: float) -> LoadedFiles:
        """Parse those of the files that the index lacks, or has with other content."""
        rows, skipped, late = dict[str, FileRow](), dict[str, str](), 0
        waiting, size = dict[str, bytes](), 0
        with cancellation.holding(self._lock):
            for path in paths:
                cancellation.check()
                if row := self.current(package, path):
                    rows[path] = row
                elif time.monotonic() > deadline:
                    late += 1
                else:
                    try:
                        waiting[path] = self._read(package, path)
                        size += len(waiting[path])
                    except Skipped as skip:
                        skipped[path] = str(skip)
                if size > _ROUND_BYTES:
                    self._store(waiting, rows, skipped)
                    waiting, size = {}, 0
            self._store(waiting, rows, skipped)
        return LoadedFiles(rows, skipped, late)

    @contextlib.contextmanager
    def snapshot(
        self, package: InstalledPackage, paths: Iterable[str], is_allowed: Callable[[str], bool], deadline: float
    ) -> Iterator[tuple[Index, LoadedFiles]]:
        """An index that has these files, and whichever others were parsed before, all as this copy has them now."""
        with contextlib.ExitStack() as stack:
            with cancellation.holding(self._lock):
                with self.read() as index:
                    earlier = list(index.paths)
                wanted = [it for it in dict.fromkeys([*paths, *earlier]) if package.holds(it) and is_allowed(it)]
                loaded = self.load(package, wanted, deadline)
                if gone := [path for path in earlier if path not in loaded.rows]:
                    self.forget()
                    self.database.drop(gone)
                index = stack.enter_context(self.read())
            index.root = package.folder
            yield index, loaded

    def paths_with_key(self, key: int) -> list[str]:
        """Where a symbol or a chunk was when it was last read."""
        with self.read() as index:
            found = index.symbols_with_key(key) or index.chunks_with_key(key)
            return [index.files[it.file_id].path for it in found]

    @contextlib.contextmanager
    def read(self) -> Iterator[Index]:
        """Ids start afresh in a database that was deleted meanwhile, so nothing that is known by them can be kept."""
        self._on_open(self)
        with self.database.snapshot() as index:
            if self._epoch not in (None, index.epoch):
                raise DamagedDatabase(self.database.path, "it was deleted or replaced")
            self._epoch = index.epoch
            yield index

    def forget(self) -> None:
        """What is kept in memory. The next question compares each file's content again."""
        self._seen, self._stored = {}, {}

    def _read(self, package: InstalledPackage, path: str) -> bytes:
        # The stamp is taken first, so that a write during the read makes the next comparison fail.
        stamp, data = package.files.stamp(path), package.files.read(path)
        self._seen[package.folder, path] = _Seen(stamp or 0, digest_of(data))
        return data

    def _store(self, contents: dict[str, bytes], rows: dict[str, FileRow], skipped: dict[str, str]) -> None:
        if not contents:
            return
        digests = {path: digest_of(data) for path, data in contents.items()}
        known = self.database.digests(contents, EXTRACTORS)
        if new := [path for path in contents if known.get(path) != digests[path]]:
            first = self.database.last_file_id() + 1
            orders = [ContentOrder(path, file_id, contents[path]) for file_id, path in enumerate(new, first)]
            outcomes = self._parsers.read_contents(orders)
            for path in new:
                self._stored.pop(path, None)
            self.database.apply(outcomes)
            skipped |= {each.path: each.skip_reason for each in outcomes if each.skip_reason}
        with self.read() as index:
            for path in contents.keys() & index.paths.keys():
                rows[path] = index.paths[path]
                self._stored[path] = digests[path], rows[path]


class PackageStore:
    def __init__(self, home: Path, parsers: Parsers) -> None:
        self._folder, self._parsers = home / FOLDER_NAME, parsers
        self._lock = threading.Lock()
        self._indexes: dict[tuple[str, str], PackageIndex] = {}
        self._open: OrderedDict[PackageIndex, None] = OrderedDict()
        self._used: set[PackageIndex] = set()  # Since garbage was last collected.
        # What evaluators share between all packages and projects, by the function that built it.
        self.shared: dict[object, object] = {}

    def index_of(self, package: InstalledPackage) -> PackageIndex:
        key = package.family, package.label
        with self._lock:
            if key not in self._indexes:
                name = hashlib.blake2b(repr(key).encode(), digest_size=10).hexdigest()
                self._indexes[key] = PackageIndex(self._folder / name, self._parsers, self._note_open)
            index = self._indexes[key]
            if index not in self._used:
                self._used.add(index)
                with contextlib.suppress(OSError):
                    os.utime(index.database.folder)
        return index

    def _note_open(self, index: PackageIndex) -> None:
        with self._lock:
            self._open[index] = None
            self._open.move_to_end(index)
            if len(self._open) > _OPEN_PACKAGES:
                self._open.popitem(last=False)[0].database.release()

    def discard(self, database: Path) -> bool:
        """Delete a damaged index, and say whether it was one of these. Call outside any snapshot."""
        with self._lock:
            keys = [key for key, index in self._indexes.items() if index.database.path == database]
            indexes = [self._indexes.pop(key) for key in keys]
        for index in indexes:
            index.database.erase()
        return database.is_relative_to(self._folder)

    def collect_garbage(self) -> None:
        """Rest those that no question has read since the last time, and delete the ones that have long been unused."""
        oldest = time.time() - limits.UNUSED_PACKAGE_DAYS * 24 * 3600
        with self._lock:
            for key in [key for key, index in self._indexes.items() if index not in self._used]:
                self._open.pop(self._indexes[key], None)
                self._indexes.pop(key).database.release()
            self._used.clear()
            in_use = {index.database.folder for index in self._indexes.values()}
            for folder in set(self._folder.glob("*/")) - in_use:
                with contextlib.suppress(OSError):
                    if folder.stat().st_mtime < oldest:
                        shutil.rmtree(folder)

    def close(self) -> None:
        with self._lock:
            for index in self._indexes.values():
                index.database.close()
