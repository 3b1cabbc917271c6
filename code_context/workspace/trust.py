"""A folder is trusted for as long as its commands are exactly those that the user was shown and accepted."""

from pathlib import Path

from code_context.errors import InvalidArgument, Untrusted
from code_context.sources.config import FILE_NAME, load_config
from code_context.workspace.stores.trust import Pin, TrustStore


def declared_in(root: Path) -> Pin:
    config = load_config(root)
    return Pin(config.commands, config.command_timeout)


def may_restore(store: TrustStore, root: Path) -> bool:
    """A restore runs no command, so a broken configuration does not stop the restore that would mend it."""
    if not (pin := store.pinned(root)):
        return False
    try:
        return pin == declared_in(root)
    except InvalidArgument:
        return True


def trusted_pin(store: TrustStore, root: Path) -> Pin:
    """What runs is taken from the pin, never from the file, which may change a moment after this check."""
    pin = store.pinned(root)
    if pin and pin == declared_in(root):
        return pin
    cause = f"The commands in {FILE_NAME} changed after {root} was trusted" if pin else f"{root} is not trusted"
    raise Untrusted(f"{cause}. Ask the user to run `code-context trust` there, in a terminal: no tool can grant it.")
