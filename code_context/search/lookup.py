"""Find the definitions that a typed name means."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz import fuzz, process

from code_context.languages.catalogue import ALL_CONVENTIONS, FOLDER_STEMS, any_of
from code_context.records import ROLE_ORDER
from code_context.store.index import FileRow, Index, SymbolRow

_WITH_PATH = re.compile(r"(?P<path>(?:[A-Za-z]:(?=[\\/]))?[^:]+):(?:(?P<line>[0-9]{1,9}):)?(?P<name>[^:].*)")
_WITH_NODE_ID = re.compile(r"(?P<path>[^:]*/[^:]*|[^:]+\.\w+)::(?P<line>)(?P<name>.+)")
_SEPARATOR = re.compile(r"::|->|[.\\/]|(?<=\w)#")
_CALL = re.compile(r"(?<=.)(?<!operator)\(.*\)$")
_OTHER_NOTATIONS = (
    re.compile(r"([\w.]+[?!]?)/\d+"),
    re.compile(r"(\w+):(\w+)"),
    re.compile(r"([\w.]+):(?:\w+:)*"),
    re.compile(r"[-+]?\[(\w+) (\w+)[\w:]*\]"),
)
_CODE = [each.code for each in ALL_CONVENTIONS]
_KEYWORDS = re.compile(rf"^(?:(?:{'|'.join(sorted({word for each in _CODE for word in each.keywords}))}) +)+")
_RECEIVER = any_of(each.receiver for each in _CODE)
_MEANINGLESS_QUALIFIERS = frozenset({"", *(word for each in _CODE for word in each.own_qualifiers)})
_SHORTEST_FRAGMENT = 3


@dataclass(frozen=True, slots=True)
class SymbolQuery:
    name: str
    qualifiers: tuple[str, ...] = ()
    path: str | None = None
    line: int | None = None


def parse_symbol(text: str) -> SymbolQuery:
    """Read `name`, `Class.method`, `a::b`, `path:name`, `path:line:name`, or a test id such as `a.py::Case::test`."""
    # Names are pasted from definitions and stack traces: `def tax(n)`, `(*Store).Save`.
    text = _KEYWORDS.sub("", text.strip().strip("`'\""))
    text = _CALL.sub("", _RECEIVER.sub(lambda match: f"{match[match.lastindex or 0]}.", text))
    path, line = None, None
    if match := _WITH_PATH.fullmatch(text) or _WITH_NODE_ID.fullmatch(text):
        path, text = match["path"].replace("\\", "/").removeprefix("./"), match["name"].strip()
        line = int(match["line"]) if match["line"] else None
    *qualifiers, name = _SEPARATOR.split(text)
    return SymbolQuery(
        name or text, tuple(each for each in qualifiers if each not in _MEANINGLESS_QUALIFIERS), path, line
    )


def definitions(index: Index, text: str) -> list[SymbolRow]:
    """Every definition that `text` names exactly, the likeliest first."""
    query = parse_symbol(text)
    # A name can hold what looks like a separator: a test's title, an operator.
    found = _matching(index, query, index.symbols_named(query.name)) or index.symbols_named(text.strip())
    if not found and (dotted := _as_dotted(text.strip())):
        found = _matching(index, query := parse_symbol(dotted), index.symbols_named(query.name))
    # Backticks are part of some languages' names, but those around what was typed have been taken for quotes.
    return ordered(index, found or _matching(index, query, index.symbols_named(f"`{query.name.strip('`')}`")))


def _as_dotted(text: str) -> str | None:
    """For the ways of naming a function that read as paths: `add/2`, `Cart:add`, `add:to:` and `-[Cart add:to:]`."""
    match = next(filter(None, (each.fullmatch(text) for each in _OTHER_NOTATIONS)), None)
    return ".".join(filter(None, match.groups())) if match else None


def near_definitions(index: Index, text: str, *, anywhere: bool) -> list[SymbolRow]:
    """Definitions whose names start with this one, or with `anywhere` hold it, whatever the case and underscores."""
    query = parse_symbol(text)
    wanted = _folded(query.name)
    found: list[SymbolRow] = []
    for names in index.cached(_Names).like(wanted, anywhere=anywhere and len(wanted) >= _SHORTEST_FRAGMENT):
        symbols = index.symbols_named_any([name for name in names if name != query.name])
        found += sorted(
            ordered(index, _matching(index, query, symbols)),
            key=lambda it: (ROLE_ORDER[index.files[it.file_id].role], len(it.name)),
        )
    return found


def names_like(index: Index, fragment: str) -> tuple[list[str], ...]:
    """The defined names that equal a fragment, start with it, and hold it, whatever the case and underscores."""
    return index.cached(_Names).like(_folded(fragment), anywhere=len(fragment) >= _SHORTEST_FRAGMENT)


def suggestions(index: Index, text: str, limit: int = 5) -> list[str]:
    """What may have been meant by a name that has no definition, each in a form that can be asked for."""
    query = parse_symbol(text)
    if elsewhere := ordered(index, index.symbols_named(query.name)):
        elsewhere.sort(key=lambda it: not (query.path and _is_at(index.files[it.file_id], query.path)))
        return [address(index, symbol) for symbol in elsewhere[:limit]]
    names = index.cached(_Names)
    close = process.extract(_folded(query.name), names.folded, scorer=fuzz.ratio, limit=limit, score_cutoff=75)
    return [names.exact[position] for _, _, position in close]


def address(index: Index, symbol: SymbolRow) -> str:
    """The one spelling of a symbol that is never ambiguous."""
    return f"{index.files[symbol.file_id].path}:{symbol.line}:{symbol.qualified_name}"


def ordered(index: Index, symbols: list[SymbolRow]) -> list[SymbolRow]:
    """Production code before tests, and a definition with a body before a mere variable or declaration."""
    return in_order(index.files, symbols)


def in_order(files: Mapping[int, FileRow], symbols: list[SymbolRow]) -> list[SymbolRow]:
    def place(symbol: SymbolRow) -> tuple[object, ...]:
        file = files[symbol.file_id]
        is_brief = symbol.kind in ("variable", "field", "prototype", "impl")
        return ROLE_ORDER[file.role], is_brief, symbol.parent_id is not None, file.path, symbol.line, symbol.name

    return sorted(symbols, key=place)


def _matching(index: Index, query: SymbolQuery, symbols: list[SymbolRow]) -> list[SymbolRow]:
    if exact := index.paths.get(query.path or ""):
        symbols = [it for it in symbols if it.file_id == exact.id]
    return matching(index.files, query, symbols)


def matching(files: Mapping[int, FileRow], query: SymbolQuery, symbols: list[SymbolRow]) -> list[SymbolRow]:
    """Those namesakes that the query's path, line and qualifiers mean."""
    if path := query.path:
        symbols = [it for it in symbols if _is_at(files[it.file_id], path)]
    if line := query.line:
        # Lines drift as an agent edits, so any line of the definition will do.
        symbols = [it for it in symbols if it.line == line] or [
            it for it in symbols if it.start_line <= line <= it.end_line
        ]
    if not query.qualifiers or not symbols:
        return symbols
    fits = [_fit(query.qualifiers, files[symbol.file_id], symbol) for symbol in symbols]
    best = max(fits)
    return [symbol for symbol, fit in zip(symbols, fits, strict=True) if fit and fit == best]


