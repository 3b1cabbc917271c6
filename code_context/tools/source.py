"""`get_chunk`: read the current source of a hit."""

from typing import Annotated, NamedTuple

from pydantic import Field

from code_context.errors import Ambiguous, InvalidArgument, NotFound
from code_context.indexing.project import Snapshot
from code_context.store.index import ChunkRow, FileRow, Index, SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Name, TokenBudget, relative_path
from code_context.tools.call import Call
from code_context.tools.chunk_ids import Keyed, Lines, parse_chunk_id
from code_context.tools.declare import tool
from code_context.tools.replies import CHARACTERS_PER_TOKEN, PagedAnswer, clip, counted, paginate


class SourceLine(NamedTuple):
    number: int
    text: str

    def render(self) -> str:
        return f"{self.number} {self.text}" if self.text else str(self.number)


class Source(PagedAnswer):
    project_id: str
    path: str
    start_line: int
    end_line: int
    symbol: str | None
    text: str
    omitted_characters: int

    def body(self) -> list[str]:
        heading = f"{self.path}:{self.start_line}-{self.end_line} {self.symbol or ''}".rstrip()
        return [heading, *(SourceLine(*each).render() for each in enumerate(self.text.split("\n"), self.start_line))]

    def closing(self) -> list[str]:
        cut = f"not shown: {counted(self.omitted_characters, 'character')} of very long lines; raise token_budget"
        return [cut] * bool(self.omitted_characters) + super().closing()


@tool()
def get_chunk(
    call: Call,
    chunk_id: Annotated[Name, Field(description="From a hit, or project_id:path:start-end")],
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> Source:
    """Read the current source of a hit or a line range, with line numbers. Read it before you edit it."""
    address = parse_chunk_id(chunk_id)
    with call.open(address.project_id) as snapshot:
        index = snapshot.index
        file, start, end = _by_key(index, address) if isinstance(address, Keyed) else _by_lines(snapshot, address)
        lines, holder = index.lines(file.id), _holder(index, file, start, end)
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
        path=file.path,
        start_line=page.rows[0].number,
        end_line=page.rows[-1].number,
        symbol=holder and holder.qualified_name,
        text="\n".join(row.text for row in page.rows),
        omitted_characters=sum(max(0, len(lines[row.number - 1]) - longest) for row in page.rows),
        omitted=page.omitted,
        next_cursor=page.next_cursor,
        pending_files=snapshot.pending_files,
    )


def indexed_file(snapshot: Snapshot, typed_path: str) -> FileRow:
    path = relative_path(snapshot.project.root, typed_path)
    if file := snapshot.index.paths.get(path):
        return file
    raise NotFound(
        f"{path or '.'} is not an indexed file of {snapshot.project.id}. get_index_status with path says why."
    )


def _by_key(index: Index, address: Keyed) -> tuple[FileRow, int, int]:
    found: list[SymbolRow] | list[ChunkRow] = index.symbols_with_key(address.key) or index.chunks_with_key(address.key)
    places = [(index.files[each.file_id], each.start_line, each.end_line) for each in found]
    if not places:
        raise NotFound("That code no longer exists: it was deleted, renamed or moved to another file. Search again.")
    if len(places) > 1:
        choices = ", ".join(f"{address.project_id}:{file.path}:{start}-{end}" for file, start, end in places)
        raise Ambiguous(f"Several places share that id. Ask for one of {choices}.")
    return places[0]


def _by_lines(snapshot: Snapshot, address: Lines) -> tuple[FileRow, int, int]:
    file = indexed_file(snapshot, address.path)
    if not 1 <= address.start <= min(address.end, file.line_count):
        raise InvalidArgument(f"{file.path} has lines 1-{file.line_count}. Give a range start-end that begins there.")
    return file, address.start, min(address.end, file.line_count)


def _holder(index: Index, file: FileRow, start: int, end: int) -> SymbolRow | None:
    symbol = index.symbol_at(file.id, start)
    while symbol and symbol.end_line < end:
        symbol = index.symbol(symbol.parent_id) if symbol.parent_id else None
    return symbol
