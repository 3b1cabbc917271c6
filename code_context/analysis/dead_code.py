"""Definitions in production code that nothing was found to use. Every doubt spares a definition."""

import functools
import math
import posixpath
import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

from code_context import cancellation, limits
from code_context.analysis import mentions, routes
from code_context.analysis.built_names import BuiltNames
from code_context.analysis.consumers import ConsumerSearch
from code_context.analysis.framework_calls import FrameworkCalls
from code_context.analysis.inherited import ancestors
from code_context.analysis.links import Links
from code_context.analysis.mentions import Holder, Mention
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.indexing.neighbours import neighbours_of
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import conventions_of
from code_context.store.index import FileRow, Index, SymbolRow

_KINDS = (CALLABLE_KINDS | TYPE_KINDS | {"constant", "property"}) - {"constructor", "module"}
# A name that this many files use, or that has this many definitions, is most likely alive, and dear to check.
_MOST_FILES = 12
_MOST_NAMESAKES = 100
_MOST_WRITTEN = 1000
# Others, such as operators, are used without being spelt.
_ASSIGNED_MEMBER = re.compile(r"([\w$]+)(?:\.[\w$]+)+\s*=")
_WORD = re.compile(r"#?[\w$]+[?!]?")
_ARGUMENT_END = re.compile(rb"(?:::class|\.class)?\s{0,80}[,)\]}]")
_STRING_END = re.compile(rb"""["'\n]""")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|_")

# Of a definition without a use. "exported": only other repositories could use it. "spared": there is some other doubt.
_Verdict = Literal["unused", "exported", "spared"]


@dataclass(slots=True)
class _Progress:
    """How far one file has been checked."""

    verdicts: dict[SymbolRow, _Verdict] = field(default_factory=dict)
    checked: int = 0  # So many of its first symbols.
    is_done: bool = False


@dataclass(slots=True)
class _Known:
    """For one state of the index."""

    files: defaultdict[int, _Progress] = field(default_factory=lambda: defaultdict(_Progress))
    lock: threading.Lock = field(default_factory=threading.Lock)


class DeadCode(NamedTuple):
    unused: list[SymbolRow]  # The outermost ones: the members of an unused class go with it.
    exported: int  # More would be unused, but for being exported.
    spared: int  # More have no use that was found, but may be reached in some other way.
    unchecked_files: int
    shared: dict[SymbolRow, str]  # More have no use here, but one in the sibling project of this id.


def find(snapshot: Snapshot, files: list[FileRow], *, with_exports: bool) -> DeadCode:
    """Stops at the limit on time, even inside a file. What is done is kept, so asking again goes further."""
    deadline, known = time.thread_time() + limits.ANALYSIS_SECONDS, snapshot.index.cached(_nothing_known)
    with cancellation.holding(known.lock):
        check = _Check(snapshot)
        for file in files:
            if not known.files[file.id].is_done and not check.go_on(file, known.files[file.id], deadline):
                break
        verdicts = {symbol: it for file in files for symbol, it in known.files[file.id].verdicts.items()}
        unchecked = sum(not known.files[file.id].is_done for file in files)
    shared = _used_by_siblings(snapshot, [symbol for symbol, it in verdicts.items() if it != "spared"])
    verdicts = {symbol: it for symbol, it in verdicts.items() if symbol not in shared}
    without_use = _outermost(snapshot.index, [symbol for symbol, it in verdicts.items() if it != "spared"])
    spared = len(verdicts) - sum(it != "spared" for it in verdicts.values())
    if with_exports:
        return DeadCode(without_use, 0, spared, unchecked, shared)
    unused = _outermost(snapshot.index, [symbol for symbol, it in verdicts.items() if it == "unused"])
    return DeadCode(unused, sum(verdicts[it] == "exported" for it in without_use), spared, unchecked, shared)


def _used_by_siblings(snapshot: Snapshot, symbols: list[SymbolRow]) -> dict[SymbolRow, str]:
    """It is not kept, since it changes with other projects. As at home, a name in a string or a setting counts."""
    if not (neighbours := neighbours_of(snapshot)):
        return {}
    neighbours.most_projects = math.inf
    search = ConsumerSearch(
        snapshot, Links(snapshot.index, limits.ANALYSIS_SECONDS), neighbours, limits.ANALYSIS_SECONDS
    )
    found = {}
    for uses in search.uses_of(symbols):
        for position, (symbol, it) in enumerate(zip(symbols, uses.searches, strict=True)):
            is_used = it.found or it.inherited or it.overriding or it.misfits or it.unexamined
            if is_used or position in uses.overrides or _is_named_in_text(uses.snapshot.index, symbol):
                found[symbol] = uses.snapshot.project.id
    # A class whose member is used is needed too, though nothing may name it.
    asked = set(symbols)
    for symbol, project_id in list(found.items()):
        while symbol.parent_id:
            symbol = snapshot.index.symbol(symbol.parent_id)
            if symbol in asked:
                found.setdefault(symbol, project_id)
    return found


