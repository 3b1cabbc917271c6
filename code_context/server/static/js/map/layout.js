// Place modules in rows, each above what it imports, by simulated annealing. The same graph gives the same picture.

export const WIDTH = 900;
export const NODE_HEIGHT = 30;
const MARGIN = 24;
const GAP = 24;
const HEIGHT = 640; // Rows are spaced to fill this, within bounds.
const MOST_STRETCH = 1.6;
const MOVES_PER_NODE = 600;
const MOST_RUNS = 5;
const WORK = 1_600_000;
// What a reader's trouble is worth, in the units of an edge's length.
const CROSSING_COST = 110;
const COLLISION_COST = 300;
const HOT = 300;
const COLD = 2;

/**
 * Give each of `nodes` (`{layer, width}`) an `x`, `y` and `row`, so that the `drawn` edges (`{from, to}`) read well
 * and all `downward` edges point down. Nodes with a negative layer stay in plain rows at the bottom.
 */
export function arrange(nodes, drawn, downward) {
  const first = rowsOf(nodes);
  const pitch = Math.min(100, Math.max(52, HEIGHT / first.length));
  // Objects of one small shape are read many times faster than the caller's.
  const boxes = new Map();
  first.forEach((row, at) => {
    let left = (WIDTH + GAP - row.reduce((sum, node) => sum + node.width + GAP, 0)) / 2;
    for (const node of row) {
      boxes.set(node, new Box(left + node.width / 2, at, node.width, pitch));
      left += node.width + GAP;
    }
  });
  const between = (edges) => edges.map(({ from, to }) => ({ from: boxes.get(from), to: boxes.get(to) }));
  const linked = nodes.filter((node) => node.layer >= 0).map((node) => boxes.get(node));
  settle(linked, between(drawn), between(downward));
  spread(linked);
  const rows = first.map((_, at) => nodes.filter((node) => boxes.get(node).row === at)).filter((row) => row.length);
  const yOf = (row) => MARGIN + NODE_HEIGHT + row * pitch;
  rows.forEach((each, row) => each.forEach((node) => Object.assign(node, { row, x: boxes.get(node).x, y: yOf(row) })));
  return { rows, height: yOf(rows.length - 1) + yOf(0) };
}

class Box {
  constructor(x, row, width, pitch) {
    this.x = x;
    this.row = row;
    this.width = width;
    this.pitch = pitch;
  }

  get y() {
    return this.row * this.pitch;
  }
}

/** Keep the best of a few runs. Judging a move takes longer in a dense graph, which therefore gets fewer. */
function settle(nodes, drawn, downward) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const affordable = WORK / (drawn.length + 1) ** 2;
  const moves = Math.min(MOVES_PER_NODE, affordable) * nodes.length;
  const lastRow = Math.max(...nodes.map((node) => node.row));
  let best = { cost: Infinity };
  for (let run = 0; run < Math.min(MOST_RUNS, affordable / MOVES_PER_NODE); run += 1) {
    anneal(nodes, { drawn, downward, lastRow, moves, random });
    const cost = nodes.reduce((sum, node) => sum + costAt(node, nodes, drawn), 0);
    if (cost < best.cost) best = { cost, places: nodes.map(({ x, row }) => ({ x, row })) };
  }
  nodes.forEach((node, at) => Object.assign(node, best.places[at]));
}

function anneal(nodes, { drawn, downward, lastRow, moves, random }) {
  const ordering = new Map(nodes.map((node) => [node, downward.filter((it) => it.from === node || it.to === node)]));
  const isAllowed = (node) =>
    node.row >= 0 &&
    node.row <= lastRow &&
    Math.abs(node.x - WIDTH / 2) <= (WIDTH - node.width) / 2 - MARGIN &&
    ordering.get(node).every(({ from, to }) => from.row < to.row) &&
    !nodes.some((it) => overlaps(it, node));
  for (let move = 0; move < moves; move += 1) {
    const node = nodes[Math.floor(random() * nodes.length)];
    const row = node.row + Math.trunc(random() * 6 * (random() - 0.5));
    const target = new Box(node.x + WIDTH * random() ** 2 * (random() - 0.5), row, node.width, node.pitch);
    // A node that lands on another changes places with it.
    const other = nodes.find((it) => it !== node && overlaps(it, target));
    const moved = other ? [node, other] : [node];
    const cost = () => moved.reduce((sum, it) => sum + costAt(it, nodes, drawn), 0);
    swap(node, other ?? target);
    const after = moved.every(isAllowed) ? cost() : null;
    swap(node, other ?? target);
    const tolerance = -HOT * (COLD / HOT) ** (move / moves) * Math.log(random());
    if (after !== null && after <= cost() + tolerance) swap(node, other ?? target);
  }
}

function swap(a, b) {
  const { x, row } = a;
  a.x = b.x;
  a.row = b.row;
  b.x = x;
  b.row = row;
}

const overlaps = (a, b) => a !== b && a.row === b.row && Math.abs(a.x - b.x) < (a.width + b.width) / 2 + GAP - 1;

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

function costAt(node, nodes, edges) {
  let cost = Math.abs(node.x - WIDTH / 2) / 20;
  for (const edge of edges) {
    const { from, to } = edge;
    if (from !== node && to !== node) {
      cost += COLLISION_COST * collides(edge, node);
      continue;
    }
    // Flat edges are the hard ones to follow.
    const [run, drop] = [Math.abs(from.x - to.x), Math.abs(from.y - to.y)];
    cost += drop / 4 + (run * run) / (2 * drop + 100);
    for (const other of nodes) cost += COLLISION_COST * collides(edge, other);
    for (const other of edges) cost += CROSSING_COST * crosses(edge, other);
  }
  return cost;
}

function collides({ from, to }, node) {
  if ((node.row - from.row) * (node.row - to.row) >= 0) return false;
  const slope = (to.x - from.x) / (to.y - from.y);
  const reach = node.width / 2 + GAP + (Math.abs(slope) * NODE_HEIGHT) / 2;
  return Math.abs(from.x + slope * (node.y - from.y) - node.x) < reach;
}

const side = ({ from, to }, point) => (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
const crosses = (a, b) => side(a, b.from) * side(a, b.to) < 0 && side(b, a.from) * side(b, a.to) < 0;
