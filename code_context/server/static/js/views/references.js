// The lines that use a definition or call a route, and the account of every other line that holds its name.

import { h } from "../dom.js";
import { counted, number } from "../format.js";
import { paged } from "../loading.js";
import { badge, caveats, notice } from "../widgets.js";
import { forPeople } from "../wording.js";
import { linesIn } from "./hits.js";

const USES = {
  resolved: ["resolved", "good", "Bound to it by the language’s rules."],
  possible: ["possible", "warn", "The name fits, and nothing rules it out."],
  base: ["possible", "warn", "Bound to a member that this one overrides, so they may reach it."],
  override: ["possible", "warn", "Bound to an override of it."],
  misfit: ["unlikely", undefined, "The name fits, but the arguments do not."],
};
export const MENTIONS = {
  code: "In code, but not as a known use.",
  template: "In templates.",
  string: "In strings.",
  config: "In configuration.",
  unparsed: "In text whose syntax was not read.",
  comment: "In comments.",
  docs: "In documents.",
};

/** `ask(cursor)` is a `find_references`. */
export async function references(project, marks, ask) {
  // The cursor goes on through the mentions, so they count among what is left.
  const next = async (cursor) => {
    const page = await ask(cursor);
    return { ...page, omitted: page.omitted + page.omitted_mentions };
  };
  const first = await next();
  const mentions = counted(first.mentions.length + first.omitted_mentions, "mention");
  const group = (rows, [label, tone, meaning]) =>
    rows.length > 0 && [h("p.group", badge(label, tone), h("span.muted", meaning)), linesIn(project, rows, marks)];
  const kindOf = (it) => it.through ?? (it.arguments_fit ? it.certainty : "misfit");
  const draw = (page) => {
    const usesOf = (kind) => page.references.filter((it) => kindOf(it) === kind);
    const mentionsIn = (kind) => page.mentions.filter((it) => it.kind === kind);
    return h(
      "div.stack.within",
      Object.entries(USES).map(([kind, heading]) => group(usesOf(kind), heading)),
      Object.entries(MENTIONS).map(([kind, meaning]) => group(mentionsIn(kind), ["mention", undefined, meaning])),
    );
  };
  const unread = first.unexamined_files + first.unparsed_files.length;
  return [
    caveats(first),
    unread > 0 && notice("warn", `Not wholly read: ${counted(unread, "file")}. Uses there may be among the mentions.`),
    h("p.muted", `${number(first.resolved)} resolved, ${number(first.possible)} possible, ${mentions}.`),
    account(first),
    paged("references", first, next, draw),
  ];
}

/** What an answer counts without listing it, and what it could not look at. */
export function account({ elsewhere, unsearched, other_projects = [] }) {
  const meanings = elsewhere.map((it) => `${it.meaning} (${counted(it.lines, "line")})`);
  const others = other_projects.map((it) => it.project_id);
  return [
    meanings.length > 0 && h("p.muted", `Elsewhere the name means: ${meanings.join("; ")}.`),
    others.length > 0 && h("p.muted", `Other projects that hold it: ${others.join(", ")}.`),
    unsearched.length > 0 && h("p.muted", h("strong", "Not searched: "), `${unsearched.map(forPeople).join("; ")}.`),
  ];
}
