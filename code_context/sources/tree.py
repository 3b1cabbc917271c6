"""The files of one project as they are on disk now, kept current by events or by sweeping."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from code_context import cancellation, limits
from code_context.errors import LimitExceeded, NotFound
from code_context.platform.watcher import CannotWatch, Event, WatchBudget, Watcher
from code_context.sources import reasons
from code_context.sources.checkout import Checkout
from code_context.sources.config import FILE_NAME, ProjectConfig, load_config
from code_context.sources.exclusions import Exclusion, exclusions_at
from code_context.sources.selection import RULE_FILES, Listing, Scope, Selection
from code_context.sources.text import stamp_of, unchanged
from code_context.sources.unreported import UnreportedWrites

_AT_REST = "not queried recently"


@dataclass(slots=True)
class _Folder:
    scope: Scope
    stamp: int | None
    listing: Listing


class SourceTree:
    """Not thread-safe. It reads names only: whether a file's content changed is for the caller to find out."""

    def __init__(self, root: Path, data_folder: Path) -> None:
        self.root = root
        self.files: set[str] = set()
        # Of the last refresh. A write through a memory map may leave a file's times as they were.
        self.written: set[str] = set()
        self.why_not_watched = _AT_REST
        self._data_folder = data_folder
        self._folders: dict[str, _Folder] = {}
        self._submodules: dict[str, Checkout] = {}
        self._suspects: set[str] = set()
        self._skipped_text: dict[str, str] | None = None
        self._watcher: Watcher | None = None
        self._unreported = UnreportedWrites(root)
        self._selection = Selection(root, ProjectConfig(), data_folder)
        self._loaded_with: tuple[object, ...] | None = None

    @property
    def watched(self) -> bool:
        return self._watcher is not None

    def watch(self, budget: WatchBudget) -> None:
        """Follow events from the next refresh on, if this tree allows it."""
        self.unwatch()
        try:
            self._watcher = Watcher(self.root, budget)
            self._loaded_with = None
        except CannotWatch as error:
            self.why_not_watched = str(error)

    def unwatch(self, why: str = _AT_REST) -> None:
        if self._watcher:
            self._watcher.close()
            self._watcher, self.why_not_watched = None, why
            self._unreported = UnreportedWrites(self.root)

    def refresh(self, *, sweep: bool = False) -> set[str] | None:
        """Return the paths that may have changed, appeared or gone since the last call, or None if any may have."""
        state = (self._root_identity(), load_config(self.root), exclusions_at(self.root))
        # Should this call fail halfway, the next one starts from nothing.
        loaded_with, self._loaded_with, self._suspects = self._loaded_with, None, set()
        events = self._drain()
        self.written = {event.path for event in events or () if event.only_written}
        reload = events is None or state != loaded_with or self._git_changed()
        if reload:
            self._load(*state[1:])
        elif events:
            self._follow(events)
        if not reload and (sweep or not self._watcher):
            self._sweep()
        if self._watcher:
            self._follow({Event.of_write(path) for path in self._unreported.find(self.files, self._suspects)})
        self._loaded_with = state
        return None if reload or sweep or not self._watcher else self._suspects

    def skipped(self) -> dict[str, str]:
        """The reason for each path left out by its name or place. A folder stands for all that is in it."""
        found = {}
        for path, folder in self._folders.items():
            found.update({path: folder.listing.refusal} if folder.listing.refusal else folder.listing.skipped)
        return found

    def left_out(self) -> dict[str, str]:
        """The reason for each path that is not listed, though it may hold text that is the project's own."""
        if self._skipped_text is None:
            self._skipped_text = {path: why for path, why in self.skipped().items() if self._may_be_own(path, why)}
        found = dict(self._skipped_text)
        for prefix, checkout in self._checkouts().items():
            found |= {prefix + it: reasons.EMPTY_SUBMODULE for it in checkout.submodules if self._is_empty(prefix + it)}
            found |= {prefix + it: reasons.SPARSE for it in checkout.sparse if self._is_absent(prefix + it)}
        return found

    def _may_be_own(self, path: str, reason: str) -> bool:
        if reason == reasons.DEPENDENCIES:
            return any(path.removeprefix(prefix) in it.tracked for prefix, it in self._checkouts().items())
        if reason == reasons.LINK:
            return os.path.exists(self.root / path) and not (self.root / path).resolve().is_relative_to(self.root)
        return reason not in (reasons.IGNORED, reasons.BINARY, reasons.SPECIAL, reasons.OWN_DATA)

    def _is_empty(self, submodule: str) -> bool:
        folder = self._folders.get(submodule)
        return not (folder.listing.files or folder.listing.folders) if folder else self._is_absent(submodule)

    def _is_absent(self, path: str) -> bool:
        holder = self._folders.get(path.rpartition("/")[0])
        is_listed = path in self.files or path in self._folders
        return not is_listed and not (holder and path in holder.listing.skipped)

    def _checkouts(self) -> dict[str, Checkout]:
        """By the prefix of their paths in the project."""
        return {"": self._folders[""].scope.checkout, **{f"{path}/": it for path, it in self._submodules.items()}}

    def _drain(self) -> set[Event] | None:
        try:
            return self._watcher.drain() if self._watcher else set()
        except CannotWatch as error:
            self.unwatch(str(error))
            return None

    def _root_identity(self) -> tuple[int, int]:
        try:
            status = self.root.stat()
            if self.root.is_dir() and self.root.resolve() == self.root:
                return status.st_dev, status.st_ino
        except OSError:
            pass
        self._loaded_with = None
        raise NotFound(
            f"The folder {self.root} is gone, unplugged, or now a link. Its index is kept: "
            "bring the folder back, or call remove_project."
        )

    def _git_changed(self) -> bool:
        for prefix, checkout in self._checkouts().items():
            if checkout.rules_changed():
                return True
            for path in checkout.reread_tracked():
                # Adding a file that was listed anyway is the usual case, and changes nothing.
                listed = prefix + path in self.files
                if not (listed and path in checkout.tracked) and os.path.exists(checkout.folder / path):
                    return True
        return False

    def _load(self, config: ProjectConfig, exclusions: tuple[Exclusion, ...]) -> None:
        self._drop("")
        self._selection = Selection(self.root, config, self._data_folder)
        checkout = Checkout.read(self.root)
        self._walk("", Scope(checkout, checkout.rules, exclusions=exclusions))
        if refusal := self._folders[""].listing.refusal:
            raise NotFound(f"The folder {self.root} is {refusal}. Let the daemon's user read it.")

    def _follow(self, events: set[Event]) -> None:
        replaced: dict[str, set[str]] = defaultdict(set)
        for event in events:
            path = event.path
            if path in self.files:
                self._suspects.add(path)
            if event.is_folder:
                replaced[event.folder].add(path)
            elif not event.only_written or event.name in RULE_FILES:
                replaced.setdefault(event.folder, set())
        for folder in sorted(replaced):
            self._relist(folder, replaced[folder])

    def _sweep(self) -> None:
        for path in sorted(self._folders):
            if folder := self._folders.get(path):
                absolute, rule_stamps = f"{self.root}/{path}", folder.listing.rule_stamps.items()
                same_rules = all(unchanged(stamp, f"{absolute}/{name}") for name, stamp in rule_stamps)
                if not (same_rules and unchanged(folder.stamp, absolute)):
                    self._relist(path, set())

    def _read(self, path: str, scope: Scope) -> _Folder:
        """The stamp comes first, so that a change during the listing makes the next sweep look again."""
        stamp = stamp_of(f"{self.root}/{path}")
        return _Folder(scope, stamp, self._selection.list(path, scope))

    def _relist(self, path: str, replaced: set[str]) -> None:
        """Bring one folder up to date. Subfolders in `replaced` are walked again even if they are still there."""
        if not (folder := self._folders.get(path)):
            return
        relisted = self._read(path, folder.scope)
        old, new = folder.listing, relisted.listing
        same_rules = (new.ignore_file, new.exclusions) == (old.ignore_file, old.exclusions)
        if not same_rules or (new.refusal, not new.submodule) != (old.refusal, not old.submodule):
            self._drop(path)
            self._walk(path, folder.scope)
            return
        self._record(path, relisted, old.files)
        for child in old.folders:
            if child in replaced or child not in new.folders:
                self._drop(child)
        for child, scope in new.folders.items():
            if child not in self._folders:
                self._walk(child, scope)

    def _walk(self, top: str, scope: Scope) -> None:
        waiting = [(top, scope)]
        while waiting:
            cancellation.check()
            path, scope = waiting.pop()
            # The watch comes before the listing, so that no change falls between the two.
            if self._watcher:
                try:
                    self._watcher.add(path)
                except CannotWatch as error:
                    self.unwatch(str(error))
            folder = self._read(path, scope)
            self._record(path, folder, set())
            waiting += folder.listing.folders.items()

    def _record(self, path: str, folder: _Folder, old_files: set[str]) -> None:
        self._folders[path], self._skipped_text = folder, None
        if folder.listing.submodule:
            self._submodules[path] = folder.listing.submodule
        self._suspects |= old_files ^ folder.listing.files
        self.files -= old_files
        self.files |= folder.listing.files
        if len(self.files) > limits.PROJECT_FILES:
            raise LimitExceeded(
                f"{self.root} has over {limits.PROJECT_FILES:,} files. Register a subfolder, or use {FILE_NAME}."
            )

    def _drop(self, top: str) -> None:
        waiting, self._skipped_text = [top], None
        while waiting:
            path = waiting.pop()
            if folder := self._folders.pop(path, None):
                self._submodules.pop(path, None)
                self.files -= folder.listing.files
                self._suspects |= folder.listing.files
                waiting += folder.listing.folders
            if self._watcher:
                self._watcher.remove(path)
