"""Annotations that declare routes only together: those of a method, of its class, and of the bases of that class."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from code_context.store.index import FileRow, Index, SymbolRow

_MOST_BASES = 20


class Mark(NamedTuple):
    """An annotation, or a call that configures routing."""

    name: str
    lines: range
    holder: SymbolRow | None  # What it annotates.
    paths: Sequence[str]
    methods: str  # Those that it lists, with `|` between.
    texts: Sequence[tuple[str, str]]  # Each argument's label, and its text as far as that is known.


class MarkedRoute(NamedTuple):
    method: str
    path: str
    file_id: int
    lines: range
    handler: SymbolRow | None


class FamilyRoute(NamedTuple):
    """One of the routes that a class makes of a single declaration."""

    method: str
    suffix: str
    name: str
    handler: SymbolRow


class MarkedCode:
    def __init__(
        self,
        index: Index,
        files: Sequence[FileRow],
        marks: Sequence[tuple[FileRow, Mark]],
        bases: Callable[[SymbolRow], list[SymbolRow]],
    ) -> None:
        self.index, self.files, self._bases = index, files, bases
        self.calls = [(file, mark) for file, mark in marks if not mark.holder]
        self.marked_files = list(dict.fromkeys(file for file, _ in marks))
        self._by_holder: dict[int, list[Mark]] = {}
        for _, mark in marks:
            if mark.holder:
                self._by_holder.setdefault(mark.holder.id, []).append(mark)

    def on(self, symbol: SymbolRow, *names: str) -> list[Mark]:
        return [each for each in self._by_holder.get(symbol.id, ()) if each.name in names]

    def nearest(self, symbols: Iterable[SymbolRow], *names: str) -> list[Mark]:
        """Those on the first of the symbols that has any."""
        return next(filter(None, (self.on(each, *names) for each in symbols)), [])

    def lineage(self, holder: SymbolRow) -> list[SymbolRow]:
        """A type, and then its bases in the project, the nearest first."""
        found = [holder]
        for each in found:
            if len(found) < _MOST_BASES:
                found += [it for it in self._bases(each) if it not in found]
        return found

    def methods_of(self, holder: SymbolRow) -> list[SymbolRow]:
        symbols = self.index.symbols_in(holder.file_id)
        return [each for each in symbols if each.parent_id == holder.id and each.kind in ("method", "function")]

    def overridings(self, lineage: Sequence[SymbolRow]) -> list[list[SymbolRow]]:
        """Each method that a type has, followed by those that it overrides. Overloads are paired in their order."""
        found: dict[tuple[str, int], list[SymbolRow]] = {}
        for holder in lineage:
            seen: dict[str, int] = {}
            for method in self.methods_of(holder):
                seen[method.name] = seen.get(method.name, 0) + 1
                found.setdefault((method.name, seen[method.name]), []).append(method)
        return list(found.values())
