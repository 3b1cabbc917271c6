// Place modules in rows, each above what it imports, and route edges round them. Pure, and the same on every run.

export const WIDTH = 900;
export const NODE_HEIGHT = 30;
const MARGIN = 24;
const GAP = 22;
const CLEARANCE = 9;
const STEP = 20;
const SWEEPS = 6;
const HEIGHT = 640; // Rows are spaced to fill this, within bounds.
const MOST_STRETCH = 1.5;
// In pixels of sideways run: what is worth a detour.
const CROSSING_COST = 130;
const COLLISION_COST = 420;

/** Give each of `nodes` (`{layer, width}`) an `x`, `y` and `row`, so that `edges` (`{from, to}`) read well. */
export function arrange(nodes, edges) {
  const rows = rowsOf(nodes);
  const pitch = Math.min(110, Math.max(50, HEIGHT / rows.length));
  rows.forEach((row, at) => {
    const gap = (WIDTH - 2 * MARGIN - row.reduce((sum, node) => sum + node.width, 0)) / (row.length + 1);
    let left = MARGIN;
    for (const node of row) {
      Object.assign(node, { row: at, x: left + gap + node.width / 2, y: MARGIN + NODE_HEIGHT + at * pitch });
      left += gap + node.width;
    }
  });
  // A descent ends in the nearest hollow, so it is begun from a few places.
  let best = { cost: Infinity };
  for (const lean of nodes.length > 25 ? [0] : [0, 1, 2, 3]) {
    if (lean)
      rows.forEach(
        (row, at) => row.length === 1 && (row[0].x = WIDTH * (0.25 + 0.25 * ((at * lean + (lean >> 1)) % 3))),
      );
    for (let sweep = 0; sweep < SWEEPS; sweep += 1) for (const node of nodes) improve(node, rows, edges);
    const cost = nodes.reduce((sum, node) => sum + costAt(node, rows, edges), 0);
    if (cost < best.cost) best = { cost, places: nodes.map((node) => node.x) };
  }
  nodes.forEach((node, at) => (node.x = best.places[at]));
  spread(nodes);
  return { rows, height: (rows.length - 1) * pitch + 2 * (MARGIN + NODE_HEIGHT) };
}

/** Centre the picture, and use spare width as room for the edges that pointing at a module adds. */
function spread(nodes) {
  const left = Math.min(...nodes.map((node) => node.x - node.width / 2));
  const middle = (left + Math.max(...nodes.map((node) => node.x + node.width / 2))) / 2;
  const room = (node) => ((WIDTH - node.width) / 2 - MARGIN) / Math.abs(node.x - middle);
  const stretch = Math.max(1, Math.min(MOST_STRETCH, ...nodes.map(room)));
  for (const node of nodes) node.x = WIDTH / 2 + (node.x - middle) * stretch;
}

/** A layer too wide for one row takes several. */
function rowsOf(nodes) {
  const rows = [];
  for (const layer of [...new Set(nodes.map((node) => node.layer))].sort((a, b) => b - a)) {
    let room = 0;
    for (const node of nodes.filter((it) => it.layer === layer)) {
      if (node.width + 2 * GAP > room) {
        rows.push([]);
        room = WIDTH - 2 * MARGIN;
      }
      rows.at(-1).push(node);
      room -= node.width + 2 * GAP;
    }
  }
  return rows;
}

function improve(node, rows, edges) {
  const others = rows[node.row].filter((it) => it !== node);
  let best = { x: node.x, cost: costAt(node, rows, edges) };
  for (node.x = MARGIN + node.width / 2; node.x <= WIDTH - MARGIN - node.width / 2; node.x += STEP) {
    const cost = fits(node, others) ? costAt(node, rows, edges) : Infinity;
    if (cost < best.cost) best = { x: node.x, cost };
  }
  node.x = best.x;
  // In a full row, a node can only move by changing places.
  for (const other of others) {
    const both = () => costAt(node, rows, edges) + costAt(other, rows, edges);
    const swap = () => ([node.x, other.x] = [other.x, node.x]);
    const before = both();
    swap();
    if (![node, other].every((it) => fits(it, rows[node.row])) || both() >= before) swap();
  }
}

const fits = (node, row) =>
  Math.abs(node.x - WIDTH / 2) <= (WIDTH - node.width) / 2 - MARGIN &&
  row.every((it) => it === node || Math.abs(it.x - node.x) >= (it.width + node.width) / 2 + GAP);

