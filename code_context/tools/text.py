"""`search_text`: the lines that hold a string, all of some words, or a regular expression."""

import contextlib
import functools
import re
import time
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from code_context import cancellation, limits
from code_context.analysis.likelihood import is_minified
from code_context.errors import InvalidArgument
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.indexing.project import Snapshot
from code_context.languages.installs import InstalledPackage
from code_context.search import text, text_patterns
from code_context.search.text import Match, Matches, Method
from code_context.sources.text import Skipped, decode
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
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.packages import Package, open_searched, origin, shown_packages
from code_context.tools.replies import clip, clip_line, counted, paginate
from code_context.tools.targets import empty_filter, is_derived
from code_context.tools.text_report import TextHit, TextHits
from code_context.tools.unsearched import not_searched, unsearched_in_each

Mode = Literal["auto", "literal", "words", "regex"]
# Signs that plain code seldom has: a|b, an escape, .* and anchors.
_LIKE_A_REGEX = re.compile(r"[^\s|]\|[^\s|=]|\\[bdsw.(\[]|\.[*+]|^\^|\$$|^\(\?i\)")
_PREVIEW_CHARACTERS = 200
# More context than this is asked for to read a function, and not the ones beside it.
_CONTEXT_PAST_A_FUNCTION = 3


class _Found(NamedTuple):
    snapshot: Snapshot
    match: Match


@tool()
def search_text(
    call: Call,
    project_id: ProjectIds,
    query: Query,
    limit: Limit = 10,
    mode: Mode = "auto",
    ignore_case: bool = False,
    path: PathFilter = None,
    language: str | None = None,
    limit_per_project: Limit | None = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
    context: Annotated[int, Field(ge=0, le=limits.CONTEXT_LINES, description="Lines around each")] = 0,
    package: Package = None,
) -> TextHits:
    """Like grep, definitions first: lines with exact text or a regex. auto tries literal, regex, then all words."""
    # A copied line brings its line end along.
    query = query.strip("\n")
    methods: list[Method] = list(_methods_for(query)) if mode == "auto" else [mode]
    needed = functools.partial(_files_that_may_match, query=query, methods=methods)
    with open_searched(call, project_id, package, path, needed, needs_uses=False) as (snapshots, path):
        deadline = time.monotonic() + limits.TEXT_SEARCH_SECONDS
        by_project: list[tuple[Snapshot, Matches]] = []
        for method in methods:
            search = functools.partial(
                text.search, query=query, method=method, ignore_case=ignore_case, deadline=deadline
            )
            by_project = [
                (each, search(each.index, keeps=file_filter(each.index.root, path, language)))
                for each in snapshots.each
            ]
            if any(matches.total or matches.unsearched_files for _, matches in by_project):
                break
        found = _merged(by_project, limit_per_project)
        late = sum(matches.unsearched_files for _, matches in by_project)
        causes = unsearched_in_each(snapshots.each, path)
        if late:
            causes.insert(0, f"{counted(late, 'file')} (out of time; narrow the search with path)")
        lines = functools.lru_cache(4)(Index.lines)
        is_one_project = not package and project_id != "*" and len(snapshots.each) == 1
        page = paginate(
            found,
            lambda it: _hit(it, lines(it.snapshot.index, it.match.file_id), context, is_one_project),
            identity=lambda it: (it.snapshot.scope, it.match.path, it.match.start_line),
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
            reserved=min(token_budget, len(not_searched(causes))),
        )
        total = sum(matches.total for _, matches in by_project)
        return TextHits(
            hits=page.rows,
            packages=shown_packages(snapshots.each),
            total=total,
            matched_as=method,
            unsearched_files=late,
            unsearched=causes,
            empty_filter=None if total else empty_filter(snapshots.each, path, language),
            omitted=page.omitted + total - len(found),
            next_cursor=page.next_cursor,
            pending_files=snapshots.pending_files,
            unavailable=snapshots.unavailable,
        )


