"""What a hook found too late to tell. The same agent's next hook checks it again, and tells it."""

import threading
import time
from collections import OrderedDict

from code_context.hints.edits import Casualty

_KEPT_SECONDS = 120
_MOST_AGENTS = 32
_MOST_CASUALTIES = 80

Listener = tuple[str, str]  # A project's id, and an agent's.


class Untold:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[Listener, list[tuple[float, Casualty]]] = OrderedDict()

    def add(self, listener: Listener, casualties: list[Casualty]) -> None:
        with self._lock:
            # Hooks that overlap find the same definition.
            known = {(it.path, it.symbol) for _, it in self._kept.get(listener, ())}
            new = [(time.monotonic(), it) for it in casualties if (it.path, it.symbol) not in known]
            if new:
                self._kept[listener] = [*self._kept.pop(listener, ()), *new][-_MOST_CASUALTIES:]
            if len(self._kept) > _MOST_AGENTS:
                self._kept.popitem(last=False)

    def of(self, listener: Listener) -> list[Casualty]:
        with self._lock:
            return [it for since, it in self._kept.get(listener, ()) if time.monotonic() < since + _KEPT_SECONDS]

    def drop(self, listener: Listener, told: list[Casualty]) -> None:
        with self._lock:
            if rest := [each for each in self._kept.pop(listener, ()) if not any(each[1] is it for it in told)]:
                self._kept[listener] = rest
