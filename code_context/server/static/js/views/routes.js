// A project's HTTP routes with their handlers and callers, and all the callers of one.

import { definitionLink, go, link, sourceLink } from "../address.js";
import { ownTool, tool, WHOLE } from "../api.js";
import { h } from "../dom.js";
import { counted, number } from "../format.js";
import { paged, slot } from "../loading.js";
import { badge, card, caveats, empty, field, form, notice, table } from "../widgets.js";
import { references } from "./references.js";

const place = (project, { path, line }) => h("a.path", { href: sourceLink(project, path, line) }, `${path}:${line}`);
const crumbs = (...steps) => h("nav.crumbs", { "aria-label": "Place" }, steps);
const step = (view, project, label) => h("a", { href: link(view, { project }) }, label);

export function routesView({ project = "", q }, signal) {
  const ask = (cursor) => ownTool("list_routes", { project_id: project, containing: q, cursor }, signal);
  const submit = (fields) => go(link("routes", { project, ...fields }));
  const filter = form(
    "options",
    submit,
    field("Containing", h("input", { name: "q", value: q })),
    h("button", "Filter"),
  );
  const draw = ({ routes, unexamined_files }) => [
    table(
      ["Route", "Handler", "Callers"],
      routes.map((it) => row(project, it)),
    ),
    unexamined_files > 0 && notice("warn", `Callers may be missing: ${counted(unexamined_files, "file")} not read.`),
  ];
  const list = slot(async () => {
    const first = await ask();
    const none = q ? "No route holds that text." : "No route of a known web framework is declared in this project.";
    if (!first.routes.length) return [caveats(first), empty("No routes found", none)];
    const total = h("h2", counted(first.routes.length + first.omitted, "route"));
    return [caveats(first), h("section.card.routes", total, paged("routes", first, ask, draw))];
  });
  return [h("header.heading", crumbs(step("project", project, project), h("h1", "Routes")), filter), list];
}

function row(project, it) {
  const href = link("route", { project, route: `${it.method} ${it.route}` });
  const handler = it.definition
    ? h("a.symbol", { href: definitionLink(project, it.definition) }, it.handler)
    : h("span.symbol", it.handler ?? "written in place");
  const caller = (call) =>
    h("div", place(project, call), " ", call.certainty === "possible" && badge("possible", "warn"));
  const more = it.total_callers - it.callers.length;
  return [
    [badge(it.method), " ", h("a.symbol", { href, "data-item": true }, it.route)],
    [handler, h("div.declared", place(project, it))],
    [
      it.callers.map(caller),
      more > 0 && h("a", { href }, `and ${number(more)} more`),
      !it.total_callers && h("span.muted", "none found"),
    ],
  ];
}

export function routeView({ project = "", route = "" }, signal) {
  const ask = (cursor) => tool("find_references", { project_id: project, symbol: route, ...WHOLE, cursor }, signal);
  const declared = (it) => h("p.group", "Handled by", h("span.symbol", it.handler ?? "code"), "at", place(project, it));
  const content = slot(async () => {
    const first = await ask();
    const callers = await references(project, null, (cursor) => (cursor ? ask(cursor) : first));
    return [first.routes.map(declared), card("Callers", callers)];
  });
  return [crumbs(step("project", project, project), step("routes", project, "Routes"), h("h1", route)), content];
}
