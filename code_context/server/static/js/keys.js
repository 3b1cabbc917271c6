// The keyboard. index.html lists these keys for people.

import { go, link } from "./address.js";
import { nextTheme } from "./theme.js";

const AFTER_G = { p: "projects", s: "search", m: "map", a: "activity" };
const KEYS = { "/": search, "?": showHelp, t: nextTheme, j: () => step(1), k: () => step(-1) };
let previous = "";

export function showHelp() {
  document.querySelector("#help").showModal();
}

export function onKey(event) {
  // Some layouts need AltGr, which browsers report as Ctrl and Alt, to type `/` or `?`.
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
  if (isShortcut || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    return document.querySelector("main").focus({ preventScroll: true });
  }
  const view = previous === "g" && AFTER_G[event.key];
  const action = view ? () => go(link(view)) : KEYS[event.key];
  previous = event.key;
  if (!action) return;
  event.preventDefault();
  action();
}

function search() {
  const query = document.querySelector("#query");
  if (!query) return go(link("search"));
  query.focus();
  query.select();
}

function step(by) {
  const items = [...document.querySelectorAll("main [data-item]")];
  const next = items[Math.max(0, items.indexOf(document.activeElement) + by)];
  next?.focus({ preventScroll: true });
  (next?.closest("article") ?? next)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
