"""Keep what was worked out for each file across edits, for as long as nothing that it rests on has changed."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from code_context.graph.binding.resolver import Resolver
from code_context.graph.rules.table import rules_class
from code_context.store import facts as stored
from code_context.store.index import Index

T = TypeVar("T")


class _Entry(NamedTuple, Generic[T]):
    value: T
    file_ids: tuple[int, ...]
    keys: tuple[str, ...]


class Kept(Generic[T]):
    """A subclass is given to `Index.cached`."""

    def __init__(self, index: Index, other: "Kept[T] | None") -> None:
        files = index.files
        languages = {file.language for file in files.values()}
        endings = tuple(ending for language in languages for ending in rules_class(language).manifests)
        # Any new path, or any new text in a manifest, can change what an import means.
        self._layout = hash(tuple(file.id if path.endswith(endings) else path for path, file in index.paths.items()))
        self._newest = max(files, default=0)
        self._entries: dict[int, _Entry[T]] = {}
        if other and other._layout == self._layout and other._newest <= self._newest:
            new_keys, live = stored.keys_listed_after(index, other._newest), set(files)
            for file_id, entry in other._entries.copy().items():
                if live.issuperset(entry.file_ids) and new_keys.isdisjoint(entry.keys):
                    self._entries[file_id] = entry

    def __contains__(self, file_id: int) -> bool:
        return file_id in self._entries

    def get(self, index: Index, file_id: int, compute: Callable[[Resolver, int], T]) -> T:
        entry = self._entries.get(file_id)
        if entry is None:
            r = Resolver(index)
            value = compute(r, file_id)
            entry = self._entries[file_id] = _Entry(value, (file_id, *r.units, *r.glimpsed), tuple(r.keys))
        return entry.value
