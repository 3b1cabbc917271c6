"""Run a tool off the event loop, for any transport."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

import anyio

from code_context.cancellation import Cancelled
from code_context.errors import CallCancelled, CodeContextError
from code_context.server.calls import Caller, RecentCalls
from code_context.server.instance import LOG_NAME
from code_context.tools.call import Call
from code_context.tools.declare import Tool
from code_context.tools.replies import Result

log = logging.getLogger(__name__)

# Most of these wait, for a first index or for the model, so there are far more than cores.
CALLS_AT_ONCE = 64


class Runner:
    def __init__(self) -> None:
        self._threads = anyio.CapacityLimiter(CALLS_AT_ONCE)
        self.calls = RecentCalls()

    async def reply(
        self, tool: Tool, call: Call, arguments: Mapping[str, Any], caller: Caller, form: Callable[[Result], str]
    ) -> str:
        """The result in the form that a client is sent. The call is noted for the console."""
        with self.calls.recording(tool.name, caller, arguments) as entry:
            reply = form(await self.run(tool, call, arguments))
            entry.characters = len(reply)
            return reply

    async def run(self, tool: Tool, call: Call, arguments: Mapping[str, Any]) -> Result:
        """Raises nothing but CodeContextError."""
        try:
            return await anyio.to_thread.run_sync(
                tool.run, call, arguments, abandon_on_cancel=True, limiter=self._threads
            )
        except anyio.get_cancelled_exc_class():
            call.abandoned.set()
            raise
        except Cancelled:
            raise CallCancelled from None
        except CodeContextError:
            raise
        except Exception as error:
            log.exception("%s failed", tool.name)
            log_file = call.services.settings.home / LOG_NAME
            raise CodeContextError(
                f"{tool.name} failed with {type(error).__name__}. {log_file} has the details."
            ) from None
