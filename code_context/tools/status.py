"""Index a project, and report on its index."""

import os
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Literal

from code_context import limits
from code_context.errors import CodeContextError, Interrupted
from code_context.indexing.project import Project, State
from code_context.indexing.roots import is_path
from code_context.records import VectorLevel
from code_context.search.precedents import Precedents
from code_context.sources import reasons
from code_context.store.database import DamagedDatabase
from code_context.store.index import FileRow
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    ProjectId,
    ProjectPath,
    TokenBudget,
    relative_path,
)
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import IndexAnswer, PagedAnswer, Record, counted, paginate

# A status is polled, so it waits only for a change that is quickly absorbed.
_STATUS_WAIT_SECONDS = 1
_NOTES_LISTED = 50
# Nobody is surprised by these, so they come last, and the text form only counts them.
_ROUTINE = (reasons.BINARY, reasons.IGNORED, reasons.LOCK_FILE, reasons.DEPENDENCIES)
_SHOWN_IN_TEXT = 20


class PathNote(Record):
    path: str
    reason: str

    def render(self) -> str:
        return f"  {self.path}: {self.reason}"


class PathStatus(PathNote):
    indexed: bool


class JobProgress(Record):
    done: int
    total: int
    seconds_left: float | None
    is_second_pass: bool  # Searches are answered already, and this counts the files whose uses are recorded.


class Vectors(Record):
    state: Literal["off", "running", "complete", "failed"]
    level: VectorLevel
    computed: int
    percent: float | None = None
    seconds_left: float | None = None
    model: str | None = None
    detail: str | None = None

    def render(self) -> str:
        parts: list[str] = [self.state] if self.state == "off" else [self.state, f"level {self.level}"]
        if self.state == "running" and self.percent is not None:
            parts.append(f"{self.percent:.0f}%{time_left(self.seconds_left)}")
        return f"vectors: {', '.join(parts)}" + (f" ({self.detail})" if self.detail else "")


class IndexStatus(PagedAnswer):
    project_id: str
    path: str
    state: State
    error: str | None = None
    progress: JobProgress | None = None
    freshness: str
    files: int = 0
    chunks: int = 0
    symbols: int = 0
    languages: dict[str, int] = {}
    vectors: Vectors
    skipped: list[PathNote] = []
    skipped_counts: dict[str, int] = {}
    unparsed: list[PathNote] = []
    unparsed_count: int = 0
    syntax_errors: list[PathNote] = []
    syntax_errors_count: int = 0
    legacy_encoded: list[PathNote] = []
    legacy_encoded_count: int = 0
    file: PathStatus | None = None

    def body(self) -> list[str]:
        lines = [f"{self.file.path}: {self.file.reason}"] if self.file else []
        lines.append(f"{self.project_id} ({self.path}): {self.state}" + (f": {self.error}" if self.error else ""))
        if self.state == "not_started":
            return [*lines, "The first question indexes it; index_project does so now."]
        if progress := self.progress:
            doing = "searches work already; recorded the uses in" if progress.is_second_pass else "read"
            lines.append(f"{doing} {progress.done} of {progress.total} files{time_left(progress.seconds_left)}")
        lines += [f"{self.files} files, {self.chunks} chunks, {self.symbols} symbols", self.vectors.render()]
        if self.unparsed:
            lines.append(f"searchable as text, but without symbols: {counted(self.unparsed_count, 'file')}")
            lines += [note.render() for note in self.unparsed[:_SHOWN_IN_TEXT]]
        if self.syntax_errors:
            lines.append(f"syntax errors may hide definitions: {counted(self.syntax_errors_count, 'file')}")
            lines += [note.render() for note in self.syntax_errors[:_SHOWN_IN_TEXT]]
        if self.legacy_encoded:
            lines.append(f"not UTF-8, so the encoding is a guess: {counted(self.legacy_encoded_count, 'file')}")
            lines += [note.render() for note in self.legacy_encoded[:_SHOWN_IN_TEXT]]
        if self.skipped_counts:
            lines.append("skipped: " + "; ".join(f"{count} {why}" for why, count in self.skipped_counts.items()))
            lines += [note.render() for note in self.skipped if note.reason not in _ROUTINE]
        return lines

    def closing(self) -> list[str]:
        more_to_name = self.omitted and self.skipped[-1].reason not in _ROUTINE
        return super().closing() if more_to_name else IndexAnswer.closing(self)


@tool("adds")
def index_project(call: Call, project_id: ProjectId, force: bool = False) -> IndexStatus:
    """Index now, and wait up to 45 s. Needless after edits: every answer checks the disk first. force redoes all."""
    project = call.projects.find(project_id)
    deadline = time.monotonic() + limits.FIRST_INDEX_WAIT_SECONDS
    call.projects.activate(project)
    project.refresh(sweep=True, force=force)
    pending = project.wait(None, deadline, call.report)
    if project.ready:
        call.projects.vectors.wake(project.database, retry=True)
        with project.snapshot(pending) as snapshot:
            history = Precedents.of(snapshot.index)
        history.catch_up(deadline)
    return _status(call, project, pending)


