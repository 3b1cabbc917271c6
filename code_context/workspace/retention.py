"""Delete the checkpoints of folders that are gone for good, and only those."""

import logging
import time

from code_context import limits
from code_context.workspace.identity.absence import Absence, absence_of, found_nearby
from code_context.workspace.stores.checkpoints import CheckpointStore
from code_context.workspace.stores.owned import Owner

log = logging.getLogger(__name__)

_DAY_SECONDS = 24 * 3600


def collect(store: CheckpointStore) -> None:
    """To be called after `revisit`, which finds the folders that have moved."""
    owners = store.owners()
    in_use = {key for owner in owners if owner.is_present() for key in (owner.key, *owner.forebears)}
    expired = {owner.key for owner in owners if _has_expired(store, owner, owner.key in in_use)}
    # Read again, since a folder may have turned up meanwhile.
    owners = store.owners()
    expired &= {owner.key for owner in owners if owner.missing_since is not None}
    inherited = {key for owner in owners if owner.key not in expired for key in owner.forebears}
    for owner in owners:
        if owner.key in expired - inherited and (count := store.forget(owner)):
            log.info("Deleted %d checkpoints of %s, which is gone", count, owner.path)


def _has_expired(store: CheckpointStore, owner: Owner, is_in_use: bool) -> bool:
    """Also starts or stops its clock, which runs only while its disk is there and nothing has taken its place."""
    known = owner.fingerprint
    absence = absence_of(known, owner.path) if known and not is_in_use else None
    if not known or absence in (None, Absence.UNREACHABLE):
        if owner.missing_since is not None:
            store.set_missing_since(owner, None)
        return False
    if owner.missing_since is None:
        store.set_missing_since(owner, time.time())
        return False
    days = limits.REMOVED_WORKTREE_DAYS if absence is Absence.REMOVED else limits.VANISHED_FOLDER_DAYS
    if time.time() - owner.missing_since < days * _DAY_SECONDS:
        return False
    if moved := found_nearby(known, owner.path):
        # Finding it there stops the clock.
        store.keys(moved)
    return True
