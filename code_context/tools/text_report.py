"""The reply of `search_text`. Its text form names each file once, and costs little more than the lines themselves."""

import textwrap
from itertools import groupby

from pydantic import PrivateAttr

from code_context.search.text import Method
from code_context.tools.packages import ShownPackage
from code_context.tools.replies import FromPackage, ManyProjectsAnswer, counted
from code_context.tools.unsearched import not_searched


class TextHit(FromPackage):
    chunk_id: str
    project_id: str
    path: str
    start_line: int
    end_line: int
    symbol: str | None
    preview: str
    is_definition: bool
    before: list[str]  # With `context`, the lines above and below.
    after: list[str]
    _heading: str = PrivateAttr("")  # Its path, after its project or package unless the reply is about one project.
    _inside: str = PrivateAttr("")  # The definition around it, less what the path and the line already say.
    _window: dict[int, str] = PrivateAttr(default_factory=dict)  # What the text form shows, by line.
    _is_derived: bool = PrivateAttr(False)  # It is generated, vendored or minified.

    def render(self) -> str:
        return "\n".join([self._heading, *_rows([self])])


class TextHits(ManyProjectsAnswer):
    hits: list[TextHit]
    packages: list[ShownPackage]  # With `package`, those that were searched.
    total: int
    matched_as: Method
    unsearched_files: int  # For lack of time.
    unsearched: list[str]
    empty_filter: str | None  # Why `path` and `language` keep no file.

    def body(self) -> list[str]:
        if self.empty_filter:
            return [self.empty_filter]
        if not self.total:
            return ["No line matches. search_code finds code by what it does."]
        # `get_chunk` needs the project's id, and the question may have given only its folder.
        where = next((f" in {it.project_id}" for it in self.hits if it._heading == it.path), "")
        lines = [f"{counted(self.total, 'matching line')} ({self.matched_as.replace('_', ' ')}){where}"]
        by_file: dict[str, list[TextHit]] = {}
        for hit in self.hits:
            by_file.setdefault(hit._heading, []).append(hit)
        has_written_code = not all(it._is_derived for it in self.hits)
        for heading, hits in by_file.items():
            if has_written_code and all(it._is_derived for it in hits):
                lines.append(f"{heading} (generated or vendored) {', '.join(str(it.start_line) for it in hits)}")
            else:
                lines += [heading, *_rows(hits)]
        return lines

    def closing(self) -> list[str]:
        lines = [*super().closing(), *(each.render() for each in self.packages)]
        return lines if self.empty_filter or not self.unsearched else [*lines, not_searched(self.unsearched)]


def _rows(hits: list[TextHit]) -> list[str]:
    """One file's lines, each once. As in grep, a colon marks a match and a dash its context."""
    texts = {number: text for hit in hits for number, text in hit._window.items()}
    matches = {n: hit for hit in hits for n in range(hit.start_line, hit.end_line + 1) if n in hit._window}
    texts |= {number: hit._window[number] for number, hit in matches.items()}
    rows, inside = [], ""
    for number, text in _dedented(texts).items():
        if hit := matches.get(number):
            label = f"  (in {hit._inside})" if hit._inside not in ("", inside) else ""
            rows.append(f"{number}: {text}".rstrip() + label)
            inside = hit._inside
        elif text.strip():
            rows.append(f"{number}- {text}".rstrip())
    return rows


def _dedented(texts: dict[int, str]) -> dict[int, str]:
    """In order, and each run of adjacent lines without the indentation that they share."""
    found: dict[int, str] = {}
    for _, run in groupby(enumerate(sorted(texts)), lambda it: it[1] - it[0]):
        numbers = [number for _, number in run]
        found.update(zip(numbers, textwrap.dedent("\n".join(map(texts.__getitem__, numbers))).split("\n"), strict=True))
    return found
