"""All registered projects, and the parsers, watches and model that they share."""

import contextlib
import logging
import os
import shutil
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from code_context.errors import CodeContextError, Conflict, Interrupted, InvalidArgument, NotFound, UnknownProject
from code_context.indexing import roots
from code_context.indexing.absence import Absences
from code_context.indexing.job_queue import JobQueue
from code_context.indexing.packages import PackageStore
from code_context.indexing.parsers import Parsers
from code_context.indexing.project import Project
from code_context.indexing.purge import purge_secrets
from code_context.languages.dealings import PACKAGINGS
from code_context.platform.resources import release_freed_memory
from code_context.platform.spelling import folded, true_path
from code_context.platform.tripwires import Tripwires
from code_context.platform.watcher import WatchBudget
from code_context.settings import Settings
from code_context.sources.git import repository_of
from code_context.store.database import DamagedDatabase
from code_context.store.facts import LacksUses
from code_context.store.project_database import ProjectDatabase
from code_context.store.registry import Registration, Registry
from code_context.vectors.scheduler import VectorScheduler

log = logging.getLogger(__name__)
T = TypeVar("T")

# Only the projects asked about most recently keep their watches, open files and caches.
ACTIVE_PROJECTS = 12
# The files of the other projects that keep their caches after a question about all. Each takes about 2 kB.
_CACHED_FILES = 25_000
_IDS_IN_AN_ERROR = 30


