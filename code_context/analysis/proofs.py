"""Where a name is proven to mean something other than the definitions that were asked about."""

import functools
from collections.abc import Collection, Sequence

from code_context.analysis.links import Links, References
from code_context.analysis.mentions import Holder
from code_context.binding.results import Meaning
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.languages.catalogue import LANGUAGES, is_bound
from code_context.store.index import FileRow, SymbolRow

_LOCAL = Meaning("local")
# Files that are bound only to shorten the mentions. Past this many, their lines stay mentions.
_MOST_BOUND_FILES = 200

_ByPlace = dict[tuple[int, int], Meaning]  # In one file, by line and column.


def family_of(file: FileRow) -> str | None:
    """Files of one family can use each other's definitions. A template belongs to none."""
    return (LANGUAGES[file.language].rules.family or None) if file.language in LANGUAGES else None


class Proofs:
    """Asks the cheapest source first: the searches that were made, namesakes' own lines, locals, further binding."""

    def __init__(
        self,
        links: Links,
        name: str,
        definitions: Sequence[SymbolRow],
        kin: Collection[SymbolRow],
        searches: Sequence[References],
        is_made: bool = False,
    ) -> None:
        """A name that `is_made` from the definitions', as `owner_id` is, is one that no search has ruled out."""
        self._is_made = is_made
        self.bound_files = 0
        self._links, self._name = links, name
        self._ours = {it.id for it in (*definitions, *kin)}
        self._namesakes: dict[tuple[int, int], list[SymbolRow]] = {}
        for each in links.index.symbols_named(name):
            if each.id not in self._ours:
                self._namesakes.setdefault((each.file_id, each.line), []).append(each)
        # A use that the search for one definition ruled out may still be another's.
        lists = (each for it in searches for each in (it.found, it.inherited, it.overriding, it.misfits))
        self._possible = {(it.file_id, it.line, it.column) for each in lists for it in each}
        self._ruled_out: dict[int, _ByPlace] = {}
        asked = {it.id for it in definitions}
        is_made_up = functools.cache(self._is_made_up)
        for file_id, line, column, meaning in (each for it in searches for each in it.elsewhere):
            if meaning.symbol_id not in asked and not is_made_up(meaning.symbol_id):
                self._ruled_out.setdefault(file_id, {})[line, column] = meaning
        self._searched_families = {
            family_of(links.index.files[it.file_id]) for it in definitions if not self._is_inner(it)
        }
        self._locals: dict[int, set[int]] = {}
        self._bound: dict[int, _ByPlace] = {}

    def on_line(self, holder: Holder, line: int, start: int, offsets: list[int]) -> dict[int, Meaning]:
        """What the name means at those of the offsets where that is proven."""
        file, found = holder.file, dict[int, Meaning]()
        # Without binding, even a namesake's definition may go with ours, as a column does with a field.
        if not is_bound(file.language):
            return found
        ruled_out = self._ruled_out.get(file.id, {})
        for offset in offsets:
            column = offset - start
            if (file.id, line, column) in self._possible:
                continue
            meaning = self._defined(file.id, line, column, len(offsets)) or ruled_out.get((line, column))
            if not meaning and holder.kind_at(offset) == "code":
                meaning = _LOCAL if offset in self._locals_in(file) else self._bound_in(file).get((line, column))
            if meaning:
                found[offset] = meaning
        return found

    def _defined(self, file_id: int, line: int, column: int, places: int) -> Meaning | None:
        """A namesake's own name. Its exact place is read only if the line has several."""
        for symbol in self._namesakes.get((file_id, line), ()):
            span = self._links.span_of(symbol) if places > 1 else None
            if span is None or span.column <= column < span.column + span.length:
                return Meaning("definition", symbol_id=symbol.id)
        return None

    def _locals_in(self, file: FileRow) -> set[int]:
        if file.id not in self._locals:
            self._locals[file.id] = set(self._links.locals_named(file.id, self._name))
        return self._locals[file.id]

    def _bound_in(self, file: FileRow) -> _ByPlace:
        """For files that no search has looked at, since they cannot use the definitions."""
        if family_of(file) in self._searched_families and not self._is_made:
            return {}
        if file.id not in self._bound and self.bound_files < _MOST_BOUND_FILES:
            self.bound_files += 1
            proven = [it for it in self._links.meanings(self._name, file.id) if it.meaning.symbol_id not in self._ours]
            # Data crosses languages through libraries, as `response.data.due_at` does.
            if self._searched_families:
                proven = [it for it in proven if it.meaning.kind != "library"]
            self._bound[file.id] = {(it.line, it.column): it.meaning for it in proven}
        return self._bound.get(file.id, {})

    def _is_made_up(self, symbol_id: int) -> bool:
        """An accessor that a framework is taken to make from a field is a convention, which hides no line."""
        if not symbol_id:
            return False
        symbol = self._links.index.symbol(symbol_id)
        return symbol.kind == "field" and symbol.name.lstrip("$@#") != self._name.lstrip("$@#")

    def _is_inner(self, symbol: SymbolRow) -> bool:
        """The search for a function inside another stays in its file."""
        if symbol.parent_id is None or symbol.kind not in CALLABLE_KINDS:
            return False
        return self._links.index.symbol(symbol.parent_id).kind in CALLABLE_KINDS
