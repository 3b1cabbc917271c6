"""`plan_rename` and `apply_rename`. The daemon keeps no plan: applying one makes it again, and compares."""

import hashlib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from code_context import limits
from code_context.analysis.across import Across
from code_context.analysis.likelihood import is_history, is_minified
from code_context.analysis.links import Links
from code_context.analysis.renames.implications import in_other_projects
from code_context.analysis.renames.kindred import Kindred, kindred_of
from code_context.analysis.renames.plan import Plan, plan_of
from code_context.analysis.renames.records import Doubt, by_file
from code_context.analysis.renames.review import REVIEW_KINDS
from code_context.analysis.renames.weights import weights
from code_context.errors import Ambiguous, Conflict, InvalidArgument
from code_context.indexing.project import Snapshot
from code_context.platform.programs import as_typed
from code_context.search import lookup
from code_context.sources.git import work_tree_of
from code_context.store.index import Index, SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Name, ProjectId, SymbolName, TokenBudget, relative_path
from code_context.tools.call import Call
from code_context.tools.checkpoints import caught_up
from code_context.tools.declare import tool
from code_context.tools.mentions import Elsewhere, broken_manifests, meanings
from code_context.tools.other_projects import unsearched_across
from code_context.tools.rename_report import AppliedRename, EditedLine, Implied, RenameConflict, RenamePlan, ReviewLine
from code_context.tools.replies import clip_line, listing
from code_context.tools.targets import Place, distinct, is_derived, named_by, one_symbol
from code_context.tools.unsearched import unsearched
from code_context.workspace import renames
from code_context.workspace.consents import take_consent
from code_context.workspace.patches import Rewrite, patch_of
from code_context.workspace.trust import trusted_pin

_LINE_CHARACTERS = 120
_MOVE = "file"


def _as_text(item: object) -> object:
    """A row of `review` may be passed back as it is."""
    return f"{item.get('path')}:{item.get('line')}" if isinstance(item, dict) else item


Include = Annotated[
    list[Annotated[Name, BeforeValidator(_as_text)]] | None,
    Field(max_length=limits.LISTED_MATCHES, description="From review: path:line or a kind"),
]


@tool()
def plan_rename(
    call: Call,
    project_id: ProjectId,
    symbol: SymbolName,
    new_name: Name,
    include: Include = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
) -> RenamePlan:
    """Plan renaming a definition and all its uses: conflicts, lines to review, how to apply. Writes nothing."""
    with caught_up(call, project_id, "so the rename could miss uses") as snapshot:
        return _planned(call, snapshot, symbol, new_name, include or [])[0]


@tool("destroys")
def apply_rename(
    call: Call,
    project_id: ProjectId,
    symbol: SymbolName,
    new_name: Name,
    include: Include = None,
    plan_id: Annotated[str | None, Field(max_length=64, description="Refuse unless the plan is still this one")] = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
) -> AppliedRename:
    """Write what plan_rename plans, first saving a checkpoint for undo. Needs the user's `trust`."""
    workspace, root = call.services.workspace, call.projects.find(project_id).root
    with workspace.occupying(root, "A rename"), caught_up(call, project_id, "so nothing was renamed") as snapshot:
        if not (plan_id and take_consent(workspace.home, plan_id)):
            trusted_pin(workspace.trust, root)
        plan, rewrites = _planned(call, snapshot, symbol, new_name, include or [])
        if plan.conflicts:
            raise Conflict(f"Nothing was renamed. {listing([it.render() for it in plan.conflicts], 5)}")
        if plan_id not in (None, plan.plan_id):
            raise Conflict("A file or an argument has changed since that plan. Nothing was renamed; plan it again.")
        undo = renames.write(workspace.checkpoints, root, rewrites)
    for each in plan.review:
        each.path = plan.moved.get(each.path, each.path)
    return AppliedRename(undo=undo, **dict(plan))


