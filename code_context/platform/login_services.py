"""Start a program when the user logs in, and again when it fails: systemd, launchd, or Windows's `Run` key."""

import contextlib
import os
import plistlib
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

if sys.platform == "win32":
    from code_context.platform.windows.login import RunKey

NAME = "code-context"
# The program ends with this status to be started again at once.
RESTART_STATUS = 75
_MANAGER_SECONDS = 60
_BOOTSTRAP_TRIES = 20


class LoginService(Protocol):
    """Its methods raise OSError."""

    @property
    def manager(self) -> str: ...

    @property
    def place(self) -> str:
        """Where its definition is kept."""

    def is_available(self) -> bool:
        """Whether the manager runs, and serves this home folder."""

    def definition(self, command: Sequence[str]) -> str: ...

    def installed(self) -> str | None:
        """The definition that is in place."""

    def is_enabled(self) -> bool: ...

    def install(self, definition: str) -> None: ...

    def start(self) -> None:
        """Now, and at each login. One that runs is started afresh."""

    def remove(self) -> None: ...


def login_service() -> LoginService:
    if sys.platform == "win32":
        return RunKey(NAME)
    return Launchd() if sys.platform == "darwin" else Systemd()


class _InFile:
    def __init__(self, path: Path) -> None:
        self.path, self.place = path, str(path)

    def installed(self) -> str | None:
        return self.path.read_text(encoding="utf-8", errors="surrogateescape") if os.path.lexists(self.path) else None

    def install(self, definition: str) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(definition, encoding="utf-8", errors="surrogateescape")
        # launchd refuses a file that others can write.
        self.path.chmod(0o644)


class Systemd(_InFile):
    manager = "systemd"

    def __init__(self) -> None:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        super().__init__(settings / "systemd/user" / f"{NAME}.service")

    def is_available(self) -> bool:
        with contextlib.suppress(OSError):
            lines = _run("systemctl", "--user", "show-environment").splitlines()
            # It quotes a value that has spaces.
            return not {f"HOME={Path.home()}", f"HOME=$'{Path.home()}'"}.isdisjoint(lines)
        return False

    def definition(self, command: Sequence[str]) -> str:
        program, *arguments = command
        # Variables are expanded in the arguments, but not in the program's path.
        words = [program, *(each.replace("$", "$$") for each in arguments)]
        lines = [
            f"# Written by `code-context setup`. Add to it with `systemctl --user edit {NAME}`.",
            "[Unit]",
            "Description=Code Context MCP",
            "StartLimitIntervalSec=60",
            "StartLimitBurst=5",
            "",
            "[Service]",
            f"ExecStart={' '.join(map(_unit_word, words))}",
            "Restart=on-failure",
            "RestartSec=1",
            f"SuccessExitStatus={RESTART_STATUS}",
            f"RestartForceExitStatus={RESTART_STATUS}",
            "# The daemon ends its own workers, and outlives one that runs out of memory.",
            "KillMode=mixed",
            "OOMPolicy=continue",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "\n".join(lines) + "\n"

    def is_enabled(self) -> bool:
        return _succeeds("systemctl", "--user", "is-enabled", self.path.name)

    def start(self) -> None:
        # By its path, as the manager may look in another folder. This also makes it read the file again.
        _run("systemctl", "--user", "enable", self.place)
        _succeeds("systemctl", "--user", "reset-failed", self.path.name)
        _run("systemctl", "--user", "restart", self.path.name)

    def remove(self) -> None:
        is_available = self.is_available()
        if is_available:
            _succeeds("systemctl", "--user", "disable", "--now", self.path.name)
        link = self.path.parent / "default.target.wants" / self.path.name
        link.unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            link.parent.rmdir()
        if is_available:
            _succeeds("systemctl", "--user", "daemon-reload")


class Launchd(_InFile):
    manager = "launchd"

    def __init__(self) -> None:
        super().__init__(Path.home() / "Library/LaunchAgents" / f"{NAME}.plist")

    @property
    def _domain(self) -> str:
        assert sys.platform != "win32"
        return f"gui/{os.getuid()}"

    def is_available(self) -> bool:
        assert sys.platform != "win32"
        import pwd

        return Path(pwd.getpwuid(os.getuid()).pw_dir) == Path.home() and _succeeds("launchctl", "print", self._domain)

    def definition(self, command: Sequence[str]) -> str:
        job = {
            "Label": NAME,
            "ProgramArguments": list(command),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            # A job of any other type has its processor time and disk reads throttled.
            "ProcessType": "Interactive",
        }
        return plistlib.dumps(job).decode()

    def is_enabled(self) -> bool:
        return _succeeds("launchctl", "print", f"{self._domain}/{NAME}")

    def start(self) -> None:
        _succeeds("launchctl", "bootout", f"{self._domain}/{NAME}")
        _run("launchctl", "enable", f"{self._domain}/{NAME}")
        # `bootout` returns before the job has ended, and until then it cannot be loaded again.
        for _ in range(_BOOTSTRAP_TRIES):
            if not self.is_enabled():
                break
            time.sleep(0.5)
        _run("launchctl", "bootstrap", self._domain, self.place)

    def remove(self) -> None:
        if self.is_available():
            _succeeds("launchctl", "bootout", f"{self._domain}/{NAME}")
        self.path.unlink(missing_ok=True)


def _unit_word(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"' if any(each in word for each in " \t\n\\\"';") else escaped


def _run(*command: str) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_MANAGER_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise OSError(f"`{' '.join(command)}` did not end") from None
    if done.returncode:
        raise OSError(f"`{' '.join(command)}` failed: {' '.join(done.stderr.split()).rstrip('.')}")
    return done.stdout


def _succeeds(*command: str) -> bool:
    with contextlib.suppress(OSError):
        _run(*command)
        return True
    return False
