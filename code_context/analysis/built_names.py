"""The names that a program may put together while it runs, as in `"visit_" + kind` or `f"{kind}_hook"`."""

import re
from typing import NamedTuple

from code_context import cancellation
from code_context.analysis.folders import is_production
from code_context.frameworks.naming import snake_case
from code_context.languages.catalogue import conventions_of
from code_context.store.index import FileRow, Index

# A string's fixed part, next to where a value is added to it or filled in.
_PREFIX = re.compile(r"""["'`:](\w+_|[a-z]{2,}(?=["'`] ?[+.] |\$\{|#\{))(?:["'`]|%s|[$#]?\{)""")
_SUFFIX = re.compile(r"""(?:%s|\}|\+ ["'])(_\w+)["'`]""")
_LONGEST_AFFIX = 100


class _Affixes(NamedTuple):
    prefixes: frozenset[str]
    suffixes: frozenset[str]


class BuiltNames:
    """Those of production code. Make one with `Index.cached`."""

    def __init__(self, index: Index, other: "BuiltNames | None") -> None:
        known = other._by_file if other else {}
        files = filter(is_production, index.files.values())
        self._by_file: dict[int, _Affixes] = {it.id: known.get(it.id) or _affixes(index, it) for it in files}
        self._prefixes = {prefix for each in self._by_file.values() for prefix in each.prefixes}
        self._suffixes = {suffix for each in self._by_file.values() for suffix in each.suffixes}

    def may_build(self, name: str, file_id: int) -> bool:
        """In the name's own file, `"filter_" + kind` may also be turned into `filterByDate`."""
        own = self._by_file[file_id].prefixes
        return any(
            name[:length] in self._prefixes
            or name[-length:] in self._suffixes
            or (own and name[length].isupper() and f"{snake_case(name[:length])}_" in own)
            for length in range(1, min(len(name), _LONGEST_AFFIX))
        )


def building_places(data: bytes, name: str) -> list[int]:
    """The offsets in a file of the strings that may be made into `name`."""
    text = data.decode("latin-1")  # So that offsets are in bytes.
    prefixes = [it for it in _PREFIX.finditer(text) if name.startswith(it[1]) and name != it[1]]
    suffixes = [it for it in _SUFFIX.finditer(text) if name.endswith(it[1])]
    return [it.start(1) for it in (*prefixes, *suffixes)]


def _affixes(index: Index, file: FileRow) -> _Affixes:
    cancellation.check()
    text = index.text(file.id)
    pasted = conventions_of(file.language).code.pasted_prefix.findall(text)
    return _Affixes(frozenset(_PREFIX.findall(text) + pasted), frozenset(_SUFFIX.findall(text)))
