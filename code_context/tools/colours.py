"""`colour_lines`: the syntax colours of lines that the console shows. It is no tool for agents.

A file is read from its start, so lines inside a string or a comment come out right. Lexers are regular expressions,
which on some text run for ever, so they work in a child process and against a deadline.
"""

import contextlib
import itertools
import threading
import time
from typing import Annotated

from pydantic import Field

from code_context import cancellation, limits
from code_context.errors import CodeContextError
from code_context.processes import Child, ChildFailed
from code_context.tools.arguments import Name, ProjectId
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import Record, Result
from code_context.tools.source import holding

_LEXER = "code_context.colouring"
# Colours are not worth more than one core.
_lexing = threading.RLock()


class WantedLines(Record):
    project_id: ProjectId
    path: Name  # In a package, after `name@version:`.
    lines: list[int]


class Colours(Result):
    # For each file that was asked for, each line's pieces as a kind and a text. A line without colours is absent.
    files: list[dict[int, list[tuple[str, str]]]]


@tool()
def colour_lines(call: Call, files: Annotated[list[WantedLines], Field(max_length=limits.PAGE_ITEMS)]) -> Colours:
    texts = [_texts(call, project_id, list(its)) for project_id, its in itertools.groupby(files, _project_of)]
    answer = Colours(files=[{} for _ in files])
    with cancellation.holding(_lexing), contextlib.suppress(ChildFailed):
        child = Child(_LEXER, call.services.settings.home)
        deadline = time.monotonic() + limits.COLOURING_SECONDS
        try:
            for file, text, coloured in zip(files, itertools.chain(*texts), answer.files, strict=True):
                child.send((file.path, text, set(file.lines)))
                coloured.update(child.receive(max(0, deadline - time.monotonic())))
        finally:
            child.kill()
    return answer


def _project_of(file: WantedLines) -> str:
    return file.project_id


def _texts(call: Call, project_id: str, files: list[WantedLines]) -> list[str]:
    """As the index has them, with secrets masked. One that is gone is empty."""
    texts = [""] * len(files)
    with call.open(project_id, needs_uses=False) as own:
        for position, file in enumerate(files):
            with contextlib.suppress(CodeContextError), holding(own, file.path) as (snapshot, path):
                if row := snapshot.index.paths.get(path):
                    texts[position] = "\n".join(snapshot.index.lines(row.id))
    return texts
