"""A user's consent to one rename, which `code-context rename --apply` gives in place of lasting trust.

It is a file in the data folder, as trust is. Whatever the daemon offered for this, an agent could call too.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def consenting(home: Path, plan_id: str) -> Iterator[None]:
    file = _file(home, plan_id)
    with contextlib.suppress(FileNotFoundError):  # The daemon's data folder is elsewhere, and it will ask for trust.
        file.touch()
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def take_consent(home: Path, plan_id: str) -> bool:
    """It serves once."""
    try:
        _file(home, plan_id).unlink()
    except FileNotFoundError:
        return False
    return True


def _file(home: Path, plan_id: str) -> Path:
    return home / f"consent-{plan_id.encode().hex()}"
