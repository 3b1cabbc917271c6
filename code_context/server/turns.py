"""Decide which calls run now and which wait, so that no client, project or tool takes all the threads.

A call starts when the threads that are free outnumber those that calls like it hold already. So a flood soon waits
behind itself, and a call unlike it finds room.
"""

import asyncio
from collections import Counter
from typing import NamedTuple

# The same question over and over gains nothing from more threads, and each slows all others in the interpreter.
_REPEAT_WEIGHT = 8


class Origin(NamedTuple):
    client: str  # Empty if it cannot be told from other clients.
    project: str
    tool: str

    def weights(self) -> dict[object, int]:
        parts: dict[object, int] = {(name, value): 1 for name, value in self._asdict().items() if value}
        return parts | {self: _REPEAT_WEIGHT}


class Turns:
    """For the event loop's thread only."""

    def __init__(self, threads: int) -> None:
        self._free = threads
        self._held: Counter[object] = Counter()
        self._waiting: dict[Origin, list[asyncio.Future[None]]] = {}

    def ask(self, origin: Origin) -> asyncio.Future[None]:
        """Done once the call may start. Whatever becomes of the call, pass this to `end`."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(origin, []).append(turn)
        self._admit()
        return turn

    def end(self, origin: Origin, turn: asyncio.Future[None]) -> None:
        if turn.done():
            self._free += 1
            self._held -= Counter(origin.weights())
            self._admit()
        else:
            self._dequeue(origin, turn)

    def _admit(self) -> None:
        while self._waiting:
            origin = min(self._waiting, key=self._load)
            if self._load(origin) >= self._free:
                return
            turn = self._waiting[origin][0]
            self._dequeue(origin, turn)
            self._free -= 1
            self._held.update(origin.weights())
            turn.set_result(None)

    def _dequeue(self, origin: Origin, turn: asyncio.Future[None]) -> None:
        # To the back, so that equals take turns.
        queue = self._waiting.pop(origin)
        queue.remove(turn)
        if queue:
            self._waiting[origin] = queue

    def _load(self, origin: Origin) -> int:
        return sum(self._held[key] for key in origin.weights())
