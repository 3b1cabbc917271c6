"""How replies count, list and page what was found in other projects."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Self

from pydantic import Field, PrivateAttr

from code_context.analysis.across import Across
from code_context.analysis.consumers import ProjectUses
from code_context.analysis.links import Certainty
from code_context.indexing.neighbours import neighbours_of
from code_context.indexing.project import Snapshot
from code_context.tools.replies import Record, counted, listing
from code_context.tools.unsearched import unsearched

AcrossProjects = Annotated[bool, Field(description="List uses in other projects too")]

_NAMED_PROJECTS = 5
_CAUSE_CHARACTERS = 200


class UsesInProject(Record):
    project_id: str
    resolved: int  # Lines.
    possible: int
    overrides: int  # Definitions, unless the reply counts them among its lines.
    doubt: str | None  # Why uses that are bound are no more than possible.

    @classmethod
    def of(cls, uses: ProjectUses, certainties: Iterable[Certainty], overrides: int = 0) -> Self:
        counts = Counter(certainties)
        return cls(
            project_id=uses.snapshot.project.id,
            resolved=counts["resolved"],
            possible=counts["possible"],
            overrides=overrides,
            doubt=uses.doubt or None,
        )

    def render(self) -> str:
        counts = {
            f"{self.resolved} resolved": self.resolved,
            f"{self.possible} possible": self.possible,
            counted(self.overrides, "override"): self.overrides,
        }
        shown = ", ".join(text for text, count in counts.items() if count)
        return f"{self.project_id} ({shown}{f'; it {self.doubt}' if self.doubt else ''})"


class CountsOtherProjects(Record):
    other_projects: list[UsesInProject] = Field(default_factory=list)  # Those with any use.
    projects_not_asked: int = 0  # For callers over HTTP or gRPC.
    _lists_them: bool = PrivateAttr(False)

    def count(self, across: Across, counts: Iterable[UsesInProject]) -> None:
        found = (it for it in counts if it.resolved or it.possible or it.overrides)
        self.other_projects = sorted(found, key=lambda it: (-it.resolved, -it.possible, it.project_id))
        self.projects_not_asked, self._lists_them = across.not_asked, across.neighbours.is_thorough

    def other_project_lines(self) -> list[str]:
        lines = []
        if self.other_projects:
            counts = listing([it.render() for it in self.other_projects], _NAMED_PROJECTS)
            lines.append(
                f"in other projects: {counts}{'' if self._lists_them else '; across_projects=true lists them'}"
            )
        if self.projects_not_asked:
            projects = counted(self.projects_not_asked, "other project")
            lines.append(f"not asked for callers: {projects}; across_projects=true asks")
        return lines


def unavailable_projects(snapshot: Snapshot) -> list[str]:
    """For a reply's `unsearched`: the other projects that were wanted, and could not answer."""
    neighbours, by_cause = neighbours_of(snapshot), dict[str, list[str]]()
    for project_id, why in sorted(neighbours.unavailable.items()) if neighbours else ():
        by_cause.setdefault(why[:_CAUSE_CHARACTERS], []).append(project_id)
    causes = [f"project {listing(ids, _NAMED_PROJECTS)} ({why})" for why, ids in by_cause.items()]
    others = [it for ids in list(by_cause.values())[_NAMED_PROJECTS:] for it in ids]
    return [*causes[:_NAMED_PROJECTS], f"project {listing(others, _NAMED_PROJECTS)}"] if others else causes


def unsearched_across(across: Across, found: Sequence[ProjectUses], path: str | None, word: str | None) -> list[str]:
    """For a reply's `unsearched`. A count need not say what each project leaves out, but must say if it is stale."""
    causes = unavailable_projects(across.provider)
    for each in (it for it in found if it.snapshot.project is not across.neighbours.asked.project):
        project_id, pending = each.snapshot.project.id, each.snapshot.pending_files
        if across.neighbours.is_thorough:
            causes += [f"{project_id}: {it}" for it in unsearched(each.snapshot, path, word)]
        elif pending:
            causes.append(f"{project_id}: the latest changes to {counted(pending, 'file')}")
        if past := max((it.unexamined for it in each.searches), default=0):
            causes.append(f"{project_id}: {counted(past, 'file')} past the limit on work")
    return causes
