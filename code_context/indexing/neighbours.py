"""The other registered projects, as one question may open them. Each passes its own freshness check."""

import contextlib
import functools
import math
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from code_context import cancellation, limits
from code_context.errors import CodeContextError, Interrupted, NotReady
from code_context.indexing.project import Project, Report, Snapshot
from code_context.indexing.projects import Projects
from code_context.languages.dealings import Dealings
from code_context.sources.clones import whereabouts_of
from code_context.store.database import DamagedDatabase


@dataclass(frozen=True, slots=True, kw_only=True)
class SnapshotAmongOthers(Snapshot):
    neighbours: "Neighbours"


def neighbours_of(snapshot: Snapshot) -> "Neighbours | None":
    return snapshot.neighbours if isinstance(snapshot, SnapshotAmongOthers) and not snapshot.package else None


class Neighbours(contextlib.ExitStack):
    """It does nothing until it is asked, and keeps what it has opened until the question ends."""

    def __init__(self, projects: Projects, asked: Snapshot, report: Report, *, is_thorough: bool) -> None:
        """Only a thorough one opens any number of projects, and those that no manifest ties to the asked one."""
        super().__init__()
        self.is_thorough = is_thorough
        self.most_projects = math.inf if is_thorough else limits.COUNTED_PROJECTS
        self.unavailable: dict[str, str] = {}  # By id, why a project that was wanted could not answer.
        self._projects, self._report = projects, report
        self.asked = self._among_others(asked)
        self._opened: dict[Project, Snapshot | None] = {asked.project: self.asked}
        self._dealings: dict[str, dict[Project, Dealings]] = {}
        self._refreshed = 0
        self._whereabouts = functools.cache(whereabouts_of)

    @functools.cached_property
    def others(self) -> list[Project]:
        """One that was registered before `PROJECTS_ROOT` was narrowed is no longer looked at."""
        allowed = self._projects.settings.projects_root
        others = (it for it in self._projects.all() if it is not self.asked.project)
        start = os.path.join(allowed, "") if allowed else ""  # noqa: PTH118 - text is far quicker to compare.
        return [it for it in others if f"{it.root}{os.sep}".startswith(start)] if start else list(others)

    def dealings(self, family: str) -> dict[Project, Dealings]:
        """What each project's manifests seem to say. Only an opened one's index is to be believed."""
        if family not in self._dealings:
            self._projects.tripwires.poll()
            self._dealings[family] = {
                it: it.manifests.dealings(family, it.last_run, looks_again=self.is_thorough)
                for it in (self.asked.project, *self.others)
            }
        return self._dealings[family]

    def are_copies(self, one: Project, other: Project) -> bool:
        """Whether they are worktrees, clones or nested folders of one repository."""
        return self._whereabouts(one.root).is_copy_of(self._whereabouts(other.root))

    def at_hand(self) -> list[Project]:
        """Those that can be searched in passing: all that have an index if they are few, or else the recently used."""
        if self.is_thorough:
            return self.others
        is_few = len(self.others) <= limits.COUNTED_PROJECTS
        return [it for it in self.others if (is_few or self._projects.is_active(it)) and it.started]

    def open(self, projects: Sequence[Project]) -> list[Snapshot]:
        """Those that can answer. All the jobs start before any is waited for, and those with an index come first."""
        new = sorted((it for it in projects if it not in self._opened), key=lambda it: not it.started)
        tickets, unstarted = {}, {it for it in new if not it.started}
        for project in new:
            cancellation.check()
            with self.noting(project):
                tickets[project] = self._refresh(project)
        for project, ticket in tickets.items():
            # In passing, only the question that starts a first index waits for it, and no longer than for an edit.
            patience = limits.EDIT_WAIT_SECONDS if project.ready or project in unstarted else 0
            with self.noting(project):
                at_most = limits.ALL_PROJECTS_WAIT_SECONDS if self.is_thorough else patience
                pending = project.catch_up(ticket, self._first_opened_at, self._report, at_most)
                self._opened[project] = self._among_others(self.enter_context(project.snapshot(pending)))
        return [found for it in projects if (found := self._opened.get(it))]

    @contextlib.contextmanager
    def noting(self, project: Project) -> Iterator[None]:
        """What goes wrong inside is put down to that project, and the question goes on."""
        try:
            yield
        except (DamagedDatabase, Interrupted):
            raise  # These are mended, and the call is run again.
        except CodeContextError as error:
            self.unavailable[project.id] = str(error)
            self._opened.setdefault(project, None)

    def _refresh(self, project: Project) -> int:
        is_late = time.monotonic() > self._first_opened_at + limits.ALL_PROJECTS_WAIT_SECONDS
        if self._refreshed >= self.most_projects:
            raise NotReady("one of many; across_projects=true searches it")
        if is_late and not project.started:
            raise NotReady("not indexed yet; ask again")
        if not self._projects.activate_if_room(project):
            self.callback(self._projects.release_if_inactive, project)
        self._refreshed += 1
        return project.refresh(background=True)

    @functools.cached_property
    def _first_opened_at(self) -> float:
        """All waits count from here, however long the asked project's own index took."""
        return time.monotonic()

    def _among_others(self, own: Snapshot) -> SnapshotAmongOthers:
        return SnapshotAmongOthers(own.project, own.index, own.pending_files, own.left_out, neighbours=self)
