"""`GET /api/v1/events`: the state of projects, jobs and vectors, and then each change to it.

A project is looked at only when it says that it has changed, and only while somebody reads. Nothing is queued for a
reader: it is sent whatever differs from what it was last sent, so one that lags costs no memory and ends up right.
"""

import asyncio
import contextlib
import json
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Literal, NamedTuple

from sse_starlette import EventSourceResponse
from sse_starlette.sse import SendTimeoutError
from starlette.types import Receive, Scope, Send

from code_context import limits
from code_context.errors import LimitExceeded
from code_context.indexing.project import Project
from code_context.indexing.projects import Projects
from code_context.server import activity, page
from code_context.server.calls import RecentCalls

log = logging.getLogger(__name__)

# Changes that come closer together than this are told as one.
_PAUSE_SECONDS = 0.25
_MODEL_SECONDS = 1
# The console takes a silence of more than twice this for a daemon that hangs.
_PING_SECONDS = 5


class Topic(NamedTuple):
    event: Literal["project", "job", "vectors", "calls"]
    project_id: str = ""


_Told = dict[Topic, dict[str, object]]
_CALLS = Topic("calls")


class Events:
    """For the event loop's thread only."""

    def __init__(self, projects: Projects, calls: RecentCalls) -> None:
        self._projects, self._calls = projects, calls
        self._readers: set[asyncio.Event] = set()
        self._following: asyncio.Task[None] | None = None
        self._state: _Told | None = None  # None until the first look has ended.
        self._closed = False

    def response(self, is_admitted: Callable[[], bool]) -> EventSourceResponse:
        """It ends with the daemon, or in place of the first event after `is_admitted` has turned false."""
        if len(self._readers) >= limits.EVENT_READERS:
            raise LimitExceeded(f"{limits.EVENT_READERS} clients are following events already. Close one.")
        events = self._read(is_admitted)
        return _Stream(events, headers=page.HEADERS, ping=_PING_SECONDS, send_timeout=limits.SLOW_READER_SECONDS)

    def close(self) -> None:
        self._closed = True
        self._wake_readers()

    async def _read(self, is_admitted: Callable[[], bool]) -> AsyncIterator[dict[str, str]]:
        sent: _Told | None = None
        with self._reading() as woken:
            while not self._closed and is_admitted():
                woken.clear()
                if (state := self._state) is not None:
                    for name, fields in _differences(sent or {}, state):
                        yield {"event": name, "data": json.dumps(fields)}
                    if sent is None:
                        yield {"event": "ready", "data": "{}"}
                    sent = state
                await woken.wait()

    @contextlib.contextmanager
    def _reading(self) -> Iterator[asyncio.Event]:
        woken = asyncio.Event()
        self._readers.add(woken)
        self._following = self._following or asyncio.create_task(self._follow())
        try:
            yield woken
        finally:
            self._readers.remove(woken)
            if not self._readers and self._following:
                self._following.cancel()
                self._following = self._state = self._projects.listener = self._calls.listener = None

    async def _follow(self) -> None:
        loop, stirred = asyncio.get_running_loop(), asyncio.Event()
        changed: set[Path] = set()

        def note(folder: Path) -> None:
            changed.add(folder)
            stirred.set()

        self._projects.listener = lambda folder: loop.call_soon_threadsafe(note, folder)
        self._calls.listener = stirred.set
        seen: dict[Project, _Told] = {}
        model = self._projects.vectors.model_state
        while True:
            stirred.clear()
            if model != (model := self._projects.vectors.model_state):
                seen = {}
            current = {project: told for project, told in seen.items() if project.database.folder not in changed}
            changed.clear()
            seen = await asyncio.to_thread(self._look, current)
            self._state = {topic: fields for told in seen.values() for topic, fields in told.items()}
            self._state[_CALLS] = {"ended": self._calls.ended}
            self._wake_readers()
            await asyncio.sleep(_PAUSE_SECONDS)
            # A download or a preparation is one long step, whose progress the model does not announce.
            is_embedding = any(it.event == "vectors" and self._state[it]["state"] == "running" for it in self._state)
            while not stirred.is_set() and model == self._projects.vectors.model_state:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(stirred.wait(), _MODEL_SECONDS if is_embedding else None)

    def _look(self, current: dict[Project, _Told]) -> dict[Project, _Told]:
        return {project: current.get(project) or self._told_of(project) for project in self._projects.all()}

    def _told_of(self, project: Project) -> _Told:
        try:
            standing = activity.standing_of(project, self._projects)
            self._projects.release_if_inactive(project)
        except Exception:
            log.exception("Looking at %s failed", project.id)
            return {}
        about = {"path": str(project.root), "state": standing.state, "error": standing.error}
        told: _Told = {Topic("project", project.id): about | {"freshness": project.freshness}}
        if standing.job:
            told[Topic("job", project.id)] = asdict(standing.job)
        if standing.vectors:
            told[Topic("vectors", project.id)] = asdict(standing.vectors)
        return {topic: {"project_id": project.id, **fields} for topic, fields in told.items()}

    def _wake_readers(self) -> None:
        for woken in self._readers:
            woken.set()


class _Stream(EventSourceResponse):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        except* SendTimeoutError:
            log.warning("Dropped a reader of events that took nothing for %s s", limits.SLOW_READER_SECONDS)


def _differences(sent: _Told, state: _Told) -> Iterator[tuple[str, dict[str, object]]]:
    """An id that now stands for another folder is removed, and then told anew."""
    removed = set()
    for topic, fields in sent.items():
        if topic.event == "project" and state.get(topic, {}).get("path") != fields["path"]:
            removed.add(topic.project_id)
            yield topic.event, fields | {"state": "removed", "error": None}
    for topic, fields in state.items():
        if topic.project_id in removed or sent.get(topic) != fields:
            yield topic.event, fields
