"""One daemon per data folder: its lock, and the card that tells commands where it is. Cheap to import."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from code_context.errors import Conflict, InvalidArgument

LOG_NAME = "daemon.log"
_CARD_FORMAT = 1


class Instance(NamedTuple):
    pid: int
    url: str


@contextlib.contextmanager
def claim(home: Path, url: str) -> Iterator[None]:
    """The system drops the lock when the process ends, so a killed daemon leaves nothing to clean up."""
    lock, card = FileLock(home / "daemon.lock"), home / "daemon.json"
    try:
        # `running_instance` holds the lock for a moment when it looks.
        lock.acquire(timeout=0.3)
    except Timeout:
        other = running_instance(home)
        where = f" at {other.url} (process {other.pid})" if other else ""
        raise Conflict(
            f"A daemon is already running on {home}{where}. Use it, end it with `code-context stop`, "
            "or set CODE_CONTEXT_HOME to another folder."
        ) from None
    try:
        card.write_text(json.dumps({"format": _CARD_FORMAT, "pid": os.getpid(), "url": url}), "utf-8")
        yield
    finally:
        # On Windows a reader keeps it from being deleted. Without the lock it means nothing.
        with contextlib.suppress(OSError):
            card.unlink()
        lock.release()


def running_instance(home: Path) -> Instance | None:
    for _ in range(20):
        if not _is_locked(home):
            return None
        # The card follows the lock by an instant.
        with contextlib.suppress(OSError, ValueError):
            card = json.loads((home / "daemon.json").read_text("utf-8"))
            return Instance(card["pid"], card["url"])
        time.sleep(0.05)
    return None


def unusable_home(home: Path, error: OSError) -> InvalidArgument:
    return InvalidArgument(
        f"Cannot keep data in {home}: {error.strerror}. Set CODE_CONTEXT_HOME to a folder of your own."
    )


def _is_locked(home: Path) -> bool:
    if not home.is_dir():
        return False
    try:
        with FileLock(home / "daemon.lock", timeout=0):
            return False
    except Timeout:
        return True
