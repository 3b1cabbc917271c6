"""With `"visit_" + type(node).__name__`, a program finds the method `visit_order` by the name of the class `Order`."""

import re
from collections.abc import Iterator

from code_context.analysis.built_names import building_places
from code_context.frameworks.naming import snake_case
from code_context.search.text import candidates
from code_context.store.index import Index

# The ways in which programs ask for the name of a value's class.
_READS_TYPE_NAMES = ("__name__", "constructor.name", "class.name", "getSimpleName", "class_basename", "GetType().Name")
_WORD_BEFORE = re.compile(rb"\w+\Z")
_LONGEST_PREFIX = 40


def handlers(index: Index, old: str, new: str) -> Iterator[tuple[str, str]]:
    """The name of each such method of a class, and what it would have to become."""
    endings = {style(old): style(new) for style in (snake_case, str.lower, str)}
    for prefix, ending in sorted(_longer_words(index, list(endings))):
        if index.symbols_named(prefix + ending) and _is_built(index, prefix, ending):
            yield prefix + ending, prefix + endings[ending]


def _longer_words(index: Index, endings: list[str]) -> set[tuple[str, str]]:
    pattern, found = re.compile(rf"(?:{'|'.join(map(re.escape, endings))})\b".encode()), set()
    for file in candidates(index, [[it] for it in endings], None):
        data = index.utf8(file.id)
        for ending in pattern.finditer(data):
            if prefix := _WORD_BEFORE.search(data, max(0, ending.start() - _LONGEST_PREFIX), ending.start()):
                found.add((prefix[0].decode(), ending[0].decode()))
    return found


def _is_built(index: Index, prefix: str, ending: str) -> bool:
    for file in candidates(index, [[prefix, mark] for mark in _READS_TYPE_NAMES], None):
        data = index.utf8(file.id)
        if any(mark.encode() in data for mark in _READS_TYPE_NAMES):
            starts = building_places(data, prefix + ending)
            if any(re.match(rb"%b\b" % prefix.encode(), data[at : at + len(prefix) + 1]) for at in starts):
                return True
    return False