def _is_named_in_text(index: Index, symbol: SymbolRow) -> bool:
    written = islice(mentions.written(index, symbol.name, _may_name_code), _MOST_WRITTEN)
    return any(mentions.is_unproven(index, it) for it in written)


def _nothing_known(_index: Index, _other: object) -> _Known:
    return _Known()


def _outermost(index: Index, symbols: list[SymbolRow]) -> list[SymbolRow]:
    ids = {each.id for each in symbols}

    @functools.cache
    def is_within(holder: int | None) -> bool:
        return holder is not None and (holder in ids or is_within(index.symbol(holder).parent_id))

    return [each for each in symbols if not is_within(each.parent_id)]


class _File:
    """One file's symbols, arranged so that no question about one has to go through them all."""

    def __init__(self, index: Index, row: FileRow) -> None:
        self.conventions = conventions_of(row.language)
        is_declarations = row.path.endswith(self.conventions.files.declaration_suffixes)
        self.symbols = [] if is_declarations else index.symbols_in(row.id)
        self.by_id: dict[int | None, SymbolRow] = {each.id: each for each in self.symbols}
        self.namesakes = Counter(each.qualified_name for each in self.symbols)
        self.aliases_ending = Counter(each.end_line for each in self.symbols if each.kind == "type")
        self.members: defaultdict[int | None, list[SymbolRow]] = defaultdict(list)
        for each in self.symbols:
            self.members[each.parent_id].append(each)

    def is_within(self, symbol_id: int | None, outer: SymbolRow) -> bool:
        while symbol_id != outer.id and symbol_id in self.by_id:
            symbol_id = self.by_id[symbol_id].parent_id
        return symbol_id == outer.id


