"""Find the writes that inotify does not report: through another hard link, a memory map, or another mount."""

import math
import time
from collections.abc import Collection
from pathlib import Path

from code_context.platform.files import look_at

# Looking at this many files adds about two milliseconds to an answer.
ALWAYS_SWEPT_FILES = 500
# A larger project is swept at this pace, which takes about a hundredth of the time while it is being asked about.
SWEPT_FILES_PER_SECOND = 2000


class UnreportedWrites:
    """Compares files with how they looked last time. The index's stamps will not do: a fresh file has none yet."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._looks: dict[str, int] = {}
        self._linked: set[str] = set()
        self._swept_at = -math.inf

    def find(self, files: Collection[str], reported: Collection[str]) -> list[str]:
        """The files that have changed without being among those `reported`."""
        for path in reported:
            if path in files:
                self._look(path)
            else:
                self._looks.pop(path, None)
                self._linked.discard(path)
        now = time.monotonic()
        if len(files) <= ALWAYS_SWEPT_FILES or now - self._swept_at > len(files) / SWEPT_FILES_PER_SECOND:
            self._swept_at = now
            return [path for path in files if path not in reported and self._look(path)]
        return list(filter(self._look, list(self._linked)))

    def _look(self, path: str) -> bool:
        """Return whether it differs from the last time."""
        try:
            *marks, names = look_at(f"{self._root}/{path}")
        except OSError:
            return False  # Its folder reports that.
        if names > 1:
            self._linked.add(path)
        else:
            self._linked.discard(path)
        look = hash(tuple(marks))
        before, self._looks[path] = self._looks.get(path, look), look
        return look != before
