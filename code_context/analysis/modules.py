"""Imports between the parts of a project: their layers, their cycles, and the clusters that they form."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from code_context import cancellation, limits
from code_context.analysis.folders import Folder, code_lines, folder_tree, is_production
from code_context.analysis.links import Links
from code_context.languages.catalogue import conventions_of
from code_context.records import POSITION_BITS
from code_context.store.index import FileRow, Index

_FLAT_SHARE = 1 / 4  # Where a folder's own files hold this much, they are clustered one by one.
_RESOLUTION = 1.5
_LARGE_SHARE = 1 / 12  # A folder with more than this share of the code is taken apart before clustering.
_MOST_UNITS = 400
_NAMED_PARTS = 3
_BETWEENNESS_STARTS = 100


class Part(NamedTuple):
    """A folder or a file."""

    path: str
    files: list[FileRow]
    is_folder: bool

    @property
    def lines(self) -> int:
        return sum(file.line_count for file in self.files)


@dataclass(slots=True)
class Dependency:
    """All that one module imports from another. Its weight is the number of files that do the importing."""

    example: tuple[int, int]  # A file and a line.
    importers: set[int] = field(default_factory=set)
    is_deferred: bool = True  # None of them runs when its file is loaded, so it closes no cycle.


Edges = dict[tuple[str, str], Dependency]


class Layering(NamedTuple):
    layers: dict[str, int]
    against: set[tuple[str, str]]  # The light edges that were set aside to get layers.


class Cluster(NamedTuple):
    name: str
    paths: list[str]  # Folders or files, the largest first. Folders below one may belong to other clusters.
    file_ids: frozenset[int]
    lines: int


def _networkx() -> Any:
    """Importing it takes a tenth of a second and 20 MB, which a daemon that is never asked should not pay."""
    import networkx

    return networkx


def _digraph(edges: Iterable[tuple[object, object]]) -> Any:
    return _networkx().DiGraph(list(edges))


def betweenness(edges: list[tuple[int, int]]) -> dict[int, float]:
    """For each node, the share of shortest paths that pass through it, from a seeded sample of starts."""
    graph = _digraph(edges)
    return dict(_networkx().betweenness_centrality(graph, k=min(len(graph), _BETWEENNESS_STARTS), seed=0))


def modules_of(folder: Folder) -> list[Part]:
    """A folder's parts, the largest first."""
    parts = [Part(it.path, it.all_files, True) for it in folder.folders]
    if (
        parts
        and folder.files
        and all(conventions_of(file.language).imports.imports_whole_folders for file in folder.files)
    ):
        parts.append(Part(folder.path or ".", folder.files, True))
    else:
        parts += [Part(file.path, [file], False) for file in folder.files]
    return sorted(parts, key=lambda it: (-it.lines, it.path))


def past_wrappers(folder: Folder) -> Folder:
    """The folder where the code is: `src/shop`, if next to nothing stands beside it."""
    total = sum(file.line_count for file in folder.all_files)
    for inner in folder.folders:
        if sum(file.line_count for file in inner.all_files) > 0.95 * total:
            return past_wrappers(inner)
    return folder


def imports_between(index: Index, modules: Iterable[Part], *, with_tests: bool = False) -> Edges:
    """`with_tests` adds the imports of tests that stand in production files."""
    links = Links(index)
    module_of = {file.id: module.path for module in modules for file in module.files}
    edges: Edges = {}
    for file_id, source in module_of.items():
        cancellation.check()
        for each in links.imports(file_id):
            if each.timing != "test" or with_tests:
                for target in {module_of.get(imported, source) for imported in each.file_ids} - {source}:
                    _add(edges, (source, target), (file_id, each.line), is_deferred=each.timing != "load")
    return edges


def add_uses_in_package(index: Index, edges: Edges, files: list[FileRow]) -> int:
    """Add the edges between files that need no import to use each other, and count the files left for lack of time.

    Such an edge's example is the definition that has the use.
    """
    paths = {file.id: file.path for file in files}
    graph, missing = Links(index).symbol_graph(limits.ANALYSIS_SECONDS, lambda file: file.id in paths)
    for user, used in sorted(graph.items()):
        file_id = user >> POSITION_BITS
        for target in {each >> POSITION_BITS for each in used} - {file_id}:
            if target in paths and (edge := (paths[file_id], paths[target])) not in edges:
                _add(edges, edge, (file_id, index.symbol(user).line), is_deferred=False)
    return missing


def _add(edges: Edges, edge: tuple[str, str], place: tuple[int, int], *, is_deferred: bool) -> None:
    dependency = edges.setdefault(edge, Dependency(place))
    dependency.importers.add(place[0])
    if dependency.is_deferred and not is_deferred:
        dependency.example, dependency.is_deferred = place, False


