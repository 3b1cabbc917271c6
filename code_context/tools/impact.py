"""`analyze_impact`: what must be edited with a symbol, a file or a change, what it reaches, and which tests to run."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Annotated, NamedTuple

from pydantic import Field
from rapidfuzz.distance import Prefix

from code_context import limits
from code_context.analysis import impact
from code_context.analysis.accounts import Inquiry
from code_context.analysis.across import Across
from code_context.analysis.calls import Walk, is_test
from code_context.analysis.impact_across import Crossing, EnteredProject
from code_context.analysis.impact_records import REASONS, Cause, Change, EditSite, EnteringUse, Impact
from code_context.analysis.links import Certainty
from code_context.analysis.loose_names import Gone
from code_context.analysis.own_tests import Closeness
from code_context.analysis.templates import may_be_rendered
from code_context.errors import InvalidArgument
from code_context.facts.kinds import CALLABLE_KINDS, LABEL_KINDS
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import LANGUAGES
from code_context.sources.globs import is_under
from code_context.store.index import SymbolRow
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
from code_context.tools.changes import changes_under
from code_context.tools.declare import tool
from code_context.tools.impact_report import Edit, EditCount, ImpactReport, Reached, ReachedRoute, TestsToRun
from code_context.tools.joined import JoinedFiles
from code_context.tools.library_targets import overridden_in_libraries
from code_context.tools.mentions import (
    broken_manifests,
    doubtful_files,
    kind_counts,
    meanings,
    meanings_in_other,
    page_with_mentions,
    unparsed_files,
)
from code_context.tools.other_projects import AcrossProjects, UsesInProject, unsearched_across
from code_context.tools.replies import AnyFromProject, clip, counted, listing
from code_context.tools.sections import Section
from code_context.tools.targets import Place, few_symbols, path_in
from code_context.tools.unsearched import unsearched
from code_context.workspace.changes import Changes
from code_context.workspace.symbol_diff import SymbolChange

_CODE_CHARACTERS = 110
_MOST_SECTION_ROWS = 100
_PAGES_PER_ROUTE = 4
_NO_TEST = "no test was found by its calls or its name; one may still reach it through a route or a framework"


class _Subject(NamedTuple):
    title: str
    change: Change
    changed: Sequence[str] = ()
    not_analyzed: Sequence[str] = ()
    nothing_more: str = "No other line holds this name."
    name: str | None = None  # If there is just one.


class _Part(NamedTuple):
    """The impact in one project."""

    walk: Walk
    found: Impact


class _Site(NamedTuple):
    project: int  # Its position among the parts.
    walk: Walk
    site: EditSite


@tool()
def analyze_impact(
    call: Call,
    project_id: ProjectId,
    symbol: Name | None = None,
    path: ProjectPath | None = None,
    since: Annotated[Name | None, Field(description="Git ref; HEAD = uncommitted changes")] = None,
    limit: Limit = 50,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
    across_projects: AcrossProjects = False,
) -> ImpactReport:
    """Every line to edit with a symbol, a file or your changes (leftovers of a rename), and which tests to run."""
    with call.open(project_id, across_projects=across_projects) as snapshot:
        index, subject = snapshot.index, _subject(call, snapshot, symbol, path, since)
        walk = Walk(snapshot, limits.WALKED_FILES)
        found = impact.analyze(walk, subject.change)
        across = Across.of(snapshot, walk.links)
        crossing = Crossing(across, subject.change, found)
        entered = crossing.run()
        parts = [_Part(walk, found), *(_within(across, entered) if across_projects else ())]
        files = JoinedFiles([it.walk.snapshot for it in parts], names_projects=across_projects)
        sites = sorted(
            (_Site(project, it.walk, site) for project, it in enumerate(parts) for site in it.found.sites.values()),
            key=_site_order,
        )
        ranked = [it.found.account.ranked(it.walk.index) for it in parts]
        mentions = files.mentions(ranked)
        reached, routes = _rows(files, parts, _reached), _rows(files, parts, _routes)
        tests = _rows(files, parts, _tests)
        most = max(1, min(limit // 2, _MOST_SECTION_ROWS))
        page = page_with_mentions(
            files,
            sites,
            mentions,
            lambda it: files.labelled(_edit(it.walk, it.site), it.project),
            line_of=lambda it: (files.joined(it.project, it.site.file_id), it.site.line),
            limit=limit,
            token_budget=token_budget,
            cursor=cursor,
            reserved=0 if cursor else min(token_budget, sum(len(it.render()) + 3 for it in tests[:most])),
        )
        unsought = [f"the names {listing(found.unsought, 3)} (past the limit on work)"] if found.unsought else []
        named = subject.change.interfaces if symbol else []
        report = ImpactReport(
            subject=subject.title,
            changed=list(subject.changed),
            overrides=[it for each in named for it in overridden_in_libraries(snapshot, walk.links, each)],
            not_analyzed=list(subject.not_analyzed),
            edit_counts=_edit_counts(sites),
            edits=page.rows,
            reached=[] if cursor else reached[:most],
            routes=[] if cursor else routes[:most],
            tests=[] if cursor else tests[:most],
            total_reached=len(reached),
            total_routes=len(routes),
            total_tests=len(tests),
            unfollowed=crossing.unfollowed + sum(it.found.unfollowed for it in parts) or (1 if walk.unexamined else 0),
            mentions=page.mentions,
            likeliest_mentions=page.likeliest_mentions,
            mention_counts=kind_counts(mentions),
            omitted_mentions=page.omitted_mentions,
            elsewhere=[
                *meanings(index, found.account, subject.change.interfaces),
                *(it for each in parts[1:] for it in meanings_in_other(each.walk.snapshot, each.found.account)),
            ],
            unsearched=[
                *unsought,
                *unsearched(snapshot, word=subject.name),
                *broken_manifests(index, subject.change.interfaces),
                *unsearched_across(across, [it.uses for it in entered], None, subject.name),
            ],
            omitted=page.omitted_rows,
            next_cursor=page.next_cursor,
            pending_files=sum(it.pending_files for it in files.snapshots),
        )
        report.count(across, map(_counted_entries, entered))
        report._nothing_more = subject.nothing_more
        # A syntax error in the subject itself may hide a definition, with all its uses.
        changed_files = {it.file_id for it in subject.change.bodies} | subject.change.file_ids
        report._unparsed = unparsed_files(index, doubtful_files(ranked[0]) | changed_files)
        due = len(sites) + sum(it.likelihood.is_likely for it in mentions)
        if page.span.stop < due and (reached or routes):
            report._postponed = f"{counted(len(reached), 'symbol')} and {counted(len(routes), 'route')} that it reaches"
        elif page.span.start < due or not cursor:
            report._sections += [
                Section("reaches, through those", reached[:most], len(reached)),
                Section("routes", routes[:most], len(routes)),
            ]
        if not cursor:
            report._sections.append(Section("tests to run", tests[:most], len(tests), _NO_TEST))
        return report


def _subject(call: Call, snapshot: Snapshot, symbol: str | None, path: str | None, since: str | None) -> _Subject:
    if symbol and since:
        raise InvalidArgument("Give either symbol or since. With either, path narrows it to one file or folder.")
    under = relative_path(snapshot.project.root, path or "")
    if symbol:
        if found := few_symbols(snapshot, symbol, under):
            title = " and ".join(Place.of(snapshot, it).render() for it in found)
            return _Subject(title, Change(found), name=found[0].name)
        title = f"{symbol.strip()[:200]}, of which no definition is known"
        return _Subject(title, Change(texts=[Inquiry.undefined(snapshot.index, symbol)]))
    if since:
        return _of_changes(snapshot, changes_under(call, snapshot, since, under))
    if not (path and (inside := path_in(snapshot, path))):
        raise InvalidArgument('Give a symbol, the path of a file or folder, or since="HEAD" for uncommitted changes.')
    files = [it for it in snapshot.index.files.values() if is_under(it.path, inside)]
    code = [file for file in files if file.language in LANGUAGES]
    symbols = [it for file in code[: limits.COMPARED_FILES] for it in _nameable(snapshot, file.id)]
    is_used_by_name = all(map(may_be_rendered, code))
    texts = [_name_of_file(file.path) for file in files] if is_used_by_name else []
    change = Change(symbols, texts=texts, file_ids={file.id for file in code or files}, is_whole_files=True)
    not_analyzed = [it.path for it in (code[limits.COMPARED_FILES :] if code else files)]
    names = "the name of a file there" if is_used_by_name else "a name that it defines"
    return _Subject(inside, change, (), not_analyzed, f"No other line outside it holds {names}.")


def _name_of_file(path: str) -> Inquiry:
    """A template or a file of data is used by its name."""
    *folders, name = path.split("/")
    return Inquiry(name=name, owners=folders[-1:], rules_out=False)


def _nameable(snapshot: Snapshot, file_id: int) -> list[SymbolRow]:
    """The symbols that other files can refer to."""
    symbols = snapshot.index.symbols_in(file_id)
    functions = {it.id for it in symbols if it.kind in CALLABLE_KINDS}
    return [it for it in symbols if it.parent_id not in functions and it.kind not in LABEL_KINDS]


def _of_changes(snapshot: Snapshot, changes: Changes) -> _Subject:
    change, changed, not_analyzed = Change(is_made=True), list[str](), list(changes.undecided)
    for file in changes.files:
        indexed = snapshot.index.paths.get(file.path)
        if indexed and indexed.language in LANGUAGES:
            if file.not_compared:
                change.bodies += _nameable(snapshot, indexed.id)
            if file.not_compared or file.outside_symbols or file.old_path:
                change.file_ids.add(indexed.id)
            if file.old_path:
                change.gone += [
                    Gone(file.old_path, it.name, None) for it in _nameable(snapshot, indexed.id) if not it.parent_id
                ]
            if not file.symbols:
                changed.append(f"{file.path} ({file.status})")
            if file.old_path and may_be_rendered(indexed):
                change.texts.append(_name_of_file(file.old_path))
        elif not file.symbols:
            not_analyzed.append(file.path)
            if file.old_path or file.status == "deleted":
                change.texts.append(_name_of_file(file.old_path or file.path))
        for each in file.symbols:
            changed.append(f"{each.latest.symbol.qualified_name} ({_described(each)})")
            if each.row:
                (change.interfaces if each.change == "signature" else change.bodies).append(each.row)
            if (old := each.old) and each.change in ("removed", "renamed", "moved"):
                holder = old.parent.symbol if old.parent else None
                if old.symbol.kind not in LABEL_KINDS and not (holder and holder.kind in CALLABLE_KINDS):
                    change.gone.append(Gone(old.path, old.symbol.name, holder.name if holder else None))
    hidden = f" (and {changes.withheld} secret or excluded, not analyzed)" if changes.withheld else ""
    title = f"{counted(len(changes.files), 'file')} changed since {changes.since}{hidden}"
    has_names = change.gone or change.interfaces or change.texts
    nothing_more = "No other line holds a name that is gone, or whose signature changed." if has_names else ""
    return _Subject(title, change, changed, not_analyzed, nothing_more)


def _described(change: SymbolChange) -> str:
    """With what it was before, which is needed to judge its uses."""
    old, new = change.old, change.new
    if not (old and new) or change.change == "body":
        return change.change
    if change.change == "signature":
        before, after = old.symbol.signature, new.symbol.signature
        differs_at = Prefix.similarity(before, after)
        return "was " + ", now ".join(clip(it, _CODE_CHARACTERS, around=differs_at) for it in (before, after))
    return f"{change.change} from {old.symbol.name if change.change == 'renamed' else old.path}"


def _within(across: Across, entered: list[EnteredProject]) -> Iterator[_Part]:
    """The projects share the work that one may take."""
    for each in entered:
        with across.neighbours.noting(each.uses.snapshot.project):
            files, seconds = limits.WALKED_FILES // len(entered), limits.ANALYSIS_SECONDS / len(entered)
            walk = Walk(each.uses.snapshot, files, seconds)
            yield _Part(walk, impact.analyze(walk, each.change))


def _counted_entries(entered: EnteredProject) -> UsesInProject:
    entries = sorted(entered.change.entries, key=lambda it: -it.doubt)
    return UsesInProject.of(entered.uses, {(it.file_id, it.line): _certainty(it) for it in entries}.values())


def _rows(
    files: JoinedFiles, parts: list[_Part], build: Callable[[Walk, Impact], list[AnyFromProject]]
) -> list[AnyFromProject]:
    """The projects take turns, so that the first few rows show each of them."""
    by_project = [[files.labelled(row, project) for row in build(*it)] for project, it in enumerate(parts)]
    return [row for turn in zip_longest(*by_project) for row in turn if row is not None]


def _site_order(placed: _Site) -> tuple[object, ...]:
    project, walk, site = placed
    group = is_test(walk.index.files[site.file_id]), REASONS.index(site.reason)
    return *group, site.doubt, project, *walk.place(site.file_id, site.line)


def _edit(walk: Walk, site: EditSite) -> Edit:
    file = walk.index.files[site.file_id]
    return Edit(
        path=file.path,
        line=site.line,
        reason=site.reason,
        certainty=_certainty(site),
        is_test=is_test(file),
        symbol=site.owner and site.owner.qualified_name,
        text=clip(walk.lines(file.id)[site.line - 1].strip(), _CODE_CHARACTERS),
    )


def _edit_counts(sites: list[_Site]) -> list[EditCount]:
    groups = [(site.reason, is_test(walk.index.files[site.file_id])) for _, walk, site in sites]
    possible = Counter(group for group, it in zip(groups, sites, strict=True) if it.site.doubt)
    return [
        EditCount(reason=group[0], is_test=group[1], lines=lines, possible=possible[group])
        for group, lines in Counter(groups).items()
    ]


def _certainty(finding: Cause | EditSite | EnteringUse) -> Certainty:
    return "possible" if finding.doubt else "resolved"


def _reached(walk: Walk, found: Impact) -> list[Reached]:
    edited = {site.owner for site in found.sites.values()}
    order = sorted(found.reached.items(), key=lambda it: (it[1], walk.place(it[0].file_id, it[0].line)))
    return [
        Reached.of(walk.snapshot, symbol, distance=cause.distance, certainty=_certainty(cause), reason=cause.text)
        for symbol, cause in order
        if symbol not in edited
    ]


def _routes(walk: Walk, found: Impact) -> list[ReachedRoute]:
    order = sorted(found.routes.items(), key=lambda it: (it[1][:2], it[0].path, it[0].method))
    rows = []
    for route, cause in order:
        pages = [f"{walk.index.files[file_id].path}:{line}" for file_id, line in sorted(found.pages.get(route, ()))]
        shown = {"pages": pages[:_PAGES_PER_ROUTE], "total_pages": len(pages)}
        rows.append(ReachedRoute.of(walk.snapshot, route, certainty=_certainty(cause), reason=cause.text, **shown))
    return rows


def _tests(walk: Walk, found: Impact) -> list[TestsToRun]:
    """One row for each file, with its strongest reason.

    Changed tests and the changed modules' own lead. After that, a near guess is worth more than a far certainty.
    """
    by_file: dict[int, list[tuple[int, Cause, int, str]]] = {}
    for (file_id, test), cause in found.tests.items():
        line, name = (test.line, test.qualified_name) if test else (0, "")
        by_file.setdefault(file_id, []).append((cause.distance + cause.doubt, cause, line, name))

    def order(file_id: int) -> tuple[object, ...]:
        own, tests = found.own_tests.get(file_id), by_file[file_id]
        closeness = own.closeness if own else Closeness.IN_LARGE_PACKAGE
        is_changed = any(cause.distance == 0 for _, cause, _, _ in tests)
        return not is_changed, closeness, min(tests)[0], own is None, -len(tests), walk.place(file_id, 0)

    rows = []
    for file_id in sorted(by_file, key=order):
        tests = by_file[file_id]
        _, cause, _, first = min(tests)
        rows.append(
            TestsToRun(
                path=walk.index.files[file_id].path,
                tests=[name for *_, name in sorted(tests) if name] if first else [],
                distance=cause.distance,
                certainty=_certainty(cause),
                reason=cause.text,
            )
        )
    return rows
