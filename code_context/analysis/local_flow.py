"""Which assignments in a function may feed a local. It goes by names alone, so it serves only guesses."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from code_context.facts.sketch import Assignment, Sketch, free_names, targets_of


class LocalFlow:
    def __init__(self, sketch: Sketch, body: range) -> None:
        first = bisect_left(sketch.assignments, body.start, key=lambda it: it.extent.first_line)
        last = bisect_right(sketch.assignments, body.stop - 1, key=lambda it: it.extent.first_line)
        self.assignments: dict[str, list[Assignment]] = {}
        for each in sketch.assignments[first:last]:
            for name in targets_of(each):
                self.assignments.setdefault(name, []).append(each)

    def feeding(self, names: Iterable[str], before: int) -> list[Assignment]:
        """The assignments above a line whose values may flow into these locals."""
        seen, found = set(names), dict[Assignment, None]()
        waiting = list(seen)
        while waiting:
            for each in self.assignments.get(waiting.pop(), ()):
                if each.extent.first_line < before and each not in found:
                    found[each] = None
                    waiting += free_names(each.value) - seen
                    seen |= free_names(each.value)
        return list(found)
