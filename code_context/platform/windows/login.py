"""Windows's counterpart of a user's service, which needs no administrator: a value under the `Run` key."""

import contextlib
import ctypes
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from code_context.platform import supervisor
from code_context.platform.detaching import start_detached

assert sys.platform == "win32"

import winreg  # noqa: E402

_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_LONGEST_VALUE = 260
_PROFILE_FOLDER = 0x28


class RunKey:
    manager = "Windows"

    def __init__(self, name: str) -> None:
        self._name, self.place = name, rf"HKEY_CURRENT_USER\{_KEY}\{name}"

    def is_available(self) -> bool:
        profile = ctypes.create_unicode_buffer(_LONGEST_VALUE)
        ctypes.windll.shell32.SHGetFolderPathW(None, _PROFILE_FOLDER, None, 0, profile)
        return Path(profile.value) == Path.home()

    def definition(self, command: Sequence[str]) -> str:
        windowless = Path(command[0]).with_name("pythonw.exe")
        return subprocess.list2cmdline([str(windowless), "-Pm", supervisor.__name__, *command[1:]])

    def installed(self) -> str | None:
        with contextlib.suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
            return str(winreg.QueryValueEx(key, self._name)[0])
        return None

    def is_enabled(self) -> bool:
        return self.installed() is not None

    def install(self, definition: str) -> None:
        if len(definition) > _LONGEST_VALUE:
            raise OSError(f"Windows runs no command of more than {_LONGEST_VALUE} characters at login")
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
            winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, definition)

    def start(self) -> None:
        _, *arguments = (word.strip('"') for word in shlex.split(self.installed() or "", posix=False))
        with Path(os.devnull).open("wb") as nowhere:
            start_detached(arguments, Path.home(), os.environ, nowhere)

    def remove(self) -> None:
        with contextlib.suppress(FileNotFoundError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
            winreg.DeleteValue(key, self._name)