def _planned(
    call: Call, snapshot: Snapshot, symbol: str, new_name: str, include: list[str]
) -> tuple[RenamePlan, list[Rewrite]]:
    index, links = snapshot.index, Links.of(snapshot, limits.RENAME_SECONDS)
    kindred = _kindred(snapshot, links, symbol)
    new_name = _with_sigil(new_name.strip(), kindred.symbol.name)
    earlier = cache(partial(renames.saved_before, call.services.workspace.checkpoints, index.root))
    plan = plan_of(snapshot, links, kindred, new_name, partial(_included, index, include), _MOVE in include, earlier)
    moves = {it.file.path: it.new_path for it in plan.moves}
    rewrites, obstacles = ([], plan.obstacles) if plan.obstacles else renames.rewrites_of(index, plan)
    if obstacles:
        rewrites, plan.edits, moves = [], [], {}
    across = Across.of(snapshot, links)
    far_uses = across.uses_of(kindred.members) if rewrites else []
    plan.implications += in_other_projects(far_uses)
    prefix = _way_from_top(index.root) if rewrites else ""
    others = [it for it in kindred.members if it != kindred.symbol]
    unseeing = [Elsewhere(meaning="something outside its scope", lines=plan.out_of_scope)] if plan.out_of_scope else []
    answer = RenamePlan(
        definition=Place.of(snapshot, kindred.symbol),
        new_name=new_name,
        renamed_with=[Place.of(snapshot, it) for it in others],
        patch="".join(patch_of(it, prefix) for it in rewrites),
        edits=_edited_lines(index, plan),
        moved=moves,
        review=_review_lines(index, plan, kindred.symbol),
        omitted_review=max(0, len(plan.review) - limits.LISTED_MATCHES),
        conflicts=[
            RenameConflict(kind=kind, message=message, path=index.files[file_id].path, line=line)
            for kind, message, file_id, line in dict.fromkeys(obstacles)
        ],
        implies=[
            Implied(kind=it.kind, message=it.message, path=it.path, new_path=it.new_path) for it in plan.implications
        ],
        elsewhere=[*meanings(index, plan.account, kindred.members), *unseeing],
        unsearched=[
            *(links.libraries.unread() if links.libraries else []),
            *unsearched(snapshot, None, kindred.symbol.name),
            *broken_manifests(index, kindred.members),
            *unsearched_across(across, far_uses, None, kindred.symbol.name),
        ],
        plan_id=_id_of(index.root, rewrites) if rewrites else None,
        pending_files=snapshot.pending_files,
    )
    answer._needs_move = any(it.is_needed for it in plan.implications)
    advised = [*include, _MOVE] if answer._needs_move else include
    options = [word for each in advised for word in ("--include", each)]
    command = ["code-context", "rename", lookup.address(index, kindred.symbol), new_name, *options, "--apply"]
    answer._command = as_typed(command)
    return answer, rewrites


def _kindred(snapshot: Snapshot, links: Links, symbol: str) -> Kindred:
    """A name is not ambiguous if all that have it are renamed together."""
    try:
        return kindred_of(links, one_symbol(snapshot, symbol))
    except Ambiguous:
        found = distinct(snapshot.index, named_by(snapshot, symbol))
        kindred = kindred_of(links, found[0])
        if set(found) <= set(kindred.definitions):
            return kindred
        raise


def _with_sigil(new_name: str, old_name: str) -> str:
    """A sigil that is part of the name may be left out of the new one."""
    sigil = old_name[: len(old_name) - len(old_name.lstrip("@#"))]
    return sigil + new_name if new_name[:1] not in "@#" else new_name


def _included(index: Index, include: list[str], doubts: Sequence[Doubt]) -> set[Doubt]:
    by_place = {(index.files[it.file_id].path, str(it.line)): it for it in doubts}
    chosen = set[Doubt]()
    for entry in dict.fromkeys(include):
        if entry in REVIEW_KINDS:
            # Migrations and changelogs tell of the past, in which it had the old name.
            files = ((it, index.files[it.file_id]) for it in doubts if it.kind == entry and it.sites)
            chosen.update(it for it, file in files if not is_derived(file) and not is_history(file.path))
        elif entry != _MOVE:
            path, _, line = entry.strip().rpartition(":")
            doubt = by_place.get((path, line)) or by_place.get((relative_path(index.root, path), line))
            if doubt is None:
                kinds = ", ".join((*REVIEW_KINDS, _MOVE))
                raise InvalidArgument(
                    f"{entry[:200]} is not in review. Give one of its lines as path:line, or {kinds}."
                )
            if not doubt.sites:
                raise InvalidArgument(f"{entry[:200]} does not spell the name out. Leave it out, and edit it by hand.")
            chosen.add(doubt)
    return chosen


def _edited_lines(index: Index, plan: Plan) -> list[EditedLine]:
    rows = []
    for file_id, edits in by_file(plan.edits).items():
        lines, path = plan.texts.edited(file_id, edits), index.files[file_id].path
        for line, column in {it.spot.line: it.spot.column for it in reversed(edits)}.items():
            text = clip_line(lines[line - 1].decode(), _LINE_CHARACTERS, column)
            rows.append(EditedLine(path=path, line=line, text=text))
    return sorted(rows, key=lambda it: (it.path, it.line))


def _review_lines(index: Index, plan: Plan, symbol: SymbolRow) -> list[ReviewLine]:
    rows, doubts = [], plan.review[: limits.LISTED_MATCHES]
    for doubt, weight in zip(doubts, weights(index, plan, symbol, doubts), strict=True):
        file, line = index.files[doubt.file_id], plan.texts.lines(doubt.file_id)[doubt.line - 1].decode()
        text = clip_line(line, _LINE_CHARACTERS, doubt.column)
        rows.append(row := ReviewLine(path=file.path, line=doubt.line, kind=doubt.kind, text=text))
        row._weight, row._is_derived = weight, is_derived(file) or is_minified(line)
    return rows


def _way_from_top(root: Path) -> str:
    return "".join(f"{name}/" for name in root.relative_to(work_tree_of(root) or root).parts)


def _id_of(root: Path, rewrites: list[Rewrite]) -> str:
    """It is made of masked text, so it tells nothing of a secret."""
    digest = hashlib.blake2b(bytes(root), digest_size=8)
    for each in rewrites:
        digest.update(ascii((each.path, each.new_path, each.splices)).encode() + b"\n".join(each.indexed))
    return digest.hexdigest()
