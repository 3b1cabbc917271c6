"""`get_changes`: what differs from a git ref or a checkpoint, by symbol."""

from collections import Counter
from typing import Annotated, NamedTuple

from pydantic import Field

from code_context import limits
from code_context.indexing.project import Snapshot
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    Name,
    ProjectId,
    ProjectPath,
    TokenBudget,
    relative_path,
)
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.replies import PagedAnswer, Record, clip, counted, listing, paginate
from code_context.tools.targets import refuse_unknown
from code_context.workspace.changes import Changes, FileChange, Status, changes_since
from code_context.workspace.symbol_diff import Change, SymbolChange, outermost

_SIGNATURE_CHARACTERS = 160
_NAMES_SHOWN = 12
_FATES: dict[Status, Change] = {"added": "added", "deleted": "removed"}


class ChangedSymbol(Record):
    change: Change
    qualified_name: str
    kind: str
    line: int  # In the old version, for a removed symbol.
    signature: str
    chunk_id: str | None
    old_signature: str | None
    old_name: str | None
    old_path: str | None

    def render(self) -> str:
        what = f"{self.change} of" if self.change in ("signature", "body") else self.change
        line = f"  {what} {self.kind} {self.qualified_name}"
        if origin := self.old_name or self.old_path:
            line += f" (was {origin})" if self.old_name else f" (from {origin})"
        if self.chunk_id:
            line += f" :{self.line}  {self.chunk_id}"
        if self.change == "signature":
            was, now = self.old_signature or "", self.signature
            at = next((at for at, pair in enumerate(zip(was, now, strict=False)) if pair[0] != pair[1]), len(was))
            line += f"\n    - {clip(was, _SIGNATURE_CHARACTERS, around=at)}"
            line += f"\n    + {clip(now, _SIGNATURE_CHARACTERS, around=at)}"
        return line


class ChangedFile(Record):
    path: str
    status: Status
    state: str | None
    old_path: str | None
    lines_added: int | None
    lines_removed: int | None
    outside_symbols: bool
    not_compared: str | None
    symbols: list[ChangedSymbol]

    def heading(self) -> str:
        parts = [f"{self.status} from {self.old_path}" if self.old_path else self.status, self.state]
        if self.lines_added or self.lines_removed:
            parts.append(f"+{self.lines_added} -{self.lines_removed}")
        if self.outside_symbols and self.symbols and self.status in ("modified", "renamed"):
            parts.append("also outside symbols")
        if self.not_compared:
            parts.append(f"not compared: {self.not_compared}")
        return f"{self.path}  {', '.join(filter(None, parts))}"

    def lines(self) -> list[str]:
        # All of a new or deleted file's symbols share its fate, so their names say enough.
        names = [it.qualified_name for it in self.symbols if it.change == _FATES.get(self.status)]
        listed = [f"  {_FATES[self.status]} {listing(names, _NAMES_SHOWN)}"] if names else []
        return listed + [it.render() for it in self.symbols if it.change != _FATES.get(self.status)]


class ChangeList(PagedAnswer):
    since: str
    file_counts: dict[str, int]
    files: list[ChangedFile]
    withheld: int
    undecided: list[str]  # Written to and of the same size, behind a git filter that is not run.

    def body(self) -> list[str]:
        if not self.file_counts:
            other = "other " if self.withheld or self.undecided else ""
            return [f"No {other}changes since {self.since}."]
        counts = ", ".join(f"{count} {status}" for status, count in self.file_counts.items())
        lines = [f"{counted(sum(self.file_counts.values()), 'file')} since {self.since}: {counts}"]
        return lines + [line for file in self.files for line in (file.heading(), *file.lines())]

    def closing(self) -> list[str]:
        lines = []
        if self.withheld:
            lines.append(f"not shown: changes to {counted(self.withheld, 'secret or excluded file')}")
        if self.undecided:
            touched = listing(self.undecided, _NAMES_SHOWN)
            lines.append(f"written to, but only git's filter can tell whether changed (run `git status`): {touched}")
        return lines + super().closing()


class _Item(NamedTuple):
    """Pages are cut between symbols, so that one file with a thousand changed ones can be read too."""

    file: FileChange
    symbols: list[SymbolChange]
    position: int


class _Row(NamedTuple):
    file: ChangedFile
    is_first: bool

    def render(self) -> str:
        heading = [self.file.heading()] if self.is_first else []
        return "\n".join(heading + self.file.lines())


@tool()
def get_changes(
    call: Call,
    project_id: ProjectId,
    since: Annotated[Name, Field(description="Git ref, main... for the fork point, or a checkpoint")] = "HEAD",
    path: Annotated[ProjectPath | None, Field(description="Folder or file")] = None,
    limit: Limit = limits.PAGE_ITEMS,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> ChangeList:
    """The files and symbols added, removed, renamed or changed (signature or body), uncommitted work included."""
    with call.open(project_id) as snapshot:
        changes = changes_under(call, snapshot, since, relative_path(snapshot.project.root, path or ""))
    page = paginate(
        [item for file in changes.files for item in _items(file)],
        lambda item: _Row(_file(snapshot.project.id, item), is_first=not item.position),
        identity=lambda item: (item.file.path, [each.latest.symbol.qualified_name for each in item.symbols]),
        limit=limit,
        token_budget=token_budget,
        cursor=cursor,
    )
    files: dict[str, ChangedFile] = {}
    for file, _ in page.rows:
        if files.setdefault(file.path, file) is not file:
            files[file.path].symbols += file.symbols
    return ChangeList(
        since=changes.since,
        file_counts=dict(Counter(file.status for file in changes.files).most_common()),
        files=list(files.values()),
        withheld=changes.withheld,
        undecided=changes.undecided,
        omitted=page.omitted,
        next_cursor=page.next_cursor,
        pending_files=snapshot.pending_files,
    )


def changes_under(call: Call, snapshot: Snapshot, since: str, path: str) -> Changes:
    changes = changes_since(call.services.workspace, snapshot, since, under=path)
    if not (changes.files or changes.withheld or changes.undecided):
        refuse_unknown(snapshot, path)
    return changes


def _items(file: FileChange) -> list[_Item]:
    symbols = outermost(file.symbols)
    shared = [each for each in symbols if each.change == _FATES.get(file.status)]
    groups = [shared] if shared else []
    groups += [[each] for each in symbols if each.change != _FATES.get(file.status)]
    return [_Item(file, group, position) for position, group in enumerate(groups or [[]])]


def _file(project_id: str, item: _Item) -> ChangedFile:
    symbols = [_symbol(project_id, each) for each in item.symbols]
    return ChangedFile.model_validate(vars(item.file) | {"symbols": symbols})


def _symbol(project_id: str, change: SymbolChange) -> ChangedSymbol:
    symbol, old = change.latest.symbol, change.old
    return ChangedSymbol(
        change=change.change,
        qualified_name=symbol.qualified_name,
        kind=symbol.kind,
        line=symbol.line,
        signature=symbol.signature,
        chunk_id=chunk_id(project_id, change.row.key) if change.row else None,
        old_signature=old.symbol.signature if old and change.change == "signature" else None,
        old_name=old.symbol.qualified_name if old and change.change == "renamed" else None,
        old_path=old.path if old and change.change == "moved" else None,
    )
