"""The uses that an edit broke.

The index as it stood before the edit says exactly what used a definition. Each of those uses is then looked at in the
present index. So it does not matter how the edit was made, and what is told is true at the time of telling.
"""

import functools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from code_context import limits
from code_context.analysis.calls import COMPOUND_NAME, is_constructor
from code_context.analysis.links import Links, Reference
from code_context.binding.results import Meaning
from code_context.facts.kinds import CALLABLE_KINDS, LABEL_KINDS
from code_context.hints import signatures
from code_context.hints.signatures import Parameters
from code_context.hints.wording import Fact, Spot
from code_context.languages.catalogue import LANGUAGES
from code_context.records import ROLE_ORDER
from code_context.store.index import FileRow, Index, SymbolRow
from code_context.workspace import symbol_diff
from code_context.workspace.symbol_diff import NO_OUTLINE, SymbolChange

_MOST_FILES = 30  # More is a switch of branch, or a generator's work.
_MOST_DEFINITIONS = 40
_ASYNC = re.compile(r"\basync\b")
_HANDLES_A_PROMISE = re.compile(r"\b(?:await|then|return|run|create_task|gather)\b")


class FormerUse(NamedTuple):
    """Known by its text, since later edits move its line."""

    path: str
    owner: str | None
    text: bytes
    column: int
    length: int
    is_certain: bool
    is_alias: bool


class Casualty(NamedTuple):
    """A definition that is gone or has another signature, as it was."""

    path: str
    symbol: SymbolRow
    parameters: Parameters | None  # None if it is gone.
    parameter_names: set[str]
    is_still_assigned: bool  # A field that has lost its declaration, as a model's column does when it is renamed.
    has_library_base: bool
    uses: list[FormerUse]


class _Trouble(NamedTuple):
    """How its certain places are announced, and its possible ones."""

    certain: str
    possible: str


def casualties_between(old: Index, new: Index) -> list[Casualty]:
    replaced = [it for file_id, it in old.files.items() if file_id not in new.files and it.language in LANGUAGES]
    if len(replaced) > _MOST_FILES:
        return []
    changes = [each for file in replaced for each in _changes_in(file, old, new) if _may_break(each, new)]
    links = Links(old, limits.HINT_SECONDS)
    found = (_casualty(links, each) for each in changes[:_MOST_DEFINITIONS])
    return [each for each in found if each and each.uses]


def broken_uses(index: Index, casualties: Sequence[Casualty]) -> list[Fact]:
    """What is certain comes first."""
    present = _Present(index)
    verdicts: dict[_Trouble, dict[Spot, bool]] = {}
    for casualty in casualties:
        found = (
            present.misfitting(casualty, casualty.parameters) if casualty.parameters else present.still_naming(casualty)
        )
        verdicts.setdefault(_trouble(index, casualty), {}).update(found)
    certain, possible = [], []
    for trouble, is_certain in verdicts.items():
        spots = sorted(is_certain, key=lambda it: (ROLE_ORDER[index.paths[it.path].role], it))
        certain.append(Fact(trouble.certain, [it for it in spots if is_certain[it]]))
        possible.append(Fact(trouble.possible, [it for it in spots if not is_certain[it]]))
    return [fact for fact in (*certain, *possible) if fact.spots]


def _trouble(index: Index, casualty: Casualty) -> _Trouble:
    name = casualty.symbol.qualified_name
    if casualty.parameters:
        return _Trouble(f"Calls that no longer fit {name}", f"Calls that may no longer fit {name}")
    if casualty.path not in index.paths:
        return _Trouble(f"{casualty.path} is gone, but its names are still used", f"{casualty.path} may still be used")
    fate = f"{name} is no longer declared" if casualty.is_still_assigned else f"{name} is gone"
    return _Trouble(f"{fate}, but still used", f"{fate}, and may still be used")


