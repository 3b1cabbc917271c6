"""The parts of a rename's plan. Lines count from 1, and columns are in bytes of the indexed text, from 0."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

from code_context.analysis.mentions import MentionKind
from code_context.facts.uses import UseKind
from code_context.languages.catalogue import LANGUAGES
from code_context.languages.renaming import Renaming
from code_context.store.index import FileRow, Index

ReviewKind = Literal["possible"] | MentionKind
ObstacleKind = Literal["name", "clash", "capture", "library", "generated", "masked", "encoding", "incomplete"]
ImplicationKind = Literal["file", "migration", "export", "project", "library", "stubs", "unbound", "convention"]

_PLAIN = Renaming()


class TextPlace(NamedTuple):
    file_id: int
    line: int
    column: int


class NameSite(NamedTuple):
    """A name that is to be spelt anew."""

    spot: TextPlace
    length: int
    text: str
    role: UseKind | Literal["definition"]


class Replacement(NamedTuple):
    """What a site, or the shorthand around it, becomes. It never adds or removes a line."""

    spot: TextPlace
    length: int
    text: str


class Doubt(NamedTuple):
    """A line to review."""

    file_id: int
    line: int
    column: int
    kind: ReviewKind
    sites: tuple[NameSite, ...]  # What including it changes.


class Obstacle(NamedTuple):
    kind: ObstacleKind
    message: str
    file_id: int
    line: int


class Implication(NamedTuple):
    kind: ImplicationKind
    message: str
    path: str | None = None
    new_path: str | None = None
    is_needed: bool = False  # Without that move, the program does not build or load.


class Texts:
    """The indexed text of the files that one rename looks at."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lines: dict[int, list[bytes]] = {}
        self._starts: dict[int, list[int]] = {}

    def lines(self, file_id: int) -> list[bytes]:
        if file_id not in self._lines:
            self._lines[file_id] = self._index.utf8(file_id).split(b"\n")
        return self._lines[file_id]

    def starts(self, file_id: int) -> list[int]:
        """The offset of each line."""
        if file_id not in self._starts:
            self._starts[file_id] = list(accumulate((len(line) + 1 for line in self.lines(file_id)), initial=0))
        return self._starts[file_id]

    def offset(self, spot: TextPlace) -> int:
        return self.starts(spot.file_id)[spot.line - 1] + spot.column

    def place(self, file_id: int, offset: int) -> TextPlace:
        line = bisect_right(starts := self.starts(file_id), offset)
        return TextPlace(file_id, line, offset - starts[line - 1])

    def at(self, spot: TextPlace, length: int) -> str:
        return self.lines(spot.file_id)[spot.line - 1][spot.column : spot.column + length].decode(errors="replace")

    def edited(self, file_id: int, replacements: Iterable[Replacement]) -> list[bytes]:
        lines = self.lines(file_id).copy()
        for (_, line, column), length, text in sorted(replacements, reverse=True):
            lines[line - 1] = lines[line - 1][:column] + text.encode() + lines[line - 1][column + length :]
        return lines


def by_file(replacements: Iterable[Replacement]) -> dict[int, list[Replacement]]:
    """Those of each file are in order."""
    grouped: dict[int, list[Replacement]] = {}
    for each in sorted(replacements):
        grouped.setdefault(each.spot.file_id, []).append(each)
    return grouped


def renaming_of(file: FileRow) -> Renaming:
    return LANGUAGES[file.language].renaming if file.language in LANGUAGES else _PLAIN