def _is_at(file: FileRow, path: str) -> bool:
    """The typed path may be the end of the file's, or an absolute one that ends with it."""
    return f"/{file.path}".endswith(f"/{path}") or (path[0] == "/" and path.endswith(f"/{file.path}"))


def _fit(qualifiers: tuple[str, ...], file: FileRow, symbol: SymbolRow) -> int:
    """3 if the qualifiers are the owners, 2 if they end the module path and owners, 1 if they are among them."""
    owners = symbol.qualified_name.split(".")[:-1]
    *folders, file_name = file.path.split("/")
    stem = file_name.rpartition(".")[0]
    holders = [*folders, *([] if stem in FOLDER_STEMS or [stem] == owners[:1] else [stem]), *owners]
    if list(qualifiers) == owners:
        return 3
    if tuple(holders[-len(qualifiers) :]) == qualifiers:
        return 2
    # A package re-exports what its modules define: `django.db.models.Model` is in `django/db/models/base.py`.
    remaining = iter(holders)
    return int(owners[-1:] in ([], list(qualifiers[-1:])) and all(each in remaining for each in qualifiers))


def _folded(name: str) -> str:
    return name.casefold().replace("_", "") or name


class _Names:
    """Every distinct symbol name, joined into one string so that a substring search is a single scan."""

    def __init__(self, index: Index, _other: "_Names | None") -> None:
        self.exact = index.symbol_names()
        self.folded = [_folded(name) for name in self.exact]
        self._joined = "\n" + "\n".join(self.folded)
        self._starts = list(accumulate((len(name) + 1 for name in self.folded), initial=0))

    def like(self, wanted: str, *, anywhere: bool) -> tuple[list[str], list[str], list[str]]:
        """The names that equal `wanted`, those that start with it, and those that hold it further in."""
        equal: list[str] = []
        starting: list[str] = []
        holding: list[str] = []
        matches = re.finditer(re.escape(wanted if anywhere else f"\n{wanted}"), self._joined)
        for position in dict.fromkeys(bisect_right(self._starts, match.start()) - 1 for match in matches):
            name = self.folded[position]
            (equal if name == wanted else starting if name.startswith(wanted) else holding).append(self.exact[position])
        return equal, starting if len(wanted) >= _SHORTEST_FRAGMENT else [], holding
