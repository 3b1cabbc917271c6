// A view's state lives after the `#` of its address, so back and forward work and no query reaches a server's log.

export function link(view, values = {}) {
  const query = String(
    new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== "")),
  );
  return `#/${view}${query && "?"}${query}`;
}

export function here() {
  const [, view = "", query] = location.hash.match(/^#\/(\w*)\??(.*)$/s) ?? [];
  return { view, values: Object.fromEntries(new URLSearchParams(query)) };
}

/** Asking for the address that is shown asks the daemon again. */
export function go(address) {
  if (address === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}

/** Note a small change of state without drawing again or adding to the history. */
export function amend(values) {
  history.replaceState(history.state, "", link(here().view, { ...here().values, ...values }));
}

export const sourceLink = (project, path, line, end) => link("source", { project, path, line, end });
export const symbolLink = (project, symbol) => link("symbol", { project, symbol });

/** For a place written `path:line`. */
export function placeLink(project, place) {
  const colon = place.lastIndexOf(":");
  return sourceLink(project, place.slice(0, colon), place.slice(colon + 1));
}

/** The project in the address, or else the one that this tab last looked at, if it is among `ids`. */
export function chosenProject(values, ids) {
  if (values.project) sessionStorage.setItem("code-context.project", values.project);
  const last = sessionStorage.getItem("code-context.project");
  return values.project ?? (ids.includes(last) ? last : ids[0]);
}
