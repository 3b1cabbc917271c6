"""What binding gives to the rest of the program."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from code_context.facts.declarations import FILE
from code_context.facts.uses import ImportTiming, Use, UseKind
from code_context.records import item_id

Certainty = Literal["resolved", "possible"]


class Reference(NamedTuple):
    """One use of a symbol."""

    file_id: int
    line: int
    column: int  # In bytes, from 0.
    kind: UseKind
    certainty: Certainty
    owner_id: int | None  # The innermost symbol around it.
    length: int = 0  # Of the name as it is spelt there, in bytes.
    is_alias: bool = False  # Whether that is another word than the symbol's name.


class Meaning(NamedTuple):
    """What a use is proven to mean."""

    kind: Literal["definition", "local", "module", "library"]
    name: str = ""  # Of a module, or of something in a library, in full.
    symbol_id: int = 0  # Of a definition.


class RuledOut(NamedTuple):
    """A use of the same name that is proven to mean something else."""

    file_id: int
    line: int
    column: int
    meaning: Meaning


class References(NamedTuple):
    found: list[Reference]
    elsewhere: list[RuledOut]
    unexamined: int  # Files that hold the name, but were left out to stay within the limit on work.
    examined: int
    inherited: list[Reference]  # Bound to a member that it overrides, on a receiver that may be of its type.
    overriding: list[Reference]  # Bound to a member that overrides it.
    misfits: list[Reference]  # Calls on unknown receivers, with a number of arguments that it does not take.
    names: Sequence[str] = ()  # All that were looked for: its own, and the aliases that were found on the way.

    @classmethod
    def none(cls) -> "References":
        return cls([], [], 0, 0, [], [], [])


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
    timing: ImportTiming


def owner_id(file_id: int, use: Use) -> int | None:
    return None if use.owner == FILE else item_id(file_id, use.owner)
