"""The replies of `plan_rename` and `apply_rename`."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeVar

from pydantic import PrivateAttr

from code_context.analysis.renames.records import ImplicationKind, ObstacleKind, ReviewKind
from code_context.tools.mentions import Elsewhere, elsewhere_line
from code_context.tools.replies import IndexAnswer, Record, counted, listing
from code_context.tools.targets import Place
from code_context.tools.unsearched import not_searched

_SHOWN_CONFLICTS = 10
_SHOWN_DEFINITIONS = 5
# For the heading and the closing lines.
_FRAME_CHARACTERS = 700
# Shares of the budget: for the lines that change, for those to review with their text, and for those by number alone.
_EDITED, _QUOTED, _NUMBERED = 0.25, 0.1, 0.08

Row = TypeVar("Row")


class EditedLine(Record):
    path: str
    line: int
    text: str  # As it becomes.


class ReviewLine(Record):
    path: str
    line: int
    kind: ReviewKind
    text: str
    _weight: int = PrivateAttr(0)  # How likely it is to need the change.
    _is_derived: bool = PrivateAttr(False)  # It is generated, vendored or minified.


class RenameConflict(Record):
    kind: ObstacleKind
    message: str
    path: str
    line: int

    def render(self) -> str:
        return f"{self.path}:{self.line} {self.message}"


class Implied(Record):
    kind: ImplicationKind
    message: str
    path: str | None
    new_path: str | None  # Of a file that `include` can move.


class RenamePlan(IndexAnswer):
    """With any conflict, `patch` and `edits` are empty."""

    definition: Place
    new_name: str
    renamed_with: list[Place]  # Overrides, other declarations, and namesakes that share a use with it.
    patch: str
    edits: list[EditedLine]
    moved: dict[str, str]
    review: list[ReviewLine]
    omitted_review: int  # Past the limit on listed lines.
    conflicts: list[RenameConflict]
    implies: list[Implied]
    elsewhere: list[Elsewhere]
    unsearched: list[str]
    plan_id: str | None
    _command: str = PrivateAttr("")
    _needs_move: bool = PrivateAttr(False)

    def body(self) -> list[str]:
        subject = f"{self.definition.render()} to {self.new_name[:200]}"
        if self.conflicts:
            lines = [f"  {it.render()}" for it in self.conflicts[:_SHOWN_CONFLICTS]]
            more = [f"  and {len(self.conflicts) - len(lines)} more"] if len(lines) < len(self.conflicts) else []
            return [f"Cannot rename {subject}: {counted(len(self.conflicts), 'conflict')}", *lines, *more]
        extent = f"{counted(len(self.edits), 'line')} in {counted(len({it.path for it in self.edits}), 'file')}"
        lines = [self.opening(subject, extent), *self._edited_lines()]
        if self.renamed_with:
            lines.append(f"with it: {listing([it.render() for it in self.renamed_with], _SHOWN_DEFINITIONS)}")
        lines += [f"{self.moving()}: {old} to {new}" for old, new in self.moved.items()]
        lines += [it.message + (' include=["file"] moves it.' if it.new_path else "") for it in self.implies]
        return lines + self._review_lines(self._characters - _FRAME_CHARACTERS - sum(map(len, lines)))

    def opening(self, subject: str, extent: str) -> str:
        return f"Renaming {subject} changes {extent}. Nothing is written yet."

    def moving(self) -> str:
        return "moves"

    def review_heading(self) -> str:
        return 'review (not in the patch; include takes "path:line" or a kind)'

    def next_step(self) -> str:
        argument = '"file" in include' if self._needs_move else f"plan_id={self.plan_id}"
        return f"To write it: {self._command}; or apply_rename with {argument}"

    def _edited_lines(self) -> list[str]:
        files = [f"  {path} {_numbers(list(rows))}" for path, rows in groupby(self.edits, lambda it: it.path)]
        count = _fitting(files, list, _EDITED * self._characters)
        return files[:count] + ([f"  and {counted(len(files) - count, 'more file')}"] if count < len(files) else [])

    def _review_lines(self, room: int) -> list[str]:
        """The likeliest with their text, the next by their numbers, and the rest as counts."""
        by_hand = sorted((it for it in self.review if not it._is_derived), key=lambda it: -it._weight)
        quotable = [it for it in by_hand if it.kind not in ("comment", "docs")]
        quoted = quotable[: _fitting(quotable, _with_text, min(room, _QUOTED * self._characters))]
        lines, taken = _with_text(quoted), set(map(id, quoted))
        room -= sum(len(it) + 1 for it in lines)
        rest = [it for it in by_hand if id(it) not in taken]
        # A possible use may break the program, so all of them are named if there is any room.
        rest.sort(key=lambda it: it.kind != "possible")
        possible = _fitting([it for it in rest if it.kind == "possible"], _by_number, room)
        count = max(possible, _fitting(rest, _by_number, min(room, _NUMBERED * self._characters)))
        lines += _by_number(rest[:count])
        if later := Counter(it.kind for it in rest[count:]):
            lines.append(f"not shown: {', '.join(f'{n} {kind}' for kind, n in later.items())}; raise token_budget")
        if derived := [it.path for it in self.review if it._is_derived]:
            paths = listing(list(dict.fromkeys(derived)), 1)
            lines.append(f"  {counted(len(derived), 'line')} in generated or vendored files: {paths}")
        return [self.review_heading(), *lines] if self.review else []

    def closing(self) -> list[str]:
        if self.conflicts:
            return super().closing()
        lines = [elsewhere_line(self.elsewhere)] if self.elsewhere else []
        ending = "No other line holds this name." if self.review else "Nothing is left to review."
        if self.omitted_review:
            ending = f"{counted(self.omitted_review, 'more line')} to review cannot be listed."
        return [*lines, f"{ending} {not_searched(self.unsearched)}".strip(), self.next_step(), *super().closing()]


def _fitting(rows: Sequence[Row], render: Callable[[Sequence[Row]], list[str]], room: float) -> int:
    """How many of the first rows fit."""
    counts = range(1, len(rows) + 1)
    return bisect_right(counts, room, key=lambda count: sum(len(line) + 1 for line in render(rows[:count])))


def _with_text(rows: Sequence[ReviewLine]) -> list[str]:
    return [
        line
        for heading, group in _grouped(rows).items()
        for line in (heading, *(f"    {it.line} {it.text}" for it in group))
    ]


def _by_number(rows: Sequence[ReviewLine]) -> list[str]:
    return [f"{heading} {_numbers(group)}" for heading, group in _grouped(rows).items()]


def _grouped(rows: Sequence[ReviewLine]) -> dict[str, list[ReviewLine]]:
    groups: dict[str, list[ReviewLine]] = {}
    for row in rows:
        groups.setdefault(f"  {row.kind} {row.path}", []).append(row)
    return {heading: sorted(group, key=lambda it: it.line) for heading, group in groups.items()}


def _numbers(rows: Sequence[ReviewLine | EditedLine]) -> str:
    return ", ".join(str(it.line) for it in rows)


class AppliedRename(RenamePlan):
    undo: str

    def opening(self, subject: str, extent: str) -> str:
        return f"Renamed {subject}: {extent}."

    def moving(self) -> str:
        return "moved"

    def review_heading(self) -> str:
        return "still holding the old name"

    def next_step(self) -> str:
        deleting = ", delete_added=true" if self.moved else ""
        return f'undo: restore_checkpoint(name="{self.undo}"{deleting})'
