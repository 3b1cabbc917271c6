"""`get_outline`: a folder's tree with its main symbols, or a file's imports and signatures."""

import functools
import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from code_context.analysis.folders import Folder, folder_tree, main_symbols, opened_folders, parts_of
from code_context.analysis.links import Links
from code_context.facts.kinds import CALLABLE_KINDS, VARIABLE_KINDS
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import LANGUAGES
from code_context.parsing.docs import first_sentence
from code_context.store.index import FileRow, Index, SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Limit, ProjectId, ProjectPath, TokenBudget
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.packages import Package, open_searched, origin
from code_context.tools.replies import (
    CHARACTERS_PER_TOKEN,
    FromPackage,
    PagedAnswer,
    Record,
    clip,
    counted,
    listing,
    paginate,
)
from code_context.tools.targets import path_in
from code_context.tools.unsearched import unsearched

_TREE_ROWS = 60  # Unless a depth is asked for, folders are opened while the tree stays this small.
_TREE_ROW_CHARACTERS = 100
_SHOWN_NAMES = 5
_SIGNATURE_CHARACTERS = 160
_DOC_CHARACTERS = 80


class TreeEntry(Record):
    path: str
    name: str  # Within the folder that it is shown under.
    depth: int
    is_folder: bool
    files: int
    lines: int
    symbols: list[str]  # The main ones.

    def render(self) -> str:
        size = f"/ {counted(self.files, 'file')}" if self.is_folder else f" {self.lines}"
        symbols = f": {', '.join(self.symbols)}" if self.symbols else ""
        return f"{'  ' * self.depth}{self.name}{size}{symbols}"


class OutlineSymbol(Record):
    chunk_id: str
    qualified_name: str
    kind: str
    depth: int
    start_line: int
    end_line: int
    signature: str
    doc: str

    def render(self) -> str:
        lines = f"{self.start_line}-{self.end_line}" if self.end_line > self.start_line else self.start_line
        doc = f"  # {self.doc}" if self.doc else ""
        return f"{'  ' * self.depth}{lines} {clip(self.signature, _SIGNATURE_CHARACTERS)}{doc}"


class ShownOutline(FromPackage, PagedAnswer):
    project_id: str
    path: str
    kind: Literal["folder", "file"]
    files: int
    lines: int
    doc: str = ""
    problem: str | None = None
    error_lines: str | None = None  # Syntax errors that were passed over.
    is_text: bool = False  # No definitions are read from this kind of file.
    unsearched: list[str] = []  # Of a folder.
    entries: list[TreeEntry] = []
    imports: list[str] = []
    symbols: list[OutlineSymbol] = []
    omitted_details: int = 0  # Variables and local definitions, which give way when a file does not fit.

    def body(self) -> list[str]:
        if self.kind == "folder":
            files = counted(self.files, "file") + self.where_from
            heading = f"{self.path or '.'}/ {files}; a number after a file is its lines"
            return [heading, *(entry.render() for entry in self.entries)]
        scope = f"{self.project_id}:{self.package}@{self.version}" if self.package else self.project_id
        notes = {
            self.doc: self.doc,
            f"its syntax could not be read: {self.problem}": self.problem,
            f"syntax errors may hide definitions at line {self.error_lines}": self.error_lines,
            "no definitions are read from this kind of file": self.is_text and not (self.symbols or self.problem),
            _imports_line(self.imports, self._characters): self.imports,
        }
        return [
            f"{self.path} {counted(self.lines, 'line')}; read a range with get_chunk {scope}:{self.path}:A-B",
            *(note for note, applies in notes.items() if applies),
            *(symbol.render() for symbol in self.symbols),
        ]

    def closing(self) -> list[str]:
        details = f"not shown: {self.omitted_details} variables, fields and local definitions; pass depth to list them"
        notes = {details: self.omitted_details, f"not indexed: {'; '.join(self.unsearched)}": self.unsearched}
        return [note for note, applies in notes.items() if applies] + super().closing()


@tool()
def get_outline(
    call: Call,
    project_id: ProjectId,
    path: ProjectPath = ".",
    depth: Annotated[int, Field(ge=1, le=100)] | None = None,
    limit: Limit = 200,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
    package: Package = None,
) -> ShownOutline:
    """A folder's tree with its main symbols, or a file's imports and signatures. Cheaper than reading the file."""
    project = call.projects.find(project_id)
    with open_searched(call, project.id, package, path, first_only=True) as (snapshots, typed):
        snapshot = snapshots.each[0]
        inside = path_in(snapshot, typed or ".")
        if file := snapshot.index.paths.get(inside):
            return _of_file(snapshot, file, depth, limit, token_budget, cursor)
        return _of_folder(snapshot, inside, depth, limit, token_budget, cursor)


