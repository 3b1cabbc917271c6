// Parts of a view that wait for the daemon: once, page by page, or for as long as the view is shown.

import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { failure } from "./widgets.js";

const RETRY_MILLISECONDS = 3000;
const underWay = new Set();

/** An element that shows what `load` returns, or why it failed. */
export function slot(load) {
  const element = h("div.slot");
  const run = () => {
    fill(element, h("p.loading", { role: "status" }, "Waiting for the daemon…"));
    const work = load()
      .then((content) => fill(element, content))
      .catch((error) => error.name === "AbortError" || fill(element, failure(error, run)))
      .finally(() => underWay.delete(work));
    underWay.add(work);
  };
  run();
  return element;
}

export async function allLoaded() {
  while (underWay.size) await Promise.all(underWay);
}

/** `draw(page)` for a first page, and a button that asks `ask(cursor)` for the next. */
export function paged(page, ask, draw) {
  if (!page.omitted) return draw(page);
  if (!page.next_cursor) return [draw(page), h("p.muted.more", `${number(page.omitted)} more are not listed.`)];
  const more = h(
    "p.more",
    h("button", { onclick: next }, "Show more"),
    h("span.muted", `${number(page.omitted)} left`),
  );
  async function next() {
    const rest = slot(async () => paged(await ask(page.next_cursor), ask, draw));
    more.replaceWith(rest);
    await allLoaded();
    rest.querySelector("[data-item]")?.focus({ preventScroll: true });
  }
  return [draw(page), more];
}

/** Call `look` now, then after each delay that it returns, while the tab is visible. The result calls it early. */
export function poll(signal, look, onError) {
  let timer;
  async function run() {
    if (signal.aborted) return;
    const delay = await look().catch((error) => {
      if (!signal.aborted) onError(error);
      return RETRY_MILLISECONDS;
    });
    clearTimeout(timer);
    timer = setTimeout(() => document.hidden || run(), delay);
  }
  document.addEventListener("visibilitychange", () => document.hidden || run(), { signal });
  run();
  return run;
}

/** Fill an element only if that changes it, so that polling disturbs neither a selection nor the focus. */
export function refresh(element, ...children) {
  const fresh = fill(element.cloneNode(), children);
  if (fresh.isEqualNode(element)) return;
  const focused = [...element.querySelectorAll("a, button")].indexOf(document.activeElement);
  element.replaceChildren(...fresh.childNodes);
  element.querySelectorAll("a, button")[focused]?.focus({ preventScroll: true });
}
