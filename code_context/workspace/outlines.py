"""The outlines of old versions of files, which the index does not hold."""

import threading
from collections import OrderedDict

from code_context.indexing.parsers import Parsers, TextOrder
from code_context.languages.catalogue import LANGUAGES, language_of
from code_context.records import Symbol, digest_of
from code_context.workspace.symbol_diff import FileVersion, outline_of

# About 10 MB. An agent asks for the changes since one commit many times over, and for each page anew.
_REMEMBERED_SYMBOLS = 20_000


def outlines_of(parsers: Parsers, versions: list[tuple[str, str]]) -> list[FileVersion | None]:
    """The outline of each path and text, or None where it defeats the parser."""
    symbols: dict[tuple[str, str], list[Symbol] | None] = {}
    unknown = []
    for path, text in dict.fromkeys(versions):
        symbols[path, text] = _RECENT.get(path, text) if language_of(path, text) in LANGUAGES else []
        if symbols[path, text] is None:
            unknown.append(TextOrder(path, text))
    for order, parsed in zip(unknown, parsers.outline(unknown), strict=True):
        if not parsed.problem:
            symbols[order.path, order.text] = parsed.symbols
            _RECENT.put(order.path, order.text, parsed.symbols)
    return [None if (found := symbols[each]) is None else outline_of(*each, found) for each in versions]


class _Recent:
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


_RECENT = _Recent()
