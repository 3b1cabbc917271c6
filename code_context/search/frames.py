"""Read the frames of a stack trace, in the forms that the common runtimes print."""

import re
from typing import NamedTuple

from code_context.languages.catalogue import ALL_CONVENTIONS, any_of
from code_context.languages.conventions import StackFrame

_LONGEST_FRAME = 600
_PATH = r"(?P<path>(?:[A-Za-z]:)?[^\s:()\[\]\"'`,<>=]+\.[A-Za-z]\w{0,5})"
# Most runtimes print a path and a line, with the function before them, after them, or on the line above.
_PLACE = re.compile(rf"(?<![^\s:()\[\]\"'`,<>=]){_PATH}(?::line |:|\(|#L| on line )(?P<line>[0-9]{{1,9}})")

_TRACES = tuple(dict.fromkeys(each.traces for each in ALL_CONVENTIONS))
_FUNCTION_BESIDE = any_of(each.function_beside for each in _TRACES)
_FUNCTION_ABOVE = any_of(each.function_above for each in _TRACES)
_HEADING = any_of(each.headings for each in _TRACES)
_CAUSE = any_of(each.cause for each in _TRACES)
_ANONYMOUS = any_of([re.compile("[0-9]+"), *(each.anonymous for each in _TRACES)])


class StackTrace(NamedTuple):
    frames: list[StackFrame]  # The innermost first. A function is named without its class or module.
    prose: str  # The other lines, without the source that the trace repeats.


def read_trace(text: str) -> StackTrace:
    frames: list[StackFrame] = []
    prose: list[str] = []
    position = 0
    above, was_frame = "", False
    for line in text.split("\n"):
        short = line[:_LONGEST_FRAME]
        frame, is_innermost_last = _read_frame(short, above)
        if frame and is_innermost_last:
            frames.insert(0, _tidied(frame))
        elif frame:
            frames.insert(position, _tidied(frame))
            position += 1
        elif _CAUSE.match(short.lstrip()):
            position = 0
        # A sentence that points to one line is still a sentence.
        is_sentence = frame and (len(short.split()) > 8 or short == text)
        is_echo = (was_frame and line[:1].isspace()) or _HEADING.match(short.lstrip())
        if is_sentence or not (frame or is_echo):
            prose.append(line)
        above, was_frame = short, bool(frame)
    return StackTrace(frames, "\n".join(prose))


def _read_frame(line: str, above: str) -> tuple[StackFrame | None, bool]:
    """The frame on a line, and whether its runtime prints the innermost one last."""
    for traces in _TRACES:
        if traces.read_frame and (frame := traces.read_frame(line)):
            return frame, traces.innermost_last
    if not (match := _PLACE.search(line)):
        return None, False
    named = _FUNCTION_BESIDE.search(line)
    if not named and line[:1].isspace():
        named = _FUNCTION_ABOVE.search(above)
    function = named[named.lastindex] if named and named.lastindex else None
    return StackFrame(match["path"], int(match["line"]), function), False


def _tidied(frame: StackFrame) -> StackFrame:
    names = [name for name in re.findall(r"\w+", frame.function or "") if not _ANONYMOUS.fullmatch(name)]
    return StackFrame(frame.path.replace("\\", "/"), frame.line, names[-1] if names else None)
