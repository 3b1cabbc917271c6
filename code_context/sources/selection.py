"""Decide, one folder at a time, which entries belong to a project: those git would list, less what is never indexed."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from code_context.errors import InvalidArgument
from code_context.platform.files import entries_of, is_folder_entry, is_link_entry
from code_context.platform.spelling import ignores_case
from code_context.sources import reasons
from code_context.sources.checkout import Checkout, IgnoreRules, with_rules
from code_context.sources.config import FILE_NAME, ProjectConfig, load_config
from code_context.sources.exclusions import Exclusion, exclusion_in, exclusions_at
from code_context.sources.globs import Globs
from code_context.sources.text import read_if_present, stamp_of

# Writing to one of these changes what its folder holds.
RULE_FILES = (".gitignore", FILE_NAME)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Scope:
    """What a folder inherits from those above it."""

    checkout: Checkout
    rules: IgnoreRules | None
    prefix: str = ""  # The checkout's path in the project, ending in "/" unless empty.
    ignored: bool = False  # Entered only for the sake of a tracked or included file.
    included: bool = False
    exclusions: tuple[Exclusion, ...] = ()


@dataclass(slots=True)
class Listing:
    """One folder's entries, by their paths in the project."""

    files: set[str] = field(default_factory=set)
    folders: dict[str, Scope] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    refusal: str | None = None  # Why the folder as a whole is left out.
    ignore_file: bytes = b""
    exclusions: tuple[Exclusion, ...] = ()  # Of this folder's own file.
    submodule: Checkout | None = None
    # Of its RULE_FILES: writing to one in place leaves the folder's times alone.
    rule_stamps: dict[str, int | None] = field(default_factory=dict)


class Selection:
    def __init__(self, root: Path, config: ProjectConfig, data_folder: Path) -> None:
        self._root = root
        self._prefix = root.as_posix().rstrip("/") + "/"
        self._data_folder = data_folder.as_posix()
        self._include = Globs(config.include, ignore_case=ignores_case(root / FILE_NAME))
        self._include_stems = [_fixed_start(glob) for glob in config.include if not glob.startswith("!")]

    def list(self, folder: str, scope: Scope) -> Listing:
        absolute = self._root / folder
        try:
            entries = entries_of(absolute)
        except OSError as error:
            return Listing(refusal=reasons.unreadable(error))
        listing = Listing(refusal=_refusal(folder, set(entries), scope) if folder else None)
        # Before they are read, so that a write in between makes the next sweep look again.
        listing.rule_stamps = {name: stamp_of(absolute / name) for name in RULE_FILES if name in entries}
        if listing.refusal:
            return listing
        if folder and ".git" in entries and folder.removeprefix(scope.prefix) in scope.checkout.submodules:
            listing.submodule = Checkout.read(absolute)
            scope = replace(
                scope, checkout=listing.submodule, rules=listing.submodule.rules, prefix=f"{folder}/", ignored=False
            )
        if folder and FILE_NAME in entries:
            try:
                listing.exclusions = exclusion_in(absolute)
            except InvalidArgument as error:
                return Listing(refusal=str(error), rule_stamps=listing.rule_stamps)
            scope = replace(scope, exclusions=scope.exclusions + listing.exclusions)
        if ".gitignore" in entries:
            listing.ignore_file = read_if_present(absolute / ".gitignore")
            rules = with_rules(scope.rules, absolute, listing.ignore_file, scope.checkout.ignores_case)
            scope = replace(scope, rules=rules)
        for name, entry in entries.items():
            if name not in reasons.VERSION_CONTROL_FOLDERS:
                self._place(f"{folder}/{name}" if folder else name, entry, scope, listing)
        return listing

    def _place(self, path: str, entry: os.DirEntry[str], scope: Scope, listing: Listing) -> None:
        if _SURROGATE.search(entry.name):
            listing.skipped[_SURROGATE.sub("?", path)] = reasons.BAD_NAME
            return
        is_folder = is_folder_entry(entry)
        reason = self._barred(path, entry, is_folder, scope)
        tracked = bool(scope.checkout.as_tracked(path.removeprefix(scope.prefix)))
        ignored = (is_folder or not tracked) and (
            scope.ignored or bool(scope.rules and scope.rules.ignores(self._prefix + path, is_folder))
        )
        verdict = self._include.verdict(path, is_folder)
        included = scope.included if verdict is None else verdict
        if not reason and ignored and not (tracked or included or (is_folder and self._may_hold_included(path))):
            reason = reasons.IGNORED
        if reason:
            listing.skipped[path] = reason
        elif not is_folder:
            listing.files.add(path)
        elif (ignored, included) == (scope.ignored, scope.included):
            listing.folders[path] = scope
        else:
            listing.folders[path] = replace(scope, ignored=ignored, included=included)

    def _barred(self, path: str, entry: os.DirEntry[str], is_folder: bool, scope: Scope) -> str | None:
        """The reasons that neither tracking nor `include` overrides."""
        if any(each.names(self._prefix + path, is_folder) for each in scope.exclusions):
            return reasons.EXCLUDED
        if is_folder:
            if self._prefix + path == self._data_folder:
                return reasons.OWN_DATA
            return reasons.for_folder_name(entry.name, scope.checkout.has_git)
        if not entry.is_file(follow_symlinks=False):
            return reasons.LINK if is_link_entry(entry) else reasons.SPECIAL
        return reasons.for_file_name(entry.name)

    def _may_hold_included(self, folder: str) -> bool:
        return any(f"{folder}/".startswith(stem) or stem.startswith(f"{folder}/") for stem in self._include_stems)


def left_out_above(root: Path, folder: Path, data_folder: Path) -> tuple[str, str] | None:
    """The path in the project of the outermost folder that is left out, from `root` down to `folder`, and why."""
    if folder == root:
        return None
    selection, checkout = Selection(root, load_config(root), data_folder), Checkout.read(root)
    path, listing = "", selection.list("", Scope(checkout, checkout.rules, exclusions=exclusions_at(root)))
    for name in folder.relative_to(root).parts:
        path = f"{path}/{name}" if path else name
        if name in reasons.VERSION_CONTROL_FOLDERS:
            return path, reasons.VERSION_CONTROL
        if path not in listing.folders:
            return (path, listing.skipped[path]) if path in listing.skipped else None
        scope = listing.folders[path]
        listing = selection.list(path, scope)
        if listing.refusal:
            return path, listing.refusal
    # An ignored folder is entered for the sake of files that are tracked or included, and may have none.
    return (path, reasons.IGNORED) if scope.ignored and not (listing.files or listing.folders) else None


def _refusal(folder: str, names: set[str], scope: Scope) -> str | None:
    in_checkout = folder.removeprefix(scope.prefix)
    if ".git" in names and not scope.checkout.as_tracked(in_checkout):
        return reasons.NESTED_REPOSITORY
    if names & reasons.ENVIRONMENT_MARKERS:
        return reasons.DEPENDENCIES
    is_vendor = folder.rpartition("/")[2] == "vendor" and names & reasons.VENDOR_MARKERS
    if not scope.checkout.has_git and not scope.included and (is_vendor or reasons.CACHE_MARKER in names):
        return reasons.DEPENDENCIES
    return None


def _fixed_start(glob: str) -> str:
    """What every path that the glob matches starts with."""
    return re.split(r"[*?\[]", glob.lstrip("/"), maxsplit=1)[0] if "/" in glob.rstrip("/") else ""