def _changes_in(file: FileRow, old: Index, new: Index) -> list[SymbolChange]:
    if now := new.paths.get(file.path):
        # A slip of syntax hides definitions that are still there.
        if now.problem or (now.id in new.error_lines and file.id not in old.error_lines):
            return []
    elif os.path.lexists(new.root / file.path):
        return []  # It is only left out now.
    outline = symbol_diff.indexed_outline(new, file.path) if now else NO_OUTLINE
    return symbol_diff.outermost(symbol_diff.compare(symbol_diff.indexed_outline(old, file.path), outline))


def _may_break(change: SymbolChange, new: Index) -> bool:
    if change.old is None or change.old.symbol.kind in LABEL_KINDS:
        return False
    if change.change == "signature":
        return change.old.symbol.kind in CALLABLE_KINDS or _is_still_assigned(change, new)
    # An override leaves its base's member behind, which may be a library's and out of sight.
    is_override = rf"@Override|\boverride\b.*\(|\b(?:super|base|parent)\b.*\b{re.escape(change.old.symbol.name)}\b"
    return change.change == "removed" and not (change.old.parent and re.search(is_override, change.old.own_text))


def _is_still_assigned(change: SymbolChange, new: Index) -> bool:
    """A default that has moved into the constructor is as good as before."""
    if not (change.old and change.row and change.row.kind == "field"):
        return False
    line, methods = change.row.line, (it for it in new.symbols_in(change.row.file_id) if it.kind in CALLABLE_KINDS)
    is_in_method = any(it.start_line <= line <= it.end_line and not is_constructor(it) for it in methods)
    return is_in_method and f".{change.row.name}" not in change.old.own_text


def _casualty(links: Links, change: SymbolChange) -> Casualty | None:
    assert change.old
    index, symbol = links.index, change.old.symbol
    is_gone = change.new is None or symbol.kind == "field"
    assert isinstance(symbol, SymbolRow)
    parameters = None if is_gone else _parameters(links, symbol)
    if not is_gone and parameters is None:
        return None
    references = links.uses_of(symbol)
    uses = references.found if is_gone else [it for it in references.found if it.kind == "call"]
    # A use that is possible by its name alone is worth telling only if nothing else could have that name.
    if not (COMPOUND_NAME.search(symbol.name) and len(index.symbols_named(symbol.name)) == 1):
        uses = [it for it in uses if it.certainty == "resolved"]
    lines_of = functools.lru_cache(1)(lambda file_id: index.utf8(file_id).split(b"\n"))

    def remembered(use: Reference) -> FormerUse:
        owner = index.symbol(use.owner_id).qualified_name if use.owner_id else None
        path, text = index.files[use.file_id].path, lines_of(use.file_id)[use.line - 1]
        return FormerUse(path, owner, text, use.column, use.length, use.certainty == "resolved", use.is_alias)

    words = {word for each in parameters.positional for word in each.words} if parameters else set()
    names = {word for word in words if links.locals_named(symbol.file_id, word)}
    return Casualty(
        path=change.old.path,
        symbol=symbol,
        parameters=parameters,
        parameter_names=names,
        is_still_assigned=is_gone and change.new is not None,
        has_library_base=links.traits(symbol).has_library_base,
        uses=list(dict.fromkeys(map(remembered, uses))),
    )


def _parameters(links: Links, symbol: SymbolRow) -> Parameters | None:
    line, column, length = links.span_of(symbol)
    text = _text_from(links.index.utf8(symbol.file_id).split(b"\n"), line, column + length)
    rules = LANGUAGES[links.index.files[symbol.file_id].language].rules
    return signatures.parameters_after(text, colon_gives_default=rules.colon_gives_default)


def _text_from(lines: list[bytes], line: int, column: int) -> str:
    return b"\n".join(lines[line - 1 : line + 100])[column:].decode(errors="replace")


def _only_seems_a_librarys(meaning: Meaning, casualty: Casualty) -> bool:
    """A library is credited with whatever its subclass lacks, and with any module that the project lacks."""
    is_old_module = PurePosixPath(casualty.path).stem in re.findall(r"[\w-]+", meaning.name)
    return meaning.kind == "library" and (casualty.has_library_base or is_old_module)


