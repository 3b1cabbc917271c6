// The words beside the map: its cycles and outside dependencies, or those of the selected module.

import { placeLink, sourceLink } from "../address.js";
import { h } from "../dom.js";
import { counted, importers, moduleSize, number } from "../format.js";
import { pathText } from "../widgets.js";

const SHOWN = 8;

export function panel(graph, selected, { project, hrefOf, onSelect }) {
  const names = new Map(graph.modules.map((it) => [it.path, it.name]));
  const pick = (path) =>
    names.has(path)
      ? h("button.plain", { onclick: () => onSelect(path) }, names.get(path))
      : h("a", { href: hrefOf(path) }, path);
  const count = ({ imports, example }) =>
    example
      ? h(
          "a",
          { href: placeLink(project, example), title: `${importers(imports)}, such as ${example}` },
          number(imports),
        )
      : number(imports);
  const row = (label, it) =>
    h(
      "li",
      h("span", { class: it.against_layers && "bad" }, label, it.is_deferred && h("span.muted", " deferred")),
      h("span.number", count(it)),
    );
  const source = (module) => h("a.button", { href: sourceLink(project, module.path) }, "Read the source");

  if (selected) {
    const neighbours = (end, other) =>
      graph.edges.filter((it) => it[end] === selected.path).map((it) => row(pick(it[other]), it));
    return [
      h("h2", pathText(selected.path)),
      h("p.muted", moduleSize(selected)),
      h(
        "div.actions",
        h("a.button.primary", { href: hrefOf(selected.path) }, "Open"),
        !selected.is_folder && source(selected),
        h("button", { onclick: () => onSelect(null) }, "Clear"),
      ),
      section("Imports", neighbours("source", "target")),
      section("Imported by", neighbours("target", "source")),
    ];
  }

  const closing = graph.edges
    .filter((it) => it.against_layers)
    .map((it) => row([pick(it.source), " → ", pick(it.target)], it));
  const cycle = ({ modules, loop }) =>
    h(
      "p",
      `${modules.length} modules depend on one another, as in `,
      loop.map((it) => [pick(it.source), " → "]),
      pick(loop[0].source),
      ".",
    );
  const outside = (it) => row(h("a", { href: hrefOf(it.path) }, it.path), it);
  const file = graph.modules.find((it) => it.path === graph.path && !it.is_folder);
  return [
    file && h("div.actions", source(file)),
    h("h2", graph.cycles.length ? counted(graph.cycles.length, "cycle") : "No cycle found"),
    graph.cycles.map(cycle),
    section("Imports that close a cycle", closing),
    section("Imports from elsewhere", graph.imports.map(outside), graph.total_imports),
    section("Imported from elsewhere by", graph.imported_by.map(outside), graph.total_imported_by),
    section(
      "Libraries",
      graph.external.map((it) => row(it.name, it)),
      graph.total_external,
    ),
    h(
      "p.muted",
      "Select a module for its imports; double-click to open it. Counts are of importing files. They and the arrows lead to one.",
    ),
  ];
}

function section(title, rows, total = rows.length) {
  if (!rows.length) return null;
  const part = total > rows.length && ` (${rows.length} of ${number(total)})`;
  const rest = rows.length > SHOWN + 1 ? rows.splice(SHOWN) : [];
  const more = rest.length > 0 && h("details", h("summary", `${rest.length} more`), h("ul.rows", rest));
  return h("section", h("h3", title, part), h("ul.rows", rows), more);
}
