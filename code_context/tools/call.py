"""What a tool is given to work with: the daemon's services, and a way past the freshness barrier."""

import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from code_context import limits
from code_context.errors import CodeContextError, Interrupted, NotReady
from code_context.hints.untold import Untold
from code_context.indexing.neighbours import Neighbours
from code_context.indexing.project import Report, Snapshot
from code_context.indexing.projects import Projects
from code_context.settings import Settings
from code_context.store.database import DamagedDatabase
from code_context.workspace.workspace import Workspace

ALL_PROJECTS = "*"


class Services:
    """Everything that lives as long as the daemon. Wiring only."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.projects = Projects(settings)
        self.workspace = Workspace(settings.home, self.projects.parsers)
        self.untold = Untold()

    def close(self) -> None:
        self.workspace.close()
        self.projects.close()


@dataclass(slots=True)
class Snapshots:
    each: list[Snapshot] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)  # Under `*`, why a project could not answer.

    @property
    def pending_files(self) -> int:
        return sum(snapshot.pending_files for snapshot in self.each)


def _tell_nobody(done: float, total: float | None, message: str) -> None:
    pass


@dataclass(frozen=True, slots=True)
class Call:
    services: Services
    report: Report = _tell_nobody  # Progress for the client: done, total, message.
    abandoned: threading.Event = field(default_factory=threading.Event)  # Set once nobody waits for the answer.

    @property
    def projects(self) -> Projects:
        return self.services.projects

    @contextlib.contextmanager
    def open(self, project_id: str, *, needs_uses: bool = True, across_projects: bool = False) -> Iterator[Snapshot]:
        """The project's index, with every write that came before this call, or a count of those it lacks.

        Without `needs_uses` it does not wait for a second pass. Should the tool read uses after all, it is run again.
        """
        asked_at = time.monotonic()
        project = self.projects.find(project_id)
        self.projects.activate(project)
        pending = project.catch_up(project.refresh(needs_uses=needs_uses), asked_at, self.report, needs_uses=needs_uses)
        if project.ready:
            self.projects.vectors.wake(project.database)
        with (
            project.snapshot(pending) as snapshot,
            Neighbours(self.projects, snapshot, self.report, is_thorough=across_projects) as neighbours,
        ):
            yield neighbours.asked

    @contextlib.contextmanager
    def open_many(self, project_id: str, *, needs_uses: bool = True) -> Iterator[Snapshots]:
        """As `open`, but `*` gives every project that can answer."""
        if project_id.strip() != ALL_PROJECTS:
            with self.open(project_id, needs_uses=needs_uses) as snapshot:
                yield Snapshots([snapshot])
            return
        asked_at, opened = time.monotonic(), Snapshots()
        tickets, pending = {}, {}
        patience = limits.ALL_PROJECTS_WAIT_SECONDS
        # All the jobs start before any is waited for, and those that have an index come first.
        for project in sorted(self.projects.all(), key=lambda it: not it.started):
            with _noting(opened.unavailable, project.id):
                if not project.started and time.monotonic() > asked_at + patience:
                    raise NotReady("It has not been indexed yet. Ask again, or ask about it alone.")
                tickets[project] = project.refresh(background=True)
        for project in sorted(tickets, key=lambda it: it.id):
            with _noting(opened.unavailable, project.id):
                pending[project] = project.catch_up(tickets[project], asked_at, self.report, patience, needs_uses)
        with contextlib.ExitStack() as stack:
            stack.callback(self.projects.release_inactive, all_were_asked=True)
            for project, count in pending.items():
                with _noting(opened.unavailable, project.id):
                    opened.each.append(stack.enter_context(project.snapshot(count)))
            yield opened


@contextlib.contextmanager
def _noting(unavailable: dict[str, str], project_id: str) -> Iterator[None]:
    try:
        yield
    except (DamagedDatabase, Interrupted):
        raise  # These are mended, and the call is run again.
    except CodeContextError as error:
        unavailable[project_id] = str(error)
