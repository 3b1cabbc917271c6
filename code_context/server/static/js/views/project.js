// One project in detail: its languages, and which files are left out and why.

import { go, link, sourceLink } from "../address.js";
import { tool, WHOLE } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, number } from "../format.js";
import { known, onEvent } from "../live.js";
import { paged, refresh, slot } from "../loading.js";
import { card, field, form, notice, pathText, table } from "../widgets.js";
import { projectCard } from "./project_card.js";

const UNKNOWN = "This is shown once the project has been read.";
const NOTES = [
  ["unparsed", "Files without symbols", "could not be parsed, and can be searched as text only."],
  ["syntax_errors", "Syntax errors", "may hold definitions that syntax errors hide."],
  ["legacy_encoded", "Other encodings", "had to be read in an encoding other than UTF-8."],
];

export function projectView({ project = "" }, signal) {
  return slot(async () => {
    const { project_id } = await tool("get_index_status", { project_id: project, limit: 1 }, signal);
    const body = h("div.stack");
    let shown = null;
    onEvent(signal, (name) => {
      const now = known.get(project_id)?.project;
      if (!["ready", "project"].includes(name) || now?.path === shown?.path) return;
      shown?.ended.abort();
      if (!now) return go(link("projects"));
      shown = { path: now.path, ended: new AbortController() };
      fill(body, details(now, AbortSignal.any([signal, shown.ended.signal])));
    });
    const projects = h("a", { href: link("projects") }, "Projects");
    return [h("nav.crumbs", { "aria-label": "Place" }, projects, h("h1", project_id)), body];
  });
}

function details(project, signal) {
  const ask = (values) => tool("get_index_status", { project_id: project.project_id, ...WHOLE, ...values }, signal);
  const [languages, reasons, skipped, notes] = [h("div"), h("div"), h("div.stack"), h("div.stack")];
  let listed;

  function onStatus(status) {
    const counts = (headings, byName, none) => {
      const rows = Object.entries(byName ?? {}).map(([name, count]) => [name, number(count)]);
      return rows.length ? table(headings, rows) : h("p.muted", status ? none : UNKNOWN);
    };
    refresh(languages, counts(["Language", "#Files"], status?.languages, "No file is indexed."));
    refresh(reasons, counts(["Reason", "#Files and folders"], status?.skipped_counts, "Nothing is skipped."));
    refresh(notes, status && NOTES.map((kind) => notedFiles(status, kind)));
    // Pages that were opened stay open until the list really changes.
    const seen = JSON.stringify([status?.skipped, status?.omitted]);
    if (seen === listed) return;
    listed = seen;
    fill(skipped, status && paged("skipped", status, (cursor) => ask({ cursor, limit: 200 }), skippedFiles));
  }

  const asOne = h("p.muted", "A folder is listed and counted once, for all that is in it.");
  return [
    projectCard(project, signal, onStatus),
    h(
      "div.columns",
      h("div.stack", card("Skipped files and folders", whyForm(ask), asOne, skipped), notes),
      h("div.stack", card("Why skipped", reasons), card("Languages", languages)),
    ),
  ];
}

const reasonRow = (path, reason) => h("li", path, h("span.muted", reason));
const skippedFiles = (page) =>
  h(
    "ul.rows",
    page.skipped.map((it) => reasonRow(pathText(it.path), it.reason)),
  );

function notedFiles(status, [name, title, predicate]) {
  const [files, count] = [status[name], status[`${name}_count`]];
  const row = (it) => reasonRow(h("a", { href: sourceLink(status.project_id, it.path) }, pathText(it.path)), it.reason);
  const part = count > files.length && ` The first ${files.length} are listed.`;
  return (
    count > 0 && card(title, h("p.muted", `${counted(count, "file")} ${predicate}`, part), h("ul.rows", files.map(row)))
  );
}

function whyForm(ask) {
  const answer = h("div");
  const explain = async (path) => {
    const { file, error } = await ask({ path, limit: 1 });
    if (!file) return notice("warn", error ? "The project cannot be read just now." : "Index the project first.");
    return notice(file.indexed ? "good" : "warn", `${file.path}: ${file.reason}`);
  };
  const submit = ({ path }) =>
    fill(
      answer,
      slot(() => explain(path)),
    );
  const path = h("input", { name: "path", required: true, placeholder: "src/app.py" });
  return [form("fields", submit, field("Is this file indexed?", path), h("button", "Explain")), answer];
}