class _Check:
    def __init__(self, snapshot: Snapshot) -> None:
        self.index, self.links = snapshot.index, Links(snapshot.index, limits.ANALYSIS_SECONDS)
        self.handlers = {route.handler for route in routes.routes(snapshot)}
        self.built_names = self.index.cached(BuiltNames)
        self.frameworks = FrameworkCalls(self.links)
        self._has_progressed = False
        self._definitions = functools.lru_cache(1024)(self.index.symbols_named)
        self._meanings = functools.lru_cache(1)(self.links.meanings)
        self._is_handed_over = functools.cache(self._find_handing_over)
        self._is_named_as_module = functools.cache(self._find_module_name)
        self._has_mixing_heirs = functools.cache(self._find_mixing_heirs)

    def go_on(self, row: FileRow, progress: _Progress, deadline: float) -> bool:
        """Whether the file is done."""
        file = _File(self.index, row)
        popularity = self.links.files_using({each.name for each in file.symbols})
        for symbol in file.symbols[progress.checked :]:
            cancellation.check()
            if time.thread_time() >= deadline:
                return False
            verdict = self._verdict(file, symbol, popularity.get(symbol.name, 0))
            if self.links.deadline.is_past:
                # It was cut short. It gets a whole turn next time, unless it has just had one.
                if self._has_progressed:
                    return False
                verdict = "spared"
            self._has_progressed = True
            if verdict:
                progress.verdicts[symbol] = verdict
            progress.checked += 1
        progress.is_done = True
        return True

    def _verdict(self, file: _File, symbol: SymbolRow, files_using: int) -> _Verdict | None:
        if files_using > _MOST_FILES or not self._is_candidate(file, symbol):
            return None
        if len(self._definitions(symbol.name)) > _MOST_NAMESAKES:
            return "spared"
        if files_using and self._is_used(file, symbol):
            return None
        if self._is_called_unseen(file, symbol) or self._is_mentioned(file, symbol):
            return "spared"
        return "exported" if self._is_exported(file, symbol) else "unused"

    def _is_candidate(self, file: _File, symbol: SymbolRow) -> bool:
        code, name, holder = file.conventions.code, symbol.name, file.by_id.get(symbol.parent_id)
        if symbol.kind not in _KINDS or symbol in self.handlers or name in file.conventions.builds.main_functions:
            return False
        if not _WORD.fullmatch(name) or code.called_by_name.fullmatch(name):
            return False
        if holder and symbol.kind == "constant":
            return False  # A member of an enumeration is used by its value.
        if symbol.kind not in ("method", "property"):
            return True
        # A method of an object literal, or of a block that implements an interface, is handed over with it.
        if holder and holder.kind == "impl":
            return not code.implementing_signature.search(holder.signature)
        return holder.kind in TYPE_KINDS if holder else "." in symbol.qualified_name

    def _is_used(self, file: _File, symbol: SymbolRow) -> bool:
        references = self.links.uses_of(symbol, most_files=2 * _MOST_FILES)
        return bool(references.unexamined or references.inherited or references.overriding) or any(
            use.kind != "declaration" and not file.is_within(use.owner_id, symbol)
            for use in (*references.found, *references.misfits)
        )

    def _is_called_unseen(self, file: _File, symbol: SymbolRow) -> bool:
        """Whether a library, a framework or the running program may reach it without its name."""
        # Of several definitions under one name, a condition or an overload picks one.
        if self.built_names.may_build(symbol.name, symbol.file_id) or file.namesakes[symbol.qualified_name] > 1:
            return True
        traits, plain = self.links.traits(symbol), file.conventions.code.plain_decorators
        if any(name.rpartition(".")[2] not in plain for name in traits.decorators):
            return True
        holder = file.by_id.get(symbol.parent_id)
        # What is put on a library's object, as by `Backbone.ajax = ...`, is there for that library to call.
        patched = _ASSIGNED_MEMBER.match(symbol.signature)
        if self.frameworks.calls(symbol, holder) or (patched and not holder and not self._definitions(patched[1])):
            return True
        # A model is handed to many a library, and yet none of them guesses the names of its methods.
        if holder and symbol.kind in ("method", "property") and self.frameworks.ignores(symbol, holder):
            return self._is_virtual(symbol, holder)
        if traits.has_library_base and not traits.is_private:
            return True
        is_public = not traits.is_private and not symbol.name.startswith(file.conventions.code.private_prefixes)
        if is_public and (self._is_handed_over(holder) if holder else self._is_named_as_module(symbol.file_id)):
            return True
        if symbol.kind in TYPE_KINDS:
            # Plug-ins are found by what they extend.
            is_plug_in = not traits.is_private and bool(self.links.bases(symbol))
            return is_plug_in or self._is_reached_by_other_names(file, symbol)
        return self._is_virtual(symbol, holder)

    def _is_virtual(self, symbol: SymbolRow, holder: SymbolRow | None) -> bool:
        if len(self._definitions(symbol.name)) == 1:
            return False
        if self.links.overridden(symbol):
            return True
        overrides = self.links.overrides(symbol)
        if holder and holder.kind == "interface":
            return not all(self._only_implements(each, holder) for each in overrides)
        return bool(overrides or (holder and self._has_mixing_heirs(holder)))

    def _only_implements(self, method: SymbolRow, interface: SymbolRow) -> bool:
        """Whether nothing but the interface's own method, which is unused, calls for this one."""
        traits = self.links.traits(method)
        if not method.parent_id or traits.has_library_base or any(it.lower() != "override" for it in traits.decorators):
            return False
        return len(self.links.overridden(method)) == 1 and interface in ancestors(
            self.links, self.index.symbol(method.parent_id)
        )

    def _is_reached_by_other_names(self, file: _File, symbol: SymbolRow) -> bool:
        # A type that is declared inside an alias is used under the alias.
        if file.aliases_ending[symbol.end_line] > (1 if symbol.kind == "type" else 0):
            return True
        mains, extension = file.conventions.builds.main_functions, file.conventions.code.extension_signature
        if symbol.kind in TYPE_KINDS and extension.search(symbol.signature):
            return True
        members = (each for each in file.members[symbol.id] if each.kind in CALLABLE_KINDS)
        return any(it.name in mains or it in self.handlers or extension.search(it.signature) for it in members)

    def _find_handing_over(self, holder: SymbolRow) -> bool:
        """Whether a type or an heir of it is passed on, or named in a string, for other code to call any member."""
        if holder.kind not in TYPE_KINDS:
            return False
        for each in (holder, *self.links.subtypes(holder)[:_MOST_FILES]):
            uses = self.links.uses_of(each, keeps=_is_production_or_setting, most_files=_MOST_FILES).found
            values = {(use.file_id, use.line, use.column) for use in uses if use.kind == "value"}
            for found, offset, place in self._written(each.name):
                before, after = found.data[max(0, offset - 1) : offset], offset + len(each.name.encode())
                if place in values and _ARGUMENT_END.match(found.data, after):
                    return True
                if before in (b".", b"\\") and found.kind_at(offset) in ("string", "config"):
                    return True
        return False

    def _find_module_name(self, file_id: int) -> bool:
        """Whether a whole string is the file's dotted name, as `"site.settings"` is. Its reader may take any name."""
        *folders, stem = posixpath.splitext(self.index.files[file_id].path)[0].split("/")
        name = f"{folders[-1]}.{stem}" if folders else ""
        return any(
            found.kind_at(offset) in ("string", "config") and _STRING_END.match(found.data, offset + len(name.encode()))
            for found, offset, _ in self._written(name)
        )

    def _written(self, name: str) -> Iterator[tuple[Holder, int, tuple[int, int, int]]]:
        """Outside tests: the file, the offset, and the file id, line and column."""
        places = (
            (found, offset, (found.file.id, line, offset - start))
            for found in mentions.holders(self.index, name, _is_production_or_setting)
            for line, start, offsets in found.lines()
            for offset in offsets
        )
        return islice(places, _MOST_WRITTEN)

    def _find_mixing_heirs(self, holder: SymbolRow) -> bool:
        """A mixin overrides what its heirs get from their other bases."""
        return any(len(self.links.bases(each)) > 1 for each in self.links.subtypes(holder))

    def _is_exported(self, file: _File, symbol: SymbolRow) -> bool:
        traits, code, holder = self.links.traits(symbol), file.conventions.code, file.by_id.get(symbol.parent_id)
        if traits.is_exported or traits.is_private:
            return traits.is_exported
        if code.exports_unmarked == "functions":
            return symbol.kind in CALLABLE_KINDS
        is_open = code.exports_unmarked == "members" and not symbol.name.startswith(code.private_prefixes)
        return bool(is_open and holder and holder.kind in TYPE_KINDS and self.links.traits(holder).is_exported)

    def _is_mentioned(self, file: _File, symbol: SymbolRow) -> bool:
        """In a string, a template, a document, or code that is not proven to mean another. A comment does not count."""
        own = (symbol.file_id, *self.links.span_of(symbol)[:2])  # A scope's name, for one, is written as a symbol.
        for spelling in (symbol.name, *_other_spellings(file, symbol.name)):
            for count, each in enumerate(mentions.written(self.index, spelling, _may_name_code)):
                if count > _MOST_WRITTEN:
                    return True
                if each.kind == "comment" or _is_inside(symbol, each.file_id, each.line):
                    continue
                if (each.file_id, each.line, each.column) == own:
                    continue
                if mentions.is_unproven(self.index, each):
                    return True
                if spelling == symbol.name and (each.kind != "code" or not self._means_another(each, spelling)):
                    return True
        return False

    def _means_another(self, mention: Mention, name: str) -> bool:
        if any((it.file_id, it.line) == (mention.file_id, mention.line) for it in self._definitions(name)):
            return True
        # A use of the symbol itself would have been found, so any proven meaning is another.
        return any(
            (it.line, it.column) == (mention.line, mention.column) for it in self._meanings(name, mention.file_id)
        )


def _other_spellings(file: _File, name: str) -> list[str]:
    """What a template or a setting may call it: `dueAt` for `getDueAt`, `user-card` for `UserCard`."""
    accessor = file.conventions.code.accessor.fullmatch(name)
    stem = accessor[accessor.lastindex or 0] if accessor else name.rstrip("?!")
    first, *others = [word.lower() for word in _WORD_START.split(stem) if word] or [stem]
    if not (accessor or others):
        return []
    camel = first + "".join(word.title() for word in others)
    found = (
        ["-".join([first, *others]), "_".join([first, *others]), camel] if accessor else ["-".join([first, *others])]
    )
    return [each for each in dict.fromkeys(found) if each != name]


def _is_inside(symbol: SymbolRow, file_id: int, line: int) -> bool:
    """Its first and last line may hold other code too."""
    return file_id == symbol.file_id and symbol.start_line < line < symbol.end_line


def _is_production_or_setting(file: FileRow) -> bool:
    return file.role in ("source", "config")


def _may_name_code(file: FileRow) -> bool:
    return file.role != "translation"
