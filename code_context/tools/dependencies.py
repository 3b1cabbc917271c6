"""`get_dependencies`: imports into, out of and within a file or folder, and their cycles."""

import posixpath
from collections import Counter
from collections.abc import Callable

from code_context.analysis import modules
from code_context.analysis.calls import is_test
from code_context.analysis.folders import folder_tree, is_production
from code_context.analysis.links import Links
from code_context.analysis.modules import Dependency, Edges, Layering, Part
from code_context.analysis.templates import may_be_rendered
from code_context.languages.catalogue import conventions_of, is_bound
from code_context.languages.manifests import unreadable_manifests
from code_context.sources.globs import is_under
from code_context.store.index import FileRow, Index
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Limit, ProjectId, ProjectPath, TokenBudget
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import IndexAnswer, Record, counted, listing
from code_context.tools.sections import Line, Section, fitted
from code_context.tools.targets import path_in
from code_context.tools.unread import unread

_SHOWN_TARGETS = 8
_SHOWN_STEPS = 6
_SHOWN_BACK_EDGES = 8
_DEFERRED = "~ only in functions, for types or to render"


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


class OuterEdge(Record):
    path: str
    imports: int
    is_deferred: bool
    example: str

    def render(self) -> str:
        mark = "~" if self.is_deferred else ""
        if self.example.startswith(f"{self.path}:"):
            return mark + self.example
        if self.imports > 1:
            return f"{mark}{self.path} ({counted(self.imports, 'file')}, as {self.example})"
        return f"{mark}{self.path} ({self.example})"


class UsedLibrary(Record):
    name: str
    imports: int


class Dependencies(IndexAnswer):
    path: str
    modules: list[ModuleNode]
    edges: list[Edge]
    cycles: list[Cycle]
    imports: list[OuterEdge]
    imported_by: list[OuterEdge]
    external: list[UsedLibrary]
    total_modules: int
    total_imports: int
    total_imported_by: int
    total_external: int
    test_importers: int  # Test files that import it, and are not listed.
    shares_scope: bool  # Its language lets the files of a package use each other without an import.
    unlinked_files: int  # Their uses within the package are missing, for lack of time.
    unread: list[str]  # What may hold imports that are not known.
    omitted: int

    def body(self) -> list[str]:
        if not self.modules:
            return [f"{self.path or 'The project'} holds no code whose imports can be read."]
        libraries = listing([it.name for it in self.external], 20)
        lines = [f"dependencies of {self.path or 'the project'}"]
        if libraries:
            lines.append(f"libraries: {libraries}")
        is_file = self.modules[0].path == self.path and not self.modules[0].is_folder
        parts = [] if is_file else self._parts()
        against = [Line(self._edge(it)) for it in reversed(self.edges) if it.against_layers]
        sections = [
            Section(
                f"parts, top layer first -> their imports, with how many files ({_DEFERRED})",
                parts,
                len(parts) + self.total_modules - len(self.modules) if parts else 0,
            ),
            Section(
                "cycles",
                [Line(self._cycle(it)) for it in self.cycles],
                len(self.cycles),
                "no cycle found among the imports that run on loading",
            ),
            Section("light imports that close cycles", against[:_SHOWN_BACK_EDGES], len(against)),
            Section("imports", self.imports, self.total_imports),
            Section("imported by", self.imported_by, self.total_imported_by, "no importer found" if is_file else ""),
        ]
        return lines + fitted(sections, self._characters - sum(len(it) + 1 for it in (*lines, *self.closing())))

    def closing(self) -> list[str]:
        lines = []
        if any(it.is_deferred for it in (*self.imports, *self.imported_by)):
            lines.append(_DEFERRED)
        if self.test_importers:
            lines.append(f"not shown: {counted(self.test_importers, 'test file')} importing it (include_tests=true)")
        if self.shares_scope:
            lines.append("files of one package need no imports, so their uses of each other count as such")
        if self.unlinked_files:
            lines.append(f"out of time: the uses in {counted(self.unlinked_files, 'file')}; ask again to go further")
        if self.unread:
            lines.append(f"imports not known: {'; '.join(self.unread)}")
        return lines + super().closing()

    def _name(self, path: str) -> str:
        return _name_within(self.path, path)

    def _parts(self) -> list[Line]:
        sources, ordered = {it.source for it in self.edges}, sorted(self.modules, key=lambda it: -it.layer)
        leaves = [_label(it) for it in ordered if it.path not in sources]
        last = [Line(f"importing none of the others: {listing(leaves, 20)}")] if leaves else []
        return [Line(self._part(it)) for it in ordered if it.path in sources] + last

    def _part(self, module: ModuleNode) -> str:
        targets = []
        for edge in sorted((it for it in self.edges if it.source == module.path), key=lambda it: it.is_deferred):
            mark, weight = "~" if edge.is_deferred else "", f" {edge.imports}" if module.is_folder else ""
            targets.append(f"{mark}{self._name(edge.target)}{weight}")
        return f"{_label(module)} -> {listing(targets, _SHOWN_TARGETS)}"

    def _edge(self, edge: Edge) -> str:
        return f"{self._name(edge.source)} -> {self._name(edge.target)} {edge.imports} ({edge.example})"

    def _cycle(self, cycle: Cycle) -> str:
        loop = " -> ".join(
            f"{self._name(it.source)} ({it.example})"
            if it.example.rpartition(":")[0] != it.source
            else self._name(it.example)
            for it in cycle.loop[:_SHOWN_STEPS]
        )
        if len(cycle.loop) > _SHOWN_STEPS:
            loop += " -> …"
        loop += f" -> {self._name(cycle.loop[0].source)}"
        return f"{len(cycle.modules)} in one: {listing(list(map(self._name, cycle.modules)), 8)}; as in {loop}"


