"""The prefixes that hold at each point of a file, while its calls are read in order."""

import math
import re
from typing import NamedTuple

from code_context.binding import paths
from code_context.facts.sketch import CallTerm, NameTerm
from code_context.frameworks.framework import Grouping
from code_context.store.index import Index

LONGEST_PATH = 1000


def joined(*parts: str) -> str:
    path = ""
    for part in filter(None, (each.removeprefix("^").removesuffix("$") for each in parts)):
        path = f"{path.rstrip('/')}/{part.lstrip('/')}"
    return (path or ("/" if parts else ""))[:LONGEST_PATH]


def setting_above(index: Index, path: str, file_names: tuple[str, ...], setting: re.Pattern[str]) -> str:
    """What a pattern's group finds in the files of these names that are nearest above a path."""
    for folder in paths.folders_up(path):
        if files := [file for name in file_names if (file := index.paths.get(paths.joined(folder, name)))]:
            return next((found[1] for file in files if (found := setting.search(index.text(file.id)))), "")
    return ""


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