function costAt(node, rows, edges) {
  let cost = Math.abs(node.x - WIDTH / 2) / 20;
  for (const edge of edges) {
    const { from, to } = edge;
    if (from !== node && to !== node) {
      cost += COLLISION_COST * collides(edge, node);
      continue;
    }
    // Flat edges are the hard ones to follow.
    const run = Math.abs(from.x - to.x);
    cost += (run * run) / (2 * Math.abs(from.y - to.y) + 200);
    for (let row = Math.min(from.row, to.row) + 1; row < Math.max(from.row, to.row); row += 1) {
      for (const other of rows[row]) cost += COLLISION_COST * collides(edge, other);
    }
    for (const other of edges) cost += CROSSING_COST * crosses(edge, other);
  }
  return cost;
}

function collides({ from, to }, node) {
  if ((node.row - from.row) * (node.row - to.row) >= 0) return false;
  const slope = (to.x - from.x) / (to.y - from.y);
  const reach = node.width / 2 + 2 * CLEARANCE + (Math.abs(slope) * NODE_HEIGHT) / 2;
  return Math.abs(from.x + slope * (node.y - from.y) - node.x) < reach;
}

const side = ({ from, to }, point) => (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
const crosses = (a, b) => side(a, b.from) * side(a, b.to) < 0 && side(b, a.from) * side(b, a.to) < 0;

/** An SVG path for each edge. Ends are spread along a node's side, in the order of where they lead. */
export function route(edges, rows) {
  const ends = edges.map(({ from, to }) => [
    { node: from, other: to, facing: to.row > from.row ? 1 : -1 },
    { node: to, other: from, facing: from.row > to.row ? 1 : -1 },
  ]);
  const angle = ({ node, other }) => (other.x - node.x) / (Math.abs(other.y - node.y) + 1);
  for (const end of ends.flat()) {
    const beside = ends.flat().filter((it) => it.node === end.node && it.facing === end.facing);
    beside.sort((a, b) => angle(a) - angle(b));
    const spacing = Math.min(16, (end.node.width - 20) / beside.length);
    end.x = end.node.x + spacing * (beside.indexOf(end) - (beside.length - 1) / 2);
    end.y = end.node.y + (end.facing * NODE_HEIGHT) / 2;
  }
  const detours = new Map();
  return ends.map(([start, end]) => {
    if (start.node.row === end.node.row)
      return `M${start.x},${start.y} C${start.x},${start.y - 26} ${end.x},${end.y - 26} ${end.x},${end.y}`;
    const points = avoiding(start, end, rows, detours);
    return `M${start.x},${start.y} ${points
      .slice(1)
      .map((point, at) => curve(points[at], point))
      .join(" ")}`;
  });
}

const handle = (a, b) => Math.sign(b.y - a.y) * Math.min(Math.abs(b.y - a.y) * 0.6, 44);
const curve = (a, b) => `C${a.x},${a.y + handle(a, b)} ${b.x},${b.y - handle(a, b)} ${b.x},${b.y}`;

/** Points from `a` to `b`. Where the curve would touch a node, it runs straight past the node's nearer side. */
function avoiding(a, b, rows, detours) {
  const nodes = rows.flat().filter((node) => (node.y - a.y) * (node.y - b.y) < 0);
  for (let t = 0; t < 1; t += 0.01) {
    const [u, reach] = [1 - t, handle(a, b)];
    const x = a.x + (b.x - a.x) * t * t * (3 - 2 * t);
    const y = a.y + (b.y - a.y) * t * t * (3 - 2 * t) + 3 * reach * u * t * (u - t);
    const hit = nodes.find((it) => Math.abs(it.x - x) < it.width / 2 + 4 && Math.abs(it.y - y) < NODE_HEIGHT / 2 + 3);
    if (!hit) continue;
    const toward = (a.x + b.x) / 2 < hit.x ? -1 : 1;
    const lanes = detours.get(hit) ?? detours.set(hit, { [-1]: 0, 1: 0 }).get(hit);
    const past = hit.x + toward * (hit.width / 2 + CLEARANCE + 3 * (lanes[toward]++ % 4));
    const half = (Math.sign(b.y - a.y) * NODE_HEIGHT) / 4;
    const rest = rows.filter((_, at) => at !== hit.row);
    const [before, after] = [
      { x: past, y: hit.y - half },
      { x: past, y: hit.y + half },
    ];
    return [...avoiding(a, before, rest, detours), ...avoiding(after, b, rest, detours)];
  }
  return [a, b];
}