class Projects:
    def __init__(self, settings: Settings, watches: WatchBudget | None = None) -> None:
        self.settings = settings
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._registry = Registry(settings.home)
        registrations = self._registry.all_or_start_afresh()
        # Told a project's data folder, on any thread, whenever its state may have changed. It must return at once.
        self.listener: Callable[[Path], object] | None = None
        self.vectors = VectorScheduler(settings, self._announce)
        self.parsers = Parsers(settings.home)
        self.packages = PackageStore(settings.home, self.parsers)
        self._jobs = JobQueue(self.parsers)
        self._watches = watches or WatchBudget()
        self.tripwires = Tripwires(is_on=settings.watch)
        self._lock = threading.RLock()
        self._healing = threading.Lock()
        self._absences = Absences()
        self._rebuilds = 0
        self._active: OrderedDict[Project, None] = OrderedDict()
        self._by_id = {each.id: self._project(each) for each in registrations}
        for project in self.all():
            if roots.holds_credentials(project.root):
                log.warning("%s holds programs' settings and credentials, and can no longer be a project", project.root)
                self.remove(project)
        purge_secrets(settings)

    def all(self) -> list[Project]:
        with self._lock:
            return sorted(self._by_id.values(), key=lambda project: project.id)

    def register(self, root: Path, project_id: str | None = None, *, automatic: bool = False) -> Project:
        roots.check_root(root, self.settings)
        if project_id is not None:
            roots.check_id(project_id)
        repository = repository_of(root)
        with self._lock:
            if project := self._by_root().get(root):
                if project_id not in (None, project.id):
                    raise Conflict(f"{root} is already registered as {project.id}. Use that id, or remove it first.")
                if project.registration.automatic and not automatic:
                    project.registration = project.registration._replace(automatic=False)
                    self._registry.save(project.registration)
                return project
            if project_id in self._by_id:
                raise Conflict(f"The id {project_id} is taken by {self._by_id[project_id].root}. Choose another.")
            registration = Registration(project_id or roots.free_id(root, self._by_id), root, automatic, repository)
            self._registry.save(registration)
            project = self._by_id[registration.id] = self._project(registration)
            log.info("Registered %s as %s", root, project.id)
            self._announce(project.database.folder)
            return project

    def called(self, project_id: str) -> Project | None:
        """The project with this id, or the only one whose id differs from it in case alone."""
        alike = [project for project in self.all() if project.id.casefold() == project_id.casefold()]
        return alike[0] if len(alike) == 1 else self._by_id.get(project_id)

    def find(self, name: str, *, register: bool = True) -> Project:
        """`name` is an id, or an absolute path whose git work tree is registered if need be."""
        name = name.strip()
        if name == "*":
            raise InvalidArgument("This tool works on one project at a time. Give an id or a path, not '*'.")
        if not roots.is_path(name):
            if project := self.called(name):
                return project
            raise self._unknown(f"No project is called {name[: roots.LONGEST_ID]!r}. Give an id or an absolute path.")
        path, by_root = roots.real_path(name), self._by_root()
        if path in by_root:
            return by_root[path]
        # A deleted worktree must not be answered from the project around it.
        if not os.path.lexists(path):
            raise NotFound(f"{path} does not exist on the daemon's machine. Check the path.")
        root = roots.owning_root(path, by_root)
        if root is None or not (register or root in by_root):
            raise self._unknown(f"{path} is in no registered project. Call register_project with its project's folder.")
        if root not in by_root:
            roots.check_root(root, self.settings)
        folder = path if os.path.isdir(path) else path.parent
        if not (root in by_root and by_root[root].has_files_in(folder)):
            roots.check_inside(root, folder, self.settings)
        return by_root.get(root) or self.register(root, automatic=True)

    def remove(self, project: Project) -> None:
        """Delete its index. Its folder, notes and checkpoints stay."""
        project.close()
        with self._lock:
            if self._by_id.get(project.id) is project:
                self._registry.remove(project.id)
                del self._by_id[project.id]
                self._active.pop(project, None)
                shutil.rmtree(project.database.folder, ignore_errors=True)
                log.info("Removed %s", project.id)
                self._announce(project.database.folder)

    def activate(self, project: Project) -> None:
        """Note that a project is being asked about, and rest the one that has waited longest."""
        with self._lock:
            is_new = project not in self._active
            self._active[project] = None
            self._active.move_to_end(project)
            resting = self._active.popitem(last=False)[0] if len(self._active) > ACTIVE_PROJECTS else None
        if resting:
            resting.rest()
        if is_new and self.settings.watch:
            project.watch(self._watches)

    def is_active(self, project: Project) -> bool:
        return project in self._active

    def activate_if_room(self, project: Project) -> bool:
        """For one that is read for another's sake, which must not put any to rest. Return whether it is active."""
        if not self.is_active(project) and len(self._active) < ACTIVE_PROJECTS:
            self.activate(project)
        return self.is_active(project)

    def release_if_inactive(self, project: Project) -> None:
        if not self.is_active(project) and not project.progress:
            project.database.release()

    def release_inactive(self, *, all_were_asked: bool = False) -> None:
        """A question about all projects is mostly followed by another, so after one, small ones keep their caches."""
        room = _CACHED_FILES if all_were_asked else 0
        for project in sorted(self.all(), key=lambda it: it.file_count):
            if project not in self._active and not project.progress:
                room -= project.file_count
                (project.database.shrink if room > 0 else project.database.release)()
        release_freed_memory()

    def healing(self, work: Callable[[], T]) -> T:
        """Run `work`, and again after starting afresh an index that is damaged, or waiting for uses that it lacks."""
        for _ in range(len(self._by_id) + 1):
            rebuilds = self._rebuilds
            try:
                return work()
            except Interrupted:
                pass
            except LacksUses as lack:
                if waited_for := self._by_root().get(lack.root):
                    waited_for.catch_up(waited_for.refresh(), time.monotonic())
            except DamagedDatabase as damage:
                if self.packages.discard(damage.path):
                    continue
                project = next((each for each in self.all() if each.database.path == damage.path), None)
                if not project:
                    raise
                with self._healing:
                    # Several calls can meet the same damage.
                    if rebuilds == self._rebuilds:
                        log.warning("Rebuilding the index of %s: %s", project.id, damage.__cause__ or "it is gone")
                        project.rebuild()
                        self._rebuilds += 1
        return work()

    def resume(self) -> None:
        """After a start, go on with unfinished first indexes and with the vectors that are owed."""
        for project in self.all():
            self._respell(project)
        for project in self.all():
            try:
                if project.started and project.database.complete:
                    self.vectors.wake(project.database)
                elif project.started:
                    project.refresh(background=True)
                # The first question that looks for siblings would otherwise read every project's manifests.
                for family in PACKAGINGS:
                    project.manifests.dealings(family, project.last_run)
            except CodeContextError as error:
                log.warning("Cannot resume %s: %s", project.id, error)
        self.release_inactive()

    def remove_deleted(self) -> None:
        """Those that were registered automatically, and whose folders have certainly been deleted."""
        for project in self._absences.deleted([each for each in self.all() if each.registration.automatic]):
            self.remove(project)

    def collect_garbage(self) -> None:
        self.remove_deleted()
        self.packages.collect_garbage()
        with contextlib.suppress(CodeContextError):
            self.vectors.collect([project.database for project in self.all() if project.started])
        self.release_inactive()

    def close(self) -> None:
        for project in self.all():
            project.interrupt()
        self.parsers.close()
        self.vectors.close()
        for project in self.all():
            project.close()
        self._jobs.close()
        self.packages.close()
        self.tripwires.close()
        self._registry.close()

    def _respell(self, project: Project) -> None:
        """Its folder was registered in another case or encoding than the disk has it in, or renamed to one."""
        root = true_path(project.root)
        if str(root) != str(project.root) and folded(str(root)) == folded(str(project.root)):
            self.remove(project)
            # It may be registered in that spelling too.
            with contextlib.suppress(CodeContextError):
                self.register(root, project.id, automatic=project.registration.automatic)

    def _project(self, registration: Registration) -> Project:
        return Project(
            registration,
            self.settings,
            self._jobs,
            self.vectors,
            self._twin_of,
            self.packages,
            self.tripwires,
            self._announce,
        )

    def _announce(self, folder: Path) -> None:
        if listener := self.listener:
            listener(folder)

    def _by_root(self) -> dict[Path, Project]:
        return {project.root: project for project in self.all()}

    def _twin_of(self, project: Project) -> ProjectDatabase | None:
        """The index of another worktree of the same repository: copying it is far quicker than parsing."""
        repository = repository_of(project.root) if _is_work_tree(project.root) else None
        for other in self.all() if repository else ():
            if other is not project and other.registration.repository == repository and _is_work_tree(other.root):
                with contextlib.suppress(CodeContextError):
                    # Its path may hold another repository by now.
                    if other.started and other.database.complete and repository_of(other.root) == repository:
                        return other.database
        return None

    def _unknown(self, message: str) -> UnknownProject:
        ids = [project.id for project in self.all()]
        more = f" and {len(ids) - _IDS_IN_AN_ERROR} more" if len(ids) > _IDS_IN_AN_ERROR else ""
        return UnknownProject(f"{message} Known projects: {', '.join(ids[:_IDS_IN_AN_ERROR]) or 'none yet'}{more}.")


def _is_work_tree(root: Path) -> bool:
    return os.path.exists(root / ".git")
