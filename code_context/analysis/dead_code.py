"""Definitions in production code that nothing was found to use. Every doubt spares a definition."""

import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from code_context import limits
from code_context.analysis import routes, statements
from code_context.analysis.calls import Walk
from code_context.analysis.folders import is_production
from code_context.analysis.loose_names import TextFinder
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.languages.catalogue import LANGUAGES
from code_context.store.index import FileRow, Index, SymbolRow

_KINDS = (CALLABLE_KINDS | TYPE_KINDS | {"constant", "property"}) - {"constructor", "module"}
# A name that this many files use is most likely alive, and dear to check.
_MOST_FILES = 12
_DECLARATION_FILES = (".d.ts", ".d.cts", ".d.mts", ".pyi")
_MARKS_EXPORTS = ("java", "go", "rust", "csharp")  # A member is hidden unless it says otherwise.
# These change how a definition behaves, but hand it to no framework.
_PLAIN_DECORATORS = frozenset(
    {"staticmethod", "classmethod", "property", "cached_property", "cache", "lru_cache", "dataclass", "contextmanager"}
    | {"inline", "derive", "must_use", "Deprecated", "SuppressWarnings"}
)
# What a language or its standard library calls by name.
_CALLED_BY_NAME = re.compile(
    r"__\w+|[Mm]ain|init|~.*|operator\b.*|\W.*|(?:Un)?[Mm]arshal\w+|String|Error|Unwrap|ServeHTTP|Read|Write|Close"
    r"|toString|toJSON|valueOf|equals|hashCode|finalize|(?:read|write)(?:Object|Resolve|Replace)|serialVersionUID"
    r"|to_[a-z]+|inspect|each|method_\w+|const_missing|prepended|respond_to_missing\?|inherited|included|extended|initialize_\w+|Dispose"
)
# `"visit_" + kind`, `"clean_%s"` and `f"{kind}_hook"` build names while the program runs.
_BUILT_PREFIX = re.compile(r"""["'`:](\w+_|[a-z]{2,}(?=["'`] ?[+.] |\$\{|#\{))(?:["'`]|%s|[$#]?\{)""")
_PASTED_PREFIX = re.compile(r"(\w{3,}+) ?## ?\w")  # In a C macro.
_BUILT_SUFFIX = re.compile(r"""(?:%s|\}|\+ ["'])(_\w+)["'`]""")


@dataclass(slots=True)
class _Verdicts:
    """What is known for one state of the index, by file."""

    unused: dict[int, list[SymbolRow]] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class DeadCode(NamedTuple):
    unused: list[SymbolRow]
    unchecked_files: int


def find(index: Index, finder: TextFinder, files: list[FileRow], *, with_exports: bool) -> DeadCode:
    """Stops at the limit on time. What is done is kept, so asking again goes further."""
    verdicts = index.cached(_with_exports if with_exports else _without_exports)
    with verdicts.lock:
        check, deadline = _Check(index, finder, with_exports), time.thread_time() + limits.ANALYSIS_SECONDS
        for file in files:
            if file.id not in verdicts.unused and time.thread_time() < deadline:
                verdicts.unused[file.id] = list(check.unused_in(file))
        unused = [symbol for file in files for symbol in verdicts.unused.get(file.id, ())]
        return DeadCode(unused, sum(file.id not in verdicts.unused for file in files))


def _with_exports(_index: Index, _other: object) -> _Verdicts:
    return _Verdicts()


def _without_exports(_index: Index, _other: object) -> _Verdicts:
    return _Verdicts()


_Affixes = dict[int, tuple[list[str], list[str]]]


def _affixes(index: Index, other: _Affixes | None) -> _Affixes:
    def read(text: str) -> tuple[list[str], list[str]]:
        return _BUILT_PREFIX.findall(text) + (
            _PASTED_PREFIX.findall(text) if "#define" in text else []
        ), _BUILT_SUFFIX.findall(text)

    known = other or {}
    return {it.id: known.get(it.id) or read(index.text(it.id)) for it in index.files.values() if is_production(it)}


