// One definition, with its references and its callers or callees.

import { link, sourceLink } from "../address.js";
import { tool, WHOLE } from "../api.js";
import { codeBlock, codeLines, wholeName } from "../code.js";
import { h } from "../dom.js";
import { counted, number } from "../format.js";
import { paged, slot } from "../loading.js";
import { badge, card, caveats, empty, notice, pathText } from "../widgets.js";
import { callTree } from "./calls.js";
import { definition, textHits } from "./hits.js";

const SHOWN_LINES = 8;
const GROUPS = {
  resolved: ["resolved", "good", "Bound to this definition by the language’s rules."],
  possible: ["possible", "warn", "The name fits, and nothing rules it out."],
  base: ["possible", "warn", "Bound to a member that this one overrides, so they may reach it."],
  override: ["possible", "warn", "Bound to an override of it."],
};
const MENTIONS = ["mention", undefined, "The name is in a string, a template, a comment or other text."];

export function symbolView(values, signal) {
  const { project = "", symbol = "" } = values;
  return slot(async () => {
    const find = (cursor) => tool("find_symbol", { project_id: project, symbol, ...WHOLE, cursor }, signal);
    const found = await find();
    const exact = found.symbols.filter((it) => it.match === "exact");
    if (exact.length === 1) return details(exact[0], values, signal);
    if (!found.symbols.length) {
      const search = h(
        "a",
        { href: link("search", { project, mode: "text", q: symbol.split(":").at(-1) }) },
        "Search its text",
      );
      return empty("No such definition", "It may be a heading, or have been renamed or moved. ", search, ".");
    }
    const choices = paged(found, find, (page) =>
      h(
        "div.stack.within",
        page.symbols.map((it) => definition(it)),
      ),
    );
    return [h("h1", "Which definition?"), choices];
  });
}

function details(it, values, signal) {
  const { project_id, path, line, name } = it;
  const ask = (toolName, more) =>
    tool(toolName, { project_id, symbol: `${path}:${line}:${name}`, ...WHOLE, ...more }, signal);
  const direction = values.direction === "callees" ? "callees" : "callers";
  const tab = (to, label) =>
    h("a", { href: link("symbol", { ...values, direction: to }), "aria-current": to === direction && "true" }, label);
  const tabs = h("div.segments", tab("callers", "Callers"), tab("callees", "Callees"));
  const owner = h("a", { href: link("project", { project: project_id }) }, project_id);
  return [
    h("nav.crumbs", { "aria-label": "Place" }, owner, h("h1", it.qualified_name), badge(it.kind)),
    slot(() => source(it, signal)),
    h(
      "div.columns.even",
      card(
        "References",
        slot(() => references(it, (cursor) => ask("find_references", { limit: 50, cursor }))),
      ),
      h(
        "section.card",
        h("header", h("h2", "Calls"), tabs),
        slot(() => callTree(project_id, (cursor) => ask("trace_calls", { direction, cursor }))),
      ),
    ),
  ];
}

async function source({ project_id, path, line, start_line, end_line }, signal) {
  const end = Math.min(end_line, line + SHOWN_LINES - 1);
  const { text } = await tool("get_chunk", { chunk_id: `${project_id}:${path}:${line}-${end}` }, signal);
  const href = sourceLink(project_id, path, start_line, end_line);
  return h(
    "section.card.hit",
    h("header", h("a.title", { href, "data-item": true }, pathText(path))),
    codeBlock(codeLines(text, path, line)),
    end < end_line && h("a.button.quiet.rest", { href }, `Show all ${end_line - start_line + 1} lines`),
  );
}

async function references({ project_id, name }, ask) {
  // The cursor goes on through the mentions, so they count among what is left.
  const next = async (cursor) => {
    const page = await ask(cursor);
    return { ...page, omitted: page.omitted + page.omitted_mentions };
  };
  const first = await next();
  const mentions = first.mentions.length + first.omitted_mentions;
  const totals = [
    `${number(first.resolved)} resolved, ${number(first.possible)} possible, ${counted(mentions, "mention")}.`,
    first.bound_elsewhere > 0 && ` The name means something else on ${counted(first.bound_elsewhere, "line")}.`,
    first.unsearched.length > 0 && ` Not searched: ${first.unsearched.join("; ")}.`,
  ];
  const group = (rows, [label, tone, meaning]) => {
    if (!rows.length) return null;
    const lines = rows.map((it) => ({ project_id, path: it.path, start_line: it.line, preview: it.text }));
    return [h("p.group", badge(label, tone), h("span.muted", meaning)), textHits(lines, wholeName(name))];
  };
  const kindOf = (it) => (it.certainty === "resolved" ? "resolved" : (it.through ?? "possible"));
  const draw = (page) =>
    h(
      "div.stack.within",
      Object.entries(GROUPS).map(([kind, heading]) =>
        group(
          page.references.filter((it) => kindOf(it) === kind),
          heading,
        ),
      ),
      group(page.mentions, MENTIONS),
    );
  const unread = first.unexamined_files + first.unparsed_files.length;
  return [
    caveats(first),
    unread > 0 && notice("warn", `Not wholly read: ${counted(unread, "file")}. Uses there may be among the mentions.`),
    h("p.muted", totals),
    paged(first, next, draw),
  ];
}
