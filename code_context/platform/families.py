"""Start a program so that it can be ended together with all that it starts: a process group, or a Windows job."""

import contextlib
import os
import selectors
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any, Self

if sys.platform == "win32":
    from code_context.platform.windows.families import JobFamily

    Family = JobFamily
else:
    # Reads a process group's id, and ends the group when its input closes: that happens even if the daemon is killed.
    _WATCHDOG = "import os, sys; os.killpg(int(sys.stdin.read()), 9)"

    class Family:
        def __init__(self, process: subprocess.Popen[bytes]) -> None:
            self.process = process

        @classmethod
        @contextlib.contextmanager
        def started(cls, arguments: Sequence[str] | str, *, watched: bool = False, **options: Any) -> Iterator[Self]:
            """Options are Popen's. All of it is killed on the way out, and if `watched`, when this process is."""
            # A stranger's program is kept from the daemon's terminal too.
            options |= {"start_new_session": True} if watched else {"process_group": 0}
            with contextlib.ExitStack() as stack:
                watchdog = stack.enter_context(_watchdog()) if watched else None
                family = cls(stack.enter_context(subprocess.Popen(arguments, **options)))
                if watchdog:
                    stack.callback(watchdog.kill)
                stack.callback(family.kill)
                if watchdog and watchdog.stdin:
                    watchdog.stdin.write(b"%d" % family.process.pid)
                yield family

        def ask_to_end(self) -> None:
            self._signal(signal.SIGTERM)

        def kill(self) -> None:
            self._signal(signal.SIGKILL)

        def read(self, seconds: float) -> bytes | None:
            """Some of its unbuffered output. None if there was none in that time, and empty once it has closed."""
            output = self.process.stdout
            assert output
            with selectors.DefaultSelector() as selector:
                selector.register(output, selectors.EVENT_READ)
                return output.read(65536) if selector.select(seconds) else None

        def _signal(self, number: int) -> None:
            # macOS refuses to signal a group that holds only zombies.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

    def _watchdog() -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG],
            bufsize=0,
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name.endswith("LD_LIBRARY_PATH")},
            start_new_session=True,
        )
