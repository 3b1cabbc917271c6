"""Share a reply's room between several lists, so that a long one cannot push out the others."""

from collections.abc import Sequence
from typing import NamedTuple

from code_context.tools.replies import Row

_HEADING_CHARACTERS = 20  # What a count adds to a title.


class Line(NamedTuple):
    text: str

    def render(self) -> str:
        return self.text


class Section(NamedTuple):
    title: str
    rows: Sequence[Row]
    total: int  # Those that are not among the rows included.
    if_empty: str = ""


def fitted(sections: Sequence[Section], characters: int) -> list[str]:
    """The lists take turns to add a row. A heading counts what its list leaves out."""
    shown: list[list[str]] = [[] for _ in sections]
    room = characters - sum(len(it.title) + _HEADING_CHARACTERS if it.total else len(it.if_empty) for it in sections)
    for turn in range(max(len(section.rows) for section in sections)):
        for section, lines in zip(sections, shown, strict=True):
            if len(lines) == turn < len(section.rows):
                line = f"  {section.rows[turn].render()}"
                if len(line) < room:
                    lines.append(line)
                    room -= len(line) + 1
    text: list[str] = []
    for section, lines in zip(sections, shown, strict=True):
        count = f" ({len(lines)} of {section.total})" if len(lines) < section.total else ""
        if section.total:
            text += [f"{section.title}{count}", *lines]
        elif section.if_empty:
            text.append(section.if_empty)
    return text
