"""Tell what a project may provide and require without opening it, for a few system calls or none.

Every registered project is asked this, so it cannot wait for an index or walk a tree. It only picks the projects that
are worth opening: what it reads is never served, and their indexes have the last word.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from code_context.errors import CodeContextError
from code_context.languages.dealings import Dealings, manifests_among, read_dealings
from code_context.platform.files import is_folder_entry
from code_context.platform.tripwires import Tripwires, Wire
from code_context.platform.watcher import reports_changes
from code_context.sources import reasons
from code_context.sources.text import UNSETTLED, decode, read_if_present, stamp_of
from code_context.store.index import Index
from code_context.store.project_database import ProjectDatabase

# Manifests that the index lacks are looked for this deep, which reaches `packages/name/`, and in this many folders.
_DEPTH = 2
_MOST_FOLDERS = 100
# A wire misses a folder above being replaced, so the files are looked at this often in any case.
_QUIET_SECONDS = 60
_NOTHING = Dealings()


class _Listing(NamedTuple):
    stamp: int | None  # Of the project's folder.
    last_run: object
    manifests: dict[str, list[str]]


class _Reading(NamedTuple):
    stamps: dict[str, int | None]
    dealings: Dealings


class _Quiet(NamedTuple):
    """While all of this holds, nothing needs to be looked at."""

    wire: Wire
    last_run: object
    until: float
    dealings: Dealings


class _Indexed(NamedTuple):
    file_ids: list[int]
    dealings: Dealings


class ManifestWatch:
    """Threads may race in it, since each only replaces whole values that are checked before use."""

    def __init__(self, root: Path, database: ProjectDatabase, tripwires: Tripwires) -> None:
        self._root, self._folder, self._database = root, str(root), database
        self._tripwires = tripwires
        self._quiet: dict[str, _Quiet] = {}
        self._listing: _Listing | None = None
        self._readings: dict[str, _Reading] = {}

    def dealings(self, family: str, last_run: object, *, looks_again: bool = False) -> Dealings:
        """A new manifest is noticed at the top, in the index after another `last_run`, or if it `looks_again`.

        The tripwires must have been polled.
        """
        quiet, now = self._quiet.get(family), time.monotonic()
        if not quiet or looks_again or quiet.wire.is_tripped or quiet.last_run is not last_run or now > quiet.until:
            wire = Wire()
            wire.is_tripped = not self._reports_changes
            dealings = self._look(family, last_run, wire, looks_again)
            quiet = self._quiet[family] = _Quiet(wire, last_run, now + _QUIET_SECONDS, dealings)
        return quiet.dealings

    @cached_property
    def _reports_changes(self) -> bool:
        return reports_changes(self._root)

    def _look(self, family: str, last_run: object, wire: Wire, looks_again: bool) -> Dealings:
        """The wire is laid on each thing before that is looked at."""
        self._tripwires.lay(wire, self._root, is_folder=True)
        listing, stamp = self._listing, stamp_of(self._folder)
        if looks_again or not listing or stamp == UNSETTLED or listing[:2] != (stamp, last_run):
            listing = self._listing = _Listing(stamp, last_run, manifests_among(self._paths()))
        if not (paths := listing.manifests.get(family)):
            return _NOTHING
        for path in paths:
            self._tripwires.lay(wire, self._root / path)
        stamps = {path: stamp_of(f"{self._folder}/{path}") for path in paths}
        reading = self._readings.get(family)
        if not reading or reading.stamps != stamps or UNSETTLED in stamps.values():
            reading = self._readings[family] = _Reading(stamps, self._read(family, paths))
        return reading.dealings

    def _paths(self) -> Iterator[str]:
        if self._database.path.exists():
            with contextlib.suppress(CodeContextError):
                yield from self._database.all_paths()
        folders = [""]
        for folder in folders:  # It grows.
            with contextlib.suppress(OSError), os.scandir(self._root / folder) as entries:
                for entry in entries:
                    if not is_folder_entry(entry):
                        yield folder + entry.name
                    elif folder.count("/") < _DEPTH and len(folders) < _MOST_FOLDERS and _is_own(entry.name):
                        folders.append(f"{folder}{entry.name}/")

    def _read(self, family: str, paths: list[str]) -> Dealings:
        if not os.access(self._root, os.R_OK):
            # A sibling whose disk is away must still be known as one, so that replies can name it.
            with contextlib.suppress(CodeContextError), self._database.snapshot() as index:
                return indexed_dealings(index, family)
        texts = {path: decode(data) for path in paths if (data := read_if_present(self._root / path))}
        return read_dealings(self._root, family, texts)


def _is_own(folder_name: str) -> bool:
    return not folder_name.startswith(".") and not reasons.for_folder_name(folder_name, has_git=False)


def indexed_dealings(index: Index, family: str) -> Dealings:
    found = index.cached(_in_an_index).get(family)
    return found.dealings if found else _NOTHING


def _in_an_index(index: Index, earlier: dict[str, _Indexed] | None) -> dict[str, _Indexed]:
    found = {}
    for family, paths in manifests_among(index.paths).items():
        file_ids = [index.paths[it].id for it in paths]
        known = earlier.get(family) if earlier else None
        if not known or known.file_ids != file_ids:
            texts = dict(zip(paths, map(index.text, file_ids), strict=True))
            known = _Indexed(file_ids, read_dealings(index.root, family, texts))
        found[family] = known
    return found
