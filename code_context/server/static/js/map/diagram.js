// Draw modules as boxes and imports as arrows. A few edges stand for all, until a module is pointed at or selected.

import { placeLink } from "../address.js";
import { fill, h, svg } from "../dom.js";
import { compact, counted, importers, moduleSize } from "../format.js";
import { arrange, NODE_HEIGHT, WIDTH } from "./layout.js";
import { route } from "./routes.js";

const HEAVY_EDGES = 4;
const CLOSING_EDGES = 3;
// A graph this small is drawn whole.
const FEW_EDGES = 14;
const LONGEST_NAME = 24;
const CHARACTER_WIDTH = 7.9;

const CAPTIONS = {
  main: "Each module is above what it imports. Point at one to see all its dependencies.",
  cycles: "Without these imports there would be no cycle at load time.",
  all: "Each module is above what it imports.",
};

const isDownward = (edge) => !edge.against_layers && !edge.is_deferred;

export function diagram(graph, show, { project, onSelect, onOpen }) {
  const isLinked = ({ path }) => graph.edges.some((edge) => edge.source === path || edge.target === path);
  // Modules that touch no other go in rows of their own, at the bottom.
  const nodes = graph.modules.map((module) => sized({ ...module, layer: isLinked(module) ? module.layer : -1 }));
  const byPath = new Map(nodes.map((node) => [node.path, node]));
  const edges = graph.edges.map((edge) => ({ ...edge, from: byPath.get(edge.source), to: byPath.get(edge.target) }));
  const main = mainEdges(nodes, edges);
  const resting = { main, all: edges, cycles: edges.filter((edge) => edge.against_layers) }[show];
  const { rows, height } = arrange(nodes, main, edges.filter(isDownward));
  const largest = Math.max(1, ...nodes.map((node) => node.lines ?? 0));
  const heaviest = Math.max(2, ...edges.map((edge) => edge.imports));
  const arrows = svg("g");
  let selected;

  function emphasise(node) {
    const drawn = node ? edges.filter((edge) => edge.from === node || edge.to === node) : resting;
    const paths = route(drawn, rows);
    fill(arrows, drawn.map((edge, at) => arrow(edge, paths[at], heaviest, node, project)).reverse());
    for (const it of nodes) {
      const isNear = !node || it === node || drawn.some((edge) => edge.from === it || edge.to === it);
      it.element.classList.toggle("faint", !isNear);
      it.element.ariaPressed = String(it === selected);
    }
  }

  for (const node of nodes) {
    const toggle = () => onSelect(node === selected ? null : node.path);
    const onkeydown = (event) => {
      const action = { " ": toggle, Enter: () => onOpen(node.path) }[event.key];
      if (action) event.preventDefault();
      action?.();
    };
    const [enter, leave] = [() => emphasise(node), () => emphasise(selected)];
    const pointing = { onpointerenter: enter, onpointerleave: leave, onfocus: enter, onblur: leave };
    const style = { "--share": Math.sqrt((node.lines ?? 0) / largest) };
    node.element = box(node, { ...pointing, style, onkeydown, onclick: toggle, ondblclick: () => onOpen(node.path) });
  }
  const boxes = rows.flatMap((row) => row.toSorted((a, b) => a.x - b.x)).map((node) => node.element);
  const attributes = { viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": "Modules and their imports" };
  const picture = svg(
    "svg.diagram",
    attributes,
    svg("defs", ["plain", "out", "in", "against"].map(head)),
    arrows,
    boxes,
  );
  const count = `${resting.length} of ${counted(edges.length, "dependency", "dependencies")} drawn. `;
  const frame = h("div.scrolls", picture);
  // A narrow window opens on the middle.
  requestAnimationFrame(() => (frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2));
  return {
    element: [frame, legend()],
    caption: edges.length ? [count, CAPTIONS[show]] : "No import between them was found.",
    select(path) {
      selected = byPath.get(path);
      emphasise(selected);
    },
  };
}

/** The edges that no chain of others implies, so that every other can be followed; and the few heaviest. */
function mainEdges(nodes, edges) {
  if (edges.length <= FEW_EDGES) return edges;
  const downward = edges.filter(isDownward);
  const kept = new Set(edges.filter((edge) => edge.against_layers).slice(0, CLOSING_EDGES));
  for (const edge of downward.slice(0, HEAVY_EDGES)) kept.add(edge);
  const reach = new Map();
  for (const node of nodes.toSorted((a, b) => a.layer - b.layer)) {
    const outgoing = downward.filter((edge) => edge.from === node);
    const indirect = new Set(outgoing.flatMap((edge) => [...(reach.get(edge.to) ?? [])]));
    for (const edge of outgoing) if (!indirect.has(edge.to)) kept.add(edge);
    reach.set(node, new Set([...indirect, ...outgoing.map((edge) => edge.to)]));
  }
  // A module must not look unused because all its dependencies are deferred.
  for (const node of nodes) {
    const own = edges.filter((edge) => edge.from === node || edge.to === node);
    if (!own.some((edge) => kept.has(edge))) kept.add(own[0]);
  }
  return edges.filter((edge) => kept.has(edge));
}

function sized(module) {
  const letters = [...module.name];
  const name = letters.length > LONGEST_NAME ? `…${letters.slice(1 - LONGEST_NAME).join("")}` : module.name;
  const label = name + (module.is_folder ? "/" : "");
  // Wide scripts take two columns, and invisible characters are spelt out.
  const columns = svg("text", label).textContent.replace(/[\u1100-\uffff]/g, "xx").length;
  const size = module.files ? compact(module.lines) : "";
  return { ...module, label, size, width: Math.min(WIDTH / 2, 30 + columns * CHARACTER_WIDTH + size.length * 6.6) };
}

function box(node, more) {
  const { x, y, width, cycle } = node;
  const about = `${node.path}: ${moduleSize(node)}${cycle == null ? "" : ", in a cycle"}`;
  const attributes = {
    transform: `translate(${x - width / 2} ${y})`,
    tabindex: 0,
    role: "button",
    "aria-label": about,
  };
  return svg(
    "g.module",
    { ...attributes, ...more, "data-item": true, class: cycle != null && "cyclic" },
    svg("title", about),
    svg("rect", { y: -NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 7 }),
    svg("text", { x: 11 }, node.label),
    svg("text.size", { x: width - 10 }, node.size),
    cycle != null && svg("circle", { cx: width - 2, cy: 2 - NODE_HEIGHT / 2, r: 4 }),
  );
}

function arrow(edge, d, heaviest, node, project) {
  const kind = edge.against_layers ? "against" : !node ? "plain" : edge.from === node ? "out" : "in";
  const thickness = 1 + 3 * Math.sqrt((edge.imports - 1) / heaviest);
  const attributes = {
    d,
    class: `${kind} ${edge.is_deferred ? "deferred" : ""}`,
    "stroke-width": thickness,
    "marker-end": `url(#head-${kind})`,
  };
  const title = svg("title", `${edge.from.name} → ${edge.to.name}: ${importers(edge.imports)}`);
  // The panel has the same links, for the keyboard.
  const leading = { href: placeLink(project, edge.example), tabindex: -1 };
  return svg("a.arrow", leading, title, svg("path.edge", attributes), svg("path.reach", { d }));
}

function head(kind) {
  const size = { markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", refX: 7.5, refY: 4.5, orient: "auto" };
  return svg("marker", { id: `head-${kind}`, class: kind, ...size }, svg("path", { d: "M0,0 L9,4.5 L0,9 z" }));
}

function legend() {
  const entries = {
    out: "imports",
    in: "imported by",
    deferred: "deferred",
    against: "closes a cycle",
    cyclic: "in a cycle",
  };
  const entry = ([kind, text]) => h("li", h("i", { class: kind }), text);
  return h("ul.legend", Object.entries(entries).map(entry), h("li", "shade and number: lines of code"));
}