def _of_folder(
    snapshot: Snapshot, path: str, depth: int | None, limit: int, token_budget: int, cursor: str | None
) -> ShownOutline:
    root = folder_tree(snapshot.index.files.values(), path)
    opened = opened_folders(root, min(_TREE_ROWS, limit, token_budget * CHARACTERS_PER_TOKEN // _TREE_ROW_CHARACTERS))

    def is_open(folder: Folder, level: int) -> bool:
        return level + 1 < depth if depth else folder in opened

    left_out = unsearched(snapshot, path)
    page = paginate(
        list(_rows(root, 0, is_open)),
        lambda row: _entry(snapshot.index, *row, is_open),
        identity=lambda row: row[0].path,
        limit=limit,
        token_budget=token_budget,
        cursor=cursor,
        reserved=min(token_budget, sum(map(len, left_out))),
    )
    return ShownOutline(
        project_id=snapshot.project.id,
        **origin(snapshot.package),
        path=path,
        kind="folder",
        files=len(root.all_files),
        lines=sum(file.line_count for file in root.all_files),
        entries=page.rows,
        unsearched=left_out,
        omitted=page.omitted,
        next_cursor=page.next_cursor,
        pending_files=snapshot.pending_files,
    )


_IsOpen = Callable[[Folder, int], bool]


def _rows(folder: Folder, level: int, is_open: _IsOpen) -> Iterator[tuple[Folder | FileRow, Folder, int]]:
    for part in parts_of(folder):
        yield part, folder, level
        if isinstance(part, Folder) and is_open(part, level):
            yield from _rows(part, level + 1, is_open)


def _entry(index: Index, part: Folder | FileRow, holder: Folder, level: int, is_open: _IsOpen) -> TreeEntry:
    is_folder = isinstance(part, Folder)
    files = part.all_files if isinstance(part, Folder) else [part]
    is_summed_up = not isinstance(part, Folder) or not is_open(part, level)
    return TreeEntry(
        path=part.path,
        name=posixpath.relpath(f"/{part.path}", f"/{holder.path}"),
        depth=level,
        is_folder=is_folder,
        files=len(files),
        lines=sum(file.line_count for file in files),
        symbols=main_symbols(index, files, _SHOWN_NAMES) if is_summed_up else [],
    )


def _of_file(
    snapshot: Snapshot, file: FileRow, depth: int | None, limit: int, token_budget: int, cursor: str | None
) -> ShownOutline:
    index, characters = snapshot.index, token_budget * CHARACTERS_PER_TOKEN
    imports = list(dict.fromkeys(each.text for each in Links(index).imports(file.id)))
    doc = clip(first_sentence(index.file_doc(file.id)), characters // 20)
    reserved = len(_imports_line(imports, characters)) + len(doc) + 2 * len(file.path)
    rows, details = _file_rows(snapshot, file)
    rows = [row for row in rows if not depth or row.depth < depth]
    fits = functools.partial(_fits, limit=limit, characters=characters - reserved)
    if not fits(rows):
        rows = [row.model_copy(update={"doc": ""}) for row in rows]
    main = [row for row in rows if row.chunk_id not in details]
    shown = rows if depth or fits(rows) or not main else main
    page = paginate(
        shown,
        lambda row: row,
        identity=lambda row: row.chunk_id,
        limit=limit,
        token_budget=token_budget,
        cursor=cursor,
        reserved=reserved,
    )
    return ShownOutline(
        project_id=snapshot.project.id,
        **origin(snapshot.package),
        path=file.path,
        kind="file",
        files=1,
        lines=file.line_count,
        doc="" if cursor else doc,
        problem=file.problem,
        error_lines=index.error_lines.get(file.id),
        is_text=file.language not in LANGUAGES,
        imports=[] if cursor else imports,
        symbols=page.rows,
        omitted_details=len(rows) - len(shown),
        omitted=page.omitted,
        next_cursor=page.next_cursor,
        pending_files=snapshot.pending_files,
    )


def _fits(rows: Sequence[OutlineSymbol], limit: int, characters: int) -> bool:
    return len(rows) <= limit and sum(len(row.render()) + 1 for row in rows) <= characters * 0.9


def _file_rows(snapshot: Snapshot, file: FileRow) -> tuple[list[OutlineSymbol], set[str]]:
    """A row for each symbol, and the chunk ids of those that are details."""
    symbols = {symbol.id: symbol for symbol in snapshot.index.symbols_in(file.id)}
    if not symbols:
        return _sections(snapshot, file), set()
    rows: dict[int | None, OutlineSymbol] = {}
    details: set[str] = set()
    for symbol in symbols.values():
        above = rows.get(symbol.parent_id)
        rows[symbol.id] = row = _row(snapshot, symbol, above.depth + 1 if above else 0)
        if symbol.kind in VARIABLE_KINDS or (above and (above.kind in CALLABLE_KINDS or above.chunk_id in details)):
            details.add(row.chunk_id)
    return list(rows.values()), details


def _row(snapshot: Snapshot, symbol: SymbolRow, depth: int) -> OutlineSymbol:
    return OutlineSymbol(
        chunk_id=chunk_id(snapshot.scope, symbol.key),
        qualified_name=symbol.qualified_name,
        kind=symbol.kind,
        depth=depth,
        start_line=symbol.start_line,
        end_line=symbol.end_line,
        signature=symbol.signature or symbol.name,
        doc=clip(first_sentence(symbol.doc), _DOC_CHARACTERS),
    )


def _sections(snapshot: Snapshot, file: FileRow) -> list[OutlineSymbol]:
    """A document's headings."""
    rows: list[OutlineSymbol] = []
    for chunk in snapshot.index.chunks_in(file.id):
        if rows and rows[-1].signature == chunk.title:
            # A chunk's own id would fetch only the section's first part.
            rows[-1].chunk_id = f"{snapshot.scope}:{file.path}:{rows[-1].start_line}-{chunk.end_line}"
            rows[-1].end_line = chunk.end_line
        elif chunk.title:
            rows.append(
                OutlineSymbol(
                    chunk_id=chunk_id(snapshot.scope, chunk.key),
                    qualified_name=chunk.title,
                    kind="section",
                    depth=0,
                    start_line=chunk.start_line,
                    end_line=chunk.end_line,
                    signature=chunk.title,
                    doc="",
                )
            )
    return rows


def _imports_line(imports: list[str], characters: int) -> str:
    return f"imports: {listing(imports, characters // 400)}"
