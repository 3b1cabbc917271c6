// A file has no parts to draw, so its map is of the files around it.

const EACH_SIDE = 12;

/** The same shape as a folder's graph: importers above the file, and what it imports below. */
export function neighbourhood(graph) {
  const [file] = graph.modules;
  const [below, above] = [graph.imports, graph.imported_by].map((side) => side.slice(0, EACH_SIDE));
  const isBelow = ({ path }) => below.some((it) => it.path === path);
  const isLoadedBelow = ({ path }) => below.some((it) => it.path === path && !it.is_deferred);
  const closesCycle = (it) => !it.is_deferred && isLoadedBelow(it);
  const cyclic = new Set(graph.cycles.flatMap((cycle) => cycle.modules));
  const module = ({ path }, layer) => ({
    path,
    name: path.split("/").slice(-2).join("/"),
    layer,
    cycle: cyclic.has(path) ? 0 : null,
  });
  const modules = [
    { ...file, name: file.path.split("/").at(-1), layer: 1 },
    ...below.map((it) => module(it, 0)),
    ...above.filter((it) => !isBelow(it)).map((it) => module(it, 2)),
  ];
  const edges = [
    ...below.map((it) => ({ ...it, source: file.path, target: it.path })),
    ...above.map((it) => ({ ...it, source: it.path, target: file.path, against_layers: closesCycle(it) })),
  ];
  const unlisted = graph.total_imports + graph.total_imported_by - edges.length;
  return { ...graph, modules, edges, total_modules: modules.length + unlisted };
}
