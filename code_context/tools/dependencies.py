"""`get_dependencies`: imports into, out of and within a file or folder, and their cycles."""

import posixpath
from collections import Counter
from collections.abc import Callable

from code_context.analysis import modules
from code_context.analysis.calls import is_test
from code_context.analysis.folders import folder_tree, is_production
from code_context.analysis.links import Links
from code_context.analysis.modules import Dependency, Edges, Layering, Module
from code_context.languages.catalogue import LANGUAGES, conventions_of
from code_context.sources.globs import is_under
from code_context.store.index import FileRow, Index
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Limit, ProjectId, ProjectPath, TokenBudget
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import IndexAnswer, Record, counted, listing
from code_context.tools.sections import Line, Section, fitted
from code_context.tools.targets import path_in

_SHOWN_TARGETS = 8
_SHOWN_STEPS = 6
_SHOWN_BACK_EDGES = 8


class ModuleNode(Record):
    path: str
    name: str  # Within the folder shown.
    is_folder: bool
    files: int
    lines: int
    layer: int  # 0 imports none of the others, apart from edges that are `against_layers`.
    cycle: int | None  # A position in `cycles`.


class Edge(Record):
    source: str
    target: str
    imports: int  # The files of the source that import the target.
    against_layers: bool
    is_deferred: bool  # Only inside functions, or for types. Layers and cycles leave it out.
    example: str


class Cycle(Record):
    modules: list[str]
    loop: list[Edge]  # One of the shortest.


class Neighbour(Record):
    path: str
    imports: int
    example: str

    def render(self) -> str:
        if self.example.startswith(f"{self.path}:"):
            return self.example
        return (
            f"{self.path} ({counted(self.imports, 'file')}, as {self.example})"
            if self.imports > 1
            else f"{self.path} ({self.example})"
        )


class Library(Record):
    name: str
    imports: int


class Dependencies(IndexAnswer):
    path: str
    modules: list[ModuleNode]
    edges: list[Edge]
    cycles: list[Cycle]
    imports: list[Neighbour]
    imported_by: list[Neighbour]
    external: list[Library]
    total_modules: int
    total_imports: int
    total_imported_by: int
    total_external: int
    test_importers: int  # Test files that import it, and are not listed.
    shares_scope: bool  # Its language lets the files of a package use each other without an import.
    omitted: int

    def body(self) -> list[str]:
        if not self.modules:
            return [f"{self.path or 'The project'} holds no code whose imports can be read."]
        libraries = listing([it.name for it in self.external], 20)
        lines = [f"dependencies of {self.path or 'the project'}", *[f"libraries: {libraries}"] * bool(libraries)]
        is_file = self.modules[0].path == self.path and not self.modules[0].is_folder
        parts = [] if is_file else self._parts()
        against = [Line(self._edge(it)) for it in reversed(self.edges) if it.against_layers]
        sections = [
            Section(
                "parts, top layer first -> their imports, with how many files (~ only in functions or for types)",
                parts,
                (len(parts) + self.total_modules - len(self.modules)) * bool(parts),
            ),
            Section(
                "cycles",
                [Line(self._cycle(it)) for it in self.cycles],
                len(self.cycles),
                "no cycle found among the imports that run on loading",
            ),
            Section("light imports that close cycles", against[:_SHOWN_BACK_EDGES], len(against)),
            Section("imports", self.imports, self.total_imports),
            Section("imported by", self.imported_by, self.total_imported_by, "no importer found" * is_file),
        ]
        return lines + fitted(sections, self._characters - sum(len(it) + 1 for it in (*lines, *self.closing())))

    def closing(self) -> list[str]:
        tests = f"not shown: {counted(self.test_importers, 'test file')} importing it (include_tests=true)"
        package = "files of one package use each other without imports; analyze_impact with path finds those uses"
        return [tests] * bool(self.test_importers) + [package] * self.shares_scope + super().closing()

    def _name(self, path: str) -> str:
        return _name_within(self.path, path)

    def _parts(self) -> list[Line]:
        sources, ordered = {it.source for it in self.edges}, sorted(self.modules, key=lambda it: -it.layer)
        leaves = [it.name + "/" * it.is_folder for it in ordered if it.path not in sources]
        last = [Line(f"importing none of the others: {listing(leaves, 20)}")] * bool(leaves)
        return [Line(self._part(it)) for it in ordered if it.path in sources] + last

    def _part(self, module: ModuleNode) -> str:
        targets = [
            f"{'~' * it.is_deferred}{self._name(it.target)}" + f" {it.imports}" * module.is_folder
            for it in sorted(self.edges, key=lambda it: it.is_deferred)
            if it.source == module.path
        ]
        return f"{module.name}{'/' * module.is_folder} -> {listing(targets, _SHOWN_TARGETS)}"

    def _edge(self, edge: Edge) -> str:
        return f"{self._name(edge.source)} -> {self._name(edge.target)} {edge.imports} ({edge.example})"

    def _cycle(self, cycle: Cycle) -> str:
        loop = " -> ".join(
            f"{self._name(it.source)} ({it.example})"
            if it.example.rpartition(":")[0] != it.source
            else self._name(it.example)
            for it in cycle.loop[:_SHOWN_STEPS]
        )
        loop += f" -> {'… -> ' * (len(cycle.loop) > _SHOWN_STEPS)}{self._name(cycle.loop[0].source)}"
        return f"{len(cycle.modules)} in one: {listing(list(map(self._name, cycle.modules)), 8)}; as in {loop}"


