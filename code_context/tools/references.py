"""`find_references`: the lines that use a definition, and an account of every other line that holds its name."""

from collections.abc import Callable
from pathlib import PurePosixPath

from code_context.analysis.links import Certainty
from code_context.facts.uses import UseKind
from code_context.indexing.project import Snapshot
from code_context.store.lines import LineReader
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
from code_context.tools.found_uses import GROUP_ORDER, FoundUse, ProjectLines, find_uses, precedence
from code_context.tools.joined import JoinedFiles
from code_context.tools.mentions import (
    Accounted,
    broken_manifests,
    doubtful_files,
    kind_counts,
    meanings,
    meanings_in_other,
    page_with_mentions,
    unparsed_files,
)
from code_context.tools.other_projects import AcrossProjects, CountsOtherProjects, UsesInProject, unsearched_across
from code_context.tools.replies import FromProject, PagedAnswer, clip_line, counted
from code_context.tools.targets import Place, ShownRoute, close_names, empty_filter, no_definition
from code_context.tools.unsearched import unsearched

_LINE_CHARACTERS = 120
_SHORT_PATH = 20
_HEADINGS = {
    "resolved": "resolved",
    "possible": "possible",
    "base": "possible (bound to a member that it overrides, so they may reach it)",
    "override": "possible (bound to an override of it)",
    "misfit": "unlikely (the arguments do not fit; check them if you have changed its signature)",
}


class ShownUse(FromProject):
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
    target: str | None  # In a reply for several definitions, the one that a resolved use means.

    @property
    def group(self) -> str:
        return self.through or (self.certainty if self.arguments_fit else "misfit")

    def render(self) -> str:
        return f"  {self.qualified(self.path)}\n{self.row()}"

    def row(self, known: str | None = None) -> str:
        """Name the definition around it as far as that adds to `known`, the last one named in this file.

        Tests go without, since their names are whole sentences.
        """
        if self.symbol is None or self.symbol == known or self.is_test:
            return f"    {self.line} {self.text}"
        holder, _, name = self.symbol.rpartition(".")
        is_files_name = holder.lower() in PurePosixPath(self.path).stem.replace("_", "").lower()
        is_evident = is_files_name or f"{known}.".startswith(f"{holder}.")
        return f"    {self.line} {name if is_evident else self.symbol}: {self.text}"


class ReferenceList(Accounted, CountsOtherProjects, PagedAnswer):
    """`omitted` counts references alone. The cursor goes on through the mentions."""

    name: str
    definition: Place | None  # The first of `definitions`.
    definitions: list[Place]  # Several if a few share the name, and none if no definition is known.
    routes: list[ShownRoute]  # In place of definitions, if a route or a URL was asked about.
    suggestions: list[str]
    references: list[ShownUse]
    resolved: int
    possible: int
    omitted_in_tests: int
    namesakes: int  # Other definitions of the same name.
    bound_elsewhere: int
    unexamined_files: int
    unparsed_files: list[str]  # They hold the name, but their syntax could not be read, or not all of it.
    empty_filter: str | None  # Why `path` keeps no file.

    def body(self) -> list[str]:
        if self.empty_filter:
            return [self.empty_filter]
        lines = self._heading()
        for previous, use in zip([None, *self.references], self.references, strict=False):
            is_new_group = previous is None or (previous.group, previous.target) != (use.group, use.target)
            # A heading would only repeat the counts if they are of one kind.
            is_plain = use.group in ("resolved", "possible") and not (self.resolved and self.possible) and not previous
            if is_new_group and (use.target or not is_plain):
                lines.append(f"resolved to {use.target}" if use.target else _HEADINGS[use.group])
            path = use.qualified(use.path)
            if previous and previous.qualified(previous.path) == path and not is_new_group:
                lines.append(use.row(previous.symbol))
            elif [it.qualified(it.path) for it in self.definitions] == [path]:
                heading = "its own file" if len(path) > _SHORT_PATH else path
                lines += [f"  {heading}", use.row(self.definitions[0].qualified_name.rpartition(".")[0])]
            else:
                lines.append(use.render())
        return lines + self.mention_lines(has_heading=bool(self.resolved or self.possible))

    def _heading(self) -> list[str]:
        if not self.definitions and not self.routes:
            return [no_definition(self.name, self.suggestions, self.total_mentions)]
        counts = {
            f"{self.resolved} resolved": self.resolved,
            f"{self.possible} possible": self.possible,
            counted(self.total_mentions, "mention"): self.total_mentions,
        }
        totals = f"({', '.join(text for text, is_shown in counts.items() if is_shown) or 'no use'})"
        places = [f"{it.qualified_name}  {it.qualified(it.path)}:{it.line}{it.where_from}" for it in self.definitions]
        places += [each.render() for each in self.routes]
        if len(places) == 1:
            return [f"{places[0]}  {totals}"]
        return [f"{len(places)} definitions  {totals}", *(f"  {it}" for it in places)]

    def later(self) -> str:
        parts = []
        if self.omitted:
            in_tests = f", {self.omitted_in_tests} of them in tests" if self.omitted_in_tests else ""
            parts.append(f"{self.omitted} more{in_tests}")
        if self.omitted_mentions:
            parts.append(self.later_mentions())
        return "; ".join(parts)

    def closing(self) -> list[str]:
        if self.empty_filter:
            return super().closing()
        lines = super().closing() + self.other_project_lines()
        if self.unexamined_files:
            past = counted(self.unexamined_files, "file")
            lines.append(f"not bound: {past} past the limit, whose uses are among the mentions; narrow with path")
        if self.next_cursor:
            return lines + self.last_words("")
        if self.routes:
            return lines + self.last_words("No other line holds this path; one that is built from parts is not seen.")
        here = " of this project" if self.other_projects and not self._lists_them else ""
        return lines + self.last_words(f"No other line{here} holds this name.")


