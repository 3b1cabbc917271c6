"""Run a tool off the event loop, for any transport."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from code_context.cancellation import Cancelled
from code_context.errors import CallCancelled, CodeContextError, NotReady
from code_context.server.calls import Caller, RecentCalls, project_of
from code_context.server.instance import LOG_NAME
from code_context.server.turns import Origin, Turns
from code_context.tools.call import Call
from code_context.tools.declare import Tool
from code_context.tools.replies import Result

log = logging.getLogger(__name__)

# Most of these wait, for a first index or for the model, so there are far more than cores.
CALLS_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class Asker:
    """The other end of one request."""

    caller: Caller
    client: str = ""  # What tells its client from others, if anything does.
    gave_up: asyncio.Future[Any] = field(default_factory=asyncio.Future)  # Done once it hangs up or cancels.


class Runner:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(CALLS_AT_ONCE, thread_name_prefix="call")
        self._turns = Turns(CALLS_AT_ONCE)
        self._waits: set[asyncio.Future[None]] = set()
        self.calls = RecentCalls()

    async def reply(
        self, tool: Tool, call: Call, arguments: Mapping[str, Any], asker: Asker, form: Callable[[Result], str]
    ) -> str:
        """The result in the form that a client is sent. The call is noted for the console."""
        with self.calls.recording(tool.name, asker.caller, arguments) as entry:
            reply = form(await self.run(tool, call, arguments, asker))
            entry.characters = len(reply)
            return reply

    async def run(self, tool: Tool, call: Call, arguments: Mapping[str, Any], asker: Asker) -> Result:
        """Raises nothing but CodeContextError."""
        origin = Origin(asker.client, project_of(arguments), tool.name)
        turn = self._turns.ask(origin)
        try:
            await self._await(turn, asker)
        except BaseException:
            self._turns.end(origin, turn)
            raise
        work = asyncio.get_running_loop().run_in_executor(self._threads, _outcome, tool, call, arguments)
        # The turn lasts as long as the thread works, even if nobody waits for it any more.
        work.add_done_callback(lambda _: self._turns.end(origin, turn))
        try:
            await self._await(work, asker)
        finally:
            call.abandoned.set()
        if isinstance(outcome := work.result(), CodeContextError):
            raise outcome
        return outcome

    def interrupt(self) -> None:
        """Tell every caller that the daemon is stopping, and cancel their work."""
        for wait in self._waits:
            wait.cancel()

    async def close(self) -> None:
        """Wait for what could not be cancelled, such as a restore that is writing."""
        await asyncio.to_thread(self._threads.shutdown)

    async def _await(self, future: asyncio.Future[Any], asker: Asker) -> None:
        if future.done():
            return
        interrupted: asyncio.Future[None] = asyncio.Future()
        self._waits.add(interrupted)
        try:
            await asyncio.wait([future, asker.gave_up, interrupted], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._waits.remove(interrupted)
        if interrupted.done():
            raise NotReady("The daemon is stopping. Ask again once it is back.")
        if not future.done():
            raise CallCancelled


def _outcome(tool: Tool, call: Call, arguments: Mapping[str, Any]) -> Result | CodeContextError:
    try:
        return tool.run(call, arguments)
    except Cancelled:
        return CallCancelled()
    except CodeContextError as error:
        return error
    except Exception as error:
        log.exception("%s failed", tool.name)
        log_file = call.services.settings.home / LOG_NAME
        return CodeContextError(f"{tool.name} failed with {type(error).__name__}. {log_file} has the details.")
