"""Find a program, and spell a command for it. Needs only the standard library, as the installer uses it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

if sys.platform == "win32":
    # Most programs fail without SYSTEMROOT.
    _SYSTEMS_OWN = r"""SYSTEM(ROOT|DRIVE) | WINDIR | COMSPEC | PATHEXT | OS | TE?MP | USER(NAME|DOMAIN|PROFILE)
      | HOME(DRIVE|PATH) | (LOCAL)?APPDATA | PUBLIC | ALLUSERSPROFILE | COMPUTERNAME | PSMODULEPATH | PROGRAMDATA
      | (COMMON)?PROGRAM(FILES|FILES\(X86\)|W6432) | NUMBER_OF_PROCESSORS | PROCESSOR_[A-Z0-9]+
      | INCLUDE | LIB | LIBPATH"""
else:
    _SYSTEMS_OWN = r"USER | LOGNAME | SHELL | TMPDIR | (DY)?LD_LIBRARY_PATH"

# The variables that say where this system's tools and folders are.
SYSTEM_VARIABLES = re.compile(_SYSTEMS_OWN, re.VERBOSE)
_BATCH_FILES = (".bat", ".cmd")
# Quotes do not keep cmd.exe from acting on these.
_UNQUOTABLE = re.compile(r'["%\r\n]')
_PLAIN_WORD = re.compile(r"[\w./\\:@+#-]+")


def find_program(name: str) -> str | None:
    """On PATH. Left to itself, Windows looks in the current directory first, which may be a stranger's repository."""
    if sys.platform != "win32":
        return shutil.which(name)
    return _find_on_windows(name, map(Path, filter(os.path.isabs, os.get_exec_path())))


def command_line(arguments: Sequence[str], folder: Path) -> Sequence[str] | str:
    """What `Popen` needs in order to run these words in that folder, each as it is. Raises ValueError if it cannot."""
    if sys.platform != "win32":
        return arguments
    name, *rest = arguments
    program = find_program(name) if Path(name).name == name else _find_on_windows(name, [folder])
    if not program:
        raise FileNotFoundError(2, "no such program")
    if not program.lower().endswith(_BATCH_FILES):
        return [program, *rest]
    # npm, yarn, mvn and gradlew are batch files, whose arguments pass through the shell.
    if unquotable := _UNQUOTABLE.search("".join([program, *rest])):
        raise ValueError(f"a batch file cannot be given {unquotable[0]!r}")
    words = (word if _PLAIN_WORD.fullmatch(word) else _in_quotes(word) for word in (program, *rest))
    return f'"{os.environ["COMSPEC"]}" /d /v:off /s /c "{" ".join(words)}"'


def as_typed(arguments: Sequence[str]) -> str:
    """For a person to paste into this system's shell."""
    return subprocess.list2cmdline(arguments) if sys.platform == "win32" else shlex.join(arguments)


def for_any_shell(arguments: Sequence[str]) -> str:
    """For another program to run in its shell, which on Windows may be Git's bash, PowerShell or cmd."""
    if sys.platform != "win32":
        return shlex.join(arguments)
    import ctypes

    # PowerShell takes a quoted program for a string, so its path is given in the short form, which has no spaces.
    program, short = arguments[0], ctypes.create_unicode_buffer(1024)
    if " " in program and ctypes.windll.kernel32.GetShortPathNameW(program, short, len(short)):
        program = short.value
    words = (word.replace("\\", "/") for word in (program, *arguments[1:]))
    return " ".join(word if re.fullmatch(r"[\w:/.~-]+", word) else f'"{word}"' for word in words)


def own_python(environment: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The program and environment that start this very Python as a direct child, with standard streams."""
    if sys.platform != "win32":
        return sys.executable, dict(environment)
    # A virtual environment's python.exe only starts the real one, and tells it of itself in this variable.
    named, real = (str(Path(it).with_name("python.exe")) for it in (sys.executable, vars(sys)["_base_executable"]))
    return real, {**environment, "__PYVENV_LAUNCHER__": named} if named != real else dict(environment)


def program_in(venv: Path, name: str) -> Path:
    return venv / "Scripts" / f"{name}.exe" if sys.platform == "win32" else venv / "bin" / name


def _find_on_windows(name: str, folders: Iterable[Path]) -> str | None:
    """Node.js puts `npm`, a script for other systems, beside `npm.cmd`."""
    suffixes = (".com", ".exe", *_BATCH_FILES)
    names = [name] if name.lower().endswith(suffixes) else [name + suffix for suffix in suffixes]
    found = (folder / each for folder in folders for each in names if os.path.isfile(folder / each))
    return next(map(os.path.normpath, found), None)


def _in_quotes(word: str) -> str:
    """Backslashes before the closing quote are doubled, or they would escape it."""
    return '"' + re.sub(r"(\\+)$", r"\1\1", word) + '"'
