"""Read the frames of a stack trace, in the forms that the common runtimes print."""

import re
from typing import NamedTuple

_LONGEST_FRAME = 600
_PATH = r"(?P<path>(?:[A-Za-z]:)?[^\s:()\[\]\"'`,<>=]+\.[A-Za-z]\w{0,5})"

_PYTHON = (
    re.compile(r'File "(?P<path>[^"]+)"(?:, line (?P<line>[0-9]{1,9}))?(?:,? in (?P<function>\S+))?'),
    re.compile(r"^\s*(?P<path>\S+\.py):(?P<line>[0-9]{1,9}):(?: in (?P<function>\S+)| \w*$|$)"),
)
_JVM = re.compile(r"\bat (?:\S*/)?(?P<function>[\w$.<>]+)\((?P<path>[\w$]+\.\w+):(?P<line>[0-9]{1,9})\)")
# Every other runtime prints a path and a line, with the function before them, after them, or on the line above.
_PLACE = re.compile(rf"(?<![^\s:()\[\]\"'`,<>=]){_PATH}(?::line |:|\(|#L| on line )(?P<line>[0-9]{{1,9}})")
_FUNCTION_BESIDE = re.compile(
    r""":in\ [`'](?:.*\ in\ )?([^']+)'  # Ruby
      | ^\s*at\ (?:async\ |new\ )?([\w$.<>`]+)(?:\ \[as\ \w+\])?\ ?\(  # JavaScript, C#
      | ^\s*\#[0-9]+\ +(?:0x\w+\ in\ )?([\w:~]+)\ # gdb, sanitizers
    """,
    re.VERBOSE,
)
_FUNCTION_ABOVE = re.compile(r"^\s*[0-9]+: +(?:0x\w+ - )?(.+?)(?:::h[0-9a-f]{16})?$|^(\S+)\([^()]*\)$")
_HEADING = re.compile(
    r"\s*(?:Traceback \(most|During handling of|The above exception|goroutine \d|[Ss]tack (?:back)?trace:)"
)
_ANONYMOUS = re.compile(r"anonymous|closure|module|locals|lambda|listcomp|genexpr|func[0-9]+|[0-9]+")


class Frame(NamedTuple):
    path: str
    line: int | None
    function: str | None  # Without its class or module.


class Trace(NamedTuple):
    frames: list[Frame]  # The innermost first.
    prose: str  # The other lines, without the source that the trace repeats.


def read_trace(text: str) -> Trace:
    frames: list[Frame] = []
    prose: list[str] = []
    position = 0
    above, was_frame = "", False
    for line in text.split("\n"):
        short = line[:_LONGEST_FRAME]
        if frame := _python_frame(short):
            frames.insert(0, frame)
        elif frame := _other_frame(short, above):
            frames.insert(position, frame)
            position += 1
        elif short.lstrip().startswith("Caused by"):
            position = 0
        # A sentence that points to one line is still a sentence.
        is_sentence = frame and (len(short.split()) > 8 or short == text)
        is_echo = (was_frame and line[:1].isspace()) or _HEADING.match(short)
        if is_sentence or not (frame or is_echo):
            prose.append(line)
        above, was_frame = short, bool(frame)
    return Trace(frames, "\n".join(prose))


def _python_frame(line: str) -> Frame | None:
    match = _PYTHON[0].search(line) or _PYTHON[1].search(line)
    return match and _frame(match["path"], match["line"], match["function"])


def _other_frame(line: str, above: str) -> Frame | None:
    if match := _JVM.search(line):
        *holders, method = match["function"].split(".")
        return _frame(
            "/".join([*holders[:-1], match["path"]]), match["line"], method.removeprefix("lambda$").split("$")[0]
        )
    if not (match := _PLACE.search(line)):
        return None
    named = _FUNCTION_BESIDE.search(line) or (line[:1].isspace() and _FUNCTION_ABOVE.search(above))
    return _frame(match["path"], match["line"], named[named.lastindex or 0] if named else None)


def _frame(path: str, line: str | None, function: str | None) -> Frame:
    names = [name for name in re.findall(r"\w+", function or "") if not _ANONYMOUS.fullmatch(name)]
    is_named = names and not (function or "").startswith("<module")
    return Frame(path.replace("\\", "/"), int(line) if line else None, names[-1] if is_named else None)
