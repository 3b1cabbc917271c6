"""The replies of `plan_rename` and `apply_rename`."""

from collections import Counter
from itertools import groupby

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


class EditedLine(Record):
    path: str
    line: int
    text: str  # As it becomes.


class ReviewLine(Record):
    path: str
    line: int
    kind: ReviewKind
    text: str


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
        lines = [self.opening(subject, extent)]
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

    def _review_lines(self, room: int) -> list[str]:
        lines, shown = [self.review_heading()] if self.review else [], 0
        for (kind, path), group in groupby(self.review, key=lambda it: (it.kind, it.path)):
            rows = list(group)
            if kind in ("comment", "docs"):
                block = [(f"  {kind} {path} {', '.join(str(it.line) for it in rows)}", len(rows))]
            else:
                block = [(f"  {kind} {path}", 0), *((f"    {it.line} {it.text}", 1) for it in rows)]
            for line, count in block:
                if (room := room - len(line) - 1) < 0:
                    later = ", ".join(f"{n} {it}" for it, n in Counter(it.kind for it in self.review[shown:]).items())
                    return [*lines, f"not shown: {later}; raise token_budget"]
                lines.append(line)
                shown += count
        return lines

    def closing(self) -> list[str]:
        if self.conflicts:
            return super().closing()
        lines = [elsewhere_line(self.elsewhere)] if self.elsewhere else []
        ending = "No other line holds this name." if self.review else "Nothing is left to review."
        if self.omitted_review:
            ending = f"{counted(self.omitted_review, 'more line')} to review cannot be listed."
        return [*lines, f"{ending} {not_searched(self.unsearched)}".strip(), self.next_step(), *super().closing()]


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