def _name_within(folder: str, path: str) -> str:
    return "." if path == folder else path.removeprefix(f"{folder}/")


@tool()
def get_dependencies(
    call: Call,
    project_id: ProjectId,
    path: ProjectPath | None = None,
    limit: Limit = 40,
    include_tests: bool = False,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
) -> Dependencies:
    """What a file or folder imports, what imports it, and the layers and import cycles of its parts."""
    with call.open(project_id) as snapshot:
        index, typed = snapshot.index, path_in(snapshot, path or "")
        code = [file for file in index.files.values() if file.language in LANGUAGES]
        asked = [file for file in code if is_under(file.path, typed)]
        # Whoever asks about tests or examples by their path wants them.
        is_shown: Callable[[FileRow], bool] = (
            (lambda file: is_production(file) or (include_tests and is_test(file)))
            if any(map(is_production, asked))
            else (lambda file: True)
        )
        files = list(filter(is_shown, code))
        if typed in index.paths:
            shown, parts = typed, [Module(typed, asked, False)] * bool(asked)
        else:
            folder = folder_tree(files, typed)
            folder = folder if typed else modules.past_wrappers(folder)
            shown, parts = folder.path, modules.modules_of(folder)
        return _View(index, shown, parts, files, limit).answer(snapshot.pending_files)


