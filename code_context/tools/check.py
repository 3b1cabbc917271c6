"""`check_index`: look for damage in all that is stored, and mend what can be rebuilt."""

import contextlib
import shutil

from code_context import limits
from code_context.errors import CodeContextError
from code_context.store.database import DamagedDatabase
from code_context.store.registry import Registry
from code_context.tools.arguments import ProjectId
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import Result, counted


class Checked(Result):
    project_id: str
    ok: bool  # As things stand now, after any repair.
    problems: list[str]
    repaired: bool
    repairable: bool  # Whether a repair would mend all of them.

    def body(self) -> list[str]:
        if not self.problems:
            parts = "SQLite, the word index, vectors, FAISS, notes, checkpoints, trust or disk space"
            return [f"{self.project_id}: no problem in {parts}."]
        if self.ok:
            ending = "All mended."
        elif self.repaired:
            ending = "Not all could be mended."
        else:
            ending = "repair=true mends these." if self.repairable else "repair=true mends the index and vectors only."
        return [f"{self.project_id}: {counted(len(self.problems), 'problem')}", *self.problems, ending]


@tool("adds")
def check_index(call: Call, project_id: ProjectId, repair: bool = False) -> Checked:
    """Validate a project's index, vectors, notes, checkpoints, trust and disk space. repair=true mends the index."""
    project = call.projects.find(project_id)
    damage = project.database.problems() if project.started else []
    if damage and repair:
        project.rebuild()
    if repair or not damage:
        with call.open(project.id):
            pass
    vectors = call.projects.vectors.check(project.database, repair) if repair or not damage else []
    free = shutil.disk_usage(call.services.settings.home).free
    is_low = free < limits.FILE_BYTES * 50
    disk = [f"Only {free >> 20} MB are free in the data folder: free some space."] if is_low else []
    spoilt, losses = _check_stores(call, repair)
    try:
        losses += _check_registry(call, repair)
    except CodeContextError as error:
        spoilt.append(str(error))
    beyond_repair = disk + spoilt
    problems = damage + vectors + losses + beyond_repair
    ok = not problems or (repair and not beyond_repair and not call.projects.vectors.check(project.database, False))
    repaired = repair and bool(damage or vectors or losses)
    return Checked(project_id=project.id, ok=ok, problems=problems, repaired=repaired, repairable=not beyond_repair)


def _check_stores(call: Call, repair: bool) -> tuple[list[str], list[str]]:
    """The users' stores that are damaged, which no repair touches, and those that were lost, which a repair accepts."""
    spoilt, losses = [], []
    for store in call.services.workspace.stores:
        if problems := store.problems():
            spoilt += problems
        elif loss := store.loss():
            losses.append(loss)
            if repair:
                store.accept_loss()
    return spoilt, losses


def _check_registry(call: Call, repair: bool) -> list[str]:
    """What it has lost is still known to the daemon, until that stops."""
    with contextlib.closing(Registry(call.services.settings.home)) as registry:
        if causes := registry.problems():
            raise DamagedDatabase(registry.path, causes[0])
        before, stored = call.projects.all(), {each.id for each in registry.all()}
        # Asked twice, so that a project which comes or goes meanwhile is not taken for lost.
        lost = [each for each in call.projects.all() if each in before and each.id not in stored]
        for project in lost if repair else ():
            registry.save(project.registration)
    return [f"{registry.path} was deleted or replaced, and lacks {counted(len(lost), 'project')}."] if lost else []
