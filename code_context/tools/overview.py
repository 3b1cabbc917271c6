"""`get_overview`: what a project is made of, where it starts, and what it is built around."""

from collections import Counter

from code_context.analysis import builds, modules, overview, routes
from code_context.analysis.calls import is_test
from code_context.analysis.folders import is_production
from code_context.analysis.graph_workers import binding_ahead
from code_context.analysis.modules import Cluster
from code_context.analysis.overview import KeySymbol
from code_context.frameworks.catalogue import FRAMEWORKS
from code_context.parsing.docs import first_sentence
from code_context.store.index import Index
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Limit, ProjectId, TokenBudget
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import IndexAnswer, Record, clip, counted
from code_context.tools.sections import Section, fitted
from code_context.tools.targets import Place, ShownRoute

_DOC_CHARACTERS = 90
_ALIKE = {name for name, framework in FRAMEWORKS.items() if not framework.is_telling}
_DESCRIPTION_CHARACTERS = 300
_NAMES = 4
_SMALLEST_MODULE = 50  # One this many times smaller than the largest is a stray script.


class LanguageShare(Record):
    language: str
    files: int
    lines: int


class Start(Record):
    path: str
    line: int
    what: str

    def render(self) -> str:
        return f"{self.path}:{self.line} {self.what}"


class ModuleGroup(Record):
    name: str
    paths: list[str]  # The largest of its folders and files.
    files: int
    lines: int
    symbols: list[str]

    def render(self) -> str:
        symbols = f": {', '.join(self.symbols)}" if self.symbols else ""
        return f"{self.name} ({counted(self.files, 'file')}, {self.lines} lines){symbols}"


class CentralSymbol(Place):
    signature: str
    doc: str
    users: int  # The other files of production code that use it.
    pagerank: float
    betweenness: float

    def render(self) -> str:
        return f"{super().render()} ({self.users}) {self.doc}".rstrip()


class Overview(IndexAnswer):
    project_id: str
    description: str
    files: int
    test_files: int
    languages: list[LanguageShare]  # Of the files that are source: no tests, documents or configuration.
    build_tools: dict[str, list[str]]  # Each with its first manifests.
    frameworks: list[str]
    entry_points: list[Start]
    routes: list[ShownRoute]
    modules: list[ModuleGroup]
    key_symbols: list[CentralSymbol]
    total_entry_points: int
    total_routes: int
    total_modules: int
    unranked_files: int
    omitted: int

    def body(self) -> list[str]:
        total = sum(it.lines for it in self.languages)
        shares = [f"{it.language} {it.lines / total:.0%}" for it in self.languages if it.lines * 100 >= total > 0]
        facts = {
            f"{total} lines of source": ", ".join(shares),
            "built with": ", ".join(f"{name} ({paths[0]})" for name, paths in self.build_tools.items()),
            "frameworks": ", ".join(self.frameworks),
        }
        lines = [
            f"{self.project_id}: {counted(self.files, 'file')}, {self.test_files} of them for tests",
            *([self.description] if self.description else []),
            *(f"{label}: {value}" for label, value in facts.items() if value),
        ]
        sections = [
            Section("starts at", self.entry_points, self.total_entry_points),
            Section("modules, grouped by their imports", self.modules, self.total_modules),
            Section("key symbols (files that use each)", self.key_symbols, len(self.key_symbols)),
            Section("HTTP routes", self.routes, self.total_routes),
        ]
        return lines + fitted(sections, self._characters - sum(len(it) + 1 for it in (*lines, *self.closing())))

    def closing(self) -> list[str]:
        late = f"key symbols lack {counted(self.unranked_files, 'file')}, for lack of time; ask again to go further"
        return ([late] if self.unranked_files else []) + super().closing()


@tool()
def get_overview(
    call: Call, project_id: ProjectId, limit: Limit = 15, token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET
) -> Overview:
    """Get to know a project: languages, build, entry points, frameworks, HTTP routes, modules and key symbols."""
    with call.open(project_id) as snapshot, binding_ahead(snapshot.index, is_production):
        index = snapshot.index
        build, clusters = index.cached(_build), modules.clusters(index)
        clusters = [it for it in clusters if it.lines * _SMALLEST_MODULE >= clusters[0].lines]
        declared = sorted(routes.routes(snapshot), key=lambda it: not is_production(index.files[it.file_id]))
        ranking = overview.ranking(index)
        in_use = (it.framework for it in declared if is_production(index.files[it.file_id]))
        return Overview(
            project_id=snapshot.project.id,
            description=clip(build.description, _DESCRIPTION_CHARACTERS),
            files=len(index.files),
            test_files=sum(map(is_test, index.files.values())),
            languages=_languages(index),
            build_tools={name: paths[:limit] for name, paths in build.tools.items()},
            frameworks=list(dict.fromkeys([*build.frameworks, *(it for it in in_use if it not in _ALIKE)])),
            entry_points=[Start(**each._asdict()) for each in build.entry_points[:limit]],
            routes=[ShownRoute.of(snapshot, route) for route in declared[:limit]],
            modules=[_group(cluster, ranking.symbols, limit) for cluster in clusters[:limit]],
            key_symbols=[
                CentralSymbol.of(
                    snapshot,
                    each.symbol,
                    signature=each.symbol.signature,
                    doc=clip(first_sentence(each.symbol.doc), _DOC_CHARACTERS),
                    users=each.users,
                    pagerank=each.pagerank,
                    betweenness=each.betweenness,
                )
                for each in ranking.symbols[:limit]
            ],
            total_entry_points=len(build.entry_points),
            total_routes=len(declared),
            total_modules=len(clusters),
            unranked_files=ranking.unranked_files,
            omitted=sum(max(0, len(each) - limit) for each in (build.entry_points, declared, clusters)),
            pending_files=snapshot.pending_files,
        )


def _build(index: Index, _other: object) -> builds.Build:
    return builds.read_build(index)


def _languages(index: Index) -> list[LanguageShare]:
    files, lines = Counter[str](), Counter[str]()
    for file in (it for it in index.paths.values() if it.role == "source" and it.language != "text"):
        files[file.language] += 1
        lines[file.language] += file.line_count
    return [LanguageShare(language=name, files=files[name], lines=count) for name, count in lines.most_common()]


def _group(cluster: Cluster, ranked: list[KeySymbol], limit: int) -> ModuleGroup:
    names = dict.fromkeys(it.symbol.qualified_name for it in ranked if it.symbol.file_id in cluster.file_ids)
    return ModuleGroup(
        name=cluster.name,
        paths=cluster.paths[:limit],
        files=len(cluster.file_ids),
        lines=cluster.lines,
        symbols=list(names)[:_NAMES],
    )