@tool()
def find_references(
    call: Call,
    project_id: ProjectId,
    symbol: SymbolName,
    limit: Limit = 50,
    path: PathFilter = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
    across_projects: AcrossProjects = False,
) -> ReferenceList:
    """Every use of a definition, then its name in strings, templates, config and docs. No grep is needed after it."""
    with call.open(project_id, across_projects=across_projects) as snapshot:
        index, keeps = snapshot.index, file_filter(snapshot.project.root, path)
        findings = find_uses(snapshot, symbol, keeps, across_projects)
        (own, *others), places, routes, targets = (
            findings.projects,
            findings.places,
            findings.routes,
            findings.own_targets,
        )
        listed = findings.projects if across_projects else [own]
        files = JoinedFiles([it.uses.snapshot for it in listed], names_projects=across_projects)
        found = [(project, it) for project, lines in enumerate(listed) for it in lines.found]
        if len(listed) > 1:
            found.sort(key=lambda it: precedence(files.snapshots[it[0]].index, it[1]))
        ranked = [it.account.ranked(it.uses.snapshot.index) for it in listed]
        mentions, rows_of = files.mentions(ranked), list(map(_use_rows, files.snapshots))
        page = page_with_mentions(
            files,
            found,
            mentions,
            lambda it: files.labelled(rows_of[it[0]](it[1]), it[0]),
            line_of=lambda it: (files.joined(it[0], it[1].reference.file_id), it[1].reference.line),
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
            all_with_text=not (places or routes),
        )
        later = [files.file(files.joined(project, it.reference.file_id)) for project, it in found[page.span.stop :]]
        resolved = sum(it.reference.certainty == "resolved" for _, it in found)
        unparsed = unparsed_files(index, doubtful_files(ranked[0], (it.reference for it in own.found)))
        libraries = own.uses.links.libraries
        outside = [f"what is outside {path[:200]}"] if keeps and path else []
        answer = ReferenceList(
            name=findings.name if places else symbol.strip(),
            definition=places[0] if places else None,
            definitions=places,
            routes=[ShownRoute.of(snapshot, route) for route in routes],
            suggestions=[] if places or routes else close_names(index, symbol),
            references=sorted(page.rows, key=lambda it: (GROUP_ORDER[it.group], it.target or "")),
            resolved=resolved,
            possible=len(found) - resolved,
            omitted_in_tests=sum(it.role == "test" for it in later),
            namesakes=len(index.symbols_named(findings.name)) - len(targets),
            bound_elsewhere=sum(len(it.account.elsewhere) for it in listed),
            unexamined_files=max((it.unexamined for it in own.uses.searches), default=0),
            unparsed_files=list(unparsed),
            empty_filter=None if found or mentions else empty_filter(files.snapshots, path),
            mentions=page.mentions,
            likeliest_mentions=page.likeliest_mentions,
            mention_counts=kind_counts(mentions),
            omitted_mentions=page.omitted_mentions,
            elsewhere=[
                *meanings(index, own.account, targets),
                *(it for each in others for it in meanings_in_other(each.uses.snapshot, each.account)),
            ],
            unsearched=[
                *outside,
                *(libraries.unread() if libraries else []),
                *unsearched(snapshot, path, findings.name),
                *broken_manifests(index, targets),
                *unsearched_across(findings.across, [it.uses for it in others], path, findings.name),
            ],
            omitted=len(later),
            next_cursor=page.next_cursor,
            pending_files=sum(it.pending_files for it in files.snapshots),
        )
        answer._unparsed = unparsed
        answer.count(findings.across, map(_counted_uses, others))
        return answer


def _counted_uses(lines: ProjectLines) -> UsesInProject:
    overrides = sum(map(len, lines.uses.overrides.values()))
    return UsesInProject.of(lines.uses, (it.reference.certainty for it in lines.found), overrides)


def _use_rows(snapshot: Snapshot) -> Callable[[FoundUse], ShownUse]:
    index = snapshot.index
    lines = LineReader(index)

    def row(found: FoundUse) -> ShownUse:
        use, group, target = found
        file, owner = index.files[use.file_id], None if use.owner_id is None else index.symbol(use.owner_id)
        return ShownUse(
            path=file.path,
            line=use.line,
            certainty=use.certainty,
            text=clip_line(lines.line(file.id, use.line), _LINE_CHARACTERS, use.column),
            kind=use.kind,
            symbol=owner.qualified_name if owner else None,
            chunk_id=chunk_id(snapshot.project.id, owner.key) if owner else None,
            is_test=file.role == "test",
            through=group if group in ("base", "override") else None,
            arguments_fit=group != "misfit",
            target=target if group == "resolved" else None,
        )

    return row
