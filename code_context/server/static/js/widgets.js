// Small pieces that several views share.

import { link } from "./address.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { forPeople } from "./wording.js";

const FAILURES = {
  unreachable: "The daemon does not answer",
  timeout: "The daemon took too long",
  not_ready: "The index is not ready yet",
  index_failed: "Indexing failed",
  unknown_project: "No such project",
  not_found: "Not found",
  ambiguous: "That name is ambiguous",
  invalid_argument: "That cannot be done",
  limit_exceeded: "That is past a limit",
};
// These pass when the daemon is back, or when a job ends well.
const PASSING = ["unreachable", "not_ready", "index_failed"];

/** `tone` is good, busy, warn or bad. */
export const badge = (text, tone) => h("span.badge", { class: tone }, text);
export const empty = (title, ...advice) => h("div.empty", h("h2", title), h("p", advice));
export const notice = (tone, ...content) => h("div.notice", { class: tone, role: "status" }, content);
export const field = (label, control) => h("label.field", h("span", label), control);
export const card = (title, ...content) => h("section.card", h("h2", title), content);

export const packageBadge = (row) => Boolean(row.package) && badge(`${row.package} ${row.version}`, "busy");

export const noProjects = () =>
  empty("No projects yet", h("a", { href: link("projects") }, "Add a project"), ", then come back here.");

/** On a `mended` event, one that may have passed calls `retry`, or without that goes away. */
export function failure(error, retry) {
  const onmended = PASSING.includes(error.code) && (({ target }) => (retry ? retry() : target.remove()));
  const isAboutProject = ["unknown_project", "not_ready", "index_failed"].includes(error.code);
  return h(
    "div.notice.bad",
    { role: "alert", onmended },
    h("strong", FAILURES[error.code] ?? "That did not work"),
    h("p", forPeople(error.message)),
    retry && h("button", { type: "button", onclick: retry }, "Try again"),
    retry && isAboutProject && h("a", { href: link("projects") }, "See the projects"),
  );
}

/** Without a percentage, it only shows that work goes on. */
export const progress = (label, percent) => h("progress", { "aria-label": label, max: 100, value: percent });

export function select(name, options, chosen) {
  const option = ([value, label = value]) => h("option", { value, selected: value === chosen }, label);
  return h("select", { name, onchange: (event) => event.target.form.requestSubmit() }, options.map(option));
}

/** `onSubmit` gets the fields by name. */
export function form(className, onSubmit, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.target)), event.target);
  };
  return h("form", { class: className, autocomplete: "off", spellcheck: "false", onsubmit }, content);
}

/** A heading that starts with `#` is that of a column of numbers. */
export function table(headings, rows) {
  const classes = headings.map((heading) => heading.startsWith("#") && "number");
  const head = headings.map((heading, at) => h("th", { scope: "col", class: classes[at] }, heading.replace("#", "")));
  const body = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell, at) => h("td", { class: classes[at] }, cell)),
    ),
  );
  return h("div.scrolls", h("table", h("thead", h("tr", head)), h("tbody", body)));
}

/** A path whose file name stands out. */
export function pathText(path) {
  const name = path.lastIndexOf("/") + 1;
  return h("span.path", h("span.muted", path.slice(0, name)), path.slice(name));
}

/** What an answer says that it lacks. */
export function caveats({ pending_files, unavailable = {} }) {
  return [
    pending_files > 0 &&
      notice("warn", `${counted(pending_files, "changed file")} not indexed yet. Ask again shortly.`),
    Object.entries(unavailable).map(([project, why]) =>
      notice("warn", `${project} was not searched: ${forPeople(why)}`),
    ),
  ];
}

/** The question is withdrawn if `signal` aborts. */
export function confirmed(title, text, action, signal) {
  const buttons = [h("button", { autofocus: true }, "Cancel"), h("button.danger", { value: "yes" }, action)];
  const choices = h("form.actions", { method: "dialog" }, buttons);
  const dialog = h("dialog", { "aria-label": title }, h("h2", title), h("p", text), choices);
  document.body.append(dialog);
  dialog.showModal();
  signal.addEventListener("abort", () => dialog.close());
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
