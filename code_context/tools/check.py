"""`check_index`: look for damage in all that is stored, and mend what can be rebuilt."""

import shutil

from code_context import limits
from code_context.tools.arguments import ProjectId
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import Result, counted


class Checked(Result):
    project_id: str
    ok: bool  # As things stand now, after any repair.
    problems: list[str]
    repaired: bool

    def body(self) -> list[str]:
        if not self.problems:
            return [f"{self.project_id}: no problem in SQLite, the word index, vectors, FAISS or disk space."]
        ending = (
            "All mended." if self.ok else "Not all could be mended." if self.repaired else "repair=true mends these."
        )
        return [f"{self.project_id}: {counted(len(self.problems), 'problem')}", *self.problems, ending]


@tool("adds")
def check_index(call: Call, project_id: ProjectId, repair: bool = False) -> Checked:
    """Validate a project's index: SQLite, the word index, vectors, FAISS and disk space. repair=true mends it."""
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
    problems = damage + vectors + disk
    ok = not problems or (repair and not disk and not call.projects.vectors.check(project.database, False))
    return Checked(project_id=project.id, ok=ok, problems=problems, repaired=repair and bool(damage or vectors))
