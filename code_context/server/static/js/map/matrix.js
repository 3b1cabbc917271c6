// Every dependency at once: a row imports a column. In the order of the layers, only cycles reach below the diagonal.

import { placeLink } from "../address.js";
import { h } from "../dom.js";
import { compact, importers } from "../format.js";

export function matrix(graph, { project, onSelect }) {
  const modules = graph.modules.toSorted((a, b) => b.layer - a.layer);
  const edges = new Map(graph.edges.map((edge) => [`${edge.source}\0${edge.target}`, edge]));
  const heaviest = Math.max(1, ...graph.edges.map((edge) => edge.imports));

  function cell(from, to) {
    const edge = edges.get(`${from.path}\0${to.path}`);
    if (!edge) return h("td", { class: from === to && "self" });
    const title = `${from.name} → ${to.name}: ${importers(edge.imports)}`;
    const style = { "--share": Math.log1p(edge.imports) / Math.log1p(heaviest) };
    return h(
      "td",
      { title, style, class: edge.against_layers ? "against" : edge.is_deferred ? "deferred" : "out" },
      h("a", { href: placeLink(project, edge.example) }, compact(edge.imports)),
    );
  }
  const rows = modules.map((from) => {
    const button = h("button.plain", { "data-item": true, onclick: () => onSelect(from.path) }, from.name);
    return h(
      "tr",
      h("th", { scope: "row" }, button),
      modules.map((to) => cell(from, to)),
    );
  });
  const head = h(
    "tr",
    h("td"),
    modules.map((it) => h("th", { scope: "col" }, h("span", it.name))),
  );
  return {
    element: h("div.scrolls", h("table.matrix", h("thead", head), h("tbody", rows))),
    caption:
      "A cell counts the files of its row that import its column, and leads to one. Red italics close a cycle; grey ones are deferred.",
    select: (path) => rows.forEach((row, at) => row.classList.toggle("selected", modules[at].path === path)),
  };
}
