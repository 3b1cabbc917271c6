"""The prefixes that hold at each point of a file, while its calls are read in order."""

import math
from typing import NamedTuple

from code_context.facts.sketch import CallTerm, NameTerm
from code_context.frameworks.framework import Grouping

LONGEST_PATH = 1000


def joined(*parts: str) -> str:
    path = ""
    for part in filter(None, (each.removeprefix("^").removesuffix("$") for each in parts)):
        path = f"{path.rstrip('/')}/{part.lstrip('/')}"
    return (path or ("/" if parts else ""))[:LONGEST_PATH]


def receiver_name(call: CallTerm) -> str:
    """The name at the start of a chain of calls: `router` in `this.router.with(auth).get(...)`."""
    receiver = call.receiver
    while isinstance(receiver, CallTerm):
        receiver = receiver.receiver or receiver.callee
    return receiver.text if isinstance(receiver, NameTerm) else ""


class OpenPrefix(NamedTuple):
    """It is joined to those around it."""

    start: int = -1
    end: float = math.inf  # Where it stops holding.
    path: str = ""
    grouping: Grouping = Grouping()


class RouterVariable(NamedTuple):
    start: int
    last_line: float  # Of the function that it is local to.
    path: str
    name: str = ""  # It stands before those of its routes.


class Prefixes:
    def __init__(self) -> None:
        self._open = [OpenPrefix()]
        self.variables: dict[str, RouterVariable] = {}

    @property
    def innermost(self) -> OpenPrefix:
        return self._open[-1]

    def open(self, prefix: OpenPrefix) -> None:
        self._open.append(prefix)

    def move_to(self, offset: int) -> None:
        while self._open[-1].end <= offset:
            self._open.pop()

    def variable(self, name: str, line: int) -> RouterVariable | None:
        found = self.variables.get(name)
        return found if found and line <= found.last_line else None

    def path_of(self, router: str, line: int) -> str:
        """That of the variable or of the call around, whichever came last: it was joined to the other."""
        variable = self.variable(router, line)
        return variable.path if variable and variable.start > self.innermost.start else self.innermost.path
