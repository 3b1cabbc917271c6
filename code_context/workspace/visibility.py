"""Which old versions of files may be shown: those that the index would hold if they were on disk today."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from code_context import limits
from code_context.indexing.project import Snapshot
from code_context.languages.reading import kept_of
from code_context.platform.files import is_link
from code_context.platform.spelling import Speller
from code_context.sources import reasons
from code_context.sources.checkout import Checkout, IgnoreRules, with_rules
from code_context.sources.config import load_config
from code_context.sources.exclusions import Exclusions
from code_context.sources.git import GitFailed, GitTimedOut
from code_context.sources.globs import Globs
from code_context.sources.secrets.masking import masked
from code_context.sources.text import decode, is_binary, read_if_present
from code_context.workspace import revisions
from code_context.workspace.earlier_names import blobs_up_to, earlier_names
from code_context.workspace.revisions import Version

# Of the excluded files on disk, this many are compared with the last content of a file that is gone.
_MOST_COMPARED_ON_DISK = 5000


class Visibility:
    def __init__(self, snapshot: Snapshot) -> None:
        self.root: Path = snapshot.project.root
        self.speller = Speller(self.root)
        # Set if git could not say which files were renamed to hidden ones. No file that is gone is shown then.
        self.renames_unknown = False
        self._indexed = snapshot.index.paths
        self._rejected = snapshot.index.rejected()
        self._excluded_on_disk = [path for path, reason in snapshot.left_out.items() if reason == reasons.EXCLUDED]
        self._exclusions, self._include = Exclusions(self.root), Globs(load_config(self.root).include)
        self._hidden: dict[str, bool] = {}
        # For a name that a hidden file once had, and another file has now: the hidden one's blobs.
        self._hidden_blobs: dict[str, frozenset[str]] = {}
        self._rules_by_folder: dict[PurePosixPath, IgnoreRules | None] = {}

    @cached_property
    def checkout(self) -> Checkout:
        return Checkout.read(self.root)

    def follow_renames(self, checkout: Checkout, since: str = "") -> None:
        """Hide the hidden files under their earlier names too, back to the commit `since` if one is given."""
        prefix = "".join(f"{name}/" for name in checkout.folder.relative_to(self.root).parts)
        hidden = [
            path.removeprefix(prefix) for path in self._hidden_places(checkout, prefix) if path.startswith(prefix)
        ]
        if not (checkout.has_git and hidden and (head := revisions.commit_of(checkout.folder, "HEAD"))):
            return
        try:
            found = earlier_names(checkout.folder, head, since, hidden, lambda path: self.hides(prefix + path))
            for name, commit in found.items():
                if prefix + name in self._indexed:
                    self._hidden_blobs[prefix + name] = blobs_up_to(checkout.folder, commit, name)
                else:
                    self._hidden[prefix + name] = True
        except (GitFailed, GitTimedOut):
            self.renames_unknown = True

    def hides(self, path: str) -> bool:
        """Whether even its name is kept out of replies."""
        if path not in self._hidden:
            is_secret = reasons.is_secret(path) or self._rejected.get(path) == reasons.SECRET
            self._hidden[path] = is_secret or self._exclusions.covers(path)
        return self._hidden[path]

    def allows(self, path: str) -> bool:
        """Whether its text may be shown."""
        # Asked first, since a rule may have been written after the index was last compared with the disk.
        if not is_utf8(path) or self.hides(path):
            return False
        if path in self._indexed:
            return True
        pure = PurePosixPath(path)
        if path in self._rejected or pure.is_absolute() or ".." in pure.parts or reasons.for_file_name(pure.name):
            return False
        if any(reasons.for_folder_name(folder, self.checkout.has_git) for folder in pure.parts[:-1]):
            return False
        return not self.renames_unknown and (self._include.covers(path) or not self._is_ignored(pure))

    def text_of(self, path: str, data: bytes) -> str | None:
        """An old content of a path that is allowed, as the index would hold it. None if it would not."""
        if len(data) > limits.FILE_BYTES or is_binary(data):
            return None
        if path in self._hidden_blobs and revisions.is_among(data, self._hidden_blobs[path]):
            return None
        if path not in self._indexed and self._is_now_excluded(data):
            self._hidden[path] = True
        text = decode(kept_of(path, data))
        return None if self.hides(path) or reasons.for_text(text) else masked(path, text)

    def texts_of(self, folder: Path, versions: Collection[Version]) -> dict[Version, str | None]:
        """The text of each version that git has, or None if it may not be shown or is past the bound on their size."""
        contents = revisions.contents_of(folder, (version.blob for version in versions))
        return {
            version: None if (data := contents[version.blob]) is None else self.text_of(version.path, data)
            for version in dict.fromkeys(versions)
            if version.blob in contents
        }

    def _hidden_places(self, checkout: Checkout, prefix: str) -> set[str]:
        """Where hidden files are, or were: on disk, in git's index, or as far as `exclude` spells a path out."""
        root = f"{self.root.as_posix()}/"
        spelt = (
            exclusion.folder + line.strip("/").removesuffix("/**").removesuffix("/*")
            for exclusion in self._exclusions.at_root
            for line in exclusion.lines
        )
        places = {path.removeprefix(root) for path in spelt if path.startswith(root)}
        places = {path for path in places if not re.search(r"[*?!\\]", path)} | set(self._excluded_on_disk)
        unread = (
            it for it in checkout.tracked if prefix + it not in self._indexed and prefix + it not in self._rejected
        )
        secret = filter(reasons.is_secret, unread)
        return places | {prefix + path for path in secret}

    def _is_now_excluded(self, data: bytes) -> bool:
        """git knows of no rename to a file that it does not track."""
        alike = self._excluded_by_size.get(len(data), ()) if data.strip() else ()
        return any(read_if_present(path) == data for path in alike)

    @cached_property
    def _excluded_by_size(self) -> dict[int, list[Path]]:
        by_size = defaultdict(list)
        files = (file for path in self._excluded_on_disk for file in _files_at(self.root / path))
        for file in islice(files, _MOST_COMPARED_ON_DISK):
            try:
                by_size[file.lstat().st_size].append(file)
            except OSError:
                continue
        return by_size

    def _is_ignored(self, path: PurePosixPath) -> bool:
        return any(
            (rules := self._rules_in(each.parent)) and rules.ignores((self.root / each).as_posix(), each != path)
            for each in (*reversed(path.parents[:-1]), path)
        )

    def _rules_in(self, folder: PurePosixPath) -> IgnoreRules | None:
        if folder not in self._rules_by_folder:
            outer = self._rules_in(folder.parent) if folder.name else self.checkout.rules
            absolute = self.root / folder
            data = read_if_present(absolute / ".gitignore")
            self._rules_by_folder[folder] = with_rules(outer, absolute, data, self.checkout.ignores_case)
        return self._rules_by_folder[folder]


def _files_at(path: Path) -> Iterator[Path]:
    if os.path.isfile(path):
        yield path
    elif not is_link(path):
        for folder, inner, names in os.walk(path):
            inner[:] = [name for name in inner if not is_link(Path(folder, name))]
            yield from (Path(folder, name) for name in names)


def is_utf8(path: str) -> bool:
    return path == printable(path)


def printable(path: str) -> str:
    return path.encode(errors="replace").decode()
