// Show the view that the address names.

import { here, link, remember } from "./address.js";
import { signIn } from "./api.js";
import { fill, h } from "./dom.js";
import { onKey, showHelp } from "./keys.js";
import { follow, onEvent, stop } from "./live.js";
import { allLoaded } from "./loading.js";
import { applyTheme, nextTheme } from "./theme.js";
import { activityView } from "./views/activity.js";
import { mapView } from "./views/map.js";
import { projectView } from "./views/project.js";
import { projectsView } from "./views/projects.js";
import { renameView } from "./views/rename.js";
import { routesView, routeView } from "./views/routes.js";
import { searchView } from "./views/search.js";
import { signInView } from "./views/sign_in.js";
import { sourceView } from "./views/source.js";
import { symbolView } from "./views/symbol.js";
import { empty } from "./widgets.js";

// A view is `(values, signal) => content`. The signal aborts when another is shown.
const VIEWS = new Map([
  ["projects", { section: "Projects", draw: projectsView }],
  ["project", { section: "Projects", draw: projectView }],
  ["routes", { section: "Projects", draw: routesView }],
  ["route", { section: "Projects", draw: routeView }],
  ["search", { section: "Search", draw: searchView }],
  ["source", { section: "Search", draw: sourceView }],
  ["symbol", { section: "Search", draw: symbolView }],
  ["rename", { section: "Search", draw: renameView }],
  ["map", { section: "Map", draw: mapView }],
  ["activity", { section: "Activity", draw: activityView }],
]);
const NO_VIEW = {
  section: "No such page",
  draw: () => empty("No such page", "Go to the ", h("a", { href: link("projects") }, "projects"), "."),
};

const main = document.querySelector("main");
let shown = new AbortController();
let linkFailed = false;
let isSigningIn = false;

async function show() {
  const signal = replaceView();
  await useTicket();
  if (signal.aborted) return;
  isSigningIn = false;
  follow();
  const { view, values } = here();
  const { section, draw } = VIEWS.get(view || "projects") ?? NO_VIEW;
  const subject = values.q ?? values.symbol ?? values.route ?? values.path ?? values.project;
  document.title = [subject?.slice(0, 80), section, "Code Context"].filter(Boolean).join(" · ");
  for (const tab of document.querySelectorAll(".top nav a")) tab.ariaCurrent = tab.text === section ? "page" : null;
  const { scrolled, focused } = history.state ?? {};
  // Arrow keys change a list at once, and so the view, which must not take the list from under them.
  const control = main.querySelector(":is(select, [type=checkbox]):focus")?.name;
  fill(main, draw(values, signal));
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
  await allLoaded();
  if (signal.aborted) return;
  if (control) main.querySelector(`[name=${control}]`)?.focus({ preventScroll: true });
  else if (document.activeElement === main) main.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
  if (scrolled) scrollTo(0, scrolled);
  else main.querySelector(".line.wanted")?.scrollIntoView({ block: "start" });
  addEventListener("scrollend", () => remember({ scrolled: scrollY }), { signal });
}

function rememberLink({ target }) {
  const focused = [...main.querySelectorAll("a")].indexOf(target.closest("a"));
  if (focused >= 0) remember({ scrolled: scrollY, focused });
}

function showConnection(name, fields) {
  const banner = document.querySelector("#connection");
  const advice = "The daemon does not answer, so this page may be out of date. Trying again…";
  if (name === "lost" || name === "ready") {
    fill(banner, name === "lost" && (fields.reason || advice));
    main.classList.toggle("stale", name === "lost");
  }
  if (name === "ready" || (name === "job" && fields.state === "done")) {
    for (const alert of main.querySelectorAll("[role=alert]")) alert.dispatchEvent(new Event("mended"));
  }
}

function replaceView() {
  shown.abort();
  shown = new AbortController();
  return shown.signal;
}

async function useTicket() {
  const [, ticket] = location.hash.match(/^#ticket=(.*)/) ?? [];
  linkFailed = false;
  if (!ticket) return;
  history.replaceState(null, "", "/");
  // The stream was opened with the key that this replaces.
  stop();
  await signIn(ticket).catch(() => (linkFailed = true));
}

function showSignIn() {
  if (isSigningIn) return;
  isSigningIn = true;
  replaceView();
  stop();
  showConnection("ready");
  fill(main, signInView(linkFailed, show)).querySelector("input").focus();
}

history.scrollRestoration = "manual";
applyTheme();
addEventListener("hashchange", show);
addEventListener("signed-out", showSignIn);
addEventListener("keydown", onKey);
main.addEventListener("click", rememberLink);
document.addEventListener("visibilitychange", () => isSigningIn || follow());
onEvent(undefined, showConnection);
document.querySelector("#theme").addEventListener("click", nextTheme);
document.querySelector("#show-help").addEventListener("click", showHelp);
show();
