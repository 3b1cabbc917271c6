// The modules of a folder and their dependencies, as a diagram or a matrix, with a panel beside them.

import { amend, chosenProject, go, link } from "../address.js";
import { projects, tool, WHOLE } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { slot } from "../loading.js";
import { diagram } from "../map/diagram.js";
import { matrix } from "../map/matrix.js";
import { neighbourhood } from "../map/neighbourhood.js";
import { panel } from "../map/panel.js";
import { caveats, empty, field, form, noProjects, notice, select } from "../widgets.js";

const MODULES = 40;
const DRAWINGS = { main: "Main imports", cycles: "Cycles", all: "All imports", matrix: "Matrix" };

export function mapView(values, signal) {
  return slot(async () => {
    const ids = (await projects(signal)).map((it) => it.project_id);
    if (!ids.length) return noProjects();
    const chosen = chosenProject(values, ids);
    const place = { ...values, project: chosen === "*" ? ids[0] : chosen, selected: null };
    place.show = Object.hasOwn(DRAWINGS, values.show ?? "") ? values.show : "main";
    amend({ project: place.project });
    const crumbs = h("nav.crumbs", { "aria-label": "Place" }, trail(place, place.path ?? ""));
    const drawing = slot(async () => {
      const asked = {
        project_id: place.project,
        path: place.path,
        include_tests: Boolean(place.tests),
        limit: MODULES,
      };
      const graph = await tool("get_dependencies", { ...asked, ...WHOLE }, signal);
      fill(crumbs, trail(place, graph.path));
      const isFile = graph.modules[0]?.path === graph.path;
      return [
        caveats(graph),
        gaps(graph),
        explorer(isFile ? neighbourhood(graph) : graph, place, values.selected, signal),
      ];
    });
    return [h("header.heading", crumbs, controls(place, ids)), drawing];
  });
}

function gaps({ unread, unlinked_files }) {
  const late = `Time ran out before the uses in ${counted(unlinked_files, "file")} were read. Reload to go further.`;
  return [
    unread.length > 0 && notice("warn", `Imports are not known for: ${unread.join("; ")}.`),
    unlinked_files > 0 && notice("warn", late),
  ];
}

function trail(place, path) {
  const parts = path ? path.split("/") : [];
  const steps = [[place.project, null], ...parts.map((part, at) => [part, parts.slice(0, at + 1).join("/")])];
  const [last] = steps.pop();
  return [steps.map(([name, to]) => h("a", { href: link("map", { ...place, path: to }) }, name)), h("h1", last)];
}

function controls(place, ids) {
  const submit = ({ project, tests }) =>
    go(link("map", { ...place, project, tests, path: project === place.project ? place.path : null }));
  const onchange = (event) => event.target.form.requestSubmit();
  const tab = ([show, label]) =>
    h("a", { href: link("map", { ...place, show }), "aria-current": show === place.show && "true" }, label);
  return form(
    "options",
    submit,
    h("div.segments", Object.entries(DRAWINGS).map(tab)),
    h(
      "label.muted",
      h("input", { type: "checkbox", name: "tests", value: 1, checked: Boolean(place.tests), onchange }),
      "Tests",
    ),
    field(
      "Project",
      select(
        "project",
        ids.map((id) => [id]),
        place.project,
      ),
    ),
  );
}

function explorer(graph, place, selected, signal) {
  if (!graph.modules.length) {
    return empty(
      "Nothing to draw",
      "No source code with imports is indexed here. Include tests, or choose another project.",
    );
  }
  const side = h("aside.card.panel", { "aria-label": "Details" });
  const hrefOf = (path) => link("map", { ...place, path });
  const context = { project: place.project, hrefOf, onSelect, onOpen: (path) => go(hrefOf(path)) };
  const drawing = place.show === "matrix" ? matrix(graph, context) : diagram(graph, place.show, context);

  function onSelect(path) {
    const module = graph.modules.find((it) => it.path === path);
    const hadFocus = side.contains(document.activeElement);
    drawing.select(module?.path);
    fill(side, panel(graph, module, context));
    if (hadFocus) side.querySelector("a, button")?.focus({ preventScroll: true });
    amend({ selected: module?.path });
  }
  onSelect(selected);
  addEventListener("keydown", (event) => event.key === "Escape" && onSelect(null), { signal });

  const part = graph.modules.length < graph.total_modules && `${graph.modules.length} of `;
  const shared = graph.shares_scope && " Files of one package need no imports, so their uses of each other count.";
  const caption = h("p.muted", part, `${counted(graph.total_modules, "module")}. `, drawing.caption, shared);
  return h("div.columns.map", h("figure.card", drawing.element, h("figcaption", caption)), side);
}
