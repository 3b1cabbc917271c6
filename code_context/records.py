"""Plain records that the layers hand to each other. Lines count from 1, ends included."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal, get_args

from msgspec import Struct

# What a file is for. Ranking, the order of references and the order of embedding all put "source" first.
Role = Literal["source", "config", "docs", "example", "test", "generated", "vendored", "translation"]
# From what an agent most often wants to what it least does.
ROLE_ORDER: dict[Role, int] = {
    "source": 0,
    "config": 1,
    "example": 2,
    "docs": 3,
    "test": 4,
    "generated": 5,
    "vendored": 6,
    "translation": 7,
}

VectorLevel = Literal["none", "files", "symbols", "bodies"]
VECTOR_LEVELS: tuple[VectorLevel, ...] = get_args(VectorLevel)


# A project has very many of these two, and a frozen dataclass takes ten times as long to make.
class Symbol(Struct, frozen=True):
    name: str
    qualified_name: str  # Within its file, joined by dots: "Model.save".
    kind: str
    line: int  # The line of the name.
    start_line: int  # Doc comment, decorators and annotations included.
    end_line: int
    signature: str  # On one line.
    doc: str  # The first paragraph, without comment markers.
    parent: int | None  # The enclosing symbol's position in the file's symbols.


class Chunk(Struct, frozen=True):
    """A run of whole lines. A file's chunks never overlap, and hold every non-blank line."""

    start_line: int
    end_line: int
    symbol: int | None  # Position of the innermost symbol that holds these lines.
    title: str = ""  # A heading or section name, for text without symbols.


@dataclass(frozen=True, slots=True)
class ParsedFile:
    """All that one file says by itself. Symbols and chunks are in source order."""

    language: str
    chunks: list[Chunk]
    symbols: list[Symbol] = field(default_factory=list)
    doc: str = ""  # The file's own first doc lines, without a licence header.
    facts: bytes = b""  # Imports, bases and declared types, packed for the resolver.
    uses: dict[str, bytes] = field(default_factory=dict)  # For each name, its uses here, packed for the resolver.
    problem: str | None = None  # Why the syntax could not be read. The text is still chunked.
    zones: bytes = b""  # Where it is not code, packed by `parsing.zones`.
    error_lines: str | None = None  # Where the grammar met syntax errors, and went on.
    lacks_uses: bool = False  # It has facts and uses, but they were not asked for.


# How much of a file to read: its symbols; also what a search needs; also its facts and uses.
Depth = Literal["symbols", "search", "uses"]


# A symbol's or chunk's id is its file's id, shifted, plus its position in the file.
POSITION_BITS = 20
# Its key, which unlike the id survives edits elsewhere in the file, is below this: eight base-36 digits.
KEY_SPACE = 36**8


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def item_id(file_id: int, position: int) -> int:
    return file_id << POSITION_BITS | position


def id_range(file_id: int) -> tuple[int, int]:
    """The first and last id that a file's symbols or chunks can have."""
    return item_id(file_id, 0), item_id(file_id + 1, 0) - 1


@dataclass(frozen=True, slots=True)
class FileEntry:
    """One file's rows, in their tables' column order. A parser process builds them, so the daemon only inserts."""

    file: tuple[object, ...]
    text: str
    trigrams: bytes
    facts: bytes | None  # None if they and the uses are left for a second pass.
    zones: bytes
    symbols: list[tuple[object, ...]]
    chunks: list[tuple[object, ...]]
    words: list[tuple[object, ...]]
    uses: list[tuple[object, ...]]


@dataclass(frozen=True, slots=True)
class FileUses:
    """The rows that a second pass adds to a file's."""

    file_id: int
    facts: bytes
    uses: list[tuple[object, ...]]


@dataclass(frozen=True, slots=True)
class FileOutcome:
    """What reading a path found: new content, a reason to skip it, the content already indexed, or no file."""

    path: str
    stamp: int | None  # None if the file is gone.
    entry: FileEntry | None = None
    skip_reason: str | None = None
