"""Keep what was worked out for each file across edits, for as long as nothing that it rests on has changed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

from code_context.binding.interface import Rules
from code_context.binding.resolver import Resolver
from code_context.binding.sources import Sources

T = TypeVar("T")


class KeptEntry(NamedTuple, Generic[T]):
    value: T
    file_ids: tuple[int, ...]
    keys: tuple[str, ...]


class Kept(ABC, Generic[T]):
    """A subclass is given to `Sources.cached`."""

    def __init__(self, sources: Sources, other: "Kept[T] | None") -> None:
        files = sources.files
        book, languages = self.book(sources), {file.language for file in files.values()}
        endings = tuple(ending for language in languages for ending in book[language].manifests)
        # Any new path, or any new text in a manifest, can change what an import means.
        self._layout = hash(tuple(file.id if path.endswith(endings) else path for path, file in sources.paths.items()))
        self._newest = max(files, default=0)
        self._entries: dict[int, KeptEntry[T]] = {}
        if other and other._layout == self._layout and other._newest <= self._newest:
            new_keys, live = sources.keys_listed_after(other._newest), set(files)
            for file_id, entry in other._entries.copy().items():
                if live.issuperset(entry.file_ids) and new_keys.isdisjoint(entry.keys):
                    self._entries[file_id] = entry

    @abstractmethod
    def book(self, sources: Sources) -> Mapping[str, Rules]:
        """The rules of each language."""

    def __contains__(self, file_id: int) -> bool:
        return file_id in self._entries

    def get(self, sources: Sources, file_id: int, compute: Callable[[Resolver, int], T]) -> T:
        return self.entry(sources, file_id, compute).value

    def entry(self, sources: Sources, file_id: int, compute: Callable[[Resolver, int], T]) -> KeptEntry[T]:
        entry = self._entries.get(file_id)
        if entry is None:
            r = Resolver(sources, self.book(sources))
            value = compute(r, file_id)
            entry = self._entries[file_id] = KeptEntry(value, (file_id, *r.units, *r.glimpsed), tuple(r.keys))
        return entry

    def adopt(self, file_id: int, entry: KeptEntry[T]) -> None:
        """One that another process worked out, from the same state of the sources."""
        self._entries.setdefault(file_id, entry)
