"""Clear up after a download that was killed. The hub's client would neither resume those files nor delete them."""

import contextlib
from pathlib import Path

from filelock import FileLock


def discard_partial_files(cached_model: Path) -> None:
    """`cached_model` is one model's folder in the Hugging Face cache. What another program is fetching stays."""
    locks = cached_model.parent / ".locks" / cached_model.name
    for partial in cached_model.glob("blobs/*.incomplete"):
        # The lock's time-out is an OSError too.
        with contextlib.suppress(OSError), FileLock(locks / f"{partial.name.partition('.')[0]}.lock", timeout=0):
            partial.unlink()
