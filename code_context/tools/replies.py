"""A tool's result: typed fields for the JSON API, and a text form, within a budget, for agents."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Generic, Protocol, Self, TypeVar

from pydantic import BaseModel, ConfigDict, PrivateAttr

from code_context import limits
from code_context.errors import Conflict, InvalidArgument

CHARACTERS_PER_TOKEN = 4
_NAMED_PROJECTS = 5
DEFAULT_CHARACTERS = 16_000
# Room for a heading and the closing lines.
_FRAME_CHARACTERS = 300
_CUT = "\n[cut to fit token_budget]"


class Record(BaseModel):
    # Schemas are built on first use, which keeps them out of the daemon's start.
    model_config = ConfigDict(defer_build=True)


class FromPackage(Record):
    """A row that may be from an installed package. Its path then starts in that package's folder."""

    package: str | None = None
    version: str | None = None

    @property
    def where_from(self) -> str:
        return f" in {self.package} {self.version}" if self.package else ""


class FromProject(Record):
    """A row of a reply that may span projects."""

    project_id: str | None = None
    _prefix: str = PrivateAttr("")  # What stands before its path in the text form.

    def place_in(self, project_id: str, *, is_asked: bool) -> Self:
        self.project_id, self._prefix = project_id, "" if is_asked else f"{project_id}:"
        return self

    def qualified(self, path: str) -> str:
        return self._prefix + path if self.project_id else path


AnyFromProject = TypeVar("AnyFromProject", bound=FromProject)


class Result(Record):
    _characters: int = PrivateAttr(DEFAULT_CHARACTERS)

    def body(self) -> list[str]:
        """The lines of the text form, what matters most first."""
        raise NotImplementedError

    def closing(self) -> list[str]:
        """The last lines, which say what is missing. They are never cut."""
        return []

    def within(self, token_budget: int) -> Self:
        self._characters = token_budget * CHARACTERS_PER_TOKEN
        return self

    def render(self) -> str:
        """Tools fit their rows to the budget themselves; cutting here is the last resort."""
        body = "\n".join(self.body())
        closing = clip("".join(f"\n{line}" for line in self.closing()), self._characters // 2)
        room = self._characters - len(closing) - 1
        return ((body if len(body) <= room else body[: room - len(_CUT)] + _CUT) + closing).lstrip("\n")


class IndexAnswer(Result):
    pending_files: int

    def closing(self) -> list[str]:
        if not self.pending_files:
            return []
        return [f"may be stale: {counted(self.pending_files, 'changed file')} not indexed yet; ask again shortly"]


class Paged(Result):
    omitted: int
    next_cursor: str | None

    def closing(self) -> list[str]:
        if not (later := self.later()):
            return super().closing()
        cursor = f" (cursor={self.next_cursor})" if self.next_cursor else ""
        return [f"not shown: {later}{cursor}", *super().closing()]

    def later(self) -> str:
        """What the next pages hold, or nothing."""
        return f"{self.omitted} more" if self.omitted else ""


class PagedAnswer(Paged, IndexAnswer):
    pass


class ManyProjectsAnswer(PagedAnswer):
    unavailable: dict[str, str]

    def closing(self) -> list[str]:
        lines = [f"not searched: {name}: {why}" for name, why in self.unavailable.items()]
        if (more := len(lines) - _NAMED_PROJECTS) > 0:
            lines[_NAMED_PROJECTS:] = [f"not searched: {more} more; list_projects shows their states"]
        return super().closing() + lines


class Row(Protocol):
    def render(self) -> str: ...


Item = TypeVar("Item")
AnyRow = TypeVar("AnyRow", bound=Row)


@dataclass(frozen=True, slots=True)
class Page(Generic[AnyRow]):
    rows: list[AnyRow]
    omitted: int  # Items after this page.
    next_cursor: str | None


def paginate(
    items: Sequence[Item],
    build: Callable[[Item], AnyRow],
    *,
    identity: Callable[[Item], object],
    limit: int,
    token_budget: int,
    cursor: str | None,
    reserved: int = 0,
) -> Page[AnyRow]:
    """Build rows, from the cursor on, until the limit or the budget (less `reserved` characters) is reached.

    The daemon keeps nothing between pages. A cursor holds a position and a digest of the items before it,
    so if those have changed it is refused: following cursors never skips or repeats an item unnoticed.
    """
    start = _position(cursor, items, identity) if cursor else 0
    room = token_budget * CHARACTERS_PER_TOKEN - _FRAME_CHARACTERS - reserved
    rows: list[AnyRow] = []
    for item in items[start : start + limit]:
        row = build(item)
        room -= len(row.render()) + 1
        if room < 0 and rows:
            break
        rows.append(row)
    end = start + len(rows)
    return Page(rows, len(items) - end, _cursor(items[:end], identity) if end < len(items) else None)


def clip(text: str, length: int = limits.SHOWN_LINE_CHARACTERS, *, around: int = 0) -> str:
    """Shorten a line, keeping the column `around` in view."""
    if len(text) <= length:
        return text
    start = max(0, min(around - length // 3, len(text) - length))
    before, after = "…" if start else "", "…" if start + length < len(text) else ""
    return f"{before}{text[start : start + length]}{after}"


def clip_line(line: str, length: int, byte_column: int) -> str:
    """A line of a file without its indentation, shortened around a place in it."""
    text = line.strip()
    if len(text) <= length:
        return text
    return clip(text, length, around=len(line.encode()[:byte_column].decode(errors="ignore").lstrip()))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 'es' if noun.endswith(('ch', 's')) else 's'}"


def listing(names: Sequence[str], most: int) -> str:
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _cursor(before: Sequence[Item], identity: Callable[[Item], object]) -> str:
    seen = "\n".join(sorted(repr(identity(item)) for item in before))
    return f"{len(before)}.{hashlib.blake2b(seen.encode(), digest_size=3).hexdigest()}"


def _position(cursor: str, items: Sequence[Item], identity: Callable[[Item], object]) -> int:
    position, dot, _ = cursor.strip().partition(".")
    if not (dot and position.isascii() and position.isdigit()):
        raise InvalidArgument("That is not a cursor. Pass the one from the previous reply, or leave it out.")
    if _cursor(items[: int(position)], identity) != cursor.strip():
        raise Conflict("The cursor is from another question, or the results have changed. Ask again without it.")
    return int(position)
