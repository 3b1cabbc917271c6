"""One project's index, as the evaluator reads it."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TypeVar

from code_context.binding.sources import Sources, new_mount
from code_context.records import POSITION_BITS
from code_context.store import facts as stored
from code_context.store.index import FileRow, Index, SymbolRow

T = TypeVar("T")


class ProjectSources:
    """Valid for as long as `index` is."""

    mount = 0
    is_installed = False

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


class MountedSources:
    """Another project's index, for a question about this one. Valid for as long as `index` is."""

    is_installed = False

    def __init__(self, index: Index) -> None:
        self._own = ProjectSources(index)
        self._index = index
        self.name = index.root.name
        self.mount, self.files, self.paths = index.cached(_mounted_files)

    def text(self, file_id: int) -> str:
        return self._own.text(file_id - self.mount)

    def facts(self, file_id: int) -> bytes:
        return self._own.facts(file_id - self.mount)

    def listed_under(self, key: str) -> Mapping[int, bytes]:
        return {self.mount + file_id: data for file_id, data in self._own.listed_under(key).items()}

    def files_listing(self, key: str) -> Iterable[int]:
        return [self.mount + file_id for file_id in self._own.files_listing(key)]

    def first_listing(self, key: str) -> int | None:
        file_id = self._own.first_listing(key)
        return None if file_id is None else self.mount + file_id

    def uses_in(self, file_id: int) -> Iterable[tuple[str, bytes]]:
        return self._own.uses_in(file_id - self.mount)

    def keys_listed_after(self, file_id: int) -> set[str]:
        return self._own.keys_listed_after(file_id - self.mount)

    def symbol(self, symbol_id: int) -> SymbolRow:
        return mounted_symbol(self._own.symbol(symbol_id - (self.mount << POSITION_BITS)), self.mount)

    def symbols_named(self, name: str) -> list[SymbolRow]:
        return [mounted_symbol(each, self.mount) for each in self._own.symbols_named(name)]

    def cached(self, build: Callable[[Sources, T | None], T]) -> T:
        value: T = self._index.cached(_for_a_mounted_index(build, self.mount))
        return value


def mounted_symbol(symbol: SymbolRow, mount: int) -> SymbolRow:
    """With a negative `mount`, the symbol as its own index has it."""
    shift = mount << POSITION_BITS
    return symbol._replace(id=symbol.id + shift, parent_id=symbol.parent_id and symbol.parent_id + shift)


_MountedFiles = tuple[int, Mapping[int, FileRow], Mapping[str, FileRow]]


def _mounted_files(index: Index, earlier: _MountedFiles | None) -> _MountedFiles:
    mount = earlier[0] if earlier else new_mount()
    files = {mount + file.id: file._replace(id=mount + file.id) for file in index.paths.values()}
    return mount, files, {file.path: file for file in files.values()}


@cache
def _for_a_mounted_index(build: Callable[[Sources, T | None], T], _mount: int) -> Callable[[Index, T | None], T]:
    return lambda index, earlier: build(MountedSources(index), earlier)
