"""Copy what cannot be rebuilt, or only slowly, out of a data folder that may be in use."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

import apsw

from code_context.errors import InvalidArgument
from code_context.platform.private_files import make_private
from code_context.workspace.stores.owned import serial_file_of, serial_of

# Indexes are left out: they are rebuilt in seconds, and find their vectors again.
STORES = ("registry.sqlite3", "notes.sqlite3", "checkpoints.sqlite3", "trust.sqlite3", "vectors.sqlite3")
_BUSY_MILLISECONDS = 30_000


class Backup(NamedTuple):
    copied: dict[str, int]  # The size of each copy, in bytes.
    failed: dict[str, str]  # The stores whose copy is missing or not whole, and why.


def back_up(home: Path, target: Path) -> Backup:
    """Each store is copied as it was at one moment. None refers to another, so together they are consistent too."""
    present = [name for name in STORES if (home / name).exists()]
    if not present:
        raise InvalidArgument(f"{home} holds nothing to back up. Set CODE_CONTEXT_HOME to the daemon's data folder.")
    _prepare(target, home)
    done = Backup({}, {})
    for name in STORES:
        try:
            if name in present:
                done.copied[name] = _copy(home / name, target / name)
            if serial_file_of(home / name).exists() and not _has_serial(target / name, serial_file_of(home / name)):
                done.failed[name] = "it was deleted or replaced, so the copy lacks what it held"
        except (apsw.CorruptError, apsw.NotADBError) as error:
            done.failed[name] = f"it is damaged ({error}), and was not copied"
        except (apsw.Error, OSError) as error:
            done.failed[name] = f"it could not be copied ({error})"
    return done


def _prepare(target: Path, home: Path) -> None:
    if target.resolve().is_relative_to(home.resolve()):
        raise InvalidArgument(
            f"{target} is inside the data folder, and would be lost with it. Choose a folder outside."
        )
    try:
        if os.path.lexists(target) and any(target.iterdir()):
            raise InvalidArgument(f"{target} is not empty, and a backup overwrites nothing. Name a new folder.")
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidArgument(f"Cannot use {target}: {error.strerror}. Name a new folder of your own.") from None


def _copy(source: Path, target: Path) -> int:
    """Nothing is migrated, since an older daemon may be running. Only a whole copy gets the store's name."""
    draft = target.with_suffix(".partial")
    try:
        # Checkpoints hold source, so the copy is private whatever its folder's mode.
        draft.touch(mode=0o600, exist_ok=False)
        make_private(draft)
        with (
            contextlib.closing(apsw.Connection(str(source), flags=apsw.SQLITE_OPEN_READWRITE)) as original,
            contextlib.closing(apsw.Connection(str(draft))) as copy,
        ):
            original.set_busy_timeout(_BUSY_MILLISECONDS)
            # A statement names the cause if the file cannot be read, which a backup does not.
            original.execute("SELECT count(*) FROM sqlite_schema").fetchall()
            with copy.backup("main", original, "main") as backup:
                backup.step()
            if (verdict := copy.execute("PRAGMA integrity_check(1)").get) != "ok":
                raise apsw.CorruptError(" ".join(verdict.split()))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return target.stat().st_size


def _has_serial(copy: Path, serial_file: Path) -> bool:
    """The copy of a store that was started afresh must not pass for a backup of the one that was lost."""
    if not copy.exists():
        return False
    with contextlib.closing(apsw.Connection(str(copy))) as store:
        return store.table_exists("main", "serial") and serial_of(store) == serial_file.read_bytes()