def at_load(edges: Edges) -> Edges:
    return {edge: dependency for edge, dependency in edges.items() if not dependency.is_deferred}


def heaviest_first(edges: Edges) -> list[tuple[str, str]]:
    return sorted(edges, key=lambda edge: (-len(edges[edge].importers), edge))


def layering(paths: list[str], edges: Edges) -> Layering:
    """Take edges from the heaviest, setting aside each one that would close a cycle. Layer 0 then imports nothing."""
    below: dict[str, set[str]] = {path: {path} for path in paths}
    kept, against = _digraph(()), set()
    for source, target in (edge for edge in heaviest_first(edges) if edge[0] in below and edge[1] in below):
        if source in below[target]:
            against.add((source, target))
            continue
        kept.add_edge(target, source)
        if target not in below[source]:
            for reach in (it for it in below.values() if source in it):
                reach |= below[target]
    generations = enumerate(_networkx().topological_generations(kept))
    return Layering(dict.fromkeys(paths, 0) | {it: layer for layer, each in generations for it in each}, against)


def cycles(edges: Edges) -> list[list[str]]:
    """The groups in which every module imports every other, directly or not. The largest comes first."""
    groups = (sorted(it) for it in _networkx().strongly_connected_components(_digraph(edges)) if len(it) > 1)
    return sorted(groups, key=lambda group: (-len(group), group))


def shortest_loop(edges: Edges, start: str, through: str | None = None) -> list[tuple[str, str]]:
    """From a module that is in a cycle back to itself, leaving by way of `through` if that is given."""
    ways = _networkx().single_target_shortest_path(_digraph(sorted(edges)), start)
    first = through or min((len(ways[to]), to) for source, to in edges if source == start and to in ways)[1]
    return list(zip([start, *ways[first]], ways[first], strict=False))


def clusters(index: Index) -> list[Cluster]:
    """Production code in groups that import each other more than the rest, the largest first."""
    return index.cached(_clusters)


def _clusters(index: Index, _other: object) -> list[Cluster]:
    root = folder_tree(filter(is_production, index.files.values()))
    units = {unit.path: unit for unit in _units(root, code_lines(root.all_files))}
    edges = imports_between(index, units.values())
    # What everything imports says little about who belongs together.
    popularity = Counter(target for _, target in edges)
    weights = defaultdict[tuple[str, ...], float](float)
    for (source, target), dependency in edges.items():
        weights[tuple(sorted((source, target)))] += len(dependency.importers) / popularity[target]
    graph = _networkx().Graph()
    graph.add_nodes_from(range(len(paths := sorted(units))))
    numbers = {path: number for number, path in enumerate(paths)}
    graph.add_weighted_edges_from(sorted((numbers[a], numbers[b], weight) for (a, b), weight in weights.items()))
    groups: dict[object, list[Part]] = {}
    for position, community in enumerate(
        _networkx().community.louvain_communities(graph, resolution=_RESOLUTION, seed=0)
    ):
        for unit in (units[paths[number]] for number in community):
            # A unit that imports tie to nothing stays with the others of its folder.
            groups.setdefault(position if len(community) > 1 else posixpath.dirname(unit.path), []).append(unit)
    base = past_wrappers(root).path
    return sorted((_cluster(group, base) for group in groups.values()), key=lambda it: (-it.lines, it.name))


def _units(folder: Folder, total_lines: int) -> Iterator[Part]:
    """Folders that are small enough, and the parts of those that are not."""
    for inner in folder.folders:
        if code_lines(inner.all_files) > total_lines * _LARGE_SHARE and len(inner.folders) <= _MOST_UNITS:
            yield from _units(inner, total_lines)
        else:
            yield Part(inner.path, inner.all_files, True)
    if code_lines(folder.files) > total_lines * _FLAT_SHARE and len(folder.files) <= _MOST_UNITS:
        yield from (Part(file.path, [file], False) for file in folder.files)
    elif folder.files:
        yield Part(folder.path or ".", folder.files, True)


def _cluster(units: list[Part], base: str) -> Cluster:
    units = sorted(units, key=lambda it: (-it.lines, it.path))
    lines = sum(unit.lines for unit in units)
    named = [it for it in units[:_NAMED_PARTS] if it.lines * 10 >= units[0].lines]
    stems = (it.path if it.is_folder else posixpath.splitext(it.path)[0] for it in named)
    name = " + ".join(dict.fromkeys(stem.removeprefix(f"{base}/") for stem in stems))
    return Cluster(name, [it.path for it in units], frozenset(file.id for it in units for file in it.files), lines)
