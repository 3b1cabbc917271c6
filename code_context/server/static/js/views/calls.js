// A tree of callers or callees.

import { definitionLink, nameLink, sourceLink } from "../address.js";
import { h } from "../dom.js";
import { counted, number } from "../format.js";
import { paged } from "../loading.js";
import { badge, notice } from "../widgets.js";

const HOW = new Map(Object.entries({ call: "through", override: "overrides", stored: "stored in", route: "handles" }));
const ALONE = new Map(Object.entries({ value: "used as a value", request: "over HTTP", render: "renders it" }));

export async function callTree(project, ask) {
  const first = await ask();
  const none = "None found. Calls by reflection, by a framework or into libraries are not seen.";
  const unknown = (name) => h("a.symbol", { href: nameLink(project, name) }, name);
  return [
    !first.steps.length && h("p.muted", none),
    paged("calls", first, ask, (page) => tree(project, page.steps)),
    first.test_callers > 0 && h("p.muted", `${counted(first.test_callers, "caller")} in tests: see the references.`),
    first.unknown_calls.length > 0 &&
      h("p.group.muted", "Calls on unknown receivers:", first.unknown_calls.map(unknown)),
    !first.is_complete &&
      notice("warn", "The limit on work was reached, so some may be missing. Open a nearer symbol."),
  ];
}

/** Steps come in reading order, each with its depth. */
function tree(project, steps) {
  const lists = [h("ul.tree")];
  for (const step of steps) {
    lists[step.depth] = h("ul");
    lists[step.depth - 1].append(h("li", row(project, step), lists[step.depth]));
  }
  return lists[0];
}

function row(project, { symbol, call_path, call_lines, text, certainty, how, through, more, is_repeat, is_cut }) {
  const href = symbol && definitionLink(project, symbol);
  const notes = [
    ALONE.get(how) ?? (through && `${HOW.get(how) ?? how} ${through}`),
    is_repeat && "listed above",
    more > 0 && `${number(more)} more`,
    is_cut && "…",
  ].filter(Boolean);
  const place = { href: sourceLink(project, call_path, call_lines[0]), title: `${call_path}\n${text}` };
  return h(
    "div",
    symbol ? h("a.symbol", { href, "data-item": true }, symbol.qualified_name) : h("span", "(top level)"),
    certainty === "possible" && badge("possible", "warn"),
    h("a.path.muted", place, `${call_path.split("/").at(-1)}:${call_lines[0]}`),
    notes.length > 0 && h("span.muted", notes.join(" · ")),
  );
}
