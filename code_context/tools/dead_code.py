"""`find_dead_code`: definitions that nothing was found to use."""

from typing import Annotated

from pydantic import Field

from code_context.analysis import dead_code
from code_context.analysis.folders import is_production
from code_context.analysis.names_in_text import NamesInText
from code_context.errors import NotFound
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    PathFilter,
    ProjectId,
    TokenBudget,
    file_filter,
)
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import PagedAnswer, counted, paginate
from code_context.tools.targets import Place


class Candidate(Place):
    lines: int

    def render(self) -> str:
        return f"{self.path}:{self.line} {self.kind} {self.qualified_name} ({counted(self.lines, 'line')})"


class DeadCandidates(PagedAnswer):
    candidates: list[Candidate]
    total: int
    checked_files: int
    unchecked_files: int

    def body(self) -> list[str]:
        return [
            f"{counted(self.total, 'candidate')} in {counted(self.checked_files, 'file')}: no use found, even in tests",
            *(candidate.render() for candidate in self.candidates),
        ]

    def closing(self) -> list[str]:
        late = f"not checked, out of time: {counted(self.unchecked_files, 'file')}; ask again to go further"
        caution = "Not proof: other repositories, and frameworks that go by a name or a folder, may use them."
        return [late] * bool(self.unchecked_files) + super().closing() + [caution] * bool(self.total)


@tool()
def find_dead_code(
    call: Call,
    project_id: ProjectId,
    path: PathFilter = None,
    include_exported: Annotated[bool, Field(description="For an application, whose exports nobody else uses")] = False,
    limit: Limit = 30,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> DeadCandidates:
    """Unused functions, classes and constants. Spares exports, entry points, overrides and decorated handlers."""
    with call.open(project_id) as snapshot:
        index, keeps = snapshot.index, file_filter(snapshot.project.root, path)
        files = list(filter(is_production, filter(keeps, index.paths.values())))
        if keeps and not files:
            raise NotFound(f"No production code matches {path}. Tests, examples and generated files are not checked.")
        unused, unchecked = dead_code.find(index, NamesInText(index), files, with_exports=include_exported)
        page = paginate(
            # A private name cannot have users elsewhere, so those are the surest.
            sorted(unused, key=lambda it: (not it.name.startswith(("_", "#")), it.kind == "constant")),
            lambda it: Candidate.of(snapshot, it, lines=it.end_line - it.start_line + 1),
            identity=lambda it: it.key,
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
        )
        return DeadCandidates(
            candidates=page.rows,
            total=len(unused),
            checked_files=len(files) - unchecked,
            unchecked_files=unchecked,
            omitted=page.omitted,
            next_cursor=page.next_cursor,
            pending_files=snapshot.pending_files,
        )
