"""What the installer behind `scripts/run` tells the daemon: the model's libraries follow the rest, in the background.

It needs only the standard library, as the installer runs before anything else is there.
"""

import contextlib
import json
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from code_context.platform.locks import lock_if_free

Stage = Literal["installing", "failed", "unavailable"]
NO_FAISS = "FAISS has no build for this system, so search goes by words alone"
# The installer's background process takes the lock within this long of being started.
_STARTING_SECONDS = 30


class InstallerNote(NamedTuple):
    stage: Stage
    text: str
    written_at: float


class Installation:
    """Of one virtual environment. There is no note once all is installed, or where something else installed it."""

    def __init__(self, venv: Path | None = None) -> None:
        folder = venv or Path(sys.prefix)
        self.lock_file = folder / "installing.lock"
        self.log_file = folder / "installing.log"
        self._note_file = folder / "installing.json"

    def note(self) -> InstallerNote | None:
        try:
            note = InstallerNote(*json.loads(self._note_file.read_bytes()))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError):
            note = InstallerNote("installing", "", 0)  # It is being written.
        if note.stage == "installing" and time.time() - note.written_at > _STARTING_SECONDS and not self._is_locked():
            return InstallerNote("failed", "Installing the model's libraries was cut short. Run scripts/run again.", 0)
        return note

    def write(self, stage: Stage, text: str) -> None:
        self._note_file.write_bytes(json.dumps(InstallerNote(stage, text, time.time())).encode())

    def finish(self) -> None:
        # On Windows a reader keeps it from being deleted, for an instant.
        while self._note_file.exists():
            with contextlib.suppress(PermissionError):
                self._note_file.unlink()

    def _is_locked(self) -> bool:
        with contextlib.suppress(OSError), lock_if_free(self.lock_file) as is_free:
            return not is_free
        return False


def has_faiss() -> bool:
    return find_spec("faiss") is not None
