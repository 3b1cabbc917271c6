"""Who may open a file on Windows, where that is a list on each file and a mode means nothing."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

assert sys.platform == "win32"

import ntsecuritycon  # noqa: E402
import pywintypes  # noqa: E402
import win32api  # noqa: E402
import win32security  # noqa: E402

_LIST = win32security.DACL_SECURITY_INFORMATION
_INHERITS_NOTHING = win32security.PROTECTED_DACL_SECURITY_INFORMATION
_PASSED_DOWN = win32security.OBJECT_INHERIT_ACE | win32security.CONTAINER_INHERIT_ACE
# Like root elsewhere, these two can read anything in any case.
_MASTERS = (win32security.WinLocalSystemSid, win32security.WinBuiltinAdministratorsSid)


@contextlib.contextmanager
def as_os_errors() -> Iterator[None]:
    """pywin32 raises a kind of its own."""
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, None, error.winerror) from None


def is_private(path: Path) -> bool:
    entries = _described(path, _LIST).GetSecurityDescriptorDacl()
    if entries is None:
        return False  # No list at all lets everyone in.
    grants = (entries.GetAce(number) for number in range(entries.GetAceCount()))
    return all(it[-1] in _trusted() for it in grants if it[0][0] != win32security.ACCESS_DENIED_ACE_TYPE)


def make_private(path: Path) -> None:
    """Of a folder, for all that is in it too, now and later."""
    entries = win32security.ACL()
    for holder in _trusted():
        inheritance = _PASSED_DOWN if path.is_dir() else 0
        entries.AddAccessAllowedAceEx(win32security.ACL_REVISION, inheritance, ntsecuritycon.FILE_ALL_ACCESS, holder)
    _set_list(path, entries, _INHERITS_NOTHING)


def is_anothers(path: Path) -> bool:
    owner = _described(path, win32security.OWNER_SECURITY_INFORMATION).GetSecurityDescriptorOwner()
    return owner not in _trusted()


def copy_access(source: Path, target: Path) -> None:
    # FAT has no lists.
    if (entries := _described(source, _LIST).GetSecurityDescriptorDacl()) is not None:
        inherits = any(entries.GetAce(it)[0][1] & win32security.INHERITED_ACE for it in range(entries.GetAceCount()))
        _set_list(target, entries, 0 if inherits else _INHERITS_NOTHING)


def _described(path: Path, part: int) -> Any:
    with as_os_errors():
        return win32security.GetNamedSecurityInfo(str(path), win32security.SE_FILE_OBJECT, part)


def _set_list(path: Path, entries: Any, flags: int) -> None:
    with as_os_errors():
        win32security.SetNamedSecurityInfo(
            str(path), win32security.SE_FILE_OBJECT, _LIST | flags, None, None, entries, None
        )


@functools.cache
def _trusted() -> list[Any]:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    return [user, *map(win32security.CreateWellKnownSid, _MASTERS)]