@tool()
def get_index_status(
    call: Call,
    project_id: ProjectId,
    path: ProjectPath | None = None,
    limit: Limit = 50,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> IndexStatus:
    """Progress, counts and skipped files. With path: why that file is or is not indexed."""
    project = call.projects.find(project_id)
    try:
        if not project.started and not (is_path(project_id) and project.registration.automatic):
            return _bare_status(call, project, "not_started")
        ticket = project.refresh()
        patience = _STATUS_WAIT_SECONDS if project.ready or path is not None else 0
        pending = project.wait(ticket, time.monotonic() + patience, needs_uses=False)
        # Asking starts another try, which must not hide the failure of the last.
        if failure := project.standing_failure:
            return _bare_status(call, project, "failed", failure)
    except (DamagedDatabase, Interrupted):
        raise
    except CodeContextError as error:
        return _bare_status(call, project, "failed", str(error))
    return _status(call, project, pending, path, limit, token_budget, cursor)


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f", about {seconds:.0f} s left" if seconds < 120 else f", about {seconds / 60:.0f} min left"


def _bare_status(call: Call, project: Project, state: State, error: str | None = None) -> IndexStatus:
    off = call.services.settings.embedder == "none"
    return IndexStatus(
        project_id=project.id,
        path=str(project.root),
        state=state,
        error=error,
        freshness=project.freshness,
        vectors=Vectors(state="off" if off else "failed" if error else "running", level="none", computed=0),
        pending_files=0,
        omitted=0,
        next_cursor=None,
    )


def _status(
    call: Call,
    project: Project,
    pending: int,
    path: str | None = None,
    limit: int = _SHOWN_IN_TEXT,
    token_budget: int = DEFAULT_TOKEN_BUDGET,
    cursor: str | None = None,
) -> IndexStatus:
    # The state is read first: `ready` beside the counts of an earlier moment would mislead.
    state, progress, skipped = project.state, project.progress, project.skipped()
    with project.database.snapshot() as index:
        files, chunks, symbols = index.counts()
        rows, encodings = index.paths, index.legacy_encodings()
        errors = {index.files[file_id].path: lines for file_id, lines in index.error_lines.items()}
    broken = [PathNote(path=name, reason=f"line {lines}") for name, lines in sorted(errors.items())]
    unparsed = [PathNote(path=file.path, reason=file.problem) for file in rows.values() if file.problem]
    legacy = [PathNote(path=name, reason=f"read as {encoding}") for name, encoding in encodings.items()]
    page = paginate(
        sorted(skipped.items(), key=lambda item: (item[1] in _ROUTINE, item[1] == reasons.BINARY, item[0])),
        lambda item: PathNote(path=item[0], reason=item[1]),
        identity=lambda item: item,
        limit=limit,
        token_budget=token_budget,
        cursor=cursor,
        reserved=600
        + sum(len(note.render()) for notes in (unparsed, broken, legacy) for note in notes[:_SHOWN_IN_TEXT]),
    )
    file = None if path is None else _explain(project, relative_path(project.root, path), rows, encodings, skipped)
    if file and file.path in errors:
        file.reason += f"; syntax errors may hide definitions at line {errors[file.path]}"
    vectors = Vectors(**asdict(call.projects.vectors.status(project.database)))
    if state == "indexing" and vectors.state == "complete":
        vectors.state = "running"
    return IndexStatus(
        project_id=project.id,
        path=str(project.root),
        state=state,
        progress=JobProgress(**asdict(progress)) if progress else None,
        freshness=project.freshness,
        files=files,
        chunks=chunks,
        symbols=symbols,
        languages=dict(Counter(file.language for file in rows.values()).most_common()),
        vectors=vectors,
        skipped=page.rows,
        skipped_counts=dict(Counter(skipped.values()).most_common()),
        unparsed=unparsed[:_NOTES_LISTED],
        unparsed_count=len(unparsed),
        syntax_errors=broken[:_NOTES_LISTED],
        syntax_errors_count=len(broken),
        legacy_encoded=legacy[:_NOTES_LISTED],
        legacy_encoded_count=len(legacy),
        file=file,
        pending_files=pending,
        omitted=page.omitted,
        next_cursor=page.next_cursor,
    )


def _explain(
    project: Project, path: str, rows: Mapping[str, FileRow], encodings: dict[str, str], skipped: dict[str, str]
) -> PathStatus:
    if file := rows.get(path):
        how = f"as text only: {file.problem}" if file.problem else f"as {file.language}"
        if path in encodings:
            how += f", read as {encodings[path]}"
        return PathStatus(path=path, indexed=True, reason=f"indexed {how}")
    if inside := sum(not path or each.startswith(f"{path}/") for each in rows):
        return PathStatus(path=path or ".", indexed=True, reason=f"a folder with {counted(inside, 'indexed file')}")
    pure = PurePosixPath(path)
    if holder := next((each for each in map(str, (pure, *pure.parents)) if each in skipped), None):
        why = skipped[holder] if holder == path else f"{holder}: {skipped[holder]}"
    elif not reasons.VERSION_CONTROL_FOLDERS.isdisjoint(pure.parts):
        why = reasons.VERSION_CONTROL
    elif not os.path.lexists(project.root / path):
        why = "no such file"
    else:
        why = "a folder with no indexed file" if os.path.isdir(project.root / path) else "not read yet"
    return PathStatus(path=path or ".", indexed=False, reason=f"not indexed: {why}")
