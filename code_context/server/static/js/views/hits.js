// The results of the three searches.

import { definitionLink, filePlace, sourceLink } from "../address.js";
import { tool } from "../api.js";
import { codeBlock, codeLines } from "../code.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { slot } from "../loading.js";
import { badge, packageBadge, pathText } from "../widgets.js";
import { scoreButton } from "./score.js";

const SHORT_CHUNK = 10;
const AROUND = 2;

function heading(row, href, ...rest) {
  const title = h("a.title", { href, "data-item": true }, h("span.owner", row.project_id), pathText(row.path));
  return h("header", title, packageBadge(row), rest);
}

export function codeHit(hit, marks, { signal, best }) {
  const { project_id, start_line, end_line, symbol } = hit;
  const [button, explanation] = scoreButton(hit, best);
  const excerpt = slot(async () => excerptOf(hit, await tool("get_chunk", { chunk_id: hit.chunk_id }, signal), marks));
  const href = sourceLink(project_id, filePlace(hit), start_line, end_line);
  const name = symbol && h("a.symbol", { href: definitionLink(project_id, hit) }, symbol);
  return h("article.card.hit", heading(hit, href, name, button), explanation, excerpt);
}

/** The chunk's first line and those around the ones that an agent is shown, with a button for the rest. */
function excerptOf(hit, source, marks) {
  const lines = codeLines(source.text, hit, source.start_line, { marks });
  const matching = hit.preview.split("\n").map((line) => parseInt(line, 10) - source.start_line);
  const isNear = (at) => matching.some((match) => Math.abs(match - at) <= AROUND);
  const isKept = (at) => lines.length <= SHORT_CHUNK || at === 0 || isNear(at);
  // A gap of one line would take as much room as the line.
  const isShown = (at) => isKept(at) || (isKept(at - 1) && isKept(at + 1));
  const shown = lines.map((line, at) => (isShown(at) ? line : isShown(at - 1) && at < lines.length && h("div.gap")));
  const element = h("div");
  const all = h(
    "button.quiet.rest",
    { onclick: () => fill(element, codeBlock(lines)) },
    `Show all ${lines.length} lines`,
  );
  const last = shown.findLastIndex((_, at) => isShown(at));
  return fill(element, codeBlock(shown.slice(0, last + 1)), !lines.every((_, at) => isShown(at)) && all);
}

/** Lines that follow one another in the same file share a card. Each is `{project_id, path, start_line, preview}`. */
export function textHits(hits, marks) {
  const files = [];
  for (const hit of hits) {
    const last = files.at(-1)?.[0];
    if (last?.path === hit.path && last.project_id === hit.project_id) files.at(-1).push(hit);
    else files.push([hit]);
  }
  const hrefOf = (hit) => sourceLink(hit.project_id, filePlace(hit), hit.start_line);
  const row = (hit) => {
    const [line] = codeLines(hit.preview, hit, hit.start_line, { marks });
    if (hit.symbol) line.append(h("span.holder", hit.symbol));
    return h("a", { href: hrefOf(hit) }, line);
  };
  return files.map((lines) => {
    const count = lines.length > 1 && h("span.muted", counted(lines.length, "line"));
    const top = heading(lines[0], hrefOf(lines[0]), count);
    return h("article.card.hit", top, codeBlock(lines.map(row)));
  });
}

/** For rows of `{path, line, text}`. */
export function linesIn(project_id, rows, marks) {
  const hits = rows.map((it) => ({ project_id, path: it.path, start_line: it.line, preview: it.text }));
  return textHits(hits, marks);
}

export function definition(it, marks) {
  const labels = [h("span.symbol", it.qualified_name), badge(it.kind), it.match === "near" && badge("near", "warn")];
  const signature = codeBlock(codeLines(it.signature, it, it.line, { marks }));
  return h("article.card.hit", heading(it, definitionLink(it.project_id, it), labels), signature);
}