def _methods_for(query: str) -> Iterator[Method]:
    """Agents type `a|b` as they would for grep, and would take "no match" at its word."""
    yield from ("literal", "any_case")
    with contextlib.suppress(InvalidArgument):
        # One that matches the empty string would list every line.
        if _LIKE_A_REGEX.search(query) and not text_patterns.regex(query, ignore_case=False).find(b"", 0):
            yield "regex"
    yield "words"


def _files_that_may_match(
    package: InstalledPackage, paths: list[str], query: str, methods: list[Method]
) -> Iterator[str]:
    """Only these are parsed. One that cannot be read is passed on, so that the reply names it."""
    tests = [text.patterns_for(query, method, ignore_case=True) for method in methods]
    for path in paths:
        cancellation.check()
        try:
            data = decode(package.files.read(path)).encode(errors="replace")
        except Skipped:
            yield path
            continue
        if any(all(each.find(data, 0) for each in patterns) for patterns in tests):
            yield path


def _merged(by_project: list[tuple[Snapshot, Matches]], limit_per_project: int | None) -> list[_Found]:
    """Definitions first; among equals the projects take turns, so that a large one cannot crowd out the rest."""
    turns = [
        (match.kind, turn, _Found(snapshot, match))
        for snapshot, matches in by_project
        for turn, match in enumerate(matches.listed[:limit_per_project])
    ]
    return [found for _, _, found in sorted(turns, key=lambda each: each[:2])]


def _hit(found: _Found, lines: list[str], context: int, is_one_project: bool) -> TextHit:
    (snapshot, match), index = found, found.snapshot.index
    symbol, chunk = index.symbol_at(match.file_id, match.start_line), index.chunk_at(match.file_id, match.start_line)
    line, project_id = lines[match.start_line - 1], snapshot.project.id
    above, below = (
        lines[max(0, match.start_line - 1 - context) : match.start_line - 1],
        lines[match.end_line : match.end_line + context],
    )
    hit = TextHit(
        chunk_id=chunk_id(snapshot.scope, chunk.key) if chunk else f"{snapshot.scope}:{match.path}:{match.start_line}",
        **origin(snapshot.package),
        project_id=project_id,
        path=match.path,
        start_line=match.start_line,
        end_line=match.end_line,
        symbol=symbol and symbol.qualified_name,
        preview=clip_line(line, _PREVIEW_CHARACTERS, match.byte_column),
        is_definition=match.kind < text.MENTIONS,
        before=[clip(it, _PREVIEW_CHARACTERS) for it in above],
        after=[clip(it, _PREVIEW_CHARACTERS) for it in below],
    )
    hit._heading = match.path if is_one_project else f"{snapshot.scope}:{match.path}"
    hit._inside = _inside(symbol, match)
    hit._is_derived = is_derived(index.files[match.file_id]) or is_minified(line)
    hit._window = {match.start_line: hit.preview}
    if context:
        shown = _shown_lines(index, symbol, match, context)
        window = enumerate(lines[shown.start - 1 : shown.stop - 1], shown.start)
        hit._window = {number: clip(it, _PREVIEW_CHARACTERS) for number, it in window}
        if len(line) > _PREVIEW_CHARACTERS:
            hit._window[match.start_line] = hit.preview
    return hit


def _inside(symbol: SymbolRow | None, match: Match) -> str:
    if not symbol:
        return ""
    name = symbol.qualified_name
    if symbol.line == match.start_line:
        name = name.removesuffix(symbol.name).rstrip(".")
    stem = PurePosixPath(match.path).stem
    return "" if name == stem else name.removeprefix(f"{stem}.")


def _shown_lines(index: Index, symbol: SymbolRow | None, match: Match, context: int) -> range:
    above = below = context
    while symbol:
        if symbol.kind in CALLABLE_KINDS:
            above = min(context, max(match.start_line - symbol.start_line, _CONTEXT_PAST_A_FUNCTION))
            below = min(context, max(symbol.end_line - match.end_line, _CONTEXT_PAST_A_FUNCTION))
        symbol = index.symbol(symbol.parent_id) if symbol.parent_id else None
    return range(max(1, match.start_line - above), match.end_line + below + 1)
