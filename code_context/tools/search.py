"""`search_code`: the code that best answers a question, a name, a bug report or a traceback."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import Annotated, NamedTuple

from pydantic import Field

from code_context.indexing.project import Snapshot
from code_context.records import VECTOR_LEVELS, VectorLevel
from code_context.search import ranking
from code_context.search.precedents import Precedents
from code_context.search.previews import matching_lines
from code_context.search.query import Query as ParsedQuery
from code_context.search.query import parse_query
from code_context.search.ranking import Ranking
from code_context.search.text import FileFilter
from code_context.store.index import Index, SymbolRow
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    PathFilter,
    ProjectIds,
    Query,
    TokenBudget,
    file_filter,
)
from code_context.tools.call import ALL_PROJECTS, Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.library_frames import LibraryFrame, library_frames
from code_context.tools.packages import Package, ShownPackage, library_chunk_id, open_searched, origin, shown_packages
from code_context.tools.replies import FromPackage, ManyProjectsAnswer, clip, paginate
from code_context.tools.targets import empty_filter
from code_context.vectors.semantic import Similarity, VectorsFailed

NO_MATCH = "Nothing matches. Try other words, or search_text; get_index_status lists files that are skipped."
_PREVIEW_CHARACTERS = 100


class CodeHit(FromPackage):
    chunk_id: str
    project_id: str
    path: str
    start_line: int
    end_line: int
    symbol: str | None
    preview: str  # Each line after its number.
    score: float
    signals: dict[str, float] | None  # With `explain`: the parts of the score.

    def render(self) -> str:
        symbol = f" {self.symbol}" if self.symbol else ""
        lines = [f"{self.path}:{self.start_line}-{self.end_line}{symbol}  {self.chunk_id}"]
        lines += [f"  {line}" for line in self.preview.split("\n") if line]
        if self.signals is not None:
            parts = ", ".join(f"{name} {value:+.2f}" for name, value in self.signals.items())
            lines.append(f"  score {self.score:.2f}: {parts}")
        return "\n".join(lines)


class CodeHits(ManyProjectsAnswer):
    hits: list[CodeHit]
    packages: list[ShownPackage]  # With `package`, those that were searched.
    vector_level: VectorLevel
    vector_note: str  # The level that was used, and why any is missing.
    empty_filter: str | None  # Why `path` and `language` keep no file.

    def body(self) -> list[str]:
        return [hit.render() for hit in self.hits] or [self.empty_filter or NO_MATCH]

    def closing(self) -> list[str]:
        return [*super().closing(), *(each.render() for each in self.packages), self.vector_note]


class _Found(NamedTuple):
    snapshot: Snapshot
    ranking: Ranking
    hit: ranking.Hit


@tool()
def search_code(
    call: Call,
    project_id: ProjectIds,
    query: Query,
    limit: Limit = 10,
    path: PathFilter = None,
    language: str | None = None,
    explain: bool = False,
    verbose: Annotated[bool, Field(description="Whole source")] = False,
    limit_per_project: Limit | None = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
    package: Package = None,
) -> CodeHits:
    """Find code by what it does, best first. Takes a question, a name, an error, a traceback or a whole bug report."""
    across = project_id.strip() == ALL_PROJECTS
    parsed = parse_query(query)
    with open_searched(call, project_id, package, path, needs_uses=False) as (snapshots, path):
        # Not before, or loading the model would slow a first index down.
        rank = (
            partial(_rank_package, parsed)
            if package
            else ranker(call, parsed, across=across, is_later_page=bool(cursor))
        )
        rankings = [rank(it, file_filter(it.index.root, path, language)) for it in snapshots.each]
        if not (across or package or cursor):
            wish_for_vectors(call, snapshots.each[0], parsed, rankings[0])
        rankings = ranking.on_common_scale(rankings) if across or len(rankings) > 1 else rankings
        found = [
            _Found(snapshot, each, hit)
            for snapshot, each in zip(snapshots.each, rankings, strict=True)
            for hit in each.hits[:limit_per_project]
        ]
        found.sort(key=lambda it: -it.hit.score)
        frames = [] if package or path or language else library_frames(snapshots.each, parsed.frames)
        # The project's own frames stay ahead of a library's.
        own = len(list(takewhile(lambda it: it.hit.signals.get("stack frame"), found)))
        page = paginate(
            list[_Found | LibraryFrame]([*found[:own], *frames, *found[own:]]),
            lambda it: _code_hit(it, explain, verbose) if isinstance(it, _Found) else _frame_hit(it, explain),
            identity=_identity,
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
        )
        weakest = min(
            (it.similarity for it in rankings), key=lambda it: VECTOR_LEVELS.index(it.level), default=Similarity()
        )
        return CodeHits(
            hits=page.rows,
            packages=shown_packages(snapshots.each),
            vector_level=weakest.level,
            vector_note=weakest.note or f"vectors: {'off' if weakest.level == 'none' else weakest.level}",
            empty_filter=None if found else empty_filter(snapshots.each, path, language),
            omitted=page.omitted + sum(len(each.hits) for each in rankings) - len(found),
            next_cursor=page.next_cursor,
            pending_files=snapshots.pending_files,
            unavailable=snapshots.unavailable,
        )


def ranker(
    call: Call, query: ParsedQuery, *, across: bool = False, is_later_page: bool = False
) -> Callable[[Snapshot, FileFilter], Ranking]:
    """Set the model to work on the query, and return a function that ranks a project for it."""
    question = (
        None if query.shape == "name" else call.projects.vectors.semantic.ask(query.text, is_later_page=is_later_page)
    )

    def similar(index: Index) -> Similarity:
        if not question:
            return Similarity(note="vectors: not needed for a name")
        return question.over_files(index) if across else question.over(index)

    def rank(snapshot: Snapshot, keeps: FileFilter) -> Ranking:
        # A search of all projects would have to read the history of each.
        history = None if across else Precedents.of(snapshot.index)
        try:
            return ranking.rank(snapshot.index, query, keeps, lambda: similar(snapshot.index), history)
        except VectorsFailed as failure:
            instead = failure.instead
        return ranking.rank(snapshot.index, query, keeps, lambda: instead, history)

    return rank


def wish_for_vectors(call: Call, snapshot: Snapshot, query: ParsedQuery, answer: Ranking) -> None:
    """Questions come in runs about the same code, so the best hits are the vectors most worth having."""
    if query.shape != "name":
        call.projects.vectors.note_hits(
            snapshot.project.database, snapshot.index, [hit.chunk_id for hit in answer.hits]
        )


def _rank_package(query: ParsedQuery, snapshot: Snapshot, keeps: FileFilter) -> Ranking:
    return ranking.rank(snapshot.index, query, keeps, lambda: Similarity(note="vectors: packages have none"))


def _identity(found: _Found | LibraryFrame) -> object:
    if isinstance(found, LibraryFrame):
        return found.found.address
    return found.snapshot.scope, found.snapshot.index.chunk(found.hit.chunk_id).key


def _frame_hit(frame: LibraryFrame, explain: bool) -> CodeHit:
    (sources, file, symbol), project_id = frame.found, frame.snapshot.project.id
    text = sources.text(file.id).split("\n")[frame.line - 1]
    return CodeHit(
        chunk_id=library_chunk_id(project_id, frame.found),
        project_id=project_id,
        **origin(sources.package),
        path=file.path,
        start_line=symbol.start_line,
        end_line=symbol.end_line,
        symbol=symbol.qualified_name or None,
        preview=f"{frame.line} {clip(text.strip(), _PREVIEW_CHARACTERS)}",
        score=0,
        signals={"library frame": 0} if explain else None,
    )


def _code_hit(found: _Found, explain: bool, verbose: bool) -> CodeHit:
    hit, index, project_id = found.hit, found.snapshot.index, found.snapshot.project.id
    chunk = index.chunk(hit.chunk_id)
    symbol = index.symbol(chunk.symbol_id) if chunk.symbol_id else None
    lines = dict(enumerate(index.lines(hit.file.id)[chunk.start_line - 1 : chunk.end_line], chunk.start_line))
    if verbose:
        shown = [f"{number} {clip(line)}".rstrip() for number, line in lines.items()]
    else:
        shown = _preview(lines, symbol, found)
    return CodeHit(
        chunk_id=chunk_id(found.snapshot.scope, chunk.key),
        **origin(found.snapshot.package),
        project_id=project_id,
        path=hit.file.path,
        start_line=chunk.start_line,
        end_line=chunk.end_line,
        symbol=symbol.qualified_name if symbol else chunk.title or None,
        preview="\n".join(shown),
        score=round(hit.score, 4),
        signals={name: round(value, 4) for name, value in hit.signals.items() if value} if explain else None,
    )


def _preview(lines: dict[int, str], symbol: SymbolRow | None, found: _Found) -> list[str]:
    """The heading names the symbol already, so its own line is shown only on request or for lack of another."""
    own_line = symbol.line if symbol and symbol.line in lines else None
    others = {number: line for number, line in lines.items() if number != own_line or number == found.hit.line}
    numbers = matching_lines(others, found.ranking.term_weights, found.hit.line) or [own_line or min(lines)]
    # A signature that runs over several lines says little in its first.
    texts = lines | {symbol.line: symbol.signature} if symbol and lines.get(symbol.line, "").endswith("(") else lines
    return [f"{number} {clip(texts[number].strip(), _PREVIEW_CHARACTERS)}" for number in numbers]
