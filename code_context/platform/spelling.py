"""Spell a path as its folders list it.

macOS and Windows find `repo` when it is called `Repo`, and so do some disks on Linux. An accented letter has two
encodings, of which keyboards type one and some programs save the other. The disk is asked, not the system's name.
"""

import os
import unicodedata
from pathlib import Path

from code_context.platform.places import native_path


def true_path(path: str | Path) -> Path:
    """Through no link, and spelt as on the disk, so that one folder has one path."""
    real = Path(native_path(os.path.realpath(native_path(str(path)))))
    return Path(real.anchor, Speller(Path(real.anchor)).as_listed("/".join(real.parts[1:])))


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """The same for all the spellings that any file system takes for one name."""
    return composed(text.casefold())


def ignores_case(entry: Path) -> bool:
    """Whether its folder does. The entry exists, and has a letter in its name."""
    try:
        return os.path.samestat(entry.lstat(), entry.with_name(entry.name.swapcase()).lstat())
    except OSError:
        return False


class Speller:
    """For paths under one root, written with `/`. It lists each folder once at most, so keep it for one task."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listings: dict[str, dict[str, list[str]]] = {}

    def as_listed(self, path: str) -> str:
        """A name that matches nothing stays as it is."""
        spelt = ""
        for name in path.split("/"):
            spelt += f"{self._name_in(spelt, name)}/"
        return spelt[:-1]

    def _name_in(self, folder: str, name: str) -> str:
        if name.isascii() and (name == name.swapcase() or not self._finds(folder, name.swapcase())):
            return name
        alike = self._listing(folder).get(folded(name), [])
        if name in alike:
            return name
        return next((it for it in alike if composed(it) == composed(name) or self._finds(folder, name)), name)

    def _finds(self, folder: str, name: str) -> bool:
        return os.path.lexists(os.path.join(self._root, folder + name))  # noqa: PTH118 - a sweep asks for many.

    def _listing(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            try:
                names = os.listdir(self._root / folder)  # noqa: PTH208 - only the names are wanted.
            except (OSError, ValueError):
                names = []
            for name in sorted(names):
                listing.setdefault(folded(name), []).append(name)
        return self._listings[folder]
