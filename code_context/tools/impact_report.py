"""The reply of `analyze_impact`."""

from collections import Counter

from pydantic import PrivateAttr

from code_context.analysis.impact_records import Reason
from code_context.analysis.links import Certainty
from code_context.tools.mentions import (
    Accounted,
)
from code_context.tools.other_projects import CountsOtherProjects
from code_context.tools.replies import FromProject, PagedAnswer, Record, counted, listing
from code_context.tools.sections import Section, fitted
from code_context.tools.targets import Place, ShownRoute

_NOUNS: dict[Reason, str] = {
    "leftover": "leftover use", "call": "call", "use": "use", "override": "override", "overridden": "base declaration",
    "declaration": "declaration", "subtype": "subtype", "string": "string", "import": "import",
}  # fmt: skip


def _mark(certainty: Certainty) -> str:
    return "? " if certainty == "possible" else ""


def _in_tests(is_test: bool) -> str:
    return " in tests" if is_test else ""


class Edit(FromProject):
    path: str
    line: int
    reason: Reason
    certainty: Certainty
    is_test: bool
    symbol: str | None  # The one around the line.
    text: str

    def render(self, above: "Edit | None" = None) -> str:
        """What the row above has said is not said again."""
        path = self.qualified(self.path)
        path = "" if above and above.qualified(above.path) == path else path
        symbol = f" {self.symbol}" if self.symbol and (path or (above and above.symbol != self.symbol)) else ""
        return f"  {_mark(self.certainty)}{path}:{self.line}{symbol}: {self.text}"


class EditCount(Record):
    reason: Reason
    is_test: bool
    lines: int
    possible: int

    def render(self) -> str:
        possible = f" ({self.possible} possible)" if self.possible else ""
        return f"{counted(self.lines, _NOUNS[self.reason])}{_in_tests(self.is_test)}{possible}"


class Reached(Place):
    distance: int
    certainty: Certainty
    reason: str

    def render(self) -> str:
        return f"{_mark(self.certainty)}{super().render()}, {self.reason}"


class ReachedRoute(ShownRoute):
    certainty: Certainty
    reason: str
    pages: list[str]  # The first of its callers that are in no symbol, such as a template's forms, as `path:line`.
    total_pages: int

    def render(self) -> str:
        more = [f"{self.total_pages - len(self.pages)} more"] if self.total_pages > len(self.pages) else []
        pages = f"; asked for in {', '.join([*self.pages, *more])}" if self.pages else ""
        return f"{_mark(self.certainty)}{super().render()}, {self.reason}{pages}"


class TestsToRun(FromProject):
    path: str
    tests: list[str]  # Empty if it is the whole file.
    distance: int
    certainty: Certainty
    reason: str

    def render(self) -> str:
        by_class = Counter(
            name.partition(".")[0] if len(self.tests) > 1 and " " not in name else name for name in self.tests
        )
        names = [f"{name} ({count})" if count > 1 else name for name, count in by_class.items()]
        path = self.qualified(self.path)
        place = f"{path} {listing(names, 3)}" if names else path
        return f"{_mark(self.certainty)}{place}: {self.reason}"


class ImpactReport(Accounted, CountsOtherProjects, PagedAnswer):
    """`omitted` counts edits alone. The cursor goes on through the mentions."""

    subject: str
    changed: list[str]  # With `since`: each symbol, and how it changed.
    overrides: list[Place]  # With `symbol`: the library's member that calls for it.
    not_analyzed: list[str]  # Files that hold no code that can be followed, or are past the limit on files.
    edit_counts: list[EditCount]
    edits: list[Edit]
    reached: list[Reached]
    routes: list[ReachedRoute]
    tests: list[TestsToRun]
    total_reached: int
    total_routes: int
    total_tests: int  # Rows, as `tests` has them.
    unfollowed: int  # Symbols whose users were not all looked for.
    # Those that this page's text prints. Callers and routes wait until the lines to edit have all been shown.
    _sections: list[Section] = PrivateAttr(default_factory=list)
    _postponed: str = PrivateAttr("")
    _nothing_more: str = PrivateAttr("")

    def body(self) -> list[str]:
        lines = [f"impact of {self.subject}"]
        lines += [f"overrides {it.render()}, whose name and signature it must keep" for it in self.overrides]
        if self.changed:
            lines.append(f"changed: {listing(self.changed, max(1, self._characters // 1300))}")
        counts = [it.render() for it in self.edit_counts]
        if self.total_mentions:
            counts.append(counted(self.total_mentions, "mention"))
        lines.append(f"to edit or check: {', '.join(counts) or 'nothing in the files that were searched'}")
        for previous, edit in zip([None, *self.edits], self.edits, strict=False):
            is_same_group = previous and (previous.reason, previous.is_test) == (edit.reason, edit.is_test)
            if not is_same_group:
                lines.append(f"{_NOUNS[edit.reason]}s{_in_tests(edit.is_test)}")
            lines.append(edit.render(previous if is_same_group else None))
        lines += self.mention_lines()
        room = self._characters - sum(len(it) + 1 for it in (*lines, *self.closing()))
        return lines + fitted(self._sections, room) if self._sections else lines

    def later(self) -> str:
        parts = [f"{self.omitted} more to edit"] if self.omitted else []
        if self.omitted_mentions:
            parts.append(self.later_mentions())
        if parts and self._postponed:
            parts.append(f"then {self._postponed}")
        return "; ".join(parts)

    def closing(self) -> list[str]:
        lists = self.edits, self.reached, self.routes, self.tests
        is_guessing = any(it.certainty == "possible" for rows in lists for it in rows)
        notes = {
            "? = possible": is_guessing,
            f"not analyzed: {listing(self.not_analyzed, 5)}": self.not_analyzed,
            f"not followed to the end: {counted(self.unfollowed, 'symbol')}, widely used or far away": self.unfollowed,
        }
        lines = super().closing() + self.other_project_lines() + [note for note, applies in notes.items() if applies]
        return lines + self.last_words("" if self.next_cursor else self._nothing_more)