class _Present:
    def __init__(self, index: Index) -> None:
        self._index, self._links = index, Links(index, limits.HINT_SECONDS)
        self._lines = functools.lru_cache(1)(lambda file_id: index.utf8(file_id).split(b"\n"))
        self._lines_by_text = functools.lru_cache(1)(self._numbered)
        self._meanings = functools.lru_cache(4)(self._links.meanings)

    def still_naming(self, casualty: Casualty) -> Iterator[tuple[Spot, bool]]:
        """The uses that nothing has taken over, such as a base's member or the same definition in another file."""
        if casualty.is_still_assigned:
            yield from ((Spot(file.path, line), use.is_certain) for use, file, line in self._surviving(casualty))
            return
        has_namesakes = bool(self._index.symbols_named(casualty.symbol.name))
        for use, file, line in self._surviving(casualty):
            if has_namesakes and not use.is_certain:
                continue
            if (has_namesakes or use.is_alias) and self._is_resolved(file, line, use.column):
                continue
            name = use.text[use.column : use.column + use.length].decode(errors="replace")
            proven = [it for it in self._meanings(name, file.id) if (it.line, it.column) == (line, use.column)]
            if all(_only_seems_a_librarys(it.meaning, casualty) for it in proven):
                yield Spot(file.path, line), use.is_certain

    def misfitting(self, casualty: Casualty, old: Parameters) -> Iterator[tuple[Spot, bool]]:
        was, home = casualty.symbol, self._index.paths.get(casualty.path)
        overloads = (
            [it for it in self._index.symbols_in(home.id) if it.qualified_name == was.qualified_name] if home else []
        )
        lists = [_parameters(self._links, each) for each in overloads]
        if not (home and lists) or None in lists:
            return
        is_typed = not LANGUAGES[home.language].rules.library.is_dynamic
        is_now_async = not _ASYNC.search(was.signature) and all(_ASYNC.search(it.signature) for it in overloads)
        for use, file, line in self._surviving(casualty):
            given = signatures.arguments_after(_text_from(self._lines(file.id), line, use.column + use.length))
            if given is None or not signatures.fits(given, old):
                continue
            fitting = [it for it in lists if it and signatures.fits(given, it)]
            is_retyped = all(signatures.lost_words(given, old, it) - casualty.parameter_names for it in fitting)
            is_unawaited = is_now_async and not _HANDLES_A_PROMISE.search(use.text.decode(errors="replace"))
            if all(signatures.is_displaced(given, old, it) for it in fitting):
                yield Spot(file.path, line), use.is_certain
            elif (is_typed and is_retyped) or is_unawaited:
                yield Spot(file.path, line), False

    def _surviving(self, casualty: Casualty) -> Iterator[tuple[FormerUse, FileRow, int]]:
        """A line that has been edited since is taken to have been mended."""
        for use in casualty.uses:
            if self._links.deadline.is_past:
                return
            if file := self._index.paths.get(use.path):
                lines = self._lines_by_text(file.id).get(use.text, [])
                yield from ((use, file, it) for it in lines if self._is_in(use.owner, file, it, len(lines)))

    def _is_in(self, owner: str | None, file: FileRow, line: int, alike: int) -> bool:
        if alike == 1:
            return True
        symbol = self._index.symbol_at(file.id, line)
        return (symbol and symbol.qualified_name) == owner

    def _is_resolved(self, file: FileRow, line: int, column: int) -> bool:
        links = self._links.uses_in_file(file.id, {line})
        return any(it.column == column and it.certainty == "resolved" for it in links)

    def _numbered(self, file_id: int) -> dict[bytes, list[int]]:
        by_text: dict[bytes, list[int]] = {}
        for number, text in enumerate(self._lines(file_id), 1):
            by_text.setdefault(text, []).append(number)
        return by_text
