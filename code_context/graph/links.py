"""What uses what. This is the only door to the resolver.

Links are worked out from each file's facts when they are asked for, so they cannot be stale. Symbols and files are
named by their ids in the index. Every list is in order of path, line and column.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from code_context.store.index import Index, SymbolRow
from code_context.syntax.facts import UseKind

Certainty = Literal["resolved", "possible"]


class Reference(NamedTuple):
    """One use of a symbol."""

    file_id: int
    line: int
    column: int  # In bytes, from 0.
    kind: UseKind
    certainty: Certainty
    owner_id: int | None  # The innermost symbol around it.


class References(NamedTuple):
    found: list[Reference]
    elsewhere: int  # Uses of the same name that are bound to another definition, or to a library.
    unexamined: int  # Files that hold the name, but were left out to stay within the limit on work.


class Link(NamedTuple):
    """One use, seen from where it is written."""

    line: int
    column: int
    name: str
    kind: UseKind
    certainty: Certainty
    owner_id: int | None
    target_ids: tuple[int, ...]  # Never empty. If `possible`, the namesakes that fit, the likeliest first.
    candidates: int  # How many fit. `target_ids` holds only the first few of a long list.


class ImportLink(NamedTuple):
    line: int
    text: str  # The module, as written.
    file_ids: tuple[int, ...]  # Empty for a library.


class Traits(NamedTuple):
    is_exported: bool  # Code outside the project may use it: `export`, `pub`, `public`, `__all__`, a capital in Go.
    is_private: bool
    decorators: tuple[str, ...]  # Dotted names as written, without `@` or arguments. Annotations and attributes too.
    has_library_base: bool  # It, or the type that holds it, extends something outside the project.


class Links:
    """Cheap to make; what is worth keeping is cached with the index. Valid for as long as `index` is."""

    def __init__(self, index: Index) -> None:
        self.index = index

    def uses_of(self, symbol: SymbolRow) -> References:
        """Uses of this very definition. One that is bound to an overriding or overridden method counts as elsewhere."""
        raise NotImplementedError

    def uses_in(self, symbol: SymbolRow) -> list[Link]:
        """The project's symbols that a definition uses, its nested definitions included."""
        raise NotImplementedError

    def uses_in_file(self, file_id: int) -> list[Link]:
        raise NotImplementedError

    def counterparts(self, symbol: SymbolRow) -> list[SymbolRow]:
        """Other declarations of the same thing: a C prototype, an overload's signature, a setter, a partial class."""
        raise NotImplementedError

    def overrides(self, symbol: SymbolRow) -> list[SymbolRow]:
        """The members of subtypes, at any depth, that override or implement this one."""
        raise NotImplementedError

    def overridden(self, symbol: SymbolRow) -> list[SymbolRow]:
        """The members of bases and interfaces that this one overrides or implements, the nearest first."""
        raise NotImplementedError

    def bases(self, symbol: SymbolRow) -> list[SymbolRow]:
        """A type's direct bases, interfaces and traits in the project, as written."""
        raise NotImplementedError

    def subtypes(self, symbol: SymbolRow) -> list[SymbolRow]:
        """The types that name this one as a direct base."""
        raise NotImplementedError

    def traits(self, symbol: SymbolRow) -> Traits:
        raise NotImplementedError

    def imports(self, file_id: int) -> list[ImportLink]:
        raise NotImplementedError

    def import_graph(self) -> Mapping[int, frozenset[int]]:
        """For each file that imports any, the project's files that it imports. Cached."""
        raise NotImplementedError

    def importers(self, file_id: int) -> list[int]:
        raise NotImplementedError

    def files_using(self, names: Iterable[str]) -> dict[str, int]:
        """How many files use each name, whatever it is bound to there. Unused names are left out. Binds nothing."""
        raise NotImplementedError

    def symbol_graph(self, seconds: float) -> tuple[Mapping[int, Mapping[int, int]], int]:
        """For each symbol, how often it has a resolved use of each other one; and how many files are missing.

        Production files come first, and the work stops after `seconds` of CPU time. What is done is kept, so a
        later call goes further.
        """
        raise NotImplementedError
