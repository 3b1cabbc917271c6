"""Follow what is mounted at, above and inside a folder on Linux. inotify says nothing of a new mount."""

import os
import re
import select
from pathlib import Path
from typing import NamedTuple

_ESCAPED = re.compile(rb"\\([0-7]{3})")


class _Mount(NamedTuple):
    point: Path
    file_system: str
    identity: tuple[bytes, ...]  # Its id, its device, and the folder of that device which it shows.


class Mounts:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._table = Path("/proc/self/mountinfo").open("rb", buffering=0)  # noqa: SIM115 - `close` closes it.
        self._news = select.poll()
        self._news.register(self._table, select.POLLPRI)
        self._mounts = self._read()

    def changed(self) -> bool:
        """Since the last call."""
        if not self._news.poll(0):
            return False
        before, self._mounts = self._mounts, self._read()
        return self._mounts != before

    def file_systems(self) -> set[str]:
        """The kinds that hold the folder and what is in it."""
        kinds = {mount.point: mount.file_system for mount in self._mounts}
        holder = next((kinds[folder] for folder in (self._root, *self._root.parents) if folder in kinds), "")
        return {holder, *(kind for point, kind in kinds.items() if point.is_relative_to(self._root))}

    def close(self) -> None:
        self._table.close()

    def _read(self) -> list[_Mount]:
        self._table.seek(0)
        mounts = map(_parsed, self._table.readall().splitlines())
        return [it for it in mounts if it.point.is_relative_to(self._root) or self._root.is_relative_to(it.point)]


def _parsed(line: bytes) -> _Mount:
    mount_id, _, device, shown, point, *rest = line.split(b" ")
    unescaped = _ESCAPED.sub(lambda found: bytes([int(found[1], 8)]), point)
    return _Mount(Path(os.fsdecode(unescaped)), os.fsdecode(rest[rest.index(b"-") + 1]), (mount_id, device, shown))
