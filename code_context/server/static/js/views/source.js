// A file's current text, with the lines that were asked for marked.

import { link, symbolLink } from "../address.js";
import { tool, WHOLE } from "../api.js";
import { codeBlock, codeLines } from "../code.js";
import { h } from "../dom.js";
import { paged, slot } from "../loading.js";
import { caveats, packageBadge, pathText } from "../widgets.js";

// A file is shown from its start where that is affordable.
const LINES_BEFORE = 3000;
const LAST_LINE = 999_999_999;

export function sourceView({ project = "", path = "", line, end }, signal) {
  const first = parseInt(line, 10) || 0;
  const last = parseInt(end, 10) || first;
  const read = (from, to, cursor) =>
    tool("get_chunk", { chunk_id: `${project}:${path}:${from}-${to}`, ...WHOLE, cursor }, signal);
  const isWanted = (number) => first <= number && number <= last;
  const draw = (page) => codeBlock(codeLines(page.text, page, page.start_line, { isWanted }));

  return slot(async () => {
    let from = Math.max(1, first - LINES_BEFORE);
    // The file may have shrunk since the link was made, and is still worth showing.
    let [page, wanted] = await Promise.all([read(from, LAST_LINE), first > 0 && read(first, last).catch(() => null)]);
    if (wanted && page.end_line < first) page = await read((from = first), LAST_LINE);
    const actions = h(
      "div.actions",
      from > 1 && h("a.button", { href: link("source", { project, path }) }, "From line 1"),
      wanted?.symbol &&
        h("a.button", { href: symbolLink(project, `${path}:${first}:${wanted.symbol}`) }, `Uses of ${wanted.symbol}`),
      !page.package && h("a.button", { href: link("map", { project, path }) }, "Dependencies"),
    );
    const owner = h("a", { href: link("project", { project }) }, project);
    const top = h(
      "header",
      h("nav.crumbs", { "aria-label": "Place" }, owner, h("h1", pathText(page.path)), packageBadge(page)),
      actions,
    );
    return [
      caveats(page),
      h(
        "section.card.hit.file",
        top,
        paged("lines", page, (cursor) => read(from, LAST_LINE, cursor), draw),
      ),
    ];
  });
}
