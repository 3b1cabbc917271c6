"""Ask a process to stop cleanly. That is SIGTERM, or on Windows an event that bears the process's id."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable

import psutil

if sys.platform == "win32":
    import pywintypes
    import win32api
    import win32event
    import winerror

    def _await(event: object, stop: Callable[[], None]) -> None:
        win32event.WaitForSingleObject(event, win32event.INFINITE)
        stop()


# Global, as a service and a terminal may be in different sessions. Only its maker's user and the system can open it.
_EVENT = "Global\\code-context-stop-{}"


def when_asked_to_stop(stop: Callable[[], None]) -> None:
    """Also on Ctrl-C. Call it on the main thread."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, lambda *_: stop())
        with contextlib.suppress(pywintypes.error):
            event = win32event.CreateEvent(None, True, False, _EVENT.format(os.getpid()))
            # One that was there already is somebody else's, who could set it.
            if win32api.GetLastError() != winerror.ERROR_ALREADY_EXISTS:
                threading.Thread(target=_await, args=(event, stop), name="stop-event", daemon=True).start()


def ask_to_stop(process: psutil.Process) -> None:
    """One that does not listen yet is ended outright."""
    if sys.platform == "win32":
        with contextlib.suppress(pywintypes.error):
            event = win32event.OpenEvent(win32event.EVENT_MODIFY_STATE, False, _EVENT.format(process.pid))
            win32event.SetEvent(event)
            return
    process.terminate()


def killing_command(pid: int) -> str:
    return f"taskkill /F /PID {pid}" if sys.platform == "win32" else f"kill -9 {pid}"
