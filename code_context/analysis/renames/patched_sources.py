"""A project as it would be after a rename, for the evaluator to read. Nothing of it is stored."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from code_context.analysis.project_sources import ProjectSources
from code_context.binding.sources import Sources
from code_context.indexing.parsers import ContentOrder
from code_context.indexing.project import Snapshot
from code_context.records import POSITION_BITS, FileEntry
from code_context.store.index import SymbolRow

T = TypeVar("T")


class PatchedSources(ProjectSources):
    """A patched file keeps its id, so nothing that was derived from the index is shared with it."""

    def __init__(self, snapshot: Snapshot, contents: Mapping[int, bytes], paths: Mapping[int, str]) -> None:
        """A file in `paths` is read as if it lay there, which may name what it defines. Imports see no move."""
        super().__init__(snapshot.index)
        orders = [
            ContentOrder(paths.get(it, self.files[it].path), it, data, self.files[it].problem)
            for it, data in contents.items()
        ]
        outcomes = snapshot.project.parsers.read_contents(orders)
        self._entries: dict[int, FileEntry] = {
            file_id: outcome.entry for file_id, outcome in zip(contents, outcomes, strict=True) if outcome.entry
        }
        self._symbols = {row[0]: SymbolRow._make(row) for entry in self._entries.values() for row in entry.symbols}
        self._listed: dict[object, dict[int, Any]] = {}
        for file_id, entry in self._entries.items():
            for _, key, data in entry.uses:
                self._listed.setdefault(key, {})[file_id] = data
        self._derived: dict[object, Any] = {}

    def text(self, file_id: int) -> str:
        return self._entries[file_id].text if file_id in self._entries else super().text(file_id)

    def facts(self, file_id: int) -> bytes:
        return (self._entries[file_id].facts or b"") if file_id in self._entries else super().facts(file_id)

    def listed_under(self, key: str) -> Mapping[int, bytes]:
        kept = {file_id: data for file_id, data in super().listed_under(key).items() if file_id not in self._entries}
        return kept | self._listed.get(key, {})

    def files_listing(self, key: str) -> Iterable[int]:
        return [*(it for it in super().files_listing(key) if it not in self._entries), *self._listed.get(key, ())]

    def first_listing(self, key: str) -> int | None:
        return next(iter(self.files_listing(key)), None)

    def symbol(self, symbol_id: int) -> SymbolRow:
        return self._symbols[symbol_id] if symbol_id >> POSITION_BITS in self._entries else super().symbol(symbol_id)

    def symbols_named(self, name: str) -> list[SymbolRow]:
        kept = [it for it in super().symbols_named(name) if it.file_id not in self._entries]
        return sorted([*kept, *(it for it in self._symbols.values() if it.name == name)])

    def cached(self, build: Callable[[Sources, T | None], T]) -> T:
        if build not in self._derived:
            self._derived[build] = build(self, None)
        value: T = self._derived[build]
        return value
