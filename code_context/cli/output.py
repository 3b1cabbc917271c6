"""What commands print, and how they end. Replies quote repositories, so nothing in one may reach the terminal raw."""

import json
import os
import re
import sys
from enum import IntEnum
from typing import ClassVar

import typer

from code_context.errors import CodeContextError
from code_context.platform.streams import is_broken_pipe


class ExitCode(IntEnum):
    NO_MATCH = 1
    BAD_INPUT = 2
    UNREACHABLE = 3
    REFUSED = 4
    FAILED = 5


class Unreachable(CodeContextError):
    code: ClassVar[str] = "unreachable"


_EXIT_CODES = {
    **dict.fromkeys(
        ("invalid_argument", "limit_exceeded", "unknown_project", "not_found", "ambiguous", "conflict"),
        ExitCode.BAD_INPUT,
    ),
    **dict.fromkeys(("unauthorized", "forbidden", "untrusted"), ExitCode.REFUSED),
    Unreachable.code: ExitCode.UNREACHABLE,
}
# Control characters but tab and line feed, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LOCATION = re.compile(r"^( *)([^\s:]+:\d+(?:-\d+)?)(?=[\s:]|$)", re.MULTILINE)


def exit_code(error: CodeContextError) -> ExitCode:
    return _EXIT_CODES.get(error.code, ExitCode.FAILED)


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def styled(text: str, colour: str) -> str:
    return typer.style(text, fg=colour) if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def emit(line: str) -> None:
    try:
        print(line, flush=True)
    except OSError as error:
        if not is_broken_pipe(error):
            raise
        os._exit(0)  # The reader, such as `head`, has had enough. A normal exit would try to flush again.


def show(text: str) -> None:
    emit(_LOCATION.sub(lambda found: found[1] + styled(found[2], "cyan"), harmless(text)))


def show_json(value: object) -> None:
    emit(json.dumps(value, indent=2))


def show_answer(result: object, text: str, as_json: bool) -> None:
    if as_json:
        show_json(result)
    else:
        show(text)


def tell(text: str) -> None:
    """For the person, not for a pipe."""
    print(harmless(text), file=sys.stderr)
