"""Where a name stands in text that no resolver reads: strings, templates, configuration and documents."""

import time

from code_context import limits
from code_context.analysis.calls import FileFilter
from code_context.search import text
from code_context.store.index import Index


class NamesInText:
    """The graph's `TextFinder`."""

    def __init__(self, index: Index) -> None:
        self.index = index

    def holding(self, name: str, keeps: FileFilter) -> list[tuple[int, int]]:
        return self._lines(name, "literal", keeps)

    def _lines(self, query: str, method: text.Method, keeps: FileFilter) -> list[tuple[int, int]]:
        deadline = time.monotonic() + limits.TEXT_SEARCH_SECONDS
        found = text.search(self.index, query, method, ignore_case=False, keeps=keeps, deadline=deadline)
        return [(match.file_id, match.start_line) for match in found.listed]
