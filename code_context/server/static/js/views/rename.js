// What renaming a definition would change, as a diff. The console itself writes nothing.

import { definitionLink, link, sourceLink } from "../address.js";
import { tool, WHOLE } from "../api.js";
import { codeBlock, codeLines, wholeName } from "../code.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { slot } from "../loading.js";
import { badge, card, caveats, notice, pathText } from "../widgets.js";
import { forPeople } from "../wording.js";
import { linesIn } from "./hits.js";
import { account, MENTIONS } from "./references.js";
import { renameForm } from "./symbol.js";

const SIGNS = { "-": "removed", "+": "added" };
const quoted = (word) => (/^[\w:.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function renameView(values, signal) {
  const { project = "", symbol = "", id, to = "" } = values;
  const include = values.include?.split(",") ?? [];
  const including = (kind) => link("rename", { ...values, include: [...include, kind].join() });
  const preview = slot(async () => {
    const asked = { project_id: project, symbol: id ?? symbol, new_name: to, include, ...WHOLE };
    const plan = await tool("plan_rename", asked, signal);
    if (plan.conflicts.length) return conflicts(project, plan.conflicts);
    const oldName = wholeName(plan.definition.qualified_name.split(".").at(-1));
    const options = include.flatMap((kind) => ["--include", kind]);
    const command = ["code-context", "rename", asked.symbol, to, ...options, "--apply"].map(quoted).join(" ");
    const extent = `${counted(plan.edits.length, "line")} in ${counted(new Set(plan.edits.map((it) => it.path)).size, "file")}`;
    const kin = (it) => h("a.symbol", { href: definitionLink(project, it) }, it.qualified_name);
    const implied = (it) =>
      notice("warn", it.message, " ", it.new_path && h("a", { href: including("file") }, "Move it too"));
    const files = filesIn(plan.patch);
    // The patch has no text for a file that is not stored as it is shown, such as one in UTF-16.
    const undrawn = plan.edits.filter((it) => !files.some(({ path }) => path === it.path));
    return [
      caveats(plan),
      h("p", `It would change ${extent}. To write that, run in the project: `, h("code", command)),
      plan.renamed_with.length > 0 && h("p.group", "Renamed with it:", plan.renamed_with.map(kin)),
      Object.entries(plan.moved).map(([from, to]) => h("p.group", pathText(from), "moves to", pathText(to))),
      plan.implies.map(implied),
      account(plan),
      files.map((file) => diff(project, file, { "-": oldName, "+": wholeName(plan.new_name) })),
      undrawn.length > 0 && h("p.muted", "These lines have no diff, and are shown as they would become."),
      h("div.within", linesIn(project, undrawn, wholeName(plan.new_name))),
      plan.review.length > 0 && review(project, plan.review, oldName, including),
    ];
  });
  const back = h("a", { href: link("symbol", { project, symbol, id }) }, symbol);
  const crumbs = h("nav.crumbs", { "aria-label": "Place" }, back, h("h1", `Rename to ${to}`));
  return [h("header.heading", crumbs, renameForm(values)), preview];
}

function conflicts(project, found) {
  const row = ({ path, line, message }) =>
    h("li", h("a.path", { href: sourceLink(project, path, line) }, `${path}:${line}`), " ", forPeople(message));
  return notice("bad", h("strong", "It cannot be renamed so"), h("ul", found.map(row)));
}

/** Each file's rows, with null between hunks. A hunk's counts tell a removed `-- a` from the next file's heading. */
function filesIn(patch) {
  const files = [];
  let [left, before, after] = [0, 0, 0];
  for (const line of patch.split("\n")) {
    const [sign, text] = [line[0], line.slice(1).replace(/\r$/, "")];
    const hunk = line.match(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/);
    if (left > 0 && sign !== "\\") {
      files.at(-1).rows.push({ sign, text, number: sign === "+" ? after : before });
      if (sign !== "+") before += 1;
      if (sign !== "-") after += 1;
      left -= sign === " " ? 2 : 1;
    } else if (hunk) {
      [before, after, left] = [Number(hunk[1]), Number(hunk[3]), Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1)];
      if (files.at(-1).rows.length) files.at(-1).rows.push(null);
    } else if (line.startsWith("--- ")) {
      files.push({ path: line.slice(4).replace(/^a\/|\t$/g, ""), rows: [] });
    }
  }
  return files;
}

function diff(project, { path, rows }, marks) {
  const row = ({ sign, text, number }) => {
    const [line] = codeLines(text, sign === " " && { project_id: project, path }, number, { marks: marks[sign] });
    line.classList.add(SIGNS[sign] ?? "kept");
    line.firstChild.dataset.sign = sign;
    return line;
  };
  const href = sourceLink(project, path, rows.find((it) => it.sign === "-")?.number);
  return h(
    "article.card.hit.diff",
    h("header", h("a.title", { href, "data-item": true }, pathText(path))),
    codeBlock(rows.map((it) => (it ? row(it) : h("div.gap")))),
  );
}

function review(project, lines, marks, including) {
  const group = ([kind, rows]) => [
    h("p.group", badge(kind), h("span.muted", MENTIONS[kind]), h("a", { href: including(kind) }, "Rename these too")),
    linesIn(project, rows, marks),
  ];
  return card(
    "To review",
    h("p.muted", "These lines hold the name too, and would stay as they are."),
    h("div.stack.within", [...Map.groupBy(lines, (it) => it.kind)].map(group)),
  );
}
