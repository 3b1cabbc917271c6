// One project in detail: its languages, and which files are left out and why.

import { go, link, sourceLink } from "../address.js";
import { tool, WHOLE } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, number } from "../format.js";
import { paged, refresh, slot } from "../loading.js";
import { card, field, form, notice, pathText, table } from "../widgets.js";
import { projectCard } from "./project_card.js";

export function projectView({ project = "" }, signal) {
  const ask = (values) => tool("get_index_status", { project_id: project, ...WHOLE, ...values }, signal);
  const [languages, reasons, skipped, unparsed] = [h("div"), h("div"), h("div"), h("div")];
  let listed;

  function onStatus(status) {
    const counts = (heading, byName) =>
      table(
        [heading, "#Files"],
        Object.entries(byName).map(([it, n]) => [it, number(n)]),
      );
    refresh(languages, status.files ? counts("Language", status.languages) : h("p.muted", "No file is indexed yet."));
    refresh(
      reasons,
      status.skipped.length ? counts("Reason", status.skipped_counts) : h("p.muted", "Nothing is skipped."),
    );
    refresh(unparsed, status.unparsed_count > 0 && withoutSymbols(status));
    // Pages that were opened stay open until the list really changes.
    const seen = JSON.stringify([status.skipped, status.omitted]);
    if (seen !== listed)
      fill(
        skipped,
        paged(status, (cursor) => ask({ cursor, limit: 200 }), skippedFiles),
      );
    listed = seen;
  }

  return slot(async () => [
    h("nav.crumbs", { "aria-label": "Place" }, h("a", { href: link("projects") }, "Projects"), h("h1", project)),
    projectCard(await ask({ limit: 1 }), signal, { onStatus, onRemoved: () => go(link("projects")) }),
    h(
      "div.columns",
      h("div.stack", card("Skipped files", whyForm(ask), skipped), unparsed),
      h("div.stack", card("Why skipped", reasons), card("Languages", languages)),
    ),
  ]);
}

const reasonRow = (path, reason) => h("li", path, h("span.muted", reason));
const skippedFiles = (page) =>
  h(
    "ul.rows",
    page.skipped.map((it) => reasonRow(pathText(it.path), it.reason)),
  );

function withoutSymbols({ project_id, unparsed, unparsed_count }) {
  const row = (it) => reasonRow(h("a", { href: sourceLink(project_id, it.path) }, pathText(it.path)), it.reason);
  const text = `${counted(unparsed_count, "file")} could not be parsed, and can be searched as text only.`;
  return card("Files without symbols", h("p.muted", text), h("ul.rows", unparsed.map(row)));
}

function whyForm(ask) {
  const answer = h("div");
  const explain = async (path) => {
    const { file } = await ask({ path, limit: 1 });
    if (!file) return notice("warn", "Index the project first.");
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
