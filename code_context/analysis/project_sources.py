"""One project's index, as the evaluator reads it."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TypeVar

from code_context.binding.sources import Sources
from code_context.store import facts as stored
from code_context.store.index import FileRow, Index, SymbolRow

T = TypeVar("T")


class ProjectSources:
    """Valid for as long as `index` is."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.name = index.root.name
        self.files: Mapping[int, FileRow] = index.files
        self.paths: Mapping[str, FileRow] = index.paths

    def text(self, file_id: int) -> str:
        return self._index.text(file_id)

    def facts(self, file_id: int) -> bytes:
        return stored.facts_of(self._index, file_id)

    def listed_under(self, key: str) -> Mapping[int, bytes]:
        return stored.listed_under(self._index, key)

    def files_listing(self, key: str) -> Iterable[int]:
        return stored.files_listing(self._index, key)

    def first_listing(self, key: str) -> int | None:
        return stored.first_listing(self._index, key)

    def uses_in(self, file_id: int) -> Iterable[tuple[str, bytes]]:
        return stored.uses_in(self._index, file_id)

    def keys_listed_after(self, file_id: int) -> set[str]:
        return stored.keys_listed_after(self._index, file_id)

    def symbol(self, symbol_id: int) -> SymbolRow:
        return self._index.symbol(symbol_id)

    def symbols_named(self, name: str) -> list[SymbolRow]:
        return self._index.symbols_named(name)

    def cached(self, build: Callable[[Sources, T | None], T]) -> T:
        value: T = self._index.cached(_for_an_index(build))
        return value


@cache
def _for_an_index(build: Callable[[Sources, T | None], T]) -> Callable[[Index, T | None], T]:
    """The index knows a cached value by its function, so each `build` must always give the same one."""
    return lambda index, earlier: build(ProjectSources(index), earlier)