def _label(module: ModuleNode) -> str:
    return f"{module.name}/" if module.is_folder else module.name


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
        # A template that is plain text has no language, but it can be rendered or included.
        imported = frozenset[int]().union(*Links(index).import_graph().values())
        plain = {
            it for it in map(index.files.__getitem__, imported) if not is_bound(it.language) and may_be_rendered(it)
        }
        code = [file for file in index.files.values() if is_bound(file.language) or file in plain]
        asked = [file for file in code if is_under(file.path, typed)]
        # Whoever asks about tests or examples by their path wants them.
        is_shown: Callable[[FileRow], bool] = (
            (lambda file: is_production(file) or (include_tests and is_test(file)))
            if any(map(is_production, asked))
            else (lambda file: True)
        )
        files = [file for file in code if is_shown(file) or (file in plain and not is_test(file))]
        if typed in index.paths:
            shown, parts = typed, [Part(typed, asked, False)] if asked else []
        else:
            folder = folder_tree(files, typed)
            folder = folder if typed else modules.past_wrappers(folder)
            shown, parts = folder.path, modules.modules_of(folder)
        view = _View(index, shown, parts, files, limit, with_tests=include_tests)
        sources = [it for it in index.files.values() if it.role == "source" and is_under(it.path, typed)]
        return view.answer(snapshot.pending_files, unread(index, sources) + _broken_manifests(index, asked))


def _broken_manifests(index: Index, files: list[FileRow]) -> list[str]:
    broken = {it.path for name in {file.language for file in files} for it in unreadable_manifests(index.paths, name)}
    return [f"those that rest on {listing(sorted(broken), 3)} (cannot be read)"] if broken else []


class _View:
    def __init__(
        self, index: Index, path: str, parts: list[Part], files: list[FileRow], limit: int, *, with_tests: bool
    ) -> None:
        self.with_tests = with_tests
        self.index, self.links, self.path, self.parts, self.limit = index, Links(index), path, parts, limit
        self.whole = Part(path, [file for part in parts for file in part.files], path not in index.paths)
        self.inside = {file.id for file in self.whole.files}
        self.others = [file for file in files if file.id not in self.inside]

    def answer(self, pending_files: int, unknown: list[str]) -> Dependencies:
        listed = self.parts[: self.limit]
        # A file's cycles run through other files; a folder's, through its own parts.
        around = modules.imports_between(self.index, [self.whole, *self._outside()], with_tests=self.with_tests)
        edges = around
        if self.whole.is_folder:
            edges = modules.imports_between(self.index, self.parts, with_tests=self.with_tests)
        package = self._package()
        unlinked = modules.add_uses_in_package(self.index, edges, package) if package else 0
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
            shares_scope=bool(package),
            unlinked_files=unlinked,
            unread=unknown,
            omitted=sum(max(0, len(it) - self.limit) for it in (self.parts, groups, imports, imported_by, libraries)),
            pending_files=pending_files,
        )

    def _package(self) -> list[FileRow]:
        """The files that are shown one by one, with their neighbours, where these need no imports of each other."""
        files = [part.files[0] for part in self.parts if not part.is_folder]
        if files and not self.whole.is_folder:
            files += [it for it in self.others if posixpath.dirname(it.path) == posixpath.dirname(self.path)]
        return [file for file in files if conventions_of(file.language).imports.shares_package_scope]

    def _outside(self) -> list[Part]:
        """Around a file, the other files. Around a folder, the first folders that branch off the way to it."""
        own, groups = self.path.split("/"), dict[str, list[FileRow]]()
        for file in self.others:
            names = file.path.split("/")
            shared = next((it for it, (a, b) in enumerate(zip(own, names, strict=False)) if a != b), len(names))
            groups.setdefault("/".join(names[: shared + 1]) if self.whole.is_folder else file.path, []).append(file)
        return [Part(path, files, path not in self.index.paths) for path, files in groups.items()]

    def _libraries(self) -> list[UsedLibrary]:
        counts = Counter[str]()
        for file in self.whole.files:
            imports = [it for it in self.links.imports(file.id) if it.timing != "test" or self.with_tests]
            library_of = conventions_of(file.language).imports.library_of
            counts.update({library_of(it.text) for it in imports if not it.file_ids} - {""})
        return [
            UsedLibrary(name=name, imports=count)
            for name, count in sorted(counts.items(), key=lambda it: (-it[1], it[0]))
        ]

    def _hidden_tests(self) -> int:
        known = self.inside | {file.id for file in self.others}
        return sum(
            file_id not in known and is_test(self.index.files[file_id]) and not imported.isdisjoint(self.inside)
            for file_id, imported in self.links.import_graph().items()
        )

    def _node(self, part: Part, layering: Layering, cycle: int | None) -> ModuleNode:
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

    def _neighbour(self, path: str, dependency: Dependency) -> OuterEdge:
        return OuterEdge(
            path=path,
            imports=len(dependency.importers),
            is_deferred=dependency.is_deferred,
            example=self._example(dependency),
        )

    def _example(self, dependency: Dependency) -> str:
        importer, line = dependency.example
        return f"{self.index.files[importer].path}:{line}"
