"""Keep what matters of a command's output, in bounded memory: its failures, its start and its end."""

import codecs
import re
from collections import deque
from itertools import chain

from code_context.languages.catalogue import ALL_CONVENTIONS, any_of
from code_context.sources.secrets.masking import LineMasker

_LINE_CHARACTERS = 1000
_HEAD_LINES = 2000
_TAIL_LINES = 2000
_FAILURE_LINES = 2000
_SUMMARY_LINES = 8
_LINES_BEFORE, _LINES_AFTER = 3, 6
_GAP_CHARACTERS = 20

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))|[\x00-\x08\x0b\x0c\x0e-\x1f]")
# What most tools say of a failure, or a path with a line.
_COMMON_FAILURE = re.compile(
    r"\b(?:FAIL|ERROR|[Ff]ail(?:ed|ure|s)?\b|[Ee]rror\b|[Ff]atal\b|panic|not ok\b)|\w(?:Error|Exception)\b|[✕✗✖×●]"
    r"|\.[A-Za-z]\w{0,5}[:(][0-9]"
)
_FAILURE = any_of([_COMMON_FAILURE, *(each.tests.failure_lines for each in ALL_CONVENTIONS)])
# A passing test may have any of those words in its title, and a warning has a path and a line.
_HARMLESS = re.compile(r"\bPASS(?:ED)?\b|^\s*(?:ok\b|[✓✔√])|\.\.\. ok$|[Ww]arning(?::|\[| [A-Z]+[0-9])")


class Transcript:
    def __init__(self) -> None:
        self.line_count = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._unfinished = ""
        self._masker = LineMasker()
        self._kept: dict[int, str] = {}  # By line number, from 0.
        self._tail: deque[str] = deque(maxlen=_TAIL_LINES)
        self._failures: list[int] = []

    @property
    def last_line(self) -> str:
        unfinished = self._masker.peek(_as_seen(self._unfinished))
        return _shortened(unfinished, _LINE_CHARACTERS) or (self._tail[-1] if self._tail else "")

    @property
    def failures(self) -> list[str]:
        return [self._kept[number] for number in self._failures]

    def feed(self, data: bytes) -> None:
        *lines, rest = (self._unfinished + self._decoder.decode(data)).split("\n")
        redrawn = rest.rfind("\r", 0, -1) + 1
        self._unfinished = rest[redrawn : redrawn + 2 * _LINE_CHARACTERS]
        # Masked first: a secret that is cut short may no longer be known for one.
        for line in self._masker.take([_as_seen(line) for line in lines]):
            self._add(_shortened(line, _LINE_CHARACTERS))

    def finish(self) -> None:
        if self._unfinished:
            self.feed(b"\n")

    def excerpt(self, characters: int, *, passed: bool) -> tuple[str, int]:
        """The lines that fit, with the gaps marked, and how many were left out. A pass needs only its summary."""
        known = self._kept | dict(enumerate(self._tail, self.line_count - len(self._tail)))
        backwards = sorted(known, reverse=True)
        around = (number + step for number in self._failures for step in range(-_LINES_BEFORE, _LINES_AFTER + 1))
        summary = backwards[:_SUMMARY_LINES]
        # The first failure is most often the cause of the others, so a long summary must not crowd it out.
        wanted = (
            summary if passed else chain(summary[:1], self._failures[:1], summary, self._failures, around, backwards)
        )
        chosen: dict[int, str] = {}
        longest = characters // 2
        for number in wanted:
            if number in known and number not in chosen:
                line = _shortened(known[number], longest)
                neighbours = len(chosen.keys() & {number - 1, number + 1})
                characters -= len(line) + 1 + (1 - neighbours) * _GAP_CHARACTERS
                if characters < 0:
                    break
                chosen[number] = line
        lines, expected = [], 0
        for number in sorted(chosen):
            if number > expected:
                lines.append(f"[… {number - expected} more]")
            lines.append(chosen[number])
            expected = number + 1
        return "\n".join(lines), self.line_count - len(chosen)

    def _add(self, line: str) -> None:
        number, failures = self.line_count, self._failures
        if len(failures) < _FAILURE_LINES and _FAILURE.search(line) and not _HARMLESS.search(line):
            failures.append(number)
            for back in range(1, min(_LINES_BEFORE, len(self._tail)) + 1):
                self._kept[number - back] = self._tail[-back]
        if number < _HEAD_LINES or (failures and number - failures[-1] <= _LINES_AFTER):
            self._kept[number] = line
        self._tail.append(line)
        self.line_count += 1


def _as_seen(line: str) -> str:
    """A progress bar redraws its line, and only the last drawing counts."""
    return _ESCAPE.sub("", line).rstrip().rpartition("\r")[2]


def _shortened(line: str, length: int) -> str:
    return line if len(line) <= length else line[:length] + "…"
