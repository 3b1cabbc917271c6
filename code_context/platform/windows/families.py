"""A job holds every descendant of a program, and Windows ends them all when the last handle to it closes."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any, Self

import psutil

from code_context.platform.windows import access

assert sys.platform == "win32"

import msvcrt  # noqa: E402

import win32api  # noqa: E402
import win32con  # noqa: E402
import win32job  # noqa: E402
import win32pipe  # noqa: E402

_POLL_SECONDS = 0.005


class JobFamily:
    """As `Family` is elsewhere. It is always watched."""

    def __init__(self, process: subprocess.Popen[bytes], job: Any) -> None:
        self.process, self._job = process, job

    @classmethod
    @contextlib.contextmanager
    def started(cls, arguments: Sequence[str] | str, *, watched: bool = False, **options: Any) -> Iterator[Self]:
        # It is suspended until it is in the job, so that no child of its own is born outside.
        options["creationflags"] = win32con.CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        with (
            contextlib.closing(_new_job()) as job,
            subprocess.Popen(arguments, **options) as first,
        ):
            family = cls(first, job)
            try:
                with access.as_os_errors():
                    rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
                    win32job.AssignProcessToJobObject(job, win32api.OpenProcess(rights, False, first.pid))
                psutil.Process(first.pid).resume()
                yield family
            finally:
                family.kill()

    def ask_to_end(self) -> None:
        """Windows has no polite way that reaches a program without a window or a console."""
        self.kill()

    def kill(self) -> None:
        win32job.TerminateJobObject(self._job, 1)
        self.process.kill()

    def read(self, seconds: float) -> bytes | None:
        output, deadline = self.process.stdout, time.monotonic() + seconds
        assert output
        with contextlib.suppress(BrokenPipeError), access.as_os_errors():
            while not (waiting := win32pipe.PeekNamedPipe(msvcrt.get_osfhandle(output.fileno()), 0)[1]):
                if time.monotonic() >= deadline:
                    return None
                time.sleep(_POLL_SECONDS)
            return output.read(waiting)
        return b""


def _new_job() -> Any:
    job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    win32job.SetInformationJobObject(job, kind, limits)
    return job
