"""`find_dead_code`: definitions that nothing was found to use."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from code_context.analysis import dead_code
from code_context.analysis.folders import is_production
from code_context.errors import NotFound
from code_context.languages.catalogue import conventions_of, is_bound
from code_context.store.index import FileRow, SymbolRow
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
from code_context.tools.other_projects import unavailable_projects
from code_context.tools.replies import PagedAnswer, counted, listing, paginate
from code_context.tools.targets import Place
from code_context.tools.unread import unread
from code_context.tools.unsearched import not_searched, unsearched

_CLOSING_CHARACTERS = 200


class UnusedDefinition(Place):
    lines: int

    def render(self) -> str:
        return f"{self.path}:{self.line} {self.kind} {self.qualified_name} ({counted(self.lines, 'line')})"


class DeadCandidates(PagedAnswer):
    candidates: list[UnusedDefinition]
    total: int
    checked_files: int
    unchecked_files: int  # For lack of time.
    exported: int  # More definitions have no use here, but are exported.
    spared: int  # More have no use that was found, but may be reached in another way.
    used_by_siblings: dict[str, int]  # More have no use here, but one in a sibling project. By its id.
    unread: list[str]  # Production code whose definitions, or their uses, are not known.
    unsearched: list[str]  # What may hold uses, and was not looked at.

    def body(self) -> list[str]:
        files = counted(self.checked_files, "file")
        if self.total:
            heading = f"{counted(self.total, 'candidate')} in {files}: no use found, even in tests"
            return [heading, *(candidate.render() for candidate in self.candidates)]
        return [f"No candidate in the {files} checked." if self.checked_files else "No file was checked."]

    def closing(self) -> list[str]:
        lines = []
        if self.unchecked_files:
            lines.append(f"not checked, out of time: {counted(self.unchecked_files, 'file')}; ask again to go further")
        if self.unread:
            lines.append(f"not checked: {'; '.join(self.unread)}")
        if self.exported:
            exports = counted(self.exported, "exported definition")
            lines.append(f"not listed: {exports} without a use here (include_exported=true)")
        if self.spared:
            spared = counted(self.spared, "definition")
            lines.append(f"not listed: {spared} without a use in code, which a framework, template or string may reach")
        if self.used_by_siblings:
            shared = counted(sum(self.used_by_siblings.values()), "definition")
            users = listing(list(self.used_by_siblings), 5)
            lines.append(f"not listed: {shared} without a use here, which {users} may use")
        if self.unsearched:
            lines.append(not_searched(self.unsearched))
        lines += super().closing()
        if self.total:
            lines.append("Not proof: other repositories, and frameworks that go by a name or a folder, may use them.")
        return lines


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
        asked = list(filter(keeps, index.paths.values()))
        files = [file for file in asked if is_production(file) and is_bound(file.language) and not file.problem]
        unknown = unread(index, [file for file in asked if file.role == "source"])
        if keeps and not (files or unknown or unsearched(snapshot, path)):
            raise NotFound(f"No production code matches {path}. Tests, examples and generated files are not checked.")
        found = dead_code.find(snapshot, files, with_exports=include_exported)
        # A use may stand anywhere, whatever the path.
        gaps = [*unavailable_projects(snapshot), *unsearched(snapshot)]
        page = paginate(
            sorted(found.unused, key=lambda it: _order(index.files[it.file_id], it)),
            lambda it: UnusedDefinition.of(snapshot, it, lines=it.end_line - it.start_line + 1),
            identity=lambda it: it.key,
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
            reserved=_CLOSING_CHARACTERS + sum(map(len, (*unknown, *gaps))),
        )
        return DeadCandidates(
            candidates=page.rows,
            total=len(found.unused),
            checked_files=len(files) - found.unchecked_files,
            unchecked_files=found.unchecked_files,
            exported=found.exported,
            spared=found.spared,
            used_by_siblings=Counter(found.shared.values()),
            unread=unknown,
            unsearched=gaps,
            omitted=page.omitted,
            next_cursor=page.next_cursor,
            pending_files=snapshot.pending_files,
        )


def _order(file: FileRow, symbol: SymbolRow) -> tuple[bool, bool]:
    """A private name cannot have users elsewhere, so those are the surest."""
    is_private = symbol.name.startswith(conventions_of(file.language).code.private_prefixes)
    return not is_private, symbol.kind == "constant"
