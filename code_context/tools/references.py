"""`find_references`: the lines that use one definition."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from code_context.analysis.links import Certainty, Links, Reference, References
from code_context.facts.uses import UseKind
from code_context.indexing.project import Snapshot
from code_context.search import lookup
from code_context.sources.roles import ROLE_ORDER
from code_context.store.index import Index, SymbolRow
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    PathFilter,
    ProjectId,
    SymbolName,
    TokenBudget,
    file_filter,
)
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.replies import PagedAnswer, Record, clip, counted, listing, paginate
from code_context.tools.targets import Place, empty_filter, one_symbol

_LINE_CHARACTERS = 140
# In the order of a reply.
_HEADINGS = {
    "resolved": "resolved",
    "possible": "possible (the name fits, and nothing rules it out)",
    "base": "possible (bound to a member that it overrides, so they may reach it)",
    "override": "possible (bound to an override of it)",
    "misfit": "unlikely (the arguments do not fit; check them if you have changed its signature)",
}
_GROUP_ORDER = {group: position for position, group in enumerate(_HEADINGS)}


class Use(Record):
    path: str
    line: int
    certainty: Certainty
    text: str
    kind: UseKind
    symbol: str | None  # The definition around it.
    chunk_id: str | None
    is_test: bool
    through: str | None  # "base" or "override", if it is bound to one.
    arguments_fit: bool  # False if it is possible by name, but passes too few or too many.

    @property
    def group(self) -> str:
        return self.through or (self.certainty if self.arguments_fit else "misfit")

    def render(self) -> str:
        return f"  {self.path}\n{self.row()}"

    def row(self) -> str:
        return f"    {self.line}{f' {self.symbol}' if self.symbol else ''}: {self.text}"


class Uses(PagedAnswer):
    definition: Place
    references: list[Use]
    resolved: int
    possible: int
    omitted_in_tests: int
    namesakes: int  # Other definitions of the same name.
    bound_elsewhere: int
    unexamined_files: int
    unparsed_files: list[str]  # They hold the name, but their syntax could not be read.
    empty_filter: str | None  # Why `path` keeps no file.

    def body(self) -> list[str]:
        if self.empty_filter:
            return [self.empty_filter]
        it = self.definition
        shared = f"; {self.namesakes + 1} definitions share this name" if self.namesakes else ""
        lines = [
            f"{it.qualified_name}  {it.path}:{it.line}  ({self.resolved} resolved, {self.possible} possible{shared})"
        ]
        if not self.resolved and not self.possible:
            lines.append("No use found. Names in strings, templates, configuration and other projects are not seen.")
        for previous, use in zip([None, *self.references], self.references, strict=False):
            is_new = previous is None or previous.group != use.group
            lines += [_HEADINGS[use.group]] * is_new
            lines.append(use.row() if previous and not is_new and previous.path == use.path else use.render())
        return lines

    def closing(self) -> list[str]:
        in_tests = f", {self.omitted_in_tests} of them in tests" if self.omitted_in_tests else ""
        left_out = [f"{self.omitted} more{in_tests} (cursor={self.next_cursor})"] * bool(self.omitted)
        left_out += [f"{self.bound_elsewhere} bound to other definitions"] * bool(self.bound_elsewhere)
        lines = [f"not shown: {'; '.join(left_out)}"] * bool(left_out)
        if self.unexamined_files:
            lines.append(
                f"not examined: {counted(self.unexamined_files, 'more file')} with this name; narrow with path"
            )
        if self.unparsed_files:
            lines.append(f"not parsed, but holding the name: {listing(self.unparsed_files, 5)}; try search_text")
        return lines + super().closing()[bool(self.omitted) :]


class _Found(NamedTuple):
    reference: Reference
    group: str


@tool()
def find_references(
    call: Call,
    project_id: ProjectId,
    symbol: SymbolName,
    limit: Limit = 30,
    path: PathFilter = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> Uses:
    """Every line that uses one definition, without its namesakes. Use it before changing or removing shared code."""
    with call.open(project_id) as snapshot:
        index, target = snapshot.index, one_symbol(snapshot, symbol)
        keeps = file_filter(snapshot.project.root, path)
        uses = Links(index).uses_of(target, keeps=keeps)
        found, files = _by_line(index, uses), index.files
        lines_of = lru_cache(maxsize=1)(index.lines)
        page = paginate(
            found,
            lambda it: _use(snapshot, it, lines_of(it.reference.file_id)[it.reference.line - 1]),
            identity=lambda it: (files[it.reference.file_id].path, it.reference.line),
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
        )
        counts = Counter(each.reference.certainty for each in found)
        later = found[len(found) - page.omitted :]
        return Uses(
            definition=Place.of(snapshot, target),
            references=sorted(page.rows, key=lambda it: _GROUP_ORDER[it.group]),
            resolved=counts["resolved"],
            possible=counts["possible"],
            omitted_in_tests=sum(files[each.reference.file_id].role == "test" for each in later),
            namesakes=len(lookup.definitions(index, target.name)) - 1,
            bound_elsewhere=len(uses.elsewhere),
            unexamined_files=uses.unexamined,
            unparsed_files=_unparsed(index, target),
            empty_filter=None if found else empty_filter([snapshot], path),
            omitted=page.omitted,
            next_cursor=page.next_cursor,
            pending_files=snapshot.pending_files,
        )


def _by_line(index: Index, uses: References) -> list[_Found]:
    """One row a line. Production code fills the first pages, so that hundreds of tests cannot bury it."""

    def rank(it: _Found) -> tuple[object, ...]:
        use, file = it.reference, index.files[it.reference.file_id]
        is_secondary = ROLE_ORDER[file.role] >= ROLE_ORDER["test"]
        return (
            it.group == "misfit",
            is_secondary,
            _GROUP_ORDER[it.group],
            ROLE_ORDER[file.role],
            file.path,
            use.line,
            use.column,
        )

    groups = ((uses.found, None), (uses.inherited, "base"), (uses.overriding, "override"), (uses.misfits, "misfit"))
    best: dict[tuple[int, int], _Found] = {}
    for each in sorted((_Found(it, group or it.certainty) for found, group in groups for it in found), key=rank):
        best.setdefault((each.reference.file_id, each.reference.line), each)
    return list(best.values())


def _use(snapshot: Snapshot, found: _Found, line: str) -> Use:
    use, index = found.reference, snapshot.index
    file, owner = index.files[use.file_id], None if use.owner_id is None else index.symbol(use.owner_id)
    text = line.strip()
    column = len(line.encode()[: use.column].decode(errors="ignore")) - (len(line) - len(line.lstrip()))
    return Use(
        path=file.path,
        line=use.line,
        certainty=use.certainty,
        text=clip(text, _LINE_CHARACTERS, around=column),
        kind=use.kind,
        symbol=owner.qualified_name if owner else None,
        chunk_id=chunk_id(snapshot.project.id, owner.key) if owner else None,
        is_test=file.role == "test",
        through=found.group if found.group in ("base", "override") else None,
        arguments_fit=found.group != "misfit",
    )


def _unparsed(index: Index, target: SymbolRow) -> list[str]:
    return [file.path for file in index.paths.values() if file.problem and target.name in index.text(file.id)]
