"""One installed package, as the evaluator reads it. A file is parsed when its path is first asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

from code_context.analysis.project_sources import mounted_symbol
from code_context.binding.sources import Sources
from code_context.binding.units import shelf_of
from code_context.errors import Interrupted
from code_context.indexing.packages import PackageIndex, PackageStore
from code_context.languages.installs import InstalledPackage
from code_context.records import POSITION_BITS
from code_context.store import facts as stored
from code_context.store.index import FileRow, Index, SymbolRow

T = TypeVar("T")


class PackageSources:
    """Valid for one question. What other files list is found through `listed_in`, since most are never parsed."""

    is_installed = True

    def __init__(
        self,
        package: InstalledPackage,
        store: PackageStore,
        is_allowed: Callable[[str], bool],
        until: Callable[[], float],
    ) -> None:
        """`until` gives the time after which no more files are parsed."""
        self.package, self.name = package, package.name
        self.index: PackageIndex = store.index_of(package)
        self.mount = self.index.mount_of(package)
        self.files: dict[int, FileRow] = {}
        self.paths: Mapping[str, FileRow] = _Paths(self)
        self.is_allowed = is_allowed
        self.skipped: dict[str, str] = {}
        self.late = 0  # Files that were wanted after the time was up.
        self._store, self._until = store, until
        self._rows: dict[str, FileRow | None] = {}
        self._symbols: dict[int, SymbolRow] = {}
        self._cached: dict[object, Any] = {}

    def load(self, paths: Iterable[str]) -> list[FileRow]:
        """The rows of those that are sources of this package."""
        paths = list(paths)
        if new := [it for it in paths if it not in self._rows]:
            self._load(new)
        return [row for path in paths if (row := self._rows[path])]

    def _load(self, new: list[str]) -> None:
        self._rows |= dict.fromkeys(new)
        new = [it for it in new if self.package.owns(it) and self.is_allowed(it)]
        rows = {path: row for path in new if (row := self.index.current(self.package, path))}
        if unread := [it for it in new if it not in rows and self.package.files.is_file(it)]:
            loaded = self.index.load(self.package, unread, self._until())
            rows |= loaded.rows
            self.skipped |= loaded.skipped
            self.late += loaded.late
        for path, row in rows.items():
            self._rows[path] = self.files[self.mount + row.id] = row._replace(id=self.mount + row.id)

    def listed_in(self, paths: Iterable[str], key: str) -> dict[int, bytes]:
        if not (wanted := {file.id for file in self.load(paths)}):
            return {}
        with self.index.read() as index:
            rows = stored.listed_under(index, key)
        return {self.mount + local: data for local, data in rows.items() if self.mount + local in wanted}

    def symbols_in(self, file_id: int) -> list[SymbolRow]:
        return [mounted_symbol(it, self.mount) for it in self._read(file_id, Index.symbols_in)]

    def text(self, file_id: int) -> str:
        return self._read(file_id, Index.text)

    def facts(self, file_id: int) -> bytes:
        return self._read(file_id, stored.facts_of)

    def uses_in(self, file_id: int) -> Iterable[tuple[str, bytes]]:
        return self._read(file_id, stored.uses_in)

    def symbol(self, symbol_id: int) -> SymbolRow:
        if symbol_id not in self._symbols:
            local = symbol_id - (self.mount << POSITION_BITS)
            found = self._read(symbol_id >> POSITION_BITS, lambda index, _: index.symbol(local))
            self._symbols[symbol_id] = mounted_symbol(found, self.mount)
        return self._symbols[symbol_id]

    def symbols_named(self, name: str) -> list[SymbolRow]:
        """In the files that this question has read."""
        with self.index.read() as index:
            found = (mounted_symbol(it, self.mount) for it in index.symbols_named(name))
        return [it for it in found if it.file_id in self.files]

    def listed_under(self, key: str) -> Mapping[int, bytes]:
        return {}

    def files_listing(self, key: str) -> Iterable[int]:
        return ()

    def first_listing(self, key: str) -> int | None:
        return None

    def keys_listed_after(self, file_id: int) -> set[str]:
        return set()

    def cached(self, build: Callable[[Sources, T | None], T]) -> T:
        """Unpacked facts serve all questions, since an id never stands for other content. Nothing else is kept."""
        kept = self._store.shared if cast(object, build) is shelf_of else self._cached
        if build not in kept:
            kept.setdefault(build, build(self, None))
        return cast(T, kept[build])

    def _read(self, file_id: int, read: Callable[[Index, int], T]) -> T:
        with self.index.read() as index:
            if file_id - self.mount not in index.files:
                self.index.forget()
                raise Interrupted(f"A file of {self.package.label} changed while it was being read. Ask again.")
            return read(index, file_id - self.mount)


class _Paths(Mapping[str, FileRow]):
    """Going through it gives only the files that have been asked for."""

    def __init__(self, sources: PackageSources) -> None:
        self._sources = sources

    def __getitem__(self, path: str) -> FileRow:
        for row in self._sources.load((path,)):
            return row
        raise KeyError(path)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(file.path for file in self._sources.files.values()))

    def __len__(self) -> int:
        return len(self._sources.files)
