"""The symbols of versions of files that the index does not hold any more, so that a diff need not parse them again."""

import threading
from collections import OrderedDict
from collections.abc import Iterable

from code_context.records import Symbol, digest_of, id_range
from code_context.store.index import Index

# About 10 MB. An agent asks for the changes since one commit many times over, and for each page anew.
_REMEMBERED_SYMBOLS = 20_000


class RecentOutlines:
    """Symbols follow from a path and a text alone, so what is kept here is never stale."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._symbols: OrderedDict[tuple[str, bytes], list[Symbol]] = OrderedDict()
        self._weight = 0

    def get(self, path: str, text: str) -> list[Symbol] | None:
        key = path, digest_of(text.encode(errors="replace"))
        with self._lock:
            if key in self._symbols:
                self._symbols.move_to_end(key)
            return self._symbols.get(key)

    def put(self, path: str, text: str, symbols: list[Symbol]) -> None:
        key = path, digest_of(text.encode(errors="replace"))
        with self._lock:
            if key not in self._symbols:
                self._symbols[key] = symbols
                self._weight += 1 + len(symbols)
            while self._weight > _REMEMBERED_SYMBOLS:
                self._weight -= 1 + len(self._symbols.popitem(last=False)[1])

    def keep(self, index: Index, paths: Iterable[str]) -> None:
        """Those of files that are about to be replaced. What an edit replaces is mostly the committed version."""
        for path in paths:
            if (file := index.file_at(path)) and not file.problem and (rows := index.symbols_in(file.id)):
                first = id_range(file.id)[0]
                symbols = [Symbol(*row[2:-1], row.parent_id and row.parent_id - first) for row in rows]
                self.put(path, index.text(file.id), symbols)
