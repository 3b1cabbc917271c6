"""The most recent tool calls, in memory. Arguments and replies can hold secrets, so only their project is kept."""

import contextlib
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from code_context import limits
from code_context.errors import CodeContextError
from code_context.tools.replies import clip

Caller = Literal["mcp", "json", "console"]
_PROJECT_CHARACTERS = 200


@dataclass(slots=True)
class RecentCall:
    tool: str
    caller: Caller
    project: str
    started_at: float = field(default_factory=time.time)
    outcome: str = "running"  # Then `ok`, `cancelled` or an error's code.
    milliseconds: float | None = None
    characters: int | None = None


class RecentCalls:
    """For the event loop's thread only."""

    def __init__(self) -> None:
        # The console asks often, and must not push agents' calls out.
        self._of_console: deque[RecentCall] = deque(maxlen=limits.RECENT_CALLS)
        self._of_others: deque[RecentCall] = deque(maxlen=limits.RECENT_CALLS)
        self.ended = 0
        self.listener: Callable[[], None] | None = None  # Told whenever a call ends.

    def newest_first(self) -> list[RecentCall]:
        return sorted([*self._of_others, *self._of_console], key=lambda entry: -entry.started_at)

    @contextlib.contextmanager
    def recording(self, tool: str, caller: Caller, arguments: Mapping[str, Any]) -> Iterator[RecentCall]:
        entry, started = RecentCall(tool, caller, project_of(arguments)), time.perf_counter()
        (self._of_console if caller == "console" else self._of_others).append(entry)
        outcome = "cancelled"
        try:
            yield entry
            outcome = "ok"
        except CodeContextError as error:
            outcome, entry.characters = error.code, len(str(error))
            raise
        finally:
            entry.outcome, entry.milliseconds = outcome, round((time.perf_counter() - started) * 1000, 1)
            self.ended += 1
            if self.listener:
                self.listener()


def project_of(arguments: Mapping[str, Any]) -> str:
    """As the call spells it, unchecked."""
    match arguments:
        case {"project_id": str(name)}:
            return clip(name, _PROJECT_CHARACTERS)
        case {"chunk_id": str(chunk_id)} if ":" in chunk_id:
            return clip(chunk_id.partition(":")[0], _PROJECT_CHARACTERS)
        case {"arguments": {"project_id": str(name)}}:
            return clip(name, _PROJECT_CHARACTERS)
    return ""
