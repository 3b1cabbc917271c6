// One definition, in a project or in a dependency of it, with its references and its callers or callees.

import { amend, definitionLink, filePlace, go, link, nameLink, sourceLink } from "../address.js";
import { tool, WHOLE } from "../api.js";
import { codeBlock, codeLines, wholeName } from "../code.js";
import { h } from "../dom.js";
import { paged, slot } from "../loading.js";
import { badge, card, empty, field, form, notice, packageBadge, pathText } from "../widgets.js";
import { forPeople } from "../wording.js";
import { callTree } from "./calls.js";
import { definition } from "./hits.js";
import { references } from "./references.js";

const SHOWN_LINES = 16;
// What is called, and what is spelt like a type or a constant.
const WORTH_OPENING = /(?<![\p{L}\d_$])(?:[\p{L}_$][\p{L}\d_$]*(?=\()|\p{Lu}[\p{L}\d_]+)/gu;

const orNothing = (error) => (error.code === "not_found" ? null : Promise.reject(error));
const exactIn = (found) => found?.symbols.filter((it) => it.match === "exact") ?? [];

/** An `id` follows its definition through edits. `path` and `symbol` serve without one, or once it is gone. */
export function symbolView(values, signal) {
  const { project = "", symbol = "", path, id } = values;
  const find = (text, cursor) => tool("find_symbol", { project_id: project, symbol: text, ...WHOLE, cursor }, signal);
  return slot(async () => {
    const [same] = id ? exactIn(await find(id).catch(orNothing)) : [];
    if (same) return details(same, values, signal);
    // A heading among the hits has an id too.
    const text = id && (await tool("get_chunk", { chunk_id: id }, signal).catch(orNothing));
    if (text) return location.replace(sourceLink(project, filePlace(text), text.start_line, text.end_line));

    const name = path ? `${path}:${symbol}` : symbol;
    const found = await find(name);
    if (!found.symbols.length) return missing(values, found);
    const changed = id && notice("warn", "The definition at this address has changed. This is what has its name now.");
    const exact = exactIn(found);
    if (exact.length === 1) return [changed, details(exact[0], values, signal)];
    const choices = (page) =>
      h(
        "div.stack.within",
        page.symbols.map((it) => definition(it)),
      );
    return [changed, h("h1", "Which definition?"), paged("choices", found, (cursor) => find(name, cursor), choices)];
  });
}

function missing({ project, symbol = "" }, { not_installed }) {
  const search = h(
    "a",
    { href: link("search", { project, mode: "text", q: symbol.split(/[:.]/).at(-1) }) },
    "Search its text",
  );
  const why = not_installed.map(forPeople).join(" ") || "It may be built in, or have been renamed or moved.";
  return empty("No such definition", why, " ", search, ".");
}

function details(it, values, signal) {
  const { project_id, chunk_id, name } = it;
  const address = { project: project_id, symbol: it.qualified_name, path: filePlace(it), id: chunk_id };
  amend(address);
  const ask = (toolName, more) => tool(toolName, { project_id, symbol: chunk_id, ...WHOLE, ...more }, signal);
  const direction = values.direction === "callees" ? "callees" : "callers";
  const tab = (to, label) =>
    h("a", { href: link("symbol", { ...address, direction: to }), "aria-current": to === direction && "true" }, label);
  const calls = () =>
    h(
      "section.card",
      h("header", h("h2", "Calls"), h("div.segments", tab("callers", "Callers"), tab("callees", "Callees"))),
      slot(() => callTree(project_id, (cursor) => ask("trace_calls", { direction, cursor }))),
    );
  const uses = card(
    it.package ? `References in ${project_id}` : "References",
    slot(() => references(project_id, wholeName(name), (cursor) => ask("find_references", { limit: 50, cursor }))),
  );
  const owner = h("a", { href: link("project", { project: project_id }) }, project_id);
  const crumbs = h(
    "nav.crumbs",
    { "aria-label": "Place" },
    owner,
    h("h1", it.qualified_name),
    badge(it.kind),
    packageBadge(it),
  );
  return [
    h("header.heading", crumbs, !it.package && renameForm(address)),
    values.guess && notice("busy", "Found by its name alone. The references show which lines are bound to it."),
    slot(() => source(it, signal)),
    !it.package && slot(async () => overridden(project_id, await ask("find_symbol"))),
    it.package ? uses : h("div.columns.even", uses, calls()),
  ];
}

export function renameForm({ project, symbol, id, to }) {
  const input = h("input", { name: "to", required: true, value: to });
  const submit = ({ to }) => go(link("rename", { project, symbol, id, to: to.trim() }));
  return form("options", submit, field("Rename to", input), h("button", "Preview"));
}

function overridden(project, { details }) {
  return details?.overrides.map((it) =>
    h(
      "p.group",
      "Overrides",
      h("a.symbol", { href: definitionLink(project, it) }, it.qualified_name),
      packageBadge(it),
    ),
  );
}

async function source(it, signal) {
  const { project_id, name, line, start_line, end_line } = it;
  const end = Math.min(end_line, line + SHOWN_LINES - 1);
  const { text } = await tool("get_chunk", { chunk_id: `${project_id}:${filePlace(it)}:${line}-${end}` }, signal);
  const href = sourceLink(project_id, filePlace(it), start_line, end_line);
  const wrap = (part, kind) =>
    ["", "name"].includes(kind) && part !== name && !it.package
      ? h("a.opens", { href: nameLink(project_id, part), title: `Find the definition of ${part}` }, part)
      : part;
  return h(
    "section.card.hit",
    h("header", h("a.title", { href, "data-item": true }, pathText(it.path))),
    codeBlock(codeLines(text, it, line, { marks: WORTH_OPENING, wrap })),
    end < end_line && h("a.button.quiet.rest", { href }, `Show all ${end_line - start_line + 1} lines`),
  );
}
