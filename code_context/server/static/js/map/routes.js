// The curve of each edge, which goes round the modules in its way.

import { NODE_HEIGHT } from "./layout.js";

const CLEARANCE = 9;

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