class _View:
    def __init__(self, index: Index, path: str, parts: list[Module], files: list[FileRow], limit: int) -> None:
        self.index, self.links, self.path, self.parts, self.limit = index, Links(index), path, parts, limit
        self.whole = Module(path, [file for part in parts for file in part.files], path not in index.paths)
        self.inside = {file.id for file in self.whole.files}
        self.others = [file for file in files if file.id not in self.inside]

    def answer(self, pending_files: int) -> Dependencies:
        listed = self.parts[: self.limit]
        # A file's cycles run through other files; a folder's, through its own parts.
        around = modules.imports_between(self.index, [self.whole, *self._outside()])
        edges = modules.imports_between(self.index, self.parts) if self.whole.is_folder else around
        loaded = modules.at_load(edges)
        layering = modules.layering([part.path for part in listed], loaded)
        groups = [it for it in modules.cycles(loaded) if self.whole.is_folder or self.path in it]
        cycle_of = {path: position for position, group in enumerate(groups[: self.limit]) for path in group}
        order = modules.heaviest_first(around)
        imports = [edge for edge in order if edge[0] == self.path]
        imported_by = [edge for edge in order if edge[1] == self.path]
        libraries = self._libraries()
        return Dependencies(
            path=self.path,
            modules=[self._node(part, layering, cycle_of.get(part.path)) for part in listed],
            edges=[
                self._edge(it, edges, layering)
                for it in modules.heaviest_first(edges)
                if set(it) <= layering.layers.keys()
            ],
            cycles=[self._cycle(group, loaded, layering) for group in groups[: self.limit]],
            imports=[self._neighbour(edge[1], around[edge]) for edge in imports[: self.limit]],
            imported_by=[self._neighbour(edge[0], around[edge]) for edge in imported_by[: self.limit]],
            external=libraries[: self.limit],
            total_modules=len(self.parts),
            total_imports=len(imports),
            total_imported_by=len(imported_by),
            total_external=len(libraries),
            test_importers=self._hidden_tests() if self.others else 0,
            shares_scope=any(
                not it.is_folder and conventions_of(it.files[0].language).imports.shares_package_scope for it in listed
            ),
            omitted=sum(max(0, len(it) - self.limit) for it in (self.parts, groups, imports, imported_by, libraries)),
            pending_files=pending_files,
        )

    def _outside(self) -> list[Module]:
        """Around a file, the other files. Around a folder, the first folders that branch off the way to it."""
        own, groups = self.path.split("/"), dict[str, list[FileRow]]()
        for file in self.others:
            names = file.path.split("/")
            shared = next((it for it, (a, b) in enumerate(zip(own, names, strict=False)) if a != b), len(names))
            groups.setdefault("/".join(names[: shared + 1]) if self.whole.is_folder else file.path, []).append(file)
        return [Module(path, files, path not in self.index.paths) for path, files in groups.items()]

    def _libraries(self) -> list[Library]:
        counts = Counter(
            name
            for file in self.whole.files
            for name in {
                conventions_of(file.language).imports.library_of(it.text)
                for it in self.links.imports(file.id)
                if not it.file_ids
            }
            if name
        )
        return [
            Library(name=name, imports=count) for name, count in sorted(counts.items(), key=lambda it: (-it[1], it[0]))
        ]

    def _hidden_tests(self) -> int:
        known = self.inside | {file.id for file in self.others}
        return sum(
            file_id not in known and is_test(self.index.files[file_id]) and not imported.isdisjoint(self.inside)
            for file_id, imported in self.links.import_graph().items()
        )

    def _node(self, part: Module, layering: Layering, cycle: int | None) -> ModuleNode:
        return ModuleNode(
            path=part.path,
            name=_name_within(self.path, part.path) if self.whole.is_folder else posixpath.basename(part.path),
            is_folder=part.is_folder,
            files=len(part.files),
            lines=part.lines,
            layer=layering.layers[part.path],
            cycle=cycle,
        )

    def _cycle(self, group: list[str], edges: Edges, layering: Layering) -> Cycle:
        members = set(group)
        inner = {edge: it for edge, it in edges.items() if members.issuperset(edge)}
        closing = [edge for edge in modules.heaviest_first(inner) if edge in layering.against]
        loop = modules.shortest_loop(
            inner, *(closing[0] if closing else [self.path if self.path in members else group[0]])
        )
        return Cycle(modules=group, loop=[self._edge(edge, edges, layering) for edge in loop])

    def _edge(self, edge: tuple[str, str], edges: Edges, layering: Layering) -> Edge:
        return Edge(
            source=edge[0],
            target=edge[1],
            imports=len(edges[edge].importers),
            against_layers=edge in layering.against,
            is_deferred=edges[edge].is_deferred,
            example=self._example(edges[edge]),
        )

    def _neighbour(self, path: str, dependency: Dependency) -> Neighbour:
        return Neighbour(path=path, imports=len(dependency.importers), example=self._example(dependency))

    def _example(self, dependency: Dependency) -> str:
        importer, line = dependency.example
        return f"{self.index.files[importer].path}:{line}"
