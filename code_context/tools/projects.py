"""Register, list and remove projects."""

import os
from typing import Annotated

from pydantic import Field

from code_context import limits
from code_context.errors import CodeContextError
from code_context.indexing.project import Project, State
from code_context.indexing.roots import real_path
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Cursor, Limit, Name, ProjectId, TokenBudget
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import Paged, Record, Result, paginate


class Registered(Result):
    project_id: str
    path: str

    def body(self) -> list[str]:
        return [f"{self.project_id} is {self.path}. The first question indexes it; index_project does so now."]


class ListedProject(Record):
    project_id: str
    path: str
    state: State
    available: bool  # False if its folder is gone or unplugged.

    def render(self) -> str:
        return f"{self.project_id}  {self.path}  {self.state if self.available else 'folder is gone or unplugged'}"


class ProjectList(Paged):
    projects: list[ListedProject]

    def body(self) -> list[str]:
        empty = "No projects yet. Pass a repository's absolute path as project_id, or call register_project."
        return [project.render() for project in self.projects] or [empty]


class Removed(Result):
    project_id: str
    path: str

    def body(self) -> list[str]:
        return [f"Removed {self.project_id} and its index. {self.path} is untouched."]


@tool("adds")
def register_project(
    call: Call, path: Annotated[Name, Field(description="Absolute")], project_id: str | None = None
) -> Registered:
    """Make exactly this folder a project. Needless for a git repository: pass its path as project_id to any tool."""
    project = call.projects.register(real_path(path.strip()), project_id)
    return Registered(project_id=project.id, path=str(project.root))


@tool()
def list_projects(
    call: Call,
    limit: Limit = limits.PAGE_ITEMS,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> ProjectList:
    """List the registered projects."""
    page = paginate(
        call.projects.all(), _listed, identity=lambda it: it.id, limit=limit, token_budget=token_budget, cursor=cursor
    )
    call.projects.release_inactive()
    return ProjectList(projects=page.rows, omitted=page.omitted, next_cursor=page.next_cursor)


@tool("destroys")
def remove_project(call: Call, project_id: ProjectId) -> Removed:
    """Forget a project and delete its index. Its files are untouched."""
    project = call.projects.find(project_id, register=False)
    call.projects.remove(project)
    return Removed(project_id=project.id, path=str(project.root))


def _listed(project: Project) -> ListedProject:
    try:
        state = project.state
    except CodeContextError:
        state = "failed"
    path = str(project.root)
    return ListedProject(project_id=project.id, path=path, state=state, available=os.path.isdir(path))
