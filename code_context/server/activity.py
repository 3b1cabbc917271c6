"""What the daemon is doing: its jobs, its memory and the end of its log. Looking starts no work."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import psutil

from code_context import limits
from code_context.errors import CodeContextError
from code_context.indexing.project import Project, State
from code_context.indexing.projects import Projects
from code_context.server.instance import LOG_NAME
from code_context.settings import Settings
from code_context.tools.replies import clip, counted
from code_context.vectors.scheduler import VectorStatus

_LOG_TAIL_BYTES = 128 * 1024
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+(?=@)")
_HIDDEN = "[hidden]"
_ROLES = {"code_context.indexing": "parser", "code_context.embedding": "model", "code_context": "worker"}


@dataclass(frozen=True, slots=True)
class JobRow:
    project_id: str
    kind: Literal["index", "vectors"]
    state: Literal["running", "failed", "done"]
    detail: str
    percent: float | None = None
    seconds_left: float | None = None
    ended_at: float | None = None


@dataclass(frozen=True, slots=True)
class Standing:
    """One project as it was last seen."""

    state: State
    error: str | None
    job: JobRow | None  # The index job that runs, or else the last.
    vectors: VectorStatus | None


@dataclass(frozen=True, slots=True)
class Process:
    pid: int
    role: str
    resident_bytes: int


def jobs(projects: Projects) -> list[JobRow]:
    """What runs or has failed, then each project's last index job."""
    found = [job for project in projects.all() for job in _jobs_of(project, projects)]
    projects.release_inactive()
    return sorted(found, key=lambda job: (job.state == "done", -(job.ended_at or 0)))


def processes() -> list[Process]:
    daemon, found = psutil.Process(), []
    for process in (daemon, *daemon.children(recursive=True)):
        with contextlib.suppress(psutil.Error, OSError):  # It has ended meanwhile, or has not quite started.
            role = "daemon" if process is daemon else _role(process)
            found.append(Process(process.pid, role, process.memory_info().rss))
    return found


def log_lines(settings: Settings) -> list[str]:
    try:
        with (settings.home / LOG_NAME).open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
            tail = file.read(_LOG_TAIL_BYTES).decode(errors="replace")
    except FileNotFoundError:
        return []
    for secret in (settings.token, settings.embedding_key):
        if value := secret and secret.get_secret_value():
            tail = tail.replace(value, _HIDDEN)
    lines = _URL_CREDENTIALS.sub(_HIDDEN, tail).splitlines()
    if start:
        # A line that the seek cut could begin with half a secret.
        lines = lines[1:]
    return [clip(line) for line in lines[-limits.RECENT_LOG_LINES :]]


def standing_of(project: Project, projects: Projects) -> Standing:
    job = _index_job(project)
    try:
        state = project.state
        # Until there is an index, vectors only wait, and no job of theirs runs.
        is_waiting = projects.settings.embedder != "none" and not (project.started and project.database.complete)
    except CodeContextError as error:
        return Standing("failed", str(error), job, None)
    try:
        vectors = None if is_waiting else projects.vectors.status(project.database)
    except CodeContextError as error:
        vectors = VectorStatus("failed", detail=str(error))
    return Standing(state, job.detail if job and state == "failed" else None, job, vectors)


def _index_job(project: Project) -> JobRow | None:
    if progress := project.progress:
        percent = 100 * progress.done / max(1, progress.total)
        stage = "Searches work already. Uses are recorded in " if progress.is_second_pass else ""
        detail = f"{stage}{progress.done} of {counted(progress.total, 'file')}"
        return JobRow(project.id, "index", "running", detail, percent, progress.seconds_left)
    if run := project.failed_start or project.last_run:
        detail = run.failure or f"{counted(run.files, 'file')} in {run.seconds:.1f} s"
        return JobRow(project.id, "index", "failed" if run.failure else "done", detail, ended_at=run.ended_at)
    return None


def _jobs_of(project: Project, projects: Projects) -> Iterator[JobRow]:
    standing = standing_of(project, projects)
    if standing.job:
        yield standing.job
    vectors = standing.vectors
    if vectors and vectors.state == "running":
        yield JobRow(project.id, "vectors", "running", vectors.detail or "", vectors.percent, vectors.seconds_left)
    elif vectors and vectors.state == "failed":
        yield JobRow(project.id, "vectors", "failed", vectors.detail or "")


def _role(process: psutil.Process) -> str:
    """Never the command line itself, which for a project's own command may hold anything."""
    words = process.cmdline()
    ours = (role for package, role in _ROLES.items() if any(word.startswith(f"{package}.") for word in words))
    return next(ours, None) or str(process.name())
