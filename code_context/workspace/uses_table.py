"""The rows of the `references` view, which are bound on demand."""

from collections.abc import Iterable
from functools import lru_cache

from code_context.analysis.links import Link, Links
from code_context.errors import LimitExceeded
from code_context.records import POSITION_BITS
from code_context.store.facts import files_listing
from code_context.store.index import Index, SymbolRow
from code_context.store.views import ReferenceRow, Value

_ANSWERS_KEPT = 512
# The symbol_id of a possible use. With NULL, `id NOT IN (SELECT symbol_id ...)` would silently find nothing.
_UNBOUND = 0


class UsesTable:
    """Whichever filter SQLite picks, it only chooses where `_rows` looks."""

    def __init__(self, index: Index) -> None:
        self._index, self._links = index, Links(index)
        # A join asks about the same file or symbol again and again.
        self._in_file = lru_cache(_ANSWERS_KEPT)(self._read_file)
        self._from = lru_cache(_ANSWERS_KEPT)(self._read_from)
        self._to = lru_cache(_ANSWERS_KEPT)(self._read_to)

    def __call__(self, column: str | None, value: Value) -> Iterable[ReferenceRow]:
        index = self._index
        if column is None or (column == "symbol_id" and _whole_number(value) == _UNBOUND):
            return (use for file_id in index.files for use in self._in_file(file_id))
        if column == "path":
            return self._in_file(file.id) if (file := index.paths.get(str(value))) else ()
        if column == "name":
            return (use for file_id in files_listing(index, str(value)) for use in self._in_file(file_id))
        try:
            symbol = index.symbol(_whole_number(value))
        except IndexError:
            return ()
        return self._from(symbol) if column == "from_id" else self._to(symbol)

    def _read_file(self, file_id: int) -> list[ReferenceRow]:
        return self._rows(file_id, self._links.uses_in_file(file_id))

    def _read_from(self, symbol: SymbolRow) -> list[ReferenceRow]:
        return self._rows(symbol.file_id, self._links.uses_in(symbol))

    def _read_to(self, symbol: SymbolRow) -> list[ReferenceRow]:
        references = self._links.uses_of(symbol)
        if references.unexamined:
            raise LimitExceeded(f"Too many files use the name {symbol.name}. Filter references by path instead.")
        users = dict.fromkeys((it.file_id, it.owner_id) for it in references.found if it.certainty == "resolved")
        return [
            use
            for file_id, owner_id in users
            for use in (self._from(self._index.symbol(owner_id)) if owner_id else self._in_file(file_id))
            if (use.symbol_id, use.from_id) == (symbol.id, owner_id)
        ]

    def _rows(self, file_id: int, links: list[Link]) -> list[ReferenceRow]:
        path = self._index.files[file_id].path
        return [
            ReferenceRow(it.name, path, it.line, it.kind, it.certainty, target, it.owner_id)
            for it in links
            for target in (it.target_ids if it.certainty == "resolved" else [_UNBOUND])
            if not self._defines(file_id, it, target)
        ]

    def _defines(self, file_id: int, link: Link, target: int) -> bool:
        """The assignment that declares a field is no use of it."""
        is_local_write = link.kind in ("write", "key") and target >> POSITION_BITS == file_id
        return is_local_write and self._index.symbol(target).line == link.line


def _whole_number(value: Value) -> int:
    """SQLite finds the id 7 by '7' and by 7.0 too. Nothing has the id -1."""
    try:
        return -1 if value is None else int(value) % 2**63
    except (ValueError, OverflowError):
        return -1
