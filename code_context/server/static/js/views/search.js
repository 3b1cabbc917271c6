// Search one project or all of them: by meaning, by text, or for a definition.

import { chosenProject, go, link } from "../address.js";
import { projects, tool, WHOLE } from "../api.js";
import { anyOf, wordsOf } from "../code.js";
import { h } from "../dom.js";
import { counted, latency } from "../format.js";
import { paged, slot } from "../loading.js";
import { caveats, empty, field, form, noProjects, select } from "../widgets.js";
import { forPeople } from "../wording.js";
import { codeHit, definition, textHits } from "./hits.js";

const ALL = "*";
const text = (label, mode, hint) => ({
  label,
  hint,
  ask: ({ q, path }) => ["search_text", { query: q, path, mode, limit: 50 }],
  summary: (page) => `${counted(page.total, "matching line")} (${page.matched_as.replace("_", " ")})`,
  // A user's expression is never run here: a browser's engine can take for ever on it.
  draw: (page, q) =>
    textHits(page.hits, page.matched_as === "words" ? wordsOf(q) : mode !== "regex" && anyOf([q.trim()])),
});
const MODES = new Map(
  Object.entries({
    code: {
      label: "Code",
      hint: "Ask what the code does, or paste an error, a traceback or a bug report.",
      ask: ({ q, path }) => ["search_code", { query: q, path, explain: true }],
      summary: (page) => `Best matches first · ${page.vector_note}`,
      draw: (page, q, context) => page.hits.map((hit) => codeHit(hit, wordsOf(q), context)),
    },
    text: text("Text", "auto", "Lines that hold this exact text, or else all of its words."),
    regex: text("Regex", "regex", "Lines that match a regular expression, in RE2’s syntax."),
    symbol: {
      label: "Symbol",
      hint: "A name, Class.method or path:name. Open a definition for its references and callers.",
      ask: ({ q }) => ["find_symbol", { symbol: q }],
      summary: (page) => counted(page.symbols.length + page.omitted, "definition"),
      draw: (page, q) => page.symbols.map((it) => definition(it, wordsOf(q))),
    },
  }),
);

export function searchView(values, signal) {
  const mode = MODES.has(values.mode) ? values.mode : "code";
  const picker = select("project", []);
  const results = slot(async () => {
    const ids = (await projects(signal)).map((it) => it.project_id);
    const project = chosenProject(values, [ALL, ...ids]);
    picker.replaceChildren(...select("", [[ALL, "All projects"], ...ids.map((id) => [id])], project).children);
    picker.value = project;
    if (!ids.length) return noProjects();
    if (!values.q?.trim()) return empty(`Search ${project === ALL ? "all projects" : project}`, MODES.get(mode).hint);
    return search({ ...values, mode, project }, signal);
  });
  return [h("h1.unseen", "Search"), searchForm(values, mode, picker), results];
}

function searchForm(values, mode, picker) {
  const submit = (fields) => go(link("search", { project: values.project, ...fields }));
  // A text area, so that a pasted traceback keeps its lines.
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  const attributes = { id: "query", name: "q", rows: 1, "aria-label": "Query", autofocus: !values.q, onkeydown };
  const query = h("textarea", { ...attributes, placeholder: "Search code, text or symbols" });
  query.value = values.q ?? "";
  const tab = ([name, { label }]) => {
    const onclick = ({ target }) => {
      target.form.elements.mode.value = name;
      target.form.requestSubmit();
    };
    return h("button", { type: "button", "aria-pressed": String(name === mode), onclick }, label);
  };
  const path = h("input", { name: "path", value: values.path, placeholder: "folder, file or glob" });
  return form(
    "search",
    submit,
    h("div.fields", query, h("button.primary", "Search")),
    h(
      "div.options",
      h("input", { type: "hidden", name: "mode", value: mode }),
      h("div.segments", { role: "group", "aria-label": "Kind of search" }, [...MODES].map(tab)),
      field("Project", picker),
      // A symbol is looked for everywhere, but the path is kept for the other kinds.
      h("span", { hidden: mode === "symbol" }, field("Path", path)),
      field("Dependency", h("input", { name: "package", value: values.package, placeholder: "an installed package" })),
    ),
  );
}

async function search(values, signal) {
  const mode = MODES.get(values.mode);
  const [name, wanted] = mode.ask(values);
  const ask = (cursor) =>
    tool(name, { project_id: values.project, package: values.package, ...wanted, ...WHOLE, cursor }, signal);
  const started = performance.now();
  const first = await ask();
  if (!(first.hits ?? first.symbols).length) return [caveats(first), nothing(values, first)];
  const took = latency(performance.now() - started);
  const context = { signal, best: first.hits?.[0].score };
  return [
    caveats(first),
    h("p.summary.muted", { role: "status" }, `${mode.summary(first)} · ${took}`),
    h(
      "div",
      { class: values.project === ALL ? "across" : "within" },
      paged("hits", first, ask, (page) => h("div.stack", mode.draw(page, values.q, context))),
    ),
  ];
}

function nothing(values, { suggestions = [], not_installed = [], unsearched = [], empty_filter }) {
  const retry = (label, changes) => h("a.button", { href: link("search", { ...values, ...changes }) }, label);
  const skipped = values.project === ALL ? link("projects") : link("project", { project: values.project });
  const others = h(
    "span.actions",
    suggestions.map((name) => retry(name, { q: name })),
    values.mode === "text" ? retry("Search as code", { mode: "code" }) : retry("Search as text", { mode: "text" }),
    values.project !== ALL && retry("Search all projects", { project: ALL }),
    Boolean(values.package) && retry("Search the project itself", { package: null }),
    Boolean(values.path) && values.mode !== "symbol" && retry("Search every path", { path: null }),
  );
  if (empty_filter) return empty("No file was searched", forPeople(empty_filter), others);
  return empty(
    "Nothing matches",
    not_installed.map((reason) => `${reason} `),
    unsearched.length > 0 && `Not searched: ${unsearched.join("; ")}. `,
    "Try other words, or see which files are ",
    h("a", { href: skipped }, "skipped"),
    ".",
    others,
  );
}
