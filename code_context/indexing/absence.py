"""Tell a project's folder that was deleted from one whose disk is unplugged, or that is away for a moment."""

import contextlib
import os
import time

from code_context.errors import CodeContextError
from code_context.indexing.project import Project
from code_context.platform.files import device_of
from code_context.sources.text import stamp_of

# Long enough to clone it again, or to move it back.
CLONE_GRACE_SECONDS = 600


class Absences:
    def __init__(self) -> None:
        self._missing_since: dict[Project, float] = {}

    def deleted(self, projects: list[Project]) -> list[Project]:
        now = time.monotonic()
        missing = [project for project in projects if stamp_of(project.root) is None]
        self._missing_since = {project: self._missing_since.get(project, now) for project in missing}
        return [
            project
            for project, since in self._missing_since.items()
            if _has_its_repository(project) or (now - since >= CLONE_GRACE_SECONDS and _has_its_disk(project))
        ]


def _has_its_repository(project: Project) -> bool:
    """Then it was a worktree: an unplugged disk takes both."""
    repository = project.registration.repository
    return bool(repository and os.path.exists(repository))


def _has_its_disk(project: Project) -> bool:
    if not project.started:
        return True  # It has no index to lose.
    with contextlib.suppress(OSError, CodeContextError):
        nearest = next(folder for folder in project.root.parents if os.path.exists(folder))
        return device_of(nearest) == project.database.device
    return False
