"""`get_chunk`: read the current source of a hit."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pydantic import Field

from code_context.analysis.installed import Libraries
from code_context.errors import Ambiguous, InvalidArgument, NotFound
from code_context.indexing.project import Snapshot
from code_context.indexing.roots import is_path, real_path
from code_context.sources.secrets.masking import MASK
from code_context.store.index import ChunkRow, FileRow, Index, SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Name, TokenBudget, relative_path
from code_context.tools.call import Call
from code_context.tools.chunk_ids import Lines, parse_key, parse_lines
from code_context.tools.declare import tool
from code_context.tools.packages import nothing_in, open_package, origin, place_in_package
from code_context.tools.replies import CHARACTERS_PER_TOKEN, FromPackage, PagedAnswer, clip, counted, paginate
from code_context.tools.targets import holds, nothing_at, one_symbol

_Range = tuple[FileRow, int, int]


class SourceLine(NamedTuple):
    number: int
    text: str

    def render(self) -> str:
        return f"{self.number} {self.text}" if self.text else str(self.number)


class Source(FromPackage, PagedAnswer):
    project_id: str
    path: str
    start_line: int
    end_line: int
    symbol: str | None
    text: str
    omitted_characters: int
    legacy_encoding: str | None

    def body(self) -> list[str]:
        heading = f"{self.path}:{self.start_line}-{self.end_line} {self.symbol or ''}".rstrip() + self.where_from
        return [heading, *(SourceLine(*each).render() for each in enumerate(self.text.split("\n"), self.start_line))]

    def closing(self) -> list[str]:
        lines = []
        if MASK.search(self.text):
            lines.append("a secret is masked here (MASK…); the file on disk has the real value")
        if self.legacy_encoding:
            lines.append(f"not UTF-8: read as {self.legacy_encoding}, so non-ASCII characters may be misread")
        if cut := self.omitted_characters:
            lines.append(f"not shown: {counted(cut, 'character')} of very long lines; raise token_budget")
        return lines + super().closing()


@tool()
def get_chunk(
    call: Call,
    chunk_id: Annotated[Name, Field(description="From a hit, or project_id:path:start-end")],
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
    project_id: Name | None = None,
) -> Source:
    """Read the current source of a hit or a line range, with line numbers. Read it before you edit it."""
    project, place = _split(call, chunk_id.strip(), project_id)
    with call.open(project, needs_uses=False) as own, holding(own, place) as (snapshot, place):
        index = snapshot.index
        file, start, end = _find(snapshot, place)
        lines, holder = index.lines(file.id), _holder(index, file, start, end)
        encoding = index.legacy_encoding(file.id)
    longest = token_budget * CHARACTERS_PER_TOKEN // 2
    page = paginate(
        range(start, end + 1),
        lambda number: SourceLine(number, clip(lines[number - 1], longest)),
        identity=lambda number: (number, lines[number - 1]),
        limit=len(lines),
        token_budget=token_budget,
        cursor=cursor,
    )
    if not page.rows:
        raise InvalidArgument("The cursor is past the end of this chunk. Ask again without it.")
    return Source(
        project_id=snapshot.project.id,
        **origin(snapshot.package),
        path=file.path,
        start_line=page.rows[0].number,
        end_line=page.rows[-1].number,
        symbol=holder and holder.qualified_name,
        text="\n".join(row.text for row in page.rows),
        omitted_characters=sum(max(0, len(lines[row.number - 1]) - longest) for row in page.rows),
        legacy_encoding=encoding,
        omitted=page.omitted,
        next_cursor=page.next_cursor,
        pending_files=snapshot.pending_files,
    )


def _split(call: Call, text: str, project_id: str | None) -> tuple[str, str]:
    """The project, and the place in it. An id that names its own project needs no other."""
    head, _, rest = text.partition(":")
    if is_path(head):
        path = lines.path if (lines := parse_lines(text)) and ":" not in lines.path else head
        return (head, rest) if os.path.isdir(real_path(path)) else (path, text)
    if project_id and not (rest and call.projects.called(head)):
        return project_id, text
    if not rest or "/" in head:
        raise InvalidArgument(f"{text[:200]!r} names no project. Pass project_id too, or a whole chunk id from a hit.")
    return head, rest


@contextlib.contextmanager
def holding(snapshot: Snapshot, place: str) -> Iterator[tuple[Snapshot, str]]:
    """The project, or the installed package that a place lies in; and the place there."""
    found = place_in_package(snapshot, Libraries(snapshot), place)
    if found is None:
        yield snapshot, place
        return
    sources, place = found
    key, lines = parse_key(place), parse_lines(place)
    path = lines.path if lines else place.partition(":")[0]
    with open_package(snapshot, sources, [path] if key is None else sources.index.paths_with_key(key)) as opened:
        if key is None and path not in opened.index.paths:
            raise NotFound(nothing_in(sources, path))
        yield opened, place


def _find(snapshot: Snapshot, place: str) -> _Range:
    index, key = snapshot.index, parse_key(place)
    if key is not None and (found := _by_key(snapshot, key)):
        return found
    if lines := parse_lines(place):
        return _by_lines(snapshot, lines)
    if ":" in place and place not in index.paths:
        symbol = one_symbol(snapshot, place)
        return index.files[symbol.file_id], symbol.start_line, symbol.end_line
    if key is not None and not holds(index, place):
        raise NotFound("That code no longer exists: it was deleted, renamed or moved to another file. Search again.")
    return _by_lines(snapshot, Lines(place, 1, sys.maxsize))


def _by_key(snapshot: Snapshot, key: int) -> _Range | None:
    index = snapshot.index
    found: list[SymbolRow] | list[ChunkRow] = index.symbols_with_key(key) or index.chunks_with_key(key)
    places = [(index.files[each.file_id], each.start_line, each.end_line) for each in found]
    if len(places) > 1:
        choices = ", ".join(f"{snapshot.scope}:{file.path}:{start}-{end}" for file, start, end in places)
        raise Ambiguous(f"Several places share that id. Ask for one of {choices}.")
    return places[0] if places else None


def _by_lines(snapshot: Snapshot, address: Lines) -> _Range:
    path = relative_path(snapshot.index.root, address.path)
    if not (file := snapshot.index.paths.get(path)):
        if holds(snapshot.index, path):
            raise InvalidArgument(f"{path or '.'} is a folder. get_outline lists its files.")
        raise NotFound(nothing_at([snapshot.index], path))
    if not 1 <= address.start <= min(address.end, file.line_count):
        raise InvalidArgument(f"{file.path} has lines 1-{file.line_count}. Give a range start-end that begins there.")
    return file, address.start, min(address.end, file.line_count)


def _holder(index: Index, file: FileRow, start: int, end: int) -> SymbolRow | None:
    symbol = index.symbol_at(file.id, start)
    while symbol and symbol.end_line < end:
        symbol = index.symbol(symbol.parent_id) if symbol.parent_id else None
    return symbol