class _Check:
    def __init__(self, index: Index, finder: TextFinder, with_exports: bool) -> None:
        self.index, self.finder, self.with_exports = index, finder, with_exports
        self.walk = Walk(index, 0)
        self.links = self.walk.links
        self.handlers = {route.handler for route in routes.routes(index)}
        affixes = index.cached(_affixes).values()
        self.prefixes = tuple({each for prefixes, _ in affixes for each in prefixes})
        self.suffixes = tuple({each for _, suffixes in affixes for each in suffixes})

    def unused_in(self, file: FileRow) -> Iterator[SymbolRow]:
        """The outermost ones: the members of an unused class go with it."""
        symbols = [] if file.problem or file.path.endswith(_DECLARATION_FILES) else self.index.symbols_in(file.id)
        by_id, popularity = {it.id: it for it in symbols}, self.links.files_using({it.name for it in symbols})
        gone: set[int | None] = set()
        for symbol in symbols:
            holder = by_id.get(symbol.parent_id or 0)
            if symbol.parent_id in gone:
                gone.add(symbol.id)
            elif (
                popularity.get(symbol.name, 0) <= _MOST_FILES
                and self._is_candidate(symbol, holder)
                and not (symbol.name in popularity and self._is_used(symbol))
                and not self._is_spared(symbol, symbols)
                and not self._is_named_in_text(symbol)
            ):
                gone.add(symbol.id)
                yield symbol

    def _is_candidate(self, symbol: SymbolRow, holder: SymbolRow | None) -> bool:
        if symbol.kind not in _KINDS or symbol in self.handlers or _CALLED_BY_NAME.fullmatch(symbol.name):
            return False
        if holder and symbol.kind == "constant":
            return False  # A member of an enumeration is used by its value.
        is_member = symbol.kind in ("method", "property")
        # A method of an object literal, or of a trait's `impl`, is handed over with it.
        if is_member and (not holder or holder.kind not in TYPE_KINDS) and "." not in symbol.qualified_name:
            return False
        if (
            is_member
            and holder
            and holder.kind not in TYPE_KINDS
            and (holder.kind != "impl" or " for " in holder.signature)
        ):
            return False
        name = symbol.name
        return not ((name.startswith(self.prefixes) and name not in self.prefixes) or name.endswith(self.suffixes))

    def _is_used(self, symbol: SymbolRow) -> bool:
        references = self.links.uses_of(symbol, most_files=2 * _MOST_FILES)
        return bool(references.unexamined or references.inherited or references.overriding) or any(
            use.kind != "declaration"
            and not (use.file_id == symbol.file_id and symbol.start_line <= use.line <= symbol.end_line)
            for use in (*references.found, *references.misfits)
        )

    def _is_spared(self, symbol: SymbolRow, neighbours: list[SymbolRow]) -> bool:
        """Whether code that is not in the index may use it."""
        traits = self.links.traits(symbol)
        holder = self.walk.holder(symbol)
        if not traits.is_private and traits.has_library_base:
            return True
        if not self.with_exports and (
            traits.is_exported or (not traits.is_private and self._is_reachable(symbol, holder))
        ):
            return True
        if any(name.rpartition(".")[2] not in _PLAIN_DECORATORS for name in traits.decorators):
            return True
        # Of several definitions under one name, a condition or an overload picks one.
        if sum(it.qualified_name == symbol.qualified_name for it in neighbours) > 1:
            return True
        if symbol.kind in TYPE_KINDS:
            if any(it.kind == "type" and it != symbol and it.end_line == symbol.end_line for it in neighbours):
                return True  # The tag of a `typedef struct` is used under the other name.
            if not traits.is_private and self.links.bases(symbol):
                return True  # Plug-ins are found by what they extend.
            # A class may be reached through its members alone: `main`, a handler, an extension method.
            members = [it for it in neighbours if it.parent_id == symbol.id and it.kind in CALLABLE_KINDS]
            return any(it.name in ("main", "Main") or it in self.handlers or "(this " in it.signature for it in members)
        if self.links.overridden(symbol) or self.links.overrides(symbol):
            return True
        # A mixin overrides what its heirs get from their other bases.
        has_namesakes = len(self.index.symbols_named(symbol.name)) > 1
        return bool(
            holder and has_namesakes and any(len(self.links.bases(it)) > 1 for it in self.links.subtypes(holder))
        )

    def _is_reachable(self, symbol: SymbolRow, holder: SymbolRow | None) -> bool:
        """Exported without a mark of its own: by C's linkage, or with its class."""
        language = self.walk.file_of(symbol).language
        if language in ("c", "cpp"):
            return symbol.kind in CALLABLE_KINDS
        is_open = language not in _MARKS_EXPORTS and not symbol.name.startswith(("_", "#"))
        return bool(is_open and holder and holder.kind in TYPE_KINDS and self.links.traits(holder).is_exported)

    def _is_named_in_text(self, symbol: SymbolRow) -> bool:
        """In a string, a template, a document, or code that the resolver could not read. A comment does not count."""
        word = re.compile(rf"(?<![\w$]){re.escape(symbol.name)}(?![\w$])")
        for file_id, line in self.finder.holding(symbol.name, lambda file: file.role != "translation"):
            if file_id == symbol.file_id and symbol.start_line <= line <= symbol.end_line:
                continue
            file, text = self.index.files[file_id], self.walk.lines(file_id)[line - 1]
            if not word.search(text):
                continue
            if file.language not in LANGUAGES or file.problem:
                return True
            if text.lstrip().startswith(statements.COMMENT_STARTS):
                continue
            if not word.search(statements.code_of(text)) or not self._is_accounted_for(file_id, line, symbol.name):
                return True
        return False

    def _is_accounted_for(self, file_id: int, line: int, name: str) -> bool:
        """Whether the name there defines, or certainly means, another symbol."""
        if any(it.file_id == file_id and it.line == line for it in self.index.symbols_named(name)):
            return True
        return any(
            (it.line, it.name, it.certainty) == (line, name, "resolved")
            for it in self.links.uses_in_file(file_id, (line,))
        )
