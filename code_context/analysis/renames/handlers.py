"""With `"visit_" + type(node).__name__`, a program finds the method `visit_order` by the name of the class `Order`."""

import re
from collections.abc import Iterator

from code_context.analysis.folders import is_production
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.frameworks.naming import snake_case
from code_context.search.text import candidates
from code_context.search.trigrams import WORD_BYTES
from code_context.store.index import Index

# The ways in which programs ask for the name of a value's class.
_READS_TYPE_NAMES = ("__name__", "constructor.name", "class.name", "getSimpleName", "class_basename", "GetType().Name")
_WORD_BEFORE = re.compile(rb"\w+\Z")
_LONGEST_PREFIX = 40


def handlers(index: Index, old: str, new: str) -> Iterator[tuple[str, str]]:
    """The name of each such method of a class, and what it would have to become. `test_order` is none."""
    endings = {style(old): style(new) for style in (snake_case, str.lower, str)}
    for prefix, ending in sorted(_longer_words(index, list(endings))):
        if any(it.kind in CALLABLE_KINDS for it in index.symbols_named(prefix + ending)) and _is_built(index, prefix):
            yield prefix + ending, prefix + endings[ending]


def _longer_words(index: Index, endings: list[str]) -> set[tuple[str, str]]:
    pattern, found = re.compile(rf"(?:{'|'.join(map(re.escape, endings))})\b".encode()), set()
    for file in candidates(index, [[it] for it in endings], is_production):
        data = index.utf8(file.id)
        for ending in pattern.finditer(data):
            at = ending.start()
            if (
                at
                and data[at - 1] in WORD_BYTES
                and (prefix := _WORD_BEFORE.search(data[max(0, at - _LONGEST_PREFIX) : at]))
            ):
                found.add((prefix[0].decode(), ending[0].decode()))
    return found


def _is_built(index: Index, prefix: str) -> bool:
    """Whether a file that reads the names of classes has a string that is the prefix, or that fills in what follows."""
    strings = [quote + prefix + end for quote in "\"'`" for end in (quote, "{", "%s", "${", "#{")]
    for file in candidates(index, [[it] for it in strings], is_production):
        data = index.utf8(file.id)
        if any(it.encode() in data for it in _READS_TYPE_NAMES) and any(it.encode() in data for it in strings):
            return True
    return False
