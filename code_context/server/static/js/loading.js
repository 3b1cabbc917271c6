// Parts of a view that wait for the daemon: once, page by page, or whenever something changes.

import { drawAgain, remember } from "./address.js";
import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { failure } from "./widgets.js";

const underWay = new Set();

/** An element that shows what `load` returns, or why it failed. */
export function slot(load) {
  const element = h("div.slot");
  const run = () => {
    fill(element, h("p.loading", { role: "status" }, "Waiting for the daemon…"));
    const work = load()
      .then((content) => fill(element, content))
      .catch(
        (error) =>
          error.name === "AbortError" || fill(element, failure(error, error.code === "conflict" ? drawAgain : run)),
      )
      .finally(() => underWay.delete(work));
    underWay.add(work);
  };
  run();
  return element;
}

export async function allLoaded() {
  while (underWay.size) await Promise.all(underWay);
}

/**
 * `draw(page)` for a first page, and a button that asks `ask(cursor)` for the next. The history keeps, under `name`,
 * how many pages were open, and they are opened again on coming back.
 */
export function paged(name, page, ask, draw, position = 1) {
  if (!page.omitted) return draw(page);
  if (!page.next_cursor) return [draw(page), h("p.muted.more", `${number(page.omitted)} more are not listed.`)];
  const rest = async () => paged(name, await ask(page.next_cursor), ask, draw, position + 1);
  const opened = () => history.state?.pages?.[name] ?? 1;
  if (position < opened()) return [draw(page), slot(rest)];

  async function next() {
    const focused = [...document.querySelectorAll("main a")].filter(precedes(more)).length;
    remember({ pages: { ...history.state?.pages, [name]: position + 1 }, scrolled: scrollY, focused });
    // If the pages so far are out of date, all are read afresh.
    const added = slot(() =>
      rest().catch((error) => (error.code === "conflict" ? drawAgain() : Promise.reject(error))),
    );
    added.tabIndex = -1;
    more.replaceWith(added);
    added.focus({ preventScroll: true });
    await allLoaded();
    if (document.activeElement === added) added.querySelector("[data-item]")?.focus({ preventScroll: true });
  }
  const more = h(
    "p.more",
    h("button", { onclick: next }, "Show more"),
    h("span.muted", `${number(page.omitted)} left`),
  );
  return [draw(page), more];
}

const precedes = (element) => (other) => other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;

/** A function that runs `work`, never twice at once: calls that come meanwhile make one more run. */
export function serially(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}

/** Fill an element only if that changes it, so that an event disturbs neither a selection nor the focus. */
export function refresh(element, ...children) {
  const fresh = fill(element.cloneNode(), children);
  if (fresh.isEqualNode(element)) return;
  const focused = [...element.querySelectorAll("a, button")].indexOf(document.activeElement);
  element.replaceChildren(...fresh.childNodes);
  element.querySelectorAll("a, button")[focused]?.focus({ preventScroll: true });
}
