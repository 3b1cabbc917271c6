"""Run users' SQL in a process of its own, where time and memory can be bounded without harm to the daemon."""

import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from code_context import cancellation, limits
from code_context.errors import CodeContextError, LimitExceeded
from code_context.processes import Child, ChildFailed
from code_context.store.index import Index
from code_context.store.views import FILTERS, Value

_START_SECONDS = 60
_running = threading.Semaphore(6)
# So that one project's slow statements leave room for another's.
_running_in: defaultdict[Path, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(2))


class Table(NamedTuple):
    columns: list[str]
    rows: list[tuple[Value, ...]]
    truncated: bool


def run_query(index: Index, sql: str) -> Table:
    with cancellation.holding(_running_in[index.folder]), cancellation.holding(_running):
        child = Child("code_context.workspace.query_worker", index.folder)
        started = time.monotonic()
        try:
            child.send((index.folder, index.root, sql))
            # The first reply says that it has started, so that a busy machine does not eat the statement's time.
            child.receive(_START_SECONDS)
            reply: Table | CodeContextError = child.receive(limits.SQL_SECONDS)
        except ChildFailed as failure:
            if time.monotonic() - started < limits.SQL_SECONDS:
                raise CodeContextError(f"The statement's process {failure}. The daemon's log may say why.") from None
            raise LimitExceeded(
                f"The statement {failure}. Ask for less; filter references by = or IN on {', '.join(FILTERS)}."
            ) from None
        finally:
            child.kill()
    if isinstance(reply, CodeContextError):
        raise reply
    return reply
