"""The end of the processor time that one question may spend on binding."""

import math
import time


class Deadline:
    """Valid on the thread that made it."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._end = time.thread_time() + seconds
        # Reading that clock is a system call, and it never runs faster than the cheap one.
        self._soonest = time.monotonic() + seconds

    @property
    def is_past(self) -> bool:
        if (now := time.monotonic()) < self._soonest:
            return False
        # On a busy machine much may be left, and the clock need not be read again until that could be spent.
        left = self._end - time.thread_time()
        self._soonest = now + left
        return left <= 0


NO_DEADLINE = Deadline()
