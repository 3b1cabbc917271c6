"""What a test may need of the system that it runs on."""

import contextlib
import ctypes
import os
import sys
import tempfile
from pathlib import Path

import pytest

from code_context.platform.births import birth_of

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")

windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="it is about Windows")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux")
posix_only = pytest.mark.skipif(IS_WINDOWS, reason="it needs modes, signals, a shell or names that Windows lacks")
needs_ntfs = pytest.mark.skipif(not IS_WINDOWS or IS_WINE, reason="it needs NTFS, which Wine does not imitate")

with tempfile.TemporaryDirectory() as _folder:
    _probe = Path(_folder, "probe")
    _probe.touch()
    needs_folded_case = pytest.mark.skipif(not Path(_folder, "PROBE").exists(), reason="this disk minds case")
    needs_births = pytest.mark.skipif(birth_of(_probe) is None, reason="this disk does not say when a file was made")
    with contextlib.suppress(OSError):
        Path(_folder, "link").symlink_to(_probe)
    # Wine reports success, and makes nothing.
    CAN_LINK = os.path.islink(Path(_folder, "link"))


def skip_tests_that_make_what_cannot_be_made():
    """Those tests are about such entries, so each is skipped where it would make one."""

    def symlink(_target, link, *_, **__):
        # pytest links each temporary folder as NAMEcurrent, and does without.
        if not str(link).endswith("current"):
            pytest.skip("symbolic links cannot be made here")

    if not CAN_LINK:
        os.symlink = symlink
    if not hasattr(os, "openpty"):
        os.openpty = lambda: pytest.skip("terminals cannot be made here")
    if not hasattr(os, "mkfifo"):
        os.mkfifo = lambda *_: pytest.skip("named pipes cannot be made here")
