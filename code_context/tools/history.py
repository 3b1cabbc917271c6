"""`search_history`: when and why the code changed."""

import os
from typing import Annotated, Literal

from pydantic import Field

from code_context.errors import Forbidden
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    Name,
    ProjectId,
    ProjectPath,
    SymbolName,
    TokenBudget,
    relative_path,
)
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import PagedAnswer, Record, clip, listing, moment, paginate
from code_context.tools.targets import one_symbol, refuse_unknown
from code_context.workspace import history
from code_context.workspace.history import CommitHit, Mode
from code_context.workspace.log import Log, State
from code_context.workspace.symbol_diff import Change
from code_context.workspace.symbol_history import SymbolHistory
from code_context.workspace.visibility import Visibility, printable

_MESSAGE_CHARACTERS = 2000
_LINE_CHARACTERS = 200
_FILES_LISTED, _FILES_SHOWN = 20, 4
_LINES_LISTED = 4
_COMPANIONS = 8
_STATES = {
    "no_git": "This folder is not kept in git, so it has no history.",
    "empty": "The repository has no commits yet.",
}


class MatchedLine(Record):
    path: str
    change: Literal["added", "removed"]
    text: str


class FoundCommit(Record):
    commit: str
    date: str
    author: str
    subject: str
    body: str
    files: list[str]  # For a match in changed text, only those where it is.
    file_count: int
    lines: list[MatchedLine]
    change: Change | None  # What it did to the symbol.
    was: str | None  # The signature, name or path that it replaced.

    def render(self) -> str:
        lines = [f"{self.commit[:10]} {self.date[:10]} {self.author}: {self.subject}"]
        if self.body:
            lines.append(clip(" ".join(self.body.split()), _LINE_CHARACTERS))
        if self.change or self.was:
            what = f"{self.change} changed" if self.change in ("signature", "body") else self.change or "renamed"
            lines.append(what + (f", was {self.was}" if self.was else ""))
        elif self.lines:
            lines += [f"{it.path} {'+' if it.change == 'added' else '-'} {it.text}" for it in self.lines]
        elif self.files:
            more = self.file_count - _FILES_SHOWN
            lines.append(", ".join(self.files[:_FILES_SHOWN]) + (f" and {more} more" if more > 0 else ""))
        return "\n  ".join(lines)


class Companion(Record):
    path: str
    commits: int  # Together with the file asked about,
    of: int  # out of this many.


class History(PagedAnswer):
    history: State
    commits: list[FoundCommit]
    changes_with: list[Companion]
    not_searched: list[str]

    def body(self) -> list[str]:
        if self.history in _STATES:
            return [_STATES[self.history]]
        together = [f"{it.path} ({it.commits} of {it.of})" for it in self.changes_with]
        opening = [f"most often changes with: {listing(together, _COMPANIONS)}"] if together else []
        return opening + (
            [each.render() for each in self.commits] or ["No commit matches. get_changes has uncommitted work."]
        )

    def closing(self) -> list[str]:
        shallow = (
            ["what this shallow clone lacks; `git fetch --unshallow` gets it"] if self.history == "shallow" else []
        )
        return super().closing() + [f"not searched: {each}" for each in (*shallow, *self.not_searched)]


@tool()
def search_history(
    call: Call,
    project_id: ProjectId,
    query: Annotated[Name | None, Field(description="Words of a message, or text of a changed line")] = None,
    symbol: SymbolName | None = None,
    path: Annotated[ProjectPath | None, Field(description="Folder or file")] = None,
    mode: Mode = "auto",
    limit: Limit = 10,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> History:
    """Git commits by message or changed text, those that touched a symbol or file, and what changes with that file."""
    with call.open(project_id) as snapshot:
        indexed, visibility = snapshot.index.paths, Visibility(snapshot)
        path, name = relative_path(snapshot.project.root, path or ""), None
        if symbol:
            found = one_symbol(snapshot, symbol, path)
            path, name = snapshot.index.files[found.file_id].path, found.qualified_name
    log, query = Log(visibility, path), (query or "").strip()
    if path and (visibility.hides(path) or visibility.hides(f"{path}/any")):
        raise Forbidden(f"{path} is excluded or may hold secrets, so its history is not served. Ask about another.")
    hits: list[CommitHit] = []
    together: list[Companion] = []
    path = visibility.checkout.as_tracked(path) or path
    if log.state not in _STATES:
        if name:
            hits = list(SymbolHistory(log, call.services.workspace.parsers).of(path, name))
        elif path and not os.path.isdir(visibility.root / path):
            hits = history.of_file(log, path)
            counts, total = history.companions(hits, path)
            together = [Companion(path=it, commits=count, of=total) for it, count in counts if it in indexed]
        if query:
            hits = _narrowed(log, query, mode, path, hits, is_symbol=bool(name))
        elif not (hits or name):
            hits = history.latest(log, [path] if path else [])
        if path and not (hits or query or log.gaps or log.state == "shallow"):
            with call.open(project_id) as snapshot:
                refuse_unknown(snapshot, path)
    together = [] if query or cursor else together[:_COMPANIONS]
    page = paginate(
        hits,
        lambda hit: _found(hit, query),
        identity=lambda hit: hit.commit.hash,
        limit=limit,
        token_budget=token_budget,
        cursor=cursor,
        reserved=sum(len(it.path) + 15 for it in together) + sum(map(len, log.gaps)),
    )
    return History(
        history=log.state,
        commits=page.rows,
        changes_with=together,
        not_searched=list(log.gaps),
        omitted=page.omitted,
        next_cursor=page.next_cursor,
        pending_files=snapshot.pending_files,
    )


def _narrowed(
    log: Log, query: str, mode: Mode, path: str, hits: list[CommitHit], *, is_symbol: bool
) -> list[CommitHit]:
    earlier = (hit.change.old.path if hit.change and hit.change.old else hit.renamed_from for hit in hits)
    matches = history.matching(log, query, mode, list(dict.fromkeys(filter(None, (path, *earlier)))))
    matched = {hit.commit.hash for hit in matches}
    return [hit for hit in hits if hit.commit.hash in matched] if is_symbol else matches


def _found(hit: CommitHit, query: str) -> FoundCommit:
    commit, was = hit.commit, hit.renamed_from
    subject, _, body = printable(commit.message[:_MESSAGE_CHARACTERS]).partition("\n")
    if hit.change and (old := hit.change.old):
        earlier = {"signature": old.symbol.signature, "renamed": old.symbol.qualified_name, "moved": f"in {old.path}"}
        was = earlier.get(hit.change.change)
    # A removed line and the added one that replaced it must both be seen.
    sides = ([it for it in hit.lines if it.added == added] for added in (False, True))
    lines = [line for side in sides for line in side[: _LINES_LISTED // 2]]
    return FoundCommit(
        commit=commit.hash,
        date=moment(commit.time),
        author=clip(printable(commit.author), _LINE_CHARACTERS),
        subject=clip(subject.strip(), _LINE_CHARACTERS),
        body=body.strip(),
        files=[printable(each.new.path) for each in commit.deltas[:_FILES_LISTED]],
        file_count=len(commit.deltas),
        lines=[
            MatchedLine(
                path=it.path,
                change="added" if it.added else "removed",
                text=clip(it.text, _LINE_CHARACTERS, around=it.text.lower().find(query.lower())),
            )
            for it in lines
        ],
        change=hit.change.change if hit.change else None,
        was=was and clip(printable(was), _LINE_CHARACTERS),
    )
